// Reads the value of an integer input that the host depends on.
#pragma once

#include "op_common/log/log.h"
#include "opgen_model/host/contexts.h"

namespace Ops {
namespace Base {

using namespace ge; // as the toolkit's header does, and operators lean on that

template <typename Stored, typename T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value)
{
    if (tensor->GetAddr() == nullptr || tensor->GetSize() == 0) {
        return false;
    }
    value = static_cast<T>(*tensor->GetData<Stored>());
    return true;
}

template <typename Stored>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    if (tensor->GetAddr() == nullptr) {
        return false;
    }
    shape.SetScalar();
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) {
        shape.AppendDim(tensor->GetData<Stored>()[i]);
    }
    return true;
}

#define OPGEN_READ_AS_STORED(Read, result) \
    const gert::Tensor* tensor = context->GetInputTensor(index); \
    const ge::DataType type = tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType(); \
    return (type == ge::DT_INT32 && Read<int32_t>(tensor, result)) || \
        (type == ge::DT_INT64 && Read<int64_t>(tensor, result)) || \
        (type == ge::DT_UINT32 && Read<uint32_t>(tensor, result)) || \
        (type == ge::DT_UINT64 && Read<uint64_t>(tensor, result))

template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t index, T& value)
{
    OPGEN_READ_AS_STORED(GetValueToInteger, value);
}

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape)
{
    OPGEN_READ_AS_STORED(GetValueToShape, shape);
}
#undef OPGEN_READ_AS_STORED

} // namespace Base
} // namespace Ops
