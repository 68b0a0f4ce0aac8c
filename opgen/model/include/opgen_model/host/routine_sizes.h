// The scratch space of the library routines that need no tiling.
#pragma once

#include "opgen_model/routines.h"
#include "routine_tiling.h"

namespace AscendC {

#define OPGEN_SIZES uint32_t &most, uint32_t &least
#define OPGEN_REPORT(span) opgen_model::Report(opgen_model::sizes::span, most, least)
#define OPGEN_PLATFORM const platform_ascendc::PlatformAscendC&

// Elementwise routines.

#define OPGEN_FACTOR(Name, ofFloat, ofHalf) \
    inline void Get##Name##TmpBufferFactorSize(uint32_t size, uint32_t& copies, uint32_t& extra) \
    { \
        copies = size == sizeof(float) ? ofFloat : ofHalf; \
        extra = 0; \
    }
#define OPGEN_SPAN(Name, ofFloat, ofHalf, spared) \
    inline void Get##Name##MaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, OPGEN_SIZES) \
    { \
        OPGEN_REPORT(Copies(size == 4 ? ofFloat - (reuse ? spared : 0) : ofHalf, shape.GetShapeSize() * size)); \
    }
#define OPGEN_COPIES(Name, op, ofFloat, ofHalf, spared) \
    OPGEN_FACTOR(Name, ofFloat, ofHalf) \
    OPGEN_SPAN(Name, ofFloat, ofHalf, spared)
OPGEN_ROUTINES(OPGEN_COPIES)
OPGEN_COPIES(Log, , 0, 0, 0)
OPGEN_COPIES(Log10, , 0, 0, 0)
OPGEN_COPIES(Fmod, , 1, 8, 0)
OPGEN_COPIES(Xor, , 1, 1, 0)
OPGEN_COPIES(GeGLU, , 0, 4, 0)
OPGEN_COPIES(Digamma, , 7, 16, 1)
OPGEN_SPAN(Axpy, 0, 4, 0)
OPGEN_SPAN(Lgamma, 8, 26, 1)
OPGEN_FACTOR(Axpy, 1, 4)
OPGEN_FACTOR(Lgamma, 8, 13)
OPGEN_FACTOR(Log2, 0, 2)
OPGEN_FACTOR(Exp, 3, 8)
OPGEN_FACTOR(Clamp, 1, 1)
OPGEN_FACTOR(SwiGLU, 0, 6)
OPGEN_FACTOR(Mean, 1, 1)
#undef OPGEN_COPIES
#undef OPGEN_SPAN
#undef OPGEN_FACTOR

inline void GetSiluTmpSize(const TensorShape&, uint32_t, bool, OPGEN_SIZES) { most = least = 0; }
inline void GetSwishTmpSize(const TensorShape&, uint32_t, bool, OPGEN_SIZES) { most = least = 0; }
inline void GetArangeMaxMinTmpSize(OPGEN_SIZES) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(OPGEN_SIZES) { most = least = 0; }

inline void GetLog2MaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(Copies(size == 2 ? 1 : 0, 4 * shape.GetShapeSize()));
}

inline void GetRoundMaxMinTmpSize(OPGEN_PLATFORM, const TensorShape& shape, uint32_t size, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(Copies(size == 4 ? 0 : 1, shape.GetShapeSize() * size));
}

inline void GetRoundTmpBufferFactorSize(OPGEN_PLATFORM, uint32_t size, uint32_t& copies, uint32_t& extra)
{
    copies = size == 4 ? 0 : 1;
    extra = 0;
}

inline void GetClampMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, OPGEN_SIZES)
{
    least = size == 4 ? 64 : 128;
    most = opgen_model::sizes::Larger(shape.GetShapeSize(), least);
}

inline bool GetExpMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, OPGEN_SIZES)
{
    OPGEN_REPORT(Exp(size, reuse, shape.GetShapeSize()));
    return true;
}

inline void GetPowerMaxMinTmpSize(
    const TensorShape& base, const TensorShape& exponent, bool isInteger, uint32_t size, bool, OPGEN_SIZES)
{
    const auto isTensor = [](const TensorShape& shape) { return shape.GetDimNum() != 1 || shape.GetDim(0) != 1; };
    const int64_t count = (isTensor(base) ? base : exponent).GetShapeSize();
    OPGEN_REPORT(Power(isTensor(base) && isTensor(exponent), isInteger, size, count));
}

