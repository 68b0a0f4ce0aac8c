// Reduces the tiles of a stage to results, and brings results back to the elements that they are made of.
#ifndef STAGE_REDUCER_H
#define STAGE_REDUCER_H

#include "column_broadcast.h"
#include "column_reduce.h"
#include "row_broadcast.h"
#include "row_reduce.h"
#include "stage_arrange.h"

namespace op_stages {

using op_tiles::Op;

// Where a tile's columns are reduced, each plane counts as one row, and gives one result. Otherwise each column does.
class Reducer {
public:
    __aicore__ inline void Init(GM_ADDR workspace, Stage& stage)
    {
        stage_ = &stage;
        slots_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace) + stage.Tiling().slots);
    }

    // Folds the tile x into `total`, during the given pass. By that pass's last tile, `total` has the whole group.
    template <Op OP, typename T>
    __aicore__ inline void Fold(const LocalTensor<T>& total, const LocalTensor<T>& x, uint32_t pass, const Tile& tile)
    {
        if (!tile.InPass(pass)) {
            return;
        }
        if (tile.Starts(pass)) {
            op_tiles::Clear<OP>(total, tile.results);
        }
        const op_tiles::Tile grid = AsGrid(tile);
        if (grid.rows > 0 && !tile.idle) {
            const LocalTensor<T> own = stage_->Scratch().ReinterpretCast<T>();
            if (ByRows()) {
                ClearPadding<OP>(x, tile);
                op_tiles::FoldRows<OP>(own, x, grid);
            } else {
                op_tiles::FoldColumns<OP>(own, x, grid);
            }
            op_tiles::Apply<OP>(total, own, total, static_cast<int32_t>(ByRows() ? grid.rows : grid.pitch));
            PipeBarrier<PIPE_V>();
        }
        if (stage_->Tiling().members > 1 && tile.Reached(pass + 1)) {
            Share<OP>(total, tile);
        }
    }

    // y = x OP the result that each element belongs to.
    template <Op OP, typename T>
    __aicore__ inline void Apply(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const Tile& tile)
    {
        if (ByRows()) {
            op_tiles::ApplyToRows<OP>(y, x, results, AsGrid(tile));
        } else {
            op_tiles::ApplyToColumns<OP>(y, x, results, AsGrid(tile));
        }
    }

    // Gives each element that result, for the calls that cannot take it by strides.
    template <typename T>
    __aicore__ inline void Spread(const LocalTensor<T>& y, const LocalTensor<T>& results, const Tile& tile)
    {
        const op_tiles::Tile grid = AsGrid(tile);
        const LocalTensor<T> source = ByRows() ? op_tiles::RowBlocks(results, grid) : results;
        const uint16_t width = static_cast<uint16_t>(grid.pitch / BLOCK);
        const BlockStrides from = ByRows() ? BlockStrides{0, 1} : BlockStrides{1, 0};
        CopyRows(y.template ReinterpretCast<int32_t>(), width, source.template ReinterpretCast<int32_t>(), from,
            grid.rows, width);
        PipeBarrier<PIPE_V>();
    }

    // Gives each element its index along the reduced axes, for argmax and argmin.
    __aicore__ inline void Number(const Words& y, const OperandTiling& positions, const Tile& tile)
    {
        const StageTiling& cut = stage_->Tiling();
        int64_t first = 0;
        for (uint32_t k = 0; k < cut.rank; ++k) {
            first += static_cast<int64_t>(tile.origin[k]) * positions.strides[k];
        }
        const uint32_t sizes[TILE_DIMS] = {cut.pitch, cut.extents[1], cut.extents[2]};
        const int64_t steps[TILE_DIMS] = {positions.strides[0], positions.strides[1], positions.strides[2]};
        Ramp<1>(y, first, sizes, steps);
    }

private:
    __aicore__ inline bool ByRows() const
    {
        return Has(stage_->Tiling().reducedDims, 0);
    }

    // The tile as rows and columns. The scratch buffer starts with room for its results.
    __aicore__ inline op_tiles::Tile AsGrid(const Tile& tile) const
    {
        const StageTiling& cut = stage_->Tiling();
        const bool byLines = !ByRows() && Has(cut.reducedDims, 1);
        op_tiles::Tile grid = {nullptr, stage_->Scratch().ReinterpretCast<float>()[tile.results], 0,
            byLines ? cut.pitch : cut.pitch * cut.extents[1]};
        grid.rows = byLines ? tile.size[1] * tile.size[2] : tile.size[2];
        grid.columns = ByRows() ? (tile.size[1] - 1) * cut.pitch + tile.size[0] : grid.pitch;
        return grid;
    }

    // The padding between the rows of a plane is reduced with them, so it gets the value that changes nothing.
    template <Op OP, typename T>
    __aicore__ inline void ClearPadding(const LocalTensor<T>& x, const Tile& tile)
    {
        const uint32_t pitch = stage_->Tiling().pitch;
        if (tile.size[1] == 1 || tile.size[0] == pitch) {
            return;
        }
        const uint32_t start = tile.size[0] / BLOCK * BLOCK;
        const uint32_t rows = tile.size[1] * tile.size[2];
        const uint32_t down = pitch / BLOCK > UINT8_MAX ? 1 : UINT8_MAX; // strides and repeats have 8 bits
        uint64_t lanes[2] = {(~uint64_t{0} >> (LANES + start - pitch)) & (~uint64_t{0} << (tile.size[0] - start)), 0};
        PipeBarrier<PIPE_V>();
        for (uint32_t row = 0; row < rows; row += down) {
            Duplicate(x[row * pitch + start], op_tiles::Neutral<OP, T>(), lanes,
                static_cast<uint8_t>(Least(down, rows - row)), 1, static_cast<uint8_t>(pitch / BLOCK));
        }
        PipeBarrier<PIPE_V>();
    }

    // The members of a group leave their totals in the workspace, and fold them in one fixed order, so that a run
    // repeats exactly. Two sets of slots take turns, since a fast core may go on while another is still reading.
    template <Op OP, typename T>
    __aicore__ inline void Share(const LocalTensor<T>& total, const Tile& tile)
    {
        const StageTiling& cut = stage_->Tiling();
        const uint64_t own = turn_++ % 2 * cut.cores + static_cast<uint64_t>(GetBlockIdx());
        PipeBarrier<PIPE_ALL>();
        if (!tile.idle) {
            DataCopy(slots_[own * tile.results], total.template ReinterpretCast<float>(), tile.results);
        }
#if __CCE_AICORE__ != 300 // ascend310b has one core
        SyncAll();
#endif
        if (!tile.idle) {
            const LocalTensor<T> totals = stage_->Scratch().ReinterpretCast<T>();
            DataCopy(totals.template ReinterpretCast<float>(), slots_[(own - tile.member) * tile.results],
                cut.members * tile.results);
            PipeBarrier<PIPE_ALL>();
            op_tiles::Halve<OP>(total, totals, cut.members, static_cast<int32_t>(tile.results), totals);
        }
    }

    Stage* stage_;
    GlobalTensor<float> slots_;
    uint32_t turn_ = 0;
};

} // namespace op_stages

#endif // STAGE_REDUCER_H
