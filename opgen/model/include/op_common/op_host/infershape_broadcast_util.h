#pragma once

#include "opgen_model/host/contexts.h"

namespace opgen_model {
namespace helpers {
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);
} // namespace helpers
} // namespace opgen_model

namespace Ops {
namespace Base {
using opgen_model::helpers::BroadcastShape;
using opgen_model::helpers::InferShape4Broadcast;
} // namespace Base
} // namespace Ops
