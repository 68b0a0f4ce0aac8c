// The toolkit's log. As by default there, only errors are kept. They are printed, and so become a refusal's reason.
#pragma once

#include <cstdint>

#define LOG_TYPES_H_
#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG = 0, OP = 63 };

namespace opgen_model {
namespace logs {
void Error(const char* file, int line, const char* format, ...);
// For a message whose format starts with its place.
void Record(int32_t module, int32_t level, const char* format, ...);
// Prints nothing if the same has just been logged.
void Report(const char* file, int line, const char* format, ...);
} // namespace logs
} // namespace opgen_model

extern "C" inline int32_t CheckLogLevel(int32_t, int32_t level) { return level == DLOG_ERROR; }
extern "C" inline int32_t AlogCheckDebugLevel(uint32_t, int32_t level) { return level == DLOG_ERROR; }
#define DlogRecord(...) ::opgen_model::logs::Record(__VA_ARGS__)
#define AlogRecord(module, type, ...) ::opgen_model::logs::Record(module, __VA_ARGS__)
