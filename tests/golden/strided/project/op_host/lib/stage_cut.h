// Cuts the space of a stage into the largest tiles that fit UB, and shares them out evenly among the cores.
#ifndef STAGE_CUT_H
#define STAGE_CUT_H

#include "stage_passage.h"

namespace op_utils {

constexpr uint64_t LONGEST_TILE = 16256; // a call takes fewer than 256 repeats
constexpr uint64_t MAX_PLANE_RESULTS = 248;
constexpr uint64_t LEAST_COLUMNS = 128; // of a tile that has only some of them, so that its bursts stay long
constexpr uint64_t LEAST_COPY_BYTES = 128; // a copy of one element costs what one of these does
constexpr uint64_t SHARING_LENGTH = 16384; // exchanging a group's totals takes as long as this many elements

// What a stage's formula asks for.
struct StageNeeds {
    uint32_t passes;
    uint64_t elementBytes; // of its work buffers, for each element of a tile
    uint64_t resultBytes; // and for each result
    uint64_t weight; // by which a long formula makes a shorter share worth a core
};

struct StageChip {
    uint64_t cores;
    uint64_t ubBytes;
    uint64_t l2Bytes;
    uint64_t minCoreLength;
};

class StageCut {
public:
    StageCut(const StageSpace& space, const StageNeeds& needs, const StageChip& chip, uint32_t buffers)
        : space_(space), needs_(needs), chip_(chip)
    {
        work_ = space.Count(false) * std::max<uint64_t>(space.Count(true), 1);
        uint64_t weight = needs.weight;
        for (size_t i = 0; i < space.operands.size(); ++i) {
            weight = space.PicksElements(i) && !space.operands[i].looksUp ? LEAST_COPY_BYTES : weight;
        }
        cores_ = std::min(std::max<uint64_t>(work_ / (chip.minCoreLength / weight), 1), chip.cores);
        stage.rank = static_cast<uint32_t>(space.dims.size());
        stage.buffers = buffers;
        stage.reducedCount = static_cast<float>(space.Count(true));
        for (uint32_t k = 0; k < stage.rank; ++k) {
            stage.dims[k] = space.dims[k].size;
            stage.reducedDims |= space.dims[k].reduced ? 1U << k : 0;
        }
        for (uint64_t capacity = LONGEST_TILE; capacity >= 2 * space.Unit() && !fits;) {
            SizeTile(capacity);
            ShareOut();
            const uint64_t bytes = LayOut();
            fits = bytes <= chip.ubBytes;
            capacity = std::min<uint64_t>(capacity, stage.tileLength);
            const uint64_t scaled = std::max(capacity * chip.ubBytes / bytes, capacity / 4);
            capacity = std::min(scaled, capacity - CeilDiv(capacity, 32));
        }
    }

    // Whether the lookups copy no more than a copy for each element would cost.
    bool LookupsPay() const
    {
        const uint64_t most = LEAST_COPY_BYTES * stage.extents[0] * stage.extents[1] * stage.extents[2];
        bool pay = fits;
        for (size_t i = 0; pay && i < operands.size(); ++i) {
            pay = !space_.operands[i].looksUp || operands[i].copiedLength * space_.operands[i].size <= most;
        }
        return pay;
    }

    StageTiling stage = {};
    std::vector<OperandTiling> operands;
    bool fits = false;

private:
    uint64_t Size(uint32_t k) const
    {
        return std::max<uint64_t>(stage.dims[k], 1);
    }

    uint64_t TilesAlong(uint32_t k) const
    {
        return k < TILE_DIMS ? CeilDiv(Size(k), stage.extents[k]) : Size(k);
    }

    uint64_t Tiles(bool reduced) const
    {
        uint64_t tiles = 1;
        for (uint32_t k = 0; k < stage.rank; ++k) {
            tiles *= space_.dims[k].reduced == reduced ? TilesAlong(k) : 1;
        }
        return tiles;
    }

    // Rows an odd number of blocks apart lie in different banks, which is what TransDataTo5HD needs.
    uint64_t Pitch(uint64_t columns) const
    {
        const uint64_t unit = space_.transposes ? std::max(space_.Unit(), TRANSPOSE_SIDE) : space_.Unit();
        return (CeilDiv(columns, unit) | (space_.transposes ? 1 : 0)) * unit;
    }

    bool IsInBursts(uint32_t k) const
    {
        return k == 0 || (k == 1 && space_.transposes);
    }

    // Of a tile along a dim that it has only a part of: whole multiples keep its copies aligned.
    uint64_t Grain(uint32_t k, uint64_t extent) const
    {
        if (extent >= 64 && IsInBursts(k)) {
            return extent >= 2048 ? 256 : 64;
        }
        return k == 0 ? space_.Unit() : 1;
    }

