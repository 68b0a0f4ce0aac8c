// The calls by which vector cores signal through words in GM. The model bounds those words, and keeps their state
// apart.
#include <algorithm>
#include <cstring>
#include <optional>

#include "../kernel/launch.h"
#include "opgen_model/kernel/cores.h"

namespace opgen_model::signals {

namespace {

constexpr int64_t BARRIER_SLOT = 512;

struct Relay {
    int64_t turns = 0;
    Knowledge knowledge;
};

struct Round {
    int64_t arrived = 0;
    Knowledge knowledge;
};

// How often this core has arrived at each barrier, and how often it has waited there.
struct Visits {
    std::map<uint8_t*, std::array<int64_t, 2>> counts;
};

const Region& Begin(Call call, Global words, int64_t bytes)
{
    Issue(call);
    RequireModelled(call, Type::I32, {Type::I32});
    if (machine.sampling.on) {
        NotModelled(call.site, Format("%s in a sampled launch", call.api));
    }
    RequireAllRunning(call, "flag");
    return BoundGm(call, words, bytes, false);
}

void UseWork(Call call, Local work, int64_t bytes)
{
    BarrierAll(call);
    RequireInside(call, "UB space", Resolve(call, "UB space", work), work.address, work.address + bytes);
    std::memset(&core->shadow[work.address], POISON, bytes);
}

std::optional<Knowledge>& Mailbox(Call call, Global word, Local work)
{
    const Region& region = Begin(call, word, BLOCK);
    UseWork(call, work, BLOCK);
    int32_t value;
    uint8_t shadow[sizeof(value)];
    ReadGm(region, word.address - region.data, sizeof(value), reinterpret_cast<uint8_t*>(&value), shadow);
    if (!machine.timeOnly && (!AllKnown(shadow, sizeof(value)) || value != 0)) {
        Complain("flag", call.site, Format("%s needs its 32 bytes of GM set to zero first", call.api));
    }
    return LaunchState<std::map<uint8_t*, std::optional<Knowledge>>>()[word.address];
}

Relay& RelayAt(Call call, Global words, Local work)
{
    Begin(call, words, machine.blockDim * BLOCK);
    UseWork(call, work, machine.blockDim * BLOCK + sizeof(int32_t));
    return LaunchState<std::map<uint8_t*, Relay>>()[words.address];
}

Round& NextRound(Call call, const Group& group, int side)
{
    Begin(call, group.words, std::max(group.arriving, group.waiting) * BARRIER_SLOT);
    const int64_t round = CoreState<Visits>().counts[group.words.address][side]++;
    return LaunchState<std::map<std::pair<uint8_t*, int64_t>, Round>>()[{group.words.address, round}];
}

} // namespace

void Post(Global word, Local work, Site site)
{
    const Call call{"IBSet", site};
    std::optional<Knowledge>& box = Mailbox(call, word, work);
    if (box) {
        WaitUntil(call, "flag", "an IBWait to take the last IBSet", [&] { return !box; });
    }
    box = KnownAfterAll();
}

void Collect(Global word, Local work, Site site)
{
    const Call call{"IBWait", site};
    std::optional<Knowledge>& box = Mailbox(call, word, work);
    WaitUntil(call, "flag", "an IBSet with the same arguments", [&] { return box.has_value(); });
    Learn(*box);
    box.reset();
}

void PrepareTurns(Global words, Local work, Site site)
{
    RelayAt({"InitDetermineComputeWorkspace", site}, words, work);
}

void AwaitTurn(Global words, Local work, Site site)
{
    const Call call{"WaitPreBlock", site};
    const Relay& relay = RelayAt(call, words, work);
    const int64_t index = core->index;
    WaitUntil(call, "flag", "the NotifyNextBlock of the core before it",
        [&] { return relay.turns % machine.blockDim == index; });
    Learn(relay.knowledge);
}

void PassTurn(Global words, Local work, Site site)
{
    Relay& relay = RelayAt({"NotifyNextBlock", site}, words, work);
    ++relay.turns;
    Merge(relay.knowledge, KnownAfterAll());
}

void Arrive(const Group& group, int64_t index, Site site)
{
    const Call call{"GroupBarrier::Arrive", site};
    RequireRange(call, "index", index, 0, group.arriving - 1);
    Round& round = NextRound(call, group, 0);
    ++round.arrived;
    Merge(round.knowledge, KnownAfter(Pipe::MTE3));
}

void AwaitArrivals(const Group& group, int64_t index, Site site)
{
    const Call call{"GroupBarrier::Wait", site};
    RequireRange(call, "index", index, 0, group.waiting - 1);
    const Round& round = NextRound(call, group, 1);
    WaitUntil(call, "flag", Format("the Arrive of %lld cores", Long{group.arriving}),
        [&] { return round.arrived >= group.arriving; });
    Learn(round.knowledge);
}

} // namespace opgen_model::signals
