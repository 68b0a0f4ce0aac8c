// Routines that reduce a matrix along one axis, or sum along it as they go.
#include "opgen_model/kernel/routines/folding.h"

#include <algorithm>

#include "../routine/routine.h"

namespace opgen_model::folding {

using namespace routine;
using sizes::Reduction;

namespace {

Real Combine(Reduction what, Real a, Real b)
{
    switch (what) {
        case Reduction::PRODUCT: return a * b;
        case Reduction::MAX:
        case Reduction::ANY: return Max(a, b);
        case Reduction::MIN:
        case Reduction::ALL: return Min(a, b);
        default: return a + b;
    }
}

bool HasElements(const Routine& routine, int64_t rows, int64_t columns)
{
    routine.RequireWithin("number of rows", rows, 0);
    routine.RequireWithin("length of a row", columns, 0);
    return !SkipEmpty(routine.call, rows * columns);
}

} // namespace

void Reduce(Call call, Reduction what, Operand dst, Operand src, const Local* scratch, const uint32_t* shape,
    bool alongRows, bool padded, bool reuse)
{
    Routine routine(call);
    const bool ordered = what == Reduction::MAX || what == Reduction::MIN;
    const bool logical = what == Reduction::ANY || what == Reduction::ALL;
    const int64_t rows = shape[0], columns = shape[1];
    if (!routine.Begin(src.type,
            {Type::F32,
                ordered       ? Type::F16
                    : logical ? Type::U8
                              : Type::F32},
            {dst}, rows * columns) ||
        !HasElements(routine, rows, columns)) {
        return;
    }
    const int64_t size = SizeOf(src.type);
    const int64_t pitch = sizes::Padded(columns, size);
    if (!padded && pitch != columns && rows > 1) {
        Warn("alignment", call.site,
            Format("%s takes each row as padded to %lld elements on this chip, though srcInnerPad is false", call.api,
                Long{pitch}));
    }
    routine.Tolerate(dst, src);
    const Reals x = routine.Read("source", src, Reach(rows, pitch, columns));
    const int64_t length = alongRows ? columns : rows;
    Reals results(alongRows ? rows : columns);
    for (size_t i = 0; i < results.size(); ++i) {
        results[i] = Pairwise(
            length, [&](int64_t j) { return x[alongRows ? i * pitch + j : j * pitch + i]; },
            [&](Real a, Real b) { return Combine(what, a, b); });
        results[i] = what == Reduction::MEAN ? results[i] * (1.0f / length) : results[i];
    }
    routine.Write("destination", dst, results);
    // Short rows take one call, which leaves them alone.
    const int64_t shortRow = ordered || logical ? BLOCK : what == Reduction::PRODUCT ? 0 : REPEAT;
    if (reuse && (alongRows ? columns * size > shortRow && size != 1 : rows > 1)) {
        routine.Spoil("source", src, x.size());
    }
    if (scratch != nullptr && scratch->address == dst.at.address) { // the result is the last thing that it writes
        return Warn("overlap", call.site,
            Format(
                "%s: the destination is its scratch space, which works here but which the manual forbids", call.api));
    }
    const sizes::Span span = sizes::Reduce(what, alongRows, rows, columns, size, reuse);
    // The toolkit's figure for one row can be twice what it uses.
    routine.UseScratch(scratch,
        AtLeast(rows > 1 && what != Reduction::PRODUCT ? span.least
                : alongRows                            ? span.least / 2
                                                       : 0,
            span));
}

void SumRows(
    Call call, Operand dst, Operand src, const Local* scratch, AscendC::SumParams shape, Type sumType, bool mean)
{
    Routine routine(call);
    if (!routine.Begin(src.type, REALS, {dst}, int64_t{shape.outter} * shape.inner) ||
        !HasElements(routine, shape.outter, shape.inner)) {
        return;
    }
    routine.Require(
        sumType == src.type || sumType == Type::F32, "it sums in float or in the data's type", "unsupported");
    routine.RequireWithin("length of a row before padding", shape.n, 1, shape.inner);
    routine.RequireWholeBlocks("padded length of a row", shape.outter > 1 ? shape.inner : 0, src.type);
    routine.Tolerate(dst, src);
    const Reals x = routine.Read("source", src, Reach(shape.outter, shape.inner, shape.n));
    Reals results(shape.outter);
    for (size_t i = 0; i < results.size(); ++i) {
        results[i] = Pairwise(
            shape.n, [&](int64_t j) { return x[i * shape.inner + j]; },
            [&](Real a, Real b) { return Rounded(sumType, a + b); });
        results[i] = mean ? results[i] * Rounded(sumType, 1.0f / shape.n) : results[i];
    }
    routine.Write("destination", dst, results);
    const int64_t size = SizeOf(src.type);
    const int64_t repeats = CeilDiv(shape.n * SizeOf(sumType), REPEAT);
    const sizes::Span span = mean ? sizes::Mean(shape.n, size, SizeOf(sumType)) : sizes::Sum(shape.n, size);
    const int64_t least = sumType != src.type ? 4 * shape.n : repeats > 1 ? std::min(repeats * size, span.least) : 0;
    routine.UseScratch(scratch, {least, span.least, least});
}

void XorSum(Call call, Operand dst, Operand a, Operand b, const Local* scratch, int64_t count, bool reuse)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, {Type::I16}, {dst}, count) || !HasElements(routine, 1, count)) {
        return;
    }
    const Cells first = routine.ReadCells("first source", a, count);
    const Cells second = routine.ReadCells("second source", b, count);
    const Real sum = Total(count, [&](int64_t i) {
        return Real(static_cast<int16_t>(first[i].bits ^ second[i].bits), IsKnown(first[i]) && IsKnown(second[i]));
    });
    routine.Write("destination", dst, {sum});
    if (reuse) {
        routine.Spoil("first source", a, count);
        routine.Spoil("second source", b, count);
    }
    routine.UseScratch(scratch, AtLeast(4 * count, sizes::XorSum(2 * count, reuse)));
}

void CumSum(Call call, Operand dst, Operand lastRow, Operand src, const Local* scratch, AscendC::CumSumInfo shape,
    AscendC::CumSumConfig config)
{
    Routine routine(call);
    const int64_t rows = shape.outter, columns = shape.inner;
    if (!routine.Begin(src.type, REALS, {dst, lastRow}, rows * columns) || !HasElements(routine, rows, columns)) {
        return;
    }
    routine.RequireWholeBlocks("length of a row", columns, src.type);
    routine.Allow(dst, src);
    Reals x = routine.Read("source", src, rows * columns);
    for (int64_t i = 0; i < rows * columns; ++i) {
        if (config.isLastAxis ? i % columns != 0 : i >= columns) {
            x[i] = x[i] + x[i - (config.isLastAxis ? 1 : columns)];
        }
    }
    routine.Write("destination", dst, x);
    routine.UseScratch(scratch, AllOf(sizes::CumSum(rows, columns, SizeOf(src.type), config.isLastAxis)));
    if (config.outputLastRow) { // a copy, made when all else is done
        routine.ForgetSources();
        routine.Claim("destination", dst.at, (rows - 1) * columns * SizeOf(dst.type), true);
        routine.Write("last row", lastRow, Reals(x.end() - columns, x.end()));
    }
}

} // namespace opgen_model::folding
