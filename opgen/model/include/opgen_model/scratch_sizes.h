// The bytes of scratch space that the library routines want on Atlas A2. Tiling functions report these figures, and
// kernels are held to them. `size` is that of an element.
#pragma once

#include <stdint.h>

namespace opgen_model {
namespace sizes {

// The least that the manual allows, and the most that the routine has a use for.
struct Span {
    int64_t least, most;
};

constexpr int64_t Larger(int64_t a, int64_t b) { return a > b ? a : b; }
constexpr int64_t Smaller(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t Quotient(int64_t a, int64_t b) { return b == 0 ? 0 : a / b; }
constexpr int64_t Up(int64_t a, int64_t unit) { return Quotient(a + unit - 1, unit) * unit; }
constexpr int64_t PerBlock(int64_t size) { return Quotient(32, size); }
constexpr int64_t Padded(int64_t count, int64_t size) { return Up(count, PerBlock(size)); }
constexpr Span Exactly(int64_t bytes) { return {bytes, bytes}; }

// So many copies of the input, and of one repeat at the least.
constexpr Span Copies(int64_t copies, int64_t bytes) { return {copies * 256, copies * Larger(bytes, 256)}; }

constexpr int64_t PowerCopies(bool ofTensors, bool isInteger, int64_t size)
{
    return isInteger ? (ofTensors ? 6 : 7) : size != 4 ? 14 : ofTensors ? 4 : 5;
}

inline Span Power(bool ofTensors, bool isInteger, int64_t size, int64_t count)
{
    const int64_t copies = PowerCopies(ofTensors, isInteger, size);
    const int64_t piece = size == 4 ? 256 : 128;
    const int64_t extra = isInteger ? 0 : 256;
    return {copies * piece + extra, copies * Larger(count * size, piece) + extra};
}

inline Span Exp(int64_t size, bool reuse, int64_t count) { return Copies(size != 4 ? 4 : reuse ? 2 : 3, 4 * count); }

inline Span Broadcast(int64_t srcCount, int64_t rows, int64_t columns, bool alongRows, int64_t size)
{
    const int64_t widened = size == 1 ? 2 * (Up(srcCount, 16) + Up(rows * columns, 16)) : 0; // bytes go through half
    if (srcCount == rows * columns || srcCount == 1) {
        return Exactly(size == 1 ? widened + 32 : 0);
    }
    if (!alongRows) {
        return Exactly(widened + 32);
    }
    const int64_t lane = Larger(size, 2);
    const int64_t ragged = columns * lane % 32 == 0 ? 0 : Up(columns * lane, 32);
    return {widened + PerBlock(lane) * (32 + ragged), widened + 32 * Up(rows, 8) + rows * ragged};
}

// The softmax family takes these many bytes for each row that it works on at once.
constexpr int64_t SoftmaxRow(int64_t k, int64_t size) { return 4 * (PerBlock(size) + k + 64); }
constexpr int64_t FlashRow(int64_t k, int64_t size, bool update)
{
    return update ? 4 * (4 * PerBlock(size) + 2 * k) : SoftmaxRow(k, size);
}
constexpr int64_t FlashV2Row(int64_t k, int64_t size, int64_t sumSize, bool basicBlock)
{
    return 4 *
        (PerBlock(sumSize) * (size == 2 && !basicBlock ? 2 : 1) + (size == 2 ? k : 0) +
            (basicBlock && k == 1024 ? 128 : 64));
}
constexpr int64_t FlashV3Row(int64_t k, int64_t sumSize) { return 4 * (5 * PerBlock(sumSize) + 2 * k + 64); }
constexpr int64_t GradRow(int64_t k, int64_t size, bool front)
{
    return size == 2 ? 4 * (32 + 3 * k + 64) : 4 * ((front ? 8 : 16) + k + 64);
}

constexpr int64_t NormCopies(int64_t size, bool reuse) { return reuse && size == 4 ? 2 : 3; }

// LayerNorm, DeepNorm and GroupNorm: float copies of some rows, and a mean and a variance for every row.
inline Span Norm(int64_t rows, int64_t length, int64_t size, bool reuse)
{
    const int64_t moments = 2 * Up(4 * rows, 32);
    const int64_t copies = NormCopies(size, reuse);
    return {copies * Up(4 * length, 32) + moments, copies * Up(4 * rows * length, 32) + moments};
}

inline Span RmsNorm(int64_t rows, int64_t length, int64_t size)
{
    const int64_t row = size == 2 ? 2 * length : length;
    return {4 * (row + 8), 4 * (rows * row + Padded(rows, size))};
}

inline Span BatchNorm(int64_t batch, int64_t features, int64_t size, bool basicBlock)
{
    const int64_t moments = 2 * Up(4 * features, 32);
    return {3 * batch * (basicBlock ? 256 : size == 2 ? 64 : 32) + moments, 3 * Up(4 * batch * features, 32) + moments};
}

inline Span Normalize(int64_t rows, int64_t length, int64_t gammaSize, int64_t size)
{
    const int64_t row = 4 * Padded(length, size);
    return {Larger(Up(4 * rows, 32), (gammaSize == 4 ? 2 : 4) * row), 2 * row * (1 + Up(rows, 8))};
}

inline Span LayerNormWithRstd(int64_t rows, int64_t length, int64_t size)
{
    const Span last = Normalize(rows, length, size, size);
    return {Up(4 * rows, 32) + last.least, Up(4 * rows, 32) + last.most};
}

constexpr int64_t NormGradCopies(int64_t size, bool reuse) { return size == 2 ? 9 : reuse ? 4 : 6; }

inline Span NormGrad(int64_t rows, int64_t length, int64_t size, bool reuse)
{
    const int64_t row = NormGradCopies(size, reuse) * length * size;
    return {Smaller(rows, length) * row, Larger(rows, length) * row};
}

inline Span NormGradBeta(int64_t rows, int64_t length, int64_t size)
{
    const int64_t row = (size == 2 ? 16 : 8) * length;
    return {row, rows * row};
}

inline Span WelfordUpdate(int64_t count, int64_t size, bool reuse)
{
    return Copies(size == 2 ? 3 : reuse ? 1 : 2, Up(4 * count, 256));
}

inline Span WelfordFinalize(int64_t count) { return {1024, Larger(1024, 512 + 8 * count)}; }

inline Span Sum(int64_t count, int64_t size) { return Exactly(Up(Up(count * size, 256) / 256 * size, 32)); }

inline Span Mean(int64_t count, int64_t size, int64_t sumSize)
{
    const bool widens = size == 2 && sumSize == 4;
    return Exactly(Up(Up(count * (widens ? 4 : size), 256) / 256, 32) + (widens ? 4 * Padded(count, size) : 0));
}

enum class Reduction { SUM, MEAN, PRODUCT, MAX, MIN, ANY, ALL };

// The largest power of two up to `count`, or below it where `strictly`.
inline int64_t PowerOfTwo(int64_t count, bool strictly)
{
    int64_t power = 1;
    while (2 * power + (strictly ? 1 : 0) <= count) {
        power *= 2;
    }
    return power;
}

inline Span Reduce(Reduction what, bool alongRows, int64_t rows, int64_t columns, int64_t size, bool reuse)
{
    if (alongRows && size == 1 && (what == Reduction::ANY || what == Reduction::ALL)) {
        return Exactly(2 * Up(columns, 32) + 32 * rows);
    }
    if (!alongRows) {
        return Exactly(reuse ? 0 : PowerOfTwo(rows, true) * Up(columns * size, 32));
    }
    const int64_t folded = PowerOfTwo(columns, rows > 1);
    if (what == Reduction::PRODUCT) {
        return Exactly(reuse ? 256 : 4 * Larger(folded, 8) + 32 * rows + 256);
    }
    if (what == Reduction::SUM || what == Reduction::MEAN) {
        return Exactly(reuse || columns <= 64 ? 0 : 4 * rows * folded);
    }
    return Exactly(reuse || columns * size <= 32 ? 0 : rows * (columns * size < 256 ? 32 : 256));
}

inline Span XorSum(int64_t bytes, bool reuse) { return Exactly(Copies(reuse ? 2 : 3, bytes).most); }

inline Span CumSum(int64_t rows, int64_t columns, int64_t size, bool alongRows)
{
    const int64_t row = columns * (size == 2 ? 6 : 2 * size);
    return alongRows ? Span{16 * row, Up(rows, 16) * row} : Exactly(size == 2 ? 4 * rows * columns : 0);
}

inline Span Quant(int64_t count) { return {512, Up(Larger(2 * count, 512), 32)}; }
inline Span Dequant(int64_t rows, int64_t columns) { return {4 * (72 + 2 * columns), 4 * (72 + (rows + 1) * columns)}; }

inline Span AntiQuant(int64_t count, int64_t firstDim, int64_t scales, bool transposed, bool toHalf)
{
    if (toHalf) {
        return Exactly(0);
    }
    return scales == 1 ? Span{1024, 4 * count} : Exactly(transposed ? 320 * scales : 8 * scales + 256 * firstDim);
}

inline Span TopK(int64_t rows, int64_t columns, bool small, bool givenIndices, bool largest)
{
    const int64_t indices = givenIndices ? 0 : 4;
    return Exactly(small ? rows * columns * (8 + indices + (largest ? 0 : 4)) + 64 : columns * (16 + indices));
}

inline Span DropOut(int64_t count) { return {512, Larger(512, 8 * count)}; }

inline Span Select(int64_t count, int64_t copiedMaskBytes)
{
    const int64_t mask = Up(copiedMaskBytes, 32);
    return {Larger(1024, 2 * Up(Smaller(count, 4096), 32) + 512) + mask, Larger(1024, 2 * Up(count, 32) + 512) + mask};
}

inline Span Pad(int64_t count) { return {1024, 64 * Up(count, 16)}; }

// `kind` is a TransposeType's number.
inline Span Transpose(int64_t kind, int64_t sequence, int64_t size)
{
    return kind == 1 || kind == 2 ? Span{256 * size, 16 * Up(sequence, 16) * size}
                                  : Exactly(kind >= 3 && kind <= 6 ? 512 * size : 0);
}

// Between NCDHW and either FRACTAL_Z_3D or NDC1HWC0.
inline Span TransData(bool fromPlain, bool fractal, int64_t n, int64_t c, int64_t d, int64_t area)
{
    const int64_t channel = 2 * d * Up(area, 16);
    const int64_t sample = Up(c, 16) * channel;
    if (!fractal) {
        return Exactly(sample + (fromPlain ? channel : 512));
    }
    if (fromPlain) {
        return Exactly(Up(n, 16) * sample + Larger(c * channel, 2 * d * area * Up(n, 16)));
    }
    return Exactly(Up(n, 16) * sample * (n % 16 == 0 && c % 16 == 0 ? 1 : 2));
}

} // namespace sizes
} // namespace opgen_model
