// Library routines. Each takes scratch space, or else uses the UB that the kernel left unallocated.
#pragma once

#include "tensor.h"

namespace AscendC {

#define OPGEN_LIBRARY(Name, op) \
    template <typename T, bool option = false, bool secondOption = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, \
        int64_t count, OPGEN_SITE) \
    { \
        LibraryMap( \
            {#Name, site}, opgen_model::Op::op, dst.Strided(), src.Strided(), nullptr, nullptr, &scratch.at, count); \
    } \
    template <typename T, bool option = false, bool secondOption = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, OPGEN_SITE) \
    { \
        LibraryMap( \
            {#Name, site}, opgen_model::Op::op, dst.Strided(), src.Strided(), nullptr, nullptr, nullptr, count); \
    }
OPGEN_LIBRARY(Tanh, TANH)
OPGEN_LIBRARY(Erf, ERF)
OPGEN_LIBRARY(Sin, SIN)
OPGEN_LIBRARY(Cos, COS)
OPGEN_LIBRARY(Sigmoid, SIGMOID)
OPGEN_LIBRARY(Gelu, GELU)
#undef OPGEN_LIBRARY

template <typename T, bool isReuseSource = false>
void Power(
    const LocalTensor<T>& dst, const LocalTensor<T>& base, const LocalTensor<T>& exponent, int64_t count, OPGEN_SITE)
{
    const opgen_model::Operand second = exponent.Strided();
    LibraryMap(
        {"Power", site}, opgen_model::Op::POWER, dst.Strided(), base.Strided(), &second, nullptr, nullptr, count);
}

template <typename T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, const T& exponent, int64_t count, OPGEN_SITE)
{
    LibraryMap(
        {"Power", site}, opgen_model::Op::POWER, dst.Strided(), base.Strided(), nullptr, &exponent, nullptr, count);
}

#define OPGEN_BROADCAST(Name) \
    template <typename T, int32_t rank, int32_t axis, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, \
        const uint32_t* srcShape, const LocalTensor<uint8_t>& scratch, OPGEN_SITE) \
    { \
        LibraryBroadcast({"Broadcast", site}, dst.Strided(), src.at, dstShape, srcShape, rank, &scratch.at); \
    } \
    template <typename T, int32_t rank, int32_t axis, bool isReuseSource = false> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, \
        const uint32_t* srcShape, OPGEN_SITE) \
    { \
        LibraryBroadcast({"Broadcast", site}, dst.Strided(), src.at, dstShape, srcShape, rank, nullptr); \
    }
OPGEN_BROADCAST(Broadcast)
OPGEN_BROADCAST(BroadCast)
#undef OPGEN_BROADCAST

} // namespace AscendC
