// An input whose shape the spec leaves open. Tiling tells along which dims it is broadcast.
#ifndef ANY_INPUT_H
#define ANY_INPUT_H

#include "grid_strides.h"
#include "row_repeat.h"
#include "row_spread.h"
#include "scalar_input.h"

namespace op_tiles {

// Brings only the values that the tensor has, to the start of the buffer.
template <typename T, typename Queue, typename TileType>
__aicore__ inline void CopyIn(Queue& queue, const GlobalTensor<T>& gm, const GridStrides& strides, const TileType& tile)
{
    const uint64_t offset = tile.batch * strides.batch + tile.row * strides.row + tile.column * strides.column;
    const uint32_t rows = strides.row > 0 ? tile.rows : 0;
    const Bursts few = {strides.column > 0 ? tile.columns : rows};
    CopyIn(queue, gm[offset], strides.row > 0 && strides.column > 0 ? tile.Elements() : few);
}

// Fills the tile with them.
template <typename T, typename TileType>
__aicore__ inline void Expand(const LocalTensor<T>& local, const GlobalTensor<T>& gm, const GridStrides& strides,
    const TileType& tile)
{
    if (strides.row == 0 && strides.column == 0) {
        ScalarInput<T> scalar;
        scalar.Read((GM_ADDR)gm.GetPhyAddr(), tile.batch * strides.batch);
        scalar.Fill(local, tile.count);
    } else if (strides.row == 0) {
        Repeat(local, tile);
    } else if (strides.column == 0) {
        if constexpr (sizeof(T) == 2) {
            SpreadRows(local.template ReinterpretCast<uint16_t>(), local.template ReinterpretCast<uint16_t>(), tile);
        } else if constexpr (sizeof(T) == 4) {
            SpreadRows(local.template ReinterpretCast<uint32_t>(), local.template ReinterpretCast<uint32_t>(), tile);
        }
    }
}

} // namespace op_tiles

#endif // ANY_INPUT_H
