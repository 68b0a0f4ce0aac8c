// The copies that the toolkit composes from plain ones, and the rarer settings of a copy.
#pragma once

#include "copy.h"
#include "layout.h"

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace AscendC {

// One dim of a slice, from `startIndex` to `endIndex` inclusive. `stride` counts the elements left out between two
// pieces, and a piece of the innermost dim has `burstLen` blocks.
struct SliceInfo {
    SliceInfo() {}
    SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks, uint32_t dim = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(dim)
    {
    }
    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(opgen_model::Int matrices, opgen_model::Int rows, opgen_model::Int columns,
        opgen_model::Int srcMatrixStride, opgen_model::Int srcStripStride, opgen_model::Int dstRowStride,
        opgen_model::Int dstMatrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrixStride),
          srcNStride(srcStripStride),
          dstDStride(dstRowStride),
          dstNdMatrixStride(dstMatrixStride)
    {
    }
    int64_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
            dstNdMatrixStride = 1;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// It only bears on copies out of L0C to UB, which A2 lacks: on every other way the toolkit passes it over.
struct DataCopyEnhancedParams {
    DataCopyEnhancedParams() {}
    DataCopyEnhancedParams(
        BlockMode mode, DeqScale scale, uint64_t value, uint8_t storeMode, bool relu, pad_t pad, uint64_t padding)
        : blockMode(mode),
          deqScale(scale),
          deqValue(value),
          sidStoreMode(storeMode),
          isRelu(relu),
          padMode(pad),
          padValue(padding)
    {
    }
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

} // namespace AscendC

namespace opgen_model {

namespace memory {

struct Slice {
    const AscendC::SliceInfo* dims;
    const AscendC::ShapeInfo& shape; // for dims that do not give their own size
};

void CopySlice(Call call, Local tile, Slice inUb, Global at, Slice inGm, int64_t rank, Type type, bool write);
void CopyNzToNd(Call call, Global dst, Local src, Type type, const AscendC::Nz2NdParamsFull& params);
// It fills up to `tileBytes` of unallocated UB, and copies that out again and again.
void FillGlobal(Call call, Global dst, Type type, int64_t count, const void* value, int64_t tileBytes);
void Spill(Call call, Local tile, Type type, Transfer transfer, int64_t offset, bool write);
void SetPadding(const void* value, int bytes);
void SetAtomicElement(Call call, Type type);

} // namespace memory

template <typename T>
AscendC::LocalTensor<T> LocalAt(const T* address, Site site)
{
    return AscendC::LocalTensor<T>(LocateLocal(reinterpret_cast<uintptr_t>(address), site));
}

template <typename T>
AscendC::GlobalTensor<T> GlobalAt(const T* address, Site)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.at = Locate(address);
    return tensor;
}

template <typename T>
void SpillTile(
    const AscendC::LocalTensor<T>& tile, const AscendC::DataCopyParams& params, int64_t offset, bool write, Site site)
{
    const Transfer transfer =
        write ? Blocks(params, params.dstStride, params.srcStride) : Blocks(params, params.srcStride, params.dstStride);
    memory::Spill({write ? "WriteSpmBuffer" : "ReadSpmBuffer", site}, tile.at, TypeOf<T>(), transfer, offset, write);
}

template <typename T>
void SpillTile(const AscendC::LocalTensor<T>& tile, int64_t count, int64_t offset, bool write, Site site)
{
    const Transfer transfer = Elements<T>(count != 0 ? count : GetShapeSize(tile.GetShapeInfo()));
    memory::Spill({write ? "WriteSpmBuffer" : "ReadSpmBuffer", site}, tile.at, TypeOf<T>(), transfer, offset, write);
}

} // namespace opgen_model

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSlice[],
    const SliceInfo srcSlice[], uint32_t rank = 1, OPGEN_SITE)
{
    opgen_model::memory::CopySlice({"DataCopy", site}, dst.at, {dstSlice, dst.shapeInfo_}, src.at,
        {srcSlice, src.shapeInfo_}, rank, opgen_model::TypeOf<T>(), false);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstSlice[],
    const SliceInfo srcSlice[], uint32_t rank = 1, OPGEN_SITE)
{
    opgen_model::memory::CopySlice({"DataCopy", site}, src.at, {srcSlice, src.shapeInfo_}, dst.at,
        {dstSlice, dst.shapeInfo_}, rank, opgen_model::TypeOf<T>(), true);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params, OPGEN_SITE)
{
    opgen_model::memory::CopyNzToNd({"DataCopy", site}, dst.at, src.at, opgen_model::TypeOf<T>(), params);
}

template <typename Dst, typename Src>
void DataCopy(const Dst& dst, const Src& src, const DataCopyParams& params, const DataCopyEnhancedParams&, OPGEN_SITE)
{
    DataCopy(dst, src, params, site);
}

// The toolkit's inner forms, which take pointers. Some shipped kernels call them.
#define OPGEN_POINTER_COPY(Name, Copy, Dst, Src) \
    template <typename T, typename Params> \
    void Name(T* dst, const T* src, const Params& params, OPGEN_SITE) \
    { \
        Copy(opgen_model::Dst(dst, site), opgen_model::Src(src, site), params, site); \
    }
OPGEN_POINTER_COPY(DataCopyGM2UBImpl, DataCopy, LocalAt, GlobalAt)
OPGEN_POINTER_COPY(DataCopyUB2GMImpl, DataCopy, GlobalAt, LocalAt)
OPGEN_POINTER_COPY(DataCopyUB2UBImpl, DataCopy, LocalAt, LocalAt)
OPGEN_POINTER_COPY(DataCopyPadUB2GMImpl, DataCopyPad, GlobalAt, LocalAt)
#undef OPGEN_POINTER_COPY

template <typename T, typename Params, typename Pad>
void DataCopyPadGm2UBImpl(T* dst, const T* src, const Params& params, const Pad& pad, OPGEN_SITE)
{
    DataCopyPad(opgen_model::LocalAt(dst, site), opgen_model::GlobalAt(src, site), params, pad, site);
}

// It tells the toolkit's own bounds check of a range. The model knows every range.
template <typename T>
void OOMCheckAddrRange(T*, uint64_t)
{
}

template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value)
{
    opgen_model::memory::SetPadding(&value, sizeof(T));
}

template <typename T>
void SetAtomicType(OPGEN_SITE)
{
    opgen_model::memory::SetAtomicElement({"SetAtomicType", site}, opgen_model::TypeOf<T>());
}

template <typename T>
void InitOutput(GlobalTensor<T> dst, int64_t count, PrimT<T> value = 0, OPGEN_SITE)
{
    opgen_model::memory::FillGlobal({"InitOutput", site}, dst.at, opgen_model::TypeOf<T>(), count, &value, 255 * 32);
}

#define OPGEN_FILL(Name) \
    template <typename T> \
    void Name(const GlobalTensor<T>& dst, int64_t count, PrimT<T> value, OPGEN_SITE) \
    { \
        opgen_model::memory::FillGlobal({#Name, site}, dst.at, opgen_model::TypeOf<T>(), count, &value, 255 * 256); \
        opgen_model::Barrier(opgen_model::Pipe::MTE3, site); \
    }
OPGEN_FILL(Fill)
OPGEN_FILL(InitGlobalMemory)
#undef OPGEN_FILL

// UB has no cache, and preloading only saves time.
template <typename T, CacheLine, DcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>&)
{
}

template <typename Offset>
void DataCachePreload(const GlobalTensor<uint64_t>&, Offset)
{
}

} // namespace AscendC
