// Lane-by-lane arithmetic and conversion.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "lanes.h"

namespace opgen_model {

namespace {

constexpr int64_t CHUNK = 256;

// Reciprocal and Rsqrt are estimates on the chip. This table, of 9 significant bits for each value of the operand's
// first `bits` bits after the point, gives every sample value in the manual.
template <typename Function>
float Estimate(float x, int bits, Function function)
{
    if (!std::isnormal(x)) {
        return function(x);
    }
    int exponent;
    const float steps = static_cast<float>(2 << bits);
    const float middle = (std::floor(std::frexp(std::fabs(x), &exponent) * steps) + 0.5f) / steps;
    const float fraction = std::frexp(function(std::copysign(std::ldexp(middle, exponent), x)), &exponent);
    return std::ldexp(std::round(fraction * 512) / 512, exponent);
}

// The library's tanh, which cancels near 0 as the real one does.
float LibraryTanh(float x)
{
    const float e = std::exp(2.0f * Smaller(Larger(x, -8.8f), 8.8f));
    return (e - 1.0f) / (e + 1.0f);
}

template <typename Lane, typename Function>
void Each(Lane* out, const Lane* a, const Lane* b, int64_t count, Function function)
{
    for (int64_t i = 0; i < count; ++i) {
        out[i] = function(a[i], b[i]);
    }
}

void ApplyExactly(Op op, Type type, float* out, const float* a, const float* b, int64_t n)
{
#define OPGEN_CASE(name, expression) \
    case Op::name: \
        return Each(out, a, b, n, []([[maybe_unused]] float x, [[maybe_unused]] float y) { return expression; })
    switch (op) {
        OPGEN_CASE(ADD, x + y);
        OPGEN_CASE(SUB, x - y);
        OPGEN_CASE(MUL, x * y);
        OPGEN_CASE(DIV, x / y);
        OPGEN_CASE(MAX, Larger(x, y));
        OPGEN_CASE(MIN, Smaller(x, y));
        OPGEN_CASE(ABS, std::fabs(x));
        OPGEN_CASE(RELU, x <= 0.0f ? 0.0f : x);
        OPGEN_CASE(LEAKY_RELU, x >= 0.0f ? x : x * y);
        OPGEN_CASE(EXP, std::exp(x));
        OPGEN_CASE(LN, std::log(x));
        OPGEN_CASE(SQRT, std::sqrt(x));
        OPGEN_CASE(RSQRT, Estimate(x, 7, [](float v) { return 1.0f / std::sqrt(v); }));
        OPGEN_CASE(RECIPROCAL, Estimate(x, 8, [](float v) { return 1.0f / v; }));
        OPGEN_CASE(TANH, LibraryTanh(x));
        OPGEN_CASE(ERF, std::erf(x));
        OPGEN_CASE(SIN, std::sin(x));
        OPGEN_CASE(COS, std::cos(x));
        OPGEN_CASE(SIGMOID, 1.0f / (1.0f + std::exp(-x)));
        OPGEN_CASE(GELU, x / (1.0f + std::exp(-1.5957691f * (x + 0.044715f * x * x * x))));
        OPGEN_CASE(POWER, std::pow(x, y));
        OPGEN_CASE(SCALAR_TO_POWER, std::pow(y, x));
        OPGEN_CASE(FMOD, std::fmod(x, y));
        OPGEN_CASE(TAN, std::tan(x));
        OPGEN_CASE(ASIN, std::asin(x));
        OPGEN_CASE(ACOS, std::acos(x));
        OPGEN_CASE(ATAN, std::atan(x));
        OPGEN_CASE(SINH, std::sinh(x));
        OPGEN_CASE(COSH, std::cosh(x));
        OPGEN_CASE(ASINH, std::asinh(x));
        OPGEN_CASE(ACOSH, std::acosh(x));
        OPGEN_CASE(ATANH, std::atanh(x));
        OPGEN_CASE(ERFC, std::erfc(x));
        OPGEN_CASE(LOG2, std::log2(x));
        OPGEN_CASE(LOG10, std::log10(x));
        OPGEN_CASE(FLOOR, std::floor(x));
        OPGEN_CASE(CEIL, std::ceil(x));
        OPGEN_CASE(TRUNC, std::trunc(x));
        OPGEN_CASE(ROUND, std::nearbyint(x));
        OPGEN_CASE(FRAC, x - std::trunc(x));
        OPGEN_CASE(SIGN, static_cast<float>((x > 0.0f) - (x < 0.0f)));
        OPGEN_CASE(SILU, x / (1.0f + std::exp(-x)));
        OPGEN_CASE(SWISH, x / (1.0f + std::exp(-x * y)));
        OPGEN_CASE(FASTER_GELU, x / (1.0f + std::exp(-1.702f * x)));
        OPGEN_CASE(ADD_RELU, Larger(x + y, 0.0f));
        OPGEN_CASE(SUB_RELU, Larger(x - y, 0.0f));
        case Op::SCALE_ADD:
        case Op::SCALE_ADD_RELU:
            for (int64_t i = 0; i < n; ++i) {
                const float sum = RoundTo(type, out[i] * a[i]) + b[i];
                out[i] = op == Op::SCALE_ADD ? sum : Larger(sum, 0.0f);
            }
            return;
        default: // AXPY; `out` holds the destination
            for (int64_t i = 0; i < n; ++i) {
                out[i] += RoundTo(type, a[i] * b[i]);
            }
    }
#undef OPGEN_CASE
}

// One chip's Exp, Ln, Sqrt and Div take a subnormal operand or result for zero.
void Apply(Op op, Type type, float* out, const float* a, const float* b, int64_t n)
{
    static const bool flushes = machine.chip.Has("flushes_subnormals");
    const bool affected =
        op == Op::EXP || op == Op::LN || op == Op::SQRT || op == Op::DIV || op == Op::RSQRT || op == Op::RECIPROCAL;
    if (!flushes || !affected) {
        return ApplyExactly(op, type, out, a, b, n);
    }
    const float least = type == Type::F16 ? 0x1p-14f : 0x1p-126f;
    const auto flush = [least](float value) { return std::fabs(value) < least ? std::copysign(0.0f, value) : value; };
    for (int64_t i = 0; i < n; ++i) {
        const float x = flush(a[i]);
        const float y = flush(b[i]);
        ApplyExactly(op, type, out + i, &x, &y, 1);
        out[i] = flush(out[i]);
    }
}

int64_t WholePower(uint64_t base, int64_t exponent)
{
    if (exponent < 0 && base != 1 && base != ~uint64_t{0}) {
        return 0;
    }
    uint64_t result = 1;
    for (uint64_t bits = exponent; bits != 0; bits >>= 1, base *= base) {
        result *= (bits & 1) != 0 ? base : 1;
    }
    return static_cast<int64_t>(result);
}

void Apply(Op op, Type type, int64_t* out, const int64_t* a, const int64_t* b, int64_t n)
{
    // Shifting a signed lane left keeps its sign bit.
    const int64_t sign = type == Type::I16 ? 0x8000 : type == Type::I32 ? 0x80000000 : 0;
#define OPGEN_CASE(name, expression) \
    case Op::name: \
        return Each(out, a, b, n, \
            [=]([[maybe_unused]] int64_t x, [[maybe_unused]] int64_t y) -> int64_t { return expression; })
    switch (op) {
        OPGEN_CASE(ADD, x + y);
        OPGEN_CASE(SUB, x - y);
        OPGEN_CASE(MUL, x * y);
        OPGEN_CASE(MAX, std::max(x, y));
        OPGEN_CASE(MIN, std::min(x, y));
        OPGEN_CASE(AND, x & y);
        OPGEN_CASE(OR, x | y);
        OPGEN_CASE(NOT, ~x);
        OPGEN_CASE(ABS, x < 0 ? -x : x);
        OPGEN_CASE(RELU, x < 0 ? 0 : x);
        OPGEN_CASE(SHIFT_LEFT, ((static_cast<uint64_t>(x) << y) & ~sign) | (x & sign));
        OPGEN_CASE(SHIFT_RIGHT, x >> y);
        OPGEN_CASE(ROUNDED_SHIFT, (x >> y) + (sign != 0 && y > 0 ? x >> (y - 1) & 1 : 0));
        OPGEN_CASE(ADD_RELU, std::max<int16_t>(x + y, 0));
        OPGEN_CASE(SUB_RELU, std::max<int16_t>(x - y, 0));
        OPGEN_CASE(SCALAR_TO_POWER, WholePower(y, x));
        default: return Each(out, a, b, n, WholePower);
    }
#undef OPGEN_CASE
}

bool ReadsDestination(Op op) { return op == Op::AXPY || op == Op::SCALE_ADD || op == Op::SCALE_ADD_RELU; }

// A place in UB with its element type; the address is negative for a source that is absent or a scalar.
struct Stream {
    int64_t address;
    Type type;
};

// Bit operations keep poison bit by bit, so that packed masks survive them; others lose the whole lane.
void FlowPoison(Op op, Stream dst, Stream a, Stream b, int64_t count)
{
    const int64_t size = SizeOf(dst.type);
    uint8_t shadow[CHUNK * 8];
    std::memset(shadow, KNOWN, count * size);
    for (const Stream source : {a, b, ReadsDestination(op) ? dst : Stream{-1, dst.type}}) {
        if (source.address >= 0 && (op == Op::AND || op == Op::OR || op == Op::NOT || op == Op::COPY)) {
            for (int64_t i = 0; i < count * size; ++i) {
                shadow[i] &= core->shadow[source.address + i];
            }
        } else if (source.address >= 0) {
            Taint(shadow, size, &core->shadow[source.address], SizeOf(source.type), count);
        }
    }
    if ((op == Op::AND || op == Op::OR) && !AllKnown(shadow, count * size)) {
        for (const Stream source : {a, b}) { // a known 0 settles And, and a known 1 settles Or
            for (int64_t i = 0; i < count * size; ++i) {
                shadow[i] |=
                    core->shadow[source.address + i] & (core->ub[source.address + i] ^ (op == Op::AND ? 0xFF : 0));
            }
        }
    }
    std::memcpy(&core->shadow[dst.address], shadow, count * size);
}

// Of integers, x - x and x * 0 are zero whatever x holds. A float may be NaN, but saturation makes that zero too.
bool GivesZero(Op op, Stream a, Stream b, const void* scalar)
{
    if (IsFloat(a.type) && !(a.type == Type::F16 && saturateHalf)) {
        return false;
    }
    const uint64_t zero = 0;
    return op == Op::SUB ? a.address == b.address
                         : op == Op::MUL && scalar != nullptr && std::memcmp(scalar, &zero, SizeOf(a.type)) == 0;
}

template <typename Lane>
void Evaluate(Op op, Stream dst, Stream a, Stream b, const void* scalar, int64_t count)
{
    Lane out[CHUNK], x[CHUNK], y[CHUNK];
    Load(x, &core->ub[a.address], a.type, count);
    if (b.address >= 0) {
        Load(y, &core->ub[b.address], b.type, count);
    } else {
        Lane value = 0;
        if (scalar != nullptr) {
            Load(&value, scalar, a.type, 1);
        }
        std::fill_n(y, count, value);
    }
    if (ReadsDestination(op)) {
        Load(out, &core->ub[dst.address], dst.type, count);
    }
    Apply(op, dst.type, out, x, y, count);
    Store(&core->ub[dst.address], out, dst.type, count);
}

// Calls work(dst, a, b, count) on pieces of at most CHUNK lanes.
template <typename Work>
void ForChunks(const Lanes& lanes, const Operand& dst, const Operand* a, const Operand* b, Work work)
{
    for (const Run& run : lanes.runs) {
        for (int64_t done = 0; done < run.count; done += CHUNK) {
            const auto stream = [&](const Operand* operand) {
                return operand == nullptr
                    ? Stream{-1, dst.type}
                    : Stream{lanes.Address(*operand, run) + done * SizeOf(operand->type), operand->type};
            };
            work(stream(&dst), stream(a), stream(b), std::min(CHUNK, run.count - done));
        }
    }
}

void Execute(const Lanes& lanes, Op op, const Operand& dst, const Operand* a, const Operand* b, const void* scalar)
{
    const int64_t size = SizeOf(dst.type);
    const CoreSaturation saturation;
    ForChunks(lanes, dst, a, b, [&](Stream to, Stream x, Stream y, int64_t count) {
        if (GivesZero(op, x, y, scalar)) {
            std::memset(&core->shadow[to.address], KNOWN, count * size);
        } else {
            FlowPoison(op, to, x, y, count);
        }
        if (op == Op::COPY) {
            std::memmove(&core->ub[to.address], &core->ub[x.address], count * size);
        } else if (op == Op::FILL) {
            std::memcpy(&core->ub[to.address], scalar, size);
            for (int64_t filled = 1; filled < count; filled *= 2) {
                std::memcpy(&core->ub[to.address + filled * size], &core->ub[to.address],
                    std::min(filled, count - filled) * size);
            }
        } else {
            (IsFloat(dst.type) ? Evaluate<float> : Evaluate<int64_t>)(op, to, x, y, scalar, count);
        }
    });
}

void ConvertChunk(Stream to, Stream from, Rounding rounding, int64_t count)
{
    const Registers& registers = VectorRegisters();
    uint8_t* const out = &core->ub[to.address];
    if (!IsFloat(to.type) && !registers.saturatesCasts) {
        int64_t wholes[CHUNK];
        ConvertLanes(wholes, Type::I64, &core->ub[from.address], from.type, rounding, count);
        return Store(out, wholes, to.type, count);
    }
    ConvertLanes(out, to.type, &core->ub[from.address], from.type, rounding, count);
    if (to.type == Type::BF16 && registers.saturatesFloats) {
        constexpr float MOST = 0x1.FEp127f;
        float values[CHUNK];
        Load(values, out, to.type, count);
        std::transform(
            values, values + count, values, [&](float x) { return x != x ? 0.0f : Smaller(Larger(x, -MOST), MOST); });
        Store(out, values, to.type, count);
    }
}

void UseOperands(const Lanes& lanes, Op op, const Operand& dst, const Operand* a, const Operand* b)
{
    const int64_t maxBlockStride = b != nullptr ? UINT8_MAX : UINT16_MAX;
    const int64_t maxRepeatStride = op == Op::COPY ? 4095 : UINT8_MAX;
    for (const Operand* operand : {&dst, a, b}) {
        if (operand != nullptr) {
            lanes.RequireStrides(*operand, operand == &dst, maxBlockStride, maxRepeatStride);
        }
    }
    if (a != nullptr) {
        lanes.Use(b != nullptr ? "first source" : "source", *a, false);
    }
    if (b != nullptr) {
        lanes.Use("second source", *b, false);
    }
    lanes.Use("destination", dst, true);
    if (a != nullptr) {
        lanes.CheckOverlap(dst, *a, false);
    }
    if (b != nullptr) {
        const bool folds = op == Op::ADD || op == Op::SUB || op == Op::MUL || op == Op::MAX || op == Op::MIN ||
            op == Op::ADD_RELU || op == Op::SUB_RELU;
        lanes.CheckOverlap(dst, *b, folds && dst.type != Type::I16 && (dst.repeatStride == 0 || b->repeatStride == 0));
    }
}

} // namespace

void Map(Call call, Op op, Operand dst, const Operand* a, const Operand* b, const void* scalar, Extent extent)
{
    const bool bitwise = (op == Op::AND || op == Op::OR) && extent.form == Extent::COUNT;
    if (bitwise && dst.type != Type::I16 && dst.type != Type::U16 && machine.chip.Has("whole_api") && !core->isCube &&
        !core->asleep) {
        Warn("unsupported", call.site,
            Format("the manual has no %s for %s: its count is taken as one of 16-bit lanes", call.api, Name(dst.type)));
        const Operand x{a->at, Type::U16}, y{b->at, Type::U16};
        return Map(call, op, {dst.at, Type::U16}, &x, &y, nullptr, extent);
    }
    if (Skips(call, dst, extent, {{a, b}, {}, -1, op == Op::COPY})) {
        return;
    }
    BeginVectorCall(call, dst.type);
    if (op == Op::AXPY && a->type != dst.type && !(a->type == Type::F16 && dst.type == Type::F32)) {
        Fault("unsupported", call.site,
            Format("there is no %s from %s into %s", call.api, Name(a->type), Name(dst.type)));
    }
    if (op == Op::SHIFT_LEFT || op == Op::SHIFT_RIGHT || op == Op::ROUNDED_SHIFT) {
        int64_t distance;
        Load(&distance, scalar, dst.type, 1);
        RequireRange(call, "shift", distance, 0, 8 * SizeOf(dst.type));
    }
    const Lanes lanes(call, extent, {&dst, a, b}, UINT8_MAX, op == Op::COPY ? Lanes::IN_EACH_REPEAT : Lanes::ONE_RUN);
    if (!lanes.Empty()) {
        UseOperands(lanes, op, dst, a, b);
        Execute(lanes, op, dst, a, b, scalar);
    }
}

void Convert(Call call, Operand dst, Operand src, Rounding rounding, Extent extent)
{
    if (Skips(call, dst, extent, {{&src}})) {
        return;
    }
    Issue(call);
    ++machine.counts.vectorCalls;
    const auto modes = machine.chip.castModes.find({src.type, dst.type});
    const std::string pair =
        Format("%s has no Cast from %s to %s", machine.chip.name.c_str(), Name(src.type), Name(dst.type));
    if (modes == machine.chip.castModes.end() && machine.chip.Has("more_types")) {
        NotModelled(
            call.site, Format("Cast from %s to %s on %s", Name(src.type), Name(dst.type), machine.chip.name.c_str()));
    }
    if (modes == machine.chip.castModes.end()) {
        Fault("unsupported", call.site, pair);
    }
    if ((modes->second >> static_cast<int>(rounding) & 1) == 0) {
        Fault("unsupported", call.site, pair + " with " + Name(rounding) + ": the call would write nothing");
    }
    const Lanes lanes(call, extent, {&dst, &src});
    if (lanes.Empty()) {
        return;
    }
    UseOperands(lanes, Op::ABS, dst, &src, nullptr);
    const CoreSaturation saturation;
    ForChunks(lanes, dst, &src, nullptr, [&](Stream to, Stream from, Stream none, int64_t count) {
        FlowPoison(Op::ABS, to, from, none, count);
        ConvertChunk(to, from, rounding, count);
    });
}

} // namespace opgen_model
