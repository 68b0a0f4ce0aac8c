// The scalar unit's conversions, and the registers that it sets for copies.
#include <cstring>

#include "../kernel/machine.h"
#include "../kernel/numbers.h"

namespace opgen_model::memory {

void CastScalar(Call call, void* result, Type type, float value, Rounding rounding)
{
    RequireModelled(call, type, {Type::F16, Type::I32});
    const bool toWhole = rounding >= Rounding::RINT && rounding <= Rounding::ROUND;
    if (type == Type::F16 ? rounding != Rounding::ODD : !toWhole) {
        Fault(
            "unsupported", call.site, Format("%s to %s has no %s, and gives 0", call.api, Name(type), Name(rounding)));
    }
    ConvertLanes(result, type, &value, Type::F32, rounding, 1);
}

void SetPadding(const void* value, int bytes)
{
    core->padSet = true;
    core->padValue = 0;
    std::memcpy(&core->padValue, value, bytes);
}

void SetAtomicElement(Call call, Type type)
{
    RequireModelled(call, type, {Type::I8, Type::I16, Type::I32, Type::F16, Type::BF16, Type::F32});
    core->atomicType = type;
}

} // namespace opgen_model::memory
