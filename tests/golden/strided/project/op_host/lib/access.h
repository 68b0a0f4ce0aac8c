// Views of a tensor as an offset and strides, in elements. The methods have NumPy's meanings, and take arguments that
// the shapes have already been checked with.
#ifndef ACCESS_H
#define ACCESS_H

#include <algorithm>
#include <numeric>

#include "tiling_utils.h"

namespace op_utils {

constexpr int64_t LEFT_OUT = INT64_MIN; // as the start or the stop of a slice

// A stretch of an access's elements. With each step along it, a gather also moves on among its indices.
struct Factor {
    int64_t size;
    int64_t stride;
    int64_t indexStride;
};

using Factors = std::vector<Factor>;

// Its elements, in order, are those of its factors, outermost first. An axis may hold several, as in `x.T.reshape(-1)`,
// and a factor may reach over several axes. So a reshape only names other dims, and the next view cuts there.
class Access {
public:
    Access() = default; // of a tensor that this call does not move

    explicit Access(const Dims& shape, int64_t start = 0) : dims(shape), offset(start), present(true)
    {
        Measure();
        factors.push_back({empty ? 1 : CountElements(dims), 1, 0});
    }

    Access Reshape(const Dims& shape) const
    {
        Access result = *this;
        result.dims = shape;
        return result;
    }

    Access BroadcastTo(const Dims& shape) const
    {
        if (empty || CountElements(shape) == CountElements(dims)) {
            return Reshape(shape);
        }
        Access result = Change([&shape](Access&, Axes& axes) {
            axes.insert(axes.begin(), shape.size() - axes.size(), Factors());
            for (size_t i = 0; i < axes.size(); ++i) {
                axes[i] = SizeOf(axes[i]) == shape[i] ? axes[i] : Factors(1, {shape[i], 0, 0});
            }
        });
        result.lost = result.empty && !result.tangled;
        return result;
    }

    // To these dims, but along one axis, which counts from the end.
    Access BroadcastBeside(int64_t axis, Dims shape) const
    {
        shape[shape.size() + axis] = empty ? 0 : dims[At(axis)];
        return BroadcastTo(shape);
    }

    // From the results of a reduction over these axes of an operand, to the elements that each is made of.
    Access Spread(const Dims& operand, const Dims& axes) const
    {
        Dims kept = operand;
        for (const int64_t axis : axes) {
            kept[axis < 0 ? kept.size() + axis : axis] = 1;
        }
        Access result = Reshape(kept).BroadcastTo(CountElements(operand) == 0 ? kept : operand);
        result.ofNothing = !empty && CountElements(operand) == 0;
        result.empty = empty || result.ofNothing;
        return result;
    }

    Access Slice(int64_t axis, int64_t start, int64_t stop, int64_t step) const
    {
        const int64_t size = empty ? 0 : dims[At(axis)];
        const int64_t least = step < 0 ? -1 : 0;
        const auto end = [=](int64_t given, int64_t otherwise) {
            return given == LEFT_OUT ? otherwise
                                     : std::min(std::max(given < 0 ? given + size : given, least), size + least);
        };
        const int64_t first = end(start, step < 0 ? size - 1 : 0);
        const int64_t distance = end(stop, step < 0 ? -1 : size) - first;
        const bool none = distance == 0 || (distance < 0) != (step < 0);
        return Cut(axis, first, none ? 0 : (distance - (step < 0 ? -1 : 1)) / step + 1, step);
    }

    // Along each axis, `x[begin : begin + size][::step]`. A size of -1 reaches the end.
    Access Window(const Dims& begins, const Dims& sizes, const Dims& steps) const
    {
        Access result = *this;
        for (size_t i = 0; i < dims.size() && !result.empty; ++i) {
            const int64_t begin = i >= begins.size() ? 0 : begins[i] + (begins[i] < 0 ? dims[i] : 0);
            const int64_t size = i >= sizes.size() || sizes[i] == -1 ? dims[i] - begin : sizes[i];
            result = result.Cut(i, begin, size, 1).Slice(i, LEFT_OUT, LEFT_OUT, i < steps.size() ? steps[i] : 1);
        }
        return result;
    }

    Access Crop(const Dims& shape) const
    {
        return Window({}, shape, {});
    }

    // One of the parts, of these sizes, that a concat joins.
    Access Part(int64_t axis, const Dims& sizes, size_t number) const
    {
        Access result = Cut(axis, std::accumulate(sizes.begin(), sizes.begin() + number, int64_t{0}), sizes[number], 1);
        const int64_t total = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
        result.tangled = result.tangled || (!empty && total != dims[At(axis)]);
        return result;
    }

