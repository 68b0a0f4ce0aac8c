// What a repository's template for a new operator takes from that repository's shared headers.
#pragma once

#include "op_common/log/log.h"
#include "op_common/op_host/tiling_base_util.h"

#define OPGEN_REPOSITORY(Name) \
    namespace Name { \
    namespace OpTiling { \
    using Base::EnsureNotScalar; \
    using Base::IsRegbaseSocVersion; \
    } \
    }

namespace Ops {
OPGEN_REPOSITORY(Math)
OPGEN_REPOSITORY(NN)
OPGEN_REPOSITORY(Cv)
OPGEN_REPOSITORY(Transformer)
} // namespace Ops

#undef OPGEN_REPOSITORY
