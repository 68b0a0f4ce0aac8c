// An input that many tiles share, as gamma is, stays in a buffer of its own.
#ifndef KEEP_H
#define KEEP_H

#include "tile.h"

namespace op_tiles {

// It comes in through a queue that is free, and 16-bit floats are widened. For a packed tile it is repeated too.
template <typename T, typename Queue, typename TileType>
__aicore__ inline void Keep(TBuf<TPosition::VECCALC>& kept, Queue& queue, const GlobalTensor<T>& gm, uint32_t length,
    const TileType& tile)
{
    const LocalTensor<float> values = TileType::PACKED ? tile.scratch : kept.Get<float>();
    CopyIn(queue, gm, {length});
    if constexpr (sizeof(T) == 2) {
        Widen<T>(values, queue, WholeRepeats(length));
    } else {
        LocalTensor<T> local = queue.template DeQue<T>();
        DataCopy(values.ReinterpretCast<T>(), local, WholeRepeats(length));
        queue.FreeTensor(local);
    }
    PipeBarrier<PIPE_V>();
    if constexpr (TileType::PACKED) {
        LookUp(kept.Get<float>(), values, tile.grid->positionTable, tile.grid->positionLength, tile);
    }
}

} // namespace op_tiles

#endif // KEEP_H
