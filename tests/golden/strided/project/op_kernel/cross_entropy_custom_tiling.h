// What the host's tiling function tells the CrossEntropyCustom kernel. Lengths count elements.
#ifndef CROSS_ENTROPY_CUSTOM_TILING_H
#define CROSS_ENTROPY_CUSTOM_TILING_H

#include <cstdint>

#include "lib/stage.h"

struct CrossEntropyCustomTilingData {
    StageTiling stage;
    OperandTiling t;
    OperandTiling x;
    OperandTiling xTaken;
    IndexTiling xTakenIndices;
    OperandTiling loss;
    int64_t ignore;
};

#endif // CROSS_ENTROPY_CUSTOM_TILING_H
