// The toolkit's named figures.
#pragma once

#include <limits.h>

#include <cstdint>

#include "types.h"

#if __CCE_AICORE__ == 220 // where the small floats of later chips are mere bytes
using fp8_e4m3fn_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e8m0_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;
#endif

namespace AscendC {

// Blocks and repeats
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_C0_SIZE = 32, DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t MIN_REPEAT_TIMES = 0, MIN_BLOCK_LEN = 1, DEFAULT_REDUCE_DST_REP_STRIDE = 1;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t HALF_REPEAT_SIZE = 128, FLOAT_REPEAT_SIZE = 64, ONE_REPEAT_HALF_SIZE = 128,
                   ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = 128 * 255, MAX_REPEAT_FLOAT_SIZE = 64 * 255;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, BRCB_MAX_REPEAT_SIZE = 8 * 255;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, VA_REG_ARRAY_LEN = 8, VREDUCE_PER_REP_OUTPUT = 2;
constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16, FIXPIPE_DEQ_TENSOR_SIZE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;

// Masks
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
constexpr uint16_t MAX_HALF_MASK_LEN = 64;

// Numbers
constexpr int32_t HALF_FACTOR = 2, DOUBLE_FACTOR = 2, ONE_BYTE_BIT_SIZE = 8, K_MAX_DIM = 8;
constexpr uint32_t INT4_TWO = 2, INT4_BIT_NUM = 4;
constexpr uint32_t F32_INF = 0x7F800000, F32_NEG_INF = 0xFF800000, F32_NAN = 0x7FC00000;
constexpr uint16_t VALUE_512 = 512, UINT12_MAX = 4095, UINT15_MAX = 32767;
constexpr int32_t DEQ_SHIFT_LEFT_17_BIT = 1 << 17;
constexpr float DEQ_SHIFT_RIGHT_17_BIT = 1.0f / DEQ_SHIFT_LEFT_17_BIT;
constexpr int8_t INVALID_TEVENTID = -1;

// Memories
#if __CCE_AICORE__ == 220
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024, TMP_UB_SIZE = 8 * 1024, TMP_UB_OFFSET = 184 * 1024;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 128, TOTAL_L0C_SIZE = 128 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024, TOTAL_L0B_SIZE = 64 * 1024, CACHE_LINE_SIZE = 64;
constexpr size_t RESERVED_WORKSPACE = 16 * 1024 * 1024;
#endif

#ifndef DT_FLOAT // see types.h
// clang-format off
enum DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_COMPLEX64 = 16, DT_COMPLEX128, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_UINT1
};
enum Format {
    FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_HWCN = 16, FORMAT_NDHWC = 27,
    FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW, FORMAT_NDC1HWC0 = 32
};
// clang-format on
#endif

} // namespace AscendC
