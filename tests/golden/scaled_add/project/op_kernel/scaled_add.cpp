// ScaledAdd: a + b * scale, with broadcasting.
#include "kernel_operator.h"
#include "lib/any_input.h"
#include "lib/box_operand.h"
#include "lib/row_tile.h"
#include "scaled_add_tiling.h"

using namespace AscendC;
using namespace op_tiles;
using namespace box_operand;

// Tiling picks one of the classes below by its key. Each has the formula, so a change to that belongs in them all.

// A tile is rows, or a strip of them. Each input has a value for every element, every row or every column.
template <typename T>
class KernelScaledAddRows {
public:
    __aicore__ inline void Init(GM_ADDR a, GM_ADDR b, GM_ADDR y, const ScaledAddTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        aGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(a));
        bGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(b));
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));

        const Grid& grid = tiling_.grid;
        const uint8_t buffers = static_cast<uint8_t>(grid.buffers);
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(aWideBuf_, grid.tileLength * sizeof(float) + 256); // the gap puts the rest in other banks
        }
        pipe.InitBuffer(aQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(bQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, buffers, grid.tileLength * sizeof(T));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(bWideBuf_, grid.tileLength * sizeof(float));
        }
        pipe.InitBuffer(scratch_, grid.scratchLength * sizeof(float));
    }

    __aicore__ inline void Process()
    {
        const Grid& grid = tiling_.grid;
        const Range tiles = OwnTiles(grid);
        for (uint64_t index = tiles.begin; index < tiles.end; ++index) {
            const RowTile tile(grid, scratch_.Get<float>(), index);
            CopyIn(aQueue_, aGm_, tiling_.aStrides, tile);
            CopyIn(bQueue_, bGm_, tiling_.bStrides, tile);
            Compute(tile);
            CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
        }
    }

private:
    // y = a + b * scale
    // Compute may pass one buffer as both y and b.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& a,
        const LocalTensor<float>& b, const RowTile& tile)
    {
        Muls(y, b, tiling_.scale, tile.count); // b * scale
        PipeBarrier<PIPE_V>();
        Add(y, a, y, tile.count);
    }

    __aicore__ inline void Compute(const RowTile& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> aLocal = aQueue_.DeQue<T>();
            Expand(aLocal, aGm_, tiling_.aStrides, tile);
            LocalTensor<T> bLocal = bQueue_.DeQue<T>();
            Expand(bLocal, bGm_, tiling_.bStrides, tile);
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            Formula(yLocal, aLocal, bLocal, tile);
            yQueue_.EnQue(yLocal);
            aQueue_.FreeTensor(aLocal);
            bQueue_.FreeTensor(bLocal);
        } else {
            const LocalTensor<float> aWide = aWideBuf_.Get<float>();
            const LocalTensor<float> bWide = bWideBuf_.Get<float>();
            LocalTensor<T> aLocal = aQueue_.DeQue<T>();
            Expand(aLocal, aGm_, tiling_.aStrides, tile);
            Cast(aWide, aLocal, RoundMode::CAST_NONE, tile.count);
            aQueue_.FreeTensor(aLocal);
            LocalTensor<T> bLocal = bQueue_.DeQue<T>();
            Expand(bLocal, bGm_, tiling_.bStrides, tile);
            Cast(bWide, bLocal, RoundMode::CAST_NONE, tile.count);
            bQueue_.FreeTensor(bLocal);
            PipeBarrier<PIPE_V>();
            Formula(bWide, aWide, bWide, tile);
            PipeBarrier<PIPE_V>();
            Narrow<T>(yQueue_, bWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
    }

    ScaledAddTilingData tiling_;
    GlobalTensor<T> aGm_;
    GlobalTensor<T> bGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> aQueue_;
    TQue<TPosition::VECIN, 1> bQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> aWideBuf_;
    TBuf<TPosition::VECCALC> bWideBuf_;
    TBuf<TPosition::VECCALC> scratch_;
};

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

