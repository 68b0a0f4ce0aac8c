// The host side of ReluCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/relu_custom_tiling.h"
#include "lib/op_log.h"
#include "lib/op_utils.h"
#include "lib/shape_same_range.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "ReluCustom";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType y;
    uint64_t ubBytesPerElement;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, 8},
    {ge::DT_FLOAT, ge::DT_FLOAT, 16},
    {ge::DT_BF16, ge::DT_BF16, 12},
};

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    *y = *x;
    return ge::GRAPH_SUCCESS;
}

// The same rules, for bounds on each dim. Keep it in step with InferShape.
ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    return SameRange(OP_NAME, context->GetRequiredInputShapeRange(0), context->GetOutputShapeRange(0));
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t ALIGN_LENGTH = 512; // so that copies start on 512-byte boundaries, whatever the dtype
constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Dims& x, const Dims& y, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, ReluCustomTilingData& tiling, Launch& launch)
{
    const int64_t length = CountElements(x);
    if (length < 0) {
        return Refuse(OP_NAME, Describe("x", x) + " has an unknown dim, or its size overflows");
    }
    if (CountElements(y) != length) {
        return Refuse(OP_NAME, "y must have as many elements as " + Describe("x", x));
    }

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t elementBytes = row.ubBytesPerElement + OWN_UB_BYTES_PER_ELEMENT;
    if (chipCores == 0 || ubBytes < RESERVED_UB_BYTES + ALIGN_LENGTH * elementBytes) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }
    const uint64_t maxTileLength = (ubBytes - RESERVED_UB_BYTES) / elementBytes / ALIGN_LENGTH * ALIGN_LENGTH;

    // Equal shares for as many cores as are worth launching. An empty tensor still takes one.
    const uint64_t work = std::max<uint64_t>(static_cast<uint64_t>(length), 1);
    const uint64_t cores = std::min(std::max<uint64_t>(work / MIN_CORE_LENGTH, 1), chipCores);
    const uint64_t coreLength = RoundUp(CeilDiv(work, cores), ALIGN_LENGTH);

    // Equal tiles within a share. A large share gets at least two, so that copying and computing overlap.
    const uint64_t minTiles = coreLength >= 2 * MIN_CORE_LENGTH ? 2 : 1;
    const uint64_t tiles = std::max(CeilDiv(coreLength, maxTileLength), minTiles);

    tiling.totalLength = static_cast<uint64_t>(length);
    tiling.coreLength = coreLength;
    tiling.tileLength = static_cast<uint32_t>(RoundUp(CeilDiv(coreLength, tiles), ALIGN_LENGTH));
    launch.blockDim = static_cast<uint32_t>(CeilDiv(work, coreLength));
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    if (x == nullptr || y == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.y == y->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* y = context->GetOutputShape(0);
    ReluCustomTilingData* tiling = context->GetTilingData<ReluCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float16, float32, bfloat16");
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(DimsOf(x->GetStorageShape()), DimsOf(y->GetStorageShape()), *row,
        platform, *tiling, launch);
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

class ReluCustom : public OpDef {
public:
    explicit ReluCustom(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");

        // This chip has no bfloat16. A config of its own starts with every flag unset.
        OpAICoreConfig config310b;
        config310b.Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        config310b.Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND});
        config310b.DynamicCompileStaticFlag(true)
            .DynamicFormatFlag(true)
            .DynamicRankSupportFlag(true)
            .DynamicShapeSupportFlag(true)
            .NeedCheckSupportFlag(false)
            .PrecisionReduceFlag(true);
        this->AICore().AddConfig("ascend310b", config310b);
    }
};

OP_ADD(ReluCustom);

} // namespace ops
