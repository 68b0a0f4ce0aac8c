// The normalisations and their gradients.
#pragma once

#include "../../routine_types.h"
#include "../tensor.h"
#include "abi.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
constexpr LayerNormConfig LNCFG_NORM{};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool noBeta, bool noGamma)
{
    return {ReducePattern::AR, -1, noBeta, noGamma};
}
constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool inPlace) : isInplace(inPlace) {}
    bool isInplace;
};
constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{false};

struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}
    bool isCorrection;
};
constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{false};

struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};

struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
};

} // namespace AscendC

namespace opgen_model::norm {

// `spread` is the variance, or for some routines the reciprocal of the standard deviation.
struct Job {
    Call call;
    Operand dst, mean, spread, src, gamma, beta;
    const Local* scratch;
    float epsilon;
    bool reuse, basicBlock;
    bool noGamma, noBeta;
};

void Layer(const Job& job, const LayerNormTiling& tiling);
void LayerWithRstd(const Job& job, const AscendC::LayerNormPara& shape, const LayerNormSeparateTiling& tiling);
void Normalize(const Job& job, Operand variance, const AscendC::NormalizePara& shape, int64_t fixedRows);
void Deep(const Job& job, Operand residual, float alpha, const DeepNormTiling& tiling);
void Rms(const Job& job, const RmsNormTiling& tiling);
void Batch(const Job& job, const BatchNormTiling& tiling);
void Group(const Job& job, const GroupNormTiling& tiling);
void LayerGrad(const Job& job, Operand normalised, Operand grad, const LayerNormGradTiling& tiling);
void LayerGradBeta(Call call, Operand gamma, Operand beta, Operand normalised, Operand grad, const Local* scratch,
    const LayerNormGradBetaTiling& tiling, bool reuse);

struct Welford {
    Call call;
    Operand mean, spread, inMean, inSpread;
    const Local* scratch;
};

void Update(const Welford& job, Operand src, const AscendC::WelfordUpdateParam& params, bool reuse, bool inPlace);
void Finalize(const Welford& job, const Operand* counts, const AscendC::WelfordFinalizePara& params);

} // namespace opgen_model::norm

