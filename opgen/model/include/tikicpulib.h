// The older way to run a kernel on the CPU: host and kernel share memory, and a launch returns when it is done.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel_operator.h"
#include "opgen_model/direct/launch.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace opgen_model::direct {
void* AllocateShared(size_t bytes, Site site);
void FreeShared(void* pointer, Site site);
void SetDefaultKernelType(const char* type);
void SetTilingKey(uint64_t key);
void LaunchAndWait(Site site, int64_t blocks);
} // namespace opgen_model::direct

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t bytes, OPGEN_SITE) { return opgen_model::direct::AllocateShared(bytes, site); }
inline void GmFree(void* pointer, OPGEN_SITE) { opgen_model::direct::FreeShared(pointer, site); }

inline void SetKernelMode(KernelMode mode)
{
    constexpr const char* TYPES[] = {
        "KERNEL_TYPE_MIX_AIC_1_2", "KERNEL_TYPE_AIC_ONLY", "inferred", "KERNEL_TYPE_MIX_AIC_1_1"};
    opgen_model::direct::SetDefaultKernelType(TYPES[static_cast<int>(mode)]);
}

} // namespace AscendC

#define ICPU_SET_TILING_KEY(key) ::opgen_model::direct::SetTilingKey(key)
#define ICPU_RUN_KF(kernel, blocks, ...) \
    (kernel(__VA_ARGS__), ::opgen_model::direct::LaunchAndWait(::opgen_model::Site::Here(), blocks))
