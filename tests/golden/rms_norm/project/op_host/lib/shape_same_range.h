// The range of an output that has an input's shape.
#ifndef SHAPE_SAME_RANGE_H
#define SHAPE_SAME_RANGE_H

#include "exe_graph/runtime/infer_shape_range_context.h"
#include "shape_unknown.h"

namespace op_utils {

inline ge::graphStatus SameRange(
    const char* op, const gert::Range<gert::Shape>* input, gert::Range<gert::Shape>* output)
{
    if (output == nullptr || output->GetMin() == nullptr || output->GetMax() == nullptr) {
        return Refuse(op, "an output's range is missing");
    }
    const bool given = input != nullptr && input->GetMin() != nullptr && input->GetMax() != nullptr;
    *output->GetMin() = given ? *input->GetMin() : gert::Shape({UNKNOWN_RANK});
    *output->GetMax() = given ? *input->GetMax() : gert::Shape({UNKNOWN_RANK});
    return ge::GRAPH_SUCCESS;
}

} // namespace op_utils

#endif // SHAPE_SAME_RANGE_H
