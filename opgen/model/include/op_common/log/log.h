// The logging and checking macros of the operator repositories. An error is printed with its place. The other levels
// are off, as by default on a device, so their arguments are not evaluated.
#pragma once

#include <cinttypes>
#include <string>
#include <vector>

#include "base/err_msg.h"
#include "exe_graph/runtime/shape.h"
#include "graph/ge_error_codes.h"
#include "graph/utils/type_utils.h"

namespace opgen_model {
namespace helpers {

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

} // namespace helpers

// A part of a message is text, or a number such as an input's position.
inline std::string LogText(const std::string& text) { return text; }
inline std::string LogText(const char* text) { return text == nullptr ? "" : text; }
template <typename Number, typename = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
std::string LogText(Number number)
{
    return std::to_string(number);
}

} // namespace opgen_model

namespace Ops {
namespace Base {

using opgen_model::helpers::ToString;

inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return name == nullptr ? "nil" : name; }
inline const std::string& GetOpInfo(const std::string& name) { return name; }
template <typename Context>
auto GetOpInfo(Context* context) -> decltype(context->GetNodeName(), std::string())
{
    return context == nullptr ? "nil" : context->GetNodeName();
}

} // namespace Base
} // namespace Ops

#ifndef likely
#define likely(condition) __builtin_expect((condition), 1)
#define unlikely(condition) __builtin_expect((condition), 0)
#endif

#define OP_MODULE_ID 63
#define OP_LOGD(...) static_cast<void>(0)
#define OP_LOGI(...) static_cast<void>(0)
#define OP_LOGW(...) static_cast<void>(0)
#define OP_LOGE(op, ...) ::opgen_model::logs::Error(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(op, ...) ::opgen_model::logs::Error(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(op, ...) ::opgen_model::logs::Error(__FILE__, __LINE__, __VA_ARGS__)
#define D_OP_LOGD(...) static_cast<void>(0)
#define D_OP_LOGI(...) static_cast<void>(0)
#define D_OP_LOGW(...) static_cast<void>(0)
#define D_OP_LOGE(op, ...) ::opgen_model::logs::Error(__FILE__, __LINE__, __VA_ARGS__)
#define OpLogSub(module, level, op, ...) \
    ((level) == DLOG_ERROR ? ::opgen_model::logs::Error(__FILE__, __LINE__, __VA_ARGS__) : static_cast<void>(0))
#define OpLogErrSub OpLogSub

#define OP_CHECK_IF(condition, log, leave) \
    do { \
        if (condition) { \
            log; \
            leave; \
        } \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#define OPGEN_LOG_TEXT(part) ::opgen_model::LogText(part).c_str()
#define OPGEN_LOG_EXPECTED(what, name, actual, expected) \
    OP_LOGE(, "the " what " %s is %s, and must be %s", OPGEN_LOG_TEXT(name), OPGEN_LOG_TEXT(actual), \
        OPGEN_LOG_TEXT(expected))
#define OPGEN_LOG_REASON(what, name, actual, reason) \
    OP_LOGE( \
        , "the " what " of %s cannot be %s: %s", OPGEN_LOG_TEXT(name), OPGEN_LOG_TEXT(actual), OPGEN_LOG_TEXT(reason))

#define OP_LOGE_WITH_INVALID_INPUT(op, name) OP_LOGE(op, "%s is required", OPGEN_LOG_TEXT(name))
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) \
    OP_LOGE(op, "%s is wrong: %s", OPGEN_LOG_TEXT(name), OPGEN_LOG_TEXT(reason))
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, ...) OPGEN_LOG_EXPECTED("shape of input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) OPGEN_LOG_EXPECTED("value of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) OPGEN_LOG_EXPECTED("size of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, ...) OPGEN_LOG_EXPECTED("size of input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) OPGEN_LOG_EXPECTED("format of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) OPGEN_LOG_EXPECTED("dtype of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) OPGEN_LOG_EXPECTED("shape of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) OPGEN_LOG_EXPECTED("rank of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) OPGEN_LOG_EXPECTED("size of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) OPGEN_LOG_EXPECTED("format of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) OPGEN_LOG_EXPECTED("dtype of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) OPGEN_LOG_EXPECTED("tensor count of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) OPGEN_LOG_EXPECTED("value of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) OPGEN_LOG_EXPECTED("length of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) OPGEN_LOG_EXPECTED("stride of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) OPGEN_LOG_REASON("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) OPGEN_LOG_REASON("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) OPGEN_LOG_REASON("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) OPGEN_LOG_REASON("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) OPGEN_LOG_REASON("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) OPGEN_LOG_REASON("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) OPGEN_LOG_REASON("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) OPGEN_LOG_REASON("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) OPGEN_LOG_REASON("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) OPGEN_LOG_REASON("dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) OPGEN_LOG_REASON("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) OPGEN_LOG_REASON("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) OPGEN_LOG_REASON("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) OPGEN_LOG_REASON("length", __VA_ARGS__)
