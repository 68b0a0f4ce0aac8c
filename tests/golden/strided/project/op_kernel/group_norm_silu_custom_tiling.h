// What the host's tiling function tells the GroupNormSiluCustom kernel. Lengths count elements.
#ifndef GROUP_NORM_SILU_CUSTOM_TILING_H
#define GROUP_NORM_SILU_CUSTOM_TILING_H

#include <cstdint>

#include "lib/stage.h"

struct GroupNormSiluCustomTilingData {
    StageTiling stage;
    OperandTiling g;
    OperandTiling y;
    float eps;
};

#endif // GROUP_NORM_SILU_CUSTOM_TILING_H
