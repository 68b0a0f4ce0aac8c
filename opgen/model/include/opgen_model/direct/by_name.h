// ACLRT_LAUNCH_KERNEL, with which a source launches a kernel whose declaration it has not seen.
#pragma once

#include <type_traits>
#include <utility>

#include "launch.h"

namespace opgen_model::direct {

// A pointer or a number. A struct is passed by its address.
struct Argument {
    void* pointer = nullptr;
    int64_t whole = 0;
    double real = 0;
    bool isPointer = true;
    bool isBytes = false; // of the parameter itself, at `pointer`
    size_t bytes = 0;

    Argument(const void* first, size_t count) : pointer(const_cast<void*>(first)), isBytes(true), bytes(count) {}

    template <typename T>
    Argument(T value)
    {
        if constexpr (std::is_pointer_v<T>) {
            pointer = const_cast<void*>(static_cast<const void*>(value));
        } else if constexpr (!std::is_null_pointer_v<T>) {
            whole = static_cast<int64_t>(value);
            real = static_cast<double>(value);
            isPointer = false;
        }
    }
};

struct Blocks {
    int64_t count;
    Site site;
    Blocks(int64_t blocks, Site where = Site::Here()) : count(blocks), site(where) {}
};

using Caller = void (*)(void (*kernel)(), const Argument* arguments);
void RegisterKernel(const char* name, void (*kernel)(), Caller caller, size_t parameters);
int CountParameters(const char* name); // -1 where there is no such kernel
const void* BytesOf(const Argument& argument, size_t needed);
uint32_t LaunchByName(const char* name, Blocks blocks, void* stream, const Argument* arguments, size_t count);

template <typename T>
T Unpack(const Argument& argument)
{
    if (argument.isBytes) {
        return *static_cast<const T*>(BytesOf(argument, sizeof(T)));
    }
    if constexpr (std::is_pointer_v<T>) {
        return static_cast<T>(argument.pointer);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return static_cast<T>(argument.whole);
    } else if constexpr (std::is_convertible_v<double, T>) {
        return argument.isPointer ? *static_cast<const T*>(argument.pointer) : static_cast<T>(argument.real);
    } else {
        return *static_cast<const T*>(argument.pointer);
    }
}

// One follows the definition of each kernel that is launched by name.
struct Entry {
    template <typename... Parameters>
    Entry(const char* name, void (*kernel)(Parameters...))
    {
        const Caller caller = [](void (*erased)(), const Argument* arguments) {
            Call(
                reinterpret_cast<void (*)(Parameters...)>(erased), arguments, std::index_sequence_for<Parameters...>{});
        };
        RegisterKernel(name, reinterpret_cast<void (*)()>(kernel), caller, sizeof...(Parameters));
    }

    template <typename... Parameters, size_t... indices>
    static void Call(void (*kernel)(Parameters...), const Argument* arguments, std::index_sequence<indices...>)
    {
        kernel(Unpack<Parameters>(arguments[indices])...);
    }
};

} // namespace opgen_model::direct

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#define OPGEN_DECLARE_LAUNCH(kernel) \
    template <typename... Values> \
    uint32_t aclrtlaunch_##kernel(::opgen_model::direct::Blocks blocks, void* stream, Values... values) \
    { \
        const ::opgen_model::direct::Argument arguments[] = {values..., nullptr}; \
        return ::opgen_model::direct::LaunchByName(#kernel, blocks, stream, arguments, sizeof...(values)); \
    }
