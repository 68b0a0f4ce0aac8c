// The host side of ForeachAxpy: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/foreach_axpy_tiling.h"
#include "op_foreach.h"
#include "op_log.h"
#include "op_outputs.h"
#include "op_utils.h"
#include "register/op_def_registry.h"
#include "shape_check.h"
#include "shape_range.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "ForeachAxpy";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType g;
    ge::DataType y;
    uint64_t ubBytesPerElement;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, 24},
};

bool InputsFit(const gert::Shape& x, const gert::Shape& g)
{
    ShapeCheck check(OP_NAME);
    return check.Same({"g", g}, {"x", x});
}

size_t CountMembers(const gert::ExtendedKernelContext* context)
{
    const std::initializer_list<NamedCount> lists = {
        {"x", CountInputs(context, 0)},
        {"g", CountInputs(context, 1)},
        {"y", CountOutputs(context, 0)},
    };
    return CommonCount(OP_NAME, lists);
}

ge::graphStatus InferMember(gert::InferShapeContext* context, size_t member)
{
    const gert::Shape* x = context->GetDynamicInputShape(0, member);
    const gert::Shape* g = context->GetDynamicInputShape(1, member);
    gert::Shape* y = context->GetOutputShape(FirstOutput(context, 0) + member);
    if (x == nullptr || g == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x, *g)) {
        return ge::GRAPH_FAILED;
    }
    *y = *x;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    return ForEachMember(OP_NAME, context, CountMembers(context), InferMember);
}

// The same rules, for bounds on each dim. Keep it in step with InferMember.
ge::graphStatus InferMemberRange(gert::InferShapeRangeContext* context, size_t member)
{
    const Bounds x = ReadRange(context->GetDynamicInputShapeRange(0, member));
    return WriteRange(OP_NAME, x, context->GetOutputShapeRange(FirstOutput(context, 0) + member));
}

ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    return ForEachMember(OP_NAME, context, CountMembers(context), InferMemberRange);
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    SetDtypes(context, 0, ge::DT_FLOAT);
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(const gert::RuntimeAttrs* attrs, ForeachAxpyTilingData& tiling)
{
    const float* alphaAttr = attrs == nullptr ? nullptr : attrs->GetFloat(0);
    if (alphaAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }
    tiling.alpha = *alphaAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t ALIGN_LENGTH = 512; // so that copies start on 512-byte boundaries, whatever the dtype
constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 16384; // our debug build keeps its dump at the top of UB
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* g = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(FirstOutput(context, 0));
    if (x == nullptr || g == nullptr || y == nullptr) {
        return nullptr;
    }
    for (size_t count = 1; const auto* other = context->GetDynamicInputDesc(0, count); ++count) {
        if (other->GetDataType() != x->GetDataType()) {
            return nullptr;
        }
    }
    for (size_t count = 1; const auto* other = context->GetDynamicInputDesc(1, count); ++count) {
        if (other->GetDataType() != g->GetDataType()) {
            return nullptr;
        }
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.g == g->GetDataType() && row.y == y->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// Checks one member of the lists, and notes its length in the tiling data.
ge::graphStatus MeasureMember(gert::TilingContext* context, size_t member)
{
    const gert::StorageShape* x = context->GetDynamicInputShape(0, member);
    const gert::StorageShape* g = context->GetDynamicInputShape(1, member);
    const gert::StorageShape* y = context->GetOutputShape(FirstOutput(context, 0) + member);
    if (x == nullptr || g == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    const gert::Shape& shape = x->GetStorageShape();
    if (g->GetStorageShape() != shape) {
        const std::string other = Describe("g", g->GetStorageShape());
        return Refuse(OP_NAME, Describe("x", shape) + " and " + other + " differ: lists do not broadcast");
    }
    const int64_t length = CountElements(shape);
    if (length < 0) {
        return Refuse(OP_NAME, Describe("x", shape) + " has an unknown dim, or its size overflows");
    }
    if (CountElements(y->GetStorageShape()) != length) {
        return Refuse(OP_NAME, "y must have as many elements as " + Describe("x", shape));
    }
    context->GetTilingData<ForeachAxpyTilingData>()->lengths[member] = static_cast<uint64_t>(length);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* g = context->GetRequiredInputShape(1);
    const gert::StorageShape* y = context->GetOutputShape(FirstOutput(context, 0));
    ForeachAxpyTilingData* tiling = context->GetTilingData<ForeachAxpyTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || g == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "all tensors must have the same dtype, one of: float32; all of x must have one dtype; all of g must have one dtype");
    }
    if (ReadAttributes(context->GetAttrs(), *tiling) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }

    const size_t members = CountMembers(context);
    if (members > MAX_MEMBERS) {
        return Refuse(OP_NAME, "a list has at most " + std::to_string(MAX_MEMBERS) + " members");
    }
    if (ForEachMember(OP_NAME, context, members, MeasureMember) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    tiling->members = static_cast<uint32_t>(members);
    uint64_t length = 0; // of all members, laid end to end
    for (size_t member = 0; member < members; ++member) {
        length += RoundUp(tiling->lengths[member], ALIGN_LENGTH);
        if (length > MAX_LENGTH) {
            return Refuse(OP_NAME, "the size of the lists overflows");
        }
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t elementBytes = row->ubBytesPerElement + OWN_UB_BYTES_PER_ELEMENT;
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

    tiling->totalLength = static_cast<uint64_t>(length);
    tiling->coreLength = coreLength;
    tiling->tileLength = static_cast<uint32_t>(RoundUp(CeilDiv(coreLength, tiles), ALIGN_LENGTH));
    workspace[0] = 0;
    context->SetTilingKey(0);
    context->SetBlockDim(static_cast<uint32_t>(CeilDiv(work, coreLength)));
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class ForeachAxpy : public OpDef {
public:
    explicit ForeachAxpy(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(DYNAMIC)
            .DataType({ge::DT_FLOAT})
            .Format({ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("g")
            .ParamType(DYNAMIC)
            .DataType({ge::DT_FLOAT})
            .Format({ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(DYNAMIC)
            .DataType({ge::DT_FLOAT})
            .Format({ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND});
        this->Attr("alpha").AttrType(OPTIONAL).Float(0.5f);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(ForeachAxpy);

} // namespace ops
