// Scalar access to GM that passes the cache by, with which one core can poll for a word from another.
#include <cstring>

#include "../kernel/launch.h"

namespace opgen_model::uncached {

namespace {

constexpr int PATIENCE = 1000; // a core that reads the same value so many times over is waiting for another

struct Polling {
    const void* address = nullptr;
    uint64_t value = 0;
    int times = 0;
};

// What the core that last stored to each address knew to have finished.
using Messages = std::map<const void*, Knowledge>;

} // namespace

void Load(Call call, const void* address, void* value, int bytes)
{
    Issue(call);
    CountScalarAccess();
    const Global at = Locate(address);
    Region& region = BoundGm(call, at, bytes, false);
    const int64_t offset = at.address - region.data;
    uint8_t shadow[sizeof(uint64_t)];
    const auto read = [&] {
        uint64_t word = 0;
        ReadGm(region, offset, bytes, reinterpret_cast<uint8_t*>(&word), shadow);
        return word;
    };
    Polling& polling = CoreState<Polling>();
    if (polling.address != address || polling.value != read()) {
        polling = {address, read(), 0};
    } else if (++polling.times == PATIENCE) {
        WaitUntil(call, "sync-all", "another core to change this word", [&] { return read() != polling.value; });
    }
    if (const auto message = LaunchState<Messages>().find(address); message != LaunchState<Messages>().end()) {
        Learn(message->second);
    }
    TouchGmUncached(call, region, offset, bytes, false);
    const uint64_t word = read();
    std::memcpy(value, &word, bytes);
    if (!AllKnown(shadow, bytes)) {
        Complain("uninitialised", call.site,
            Format("%s reads a part of %s that holds no value yet", call.api, region.name.c_str()));
    }
}

void Store(Call call, void* address, const void* value, int bytes)
{
    Issue(call);
    CountScalarAccess();
    const Global at = Locate(address);
    Region& region = BoundGm(call, at, bytes, true);
    const int64_t offset = at.address - region.data;
    TouchGmUncached(call, region, offset, bytes, true);
    std::memcpy(region.store + offset, value, bytes);
    std::memset(region.shadow + offset, KNOWN, bytes);
    LaunchState<Messages>()[address] = KnownAfter(Pipe::S);
}

} // namespace opgen_model::uncached
