// An input that many tiles share, as gamma is, stays in a buffer of its own, repeated over a whole tile.
#ifndef KEEP_H
#define KEEP_H

#include "tile.h"

namespace op_tiles {

// It comes in through a queue that is free, and 16-bit floats are widened.
template <typename T, typename Queue, typename TileType>
__aicore__ inline void Keep(TBuf<TPosition::VECCALC>& kept, Queue& queue, const GlobalTensor<T>& gm, uint32_t length,
    const TileType& tile)
{
    CopyIn(queue, gm, {length});
    if constexpr (sizeof(T) == 2 && !IsSameType<T, int16_t>::value) {
        Widen<T>(kept.Get<float>(), queue, WholeRepeats(length));
        Repeat(kept.Get<float>(), tile);
    } else {
        LocalTensor<T> local = queue.template DeQue<T>();
        DataCopy(kept.Get<T>(), local, WholeRepeats(length));
        queue.FreeTensor(local);
        Repeat(kept.Get<T>(), tile);
    }
}

} // namespace op_tiles

#endif // KEEP_H
