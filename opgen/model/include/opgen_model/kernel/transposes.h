// Transpose and TransDataTo5HD.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() {}
    constexpr TransposeParamsExt(
        opgen_model::Int n, opgen_model::Int c, opgen_model::Int h, opgen_model::Int w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type)
    {
    }
    int64_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() {}
    constexpr TransDataTo5HDParams(
        bool dstHigh, bool srcHigh, opgen_model::Int repeat, opgen_model::Int dstRep, opgen_model::Int srcRep)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeat), dstRepStride(dstRep), srcRepStride(srcRep)
    {
    }
    bool dstHighHalf = false, srcHighHalf = false;
    int64_t repeatTimes = 1, dstRepStride = 0, srcRepStride = 0;
};

} // namespace AscendC

namespace opgen_model::transposes {

constexpr int ROWS = 16;

void Square(Call call, Operand dst, Local src);
void Images(Call call, Operand dst, Local src, Local scratch, const AscendC::TransposeParamsExt& params);
// Each list has the places or the addresses of ROWS blocks.
void Blocks(Call call, Type type, const Local* dst, const Local* src, const AscendC::TransDataTo5HDParams& params);
void Blocks(
    Call call, Type type, const uint64_t* dst, const uint64_t* src, const AscendC::TransDataTo5HDParams& params);
void BlocksByTables(Call call, Type type, Local dst, Local src, const AscendC::TransDataTo5HDParams& params);

} // namespace opgen_model::transposes

namespace AscendC {

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, OPGEN_SITE)
{
    opgen_model::transposes::Square({"Transpose", site}, dst.Strided(), src.at);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
    const TransposeParamsExt& p, OPGEN_SITE)
{
    opgen_model::transposes::Images({"Transpose", site}, dst.Strided(), src.at, scratch.at, p);
}

template <typename T>
void TransDataTo5HD(
    const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16], const TransDataTo5HDParams& p, OPGEN_SITE)
{
    opgen_model::Local to[16], from[16];
    for (int i = 0; i < 16; ++i) {
        to[i] = dst[i].at;
        from[i] = src[i].at;
    }
    opgen_model::transposes::Blocks({"TransDataTo5HD", site}, opgen_model::TypeOf<T>(), to, from, p);
}

template <typename T>
void TransDataTo5HD(const uint64_t dst[16], const uint64_t src[16], const TransDataTo5HDParams& p, OPGEN_SITE)
{
    opgen_model::transposes::Blocks({"TransDataTo5HD", site}, opgen_model::TypeOf<T>(), dst, src, p);
}

// The toolkit's inner form, which shipped kernels call too.
template <typename T>
void TransDataTo5HDImpl(T* const dst[16], T* const src[16], const TransDataTo5HDParams& p, OPGEN_SITE)
{
    uint64_t to[16], from[16];
    __builtin_memcpy(to, dst, sizeof(to));
    __builtin_memcpy(from, src, sizeof(from));
    TransDataTo5HD<T>(to, from, p, site);
}

template <typename T>
void TransDataTo5HD(
    const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src, const TransDataTo5HDParams& p, OPGEN_SITE)
{
    opgen_model::transposes::BlocksByTables({"TransDataTo5HD", site}, opgen_model::TypeOf<T>(), dst.at, src.at, p);
}

} // namespace AscendC
