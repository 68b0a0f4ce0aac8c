// Elementwise routines that no vector call stands behind, and those that fill or filter a tensor.
#include "opgen_model/kernel/routines/activation.h"

#include <algorithm>
#include <cstring>

#include "../routine/routine.h"

namespace opgen_model::activation {

using namespace routine;

namespace {

float Digamma(double x)
{
    if (x <= 0 && x == std::floor(x)) {
        return x == 0 ? -1 / x : NAN;
    }
    double result = 0;
    if (x < 0) {
        result = -M_PI / std::tan(M_PI * x);
        x = 1 - x;
    }
    for (; x < 10; ++x) {
        result -= 1 / x;
    }
    const double square = 1 / (x * x);
    return result + std::log(x) - 0.5 / x - square * (1.0 / 12 - square * (1.0 / 120 - square / 252));
}

float FasterGeluV2(float x)
{
    const float gap = Smaller(std::fabs(0.7071f * x), 1.769f) - 1.769f;
    return x * (std::copysign(0.5f - 0.1444f * gap * gap, x) + 0.5f);
}

// With `terms`, the fraction of x goes through so many terms of the Taylor series.
float ExpBySeries(float x, int terms)
{
    if (terms == 0 || !std::isfinite(x)) {
        return std::exp(x);
    }
    const float whole = std::floor(x);
    float sum = 1, term = 1;
    for (int i = 1; i <= terms; ++i) {
        term *= (x - whole) / i;
        sum += term;
    }
    return std::exp(whole) * sum;
}

// The number of elements, or 0 if there is nothing to do.
int64_t CountFor(const Routine& routine, const Operand& src, int64_t count)
{
    count = count == WHOLE_SOURCE ? CountOf(src) : count;
    if (!SkipEmpty(routine.call, count)) {
        routine.RequireWithin("count", count, 1, INT32_MAX);
    }
    return count;
}

template <typename Shape>
bool HasRows(const Routine& routine, const Shape& shape)
{
    routine.RequireWithin("number of rows", shape.firstAxis, 0);
    routine.RequireWithin("length of a row", shape.srcLastAxis, 0);
    routine.RequireWithin("length of a row of the mask", shape.maskLastAxis, 0);
    return !SkipEmpty(routine.call, int64_t{shape.firstAxis} * shape.srcLastAxis);
}

} // namespace

void Apply(
    Call call, Function function, Operand dst, Operand src, const Local* scratch, int64_t count, bool reuse, int terms)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, REALS, {dst}, CountOf(src, count)) || (count = CountFor(routine, src, count)) == 0) {
        return;
    }
    const bool isHalf = dst.type == Type::F16;
    const bool isGamma = function == Function::LGAMMA || function == Function::DIGAMMA;
    if (function == Function::FASTER_GELU_V2) {
        routine.Allow(dst, src);
    } else if (isHalf || !isGamma) {
        routine.Tolerate(dst, src);
    }
    Reals values = routine.Read("source", src, count);
    for (Real& x : values) {
        x.value = function == Function::LGAMMA ? std::lgamma(x.value)
            : function == Function::DIGAMMA    ? Digamma(x.value)
            : function == Function::EXP        ? ExpBySeries(x.value, terms)
                                               : FasterGeluV2(x.value);
    }
    routine.Write("destination", dst, values);
    if (function == Function::EXP && terms == 0) {
        return;
    }
    if (reuse && !isHalf) {
        routine.Spoil("source", src, count);
    }
    if (isGamma) {
        const int64_t ofFloat = (function == Function::LGAMMA ? 8 : 7) - (reuse ? 1 : 0);
        routine.UseScratch(scratch,
            InCopies(!isHalf                       ? ofFloat
                    : function == Function::LGAMMA ? 26
                                                   : 16,
                dst.type, count));
    } else if (function == Function::EXP) {
        const sizes::Span span = sizes::Exp(SizeOf(dst.type), reuse, count);
        routine.UseScratch(scratch, AtLeast(span.least / 8, span));
    } else {
        routine.UseScratch(scratch, {96 * SizeOf(dst.type), 3 * REPEAT, count * SizeOf(dst.type)});
    }
}

