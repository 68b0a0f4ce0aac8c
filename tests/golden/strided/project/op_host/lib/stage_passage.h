// Chooses how a tensor's part of a tile is copied, and what UB that takes.
#ifndef STAGE_PASSAGE_H
#define STAGE_PASSAGE_H

#include "stage_space.h"

namespace op_utils {

constexpr uint64_t UB_BLOCK_BYTES = 32;
constexpr uint64_t MAX_GAP_BYTES = 96; // that a burst reads past, since a new one would cost as much as 128
constexpr uint64_t MAX_BURST_COUNT = 4095;
constexpr uint64_t MAX_TABLE_SCRATCH_BYTES = 16384;
constexpr uint64_t LEAST_ROW_BY_BLOCK = 256; // shorter rows leave too many lanes idle, or take too many calls

// One dim of a tensor's part of a tile.
struct PartDim {
    uint64_t extent; // 1 where the tensor does not change along it
    int64_t stride;
    bool indexed;
    uint64_t inTile; // its stride in UB, once the elements are in order
};

class Passages {
public:
    Passages(const StageSpace& space, const StageTiling& cut, size_t number) : operand_(space.operands[number])
    {
        const bool ofPlanes = operand_.Has(RESULTS) && space.dims[0].reduced;
        length_ = operand_.Has(RESULTS) ? cut.resultLength : cut.tileLength;
        const uint64_t width = ofPlanes ? length_ : cut.pitch;
        uint64_t inTile = 1;
        for (uint32_t k = 0; k < TILE_DIMS; ++k) {
            const uint32_t own = ofPlanes ? TILE_DIMS - 1 - k : k;
            const Factor along = space.dims[own].strides[number];
            const uint64_t extent = operand_.Has(RESULTS) && space.dims[own].reduced ? 1 : cut.extents[own];
            const bool indexed = along.indexStride != 0 && !operand_.looksUp;
            const bool spans = extent > 1 && (along.stride != 0 || indexed);
            const uint64_t whole = k > 0 ? extent : width;
            part_[k] = {spans ? extent : 1, along.stride, indexed, inTile};
            repeats_ = repeats_ || (!spans && whole > 1);
            const uint64_t single = k > 0 ? 1 : UB_BLOCK_BYTES / operand_.valueSize;
            inTile *= spans || operand_.isOutput ? whole : single;
        }
        const Access& access = operand_.access;
        part_[TILE_DIMS] = {operand_.pieces, access.pieceStride, false, length_};
        if (operand_.looksUp && access.axisStride != 0) {
            part_[TILE_DIMS] = {static_cast<uint64_t>(access.axisLength), access.axisStride, false, 0};
        }
        orderedLength_ = inTile;
        pitch_ = cut.pitch;
        transposes_ = space.transposes;
    }

    // Fills in the passage, the copies and the lengths. Gives the bytes of scratch that it needs.
    uint64_t Choose(OperandTiling& tiling) const
    {
        if (!operand_.access.present) {
            const bool computed = operand_.isOutput ? !Borrows() : operand_.Has(ZERO_IF_ABSENT);
            tiling.ownLength = static_cast<uint32_t>(computed ? part_[TILE_DIMS].extent * length_ : 0);
            return 0;
        }
        const PartDim& columns = part_[0];
        const bool inLine = columns.extent > 1 ? columns.stride == 1 && !columns.indexed : operand_.isOutput;
        OperandTiling direct = tiling;
        OperandTiling gathered = tiling;
        const uint64_t directRun = inLine ? Directly(direct) : 0;
        const uint64_t gatheredRun = ByGather(gathered);
        if (operand_.Has(ARANGE)) {
            tiling.passage = Passage::COUNT;
        } else if (operand_.looksUp) {
            tiling = gathered;
            tiling.passage = Passage::LOOKUP;
        } else if (inLine && (directRun >= NARROW || gatheredRun < 4 * directRun)) {
            tiling = direct;
        } else if (CanTranspose()) {
            ByTransposing(tiling);
        } else {
            tiling = gathered;
        }
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            tiling.spans |= part_[k].extent > 1 ? 1U << k : 0;
        }
        ChooseBursts(tiling);
        tiling.pieceStride = part_[TILE_DIMS].stride;
        if (operand_.isOutput) {
            return OutputBuffers(tiling);
        }
        return operand_.looksUp ? LookupBuffers(tiling) : InputBuffers(tiling);
    }

    // Of its part of a tile.
    uint64_t Bytes() const
    {
        return part_[0].extent * part_[1].extent * part_[2].extent * operand_.size;
    }

private:
    bool Borrows() const
    {
        return operand_.Has(BORROWS) && operand_.valueSize != operand_.size;
    }

