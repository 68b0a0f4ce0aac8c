// The arguments of shape rules, from a literal, an attribute or a constant input.
#ifndef SHAPE_ARGUMENTS_H
#define SHAPE_ARGUMENTS_H

#include "axes.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "shape_unknown.h"

namespace op_utils {

inline bool BoolAttr(const gert::ExtendedKernelContext* context, size_t position)
{
    const bool* value = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetBool(position);
    return value != nullptr && *value;
}

inline Ints IntAttr(const gert::ExtendedKernelContext* context, size_t position)
{
    return context->GetAttrs() == nullptr ? UnknownInts() : Ints(context->GetAttrs()->GetInt(position), 1);
}

inline Ints ListAttr(const gert::ExtendedKernelContext* context, size_t position)
{
    const auto* list = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetListInt(position);
    return list == nullptr ? UnknownInts() : Ints(list->GetData(), list->GetSize());
}

inline Ints ValueOf(const gert::Tensor* tensor)
{
    if (tensor == nullptr || tensor->GetShapeSize() < 0) {
        return UnknownInts();
    }
    const size_t count = static_cast<size_t>(tensor->GetShapeSize());
    if (count == 0) {
        return Ints({}); // an empty tensor may have no address
    }
    if (tensor->GetDataType() == ge::DT_INT32) {
        return Ints(tensor->GetData<int32_t>(), count);
    }
    return tensor->GetDataType() == ge::DT_INT64 ? Ints(tensor->GetData<int64_t>(), count) : UnknownInts();
}

template <typename Context>
Ints ConstantInput(const Context* context, size_t position)
{
    return ValueOf(context->GetRequiredInputTensor(position));
}

inline Ints ConstantInput(const gert::InferShapeRangeContext* context, size_t position)
{
    const gert::TensorRange* range = context->GetRequiredInputTensorRange(position);
    return ValueOf(range == nullptr ? nullptr : range->GetMax());
}

} // namespace op_utils

#endif // SHAPE_ARGUMENTS_H
