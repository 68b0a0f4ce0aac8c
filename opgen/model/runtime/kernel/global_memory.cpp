// GM: bounds to the byte, the scalar cache, and the final state of the outputs.
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "launch.h"
#include "numbers.h"
#include "recording.h"

namespace opgen_model {

namespace {

// Unmapped space on both sides of each argument, so that a stray pointer still names its tensor.
constexpr int64_t MOAT = int64_t{64} << 20;
constexpr int64_t WIDE_MOAT = int64_t{1} << 36; // for one so large that a 32-bit offset into it may turn negative
constexpr int64_t PAGE = 65536;
constexpr int64_t SLACK = 1 << 20; // behind each argument, into which --keep-going lets an access run

RangeMap<GmTouch> dirtyLines; // scalar stores that still sit in a core's cache
uint64_t now = 0;

int64_t Address(const Region& region, int64_t offset) { return reinterpret_cast<intptr_t>(region.data) + offset; }

int64_t Moat(const Region& region) { return region.bytes > INT32_MAX ? WIDE_MOAT : MOAT; }

int64_t Mapped(const Region& region) { return RoundUp(region.bytes, PAGE) + (machine.keepGoing ? SLACK : 0); }

uint8_t* MapPages(int64_t bytes, int protection)
{
    void* pages = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
        Fault("memory", {}, Format("this machine cannot provide the %lld bytes that the run needs", Long{bytes}));
    }
    return static_cast<uint8_t*>(pages);
}

void CheckCaches(Call call, const Region& region, int64_t offset, int64_t bytes, bool write, bool scalar)
{
    dirtyLines.Visit(
        Address(region, offset), Address(region, offset + bytes), [&](int64_t begin, int64_t end, const GmTouch& line) {
            bool affected = write;
            region.writes.Visit(begin - Address(region, 0), end - Address(region, 0),
                [&](int64_t, int64_t, const GmWrite& last) { affected |= last.scalar; });
            if (line.write && affected && !(scalar && line.core == core->index)) {
                Complain("cache", call.site,
                    Format("%s %s %s where the SetValue at %s still sits in the cache of core %lld: it needs "
                           "DataCacheCleanAndInvalid first",
                        call.api, write ? "writes" : "reads", region.name.c_str(), Where(line.call.site).c_str(),
                        Long{line.core}));
            }
        });
    if (!scalar) {
        return;
    }
    const int64_t line = offset / CACHE_LINE * CACHE_LINE;
    const uint64_t fetched = core->cachedLines.emplace(Address(region, line), now).first->second;
    region.writes.Visit(
        write ? line : offset, write ? line + CACHE_LINE : offset + bytes, [&](int64_t, int64_t, const GmWrite& last) {
            if (last.time > fetched && !(last.scalar && last.core == core->index)) {
                Complain("cache", call.site,
                    Format("%s uses a cached line of %s from before the write at %s: it needs "
                           "DataCacheCleanAndInvalid first",
                        call.api, region.name.c_str(), Where(last.site).c_str()));
            }
        });
}

// Bytes that the API never wrote are accepted only where a raw pointer visibly changed them.
void RequireWritten(const Region& region, int64_t begin, int64_t end)
{
    const int64_t size = SizeOf(region.type);
    for (int64_t at = begin; at < end; at += size) {
        const uint8_t* element = region.data + at;
        if (region.shadow[at] != KNOWN &&
            std::all_of(element, element + std::min(size, end - at), [](uint8_t byte) { return byte == GARBAGE; })) {
            if (BlameRepeatedWrite(region, at / size)) {
                return;
            }
            return Complain("unwritten", {},
                Format("element %lld of the %lld in output %s is never written", Long{at / size},
                    Long{region.bytes / size}, region.name.c_str()));
        }
    }
}

// Where a value that nothing wrote most often starts, far from the copy that takes it out.
std::string FirstBlindRead(int64_t index)
{
    const auto found = machine.blindReads.find(index);
    if (found == machine.blindReads.end()) {
        return "";
    }
    const Call call = found->second;
    return Format("; the first call to read only such memory is %s at %s", call.api, Where(call.site).c_str());
}

} // namespace

void MapRegion(Region& region)
{
    const int64_t mapped = Mapped(region);
    region.store = region.data = MapPages(mapped + 2 * Moat(region), PROT_NONE) + Moat(region);
    if (region.sparse != nullptr) {
        if (region.role != Region::INPUT) {
            region.store = MapPages(2 * (mapped + PAGE), PROT_READ | PROT_WRITE);
            region.shadow = region.store + mapped + PAGE;
#ifdef MADV_NOHUGEPAGE
            madvise(region.store, 2 * (mapped + PAGE), MADV_NOHUGEPAGE);
#endif
        }
        return;
    }
    mprotect(region.data, mapped, PROT_READ | PROT_WRITE);
    const bool result = region.role == Region::OUTPUT || region.role == Region::SHAPES;
    const bool fresh = result || region.role == Region::WORKSPACE;
    const int64_t kept = result && !region.blank ? 0 : region.bytes;
    std::memset(region.data + kept, GARBAGE, mapped - kept);
    if (fresh || region.blank || region.role == Region::IN_PLACE) {
        region.shadow = MapPages(mapped + PAGE, PROT_READ | PROT_WRITE);
    }
    if (region.role == Region::IN_PLACE && !region.blank) {
        std::memset(region.shadow, KNOWN, region.bytes);
    }
}

