// Moves any run of elements between GM and a tensor in UB, through a small queue, which keeps the pipes in step.
// In UB the run starts on a block of 32 bytes. It may be of floats where GM has 16-bit ones.
#ifndef FETCH_H
#define FETCH_H

#include "tile.h"

namespace op_tiles {

constexpr uint32_t FETCH_BYTES = 4096; // of a buffer of such a queue

// Where the types are the same, it copies to the end of the last block.
template <typename To, typename From>
__aicore__ inline void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, uint32_t count)
{
    if constexpr (IsSameType<To, From>::value) {
        constexpr uint32_t STEP = BLOCK_BYTES / sizeof(To);
        DataCopy(to, from, DivideUp(count, STEP) * STEP);
    } else {
        Cast(to, from, sizeof(To) > sizeof(From) ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, count);
    }
}

template <typename U, typename Queue, typename T>
__aicore__ inline void Fetch(const LocalTensor<U>& ub, Queue& queue, const GlobalTensor<T>& gm, uint64_t length)
{
    PipeBarrier<PIPE_V>();
    for (uint32_t done = 0; done < length; done += FETCH_BYTES / sizeof(T)) {
        const uint32_t count = Least(length - done, FETCH_BYTES / sizeof(T));
        CopyIn(queue, gm[done], {count});
        LocalTensor<T> local = queue.template DeQue<T>();
        Convert(ub[done], local, count);
        queue.FreeTensor(local);
    }
    PipeBarrier<PIPE_V>();
}

template <typename T, typename Queue, typename U>
__aicore__ inline void Store(const GlobalTensor<T>& gm, Queue& queue, const LocalTensor<U>& ub, uint64_t length)
{
    PipeBarrier<PIPE_V>();
    for (uint32_t done = 0; done < length; done += FETCH_BYTES / sizeof(T)) {
        const uint32_t count = Least(length - done, FETCH_BYTES / sizeof(T));
        const LocalTensor<T> local = queue.template AllocTensor<T>();
        Convert(local, ub[done], count);
        queue.EnQue(local);
        CopyOut(gm[done], queue, {count});
    }
    PipeBarrier<PIPE_V>();
}

// All cores call it, and each fills its own part.
template <typename T, typename Queue>
__aicore__ inline void StoreZeros(const GlobalTensor<T>& gm, Queue& queue, uint64_t length)
{
    constexpr uint64_t STEP = FETCH_BYTES / sizeof(T);
    for (uint64_t done = GetBlockIdx() * STEP; done < length; done += GetBlockNum() * STEP) {
        const LocalTensor<T> local = queue.template AllocTensor<T>();
        Duplicate(local.template ReinterpretCast<uint16_t>(), static_cast<uint16_t>(0), FETCH_BYTES / 2);
        queue.EnQue(local);
        CopyOut(gm[done], queue, {Least(length - done, STEP)});
    }
}

} // namespace op_tiles

#endif // FETCH_H
