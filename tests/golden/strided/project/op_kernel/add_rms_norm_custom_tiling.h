// What the host's tiling function tells the AddRmsNormCustom kernel. Lengths count elements.
#ifndef ADD_RMS_NORM_CUSTOM_TILING_H
#define ADD_RMS_NORM_CUSTOM_TILING_H

#include <cstdint>

#include "lib/stage.h"

struct AddRmsNormCustomTilingData {
    StageTiling stage;
    OperandTiling x1;
    OperandTiling x2;
    OperandTiling gamma;
    OperandTiling beta;
    OperandTiling y;
    OperandTiling x;
    float eps;
    bool hasBeta;
};

#endif // ADD_RMS_NORM_CUSTOM_TILING_H
