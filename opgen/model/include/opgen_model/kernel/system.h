// Cores, tiling data, tiling keys and kernel types.
#pragma once

#include "tensor.h"
#include "vector_abi.h"

namespace opgen_model {
int64_t SubBlockIndex();
int64_t SubBlockCount();
bool OnCubeCore();
uint8_t* SystemWorkspace();
uint8_t* UserWorkspace(uint8_t* given);
void SyncCores(bool oneKind, Site site);

// A variable of the device, such as block_idx. Kernels may hide these names, so they cannot be macros.
template <int64_t (*read)()>
struct Register {
    operator int64_t() const { return read(); }
};
} // namespace opgen_model

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};

// Like the real build, the model finds keys and kernel types by searching the preprocessed source for these names.
inline bool OpgenTilingKeyIs(uint64_t key) { return opgen_model::TilingKey() == key; }
inline void OpgenKernelType(KernelMetaType, int64_t = -1) {}
#define TILING_KEY_IS(key) OpgenTilingKeyIs(key)
#define TILING_KEY_LIST(...)
#define KERNEL_TASK_TYPE_DEFAULT(type) OpgenKernelType(type)
#define KERNEL_TASK_TYPE(key, type) OpgenKernelType(type, key)

// For tiling data defined by macros on the host, the model's build declares OpgenDefaultTiling itself.
#define REGISTER_TILING_DEFAULT(Struct) using OpgenDefaultTiling [[maybe_unused]] = Struct
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct) static_assert(sizeof(Struct) > 0)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) \
    Struct name; \
    ::opgen_model::LoadTiling(&name, sizeof(name), pointer, ::opgen_model::Site::Here())
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(OpgenDefaultTiling, name, pointer)
#define GET_TILING_DATA_MEMBER(Struct, member, name, pointer) \
    decltype(Struct::member) name; \
    ::opgen_model::LoadTiling( \
        &name, sizeof(name), (pointer) + __builtin_offsetof(Struct, member), ::opgen_model::Site::Here())
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, pointer) \
    GET_TILING_DATA_WITH_STRUCT(Struct, opgenBehind##name, pointer); \
    Struct* name = &opgenBehind##name
#define COPY_TILING_WITH_STRUCT(Struct, from, name) \
    Struct opgenBehind##name = *reinterpret_cast<const Struct*>(from); \
    Struct* name = &opgenBehind##name
#define COPY_TILING_WITH_ARRAY(Element, count, from, name) auto* name = (Element(*)[count])(from)
#define REGISTER_NONE_TILING static_assert(true)
#define __tiling_data_ptr__

// As in a device build, these are dropped.
#define ASSERT(...)
#define KERNEL_LOG(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define ASCENDC_REPORT_NOT_SUPPORT(...)
#define ASCENDC_ASSERT(condition, ...)

inline int64_t get_block_idx() { return opgen_model::BlockIndex() / opgen_model::SubBlockCount(); }
inline int64_t get_block_num() { return opgen_model::BlockCount(); }
inline int64_t get_subblockid() { return opgen_model::SubBlockIndex(); }
inline int64_t get_subblockdim() { return opgen_model::SubBlockCount(); }
constexpr opgen_model::Register<get_block_idx> block_idx;
constexpr opgen_model::Register<get_block_num> block_num;
inline uint8_t* GetSysWorkSpacePtr() { return opgen_model::SystemWorkspace(); }

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
}

// A program with kernels for both kinds of core is compiled only once, so it asks at run time.
#ifdef OPGEN_CORE_TYPE
constexpr int32_t g_coreType = AscendC::OPGEN_CORE_TYPE;
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#else
#define g_coreType (::opgen_model::OnCubeCore() ? AscendC::AIC : AscendC::AIV)
#define ASCEND_IS_AIV (g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC (g_coreType == AscendC::AIC)
#endif

namespace AscendC {

using ::GetSysWorkSpacePtr;

inline int64_t GetBlockIdx() { return opgen_model::BlockIndex(); }
inline int64_t GetBlockNum() { return opgen_model::BlockCount(); }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return opgen_model::UserWorkspace(workspace); }
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkspaceForce(uint8_t*) {}
inline int64_t GetSubBlockIdx() { return opgen_model::SubBlockIndex(); }
inline int64_t GetSubBlockNum() { return opgen_model::SubBlockCount(); }
inline int64_t GetTaskRatio() { return opgen_model::SubBlockCount(); }
inline int64_t GetTaskRation() { return opgen_model::SubBlockCount(); }
constexpr int16_t GetDataBlockSizeInBytes() { return 32; }
inline void ICachePreLoad(int64_t) {}

inline void InitSocState(OPGEN_SITE)
{
    opgen_model::ClearAtomic();
    opgen_model::SetCounterMode(false, site);
    opgen_model::SetMaskRegister(~uint64_t{0}, ~uint64_t{0});
}

template <bool isAivOnly = true>
void SyncAll(OPGEN_SITE)
{
    opgen_model::SyncCores(isAivOnly, site);
}

template <bool isAivOnly = true>
void SyncAll(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& work, int32_t usedCores = 0, OPGEN_SITE)
{
    opgen_model::SyncCoresSoftly(flags.at, work.at, usedCores, site);
}

} // namespace AscendC
