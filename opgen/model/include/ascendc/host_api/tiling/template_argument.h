// Templated tiling keys. The host packs the kernel's template arguments into a key. For the kernel, the declarations
// become text that opgen/model/template_keys.py reads, as the real build does.
#pragma once

#include <stdint.h>

#include "graph/c_types.h"

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#ifdef __CCE_AICORE__

#define ASCENDC_TPL_INPUT(index) ("input", index)
#define ASCENDC_TPL_OUTPUT(index) ("output", index)
#define OPGEN_TPL_QUOTE(...) #__VA_ARGS__
#define OPGEN_TPL_TEXT(...) static_assert(true, OPGEN_TPL_QUOTE(__VA_ARGS__));
#define ASCENDC_TPL_ARGS_DECL(op, ...) OPGEN_TPL_TEXT(OpgenDeclared[__VA_ARGS__])
#define ASCENDC_TPL_SEL(...) OPGEN_TPL_TEXT(OpgenSelected[__VA_ARGS__])
#define ASCENDC_TPL_ARGS_SEL(...) [__VA_ARGS__]
#define ASCENDC_TPL_DTYPE_DECL(name, ...) [ "number", #name, __VA_ARGS__ ]
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) [ "type", #name, __VA_ARGS__ ]
#define ASCENDC_TPL_FORMAT_DECL(name, ...) [ "format", #name, __VA_ARGS__ ]
#define ASCENDC_TPL_UINT_DECL(name, ...) [ "uint", #name, __VA_ARGS__ ]
#define ASCENDC_TPL_BOOL_DECL(name, ...) [ "bool", #name, __VA_ARGS__ ]
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) [ "kernel", #name, __VA_ARGS__ ]
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_UINT_SEL ASCENDC_TPL_UINT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) [ "kernel", "", __VA_ARGS__ ]
#define ASCENDC_TPL_TILING_STRUCT_SEL(name, ...) [ "struct", #name ]
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) [ "other", "" ]

#else

#include <algorithm>
#include <cstdio>
#include <vector>

namespace AscendC {
} // namespace AscendC

constexpr uint64_t INVALID_TILING_KEY = ~uint64_t{0};

namespace opgen_model {

struct TemplateParameter {
    const char* name;
    unsigned bits;
    std::vector<uint64_t> listing; // of a UINT, which goes into the key as its place among these values
};

// A listing is its form, then the values of a list; or else a number of ranges, their ends, and any single values.
inline std::vector<uint64_t> Listed(const std::vector<uint64_t>& listing)
{
    std::vector<uint64_t> values;
    size_t next = listing.at(0) == ASCENDC_TPL_UI_LIST ? 1 : 2;
    for (uint64_t ranges = next == 1 ? 0 : listing.at(1); ranges > 0; --ranges, next += 2) {
        for (uint64_t value = listing.at(next); value <= listing.at(next + 1); ++value) {
            values.push_back(value);
        }
    }
    if (listing[0] != ASCENDC_TPL_UI_RANGE) {
        values.insert(values.end(), listing.begin() + next, listing.end());
    }
    return values;
}

template <typename... Arguments>
uint64_t PackTilingKey(const std::vector<TemplateParameter>& parameters, Arguments... arguments)
{
    const uint64_t given[] = {static_cast<uint64_t>(arguments)...};
    uint64_t key = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < parameters.size() && i < sizeof...(arguments) && shift < 64; shift += parameters[i++].bits) {
        uint64_t code = given[i];
        if (!parameters[i].listing.empty()) {
            const std::vector<uint64_t> values = Listed(parameters[i].listing);
            code = std::find(values.begin(), values.end(), given[i]) - values.begin();
            if (code == values.size()) {
                std::printf(
                    "%s is not declared to take %llu\n", parameters[i].name, static_cast<unsigned long long>(given[i]));
                return INVALID_TILING_KEY;
            }
        }
        key |= code << shift;
    }
    return key;
}

} // namespace opgen_model

#define ASCENDC_TPL_ARGS_DECL(op, ...) \
    static const std::vector<::opgen_model::TemplateParameter> opgenTemplateParameters = {__VA_ARGS__}
#define OPGEN_TPL_PARAMETER(name, bits, ...) (::opgen_model::TemplateParameter{name, bits, {__VA_ARGS__}})
#define ASCENDC_TPL_DTYPE_DECL(name, ...) OPGEN_TPL_PARAMETER(#name, 8, )
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_BOOL_DECL(name, ...) OPGEN_TPL_PARAMETER(#name, 1, )
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) OPGEN_TPL_PARAMETER(#name, bits, __VA_ARGS__)
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ::opgen_model::PackTilingKey(opgenTemplateParameters, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
