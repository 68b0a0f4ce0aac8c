#pragma once

#include "register/op_def.h"

namespace opgen_model {
bool RegisterOperator(ops::OpDef* (*create)());
}

// A second argument, the class of compile-time information, is not used.
#define OP_ADD(...) OPGEN_ADD_FIRST(__VA_ARGS__, unused)
#define OPGEN_ADD_FIRST(Type, ...) \
    static const bool opgenRegistered##Type = \
        ::opgen_model::RegisterOperator([]() -> ::ops::OpDef* { return new Type(#Type); })
