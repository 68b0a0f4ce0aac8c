// DataCopy and DataCopyPad.
#include <algorithm>
#include <cstring>

#include "numbers.h"
#include "recording.h"

namespace opgen_model {

namespace {

constexpr int64_t MAX_BURSTS = 4095;
constexpr int64_t MAX_PADDED_BYTES = 2097151;

// A copy only minds the size of an element, so shipped kernels move types that the manual does not list.
void RequireCopyable(Call call, const char* listedAs, Type type, const Transfer& transfer)
{
    const bool bytes = type == Type::BOOL || (type == Type::I4 && transfer.form <= Transfer::BLOCKS);
    RequireApi({listedAs, call.site}, bytes ? Type::I8 : type);
    if (type == Type::BOOL && (machine.chip.apiTypes.find(listedAs)->second >> static_cast<int>(type) & 1) == 0) {
        Warn("unsupported", call.site,
            Format("the manual lists no %s for bool on %s, though it moves the bytes: int8_t is the listed way",
                listedAs, machine.chip.name.c_str()));
    }
}

// Checks the parameters, and tells whether there is anything to move.
bool Begin(Call call, Type type, Transfer& transfer, bool withinUb = false)
{
    Issue(call);
    RequireCopyable(call,
        withinUb                                ? "DataCopy(UB->UB)"
            : transfer.form <= Transfer::BLOCKS ? "DataCopy"
                                                : "DataCopyPad",
        type, transfer);
    if (SkipEmpty(call, transfer.bursts) || SkipEmpty(call, transfer.length)) {
        return false;
    }
    RequireRange(call, "number of bursts", transfer.bursts, 1, MAX_BURSTS);
    if (transfer.form == Transfer::COUNT) {
        RequireRange(call, "length in bytes", transfer.length, 1, UINT16_MAX * BLOCK);
        if (transfer.length % BLOCK != 0) {
            Complain("copy-length", call.site,
                Format("DataCopy of %lld elements is %lld bytes, not a multiple of 32: the chip drops the last %lld. "
                       "DataCopyPad moves any length",
                    Long{transfer.length / SizeOf(type)}, Long{transfer.length}, Long{transfer.length % BLOCK}));
            transfer.length -= transfer.length % BLOCK;
        }
    } else if (transfer.form == Transfer::BLOCKS) {
        RequireRange(call, "burst length in blocks", transfer.length / BLOCK, 1, UINT16_MAX);
        RequireRange(call, "gap in blocks", transfer.gmGap / BLOCK, 0, UINT16_MAX);
        RequireRange(call, "gap in blocks", transfer.ubGap / BLOCK, 0, UINT16_MAX);
    } else {
        const bool wide = transfer.form == Transfer::PADDED;
        RequireRange(call, "burst length in bytes", transfer.length, 1, wide ? MAX_PADDED_BYTES : UINT16_MAX);
        RequireRange(call, "GM gap in bytes", transfer.gmGap, 0, wide ? UINT32_MAX : UINT16_MAX);
        RequireRange(call, "UB gap in blocks", transfer.ubGap / BLOCK, 0, wide ? UINT32_MAX : UINT16_MAX);
        RequireRange(call, "left padding in bytes", transfer.left, 0, BLOCK);
        RequireRange(call, "right padding in bytes", transfer.right, 0, BLOCK);
        if (transfer.length % SizeOf(type) != 0) {
            Complain("copy-length", call.site,
                Format("DataCopyPad counts bytes, and %lld is not a whole number of %s elements", Long{transfer.length},
                    Name(type)));
        }
        if (SizeOf(type) == 8 && transfer.pad != nullptr && *static_cast<const uint64_t*>(transfer.pad) != 0) {
            Fault("range", call.site, "DataCopyPad: the padding value of a 64-bit type must be 0");
        }
    }
    return transfer.length > 0;
}

// The bytes from the first burst's start to the last one's end.
int64_t Span(int64_t bursts, int64_t length, int64_t gap) { return bursts * length + (bursts - 1) * gap; }

// Calls touch(offset, bytes) for each burst, or once where they lie back to back.
template <typename Touch>
void ForBursts(int64_t bursts, int64_t length, int64_t gap, Touch touch)
{
    for (int64_t i = 0; i < (gap == 0 ? 1 : bursts); ++i) {
        touch(i * (length + gap), gap == 0 ? bursts * length : length);
    }
}

// Whether the running core takes part in a copy between GM and `at`. The toolkit leaves out those of the other kind
// of core, but a vector core has its cube core fill a TSCM tensor.
bool TakesPart(Call call, Local at, const Transfer& transfer)
{
    const Memory memory = MemoryOf(at);
    if (memory != Memory::UB && (memory != Memory::L1 || transfer.form > Transfer::BLOCKS)) {
        Fault("position", call.site, Format("%s has no way between GM and %s", call.api, Name(memory)));
    }
    return core->isCube == (memory == Memory::L1) || PositionOf(at) == Position::TSCM;
}

void UseBursts(
    Call call, const char* role, Pipe pipe, Local at, int64_t bursts, int64_t length, int64_t gap, bool write)
{
    RequireInside(
        call, role, ResolveIn(call, role, MemoryOf(at), at), at.address, at.address + Span(bursts, length, gap));
    ForBursts(bursts, length, gap, [&](int64_t offset, int64_t bytes) {
        TouchUb(call, pipe, at.address + offset, at.address + offset + bytes, write);
    });
}

Region& UseGm(Call call, Pipe pipe, Global at, Type type, const Transfer& transfer, bool write)
{
    Region& region = BoundGm(call, at, Span(transfer.bursts, transfer.length, transfer.gmGap), write);
    const int64_t start = at.address - region.data;
    if (transfer.form <= Transfer::BLOCKS && start % SizeOf(type) != 0) {
        Complain(
            "alignment", call.site, Format("DataCopy: the GM address is not a multiple of the size of %s", Name(type)));
    }
    ForBursts(transfer.bursts, transfer.length, transfer.gmGap,
        [&](int64_t offset, int64_t bytes) { TouchGm(call, pipe, region, start + offset, bytes, write); });
    ++machine.counts.copies;
    if (transfer.gmGap == 0 && transfer.ubGap == 0 && transfer.length % BLOCK == 0) {
        RecordCopy(call, pipe, at, {transfer.bursts * transfer.length}, write);
    } else {
        RecordCopy(call, pipe, at,
            {transfer.length, {{transfer.bursts, transfer.length + transfer.gmGap}, {1, 0}, {1, 0}}}, write);
    }
    return region;
}

void Fill(int64_t begin, int64_t end, const void* value, int64_t size)
{
    std::memset(&core->shadow[begin], value != nullptr ? KNOWN : POISON, end - begin);
    std::memset(&core->ub[begin], GARBAGE, end - begin);
    for (int64_t at = begin; value != nullptr && at < end; at += size) {
        std::memcpy(&core->ub[at], value, size);
    }
}

template <typename Lane>
void Accumulate(uint8_t* target, const uint8_t* source, Type type)
{
    Lane a, b;
    Load(&a, target, type, 1);
    Load(&b, source, type, 1);
    a = core->atomicFold == Fold::SUM ? a + b : core->atomicFold == Fold::MAX ? std::max(a, b) : std::min(a, b);
    Store(target, &a, type, 1);
}

// What an earlier call wrote counts as set even if it is padding, which then stays unknown.
void RequireSet(Call call, Global at, const Transfer& transfer)
{
    const Region& region = BoundGm(call, at, Span(transfer.bursts, transfer.length, transfer.gmGap), true);
    bool set = true;
    ForBursts(transfer.bursts, transfer.length, transfer.gmGap, [&](int64_t offset, int64_t bytes) {
        int64_t next = at.address - region.data + offset;
        const int64_t end = std::min(next + bytes, region.bytes);
        region.writes.Visit(next, end, [&](int64_t begin, int64_t stop, const GmWrite&) {
            set &= AllKnown(region.shadow + next, begin - next);
            next = stop;
        });
        set &= AllKnown(region.shadow + next, end - next);
    });
    if (!set) {
        Complain("uninitialised", call.site,
            Format("an atomic copy accumulates into %s, which nothing has set: the chip does not zero it",
                region.name.c_str()));
    }
}

void StoreAtomically(Region& region, int64_t offset, int64_t from, int64_t bytes)
{
    for (int64_t at = 0; at < bytes; ++at) {
        region.shadow[offset + at] &= core->shadow[from + at];
    }
    const Type type = core->atomicType;
    for (int64_t at = 0; at + SizeOf(type) <= bytes; at += SizeOf(type)) {
        (IsFloat(type) ? Accumulate<float> : Accumulate<int64_t>)(region.data + offset + at, &core->ub[from + at],
            type);
    }
}

} // namespace

void (*copyForCube)(Call, Local, Local, Type, Transfer) = nullptr;

void CopyToLocal(Call call, Local dst, Global src, Type type, Transfer transfer)
{
    if (!TakesPart(call, dst, transfer) || (machine.sampling.on && SkipsCopy(call, src, dst, transfer, false)) ||
        !Begin(call, type, transfer)) {
        return;
    }
    if (core->padSet && transfer.pad != nullptr) { // the copy's own value goes through the same register
        std::memcpy(&core->padValue, transfer.pad, SizeOf(type));
    } else if (core->padSet && transfer.left + transfer.right > 0) {
        transfer.pad = &core->padValue;
    }
    const int64_t slot = RoundUp(transfer.left + transfer.length + transfer.right, BLOCK);
    const Region& region = UseGm(call, Pipe::MTE2, src, type, transfer, false);
    UseBursts(call, "destination", Pipe::MTE2, dst, transfer.bursts, slot, transfer.ubGap, true);
    NoteWrite(Pipe::MTE2, dst, Span(transfer.bursts, slot, transfer.ubGap));
    if (region.blank) {
        return Forget(dst, Span(transfer.bursts, slot, transfer.ubGap));
    }
    for (int64_t i = 0; i < transfer.bursts; ++i) {
        const int64_t begin = dst.address + i * (slot + transfer.ubGap);
        const int64_t data = begin + transfer.left;
        const int64_t offset = src.address - region.data + i * (transfer.length + transfer.gmGap);
        ReadGm(region, offset, transfer.length, &core->ub[data], &core->shadow[data]);
        Fill(begin, data, transfer.pad, SizeOf(type));
        Fill(data + transfer.length, begin + slot, transfer.pad, SizeOf(type));
    }
}

void CopyToGlobal(Call call, Global dst, Local src, Type type, Transfer transfer)
{
    if (!TakesPart(call, src, transfer) || (machine.sampling.on && SkipsCopy(call, dst, src, transfer, true)) ||
        !Begin(call, type, transfer)) {
        return;
    }
    const int64_t slot = RoundUp(transfer.length, BLOCK);
    UseBursts(call, "source", Pipe::MTE3, src, transfer.bursts, transfer.length,
        slot - transfer.length + transfer.ubGap, false);
    if (core->atomic && !machine.sampling.on && !machine.timeOnly) {
        RequireSet(call, dst, transfer);
    }
    Region& region = UseGm(call, Pipe::MTE3, dst, type, transfer, true);
    if (region.blank && !HoldsValue(src)) {
        return;
    }
    region.blank = false;
    for (int64_t i = 0; i < transfer.bursts; ++i) {
        const int64_t from = src.address + i * (slot + transfer.ubGap);
        const int64_t offset = dst.address - region.data + i * (transfer.length + transfer.gmGap);
        if (core->atomic && machine.sampling.on) { // the other terms may have been skipped
            std::memset(region.shadow + offset, POISON, transfer.length);
            continue;
        }
        if (core->atomic) {
            StoreAtomically(region, offset, from, transfer.length);
        } else {
            std::memcpy(region.store + offset, &core->ub[from], transfer.length);
            std::memcpy(region.shadow + offset, &core->shadow[from], transfer.length);
        }
    }
}

void CopyWithinLocal(Call call, Local dst, Local src, Type type, Transfer transfer)
{
    if (MemoryOf(dst) != Memory::UB || MemoryOf(src) != Memory::UB) {
        if (copyForCube == nullptr) {
            NotModelled(call.site,
                Format("DataCopy from %s to %s in a kernel that makes no other call of the cube unit",
                    Name(MemoryOf(src)), Name(MemoryOf(dst))));
        }
        return copyForCube({"DataCopy", call.site}, dst, src, type, transfer);
    }
    if (core->isCube) {
        return;
    }
    if (core->asleep) {
        Issue(call);
        return MarkStale(dst, transfer.bursts * (transfer.length + transfer.ubGap));
    }
    NoteWrite(Pipe::V, dst, Span(transfer.bursts, transfer.length, transfer.ubGap));
    if (!Begin(call, type, transfer, true)) {
        return;
    }
    ++machine.counts.copies;
    RecordBulk(call, Action::VECTOR, Type::U16, transfer.bursts * RoundUp(transfer.length, REPEAT) / 2);
    const int64_t srcGap = transfer.gmGap;
    UseBursts(call, "source", Pipe::V, src, transfer.bursts, transfer.length, srcGap, false);
    UseBursts(call, "destination", Pipe::V, dst, transfer.bursts, transfer.length, transfer.ubGap, true);
    for (int64_t i = 0; i < transfer.bursts; ++i) {
        const int64_t from = src.address + i * (transfer.length + srcGap);
        const int64_t to = dst.address + i * (transfer.length + transfer.ubGap);
        if (from != to) {
            RequireApart(call, "source and destination", from, transfer.length, to, transfer.length);
            std::memcpy(&core->ub[to], &core->ub[from], transfer.length);
            std::memcpy(&core->shadow[to], &core->shadow[from], transfer.length);
        }
    }
}

void SetAtomic(Call call, Fold fold, Type type)
{
    RequireApi(call, type);
    core->atomic = true;
    core->atomicFold = fold;
    core->atomicType = type;
    core->atomicSite = call.site;
}

void ClearAtomic() { core->atomic = false; }

} // namespace opgen_model
