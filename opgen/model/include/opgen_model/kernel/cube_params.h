// The parameters of the cube unit's calls. Their fields are wide, so that the runtime sees what would have wrapped.
#pragma once

#include "opgen_model/cube_sizes.h"
#include "types.h"

// clang-format off
enum QuantMode_t {
    NoQuant, F322F16, VREQ8 = 8, REQ8, VDEQF16, DEQF16, VSHIFTS322S16, SHIFTS322S16, F322BF16 = 16, VQF162B8_PRE,
    QF162B8_PRE, VQF162S4_PRE, QF162S4_PRE, VREQ4, REQ4, VQF322B8_PRE, QF322B8_PRE, VQF322S4_PRE, QF322S4_PRE, VDEQS16,
    DEQS16, VQF162S16_PRE, QF162S16_PRE
};
// clang-format on
enum addr_cal_mode_t { inc, dec };

namespace AscendC {

constexpr uint8_t PAD_SIZE = 4;

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct Nd2NzParams {
    using Int = opgen_model::Int;
    Nd2NzParams() {}
    Nd2NzParams(
        Int matrices, Int rows, Int columns, Int srcMatrix, Int srcRow, Int dstColumn, Int dstRow, Int dstMatrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrix),
          srcDValue(srcRow),
          dstNzC0Stride(dstColumn),
          dstNzNStride(dstRow),
          dstNzMatrixStride(dstMatrix)
    {
    }
    int64_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    int64_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

template <typename T>
struct InitConstValueParams {
    using Int = opgen_model::Int;
    InitConstValueParams() {}
    InitConstValueParams(Int repeats, T value) : repeatTimes(repeats), initValue(value) {}
    InitConstValueParams(Int repeats, Int blocks, Int gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value)
    {
    }
    int64_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
};

struct LoadData2DParams {
    using Int = opgen_model::Int;
    LoadData2DParams() {}
    LoadData2DParams(Int start, Int repeats, Int stride, Int stream, Int gap, Int transpose, Int descending)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          sid(stream),
          dstGap(gap),
          addrMode(descending),
          ifTranspose(transpose != 0)
    {
    }
    int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, sid = 0, dstGap = 0, addrMode = 0;
    bool ifTranspose = false;
};
using LoadData2dParams = LoadData2DParams;

// Of later chips. Portable code names it in functions that it does not call on this one.
struct LoadData2DParamsV2 {
    int64_t mStartPosition = 0, kStartPosition = 0, mStep = 0, kStep = 0, srcStride = 0, dstStride = 0;
    bool ifTranspose = false;
    int64_t sid = 0;
};

struct LoadData2dTransposeParams {
    using Int = opgen_model::Int;
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(Int start, Int repeats, Int stride, Int gap, Int fractalGap, Int descending = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fractalGap),
          addrMode(descending)
    {
    }
    int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, addrMode = 0;
};

} // namespace AscendC

namespace opgen_model {

// The filter that slides over a feature map, and the part of the unfolded matrix that is wanted.
struct Unfolding {
    int64_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    int64_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

} // namespace opgen_model

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : opgen_model::Unfolding {
    using Int = opgen_model::Int;
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], Int height, Int width, Int channels, Int columns, Int rows,
        Int firstColumn, Int firstRow, Int stepW, Int stepH, Int tapsW, Int tapsH, Int spreadW, Int spreadH,
        bool transpose, bool smallK, T padding, bool wide = false, bool tall = false, bool rightMap = false)
        : Unfolding{channels, columns, rows, firstColumn, firstRow, stepW, stepH, tapsW, tapsH, spreadW, spreadH,
              transpose, smallK, wide, tall, rightMap},
          padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          padValue(padding)
    {
    }
    uint8_t padList[PAD_SIZE] = {};
    int64_t l1H = 0, l1W = 0;
    T padValue = 0;
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(opgen_model::Int channels, bool transpose, bool smallK, bool wide, bool tall, bool rightMap,
        uint64_t extent, uint64_t filter)
        : channelSize(channels),
          enTranspose(transpose),
          enSmallK(smallK),
          filterSizeW(wide),
          filterSizeH(tall),
          fMatrixCtrl(rightMap),
          extConfig(extent),
          filterConfig(filter)
    {
    }
    int64_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
    constexpr IsResetLoad3dConfig(bool map, bool padding) : isSetFMatrix(map), isSetPadding(padding) {}
};
constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

