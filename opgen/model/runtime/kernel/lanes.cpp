#include "lanes.h"

#include <algorithm>
#include <cstring>

namespace opgen_model {

namespace {

void LeadingBits(uint64_t* mask, int64_t lanes)
{
    for (int word = 0; word < 2; ++word) {
        const int64_t bits = std::clamp<int64_t>(lanes - 64 * word, 0, 64);
        mask[word] = bits == 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
    }
}

bool Takes(const char* api, Type type)
{
    const auto found = machine.chip.apiTypes.find(api);
    return found != machine.chip.apiTypes.end() && (found->second >> static_cast<int>(type) & 1) != 0;
}

bool SkipsEmptyLanes(Call call, int64_t count)
{
    if (count != 0 || !machine.chip.Has("predicated")) {
        return SkipEmpty(call, count);
    }
    Warn("zero-count", call.site, Format("%s on no elements does nothing here, but the manual forbids it", call.api));
    return true;
}

} // namespace

Lanes::Lanes(
    Call call, Extent extent, std::initializer_list<const Operand*> operands, int64_t maxRepeat, Count counting)
    : call_(call), dense_(extent.form == Extent::COUNT)
{
    int64_t widest = 2;
    int64_t piece = REPEAT; // the most lanes that are contiguous in every operand
    for (const Operand* operand : operands) {
        if (operand != nullptr) {
            widest = std::max(widest, SizeOf(operand->type));
            piece = std::min(piece, operand->blockStride == 1 ? REPEAT : BLOCK / SizeOf(operand->type));
        }
    }
    perRepeat = REPEAT / widest;
    uint64_t mask[2] = {extent.bits[0], extent.bits[1]};
    if (extent.form == Extent::REGISTER && core->emptiedMask.file != nullptr) {
        Complain("mode", call.site,
            Format("%s takes its mask from the register, which the GatherMask at %s left at zero: set it again first",
                call.api, Where(core->emptiedMask).c_str()));
    }

    if (dense_ || core->counterMode) {
        const int64_t count = extent.form == Extent::REGISTER ? static_cast<int64_t>(core->mask[0])
            : extent.form == Extent::BITS                     ? static_cast<int64_t>(extent.bits[0])
                                                              : extent.count;
        LeaveMask(extent);
        if (SkipsEmptyLanes(call, count)) {
            return;
        }
        RequireRange(call, "count", count, 1, INT32_MAX);
        if (counting == IN_EACH_REPEAT && !dense_) {
            RequireRange(call, "count", count, 1, machine.chip.ubBytes);
            RequireRange(call, "number of repeats", extent.repeat, 0, maxRepeat);
            repeats = SkipEmpty(call, extent.repeat) ? 0 : extent.repeat;
            for (int64_t i = 0, pieces = CeilDiv(count, piece); i < repeats * pieces; ++i) {
                runs.push_back({i / pieces, i % pieces * piece, std::min(piece, count - i % pieces * piece)});
            }
            return;
        }
        repeats = CeilDiv(count, perRepeat);
        if ((dense_ && counting != BY_REPEAT) || count > machine.chip.ubBytes) {
            runs.push_back({0, 0, count});
            return;
        }
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            const int64_t lanes = std::min(perRepeat, count - repeat * perRepeat);
            for (int64_t first = 0; first < lanes; first += piece) {
                runs.push_back({repeat, first, std::min(piece, lanes - first)});
            }
        }
        return;
    }

    if (extent.form == Extent::REGISTER) {
        std::copy(core->mask, core->mask + 2, mask);
    } else if (extent.form == Extent::LEADING) {
        const bool whole = extent.count >= 128; // which the toolkit takes for all lanes of any type
        RequireRange(call, "mask", whole ? perRepeat : extent.count, 0, perRepeat);
        LeadingBits(mask, extent.count);
    }
    if (extent.form == Extent::LEADING ? extent.count > perRepeat
                                       : extent.form == Extent::BITS && perRepeat <= 64 && mask[1] != 0) {
        Warn("range", call.site,
            Format("%s: a repeat has %lld lanes, so the chip ignores the rest of the mask", call.api, Long{perRepeat}));
    }
    LeaveMask(extent);
    RequireRange(call, "number of repeats", extent.repeat, 0, maxRepeat);
    if (SkipEmpty(call, extent.repeat) || SkipsEmptyLanes(call, (mask[0] | mask[1]) != 0)) {
        return;
    }
    repeats = extent.repeat;
    AddRepeat(0, mask, piece);
    const size_t perMask = runs.size();
    runs.reserve(perMask * std::min<int64_t>(repeats, 255));
    for (size_t i = perMask; i < perMask * repeats; ++i) {
        runs.push_back({runs[i - perMask].repeat + 1, runs[i - perMask].first, runs[i - perMask].count});
    }
}