void Glu(Call call, Gate gate, Operand dst, Operand a, Operand b, float beta, const Local* scratch, int64_t count)
{
    Routine routine(call);
    const Type third = gate == Gate::RELU ? Type::BF16 : Type::F16;
    if (!routine.Begin(dst.type, {Type::F16, Type::F32, third}, {dst}, CountOf(a, count)) ||
        (count = CountFor(routine, a, count)) == 0) {
        return;
    }
    const bool widens = dst.type != Type::F32;
    if (widens) {
        routine.Tolerate(dst, a);
    }
    if (widens || (gate == Gate::RELU && a.at.address != b.at.address)) {
        routine.Tolerate(dst, b);
    }
    Reals values = routine.Read("first source", a, count);
    const Reals gates = routine.Read("second source", b, count);
    for (int64_t i = 0; i < count; ++i) {
        const Real x = gates[i];
        const Real slope = gate == Gate::SWISH ? x * beta : 1.5957691f * (x + 0.044715f * x * x * x);
        values[i] = values[i] * (gate == Gate::RELU ? Max(x, 0.0f) : x / (1.0f + Exp(0.0f - slope)));
    }
    routine.Write("destination", dst, values);
    Need need = InCopies(!widens ? 0 : gate == Gate::GELU ? 4 : 6, dst.type, count);
    need.least /= 2; // they go by blocks
    routine.UseScratch(scratch, need);
}

void Xor(Call call, Operand dst, Operand a, Operand b, const Local* scratch, int64_t count)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, {Type::I16, Type::U16}, {dst}, CountOf(a, count)) ||
        (count = CountFor(routine, a, count)) == 0) {
        return;
    }
    Cells cells = routine.ReadCells("first source", a, count);
    const Cells other = routine.ReadCells("second source", b, count);
    for (int64_t i = 0; i < count; ++i) {
        cells[i] = {cells[i].bits ^ other[i].bits, cells[i].shadow & other[i].shadow};
    }
    routine.WriteCells("destination", dst, cells);
    routine.UseScratch(scratch, InCopies(1, dst.type, count));
}

void Axpy(Call call, Operand dst, Operand src, float factor, const Local* scratch, int64_t count)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, REALS, {dst}, CountOf(src, count)) || (count = CountFor(routine, src, count)) == 0) {
        return;
    }
    routine.Require(src.type == dst.type || src.type == Type::F16,
        "the source must be half, or of the destination's type", "unsupported");
    Reals values = routine.Read("destination", dst, count);
    routine.ForgetSources();
    if (src.type == dst.type) {
        routine.Tolerate(dst, src);
    }
    const Reals x = routine.Read("source", src, count);
    for (int64_t i = 0; i < count; ++i) {
        values[i] = values[i] + x[i] * factor;
    }
    routine.Write("destination", dst, values);
    routine.UseScratch(scratch, InCopies(src.type == Type::F32 ? 0 : dst.type == Type::F16 ? 4 : 1, dst.type, count));
}

// Scalar code writes the first block. Each later block of the first repeat, and each later repeat, adds a step to the
// one before, so rounding errors add up. The last block is written whole.
void Arange(Call call, Operand dst, const void* first, const void* step, int64_t count)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, {Type::I16, Type::I32, Type::F16, Type::F32}, {dst}, count) ||
        SkipEmpty(call, count)) {
        return;
    }
    routine.RequireWithin("count", count, 1, INT32_MAX);
    const int64_t block = BLOCK / SizeOf(dst.type);
    const Pipe pipe = count <= block ? Pipe::S : Pipe::V;
    count = count <= block ? count : RoundUp(count, block);
    routine.Bound("destination", dst, count);
    if (pipe == Pipe::S) {
        routine.Order(Pipe::V, Pipe::S);
    }
    if (IsFloat(dst.type)) {
        float start, gap;
        Load(&start, first, dst.type, 1);
        Load(&gap, step, dst.type, 1);
        Reals values(count);
        for (int64_t i = 0; i < count; ++i) {
            const int64_t back = i < 8 * block ? block : 8 * block;
            values[i] =
                Rounded(dst.type, i < block ? start + gap * i : values[i - back] + Rounded(dst.type, gap * back));
        }
        routine.Write("destination", dst, values, pipe);
    } else {
        int64_t start, gap;
        Load(&start, first, dst.type, 1);
        Load(&gap, step, dst.type, 1);
        Cells cells(count);
        for (int64_t i = 0; i < count; ++i) {
            cells[i] = Known(start + gap * i);
        }
        routine.WriteCells("destination", dst, cells, pipe);
    }
    if (pipe == Pipe::S) {
        routine.Order(Pipe::S, Pipe::V);
    }
}

