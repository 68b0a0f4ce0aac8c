// Repeats the first row of a tile in all its rows.
#ifndef ROW_REPEAT_H
#define ROW_REPEAT_H

#include "gather_table.h"
#include "row_tile.h"

namespace op_tiles {

// Each copy doubles what is there.
template <typename T>
__aicore__ inline void Repeat(const LocalTensor<T>& y, const RowTile& tile)
{
    uint32_t done = tile.pitch;
    PipeBarrier<PIPE_V>();
    if constexpr (sizeof(T) == sizeof(float)) {
        if (const int32_t columns = tile.pitch; columns % BLOCK != 0) { // 8 packed rows end on a block
            done *= BLOCK;
            Tabulate(tile.scratch[done], done, {{1, 1}, {columns, -columns}}, tile.scratch);
            LookUp(tile.scratch.ReinterpretCast<T>(), y, tile.scratch[done], done);
            DataCopy(y, tile.scratch.ReinterpretCast<T>(), done);
            PipeBarrier<PIPE_V>();
        }
    }
    for (const uint64_t length = tile.grid->tileRows * tile.pitch; done < length; done *= 2) {
        DataCopy(y[done], y, Least(done, length - done));
        PipeBarrier<PIPE_V>();
    }
}

} // namespace op_tiles

#endif // ROW_REPEAT_H
