// The Matmul classes: MatmulImpl runs on a cube core, and MatmulClient asks one to work for a vector core.
#pragma once

#include "helpers.h"
#include "kernel_operator.h"
#include "types.h"

namespace opgen_model::matmul {

template <class M>
constexpr Matrix MatrixOf()
{
    return {M::pos, M::format, TypeOf<typename M::T>(), M::isTrans, M::layout, M::ibShare, M::opgenSparse};
}

constexpr MatmulApiStaticTiling FixedBy(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling FixedBy(const MatmulConfig& config)
{
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    return tiling;
}

template <class P>
constexpr Policy PolicyOf()
{
    return std::is_same_v<P, typename P::OpgenBuiltIn> ? P::opgenPolicy : Policy::CUSTOM;
}

template <bool sync>
constexpr Ending EndingOf(bool waits)
{
    return sync ? Ending::AT_ONCE : waits ? Ending::AT_WAIT : Ending::NEVER;
}

template <class A, class B, class C, class Bias, const auto& CONFIG, class Callbacks, Policy POLICY, bool SERVED>
class Calls {
protected:
    template <typename T>
    using InGm = const AscendC::GlobalTensor<T>&;
    template <typename T>
    using OnCore = const AscendC::LocalTensor<T>&;
    using Result = typename C::T;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    static constexpr bool opgenDualMaster = FixedBy(CONFIG).cfg.enableMixDualMaster;

    Object& OpgenObject()
    {
        if (object_ == nullptr) {
            object_ = Open({MatrixOf<A>(), MatrixOf<B>(), MatrixOf<C>(), MatrixOf<Bias>(), FixedBy(CONFIG), POLICY,
                Callbacks::opgenAny, SERVED});
        }
        return *object_;
    }

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr, OPGEN_SITE)
    {
        matmul::Init({"Init", site}, OpgenObject(), tiling);
    }
    void SetOrgShape(int m, int n, int k, OPGEN_SITE) { SetOrgShape(m, n, k, k, 0, site); }
    void SetOrgShape(int m, int n, int ka, int kb, int columnsOfC = 0, OPGEN_SITE)
    {
        matmul::SetOrgShape({"SetOrgShape", site}, OpgenObject(), m, n, ka, kb, columnsOfC);
    }
    void SetSingleShape(int m, int n, int k, OPGEN_SITE)
    {
        matmul::SetSingleShape({"SetSingleShape", site}, OpgenObject(), m, n, k);
    }
    void SetTail(int m = -1, int n = -1, int k = -1, OPGEN_SITE)
    {
        matmul::SetSingleShape({"SetTail", site}, OpgenObject(), m, n, k);
    }

#define OPGEN_MATMUL_INPUTS(Tensor) \
    void SetTensorA(Tensor<typename A::T> a, bool transposed = false, OPGEN_SITE) \
    { \
        SetInput({"SetTensorA", site}, OpgenObject(), Role::A, a, transposed); \
    } \
    void SetTensorB(Tensor<typename B::T> b, bool transposed = false, OPGEN_SITE) \
    { \
        SetInput({"SetTensorB", site}, OpgenObject(), Role::B, b, transposed); \
    } \
    void SetBias(Tensor<typename Bias::T> bias, OPGEN_SITE) \
    { \
        SetInput({"SetBias", site}, OpgenObject(), Role::BIAS, bias); \
    } \
    void SetQuantVector(Tensor<uint64_t> scales, OPGEN_SITE) \
    { \
        SetInput({"SetQuantVector", site}, OpgenObject(), Role::SCALES, scales); \
    }
    OPGEN_MATMUL_INPUTS(InGm)
    OPGEN_MATMUL_INPUTS(OnCore)
#undef OPGEN_MATMUL_INPUTS
    void SetTensorA(typename A::T value) { SetScalarA(OpgenObject(), value); }
    void SetSparseIndex(InGm<uint8_t> index, OPGEN_SITE)
    {
        SetInput({"SetSparseIndex", site}, OpgenObject(), Role::INDEX, index);
    }
    void DisableBias() { matmul::DisableBias(OpgenObject()); }
    void ClearBias() { DisableBias(); }
    void SetQuantScalar(uint64_t scale) { SetScale(OpgenObject(), scale); }
    void SetHF32(bool on = false, int32_t rounding = 0) { SetHf32(OpgenObject(), on, rounding == 1); }
    template <class T>
    void SetWorkspace(const T* address, int)
    {
        matmul::SetWorkspace(OpgenObject(), address);
    }
    template <class T>
    void SetWorkspace(const AscendC::GlobalTensor<T>& workspace)
    {
        matmul::SetWorkspace(OpgenObject(), workspace.at.address);
    }
    uint8_t GetSubBlockIdx() { return static_cast<uint8_t>(AscendC::GetSubBlockIdx()); }

    // A2 needs no UB for a Matmul, and only callbacks read the rest.
    void SetLocalWorkspace(OnCore<uint8_t>) {}
    void SetSubBlockIdx(uint8_t) {}
    void SetUserDefInfo(uint64_t) {}
    template <class T>
    void SetSelfDefineData(T)
    {
    }

    template <bool sync = true>
    bool Iterate(bool accumulate = false, OPGEN_SITE)
    {
        return matmul::Iterate({"Iterate", site}, OpgenObject(), accumulate, sync, nullptr);
    }
    template <bool sync = true, typename T>
    bool Iterate(bool accumulate, const AscendC::LocalTensor<T>& sums, OPGEN_SITE)
    {
        return matmul::Iterate({"Iterate", site}, OpgenObject(), accumulate, sync, &sums.at);
    }
    template <bool sync = true>
    void GetTensorC(InGm<Result> c, uint8_t atomic = 0, bool sequential = false, OPGEN_SITE)
    {
        TakeTile({"GetTensorC", site}, OpgenObject(), {c, atomic, sequential, EndingOf<sync>(false)});
    }
    template <bool sync = true>
    void GetTensorC(OnCore<Result> c, uint8_t atomic = 0, bool sequential = false, OPGEN_SITE)
    {
        TakeTile({"GetTensorC", site}, OpgenObject(), {c, atomic, sequential});
    }
    template <bool sync = true>
    void IterateAll(InGm<Result> c, uint8_t atomic = 0, bool sequential = false, bool waits = false,
        bool onlyPretends = false, OPGEN_SITE)
    {
        matmul::IterateAll({sync ? "IterateAll" : "IterateAll<false>", site}, OpgenObject(),
            {c, atomic, sequential, EndingOf<sync>(waits)}, onlyPretends);
    }
    template <bool sync = true>
    void IterateAll(OnCore<Result> c, uint8_t atomic = 0, OPGEN_SITE)
    {
        matmul::IterateAll({"IterateAll", site}, OpgenObject(), {c, atomic}, false);
    }
    void End() { matmul::End(OpgenObject()); }

private:
    Object* object_ = nullptr;
};

inline void RegisterAll(Site, const void*) {}

// Takes objects, each followed by its tiling or by none.
template <class First, class... Rest>
void RegisterAll(Site site, const void* systemWorkspace, First& first, Rest&&... rest);

template <class First, class Next, class... Rest>
void InitThenRegister(Site site, const void* systemWorkspace, First& first, Next&& next, Rest&&... rest)
{
    if constexpr (std::is_class_v<std::decay_t<Next>>) {
        RegisterAll(site, systemWorkspace, next, rest...);
    } else {
        first.Init(static_cast<const TCubeTiling*>(static_cast<const void*>(next)), nullptr, site);
        RegisterAll(site, systemWorkspace, rest...);
    }
}

template <class First, class... Rest>
void RegisterAll(Site site, const void* systemWorkspace, First& first, Rest&&... rest)
{
    Register({"REGIST_MATMUL_OBJ", site}, first.OpgenObject(), systemWorkspace);
    if constexpr (sizeof...(rest) > 0) {
        InitThenRegister(site, systemWorkspace, first, rest...);
    }
}

} // namespace opgen_model::matmul

