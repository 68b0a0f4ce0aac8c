// What the cube unit's calls share. A fractal is 16 rows of 32 bytes; in L0C, it is 16 rows of 16 sums.
#pragma once

#include <cstring>

#include "../kernel/machine.h"
#include "numbers.h"
#include "opgen_model/kernel/cube_abi.h"

namespace opgen_model::cube {

constexpr int64_t SIDE = 16;
constexpr int64_t FRACTAL = SIDE * BLOCK;
constexpr int64_t SUM_ROW = SIDE * 4;
constexpr int64_t SUM_FRACTAL = SIDE * SUM_ROW;
constexpr int64_t INDEX_FRACTAL = FRACTAL / 4; // two bits for each weight of a sparse matrix

// The elements in a row of a fractal, which the manual calls C0.
inline int64_t RowLength(Type type) { return BLOCK * 8 / BitsOf(type); }

// Runs of `length` bytes, the first at `start`, repeated along up to three axes.
struct Grid {
    struct Axis {
        int64_t count = 1, stride = 0;
    };
    int64_t start, length;
    Axis axes[3] = {};
};

// Bytes with their shadow, outside the chip's memories.
struct Bytes {
    explicit Bytes(int64_t size = 0) : data(size, GARBAGE), shadow(size, POISON) {}
    std::vector<uint8_t> data, shadow;
};

// The indices that LoadDataWithSparse keeps beside L0B.
struct SparseIndices : Bytes {
    SparseIndices() : Bytes(Capacity(Memory::L0B) / 4) {}
};

// operands.cpp
// Starts a call, and tells whether it does anything: vector cores skip the cube's calls.
bool Begin(Call call, Type type, std::initializer_list<Type> types);
bool IsEmpty(Call call, std::initializer_list<int64_t> sizes);
// A stride counts only where something repeats.
void RequireStride(Call call, const char* what, int64_t stride, int64_t repeats, int64_t least, int64_t most);
void RequireDisjoint(Call call, const Grid& grid);
// L0A or L0B, whichever holds the tensor.
Memory OperandMemory(Call call, Local dst);
// These check and record an access. The grid's start counts from `at`.
void Use(Call call, const char* role, Pipe pipe, Memory memory, Local at, const Grid& grid, bool write,
    int64_t alignment = BLOCK);
Region& UseGm(Call call, Pipe pipe, Global at, const Grid& grid, bool write);

inline void Move(int64_t to, int64_t from, int64_t bytes)
{
    std::memcpy(&core->ub[to], &core->ub[from], bytes);
    std::memcpy(&core->shadow[to], &core->shadow[from], bytes);
}

inline void Spoil(int64_t address, int64_t bytes)
{
    std::memset(&core->ub[address], GARBAGE, bytes);
    std::memset(&core->shadow[address], POISON, bytes);
}

// unit_flags.cpp
// These check and record an access to L0C, which unit flags may order in place of events.
void UseSumsForMmad(Call call, Local at, int64_t fractals, bool accumulates, int64_t unitFlag);
void UseSumsForFixpipe(Call call, Local at, const Grid& grid, int64_t unitFlag);
void ClearUnitFlags();

// Makes one run of those that lie back to back.
inline Grid Joined(Grid grid)
{
    for (int pass = 0; pass < 3; ++pass) {
        for (Grid::Axis& axis : grid.axes) {
            if (axis.stride == grid.length) {
                grid.length *= axis.count;
                axis = {};
            }
        }
    }
    return grid;
}

// Calls visit(offset, bytes) for each run, or for several where they lie back to back.
template <typename Visitor>
void ForRuns(Grid grid, Visitor visit)
{
    grid = Joined(grid);
    const auto& [x, y, z] = grid.axes;
    for (int64_t k = 0; k < z.count; ++k) {
        for (int64_t j = 0; j < y.count; ++j) {
            for (int64_t i = 0; i < x.count; ++i) {
                visit(grid.start + i * x.stride + j * y.stride + k * z.stride, grid.length);
            }
        }
    }
}

} // namespace opgen_model::cube
