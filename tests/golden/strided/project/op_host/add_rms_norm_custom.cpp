// The host side of AddRmsNormCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/add_rms_norm_custom_tiling.h"
#include "lib/bounds_of_reductions.h"
#include "lib/op_log.h"
#include "lib/op_optional.h"
#include "lib/op_shapes.h"
#include "lib/op_utils.h"
#include "lib/shape_leading_check.h"
#include "lib/shape_sizes.h"
#include "lib/stage_plan.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "AddRmsNormCustom";

// The supported dtypes.
struct DtypeRow {
    ge::DataType x1;
    ge::DataType x2;
    ge::DataType gamma;
    ge::DataType beta;
    ge::DataType y;
    ge::DataType x;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16},
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT},
    {ge::DT_BF16, ge::DT_BF16, ge::DT_BF16, ge::DT_BF16, ge::DT_BF16, ge::DT_BF16},
};

// What the shapes of a call follow from.
struct Operands {
    Shape x1;
    Shape x2;
    Shape gamma;
    Shape beta;
};

// The shapes in the formula, as far as a call tells them. One that cannot be made carries the reason.
struct Shapes : Operands {
    explicit Shapes(const Operands& operands) : Operands(operands)
    {
    }

    const bool hasBeta = !beta.failure;
    const Shape x1Mean{"mean(x * x, axis=-1, keepdims=True)", Reduce(x1, {-1}, /* keepDims: */ true)};
    const Shape yComputed{"y", Broadcast(x1, x1Mean)};
    const Shape yAdd{"y + beta", Broadcast(yComputed, beta)};
    const Shape y{"y", Choose(hasBeta, yAdd, yComputed)};
    const Failure failure = FirstFailure({y, x1});
};

// InferShape, InferShapeRange and tiling each have a context of their own.
template <typename Context>
Operands ReadOperands(const Context* context)
{
    return {
        InputShape(context, 0, "x1"),
        InputShape(context, 1, "x2"),
        InputShape(context, 2, "gamma"),
        InputShape(context, 3, "beta"),
    };
}

