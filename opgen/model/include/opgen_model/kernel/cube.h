// The cube unit: copies into its buffers, Mmad, and Fixpipe.
#pragma once

#include "copy.h"
#include "cube_abi.h"

namespace opgen_model {

template <typename T>
cube::Typed TypedOf(const AscendC::LocalTensor<T>& tensor)
{
    return {tensor.at, TypeOf<AscendC::PrimT<T>>()};
}

template <typename T>
cube::Target TargetOf(const AscendC::LocalTensor<T>& tensor)
{
    return {false, {}, tensor.at, TypeOf<AscendC::PrimT<T>>()};
}

template <typename T>
cube::Target TargetOf(const AscendC::GlobalTensor<T>& tensor)
{
    return {true, tensor.at, {}, TypeOf<AscendC::PrimT<T>>()};
}

template <typename U>
void FixpipeByBursts(Site site, cube::Target dst, cube::Typed src, const Local* scales, int size,
    const AscendC::FixpipeParams<U>& params)
{
    const AscendC::Nz2NdParams& nd = params.nz2ndParams;
    const int64_t rows = params.burstLen / 2;
    const AscendC::FixpipeParamsV220 sizes(nd.nz2ndEn ? nd.originalNSize : params.cburstNum * 16, rows,
        (params.srcStride + (rows + 15) / 16) * 16, params.dstStride + (nd.nz2ndEn ? 0 : params.burstLen * size / 4),
        params.reluEn, params.quantParams.quantPre, params.quantParams.deqScalar, nd.ndNum, nd.srcNdStride,
        nd.dstNdStride, params.unitFlag);
    const auto layout = nd.nz2ndEn ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ;
    cube::RunFixpipe({"Fixpipe", site}, dst, src, scales, layout, sizes);
}

} // namespace opgen_model

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    cube::CopyToFractals({"DataCopy", site}, dst.at, src.at, TypeOf<PrimT<T>>(), params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    const int64_t bytes = params.nValue * params.dValue * static_cast<int64_t>(sizeof(PrimT<T>)) / 32 * 32;
    const Transfer staging{Transfer::COUNT, 1, bytes, 0, 0, 0, 0, nullptr};
    cube::CopyToFractals({"DataCopy", site}, dst.at, src.at, TypeOf<PrimT<T>>(), staging, params);
}

#define OPGEN_PADDED_TO_FRACTALS(Params, form) \
    template <typename T> \
    void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& bursts, \
        const Nd2NzParams& params, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        cube::CopyToFractals( \
            {"DataCopyPad", site}, dst.at, src.at, TypeOf<PrimT<T>>(), PaddedOut(Transfer::form, bursts), params); \
    }
OPGEN_PADDED_TO_FRACTALS(DataCopyExtParams, PADDED)
OPGEN_PADDED_TO_FRACTALS(DataCopyParams, PADDED_16_BIT)
#undef OPGEN_PADDED_TO_FRACTALS

template <typename T, typename U, typename = std::enable_if_t<!std::is_same_v<T, U>>>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    cube::CopyBias({"DataCopy", site}, TypedOf(dst), TypedOf(src), Blocks(params, params.srcStride, params.dstStride));
}

#define OPGEN_FILL(Name) \
    template <typename T, typename U = PrimT<T>, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true> \
    void Name(const LocalTensor<T>& dst, const InitConstValueParams<U>& params, OPGEN_SITE) \
    { \
        opgen_model::cube::FillBlocks({#Name, site}, opgen_model::TypedOf(dst), params.repeatTimes, params.blockNum, \
            params.dstGap, &params.initValue); \
    }
OPGEN_FILL(Fill)
OPGEN_FILL(InitConstValue)
#undef OPGEN_FILL

#define OPGEN_LOAD(Name, Source, Params, function) \
    template <typename T> \
    void Name(const LocalTensor<T>& dst, const Source<T>& src, const Params& params, OPGEN_SITE) \
    { \
        opgen_model::cube::function({#Name, site}, dst.at, src.at, opgen_model::TypeOf<PrimT<T>>(), params); \
    }
OPGEN_LOAD(LoadData, LocalTensor, LoadData2DParams, LoadFractals)
OPGEN_LOAD(LoadData, GlobalTensor, LoadData2DParams, LoadFractals)
OPGEN_LOAD(LoadData, LocalTensor, LoadData3DParamsV2Pro, Unfold)
OPGEN_LOAD(LoadDataWithTranspose, LocalTensor, LoadData2dTransposeParams, LoadSquares)
#undef OPGEN_LOAD

// The last parameter is deduced, so that a braced list still means LoadData2DParams.
template <typename T, typename Source, typename Params,
    typename = std::enable_if_t<std::is_same_v<Params, LoadData2DParamsV2>>>
void LoadData(const LocalTensor<T>&, const Source&, const Params&, OPGEN_SITE)
{
    opgen_model::cube::Refuse({"LoadData with LoadData2DParamsV2", site});
}

inline void SetFmatrix(int64_t l1H, int64_t l1W, const uint8_t padList[4], const FmatrixMode& mode, OPGEN_SITE)
{
    opgen_model::cube::SetFeatureMap({"SetFmatrix", site}, mode == FmatrixMode::FMATRIX_RIGHT, l1H, l1W, padList);
}

template <typename T>
void SetLoadDataPaddingValue(const T value)
{
    opgen_model::cube::SetPadding(&value, sizeof(T));
}

// Not in the manual, but shipped kernels call them.
inline void Load3DSetFMatrixCal(int64_t l1H, int64_t l1W, const uint8_t padList[4], OPGEN_SITE)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT, site);
}

inline void Load3DSetFMatrixBCal(int64_t l1H, int64_t l1W, const uint8_t padList[4], OPGEN_SITE)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_RIGHT, site);
}

