// Brings a tensor's part of each tile in, and makes a whole tile of it. What is broadcast is repeated in UB.
#ifndef STAGE_INPUT_H
#define STAGE_INPUT_H

#include "stage_arrange.h"
#include "stage_operand.h"

namespace op_stages {

// A block for each row of a tile, filled with the row's value. With no rows, it is a whole tile.
template <typename T>
struct RowValues {
    LocalTensor<T> values;
    uint32_t rows;
    uint32_t pitch; // of the tile
};

template <typename T, typename Value = typename Widened<T>::Type>
class Input : public Operand<T, 1> {
protected:
    using Operand<T, 1>::WORDS;
    using Operand<T, 1>::extents_;
    using Operand<T, 1>::own_;
    using Operand<T, 1>::pitch_;
    using Operand<T, 1>::stage_;
    using Operand<T, 1>::tiling_;
    static constexpr bool WIDENS = !IsSameType<T, Value>::value;
    static constexpr int32_t STEP = sizeof(Lane<T>) * WORDS; // from one element to the next, as Gather counts

public:
    __aicore__ inline void Init(GM_ADDR address, const OperandTiling& tiling, Stage& stage, TPipe& pipe)
    {
        this->Bind(address, tiling, stage);
#if __CCE_AICORE__ == 220
        if (tiling.streamed) {
            this->gm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }
#endif
        this->template InitOwn<Value>(pipe);
        if (tiling.ownLength > 0) {
            tile_ = own_.template Get<Value>();
        } else if (tiling.passage != Passage::ABSENT) {
            stage.WorkInQueue();
        }
        if (tiling.ownLength > 0 && tiling.passage == Passage::ABSENT) { // the formula computes with it all the same
            Duplicate(tile_.template ReinterpretCast<int32_t>(), 0, tiling.ownLength * sizeof(Value) / sizeof(int32_t));
            PipeBarrier<PIPE_V>();
        }
    }

    // Starts the copy, unless this pass does not need it or the tile before had the same part.
    template <typename Index = NoIndex>
    __aicore__ inline void Load(const Bytes& inputs, const Tile& tile, const Index& indices = Index())
    {
        fresh_ = tiling_->passage != Passage::ABSENT && !tile.idle && tile.Reached(tiling_->firstPass);
        if (fresh_ && tiling_->reused) {
            const int64_t origin = this->Origin(tile);
            const int64_t firstIndex = indices.Origin(tile, stage_->Tiling().rank);
            fresh_ = origin != origin_ || firstIndex != firstIndex_;
            origin_ = origin;
            firstIndex_ = firstIndex;
        }
        if (fresh_ && tiling_->passage != Passage::COUNT) {
            this->template Move<true>(this->Place(inputs), tile, indices);
        }
    }

    // The tile that the formula reads.
    __aicore__ inline LocalTensor<Value> Take(const Bytes& inputs, const Tile& tile)
    {
        if (tiling_->ownLength == 0) {
            return this->Place(inputs).template ReinterpretCast<Value>();
        }
        if (fresh_) {
            Fill(this->Place(inputs), tile);
        }
        return tile_;
    }

