// Printing from a kernel.
#pragma once

#include "tensor.h"

namespace opgen_model {
template <typename T>
auto Printable(T value)
{
    if constexpr (std::is_same_v<T, half>) {
        return static_cast<float>(value);
    } else {
        return value;
    }
}
} // namespace opgen_model

namespace AscendC {

template <typename... Args>
void printf(const char* format, Args... args)
{
    opgen_model::Print(format, opgen_model::Printable(args)...);
}

template <typename... Args>
void PRINTF(const char* format, Args... args)
{
    AscendC::printf(format, args...);
}

#define OPGEN_DUMP(Tensor, Dump) \
    template <typename T> \
    void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, OPGEN_SITE) \
    { \
        Dump({"DumpTensor", site}, tensor.at, opgen_model::TypeOf<T>(), label, count); \
    } \
    template <typename T> \
    void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count, OPGEN_SITE) \
    { \
        Dump({"DumpAccChkPoint", site}, tensor[offset].at, opgen_model::TypeOf<T>(), label, count); \
    }
OPGEN_DUMP(LocalTensor, DumpLocal)
OPGEN_DUMP(GlobalTensor, DumpGlobal)
#undef OPGEN_DUMP

} // namespace AscendC

using AscendC::printf;
using AscendC::PRINTF;
