// Cores, tiling data, tiling keys and kernel types.
#pragma once

#include "tensor.h"
#include "vector_abi.h"

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};

// Like the real build, the model finds keys and kernel types by searching the preprocessed source for these names.
inline bool OpgenTilingKeyIs(uint64_t key) { return opgen_model::TilingKey() == key; }
inline void OpgenKernelType(KernelMetaType, int64_t = -1) {}
#define TILING_KEY_IS(key) OpgenTilingKeyIs(key)
#define KERNEL_TASK_TYPE_DEFAULT(type) OpgenKernelType(type)
#define KERNEL_TASK_TYPE(key, type) OpgenKernelType(type, key)

// For tiling data defined by macros on the host, the model's build declares OpgenDefaultTiling itself.
#define REGISTER_TILING_DEFAULT(Struct) using OpgenDefaultTiling [[maybe_unused]] = Struct
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct) static_assert(sizeof(Struct) > 0)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) \
    Struct name; \
    ::opgen_model::LoadTiling(&name, sizeof(name), pointer, ::opgen_model::Site::Here())
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(OpgenDefaultTiling, name, pointer)

// As in a device build, ASSERT is dropped.
#define ASSERT(condition)
#define ASCENDC_ASSERT(condition, ...)
#define ascendc_assert(condition, ...) \
    ((condition) ? static_cast<void>(0) : ::opgen_model::FailAssertion(#condition, ::opgen_model::Site::Here()))
#ifndef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)

namespace AscendC {

inline int64_t GetBlockIdx() { return opgen_model::BlockIndex(); }
inline int64_t GetBlockNum() { return opgen_model::BlockCount(); }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline void SetSysWorkspace(uint8_t*) {}

inline void InitSocState(OPGEN_SITE)
{
    opgen_model::ClearAtomic();
    opgen_model::SetCounterMode(false, site);
    opgen_model::SetMaskRegister(~uint64_t{0}, ~uint64_t{0});
}

template <bool isAivOnly = true>
void SyncAll(OPGEN_SITE)
{
    opgen_model::SyncCores(site);
}

template <bool isAivOnly = true>
void SyncAll(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& work, int32_t usedCores = 0, OPGEN_SITE)
{
    opgen_model::SyncCoresSoftly(flags.at, work.at, usedCores, site);
}

} // namespace AscendC