void Transport(const std::string& path, uint8_t* data, int64_t bytes, bool save)
{
    std::FILE* file = std::fopen(path.c_str(), save ? "wb" : "rb");
    const size_t size = static_cast<size_t>(bytes);
    const bool moved =
        file != nullptr && (save ? std::fwrite(data, 1, size, file) : std::fread(data, 1, size, file)) == size;
    if (!moved || std::fclose(file) != 0) {
        Fault("memory", {}, Format("cannot %s the temporary file %s", save ? "write" : "read", path.c_str()));
    }
}

void ReadGm(const Region& region, int64_t offset, int64_t bytes, uint8_t* data, uint8_t* shadow)
{
    if (region.sparse != nullptr) {
        return ReadSparse(region, offset, bytes, data, shadow);
    }
    std::memcpy(data, region.data + offset, bytes);
    region.shadow != nullptr ? std::memcpy(shadow, region.shadow + offset, bytes) : std::memset(shadow, KNOWN, bytes);
    if (const int64_t inside = std::max<int64_t>(region.bytes - offset, 0); inside < bytes) {
        std::memset(shadow + inside, POISON, bytes - inside);
    }
}

Global Locate(const void* address)
{
    uint8_t* pointer = static_cast<uint8_t*>(const_cast<void*>(address));
    for (size_t i = 0; i < machine.regions.size(); ++i) {
        const int64_t offset = reinterpret_cast<intptr_t>(pointer) - Address(machine.regions[i], 0);
        const int64_t moat = Moat(machine.regions[i]);
        if (offset >= -moat && offset < machine.regions[i].bytes + moat) {
            return {static_cast<int>(i), pointer};
        }
    }
    return {-1, pointer};
}

Region& BoundGm(Call call, Global at, int64_t bytes, bool write)
{
    if (program.vetGm != nullptr) {
        program.vetGm(call, at, write);
    }
    if (at.region < 0) {
        Fault("gm-bounds", call.site,
            Format("%s: the GlobalTensor %s", call.api,
                at.address == nullptr ? "is null: it is absent, or SetGlobalBuffer was never called"
                                      : "points into none of the kernel's arguments"));
    }
    Region& region = machine.regions[at.region];
    const int64_t offset = reinterpret_cast<intptr_t>(at.address) - Address(region, 0);
    if (offset < 0 || bytes > region.bytes - offset) {
        const bool mapped = offset >= 0 && bytes <= Mapped(region) - offset;
        const bool byRounding = offset >= 0 && offset < region.bytes && bytes % BLOCK == 0 &&
            bytes - (region.bytes - offset) < BLOCK && region.role != Region::WORKSPACE;
        (mapped ? Complain : Fault)("gm-bounds", call.site,
            Format("%s %s bytes %lld to %lld of %s, which has %lld%s", call.api, write ? "writes" : "reads",
                Long{offset}, Long{offset + bytes}, region.name.c_str(), Long{region.bytes},
                byRounding ? ": less than a block past the end" : ""));
    }
    if (write && region.shadow == nullptr) {
        // Shipped operators do update inputs that they do not declare as outputs.
        const bool passes = region.role == Region::INPUT && region.members.empty() && !machine.sampling.on;
        (passes ? Warn : Complain)(
            "gm-bounds", call.site, Format("%s writes to %s, which is read-only", call.api, region.name.c_str()));
        region.shadow = MapPages(Mapped(region) + PAGE, PROT_READ | PROT_WRITE);
        std::memset(region.shadow, KNOWN, region.bytes);
    }
    return region;
}

static void Touch(Call call, Pipe pipe, Region& region, int64_t offset, int64_t bytes, bool write, bool uncached)
{
    if (program.watchGm != nullptr && !machine.timeOnly) {
        program.watchGm(call, region, offset, bytes, write);
    }
    (write ? machine.counts.gmWritten : machine.counts.gmRead) += bytes;
    machine.counts.coreBytes[core->index] += bytes;
    machine.counts.gmBursts += pipe != Pipe::S;
    if (region.shadow == nullptr || machine.timeOnly) {
        return; // nothing can race on what nothing writes
    }
    const bool scalar = pipe == Pipe::S && !uncached;
    GmTouch touch{Address(region, offset), Address(region, offset + bytes), core->index, call, write,
        uncached || (write && !scalar && core->atomic), pipe, core->calls};
    if (scalar && write) { // the cache writes whole lines back
        touch.begin = touch.begin / CACHE_LINE * CACHE_LINE;
        touch.end = RoundUp(touch.end, CACHE_LINE);
    }
    CheckRaces(touch, region, offset, bytes, scalar);
    CheckCaches(call, region, offset, bytes, write, scalar);
    TouchOwnGm(call, pipe, touch.begin, touch.end, write, touch.atomic);
    core->gmTouches.push_back(touch);
    if (write) {
        region.writes.Assign(offset, offset + bytes, {call.site, core->index, ++now, scalar});
        if (region.sparse != nullptr) {
            region.sparse->pitch = 0;
        }
        if (machine.tracesOrigins) {
            TraceStore(call, region, offset, bytes, pipe != Pipe::S && core->atomic);
        }
    }
    if (write && scalar) {
        dirtyLines.Assign(touch.begin, touch.end, touch);
    }
}