    // Each of these two gives the elements of a burst.
    uint64_t Directly(OperandTiling& tiling) const
    {
        uint64_t run = 1;
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            const PartDim& dim = part_[k];
            tiling.ubStrides[k] = dim.extent > 1 ? static_cast<int32_t>(dim.inTile) : 0;
            if (dim.extent > 1 && !dim.indexed && dim.stride == static_cast<int64_t>(run) && dim.inTile == run) {
                tiling.runDims |= 1U << k;
                run *= dim.extent;
            }
        }
        tiling.passage = Passage::DIRECT;
        tiling.copiedLength = static_cast<uint32_t>(orderedLength_);
        return run;
    }

    // The part is copied as it lies in GM, with each burst starting on a block.
    uint64_t ByGather(OperandTiling& tiling) const
    {
        uint32_t order[PART_DIMS] = {0, 1, 2, 3};
        const auto distance = [this](uint32_t k) { return part_[k].indexed ? INT64_MAX : std::abs(part_[k].stride); };
        std::stable_sort(order, order + PART_DIMS, [&](uint32_t a, uint32_t b) { return distance(a) < distance(b); });
        const uint64_t block = UB_BLOCK_BYTES / operand_.size;
        const bool isWritten = operand_.isOutput || operand_.Has(UPDATED);
        const int64_t widestGap = isWritten ? 0 : static_cast<int64_t>(MAX_GAP_BYTES / operand_.size);
        uint64_t run = 1;
        uint64_t length = 1;
        bool unbroken = true;
        for (const uint32_t k : order) {
            if (part_[k].extent == 1) {
                continue;
            }
            unbroken = unbroken && distance(k) - static_cast<int64_t>(length) <= widestGap;
            if (unbroken) {
                tiling.runDims |= 1U << k;
                tiling.ubStrides[k] = static_cast<int32_t>(part_[k].stride);
                length += (part_[k].extent - 1) * distance(k);
                run *= part_[k].extent;
            } else {
                tiling.ubStrides[k] = static_cast<int32_t>(RoundUp(length, block));
                length = RoundUp(length, block) * part_[k].extent;
            }
        }
        tiling.passage = Passage::GATHER;
        tiling.copiedLength = static_cast<uint32_t>(RoundUp(length, std::max<uint64_t>(block, 8)));
        return run;
    }

    bool CanTranspose() const
    {
        const bool lies = part_[1].stride == 1 && !part_[1].indexed && part_[0].extent > 1 && part_[1].extent > 1;
        return transposes_ && lies && !operand_.isOutput && operand_.size <= 4;
    }

    // Columns an odd number of blocks apart lie in different banks.
    void ByTransposing(OperandTiling& tiling) const
    {
        const uint64_t block = UB_BLOCK_BYTES / operand_.size;
        const uint64_t pitch = (CeilDiv(part_[1].extent, block) | 1) * block;
        const uint64_t plane = RoundUp(part_[0].extent, TRANSPOSE_SIDE) * pitch;
        tiling.passage = Passage::TRANSPOSE;
        tiling.runDims = 1U << 1;
        tiling.ubStrides[0] = static_cast<int32_t>(pitch);
        tiling.ubStrides[1] = 1;
        tiling.ubStrides[2] = static_cast<int32_t>(plane);
        tiling.copiedLength = static_cast<uint32_t>(plane * part_[2].extent);
    }

    // The longest dim along which one call can repeat its burst: forwards, and not by indices.
    void ChooseBursts(OperandTiling& tiling) const
    {
        int64_t run = 1;
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            if ((tiling.runDims >> k & 1) != 0) {
                run += static_cast<int64_t>(part_[k].extent - 1) * std::abs(part_[k].stride);
            }
        }
        uint64_t most = 1;
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            const PartDim& dim = part_[k];
            const bool steps = (tiling.runDims >> k & 1) == 0 && !dim.indexed && dim.stride >= run;
            const bool fitsCall = dim.stride * operand_.size <= UINT32_MAX && dim.extent <= MAX_BURST_COUNT;
            if (steps && fitsCall && most < dim.extent) {
                most = dim.extent;
                tiling.burstDim = static_cast<uint8_t>(1U << k);
            }
        }
        // Past L2, a burst that is short and ends within a line of 128 bytes has that line read twice.
        tiling.streamed = tiling.streamed && (run * operand_.size >= 512 || run * operand_.size % 128 == 0);
    }

    uint64_t InputBuffers(OperandTiling& tiling) const
    {
        const bool widens = operand_.valueSize != operand_.size;
        const bool orders = tiling.passage != Passage::DIRECT;
        if (!orders && !widens && !repeats_ && !tiling.reused) {
            tiling.copiedLength = static_cast<uint32_t>(length_);
            return 0;
        }
        const uint64_t spill = tiling.passage == Passage::TRANSPOSE ? TRANSPOSE_SIDE * part_[1].inTile : 0;
        const uint64_t ordered = RoundUp(orderedLength_ + spill, UB_BLOCK_BYTES);
        tiling.inBlocks = operand_.Has(BY_ROWS) && part_[0].extent == 1 && pitch_ >= LEAST_ROW_BY_BLOCK;
        tiling.ownLength = static_cast<uint32_t>(tiling.inBlocks ? CeilDiv(length_, pitch_) * 8 : length_ + spill);
        tiling.tableLength = static_cast<uint32_t>(tiling.passage == Passage::GATHER ? orderedLength_ * Words() : 0);
        const uint64_t asHalves = orders && operand_.size == 1 ? 2 * (tiling.copiedLength + ordered) : 0;
        const uint64_t inOrder = orders && (widens || repeats_) ? ordered * operand_.size : 0;
        return inOrder + (widens && repeats_ ? ordered * sizeof(float) : asHalves);
    }

    // The scratch has an offset for each element, and as much again or the halves that bytes are gathered as.
    uint64_t LookupBuffers(OperandTiling& tiling) const
    {
        tiling.ownLength = tiling.tableLength = static_cast<uint32_t>(length_);
        const uint64_t asHalves = operand_.size == 1 ? 2 * (tiling.copiedLength + length_) : 0;
        return length_ * sizeof(int32_t) + std::max(length_ * sizeof(int32_t), asHalves);
    }

    uint64_t OutputBuffers(OperandTiling& tiling) const
    {
        const bool narrows = operand_.valueSize != operand_.size;
        const uint64_t tiles = part_[TILE_DIMS].extent * length_;
        if (tiling.passage == Passage::DIRECT) {
            tiling.copiedLength = static_cast<uint32_t>(tiles);
            tiling.ownLength = static_cast<uint32_t>(narrows && !Borrows() ? tiles : 0);
            return 0;
        }
        tiling.ownLength = static_cast<uint32_t>(Borrows() ? 0 : tiles);
        tiling.tableLength = static_cast<uint32_t>(tiling.copiedLength * Words());
        const uint64_t narrowed = narrows ? 2 * tiles : 0;
        const uint64_t forValues = operand_.size == 1 ? 2 * (tiles + tiling.copiedLength) : narrowed;
        return std::max(forValues, std::min<uint64_t>(2 * tiling.tableLength * sizeof(float), MAX_TABLE_SCRATCH_BYTES));
    }

    uint64_t Words() const
    {
        return CeilDiv(operand_.size, 4);
    }

    const StageOperand& operand_;
    PartDim part_[PART_DIMS];
    uint64_t length_; // of its tile
    uint64_t pitch_;
    uint64_t orderedLength_; // of its part, once the elements are in order
    bool repeats_ = false; // its part is smaller than its tile
    bool transposes_;
};