void Lanes::AddRepeat(int64_t repeat, const uint64_t* mask, int64_t piece)
{
    bool open = false;
    for (int64_t lane = 0; lane < perRepeat; ++lane) {
        const bool on = (mask[lane / 64] >> (lane % 64) & 1) != 0;
        if (on && open && (lane & (piece - 1)) != 0) {
            ++runs.back().count;
        } else if (on) {
            runs.push_back({repeat, lane, 1});
        }
        open = on;
    }
}

int64_t Lanes::Address(const Operand& operand, int64_t repeat, int64_t lane) const
{
    const int64_t size = SizeOf(operand.type);
    if (dense_) {
        return operand.at.address + (repeat * perRepeat + lane) * size;
    }
    const int64_t byte = lane * size;
    return operand.at.address + BLOCK * (repeat * operand.repeatStride + byte / BLOCK * operand.blockStride) +
        byte % BLOCK;
}

std::pair<int64_t, int64_t> Lanes::Hull(const Operand& operand) const
{
    int64_t begin = INT64_MAX;
    int64_t end = INT64_MIN;
    for (const Run& run : runs) {
        const int64_t at = Address(operand, run);
        begin = std::min(begin, at);
        end = std::max(end, at + run.count * SizeOf(operand.type));
    }
    return {begin, end};
}

void Lanes::Use(const char* role, const Operand& operand, bool write) const
{
    const auto [first, last] = Hull(operand);
    RequireInside(call_, role, Resolve(call_, role, operand.at), first, last);
    int64_t begin = Address(operand, runs.front());
    int64_t end = begin;
    if (!write && last <= Capacity(Memory::UB) && core->shadow[begin] == POISON &&
        std::all_of(&core->shadow[first], &core->shadow[last], [](uint8_t shadow) { return shadow == POISON; })) {
        machine.blindReads.emplace(core->index, call_);
    }
    for (const Run& run : runs) {
        const int64_t at = Address(operand, run);
        if (at < begin || at > end) {
            TouchUb(call_, Pipe::V, begin, end, write);
            begin = end = at;
        }
        end = std::max(end, at + run.count * SizeOf(operand.type));
    }
    TouchUb(call_, Pipe::V, begin, end, write);
}

void Lanes::RequireApart(const char* what, const Operand& operand, int64_t begin, int64_t bytes) const
{
    for (const Run& run : runs) {
        opgen_model::RequireApart(call_, what, Address(operand, run), run.count * SizeOf(operand.type), begin, bytes);
    }
}

void Lanes::RequireStrides(const Operand& operand, bool write, int64_t maxBlockStride, int64_t maxRepeatStride) const
{
    RequireRange(call_, write ? "destination's block stride" : "block stride", operand.blockStride, write ? 1 : 0,
        maxBlockStride);
    RequireRange(call_, "repeat stride", operand.repeatStride, 0, maxRepeatStride);
}

