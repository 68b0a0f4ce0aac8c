#pragma once

#include "register/op_impl_registry.h"

namespace Ops {
namespace Base {

// Whether the chip's vector unit works on registers.
inline bool IsRegbaseSocVersion(const gert::TilingParseContext* context)
{
    return static_cast<NpuArch>(context->GetPlatformInfo()->arch) == NpuArch::DAV_3510;
}

inline bool IsRegbaseSocVersion(const gert::TilingContext* context)
{
    return static_cast<NpuArch>(context->GetPlatformInfo()->arch) == NpuArch::DAV_3510;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape single = {1};
    return shape.IsScalar() ? single : shape;
}

} // namespace Base
} // namespace Ops