// So that the buffers after it start in the same banks.
inline uint32_t WholeBankRows(uint64_t bytes)
{
    return static_cast<uint32_t>(RoundUp(bytes, BANK_ROW_BYTES));
}

// Gives each operand its passage and its place in a queue. Gives the bytes that those and the scratch take of UB.
inline uint64_t PlaceOperands(const StageSpace& space, StageTiling& stage, std::vector<OperandTiling>& operands,
    uint64_t scratch)
{
    uint64_t bytes = 0;
    uint64_t queues[2] = {};
    uint32_t* const queueBytes[2] = {&stage.inputBytes, &stage.outputBytes};
    for (size_t i = 0; i < operands.size(); ++i) {
        const StageOperand& operand = space.operands[i];
        OperandTiling& tiling = operands[i];
        uint64_t& queue = queues[operand.isOutput];
        scratch = std::max(scratch, Passages(space, stage, i).Choose(tiling));
        tiling.start = tiling.copiedLength > 0 ? static_cast<uint32_t>(queue) : 0;
        queue += RoundUp(tiling.copiedLength * operand.size, UB_BLOCK_BYTES);
        *queueBytes[operand.isOutput] = WholeBankRows(std::max(queue, UB_BLOCK_BYTES));
        bytes += WholeBankRows(tiling.tableLength * sizeof(int32_t) + tiling.ownLength * operand.valueSize);
    }
    stage.scratchBytes = WholeBankRows(std::max(scratch, UB_BLOCK_BYTES));
    bytes += uint64_t{stage.buffers} * (stage.inputBytes + stage.outputBytes);
    return bytes + stage.scratchBytes + BANK_ROW_BYTES / 2;
}

// Writes the passages into the tiling data, with each operand's offset and strides.
inline void SaveOperands(const StageSpace& space, const std::vector<OperandTiling>& placed)
{
    for (size_t i = 0; i < placed.size(); ++i) {
        const StageOperand& operand = space.operands[i];
        OperandTiling& tiling = *operand.tiling = placed[i];
        IndexTiling indices = {OperandTiling(), operand.access.axisLength, operand.access.axisStride};
        tiling.offset = operand.access.offset;
        indices.own.offset = operand.access.indexOffset;
        tiling.firstPass = static_cast<uint8_t>(operand.firstPass);
        tiling.isResult = operand.Has(RESULTS);
        for (size_t k = 0; k < space.dims.size(); ++k) {
            tiling.strides[k] = space.dims[k].strides[i].stride;
            indices.own.strides[k] = space.dims[k].strides[i].indexStride;
        }
        if (operand.indices != nullptr) {
            *operand.indices = indices;
        }
    }
}

} // namespace op_utils

#endif // STAGE_PASSAGE_H
