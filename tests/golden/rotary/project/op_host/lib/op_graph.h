// Reads a node of a graph.
#ifndef OP_GRAPH_H
#define OP_GRAPH_H

#include "graph/operator.h"
#include "shape_unknown.h"

namespace op_utils {

inline gert::Shape ShapeOf(const ge::TensorDesc& desc)
{
    gert::Shape shape;
    for (const int64_t dim : desc.GetShape().GetDims()) {
        shape.AppendDim(dim);
    }
    return shape;
}

template <typename T>
T AttrOr(const ge::Operator& op, const char* name, T fallback)
{
    T value = fallback;
    return op.GetAttr(name, value) == ge::GRAPH_SUCCESS ? value : fallback;
}

inline std::string AttrOr(const ge::Operator& op, const char* name, const std::string& fallback)
{
    ge::AscendString value;
    return op.GetAttr(name, value) == ge::GRAPH_SUCCESS && value.GetString() != nullptr ? value.GetString() : fallback;
}

} // namespace op_utils

#endif // OP_GRAPH_H
