// What the host's tiling function tells the SoftClip kernel. Lengths count elements.
#ifndef SOFT_CLIP_TILING_H
#define SOFT_CLIP_TILING_H

#include <cstdint>

struct SoftClipTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float limit;
};

#endif // SOFT_CLIP_TILING_H
