// The host side of RmsNormCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/rms_norm_custom_tiling.h"
#include "lib/box_reduce.h"
#include "lib/grid_view.h"
#include "lib/long_row_tiling.h"
#include "lib/op_log.h"
#include "lib/op_utils.h"
#include "lib/row_tiling.h"
#include "lib/shape_broadcast.h"
#include "lib/shape_broadcast_range.h"
#include "lib/shape_range.h"
#include "lib/shape_reduce.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "RmsNormCustom";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType gamma;
    ge::DataType y;
    ge::DataType rstd;
    uint64_t ubBytesPerElement;
    UbBytes rows;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT, 24, {4, 12, 16, 16}},
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, 24, {8, 4, 16, 8}},
    {ge::DT_BF16, ge::DT_BF16, ge::DT_BF16, ge::DT_FLOAT, 24, {4, 12, 16, 16}},
};

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    const gert::Shape* gamma = context->GetRequiredInputShape(1);
    gert::Shape* y = context->GetOutputShape(0);
    gert::Shape* rstd = context->GetOutputShape(1);
    if (x == nullptr || gamma == nullptr || y == nullptr || rstd == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (Broadcast(OP_NAME, {{"x", *x}, {"gamma", *gamma}}, UnknownDims::KEEP, *y) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    if (Reduce(OP_NAME, {"x", *x}, Axes({-1}), true, *rstd) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

// The same rules, for bounds on each dim. Keep it in step with InferShape.
ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Bounds x = ReadRange(context->GetRequiredInputShapeRange(0));
    const Bounds gamma = ReadRange(context->GetRequiredInputShapeRange(1));
    const Bounds y = BroadcastRange({x, gamma});
    if (WriteRange(OP_NAME, y, context->GetOutputShapeRange(0)) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    const Bounds rstd = ReduceRange(x, Axes({-1}), true);
    return WriteRange(OP_NAME, rstd, context->GetOutputShapeRange(1));
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    context->SetOutputDataType(1, ge::DT_FLOAT);
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(float epsilonAttr, RmsNormCustomTilingData& tiling)
{
    tiling.epsilon = epsilonAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Dims& x, const Dims& gamma, const Dims& y, const Dims& rstd, float epsilonAttr,
    const DtypeRow& row, const platform_ascendc::PlatformAscendC& platform, RmsNormCustomTilingData& tiling,
    Launch& launch)
{
    if (ReadAttributes(epsilonAttr, tiling) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }

    ReduceSpace space(OP_NAME, Axes({-1}));
    const Span xSpan = space.Read({"x", x}, row.x, tiling.x);
    const Span gammaSpan = space.Read({"gamma", gamma}, row.gamma, tiling.gamma);
    space.Reduce("x", xSpan, OfNothing::DEFINED);
    space.Write({"y", y}, row.y, tiling.y, xSpan | gammaSpan, /* after passes: */ 1);
    space.WriteResult({"rstd", rstd}, row.rstd, tiling.rstd, space.Result(xSpan), /* after passes: */ 1);
    if (!space.Merge()) {
        return ge::GRAPH_FAILED;
    }

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    const GridView view(space);
    if (view.Reduces(GridView::COLUMNS, row.rows) && view.Spans("x", GridView::ALL) &&
        view.Spans("gamma", GridView::COLUMNS) && view.Spans("y", GridView::ALL) &&
        view.Spans("rstd", GridView::ALL & ~GridView::COLUMNS)) {
        Grid& grid = tiling.grid = view.Sizes();
        grid.reducedCount = static_cast<float>(grid.columns);
        // An element of this formula counts 2 times, for its many calls.
        const GridBudget budget = BudgetOf(grid, chipCores, MIN_CORE_LENGTH / 2, ubBytes - RESERVED_UB_BYTES, row.rows,
            OWN_UB_BYTES_PER_ELEMENT);
        if (CutWholeRows(grid, budget)) {
            launch.tilingKey = 2;
        } else if (CutLongRows(grid, budget)) {
            launch.tilingKey = 3;
        } else {
            return Refuse(OP_NAME, "no tile of these shapes fits UB");
        }
        launch.blockDim = DealTiles(grid, budget.cores);
        launch.syncsCores = grid.sharingCores > 1;
        launch.workspaceBytes = platform.GetLibApiWorkSpaceSize() + ExchangeBytes(grid);
        return ge::GRAPH_SUCCESS;
    }

    const uint64_t elementBytes = row.ubBytesPerElement + OWN_UB_BYTES_PER_ELEMENT;
    // An element of this formula counts 2 times, for its many calls.
    const uint64_t cores = std::min(std::max<uint64_t>(2 * space.Count(space.All(), 1) / MIN_CORE_LENGTH, 1),
        chipCores);
    Needs needs;
    needs.passes = 1;
    needs.totals = 1;
    needs.resultBytes = 16;
    const Cut cut = CutReduction(space, {cores, ubBytes - RESERVED_UB_BYTES, elementBytes}, needs);
    if (!cut.Found()) {
        return Refuse(OP_NAME, "no tile of these shapes fits UB");
    }
    tiling.tileLength = cut.boxes.tileLength;
    launch.blockDim = cut.Save(space, tiling.boxes);
    launch.tilingKey = cut.byRows ? 0 : 1;

    // Cores that share a group exchange their totals in the workspace.
    launch.syncsCores = cut.boxes.members > 1;
    const size_t slots = launch.syncsCores ? 2 * launch.blockDim : 0;
    launch.workspaceBytes = platform.GetLibApiWorkSpaceSize() + slots * cut.boxes.resultLength * sizeof(float);
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* gamma = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    const gert::CompileTimeTensorDesc* rstd = context->GetOutputDesc(1);
    if (x == nullptr || gamma == nullptr || y == nullptr || rstd == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.gamma == gamma->GetDataType() && row.y == y->GetDataType() &&
            row.rstd == rstd->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* gamma = context->GetRequiredInputShape(1);
    const gert::StorageShape* y = context->GetOutputShape(0);
    const gert::StorageShape* rstd = context->GetOutputShape(1);
    RmsNormCustomTilingData* tiling = context->GetTilingData<RmsNormCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || gamma == nullptr || y == nullptr || rstd == nullptr || tiling == nullptr ||
        workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "the dtypes of (x, gamma, y, rstd) must be one of: (float16, float16, float16, float32), (float32, float32, float32, float32), (bfloat16, bfloat16, bfloat16, float32)");
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const float* epsilonAttr = attrs == nullptr ? nullptr : attrs->GetFloat(0);
    if (epsilonAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(DimsOf(x->GetStorageShape()), DimsOf(gamma->GetStorageShape()),
        DimsOf(y->GetStorageShape()), DimsOf(rstd->GetStorageShape()), *epsilonAttr, *row, platform, *tiling, launch);
    if (chosen != ge::GRAPH_SUCCESS) {
        return chosen;
    }
    workspace[0] = launch.workspaceBytes;
    context->SetScheduleMode(launch.syncsCores ? 1 : 0);
    context->SetTilingKey(launch.tilingKey);
    context->SetBlockDim(launch.blockDim);
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class RmsNormCustom : public OpDef {
public:
    explicit RmsNormCustom(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("gamma")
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
        this->Output("rstd")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-06f);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(RmsNormCustom);

} // namespace ops
