// The scalar functions that the device's compiler has built in.
#pragma once

#include "pools.h"
#include "scalars.h"

#define __bf16 bfloat16_t
#define PRELOAD(length) static_cast<void>(length) // of instructions, which only saves time

// The empty pack makes each of these lose to any other function of its name, be it the kernel's own or the C library's.
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B>(min)(A a, B b, None...)
{
    return b < a ? b : a;
}

template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B>(max)(A a, B b, None...)
{
    return a < b ? b : a;
}

template <typename T, typename... None>
std::enable_if_t<std::is_signed_v<T>, T>(abs)(T value, None...)
{
    return value <= 0 ? 0 - value : value;
}

template <typename T, typename... None>
std::enable_if_t<AscendC::Std::is_one_of_v<T, float, half>, T>(sqrt)(T value, None...)
{
    return __builtin_sqrtf(value);
}

#if !defined(__NPU_DEVICE__) && !defined(__NPU_HOST__) // host code expects the C library's answer
template <typename T, typename... None>
std::enable_if_t<std::is_integral_v<T>, int64_t>(sqrt)(T value, None...)
{
    return __builtin_sqrtl(value);
}
#endif

inline int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
inline uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t{1} << bit); }
inline uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t{1} << bit; }

inline uint64_t get_imm(uint64_t address) { return address; }

#define OPGEN_CONVERSION(name, To, mode) \
    inline To name(float value, OPGEN_SITE) { return AscendC::Cast<float, To, AscendC::RoundMode::mode>(value, site); }
OPGEN_CONVERSION(conv_f322f16o, half, CAST_ODD)
OPGEN_CONVERSION(conv_f322s32a, int32_t, CAST_ROUND)
OPGEN_CONVERSION(conv_f322s32c, int32_t, CAST_CEIL)
OPGEN_CONVERSION(conv_f322s32f, int32_t, CAST_FLOOR)
OPGEN_CONVERSION(conv_f322s32r, int32_t, CAST_RINT)
#undef OPGEN_CONVERSION

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void dcci(const volatile void* address, uint64_t lines, uint64_t target = CACHELINE_OUT, OPGEN_SITE)
{
    if (target != CACHELINE_UB) {
        opgen_model::polling::Refresh(
            opgen_model::Locate(const_cast<const void*>(address)), lines == ENTIRE_DATA_CACHE, site);
    }
}

inline void dsb(mem_dsb_t) {} // as DataSyncBarrier
