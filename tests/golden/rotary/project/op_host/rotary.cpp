// The host side of Rotary: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/rotary_tiling.h"
#include "lib/lengths.h"
#include "lib/named_dims.h"
#include "lib/op_callbacks.h"
#include "lib/op_log.h"
#include "lib/op_utils.h"
#include "lib/own_rows.h"
#include "lib/shape_check.h"
#include "lib/shape_range.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "Rotary";

// The supported dtypes.
struct DtypeRow {
    ge::DataType x;
    ge::DataType position;
    ge::DataType cache;
    ge::DataType y;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_INT32, ge::DT_FLOAT16, ge::DT_FLOAT16},
    {ge::DT_FLOAT, ge::DT_INT32, ge::DT_FLOAT, ge::DT_FLOAT},
};

bool InputsFit(const gert::Shape& x, const gert::Shape& position, const gert::Shape& cache)
{
    ShapeCheck check(OP_NAME);
    return check.Has({"x", x}, {Named("N"), Named("H"), Named("D")}) &&
        check.Has({"position", position}, {Named("N")}) &&
        check.Has({"cache", cache}, {Named("P"), Named("D")});
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    const gert::Shape* position = context->GetRequiredInputShape(1);
    const gert::Shape* cache = context->GetRequiredInputShape(2);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || position == nullptr || cache == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x, *position, *cache)) {
        return ge::GRAPH_FAILED;
    }
    *y = *x;
    return ge::GRAPH_SUCCESS;
}

// The same rules, for bounds on each dim. Keep it in step with InferShape.
ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Bounds x = ReadRange(context->GetRequiredInputShapeRange(0));
    return WriteRange(OP_NAME, x, context->GetOutputShapeRange(0));
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

// Why the kernel does not take a call, or null. What depends on an unknown dim passes, and tiling asks again.
const char* WhyUnsupported(const gert::Shape& x)
{
    if (Fails(AxisOf(x, -1) % 16 == 0)) {
        return "each half of a head must start on a block of 32 bytes";
    }
    return nullptr;
}

ge::graphStatus CheckSupported(const ge::Operator& op, ge::AscendString& result)
{
    const char* reason = WhyUnsupported(ShapeOf(op.GetInputDescByName("x")));
    return ReportSupport(reason, result);
}

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Dims& x, const Dims& position, const Dims& cache, const Dims& y, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, RotaryTilingData& tiling, Launch& launch)
{
    const int64_t batches = CountDims(x, 0, 1);
    const int64_t rows = CountDims(x, 1, 2);
    const int64_t columns = CountDims(x, 2, END);
    if (!Holds(OP_NAME, {"x", x}, {batches, rows, columns}) || !Holds(OP_NAME, {"position", position}, {batches}) ||
        !MeasureTensor(OP_NAME, {"cache", cache}, tiling.cacheLength) ||
        !Holds(OP_NAME, {"y", y}, {batches, rows, columns})) {
        return ge::GRAPH_FAILED;
    }
    if (CountElements(Dims{batches, rows, columns}) < 0) {
        return Refuse(OP_NAME, "a dim is unknown, or the size overflows");
    }
    tiling.n = DimAt(x, 0);
    tiling.h = DimAt(x, 1);
    tiling.d = DimAt(x, 2);
    tiling.p = DimAt(cache, 0);

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    Grid& grid = tiling.grid = GridOf(columns > 0 ? batches : 0, rows, columns);
    grid.reducedCount = static_cast<float>(grid.columns);
    grid.pitch = PitchOf(grid.columns, {row.x});

    // One line for each buffer of the kernel. For more of them, see `work_buffers` in the spec.
    UbNeeds needs(ubBytes - RESERVED_UB_BYTES);
    needs.PerElement(Queued(row.x)); // xQueue_
    needs.PerElement(Queued(row.y)); // yQueue_
    needs.Once(Queued(ge::DT_UINT8), FETCH_BYTES); // fetchQueue_
    needs.PerElement(Held(ge::DT_FLOAT)); // tmp0Buf_
    needs.PerRow(Held(ge::DT_FLOAT)); // result0Buf_
    needs.PerRow(Held(ge::DT_FLOAT)); // result1Buf_
    needs.PerRow(Held(ge::DT_FLOAT)); // result2Buf_
    needs.PerRow(Held(ge::DT_FLOAT)); // result3Buf_

    const uint64_t cores = CoresFor(grid, grid.columns, MIN_CORE_LENGTH, chipCores);
    if (!CutRows(grid, needs, cores, grid.pitch)) {
        const std::string length = std::to_string(grid.columns);
        return Refuse(OP_NAME, "a row of " + length + " elements does not fit UB. See `schedule: long_rows`");
    }
    launch.blockDim = DealTiles(grid, cores);
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* position = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* cache = context->GetRequiredInputDesc(2);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    if (x == nullptr || position == nullptr || cache == nullptr || y == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.position == position->GetDataType() && row.cache == cache->GetDataType() &&
            row.y == y->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* position = context->GetRequiredInputShape(1);
    const gert::StorageShape* cache = context->GetRequiredInputShape(2);
    const gert::StorageShape* y = context->GetOutputShape(0);
    RotaryTilingData* tiling = context->GetTilingData<RotaryTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || position == nullptr || cache == nullptr || y == nullptr || tiling == nullptr ||
        workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "the dtypes of (x, position, cache, y) must be one of: (float16, int32, float16, float16), (float32, int32, float32, float32)");
    }
    if (!InputsFit(x->GetOriginShape(), position->GetOriginShape(), cache->GetOriginShape())) {
        return ge::GRAPH_FAILED;
    }
    const char* reason = WhyUnsupported(x->GetOriginShape());
    if (reason != nullptr) {
        return Refuse(OP_NAME, reason);
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(DimsOf(x->GetStorageShape()), DimsOf(position->GetStorageShape()),
        DimsOf(cache->GetStorageShape()), DimsOf(y->GetStorageShape()), *row, platform, *tiling, launch);
    if (chosen != ge::GRAPH_SUCCESS) {
        return chosen;
    }
    workspace[0] = launch.workspaceBytes;
    context->SetTilingKey(launch.tilingKey);
    context->SetBlockDim(launch.blockDim);
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class Rotary : public OpDef {
public:
    explicit Rotary(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("position")
            .ParamType(REQUIRED)
            .DataType({ge::DT_INT32, ge::DT_INT32})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("cache")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND});

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().SetCheckSupport(::CheckSupported);

        // A config of its own starts with every flag unset.
        OpAICoreConfig config910b;
        config910b.DynamicCompileStaticFlag(true)
            .DynamicFormatFlag(true)
            .DynamicRankSupportFlag(true)
            .DynamicShapeSupportFlag(true)
            .NeedCheckSupportFlag(true)
            .PrecisionReduceFlag(true);
        this->AICore().AddConfig("ascend910b", config910b);
    }
};

OP_ADD(Rotary);

} // namespace ops
