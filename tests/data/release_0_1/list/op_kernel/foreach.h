// What the host and the kernel agree on where a formula applies to each member of some lists.
#ifndef FOREACH_H
#define FOREACH_H

#include <cstdint>

constexpr uint32_t MAX_MEMBERS = 256; // the tiling data has an entry for each, and lies on the kernel's stack

#endif // FOREACH_H