void TouchGm(Call call, Pipe pipe, Region& region, int64_t offset, int64_t bytes, bool write)
{
    Touch(call, pipe, region, offset, bytes, write, false);
}

void TouchGmUncached(Call call, Region& region, int64_t offset, int64_t bytes, bool write)
{
    Touch(call, Pipe::S, region, offset, bytes, write, true);
}

void EndLaunch()
{
    ForgetGmTouches();
    dirtyLines.Clear();
}

void LoadGlobal(Global at, void* value, int bytes, Type type, Site site)
{
    const Call call{"GetValue", site};
    Issue(call);
    ++machine.counts.scalarAccesses;
    Region& region = BoundGm(call, at, bytes, false);
    RecordScalar(call, at, false);
    const int64_t offset = at.address - region.data;
    TouchGm(call, Pipe::S, region, offset, bytes, false);
    std::vector<uint8_t> shadow(bytes);
    ReadGm(region, offset, bytes, static_cast<uint8_t*>(value), shadow.data());
    if (machine.sampling.on && region.role != Region::TILING) {
        RecordGm(call, region, {offset, 1, bytes, 0}, false);
        PassToScalarCode(value, bytes, AllKnown(shadow.data(), bytes));
    } else if (machine.timeOnly && !AllKnown(shadow.data(), bytes)) {
        Guess(value, bytes, type, site);
    } else if (!AllKnown(shadow.data(), bytes)) {
        Complain(
            "uninitialised", site, Format("GetValue reads a part of %s that holds no value yet", region.name.c_str()));
    }
}

void StoreGlobal(Global at, const void* value, int bytes, Site site)
{
    const Call call{"SetValue", site};
    Issue(call);
    ++machine.counts.scalarAccesses;
    Region& region = BoundGm(call, at, bytes, true);
    RecordScalar(call, at, true);
    region.blank = false;
    const int64_t offset = at.address - region.data;
    TouchGm(call, Pipe::S, region, offset, bytes, true);
    std::memcpy(region.store + offset, value, bytes);
    std::memset(region.shadow + offset, KNOWN, bytes);
    if (machine.sampling.on) {
        RecordGm(call, region, {offset, 1, bytes, 0}, true);
    }
}

void FlushCache(Global at, bool whole)
{
    auto& lines = core->cachedLines;
    const int64_t line = reinterpret_cast<intptr_t>(at.address) / CACHE_LINE * CACHE_LINE;
    auto next = whole ? lines.begin() : lines.lower_bound(line);
    for (; next != lines.end() && (whole || next->first == line); next = lines.erase(next)) {
        bool mine = false;
        dirtyLines.Visit(next->first, next->first + CACHE_LINE,
            [&](int64_t, int64_t, const GmTouch& store) { mine = store.core == core->index; });
        if (mine) {
            dirtyLines.Assign(next->first, next->first + CACHE_LINE, GmTouch{});
        }
    }
}

void CheckOutputs()
{
    for (const Region& region : machine.regions) {
        if (region.store == nullptr) {
            continue; // the model did not map it
        }
        const uint8_t* end = region.data + RoundUp(region.bytes, PAGE);
        const uint8_t* tail = region.data + region.bytes;
        bool reported = false;
        region.writes.Visit(region.bytes, INT64_MAX, [&](int64_t, int64_t, const GmWrite&) { reported = true; });
        if (!reported && tail != end && (*tail != GARBAGE || std::memcmp(tail, tail + 1, end - tail - 1) != 0)) {
            Complain("gm-bounds", {}, Format("a raw pointer wrote past the end of %s", region.name.c_str()));
        }
        if (region.role != Region::OUTPUT && region.role != Region::IN_PLACE) {
            continue;
        }
        const int64_t used = region.bytes - region.spareBytes;
        int64_t checked = 0;
        region.writes.Visit(0, used, [&](int64_t begin, int64_t stop, const GmWrite& write) {
            RequireWritten(region, checked, begin);
            checked = stop;
            if (!AllKnown(region.shadow + begin, stop - begin)) {
                const uint8_t* bad = std::find_if(
                    region.shadow + begin, region.shadow + stop, [](uint8_t shadow) { return shadow != KNOWN; });
                progress.core = write.core;
                Complain("uninitialised", write.site,
                    Format("element %lld of output %s comes from padding or from memory that nothing wrote",
                        Long{(bad - region.shadow) / SizeOf(region.type)}, region.name.c_str()) +
                        FirstBlindRead(write.core));
            }
        });
        RequireWritten(region, checked, used);
    }
}

} // namespace opgen_model
