// What opgen/model/direct_source.py turns kernels and their launches into. Every source of a program starts with it.
#pragma once

#include "opgen_model/kernel/abi.h"

// The device compiler knows these without any header.
#define __aicore__ __attribute__(())
#define __host__
#define __gm__

namespace opgen_model::direct {

// A call of a kernel: its body with its arguments.
struct Closure {
    void* state;
    void (*run)(const void* state);
    void (*destroy)(void* state);
};

// The second value in <<<>>>. It is reserved, or sizes dynamic UB, which no modelled call uses.
struct Reserved {
    Reserved() = default;
    template <typename T>
    Reserved(T)
    {
    }
};

void NoteCall(Site site);
void Prepare(const char* kernel, const char* type, Site site);
// Gives the pointer itself if it is null or to device memory, and else one that faults wherever it is used.
void* Admit(const void* pointer, const char* name);
void* SplitWorkspace(const void* pointer);
void Hold(Closure closure);
uint32_t Launch(Site site, int64_t blocks, Reserved reserved = {}, void* stream = nullptr);

template <typename T>
void Pass(const T&, const char*)
{
}

template <typename T>
void Pass(T* const& pointer, const char* name)
{
    const_cast<T*&>(pointer) =
        static_cast<T*>(Admit(const_cast<const void*>(static_cast<const volatile void*>(pointer)), name));
}

template <typename T>
void PassWorkspace(T* const& pointer)
{
    const_cast<T*&>(pointer) = static_cast<T*>(SplitWorkspace(pointer));
}

// Each core runs a copy of its own, as it has its own copy of the arguments.
template <typename Body>
void Submit(const Body& body)
{
    Hold({new Body(body), [](const void* state) { Body (*static_cast<const Body*>(state))(); },
        [](void* state) { delete static_cast<Body*>(state); }});
}

} // namespace opgen_model::direct

// Makes a constant of tiling data that a program holds as bytes.
#if __has_builtin(__builtin_bit_cast)
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes)
{
    struct {
        uint8_t bytes[sizeof(T)];
    } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) {
        copy.bytes[i] = bytes[i];
    }
    return __builtin_bit_cast(T, copy);
}
#endif

// Tells the runtime where an ACL call stands, whose signature must stay as it is.
template <typename Function>
Function* OpgenCallAt(Function* function, opgen_model::Site site)
{
    opgen_model::direct::NoteCall(site);
    return function;
}
