// The host side of RotaryCacheCustom: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/rotary_cache_custom_tiling.h"
#include "lib/bounds_of_concat.h"
#include "lib/bounds_of_indexing.h"
#include "lib/bounds_of_reshapes.h"
#include "lib/bounds_of_slices.h"
#include "lib/op_log.h"
#include "lib/op_shapes.h"
#include "lib/op_utils.h"
#include "lib/shape_check.h"
#include "lib/shape_dims.h"
#include "lib/stage_plan.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "RotaryCacheCustom";

// The supported dtypes.
struct DtypeRow {
    ge::DataType x;
    ge::DataType positions;
    ge::DataType cosCache;
    ge::DataType sinCache;
    ge::DataType y;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_INT64, ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_FLOAT16},
    {ge::DT_FLOAT, ge::DT_INT64, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT},
    {ge::DT_BF16, ge::DT_INT64, ge::DT_BF16, ge::DT_BF16, ge::DT_BF16},
};

// What the shapes of a call follow from.
struct Operands {
    Shape x;
    Shape positions;
    Shape cosCache;
    Shape sinCache;
};

// The shapes in the formula, as far as a call tells them. One that cannot be made carries the reason.
struct Shapes : Operands {
    explicit Shapes(const Operands& operands) : Operands(operands)
    {
    }

    const Shape a{"a", Piece(x, -1, 2)};
    const Shape cosCacheTaken{"cos_cache[positions]", Take(cosCache, positions, 0)};
    const Shape c{"c", Unsqueeze(cosCacheTaken, 1)};
    const Shape sinCacheTaken{"sin_cache[positions]", Take(sinCache, positions, 0)};
    const Shape s{"s", Unsqueeze(sinCacheTaken, 1)};
    const Shape aMul{"a * c", Broadcast(a, c)};
    const Shape aMul2{"b * s", Broadcast(a, s)};
    const Shape aSub{"a * c - b * s", Broadcast(aMul, aMul2)};
    const Shape y{"y", Concat(-1, {aSub, aSub})};
    const Failure failure = y.failure;
};

// InferShape, InferShapeRange and tiling each have a context of their own.
template <typename Context>
Operands ReadOperands(const Context* context)
{
    return {
        InputShape(context, 0, "x"),
        InputShape(context, 1, "positions"),
        InputShape(context, 2, "cos_cache"),
        InputShape(context, 3, "sin_cache"),
    };
}

bool InputsFit(const gert::Shape& x, const gert::Shape& positions, const gert::Shape& cosCache,
    const gert::Shape& sinCache)
{
    ShapeCheck check(OP_NAME);
    return check.Has({"x", x}, {Named("N"), Named("H"), Sized(-1)}) &&
        check.Has({"positions", positions}, {Named("N")}) &&
        check.Has({"cos_cache", cosCache}, {Named("P"), Named("R")}) &&
        check.Has({"sin_cache", sinCache}, {Named("P"), Named("R")}) &&
        DimIs(OP_NAME, {"x", x}, 2, "2 * R", 2 * Both(DimOf(cosCache, 1), DimOf(sinCache, 1)));
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    const gert::Shape* positions = context->GetRequiredInputShape(1);
    const gert::Shape* cosCache = context->GetRequiredInputShape(2);
    const gert::Shape* sinCache = context->GetRequiredInputShape(3);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || positions == nullptr || cosCache == nullptr || sinCache == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x, *positions, *cosCache, *sinCache)) {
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

constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const Shapes& shapes, const DtypeRow& row,
    const platform_ascendc::PlatformAscendC& platform, RotaryCacheCustomTilingData& tiling, Launch& launch)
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
    const Access cosCache(shapes.cosCache.dims);
    const Access positions(shapes.positions.dims);
    const Access sinCache(shapes.sinCache.dims);
    const Access y(shapes.y.dims);

    StageSpace space(/* computes: */ true);
    space.Read(tiling.a, row.x, x.Piece(-1, 2, 0));
    space.Read(tiling.b, row.x, x.Piece(-1, 2, 1));
    space.Gather(tiling.c, row.cosCache, tiling.cIndices, row.positions,
        cosCache.Take(0, positions).Reshape(shapes.c.dims).BroadcastTo(shapes.a.dims), REPEATED);
    space.Gather(tiling.s, row.sinCache, tiling.sIndices, row.positions,
        sinCache.Take(0, positions).Reshape(shapes.s.dims).BroadcastTo(shapes.a.dims), REPEATED);
    space.Write(tiling.y, row.y, y.Pieces(-1, 2), /* uses: */ 0, /* pieces: */ 2);
    const StageNeeds needs = {/* passes: */ 1, /* elementBytes: */ 0, /* resultBytes: */ 0, /* weight: */ 4};
    plan.Add(tiling.stage, space, needs);
    if (plan.Finish(launch, 0, /* waits: */ false) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* positions = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* cosCache = context->GetRequiredInputDesc(2);
    const gert::CompileTimeTensorDesc* sinCache = context->GetRequiredInputDesc(3);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    if (x == nullptr || positions == nullptr || cosCache == nullptr || sinCache == nullptr || y == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.positions == positions->GetDataType() &&
            row.cosCache == cosCache->GetDataType() && row.sinCache == sinCache->GetDataType() &&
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
    const gert::StorageShape* positions = context->GetRequiredInputShape(1);
    const gert::StorageShape* cosCache = context->GetRequiredInputShape(2);
    const gert::StorageShape* sinCache = context->GetRequiredInputShape(3);
    const gert::StorageShape* y = context->GetOutputShape(0);
    RotaryCacheCustomTilingData* tiling = context->GetTilingData<RotaryCacheCustomTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || positions == nullptr || cosCache == nullptr || sinCache == nullptr || y == nullptr ||
        tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "the dtypes of (x, positions, cos_cache, sin_cache, y) must be one of: (float16, int64, float16, float16, float16), (float32, int64, float32, float32, float32), (bfloat16, int64, bfloat16, bfloat16, bfloat16)");
    }
    if (!InputsFit(x->GetOriginShape(), positions->GetOriginShape(), cosCache->GetOriginShape(), sinCache->GetOriginShape())) {
        return ge::GRAPH_FAILED;
    }
    const Shapes shapes(ReadOperands(context));
    const Failure failure = FirstFailure({
        shapes.failure,
        RequireDims(shapes.x),
        RequireDims(shapes.positions),
        RequireDims(shapes.cosCache),
        RequireDims(shapes.sinCache),
        RequireElements("y", y, shapes.y),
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
    context->SetTilingKey(launch.tilingKey);
    context->SetBlockDim(launch.blockDim);
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class RotaryCacheCustom : public OpDef {
public:
    explicit RotaryCacheCustom(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("positions")
            .ParamType(REQUIRED)
            .DataType({ge::DT_INT64, ge::DT_INT64, ge::DT_INT64})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("cos_cache")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("sin_cache")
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
    }
};

OP_ADD(RotaryCacheCustom);

} // namespace ops
