// The routines that the model has for every chip: those that map lanes as a vector call does, and Broadcast.
#include <algorithm>

#include "opgen_model/kernel/routines/abi.h"
#include "opgen_model/routines.h"
#include "routine.h"

namespace opgen_model::routine {

namespace {

// Of a routine that may overwrite its source, if `reuse` is set.
int64_t CopiesOf(Op op, bool isHalf, bool reuse)
{
#define OPGEN_CASE(Name, name, ofFloat, ofHalf, spared) \
    case Op::name: return isHalf ? ofHalf : ofFloat - (reuse ? spared : 0);
    switch (op) {
        OPGEN_ROUTINES(OPGEN_CASE)
        case Op::FMOD: return isHalf ? 8 : 1;
        default: return 0;
    }
#undef OPGEN_CASE
}

Need NeedOf(Op op, Type type, bool ofTensors, bool reuse, int64_t count)
{
    const bool isHalf = type == Type::F16;
    Need need = InCopies(CopiesOf(op, isHalf, reuse), type, count);
    if (op == Op::POWER || op == Op::SCALAR_TO_POWER) {
        need = InCopies(sizes::PowerCopies(ofTensors, !IsFloat(type), SizeOf(type)), type, count);
        need.stated = std::min(need.stated, sizes::Power(ofTensors, !IsFloat(type), SizeOf(type), count).least);
    } else if (op == Op::GELU || op == Op::FASTER_GELU) { // they keep from one to three copies, as their options ask
        need = {32 * SizeOf(type), InCopies(3, type, count).stated, count * SizeOf(type)};
    } else if ((op == Op::ROUND || op == Op::LOG2) && isHalf) {
        need = {128, REPEAT, 4 * count};
    } else if (op == Op::MAX || op == Op::MIN) {
        need = {0, BLOCK, 0};
    } else if (op == Op::SIGMOID) {
        need.least = BLOCK;
    } else if ((op == Op::CEIL || op == Op::TRUNC) && !isHalf) {
        need.least = need.most = 0;
    }
    return need;
}

bool AnyNegative(const Operand& source, int64_t count)
{
    std::vector<float> values(count);
    Load(values.data(), &core->ub[source.at.address], source.type, count);
    return std::any_of(values.begin(), values.end(), [](float value) { return value < 0; });
}

// The manual forbids these in place, but the vendor's operators do it, and each has done with its source by the time
// that it writes. Power looks at its bases again for their signs.
bool WorksInPlace(Op op, const Operand& a, int64_t count)
{
    switch (op) {
        case Op::SIN:
        case Op::TANH:
        case Op::ERF:
        case Op::FLOOR:
        case Op::CEIL:
        case Op::LN:
        case Op::SIGMOID: return true;
        case Op::POWER: return a.type == Type::F16 || (a.type == Type::F32 && !AnyNegative(a, count));
        default: return false;
    }
}

} // namespace

void MapLanes(Call call, Op op, Operand dst, Operand a, const Operand* b, const void* scalar, const Local* scratch,
    int64_t count, bool reuse)
{
    count = count == WHOLE_SOURCE ? CountOf(a) : count;
    if (core->asleep || core->isCube || machine.timeOnly || count <= 0) {
        return Map(call, op, dst, &a, b, scalar, First(count));
    }
    Routine routine(call);
    RequireApi(call, dst.type);
    routine.Bound(b != nullptr ? "first source" : "source", a, count);
    routine.Bound("destination", dst, count);
    if (op == Op::GELU || op == Op::FASTER_GELU || op == Op::TRUNC || op == Op::ROUND) {
        routine.Allow(dst, a);
    } else if (dst.at.address == a.at.address && WorksInPlace(op, a, count)) {
        routine.Tolerate(dst, a);
    }
    const int64_t bytes = count * SizeOf(dst.type);
    routine.Claim("destination", dst.at, bytes, true);
    routine.Claim("a source", a.at, bytes, false);
    if (b != nullptr) {
        routine.Claim("a source", b->at, bytes, false);
    }
    Map(call, op, dst, &a, b, scalar, First(count));
    if (reuse && dst.type == Type::F32 && (op == Op::SIN || op == Op::COS)) {
        routine.Spoil("source", a, count);
    }
    routine.UseScratch(scratch, NeedOf(op, dst.type, b != nullptr, reuse, count));
}

void Broadcast(Call call, Operand dst, Operand src, const uint32_t* dstShape, const uint32_t* srcShape, int rank,
    int axis, const Local* scratch)
{
    Routine routine(call);
    if (!routine.Runs(dst.type, {dst}, int64_t{dstShape[0]} * (rank == 2 ? dstShape[1] : 1))) {
        return;
    }
    const int64_t size = SizeOf(dst.type);
    const bool onA2 = machine.chip.Has("whole_api");
    const bool unlisted = onA2 && (size == 2 || size == 4) && dst.type != Type::F16 && dst.type != Type::F32;
    BeginVectorCall(call, unlisted ? Type::F32 : dst.type);
    LeaveMask(First(1));
    if (unlisted) {
        Warn("unsupported", call.site,
            Format("the manual lists no Broadcast for %s, though the toolkit's only moves the bits", Name(dst.type)));
    }
    routine.RequireWithin("rank", rank, 1, 2);
    const int64_t rows = rank == 2 ? dstShape[0] : 1;
    const int64_t columns = dstShape[rank - 1];
    const int64_t srcRows = rank == 2 ? srcShape[0] : 1;
    const int64_t srcColumns = srcShape[rank - 1];
    routine.RequireWithin("number of rows", rows, 0);
    if (SkipEmpty(call, rows * columns)) {
        return;
    }
    routine.Require((srcRows == rows || srcRows == 1) && (srcColumns == columns || srcColumns == 1),
        "each source dim must be 1 or that of the destination");
    const int64_t srcCount = srcRows * srcColumns;
    const bool plain = srcCount == 1 || srcCount == rows * columns;
    routine.Require(plain || axis == (srcColumns == 1 ? 1 : 0), "the axis is not the one along which the source has 1");
    if (!plain && axis == 0 && columns * size % BLOCK != 0) {
        Complain("alignment", call.site, "Broadcast along axis 0 needs rows of whole 32-byte blocks");
    }
    const sizes::Span span = onA2 ? sizes::Broadcast(srcCount, rows, columns, axis == 1, size) : sizes::Exactly(BLOCK);
    if (axis == 0) { // the first row is written over itself
        routine.Tolerate(dst, src);
    }
    const Cells from = routine.ReadCells("source", src, srcCount);
    routine.Bound("destination", dst, rows * columns);
    Cells cells(rows * columns);
    for (int64_t i = 0; i < rows * columns; ++i) {
        cells[i] = from[i / columns % srcRows * srcColumns + i % columns % srcColumns];
    }
    routine.WriteCells("destination", dst, cells);
    const bool spare = onA2 && size == 1 && plain; // the last block is unused
    routine.UseScratch(scratch, AtLeast(span.least - (spare ? BLOCK : 0), span));
}

} // namespace opgen_model::routine
