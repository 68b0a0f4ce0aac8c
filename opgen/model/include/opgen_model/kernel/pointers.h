// Lets a kernel take the address of a call, which the model's own forms prevent with their extra parameter.
#pragma once

#include "tensor.h"

// Only a pointer's type can supply `Result`, so no ordinary call picks this form, and each keeps its line.
#define OPGEN_POINTER_FORM(Name) \
    template <typename T, auto... options, typename Result, typename... Rest> \
    Result Name(const LocalTensor<T>& dst, Rest... rest) \
    { \
        Name<T, options...>(dst, rest..., opgen_model::Site{"a pointer to " #Name, 0}); \
    }
