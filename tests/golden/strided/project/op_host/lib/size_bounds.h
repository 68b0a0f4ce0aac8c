// The whole numbers of a formula, each between two bounds. One that is known has the same number for both.
// What cannot be worked out carries the reason, and passes it on to all that is made of it.
#ifndef SIZE_BOUNDS_H
#define SIZE_BOUNDS_H

#include <algorithm>
#include <initializer_list>

#include "tiling_utils.h"

namespace op_utils {

struct Failure {
    explicit operator bool() const
    {
        return !reason.empty();
    }

    std::string reason;
};

inline Failure FirstFailure(std::initializer_list<Failure> failures)
{
    for (const Failure& failure : failures) {
        if (failure) {
            return failure;
        }
    }
    return Failure();
}

// Both ends are included. Unless they are equal, an end at the limit of int64_t is open.
struct Size {
    Size(int64_t number) : least(number), most(number)
    {
    }

    Size(int64_t low, int64_t high) : least(low), most(high)
    {
    }

    Size(const Failure& why) : least(0), most(0), failure(why)
    {
    }

    operator Failure() const
    {
        return failure;
    }

    bool IsFixed() const
    {
        return least == most;
    }

    bool IsEmpty() const
    {
        return least > most;
    }

    bool Is(int64_t number) const
    {
        return least == number && most == number;
    }

    bool MayBe(int64_t number) const
    {
        return least <= number && number <= most;
    }

    // Gives -1 if it is not known, and 0 if it has failed.
    int64_t Value() const
    {
        return IsFixed() ? least : -1;
    }

    int64_t least;
    int64_t most;
    Failure failure;
};

// A list of sizes. Not even their number need be known.
struct Sizes {
    Sizes(std::initializer_list<Size> sizes = {}) : Sizes(std::vector<Size>(sizes))
    {
    }

    Sizes(const std::vector<Size>& sizes) : items(sizes)
    {
        for (const Size& size : sizes) {
            if (size.failure) {
                *this = Sizes(size.failure);
                break;
            }
        }
    }

    Sizes(const Failure& why) : failure(why)
    {
    }

    operator Failure() const
    {
        return failure;
    }

    Dims Values() const
    {
        Dims values;
        for (const Size& size : items) {
            values.push_back(size.Value());
        }
        return values;
    }

    bool known = true;
    std::vector<Size> items;
    Failure failure;
};

inline Size AnyNumber()
{
    return {INT64_MIN, INT64_MAX};
}

inline Size AnyDim()
{
    return {0, INT64_MAX};
}

inline Sizes AnySizes()
{
    Sizes sizes;
    sizes.known = false;
    return sizes;
}

// Gives "[2, -1]", or "[-2]" if their number is not known.
inline std::string Describe(const Sizes& sizes)
{
    return Describe("", sizes.known ? sizes.Values() : Dims{-2}).substr(1);
}

inline std::string Describe(const Size& size)
{
    return std::to_string(size.Value());
}

inline Size Common(const Size& a, const Size& b)
{
    return {std::max(a.least, b.least), std::min(a.most, b.most)};
}

inline Size Either(const Size& a, const Size& b)
{
    return {std::min(a.least, b.least), std::max(a.most, b.most)};
}

inline bool Overlap(const Size& a, const Size& b)
{
    return !Common(a, b).IsEmpty();
}

// The next four stop at the limits of int64_t.
inline int64_t ClampedSum(int64_t a, int64_t b)
{
    int64_t sum = 0;
    return !__builtin_add_overflow(a, b, &sum) ? sum : (a < 0 ? INT64_MIN : INT64_MAX);
}

inline int64_t ClampedProduct(int64_t a, int64_t b)
{
    int64_t product = 0;
    return !__builtin_mul_overflow(a, b, &product) ? product : ((a < 0) != (b < 0) ? INT64_MIN : INT64_MAX);
}

inline Size Plus(const Size& a, const Size& b)
{
    return {a.least == INT64_MIN || b.least == INT64_MIN ? INT64_MIN : ClampedSum(a.least, b.least),
        a.most == INT64_MAX || b.most == INT64_MAX ? INT64_MAX : ClampedSum(a.most, b.most)};
}

inline Size Times(const Size& a, const Size& b)
{
    const auto ends = std::minmax({ClampedProduct(a.least, b.least), ClampedProduct(a.least, b.most),
        ClampedProduct(a.most, b.least), ClampedProduct(a.most, b.most)});
    return {ends.first, ends.second};
}

// The number of elements in these dims.
inline Size CountOf(const Sizes& dims)
{
    Size count = dims.known ? Size(1) : AnyDim();
    for (const Size& dim : dims.items) {
        count = Times(count, dim);
    }
    return count;
}

// Of a size that is not negative, by one that is positive.
inline int64_t DivideRoundingUp(int64_t a, int64_t b)
{
    return a / b + (a % b != 0 ? 1 : 0);
}

// Of sizes, without a remainder. It is empty if there is none. `part` is not 0.
inline Size Quotient(const Size& whole, const Size& part)
{
    return {DivideRoundingUp(whole.least, part.most),
        whole.most == INT64_MAX ? INT64_MAX : whole.most / std::max<int64_t>(part.least, 1)};
}

} // namespace op_utils

#endif // SIZE_BOUNDS_H
