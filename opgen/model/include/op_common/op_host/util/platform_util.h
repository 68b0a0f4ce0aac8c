// The chip's figures, from the context of a tiling function or of TilingParse.
#pragma once

#include "op_common/log/log.h"
#include "opgen_model/host/contexts.h"

namespace Ops {
namespace Base {

#define OPGEN_FIGURE(Name, value) \
    template <typename Context> \
    uint32_t Name(const Context* context) \
    { \
        return value; \
    }
#define OPGEN_PLATFORM platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
OPGEN_FIGURE(GetAivCoreNum, OPGEN_PLATFORM.GetCoreNumAiv())
OPGEN_FIGURE(GetAicCoreNum, OPGEN_PLATFORM.GetCoreNumAic())
OPGEN_FIGURE(GetWorkspaceSize, OPGEN_PLATFORM.GetLibApiWorkSpaceSize())
OPGEN_FIGURE(GetUbBlockSize, 32)
OPGEN_FIGURE(GetVRegSize, 256)
OPGEN_FIGURE(GetCacheLineSize, 256)
OPGEN_FIGURE(GetSectorCacheLineSize, 128)
OPGEN_FIGURE(GetNddmaDcacheSize, 8192)
OPGEN_FIGURE(GetSimtMaxThreadNum, 2048)
OPGEN_FIGURE(GetSimtMaxDCacheSize, 131072)

template <typename Context>
uint32_t GetUbSize(const Context* context)
{
    uint64_t bytes = 0;
    OPGEN_PLATFORM.GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return bytes;
}
#undef OPGEN_PLATFORM
#undef OPGEN_FIGURE

} // namespace Base
} // namespace Ops
