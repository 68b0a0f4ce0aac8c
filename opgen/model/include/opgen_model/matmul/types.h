// The template arguments of Matmul.
#pragma once

#include "abi.h"

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
    LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
    static constexpr CubeFormat format = FORMAT;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE, opgenSparse = false;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
    LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
    static constexpr bool opgenSparse = true;
};

template <auto copyOut = nullptr, auto copyA = nullptr, auto copyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr bool opgenAny = copyOut != nullptr || copyA != nullptr || copyB != nullptr;
};

// The type that products of T are summed in.
template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<sizeof(T) == 1, int32_t, float>;
};
template <typename T>
using GetDstType = GetMmDstType<T>;

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;
constexpr int32_t L1_SIZE = 512 << 10;

namespace Detail {
#define OPGEN_MATMUL_POLICY(Name, kind) \
    template <const auto& config, typename... Types> \
    struct Name { \
        using OpgenBuiltIn = Name; \
        static constexpr auto opgenPolicy = opgen_model::matmul::Policy::kind; \
    };
OPGEN_MATMUL_POLICY(MatmulPolicy, WHOLE)
OPGEN_MATMUL_POLICY(NBuffer33MatmulPolicy, WHOLE)
OPGEN_MATMUL_POLICY(TrianUpperMatmulPolicy, UPPER_TRIANGLE)
OPGEN_MATMUL_POLICY(TrianLowerMatmulPolicy, LOWER_TRIANGLE)
#undef OPGEN_MATMUL_POLICY
} // namespace Detail
} // namespace Impl

// The shapes are the config's. The steps, depths and order are the model's own, and the plainest that are valid.
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE)
{
    MatmulApiStaticTiling t;
    t.cfg = config;
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) {
        return t;
    }
    t.baseM = config.basicM, t.baseN = config.basicN, t.baseK = config.basicK;
    t.isBias = config.enableSetBias;
    const int64_t bytesA = opgen_model::BytesOf<typename A::T>(t.baseM * t.baseK);
    const int64_t bytesB = opgen_model::BytesOf<typename B::T>(t.baseK * t.baseN);
    t.dbL0A = bytesA <= 32 << 10 ? 2 : 1;
    t.dbL0B = bytesB <= 32 << 10 ? 2 : 1;
    if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) {
        return t;
    }
    t.M = t.singleCoreM = config.singleCoreM;
    t.N = t.singleCoreN = config.singleCoreN;
    t.Ka = t.Kb = t.singleCoreK = config.singleCoreK;
    t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0C = 1;
    t.depthA1 = t.depthB1 = 2 * (bytesA + bytesB) < l1Size ? 2 : 1;
    t.iterateOrder = t.transLength = t.shareMode = t.shareUbSize = 0;
    t.shareL1Size = t.depthA1 * (bytesA + bytesB);
    t.shareL0CSize = t.baseM * t.baseN * sizeof(float);
    return t;
}

} // namespace AscendC

namespace matmul = AscendC;

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
    template <const auto&, typename...> \
    class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT
#define MATMUL_POLICY_TEMPLATE_OF(NAME) \
    template <const auto&, typename...> \
    class NAME