// The modes are: 1 and 2 for a mask of bytes, 3 and 4 for one of bits. In 1 and 4 its rows are padded.
void DropOut(Call call, Operand dst, Operand src, Operand mask, const Local* scratch, float keep,
    const AscendC::DropOutShapeInfo& shape, int64_t mode)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, REALS, {dst}, int64_t{shape.firstAxis} * shape.srcLastAxis) ||
        !HasRows(routine, shape)) {
        return;
    }
    routine.RequireWithin("mode", mode, 0, 4);
    const int64_t rows = shape.firstAxis, length = shape.srcLastAxis, pitch = shape.maskLastAxis;
    mode = mode != 0 ? mode : length < pitch ? 1 : length == pitch ? 2 : length == 8 * pitch ? 3 : 4;
    const int64_t perByte = mode <= 2 ? 1 : 8;
    const bool padded = mode == 1 || mode == 4;
    const int64_t places = padded ? pitch * perByte : length; // from one row of the mask to the next
    if (padded) {
        routine.Require(places >= length && length % (2 * perByte) == 0,
            "a padded row of the mask must hold the source's in an even number of bytes");
        routine.RequireWholeBlocks("length of a row of the mask", rows > 1 ? pitch : 0, mask.type);
    }
    routine.Allow(dst, src);
    Reals values = routine.Read("source", src, rows * length);
    const Cells bytes = routine.ReadCells("mask", mask, CeilDiv(Reach(rows, places, length), perByte));
    const Real factor = Rounded(dst.type, 1.0f / keep);
    for (int64_t i = 0; i < rows * length; ++i) {
        const int64_t place = i / length * places + i % length;
        const Cell byte = bytes[place / perByte];
        if (perByte == 1) { // it multiplies, so a dropped NaN stays
            values[i] = Rounded(dst.type, values[i] * Real(byte.bits, IsKnown(byte))) * factor;
        } else {
            values[i] = ((byte.bits >> place % 8 & 1) != 0 ? values[i] : 0.0f) * factor;
            values[i].known &= (byte.shadow >> place % 8 & 1) != 0;
        }
    }
    routine.Write("destination", dst, values);
    if (rows > 1 && places != length) { // it packs the rows of the mask where they are
        routine.Spoil("mask", mask, rows * length / perByte);
    }
    const int64_t perElement = dst.type == Type::F16 ? 2 : 6;
    const int64_t stated = sizes::DropOut(0).least;
    routine.UseScratch(
        scratch, perByte == 1 ? Need{32 * perElement, stated, 2 * rows * length} : Need{REPEAT, stated, 0});
}

void Select(Call call, Operand dst, Operand src, const void* scalar, bool scalarFirst, Operand mask,
    const Local* scratch, const AscendC::SelectWithBytesMaskShapeInfo& shape, bool reuseMask)
{
    Routine routine(call);
    if (!routine.Begin(dst.type, REALS, {dst}, int64_t{shape.firstAxis} * shape.srcLastAxis) ||
        !HasRows(routine, shape)) {
        return;
    }
    RequireModelled(call, mask.type, {Type::BOOL, Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::U32});
    int64_t rows = shape.firstAxis, length = shape.srcLastAxis, pitch = shape.maskLastAxis;
    routine.Require(pitch >= length, "a row of the mask is shorter than one of the source");
    const bool packs = pitch != length;
    if (CountOf(src) != rows * length) {
        Warn("range", call.site,
            Format("%s goes through all %lld elements of its source, though its shape has %lld: use SetSize", call.api,
                Long{CountOf(src)}, Long{rows * length}));
        if (!packs) {
            length = pitch = std::max(rows * length, std::min({CountOf(src), CountOf(dst), CountOf(mask)}));
            rows = 1;
        }
    }
    if (packs && rows > 1) {
        routine.RequireWholeBlocks("length of a row of the mask", pitch, mask.type);
    }
    routine.Allow(dst, src);
    Cells cells = routine.ReadCells("source", src, rows * length);
    const Cells choices = routine.ReadCells("mask", mask, Reach(rows, pitch, length));
    Cell other = Known(0);
    std::memcpy(&other.bits, scalar, SizeOf(dst.type));
    for (int64_t i = 0; i < rows * length; ++i) {
        const Cell choice = choices[i / length * pitch + i % length];
        cells[i] = !IsKnown(choice) ? Cell{} : (choice.bits == 0) == scalarFirst ? other : cells[i];
    }
    routine.WriteCells("destination", dst, cells);
    if (packs && reuseMask && rows > 1) {
        routine.Spoil("mask", mask, rows * length);
    }
    const int64_t copied = packs && !reuseMask ? rows * length * SizeOf(mask.type) : 0;
    routine.UseScratch(scratch, AtLeast(copied + REPEAT, sizes::Select(rows * length, copied)));
}

} // namespace opgen_model::activation
