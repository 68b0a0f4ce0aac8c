// Compare and Select, which meet in a mask of one bit per lane.
#include <algorithm>
#include <cstring>
#include <utility>

#include "lanes.h"

namespace opgen_model {

namespace {

constexpr int64_t LANES_AT_ONCE = 128;

// Every relation is false when either side is NaN, NE included.
template <typename Lane>
bool Holds(Relation relation, Lane a, Lane b)
{
    switch (relation) {
        case Relation::LT: return a < b;
        case Relation::GT: return a > b;
        case Relation::EQ: return a == b;
        case Relation::LE: return a <= b;
        case Relation::GE: return a >= b;
        default: return a < b || a > b;
    }
}

void SetBit(uint8_t* bits, int64_t position, bool value)
{
    const int bit = 1 << position % 8;
    bits[position / 8] = (bits[position / 8] & ~bit) | (value ? bit : 0);
}

bool GetBit(const uint8_t* bits, int64_t position) { return (bits[position >> 3] >> (position & 7) & 1) != 0; }

template <typename Lane>
void CompareChunk(uint8_t* result, uint8_t* shadow, int64_t position, int64_t a, int64_t b, const void* scalar,
    Type type, Relation relation, int64_t count)
{
    Lane x[LANES_AT_ONCE], y[LANES_AT_ONCE];
    uint8_t known[LANES_AT_ONCE];
    std::memset(known, KNOWN, count);
    Load(x, &core->ub[a], type, count);
    Taint(known, 1, &core->shadow[a], SizeOf(type), count);
    if (scalar != nullptr) {
        Load(y, scalar, type, 1);
        std::fill_n(y, count, y[0]);
    } else {
        Load(y, &core->ub[b], type, count);
        Taint(known, 1, &core->shadow[b], SizeOf(type), count);
    }
    for (int64_t i = 0; i < count; ++i) {
        SetBit(result, position + i, Holds(relation, x[i], y[i]));
        SetBit(shadow, position + i, known[i] == KNOWN);
    }
}

template <typename Element>
void SelectRun(int64_t to, const uint8_t* bits, const uint8_t* bitsShadow, int64_t position, int64_t wrap, int64_t a,
    int64_t b, const void* scalar, int64_t count)
{
    uint8_t* const ub = core->ub.get();
    uint8_t* const shadow = core->shadow.get();
    for (int64_t i = 0, offset = 0; i < count; ++i, offset += sizeof(Element)) {
        const int64_t bit = (position + i) & wrap;
        const bool first = GetBit(bits, bit);
        const int64_t from = (first ? a : b) + offset;
        Element value, known = ~Element{0};
        if (first || scalar == nullptr) {
            std::memcpy(&value, ub + from, sizeof(value));
            std::memcpy(&known, shadow + from, sizeof(known));
        } else {
            std::memcpy(&value, scalar, sizeof(value));
        }
        known = GetBit(bitsShadow, bit) ? known : 0;
        std::memcpy(ub + to + offset, &value, sizeof(value));
        std::memcpy(shadow + to + offset, &known, sizeof(known));
    }
}

void UseSource(const Lanes& lanes, const Operand& source)
{
    lanes.RequireStrides(source, false, UINT8_MAX, UINT8_MAX);
    lanes.Use("source", source, false);
}

// The toolkit leaves out what does not fill a repeat. Those lanes' bits count as unknown, so that a use of them shows.
void DropRaggedEnd(Call call, Local bits, Extent& extent, int64_t perRepeat)
{
    const int64_t dropped = extent.count % perRepeat;
    Warn("compare-length", call.site,
        Format("%s of %lld elements is not a multiple of 256 bytes: the chip skips the last %lld", call.api,
            Long{extent.count}, Long{dropped}));
    const int64_t room = (Resolve(call, "mask", bits).end - bits.address) * 8;
    for (int64_t bit = extent.count - dropped; bit < std::min(extent.count, room); ++bit) {
        SetBit(&core->shadow[bits.address], bit, false);
    }
    extent.count -= dropped;
}

// Select passes its scalar, or the address of its bits, through the start of the UB that is set aside for such uses.
void UseSelectScratch(Call call)
{
    constexpr int64_t BYTES = 128;
    const int64_t begin = machine.chip.ubSafeBytes;
    if (std::max(core->allocated, core->placed) <= begin) {
        return;
    }
    const uint8_t* shadow = &core->shadow[begin];
    if (std::any_of(shadow, shadow + BYTES, [](uint8_t byte) { return byte != POISON; })) {
        RequireReservedScratch(call);
    }
    Warn("ub-overflow", call.site,
        Format("%s writes to the UB at byte %lld, which belongs to a buffer; that holds no data there in this run",
            call.api, Long{begin}));
}

void LoadSelector(const void* value, const void* shadow, int64_t bytes)
{
    Registers& registers = VectorRegisters();
    std::memset(registers.comparedShadow, shadow == nullptr ? KNOWN : POISON, sizeof(registers.comparedShadow));
    std::memcpy(registers.compared, value, bytes);
    if (shadow != nullptr) {
        std::memcpy(registers.comparedShadow, shadow, bytes);
    }
}

} // namespace

void CompareInto(Call call, const Lanes& lanes, uint8_t* bits, uint8_t* shadow, const Operand& a, const Operand* b,
    const void* scalar, Relation relation)
{
    if (!IsFloat(a.type) && relation != Relation::EQ && !machine.chip.Has("integer_order")) {
        Fault("unsupported", call.site, Format("%s of %s takes CMPMODE::EQ only", call.api, Name(a.type)));
    }
    UseSource(lanes, a);
    if (b != nullptr) {
        UseSource(lanes, *b);
    }
    const int64_t size = SizeOf(a.type);
    for (const Run& run : lanes.runs) {
        for (int64_t done = 0; done < run.count; done += LANES_AT_ONCE) {
            (IsFloat(a.type) ? CompareChunk<float> : CompareChunk<int64_t>)(bits, shadow, lanes.Position(run) + done,
                lanes.Address(a, run) + done * size, b != nullptr ? lanes.Address(*b, run) + done * size : 0, scalar,
                a.type, relation, std::min(LANES_AT_ONCE, run.count - done));
        }
    }
}

void CompareLanes(
    Call call, Local bits, Operand a, const Operand* b, const void* scalar, Relation relation, Extent extent)
{
    const int64_t perRepeat = REPEAT / SizeOf(a.type);
    static const bool masked = machine.chip.Has("masked_compare");
    if (!masked) {
        extent = extent.form == Extent::COUNT ? extent : Extent{Extent::LEADING, perRepeat, {0, 0}, extent.repeat};
        extent.keepsRegister = true;
    }
    const bool counterMode = std::exchange(core->counterMode, masked && core->counterMode);
    const bool skips = Skips(call, {bits}, extent, {{&a, b}, {}, perRepeat / 8});
    core->counterMode = masked ? core->counterMode : counterMode;
    if (skips) {
        return;
    }
    BeginVectorCall(call, a.type);
    const bool ragged = extent.form == Extent::COUNT && extent.count > 0 && extent.count % perRepeat != 0;
    if (ragged && masked) {
        Warn("compare-length", call.site,
            Format("%s of %lld elements is not a multiple of 256 bytes: this chip copes, but others skip the last %lld",
                call.api, Long{extent.count}, Long{extent.count % perRepeat}));
    } else if (ragged) {
        DropRaggedEnd(call, bits, extent, perRepeat);
        if (extent.count == 0) {
            return;
        }
    }
    core->counterMode = masked && counterMode;
    const Lanes lanes(call, extent, {&a, b});
    core->counterMode = masked ? core->counterMode : counterMode;
    if (lanes.Empty()) {
        return;
    }
    const int64_t maskBytes = lanes.repeats * lanes.perRepeat / 8;
    UseUb(call, "mask", Pipe::V, bits, maskBytes, true);
    CompareInto(call, lanes, &core->ub[bits.address], &core->shadow[bits.address], a, b, scalar, relation);
    // After the bounds, since a source that leaves its buffer often runs into the mask.
    for (const Operand* source : {static_cast<const Operand*>(&a), b}) {
        if (source != nullptr && source->at.address == bits.address &&
            (lanes.repeats == 1 || source->repeatStride >= 8)) {
            WarnOfOverlap(call, "mask and a source");
        } else if (source != nullptr) {
            lanes.RequireApart("mask and a source", *source, bits.address, maskBytes);
        }
    }
}

void SelectBy(const Lanes& lanes, const Operand& dst, const uint8_t* bits, const uint8_t* shadow, int64_t wrap,
    const Operand& a, const Operand* b, const void* scalar)
{
    lanes.RequireStrides(dst, true, UINT8_MAX, UINT8_MAX);
    lanes.Use("destination", dst, true);
    for (const Operand* source : {&a, b}) {
        if (source != nullptr) {
            UseSource(lanes, *source);
            lanes.CheckOverlap(dst, *source, false);
        }
    }
    for (const Run& run : lanes.runs) {
        (SizeOf(dst.type) == 2 ? SelectRun<uint16_t> : SelectRun<uint32_t>)(lanes.Address(dst, run), bits, shadow,
            lanes.Position(run), wrap, lanes.Address(a, run), b != nullptr ? lanes.Address(*b, run) : 0, scalar,
            run.count);
    }
}

void SelectByTensor(Call call, const Lanes& lanes, const Operand& dst, Local bits, const Operand& a, const Operand* b,
    const void* scalar)
{
    const int64_t bytes = CeilDiv(lanes.Position(lanes.runs.back()) + lanes.runs.back().count, 8);
    UseUb(call, "mask", Pipe::V, bits, bytes, false);
    lanes.RequireApart("mask and the destination", dst, bits.address, bytes);
    SelectBy(lanes, dst, &core->ub[bits.address], &core->shadow[bits.address], -1, a, b, scalar);
}

void SelectLanes(
    Call call, Operand dst, Local bits, Operand a, const Operand* b, const void* scalar, int mode, Extent extent)
{
    if (Skips(call, dst, extent, {{&a, b}, {bits}})) {
        return;
    }
    BeginVectorCall(call, dst.type);
    if (mode == 1 && scalar == nullptr) {
        Fault("unsupported", call.site, "Select with VSEL_TENSOR_SCALAR_MODE takes a scalar: this call writes nothing");
    }
    if (mode != 1 && scalar != nullptr) {
        Fault("unsupported", call.site, "Select takes a scalar only with VSEL_TENSOR_SCALAR_MODE");
    }
    const Lanes lanes(call, extent, {&dst, &a, b});
    if (lanes.Empty()) {
        return;
    }
    if (mode == 0) { // which loads one repeat's bits and uses them again for every repeat
        const int64_t reach = lanes.Position(lanes.runs.back()) + lanes.runs.back().count;
        const int64_t bytes = CeilDiv(std::min(reach, lanes.perRepeat), 8);
        UseUb(call, "mask", Pipe::V, bits, bytes, false);
        LoadSelector(&core->ub[bits.address], &core->shadow[bits.address], bytes);
        const Registers& registers = VectorRegisters();
        return SelectBy(lanes, dst, registers.compared, registers.comparedShadow, lanes.perRepeat - 1, a, b, nullptr);
    }
    UseSelectScratch(call);
    scalar != nullptr ? LoadSelector(scalar, nullptr, SizeOf(dst.type)) : LoadSelector(&bits.address, nullptr, 4);
    SelectByTensor(call, lanes, dst, bits, a, b, scalar);
}

} // namespace opgen_model
