// The JSON in which format selection and the support check answer a graph.
#ifndef OP_CALLBACKS_H
#define OP_CALLBACKS_H

#include "op_condition.h"
#include "op_graph.h"

namespace op_utils {

inline std::string Quoted(const std::string& text)
{
    std::string json = "\"";
    for (const char letter : text) {
        char escape[8];
        std::snprintf(escape, sizeof(escape), "\\u%04x", static_cast<unsigned char>(letter));
        const bool plain = static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\';
        json += plain ? std::string(1, letter) : escape;
    }
    return json + "\"";
}

// What is offered for one tensor. The three lists pair by position, across all tensors.
struct Column {
    const char* key;
    const char* name;
    const char* dtypes;
    const char* formats;
    const char* unknownShapeFormats;
};

inline ge::graphStatus ReportOffer(const std::vector<Column>& columns, ge::AscendString& result)
{
    std::string json;
    for (const Column& column : columns) {
        json += (json.empty() ? "" : ", ") + Quoted(column.key) + ": {\"name\": " + Quoted(column.name);
        json += ", \"dtype\": " + Quoted(column.dtypes) + ", \"format\": " + Quoted(column.formats);
        json += ", \"unknownshape_format\": " + Quoted(column.unknownShapeFormats) + "}";
    }
    result = ge::AscendString(("{" + json + "}").c_str());
    return ge::GRAPH_SUCCESS;
}

// The ret_code is the manual's: "1" with GRAPH_SUCCESS where there is no refusal, and "0" with GRAPH_FAILED.
inline ge::graphStatus ReportSupport(const char* refusal, ge::AscendString& result)
{
    const bool supported = refusal == nullptr;
    const std::string code = "{\"ret_code\": " + Quoted(supported ? "1" : "0");
    result = ge::AscendString((code + ", \"reason\": " + Quoted(supported ? "" : refusal) + "}").c_str());
    return supported ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

} // namespace op_utils

#endif // OP_CALLBACKS_H