template <typename T>
void Load3DSetPaddingCal(const T value)
{
    SetLoadDataPaddingValue(value);
}

inline void SetLoadDataBoundary(int64_t bytes, OPGEN_SITE)
{
    opgen_model::cube::SetBoundary({"SetLoadDataBoundary", site}, bytes);
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params, OPGEN_SITE)
{
    opgen_model::cube::SetRepeat({"SetLoadDataRepeat", site}, params);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>,
    std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params, OPGEN_SITE)
{
    using namespace opgen_model;
    if (config.isSetFMatrix) {
        cube::SetFeatureMap({"LoadData", site}, false, params.l1H, params.l1W, params.padList);
    }
    if (config.isSetPadding) {
        SetLoadDataPaddingValue(params.padValue);
    }
    cube::Unfold({"LoadData", site}, dst.at, src.at, TypeOf<U>(), params);
}

template <const IsResetLoad3dConfig& config>
void LoadData(const LocalTensor<bfloat16_t>& dst, const LocalTensor<bfloat16_t>& src,
    const LoadData3DParamsV2<bfloat16_t>& params, OPGEN_SITE)
{
    LoadData<bfloat16_t, config>(dst, src, params, site);
}

template <typename T = int8_t, typename U = uint8_t,
    std::enable_if_t<std::is_same_v<PrimT<T>, int8_t> && std::is_same_v<PrimT<U>, uint8_t>, bool> = true>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
    const LoadData2DParams& params, OPGEN_SITE)
{
    opgen_model::cube::LoadSparse({"LoadDataWithSparse", site}, dst.at, src.at, indices.at, params);
}

inline void SetHF32Mode(bool on) { opgen_model::cube::SetHf32(on); }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool tiesAway) { opgen_model::cube::SetHf32Ties(tiesAway); }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which Mmad produces its fractals changes its speed alone.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool) {}

template <typename T, typename U, typename S>
void Mmad(
    const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    cube::Multiply({"Mmad", site}, TypedOf(c), TypedOf(a), TypedOf(b), nullptr, params, false);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias,
    const MmadParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    const cube::Typed row = TypedOf(bias);
    cube::Multiply({"Mmad", site}, TypedOf(c), TypedOf(a), TypedOf(b), &row, params, false);
}

template <typename T = int32_t, typename U = int8_t,
    std::enable_if_t<std::is_same_v<PrimT<T>, int32_t> && std::is_same_v<PrimT<U>, int8_t>, bool> = true>
void MmadWithSparse(
    const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<U>& b, const MmadParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    cube::Multiply({"MmadWithSparse", site}, TypedOf(c), TypedOf(a), TypedOf(b), nullptr, params, true);
}

inline void SetFixpipeNz2ndFlag(int64_t ndNum, int64_t srcNdStride, int64_t dstNdStride, OPGEN_SITE)
{
    opgen_model::cube::SetMatrices({"SetFixpipeNz2ndFlag", site}, ndNum, srcNdStride, dstNdStride);
}

inline void SetFixpipePreQuantFlag(uint64_t scale) { opgen_model::cube::SetScale(scale); }

template <typename T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& scales, bool clearsUnitFlags = false)
{
    opgen_model::cube::SetScales(scales.at, clearsUnitFlags);
}

template <typename T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clearsUnitFlags = false)
{
    opgen_model::cube::SetScales(setRelu ? opgen_model::Local{} : scales.at, clearsUnitFlags);
}

inline void SetFixPipeClipRelu(uint64_t, OPGEN_SITE) { opgen_model::cube::Refuse({"SetFixPipeClipRelu", site}); }

template <typename T>
void SetFixPipeAddr(const LocalTensor<T>&, uint16_t, OPGEN_SITE)
{
    opgen_model::cube::Refuse({"SetFixPipeAddr", site});
}

#define OPGEN_STORE_RESULT(Tensor) \
    template <typename T, typename U> \
    void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        cube::StoreResult({"DataCopy", site}, TargetOf(dst), TypedOf(src), params); \
    } \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR> \
    void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        cube::RunFixpipe({"Fixpipe", site}, TargetOf(dst), TypedOf(src), nullptr, config.format, params); \
    } \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t, \
        std::enable_if_t<std::is_same_v<PrimT<S>, uint64_t>, bool> = true> \
    void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales, \
        const FixpipeParamsV220& params, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        cube::RunFixpipe({"Fixpipe", site}, TargetOf(dst), TypedOf(src), &scales.at, config.format, params); \
    } \
    template <typename T, typename U, typename S> \
    void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParams<S>& params, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        FixpipeByBursts(site, TargetOf(dst), TypedOf(src), nullptr, sizeof(PrimT<T>), params); \
    } \
    template <typename T, typename U, typename S> \
    void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales, \
        const FixpipeParams<S>& params, OPGEN_SITE) \
    { \
        using namespace opgen_model; \
        FixpipeByBursts(site, TargetOf(dst), TypedOf(src), &scales.at, sizeof(PrimT<T>), params); \
    }
OPGEN_STORE_RESULT(GlobalTensor)
OPGEN_STORE_RESULT(LocalTensor)
#undef OPGEN_STORE_RESULT

} // namespace AscendC
