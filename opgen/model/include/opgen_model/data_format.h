// The formats that both kernels and tiling functions name.
#pragma once

#include <stdint.h>

namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
} // namespace AscendC
