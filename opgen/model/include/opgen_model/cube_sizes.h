// What kernels and hosts both know of the cube unit.
#pragma once

#include <stdint.h>

namespace AscendC {

constexpr int32_t BLOCK_CUBE = 16;

} // namespace AscendC
