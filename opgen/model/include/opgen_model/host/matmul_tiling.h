// The host's side of Matmul. The classes collect what the user asks for, and runtime/matmul_tiling finds a tiling.
#pragma once

#include <cstdint>

#include "opgen_model/cube_tiling.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
#define OPGEN_CUBE_TILING_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
BEGIN_TILING_DATA_DEF(TCubeTiling)
OPGEN_CUBE_TILING_FIELDS(OPGEN_CUBE_TILING_FIELD)
END_TILING_DATA_DEF
#undef OPGEN_CUBE_TILING_FIELD
} // namespace optiling

namespace matmul_tiling {

constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

// clang-format off
enum class DataType : int32_t {
    DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_INT16 = 6, DT_UINT16 = 7, DT_UINT32 = 8,
    DT_INT64 = 9, DT_UINT64 = 10, DT_DOUBLE = 11, DT_BOOL = 12, DT_COMPLEX64 = 16, DT_BF16 = 27, DT_UNDEFINED = 28,
    DT_INT4 = 29, DT_BFLOAT16 = 33, DT_HIFLOAT8 = 34, DT_FLOAT8_E4M3FN = 35, DT_FLOAT8_E5M2 = 36, DT_FLOAT4_E2M1 = 37,
    DT_FLOAT8_E8M0 = 38, DT_FLOAT4_E1M2 = 39, DT_MAX = 40
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool cacheUb = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
        MatrixTraverse order = MatrixTraverse::NOSET, bool byVector = false)
        : mmConfigType(type), enableL1CacheUB(cacheUb), scheduleType(schedule), traverse(order), enVecND2NZ(byVector)
    {
    }
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

} // namespace matmul_tiling

namespace opgen_model {
namespace matmul_tiling {

// What was asked of M, N or K. A number that is not above 0 was left open.
struct Axis {
    int32_t length = -1, single = -1, least = -1, most = -1, multiple = -1, base = -1;
};

struct Matrix {
    ::matmul_tiling::TPosition position = ::matmul_tiling::TPosition::GM;
    ::matmul_tiling::CubeFormat format = ::matmul_tiling::CubeFormat::ND;
    ::matmul_tiling::DataType type = ::matmul_tiling::DataType::DT_FLOAT;
};

struct Request {
    Axis m, n, k;
    Matrix a, b, c, bias;
    int32_t cores = 1;
    bool splitK = false, scalePerColumn = false;
    int64_t l1 = 512 << 10, l0a = 64 << 10, l0b = 64 << 10, l0c = 128 << 10, ub = 192 << 10, biasTable = 1 << 10;
    AscendC::tiling::TCubeTiling given; // the fields that the user sets outright
};

// Tells whether there is a tiling.
bool Solve(const Request& request, AscendC::tiling::TCubeTiling& tiling);

} // namespace matmul_tiling
} // namespace opgen_model

namespace matmul_tiling {

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo& platform)
    {
        Limit(request_.l1, platform.l1Size);
        Limit(request_.l0a, platform.l0ASize);
        Limit(request_.l0b, platform.l0BSize);
        Limit(request_.l0c, platform.l0CSize);
        Limit(request_.ub, platform.ubSize);
    }
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition at, CubeFormat as, DataType of, bool = false) { return Set(request_.a, at, as, of); }
    int32_t SetBType(TPosition at, CubeFormat as, DataType of, bool = false) { return Set(request_.b, at, as, of); }
    int32_t SetCType(TPosition at, CubeFormat as, DataType of) { return Set(request_.c, at, as, of); }
    int32_t SetBiasType(TPosition at, CubeFormat as, DataType of) { return Set(request_.bias, at, as, of); }
    int32_t SetDequantType(DequantType type) { return request_.scalePerColumn = type == DequantType::TENSOR, 0; }
    int32_t EnableBias(bool on = false) { return request_.given.isBias = on, 0; }
    int32_t SetBias(bool on = false) { return EnableBias(on); }
    int32_t SetTraverse(MatrixTraverse order)
    {
        request_.given.iterateOrder = order == MatrixTraverse::FIRSTN;
        return 0;
    }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(&Axis::length, m, n, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
    {
        Tiling& t = request_.given;
        t.M = m, t.N = n, t.Ka = ka, t.Kb = kb;
        return 0;
    }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        const auto valid = [](int32_t base, int32_t unit) { return base == -1 || (base > 0 && base % unit == 0); };
        return valid(m, C0_SIZE) && valid(n, C0_SIZE) && valid(k, C0_SIZE / 2) ? Set(&Axis::base, m, n, k) : -1;
    }
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t biasTable = -1)
    {
        Limit(request_.l1, l1);
        Limit(request_.l0c, l0c);
        Limit(request_.ub, ub);
        Limit(request_.biasTable, biasTable);
        return 0;
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        Tiling& t = request_.given;
        t.ALayoutInfoB = b, t.ALayoutInfoS = s, t.ALayoutInfoN = n, t.ALayoutInfoG = g, t.ALayoutInfoD = d;
        return 0;
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        Tiling& t = request_.given;
        t.BLayoutInfoB = b, t.BLayoutInfoS = s, t.BLayoutInfoN = n, t.BLayoutInfoG = g, t.BLayoutInfoD = d;
        return 0;
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        Tiling& t = request_.given;
        t.CLayoutInfoB = b, t.CLayoutInfoS1 = s, t.CLayoutInfoN = n, t.CLayoutInfoG = g, t.CLayoutInfoS2 = d;
        return 0;
    }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
    {
        SetALayout(batchA, m, 1, 1, k);
        SetBLayout(batchB, n, 1, 1, k);
        return SetCLayout(batchA > batchB ? batchA : batchB, m, 1, 1, n);
    }
    int32_t SetBatchNum(int32_t batch) { return request_.given.BatchNum = batch, 0; }

    void SetMatmulConfigParams(const MatmulConfigParams& params) { SetTraverse(params.traverse); }
    void SetMatmulConfigParams(int32_t = 1, bool = false, ScheduleType = ScheduleType::INNER_PRODUCT,
        MatrixTraverse order = MatrixTraverse::NOSET, bool = false)
    {
        SetTraverse(order);
    }
    // These bear on speed alone.
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetSparse(bool = false) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1)
    {
        return 0;
    }
    bool EnableL1BankConflictOptimise() { return false; }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling)
    {
        if (!opgen_model::matmul_tiling::Solve(request_, found_)) {
            return -1;
        }
        tiling = found_;
        return 0;
    }
    int64_t GetTiling(optiling::TCubeTiling& tiling)
    {
        if (GetTiling(found_) != 0) {
            return -1;
        }
#define OPGEN_CUBE_TILING_FIELD(name) tiling.set_##name(found_.name);
        OPGEN_CUBE_TILING_FIELDS(OPGEN_CUBE_TILING_FIELD)
#undef OPGEN_CUBE_TILING_FIELD
        return 0;
    }
    int32_t GetBaseM() const { return found_.baseM > 0 ? found_.baseM : request_.m.base; }
    int32_t GetBaseN() const { return found_.baseN > 0 ? found_.baseN : request_.n.base; }
    int32_t GetBaseK() const { return found_.baseK > 0 ? found_.baseK : request_.k.base; }

