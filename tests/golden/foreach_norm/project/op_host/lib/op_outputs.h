// Outputs that are optional or lists. A context counts the tensors of one call, not the declared outputs.
#ifndef OP_OUTPUTS_H
#define OP_OUTPUTS_H

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "shape_range.h"

namespace op_utils {

inline size_t CountOutputs(const gert::ExtendedKernelContext* context, size_t position)
{
    const gert::AnchorInstanceInfo* info = context->GetIrOutputInstanceInfo(position);
    return info == nullptr ? 0 : info->GetInstanceNum();
}

// The index of a declared output's first tensor. If it has none, an index at which the context finds nothing.
inline size_t FirstOutput(const gert::ExtendedKernelContext* context, size_t position)
{
    if (CountOutputs(context, position) == 0) {
        return context->GetComputeNodeOutputNum();
    }
    return context->GetIrOutputInstanceInfo(position)->GetInstanceStart();
}

inline void SetShapes(gert::InferShapeContext* context, size_t position, const gert::Shape& shape)
{
    for (size_t i = 0; i < CountOutputs(context, position); ++i) {
        if (gert::Shape* member = context->GetOutputShape(FirstOutput(context, position) + i)) {
            *member = shape;
        }
    }
}

inline ge::graphStatus WriteRanges(
    const char* op, const Bounds& bounds, gert::InferShapeRangeContext* context, size_t position)
{
    gert::Shape least;
    gert::Shape most;
    gert::Range<gert::Shape> spare(&least, &most); // bounds that nothing fits are refused, even with no tensor
    ge::graphStatus status = WriteRange(op, bounds, &spare);
    for (size_t i = 0; status == ge::GRAPH_SUCCESS && i < CountOutputs(context, position); ++i) {
        status = WriteRange(op, bounds, context->GetOutputShapeRange(FirstOutput(context, position) + i));
    }
    return status;
}

inline void SetDtypes(gert::InferDataTypeContext* context, size_t position, ge::DataType dtype)
{
    for (size_t i = 0; i < CountOutputs(context, position); ++i) {
        context->SetOutputDataType(FirstOutput(context, position) + i, dtype);
    }
}

inline bool HasDtype(const gert::InferDataTypeContext* context, size_t position, ge::DataType dtype)
{
    return CountOutputs(context, position) == 0 || context->GetOutputDataType(FirstOutput(context, position)) == dtype;
}

} // namespace op_utils

#endif // OP_OUTPUTS_H