inline void GetPowerTmpBufferFactorSize(
    bool baseIsTensor, bool exponentIsTensor, bool isInteger, uint32_t size, uint32_t& copies, uint32_t& extra)
{
    copies = opgen_model::sizes::PowerCopies(baseIsTensor && exponentIsTensor, isInteger, size);
    extra = isInteger ? 0 : 256;
}

inline uint32_t GetGeluMinTmpSize(const TensorShape&, uint32_t) { return opgen_model::sizes::Copies(3, 0).least; }

inline uint32_t GetGeluMaxTmpSize(const TensorShape& shape, uint32_t)
{
    return opgen_model::sizes::Copies(3, 4 * shape.GetShapeSize()).most;
}

inline void GetGeluMaxMinTmpSize(const TensorShape& shape, uint32_t, OPGEN_SIZES)
{
    OPGEN_REPORT(Copies(3, 4 * shape.GetShapeSize()));
}

inline void GetSwiGLUMaxMinTmpSize(const TensorShape& shape, uint32_t size, OPGEN_SIZES, bool = false)
{
    OPGEN_REPORT(Copies(size == 4 ? 0 : 6, shape.GetShapeSize() * size));
}

inline void GetReGluMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(Copies(size == 4 ? 1 : 6, size == 4 ? 0 : shape.GetShapeSize() * size));
}

// Reductions and scans.

inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t size, bool, OPGEN_SIZES) { OPGEN_REPORT(Sum(count, size)); }

inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t size, uint32_t sumSize, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(Mean(count, size, sumSize));
}

#define OPGEN_REDUCTION(Name, what) \
    inline void GetReduce##Name##MaxMinTmpSize( \
        const TensorShape& shape, TensorDataType type, ReducePattern pattern, bool, bool reuse, OPGEN_SIZES) \
    { \
        OPGEN_REPORT(Reduce(opgen_model::sizes::Reduction::what, pattern == ReducePattern::AR, shape.GetDim(0), \
            shape.GetDim(1), ge::GetSizeByDataType(type), reuse)); \
    }
OPGEN_REDUCTION(Sum, SUM)
OPGEN_REDUCTION(Mean, MEAN)
OPGEN_REDUCTION(Prod, PRODUCT)
OPGEN_REDUCTION(Max, MAX)
OPGEN_REDUCTION(Min, MIN)
OPGEN_REDUCTION(Any, ANY)
OPGEN_REDUCTION(All, ALL)
#undef OPGEN_REDUCTION

inline void GetReduceXorSumMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, OPGEN_SIZES)
{
    OPGEN_REPORT(XorSum(shape.GetShapeSize() * size, reuse));
}

inline void GetCumSumMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool lastAxis, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(CumSum(shape.GetDim(0), shape.GetDim(1), size, lastAxis));
}

// Quantisation.

inline void GetAscendQuantMaxMinTmpSize(const TensorShape& shape, uint32_t, OPGEN_SIZES)
{
    OPGEN_REPORT(Quant(shape.GetShapeSize()));
}

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& copies, uint32_t& extra)
{
    copies = 2;
    extra = 0;
}

inline void GetAscendDequantMaxMinTmpSize(const TensorShape& shape, uint32_t, OPGEN_SIZES)
{
    OPGEN_REPORT(Dequant(opgen_model::RowsOf(shape), opgen_model::ColumnsOf(shape)));
}

inline void GetAscendDequantTmpBufferFactorSize(const TensorShape& shape, uint32_t& copies, uint32_t& extra)
{
    copies = shape.GetDimNum() == 1 ? 2 : 1;
    extra = 72 + shape.GetDim(1);
}

#define OPGEN_ANTIQUANT \
    const TensorShape &shape, const TensorShape &scales, bool transposed, TensorDataType from, TensorDataType to

inline void GetAscendAntiQuantMaxMinTmpSize(OPGEN_ANTIQUANT, OPGEN_SIZES)
{
    const bool toHalf = to == ge::DT_FLOAT16;
    const int64_t count = scales.GetDimNum() == 0 ? 1 : scales.GetShapeSize();
    OPGEN_REPORT(AntiQuant(shape.GetShapeSize(), shape.GetDim(0), count, transposed, toHalf));
}

inline void GetAscendAntiQuantTmpBufferFactorSize(OPGEN_ANTIQUANT, uint32_t& copies, uint32_t& extra)
{
    uint32_t most = 0;
    GetAscendAntiQuantMaxMinTmpSize(shape, scales, transposed, from, to, most, extra);
    copies = scales.GetShapeSize() <= 1 && extra != 0 ? 1 : 0;
    extra = copies == 1 ? 0 : extra;
}

