// What the host and the kernel agree on where a formula applies to each member of some lists.
#ifndef FOREACH_H
#define FOREACH_H

#include <cstdint>

constexpr uint32_t MAX_MEMBERS = 256; // the tiling data has an entry for each, and lies on the kernel's stack

// For a formula that reduces.
constexpr uint16_t ALL_CORES = UINT16_MAX; // as the owner of a member
constexpr uint32_t RESULT_LENGTH = 128; // of a buffer that holds a member's one result

#endif // FOREACH_H
