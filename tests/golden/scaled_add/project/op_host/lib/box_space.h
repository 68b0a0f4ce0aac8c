// Lines up the tensors of a kernel that broadcasts or reduces in one space of dims. See the kernel's boxes.h.
#ifndef BOX_SPACE_H
#define BOX_SPACE_H

#include <algorithm>
#include <vector>

#include "../../op_kernel/lib/boxes.h"
#include "graph/types.h"
#include "tiling_utils.h"

namespace op_utils {

struct Ints;

constexpr uint64_t BLOCK_BYTES = 32;

inline bool Has(uint64_t dims, uint32_t k)
{
    return (dims >> k & 1) != 0;
}

// The dims that a value spans, and its rank. `a | b` gives those of their broadcast.
struct Span {
    uint64_t dims;
    size_t rank;
};

inline Span operator|(Span a, Span b)
{
    return {a.dims | b.dims, std::max(a.rank, b.rank)};
}

// A tensor that the kernel moves.
struct SpaceTensor {
    // For each element of the space.
    uint64_t Bytes() const
    {
        return pieces * size;
    }

    const char* name;
    BoxTensor* tiling;
    uint64_t size; // of an element
    uint64_t spans;
    bool isOutput;
    uint32_t after; // the passes that an output waits for
    bool reduced; // an output that the formula computes once for each result
    uint64_t pieces; // into which an input is split
    uint64_t outerDims; // those outside the axis of that split
};

// After a refusal the calls do nothing more, and Merge gives false.
class BoxSpace {
public:
    explicit BoxSpace(const char* op) : op_(op)
    {
    }

    // Lines a shape up from the right. It leaves the `skipped` dims out, as a result without keepdims does.
    Span LineUp(const NamedDims& input, uint64_t skipped = 0)
    {
        const size_t rank = input.dims.size();
        Span span = {0, rank};
        if (CountElements(input.dims) < 0) {
            Fail(Describe(input) + " has an unknown dim, or its size overflows");
        }
        if (rank > MAX_BOX_DIMS) {
            tooManyDims_ = Describe(input);
        }
        for (uint32_t back = 1, k = 0; back <= rank && !failed_; ++back, ++k) {
            while (Has(skipped, k)) {
                ++k;
            }
            const uint64_t size = static_cast<uint64_t>(input.dims[rank - back]);
            if (size == 1) {
                continue;
            }
            dims.resize(std::max<size_t>(dims.size(), k + 1), 1);
            if (dims[k] == 1) {
                dims[k] = size;
                owners_.push_back({k, input});
            } else if (dims[k] != size) {
                const std::string sizes = std::to_string(dims[k]) + " and " + std::to_string(size);
                const std::string clash = "dim -" + std::to_string(back) + " is " + sizes;
                const char* advice = ". If no output needs both, write `schedule: strided` in the spec";
                Fail(Owner(k) + " and " + Describe(input) + " do not broadcast: " + clash + advice);
            }
            span.dims |= uint64_t{1} << k;
        }
        return span;
    }

    Span Read(const NamedDims& input, ge::DataType dtype, BoxTensor& tiling, uint64_t skipped = 0)
    {
        const Span span = LineUp(input, skipped);
        tensors.push_back({input.name, &tiling, SizeOf(dtype), span.dims, false, 0, false, 1, 0});
        return span;
    }

    // For an input that the formula splits. It is defined in box_pieces.h.
    Span ReadPieces(const NamedDims& input, ge::DataType dtype, BoxTensor& tiling, uint32_t pieces, const Ints& axis,
        uint64_t skipped = 0);

    // `after` is the number of passes that must be complete before the output is known.
    void Write(const NamedDims& output, ge::DataType dtype, BoxTensor& tiling, Span span, uint32_t after = 0)
    {
        if (Overflows(span.dims, 0) || CountElements(output.dims) != static_cast<int64_t>(Count(span.dims))) {
            Fail(Describe(output) + " has another size than its inputs give it, or its size overflows");
        }
        tensors.push_back({output.name, &tiling, SizeOf(dtype), span.dims, true, after, false, 1, 0});
    }

