// Arithmetic between a tile and an input that has one value for each of its rows, as a channel's scale has.
#ifndef STAGE_ROWS_H
#define STAGE_ROWS_H

#include "stage_input.h"
#include "strided.h"

namespace op_stages {

using op_tiles::Op;

// y = x OP b. Long rows take their value from one block, by strides.
template <Op OP, typename T>
__aicore__ inline void ByRows(const LocalTensor<T>& y, const LocalTensor<T>& x, const RowValues<T>& b, const Tile& tile)
{
    if (b.rows == 0) {
        op_tiles::Apply<OP>(y, x, b.values, static_cast<int32_t>(tile.count));
        return;
    }
    op_tiles::Tile grid = {nullptr, LocalTensor<float>(), 0, b.pitch};
    grid.rows = b.rows;
    grid.columns = tile.size[0];
    op_tiles::ApplyStrided<OP>(y, {1, BLOCK, b.pitch / BLOCK}, x, b.values, {0, 0, 1}, grid);
}

} // namespace op_stages

#endif // STAGE_ROWS_H
