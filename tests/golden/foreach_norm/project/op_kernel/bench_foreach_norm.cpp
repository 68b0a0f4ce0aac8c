// BenchForeachNorm: The norm of each member of a list. `scalar` is its order.
#include "bench_foreach_norm_math.h"
#include "bench_foreach_norm_tiling.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "lib/box_reducer.h"
#include "lib/foreach_walk.h"

using namespace AscendC;
using namespace box_reducer;
using namespace bench_foreach_norm_math;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied
constexpr uint32_t PASSES = 1; // over a member that takes a core more than one tile
constexpr uint32_t COMPARE_LENGTH = 128; // comparisons only work on whole repeats of 256 bytes

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

// Formula runs on every tile of a member, from its start, and returns at the first total that is not complete.
template <typename T>
class KernelBenchForeachNorm {
public:
    __aicore__ inline explicit KernelBenchForeachNorm(const BenchForeachNormTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, TPipe& pipe)
    {
        xList_.Init(reinterpret_cast<__gm__ void*>(x));
        yList_.Init(reinterpret_cast<__gm__ void*>(y));

        const BenchForeachNormTilingData& tiling = tiling_;
        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, RESULT_LENGTH * sizeof(T));
        pipe.InitBuffer(tmp0Buf_, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(tmp1Buf_, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(total0Buf_, RESULT_LENGTH * sizeof(float));
        pipe.InitBuffer(total1Buf_, RESULT_LENGTH * sizeof(float));
        pipe.InitBuffer(total2Buf_, RESULT_LENGTH * sizeof(float));
        pipe.InitBuffer(result0Buf_, RESULT_LENGTH * sizeof(float));
        pipe.InitBuffer(result1Buf_, RESULT_LENGTH * sizeof(float));
        pipe.InitBuffer(mask0Buf_, tiling.tileLength / 8);
        pipe.InitBuffer(mask1Buf_, tiling.tileLength / 8);
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(xWideBuf_, tiling.tileLength * sizeof(float));
            pipe.InitBuffer(yWideBuf_, RESULT_LENGTH * sizeof(float));
        }

        pipe.InitBuffer(scratch_, tiling.scratchLength * sizeof(float));
        boxes_ = MemberBoxes(tiling, PASSES);
        reducer_.Init(workspace, boxes_, walk_, scratch_, pipe);
    }

