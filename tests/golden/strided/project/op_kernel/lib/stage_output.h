// Takes what a formula has computed out to a tensor's part of each tile.
#ifndef STAGE_OUTPUT_H
#define STAGE_OUTPUT_H

#include "stage_arrange.h"
#include "stage_operand.h"

namespace op_stages {

// The equal pieces of a concat are one output with a tile for each, so narrow ones are woven together in UB.
template <typename T, uint32_t PIECES = 1, typename Value = typename Widened<T>::Type>
class Output : public Operand<T, PIECES> {
    using Operand<T, PIECES>::WORDS;
    using Operand<T, PIECES>::length_;
    using Operand<T, PIECES>::own_;
    using Operand<T, PIECES>::stage_;
    using Operand<T, PIECES>::tiling_;
    static constexpr bool NARROWS = !IsSameType<T, Value>::value;

public:
    __aicore__ inline void Init(GM_ADDR address, const OperandTiling& tiling, Stage& stage, TPipe& pipe)
    {
        this->Bind(address, tiling, stage);
        this->template InitOwn<Value>(pipe);
    }

    // The tile that the formula writes.
    __aicore__ inline LocalTensor<Value> Take(const Bytes& outputs, uint32_t piece = 0)
    {
        const bool inQueue = tiling_->ownLength == 0;
        tiles_ = inQueue ? this->Place(outputs).template ReinterpretCast<Value>() : own_.template Get<Value>();
        return tiles_[piece * length_];
    }

    // The same. A 16-bit float is computed in the tile of an input that the formula is done with by then.
    template <typename Spare>
    __aicore__ inline LocalTensor<Value> Take(const Bytes& outputs, const LocalTensor<Spare>& spare)
    {
        if constexpr (NARROWS) {
            return tiles_ = spare.template ReinterpretCast<Value>();
        } else {
            return Take(outputs);
        }
    }

    // Rounds it once, and puts it in the order of GM.
    __aicore__ inline void Put(const Bytes& outputs, const Tile& tile)
    {
        if (!Due(tile)) {
            return;
        }
        const bool gathers = tiling_->passage == Passage::GATHER;
        if (gathers && !tabulated_) {
            Tabulate();
        }
        const uint32_t count = (PIECES - 1) * length_ + (tiling_->isResult ? tile.results : tile.count);
        LocalTensor<T> values = tiles_.template ReinterpretCast<T>();
        if constexpr (NARROWS) {
            values = gathers ? stage_->Scratch().template ReinterpretCast<T>() : this->Place(outputs);
            Cast(values, tiles_, RoundMode::CAST_RINT, count);
            PipeBarrier<PIPE_V>();
        }
        if (gathers) {
            const ByTable weave = {Table(), tiling_->tableLength};
            OnLanes(this->Place(outputs), tiling_->copiedLength, values, PIECES * length_, stage_->Scratch(), weave);
        }
    }

    __aicore__ inline void Store(const Bytes& outputs, const Tile& tile)
    {
        if (Due(tile)) {
            this->template Move<false>(this->Place(outputs), tile, NoIndex());
        }
    }

private:
    // Each element is written once: when it is complete, and by the first of the tiles that compute it.
    __aicore__ inline bool Due(const Tile& tile) const
    {
        const StageTiling& cut = stage_->Tiling();
        bool due = tiling_->isResult ? tile.Reached(cut.passes) && tile.member == 0 : tile.Reached(cut.passes - 1);
        for (uint32_t k = 0; k < cut.rank; ++k) {
            const bool folded = tiling_->isResult && Has(cut.reducedDims, k);
            due = due && (tiling_->strides[k] != 0 || tile.origin[k] == 0 || folded);
        }
        return due && tiling_->passage != Passage::ABSENT && !tile.idle && !tile.trial;
    }

    // For each place in the queue, the byte offset of its element among the tiles. An element's words are one more dim.
    __aicore__ inline void Tabulate()
    {
        const uint32_t inTile[PART_DIMS] = {1, this->pitch_, this->pitch_ * this->extents_[1], length_};
        uint16_t extents[PART_DIMS + 1] = {WORDS};
        uint16_t to[PART_DIMS + 1] = {1};
        uint16_t from[PART_DIMS + 1] = {1};
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            extents[k + 1] = static_cast<uint16_t>(this->extents_[k]);
            to[k + 1] = static_cast<uint16_t>(WORDS * tiling_->ubStrides[k]);
            from[k + 1] = static_cast<uint16_t>(WORDS * inTile[k]);
        }
        const LocalTensor<float> scratch = stage_->Scratch().template ReinterpretCast<float>();
        box_gather::BuildTable(Table(), tiling_->tableLength, PART_DIMS + 1, extents, to, from, sizeof(Lane<T>),
            scratch, stage_->Tiling().scratchBytes / sizeof(float));
        tabulated_ = true;
    }

    __aicore__ inline LocalTensor<uint32_t> Table() const
    {
        return this->table_.template ReinterpretCast<uint32_t>();
    }

    LocalTensor<Value> tiles_;
    bool tabulated_ = false;
};

} // namespace op_stages

#endif // STAGE_OUTPUT_H
