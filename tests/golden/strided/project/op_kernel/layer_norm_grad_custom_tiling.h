// What the host's tiling function tells the LayerNormGradCustom kernel. Lengths count elements.
#ifndef LAYER_NORM_GRAD_CUSTOM_TILING_H
#define LAYER_NORM_GRAD_CUSTOM_TILING_H

#include <cstdint>

#include "lib/stage.h"

struct LayerNormGradCustomTilingData {
    StageTiling stage1;
    OperandTiling stage1X;
    OperandTiling stage1Mu;
    OperandTiling stage1Rstd;
    OperandTiling stage1Dy;
    OperandTiling stage1Gamma;
    OperandTiling stage1Dx;
    StageTiling stage2;
    OperandTiling stage2X;
    OperandTiling stage2Mu;
    OperandTiling stage2Rstd;
    OperandTiling stage2Dy;
    OperandTiling stage2Dgamma;
};

#endif // LAYER_NORM_GRAD_CUSTOM_TILING_H
