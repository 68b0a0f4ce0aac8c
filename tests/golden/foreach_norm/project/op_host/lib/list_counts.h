// Lists whose members go together must be equally long.
#ifndef LIST_COUNTS_H
#define LIST_COUNTS_H

#include <initializer_list>

#include "tiling_utils.h"

namespace op_utils {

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

// Follows the refusal of one member.
inline ge::graphStatus RefuseMember(const char* op, size_t member)
{
    return Refuse(op, "that is in member " + std::to_string(member) + " of the lists");
}

} // namespace op_utils

#endif // LIST_COUNTS_H
