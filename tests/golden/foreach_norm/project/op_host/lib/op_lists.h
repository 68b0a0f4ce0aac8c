// Reads tensor lists from a context.
#ifndef OP_LISTS_H
#define OP_LISTS_H

#include "exe_graph/runtime/tiling_context.h"
#include "op_outputs.h"

namespace op_utils {

inline size_t CountInputs(const gert::ExtendedKernelContext* context, size_t position)
{
    const gert::AnchorInstanceInfo* info = context->GetIrInputInstanceInfo(position);
    return info == nullptr ? 0 : info->GetInstanceNum();
}

// A member that is missing counts as one of unknown size, which tiling refuses.
inline Dims MemberDims(const gert::StorageShape* member)
{
    return member == nullptr ? Dims{UNKNOWN_SIZE} : DimsOf(member->GetStorageShape());
}

inline std::vector<Dims> InputListDims(const gert::TilingContext* context, size_t position)
{
    std::vector<Dims> list(CountInputs(context, position));
    for (size_t i = 0; i < list.size(); ++i) {
        list[i] = MemberDims(context->GetDynamicInputShape(position, i));
    }
    return list;
}

inline std::vector<Dims> OutputListDims(const gert::TilingContext* context, size_t position)
{
    std::vector<Dims> list(CountOutputs(context, position));
    for (size_t i = 0; i < list.size(); ++i) {
        list[i] = MemberDims(context->GetOutputShape(FirstOutput(context, position) + i));
    }
    return list;
}

} // namespace op_utils

#endif // OP_LISTS_H
