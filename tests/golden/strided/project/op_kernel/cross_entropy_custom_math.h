// What CrossEntropyCustom needs and the chip has no single call for, composed of basic vector calls.
// Each function writes its first arguments and may overwrite those after its operands. None ends with a barrier.
#ifndef CROSS_ENTROPY_CUSTOM_MATH_H
#define CROSS_ENTROPY_CUSTOM_MATH_H

#include "kernel_operator.h"

namespace cross_entropy_custom_math {

using namespace AscendC;
using Floats = LocalTensor<float>;
using Words = LocalTensor<int32_t>;
using Mask = LocalTensor<uint8_t>; // one bit for each element

// y = a & b on masks. And takes 16-bit lanes, each holding the bits of 16 elements.
__aicore__ inline void MaskAnd(const Mask& y, const Mask& a, const Mask& b, uint32_t count)
{
    And(y.ReinterpretCast<uint16_t>(), a.ReinterpretCast<uint16_t>(), b.ReinterpretCast<uint16_t>(), count / 16);
}

// y = ~x on masks. Not takes 16-bit lanes, each holding the bits of 16 elements.
__aicore__ inline void MaskNot(const Mask& y, const Mask& x, uint32_t count)
{
    Not(y.ReinterpretCast<uint16_t>(), x.ReinterpretCast<uint16_t>(), count / 16);
}

// The vector unit has no int64 arithmetic, so a value goes as two int32 words: high * 2^32 + low, with low unsigned.
enum class Word : uint8_t {
    LOW = 1, // GatherMask's pattern for the even lanes
    HIGH = 2, // and for the odd ones
};

// y = one word of each x.
__aicore__ inline void TakeWord(const Words& y, const LocalTensor<int64_t>& x, Word word, uint32_t count)
{
    const GatherMaskParams repeats(1, static_cast<uint16_t>((count + 31) / 32), 8, 0);
    uint64_t taken = 0;
    GatherMask(y, x.ReinterpretCast<int32_t>(), static_cast<uint8_t>(word), false, 0, repeats, taken);
    ResetMask(); // GatherMask leaves it at zero
}

} // namespace cross_entropy_custom_math

#endif // CROSS_ENTROPY_CUSTOM_MATH_H
