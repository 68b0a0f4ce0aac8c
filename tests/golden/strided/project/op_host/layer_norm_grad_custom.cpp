// The host side of LayerNormGradCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/layer_norm_grad_custom_tiling.h"
#include "lib/bounds_of_reductions.h"
#include "lib/op_log.h"
#include "lib/op_shapes.h"
#include "lib/op_utils.h"
#include "lib/shape_sizes.h"
#include "lib/stage_plan.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "LayerNormGradCustom";

// The supported dtypes.
struct DtypeRow {
    ge::DataType dy;
    ge::DataType x;
    ge::DataType mu;
    ge::DataType rstd;
    ge::DataType gamma;
    ge::DataType dx;
    ge::DataType dgamma;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT},
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT},
    {ge::DT_BF16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_BF16, ge::DT_BF16, ge::DT_FLOAT},
};

// What the shapes of a call follow from.
struct Operands {
    Shape dy;
    Shape x;
    Shape mu;
    Shape rstd;
    Shape gamma;
};

// The shapes in the formula, as far as a call tells them. One that cannot be made carries the reason.
struct Shapes : Operands {
    explicit Shapes(const Operands& operands) : Operands(operands)
    {
    }

    const Shape dyMean{"mean(g, axis=-1, keepdims=True)", Reduce(dy, {-1}, /* keepDims: */ true)};
    const Shape dySub{"g - mean(g, axis=-1, keepdims=True)", Broadcast(dy, dyMean)};
    const Shape xMul{"n * mean(g * n, axis=-1, keepdims=True)", Broadcast(x, dyMean)};
    const Shape dx{"dx", Broadcast(dySub, xMul)};
    const Shape dgamma{"dgamma", Reduce(dy, {0}, /* keepDims: */ false)};
    const Failure failure = FirstFailure({dx, dgamma});
};

// InferShape, InferShapeRange and tiling each have a context of their own.
template <typename Context>
Operands ReadOperands(const Context* context)
{
    return {
        InputShape(context, 0, "dy"),
        InputShape(context, 1, "x"),
        InputShape(context, 2, "mu"),
        InputShape(context, 3, "rstd"),
        InputShape(context, 4, "gamma"),
    };
}