    Access Piece(int64_t axis, int64_t count, int64_t number) const
    {
        const int64_t size = empty ? 0 : dims[At(axis)] / count;
        return Cut(axis, number * size, size, 1);
    }

    // The first piece, and how far each further one lies from the one before.
    Access Pieces(int64_t axis, int64_t count) const
    {
        Access result = Piece(axis, count, 0);
        result.pieceStride = Piece(axis, count, 1).offset - offset;
        return result;
    }

    Access Select(int64_t axis, int64_t index) const
    {
        return Change([=](Access& result, Axes& axes) {
            int64_t rest = index < 0 ? index + dims[At(axis)] : index;
            for (auto factor = axes[At(axis)].rbegin(); factor != axes[At(axis)].rend(); ++factor) {
                result.Advance(*factor, rest % factor->size);
                rest /= factor->size;
            }
            axes.erase(axes.begin() + At(axis));
        });
    }

    Access Flip(const Dims& listed) const
    {
        return Change([&](Access& result, Axes& axes) {
            for (const int64_t axis : listed.empty() ? AllAxes() : listed) {
                for (Factor& factor : axes[At(axis)]) {
                    result.Advance(factor, factor.size - 1);
                    factor = {factor.size, -factor.stride, -factor.indexStride};
                }
            }
        });
    }

    Access Permute(const Dims& order) const
    {
        return Change([&](Access&, Axes& axes) {
            const Axes old = axes;
            std::transform(order.begin(), order.end(), axes.begin(), [&](int64_t axis) { return old[At(axis)]; });
        });
    }

    // What Permute of the same order would turn back.
    Access Unpermute(const Dims& order) const
    {
        Dims inverse = order;
        for (size_t i = 0; i < order.size() && !empty; ++i) {
            inverse[At(order[i])] = static_cast<int64_t>(i);
        }
        return Permute(inverse);
    }

    Access ReverseAxes() const
    {
        return Change([](Access&, Axes& axes) { std::reverse(axes.begin(), axes.end()); });
    }

    Access SwapAxes(int64_t first, int64_t second) const
    {
        return Change([=](Access&, Axes& axes) { std::swap(axes[At(first)], axes[At(second)]); });
    }

    Access MoveAxis(int64_t source, int64_t destination) const
    {
        return Change([=](Access&, Axes& axes) {
            const Factors moved = axes[At(source)];
            axes.erase(axes.begin() + At(source));
            axes.insert(axes.begin() + At(destination), moved);
        });
    }

    Access Repeat(int64_t axis, int64_t count) const
    {
        return Change([=](Access&, Axes& axes) { axes[At(axis)].push_back({count, 0, 0}); });
    }

    Access Tile(const Dims& counts) const
    {
        return Change([&](Access&, Axes& axes) {
            axes.insert(axes.begin(), std::max(counts.size(), axes.size()) - axes.size(), Factors());
            for (size_t i = 0; i < counts.size(); ++i) {
                Factors& axis = axes[axes.size() - counts.size() + i];
                axis.insert(axis.begin(), {counts[i], 0, 0});
            }
        });
    }

    Access Take(int64_t axis, const Access& indices) const
    {
        return Gather(axis, indices, [&](Axes& axes, const Axes& theirs) {
            axes.insert(axes.erase(axes.begin() + At(axis)), theirs.begin(), theirs.end());
        });
    }

    Access TakeAlong(int64_t axis, const Access& indices) const
    {
        return Gather(axis, indices, [&](Axes& axes, const Axes& theirs) {
            for (size_t i = 0; i < axes.size(); ++i) {
                if (i == At(axis) || axes[i].empty()) {
                    axes[i] = theirs[i];
                } else if (!theirs[i].empty()) {
                    axes[i][0].indexStride = theirs[i][0].indexStride;
                }
            }
        });
    }

    // The factors, innermost first, without those of size 1 and with neighbours merged where the strides allow it.
    Factors Merged() const
    {
        Factors merged;
        for (auto factor = factors.rbegin(); factor != factors.rend(); ++factor) {
            const Factor* inner = merged.empty() ? nullptr : &merged.back();
            if (inner && factor->stride == inner->size * inner->stride &&
                factor->indexStride == inner->size * inner->indexStride) {
                merged.back().size *= factor->size;
            } else if (factor->size != 1) {
                merged.push_back(*factor);
            }
        }
        return merged;
    }

    // One for each axis. False where an axis has several, or the tensor no elements.
    bool Strides(Factors& strides) const
    {
        Axes axes;
        bool single = present && !empty && ByAxis(axes);
        for (const Factors& axis : axes) {
            single = single && axis.size() <= 1;
            strides.push_back(axis.empty() ? Factor{1, 0, 0} : Factor{1, axis[0].stride, axis[0].indexStride});
        }
        return single;
    }