#define OPGEN_MATMUL_PARAMETERS \
    class A, class B, class C, class Bias = C, const auto& CONFIG = CFG_NORM, class Callbacks = MatmulCallBackFunc<>, \
                                     MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)
#define OPGEN_MATMUL_CALLS(served) \
    opgen_model::matmul::Calls<A, B, C, Bias, CONFIG, Callbacks, \
        opgen_model::matmul::PolicyOf<MATMUL_POLICY<CONFIG, void, A, B, C, Bias>>(), served>

namespace AscendC {

template <OPGEN_MATMUL_PARAMETERS>
class MatmulImpl : public OPGEN_MATMUL_CALLS(false) {
public:
    void SetBatchNum(int32_t a, int32_t b) { opgen_model::matmul::SetBatchCounts(this->OpgenObject(), a, b); }
    void IterateBatch(opgen_model::matmul::Place c, bool accumulate, uint8_t atomic, bool sequential,
        uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0, OPGEN_SITE)
    {
        opgen_model::matmul::IterateBatch(
            {"IterateBatch", site}, this->OpgenObject(), {c, atomic, sequential}, {0, 0, strideA, strideB, accumulate});
    }
};

template <OPGEN_MATMUL_PARAMETERS>
class MatmulClient : public OPGEN_MATMUL_CALLS(true) {
    using Calls = OPGEN_MATMUL_CALLS(true);
    using Result = typename C::T;

public:
    using Calls::GetTensorC;
    template <bool sync = true>
    void GetTensorC(const GlobalTensor<Result>& gm, const LocalTensor<Result>& ub, uint8_t atomic = 0,
        bool sequential = false, OPGEN_SITE)
    {
        Calls::template GetTensorC<sync>(gm, atomic, sequential, site);
        opgen_model::matmul::CopyBack({"GetTensorC", site}, this->OpgenObject(), gm.at, ub.at);
    }
    template <bool sync = true>
    GlobalTensor<Result> GetTensorC(uint8_t = 0, bool = false, OPGEN_SITE)
    {
        uint64_t count = 0;
        void* tile = opgen_model::matmul::NextStoredTile({"GetTensorC", site}, this->OpgenObject(), count);
        return Stored(tile, count);
    }
    void AsyncGetTensorC(const LocalTensor<Result>& c, OPGEN_SITE)
    {
        opgen_model::matmul::TakeStoredTile({"AsyncGetTensorC", site}, this->OpgenObject(), c.at, false);
    }
    void WaitGetTensorC() { opgen_model::matmul::AwaitCopies(); }
    void WaitIterateAll(OPGEN_SITE) { opgen_model::matmul::Wait({"WaitIterateAll", site}, this->OpgenObject()); }
    void WaitIterateBatch(OPGEN_SITE) { opgen_model::matmul::Wait({"WaitIterateBatch", site}, this->OpgenObject()); }