protected:
    using Axis = opgen_model::matmul_tiling::Axis;
    using Tiling = AscendC::tiling::TCubeTiling;

    int32_t Set(int32_t Axis::* field, int32_t m, int32_t n, int32_t k)
    {
        request_.m.*field = m, request_.n.*field = n, request_.k.*field = k;
        return 0;
    }
    int32_t CountCores(int32_t& cores, int32_t& alongM, int32_t& alongN) const
    {
        if (found_.usedCoreNum == 0) {
            return -1;
        }
        cores = found_.usedCoreNum;
        alongM = ((request_.m.length > 0 ? request_.m.length : found_.M) - 1) / found_.singleCoreM + 1;
        alongN = ((request_.n.length > 0 ? request_.n.length : found_.N) - 1) / found_.singleCoreN + 1;
        return 0;
    }

    opgen_model::matmul_tiling::Request request_;
    Tiling found_;

private:
    static int32_t Set(opgen_model::matmul_tiling::Matrix& matrix, TPosition at, CubeFormat as, DataType of)
    {
        matrix.position = at, matrix.format = as, matrix.type = of;
        return 0;
    }
    static void Limit(int64_t& bytes, int64_t most) { bytes = most > 0 && most < bytes ? most : bytes; }
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
    int32_t SetDim(int32_t cores) { return request_.cores = cores, 0; }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return Set(&Axis::single, m, n, k); }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return Set(&Axis::multiple, m, n, k); }
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
        int32_t minN = -1, int32_t minK = -1)
    {
        Set(&Axis::most, maxM, maxN, maxK);
        return Set(&Axis::least, minM, minN, minK);
    }
    void EnableMultiCoreSplitK(bool on) { request_.splitK = on; }
    void SetSplitK(bool on) { EnableMultiCoreSplitK(on); }
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const
    {
        m = found_.singleCoreM, n = found_.singleCoreN, k = found_.singleCoreK;
        return 0;
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN) const
    {
        return CountCores(cores, alongM, alongN);
    }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN, int32_t& batchM, int32_t& batchN) const
    {
        batchM = batchN = 1;
        return CountCores(cores, alongM, alongN);
    }
};

} // namespace matmul_tiling

// Each raises the sizes to what this tiling needs, so that one struct can serve several objects.
inline int32_t MatmulGetTmpBufSizeV2(AscendC::tiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes)
{
    sizes.l1Size = tiling.shareL1Size > sizes.l1Size ? tiling.shareL1Size : sizes.l1Size;
    sizes.l0cSize = tiling.shareL0CSize > sizes.l0cSize ? tiling.shareL0CSize : sizes.l0cSize;
    return 0;
}
inline int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes)
{
    AscendC::tiling::TCubeTiling plain;
    plain.shareL1Size = tiling.get_shareL1Size();
    plain.shareL0CSize = tiling.get_shareL0CSize();
    return MatmulGetTmpBufSizeV2(plain, sizes);
}
#define MultiCoreMatmulGetTmpBufSize MatmulGetTmpBufSize
#define MultiCoreMatmulGetTmpBufSizeV2 MatmulGetTmpBufSizeV2
#define BatchMatmulGetTmpBufSize MatmulGetTmpBufSize
#define BatchMatmulGetTmpBufSizeV2 MatmulGetTmpBufSizeV2