    // The same, for a formula that takes it through ByRows.
    __aicore__ inline RowValues<Value> TakeRows(const Bytes& inputs, const Tile& tile)
    {
        return {Take(inputs, tile), tiling_->inBlocks ? (tile.size[2] - 1) * extents_[1] + tile.size[1] : 0, pitch_};
    }

protected:
    // Up to three steps, through the scratch buffer: put the elements in order, widen them, and repeat them.
    __aicore__ inline void Fill(LocalTensor<T> part, const Tile& tile)
    {
        const uint32_t spans = tiling_->spans;
        const bool alongRows = !Has(spans, 0) && !tiling_->inBlocks;
        const bool repeats = alongRows || Spanned(1) < extents_[1] || Spanned(2) < extents_[2];
        const uint32_t count = ((this->Size(tile, 2) - 1) * Spanned(1) + this->Size(tile, 1)) * Width();
        Bytes scratch = stage_->Scratch();
        if (tiling_->passage != Passage::DIRECT) {
            const LocalTensor<T> ordered = Next<T>(scratch, WIDENS || repeats);
            Order(ordered, part, count, scratch, tile);
            part = ordered;
        } else if (!WIDENS && !repeats) {
            CopyBits(tile_.template ReinterpretCast<T>(), part, count);
        }
        Words values = part.template ReinterpretCast<int32_t>();
        if constexpr (WIDENS) {
            const LocalTensor<Value> wide = Next<Value>(scratch, repeats);
            Cast(wide, part, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            values = wide.template ReinterpretCast<int32_t>();
        }
        if (repeats) {
            const uint16_t width = tiling_->inBlocks ? 1 : static_cast<uint16_t>(pitch_ * sizeof(Value) / BLOCK_BYTES);
            Expand(tile_.template ReinterpretCast<int32_t>(), values, spans, width, extents_[1], extents_[2]);
        }
    }

    // Where a step leaves its result: in the tile, unless another step follows.
    template <typename Element>
    __aicore__ inline LocalTensor<Element> Next(Bytes& scratch, bool goesOn) const
    {
        if (!goesOn) {
            return tile_.template ReinterpretCast<Element>();
        }
        const LocalTensor<Element> result = scratch.ReinterpretCast<Element>();
        const uint32_t spill = tiling_->passage == Passage::TRANSPOSE ? 16 : 0;
        const uint32_t bytes = (Spanned(1) * Spanned(2) + spill) * Width() * sizeof(Element);
        scratch = scratch[DivideUp(bytes, BLOCK_BYTES) * BLOCK_BYTES];
        return result;
    }

    __aicore__ inline void Order(LocalTensor<T> y, LocalTensor<T> copied, uint32_t count, Bytes scratch,
        const Tile& tile)
    {
        const int32_t* from = tiling_->ubStrides;
        const uint32_t sizes[TILE_DIMS] = {Width(), Spanned(1), Spanned(2)};
        if (tiling_->passage == Passage::COUNT) {
            const int64_t along = Has(tiling_->spans, 0) ? this->Stride(0) : 0;
            const int64_t steps[TILE_DIMS] = {along, this->Stride(1), this->Stride(2)};
            Ramp<1>(y.template ReinterpretCast<int32_t>(), this->Origin(tile), sizes, steps);
        } else if (tiling_->passage == Passage::TRANSPOSE) {
            const ByTransposing turn = {this->Size(tile, 0), this->Size(tile, 1), this->Size(tile, 2),
                static_cast<uint16_t>(pitch_), pitch_ * sizes[1], static_cast<uint32_t>(from[0]),
                static_cast<uint32_t>(from[2])};
            OnLanes(y, count, copied, tiling_->copiedLength, scratch, turn);
        } else {
            const ByTable pick = {Table(tile, sizes).template ReinterpretCast<uint32_t>(), count * WORDS};
            OnLanes(y, count, copied, tiling_->copiedLength, scratch, pick);
        }
    }

    // The byte offset of each element among those copied. Padding gets any that lies among them.
    __aicore__ inline Words Table(const Tile& tile, const uint32_t (&sizes)[TILE_DIMS])
    {
        const Words table = this->table_;
        if (lead_ != this->Lead(tile)) {
            lead_ = this->Lead(tile);
            const int32_t* from = tiling_->ubStrides;
            const int64_t steps[TILE_DIMS] = {from[0] * STEP, from[1] * STEP, from[2] * STEP};
            const int32_t length = static_cast<int32_t>(tiling_->tableLength);
            Ramp<WORDS>(table, lead_ * STEP, sizes, steps);
            Maxs(table, table, 0, length);
            PipeBarrier<PIPE_V>();
            Mins(table, table, static_cast<int32_t>(tiling_->copiedLength * STEP - sizeof(Lane<T>)), length);
            PipeBarrier<PIPE_V>();
        }
        return table;
    }

    // The rows or planes of its part of a whole tile.
    __aicore__ inline uint32_t Spanned(uint32_t k) const
    {
        return Has(tiling_->spans, k) ? extents_[k] : 1;
    }

    // Of a row of that part: one block where it has a single value.
    __aicore__ inline uint32_t Width() const
    {
        return Has(tiling_->spans, 0) ? pitch_ : BLOCK_BYTES / sizeof(Value);
    }

    LocalTensor<Value> tile_;
    int64_t origin_ = -1; // of the part that `tile_` holds
    int64_t firstIndex_ = -1;
    int32_t lead_ = -1; // that the table is for
    bool fresh_;
};

} // namespace op_stages

#endif // STAGE_INPUT_H
