// The register between Compare and Select, and those that hold a call's result for scalar code.
#include "opgen_model/kernel/registers.h"

#include <cstring>

#include "../kernel/lanes.h"
#include "../kernel/recording.h"
#include "opgen_model/kernel/raw_abi.h"

namespace opgen_model::registers {

namespace {

constexpr int64_t SELECTOR = 16; // bytes

void Begin(Call call, Type type)
{
    Issue(call);
    RequireModelled(call, type, {Type::F16, Type::F32});
    ++machine.counts.vectorCalls;
}

} // namespace

void Compare(Call call, Operand a, Operand b, Relation relation, Extent extent)
{
    Registers& registers = VectorRegisters();
    std::memset(registers.comparedShadow, POISON, SELECTOR); // the manual does not say what masked lanes get
    if (Skips(call, {}, extent, {{&a, &b}, {}, 0})) {
        return;
    }
    Begin(call, a.type);
    const Lanes lanes(call, extent, {&a, &b});
    if (!lanes.Empty()) {
        RequireRange(call, "number of repeats", lanes.repeats, 1, 1);
        const int64_t used = lanes.perRepeat / 8;
        std::memset(registers.compared + used, 0, SELECTOR - used);
        std::memset(registers.comparedShadow + used, KNOWN, SELECTOR - used);
        CompareInto(call, lanes, registers.compared, registers.comparedShadow, a, &b, nullptr, relation);
    }
}

void LoadSelector(Call call, Local from)
{
    Registers& registers = VectorRegisters();
    std::memset(registers.comparedShadow, POISON, SELECTOR);
    if (Skips(call, Local{}, Type::F32, 1, 0)) {
        return;
    }
    Begin(call, Type::F32);
    UseUb(call, "source", Pipe::V, from, SELECTOR, false, SELECTOR);
    std::memcpy(registers.compared, &core->ub[from.address], SELECTOR);
    std::memcpy(registers.comparedShadow, &core->shadow[from.address], SELECTOR);
}

void StoreSelector(Call call, Local to)
{
    if (Skips(call, to, Type::F32, 1, SELECTOR)) {
        return;
    }
    Begin(call, Type::F32);
    UseUb(call, "destination", Pipe::V, to, SELECTOR, true, SELECTOR);
    std::memcpy(&core->ub[to.address], VectorRegisters().compared, SELECTOR);
    std::memcpy(&core->shadow[to.address], VectorRegisters().comparedShadow, SELECTOR);
}

void Select(Call call, Operand dst, Operand a, Operand b, int mode, int64_t repeat)
{
    const Extent extent{Extent::REGISTER, 0, {0, 0}, repeat};
    if (Skips(call, dst, extent, {{&a, mode == 1 ? nullptr : &b}, {Local{}}})) { // the register counts as unknown
        return;
    }
    Begin(call, dst.type);
    RequireRange(call, "mode", mode, 0, 2);
    const Lanes lanes(call, extent, {&dst, &a, mode == 1 ? nullptr : &b});
    if (lanes.Empty()) {
        return;
    }
    const Registers& registers = VectorRegisters();
    if (mode == 0) {
        return SelectBy(lanes, dst, registers.compared, registers.comparedShadow, lanes.perRepeat - 1, a, &b, nullptr);
    }
    if (!AllKnown(registers.comparedShadow, mode == 1 ? SizeOf(dst.type) : 4)) {
        return Complain("uninitialised", call.site,
            Format("%s takes %s from a register, and no SetCmpMask has put one there", call.api,
                mode == 1 ? "its scalar" : "the address of its mask"));
    }
    if (mode == 1) {
        return SelectByTensor(call, lanes, dst, b.at, a, nullptr, registers.compared);
    }
    uint32_t address;
    std::memcpy(&address, registers.compared, sizeof(address));
    SelectByTensor(call, lanes, dst, intrinsics::PlaceAt(address, call.site), a, &b, nullptr);
}

uint64_t Read(Call call, Result result)
{
    if (core->isCube) {
        return 0;
    }
    Issue(call);
    RequireModelled(call, Type::F32, {Type::F32});
    RecordOrder(call.site, Pipe::V, Pipe::S);
    const Registers& registers = VectorRegisters();
    Reading reading = result == Result::SUM ? registers.sum
        : result == Result::KEPT            ? registers.kept
                                            : registers.extreme;
    if (machine.sampling.on) {
        PassToScalarCode(&reading.bits, result == Result::KEPT ? 1 : 4, reading.known);
    } else if (!reading.known && machine.timeOnly) {
        Guess(&reading.bits, sizeof(reading.bits), result == Result::KEPT ? Type::U64 : Type::F32, call.site);
    } else if (!reading.known) {
        Complain("uninitialised", call.site,
            Format("%s reads a result that no call has left, or that comes from memory that nothing wrote", call.api));
    }
    return reading.bits;
}

void SetSaturation(Call call, Saturation mode, bool on)
{
    if (on == Saturates(call, mode)) {
        return;
    }
    if (mode != Saturation::FLOAT && mode != Saturation::CAST) {
        NotModelled(call.site, Format("%s in a mode other than FLOAT and CAST", call.api));
    }
    if (mode == Saturation::FLOAT && core->isCube) {
        return Warn("mode", call.site, Format("%s: the model does not saturate what a cube core computes", call.api));
    }
    (mode == Saturation::FLOAT ? VectorRegisters().saturatesFloats : VectorRegisters().saturatesCasts) = on;
}

bool Saturates(Call call, Saturation mode)
{
    RequireModelled(call, Type::F32, {Type::F32});
    const Registers& registers = VectorRegisters();
    return mode == Saturation::FLOAT ? registers.saturatesFloats : mode == Saturation::CAST && registers.saturatesCasts;
}

} // namespace opgen_model::registers
