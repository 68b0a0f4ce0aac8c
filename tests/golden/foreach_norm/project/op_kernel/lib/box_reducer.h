// Reduces tiles to results, and spreads results back over a tile.
#ifndef BOX_REDUCER_H
#define BOX_REDUCER_H

#include "box_gather.h"
#include "box_walk.h"

namespace box_reducer {

using namespace AscendC;
using namespace box_gather;

// A tile is rows of `pitch` elements. Padding lies at the end of each row, and is never reduced.
enum class Schedule {
    ROWS, // each row gives one result
    COLUMNS, // each column gives one
};

enum class Fold {
    SUM,
    PROD,
    MAX,
    MIN,
};

constexpr uint32_t LANES = 64; // the 4-byte elements of one repeat
constexpr uint32_t BLOCK = 8; // and of one 32-byte block
constexpr uint32_t MAX_STRIP_PITCH = 255 * BLOCK; // a repeat stride has 8 bits
constexpr uint32_t MAX_STRIP_ROWS = 128; // a narrow strip leaves lanes idle in every row

// The columns that go row by row, in a call for each. The rest go in strips of 64, if that takes fewer calls.
__aicore__ inline uint32_t ColumnsByRow(uint32_t rows, uint32_t width, uint32_t pitch)
{
    return pitch > MAX_STRIP_PITCH || rows < width / LANES ? width / LANES * LANES : 0;
}

// Whether going down these rows in strips of 64 columns takes fewer calls than halving or doubling them.
__aicore__ inline bool WorthStrips(uint32_t rows, uint32_t pitch)
{
    return rows <= MAX_STRIP_ROWS && pitch <= 4 * LANES && rows >= 2U << (pitch + LANES - 1) / LANES;
}

__aicore__ inline uint64_t StripWidth(uint32_t column, uint32_t width)
{
    return width - column < LANES ? width - column : LANES;
}

template <HardEvent EVENT>
__aicore__ inline void Await()
{
    const TEventID id = GetTPipePtr()->FetchEventID(EVENT);
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

// Add, Mul, Max or Min, in any of its forms.
template <Fold FOLD, typename T, typename... Extent>
__aicore__ inline void Combine(const LocalTensor<T>& y, const LocalTensor<T>& a, const LocalTensor<T>& b,
    Extent... extent)
{
    if constexpr (FOLD == Fold::SUM) {
        Add(y, a, b, extent...);
    } else if constexpr (FOLD == Fold::PROD) {
        Mul(y, a, b, extent...);
    } else if constexpr (FOLD == Fold::MAX) {
        Max(y, a, b, extent...);
    } else {
        Min(y, a, b, extent...);
    }
    PipeBarrier<PIPE_V>();
}

// Fills y with the value that changes nothing.
template <Fold FOLD, typename T>
__aicore__ inline void Clear(const LocalTensor<T>& y, uint32_t count)
{
    if constexpr (FOLD == Fold::SUM || FOLD == Fold::PROD) {
        Duplicate(y, static_cast<T>(FOLD == Fold::SUM ? 0 : 1), count);
    } else if constexpr (IsSameType<T, float>::value) {
        Duplicate(y, FOLD == Fold::MAX ? -__builtin_inff() : __builtin_inff(), count);
    } else {
        Duplicate(y, FOLD == Fold::MAX ? INT32_MIN : INT32_MAX, count);
    }
    PipeBarrier<PIPE_V>();
}

template <Schedule SCHEDULE>
class Reducer {
public:
    __aicore__ inline void Init(GM_ADDR workspace, const Boxes& boxes, const BoxWalk& walk,
        TBuf<TPosition::VECCALC>& scratch, [[maybe_unused]] TPipe& pipe, [[maybe_unused]] bool foldsIntegers = false)
    {
        boxes_ = &boxes;
        walk_ = &walk;
        scratch_ = &scratch;
        partials_.SetGlobalBuffer(reinterpret_cast<__gm__ uint32_t*>(workspace));
        if constexpr (SCHEDULE == Schedule::ROWS) {
            if (foldsIntegers) {
                Tabulate(rowStarts_, 1, LANES, pipe);
            }
#if __CCE_AICORE__ == 300
            Tabulate(blockOwners_, BLOCK, 1, pipe);
#endif
        }
    }

    // Folds the tile x into `total`, during the given pass. By the pass's last box, `total` has the whole group.
    template <Fold FOLD, typename T>
    __aicore__ inline void Reduce(const LocalTensor<T>& total, const LocalTensor<T>& x, uint32_t pass,
        bool usedAtOnce = false)
    {
        if (walk_->StepsAfter(pass) < 0 || walk_->StepsAfter(pass + 1) > 0) {
            return;
        }
        if (walk_->StepsAfter(pass) == 0) {
            Clear<FOLD>(total, boxes_->resultLength);
        }
        const Box& box = walk_->Current();
        if constexpr (SCHEDULE == Schedule::ROWS) {
            FoldRows<FOLD>(total, x, box.Reach(boxes_->resultStrides), box.Count(boxes_->reducedDims));
        } else {
            FoldColumns<FOLD>(total, x, box.Count(boxes_->reducedDims), boxes_->pitch);
        }
        if (boxes_->members > 1 && Completed(pass)) {
            // After the last pass, only the member that writes the results needs them.
            Share<FOLD>(total, usedAtOnce || pass + 1 < boxes_->passes || walk_->Member() == 0);
        }
    }

    __aicore__ inline bool Completed(uint32_t pass) const
    {
        return walk_->StepsAfter(pass + 1) >= 0;
    }

    // Gives each element of the tile y the result that it belongs to.
    template <typename T>
    __aicore__ inline void Spread(const LocalTensor<T>& y, const LocalTensor<T>& results)
    {
        const Box& box = walk_->Current();
        if constexpr (SCHEDULE == Schedule::ROWS) {
            SpreadAlongRows(y, results, box.Reach(boxes_->resultStrides));
        } else {
            SpreadDownColumns(y, results, box.Count(boxes_->reducedDims));
        }
    }

    // For argmax and argmin. It is defined in box_indexes.h.
    __aicore__ inline void Number(const LocalTensor<int32_t>& y, const LocalTensor<int32_t>& positions);

    // Every core must take part in every SyncAll, also where it had one group fewer than another.
    __aicore__ inline void Finish()
    {
        if (boxes_->members > 1 && walk_->Groups() * boxes_->parallelGroups < boxes_->groups) {
            for (uint64_t i = 0; i < syncs_ / walk_->Groups(); ++i) {
                SyncCores();
            }
        }
    }

private:
    // Folds the lower half of the rows onto the upper, which sums in pairs, until one is left or strips can finish.
    template <Fold FOLD, typename T>
    __aicore__ inline void FoldColumns(const LocalTensor<T>& total, LocalTensor<T> x, uint32_t rows, uint32_t pitch)
    {
        const LocalTensor<T> halves = scratch_->Get<T>();
        for (; rows > 0; rows /= 2, x = halves) {
            if (rows % 2 == 1) {
                Combine<FOLD>(total, x[(rows - 1) * pitch], total, static_cast<int32_t>(pitch));
            }
            if (rows > 1) {
                Combine<FOLD>(halves, x, x[rows / 2 * pitch], static_cast<int32_t>(rows / 2 * pitch));
            }
            if (WorthStrips(rows / 2, pitch)) {
                const BinaryRepeatParams down(1, 1, 1, 0, static_cast<uint8_t>(pitch / BLOCK), 0);
                const uint8_t others = static_cast<uint8_t>(rows / 2 - 1);
                for (uint32_t column = 0; column < pitch; column += LANES) {
                    const LocalTensor<T> top = halves[column];
                    Combine<FOLD>(top, top[pitch], top, StripWidth(column, pitch), others, down);
                }
                rows = 2; // so that one is left
            }
        }
    }

    // Folds each row to one repeat first, since Add is much faster than WholeReduceSum.
    template <Fold FOLD, typename T>
    __aicore__ inline void FoldRows(const LocalTensor<T>& total, const LocalTensor<T>& x, uint32_t rows, uint32_t width)
    {
        const uint32_t pitch = boxes_->pitch;
        const LocalTensor<T> lanes = scratch_->Get<T>();
        const LocalTensor<T> partial = lanes[rows * LANES];
        Clear<FOLD>(lanes, rows * LANES);
        const uint32_t byRow = ColumnsByRow(rows, width, pitch);
        const BinaryRepeatParams along(1, 1, 1, 0, 8, 0);
        for (uint32_t row = 0; (byRow > 0 || pitch > MAX_STRIP_PITCH) && row < rows; ++row) {
            const LocalTensor<T> own = lanes[row * LANES];
            if (byRow > 0) {
                Combine<FOLD>(own, x[row * pitch], own, uint64_t{LANES}, static_cast<uint8_t>(byRow / LANES), along);
            }
            if (pitch > MAX_STRIP_PITCH && byRow < width) {
                Combine<FOLD>(own, x[row * pitch + byRow], own, static_cast<int32_t>(width - byRow));
            }
        }
        for (uint32_t column = byRow; pitch <= MAX_STRIP_PITCH && column < width; column += LANES) {
            const BinaryRepeatParams down(1, 1, 1, 8, static_cast<uint8_t>(pitch / BLOCK), 8);
            Combine<FOLD>(lanes, x[column], lanes, StripWidth(column, width), static_cast<uint8_t>(rows), down);
        }
        if constexpr (IsSameType<T, float>::value && FOLD != Fold::PROD) {
            FoldLanes<FOLD>(total, lanes, partial, static_cast<int32_t>(rows));
        } else {
            HalveLanes<FOLD>(total, lanes, partial, static_cast<int32_t>(rows));
        }
    }

    template <Fold FOLD>
    __aicore__ inline void FoldLanes(const LocalTensor<float>& total, const LocalTensor<float>& lanes,
        const LocalTensor<float>& partial, int32_t rows)
    {
        if constexpr (FOLD == Fold::SUM) {
            WholeReduceSum(partial, lanes, LANES, rows, 1, 1, 8);
        } else if constexpr (FOLD == Fold::MAX) {
            WholeReduceMax(partial, lanes, LANES, rows, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
        } else {
            WholeReduceMin(partial, lanes, LANES, rows, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
        }
        PipeBarrier<PIPE_V>();
        Combine<FOLD>(total, partial, total, rows);
    }

    // It is defined in box_integers.h.
    template <Fold FOLD, typename T>
    __aicore__ inline void HalveLanes(const LocalTensor<T>& total, const LocalTensor<T>& lanes,
        const LocalTensor<T>& partial, int32_t rows);

    // Fills the first rows, and then doubles what it has.
    template <typename T>
    __aicore__ inline void SpreadDownColumns(const LocalTensor<T>& y, const LocalTensor<T>& results, uint32_t rows)
    {
        const uint32_t pitch = boxes_->pitch;
        const uint32_t first = rows < MAX_STRIP_ROWS ? rows : MAX_STRIP_ROWS;
        uint32_t done = pitch;
        if (WorthStrips(first, pitch)) {
            const CopyRepeatParams down(1, 1, static_cast<uint16_t>(pitch / BLOCK), 0);
            for (uint32_t column = 0; column < pitch; column += LANES) {
                Copy(y[column], results[column], StripWidth(column, pitch), static_cast<uint8_t>(first), down);
            }
            PipeBarrier<PIPE_V>();
            done *= first;
        } else {
            CopyBits(y, results, pitch);
        }
        for (const uint32_t length = rows * pitch; done < length; done *= 2) {
            CopyBits(y[done], y, length - done < done ? length - done : done);
        }
    }

    // Each result first fills a block, which Copy then repeats along its row.
    template <typename T>
    __aicore__ inline void SpreadAlongRows(const LocalTensor<T>& y, const LocalTensor<T>& results, uint32_t rows)
    {
        const uint32_t pitch = boxes_->pitch;
        const LocalTensor<T> blocks = scratch_->Get<T>();
#if __CCE_AICORE__ == 300 // ascend310b has no Brcb
        Gather(blocks, results, blockOwners_.Get<uint32_t>(), 0, rows * BLOCK);
#else
        Brcb(blocks, results, static_cast<uint8_t>((rows + BLOCK - 1) / BLOCK), BrcbRepeatParams(1, 8));
#endif
        PipeBarrier<PIPE_V>();
        const uint32_t repeats = ColumnsByRow(rows, pitch, pitch) / LANES;
        for (uint32_t row = 0; repeats > 0 && row < rows; ++row) {
            const CopyRepeatParams along(1, 0, 8, 0);
            Copy(y[row * pitch], blocks[row * BLOCK], uint64_t{LANES}, static_cast<uint8_t>(repeats), along);
        }
        for (uint32_t column = repeats * LANES; column < pitch; column += LANES) {
            const CopyRepeatParams down(1, 0, static_cast<uint16_t>(pitch / BLOCK), 1);
            Copy(y[column], blocks, StripWidth(column, pitch), static_cast<uint8_t>(rows), down);
        }
        PipeBarrier<PIPE_V>();
    }

    // The members of a group leave their totals in the workspace, and fold them in one fixed order, so that a run
    // repeats exactly. Two sets of slots take turns, since a fast core may go on while another is still reading.
    template <Fold FOLD, typename T>
    __aicore__ inline void Share(const LocalTensor<T>& total, bool wanted)
    {
        const uint32_t slot = boxes_->resultLength;
        const uint32_t width = (walk_->Current().Reach(boxes_->resultStrides) + BLOCK - 1) / BLOCK * BLOCK;
        const uint64_t own = syncs_++ % 2 * boxes_->parallelGroups * boxes_->members + static_cast<uint64_t>(GetBlockIdx());
        Await<HardEvent::V_MTE3>();
        DataCopy(partials_[own * slot], total.template ReinterpretCast<uint32_t>(), width);
        SyncCores();
        if (wanted) {
            const DataCopyParams totals(static_cast<uint16_t>(boxes_->members), static_cast<uint16_t>(width / BLOCK),
                static_cast<uint16_t>((slot - width) / BLOCK), 0);
            DataCopy(scratch_->Get<uint32_t>(), partials_[(own - walk_->Member()) * slot], totals);
            Await<HardEvent::MTE2_V>();
            Clear<FOLD>(total, width);
            FoldColumns<FOLD>(total, scratch_->Get<T>(), boxes_->members, width);
        }
    }

    // SyncAll also waits for all of this core's pipes.
    __aicore__ inline void SyncCores()
    {
#if __CCE_AICORE__ != 300 // ascend310b has one core
        SyncAll();
#endif
    }

    // A table for Gather that has `to` entries for each row, and finds the rows `from` elements apart.
    __aicore__ inline void Tabulate(TBuf<TPosition::VECCALC>& table, uint16_t to, uint16_t from, TPipe& pipe)
    {
        uint16_t rows = 1;
        for (uint32_t k = 0; k < boxes_->rank; ++k) {
            rows = static_cast<uint16_t>(rows + (boxes_->extents[k] - 1) * boxes_->resultStrides[k]);
        }
        pipe.InitBuffer(table, rows * to * sizeof(uint32_t));
        BuildTable(table.Get<uint32_t>(), rows * to, 1, &rows, &to, &from, sizeof(float), scratch_->Get<float>(),
            boxes_->scratchLength);
    }

    const Boxes* boxes_;
    const BoxWalk* walk_;
    TBuf<TPosition::VECCALC>* scratch_;
    TBuf<TPosition::VECCALC> rowStarts_; // only for integers and products
    TBuf<TPosition::VECCALC> blockOwners_; // only on ascend310b
    GlobalTensor<uint32_t> partials_;
    uint64_t syncs_ = 0;
    uint16_t numbered_ = 0; // the first extent of the box that Number's `positions` is for
};

} // namespace box_reducer

#endif // BOX_REDUCER_H
