// Printing and assertions in a kernel. A program's host code sees these too.
#pragma once

#include "tensor.h"

namespace opgen_model::debug {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
constexpr bool ENABLED = false;
#else
constexpr bool ENABLED = true;
#endif

template <typename T>
auto Plain(T value)
{
    if constexpr (std::is_same_v<T, half>) {
        return static_cast<float>(value);
    } else if constexpr (std::is_same_v<T, bfloat16_t>) {
        return AscendC::ToFloat(value);
    } else {
        return value;
    }
}

template <typename Tensor, typename T>
auto Plain(ElementRef<Tensor, T> element)
{
    return Plain<T>(element);
}

// The device sends each argument with its type, so %d prints an int64_t whole.
struct Argument {
    enum Kind { END, WHOLE, REAL, POINTER } kind = END;
    int64_t whole = 0;
    double real = 0;
    const void* pointer = nullptr;
    int bytes = 8;

    Argument() = default;
    template <typename T>
    explicit Argument(T value)
    {
        if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
            kind = POINTER;
            pointer = (const void*)value;
        } else if constexpr (std::is_floating_point_v<T>) {
            kind = REAL;
            real = value;
        } else {
            kind = WHOLE;
            whole = static_cast<int64_t>(value);
            bytes = sizeof(T);
        }
    }
};

bool OnDevice();
int PrintOnHost(const char* format, ...);
void Print(const char* format, const Argument* arguments);
void Fail(Site site, const char* condition, const char* format, const Argument* arguments);
// With `dims`, the elements are shown in that shape.
void Dump(Call call, Local at, Type type, uint32_t label, int64_t count, const uint32_t* dims = nullptr, int rank = 0);
void Dump(Call call, Global at, Type type, uint32_t label, int64_t count, const uint32_t* dims = nullptr, int rank = 0);

template <typename... Args>
void FailWith(Site site, const char* condition, const char* format = "", Args... args)
{
    const Argument arguments[] = {Argument(Plain(args))..., {}};
    Fail(site, condition, format, arguments);
}

} // namespace opgen_model::debug

#undef assert
#if defined(NDEBUG) || (defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0)
#define ascendc_assert(...) static_cast<void>(0)
#else
#define ascendc_assert(condition, ...) \
    ((condition) ? static_cast<void>(0) \
                 : ::opgen_model::debug::FailWith(::opgen_model::Site::Here(), #condition, ##__VA_ARGS__))
#endif
#define assert ascendc_assert

namespace AscendC {

template <typename... Args>
int printf(const char* format, Args... args)
{
    using namespace opgen_model::debug;
    if (!OnDevice()) {
        return PrintOnHost(format, Plain(args)...);
    }
    if constexpr (ENABLED) {
        const Argument arguments[] = {Argument(Plain(args))..., {}};
        Print(format, arguments);
    }
    return 0;
}

template <typename... Args>
void PRINTF(const char* format, Args... args)
{
    AscendC::printf(format, args...);
}

#define OPGEN_DUMP(Tensor) \
    template <typename T> \
    void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape, OPGEN_SITE) \
    { \
        if constexpr (opgen_model::debug::ENABLED) { \
            opgen_model::debug::Dump({"DumpTensor", site}, tensor.at, \
                opgen_model::TypeOf<typename Tensor<T>::PrimType>(), label, count, shape.shape, shape.shapeDim); \
        } \
    } \
    template <typename T> \
    void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, OPGEN_SITE) \
    { \
        DumpTensor(tensor, label, count, ShapeInfo(), site); \
    } \
    template <typename T> \
    void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count, OPGEN_SITE) \
    { \
        if constexpr (opgen_model::debug::ENABLED) { \
            opgen_model::debug::Dump({"DumpAccChkPoint", site}, tensor[offset].at, \
                opgen_model::TypeOf<typename Tensor<T>::PrimType>(), label, count); \
        } \
    }
OPGEN_DUMP(LocalTensor)
OPGEN_DUMP(GlobalTensor)
#undef OPGEN_DUMP

} // namespace AscendC

using AscendC::printf;
using AscendC::PRINTF;

#ifndef OPGEN_LEAN
#include "more_debug.h"
#endif
