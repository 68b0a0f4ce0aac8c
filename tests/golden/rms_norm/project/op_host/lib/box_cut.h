// Cuts a space into boxes. It tries a few sizes, estimates the busiest core's time for each, and takes the cheapest.
#ifndef BOX_CUT_H
#define BOX_CUT_H

#include <limits>

#include "box_space.h"

namespace op_utils {

constexpr uint64_t TILE_UNIT = 128; // elements: whole repeats in any dtype, as Compare needs
constexpr uint64_t MAX_TILE_LENGTH = 16256; // Gather takes fewer than 256 repeats
constexpr uint64_t MAX_BURSTS = 4095;
constexpr uint64_t MIN_CAPACITY = 32;
constexpr uint32_t SIZES_TO_TRY = 5;

// What the estimate charges, in cycles of a core. It only has to rank the cuts.
constexpr uint64_t MIN_BURST_BYTES = 128; // a transfer is rounded up to pieces of this size
constexpr uint64_t CORE_BYTES_PER_CYCLE = 32; // between GM and one core
constexpr uint64_t CHIP_BYTES_PER_CYCLE = 768; // and all cores together
constexpr uint64_t LATENCY_CYCLES = 1000; // until a box has come from GM, and until it is written back
constexpr uint64_t CALL_CYCLES = 22; // of a copy or a vector call, beside those of its elements
constexpr uint64_t FORMULA_CALLS = 12; // of a typical formula, each of which takes a cycle for 64 elements
constexpr uint64_t GATHER_RATE = 5; // elements a cycle

struct Budget {
    uint64_t cores;
    uint64_t ubBytes;
    uint64_t elementBytes; // of the kernel's buffers, for each element of a tile, with two buffers to a queue
};

struct Cut {
    explicit Cut(const BoxSpace& space) : tensors(space.tensors.size())
    {
        boxes.rank = space.Rank();
        boxes.reducedDims = static_cast<uint32_t>(space.reducedDims);
        boxes.reducedCount = static_cast<float>(space.Count(space.reducedDims));
        boxes.groups = boxes.parts = boxes.parallelGroups = boxes.members = boxes.passes = 1;
        boxes.buffers = 2;
        for (uint32_t k = 0; k < boxes.rank; ++k) {
            boxes.dims[k] = space.dims[k];
            boxes.extents[k] = 1;
            boxes.order[k] = static_cast<uint8_t>(k);
        }
        for (size_t i = 0; i < tensors.size(); ++i) {
            tensors[i].spans = static_cast<uint8_t>(space.tensors[i].spans);
            tensors[i].outerDims = static_cast<uint8_t>(space.tensors[i].outerDims);
        }
    }

    uint64_t Rounds() const
    {
        return CeilDiv(boxes.groups, boxes.parallelGroups);
    }

    // Of the busiest core, in each group.
    uint64_t Steps() const
    {
        return boxes.passes * (CeilDiv(boxes.parts, boxes.members) - 1) + 1;
    }

    uint64_t BoxesAlong(uint32_t k) const
    {
        return std::max<uint64_t>(CeilDiv(boxes.dims[k], boxes.extents[k]), 1);
    }

    // The elements of a box along these dims.
    uint64_t Count(uint64_t dims) const
    {
        uint64_t count = 1;
        for (uint32_t k = 0; k < boxes.rank; ++k) {
            count *= Has(dims, k) ? boxes.extents[k] : 1;
        }
        return count;
    }

    bool Found() const
    {
        return cost < std::numeric_limits<double>::infinity();
    }

    // Hands the cut to the tiling data, and gives the block dim.
    uint32_t Save(const BoxSpace& space, Boxes& tiling) const
    {
        tiling = boxes;
        for (size_t i = 0; i < tensors.size(); ++i) {
            *space.tensors[i].tiling = tensors[i];
        }
        return boxes.parallelGroups * boxes.members;
    }

