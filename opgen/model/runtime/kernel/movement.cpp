// Calls that move elements to other lanes: Brcb, Gather and GatherMask.
#include <algorithm>
#include <cstring>
#include <utility>

#include "lanes.h"
#include "recording.h"

namespace opgen_model {

namespace {

// Constant sizes spare a call to the C library for each element.
void CopyElement(uint8_t* to, const uint8_t* from, int64_t size)
{
    size == 4 ? std::memmove(to, from, 4) : size == 2 ? std::memmove(to, from, 2) : std::memmove(to, from, 1);
}

void Move(int64_t to, int64_t from, int64_t size)
{
    CopyElement(&core->ub[to], &core->ub[from], size);
    CopyElement(&core->shadow[to], &core->shadow[from], size);
}

constexpr uint8_t PATTERNS[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff}; // those that GatherMask has built in

int64_t CountKept(int64_t pattern, int64_t lanes)
{
    const unsigned bits = PATTERNS[pattern];
    return lanes / 8 * __builtin_popcount(bits) + __builtin_popcount(bits & ((1u << lanes % 8) - 1));
}

// GatherMask does not restore the mask register. One chip leaves it alone, and one leaves the pattern in it.
void LeaveGatherMask(Call call, int64_t pattern, int64_t size, int64_t mask)
{
    static const bool setsRegister = machine.chip.Has("gathers_leave_mask");
    static const bool leavesPattern = machine.chip.Has("gather_mask_scratch");
    core->counterMode = false;
    if (setsRegister) {
        SetMaskRegister(0, mask);
        core->emptiedMask = mask == 0 ? call.site : Site{};
    } else if (leavesPattern && size > 1 && pattern >= 1 && pattern <= 6) {
        const uint64_t bits = PATTERNS[pattern] * uint64_t{0x0101010101010101};
        SetMaskRegister(size == 2 ? bits : 0, bits);
    }
}

// Where the count form of Gather is made of masked calls, the last one's mask stays.
void LeaveGatherTail(Extent& extent, int64_t size)
{
    static const bool setsRegister = machine.chip.Has("gathers_leave_mask");
    if (setsRegister && extent.form == Extent::COUNT && extent.count > 0 && !core->counterMode) {
        LeaveMask({Extent::LEADING, (extent.count - 1) % (REPEAT / size) + 1, {0, 0}, 1});
        extent.keepsRegister = true;
    }
}

// For a GatherMask of a sampled launch whose pattern is not known.
int64_t GuessKept(Call call, Local dst, int64_t size, int64_t lanes)
{
    const int64_t end = std::min(dst.address + lanes * size, Resolve(call, "destination", dst).end);
    std::fill(&core->shadow[0] + std::min(dst.address, end), &core->shadow[0] + end, POISON);
    uint8_t share = 0;
    PassToScalarCode(&share, 1, false);
    return lanes * share / UINT8_MAX;
}

// A repeat of Gather fetches all its elements before it stores any, which shipped code counts on.
class Gatherer {
public:
    Gatherer(Call call, const Buffer& source, int64_t base, int64_t size)
        : call_(call), source_(source), base_(base), size_(size)
    {
    }

    void Read(int64_t table, const Run& run)
    {
        if (!AllKnown(&core->shadow[table], run.count * 4)) {
            if (!machine.sampling.on) {
                Complain("uninitialised", call_.site, "Gather uses an offset that nothing wrote");
            }
            std::memset(shadow_ + run.first * size_, POISON, run.count * size_);
            return;
        }
        for (int64_t i = 0; i < run.count; ++i) {
            uint32_t offset;
            std::memcpy(&offset, &core->ub[table + i * 4], 4);
            Fetch(static_cast<uint32_t>(base_ + offset), (run.first + i) * size_);
        }
    }

    void Write(int64_t to, const Run& run)
    {
        const int64_t bytes = run.count * size_;
        std::memcpy(&core->ub[to], values_ + run.first * size_, bytes);
        std::memcpy(&core->shadow[to], shadow_ + run.first * size_, bytes);
        if (to < source_.end && source_.begin < to + bytes) {
            written_.resize(source_.end - source_.begin);
            std::fill(written_.begin() + (std::max(to, source_.begin) - source_.begin),
                written_.begin() + (std::min(to + bytes, source_.end) - source_.begin), 1);
        }
    }

    void Finish() const
    {
        if (first_ >= last_) {
            return;
        }
        TouchUb(call_, Pipe::V, first_, last_, false);
        if (!written_.empty() && std::memchr(&written_[first_ - source_.begin], 1, last_ - first_) != nullptr) {
            WarnOfOverlap(call_, "source and destination");
        }
    }

private:
    void Fetch(int64_t from, int64_t slot)
    {
        if ((from & (size_ - 1)) != 0) {
            Complain("alignment", call_.site,
                Format("Gather: offsets count bytes, and %lld is not a multiple of the element's %lld",
                    Long{from - base_ / BLOCK * BLOCK}, Long{size_}));
        }
        if (from < source_.begin || from + size_ > source_.end) {
            RequireInside(call_, "gathered element", source_, from, from + size_);
            TouchUb(call_, Pipe::V, from, from + size_, false); // the run goes on, with what lies there
            CopyElement(values_ + slot, &core->ub[from], size_);
            CopyElement(shadow_ + slot, &core->shadow[from], size_);
            return;
        }
        if (!written_.empty() && written_[from - source_.begin] != 0) {
            Complain("overlap", call_.site,
                "Gather: the source and destination overlap, and a repeat reads what an earlier repeat wrote");
        }
        first_ = std::min(first_, from);
        last_ = std::max(last_, from + size_);
        CopyElement(values_ + slot, &core->ub[from], size_);
        CopyElement(shadow_ + slot, &core->shadow[from], size_);
    }

