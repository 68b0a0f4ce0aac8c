#include "numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace opgen_model {

bool saturateHalf = false;

namespace {

const char* const TYPE_NAMES[] = {"int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",
    "uint64_t", "half", "bfloat16_t", "float", "double", "bool", "int4b_t"};
const char* const ROUNDING_NAMES[] = {
    "CAST_NONE", "CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};
constexpr float HALF_MAX = 65504.0f;

template <typename To, typename From>
To BitCast(From from)
{
    To to;
    std::memcpy(&to, &from, sizeof(to));
    return to;
}

uint16_t HalfFromFloat(float value)
{
    const uint32_t bits = BitCast<uint32_t>(value);
    const uint32_t sign = (bits >> 16) & 0x8000;
    const uint32_t magnitude = bits & 0x7FFFFFFF;
    if (magnitude >= 0x47800000) { // 65536 and beyond
        return sign | (magnitude > 0x7F800000 ? 0x7E00 : 0x7C00);
    }
    if (magnitude < 0x38800000) { // below 2^-14: adding 0.5 rounds to a multiple of 2^-24, the subnormal step
        return sign | (BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5f) - 0x3F000000);
    }
    return sign | ((magnitude - 0x38000000 + 0xFFF + ((magnitude >> 13) & 1)) >> 13);
}

long double RoundWhole(long double value, Rounding rounding)
{
    switch (rounding) {
        case Rounding::FLOOR: return std::floor(value);
        case Rounding::CEIL: return std::ceil(value);
        case Rounding::ROUND: return std::round(value);
        case Rounding::TRUNC: return std::trunc(value);
        case Rounding::ODD: {
            const long double low = std::floor(value);
            return low == value || std::fmod(low, 2.0L) != 0 ? low : low + 1;
        }
        default: return std::rint(value);
    }
}

float RoundToFormat(long double value, Type type, Rounding rounding)
{
    if (!std::isfinite(value) || value == 0) {
        return static_cast<float>(value);
    }
    const int digits = type == Type::F16 ? 11 : type == Type::BF16 ? 8 : 24;
    const int largestExponent = type == Type::F16 ? 15 : 127;
    const int step = std::max(std::ilogb(value), 1 - largestExponent) - (digits - 1);
    const long double rounded = std::ldexp(RoundWhole(std::ldexp(value, -step), rounding), step);
    const long double largest = std::ldexp(2.0L - std::ldexp(1.0L, 1 - digits), largestExponent);
    if (std::fabs(rounded) <= largest) {
        return static_cast<float>(std::copysign(rounded, value));
    }
    const bool towardZero = rounding == Rounding::TRUNC || rounding == Rounding::ODD ||
        rounding == (value > 0 ? Rounding::FLOOR : Rounding::CEIL);
    return static_cast<float>(std::copysign(towardZero ? largest : HUGE_VALL, value));
}

int64_t Saturate(long double value, Type type)
{
    const bool isSigned = static_cast<int>(type) % 2 == 0;
    const uint64_t span = ~uint64_t{0} >> (64 - 8 * SizeOf(type));
    const int64_t most = static_cast<int64_t>(isSigned || SizeOf(type) == 8 ? span >> 1 : span);
    const int64_t least = isSigned ? -most - 1 : 0;
    return value != value ? 0 : value >= most ? most : value <= least ? least : static_cast<int64_t>(value);
}

template <typename Element, typename Lane, typename Function>
void LoadAs(Lane* lanes, const void* memory, int64_t count, Function convert)
{
    for (int64_t i = 0; i < count; ++i) {
        Element element;
        std::memcpy(&element, static_cast<const uint8_t*>(memory) + i * sizeof(Element), sizeof(Element));
        lanes[i] = convert(element);
    }
}

template <typename Element, typename Lane, typename Function>
void StoreAs(void* memory, const Lane* lanes, int64_t count, Function convert)
{
    for (int64_t i = 0; i < count; ++i) {
        const Element element = static_cast<Element>(convert(lanes[i]));
        std::memcpy(static_cast<uint8_t*>(memory) + i * sizeof(Element), &element, sizeof(Element));
    }
}

constexpr auto Same = [](auto value) { return value; };

} // namespace

int64_t SizeOf(Type type)
{
    static const int64_t SIZES[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 1, 1};
    return SIZES[static_cast<int>(type)];
}

const char* Name(Type type) { return TYPE_NAMES[static_cast<int>(type)]; }
const char* Name(Rounding rounding) { return ROUNDING_NAMES[static_cast<int>(rounding)]; }

Type ParseType(const std::string& name)
{
    return static_cast<Type>(std::find(std::begin(TYPE_NAMES), std::end(TYPE_NAMES), name) - TYPE_NAMES);
}

Rounding ParseRounding(const std::string& name)
{
    return static_cast<Rounding>(
        std::find(std::begin(ROUNDING_NAMES), std::end(ROUNDING_NAMES), name) - ROUNDING_NAMES);
}

uint16_t ToHalfBits(double value) { return HalfFromFloat(RoundToFormat(value, Type::F16, Rounding::RINT)); }

