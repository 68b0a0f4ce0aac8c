// What the compiler's intrinsics call in the runtime, beside the vector calls themselves.
#pragma once

#include "abi.h"

namespace opgen_model::intrinsics {

Local PlaceAt(uint64_t address, Site site); // in UB
inline Local At(const void* pointer, Site site) { return PlaceAt(reinterpret_cast<uint64_t>(pointer), site); }
void CopyIn(Call call, const void* dst, const void* src, Type type, Transfer transfer);
void CopyOut(Call call, const void* dst, const void* src, Type type, Transfer transfer);
// There are eight registers of eight addresses. A list of 16 takes two of them, from `number` on.
uint64_t* AddressRegister(int number, int count, Site site);
void SetAtomicFold(Fold fold);
void SetAtomicType(Type type, Site site);
// GatherMask, by the mask register and its mode, which it leaves alone.
void Compact(Call call, Local dst, Operand src, int64_t pattern, Operand bits, int64_t repeat);

} // namespace opgen_model::intrinsics
