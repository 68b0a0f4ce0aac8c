// The host's side of the kernel's library routines: how much scratch space each wants, and its tiling.
#pragma once

#include "opgen_model/cube_sizes.h"
#include "opgen_model/host/matmul_tiling.h"
#include "opgen_model/host/norm_tiling.h"
#include "opgen_model/host/routine_sizes.h"
#include "opgen_model/host/shape_tiling.h"
#include "opgen_model/host/softmax_tiling.h"

#ifndef __CCE_AICORE__ // where kernels share the file, kernel_operator.h has these
namespace AscendC {
constexpr uint32_t ONE_BLK_SIZE = 32;
constexpr int32_t CUBE_MAX_SIZE = 256;
} // namespace AscendC
#endif