void Lanes::CheckOverlap(const Operand& dst, const Operand& src, bool mayAccumulate) const
{
    const Buffer& written = core->buffers[dst.at.buffer];
    const Buffer& read = core->buffers[src.at.buffer];
    if (written.end <= read.begin || read.end <= written.begin) { // tensors placed by address may share bytes
        return;
    }
    const auto [dstBegin, dstEnd] = Hull(dst);
    const auto [srcBegin, srcEnd] = Hull(src);
    const int64_t dstSize = SizeOf(dst.type);
    const int64_t srcSize = SizeOf(src.type);
    if (dstEnd <= srcBegin || srcEnd <= dstBegin || (dense_ && dstBegin == srcBegin && dstSize <= srcSize)) {
        return;
    }
    // For each byte of the destination: the repeat that wrote it last, and from which lane.
    struct Writer {
        int32_t repeat = -1, lane = 0;
    };
    std::vector<Writer> writers(dstEnd - dstBegin);
    std::vector<Run> pieces = runs;
    if (dense_) {
        pieces.clear();
        for (int64_t left = runs.back().repeat * perRepeat + runs.back().count; left > 0; left -= perRepeat) {
            pieces.push_back({static_cast<int64_t>(pieces.size()), 0, std::min(left, perRepeat)});
        }
    }
    bool trails = false; // a repeat overwrites what it has already read
    for (size_t first = 0, stop = 0; first < pieces.size(); first = stop) {
        const int32_t repeat = static_cast<int32_t>(pieces[first].repeat);
        for (; stop < pieces.size() && pieces[stop].repeat == repeat; ++stop) {
            Writer* writer = &writers[Address(dst, pieces[stop]) - dstBegin];
            for (int64_t i = 0; i < pieces[stop].count; ++i, writer += dstSize) {
                std::fill_n(writer, dstSize, Writer{repeat, static_cast<int32_t>(pieces[stop].first + i)});
            }
        }
        for (size_t k = first; k < stop; ++k) {
            int64_t at = Address(src, pieces[k]);
            for (int64_t i = 0; i < pieces[k].count; ++i, at += srcSize) {
                const Writer writer = at >= dstBegin && at < dstEnd ? writers[at - dstBegin] : Writer{};
                if (writer.repeat < 0) {
                    continue;
                }
                const int64_t lane = pieces[k].first + i;
                const char* problem = nullptr;
                if (writer.repeat != repeat || (repeat > 0 && dst.repeatStride == 0 && !dense_)) {
                    problem = mayAccumulate ? nullptr : "a repeat reads what an earlier repeat wrote";
                } else if (writer.lane < lane && (dstSize == srcSize || (dstSize > srcSize && stop - first > 1))) {
                    problem = "the destination partly overlaps a source; they must be the same or apart";
                } else {
                    trails |= dstSize > srcSize || (dstSize == srcSize && writer.lane > lane);
                }
                if (problem != nullptr) {
                    problem = dstSize > srcSize ? "a widening conversion overwrites its own source" : problem;
                    return Complain("overlap", call_.site, Format("%s: %s", call_.api, problem));
                }
            }
        }
    }
    if (trails) {
        WarnOfOverlap(call_, "destination and a source");
    }
}

void Taint(uint8_t* shadow, int64_t size, const uint8_t* source, int64_t sourceSize, int64_t count)
{
    if (AllKnown(source, count * sourceSize)) {
        return;
    }
    for (int64_t i = 0; i < count; ++i) {
        uint8_t known = KNOWN;
        for (int64_t byte = 0; byte < sourceSize; ++byte) {
            known &= source[i * sourceSize + byte];
        }
        if (known != KNOWN) {
            std::memset(shadow + i * size, POISON, size);
        }
    }
}

void BeginVectorCall(Call call, Type type)
{
    Issue(call);
    if (!Takes(call.api, type)) {
        const char* chip = machine.chip.name.c_str();
        if (machine.chip.Has("more_types")) {
            NotModelled(call.site, Format("%s for %s on %s", call.api, Name(type), chip));
        }
        if (Takes(Format("%s(unlisted)", call.api).c_str(), type)) {
            Warn("unsupported", call.site,
                Format("the manual has no %s for %s on %s, though the toolkit has", call.api, Name(type), chip));
        } else {
            RequireApi(call, type);
        }
    }
    ++machine.counts.vectorCalls;
}

void WarnOfOverlap(Call call, const char* what)
{
    Warn("overlap", call.site,
        Format("%s: the %s overlap, which the manual does not allow; here each byte is read before it is overwritten",
            call.api, what));
}

Registers& VectorRegisters() { return CoreState<Registers>(); }

void LeaveMask(const Extent& extent)
{
    if (extent.keepsRegister || extent.form == Extent::REGISTER) {
        return;
    }
    core->emptiedMask = {};
    if (extent.form == Extent::COUNT) {
        core->counterMode = false;
        LeadingBits(core->mask, 128);
    } else if (!core->counterMode && extent.form == Extent::LEADING) {
        LeadingBits(core->mask, extent.count);
    } else if (!core->counterMode && extent.form == Extent::BITS) {
        std::copy(extent.bits, extent.bits + 2, core->mask);
    }
}

void SetCounterMode(bool on, Site site)
{
    core->counterMode = on && !core->isCube;
    core->counterSite = site;
}

void SetMaskRegister(uint64_t high, uint64_t low)
{
    core->mask[0] = low;
    core->mask[1] = high;
    core->emptiedMask = {};
}

void SetMaskLength(int64_t length, Type type, Site site)
{
    if (core->counterMode) {
        return SetMaskRegister(0, length);
    }
    if (length != 128) { // which stands for all lanes of any type
        RequireRange({"SetVectorMask", site}, "mask", length, 0, REPEAT / std::max<int64_t>(SizeOf(type), 2));
    }
    LeadingBits(core->mask, length);
    core->emptiedMask = {};
}

} // namespace opgen_model
