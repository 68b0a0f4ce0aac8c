// The host side of GroupNormSiluCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/group_norm_silu_custom_tiling.h"
#include "lib/bounds_of_reductions.h"
#include "lib/bounds_of_reshapes.h"
#include "lib/op_log.h"
#include "lib/op_sizes.h"
#include "lib/op_utils.h"
#include "lib/shape_sizes.h"
#include "lib/stage_plan.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "GroupNormSiluCustom";

// The supported dtypes.
struct DtypeRow {
    ge::DataType x;
    ge::DataType y;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16},
    {ge::DT_FLOAT, ge::DT_FLOAT},
    {ge::DT_BF16, ge::DT_BF16},
};

// What the shapes of a call follow from.
struct Operands {
    Shape x;
    Size groups;
};

// The shapes in the formula, as far as a call tells them. One that cannot be made carries the reason.
struct Shapes : Operands {
    explicit Shapes(const Operands& operands) : Operands(operands)
    {
    }

    const Size n = DimOf(x, 0);
    const Shape g{"g", Reshape(x, {n, groups, -1})};
    const Shape gMean{"g.mean(-1, keepdims=True)", Reduce(g, {-1}, /* keepDims: */ true)};
    const Shape gSub{"g - g.mean(-1, keepdims=True)", Broadcast(g, gMean)};
    const Shape gMean2{"g.var(-1, keepdims=True)", Reduce(gSub, {-1}, /* keepDims: */ true)};
    const Shape gMul{"(g - g.mean(-1, keepdims=True)) * rsqrt(g.var...", Broadcast(gSub, gMean2)};
    const Shape y{"y", Reshape(gMul, SizesOf(x))};
    const Failure failure = y.failure;
};

// InferShape, InferShapeRange and tiling each have a context of their own.
template <typename Context>
Operands ReadOperands(const Context* context)
{
    return {
        InputShape(context, 0, "x"),
        ReadSize(context, 0),
    };
}

bool InputsFit(const gert::Shape& x)
{
    return HasRank(OP_NAME, {"x", x}, 4);
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x)) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    *y = ToShape(shapes.y);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    SetRange(context->GetOutputShapeRange(0), shapes.y);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(float epsAttr, GroupNormSiluCustomTilingData& tiling)
{
    tiling.eps = epsAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Shapes& shapes, float epsAttr, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, GroupNormSiluCustomTilingData& tiling, Launch& launch)
{
    tiling = {};
    if (ReadAttributes(epsAttr, tiling) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }

    uint64_t l2Bytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::L2, l2Bytes);

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    // If you add a UB buffer to the kernel, count its bytes in the `needs` of its stage.
    StagePlan plan(OP_NAME, {chipCores, ubBytes - RESERVED_UB_BYTES, l2Bytes, MIN_CORE_LENGTH});
    const Access x(shapes.x.dims);
    const Access y(shapes.y.dims);

    StageSpace space(/* computes: */ true);
    space.Read(tiling.g, row.x, x);
    space.Write(tiling.y, row.y, y);
    space.Reduce(Positions(shapes.g.dims, {-1}).Reshape(shapes.y.dims));
    const StageNeeds needs = {/* passes: */ 3, /* elementBytes: */ 4, /* resultBytes: */ 24, /* weight: */ 4};
    plan.Add(tiling.stage, space, needs);
    if (plan.Finish(launch, platform.GetLibApiWorkSpaceSize(), /* waits: */ false) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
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
    GroupNormSiluCustomTilingData* tiling = context->GetTilingData<GroupNormSiluCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float16, float32, bfloat16");
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const float* epsAttr = attrs == nullptr ? nullptr : attrs->GetFloat(1);
    if (epsAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }
    if (!InputsFit(x->GetOriginShape())) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    const Failure failure = FirstFailure({
        shapes.failure,
        RequireDims(shapes.x),
        RequireElements("y", y, shapes.y),
    });
    if (failure) {
        return Refuse(OP_NAME, failure.reason);
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(shapes, *epsAttr, *row, platform, *tiling, launch);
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

class GroupNormSiluCustom : public OpDef {
public:
    explicit GroupNormSiluCustom(const char* name) : OpDef(name)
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
        this->Attr("groups").AttrType(OPTIONAL).Int(32);
        this->Attr("eps").AttrType(OPTIONAL).Float(1e-05f);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(GroupNormSiluCustom);

} // namespace ops