    // Equal tiles along a dim, of at most this extent. A lookup copies about two tiles' worth, or as little as it can.
    void SetExtent(uint32_t k, uint64_t most)
    {
        for (size_t i = 0; i < space_.operands.size(); ++i) {
            if (space_.operands[i].looksUp && space_.dims[k].strides[i].stride != 0) {
                uint64_t copied = static_cast<uint64_t>(space_.operands[i].access.axisLength);
                for (uint32_t j = 0; j < TILE_DIMS; ++j) {
                    copied *= space_.dims[j].strides[i].stride != 0 ? stage.extents[j] : 1;
                }
                most = std::min(most, std::max(2 * capacity_ / copied, k == 0 ? space_.Unit() : 1));
            }
        }
        const uint64_t grain = Grain(k, most);
        const uint64_t tiles = Size(k) <= most ? 1 : CeilDiv(Size(k), std::max(most / grain * grain, grain));
        stage.extents[k] = static_cast<uint32_t>(std::min(RoundUp(CeilDiv(Size(k), tiles), grain), Size(k)));
    }

    // The columns take all that the rows and planes can spare. A plane is whole, unless it holds results.
    void SizeTile(uint64_t capacity)
    {
        const SpaceDim &rows = space_.dims[1], &planes = space_.dims[2];
        capacity_ = capacity;
        std::fill_n(stage.extents, TILE_DIMS, 1);
        uint64_t lines = (rows.narrow ? Size(1) : 1) * (planes.narrow ? Size(2) : 1);
        if (space_.transposes) {
            const uint64_t side = capacity >= 8192 ? 128 : 64;
            lines = std::max(lines, std::min(Size(1), capacity >= 2048 ? side : TRANSPOSE_SIDE));
        }
        if (planes.reduced) {
            lines = std::max(lines, std::min(Size(2) * (rows.reduced ? Size(1) : 1), capacity / LEAST_COLUMNS));
        }
        SetExtent(0, std::max(capacity / lines / space_.Unit(), uint64_t{1}) * space_.Unit());
        lines = std::max<uint64_t>(capacity / Pitch(stage.extents[0]), 1);
        if (planes.reduced && !rows.reduced) {
            SetExtent(2, std::max<uint64_t>(lines / (rows.narrow ? Size(1) : 1), 1));
            SetExtent(1, lines / stage.extents[2]);
            return;
        }
        SetExtent(1, space_.dims[0].reduced && TilesAlong(0) > 1 ? 1 : lines);
        lines = TilesAlong(1) > 1 ? 1 : lines / stage.extents[1];
        SetExtent(2, space_.dims[0].reduced ? std::min(lines, MAX_PLANE_RESULTS) : lines);
    }

    // Cuts the reduced dims or the others finer, from the planes inwards, towards this many tiles.
    void CutFiner(bool reduced, uint64_t wanted)
    {
        for (uint32_t k = TILE_DIMS; k-- > 0;) {
            if (space_.dims[k].reduced != reduced || space_.dims[k].narrow || stage.extents[k] == 1) {
                continue;
            }
            const uint64_t leastLines = IsInBursts(k) ? 64 : 1;
            const uint64_t least = k == 0 ? LEAST_COLUMNS : leastLines;
            const uint64_t tiles = std::min(wanted / (Tiles(reduced) / TilesAlong(k)), Size(k) / least);
            const bool staysDense = k == 2 || stage.extents[2] == 1 || (!reduced && (space_.dims[2].reduced || k == 0));
            if (tiles > TilesAlong(k) && staysDense && !(reduced && k == 0 && stage.extents[1] > 1)) {
                const uint64_t extent = CeilDiv(Size(k), tiles);
                const uint64_t aligned = RoundUp(extent, Grain(k, extent));
                stage.extents[k] = static_cast<uint32_t>(std::min<uint64_t>(aligned, stage.extents[k]));
            }
            if (stage.extents[k] > 1) {
                return;
            }
        }
    }

    // Cores share each group where at least half of them would else be idle. Larger teams take several groups in turn,
    // where that evens out enough work to pay for it.
    uint64_t Members() const
    {
        const auto length = [this](uint64_t members) {
            const uint64_t share = work_ / stage.groups / members + (members > 1 ? SHARING_LENGTH : 0);
            const uint64_t passes = space_.scans && members > 1 ? needs_.passes : 1; // on one core a scan takes one
            return CeilDiv(stage.groups, cores_ / members) * share * passes;
        };
        uint64_t best = std::max<uint64_t>(cores_ / stage.groups, 1);
        best = space_.scans && length(1) <= length(best) ? 1 : best;
        for (uint64_t members = best + 1; members <= std::min(cores_, Tiles(true)); ++members) {
            best = length(members) < length(best) ? members : best;
        }
        return best;
    }

