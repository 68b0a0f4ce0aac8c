// How much scratch space the kernel's library routines want.
#pragma once

#include "graph/tensor.h"
#include "opgen_model/routines.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

#define OPGEN_SCRATCH_SIZE(Name, op, ofFloat, ofHalf) \
    inline void Get##Name##MaxMinTmpSize( \
        const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) \
    { \
        const uint32_t factor = typeSize == sizeof(float) ? ofFloat : ofHalf; \
        const uint32_t bytes = static_cast<uint32_t>(shape.GetShapeSize()) * typeSize; \
        least = factor * 256; \
        most = bytes > 256 ? factor * bytes : least; \
    }
OPGEN_ROUTINES(OPGEN_SCRATCH_SIZE)
#undef OPGEN_SCRATCH_SIZE

} // namespace AscendC
