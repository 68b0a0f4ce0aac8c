// Where each element of the outputs came from: its core, its tile, the call that stored it and the one that computed
// it. Only a launch that asks for it keeps this record.
#include <algorithm>
#include <cstring>

#include "machine.h"

namespace opgen_model {

namespace {

constexpr int64_t NO_CALL = -1;

// The calls that gave some bytes of a core their value. A cast or a copy is kept apart: it seldom is the cause.
struct Makers {
    int64_t computed = NO_CALL, converted = NO_CALL;
};

struct Origin {
    int64_t core, tile, stored, atomic;
    Makers makers;
};

struct Stretch {
    int64_t begin, end;
};

// What one call touches. That is known only when the next one starts.
struct OpenCall {
    int64_t core = -1;
    uint64_t number = 0;
    int64_t id = NO_CALL;
    bool converts = false;
    std::vector<Stretch> reads, writes;
    Region* region = nullptr; // that it writes to, unless that is a memory of the core
    Origin origin{};
};

// Copies belong to one tile until the core computes, fetches or dequeues something new.
struct TileCount {
    int64_t tile = -1;
    uint64_t fills = 0;
    int32_t dequeued = 0;
};

struct CoreRecord {
    RangeMap<Makers> makers;
    uint64_t fills = 0;
    std::map<const Region*, TileCount> tiles;
};

struct OriginRecord {
    OpenCall open;
    std::map<int64_t, CoreRecord> cores;
    std::map<const Region*, RangeMap<Origin>> regions;
    std::map<std::tuple<const char*, const char*, int, std::string>, int64_t> ids;
    std::string calls; // in the order of their ids, as JSON
} originRecord;

int64_t IdOf(Call call)
{
    const std::string callers = LibraryCallers(call.site);
    auto& ids = originRecord.ids;
    const auto [found, fresh] = ids.try_emplace({call.api, call.site.file, call.site.line, callers}, ids.size());
    if (fresh) {
        originRecord.calls +=
            Format("%s{\"api\":\"%s\",\"line\":%d,\"callers\":\"%s\",\"file\":", found->second == 0 ? "" : ",",
                call.api, call.site.line, callers.c_str()) +
            Quote(call.site.file != nullptr ? call.site.file : "") + "}";
    }
    return found->second;
}

int64_t TotalBytes(const std::vector<Stretch>& stretches)
{
    int64_t bytes = 0;
    for (const Stretch& stretch : stretches) {
        bytes += stretch.end - stretch.begin;
    }
    return bytes;
}

// A copy or a cast writes its elements in the order in which it reads them. This gives the makers of its source by
// the bytes that it has written so far.
RangeMap<Makers> CarriedMakers(const OpenCall& call, const RangeMap<Makers>& makers)
{
    const int64_t read = TotalBytes(call.reads), written = TotalBytes(call.writes);
    RangeMap<Makers> carried;
    carried.Assign(0, written, {});
    int64_t done = 0;
    for (const Stretch& source : call.reads) {
        makers.Visit(source.begin, source.end, [&](int64_t begin, int64_t end, const Makers& own) {
            const int64_t from = (done + begin - source.begin) * written / read;
            const int64_t to = (done + end - source.begin) * written / read;
            if (from < to) {
                carried.Assign(from, to, own);
            }
        });
        done += source.end - source.begin;
    }
    return carried;
}

void CloseCall()
{
    OpenCall& call = originRecord.open;
    if (!call.writes.empty()) {
        RangeMap<Makers>& makers = originRecord.cores[call.core].makers;
        if (call.region == nullptr && !call.converts) {
            call.reads.clear();
        }
        const RangeMap<Makers> carried = CarriedMakers(call, makers);
        int64_t done = 0;
        for (const Stretch& target : call.writes) {
            const int64_t shift = target.begin - done;
            carried.Visit(done, target.end - shift, [&](int64_t begin, int64_t end, const Makers& own) {
                if (call.region != nullptr) {
                    call.origin.makers = own;
                    originRecord.regions[call.region].Assign(begin + shift, end + shift, call.origin);
                } else {
                    makers.Assign(begin + shift, end + shift,
                        own.computed == NO_CALL ? Makers{call.id, NO_CALL} : Makers{own.computed, call.id});
                }
            });
            done = target.end - shift;
        }
    }
    call = OpenCall();
}

OpenCall& Open(Call call, bool write)
{
    OpenCall& open = originRecord.open;
    if (open.core != core->index || open.number != core->calls) {
        CloseCall();
        open.core = core->index;
        open.number = core->calls;
    }
    if (write && open.id == NO_CALL) {
        open.id = IdOf(call);
    }
    return open;
}

} // namespace

void TraceLocal(Call call, int64_t begin, int64_t end, bool write)
{
    if (begin >= end) {
        return;
    }
    OpenCall& open = Open(call, write);
    if (open.region == nullptr) {
        open.converts = std::strcmp(call.api, "Cast") == 0 || std::strcmp(call.api, "DataCopy(UB->UB)") == 0;
        (write ? open.writes : open.reads).push_back({begin, end});
    }
    originRecord.cores[core->index].fills += write;
}

void TraceStore(Call call, Region& region, int64_t offset, int64_t bytes, bool atomic)
{
    if (region.role != Region::OUTPUT && region.role != Region::IN_PLACE) {
        return;
    }
    if (const OpenCall& open = originRecord.open; open.region != &region && !open.writes.empty()) {
        CloseCall(); // a routine that writes to several memories
    }
    OpenCall& open = Open(call, true);
    if (open.region == nullptr) {
        CoreRecord& record = originRecord.cores[core->index];
        TileCount& count = record.tiles[&region];
        const int32_t dequeued = core->tiles[static_cast<int>(Pipe::MTE3)];
        if (count.tile < 0 || count.fills != record.fills || count.dequeued != dequeued) {
            count = {count.tile + 1, record.fills, dequeued};
        }
        open.region = &region;
        open.origin = {core->index, count.tile, open.id, atomic, {}};
    }
    open.writes.push_back({offset, offset + bytes});
}

// For each output, a file of rows that opgen/model/origins.py reads, and one with its shadow.
void ReportOrigins()
{
    CloseCall();
    for (const Region& region : machine.regions) {
        if (region.role != Region::OUTPUT && region.role != Region::IN_PLACE) {
            continue;
        }
        std::vector<int64_t> rows;
        const Origin* last = nullptr;
        originRecord.regions[&region].Visit(0, region.bytes, [&](int64_t begin, int64_t end, const Origin& origin) {
            if (last != nullptr && rows.back() == begin && std::memcmp(last, &origin, sizeof(origin)) == 0) {
                rows.back() = end;
            } else {
                rows.insert(rows.end(),
                    {origin.core, origin.tile, origin.stored, origin.makers.computed, origin.makers.converted,
                        origin.atomic, begin, end});
            }
            last = &origin;
        });
        Transport(region.path + ".origins", reinterpret_cast<uint8_t*>(rows.data()), rows.size() * 8, true);
        Transport(region.path + ".shadow", region.shadow, region.sparse != nullptr ? 0 : region.bytes, true);
    }
    Answer("{\"calls\":[" + originRecord.calls + "]}");
}

} // namespace opgen_model
