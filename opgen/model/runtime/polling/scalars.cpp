// How one core polls for a word from another: past the cache, or by dropping the cached line before each read.
#include <algorithm>
#include <cstring>

#include "../kernel/launch.h"
#include "../kernel/recording.h"

namespace opgen_model::polling {

namespace {

// A core that finds the same value so many times over lets the others run, and after many more it is waiting for them.
constexpr int TURN = 1000;
constexpr int PATIENCE = 100 * TURN;

struct Watch {
    std::vector<uint8_t> value;
    int64_t work = 0; // a core that copies or stores between its reads is not waiting
    int times = 0;
};
using Watches = std::map<const void*, Watch>;

// What the core that last stored to a word or line knew to have finished.
struct Message {
    Knowledge knowledge;
    GmTouch store;
};
using Messages = std::map<const void*, Message>;

void Look(Call call, const Region& region, int64_t offset, int64_t bytes)
{
    const auto read = [&] {
        std::vector<uint8_t> value(bytes), shadow(bytes);
        ReadGm(region, offset, bytes, value.data(), shadow.data());
        return value;
    };
    Watch& watch = CoreState<Watches>()[region.data + offset];
    const int64_t work = machine.counts.copies + machine.counts.gmWritten;
    if (watch.value != read() || watch.work != work) {
        watch = {read(), work, 0};
    } else if (++watch.times % TURN == 0) {
        WaitUntil(call, "sync-all", "another core to change this word",
            [&] { return watch.times < PATIENCE || read() != watch.value; });
    }
}

void Post(Call call, const void* address)
{
    LaunchState<Messages>()[address] = {
        KnownAfter(Pipe::S), {0, 0, core->index, call, true, false, Pipe::S, core->calls}};
}

const Message* Unread(const void* address)
{
    const auto found = LaunchState<Messages>().find(address);
    const bool news = found != LaunchState<Messages>().end() && found->second.store.core != core->index &&
        !HasFinished(found->second.store);
    return news ? &found->second : nullptr;
}

} // namespace

void Load(Call call, const void* address, void* value, int bytes)
{
    Issue(call);
    ++machine.counts.scalarAccesses;
    const Global at = Locate(address);
    Region& region = BoundGm(call, at, bytes, false);
    const int64_t offset = at.address - region.data;
    Look(call, region, offset, bytes);
    if (const Message* message = Unread(address)) {
        Learn(message->knowledge);
    }
    TouchGmUncached(call, region, offset, bytes, false);
    RecordCopy(call, Pipe::S, at, {bytes}, false);
    uint8_t shadow[sizeof(uint64_t)];
    ReadGm(region, offset, bytes, static_cast<uint8_t*>(value), shadow);
    if (!AllKnown(shadow, bytes)) {
        Complain("uninitialised", call.site,
            Format("%s reads a part of %s that holds no value yet", call.api, region.name.c_str()));
    }
}

void Store(Call call, void* address, const void* value, int bytes)
{
    Issue(call);
    ++machine.counts.scalarAccesses;
    const Global at = Locate(address);
    Region& region = BoundGm(call, at, bytes, true);
    const int64_t offset = at.address - region.data;
    TouchGmUncached(call, region, offset, bytes, true);
    RecordCopy(call, Pipe::S, at, {bytes}, true);
    region.blank = false;
    std::memcpy(region.store + offset, value, bytes);
    std::memset(region.shadow + offset, KNOWN, bytes);
    Post(call, address);
}

void Refresh(Global at, bool whole, Site site)
{
    const Call call{"DataCacheCleanAndInvalid", site};
    FlushCache(at, whole);
    if (at.region < 0 || launch.Cores() == 1 || machine.sampling.on) {
        return;
    }
    const Region& region = machine.regions[at.region];
    const int64_t offset = at.address - region.data;
    if (offset < 0 || offset >= region.bytes) {
        return;
    }
    const int64_t line = offset / CACHE_LINE * CACHE_LINE;
    const int64_t end = std::min(line + CACHE_LINE, region.bytes);
    bool stored = false;
    region.writes.Visit(
        line, end, [&](int64_t, int64_t, const GmWrite& last) { stored |= last.scalar && last.core == core->index; });
    if (stored) {
        return Post(call, region.data + line);
    }
    Look(call, region, line, end - line);
    if (const Message* message = Unread(region.data + line)) {
        Warn("race", site,
            Format("this fetches what core %lld stored in %s, with no SyncAll between: that is right only in a loop "
                   "that polls until the value comes",
                Long{message->store.core}, region.name.c_str()));
        Learn(message->knowledge);
    }
}

} // namespace opgen_model::polling