bool InputsFit(const gert::Shape& x1, const gert::Shape& x2, const gert::Shape& gamma, const gert::Shape& beta)
{
    return HasRank(OP_NAME, {"x1", x1}, 1, /* orMore: */ true) &&
        HasRank(OP_NAME, {"x2", x2}, 1, /* orMore: */ true) &&
        HasSize(OP_NAME, {"x2", x2}, -1, SizeAt(x1, -1), ", as C is in x1") &&
        HasRank(OP_NAME, {"gamma", gamma}, 1) &&
        HasSize(OP_NAME, {"gamma", gamma}, 0, SizeAt(x1, -1), ", as C is in x1") &&
        HasSize(OP_NAME, {"gamma", gamma}, 0, SizeAt(x2, -1), ", as C is in x2") &&
        HasRank(OP_NAME, {"beta", beta}, 1) &&
        HasSize(OP_NAME, {"beta", beta}, 0, SizeAt(x1, -1), ", as C is in x1") &&
        HasSize(OP_NAME, {"beta", beta}, 0, SizeAt(x2, -1), ", as C is in x2") &&
        HasSize(OP_NAME, {"beta", beta}, 0, SizeAt(gamma, 0), ", as C is in gamma") &&
        SameLeadingDims(OP_NAME, {"x2", x2}, 1, {"x1", x1}, 1);
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x1 = context->GetRequiredInputShape(0);
    const gert::Shape* x2 = context->GetRequiredInputShape(1);
    const gert::Shape* gamma = context->GetRequiredInputShape(2);
    const gert::Shape* beta = context->GetOptionalInputShape(3);
    gert::Shape* y = context->GetOutputShape(0);
    gert::Shape* x = context->GetOutputShape(1);
    if (x1 == nullptr || x2 == nullptr || gamma == nullptr || y == nullptr || x == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x1, *x2, *gamma, OrUnknown(beta))) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    *y = ToShape(shapes.y);
    *x = ToShape(shapes.x1);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    SetRange(context->GetOutputShapeRange(0), shapes.y);
    SetRange(context->GetOutputShapeRange(1), shapes.x1);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    context->SetOutputDataType(1, context->GetRequiredInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(float epsAttr, bool hasBetaAttr, AddRmsNormCustomTilingData& tiling)
{
    tiling.eps = epsAttr;
    tiling.hasBeta = hasBetaAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Shapes& shapes, float epsAttr, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, AddRmsNormCustomTilingData& tiling, Launch& launch)
{
    tiling = {};
    if (ReadAttributes(epsAttr, shapes.hasBeta, tiling) != ge::GRAPH_SUCCESS) {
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
    const Access x1(shapes.x1.dims);
    const Access x2(shapes.x2.dims);
    const Access gamma(shapes.gamma.dims);
    const Access beta(shapes.beta.dims);
    const Access y(shapes.y.dims);
    const Access x(shapes.x1.dims);
    Access view;

    StageSpace space(/* computes: */ true);
    space.Read(tiling.x1, row.x1, x1);
    space.Read(tiling.x2, row.x2, x2);
    space.Read(tiling.gamma, row.gamma, gamma.BroadcastTo(shapes.x1.dims), REPEATED, /* firstPass: */ 1);
    view = Access();
    if (shapes.hasBeta) {
        view = beta.BroadcastTo(shapes.x1.dims);
    }
    space.Read(tiling.beta, row.beta, view, REPEATED, /* firstPass: */ 1);
    space.Write(tiling.y, row.y, y, BORROWS);
    space.Write(tiling.x, row.x, x, BORROWS);
    space.Reduce(Positions(shapes.x1.dims, {-1}));
    const StageNeeds needs = {/* passes: */ 2, /* elementBytes: */ 0, /* resultBytes: */ 16, /* weight: */ 4};
    plan.Add(tiling.stage, space, needs);
    if (plan.Finish(launch, platform.GetLibApiWorkSpaceSize(), /* waits: */ false) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x1 = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* x2 = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* gamma = context->GetRequiredInputDesc(2);
    const gert::CompileTimeTensorDesc* beta = context->GetOptionalInputDesc(3);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    const gert::CompileTimeTensorDesc* x = context->GetOutputDesc(1);
    if (x1 == nullptr || x2 == nullptr || gamma == nullptr || y == nullptr || x == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x1 == x1->GetDataType() && row.x2 == x2->GetDataType() && row.gamma == gamma->GetDataType() &&
            (beta == nullptr || row.beta == beta->GetDataType()) && row.y == y->GetDataType() &&
            row.x == x->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x1 = context->GetRequiredInputShape(0);
    const gert::StorageShape* x2 = context->GetRequiredInputShape(1);
    const gert::StorageShape* gamma = context->GetRequiredInputShape(2);
    const gert::StorageShape* beta = context->GetOptionalInputShape(3);
    const gert::StorageShape* y = context->GetOutputShape(0);
    const gert::StorageShape* x = context->GetOutputShape(1);
    AddRmsNormCustomTilingData* tiling = context->GetTilingData<AddRmsNormCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x1 == nullptr || x2 == nullptr || gamma == nullptr || y == nullptr || x == nullptr || tiling == nullptr ||
        workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float16, float32, bfloat16");
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const float* epsAttr = attrs == nullptr ? nullptr : attrs->GetFloat(0);
    if (epsAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }
    if (!InputsFit(x1->GetOriginShape(), x2->GetOriginShape(), gamma->GetOriginShape(), OrUnknown(beta))) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    const Failure failure = FirstFailure({
        shapes.failure,
        RequireDims(shapes.x1),
        RequireDims(shapes.x2),
        RequireDims(shapes.gamma),
        RequireDims(shapes.beta),
        RequireElements("y", y, shapes.y),
        RequireElements("x", x, shapes.x1),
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

class AddRmsNormCustom : public OpDef {
public:
    explicit AddRmsNormCustom(const char* name) : OpDef(name)
    {
        this->Input("x1")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("x2")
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
        this->Input("beta")
            .ParamType(OPTIONAL)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
        this->Attr("eps").AttrType(OPTIONAL).Float(1e-06f);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(AddRmsNormCustom);

} // namespace ops
