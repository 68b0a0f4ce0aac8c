// The host side of SquaredGap: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/squared_gap_tiling.h"
#include "op_log.h"
#include "op_utils.h"
#include "register/op_def_registry.h"
#include "shape_check.h"
#include "shape_range.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "SquaredGap";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType z;
    ge::DataType y;
    uint64_t ubBytesPerElement;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, 24},
};

bool InputsFit(const gert::Shape& x, const gert::Shape& z)
{
    ShapeCheck check(OP_NAME);
    return check.Has({"x", x}, {Named("M"), Named("N")}) &&
        check.Has({"z", z}, {Named("M"), Named("N")});
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetRequiredInputShape(0);
    const gert::Shape* z = context->GetRequiredInputShape(1);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || z == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (!InputsFit(*x, *z)) {
        return ge::GRAPH_FAILED;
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

constexpr uint64_t ALIGN_LENGTH = 512; // so that copies start on 512-byte boundaries, whatever the dtype
constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 4; // raise this for each buffer that you add to the kernel

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* z = context->GetRequiredInputDesc(1);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(0);
    if (x == nullptr || z == nullptr || y == nullptr) {
        return nullptr;
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.z == z->GetDataType() && row.y == y->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* z = context->GetRequiredInputShape(1);
    const gert::StorageShape* y = context->GetOutputShape(0);
    SquaredGapTilingData* tiling = context->GetTilingData<SquaredGapTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || z == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float32");
    }
    if (!InputsFit(x->GetOriginShape(), z->GetOriginShape())) {
        return ge::GRAPH_FAILED;
    }
    const gert::Shape& shape = x->GetStorageShape();
    if (z->GetStorageShape() != shape) {
        const std::string other = Describe("z", z->GetStorageShape());
        return Refuse(OP_NAME, Describe("x", shape) + " and " + other + " differ: this kernel does not broadcast");
    }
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
    workspace[0] = 0;
    context->SetTilingKey(0);
    context->SetBlockDim(static_cast<uint32_t>(CeilDiv(work, coreLength)));
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class SquaredGap : public OpDef {
public:
    explicit SquaredGap(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT})
            .Format({ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND})
            .AutoContiguous();
        this->Input("z")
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

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(SquaredGap);

} // namespace ops
