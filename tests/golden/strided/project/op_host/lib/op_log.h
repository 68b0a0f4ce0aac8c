// Set OP_LOG_INFERENCE to 1, here or with -D, to print each inference of shapes, ranges and dtypes.
#ifndef OP_LOG_H
#define OP_LOG_H

#ifndef OP_LOG_INFERENCE
#define OP_LOG_INFERENCE 0
#endif

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "op_utils.h"

namespace op_utils {

inline std::string LogEntry(gert::InferShapeContext* context, bool input, size_t index)
{
    const gert::Shape* shape = input ? context->GetInputShape(index) : context->GetOutputShape(index);
    return shape == nullptr ? " none" : Describe("", *shape);
}

inline std::string LogEntry(gert::InferShapeRangeContext* context, bool input, size_t index)
{
    const auto* range = input ? context->GetInputShapeRange(index) : context->GetOutputShapeRange(index);
    const bool absent = range == nullptr || range->GetMin() == nullptr || range->GetMax() == nullptr;
    return absent ? " none" : Describe("", *range->GetMin()) + Describe(" to", *range->GetMax());
}

inline std::string LogEntry(gert::InferDataTypeContext* context, bool input, size_t index)
{
    return " " + std::to_string(input ? context->GetInputDataType(index) : context->GetOutputDataType(index));
}

// Prints a line such as "[Add] shapes [2, 3] [3] give [2, 3]".
template <typename Context>
ge::graphStatus Log(const char* what, Context* context, ge::graphStatus status)
{
    if (OP_LOG_INFERENCE) {
        std::string line = what;
        for (size_t i = 0; i < context->GetComputeNodeInputNum(); ++i) {
            line += LogEntry(context, true, i);
        }
        line += status == ge::GRAPH_SUCCESS ? " give" : " are refused";
        for (size_t i = 0; status == ge::GRAPH_SUCCESS && i < context->GetComputeNodeOutputNum(); ++i) {
            line += LogEntry(context, false, i);
        }
        std::fprintf(stderr, "[%s] %s\n", context->GetNodeType(), line.c_str());
    }
    return status;
}

// Logged<f> is the inference function f, followed by its line in the log.
template <ge::graphStatus (*Infer)(gert::InferShapeContext*)>
ge::graphStatus Logged(gert::InferShapeContext* context)
{
    return Log("shapes", context, Infer(context));
}

template <ge::graphStatus (*Infer)(gert::InferShapeRangeContext*)>
ge::graphStatus Logged(gert::InferShapeRangeContext* context)
{
    return Log("ranges", context, Infer(context));
}

template <ge::graphStatus (*Infer)(gert::InferDataTypeContext*)>
ge::graphStatus Logged(gert::InferDataTypeContext* context)
{
    return Log("dtypes", context, Infer(context));
}

} // namespace op_utils

#endif // OP_LOG_H
