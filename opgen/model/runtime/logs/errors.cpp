// Prints the errors that host code logs.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "toolchain/slog.h"

namespace opgen_model::logs {

namespace {

constexpr int LONGEST = 2048;
char last[LONGEST];

void Print(const char* file, int line)
{
    std::printf("%s:%d: %s\n", file + (std::strncmp(file, "./", 2) ? 0 : 2), line, last);
}

} // namespace

#define OPGEN_FORMAT_INTO(text) \
    va_list arguments; \
    va_start(arguments, format); \
    std::vsnprintf(text, LONGEST, format, arguments); \
    va_end(arguments)

void Error(const char* file, int line, const char* format, ...)
{
    OPGEN_FORMAT_INTO(last);
    Print(file, line);
}

// Of "[file:line][module][function][thread] OpName:[name] message", the place and the message are kept.
void Record(int32_t, int32_t level, const char* format, ...)
{
    if (level != DLOG_ERROR) {
        return;
    }
    OPGEN_FORMAT_INTO(last);
    const char* name = std::strstr(last, "OpName:[");
    const char* message = name == nullptr ? nullptr : std::strstr(name, "] ");
    if (last[0] == '[' && message != nullptr) {
        std::printf("%.*s: %s\n", static_cast<int>(std::strcspn(last + 1, "]")), last + 1, message + 2);
    } else {
        std::puts(last);
    }
}

void Report(const char* file, int line, const char* format, ...)
{
    char text[LONGEST];
    OPGEN_FORMAT_INTO(text);
    if (std::strstr(last, text) == nullptr && (last[0] == 0 || std::strstr(text, last) == nullptr)) {
        std::strcpy(last, text);
        Print(file, line);
    }
    last[0] = 0;
}

} // namespace opgen_model::logs
