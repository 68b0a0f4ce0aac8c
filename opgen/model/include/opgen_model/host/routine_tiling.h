// What the tiling functions of the library routines share. Each fills a plain struct, and assigns it to either kind.
#pragma once

#include "graph/tensor.h"
#include "kernel_tiling/kernel_tiling.h"
#include "opgen_model/routine_types.h"
#include "opgen_model/scratch_sizes.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

#define OPGEN_HOST_FIELD(Type, name) TILING_DATA_FIELD_DEF(Type, name);
#define OPGEN_SET_FIELD(Type, name) to.set_##name(from.name);
#define OPGEN_HOST_STRUCT(Name, FIELDS) \
    namespace optiling { \
    BEGIN_TILING_DATA_DEF(Name) \
    FIELDS(OPGEN_HOST_FIELD) \
    END_TILING_DATA_DEF; \
    } \
    namespace opgen_model { \
    inline void Assign(AscendC::tiling::Name& to, const AscendC::tiling::Name& from) { to = from; } \
    inline void Assign(optiling::Name& to, const AscendC::tiling::Name& from) { FIELDS(OPGEN_SET_FIELD) } \
    }
OPGEN_ROUTINE_TILINGS(OPGEN_HOST_STRUCT)
#undef OPGEN_HOST_STRUCT
#undef OPGEN_SET_FIELD
#undef OPGEN_HOST_FIELD

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
} // namespace AscendC

namespace opgen_model {

inline void Report(sizes::Span span, uint32_t& most, uint32_t& least)
{
    most = span.most;
    least = span.least;
}

// A shape as rows along its last dim.
inline int64_t ColumnsOf(const ge::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }
inline int64_t RowsOf(const ge::Shape& shape) { return sizes::Quotient(shape.GetShapeSize(), ColumnsOf(shape)); }

} // namespace opgen_model