// Sorting, selecting and broadcasting.

inline uint32_t GetConcatTmpSize(OPGEN_PLATFORM, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(OPGEN_PLATFORM, uint32_t count, uint32_t) { return 8 * count; }

enum class SortType { RADIX_SORT, MERGE_SORT };

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false, hasSrcIndex = false, hasDstIndex = false;
};

// For the Sort that takes a SortConfig, which only later chips have.
inline void GetSortMaxMinTmpSize(const TensorShape& shape, TensorDataType type, TensorDataType indexType, bool reuse,
    const SortConfig& config, OPGEN_SIZES)
{
    const bool makesIndices = config.hasDstIndex && !config.hasSrcIndex;
    const int64_t size = ge::GetSizeByDataType(type);
    const int64_t copied = reuse ? 0 : size + (config.hasSrcIndex ? ge::GetSizeByDataType(indexType) : 0);
    const int64_t each = size == 1 ? (makesIndices ? 5 : 7) : 7 + copied + (makesIndices ? 4 : 0);
    const int64_t count = shape.GetShapeSize();
    most = least = config.type == SortType::MERGE_SORT ? 8 * count : each * opgen_model::sizes::Up(count, 32) + 512;
}

inline void GetDropOutMaxMinTmpSize(const TensorShape& shape, uint32_t, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(DropOut(shape.GetShapeSize()));
}

#define OPGEN_SELECT \
    const TensorShape &first, const TensorShape &second, uint32_t size, const TensorShape &mask, uint32_t maskSize, \
        bool reuseMask

inline void GetSelectMaxMinTmpSize(OPGEN_SELECT, OPGEN_SIZES)
{
    const TensorShape& shape = first.GetShapeSize() <= 1 ? second : first;
    const int64_t maskColumns = opgen_model::ColumnsOf(mask);
    const bool copied = !reuseMask && maskColumns > 1 && maskColumns != opgen_model::ColumnsOf(shape);
    OPGEN_REPORT(Select(shape.GetShapeSize(), copied ? shape.GetShapeSize() * maskSize : 0));
}

inline void GetSelectWithBytesMaskMaxMinTmpSize(OPGEN_SELECT, OPGEN_SIZES)
{
    GetSelectMaxMinTmpSize(first, second, size, mask, maskSize, reuseMask, most, least);
}

inline void GetBroadCastMaxMinTmpSize(
    OPGEN_PLATFORM, const TensorShape& from, const TensorShape& to, uint32_t size, bool, OPGEN_SIZES)
{
    const int64_t rows = opgen_model::RowsOf(to);
    OPGEN_REPORT(Broadcast(from.GetShapeSize(), rows, opgen_model::ColumnsOf(to), from.GetDim(1) == 1, size));
}

// Some routines also report each figure by itself.
#define OPGEN_ONE_SIZE(Name, Which, which, parameters, ...) \
    inline uint32_t Get##Name##Which##TmpSize parameters \
    { \
        uint32_t most = 0, least = 0; \
        Get##Name##MaxMinTmpSize(__VA_ARGS__, most, least); \
        return which; \
    }
#define OPGEN_EACH_SIZE(Name, parameters, ...) \
    OPGEN_ONE_SIZE(Name, Max, most, parameters, __VA_ARGS__) \
    OPGEN_ONE_SIZE(Name, Min, least, parameters, __VA_ARGS__)
OPGEN_EACH_SIZE(AscendAntiQuant, (OPGEN_ANTIQUANT), shape, scales, transposed, from, to)
OPGEN_EACH_SIZE(DropOut, (const TensorShape& shape, uint32_t size, bool reuse), shape, size, reuse)
OPGEN_EACH_SIZE(Select, (OPGEN_SELECT), first, second, size, mask, maskSize, reuseMask)
OPGEN_EACH_SIZE(SelectWithBytesMask, (OPGEN_SELECT), first, second, size, mask, maskSize, reuseMask)
#undef OPGEN_EACH_SIZE
#undef OPGEN_ONE_SIZE
#undef OPGEN_SELECT
#undef OPGEN_ANTIQUANT
#undef OPGEN_PLATFORM
#undef OPGEN_REPORT
#undef OPGEN_SIZES

} // namespace AscendC
