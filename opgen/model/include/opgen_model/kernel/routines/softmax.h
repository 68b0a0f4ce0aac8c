// The softmax family.
#pragma once

#include "../../row_rounds.h"
#include "../tensor.h"
#include "abi.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375f;
};

} // namespace AscendC

namespace opgen_model::softmax {

// What every routine of the family is given.
struct Job {
    Call call;
    Operand dst, src;
    const Local* scratch;
    SoftMaxTiling tiling;
    AscendC::SoftMaxShapeInfo shape;
    AscendC::ShapeInfo ownShape; // of the source, for when `shape` is empty
    bool basicBlock, fractal;
    AscendC::SoftmaxConfig config;
};

// A value for each row. Only SoftmaxFlashV3 keeps a mean.
struct Moments {
    Operand sum, max, mean;
};

void Plain(const Job& job, const Moments* out, bool reuse, bool logarithm = false);
void Simple(const Job& job, const Moments& in);
// `in` is null for the first piece of a row.
void Flash(const Job& job, const Moments& out, Operand scale, const Moments* in);
void FlashV2(const Job& job, const Moments& out, Operand scale, const Moments* in, const Operand* pieceMax);
void FlashV3(
    const Job& job, const Moments& out, Operand scale, const Moments* in, const AscendC::SoftMaxParams& params);
void Grad(const Job& job, Operand grad, bool front);
bool Adjust(Call call, Operand result, Operand max, uint32_t from, float to, const AscendC::SoftMaxShapeInfo& shape,
    bool fractal, bool packed);

} // namespace opgen_model::softmax

namespace AscendC {

// A kernel can work out a tiling itself. Here the space counts floats.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t m, uint32_t k, uint32_t size, uint32_t sumSize,
    uint32_t space, bool = false, bool basicBlock = false, bool fractal = false, bool withoutSpreading = false)
{
    return opgen_model::sizes::SplitFlashV2(
        m, k, size, sumSize, 4 * int64_t{space}, basicBlock && !fractal, withoutSpreading);
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t size, uint32_t sumSize,
    uint32_t space, bool update = false, bool basicBlock = false, bool fractal = false, bool withoutSpreading = false)
{
    return SoftMaxFlashV2TilingFuncImpl(
        shape.srcM, shape.srcK, size, sumSize, space, update, basicBlock, fractal, withoutSpreading);
}

inline bool SoftMaxTilingFunc(uint32_t space, const SoftMaxShapeInfo& shape, SoftMaxTiling& tiling, uint32_t size,
    uint32_t sumSize, bool basicBlock = false, bool fractal = false)
{
    namespace sizes = opgen_model::sizes;
    const int64_t fit =
        space / (fractal ? 16 + shape.srcK : sizes::PerBlock(sumSize) + 64 + (size == 2 ? shape.srcK : 0));
    const bool even = basicBlock && !fractal && shape.srcM % 8 == 0;
    const int64_t rows = even ? sizes::RowsOfEqualRounds(shape.srcM, shape.srcK, fit) : fit;
    tiling = sizes::SplitRows(shape.srcM, shape.srcK, sizes::PerBlock(sumSize), sizes::RowsOfRound(shape.srcM, rows));
    return true;
}

// The data is of type D and the moments of type M. The toolkit's T is not always either.
#define OPGEN_DATA const LocalTensor<D>&
#define OPGEN_MOMENT const LocalTensor<M>&
#define OPGEN_CONFIG const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG
#define OPGEN_OPTIONS \
    bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, OPGEN_CONFIG, typename D, \
         typename M
