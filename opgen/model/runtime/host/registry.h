#pragma once

#include "../report.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"

namespace opgen_model {

const ops::OpDef& FindOperator(const std::string& type);
const ops::OpDef& FindPrototype(const std::string& type);
std::string DescribeOperators();
bool HasInference(const std::string& type);
// The questions that take a ge::Operator: select, support and legacy.
std::string AskGraph(const std::string& question, const Node& call, ge::graphStatus& status);

template <typename Items, typename Function>
std::string JsonList(const Items& items, Function describe)
{
    std::string json;
    for (const auto& item : items) {
        json += (json.empty() ? "" : ",") + describe(item);
    }
    return "[" + json + "]";
}

inline std::string JsonInt(int64_t value) { return std::to_string(value); }

} // namespace opgen_model
