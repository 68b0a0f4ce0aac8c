#include "graph/operator_reg.h"

namespace ge {
REG_OP(ScaleShift)
    .INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT}))
    .INPUT(shift, TensorType({DT_FLOAT16, DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT}))
    .ATTR(scale, Float, 1.0f)
    .OP_END_FACTORY_REG(ScaleShift)
}  // namespace ge
