// Axes and other lists of whole numbers, as shape rules and tiling take them.
#ifndef AXES_H
#define AXES_H

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace op_utils {

// Whole numbers. Those of a constant input are not known until the graph has its value.
struct Ints {
    Ints(std::initializer_list<int64_t> literal) : known(true), values(literal)
    {
    }

    template <typename T>
    Ints(const T* data, size_t count) : known(data != nullptr), values(data, known ? data + count : data)
    {
    }

    bool known;
    std::vector<int64_t> values;
};

inline Ints UnknownInts()
{
    return Ints(static_cast<const int64_t*>(nullptr), 0);
}

// Gives "[0, 2]".
inline std::string Describe(const Ints& ints)
{
    std::string text;
    for (const int64_t value : ints.values) {
        text += (text.empty() ? "" : ", ") + std::to_string(value);
    }
    return "[" + text + "]";
}

// Counts a negative axis from the end. Gives the rank itself for an axis that is out of range.
inline size_t ToAxis(int64_t axis, size_t rank)
{
    const int64_t count = static_cast<int64_t>(rank);
    return static_cast<size_t>(axis < -count || axis >= count ? count : (axis + count) % count);
}

inline std::string OutOfRange(int64_t axis, size_t rank)
{
    return ": axis " + std::to_string(axis) + " is out of range for rank " + std::to_string(rank);
}

// Which axes a reduction over [] covers.
enum class EmptyAxes {
    ALL,
    NONE,
};

struct Axes {
    explicit Axes(const Ints& axes, EmptyAxes empty = EmptyAxes::ALL) : listed(axes), ifEmpty(empty)
    {
    }

    // Bit i is set if axis i is reduced.
    uint32_t Mask(size_t rank) const
    {
        uint32_t mask = listed.values.empty() && ifEmpty == EmptyAxes::ALL ? (1U << rank) - 1 : 0;
        for (const int64_t axis : listed.values) {
            mask |= 1U << ToAxis(axis, rank);
        }
        return mask;
    }

    Ints listed;
    EmptyAxes ifEmpty;
};

} // namespace op_utils

#endif // AXES_H
