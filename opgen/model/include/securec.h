// The bounds-checked memory and string functions that host code uses.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstring>

#ifndef EOK
#define EOK 0
#endif
typedef int errno_t;

namespace opgen_model {

// The library's codes: 22 for a null pointer, 34 for a bad capacity, 162 for too little room.
inline errno_t CheckRoom(const void* to, const void* from, size_t capacity, size_t count)
{
    return capacity == 0 || capacity > 0x7fffffff ? 34
        : to == nullptr || from == nullptr        ? 22
        : count > capacity                        ? 162
                                                  : EOK;
}

} // namespace opgen_model

inline errno_t memmove_s(void* to, size_t capacity, const void* from, size_t count)
{
    const errno_t error = opgen_model::CheckRoom(to, from, capacity, count);
    if (error == EOK) {
        std::memmove(to, from, count);
    }
    return error;
}

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count)
{
    return memmove_s(to, capacity, from, count);
}

inline errno_t memset_s(void* to, size_t capacity, int value, size_t count)
{
    const errno_t error = opgen_model::CheckRoom(to, to, capacity, count);
    if (error == EOK) {
        std::memset(to, value, count);
    }
    return error;
}

inline errno_t strncpy_s(char* to, size_t capacity, const char* from, size_t count)
{
    const size_t length = from == nullptr ? 0 : strnlen(from, count);
    const errno_t error = opgen_model::CheckRoom(to, from, capacity, length + 1);
    if (error == EOK) {
        std::memmove(to, from, length);
        to[length] = 0;
    }
    return error;
}

inline errno_t strcpy_s(char* to, size_t capacity, const char* from) { return strncpy_s(to, capacity, from, capacity); }

inline errno_t strcat_s(char* to, size_t capacity, const char* from)
{
    const size_t used = to == nullptr ? 0 : strnlen(to, capacity);
    return strcpy_s(to + used, capacity - used, from);
}

// These give -1 where the text was cut short.
inline int vsnprintf_s(char* to, size_t capacity, size_t count, const char* format, va_list arguments)
{
    const size_t room = count < capacity ? count + 1 : capacity;
    const int length = std::vsnprintf(to, room, format, arguments);
    return static_cast<size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* to, size_t capacity, size_t count, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(to, capacity, count, format, arguments);
    va_end(arguments);
    return length;
}

template <typename... Arguments>
int sprintf_s(char* to, size_t capacity, const char* format, Arguments... arguments)
{
    return snprintf_s(to, capacity, capacity, format, arguments...);
}
