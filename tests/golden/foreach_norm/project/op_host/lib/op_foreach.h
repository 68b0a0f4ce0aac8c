// For operators that apply one formula to each member of their lists.
#ifndef OP_FOREACH_H
#define OP_FOREACH_H

#include "list_counts.h"
#include "op_lists.h"

namespace op_utils {

template <typename Context, typename Function>
ge::graphStatus ForEachMember(const char* op, Context* context, size_t members, Function function)
{
    for (size_t member = 0; member < members; ++member) {
        if (function(context, member) != ge::GRAPH_SUCCESS) {
            return RefuseMember(op, member);
        }
    }
    return members > 0 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

} // namespace op_utils

#endif // OP_FOREACH_H
