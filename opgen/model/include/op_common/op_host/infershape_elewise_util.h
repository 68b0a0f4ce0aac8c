#pragma once

#include "opgen_model/host/contexts.h"

namespace opgen_model {
namespace helpers {
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
} // namespace helpers
} // namespace opgen_model

namespace Ops {
namespace Base {
using opgen_model::helpers::InferShape4Elewise;
} // namespace Base
} // namespace Ops
