// NumPy's broadcasting: dims line up from the right, and each is equal or 1.
#ifndef SHAPE_BROADCAST_H
#define SHAPE_BROADCAST_H

#include <algorithm>
#include <initializer_list>

#include "shape_unknown.h"

namespace op_utils {

// What an unknown dim against 3 gives: unknown, or 3.
enum class UnknownDims {
    KEEP,
    RESOLVE,
};

inline ge::graphStatus Broadcast(const char* op, std::initializer_list<NamedShape> inputs, UnknownDims unknownDims,
    gert::Shape& result)
{
    // Equal shapes are the usual case, and give themselves even where a dim or the rank is unknown.
    const gert::Shape& first = inputs.begin()->shape;
    if (std::all_of(inputs.begin(), inputs.end(), [&](const NamedShape& input) { return input.shape == first; })) {
        result = first;
        return ge::GRAPH_SUCCESS;
    }
    size_t rank = 0;
    for (const NamedShape& input : inputs) {
        if (HasUnknownRank(input.shape)) {
            result = input.shape;
            return ge::GRAPH_SUCCESS;
        }
        rank = std::max(rank, input.shape.GetDimNum());
    }
    result.SetDimNum(rank);
    for (size_t back = rank; back > 0; --back) {
        const NamedShape* owner = nullptr; // the first input whose dim here is known, and not 1
        int64_t size = 1;
        bool unknown = false;
        for (const NamedShape& input : inputs) {
            const size_t ownRank = input.shape.GetDimNum();
            const int64_t dim = back <= ownRank ? input.shape.GetDim(ownRank - back) : 1;
            if (dim == UNKNOWN_SIZE) {
                unknown = true;
            } else if (dim != 1 && owner == nullptr) {
                owner = &input;
                size = dim;
            } else if (dim != 1 && dim != size) {
                const std::string dims = std::to_string(size) + " and " + std::to_string(dim);
                const std::string clash = "dim -" + std::to_string(back) + " is " + dims;
                return Refuse(op, Describe(*owner) + " and " + Describe(input) + " do not broadcast: " + clash);
            }
        }
        const bool resolved = owner != nullptr && unknownDims == UnknownDims::RESOLVE;
        result.SetDim(rank - back, unknown && !resolved ? UNKNOWN_SIZE : size);
    }
    return ge::GRAPH_SUCCESS;
}

} // namespace op_utils

#endif // SHAPE_BROADCAST_H
