// What the buffers of a hand-written kernel take of UB, for a tile of any size.
#ifndef UB_NEEDS_H
#define UB_NEEDS_H

#include "graph/types.h"
#include "grid_tiling.h"

namespace op_utils {

constexpr uint64_t FETCH_BYTES = 4096; // as in the kernel's fetch.h

struct Bytes {
    uint64_t queued; // in each buffer of a queue
    uint64_t held; // in TBufs
};

// DT_UNDEFINED stands for any dtype, since tiling cannot see which one an absent tensor was built for.
inline uint64_t BytesOf(ge::DataType dtype)
{
    return dtype == ge::DT_UNDEFINED ? sizeof(int64_t) : static_cast<uint64_t>(ge::GetSizeByDataType(dtype));
}

inline bool IsWidened(ge::DataType dtype)
{
    return dtype == ge::DT_FLOAT16 || dtype == ge::DT_BF16 || dtype == ge::DT_UNDEFINED;
}

// An element that comes through a queue. A 16-bit float also has a place for its float.
inline Bytes Queued(ge::DataType dtype)
{
    return {BytesOf(dtype), IsWidened(dtype) ? sizeof(float) : 0};
}

// One that stays in a TBuf.
inline Bytes Held(ge::DataType dtype)
{
    return {0, std::max<uint64_t>(BytesOf(dtype), IsWidened(dtype) ? sizeof(float) : 0)};
}

// The least pitch at which every row of these tensors starts on a block of 32 bytes, as floats too.
inline uint64_t PitchOf(uint64_t columns, std::initializer_list<ge::DataType> dtypes)
{
    uint64_t narrowest = sizeof(float);
    for (const ge::DataType dtype : dtypes) {
        narrowest = std::min(narrowest, dtype == ge::DT_UNDEFINED ? 1 : BytesOf(dtype));
    }
    return RoundUp(OrOne(columns), 32 / narrowest);
}

// How many cores are worth launching for rows of this length. A row costs a block at least.
inline uint64_t CoresFor(const Grid& grid, uint64_t columns, uint64_t minCoreLength, uint64_t chipCores)
{
    return std::min(OrOne(grid.batches * grid.rows * std::max<uint64_t>(columns, 8) / minCoreLength), chipCores);
}

// Each call adds a buffer: one with an entry for each element, row or column of a tile, or one of a fixed length.
class UbNeeds {
public:
    explicit UbNeeds(uint64_t ubBytes, uint64_t queueBuffers = 2) : mostBuffers(queueBuffers), ubBytes_(ubBytes)
    {
    }

    void PerElement(Bytes bytes)
    {
        Add(element_, bytes, 1);
    }

    void PerRow(Bytes bytes, uint64_t entries = 1)
    {
        Add(row_, bytes, entries);
    }

    void PerColumn(Bytes bytes)
    {
        Add(column_, bytes, 1);
    }

    void Once(Bytes bytes, uint64_t entries)
    {
        Add(fixed_, bytes, entries);
    }

    // `scratch` is what the library's functions need for each row.
    uint64_t RowsThatFit(uint64_t pitch, uint64_t buffers, uint64_t scratch) const
    {
        const uint64_t columns = std::min(pitch, ubBytes_);
        const uint64_t taken = With(fixed_, buffers) + columns * With(column_, buffers) + SPARE_BYTES;
        return Left(taken) / (columns * With(element_, buffers) + With(row_, buffers) + scratch);
    }

    uint64_t ColumnsThatFit(uint64_t rows, uint64_t buffers, uint64_t scratch) const
    {
        const uint64_t taken = With(fixed_, buffers) + rows * (With(row_, buffers) + scratch) + SPARE_BYTES;
        return Left(taken) / OrOne(rows * With(element_, buffers) + With(column_, buffers));
    }

    const uint64_t mostBuffers; // of a queue. All inputs share 8 event ids, and so do all outputs

private:
    // Every buffer is rounded up to whole repeats.
    void Add(Bytes& total, Bytes bytes, uint64_t entries)
    {
        total.queued += bytes.queued * std::min(entries, ubBytes_);
        total.held += bytes.held * std::min(entries, ubBytes_);
        fixed_.queued += bytes.queued * REPEAT_LENGTH;
        fixed_.held += bytes.held * REPEAT_LENGTH;
    }

    static uint64_t With(Bytes bytes, uint64_t buffers)
    {
        return buffers * bytes.queued + bytes.held;
    }

    uint64_t Left(uint64_t taken) const
    {
        return ubBytes_ - std::min(ubBytes_, taken);
    }

    uint64_t ubBytes_;
    Bytes element_ = {0, 0};
    Bytes row_ = {0, 0};
    Bytes column_ = {0, 0};
    Bytes fixed_ = {0, 0};
};

} // namespace op_utils

#endif // UB_NEEDS_H