#define OPGEN_SHAPE const SoftMaxShapeInfo &shape = {}, OPGEN_SITE
#define OPGEN_JOB(Name, space, ...) \
    {{#Name, site}, dst.Strided(), src.Strided(), space, tiling, shape, src.GetShapeInfo(), __VA_ARGS__}
#define OPGEN_MOMENTS(name, ...) \
    const opgen_model::softmax::Moments name { __VA_ARGS__ }
#define OPGEN_FORM(space, ...) \
    template <typename T = void, OPGEN_OPTIONS> \
    void SoftMax(OPGEN_DATA dst, OPGEN_MOMENT sum, OPGEN_MOMENT max, OPGEN_DATA src, \
        __VA_ARGS__ const SoftMaxTiling& tiling, OPGEN_SHAPE) \
    { \
        OPGEN_MOMENTS(out, sum.Strided(), max.Strided()); \
        opgen_model::softmax::Plain(OPGEN_JOB(SoftMax, space, isBasicBlock, isDataFormatNZ, config), &out, false); \
    } \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false, OPGEN_CONFIG> \
    void SoftMax(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ const SoftMaxTiling& tiling, OPGEN_SHAPE) \
    { \
        opgen_model::softmax::Plain(OPGEN_JOB(SoftMax, space, false, false, config), nullptr, isReuseSource); \
    } \
    template <typename T = void, OPGEN_OPTIONS> \
    void SimpleSoftMax(OPGEN_DATA dst, OPGEN_MOMENT sum, OPGEN_MOMENT max, OPGEN_DATA src, \
        __VA_ARGS__ const SoftMaxTiling& tiling, OPGEN_SHAPE) \
    { \
        OPGEN_MOMENTS(in, sum.Strided(), max.Strided()); \
        opgen_model::softmax::Simple(OPGEN_JOB(SimpleSoftMax, space, isBasicBlock, isDataFormatNZ, config), in); \
    } \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, typename D, typename M> \
    void SoftmaxFlash(OPGEN_DATA dst, OPGEN_MOMENT sum, OPGEN_MOMENT max, OPGEN_DATA src, OPGEN_DATA scale, \
        OPGEN_MOMENT inSum, OPGEN_MOMENT inMax, __VA_ARGS__ const SoftMaxTiling& tiling, bool isUpdate = false, \
        OPGEN_SHAPE) \
    { \
        OPGEN_MOMENTS(in, inSum.Strided(), inMax.Strided()); \
        opgen_model::softmax::Flash(OPGEN_JOB(SoftmaxFlash, space, isBasicBlock), {sum.Strided(), max.Strided()}, \
            scale.Strided(), isUpdate ? &in : nullptr); \
    } \
    template <typename T = void, bool isUpdate = false, OPGEN_OPTIONS> \
    void SoftmaxFlashV2(OPGEN_DATA dst, OPGEN_MOMENT sum, OPGEN_MOMENT max, OPGEN_DATA src, OPGEN_DATA scale, \
        OPGEN_MOMENT inSum, OPGEN_MOMENT inMax, __VA_ARGS__ const SoftMaxTiling& tiling, OPGEN_SHAPE) \
    { \
        OPGEN_MOMENTS(in, inSum.Strided(), inMax.Strided()); \
        opgen_model::softmax::FlashV2(OPGEN_JOB(SoftmaxFlashV2, space, isBasicBlock, isDataFormatNZ, config), \
            {sum.Strided(), max.Strided()}, scale.Strided(), isUpdate ? &in : nullptr, nullptr); \
    } \
    template <typename T = void, bool isUpdate = false, OPGEN_OPTIONS> \
    void SoftmaxFlashV2(OPGEN_DATA dst, OPGEN_MOMENT pieceMax, OPGEN_MOMENT sum, OPGEN_MOMENT max, OPGEN_DATA src, \
        OPGEN_DATA scale, OPGEN_MOMENT inSum, OPGEN_MOMENT inMax, __VA_ARGS__ const SoftMaxTiling& tiling, \
        OPGEN_SHAPE) \
    { \
        OPGEN_MOMENTS(in, inSum.Strided(), inMax.Strided()); \
        const opgen_model::Operand piece = pieceMax.Strided(); \
        opgen_model::softmax::FlashV2(OPGEN_JOB(SoftmaxFlashV2, space, isBasicBlock, false, config), \
            {sum.Strided(), max.Strided()}, scale.Strided(), isUpdate ? &in : nullptr, &piece); \
    } \
    template <typename D, typename M, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false, \
        bool isDataFormatNZ = false, OPGEN_CONFIG> \
    void SoftmaxFlashV3(OPGEN_DATA dst, OPGEN_MOMENT mean, OPGEN_MOMENT sum, OPGEN_MOMENT max, OPGEN_DATA src, \
        OPGEN_DATA scale, OPGEN_MOMENT inMean, OPGEN_MOMENT inSum, OPGEN_MOMENT inMax, \
        __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxParams& params, OPGEN_SITE) \
    { \
        OPGEN_MOMENTS(in, inSum.Strided(), inMax.Strided(), inMean.Strided()); \
        const SoftMaxShapeInfo shape{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}; \
        opgen_model::softmax::FlashV3(OPGEN_JOB(SoftmaxFlashV3, space, false), \
            {sum.Strided(), max.Strided(), mean.Strided()}, scale.Strided(), isUpdate ? &in : nullptr, params); \
    } \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false> \
    void SoftmaxGrad(OPGEN_TENSOR dst, OPGEN_TENSOR grad, OPGEN_TENSOR src, __VA_ARGS__ const SoftMaxTiling& tiling, \
        bool isFront = false, OPGEN_SHAPE) \
    { \
        opgen_model::softmax::Grad(OPGEN_JOB(SoftmaxGrad, space, false, isDataFormatNZ), grad.Strided(), isFront); \
    } \
    template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false> \
    void SoftmaxGradFront( \
        OPGEN_TENSOR dst, OPGEN_TENSOR grad, OPGEN_TENSOR src, __VA_ARGS__ const SoftMaxTiling& tiling, OPGEN_SHAPE) \
    { \
        opgen_model::softmax::Grad( \
            OPGEN_JOB(SoftmaxGradFront, space, isBasicBlock, isDataFormatNZ), grad.Strided(), true); \
    }
OPGEN_BOTH_FORMS(OPGEN_FORM)

// The toolkit works out the tiling afresh, whatever it is given.
template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
void LogSoftMax(OPGEN_TENSOR dst, OPGEN_TENSOR sum, OPGEN_TENSOR max, OPGEN_TENSOR src,
    const LocalTensor<uint8_t>& scratch, const LogSoftMaxTiling&, OPGEN_SHAPE)
{
    const SoftMaxTiling tiling;
    OPGEN_MOMENTS(out, sum.Strided(), max.Strided());
    opgen_model::softmax::Plain(OPGEN_JOB(LogSoftMax, &scratch.at, false, isDataFormatNZ), &out, false, true);
}

template <typename D, typename M, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(
    OPGEN_DATA result, OPGEN_MOMENT max, uint32_t from, D to, const SoftMaxShapeInfo& shape, OPGEN_SITE)
{
    return opgen_model::softmax::Adjust({"AdjustSoftMaxRes", site}, result.Strided(), max.Strided(), from, to, shape,
        isDataFormatNZ, stepSizeMode != 0 && !isDataFormatNZ);
}

#undef OPGEN_FORM
#undef OPGEN_MOMENTS
#undef OPGEN_JOB
#undef OPGEN_SHAPE
#undef OPGEN_OPTIONS
#undef OPGEN_CONFIG
#undef OPGEN_MOMENT
#undef OPGEN_DATA

} // namespace AscendC
