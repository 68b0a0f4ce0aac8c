// The host side of Leaky: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/leaky_tiling.h"
#include "op_log.h"
#include "op_utils.h"
#include "register/op_def_registry.h"
#include "shape_range.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "Leaky";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType y;
    uint64_t ubBytesPerElement;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT, ge::DT_FLOAT, 16},
};

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    *y = *x;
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
    context->SetOutputDataType(0, ge::DT_FLOAT);
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(const gert::RuntimeAttrs* attrs, LeakyTilingData& tiling)
{
    const float* slopeAttr = attrs == nullptr ? nullptr : attrs->GetFloat(0);
    if (slopeAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }
    tiling.slope = *slopeAttr;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t ALIGN_LENGTH = 512; // so that copies start on 512-byte boundaries, whatever the dtype
constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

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

ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* y = context->GetOutputShape(0);
    LeakyTilingData* tiling = context->GetTilingData<LeakyTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float32");
    }
    if (ReadAttributes(context->GetAttrs(), *tiling) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    const gert::Shape& shape = x->GetStorageShape();
    const int64_t length = CountElements(shape);
    if (length < 0) {
        return Refuse(OP_NAME, Describe("x", shape) + " has an unknown dim, or its size overflows");
    }
    if (CountElements(y->GetStorageShape()) != length) {
        return Refuse(OP_NAME, "y must have as many elements as " + Describe("x", shape));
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
    tiling->countLimit = static_cast<uint32_t>(maxTileLength);
    workspace[0] = 0;
    context->SetTilingKey(0);
    context->SetBlockDim(static_cast<uint32_t>(CeilDiv(work, coreLength)));
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class Leaky : public OpDef {
public:
    explicit Leaky(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT})
            .Format({ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT})
            .Format({ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND});
        this->Attr("slope").AttrType(OPTIONAL).Float(0.25f);

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(Leaky);

} // namespace ops
