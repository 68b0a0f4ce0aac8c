// Element types: their sizes, their names, and moving lanes between memory and a type to compute in.
#pragma once

#include <string>

#include "opgen_model/kernel/abi.h"

namespace opgen_model {

int64_t SizeOf(Type type); // 1 for I4, of which a byte holds two
inline int64_t BitsOf(Type type) { return type == Type::I4 ? 4 : 8 * SizeOf(type); }
const char* Name(Type type);
const char* Name(Rounding rounding);
Type ParseType(const std::string& name);
Rounding ParseRounding(const std::string& name);
inline bool IsFloat(Type type) { return type == Type::F16 || type == Type::BF16 || type == Type::F32; }

// Float types compute in float, and storing rounds to the element type. Integers wrap when stored.
void Load(float* lanes, const void* memory, Type type, int64_t count);
void Load(int64_t* lanes, const void* memory, Type type, int64_t count);
void Store(void* memory, const float* lanes, Type type, int64_t count);
void Store(void* memory, const int64_t* lanes, Type type, int64_t count);
float RoundTo(Type type, float value);
void ConvertLanes(void* dst, Type to, const void* src, Type from, Rounding rounding, int64_t count);

extern bool saturateHalf; // overflow gives the largest half, and NaN gives 0

// Unlike fmax and std::max, these pass NaN on and put -0 below +0.
inline float Larger(float a, float b) { return a != a || a > b || (a == b && !__builtin_signbit(a)) ? a : b; }
inline float Smaller(float a, float b) { return a != a || a < b || (a == b && __builtin_signbit(a)) ? a : b; }

} // namespace opgen_model
