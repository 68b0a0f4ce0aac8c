// The tiling of a Matmul, as a plain struct. Hosts copy its bytes, so the order of the fields is the toolkit's.
#pragma once

#include <stdint.h>

// clang-format off
#define OPGEN_CUBE_TILING_FIELDS(F) \
    F(usedCoreNum) F(M) F(N) F(Ka) F(Kb) F(singleCoreM) F(singleCoreN) F(singleCoreK) F(baseM) F(baseN) F(baseK) \
    F(depthA1) F(depthB1) F(stepM) F(stepN) F(isBias) F(transLength) F(iterateOrder) \
    F(shareMode) F(shareL1Size) F(shareL0CSize) F(shareUbSize) F(batchM) F(batchN) F(singleBatchM) F(singleBatchN) \
    F(stepKa) F(stepKb) F(depthAL1CacheUB) F(depthBL1CacheUB) F(dbL0A) F(dbL0B) F(dbL0C) \
    F(ALayoutInfoB) F(ALayoutInfoS) F(ALayoutInfoN) F(ALayoutInfoG) F(ALayoutInfoD) \
    F(BLayoutInfoB) F(BLayoutInfoS) F(BLayoutInfoN) F(BLayoutInfoG) F(BLayoutInfoD) \
    F(CLayoutInfoB) F(CLayoutInfoS1) F(CLayoutInfoN) F(CLayoutInfoG) F(CLayoutInfoS2) F(BatchNum) F(mxTypePara)
// clang-format on

namespace AscendC {
namespace tiling {

struct TCubeTiling {
#define OPGEN_CUBE_TILING_FIELD(name) int32_t name = 0;
    OPGEN_CUBE_TILING_FIELDS(OPGEN_CUBE_TILING_FIELD)
#undef OPGEN_CUBE_TILING_FIELD
};

} // namespace tiling
} // namespace AscendC

using AscendC::tiling::TCubeTiling;
