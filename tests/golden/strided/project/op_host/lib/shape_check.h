// Demands on the shapes of inputs. What is still unknown passes, and is checked again in tiling.
#ifndef SHAPE_CHECK_H
#define SHAPE_CHECK_H

#include <initializer_list>
#include <map>
#include <utility>

#include "shape_unknown.h"

namespace op_utils {

// A size (UNKNOWN_SIZE takes any), or a name that stands for one size across all inputs.
struct Dim {
    int64_t size;
    const char* name;
};

inline Dim Sized(int64_t size)
{
    return {size, nullptr};
}

inline Dim Named(const char* name)
{
    return {UNKNOWN_SIZE, name};
}

class ShapeCheck {
public:
    explicit ShapeCheck(const char* op) : op_(op)
    {
    }

    bool Same(const NamedShape& input, const NamedShape& other) const
    {
        if (HasUnknownRank(input.shape) || HasUnknownRank(other.shape)) {
            return true;
        }
        const auto fail = [&](const std::string& what, const std::string& found, const std::string& wanted) {
            const std::string clash = what + " is " + found + " and " + wanted;
            return Fail(Describe(input) + " must have the shape of " + Describe(other) + ": " + clash);
        };
        const size_t rank = input.shape.GetDimNum();
        if (rank != other.shape.GetDimNum()) {
            return fail("the rank", std::to_string(rank), std::to_string(other.shape.GetDimNum()));
        }
        for (size_t i = 0; i < rank; ++i) {
            const int64_t a = input.shape.GetDim(i);
            const int64_t b = other.shape.GetDim(i);
            if (a != b && a != UNKNOWN_SIZE && b != UNKNOWN_SIZE) {
                return fail("dim " + std::to_string(i), std::to_string(a), std::to_string(b));
            }
        }
        return true;
    }

    bool Has(const NamedShape& input, std::initializer_list<Dim> dims)
    {
        return HasUnknownRank(input.shape) || Match(input, dims, false);
    }

    // For [..., H, D]: any dims may come before these.
    bool EndsIn(const NamedShape& input, std::initializer_list<Dim> dims)
    {
        return HasUnknownRank(input.shape) || Match(input, dims, true);
    }

private:
    bool Match(const NamedShape& input, std::initializer_list<Dim> dims, bool leading)
    {
        const size_t rank = input.shape.GetDimNum();
        if (leading ? rank < dims.size() : rank != dims.size()) {
            const std::string count = std::to_string(dims.size()) + (leading ? " or more" : "");
            return Fail(Describe(input) + " must have " + count + " dims");
        }
        size_t axis = rank - dims.size();
        for (Dim wanted : dims) {
            const int64_t size = input.shape.GetDim(axis);
            std::string why;
            if (size != UNKNOWN_SIZE && wanted.name != nullptr) {
                const auto& first = named_.emplace(wanted.name, std::make_pair(size, input.name)).first->second;
                wanted.size = first.first;
                why = std::string(", as ") + wanted.name + " is in " + first.second;
            }
            if (size != UNKNOWN_SIZE && wanted.size != UNKNOWN_SIZE && size != wanted.size) {
                const std::string sizes = std::to_string(size) + " but must be " + std::to_string(wanted.size);
                return Fail(Describe(input) + ": dim " + std::to_string(axis) + " is " + sizes + why);
            }
            ++axis;
        }
        return true;
    }

    bool Fail(const std::string& reason) const
    {
        Refuse(op_, reason);
        return false;
    }

    const char* op_;
    std::map<std::string, std::pair<int64_t, const char*>> named_; // each name's size, and the input that set it
};

} // namespace op_utils

#endif // SHAPE_CHECK_H
