// The shape of a concatenation in a formula.
#ifndef BOUNDS_OF_CONCAT_H
#define BOUNDS_OF_CONCAT_H

#include "shape_bounds.h"

namespace op_utils {

inline Sizes Concat(const Size& axis, const std::vector<Shape>& parts)
{
    Failure failure = axis.failure;
    const Shape* first = &parts.front(); // the first whose rank is known
    for (const Shape& part : parts) {
        failure = FirstFailure({failure, part});
        first = first->known ? first : &part;
    }
    const Size at = failure ? Size(failure) : AxisIn(*first, axis);
    if (at.failure || !at.IsFixed()) {
        return at.failure ? Sizes(at.failure) : AnyDims(*first);
    }
    std::vector<Size> result = Spliced(*first, at, {Size(0)}).items;
    for (const Shape& part : parts) {
        const auto refusal = [&](const std::string& what, const Size& a, const Size& b) {
            return Failure{Describe(*first) + " and " + Describe(part) + " do not concatenate: " + what + " is " +
                Describe(a) + " and " + Describe(b)};
        };
        if (part.known && part.Rank() != first->Rank()) {
            return refusal("the rank", first->Rank(), part.Rank());
        }
        for (int64_t i = 0; i < first->Rank(); ++i) {
            const Size dim = part.known ? part.items[i] : AnyDim();
            if (!at.Is(i) && !Overlap(result[i], dim)) {
                return refusal("dim " + std::to_string(i), result[i], dim);
            }
            result[i] = at.Is(i) ? Plus(result[i], dim) : Common(result[i], dim);
        }
    }
    return result;
}

} // namespace op_utils

#endif // BOUNDS_OF_CONCAT_H
