// The compiler's intrinsics that copy into and out of UB. The third argument of each is a stream id, which is unused.
#pragma once

#include "more_copies.h"
#include "raw_abi.h"

namespace opgen_model::intrinsics {

inline Transfer InBlocks(int64_t bursts, int64_t length, int64_t gmGap, int64_t ubGap)
{
    return {Transfer::BLOCKS, bursts, length * 32, gmGap * 32, ubGap * 32, 0, 0, nullptr};
}

} // namespace opgen_model::intrinsics

inline void copy_gm_to_ubuf(
    void* dst, const void* src, int, int64_t bursts, int64_t length, int64_t srcGap, int64_t dstGap, OPGEN_SITE)
{
    using namespace opgen_model;
    intrinsics::CopyIn({"DataCopy", site}, dst, src, Type::U8, intrinsics::InBlocks(bursts, length, srcGap, dstGap));
}

inline void copy_ubuf_to_gm(
    void* dst, const void* src, int, int64_t bursts, int64_t length, int64_t srcGap, int64_t dstGap, OPGEN_SITE)
{
    using namespace opgen_model;
    intrinsics::CopyOut({"DataCopy", site}, dst, src, Type::U8, intrinsics::InBlocks(bursts, length, dstGap, srcGap));
}

inline void copy_ubuf_to_ubuf(
    void* dst, const void* src, int, int64_t bursts, int64_t length, int64_t srcGap, int64_t dstGap, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyWithinLocal({"DataCopy(UB->UB)", site}, intrinsics::At(dst, site), intrinsics::At(src, site), Type::U8,
        intrinsics::InBlocks(bursts, length, srcGap, dstGap));
}

// Lengths and the gap in GM count bytes, paddings elements, and the gap in UB blocks.
#define OPGEN_ALIGNED(bits) \
    inline void copy_gm_to_ubuf_align_b##bits(void* dst, const void* src, int, int64_t bursts, int64_t length, \
        int64_t left, int64_t right, int64_t srcGap, int64_t dstGap, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        intrinsics::CopyIn({"DataCopyPad", site}, dst, src, Type::U##bits, \
            {Transfer::PADDED, bursts, length, srcGap, dstGap * 32, left * bits / 8, right * bits / 8, nullptr}); \
    } \
    inline void copy_ubuf_to_gm_align_b##bits(void* dst, const void* src, int, int64_t bursts, int64_t length, \
        int64_t, int64_t, int64_t srcGap, int64_t dstGap, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        intrinsics::CopyOut({"DataCopyPad", site}, dst, src, Type::U##bits, \
            {Transfer::PADDED, bursts, length, dstGap, srcGap * 32, 0, 0, nullptr}); \
    }
OPGEN_ALIGNED(8)
OPGEN_ALIGNED(16)
OPGEN_ALIGNED(32)
#undef OPGEN_ALIGNED

inline void set_mov_pad_val(uint64_t bits) { opgen_model::memory::SetPadding(&bits, sizeof(bits)); }

// Setting the type turns atomics on.
inline void set_atomic_f32(OPGEN_SITE) { opgen_model::intrinsics::SetAtomicType(opgen_model::Type::F32, site); }
inline void set_atomic_f16(OPGEN_SITE) { opgen_model::intrinsics::SetAtomicType(opgen_model::Type::F16, site); }
inline void set_atomic_bf16(OPGEN_SITE) { opgen_model::intrinsics::SetAtomicType(opgen_model::Type::BF16, site); }
inline void set_atomic_s32(OPGEN_SITE) { opgen_model::intrinsics::SetAtomicType(opgen_model::Type::I32, site); }
inline void set_atomic_s16(OPGEN_SITE) { opgen_model::intrinsics::SetAtomicType(opgen_model::Type::I16, site); }
inline void set_atomic_s8(OPGEN_SITE) { opgen_model::intrinsics::SetAtomicType(opgen_model::Type::I8, site); }
inline void set_atomic_add() { opgen_model::intrinsics::SetAtomicFold(opgen_model::Fold::SUM); }
inline void set_atomic_max() { opgen_model::intrinsics::SetAtomicFold(opgen_model::Fold::MAX); }
inline void set_atomic_min() { opgen_model::intrinsics::SetAtomicFold(opgen_model::Fold::MIN); }
inline void set_atomic_none() { opgen_model::ClearAtomic(); }
