// The tiling structs of the library routines, as a kernel sees them.
#pragma once

#include <stdint.h>

#include "opgen_model/cube_tiling.h"
#include "opgen_model/routine_tilings.h"

#define OPGEN_PLAIN_FIELD(Type, name) Type name = 0;
#define OPGEN_PLAIN_STRUCT(Name, FIELDS) \
    namespace AscendC { \
    namespace tiling { \
    struct Name { \
        FIELDS(OPGEN_PLAIN_FIELD) \
    }; \
    } \
    } \
    using AscendC::tiling::Name;
OPGEN_ROUTINE_TILINGS(OPGEN_PLAIN_STRUCT)
#undef OPGEN_PLAIN_STRUCT
#undef OPGEN_PLAIN_FIELD
