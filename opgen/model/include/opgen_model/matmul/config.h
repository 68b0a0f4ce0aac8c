// The options of a Matmul object. Kernels fill these structs by position, so the order of the fields is the toolkit's.
#pragma once

#include "opgen_model/cube_tiling.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit = true;
    BatchMode batchMode;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse, enableL1CacheUB, intraBlockPartSum;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch = true, enableStaticPadZeros, isPartialOutput, enableMixDualMaster;
    bool isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad, isCO1Shared;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode;
    bool enableL1BankConflictOptimise, enableRelu;
};

constexpr MatmulConfig GetNormalConfig(bool longRows = false, bool nBatch = false, bool byVector = false,
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1, bool reuse = true, IterateOrder order = IterateOrder::UNDEF,
    ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool unitFlag = true, bool dualMaster = false,
    BatchOutMode batchOut = SINGLE_BATCH)
{
    MatmulConfig c{};
    c.doNorm = c.enableUBReuse = true;
    c.intrinsicsCheck = longRows, c.isNBatch = nBatch, c.enVecND2NZ = byVector, c.batchMode = batchMode;
    c.enableReuse = reuse, c.iterateOrder = order, c.scheduleType = schedule, c.enUnitFlag = unitFlag;
    c.enableMixDualMaster = dualMaster, c.bmmOutMode = batchOut;
    return c;
}

constexpr MatmulConfig GetMDLConfig(bool longRows = false, bool nBatch = false, uint32_t preload = 0,
    bool byVector = false, bool perTensor = false, bool hasOffset = false, bool unitFlag = false, bool reuse = true,
    bool reuseUb = true, bool cacheUb = false, bool dualMaster = false, bool reorderK = false, bool spreadL1 = false)
{
    MatmulConfig c = GetNormalConfig(longRows, nBatch, byVector, BatchMode::NONE, reuse);
    c.doNorm = false, c.doMultiDataLoad = true;
    c.doMTE2Preload = preload, c.isPerTensor = perTensor, c.hasAntiQuantOffset = hasOffset, c.enUnitFlag = unitFlag;
    c.enableUBReuse = reuseUb, c.enableL1CacheUB = cacheUb, c.enableMixDualMaster = dualMaster;
    c.enableKdimReorderLoad = reorderK, c.enableL1BankConflictOptimise = spreadL1;
    return c;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool longRows = false, bool nBatch = false, uint32_t preload = 0,
    bool byVector = false, bool perTensor = false, bool hasOffset = false)
{
    MatmulConfig c = GetMDLConfig(longRows, nBatch, preload, byVector, perTensor, hasOffset);
    c.doMultiDataLoad = false, c.doSpecialMDL = true;
    return c;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool longRows = false, bool nBatch = false,
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1)
{
    MatmulConfig c = GetNormalConfig(longRows, nBatch, false, batchMode);
    c.doNorm = c.enUnitFlag = false, c.doBasicBlock = true;
    c.basicM = m, c.basicN = n, c.basicK = k;
    return c;
}

constexpr MatmulConfig GetIBShareNormConfig(bool longRows = false, bool nBatch = false, bool byVector = false,
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1, bool doubleCache = false, bool unitFlag = true)
{
    MatmulConfig c = GetNormalConfig(longRows, nBatch, byVector, batchMode);
    c.doNorm = false, c.doIBShareNorm = true;
    c.enableDoubleCache = doubleCache, c.enUnitFlag = unitFlag;
    return c;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
    constexpr void OpgenApply(MatmulConfig& c) const
    {
        c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
        c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
    }
};

struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;
    constexpr void OpgenApply(MatmulConfig& c) const
    {
        c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode;
    constexpr void OpgenApply(MatmulConfig& c) const
    {
        c.isNBatch = isNBatch, c.batchMode = batchMode, c.isBiasBatch = isBiasBatch, c.bmmOutMode = bmmOutMode;
    }
};

struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit;
    bool enableKdimReorderLoad, enableL1BankConflictOptimise, enableRelu;
    constexpr void OpgenApply(MatmulConfig& c) const
    {
        c.intrinsicsCheck = intrinsicsCheck, c.enVecND2NZ = enVecND2NZ, c.enableDoubleCache = enableDoubleCache;
        c.enableL1CacheUB = enableL1CacheUB, c.doMTE2Preload = doMTE2Preload, c.iterateOrder = iterateOrder;
        c.scheduleType = scheduleType, c.enableReuse = enableReuse, c.enableUBReuse = enableUBReuse;
        c.isPartialOutput = isPartialOutput, c.isA2B2Shared = isA2B2Shared, c.enableRelu = enableRelu;
        c.isEnableChannelSplit = isEnableChannelSplit, c.enableKdimReorderLoad = enableKdimReorderLoad;
        c.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};

struct MatmulBiasParams {
    bool enableSetBias = true;
    constexpr void OpgenApply(MatmulConfig& c) const { c.enableSetBias = enableSetBias; }
};

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params)
{
    const MatmulConfig byMode[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = byMode[static_cast<int>(mode)];
    (params.OpgenApply(config), ...);
    return config;
}

// A tiling known at compile time. A field that is -1 comes from the TCubeTiling.
struct MatmulApiStaticTiling {
#define OPGEN_CUBE_TILING_FIELD(name) int32_t name = -1;
    OPGEN_CUBE_TILING_FIELDS(OPGEN_CUBE_TILING_FIELD)
#undef OPGEN_CUBE_TILING_FIELD
    MatmulConfig cfg = CFG_NORM;
};