    Boxes boxes = {};
    std::vector<BoxTensor> tensors;
    bool byRows = false;
    bool packed = true; // the tile is dense, and not in rows that a copy can fill
    uint64_t ubBytes = 0;
    double cost = std::numeric_limits<double>::infinity(); // in cycles
};

// The elements of the shortest burst that wastes nothing, in the narrowest dtype.
inline uint64_t ShortestRun(const BoxSpace& space)
{
    return space.Block() * MIN_BURST_BYTES / BLOCK_BYTES;
}

// Takes whole dims from the innermost on, and a piece of the first that does not fit. The piece is chosen so
// that the boxes share out evenly `among` the cores, as far as its bursts stay long. Gives the number of boxes.
inline uint64_t SizeBox(Cut& cut, const BoxSpace& space, uint64_t dims, uint64_t capacity, uint64_t unit,
    uint64_t among)
{
    for (uint32_t k = 0; k < space.Rank(); ++k) {
        if (!Has(dims, k)) {
            continue;
        }
        const uint64_t size = std::max<uint64_t>(space.dims[k], 1);
        const uint64_t step = k == 0 && (size % unit == 0 || size > 16 * unit) ? unit : 1; // where that aligns copies
        const uint64_t taken = RoundUp(size, k == 0 && !cut.packed ? unit : 1);
        const uint64_t outer = space.Count(dims >> (k + 1) << (k + 1), 1);
        const uint64_t grain = k == 0 && !cut.packed && capacity >= unit ? unit : step; // padding must fit too
        const uint64_t least = taken <= capacity ? 1 : CeilDiv(size, std::max<uint64_t>(capacity / grain, 1) * grain);
        const uint64_t most = k == 0 ? size / ShortestRun(space) : size;
        const uint64_t pieces = std::max(least, std::min(RoundUp(outer * least, among) / outer, most));
        cut.boxes.extents[k] = static_cast<uint16_t>(std::min(RoundUp(CeilDiv(size, pieces), step), size));
        if (cut.boxes.extents[k] < size) {
            return cut.BoxesAlong(k) * outer;
        }
        capacity /= taken;
    }
    return 1;
}

// Puts these dims outside `length` elements, with dim 0 padded to `unit`. Gives the new length.
inline uint32_t LayOut(const Cut& cut, uint64_t dims, uint64_t length, uint64_t unit, uint16_t* strides)
{
    for (uint32_t k = 0; k < cut.boxes.rank; ++k) {
        if (Has(dims, k)) {
            strides[k] = static_cast<uint16_t>(length);
            length *= RoundUp(cut.boxes.extents[k], k == 0 ? unit : 1);
        }
    }
    return static_cast<uint32_t>(length);
}

// In the tile, among those of these dims along which a box has several elements.
inline uint64_t LeastStride(const Cut& cut, uint64_t dims)
{
    uint64_t least = MAX_TILE_LENGTH;
    for (uint32_t k = 0; k < cut.boxes.rank; ++k) {
        least = Has(dims, k) && cut.boxes.extents[k] > 1 ? std::min<uint64_t>(least, cut.boxes.tileStrides[k]) : least;
    }
    return least;
}

// The calls that repeat an input's rows down the tile. It is 0 unless they lie on blocks, and side by side.
inline uint64_t CallsToRepeat(const Cut& cut, const BoxSpace& space, const SpaceTensor& tensor)
{
    const Boxes& boxes = cut.boxes;
    const uint64_t repeats = cut.Count(space.All() & ~tensor.spans);
    const uint64_t length = LeastStride(cut, space.All() & ~tensor.spans);
    uint64_t calls = 0;
    for (uint64_t done = 1; done < repeats && length * tensor.size % BLOCK_BYTES == 0; done *= 2) {
        ++calls;
    }
    for (uint32_t k = 0; k < boxes.rank; ++k) {
        const uint64_t stride = boxes.tileStrides[k];
        if (boxes.extents[k] > 1 && stride * boxes.extents[k] > length * repeats) {
            calls *= Has(tensor.spans, k) && stride % (length * repeats) == 0 ? boxes.extents[k] : 0;
        }
    }
    return calls;
}

// Whether an input, copied as it lies in GM, has one value for each row of the tile, in a dtype that Brcb takes.
inline bool FillsRows(const Cut& cut, const SpaceTensor& tensor, const BoxTensor& placed)
{
    const uint64_t pitch = LeastStride(cut, tensor.spans);
    bool fills = (tensor.size == 2 || tensor.size == 4) && pitch * tensor.size % BLOCK_BYTES == 0;
    for (uint32_t k = 0; k < cut.boxes.rank; ++k) {
        const uint64_t stride = cut.boxes.tileStrides[k];
        const bool inPlace = Has(tensor.spans, k) ? stride == placed.strides[k] * pitch : stride < pitch;
        fills = fills && (cut.boxes.extents[k] == 1 || inPlace);
    }
    return fills;
}

// Chooses a tensor's route, and where the copies put its elements. Gives how far into a tile they reach.
inline uint64_t Place(const Cut& cut, const BoxSpace& space, const SpaceTensor& tensor, BoxTensor& placed)
{
    const uint16_t* extents = cut.boxes.extents;
    const uint16_t* layout = tensor.reduced ? cut.boxes.resultStrides : cut.boxes.tileStrides;
    const bool inPlace = !cut.packed || (tensor.spans & space.reducedDims) == 0; // a copy can follow the layout
    bool direct = inPlace;
    for (uint32_t k = 0; k < space.Rank(); ++k) {
        direct = direct && (Has(tensor.spans, k) || extents[k] == 1 || layout[k] == 0);
    }
    // Where other pieces lie among a box's elements, only padded rows let a copy leave them out.
    const bool gapped = cut.Count(tensor.outerDims) > 1;
    direct = direct && !(gapped && (cut.packed || Has(tensor.outerDims, 0)));
    uint64_t together = 1; // the pieces that one burst covers
    if (cut.Count(tensor.spans) == 1 && tensor.pieces == 1) {
        placed.route = tensor.isOutput ? Route::DIRECT : Route::SCALAR;
        return 1;
    }
    const bool plainInput = !tensor.isOutput && tensor.pieces == 1;
    const uint64_t calls = plainInput && inPlace ? CallsToRepeat(cut, space, tensor) : 0;
    const bool repeated = calls > 0 && calls * CALL_CYCLES < cut.Count(space.All()) / GATHER_RATE;
    placed.route = direct ? Route::DIRECT : (repeated ? Route::REPEAT : Route::GATHER);
    direct = direct || repeated;
    uint64_t length = 1; // of the box as it lies in GM, with each burst starting on a block
    uint64_t reach = 1;
    bool unbroken = true;
    for (uint32_t k = 0; k < space.Rank(); ++k) {
        if (!Has(tensor.spans, k)) {
            continue;
        }
        const uint64_t apart = Has(tensor.outerDims, k) ? tensor.pieces : 1;
        if (!direct && gapped && unbroken && apart > together) {
            together = apart;
            placed.pieceStride = static_cast<uint16_t>(length);
            reach += (together - 1) * length;
            length *= together;
        }
        const uint64_t inUb = direct ? layout[k] : length;
        const uint64_t inGm = space.Count(tensor.spans & ((uint64_t{1} << k) - 1)) * apart;
        placed.strides[k] = static_cast<uint16_t>(inUb);
        reach += (extents[k] - 1) * inUb;
        if (extents[k] > 1 && inGm == inUb && inGm == cut.Count(placed.runDims) * together) {
            placed.runDims |= 1 << k;
        } else if (extents[k] > cut.Count(placed.burstDim) && extents[k] <= MAX_BURSTS &&
            inGm * tensor.size <= UINT32_MAX) {
            placed.burstDim = static_cast<uint8_t>(1 << k);
        }
        length *= extents[k];
        if (unbroken && extents[k] < space.dims[k]) {
            length = RoundUp(length, BLOCK_BYTES / tensor.size);
            unbroken = false;
        }
    }
    placed.route = !direct && plainInput && FillsRows(cut, tensor, placed) ? Route::BRCB : placed.route;
    return CeilDiv(reach, together);
}

// Reduced dims move fastest. Next come those along which the least has to be loaded afresh.
inline void OrderDims(Cut& cut, const BoxSpace& space)
{
    uint64_t reloaded[MAX_BOX_DIMS] = {};
    for (uint32_t k = 0; k < space.Rank(); ++k) {
        for (const SpaceTensor& tensor : space.tensors) {
            reloaded[k] += !tensor.isOutput && Has(tensor.spans, k) ? cut.Count(tensor.spans) * tensor.Bytes() : 0;
        }
        reloaded[k] = Has(space.reducedDims, k) ? 0 : reloaded[k] + 1;
    }
    const auto sooner = [&reloaded](uint8_t a, uint8_t b) { return reloaded[a] < reloaded[b]; };
    std::stable_sort(cut.boxes.order, cut.boxes.order + space.Rank(), sooner);
}

// How many of a core's boxes in a row need the same part of a tensor.
inline uint64_t BoxesThatShare(const Cut& cut, uint64_t spans)
{
    const Boxes& boxes = cut.boxes;
    uint64_t sharing = 1;
    for (uint32_t i = 0; i < boxes.rank; ++i) {
        const uint32_t k = boxes.order[i];
        const bool moves = Has(boxes.reducedDims, k) ? boxes.parts > boxes.members : cut.Rounds() > 1;
        if (moves && cut.BoxesAlong(k) > 1 && Has(spans, k)) {
            break;
        }
        sharing *= moves ? cut.BoxesAlong(k) : 1;
    }
    return std::min(sharing, cut.Rounds() * cut.Steps());
}

// What one box takes of a core.
struct Work {
    uint64_t bytes; // between GM and UB, with short bursts rounded up
    uint64_t cycles; // of vector calls
};

// Completes a cut whose boxes are sized and laid out: its order, its tensors' routes and its UB.
inline Work RouteTensors(Cut& cut, const BoxSpace& space, uint64_t elementBytes)
{
    OrderDims(cut, space);
    Boxes& boxes = cut.boxes;
    const uint64_t length = boxes.tileLength;
    Work work = {0, FORMULA_CALLS * (CALL_CYCLES + length / 64)};
    uint64_t widest = 0;
    boxes.tileLength = static_cast<uint32_t>(RoundUp(length, TILE_UNIT));
    for (size_t i = 0; i < cut.tensors.size(); ++i) {
        const SpaceTensor& tensor = space.tensors[i];
        BoxTensor& placed = cut.tensors[i];
        const uint32_t reach = static_cast<uint32_t>(RoundUp(Place(cut, space, tensor, placed), TILE_UNIT));
        boxes.tileLength = std::max(boxes.tileLength, reach);
        boxes.resultLength = std::max(boxes.resultLength, tensor.reduced ? reach : 0);
        const uint32_t blocks = placed.route == Route::BRCB ? reach : 0; // one for each value
        boxes.scratchLength = std::max(boxes.scratchLength, blocks * uint32_t{BLOCK_BYTES / sizeof(float)});

        const uint64_t perGroup = (tensor.spans & space.reducedDims) == 0 ? cut.Steps() : 1;
        const uint64_t sharing = tensor.isOutput ? perGroup : BoxesThatShare(cut, tensor.spans);
        placed.reused = !tensor.isOutput && sharing > 1 && placed.route != Route::SCALAR;
        const uint64_t copies = placed.pieceStride > 0 ? 1 : tensor.pieces;
        const uint64_t bursts = cut.Count(tensor.spans & ~uint64_t{placed.runDims}) * copies;
        const uint64_t burstBytes = RoundUp(cut.Count(placed.runDims) * tensor.Bytes() / copies, MIN_BURST_BYTES);
        const uint64_t copyCycles = bursts / cut.Count(placed.burstDim) * CALL_CYCLES;
        work.bytes += std::max(bursts * burstBytes, copyCycles * CORE_BYTES_PER_CYCLE) / sharing;
        // The entries of its table for each element. Gather moves at most 4 bytes at a time.
        const uint64_t gathered = placed.route == Route::GATHER ? tensor.pieces * CeilDiv(tensor.size, 4) : 0;
        const uint64_t calls = placed.route == Route::REPEAT ? CallsToRepeat(cut, space, tensor) : 0;
        work.cycles += (gathered * length / GATHER_RATE + calls * CALL_CYCLES) / sharing;
        elementBytes += gathered * sizeof(uint32_t) + (placed.reused ? tensor.Bytes() : 0);
        widest = std::max(widest, gathered);
    }
    boxes.scratchLength = std::max(boxes.scratchLength, static_cast<uint32_t>(widest * boxes.tileLength));
    cut.ubBytes = boxes.tileLength * elementBytes + boxes.scratchLength * sizeof(float);
    return work;
}

// The cycles of the busiest core. Where boxes overlap, two are under way at a time.
inline double Cycles(const Cut& cut, Work work, bool overlapped)
{
    const uint64_t cores = cut.boxes.parallelGroups * cut.boxes.members;
    const uint64_t copying = std::max(work.bytes / CORE_BYTES_PER_CYCLE, work.bytes * cores / CHIP_BYTES_PER_CYCLE);
    const uint64_t whole = LATENCY_CYCLES + copying + work.cycles;
    const uint64_t further = overlapped ? std::max({copying, work.cycles, whole / 2}) : whole;
    const double steps = static_cast<double>(cut.Rounds() * cut.Steps());
    return static_cast<double>(whole) + (steps - 1) * static_cast<double>(further);
}

// Tries smaller and smaller boxes, until a few have fitted UB.
template <typename Make>
void KeepCheapest(Cut& best, uint64_t capacity, uint64_t ubBytes, Make make)
{
    capacity = std::min(capacity, MAX_TILE_LENGTH);
    for (uint32_t fitted = 0; capacity >= MIN_CAPACITY && fitted < SIZES_TO_TRY;) {
        const Cut cut = make(capacity);
        if (cut.ubBytes <= ubBytes && cut.boxes.tileLength <= MAX_TILE_LENGTH) {
            ++fitted;
            best = cut.cost < best.cost ? cut : best;
        }
        capacity = std::min<uint64_t>(capacity, cut.boxes.tileLength) * 3 / 4;
    }
}

} // namespace op_utils

#endif // BOX_CUT_H