    Call call_;
    const Buffer& source_;
    int64_t base_, size_;
    int64_t first_ = INT64_MAX, last_ = INT64_MIN;
    uint8_t values_[REPEAT] = {}, shadow_[REPEAT] = {};
    std::vector<uint8_t> written_; // for each byte of the source's buffer, once the call has written to that
};

} // namespace

void FillWithIndices(Call call, Operand dst, const void* first, Extent extent)
{
    if (Skips(call, dst, extent, {})) {
        return;
    }
    BeginVectorCall(call, dst.type);
    const Lanes lanes(call, extent, {&dst});
    if (lanes.Empty()) {
        return;
    }
    lanes.RequireStrides(dst, true, UINT16_MAX, UINT8_MAX);
    lanes.Use("destination", dst, true);
    const int64_t size = SizeOf(dst.type);
    const auto fill = [&](auto start) {
        Load(&start, first, dst.type, 1);
        for (const Run& run : lanes.runs) {
            const int64_t to = lanes.Address(dst, run);
            for (int64_t i = 0; i < run.count; ++i) {
                const decltype(start) value = start + (lanes.Position(run) + i);
                Store(&core->ub[to + i * size], &value, dst.type, 1);
            }
            std::memset(&core->shadow[to], KNOWN, run.count * size);
        }
    };
    IsFloat(dst.type) ? fill(float{}) : fill(int64_t{});
}

void SpreadToBlocks(Call call, Operand dst, Local src, int64_t repeat, bool keepsMask)
{
    const int64_t size = SizeOf(dst.type);
    const Extent extent{Extent::LEADING, REPEAT / size, {0, 0}, repeat, keepsMask};
    const bool counterMode = std::exchange(core->counterMode, false); // which the call does not heed
    if (Skips(call, dst, extent, {{}, {src}})) {
        core->counterMode = counterMode;
        return;
    }
    BeginVectorCall(call, dst.type);
    const Lanes lanes(call, extent, {&dst});
    core->counterMode = counterMode;
    if (lanes.Empty()) {
        return;
    }
    lanes.RequireStrides(dst, true, UINT16_MAX, 4095);
    if (machine.chip.Has("brcb_scratch")) {
        RequireReservedScratch(call);
    }
    UseUb(call, "source, read in groups of 8,", Pipe::V, src, repeat * 8 * size, false);
    lanes.Use("destination", dst, true);
    if (repeat == 1 && src.address == dst.at.address) {
        WarnOfOverlap(call, "source and destination");
    } else {
        lanes.RequireApart("source and destination", dst, src.address, repeat * 8 * size);
    }
    for (auto run = lanes.runs.rbegin(); run != lanes.runs.rend(); ++run) { // backwards, so that it works in place
        const int64_t to = lanes.Address(dst, *run);
        for (int64_t i = run->count - 1; i >= 0; --i) {
            Move(to + i * size, src.address + (lanes.Position(*run) + i) * size / BLOCK * size, size);
        }
    }
}

void GatherLanes(Call call, Operand dst, Local src, Local offsets, int64_t base, Extent extent)
{
    const int64_t size = SizeOf(dst.type);
    LeaveGatherTail(extent, size);
    if (Skips(call, dst, extent, {{}, {src, offsets}})) {
        return;
    }
    BeginVectorCall(call, dst.type);
    const Lanes lanes(call, extent, {&dst}, UINT8_MAX, Lanes::BY_REPEAT);
    if (lanes.Empty()) {
        return;
    }
    if (extent.form == Extent::COUNT) { // whose last part of a repeat is a call of its own
        RequireRange(call, "number of repeats", extent.count / lanes.perRepeat, 0, UINT8_MAX);
    }
    const int64_t reach = lanes.Position(lanes.runs.back()) + lanes.runs.back().count;
    UseUb(call, "table of offsets", Pipe::V, offsets, reach * 4, false);
    lanes.Use("destination", dst, true);
    if (offsets.address == dst.at.address && dst.repeatStride <= 8) {
        WarnOfOverlap(call, "offsets and destination");
    } else {
        lanes.RequireApart("offsets and destination", dst, offsets.address, reach * 4);
    }
    Gatherer gatherer(call, Resolve(call, "source", src), src.address + base, size);
    for (size_t first = 0, stop = 0; first < lanes.runs.size(); first = stop) {
        for (; stop < lanes.runs.size() && lanes.runs[stop].repeat == lanes.runs[first].repeat; ++stop) {
            const Run& run = lanes.runs[stop];
            gatherer.Read(offsets.address + lanes.Position(run) * 4, run);
        }
        for (size_t i = first; i < stop; ++i) {
            gatherer.Write(lanes.Address(dst, lanes.runs[i]), lanes.runs[i]);
        }
    }
    gatherer.Finish();
}

int64_t CompactLanes(
    Call call, Local dst, Operand src, int64_t pattern, Operand bits, bool counted, int64_t lanes, int64_t repeat)
{
    if (core->isCube) {
        return 0;
    }
    const Type taken = pattern == 0 ? bits.type : SizeOf(src.type) == 2 ? Type::U16 : Type::U32;
    if (SizeOf(taken) != SizeOf(src.type) && machine.chip.Has("whole_api")) {
        Warn("unsupported", call.site,
            Format("the manual has no such %s for %s: it takes lanes of %s", call.api, Name(src.type), Name(taken)));
        src.type = taken;
    }
    NoteWrite(Pipe::V, dst, dst.end - dst.address);
    BeginVectorCall(call, src.type);
    const int64_t size = SizeOf(src.type);
    const int64_t perRepeat = REPEAT / size;
    const bool older = machine.chip.Has("gather_mask_total"); // it lacks pattern 7, and its mask counts all repeats
    RequireRange(call, "pattern", pattern, 0, older ? 6 : 7);
    RequireRange(call, "number of repeats", repeat, 0, UINT16_MAX);
    RequireRange(call, "block stride", src.blockStride, 0, UINT8_MAX);
    RequireRange(call, "repeat stride", src.repeatStride, 0, UINT16_MAX);
    const int64_t mask = lanes;
    lanes = counted ? lanes : perRepeat;
    RequireRange(call, "mask", lanes, 0, UINT32_MAX);
    const int64_t total = counted && older ? lanes : lanes * repeat;
    const int64_t width = counted && older ? perRepeat : lanes;
    LeaveGatherMask(call, pattern, size, mask);
    VectorRegisters().kept = {0, !core->asleep};
    if (SkipEmpty(call, total)) {
        return 0;
    }
    if (pattern != 0 && machine.chip.Has("gather_mask_scratch")) {
        RequireReservedScratch(call);
    }
    RecordBulk(call, Action::VECTOR, src.type, CeilDiv(total, width) * RoundUp(width, perRepeat));
    const auto source = [&](int64_t row, int64_t lane) {
        const int64_t block = row * src.repeatStride + lane * size / BLOCK * src.blockStride;
        return src.at.address + block * BLOCK + lane * size % BLOCK;
    };
    const int64_t lastRow = (total - 1) / width;
    const int64_t lastLane = (total - 1) % width;
    const int64_t srcBytes = source(lastRow, lastLane) + size - src.at.address;
    UseUb(call, "source", Pipe::V, src.at, srcBytes, false);
    if (pattern == 0) {
        UseUb(call, "pattern", Pipe::V, bits.at, lastRow * bits.repeatStride * BLOCK + lastLane / 8 + 1, false);
    }
    if (core->asleep && pattern != 0) {
        MarkStale(dst, total * size);
        return lastRow * CountKept(pattern, width) + CountKept(pattern, lastLane + 1);
    }
    if (machine.timeOnly && !HoldsValue(pattern == 0 ? bits.at : src.at)) {
        int64_t count = total;
        if (pattern != 0) {
            count = lastRow * CountKept(pattern, width) + CountKept(pattern, lastLane + 1);
        } else {
            uint8_t none; // the first attempt keeps all lanes
            Guess(&none, 1, Type::U8, call.site);
            count = none != 0 ? 0 : total;
        }
        Forget(dst, count * size);
        return VectorRegisters().kept.bits = count;
    }
    std::vector<int64_t> kept;
    for (int64_t row = 0; row <= lastRow; ++row) {
        for (int64_t lane = 0; lane < (row < lastRow ? width : lastLane + 1); ++lane) {
            const int64_t at = bits.at.address + row * bits.repeatStride * BLOCK + lane / 8;
            if (pattern == 0 && (core->asleep || (core->shadow[at] >> lane % 8 & 1) == 0)) {
                if (machine.sampling.on) {
                    return GuessKept(call, dst, size, total);
                }
                Complain("uninitialised", call.site, "GatherMask uses a pattern that nothing wrote");
            }
            if (((pattern == 0 ? core->ub[at] : PATTERNS[pattern]) >> lane % 8 & 1) != 0) {
                kept.push_back(source(row, lane));
            }
        }
    }
    const int64_t count = static_cast<int64_t>(kept.size());
    VectorRegisters().kept.bits = count;
    if (count > 0) {
        UseUb(call, "destination", Pipe::V, dst, count * size, true);
    }
    if (dst.address != src.at.address) {
        RequireApart(call, "source and destination", src.at.address, srcBytes, dst.address, count * size);
    }
    for (int64_t i = 0; i < count; ++i) {
        if (kept[i] != dst.address + i * size) {
            Move(dst.address + i * size, kept[i], size);
        }
    }
    return count;
}

} // namespace opgen_model
