// Races between cores: accesses to the same bytes of GM, with nothing that orders them.
#include <cstring>

#include "launch.h"

namespace opgen_model {

namespace {

RangeMap<GmTouch> otherReads, otherWrites; // by the cores that have had their turn since the last SyncAll

// A write over what another core reads or writes. It is judged once its bytes are in place: the same values do no harm.
struct SharedWrite {
    const uint8_t* tensor;
    int64_t core;
    Site site;
    std::string message;
    const char* harm;
    const uint8_t *data, *shadow;
    std::vector<uint8_t> before;
};
std::vector<SharedWrite> unsettled;
std::map<const uint8_t*, SharedWrite> repeated; // the first in each tensor that changed nothing
uint64_t settledCall = 0;

void SettleOverwrites()
{
    for (const SharedWrite& write : std::exchange(unsettled, {})) {
        const int64_t bytes = static_cast<int64_t>(write.before.size());
        if (AllKnown(write.shadow, bytes) && std::memcmp(write.data, write.before.data(), bytes) == 0) {
            Warn("race", write.site, write.message + ", with the same values in this run");
            repeated.emplace(write.tensor, write);
        } else {
            Complain("race", write.site, write.message + write.harm);
        }
    }
}

bool WroteLast(const Region& region, int64_t offset, int64_t bytes)
{
    bool own = true;
    region.writes.Visit(
        offset, offset + bytes, [&](int64_t, int64_t, const GmWrite& last) { own &= last.core == core->index; });
    return own;
}

// The cache writes whole lines back, so a scalar store is harmless only where nothing else in its line is written.
bool AloneInLine(const Region& region, int64_t offset, int64_t bytes)
{
    bool alone = true;
    const int64_t line = offset / CACHE_LINE * CACHE_LINE;
    region.writes.Visit(line, line + CACHE_LINE,
        [&](int64_t begin, int64_t end, const GmWrite&) { alone &= begin == offset && end == offset + bytes; });
    return alone;
}

} // namespace

void CheckRaces(const GmTouch& touch, const Region& region, int64_t offset, int64_t bytes, bool cached)
{
    const auto race = [&](int64_t begin, int64_t end, const GmTouch& other) {
        if ((touch.atomic && other.atomic) || other.core == core->index || HasFinished(other)) {
            return;
        }
        const int64_t shared = begin - reinterpret_cast<intptr_t>(region.data);
        const std::string message = Format("%s %s %sbyte %lld of %s, which core %lld %s at %s", touch.call.api,
            touch.write ? "writes" : "reads", cached && touch.write ? "the 64-byte cache line at " : "", Long{shared},
            region.name.c_str(), Long{other.core}, other.write ? "writes" : "reads", Where(other.call.site).c_str());
        const char* harm = touch.write && other.write ? ", so one of the writes is lost" : ", with no SyncAll between";
        const int64_t first = cached ? offset : shared, length = cached ? bytes : end - begin;
        const bool comparable = touch.write && !touch.atomic && !other.atomic && region.sparse == nullptr &&
            (cached ? AloneInLine(region, offset, bytes) : other.pipe != Pipe::S) &&
            AllKnown(region.shadow + first, length);
        if (comparable) {
            const uint8_t* data = region.data + first;
            unsettled.push_back({region.data, core->index, touch.call.site, message, harm, data, region.shadow + first,
                {data, data + length}});
        } else if (touch.write || !WroteLast(region, shared, end - begin)) { // which was judged as it wrote
            Complain("race", touch.call.site, message + harm);
        }
    };
    if (std::exchange(settledCall, touch.number) != touch.number) {
        SettleOverwrites();
    }
    otherWrites.Visit(touch.begin, touch.end, race);
    if (touch.write && !cached) {
        otherReads.Visit(touch.begin, touch.end, race);
    }
}

bool BlameRepeatedWrite(const Region& region, int64_t unwritten)
{
    const auto found = repeated.find(region.data);
    if (found != repeated.end()) {
        progress.core = found->second.core;
        Complain("race", found->second.site,
            found->second.message + Format(", while no core writes element %lld", Long{unwritten}));
    }
    return found != repeated.end();
}

void PublishGmTouches()
{
    SettleOverwrites();
    for (const GmTouch& touch : core->gmTouches) {
        (touch.write ? otherWrites : otherReads).Assign(touch.begin, touch.end, touch);
    }
    core->gmTouches.clear();
}

void ForgetGmTouches()
{
    otherReads.Clear();
    otherWrites.Clear();
}

} // namespace opgen_model
