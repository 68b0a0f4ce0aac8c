// Copies between GM and UB, and the atomic modes of copies out.
#pragma once

#include "tensor.h"

namespace AscendC {

struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(opgen_model::Int count, opgen_model::Int length, opgen_model::Int srcGap, opgen_model::Int dstGap)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap)
    {
    }
    int64_t blockCount = 1, blockLen = 0;
    union {
        int64_t srcStride = 0, srcGap;
    };
    union {
        int64_t dstStride = 0, dstGap;
    };
};

struct DataCopyExtParams {
    DataCopyExtParams() {}
    DataCopyExtParams(opgen_model::Int count, opgen_model::Int length, opgen_model::Int srcGap, opgen_model::Int dstGap,
        opgen_model::Int reserved)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap), rsv(reserved)
    {
    }
    int64_t blockCount = 1, blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pad, opgen_model::Int left, opgen_model::Int right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value)
    {
    }
    bool isPad = false;
    int64_t leftPadding = 0, rightPadding = 0;
    T paddingValue = 0;
};

// Its padding value is the element's bits.
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

} // namespace AscendC

namespace opgen_model {

template <typename T>
Transfer Elements(int64_t count)
{
    return {Transfer::COUNT, 1, BytesOf<T>(count), 0, 0, 0, 0, nullptr};
}

inline Transfer Blocks(const AscendC::DataCopyParams& params, int64_t gmGap, int64_t ubGap)
{
    return {Transfer::BLOCKS, params.blockCount, params.blockLen * 32, gmGap * 32, ubGap * 32, 0, 0, nullptr};
}

template <typename T, typename Params, typename Pad>
Transfer PaddedIn(Transfer::Form form, const Params& params, const Pad& pad)
{
    const int64_t size = sizeof(AscendC::PrimT<T>);
    const bool filled = pad.isPad && (pad.leftPadding != 0 || pad.rightPadding != 0);
    return {form, params.blockCount, params.blockLen, params.srcStride, params.dstStride * 32, pad.leftPadding * size,
        pad.rightPadding * size, filled ? &pad.paddingValue : nullptr};
}

template <typename Params>
Transfer PaddedOut(Transfer::Form form, const Params& params)
{
    return {form, params.blockCount, params.blockLen, params.dstStride, params.srcStride * 32, 0, 0, nullptr};
}

} // namespace opgen_model

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, int64_t count, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToLocal({"DataCopy", site}, dst.at, src.at, TypeOf<T>(), Elements<T>(count));
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToGlobal({"DataCopy", site}, dst.at, src.at, TypeOf<T>(), Elements<T>(count));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyWithinLocal({"DataCopy(UB->UB)", site}, dst.at, src.at, TypeOf<T>(), Elements<T>(count));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToLocal({"DataCopy", site}, dst.at, src.at, TypeOf<T>(), Blocks(params, params.srcStride, params.dstStride));
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToGlobal({"DataCopy", site}, dst.at, src.at, TypeOf<T>(), Blocks(params, params.dstStride, params.srcStride));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyWithinLocal(
        {"DataCopy(UB->UB)", site}, dst.at, src.at, TypeOf<T>(), Blocks(params, params.srcStride, params.dstStride));
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
    const DataCopyPadExtParams<PrimT<T>>& pad, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToLocal({"DataCopyPad", site}, dst.at, src.at, TypeOf<T>(), PaddedIn<T>(Transfer::PADDED, params, pad));
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
    const DataCopyPadParams& pad, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToLocal({"DataCopyPad", site}, dst.at, src.at, TypeOf<T>(), PaddedIn<T>(Transfer::PADDED_16_BIT, params, pad));
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToGlobal({"DataCopyPad", site}, dst.at, src.at, TypeOf<T>(), PaddedOut(Transfer::PADDED, params));
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, OPGEN_SITE)
{
    using namespace opgen_model;
    CopyToGlobal({"DataCopyPad", site}, dst.at, src.at, TypeOf<T>(), PaddedOut(Transfer::PADDED_16_BIT, params));
}

#define OPGEN_ATOMIC(Name, fold) \
    template <typename T> \
    void Name(OPGEN_SITE) \
    { \
        opgen_model::SetAtomic({#Name, site}, opgen_model::Fold::fold, opgen_model::TypeOf<T>()); \
    }
OPGEN_ATOMIC(SetAtomicAdd, SUM)
OPGEN_ATOMIC(SetAtomicMax, MAX)
OPGEN_ATOMIC(SetAtomicMin, MIN)
#undef OPGEN_ATOMIC

inline void SetAtomicNone() { opgen_model::ClearAtomic(); }
inline void DisableDmaAtomic() { opgen_model::ClearAtomic(); }

template <typename T, CacheLine lines, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, OPGEN_SITE)
{
    opgen_model::polling::Refresh(tensor.at, lines == CacheLine::ENTIRE_DATA_CACHE, site);
}

} // namespace AscendC