namespace AscendC {

#define OPGEN_FLOATS const LocalTensor<float>&
#define OPGEN_OTHER const LocalTensor<U>&
#define OPGEN_OPERANDS \
    OPGEN_TENSOR dst, OPGEN_TENSOR mean, OPGEN_TENSOR spread, OPGEN_TENSOR src, OPGEN_TENSOR gamma, OPGEN_TENSOR beta
#define OPGEN_JOB(Name, space, ...) \
    {{#Name, site}, dst.Strided(), mean.Strided(), spread.Strided(), src.Strided(), gamma.Strided(), beta.Strided(), \
        space, epsilon, __VA_ARGS__}
#define OPGEN_WELFORD(Name, space) \
    {{#Name, site}, mean.Strided(), spread.Strided(), inMean.Strided(), inSpread.Strided(), space}
#define OPGEN_FORM(space, ...) \
    template <typename T, bool isReuseSource = false> \
    void LayerNorm(OPGEN_OPERANDS, __VA_ARGS__ T epsilon, const LayerNormTiling& tiling, OPGEN_SITE) \
    { \
        opgen_model::norm::Layer(OPGEN_JOB(LayerNorm, space, isReuseSource), tiling); \
    } \
    template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM> \
    void LayerNorm(OPGEN_TENSOR dst, OPGEN_FLOATS mean, OPGEN_FLOATS spread, OPGEN_TENSOR src, OPGEN_OTHER gamma, \
        OPGEN_OTHER beta, float epsilon, __VA_ARGS__ const LayerNormPara& shape, \
        const LayerNormSeparateTiling& tiling, OPGEN_SITE) \
    { \
        static_assert(!config.isOnlyOutput && config.isOutputRstd, "on this chip LayerNorm gives the mean and rstd"); \
        opgen_model::norm::LayerWithRstd( \
            OPGEN_JOB(LayerNorm, space, false, false, config.isNoGamma, config.isNoBeta), shape, tiling); \
    } \
    template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM> \
    void Normalize(OPGEN_TENSOR dst, OPGEN_FLOATS spread, OPGEN_FLOATS mean, OPGEN_FLOATS variance, OPGEN_TENSOR src, \
        OPGEN_OTHER gamma, OPGEN_OTHER beta, __VA_ARGS__ float epsilon, const NormalizePara& shape, OPGEN_SITE) \
    { \
        static_assert(!config.isOnlyOutput, "Normalize always gives rstd"); \
        static_assert(config.reducePattern == ReducePattern::AR, "Normalize works along rows"); \
        opgen_model::norm::Normalize(OPGEN_JOB(Normalize, space, false, false, config.isNoGamma, config.isNoBeta), \
            variance.Strided(), shape, config.aLength); \
    } \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false> \
    void DeepNorm(OPGEN_TENSOR dst, OPGEN_TENSOR mean, OPGEN_TENSOR spread, OPGEN_TENSOR src, OPGEN_TENSOR residual, \
        OPGEN_TENSOR beta, OPGEN_TENSOR gamma, __VA_ARGS__ T alpha, T epsilon, const DeepNormTiling& tiling, \
        OPGEN_SITE) \
    { \
        opgen_model::norm::Deep( \
            OPGEN_JOB(DeepNorm, space, isReuseSource, isBasicBlock), residual.Strided(), alpha, tiling); \
    } \
    template <typename T, bool isBasicBlock = false> \
    void RmsNorm(OPGEN_TENSOR dst, OPGEN_TENSOR src, OPGEN_TENSOR gamma, __VA_ARGS__ T epsilon, \
        const RmsNormTiling& tiling, OPGEN_SITE) \
    { \
        opgen_model::norm::Rms({{"RmsNorm", site}, dst.Strided(), {}, {}, src.Strided(), gamma.Strided(), {}, space, \
                                   epsilon, false, isBasicBlock}, \
            tiling); \
    } \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false> \
    void BatchNorm(OPGEN_OPERANDS, __VA_ARGS__ T epsilon, const BatchNormTiling& tiling, OPGEN_SITE) \
    { \
        opgen_model::norm::Batch(OPGEN_JOB(BatchNorm, space, false, isBasicBlock), tiling); \
    } \
    template <typename T, bool isReuseSource = false> \
    void GroupNorm(OPGEN_OPERANDS, __VA_ARGS__ T epsilon, const GroupNormTiling& tiling, OPGEN_SITE) \
    { \
        opgen_model::norm::Group(OPGEN_JOB(GroupNorm, space, isReuseSource), tiling); \
    } \
    template <typename T, bool isReuseSource = false> \
    void LayerNormGrad(OPGEN_TENSOR dst, OPGEN_TENSOR normalised, OPGEN_TENSOR grad, OPGEN_TENSOR src, \
        OPGEN_TENSOR variance, OPGEN_TENSOR mean, OPGEN_TENSOR gamma, __VA_ARGS__ T epsilon, \
        const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}, OPGEN_SITE) \
    { \
        opgen_model::norm::LayerGrad({{"LayerNormGrad", site}, dst.Strided(), mean.Strided(), variance.Strided(), \
                                         src.Strided(), gamma.Strided(), {}, space, epsilon, isReuseSource}, \
            normalised.Strided(), grad.Strided(), tiling); \
    } \
    template <typename T, bool isReuseSource = false> \
    void LayerNormGradBeta(OPGEN_TENSOR gamma, OPGEN_TENSOR beta, OPGEN_TENSOR normalised, OPGEN_TENSOR grad, \
        __VA_ARGS__ const LayerNormGradBetaTiling& tiling, OPGEN_SITE) \
    { \
        opgen_model::norm::LayerGradBeta({"LayerNormGradBeta", site}, gamma.Strided(), beta.Strided(), \
            normalised.Strided(), grad.Strided(), space, tiling, isReuseSource); \
    } \
    template <typename T, typename U, bool isReuseSource = false, \
        const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG> \
    void WelfordUpdate(OPGEN_OTHER mean, OPGEN_OTHER spread, OPGEN_OTHER inMean, OPGEN_OTHER inSpread, \
        OPGEN_TENSOR src, __VA_ARGS__ const WelfordUpdateParam& params, OPGEN_SITE) \
    { \
        opgen_model::norm::Update( \
            OPGEN_WELFORD(WelfordUpdate, space), src.Strided(), params, isReuseSource, config.isInplace); \
    } \
    template <bool isReuseSource = false> \
    void WelfordFinalize(OPGEN_FLOATS mean, OPGEN_FLOATS spread, OPGEN_FLOATS inMean, OPGEN_FLOATS inSpread, \
        __VA_ARGS__ const WelfordFinalizePara& params, OPGEN_SITE) \
    { \
        opgen_model::norm::Finalize(OPGEN_WELFORD(WelfordFinalize, space), nullptr, params); \
    } \
    template <bool isReuseSource = false> \
    void WelfordFinalize(OPGEN_FLOATS mean, OPGEN_FLOATS spread, OPGEN_FLOATS inMean, OPGEN_FLOATS inSpread, \
        const LocalTensor<int32_t>& counts, __VA_ARGS__ const WelfordFinalizePara& params, OPGEN_SITE) \
    { \
        const opgen_model::Operand weights = counts.Strided(); \
        opgen_model::norm::Finalize(OPGEN_WELFORD(WelfordFinalize, space), &weights, params); \
    }
OPGEN_BOTH_FORMS(OPGEN_FORM)
#undef OPGEN_FORM
#undef OPGEN_WELFORD
#undef OPGEN_JOB
#undef OPGEN_OPERANDS
#undef OPGEN_OTHER
#undef OPGEN_FLOATS

} // namespace AscendC
