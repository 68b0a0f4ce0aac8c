// The host side of RmsNormCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/rms_norm_custom_tiling.h"
#include "lib/long_row_tiling.h"
#include "lib/op_log.h"
#include "lib/op_utils.h"
#include "lib/packed_row_tiling.h"
#include "lib/row_tiling.h"
#include "lib/shape_literal_axes.h"
#include "lib/shape_sizes.h"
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
    UbBytes rows; // under the rows schedule
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT, {4, 12, 16, 16}},
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, {8, 4, 16, 8}},
    {ge::DT_BF16, ge::DT_BF16, ge::DT_BF16, ge::DT_FLOAT, {4, 12, 16, 16}},
};

bool InputsFit(const gert::Shape& x, const gert::Shape& gamma)
{
    return HasRank(OP_NAME, {"x", x}, 1, /* orMore: */ true) &&
        HasRank(OP_NAME, {"gamma", gamma}, 1) &&
        HasSize(OP_NAME, {"gamma", gamma}, 0, SizeAt(x, -1), ", as C is in x");
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    const gert::Shape* gamma = context->GetRequiredInputShape(1);
    gert::Shape* y = context->GetOutputShape(0);
    gert::Shape* rstd = context->GetOutputShape(1);
    if (x == nullptr || gamma == nullptr || y == nullptr || rstd == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x, *gamma)) {
        return ge::GRAPH_FAILED;
    }
    *y = *x;
    *rstd = Reduced(*x, {-1}, /* keepDims: */ true);
    return ge::GRAPH_SUCCESS;
}

// The same rules, for bounds on each dim. Keep it in step with InferShape.
ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    if (SameRange(OP_NAME, context->GetRequiredInputShapeRange(0),
            context->GetOutputShapeRange(0)) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ReducedRange(OP_NAME, context->GetRequiredInputShapeRange(0), {-1}, /* keepDims: */ true,
        context->GetOutputShapeRange(1));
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

    const int64_t outer = CountDims(x, 0, -1);
    const int64_t length = CountDims(x, -1, END);
    if (!Holds(OP_NAME, {"x", x}, {outer, length}) || !Holds(OP_NAME, {"gamma", gamma}, {length}) ||
        !Holds(OP_NAME, {"y", y}, {outer, length}) || !Holds(OP_NAME, {"rstd", rstd}, {outer})) {
        return ge::GRAPH_FAILED;
    }

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    Grid& grid = tiling.grid = GridOf(1, outer, length);
    grid.reducedCount = static_cast<float>(grid.columns);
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
    launch.workspaceBytes = platform.GetLibApiWorkSpaceSize() + ExchangeBytes(grid);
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
    if (!InputsFit(x->GetOriginShape(), gamma->GetOriginShape())) {
        return ge::GRAPH_FAILED;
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
