// Copies a tensor's part of a tile between GM and a queue, in bursts that are as long as its strides allow.
#ifndef STAGE_OPERAND_H
#define STAGE_OPERAND_H

#include "stage_walk.h"

namespace op_stages {

// What a formula computes in: float for a 16-bit float, and else the element itself.
template <typename T>
struct Widened {
    using Type = typename Conditional<sizeof(T) == 2 && !IsSameType<T, int16_t>::value, float, T>::type;
};

// For a tensor that is not gathered.
struct NoIndex {
    __aicore__ inline int64_t Origin(const Tile&, uint32_t) const
    {
        return 0;
    }

    __aicore__ inline int64_t Stride(uint32_t) const
    {
        return 0;
    }

    __aicore__ inline int64_t Offset(int64_t) const
    {
        return 0;
    }
};

template <typename T, uint32_t PIECES>
class Operand {
protected:
    static constexpr uint32_t WORDS = sizeof(T) == 8 ? 2 : 1; // Gather moves at most 4 bytes at a time

    __aicore__ inline void Bind(GM_ADDR address, const OperandTiling& tiling, Stage& stage)
    {
        const StageTiling& cut = stage.Tiling();
        stage_ = &stage;
        tiling_ = &tiling;
        gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
        // The results of a tile lack its reduced dims. Those of whole planes lie side by side, as one row.
        const bool ofPlanes = tiling.isResult && Has(cut.reducedDims, 0);
        for (uint32_t k = 0; k < TILE_DIMS; ++k) {
            dims_[k] = ofPlanes ? TILE_DIMS - 1 - k : k;
            extents_[k] = tiling.isResult && Has(cut.reducedDims, dims_[k]) ? 1 : cut.extents[dims_[k]];
        }
        extents_[TILE_DIMS] = PIECES;
        length_ = tiling.isResult ? cut.resultLength : cut.tileLength;
        pitch_ = ofPlanes ? length_ : cut.pitch;
    }

    // Its own buffer has its tile, and then its table.
    template <typename Value>
    __aicore__ inline void InitOwn(TPipe& pipe)
    {
        const size_t tileBytes = tiling_->ownLength * sizeof(Value);
        const uint32_t bytes = static_cast<uint32_t>(tileBytes + tiling_->tableLength * sizeof(int32_t));
        if (bytes > 0) {
            pipe.InitBuffer(own_, DivideUp(bytes, BANK_ROW_BYTES) * BANK_ROW_BYTES);
            table_ = own_.template Get<Value>()[tiling_->ownLength].template ReinterpretCast<int32_t>();
        }
    }

    // Of its part of this tile: 1 along a dim that it does not span.
    __aicore__ inline uint32_t Size(const Tile& tile, uint32_t k) const
    {
        if (!Has(tiling_->spans, k)) {
            return 1;
        }
        return k < TILE_DIMS ? tile.size[dims_[k]] : extents_[k];
    }

    __aicore__ inline int64_t Stride(uint32_t k) const
    {
        return k < TILE_DIMS ? tiling_->strides[dims_[k]] : tiling_->pieceStride;
    }

    __aicore__ inline int64_t Origin(const Tile& tile) const
    {
        int64_t origin = tiling_->offset;
        for (uint32_t k = 0; k < stage_->Tiling().rank; ++k) {
            origin += static_cast<int64_t>(tile.origin[k]) * tiling_->strides[k];
        }
        return origin;
    }

    // How far the tile's first element lies into its burst, which a negative stride reads from the far end.
    __aicore__ inline int32_t Lead(const Tile& tile) const
    {
        int32_t lead = 0;
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            const bool backwards = Has(tiling_->runDims, k) && Stride(k) < 0;
            lead -= backwards ? static_cast<int32_t>(Size(tile, k) - 1) * tiling_->ubStrides[k] : 0;
        }
        return lead;
    }

    __aicore__ inline LocalTensor<T> Place(const Bytes& buffer) const
    {
        return buffer[tiling_->start].template ReinterpretCast<T>();
    }

    // One call covers a run of dims in each burst and one more dim with its bursts. Any others take a call each.
    template <bool IN, typename Index>
    __aicore__ inline void Move(const LocalTensor<T>& local, const Tile& tile, const Index& index)
    {
        const OperandTiling& own = *tiling_;
        uint32_t run = 1;
        uint32_t calls = 1;
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            const uint32_t step = own.ubStrides[k] < 0 ? -own.ubStrides[k] : own.ubStrides[k];
            run += Has(own.runDims, k) ? (Size(tile, k) - 1) * step : 0;
            calls *= Has(own.runDims | own.burstDim, k) ? 1 : Size(tile, k);
        }
        DataCopyExtParams bursts(1, run * sizeof(T), 0, 0, 0);
        for (uint32_t k = 0; k < PART_DIMS; ++k) {
            if (Has(own.burstDim, k)) {
                bursts.blockCount = static_cast<uint16_t>(Size(tile, k));
                (IN ? bursts.srcStride : bursts.dstStride) = static_cast<uint32_t>((Stride(k) - run) * sizeof(T));
                (IN ? bursts.dstStride : bursts.srcStride) = (own.ubStrides[k] - run) * sizeof(T) / BLOCK_BYTES;
            }
        }
        const int64_t origin = Origin(tile) - Lead(tile);
        const int64_t firstIndex = index.Origin(tile, stage_->Tiling().rank);
        for (uint32_t call = 0; call < calls; ++call) {
            int64_t inGm = origin;
            int64_t inIndices = firstIndex;
            uint32_t inUb = 0;
            for (uint32_t k = 0, rest = call; rest > 0; ++k) {
                if (!Has(own.runDims | own.burstDim, k)) {
                    const uint32_t place = rest % Size(tile, k);
                    inGm += place * Stride(k);
                    inIndices += k < TILE_DIMS ? place * index.Stride(dims_[k]) : 0;
                    inUb += place * own.ubStrides[k];
                    rest /= Size(tile, k);
                }
            }
            if constexpr (IN) {
                DataCopyPad(local[inUb], gm_[inGm + index.Offset(inIndices)], bursts, DataCopyPadExtParams<T>());
            } else {
                DataCopyPad(gm_[inGm], local[inUb], bursts);
            }
        }
    }

    Stage* stage_;
    const OperandTiling* tiling_;
    GlobalTensor<T> gm_;
    TBuf<TPosition::VECCALC> own_;
    LocalTensor<int32_t> table_;
    uint32_t dims_[TILE_DIMS]; // of the space, for each of its part
    uint32_t extents_[PART_DIMS];
    uint32_t pitch_; // of its tile
    uint32_t length_;
};

} // namespace op_stages

#endif // STAGE_OPERAND_H
