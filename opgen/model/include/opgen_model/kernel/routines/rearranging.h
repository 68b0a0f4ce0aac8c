// Routines that move elements about and compute nothing.
#pragma once

#include "../../routine_types.h"
#include "../layout.h"
#include "../transposes.h"
#include "abi.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct PadParams {
    PadParams() = default;
    PadParams(uint16_t left, uint16_t right, int32_t value) : leftPad(left), rightPad(right), padValue(value) {}
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;
};

struct UnPadParams {
    UnPadParams() = default;
    UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
    uint16_t leftPad = 0, rightPad = 0;
};

template <typename From, typename To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

} // namespace AscendC

namespace opgen_model::rearranging {

struct Job {
    Call call;
    Operand dst, src;
    const Local* scratch;
};

struct Volume {
    Int n, c, d, h, w;
};

void Pad(const Job& job, const AscendC::PadParams& params, const void* filler, const PadTiling& tiling);
void UnPad(const Job& job, const AscendC::UnPadParams& params, const UnPadTiling& tiling);
// `kind` is a TransposeType's number.
void Transpose(const Job& job, int kind, const ConfusionTransposeTiling& tiling);
void TransData(const Job& job, AscendC::TransDataConfig config, const Volume& volume);

template <typename Shape>
Volume VolumeOf(const Shape& shape)
{
    using AscendC::Std::get;
    return {get<0>(shape), get<1>(shape), get<2>(shape), get<3>(shape), get<4>(shape)};
}

} // namespace opgen_model::rearranging

namespace AscendC {

#define OPGEN_JOB(Name, space) {{#Name, site}, dst.Strided(), src.Strided(), space}
#define OPGEN_TRANSPOSE(Name, space, ...) \
    template <typename T> \
    void Name(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ TransposeType kind, \
        const ConfusionTransposeTiling& tiling, OPGEN_SITE) \
    { \
        opgen_model::rearranging::Transpose(OPGEN_JOB(Name, space), static_cast<int>(kind), tiling); \
    }
#define OPGEN_FORM(space, ...) \
    OPGEN_TRANSPOSE(Transpose, space, __VA_ARGS__) \
    OPGEN_TRANSPOSE(ConfusionTranspose, space, __VA_ARGS__) \
    template <typename T> \
    void Pad( \
        OPGEN_TENSOR dst, OPGEN_TENSOR src, const PadParams& params, __VA_ARGS__ const PadTiling& tiling, OPGEN_SITE) \
    { \
        const T filler = static_cast<T>(params.padValue); \
        opgen_model::rearranging::Pad(OPGEN_JOB(Pad, space), params, &filler, tiling); \
    } \
    template <typename T> \
    void UnPad(OPGEN_TENSOR dst, OPGEN_TENSOR src, const UnPadParams& params, __VA_ARGS__ const UnPadTiling& tiling, \
        OPGEN_SITE) \
    { \
        opgen_model::rearranging::UnPad(OPGEN_JOB(UnPad, space), params, tiling); \
    } \
    template <const TransDataConfig& config, typename T, typename From, typename To> \
    void TransData( \
        OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ const TransDataParams<From, To>& params, OPGEN_SITE) \
    { \
        namespace part = opgen_model::rearranging; \
        if constexpr (config.srcFormat == DataFormat::NCDHW) { \
            part::TransData(OPGEN_JOB(TransData, space), config, part::VolumeOf(params.srcLayout.GetShape())); \
        } else { \
            part::TransData(OPGEN_JOB(TransData, space), config, part::VolumeOf(params.dstLayout.GetShape())); \
        } \
    }
OPGEN_BOTH_FORMS(OPGEN_FORM)
#undef OPGEN_FORM
#undef OPGEN_TRANSPOSE
#undef OPGEN_JOB

} // namespace AscendC
