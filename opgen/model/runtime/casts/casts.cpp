// Scaled conversions, those of four-bit elements, and arithmetic that ends in a conversion.
#include "opgen_model/kernel/casts.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../kernel/lanes.h"

namespace opgen_model::casts {

namespace {

constexpr int LANES = 16; // of int16_t in a block, each with its own scale

// What the last SetDeqScale left.
struct Scale {
    enum Form { NONE, HALF, BYTE, BY_LANE } form = NONE;
    uint64_t bits = 0;
    Local table;
};

uint64_t Pack(float scale, int16_t offset, bool isSigned)
{
    uint32_t bits;
    std::memcpy(&bits, &scale, sizeof(bits));
    return bits | static_cast<uint64_t>(offset & 0x1FF) << 37 | static_cast<uint64_t>(isSigned) << 46;
}

// The scale keeps 10 bits of its fraction, and the offset 9 bits in all.
uint8_t Quantise(double value, uint64_t packed)
{
    const uint32_t bits = packed & 0xFFFFE000;
    float scale;
    std::memcpy(&scale, &bits, sizeof(scale));
    const int offset = static_cast<int>((packed >> 37 & 0x1FF) ^ 0x100) - 0x100;
    const bool isSigned = (packed >> 46 & 1) != 0;
    const double product = std::clamp<double>(std::rint(static_cast<float>(value * scale)), -256, 255);
    return static_cast<int>(std::clamp<double>(product + offset, isSigned ? -128 : 0, isSigned ? 127 : 255));
}

const Scale& RequireScale(Call call, Scale::Form form, const char* arguments)
{
    const Scale& scale = CoreState<Scale>();
    if (scale.form != form) {
        Fault("unsupported", call.site,
            Format("this %s is a scaled conversion: call SetDeqScale(%s) first%s", call.api, arguments,
                form == Scale::HALF ? ", or go through float" : ""));
    }
    return scale;
}

void Begin(Call call, Type from, std::initializer_list<Type> sources, bool pairExists, Type to)
{
    Issue(call);
    if (!machine.chip.Has("whole_api")) {
        NotModelled(
            call.site, Format("%s from %s to %s on %s", call.api, Name(from), Name(to), machine.chip.name.c_str()));
    }
    RequireModelled(call, from, sources);
    ++machine.counts.vectorCalls;
    if (!pairExists) {
        Fault("unsupported", call.site, Format("there is no %s from %s to %s", call.api, Name(from), Name(to)));
    }
}

double ValueAt(int64_t address, Type type)
{
    float real = 0;
    int64_t whole = 0;
    IsFloat(type) ? Load(&real, &core->ub[address], type, 1) : Load(&whole, &core->ub[address], type, 1);
    return IsFloat(type) ? static_cast<double>(real) : static_cast<double>(whole);
}

// Stores function(x, y), rounded to nearest, for each lane. Gives the lanes.
template <typename Function>
Lanes MapLanes(Call call, const Operand& dst, const Operand& a, const Operand* b, Extent extent, Function function)
{
    const Lanes lanes(call, extent, {&dst, &a, b});
    if (lanes.Empty()) {
        return lanes;
    }
    for (const Operand* operand : {&a, b, &dst}) {
        if (operand != nullptr) {
            lanes.RequireStrides(*operand, operand == &dst, b != nullptr ? UINT8_MAX : UINT16_MAX, UINT8_MAX);
            lanes.Use(operand == &dst ? "destination" : "source", *operand, operand == &dst);
        }
    }
    lanes.CheckOverlap(dst, a, false);
    lanes.CheckOverlap(dst, b != nullptr ? *b : a, false);
    const CoreSaturation saturation;
    const int64_t from = SizeOf(a.type);
    const int64_t to = SizeOf(dst.type);
    for (const Run& run : lanes.runs) {
        const int64_t first = lanes.Address(a, run);
        const int64_t second = b != nullptr ? lanes.Address(*b, run) : first;
        std::vector<float> results(run.count);
        std::vector<uint8_t> shadow(run.count * to, KNOWN);
        for (int64_t i = 0; i < run.count; ++i) {
            const double result = function(ValueAt(first + i * from, a.type), ValueAt(second + i * from, a.type));
            results[i] = dst.type == Type::F16 ? FromHalfBits(ToHalfBits(result)) : static_cast<float>(result);
        }
        Taint(shadow.data(), to, &core->shadow[first], from, run.count);
        Taint(shadow.data(), to, &core->shadow[second], from, run.count);
        ConvertLanes(
            &core->ub[lanes.Address(dst, run)], dst.type, results.data(), Type::F32, Rounding::RINT, run.count);
        std::copy(shadow.begin(), shadow.end(), &core->shadow[lanes.Address(dst, run)]);
    }
    return lanes;
}

void ScaleToHalf(Call call, const Operand& dst, const Operand& src, Extent extent)
{
    const double scale = FromHalfBits(RequireScale(call, Scale::HALF, "half").bits);
    MapLanes(call, dst, src, nullptr, extent, [scale](double x, double) { return x * scale; });
}

// A byte of the narrow operand, and the lanes of the wide one that go with it.
struct Link {
    int64_t narrow, wide, repeat, lane;
};

// For a narrow operand that no Operand describes. `place(repeat, lane)` gives the byte of every `step`th lane.
template <typename Place>
std::vector<Link> LinkBytes(
    Call call, const Lanes& lanes, const Operand& narrow, const Operand& wide, bool writes, int64_t step, Place place)
{
    lanes.RequireStrides(narrow, writes, UINT16_MAX, UINT8_MAX);
    lanes.RequireStrides(wide, !writes, UINT16_MAX, UINT8_MAX);
    lanes.Use(writes ? "source" : "destination", wide, !writes);
    const char* role = writes ? "destination" : "source";
    const Buffer& buffer = Resolve(call, role, narrow.at);
    std::vector<Link> links;
    for (const Run& run : lanes.runs) {
        if (run.first % step != 0 || run.count % step != 0) {
            Fault("range", call.site,
                Format("%s: a byte holds two of int4b_t, so the count or mask must take whole pairs", call.api));
        }
        for (int64_t lane = run.first; lane < run.first + run.count; lane += step) {
            links.push_back({place(run.repeat, lane), lanes.Address(wide, run.repeat, lane), run.repeat, lane});
        }
    }
    for (size_t first = 0, stop = 1; first < links.size(); first = stop++) {
        while (stop < links.size() && links[stop].narrow == links[stop - 1].narrow + 1) {
            ++stop;
        }
        RequireInside(call, role, buffer, links[first].narrow, links[stop - 1].narrow + 1);
        TouchUb(call, Pipe::V, links[first].narrow, links[stop - 1].narrow + 1, writes);
    }
    std::vector<int32_t> writer(machine.chip.ubBytes / 2, INT32_MAX); // for each two bytes, the first repeat to write
    for (const Link& link : links) {
        const int32_t repeat = static_cast<int32_t>(link.repeat + link.lane / lanes.perRepeat);
        if (writer[(writes ? link.wide : link.narrow) / 2] < repeat) {
            Complain("overlap", call.site, Format("%s: a repeat reads what an earlier repeat wrote", call.api));
        }
        for (int64_t i = 0; i < (writes ? 1 : step); ++i) {
            int32_t& first = writer[(writes ? link.narrow : link.wide) / 2 + i];
            first = std::min(first, repeat);
        }
    }
    return links;
}

struct Staged {
    int64_t at;
    uint16_t value, shadow;
};

// All reading comes first, so that operands may share bytes.
void Commit(const std::vector<Staged>& staged, int64_t size)
{
    for (const Staged& element : staged) {
        std::memcpy(&core->ub[element.at], &element.value, size);
        std::memcpy(&core->shadow[element.at], &element.shadow, size);
    }
}

void ConvertNibbles(Call call, const Operand& dst, const Operand& src, Rounding rounding, Extent extent)
{
    const bool packs = dst.type == Type::I4;
    Begin(call, src.type, {Type::F16, Type::I4}, (packs ? src : dst).type == Type::F16, dst.type);
    if (packs ? rounding == Rounding::ODD : rounding != Rounding::NONE) {
        Fault("unsupported", call.site,
            Format("there is no Cast from %s to %s with %s: the call would write nothing", Name(src.type),
                Name(dst.type), Name(rounding)));
    }
    const Operand &narrow = packs ? dst : src, &wide = packs ? src : dst;
    const Lanes lanes(call, extent, {&wide});
    if (lanes.Empty()) {
        return;
    }
    std::vector<Staged> staged;
    const auto place = [&](int64_t repeat, int64_t lane) { return lanes.Address(narrow, repeat, lane / 2); };
    for (const Link& link : LinkBytes(call, lanes, narrow, wide, packs, 2, place)) {
        Staged byte{link.narrow, 0, 0};
        for (int half = 0; half < 2; ++half) {
            const int64_t at = link.wide + 2 * half;
            if (packs) {
                int8_t whole;
                ConvertLanes(&whole, Type::I8, &core->ub[at], Type::F16, rounding, 1);
                byte.value |= (std::clamp<int>(whole, -8, 7) & 15) << 4 * half;
                byte.shadow |= (AllKnown(&core->shadow[at], 2) ? 15 : 0) << 4 * half;
            } else {
                const bool known = (core->shadow[link.narrow] >> 4 * half & 15) == 15;
                const int whole = ((core->ub[link.narrow] >> 4 * half & 15) ^ 8) - 8;
                staged.push_back({at, ToHalfBits(whole), static_cast<uint16_t>(known ? 0xFFFF : 0)});
            }
        }
        if (packs) {
            staged.push_back(byte);
        }
    }
    Commit(staged, packs ? 1 : 2);
}

} // namespace

void SetHalfScale(uint16_t bits) { CoreState<Scale>() = {Scale::HALF, bits, {}}; }

void SetByteScale(float scale, int16_t offset, bool isSigned)
{
    CoreState<Scale>() = {Scale::BYTE, Pack(scale, offset, isSigned), {}};
}

void SetLaneScales(Call call, Local table, const float* scales, const int16_t* offsets, const bool* isSigned)
{
    if (core->isCube) {
        return;
    }
    Issue(call);
    UseUb(call, "table of scales", Pipe::S, table, LANES * 8, true);
    for (int lane = 0; lane < LANES; ++lane) {
        const uint64_t packed = Pack(scales[lane], offsets[lane], isSigned[lane]);
        std::memcpy(&core->ub[table.address + lane * 8], &packed, 8);
    }
    std::memset(&core->shadow[table.address], KNOWN, LANES * 8);
    CoreState<Scale>() = {Scale::BY_LANE, 0, table};
}

void Convert(Call call, Operand dst, Operand src, Rounding rounding, Extent extent)
{
    if (Skips(call, dst, extent, {{&src}})) {
        return;
    }
    if (src.type != Type::I32 || dst.type != Type::F16) {
        return ConvertNibbles(call, dst, src, rounding, extent);
    }
    Begin(call, src.type, {Type::I32}, true, dst.type);
    ScaleToHalf(call, dst, src, extent); // whatever the round mode
}

void Dequantise(Call call, Operand dst, Operand src, bool byLane, bool upperHalf, Extent extent)
{
    if (Skips(call, {dst.at, src.type}, extent, {{&src}})) {
        return;
    }
    const bool toBytes = dst.type == Type::I8 || dst.type == Type::U8;
    Begin(call, src.type, {Type::I16, Type::I32}, src.type == Type::I16 ? toBytes : dst.type == Type::F16, dst.type);
    if (!toBytes) {
        return ScaleToHalf(call, dst, src, extent);
    }
    const Scale& scale = byLane ? RequireScale(call, Scale::BY_LANE, "tensor, VdeqInfo")
                                : RequireScale(call, Scale::BYTE, "scale, offset, signMode");
    const Operand blocks{dst.at, src.type, dst.blockStride, dst.repeatStride}; // one for each block of the source
    const Lanes lanes(call, extent, {&src});
    if (lanes.Empty()) {
        return;
    }
    uint64_t packed[LANES];
    std::fill_n(packed, LANES, scale.bits);
    bool known = true;
    if (byLane) {
        UseUb(call, "table of scales", Pipe::V, scale.table, sizeof(packed), false);
        std::memcpy(packed, &core->ub[scale.table.address], sizeof(packed));
        known = AllKnown(&core->shadow[scale.table.address], sizeof(packed));
    }
    const auto place = [&](int64_t repeat, int64_t lane) {
        return lanes.Address(blocks, repeat, lane - lane % LANES) + upperHalf * LANES + lane % LANES;
    };
    std::vector<Staged> staged;
    for (const Link& link : LinkBytes(call, lanes, blocks, src, true, 1, place)) {
        staged.push_back({link.narrow, Quantise(ValueAt(link.wide, src.type), packed[link.lane % LANES]),
            known && AllKnown(&core->shadow[link.wide], 2) ? KNOWN : POISON});
    }
    Commit(staged, 1);
}

void Narrow(Call call, Op op, Operand dst, Operand a, Operand b, Extent extent)
{
    if (Skips(call, dst, extent, {{&a, &b}})) {
        return;
    }
    const bool exists = op == Op::MUL ? a.type == Type::F16 && (dst.type == Type::I8 || dst.type == Type::U8)
                                      : dst.type == (a.type == Type::F32 ? Type::F16 : Type::I8);
    Begin(call, a.type, {Type::F16, Type::F32, Type::I16}, exists, dst.type);
    MapLanes(call, dst, a, &b, extent, [op](double x, double y) {
        const float result = static_cast<float>(op == Op::MUL ? x * y : op == Op::ADD_RELU ? x + y : x - y);
        return op == Op::MUL ? result : Larger(result, 0.0f);
    });
}

void AddScaled(Call call, Operand dst, Operand a, Operand b, Extent extent)
{
    if (Skips(call, dst, extent, {{&a, &b}})) {
        return;
    }
    Begin(call, a.type, {Type::I32}, dst.type == Type::F16, dst.type);
    const double scale = FromHalfBits(RequireScale(call, Scale::HALF, "half").bits);
    RequireReservedScratch(call);
    const Lanes lanes = MapLanes(call, dst, a, &b, extent, [scale](double x, double y) {
        return std::max(static_cast<int32_t>(static_cast<int64_t>(x + y)) * scale, 0.0);
    });
    if (!lanes.Empty() && dst.at.address != a.at.address) { // the toolkit works in the first source
        lanes.Use("first source", a, true);
        for (const Run& run : lanes.runs) {
            std::memset(&core->shadow[lanes.Address(a, run)], POISON, run.count * 4);
        }
    }
}

} // namespace opgen_model::casts