bool InputsFit(const gert::Shape& dy, const gert::Shape& x, const gert::Shape& mu, const gert::Shape& rstd,
    const gert::Shape& gamma)
{
    return HasRank(OP_NAME, {"dy", dy}, 2) &&
        HasRank(OP_NAME, {"x", x}, 2) &&
        HasSize(OP_NAME, {"x", x}, 0, SizeAt(dy, 0), ", as N is in dy") &&
        HasSize(OP_NAME, {"x", x}, 1, SizeAt(dy, 1), ", as C is in dy") &&
        HasRank(OP_NAME, {"mu", mu}, 2) &&
        HasSize(OP_NAME, {"mu", mu}, 0, SizeAt(dy, 0), ", as N is in dy") &&
        HasSize(OP_NAME, {"mu", mu}, 0, SizeAt(x, 0), ", as N is in x") &&
        HasSize(OP_NAME, {"mu", mu}, 1, 1) &&
        HasRank(OP_NAME, {"rstd", rstd}, 2) &&
        HasSize(OP_NAME, {"rstd", rstd}, 0, SizeAt(dy, 0), ", as N is in dy") &&
        HasSize(OP_NAME, {"rstd", rstd}, 0, SizeAt(x, 0), ", as N is in x") &&
        HasSize(OP_NAME, {"rstd", rstd}, 0, SizeAt(mu, 0), ", as N is in mu") &&
        HasSize(OP_NAME, {"rstd", rstd}, 1, 1) &&
        HasRank(OP_NAME, {"gamma", gamma}, 1) &&
        HasSize(OP_NAME, {"gamma", gamma}, 0, SizeAt(dy, 1), ", as C is in dy") &&
        HasSize(OP_NAME, {"gamma", gamma}, 0, SizeAt(x, 1), ", as C is in x");
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* dy = context->GetRequiredInputShape(0);
    const gert::Shape* x = context->GetRequiredInputShape(1);
    const gert::Shape* mu = context->GetRequiredInputShape(2);
    const gert::Shape* rstd = context->GetRequiredInputShape(3);
    const gert::Shape* gamma = context->GetRequiredInputShape(4);
    gert::Shape* dx = context->GetOutputShape(0);
    gert::Shape* dgamma = context->GetOutputShape(1);
    if (dy == nullptr || x == nullptr || mu == nullptr || rstd == nullptr || gamma == nullptr || dx == nullptr ||
        dgamma == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*dy, *x, *mu, *rstd, *gamma)) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    *dx = ToShape(shapes.dx);
    *dgamma = ToShape(shapes.dgamma);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    SetRange(context->GetOutputShapeRange(0), shapes.dx);
    SetRange(context->GetOutputShapeRange(1), shapes.dgamma);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetRequiredInputDataType(0));
    context->SetOutputDataType(1, ge::DT_FLOAT);
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Shapes& shapes, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, LayerNormGradCustomTilingData& tiling, Launch& launch)
{
    tiling = {};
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
    const Access mu(shapes.mu.dims);
    const Access rstd(shapes.rstd.dims);
    const Access dy(shapes.dy.dims);
    const Access gamma(shapes.gamma.dims);
    const Access dx(shapes.dx.dims);
    const Access dgamma(shapes.dgamma.dims);

    // Stage 1 gives dx.
    {
        StageSpace space(/* computes: */ true);
        space.Read(tiling.stage1X, row.x, x);
        space.Read(tiling.stage1Mu, row.mu, mu.BroadcastTo(shapes.x.dims), RESULTS | REPEATED);
        space.Read(tiling.stage1Rstd, row.rstd, rstd.BroadcastTo(shapes.x.dims), RESULTS | REPEATED);
        space.Read(tiling.stage1Dy, row.dy, dy);
        space.Read(tiling.stage1Gamma, row.gamma, gamma.BroadcastTo(shapes.x.dims), REPEATED);
        space.Write(tiling.stage1Dx, row.dx, dx);
        space.Reduce(Positions(shapes.dy.dims, {-1}));
        const StageNeeds needs = {/* passes: */ 2, /* elementBytes: */ 0, /* resultBytes: */ 20, /* weight: */ 4};
        plan.Add(tiling.stage1, space, needs);
    }

    // Stage 2 gives dgamma.
    {
        StageSpace space(/* computes: */ true);
        space.Read(tiling.stage2X, row.x, x);
        space.Read(tiling.stage2Mu, row.mu, mu.BroadcastTo(shapes.x.dims), REPEATED | BY_ROWS);
        space.Read(tiling.stage2Rstd, row.rstd, rstd.BroadcastTo(shapes.x.dims), REPEATED | BY_ROWS);
        space.Read(tiling.stage2Dy, row.dy, dy);
        space.Write(tiling.stage2Dgamma, row.dgamma, dgamma.Spread(shapes.dy.dims, {0}), RESULTS);
        space.Reduce(Positions(shapes.dy.dims, {0}));
        const StageNeeds needs = {/* passes: */ 1, /* elementBytes: */ 0, /* resultBytes: */ 4, /* weight: */ 1};
        plan.Add(tiling.stage2, space, needs);
    }
    if (plan.Finish(launch, platform.GetLibApiWorkSpaceSize(), /* waits: */ false) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* dy = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* mu = context->GetRequiredInputDesc(2);
    const gert::CompileTimeTensorDesc* rstd = context->GetRequiredInputDesc(3);
    const gert::CompileTimeTensorDesc* gamma = context->GetRequiredInputDesc(4);
    const gert::CompileTimeTensorDesc* dx = context->GetOutputDesc(0);
    const gert::CompileTimeTensorDesc* dgamma = context->GetOutputDesc(1);
    if (dy == nullptr || x == nullptr || mu == nullptr || rstd == nullptr || gamma == nullptr || dx == nullptr ||
        dgamma == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.dy == dy->GetDataType() && row.x == x->GetDataType() && row.mu == mu->GetDataType() &&
            row.rstd == rstd->GetDataType() && row.gamma == gamma->GetDataType() && row.dx == dx->GetDataType() &&
            row.dgamma == dgamma->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* dy = context->GetRequiredInputShape(0);
    const gert::StorageShape* x = context->GetRequiredInputShape(1);
    const gert::StorageShape* mu = context->GetRequiredInputShape(2);
    const gert::StorageShape* rstd = context->GetRequiredInputShape(3);
    const gert::StorageShape* gamma = context->GetRequiredInputShape(4);
    const gert::StorageShape* dx = context->GetOutputShape(0);
    const gert::StorageShape* dgamma = context->GetOutputShape(1);
    LayerNormGradCustomTilingData* tiling = context->GetTilingData<LayerNormGradCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (dy == nullptr || x == nullptr || mu == nullptr || rstd == nullptr || gamma == nullptr || dx == nullptr ||
        dgamma == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "the dtypes of (dy, x, mu, rstd, gamma, dx, dgamma) must be one of: (float16, float16, float32, float32, float16, float16, float32), (float32, float32, float32, float32, float32, float32, float32), (bfloat16, bfloat16, float32, float32, bfloat16, bfloat16, float32)");
    }
    if (!InputsFit(dy->GetOriginShape(), x->GetOriginShape(), mu->GetOriginShape(), rstd->GetOriginShape(), gamma->GetOriginShape())) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    const Failure failure = FirstFailure({
        shapes.failure,
        RequireDims(shapes.dy),
        RequireDims(shapes.x),
        RequireDims(shapes.mu),
        RequireDims(shapes.rstd),
        RequireDims(shapes.gamma),
        RequireElements("dx", dx, shapes.dx),
        RequireElements("dgamma", dgamma, shapes.dgamma),
    });
    if (failure) {
        return Refuse(OP_NAME, failure.reason);
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(shapes, *row, platform, *tiling, launch);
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

class LayerNormGradCustom : public OpDef {
public:
    explicit LayerNormGradCustom(const char* name) : OpDef(name)
    {
        this->Input("dy")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("mu")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("rstd")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("gamma")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("dx")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("dgamma")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(LayerNormGradCustom);

} // namespace ops
