#include "routine.h"

#include <algorithm>
#include <cstring>

#include "../kernel/recording.h"

namespace opgen_model::routine {

namespace {

constexpr int64_t MESSAGE_BYTES = 128; // the very top of UB on A2 and A3, which routines leave alone

bool Has(const std::vector<int64_t>& addresses, int64_t address)
{
    return std::find(addresses.begin(), addresses.end(), address) != addresses.end();
}

} // namespace

int64_t CountOf(const Operand& operand) { return (operand.at.end - operand.at.address) * 8 / BitsOf(operand.type); }

Need InCopies(int64_t copies, Type type, int64_t count)
{
    const int64_t size = SizeOf(type);
    const int64_t pieces = size == 2 && copies % 2 == 0 ? copies / 2 : copies; // half is widened to float
    const int64_t stated = REPEAT * (machine.chip.Has("register_routines") ? std::min<int64_t>(copies, 1) : copies);
    return {std::min(stated, copies * 32 * size), stated, copies * count * size, pieces};
}

bool Routine::Runs(Type type, std::initializer_list<Operand> results, int64_t elements) const
{
    if (core->isCube) {
        return false;
    }
    RecordBulk(call, Action::ROUTINE, type, elements);
    for (const Operand& result : results) {
        const int64_t bytes = std::min(elements, CountOf(result)) * SizeOf(result.type);
        NoteWrite(Pipe::V, result.at, bytes);
        if (machine.timeOnly) {
            Forget(result.at, bytes);
        } else if (core->asleep) {
            MarkStale(result.at, machine.chip.ubBytes);
        }
    }
    if (core->asleep || machine.timeOnly) {
        Issue(call);
        LeaveMask(First(1));
        machine.counts.vectorCalls += machine.timeOnly;
    }
    return !core->asleep && !machine.timeOnly;
}

bool Routine::Begin(
    Type type, std::initializer_list<Type> types, std::initializer_list<Operand> results, int64_t elements)
{
    if (!Runs(type, results, elements)) {
        return false;
    }
    Issue(call);
    if (!sameAsOnA2 || std::find(types.begin(), types.end(), type) == types.end()) {
        RequireModelled(call, type, types);
    }
    ++machine.counts.vectorCalls;
    LeaveMask(First(1));
    return true;
}

void Routine::Allow(const Operand& a, const Operand& b)
{
    if (a.at.address == b.at.address) {
        allowed_.push_back(a.at.address);
    }
}

void Routine::Tolerate(const Operand& a, const Operand& b)
{
    if (a.at.address == b.at.address) {
        tolerated_.push_back(a.at.address);
    }
}

void Routine::Claim(const char* role, Local at, int64_t bytes, bool write)
{
    for (const Span& other : spans_) {
        const bool coincide = other.begin == at.address;
        if ((!write && !other.write) || other.begin >= at.address + bytes || at.address >= other.begin + other.bytes ||
            (coincide && Has(allowed_, at.address))) {
            continue;
        }
        const std::string both = Format("%s and %s", other.role, role);
        if (coincide && Has(tolerated_, at.address)) {
            Warn("overlap", call.site,
                Format("%s: the %s are the same tensor, which works here but which the manual forbids", call.api,
                    both.c_str()));
        } else {
            RequireApart(call, both.c_str(), other.begin, other.bytes, at.address, bytes);
        }
    }
    spans_.push_back({role, at.address, bytes, write});
}

void Routine::ForgetSources() { spans_.clear(); }

void Routine::Use(const char* role, const Operand& operand, int64_t count, bool write, Pipe pipe)
{
    const int64_t bytes = CeilDiv(count * BitsOf(operand.type), 8);
    UseUb(call, role, pipe, operand.at, bytes, write);
    Claim(role, operand.at, bytes, write);
}

void Routine::Bound(const char* role, const Operand& to, int64_t count) const
{
    RequireInside(call, role, Resolve(call, role, to.at), to.at.address, to.at.address + count * SizeOf(to.type));
}

Reals Routine::Read(const char* role, const Operand& from, int64_t count)
{
    Use(role, from, count, false);
    const int64_t size = SizeOf(from.type);
    const uint8_t* const bytes = &core->ub[from.at.address];
    std::vector<float> numbers(count);
    if (IsFloat(from.type)) {
        Load(numbers.data(), bytes, from.type, count);
    } else if (from.type == Type::I4) {
        for (int64_t i = 0; i < count; ++i) {
            numbers[i] = static_cast<int8_t>(i % 2 == 0 ? bytes[i / 2] << 4 : bytes[i / 2]) >> 4;
        }
    } else {
        std::vector<int64_t> whole(count);
        Load(whole.data(), bytes, from.type == Type::BOOL ? Type::U8 : from.type, count);
        std::copy(whole.begin(), whole.end(), numbers.begin());
    }
    const int64_t bits = BitsOf(from.type);
    const bool allKnown = AllKnown(&core->shadow[from.at.address], CeilDiv(count * bits, 8));
    Reals values(count);
    for (int64_t i = 0; i < count; ++i) {
        values[i] = {numbers[i], allKnown || AllKnown(&core->shadow[from.at.address + i * bits / 8], size)};
    }
    return values;
}

Cells Routine::ReadCells(const char* role, const Operand& from, int64_t count)
{
    Use(role, from, count, false);
    const int64_t size = SizeOf(from.type);
    Cells cells(count, Known(0));
    for (int64_t i = 0; i < count; ++i) {
        std::memcpy(&cells[i].bits, &core->ub[from.at.address + i * size], size);
        std::memcpy(&cells[i].shadow, &core->shadow[from.at.address + i * size], size);
    }
    return cells;
}

void Routine::Write(const char* role, const Operand& to, const Reals& values, Pipe pipe)
{
    const int64_t count = values.size();
    const int64_t size = SizeOf(to.type);
    Use(role, to, count, true, pipe);
    std::vector<float> numbers(count);
    for (int64_t i = 0; i < count; ++i) {
        numbers[i] = values[i].value;
        std::memset(&core->shadow[to.at.address + i * size], values[i].known ? KNOWN : POISON, size);
    }
    if (IsFloat(to.type)) {
        Store(&core->ub[to.at.address], numbers.data(), to.type, count);
    } else {
        ConvertLanes(&core->ub[to.at.address], to.type, numbers.data(), Type::F32, Rounding::RINT, count);
    }
}

void Routine::WriteCells(const char* role, const Operand& to, const Cells& cells, Pipe pipe)
{
    const int64_t size = SizeOf(to.type);
    Use(role, to, cells.size(), true, pipe);
    for (size_t i = 0; i < cells.size(); ++i) {
        std::memcpy(&core->ub[to.at.address + i * size], &cells[i].bits, size);
        std::memcpy(&core->shadow[to.at.address + i * size], &cells[i].shadow, size);
    }
}

void Routine::Spoil(const char* role, const Operand& source, int64_t count)
{
    const int64_t end = source.at.address + count * SizeOf(source.type);
    UseUb(call, role, Pipe::V, source.at, end - source.at.address, true);
    int64_t begin = source.at.address;
    for (const Span& span : spans_) {
        begin = span.write && span.begin == source.at.address ? std::max(begin, span.begin + span.bytes) : begin;
    }
    std::memset(&core->shadow[begin], POISON, std::max<int64_t>(end - begin, 0));
}

void Routine::PoisonScratch(const Local& scratch, int64_t begin, int64_t bytes)
{
    Local piece = scratch;
    piece.address = begin;
    UseUb(call, "scratch space", Pipe::V, piece, bytes, true);
    for (const Span& span : spans_) {
        RequireApart(call, "scratch space and an operand", begin, bytes, span.begin, span.bytes);
    }
    std::memset(&core->shadow[begin], POISON, bytes);
}

void Routine::UseScratch(const Local* scratch, Need need)
{
    if (std::max(need.least, need.stated) == 0) {
        return;
    }
    int64_t bytes = machine.chip.ubBytes - (machine.chip.Has("message_slot") ? MESSAGE_BYTES : 0) - core->allocated;
    if (scratch != nullptr) {
        bytes = std::max(need.least, scratch->end - scratch->address);
        if (need.least > 0) {
            Bound("scratch space", {*scratch}, need.least);
        }
        const int64_t pitch = need.pieces > 1 ? bytes / need.pieces / BLOCK * BLOCK : bytes;
        const int64_t touched = std::min(pitch, std::max(need.least, need.most) / need.pieces);
        for (int64_t piece = 0; piece < need.pieces && touched > 0; ++piece) {
            PoisonScratch(*scratch, scratch->address + piece * pitch, touched);
        }
    } else if (!core->pipeOpen) {
        Fault("allocation", call.site,
            Format("%s asks the TPipe for its scratch space, and none is alive: pass the space", call.api));
    } else if (bytes < need.least) {
        Complain("ub-overflow", call.site,
            Format("%s takes its scratch space from unallocated UB, and needs %lld bytes; the kernel's buffers leave "
                   "%lld",
                call.api, Long{std::max(need.least, need.stated)}, Long{std::max<int64_t>(bytes, 0)}));
        return;
    } else { // where PopStackBuffer's tensors lie too
        std::memset(&core->shadow[core->allocated], POISON, std::min(need.least, need.most) / need.pieces);
    }
    if (bytes < need.stated) {
        Warn("ub-overflow", call.site,
            Format("%s has %lld bytes of scratch space, below the manual's least of %lld: if it works, it is in tiny "
                   "pieces",
                call.api, Long{bytes}, Long{need.stated}));
    }
}

void Routine::Require(bool holds, const char* rule, const char* kind) const
{
    if (!holds) {
        Fault(kind, call.site, Format("%s: %s", call.api, rule));
    }
}

void Routine::RequireWithin(const char* what, int64_t value, int64_t least, int64_t most) const
{
    if (value < least || value > most) {
        Fault("range", call.site,
            Format("%s: the %s is %lld, outside %lld to %lld", call.api, what, Long{value}, Long{least}, Long{most}));
    }
}

void Routine::RequireWholeBlocks(const char* what, int64_t count, Type type) const
{
    if (count * BitsOf(type) % (8 * BLOCK) != 0) {
        Complain("alignment", call.site,
            Format("%s: the %s is %lld elements of %s, which is not a whole number of 32-byte blocks", call.api, what,
                Long{count}, Name(type)));
    }
}

void Routine::Order(Pipe from, Pipe to) const
{
    const int id = FindEvent(from, to, false, call.site);
    SetEvent(from, to, id, call.site);
    WaitEvent(from, to, id, call.site);
}

} // namespace opgen_model::routine
