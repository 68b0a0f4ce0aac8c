// The host's side of the kernel's library routines: how much scratch space each wants, and its tiling.
#pragma once

#include "opgen_model/host/matmul_tiling.h"
#include "opgen_model/host/norm_tiling.h"
#include "opgen_model/host/routine_sizes.h"
#include "opgen_model/host/shape_tiling.h"
#include "opgen_model/host/softmax_tiling.h"
