// The host side of CrossEntropyCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/cross_entropy_custom_tiling.h"
#include "lib/bounds_of_indexing.h"
#include "lib/bounds_of_reductions.h"
#include "lib/bounds_of_reshapes.h"
#include "lib/bounds_of_slices.h"
#include "lib/op_log.h"
#include "lib/op_shapes.h"
#include "lib/op_utils.h"
#include "lib/shape_sizes.h"
#include "lib/stage_plan.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "CrossEntropyCustom";

// The supported dtypes.
struct DtypeRow {
    ge::DataType x;
    ge::DataType t;
    ge::DataType loss;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_INT64, ge::DT_FLOAT},
    {ge::DT_FLOAT, ge::DT_INT64, ge::DT_FLOAT},
    {ge::DT_BF16, ge::DT_INT64, ge::DT_FLOAT},
};

// What the shapes of a call follow from.
struct Operands {
    Shape x;
    Shape t;
};

// The shapes in the formula, as far as a call tells them. One that cannot be made carries the reason.
struct Shapes : Operands {
    explicit Shapes(const Operands& operands) : Operands(operands)
    {
    }

    const Shape xMax{"max(x)", Extreme(x, {-1}, /* keepDims: */ true)};
    const Shape xSub{"x - where(isinf(max(x)), 0.0, max(x))", Broadcast(x, xMax)};
    const Shape xSum{"sum(exp(x - where(isinf(max(x)), 0.0, max(x))))", Reduce(xSub, {-1}, /* keepDims: */ false)};
    const Shape xMax2{"max(x)", Extreme(x, {-1}, /* keepDims: */ false)};
    const Shape xAdd{"logsumexp(x, axis=-1)", Broadcast(xSum, xMax2)};
    const Shape tUnsqueezed{"t[:, None]", Unsqueeze(t, 1)};
    const Shape xTaken{"take_along_axis(x, t[:, None], axis=-1)", TakeAlong(x, tUnsqueezed, -1)};
    const Shape xSelected{"take_along_axis(x, t[:, None], axis=-1)[:, 0]", Select(xTaken, 1, 0)};
    const Shape xSub2{"logsumexp(x, axis=-1) - take_along_axis(x, t[...", Broadcast(xAdd, xSelected)};
    const Shape loss{"loss", Broadcast(t, xSub2)};
    const Failure failure = loss.failure;
};

// InferShape, InferShapeRange and tiling each have a context of their own.
template <typename Context>
Operands ReadOperands(const Context* context)
{
    return {
        InputShape(context, 0, "x"),
        InputShape(context, 1, "t"),
    };
}

bool InputsFit(const gert::Shape& x, const gert::Shape& t)
{
    return HasRank(OP_NAME, {"x", x}, 2) &&
        HasRank(OP_NAME, {"t", t}, 1) &&
        HasSize(OP_NAME, {"t", t}, 0, SizeAt(x, 0), ", as N is in x");
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    const gert::Shape* t = context->GetRequiredInputShape(1);
    gert::Shape* loss = context->GetOutputShape(0);
    if (x == nullptr || t == nullptr || loss == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x, *t)) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    *loss = ToShape(shapes.loss);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    const Shapes shapes(ReadOperands(context));
    if (shapes.failure) {
        return Refuse(OP_NAME, shapes.failure.reason);
    }
    SetRange(context->GetOutputShapeRange(0), shapes.loss);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, ge::DT_FLOAT);
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(int64_t ignoreAttr, CrossEntropyCustomTilingData& tiling)
{
    tiling.ignore = ignoreAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Shapes& shapes, int64_t ignoreAttr, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, CrossEntropyCustomTilingData& tiling, Launch& launch)
{
    tiling = {};
    if (ReadAttributes(ignoreAttr, tiling) != ge::GRAPH_SUCCESS) {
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
    const Access t(shapes.t.dims);
    const Access x(shapes.x.dims);
    const Access loss(shapes.loss.dims);
    Access view;

    StageSpace space(/* computes: */ true);
    space.Read(tiling.t, row.t, t.Spread(shapes.x.dims, {-1}), RESULTS | REPEATED, /* firstPass: */ 2);
    space.Read(tiling.x, row.x, x);
    view = x.TakeAlong(-1, t.Reshape(shapes.tUnsqueezed.dims)).Select(1, 0).Spread(shapes.x.dims, {-1});
    space.Gather(tiling.xTaken, row.x, tiling.xTakenIndices, row.t, view, RESULTS | REPEATED, /* firstPass: */ 2);
    space.Write(tiling.loss, row.loss, loss.Spread(shapes.x.dims, {-1}), RESULTS);
    space.Reduce(Positions(shapes.x.dims, {-1}));
    const StageNeeds needs = {/* passes: */ 2, /* elementBytes: */ 1, /* resultBytes: */ 20, /* weight: */ 4};
    plan.Add(tiling.stage, space, needs);
    if (plan.Finish(launch, platform.GetLibApiWorkSpaceSize(), /* waits: */ false) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* t = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* loss = context->GetOutputDesc(0);
    if (x == nullptr || t == nullptr || loss == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.t == t->GetDataType() && row.loss == loss->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* t = context->GetRequiredInputShape(1);
    const gert::StorageShape* loss = context->GetOutputShape(0);
    CrossEntropyCustomTilingData* tiling = context->GetTilingData<CrossEntropyCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || t == nullptr || loss == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "the dtypes of (x, t, loss) must be one of: (float16, int64, float32), (float32, int64, float32), (bfloat16, int64, float32)");
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const int64_t* ignoreAttr = attrs == nullptr ? nullptr : attrs->GetInt(0);
    if (ignoreAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }
    if (!InputsFit(x->GetOriginShape(), t->GetOriginShape())) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    const Failure failure = FirstFailure({
        shapes.failure,
        RequireDims(shapes.x),
        RequireDims(shapes.t),
        RequireElements("loss", loss, shapes.loss),
    });
    if (failure) {
        return Refuse(OP_NAME, failure.reason);
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(shapes, *ignoreAttr, *row, platform, *tiling, launch);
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

class CrossEntropyCustom : public OpDef {
public:
    explicit CrossEntropyCustom(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("t")
            .ParamType(REQUIRED)
            .DataType({ge::DT_INT64, ge::DT_INT64, ge::DT_INT64})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("loss")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
        this->Attr("ignore").AttrType(OPTIONAL).Int(-100);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(CrossEntropyCustom);

} // namespace ops
