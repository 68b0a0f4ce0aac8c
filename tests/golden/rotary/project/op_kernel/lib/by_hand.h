// What the maths of a hand-written kernel is given, and what it may call beside the toolkit's own functions.
#ifndef BY_HAND_H
#define BY_HAND_H

#include "tile.h"

namespace op_tiles {

// The maths gets 16-bit floats as float, and every other type as it is.
template <typename T>
constexpr bool WIDENED = IsSameType<T, half>::value || IsSameType<T, bfloat16_t>::value;

template <typename T>
using Wide = typename Conditional<WIDENED<T>, float, T>::type;

// The length of a buffer, in which a call on so many elements may take whole repeats.
__aicore__ inline uint64_t RoomFor(uint64_t elements)
{
    return WholeRepeats(static_cast<uint32_t>(elements));
}

template <typename T>
__aicore__ inline void InitWide(TPipe& pipe, TBuf<TPosition::VECCALC>& wide, uint64_t length)
{
    if constexpr (WIDENED<T>) {
        pipe.InitBuffer(wide, length * sizeof(float));
    }
}

// Where the maths finds a tile of a queue: in `wide`, unless its type is not widened.
template <typename T>
__aicore__ inline LocalTensor<Wide<T>> WidePlace(const LocalTensor<T>& local, TBuf<TPosition::VECCALC>& wide)
{
    if constexpr (WIDENED<T>) {
        return wide.Get<float>();
    } else {
        return local;
    }
}

template <typename T>
__aicore__ inline LocalTensor<Wide<T>> Widened(const LocalTensor<T>& local, TBuf<TPosition::VECCALC>& wide,
    uint32_t count)
{
    if constexpr (WIDENED<T>) {
        Cast(wide.Get<float>(), local, RoundMode::CAST_NONE, count);
    }
    return WidePlace(local, wide);
}

template <typename T>
__aicore__ inline void NarrowInto(const LocalTensor<T>& local, const LocalTensor<Wide<T>>& wide, uint32_t count)
{
    if constexpr (WIDENED<T>) {
        Cast(local, wide, RoundMode::CAST_RINT, count);
    }
}

// y = x for any element type. x | x on 16-bit lanes keeps every bit.
template <typename T>
__aicore__ inline void CopyTile(const LocalTensor<T>& y, const LocalTensor<T>& x, uint32_t count)
{
    const LocalTensor<uint16_t> bits = x.template ReinterpretCast<uint16_t>();
    Or(y.template ReinterpretCast<uint16_t>(), bits, bits, static_cast<int32_t>((count * sizeof(T) + 1) / 2));
}

// y = 0 for any element type.
template <typename T>
__aicore__ inline void ZeroTile(const LocalTensor<T>& y, uint32_t count)
{
    const int32_t lanes = static_cast<int32_t>((count * sizeof(T) + 1) / 2);
    Duplicate(y.template ReinterpretCast<uint16_t>(), static_cast<uint16_t>(0), lanes);
}

// For a tile that nothing was copied into, so that the maths does not meet what an earlier one left.
template <typename T>
__aicore__ inline void ClearIf(bool empty, const LocalTensor<T>& local, uint32_t count)
{
    if (empty) {
        ZeroTile(local, count);
        PipeBarrier<PIPE_V>();
    }
}

// One element, by scalar code.
template <typename T>
__aicore__ inline Wide<T> ValueAt(const GlobalTensor<T>& gm, uint64_t offset)
{
    if constexpr (IsSameType<T, bfloat16_t>::value) {
        return ToFloat(gm.GetValue(offset));
    } else {
        return static_cast<Wide<T>>(gm.GetValue(offset));
    }
}

// Makes one pipe wait for another. GetValue needs V_S after vector calls, and they need S_V after SetValue.
template <HardEvent EVENT>
__aicore__ inline void Sync()
{
    const event_t id = static_cast<event_t>(GetTPipePtr()->FetchEventID(EVENT));
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

// The first columns of each row, for functions such as MulColumns. `x[16]` in place of `x` starts at column 16.
__aicore__ inline Tile FirstColumns(Tile tile, uint32_t columns)
{
    tile.columns = columns;
    return tile;
}

// The same buffers as other rows, such as the heads within one row. The pitch must be a multiple of 8.
__aicore__ inline Tile AsRows(Tile tile, uint32_t rows, uint32_t columns, uint32_t pitch)
{
    tile.rows = rows;
    tile.pitch = pitch;
    tile.count = rows * pitch;
    return FirstColumns(tile, columns);
}

// Whether a tile is the first or the last part of its rows or columns.
__aicore__ inline bool IsFirst(const Tile& tile)
{
    return tile.part == 0;
}

__aicore__ inline bool IsLast(const Tile& tile)
{
    return tile.part + 1 == tile.grid->parts;
}

} // namespace op_tiles

#endif // BY_HAND_H
