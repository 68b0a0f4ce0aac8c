// What opgen/model/direct_source.py turns kernels and their launches into. Every source of a program starts with it.
#pragma once

#include <typeinfo>

#include "opgen_model/kernel/abi.h"

// The device compiler knows these without any header.
#define __aicore__ __attribute__(())
#define __host__
#define __gm__

#ifdef OPGEN_IS_CUBE_BUILD
__attribute__((visibility("default"))) char OPGEN_IS_CUBE_BUILD;
#elif defined(OPGEN_HAS_CUBE_BUILD)
extern char OPGEN_HAS_CUBE_BUILD;
#endif

namespace opgen_model::direct {

using Runner = void (*)(const void* state);

// A call of a kernel: its body with its arguments.
struct Closure {
    void* state;
    Runner run, runOnCube;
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
// A source that tells cores apart at compile time has a second build, for cube cores. Only its kernels are used.
bool RegisterCubeBuild(const void* build, const char* kernel, size_t stateBytes, Runner run);
Runner FindCubeBuild(const void* build, const char* kernel, size_t stateBytes);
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

template <typename... Arguments>
void Keep(const Arguments&...)
{
}

// Each core runs a copy of its own, as it has its own copy of the arguments.
template <typename Body>
void RunCopy(const void* state)
{
    Body (*static_cast<const Body*>(state))();
}

#ifdef OPGEN_IS_CUBE_BUILD
template <typename Kernel, typename Body>
const bool REGISTERED = RegisterCubeBuild(&OPGEN_IS_CUBE_BUILD, typeid(Kernel*).name(), sizeof(Body), RunCopy<Body>);
#endif

// `Kernel` is a type of the kernel's own, whose name tells its instances apart.
template <typename Kernel, typename Body>
void Submit(const Body& body)
{
    Runner onCube = RunCopy<Body>;
#ifdef OPGEN_IS_CUBE_BUILD
    Keep(REGISTERED<Kernel, Body>);
#elif defined(OPGEN_HAS_CUBE_BUILD)
    onCube = FindCubeBuild(&OPGEN_HAS_CUBE_BUILD, typeid(Kernel*).name(), sizeof(Body));
#endif
    Hold({new Body(body), RunCopy<Body>, onCube, [](void* state) { delete static_cast<Body*>(state); }});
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
