// Chooses how a reduction is cut: by rows or by columns, and over how many cores each group is shared.
#ifndef BOX_REDUCE_H
#define BOX_REDUCE_H

#include "axes.h"
#include "box_cut.h"

namespace op_utils {

constexpr uint64_t LANES = 64; // the floats of one repeat
constexpr uint64_t MAX_ROWS = 255; // the repeats of one call
constexpr uint64_t WIDE_ROW = 256; // columns that make for good bursts
constexpr uint64_t MAX_UNSHARED_ROW = 8192; // one core has done such a row before several could exchange their totals
constexpr uint64_t ROW_CYCLES = 10; // to fold a row's lanes and spread its result: mostly WholeReduceSum's 7
constexpr uint64_t SYNC_CYCLES = 2000; // to exchange totals: a write to GM, a SyncAll and a read

// What a reduction over no elements gives.
enum class OfNothing {
    DEFINED, // a sum is 0, and a mean NaN
    UNDEFINED, // a maximum or a minimum
};

class ReduceSpace : public BoxSpace {
public:
    ReduceSpace(const char* op, const Axes& axes) : BoxSpace(op), axes_(axes)
    {
        reduces = true;
    }

    // Marks the axes of a reduction's operand. All operands must cover the same elements.
    void Reduce(const char* name, Span operand, OfNothing ofNothing)
    {
        Dims shape;
        for (uint32_t k = static_cast<uint32_t>(operand.rank); k > 0; --k) {
            shape.push_back(Has(operand.dims, k - 1) ? static_cast<int64_t>(dims[k - 1]) : 1);
        }
        if (!axes_.listed.known) {
            Fail("the axes to reduce in " + Describe(name, shape) + " are not known");
        }
        for (const int64_t axis : axes_.listed.values) {
            if (ToAxis(axis, operand.rank) == operand.rank) {
                Fail(Describe(name, shape) + OutOfRange(axis, operand.rank));
            }
        }
        const uint32_t axes = failed_ ? 0 : axes_.Mask(operand.rank);
        uint64_t marked = 0;
        for (uint32_t k = 0; k < operand.rank; ++k) {
            marked |= Has(axes, static_cast<uint32_t>(operand.rank) - 1 - k) ? uint64_t{1} << k : 0;
        }
        if (first_.empty()) {
            first_ = Describe(name, shape);
            axisDims = marked;
            firstRank_ = operand.rank;
            reducedDims = marked & operand.dims;
        }
        const uint64_t common = (uint64_t{1} << std::min(operand.rank, firstRank_)) - 1;
        if ((marked & operand.dims) != reducedDims || ((marked ^ axisDims) & common) != 0) {
            Fail(first_ + " and " + Describe(name, shape) + " must have the same dims where they are reduced");
        }
        if (ofNothing == OfNothing::UNDEFINED && Count(reducedDims) == 0) {
            Fail(Describe(name, shape) + " has no elements along the axes, so their maximum or minimum is undefined");
        }
    }

    Span Result(Span operand) const
    {
        return {operand.dims & ~reducedDims, operand.rank};
    }

    // For an output that the formula computes once for each result.
    void WriteResult(const NamedDims& output, ge::DataType dtype, BoxTensor& tiling, Span span, uint32_t after)
    {
        Write(output, dtype, tiling, span, after);
        tensors.back().reduced = true;
    }