    template <bool sync = true, bool waits = false>
    void IterateBatch(opgen_model::matmul::Place c, uint32_t batchA, uint32_t batchB, bool sequential,
        uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0, bool accumulate = false, uint8_t atomic = 0,
        OPGEN_SITE)
    {
        opgen_model::matmul::IterateBatch({sync ? "IterateBatch" : "IterateBatch<false>", site}, this->OpgenObject(),
            {c, atomic, sequential, opgen_model::matmul::EndingOf<sync>(waits)},
            {batchA, batchB, strideA, strideB, accumulate});
    }
    template <bool sync = true, bool waits = false>
    void IterateNBatch(uint32_t rounds, uint32_t batchA, uint32_t batchB, bool sequential, uint32_t strideA = 0,
        uint32_t strideB = 0, uint32_t = 0, bool accumulate = false, uint8_t atomic = 0, OPGEN_SITE)
    {
        opgen_model::matmul::IterateBatches({sync ? "IterateNBatch" : "IterateNBatch<false>", site},
            this->OpgenObject(), rounds, {{}, atomic, sequential, opgen_model::matmul::EndingOf<sync>(waits)},
            {batchA, batchB, strideA, strideB, accumulate});
    }
    template <bool sync = true>
    GlobalTensor<Result> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool = false, OPGEN_SITE)
    {
        uint64_t count = 0;
        void* results = opgen_model::matmul::NextStoredBatch(
            {"GetBatchTensorC", site}, this->OpgenObject(), batchA > batchB ? batchA : batchB, count);
        return Stored(results, count);
    }
    template <bool sync = true>
    void GetBatchTensorC(const LocalTensor<Result>& c, uint32_t batchA, uint32_t batchB, bool = false, OPGEN_SITE)
    {
        opgen_model::matmul::TakeStoredBatch(
            {"GetBatchTensorC", site}, this->OpgenObject(), c.at, batchA > batchB ? batchA : batchB);
    }
    template <bool sync = true>
    GlobalTensor<Result> GetBatchC(uint32_t batchA, uint32_t batchB, bool = false, OPGEN_SITE)
    {
        return GetBatchTensorC(batchA, batchB, false, site);
    }
    template <bool sync = true>
    void GetBatchC(const LocalTensor<Result>& c, uint32_t batchA, uint32_t batchB, bool = false, OPGEN_SITE)
    {
        GetBatchTensorC(c, batchA, batchB, false, site);
    }

private:
    static GlobalTensor<Result> Stored(void* address, uint64_t count)
    {
        GlobalTensor<Result> tensor;
        tensor.SetGlobalBuffer(static_cast<Result*>(address), count);
        return tensor;
    }
};

} // namespace AscendC

#undef OPGEN_MATMUL_CALLS
