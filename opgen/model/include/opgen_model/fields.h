// Prints where the fields of a struct lie: a line for each, with its name, offset, element type and array length.
#pragma once

#include <cstdio>
#include <type_traits>

template <typename T>
void Describe(const char* name, const void* whole, const T& field)
{
    typedef typename std::remove_all_extents<T>::type Element;
    const char kind = std::is_floating_point<Element>::value ? 'f' : std::is_signed<Element>::value ? 'i' : 'u';
    const long offset = reinterpret_cast<const char*>(&field) - static_cast<const char*>(whole);
    const size_t length = std::is_array<T>::value ? sizeof(T) / sizeof(Element) : 0;
    std::printf("%s %ld %c%zu %zu\n", name, offset, kind, sizeof(Element), length);
}

// A field that the struct lacks falls to the second overload, and is left out.
#define OPGEN_FIELD(number, name) \
    template <typename S> \
    auto Probe##number(const S& s, int) -> decltype(s.name, void()) \
    { \
        Describe(#name, &s, s.name); \
    } \
    template <typename S> \
    void Probe##number(const S&, long) \
    { \
    }
