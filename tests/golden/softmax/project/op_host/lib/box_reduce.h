// Chooses how a reduction is cut: by rows or by columns, and over how many cores each group is shared.
#ifndef BOX_REDUCE_H
#define BOX_REDUCE_H

#include "axes.h"
#include "box_cut.h"

namespace op_utils {

constexpr uint64_t LANES = 64; // the floats of one repeat
constexpr uint64_t MAX_ROWS = 255; // the repeats of one call
constexpr uint64_t WIDE_ROW = 256; // columns that make for good bursts
constexpr double EVEN = 1.1; // the imbalance up to which the search is content
constexpr double UNEVEN = 1.14; // and from which a cut is a last resort
constexpr double CHATTY = 21; // exchanging totals should be less than this fraction of the traffic
constexpr uint64_t ROW_COST = 64;
constexpr uint64_t SYNC_COST = 16000;
constexpr uint64_t SHARE_COST = 128; // for each total that a core reads from the workspace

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
    uint64_t columns; // the least number of results in a box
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
inline uint64_t ShapeRows(Cut& cut, const BoxSpace& space, uint64_t room, uint64_t block, uint64_t teams,
    const Choice& choice)
{
    Boxes& boxes = cut.boxes;
    const uint64_t kept = space.All() & ~space.reducedDims;
    const uint64_t inRow = cut.packed ? space.reducedDims : 1;
    const uint64_t outer = space.Count(space.reducedDims & ~inRow, 1);
    boxes.parts = outer * SizeBox(cut, space, inRow, room, cut.packed ? 1 : block, CeilDiv(choice.members, outer));
    boxes.pitch = static_cast<uint32_t>(RoundUp(LayOut(cut, inRow, 1, 1, boxes.tileStrides), block));
    boxes.groups = SizeBox(cut, space, kept, std::min(room / boxes.pitch, MAX_ROWS), 1, teams);
    boxes.tileLength = LayOut(cut, kept, boxes.pitch, 1, boxes.tileStrides);
    const uint64_t results = LayOut(cut, kept, 1, 1, boxes.resultStrides);
    boxes.scratchLength = static_cast<uint32_t>(RoundUp(results, 8) * (LANES + 1));
    return results;
}

// Each column gives one result. It takes as many columns as leave room for a core's rows, then the rows.
inline uint64_t ShapeColumns(Cut& cut, const BoxSpace& space, uint64_t room, uint64_t block, uint64_t teams,
    const Choice& choice)
{
    Boxes& boxes = cut.boxes;
    const uint64_t kept = space.All() & ~space.reducedDims;
    const uint64_t unit = cut.packed ? 1 : block;
    const uint64_t rows = CeilDiv(space.Count(space.reducedDims, 1), choice.members);
    const uint64_t columns = std::max<uint64_t>({room / rows, std::min(choice.columns, room), 8});
    boxes.groups = SizeBox(cut, space, kept, columns, unit, teams);
    boxes.pitch = static_cast<uint32_t>(RoundUp(LayOut(cut, kept, 1, unit, boxes.resultStrides), 8));
    boxes.parts = SizeBox(cut, space, space.reducedDims, room / boxes.pitch, 1, choice.members);
    std::copy(boxes.resultStrides, boxes.resultStrides + MAX_BOX_DIMS, boxes.tileStrides);
    boxes.tileLength = LayOut(cut, space.reducedDims, boxes.pitch, 1, boxes.tileStrides);
    boxes.scratchLength = static_cast<uint32_t>(RoundUp(boxes.tileLength / 2 + 1, 8));
    return boxes.pitch;
}

// The busiest core's share over an even one.
inline double Imbalance(const Cut& cut, const BoxSpace& space, const Budget& budget)
{
    const uint64_t busiest = cut.Rounds() * CeilDiv(cut.boxes.parts, cut.boxes.members) * cut.Count(space.All());
    const double all = static_cast<double>(space.Count(space.All(), 1));
    return static_cast<double>(busiest) * static_cast<double>(budget.cores) / all;
}

inline bool ReadsOnce(const Cut& cut)
{
    return cut.boxes.passes == 1 || cut.Steps() == 1;
}

inline Cut MakeCut(const BoxSpace& space, const Budget& budget, const Needs& needs, const Choice& choice, uint64_t room)
{
    Cut cut(space);
    Boxes& boxes = cut.boxes;
    cut.byRows = choice.byRows;
    cut.packed = choice.packed;
    boxes.passes = needs.passes;
    boxes.buffers = choice.buffers;
    const uint64_t teams = budget.cores / choice.members;
    const auto shape = cut.byRows ? ShapeRows : ShapeColumns;
    const uint64_t results = RoundUp(shape(cut, space, room, space.Block(), teams, choice), 8);
    boxes.teams = static_cast<uint32_t>(std::min(teams, boxes.groups));
    boxes.members = static_cast<uint32_t>(std::min(choice.members, boxes.parts));
    boxes.resultLength = static_cast<uint32_t>(RoundUp(results, TILE_UNIT));
    const uint64_t forTable = needs.indexes ? RoundUp(boxes.tileLength, TILE_UNIT) : 0;
    const uint64_t shared = boxes.members > 1 ? results * boxes.members : 0;
    boxes.scratchLength = std::max(boxes.scratchLength, static_cast<uint32_t>(std::max(shared, forTable)));
    RouteTensors(cut, space, ElementBytes(space, budget, choice.buffers));

    const uint64_t rows = cut.byRows ? results : 0;
    cut.ubBytes += boxes.resultLength * needs.resultBytes + rows * 9 * sizeof(uint32_t); // the reducer's tables
    const uint64_t eachTotal = rows * ROW_COST * cut.Steps() + (shared > 0 ? SYNC_COST + shared * SHARE_COST : 0);
    cut.cost += static_cast<double>(cut.Rounds() * needs.totals * eachTotal);
    cut.cost *= choice.buffers == 1 ? 1.25 : 1.0; // copying and computing no longer overlap
    cut.cost *= Imbalance(cut, space, budget) > UNEVEN ? 1.5 : 1.0;
    const uint64_t exchanged = shared > 0 ? cut.Rounds() * needs.totals * (shared + results) * sizeof(float) : 0;
    cut.cost *= static_cast<double>(exchanged) * CHATTY > cut.traffic || !ReadsOnce(cut) ? 1.5 : 1.0;
    return cut;
}

inline bool NearLeastTraffic(const Cut& cut, const BoxSpace& space, const Budget& budget)
{
    double allBytes = 0;
    for (const SpaceTensor& tensor : space.tensors) {
        allBytes += static_cast<double>(space.Count(tensor.spans) * tensor.Bytes());
    }
    return cut.boxes.buffers == 2 && cut.traffic * static_cast<double>(10 * budget.cores) <= allBytes * 11;
}

// From more members: they even out the shares, make a group fit UB, or leave room for wider rows.
inline bool GainsNothing(const Cut& cut, const BoxSpace& space, const Budget& budget)
{
    const bool wholeRows = cut.byRows || cut.boxes.extents[0] >= cut.boxes.dims[0];
    return cut.boxes.buffers == 2 && ReadsOnce(cut) && wholeRows && Imbalance(cut, space, budget) <= EVEN;
}

// Shares each group among more and more cores, while that can still help.
inline Cut CutLayout(const BoxSpace& space, const Budget& budget, const Needs& needs, bool packed)
{
    const bool fewResults = space.Count(space.All() & ~space.reducedDims, 1) < 8;
    const bool byRows = packed ? fewResults && space.reducedDims != 0 : Has(space.reducedDims, 0);
    Cut best(space);
    for (uint64_t members = 1; members <= budget.cores; ++members) {
        if (budget.cores % members != 0) {
            continue;
        }
        for (uint32_t buffers = 2; buffers >= (needs.passes > 1 ? 1U : 2U); --buffers) {
            for (const uint64_t columns : {WIDE_ROW, uint64_t{1}}) {
                const Choice choice = {byRows, packed, members, buffers, columns};
                const auto make = [&](uint64_t room) { return MakeCut(space, budget, needs, choice, room); };
                if (!byRows || columns == 1) {
                    KeepCheapest(best, budget.ubBytes / ElementBytes(space, budget, buffers), budget.ubBytes, make);
                }
            }
        }
        if (best.Found() && (NearLeastTraffic(best, space, budget) || GainsNothing(best, space, budget))) {
            break;
        }
    }
    return best;
}

// First it tries tiles that the copies can fill directly. Most shapes end there; narrow rows do better packed.
inline Cut CutReduction(const BoxSpace& space, const Budget& budget, Needs needs)
{
    for (const SpaceTensor& tensor : space.tensors) {
        const bool needsPass = tensor.isOutput && (tensor.spans & space.reducedDims) != 0;
        needs.passes = std::max(needs.passes, needsPass ? tensor.after + 1 : 0);
    }
    const Cut direct = space.reducedDims != 0 ? CutLayout(space, budget, needs, false) : Cut(space);
    if (direct.Found() && NearLeastTraffic(direct, space, budget)) {
        return direct;
    }
    const Cut packed = CutLayout(space, budget, needs, true);
    return packed.cost < direct.cost ? packed : direct;
}

} // namespace op_utils

#endif // BOX_REDUCE_H
