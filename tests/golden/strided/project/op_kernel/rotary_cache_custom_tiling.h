// What the host's tiling function tells the RotaryCacheCustom kernel. Lengths count elements.
#ifndef ROTARY_CACHE_CUSTOM_TILING_H
#define ROTARY_CACHE_CUSTOM_TILING_H

#include <cstdint>

#include "lib/stage.h"

struct RotaryCacheCustomTilingData {
    StageTiling stage;
    OperandTiling a;
    OperandTiling b;
    OperandTiling c;
    IndexTiling cIndices;
    OperandTiling s;
    IndexTiling sIndices;
    OperandTiling y;
};

#endif // ROTARY_CACHE_CUSTOM_TILING_H