template <typename T>
class KernelScaledAdd {
public:
    __aicore__ inline void Init(GM_ADDR a, GM_ADDR b, GM_ADDR y, const ScaledAddTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength;
        const uint64_t rest = tiling.totalLength - start;
        length_ = rest < tiling.coreLength ? rest : tiling.coreLength;
        aGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(a) + start, length_);
        bGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(b) + start, length_);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start, length_);

        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(aWideBuf_, tiling.tileLength * sizeof(float) + 256); // the gap puts the rest in other banks
        }
        pipe.InitBuffer(aQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(bQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(bWideBuf_, tiling.tileLength * sizeof(float));
        }

        if (tiling.boxes.scratchLength > 0) {
            pipe.InitBuffer(scratch_, tiling.boxes.scratchLength * sizeof(float));
        }
        walk_.Init(tiling_.boxes);
        aIn_.Init(a, tiling_.boxes, tiling_.a, scratch_, pipe);
        bIn_.Init(b, tiling_.boxes, tiling_.b, scratch_, pipe);
#if __CCE_AICORE__ == 220
        // Where the tensors outgrow L2, what is read once would only push the rest out of it.
        if (aIn_.Full() && bIn_.Full() && tiling.totalLength * 3 * sizeof(T) > 192 * 1024 * 1024) {
            aGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
            bGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }
#endif
    }

    __aicore__ inline void Process()
    {
        for (uint64_t offset = 0; offset < length_; offset += tiling_.tileLength) {
            const uint64_t rest = length_ - offset;
            const uint32_t length = rest < tiling_.tileLength ? static_cast<uint32_t>(rest) : tiling_.tileLength;
            CopyIn(offset, length);
            Compute(length);
            CopyOut(offset, length);
        }
    }

    // The tiles are boxes of the inputs' broadcast. Each is one run of elements in a tensor that has the full shape.
    __aicore__ inline void ProcessBroadcast()
    {
        for (; walk_.More(); walk_.Next()) {
            const uint32_t length = walk_.Current().Reach(tiling_.boxes.tileStrides);
            CopyIn(walk_.Offset(), length);
            Compute(length);
            CopyOut(walk_.Offset(), length);
        }
    }

private:
    // y = a + b * scale
    // Compute may pass one buffer as both y and b.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& a,
        const LocalTensor<float>& b, uint32_t count)
    {
        Muls(y, b, tiling_.scale, count); // b * scale
        PipeBarrier<PIPE_V>();
        Add(y, a, y, count);
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> aLocal = aQueue_.AllocTensor<T>();
        if (aIn_.Full()) {
            DataCopyPad(aLocal, aGm_[offset], OneBurst<T>(length), DataCopyPadExtParams<T>());
        } else {
            aIn_.Load(aLocal, walk_.Current());
        }
        aQueue_.EnQue(aLocal);
        LocalTensor<T> bLocal = bQueue_.AllocTensor<T>();
        if (bIn_.Full()) {
            DataCopyPad(bLocal, bGm_[offset], OneBurst<T>(length), DataCopyPadExtParams<T>());
        } else {
            bIn_.Load(bLocal, walk_.Current());
        }
        bQueue_.EnQue(bLocal);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> aLocal = aQueue_.DeQue<T>();
        LocalTensor<T> bLocal = bQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        aIn_.Expand(aLocal, walk_.Current(), count);
        bIn_.Expand(bLocal, walk_.Current(), count);
        if constexpr (IsSameType<T, float>::value) {
            Formula(yLocal, aLocal, bLocal, count);
        } else {
            const LocalTensor<float> aWide = aWideBuf_.Get<float>();
            const LocalTensor<float> bWide = bWideBuf_.Get<float>();
            Cast(aWide, aLocal, RoundMode::CAST_NONE, count);
            Cast(bWide, bLocal, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            Formula(bWide, aWide, bWide, count);
            PipeBarrier<PIPE_V>();
            Cast(yLocal, bWide, RoundMode::CAST_RINT, count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
        yQueue_.EnQue(yLocal);
        aQueue_.FreeTensor(aLocal);
        bQueue_.FreeTensor(bLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> yLocal = yQueue_.DeQue<T>();
        DataCopyPad(yGm_[offset], yLocal, OneBurst<T>(length));
        yQueue_.FreeTensor(yLocal);
    }

    ScaledAddTilingData tiling_;
    uint64_t length_; // of this core's share
    GlobalTensor<T> aGm_;
    GlobalTensor<T> bGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> aQueue_;
    TQue<TPosition::VECIN, 1> bQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> aWideBuf_;
    TBuf<TPosition::VECCALC> bWideBuf_;

    TBuf<TPosition::VECCALC> scratch_;
    BoxWalk walk_;
    BoxInput<T> aIn_;
    BoxInput<T> bIn_;
};

extern "C" __global__ __aicore__ void scaled_add(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR /* workspace */,
    GM_ADDR tiling)
{
#if __CCE_AICORE__ == 220 // the build for ascend310b takes no kernel type
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
#endif
    REGISTER_TILING_DEFAULT(ScaledAddTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    if (TILING_KEY_IS(0)) { // equal shapes and scalars
        KernelScaledAdd<DTYPE_A> kernel;
        kernel.Init(a, b, y, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(1)) { // any other broadcast, in boxes
        KernelScaledAdd<DTYPE_A> kernel;
        kernel.Init(a, b, y, tilingData, pipe);
        kernel.ProcessBroadcast();
    } else if (TILING_KEY_IS(2)) { // rows
        KernelScaledAddRows<DTYPE_A> kernel;
        kernel.Init(a, b, y, tilingData, pipe);
        kernel.Process();
    }
}