    // Each core gets as many tiles, and two if its share is large, so that copying and computing overlap.
    void ShareOut()
    {
        const uint64_t least = work_ / cores_ >= 2 * chip_.minCoreLength && stage.buffers == 2 ? 2 : 1;
        CutFiner(false, std::max(CeilDiv(Tiles(false), cores_), Tiles(true) > 1 ? 1 : least) * cores_);
        stage.groups = Tiles(false);
        uint64_t members = space_.reduces ? Members() : 1;
        CutFiner(true, RoundUp(Tiles(true), members));
        stage.parts = Tiles(true);
        members = std::min(members, stage.parts);
        stage.members = static_cast<uint32_t>(members);
        stage.passes = space_.scans && members == 1 ? 1 : needs_.passes;
        stage.cores = static_cast<uint32_t>(std::min(stage.groups, cores_ / members) * members);
    }

    // Reduced dims move fastest. Next come those along which the least has to be loaded afresh.
    void OrderDims()
    {
        uint64_t reloaded[MAX_STAGE_DIMS] = {};
        for (uint32_t k = 0; k < stage.rank; ++k) {
            for (size_t i = 0; i < space_.operands.size(); ++i) {
                if (space_.operands[i].Has(REPEATED) && Changes(i, k)) {
                    reloaded[k] += Passages(space_, stage, i).Bytes();
                }
            }
            reloaded[k] = space_.dims[k].reduced ? 0 : reloaded[k] + 1;
            stage.order[k] = static_cast<uint8_t>(k);
        }
        const auto reloadsLess = [&](uint8_t a, uint8_t b) { return reloaded[a] < reloaded[b]; };
        std::stable_sort(stage.order, stage.order + stage.rank, reloadsLess);
    }

    bool Changes(size_t operand, uint32_t k) const
    {
        return space_.dims[k].strides[operand].stride != 0 || space_.dims[k].strides[operand].indexStride != 0;
    }

    // Whether the next tile mostly needs the same part of it.
    bool IsReused(size_t operand) const
    {
        const uint8_t* end = stage.order + stage.rank;
        const uint8_t* fastest = std::find_if(stage.order, end, [this](uint8_t k) { return TilesAlong(k) > 1; });
        return space_.operands[operand].Has(REPEATED) && fastest != end && !Changes(operand, *fastest);
    }

    // The rows of a table count as read once where it has more of them than there are indices.
    bool IsReadOnce(size_t i) const
    {
        const StageOperand& operand = space_.operands[i];
        uint64_t indices = operand.indices ? 1 : 0;
        for (const SpaceDim& dim : space_.dims) {
            indices *= dim.strides[i].indexStride != 0 ? dim.size : 1;
        }
        const bool again = operand.Has(REPEATED) || indices > static_cast<uint64_t>(operand.access.axisLength);
        return operand.access.present && !operand.isOutput && !again;
    }

    // Places every buffer. Gives the bytes that they take of UB.
    uint64_t LayOut()
    {
        const uint64_t pitch = Pitch(stage.extents[0]);
        const uint64_t length = pitch * stage.extents[1] * stage.extents[2];
        const bool byRows = space_.dims[0].reduced;
        const uint64_t results = byRows ? stage.extents[2] : pitch * (space_.dims[1].reduced ? 1 : stage.extents[1]);
        stage.pitch = static_cast<uint32_t>(pitch);
        stage.tileLength = static_cast<uint32_t>(RoundUp(length, 128));
        stage.resultLength = static_cast<uint32_t>(space_.reduces ? RoundUp(results, 128) : 0);
        OrderDims();
        // Folding takes 64 lanes and a few more for each row, or half of the rows; sharing takes each member's totals.
        const uint64_t partials = byRows ? RoundUp(results, 8) * 74 : length / 2;
        const uint64_t folding = space_.reduces ? stage.resultLength + partials : 0;
        // A scan takes a whole tile instead, and its totals may be int64.
        const uint64_t totals = stage.members * stage.resultLength * (space_.scans ? 2 : 1);
        const uint64_t scratch = std::max<uint64_t>(space_.scans ? stage.tileLength : folding, totals) * sizeof(float);
        uint64_t elementBytes = 0;
        for (const StageOperand& operand : space_.operands) {
            if (operand.access.present && !operand.Has(REPEATED) && !operand.Has(RESULTS)) {
                elementBytes += operand.size * operand.pieces;
            }
        }
        const bool exceedsL2 = work_ > chip_.l2Bytes / std::max<uint64_t>(elementBytes, 1);
        const bool streams = exceedsL2 && (stage.passes == 1 || stage.parts == 1);
        operands.assign(space_.operands.size(), {});
        for (size_t i = 0; i < operands.size(); ++i) {
            operands[i].reused = space_.operands[i].access.present && IsReused(i);
            operands[i].streamed = streams && IsReadOnce(i);
        }
        const uint64_t work = stage.tileLength * needs_.elementBytes + stage.resultLength * needs_.resultBytes;
        return work + PlaceOperands(space_, stage, operands, scratch);
    }

    const StageSpace& space_;
    StageNeeds needs_;
    StageChip chip_;
    uint64_t work_;
    uint64_t cores_; // that are worth launching
    uint64_t capacity_ = 0; // of the tile that is being tried
};

} // namespace op_utils

#endif // STAGE_CUT_H
