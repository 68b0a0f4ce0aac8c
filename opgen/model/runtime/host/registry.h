#pragma once

#include "../report.h"
#include "register/op_def_registry.h"

namespace opgen_model {

const ops::OpDef& FindOperator(const std::string& type);
std::string DescribeOperators();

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
