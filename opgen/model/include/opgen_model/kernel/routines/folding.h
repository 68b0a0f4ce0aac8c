// Routines that reduce a matrix along one axis, or sum along it as they go.
#pragma once

#include "../../scratch_sizes.h"
#include "../tensor.h"
#include "abi.h"

namespace AscendC {

namespace Pattern::Reduce {
struct AR {};
struct RA {};
} // namespace Pattern::Reduce

struct SumParams {
    uint32_t outter = 1, inner, n;
};

struct MeanParams {
    uint32_t outter = 1, inner, n;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE; // A2 goes line by line either way
};
constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};

} // namespace AscendC

namespace opgen_model::folding {

void Reduce(Call call, sizes::Reduction what, Operand dst, Operand src, const Local* scratch, const uint32_t* shape,
    bool alongRows, bool padded, bool reuse);
void SumRows(
    Call call, Operand dst, Operand src, const Local* scratch, AscendC::SumParams shape, Type sumType, bool mean);
void XorSum(Call call, Operand dst, Operand a, Operand b, const Local* scratch, int64_t count, bool reuse);
void CumSum(Call call, Operand dst, Operand lastRow, Operand src, const Local* scratch, AscendC::CumSumInfo shape,
    AscendC::CumSumConfig config);

} // namespace opgen_model::folding

namespace AscendC {

#define OPGEN_REDUCE(Name, what, space, ...) \
    template <typename T, typename Axes, bool isReuseSource = false> \
    void Name(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ const uint32_t* shape, bool padded, OPGEN_SITE) \
    { \
        constexpr bool alongRows = std::is_same_v<Axes, Pattern::Reduce::AR>; \
        static_assert(alongRows || std::is_same_v<Axes, Pattern::Reduce::RA>, "the pattern must be AR or RA"); \
        opgen_model::folding::Reduce({#Name, site}, opgen_model::sizes::Reduction::what, dst.Strided(), src.Strided(), \
            space, shape, alongRows, padded, isReuseSource); \
    }
#define OPGEN_FORM(space, ...) \
    OPGEN_REDUCE(ReduceSum, SUM, space, __VA_ARGS__) \
    OPGEN_REDUCE(ReduceMean, MEAN, space, __VA_ARGS__) \
    OPGEN_REDUCE(ReduceProd, PRODUCT, space, __VA_ARGS__) \
    OPGEN_REDUCE(ReduceMax, MAX, space, __VA_ARGS__) \
    OPGEN_REDUCE(ReduceMin, MIN, space, __VA_ARGS__) \
    OPGEN_REDUCE(ReduceAny, ANY, space, __VA_ARGS__) \
    OPGEN_REDUCE(ReduceAll, ALL, space, __VA_ARGS__) \
    template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false> \
    void Sum(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ const SumParams& shape, OPGEN_SITE) \
    { \
        opgen_model::folding::SumRows( \
            {"Sum", site}, dst.Strided(), src.Strided(), space, shape, opgen_model::TypeOf<T>(), false); \
    } \
    template <typename T, typename SumType = T, bool isReuseSource = false, bool isBasicBlock = false, \
        int32_t reduceDim = -1> \
    void Mean(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ const MeanParams& shape, OPGEN_SITE) \
    { \
        opgen_model::folding::SumRows({"Mean", site}, dst.Strided(), src.Strided(), space, \
            {shape.outter, shape.inner, shape.n}, opgen_model::TypeOf<SumType>(), true); \
    } \
    template <typename T, bool isReuseSource = false> \
    void ReduceXorSum(OPGEN_TENSOR dst, OPGEN_TENSOR a, OPGEN_TENSOR b, __VA_ARGS__ int64_t count, OPGEN_SITE) \
    { \
        opgen_model::folding::XorSum( \
            {"ReduceXorSum", site}, dst.Strided(), a.Strided(), b.Strided(), space, count, isReuseSource); \
    } \
    template <typename T, const CumSumConfig& config = defaultCumSumConfig> \
    void CumSum( \
        OPGEN_TENSOR dst, OPGEN_TENSOR lastRow, OPGEN_TENSOR src, __VA_ARGS__ const CumSumInfo& shape, OPGEN_SITE) \
    { \
        opgen_model::folding::CumSum( \
            {"CumSum", site}, dst.Strided(), lastRow.Strided(), src.Strided(), space, shape, config); \
    }
OPGEN_BOTH_FORMS(OPGEN_FORM)
#undef OPGEN_FORM
#undef OPGEN_REDUCE

} // namespace AscendC