struct LoadDataRepeatParam {
    using Int = opgen_model::Int;
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(Int stride, Int repeats, Int mode) : repeatStride(stride), repeatTime(repeats), repeatMode(mode)
    {
    }
    int64_t repeatStride = 0, repeatTime = 1, repeatMode = 0, reserved = 0;
};

struct MmadParams {
    using Int = opgen_model::Int;
    MmadParams() {}
    MmadParams(Int rows, Int columns, Int depth, Int accumulate, Int offset, Int sparse, Int winogradA, Int winogradB)
        : m(rows),
          n(columns),
          k(depth),
          fmOffset(offset),
          isBias(accumulate != 0),
          enSsparse(sparse != 0),
          enWinogradA(winogradA != 0),
          enWinogradB(winogradB != 0)
    {
    }
    MmadParams(Int rows, Int columns, Int depth, Int flag, Int fromBiasTable, Int fromZero)
        : m(rows),
          n(columns),
          k(depth),
          unitFlag(flag),
          cmatrixSource(fromBiasTable != 0),
          cmatrixInitVal(fromZero != 0)
    {
    }
    int64_t m = 0, n = 0, k = 0, unitFlag = 0, fmOffset = 0;
    bool isBias = false, enSsparse = false, enWinogradA = false, enWinogradB = false;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
};

struct FixpipeConfig {
    CO2Layout format;
    constexpr FixpipeConfig(CO2Layout layout, bool = false, bool = false) : format(layout) {}
};
constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    using Int = opgen_model::Int;
    FixpipeParamsV220() {}
    FixpipeParamsV220(Int columns, Int rows, Int srcPitch, Int dstPitch, Int relu)
        : FixpipeParamsV220(columns, rows, srcPitch, dstPitch, relu, NoQuant, 0, 1, 0, 0, 0)
    {
    }
    FixpipeParamsV220(Int columns, Int rows, Int srcPitch, Int dstPitch, Int relu, QuantMode_t mode, Int scale,
        Int matrices, Int srcMatrix, Int dstMatrix, Int flag, bool split = false)
        : nSize(columns),
          mSize(rows),
          srcStride(srcPitch),
          dstStride(dstPitch),
          ndNum(matrices),
          srcNdStride(srcMatrix),
          dstNdStride(dstMatrix),
          unitFlag(flag),
          quantPre(mode),
          deqScalar(scale.value),
          reluEn(relu != 0),
          isChannelSplit(split)
    {
    }
    int64_t nSize = 0, mSize = 0, srcStride = 0, dstStride = 0;
    int64_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, unitFlag = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false, isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct DataCopyCO12DstParams {
    using Int = opgen_model::Int;
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(
        Int columns, Int rows, Int dstPitch, Int srcPitch, QuantMode_t mode, Int relu, Int split, Int rowMajor)
        : nSize(columns),
          mSize(rows),
          dstStride(dstPitch),
          srcStride(srcPitch),
          reluPre(relu),
          quantPre(mode),
          channelSplit(split != 0),
          nz2ndEn(rowMajor != 0)
    {
    }
    int64_t nSize = 0, mSize = 0, dstStride = 0, srcStride = 0, reluPre = 0;
    int64_t sid = 0, unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    bool channelSplit = false, nz2ndEn = false;
};

// The older parameters of Fixpipe, which count in bursts and gaps.
struct QuantParams {
    QuantParams(QuantMode_t mode = NoQuant, uint64_t scale = 0) : quantPre(mode), deqScalar(scale) {}
    QuantMode_t quantPre;
    uint64_t deqScalar;
};

struct Nz2NdParams {
    using Int = opgen_model::Int;
    Nz2NdParams() {}
    Nz2NdParams(bool rowMajor, Int matrices, Int srcMatrix, Int dstMatrix, Int columns)
        : nz2ndEn(rowMajor), ndNum(matrices), srcNdStride(srcMatrix), dstNdStride(dstMatrix), originalNSize(columns)
    {
    }
    bool nz2ndEn = false;
    int64_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
};

template <typename T = int32_t>
struct FixpipeParams {
    using Int = opgen_model::Int;
    FixpipeParams() {}
    FixpipeParams(Int bursts, Int length, Int srcGap, Int dstGap)
        : cburstNum(bursts), burstLen(length), srcStride(srcGap), dstStride(dstGap)
    {
    }
    int64_t cburstNum = 1, burstLen = 1, srcStride = 0, dstStride = 0, unitFlag = 0;
    QuantParams quantParams;
    Nz2NdParams nz2ndParams;
    bool reluEn = false;
};

} // namespace AscendC
