// What both the library routines and their tiling functions take.
#pragma once

#include "data_format.h"

namespace AscendC {

// clang-format off
enum class ReducePattern : uint32_t {
    AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA
};
// clang-format on
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};

} // namespace AscendC
