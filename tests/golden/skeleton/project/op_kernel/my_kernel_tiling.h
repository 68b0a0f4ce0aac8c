// What the host's tiling function tells the MyKernel kernel. Lengths count elements.
#ifndef MY_KERNEL_TILING_H
#define MY_KERNEL_TILING_H

#include <cstdint>

struct MyKernelTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float alpha;
};

#endif // MY_KERNEL_TILING_H
