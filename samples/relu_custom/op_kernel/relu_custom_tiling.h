// What the host's tiling function tells the ReluCustom kernel. Lengths count elements.
#ifndef RELU_CUSTOM_TILING_H
#define RELU_CUSTOM_TILING_H

#include <cstdint>

struct ReluCustomTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
};

#endif // RELU_CUSTOM_TILING_H
