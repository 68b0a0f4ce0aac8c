#pragma once

#include "register/op_def.h"

namespace opgen_model {
bool RegisterOperator(ops::OpDef* (*create)());
}

#define OP_ADD(Type, ...) \
    static const bool opgenRegistered##Type = \
        ::opgen_model::RegisterOperator([]() -> ::ops::OpDef* { return new Type(#Type); })
