// An input that is gathered. Each of its rows is copied from where its index points. Single elements are looked up in
// UB instead, where the axis that the indices count along fits there.
//
// A negative index counts from the end. One that is still out of range is clamped, so none leaves its tensor.
#ifndef STAGE_INDEX_H
#define STAGE_INDEX_H

#include "stage_input.h"

namespace op_stages {

// Scalar code reads them, one for each copy.
template <typename I>
struct Indices {
    // Of the tile's first index.
    __aicore__ inline int64_t Origin(const Tile& tile, uint32_t rank) const
    {
        int64_t origin = tiling->own.offset;
        for (uint32_t k = 0; k < rank; ++k) {
            origin += static_cast<int64_t>(tile.origin[k]) * Stride(k);
        }
        return origin;
    }

    __aicore__ inline int64_t Stride(uint32_t k) const
    {
        return tiling->own.strides[k];
    }

    __aicore__ inline int64_t Offset(int64_t place) const
    {
        const int64_t length = tiling->axisLength;
        int64_t index = gm.GetValue(place);
        index += index < 0 ? length : 0;
        index = index < length ? index : length - 1;
        return (index < 0 ? 0 : index) * tiling->axisStride;
    }

    const IndexTiling* tiling;
    GlobalTensor<I> gm;
};

// The same on a whole tile. int64 is clamped in float, which keeps the order and is exact on an axis that fits UB.
template <typename I>
__aicore__ inline void BringInRange(Words y, LocalTensor<I> indices, int32_t length, Words spare, uint32_t count)
{
    if constexpr (sizeof(I) == 8) {
        const LocalTensor<float> rough = spare.ReinterpretCast<float>();
        Cast(rough, indices, RoundMode::CAST_RINT, count);
        PipeBarrier<PIPE_V>();
        Maxs(rough, rough, static_cast<float>(-length), count);
        PipeBarrier<PIPE_V>();
        Mins(rough, rough, static_cast<float>(length - 1), count);
        PipeBarrier<PIPE_V>();
        Cast(y, rough, RoundMode::CAST_RINT, count);
    } else {
        Maxs(y, indices, -length, count);
        PipeBarrier<PIPE_V>();
        Mins(y, y, length - 1, count);
    }
    PipeBarrier<PIPE_V>();
    ShiftRight(spare, y, 31, count); // -1 where it is negative
    PipeBarrier<PIPE_V>();
    Muls(spare, spare, length, count);
    PipeBarrier<PIPE_V>();
    Sub(y, y, spare, count);
    PipeBarrier<PIPE_V>();
}

// Padding has no index, so rows that are padded take a call each.
struct ByOffsets {
    template <typename T>
    __aicore__ inline void Run(const LocalTensor<T>& y, const LocalTensor<T>& x) const
    {
        const uint32_t rows = tile.size[0] == pitch ? tile.size[1] : 1; // of one call
        const uint32_t planes = tile.size[0] == pitch && rows == planeRows ? tile.size[2] : 1;
        for (uint32_t plane = 0; plane < tile.size[2]; plane += planes) {
            for (uint32_t row = 0; row < tile.size[1]; row += rows) {
                const uint32_t start = (plane * planeRows + row) * pitch;
                Gather(y[start], x, offsets[start], 0, planes * rows * tile.size[0]);
            }
        }
    }

    LocalTensor<uint32_t> offsets;
    const Tile& tile;
    uint32_t pitch;
    uint32_t planeRows;
};

template <typename T, typename I, typename Value = typename Widened<T>::Type>
class Gathered : Input<T, Value> {
    using Base = Input<T, Value>;
    using Base::extents_;
    using Base::pitch_;
    using Base::tile_;
    using Base::tiling_;

public:
    __aicore__ inline void Init(GM_ADDR address, const OperandTiling& tiling, GM_ADDR indices,
        const IndexTiling& indexTiling, Stage& stage, TPipe& pipe)
    {
        Base::Init(address, tiling, stage, pipe);
        indices_.tiling = &indexTiling;
        indices_.gm.SetGlobalBuffer(reinterpret_cast<__gm__ I*>(indices));
        if (tiling.passage == Passage::LOOKUP) {
            indexTile_.Init(indices, indexTiling.own, stage, pipe);
            extents_[TILE_DIMS] = static_cast<uint32_t>(indexTiling.axisLength);
        }
    }

    __aicore__ inline void Load(const Bytes& inputs, const Tile& tile)
    {
        if (tiling_->passage == Passage::LOOKUP) {
            indexTile_.Load(inputs, tile);
            Base::Load(inputs, tile);
        } else {
            Base::Load(inputs, tile, indices_);
        }
    }

    __aicore__ inline LocalTensor<Value> Take(const Bytes& inputs, const Tile& tile)
    {
        if (tiling_->passage != Passage::LOOKUP) {
            return Base::Take(inputs, tile);
        }
        if constexpr (sizeof(T) <= 4 && sizeof(I) >= 4) {
            if (this->fresh_) {
                LookUp(this->Place(inputs), indexTile_.Take(inputs, tile), tile);
            }
        }
        return tile_;
    }

private:
    // The table has each element's offset for an index of 0.
    __aicore__ inline void LookUp(const LocalTensor<T>& copied, const LocalTensor<I>& indices, const Tile& tile)
    {
        const Bytes scratch = this->stage_->Scratch();
        const Bytes spare = scratch[this->length_ * sizeof(int32_t)];
        const Words offsets = scratch.ReinterpretCast<int32_t>();
        const int32_t length = static_cast<int32_t>(extents_[TILE_DIMS]);
        BringInRange(offsets, indices, length, spare.ReinterpretCast<int32_t>(), tile.count);
        Muls(offsets, offsets, tiling_->ubStrides[TILE_DIMS] * Base::STEP, tile.count);
        PipeBarrier<PIPE_V>();
        Add(offsets, offsets, this->Table(tile, {pitch_, extents_[1], extents_[2]}), tile.count);
        PipeBarrier<PIPE_V>();
        const ByOffsets pick = {offsets.ReinterpretCast<uint32_t>(), tile, pitch_, extents_[1]};
        const LocalTensor<T> picked = Base::WIDENS ? spare.ReinterpretCast<T>() : tile_.template ReinterpretCast<T>();
        OnLanes(picked, tile.count, copied, tiling_->copiedLength, spare, pick);
        if constexpr (Base::WIDENS) {
            Cast(tile_, picked, RoundMode::CAST_NONE, tile.count);
            PipeBarrier<PIPE_V>();
        }
    }

    Indices<I> indices_;
    Input<I> indexTile_;
};

} // namespace op_stages

#endif // STAGE_INDEX_H
