// The host side of ScaledAdd: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/scaled_add_tiling.h"
#include "lib/box_broadcast.h"
#include "lib/grid_view.h"
#include "lib/op_log.h"
#include "lib/op_utils.h"
#include "lib/row_strip_tiling.h"
#include "lib/shape_broadcast.h"
#include "lib/shape_broadcast_range.h"
#include "lib/shape_range.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "ScaledAdd";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType a;
    ge::DataType b;
    ge::DataType y;
    uint64_t ubBytesPerElement;
    UbBytes rows; // under the rows schedule
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16, 21, {6, 8, 0, 16}},
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, 24, {12, 0, 0, 8}},
    {ge::DT_BF16, ge::DT_BF16, ge::DT_BF16, 21, {6, 8, 0, 16}},
};

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* a = context->GetRequiredInputShape(0);
    const gert::Shape* b = context->GetRequiredInputShape(1);
    gert::Shape* y = context->GetOutputShape(0);
    if (a == nullptr || b == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (Broadcast(OP_NAME, {{"a", *a}, {"b", *b}}, UnknownDims::KEEP, *y) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

// The same rules, for bounds on each dim. Keep it in step with InferShape.
ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Bounds a = ReadRange(context->GetRequiredInputShapeRange(0));
    const Bounds b = ReadRange(context->GetRequiredInputShapeRange(1));
    const Bounds y = BroadcastRange({a, b});
    return WriteRange(OP_NAME, y, context->GetOutputShapeRange(0));
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(float scaleAttr, ScaledAddTilingData& tiling)
{
    tiling.scale = scaleAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t ALIGN_LENGTH = 512; // so that copies start on 512-byte boundaries, whatever the dtype
constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Dims& a, const Dims& b, const Dims& y, float scaleAttr, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, ScaledAddTilingData& tiling, Launch& launch)
{
    if (ReadAttributes(scaleAttr, tiling) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }

    BoxSpace space(OP_NAME);
    const Span aSpan = space.Read({"a", a}, row.a, tiling.a);
    const Span bSpan = space.Read({"b", b}, row.b, tiling.b);
    space.Write({"y", y}, row.y, tiling.y, aSpan | bSpan);
    if (!space.Merge()) {
        return ge::GRAPH_FAILED;
    }
    const int64_t length = static_cast<int64_t>(space.Count(space.All()));

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    const GridView view(space);
    if (view.IsGrid(/* reduced: */ 0, row.rows) && view.SpansAny("a", tiling.aStrides) &&
        view.SpansAny("b", tiling.bStrides) && view.Spans("y", GridView::ALL)) {
        Grid& grid = tiling.grid = view.Sizes();
        const GridBudget budget = BudgetOf(grid, chipCores, MIN_CORE_LENGTH, ubBytes - RESERVED_UB_BYTES, row.rows,
            OWN_UB_BYTES_PER_ELEMENT);
        if (!CutRowStrips(grid, budget)) {
            return Refuse(OP_NAME, "no tile of these shapes fits UB");
        }
        launch.tilingKey = 2;
        launch.blockDim = DealTiles(grid, budget.cores);
        return ge::GRAPH_SUCCESS;
    }

    const uint64_t elementBytes = row.ubBytesPerElement + OWN_UB_BYTES_PER_ELEMENT;
    if (chipCores == 0 || ubBytes < RESERVED_UB_BYTES + ALIGN_LENGTH * elementBytes) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }
    if (!space.Flat()) {
        const uint64_t worthwhile = std::max<uint64_t>(space.Count(space.All(), 1) / MIN_CORE_LENGTH, 1);
        const Budget budget = {std::min(worthwhile, chipCores), ubBytes - RESERVED_UB_BYTES, elementBytes};
        const Cut cut = CutBroadcast(space, budget);
        if (!cut.Found()) {
            return Refuse(OP_NAME, "no tile of these shapes fits UB");
        }
        tiling.totalLength = static_cast<uint64_t>(length);
        tiling.coreLength = 0; // so each core sees its tensors from their start
        tiling.tileLength = cut.boxes.tileLength;
        launch.tilingKey = 1;
        launch.blockDim = cut.Save(space, tiling.boxes);
        return ge::GRAPH_SUCCESS;
    }
    CutFlat(space).Save(space, tiling.boxes);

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
    const gert::CompileTimeTensorDesc* a = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* b = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    if (a == nullptr || b == nullptr || y == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.a == a->GetDataType() && row.b == b->GetDataType() && row.y == y->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* a = context->GetRequiredInputShape(0);
    const gert::StorageShape* b = context->GetRequiredInputShape(1);
    const gert::StorageShape* y = context->GetOutputShape(0);
    ScaledAddTilingData* tiling = context->GetTilingData<ScaledAddTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (a == nullptr || b == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float16, float32, bfloat16");
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const float* scaleAttr = attrs == nullptr ? nullptr : attrs->GetFloat(0);
    if (scaleAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(DimsOf(a->GetStorageShape()), DimsOf(b->GetStorageShape()),
        DimsOf(y->GetStorageShape()), *scaleAttr, *row, platform, *tiling, launch);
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

class ScaledAdd : public OpDef {
public:
    explicit ScaledAdd(const char* name) : OpDef(name)
    {
        this->Input("a")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("b")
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
        this->Attr("scale").AttrType(OPTIONAL).Float(1.0f);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");

        // This chip has no bfloat16. A config of its own starts with every flag unset.
        OpAICoreConfig config310b;
        config310b.Input("a")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        config310b.Input("b")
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

OP_ADD(ScaledAdd);

} // namespace ops