    __aicore__ inline void Process()
    {
        for (uint32_t member = 0; member < tiling_.members; ++member) {
            if (TakeMember(boxes_, tiling_, member)) {
                Open(member);
                for (walk_.Init(boxes_); walk_.More(); walk_.Next()) {
                    const Box& box = walk_.Current();
                    CopyIn(box.origin[0], box.size[0]);
                    Compute(box.Reach(boxes_.tileStrides));
                    CopyOut(box);
                }
            }
        }
    }

private:
    // size = abs(x)
    // power = size if scalar == 1 else x * x if scalar == 2 else exp(log(size) * scalar)
    // total = sum(cast(x != 0, float32) if scalar == 0 else power)
    // finite = total if scalar == 0 or scalar == 1 else total ** (1 / scalar)
    // y = max(size) if scalar == inf else min(size) if scalar == -inf else finite
    // After its last use, x serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t count,
        uint32_t results)
    {
        const LocalTensor<float> tmp0 = tmp0Buf_.Get<float>();
        const LocalTensor<float> tmp1 = tmp1Buf_.Get<float>();
        const LocalTensor<float> total0 = total0Buf_.Get<float>();
        const LocalTensor<float> total1 = total1Buf_.Get<float>();
        const LocalTensor<float> total2 = total2Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        const LocalTensor<float> result1 = result1Buf_.Get<float>();
        const LocalTensor<uint8_t> mask0 = mask0Buf_.Get<uint8_t>();
        const LocalTensor<uint8_t> mask1 = mask1Buf_.Get<uint8_t>();
        Abs(tmp0, x, count); // size
        if (tiling_.scalarIsZero) {
            CompareScalar(mask0, x, 0.0f, CMPMODE::EQ, count); // ~(x != 0)
            Duplicate(tmp1, 0.0f, count);
            PipeBarrier<PIPE_V>();
            Select(tmp1, mask0, tmp1, 1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count); // cast(x != 0, float32)
        } else if (tiling_.scalarIsOne) {
            PipeBarrier<PIPE_V>();
            Muls(tmp1, tmp0, 1.0f, count);
        } else if (tiling_.scalarIsTwo) {
            Mul(tmp1, x, x, count); // x * x
        } else {
            PipeBarrier<PIPE_V>();
            Ln(x, tmp0, count); // log(size)
            PipeBarrier<PIPE_V>();
            Muls(x, x, tiling_.scalar, count); // log(size) * scalar
            PipeBarrier<PIPE_V>();
            Exp(tmp1, x, count); // exp(log(size) * scalar)
        }
        if (!tiling_.scalarIsInf && !tiling_.scalarIsMinusInf) {
            PipeBarrier<PIPE_V>();
            reducer_.template Reduce<Fold::SUM>(total0, tmp1, 0); // total
        }
        if (tiling_.scalarIsInf) {
            PipeBarrier<PIPE_V>();
            reducer_.template Reduce<Fold::MAX>(total1, tmp0, 0); // max(size)
        }
        if (!tiling_.scalarIsInf && tiling_.scalarIsMinusInf) {
            PipeBarrier<PIPE_V>();
            reducer_.template Reduce<Fold::MIN>(total2, tmp0, 0); // min(size)
        }
        if (!reducer_.Completed(0)) {
            return;
        }
        if (tiling_.scalarIsInf) {
            Muls(y, total1, 1.0f, results);
        } else if (tiling_.scalarIsMinusInf) {
            Muls(y, total2, 1.0f, results);
        } else if (tiling_.scalarIsZeroOrScalarIsOne) {
            Muls(y, total0, 1.0f, results);
        } else {
            Duplicate(result0, tiling_.oneOverScalar, results);
            PipeBarrier<PIPE_V>();
            VecPow(y, total0, result0, result1, mask0, mask1, results); // total ** (1 / scalar)
        }
    }

    __aicore__ inline void Open(uint32_t member)
    {
        xGm_.SetGlobalBuffer(xList_.GetDataPtr<T>(member), tiling_.lengths[member]);
        yGm_.SetGlobalBuffer(yList_.GetDataPtr<T>(member), 1);
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> xLocal = xQueue_.AllocTensor<T>();
        if (length > 0) {
            DataCopyPad(xLocal, xGm_[offset], OneBurst<T>(length), DataCopyPadExtParams<T>());
        }
        xQueue_.EnQue(xLocal);
    }

    __aicore__ inline void Compute(uint32_t length)
    {
        // The lanes past `length` compute on leftovers, and are never reduced or copied out.
        const uint32_t count = (length + COMPARE_LENGTH - 1) / COMPARE_LENGTH * COMPARE_LENGTH;
        const uint32_t results = RESULT_LENGTH;
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        if constexpr (IsSameType<T, float>::value) {
            Formula(yLocal, xLocal, count, results);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            const LocalTensor<float> yWide = yWideBuf_.Get<float>();
            Cast(xWide, xLocal, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            Formula(yWide, xWide, count, results);
            PipeBarrier<PIPE_V>();
            Cast(yLocal, yWide, RoundMode::CAST_RINT, results);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
    }

    __aicore__ inline void CopyOut(const Box& box)
    {
        LocalTensor<T> yLocal = yQueue_.DeQue<T>();
        if (box.endsGroup) {
            DataCopyPad(yGm_, yLocal, OneBurst<T>(1));
        }
        yQueue_.FreeTensor(yLocal);
    }

    const BenchForeachNormTilingData& tiling_;
    ListTensorDesc xList_;
    ListTensorDesc yList_;
    GlobalTensor<T> xGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> tmp0Buf_;
    TBuf<TPosition::VECCALC> tmp1Buf_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> total2Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> result1Buf_;
    TBuf<TPosition::VECCALC> mask0Buf_;
    TBuf<TPosition::VECCALC> mask1Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> yWideBuf_;

    TBuf<TPosition::VECCALC> scratch_;
    Boxes boxes_;
    BoxWalk walk_;
    Reducer<Schedule::ROWS> reducer_;
};

extern "C" __global__ __aicore__ void bench_foreach_norm(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(BenchForeachNormTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelBenchForeachNorm<DTYPE_X> kernel(tilingData);
    kernel.Init(x, y, workspace, pipe);
    kernel.Process();
}
