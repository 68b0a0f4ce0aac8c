// The host side of RowSoftmax: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>

#include "../op_kernel/row_softmax_tiling.h"
#include "box_reduce.h"
#include "op_log.h"
#include "op_utils.h"
#include "register/op_def_registry.h"
#include "shape_range.h"
#include "shape_reduce.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "RowSoftmax";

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
    if (CheckAxes(OP_NAME, {"x", *x}, Axes({-1})) != ge::GRAPH_SUCCESS) {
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
    context->SetOutputDataType(0, ge::DT_FLOAT);
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t MIN_CORE_LENGTH = 4096; // tuned for our short rows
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
    RowSoftmaxTilingData* tiling = context->GetTilingData<RowSoftmaxTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME, "all tensors must have the same dtype, one of: float32");
    }

    ReduceSpace space(OP_NAME, Axes({-1}));
    const Span xSpan = space.Read({"x", x->GetStorageShape()}, row->x, tiling->x);
    space.Reduce("x", xSpan, OfNothing::UNDEFINED);
    space.Write({"y", y->GetStorageShape()}, row->y, tiling->y, xSpan, /* after passes: */ 2);
    if (!space.Merge()) {
        return ge::GRAPH_FAILED;
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t elementBytes = row->ubBytesPerElement + OWN_UB_BYTES_PER_ELEMENT;
    if (chipCores == 0 || ubBytes <= RESERVED_UB_BYTES) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }
    const uint64_t cores = std::min(std::max<uint64_t>(space.Count(space.All(), 1) / MIN_CORE_LENGTH, 1), chipCores);
    Needs needs;
    needs.passes = 2;
    needs.totals = 2;
    needs.resultBytes = 8;
    const Cut cut = CutReduction(space, {cores, ubBytes - RESERVED_UB_BYTES, elementBytes}, needs);
    if (!cut.Found()) {
        return Refuse(OP_NAME, "no tile of these shapes fits UB");
    }

    // Cores that share a group exchange their totals in the workspace, and must all run at once to meet in SyncAll.
    const uint32_t blocks = cut.Save(space, tiling->boxes);
    const bool shared = cut.boxes.members > 1;
    tiling->tileLength = cut.boxes.tileLength;
    const size_t slots = shared ? 2 * blocks : 0;
    workspace[0] = platform.GetLibApiWorkSpaceSize() + slots * cut.boxes.resultLength * sizeof(float);
    context->SetScheduleMode(shared ? 1 : 0);
    context->SetTilingKey(cut.byRows ? 0 : 1);
    context->SetBlockDim(blocks);
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class RowSoftmax : public OpDef {
public:
    explicit RowSoftmax(const char* name) : OpDef(name)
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

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(RowSoftmax);

} // namespace ops
