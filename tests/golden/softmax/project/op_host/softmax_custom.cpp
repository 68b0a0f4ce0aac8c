// The host side of SoftmaxCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/softmax_custom_tiling.h"
#include "lib/column_tiling.h"
#include "lib/long_column_tiling.h"
#include "lib/long_row_tiling.h"
#include "lib/op_log.h"
#include "lib/op_utils.h"
#include "lib/packed_column_tiling.h"
#include "lib/packed_row_tiling.h"
#include "lib/row_tiling.h"
#include "lib/shape_arguments.h"
#include "lib/shape_range.h"
#include "lib/shape_reduce.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "SoftmaxCustom";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType y;
    UbBytes rows; // under the rows schedule
    UbBytes columns; // under the columns schedule
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, {4, 4, 12, 16}, {4, 4, 12, 16}},
    {ge::DT_FLOAT, ge::DT_FLOAT, {8, 0, 12, 8}, {8, 0, 12, 8}},
    {ge::DT_BF16, ge::DT_BF16, {4, 4, 12, 16}, {4, 4, 12, 16}},
};

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    *y = *x;
    const Ints dim = IntAttr(context, 0);
    if (CheckAxes(OP_NAME, {"x", *x}, Axes(dim)) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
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

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

// The kernel's own part of the workspace starts after these bytes. On ascend310b the platform may report too few.
size_t SystemWorkspaceBytes(const platform_ascendc::PlatformAscendC& platform)
{
    constexpr size_t SKIPPED_ON_310B = 16 * 1024 * 1024;
    const bool is310b = platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310B;
    return std::max<size_t>(platform.GetLibApiWorkSpaceSize(), is310b ? SKIPPED_ON_310B : 0);
}

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Dims& x, const Dims& y, const Ints& dim, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, SoftmaxCustomTilingData& tiling, Launch& launch)
{
    if (!dim.known || ToAxis(dim.values[0], x.size()) == x.size()) {
        return Refuse(OP_NAME, Describe("x", x) + " has no axis " + Describe(dim));
    }
    const int64_t axis = static_cast<int64_t>(ToAxis(dim.values[0], x.size()));
    const int64_t outer = CountDims(x, 0, axis);
    const int64_t length = CountDims(x, axis, axis + 1);
    const int64_t inner = CountDims(x, axis + 1, END);
    if (!Holds(OP_NAME, {"x", x}, {outer, length, inner}) || !Holds(OP_NAME, {"y", y}, {outer, length, inner})) {
        return ge::GRAPH_FAILED;
    }
    if (length == 0) {
        return Refuse(OP_NAME,
            Describe("x", x) + " has no elements along the axes, so their maximum or minimum is undefined");
    }

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    if (inner == 1) {
        Grid& grid = tiling.grid = GridOf(1, outer, length);
        grid.batches = CountElements(y) == 0 ? 0 : grid.batches; // there may be nothing to write
        // This formula takes many vector calls, so a core is worth launching for 1/2 of MIN_CORE_LENGTH.
        const GridBudget budget = BudgetOf(grid, chipCores, MIN_CORE_LENGTH / 2, ubBytes - RESERVED_UB_BYTES, row.rows,
            OWN_UB_BYTES_PER_ELEMENT);
        if (CutPackedRows(grid, budget)) {
            launch.tilingKey = 2;
        } else if (CutWholeRows(grid, budget)) {
            launch.tilingKey = 0;
        } else if (CutLongRows(grid, budget)) {
            launch.tilingKey = 1;
        } else {
            return Refuse(OP_NAME, "no tile of these shapes fits UB");
        }
        launch.blockDim = DealTiles(grid, budget.cores);
        launch.syncsCores = grid.sharingCores > 1;
        launch.workspaceBytes = SystemWorkspaceBytes(platform) + ExchangeBytes(grid);
        return ge::GRAPH_SUCCESS;
    }

    Grid& grid = tiling.grid = GridOf(outer, length, inner);
    grid.batches = CountElements(y) == 0 ? 0 : grid.batches; // there may be nothing to write
    // This formula takes many vector calls, so a core is worth launching for 1/2 of MIN_CORE_LENGTH.
    const GridBudget budget = BudgetOf(grid, chipCores, MIN_CORE_LENGTH / 2, ubBytes - RESERVED_UB_BYTES, row.columns,
        OWN_UB_BYTES_PER_ELEMENT);
    if (CutPackedColumns(grid, budget)) {
        launch.tilingKey = 5;
    } else if (CutLongPackedColumns(grid, budget)) {
        launch.tilingKey = 6;
    } else if (CutWholeColumns(grid, budget)) {
        launch.tilingKey = 3;
    } else if (CutLongColumns(grid, budget)) {
        launch.tilingKey = 4;
    } else {
        return Refuse(OP_NAME, "no tile of these shapes fits UB");
    }
    launch.blockDim = DealTiles(grid, budget.cores);
    launch.syncsCores = grid.sharingCores > 1;
    launch.workspaceBytes = SystemWorkspaceBytes(platform) + ExchangeBytes(grid);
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
    SoftmaxCustomTilingData* tiling = context->GetTilingData<SoftmaxCustomTilingData>();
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
    const ge::graphStatus chosen = ChooseTiling(DimsOf(x->GetStorageShape()), DimsOf(y->GetStorageShape()),
        IntAttr(context, 0), *row, platform, *tiling, launch);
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

class SoftmaxCustom : public OpDef {
public:
    explicit SoftmaxCustom(const char* name) : OpDef(name)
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
        this->Attr("dim").AttrType(OPTIONAL).Int(-1);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");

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

OP_ADD(SoftmaxCustom);

} // namespace ops