    uint64_t axisDims = 0; // those that a result lacks without keepdims

private:
    Axes axes_;
    std::string first_;
    size_t firstRank_ = 0;
};

// What the formula asks for.
struct Needs {
    uint32_t passes;
    uint64_t totals;
    uint64_t resultBytes; // of the kernel's buffers, for each result of a tile
    bool indexes = false; // which takes a table, and scratch to build it in
};

struct Choice {
    bool byRows;
    bool packed;
    uint64_t members;
    uint32_t buffers;
    bool wide; // a row of the tile has WIDE_ROW columns or more; by rows, it joins several runs of reduced dims
};

inline uint64_t ElementBytes(const BoxSpace& space, const Budget& budget, uint32_t buffers)
{
    uint64_t bytes = budget.elementBytes;
    for (const SpaceTensor& tensor : space.tensors) {
        bytes -= tensor.reduced ? 0 : (2 - buffers) * tensor.Bytes();
    }
    return bytes;
}

// Each row of the tile gives one result. It takes as much of a row as fits, then as many rows. Gives the results.
inline uint64_t ShapeRows(Cut& cut, const BoxSpace& space, uint64_t capacity, uint64_t block, uint64_t parallelGroups,
    const Choice& choice)
{
    Boxes& boxes = cut.boxes;
    const uint64_t kept = space.All() & ~space.reducedDims;
    const uint64_t inRow = cut.packed || choice.wide ? space.reducedDims : 1;
    const uint64_t outer = space.Count(space.reducedDims & ~inRow, 1);
    // Where the results lie side by side in GM, a box has all of them.
    const uint64_t each = std::max<uint64_t>(capacity / space.Count(kept, 1) / block, 1) * block;
    const uint64_t longest = Has(space.reducedDims, 0) ? capacity : each;
    boxes.parts = outer * SizeBox(cut, space, inRow, longest, cut.packed ? 1 : block, CeilDiv(choice.members, outer));
    boxes.pitch = static_cast<uint32_t>(RoundUp(LayOut(cut, inRow, 1, 1, boxes.tileStrides), block));
    boxes.groups = SizeBox(cut, space, kept, std::min(capacity / boxes.pitch, MAX_ROWS), 1, parallelGroups);
    boxes.tileLength = LayOut(cut, kept, boxes.pitch, 1, boxes.tileStrides);
    const uint64_t results = LayOut(cut, kept, 1, 1, boxes.resultStrides);
    boxes.scratchLength = static_cast<uint32_t>(RoundUp(results, 8) * (LANES + 1));
    return results;
}

// Each column gives one result. It takes as many columns as fit beside a core's rows, but enough for long bursts.
// Then it takes the rows.
inline uint64_t ShapeColumns(Cut& cut, const BoxSpace& space, uint64_t capacity, uint64_t block,
    uint64_t parallelGroups, const Choice& choice)
{
    Boxes& boxes = cut.boxes;
    const uint64_t kept = space.All() & ~space.reducedDims;
    const uint64_t unit = cut.packed ? 1 : block;
    const uint64_t rows = CeilDiv(space.Count(space.reducedDims, 1), choice.members);
    const uint64_t run = std::max(space.dims[0], ShortestRun(space));
    const uint64_t least = choice.wide ? WIDE_ROW : RoundUp(CeilDiv(run, run / ShortestRun(space)), block);
    const uint64_t columns = std::max<uint64_t>({capacity / rows, std::min(least, capacity), 8});
    boxes.groups = SizeBox(cut, space, kept, columns, unit, parallelGroups);
    boxes.pitch = static_cast<uint32_t>(RoundUp(LayOut(cut, kept, 1, unit, boxes.resultStrides), 8));
    boxes.parts = SizeBox(cut, space, space.reducedDims, capacity / boxes.pitch, 1, choice.members);
    std::copy(boxes.resultStrides, boxes.resultStrides + MAX_BOX_DIMS, boxes.tileStrides);
    boxes.tileLength = LayOut(cut, space.reducedDims, boxes.pitch, 1, boxes.tileStrides);
    boxes.scratchLength = static_cast<uint32_t>(RoundUp(boxes.tileLength / 2 + 1, 8));
    return boxes.pitch;
}

inline Cut MakeCut(const BoxSpace& space, const Budget& budget, const Needs& needs, const Choice& choice,
    uint64_t capacity)
{
    Cut cut(space);
    Boxes& boxes = cut.boxes;
    cut.byRows = choice.byRows;
    cut.packed = choice.packed;
    boxes.passes = needs.passes;
    boxes.buffers = choice.buffers;
    const uint64_t parallelGroups = budget.cores / choice.members;
    const auto shape = cut.byRows ? ShapeRows : ShapeColumns;
    const uint64_t results = RoundUp(shape(cut, space, capacity, space.Block(), parallelGroups, choice), 8);
    boxes.parallelGroups = static_cast<uint32_t>(std::min(parallelGroups, boxes.groups));
    boxes.members = static_cast<uint32_t>(std::min(choice.members, boxes.parts));
    boxes.resultLength = static_cast<uint32_t>(RoundUp(results, TILE_UNIT));
    const uint64_t forTable = needs.indexes ? RoundUp(boxes.tileLength, TILE_UNIT) : 0;
    const uint64_t shared = boxes.members > 1 ? results * boxes.members : 0;
    boxes.scratchLength = std::max(boxes.scratchLength, static_cast<uint32_t>(std::max(shared, forTable)));
    Work work = RouteTensors(cut, space, ElementBytes(space, budget, choice.buffers));

    const uint64_t rows = cut.byRows ? results : 0;
    cut.ubBytes += boxes.resultLength * needs.resultBytes + rows * 9 * sizeof(uint32_t); // the reducer's tables
    work.cycles += needs.totals * rows * ROW_CYCLES;
    // SyncAll drains every pipe, so no box overlaps one of another group.
    cut.cost = Cycles(cut, work, choice.buffers == 2 && (shared == 0 || cut.Steps() > 1));
    const uint64_t exchange = shared > 0 ? SYNC_CYCLES + shared * sizeof(float) / CORE_BYTES_PER_CYCLE : 0;
    cut.cost += static_cast<double>(cut.Rounds()) * static_cast<double>(needs.totals * exchange);
    return cut;
}

// Shares each group among more and more cores, for as long as that helps.
inline Cut CutLayout(const BoxSpace& space, const Budget& budget, const Needs& needs, bool packed)
{
    const bool fewResults = space.Count(space.All() & ~space.reducedDims, 1) < 8;
    const bool byRows = packed ? fewResults && space.reducedDims != 0 : Has(space.reducedDims, 0);
    const bool shortRows = space.reducedDims == 1 && space.dims[0] <= MAX_UNSHARED_ROW;
    const bool joinsRuns = !packed && space.reducedDims != 1 && space.dims[0] % space.Block() == 0; // with no padding
    Cut best(space);
    for (uint64_t members = 1; members <= (shortRows ? 1 : budget.cores); ++members) {
        if (budget.cores % members != 0) {
            continue;
        }
        const double before = best.cost;
        for (uint32_t buffers = 2; buffers >= (needs.passes > 1 ? 1U : 2U); --buffers) {
            for (const bool wide : {true, false}) {
                const Choice choice = {byRows, packed, members, buffers, wide};
                const auto make = [&](uint64_t capacity) { return MakeCut(space, budget, needs, choice, capacity); };
                if (!wide || !byRows || joinsRuns) {
                    KeepCheapest(best, budget.ubBytes / ElementBytes(space, budget, buffers), budget.ubBytes, make);
                }
            }
        }
        if (best.Found() && best.cost >= before) {
            break;
        }
    }
    return best;
}

// First it tries tiles that the copies can fill directly. Rows of less than a repeat may do better packed.
inline Cut CutReduction(const BoxSpace& space, const Budget& budget, Needs needs)
{
    for (const SpaceTensor& tensor : space.tensors) {
        const bool needsPass = tensor.isOutput && (tensor.spans & space.reducedDims) != 0;
        needs.passes = std::max(needs.passes, needsPass ? tensor.after + 1 : 0);
    }
    const Cut direct = space.reducedDims != 0 ? CutLayout(space, budget, needs, false) : Cut(space);
    if (direct.Found() && space.dims[0] >= LANES) {
        return direct;
    }
    const Cut packed = CutLayout(space, budget, needs, true);
    return packed.cost < direct.cost ? packed : direct;
}

} // namespace op_utils

#endif // BOX_REDUCE_H
