// The elementwise library routines, and Broadcast. Each takes scratch space, or else uses the UB that the kernel left
// unallocated.
#pragma once

#include "../routines.h"
#include "pointers.h"
#include "routines/abi.h"
#include "tensor.h"
#include "vector_abi.h"

namespace AscendC {

#define OPGEN_COUNT int64_t count = opgen_model::WHOLE_SOURCE, OPGEN_SITE
#define OPGEN_PLAIN(Name, op) \
    OPGEN_POINTER_FORM(Name) \
    template <typename T, bool isReuseSource = false, bool secondOption = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, OPGEN_COUNT) \
    { \
        opgen_model::routine::MapLanes({#Name, site}, opgen_model::Op::op, dst.Strided(), src.Strided(), nullptr, \
            nullptr, nullptr, count, isReuseSource); \
    }
#define OPGEN_LIBRARY(Name, op, ...) \
    OPGEN_PLAIN(Name, op) \
    template <typename T, bool isReuseSource = false, bool secondOption = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, OPGEN_COUNT) \
    { \
        opgen_model::routine::MapLanes({#Name, site}, opgen_model::Op::op, dst.Strided(), src.Strided(), nullptr, \
            nullptr, &scratch.at, count, isReuseSource); \
    }
OPGEN_ROUTINES(OPGEN_LIBRARY)
OPGEN_LIBRARY(Gelu, GELU, )
OPGEN_LIBRARY(FasterGelu, FASTER_GELU, )
OPGEN_LIBRARY(Round, ROUND, )
OPGEN_LIBRARY(Log2, LOG2, )
OPGEN_PLAIN(Log, LN)
OPGEN_PLAIN(Log10, LOG10)
OPGEN_PLAIN(Silu, SILU)
#undef OPGEN_LIBRARY
#undef OPGEN_PLAIN

#define OPGEN_OF_TWO(Name, op) \
    OPGEN_POINTER_FORM(Name) \
    template <typename T, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, OPGEN_COUNT) \
    { \
        const opgen_model::Operand second = b.Strided(); \
        opgen_model::routine::MapLanes({#Name, site}, opgen_model::Op::op, dst.Strided(), a.Strided(), &second, \
            nullptr, nullptr, count, isReuseSource); \
    } \
    template <typename T, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, \
        const LocalTensor<uint8_t>& scratch, OPGEN_COUNT) \
    { \
        const opgen_model::Operand second = b.Strided(); \
        opgen_model::routine::MapLanes({#Name, site}, opgen_model::Op::op, dst.Strided(), a.Strided(), &second, \
            nullptr, &scratch.at, count, isReuseSource); \
    }
OPGEN_OF_TWO(Power, POWER)
OPGEN_OF_TWO(Fmod, FMOD)
#undef OPGEN_OF_TWO

// Routines of a tensor `a` and a scalar. Each has its own order of parameters, which follow `dst`.
#define OPGEN_OF_SCALAR(Name, op, space, ...) \
    template <typename T, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, __VA_ARGS__) \
    { \
        opgen_model::routine::MapLanes({#Name, site}, opgen_model::Op::op, dst.Strided(), a.Strided(), nullptr, \
            &scalar, space, count, isReuseSource); \
    }
#define OPGEN_A const LocalTensor<T>& a
#define OPGEN_SCRATCH const LocalTensor<uint8_t>& scratch
OPGEN_OF_SCALAR(Power, POWER, nullptr, OPGEN_A, const T& scalar, OPGEN_COUNT)
OPGEN_OF_SCALAR(Power, POWER, &scratch.at, OPGEN_A, const T& scalar, OPGEN_SCRATCH, OPGEN_COUNT)
OPGEN_OF_SCALAR(Power, SCALAR_TO_POWER, nullptr, const T& scalar, OPGEN_A, OPGEN_COUNT)
OPGEN_OF_SCALAR(Power, SCALAR_TO_POWER, &scratch.at, const T& scalar, OPGEN_A, OPGEN_SCRATCH, OPGEN_COUNT)
OPGEN_OF_SCALAR(ClampMax, MIN, nullptr, OPGEN_A, T scalar, int64_t count, OPGEN_SITE)
OPGEN_OF_SCALAR(ClampMax, MIN, &scratch.at, OPGEN_A, OPGEN_SCRATCH, T scalar, int64_t count, OPGEN_SITE)
OPGEN_OF_SCALAR(ClampMin, MAX, nullptr, OPGEN_A, T scalar, int64_t count, OPGEN_SITE)
OPGEN_OF_SCALAR(ClampMin, MAX, &scratch.at, OPGEN_A, OPGEN_SCRATCH, T scalar, int64_t count, OPGEN_SITE)
OPGEN_OF_SCALAR(Swish, SWISH, nullptr, OPGEN_A, int64_t count, T scalar, OPGEN_SITE)
#undef OPGEN_SCRATCH
#undef OPGEN_A
#undef OPGEN_OF_SCALAR
#undef OPGEN_COUNT

#define OPGEN_BROADCAST(Name) \
    template <typename T, int32_t rank, int32_t axis, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, \
        const uint32_t* srcShape, const LocalTensor<uint8_t>& scratch, OPGEN_SITE) \
    { \
        opgen_model::routine::Broadcast( \
            {"Broadcast", site}, dst.Strided(), src.Strided(), dstShape, srcShape, rank, axis, &scratch.at); \
    } \
    template <typename T, int32_t rank, int32_t axis, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, \
        const uint32_t* srcShape, OPGEN_SITE) \
    { \
        opgen_model::routine::Broadcast( \
            {"Broadcast", site}, dst.Strided(), src.Strided(), dstShape, srcShape, rank, axis, nullptr); \
    }
OPGEN_BROADCAST(Broadcast)
OPGEN_BROADCAST(BroadCast)
#undef OPGEN_BROADCAST

} // namespace AscendC