    Dims dims;
    Factors factors;
    int64_t offset = 0;
    int64_t indexOffset = 0;
    int64_t axisLength = 0; // that the indices of a gather count along
    int64_t axisStride = 0;
    int64_t pieceStride = 0;
    bool present = false;
    bool empty = false; // then its dims and factors are no longer kept up
    bool lost = false; // it had elements until it was broadcast against a 0
    bool ofNothing = false; // it has the results of a reduction over no elements, and the factors are theirs
    bool tangled = false; // a view cuts across its factors, or its size overflows, so no strides describe it

private:
    using Axes = std::vector<Factors>;

    static int64_t SizeOf(const Factors& axis)
    {
        return std::accumulate(axis.begin(), axis.end(), int64_t{1},
            [](int64_t size, Factor factor) { return size * factor.size; });
    }

    void Measure()
    {
        tangled = tangled || CountElements(dims) < 0;
        empty = empty || tangled || CountElements(dims) == 0;
    }

    size_t At(int64_t axis) const
    {
        return axis < 0 ? dims.size() + axis : axis;
    }

    Dims AllAxes() const
    {
        Dims all(dims.size());
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    void Advance(const Factor& factor, int64_t steps)
    {
        offset += steps * factor.stride;
        indexOffset += steps * factor.indexStride;
    }

    // Deals the factors out to the axes. False where one would have to be cut unevenly.
    bool ByAxis(Axes& axes) const
    {
        Factors rest = Merged();
        auto next = rest.begin();
        axes.resize(dims.size());
        for (size_t i = dims.size(); i-- > 0;) {
            for (int64_t size = dims[i]; size > 1;) {
                const int64_t taken = next == rest.end() ? 0 : std::min(size, next->size);
                if (taken == 0 || size % taken != 0 || next->size % taken != 0) {
                    return false;
                }
                axes[i].insert(axes[i].begin(), {taken, next->stride, next->indexStride});
                size /= taken;
                *next = {next->size / taken, next->stride * taken, next->indexStride * taken};
                next += next->size == 1 ? 1 : 0;
            }
        }
        return next == rest.end();
    }

    template <typename Edit>
    Access Change(Edit edit) const
    {
        Access result = *this;
        Axes axes;
        if (empty || !ByAxis(axes)) {
            result.tangled = tangled || !empty;
            result.empty = true;
            return result;
        }
        edit(result, axes);
        result.dims.clear();
        result.factors.clear();
        for (const Factors& axis : axes) {
            result.dims.push_back(SizeOf(axis));
            result.factors.insert(result.factors.end(), axis.begin(), axis.end());
        }
        result.Measure();
        return result;
    }

    Access Cut(int64_t axis, int64_t first, int64_t count, int64_t step) const
    {
        return Change([=](Access& result, Axes& axes) {
            Factors& own = axes[At(axis)];
            const Factor whole = own.empty() ? Factor{1, 0, 0} : own[0];
            result.tangled = own.size() > 1;
            result.Advance(whole, count > 0 ? first : 0);
            own.assign(1, {count, count > 1 ? step * whole.stride : 0, count > 1 ? step * whole.indexStride : 0});
        });
    }

    // The indices' strides take the place of those along the axis.
    template <typename Join>
    Access Gather(int64_t axis, const Access& indices, Join join) const
    {
        return Change([&](Access& result, Axes& axes) {
            Axes theirs;
            result.empty = indices.empty;
            result.tangled = indices.tangled || axes[At(axis)].size() > 1 ||
                (!indices.empty && !indices.ByAxis(theirs));
            if (result.empty || result.tangled) {
                return;
            }
            result.axisLength = dims[At(axis)];
            result.axisStride = axes[At(axis)].empty() ? 0 : axes[At(axis)][0].stride;
            result.indexOffset = indices.offset;
            for (Factors& each : theirs) {
                for (Factor& factor : each) {
                    factor = {factor.size, 0, factor.stride};
                }
            }
            join(axes, theirs);
        });
    }
};

// Over a reduction's operand: each element's index along the axes, counted as if they were flattened.
inline Access Positions(const Dims& operand, const Dims& axes)
{
    Dims along(operand.size(), 1);
    for (int64_t axis : axes) {
        axis += axis < 0 ? static_cast<int64_t>(operand.size()) : 0;
        along[axis] = operand[axis];
    }
    return Access(along).BroadcastTo(operand);
}

} // namespace op_utils

#endif // ACCESS_H
