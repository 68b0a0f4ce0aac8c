// What the host's tiling function tells the BenchForeachNorm kernel. Lengths count elements.
#ifndef BENCH_FOREACH_NORM_TILING_H
#define BENCH_FOREACH_NORM_TILING_H

#include <cstdint>

#include "lib/foreach.h"

struct BenchForeachNormTilingData {
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float scalar;
    bool scalarIsOne; // scalar == 1
    bool scalarIsTwo; // scalar == 2
    bool scalarIsZero; // scalar == 0
    bool scalarIsZeroOrScalarIsOne; // scalar == 0 or scalar == 1
    float oneOverScalar; // 1 / scalar
    bool scalarIsInf; // scalar == inf
    bool scalarIsMinusInf; // scalar == -inf

    uint32_t scratchLength; // in floats
    uint32_t cores;
    uint32_t members;
    uint64_t lengths[MAX_MEMBERS];
    uint16_t extents[MAX_MEMBERS]; // of each member's tiles
    uint16_t owners[MAX_MEMBERS]; // the core that has it to itself, or ALL_CORES
};

#endif // BENCH_FOREACH_NORM_TILING_H
