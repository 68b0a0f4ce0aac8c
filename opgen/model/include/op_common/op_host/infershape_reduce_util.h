#pragma once

#include "op_common/log/log.h"
#include "op_common/op_host/util/shape_util.h"
#include "opgen_model/host/contexts.h"

namespace opgen_model {
namespace helpers {
ge::graphStatus Reduced(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keep, gert::Shape* result);
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);
} // namespace helpers
} // namespace opgen_model

namespace Ops {
namespace Base {

using opgen_model::helpers::InferShape4Reduce;

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return opgen_model::helpers::Reduced(*shape, std::vector<int64_t>(axes, axes + count), true, result);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return opgen_model::helpers::Reduced(*shape, std::vector<int64_t>(axes, axes + count), false, result);
}

template <typename T>
ge::graphStatus ReduceDims(
    const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keep, gert::Shape* result)
{
    return (keep ? ReduceDimsWithKeepDims<T> : ReduceDimsWithoutKeepDims<T>)(shape, axes->GetData<T>(), count, result);
}

} // namespace Base
} // namespace Ops