    // Drops the dims of size 1, and joins neighbours that every tensor treats alike.
    bool Merge()
    {
        uint64_t filled = 0; // the dims that some tensor with elements spans
        bool writes = false;
        for (const SpaceTensor& tensor : tensors) {
            filled |= Count(tensor.spans) > 0 ? tensor.spans : 0;
            writes = writes || (tensor.isOutput && Count(tensor.spans) > 0);
        }
        for (uint32_t k = Rank(); k > 0; --k) {
            dims[k - 1] = dims[k - 1] == 1 || Has(filled, k - 1) ? dims[k - 1] : 0;
            if (dims[k - 1] == 1 || !writes) {
                Erase(k - 1);
            }
        }
        if (Overflows(All(), 1)) {
            Fail("the size of the inputs' broadcast overflows");
        }
        for (uint32_t k = Rank(); k > 1; --k) {
            if (Alike(k - 1, k - 2)) {
                dims[k - 2] *= dims[k - 1];
                Erase(k - 1);
            }
        }
        if (dims.empty()) {
            dims.push_back(writes ? 1 : 0);
            for (SpaceTensor& tensor : tensors) {
                tensor.spans = 1;
                tensor.outerDims = 0;
            }
        }
        if (Rank() > MAX_BOX_DIMS || (!tooManyDims_.empty() && (reduces || !Flat()))) {
            const std::string subject = tooManyDims_.empty() ? "the inputs' broadcast" : tooManyDims_;
            Fail(subject + " has more than the " + std::to_string(MAX_BOX_DIMS) + " dims that this kernel handles");
        }
        if (reduces && writes && Count(All() & ~reducedDims) == 0) {
            Fail("some outputs are empty and others are not, which a kernel that reduces does not handle");
        }
        return !failed_;
    }

    // Whether every tensor is one run of the same length, or a scalar input.
    bool Flat() const
    {
        const auto fits = [](const SpaceTensor& each) { return each.isOutput ? each.spans != 0 : each.pieces == 1; };
        return Rank() == 1 && reducedDims == 0 && std::all_of(tensors.begin(), tensors.end(), fits);
    }

    uint32_t Rank() const
    {
        return static_cast<uint32_t>(dims.size());
    }

    uint64_t All() const
    {
        return (uint64_t{1} << Rank()) - 1;
    }

    // The elements along these dims. With `least` at 1, an empty dim counts as the one box that it takes.
    uint64_t Count(uint64_t along, uint64_t least = 0) const
    {
        uint64_t count = 1;
        for (uint32_t k = 0; k < Rank(); ++k) {
            count *= Has(along, k) ? std::max(dims[k], least) : 1;
        }
        return count;
    }

    // The elements in 32 bytes of the narrowest dtype. An int64 is worked on as 4-byte words.
    uint64_t Block() const
    {
        uint64_t block = BLOCK_BYTES / sizeof(int32_t);
        for (const SpaceTensor& tensor : tensors) {
            block = std::max(block, BLOCK_BYTES / tensor.size);
        }
        return block;
    }

    void Fail(const std::string& reason)
    {
        if (!failed_) {
            Refuse(op_, reason);
        }
        failed_ = true;
    }

    std::vector<uint64_t> dims;
    std::vector<SpaceTensor> tensors;
    uint64_t reducedDims = 0;
    bool reduces = false;

protected:
    const char* op_;
    bool failed_ = false;

private:
    static uint64_t SizeOf(ge::DataType dtype)
    {
        return static_cast<uint64_t>(ge::GetSizeByDataType(dtype));
    }

    // Whether Count passes MAX_LENGTH.
    bool Overflows(uint64_t along, uint64_t least) const
    {
        uint64_t rest = MAX_LENGTH;
        for (uint32_t k = 0; k < Rank(); ++k) {
            const uint64_t size = Has(along, k) ? std::max(dims[k], least) : 1;
            if (size == 0) {
                return false;
            }
            rest /= size;
        }
        return rest == 0;
    }

    std::string Owner(uint32_t k) const
    {
        const auto owns = [k](const std::pair<uint32_t, NamedDims>& owner) { return owner.first == k; };
        return Describe(std::find_if(owners_.begin(), owners_.end(), owns)->second);
    }

    bool Alike(uint32_t a, uint32_t b) const
    {
        const auto alike = [a, b](const SpaceTensor& tensor) {
            return Has(tensor.spans, a) == Has(tensor.spans, b) && Has(tensor.outerDims, a) == Has(tensor.outerDims, b);
        };
        return Has(reducedDims, a) == Has(reducedDims, b) && std::all_of(tensors.begin(), tensors.end(), alike);
    }

    void Erase(uint32_t k)
    {
        const auto without = [k](uint64_t mask) { return (mask >> (k + 1) << k) | (mask & ((uint64_t{1} << k) - 1)); };
        dims.erase(dims.begin() + k);
        reducedDims = without(reducedDims);
        for (SpaceTensor& tensor : tensors) {
            tensor.spans = without(tensor.spans);
            tensor.outerDims = without(tensor.outerDims);
        }
    }

    std::vector<std::pair<uint32_t, NamedDims>> owners_; // the input that set each dim, for messages
    std::string tooManyDims_;
};

} // namespace op_utils

#endif // BOX_SPACE_H
