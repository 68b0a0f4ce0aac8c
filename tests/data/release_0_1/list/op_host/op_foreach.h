// For operators that apply one formula to each member of their lists.
#ifndef OP_FOREACH_H
#define OP_FOREACH_H

#include <initializer_list>

#include "exe_graph/runtime/tiling_context.h"
#include "op_outputs.h"

namespace op_utils {

inline size_t CountInputs(const gert::ExtendedKernelContext* context, size_t position)
{
    const gert::AnchorInstanceInfo* info = context->GetIrInputInstanceInfo(position);
    return info == nullptr ? 0 : info->GetInstanceNum();
}

struct NamedCount {
    const char* name;
    size_t members;
};

// The number of members that all these lists have. Gives 0 after a refusal.
inline size_t CommonCount(const char* op, std::initializer_list<NamedCount> lists)
{
    const NamedCount& first = *lists.begin();
    for (const NamedCount& list : lists) {
        if (list.members != first.members) {
            const std::string ours = std::string(first.name) + " has " + std::to_string(first.members) + " members";
            Refuse(op,
                "the lists differ in length: " + ours + " and " + list.name + " " + std::to_string(list.members));
            return 0;
        }
    }
    if (first.members == 0) {
        Refuse(op, "the lists are empty");
    }
    return first.members;
}

template <typename Context, typename Function>
ge::graphStatus ForEachMember(const char* op, Context* context, size_t members, Function function)
{
    for (size_t member = 0; member < members; ++member) {
        if (function(context, member) != ge::GRAPH_SUCCESS) {
            return Refuse(op, "that is in member " + std::to_string(member) + " of the lists");
        }
    }
    return members > 0 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

} // namespace op_utils

#endif // OP_FOREACH_H