float FromHalfBits(uint16_t bits)
{
    const uint32_t sign = static_cast<uint32_t>(bits & 0x8000) << 16;
    const uint32_t magnitude = bits & 0x7FFF;
    if (magnitude < 0x400) {
        return BitCast<float>(sign | BitCast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f));
    }
    return BitCast<float>(sign | ((magnitude << 13) + (magnitude >= 0x7C00 ? 0x70000000 : 0x38000000)));
}

uint16_t ToBfloatBits(float value)
{
    const uint32_t bits = BitCast<uint32_t>(value);
    return value != value ? 0x7FC0 : static_cast<uint16_t>((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}

void Load(float* lanes, const void* memory, Type type, int64_t count)
{
    if (type == Type::F16) {
        LoadAs<uint16_t>(lanes, memory, count, [](uint16_t bits) { return FromHalfBits(bits); });
    } else if (type == Type::BF16) {
        LoadAs<uint16_t>(lanes, memory, count, [](uint32_t bits) { return BitCast<float>(bits << 16); });
    } else {
        std::memcpy(lanes, memory, count * sizeof(float));
    }
}

void Store(void* memory, const float* lanes, Type type, int64_t count)
{
    if (type == Type::F16 && saturateHalf) {
        StoreAs<uint16_t>(memory, lanes, count,
            [](float value) { return HalfFromFloat(value != value ? 0.0f : std::clamp(value, -HALF_MAX, HALF_MAX)); });
    } else if (type == Type::F16) {
        StoreAs<uint16_t>(memory, lanes, count, [](float value) { return HalfFromFloat(value); });
    } else if (type == Type::BF16) {
        StoreAs<uint16_t>(memory, lanes, count, [](float value) { return ToBfloatBits(value); });
    } else {
        std::memcpy(memory, lanes, count * sizeof(float));
    }
}

void Load(int64_t* lanes, const void* memory, Type type, int64_t count)
{
    switch (type) {
        case Type::I8: return LoadAs<int8_t>(lanes, memory, count, Same);
        case Type::U8:
        case Type::BOOL: return LoadAs<uint8_t>(lanes, memory, count, Same);
        case Type::I16: return LoadAs<int16_t>(lanes, memory, count, Same);
        case Type::U16: return LoadAs<uint16_t>(lanes, memory, count, Same);
        case Type::I32: return LoadAs<int32_t>(lanes, memory, count, Same);
        case Type::U32: return LoadAs<uint32_t>(lanes, memory, count, Same);
        default: return LoadAs<int64_t>(lanes, memory, count, Same);
    }
}

void Store(void* memory, const int64_t* lanes, Type type, int64_t count)
{
    switch (SizeOf(type)) {
        case 1: return StoreAs<uint8_t>(memory, lanes, count, Same);
        case 2: return StoreAs<uint16_t>(memory, lanes, count, Same);
        case 4: return StoreAs<uint32_t>(memory, lanes, count, Same);
        default: return StoreAs<int64_t>(memory, lanes, count, Same);
    }
}

float RoundTo(Type type, float value)
{
    if (type != Type::F32) {
        uint16_t element;
        Store(&element, &value, type, 1);
        Load(&value, &element, type, 1);
    }
    return value;
}

void ConvertLanes(void* dst, Type to, const void* src, Type from, Rounding rounding, int64_t count)
{
    constexpr int64_t CHUNK = 256;
    float reals[CHUNK];
    int64_t wholes[CHUNK];
    const bool nearest = rounding == Rounding::NONE || rounding == Rounding::RINT;
    for (int64_t done = 0; done < count; done += CHUNK) {
        const int64_t n = std::min(CHUNK, count - done);
        const void* in = static_cast<const uint8_t*>(src) + done * SizeOf(from);
        void* out = static_cast<uint8_t*>(dst) + done * SizeOf(to);
        IsFloat(from) ? Load(reals, in, from, n) : Load(wholes, in, from, n);
        const auto value = [&](int64_t i) -> long double {
            return IsFloat(from) ? static_cast<long double>(reals[i]) : static_cast<long double>(wholes[i]);
        };
        if (!IsFloat(to)) {
            for (int64_t i = 0; i < n; ++i) {
                wholes[i] = Saturate(RoundWhole(value(i), rounding), to);
            }
            Store(out, wholes, to, n);
            continue;
        }
        if (from == to) { // rounds to a whole number, and -0 becomes +0
            for (int64_t i = 0; i < n; ++i) {
                reals[i] = static_cast<float>(RoundWhole(value(i), rounding)) + 0.0f;
            }
        } else if (nearest && !IsFloat(from) && (to == Type::F32 || SizeOf(from) < 4)) {
            std::copy(wholes, wholes + n, reals);
        } else if (!nearest || !IsFloat(from)) {
            for (int64_t i = 0; i < n; ++i) {
                reals[i] = RoundToFormat(value(i), to, rounding);
            }
        }
        Store(out, reals, to, n);
    }
}

} // namespace opgen_model
