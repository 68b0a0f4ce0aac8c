// One element of a tensor, which fills a whole tile.
#ifndef SCALAR_INPUT_H
#define SCALAR_INPUT_H

#include "kernel_operator.h"

// It travels as its bits, since scalar code cannot handle every element type.
template <typename T, uint32_t BYTES = sizeof(T)>
class ScalarInput {
    static_assert(BYTES <= 4, "include scalar_long.h for elements of 8 bytes");

public:
    __aicore__ inline void Read(GM_ADDR address, uint64_t offset = 0)
    {
        if constexpr (sizeof(T) == 1) {
            bits_ = Get<uint8_t>(address, offset) * 0x101; // twice, to fill a 16-bit lane
        } else {
            bits_ = sizeof(T) == 2 ? Get<uint16_t>(address, offset) : Get<uint32_t>(address, offset);
        }
    }

    __aicore__ inline void Fill(const AscendC::LocalTensor<T>& tile, uint32_t count) const
    {
        AscendC::PipeBarrier<PIPE_V>();
        if constexpr (sizeof(T) == 4) {
            AscendC::Duplicate(tile.template ReinterpretCast<uint32_t>(), bits_, count);
        } else {
            const uint32_t lanes = sizeof(T) == 2 ? count : (count + 1) / 2;
            AscendC::Duplicate(tile.template ReinterpretCast<uint16_t>(), static_cast<uint16_t>(bits_), lanes);
        }
        AscendC::PipeBarrier<PIPE_V>();
    }

private:
    template <typename Bits>
    __aicore__ inline static uint32_t Get(GM_ADDR address, uint64_t offset)
    {
        AscendC::GlobalTensor<Bits> gm;
        gm.SetGlobalBuffer(reinterpret_cast<__gm__ Bits*>(address) + offset, 1);
        return gm.GetValue(0);
    }

    uint32_t bits_ = 0;
};

#endif // SCALAR_INPUT_H
