// Cross-core flags. Each core has 16 counters, and one goes up when every core of a group has set that flag.
#include <algorithm>
#include <deque>

#include "../kernel/launch.h"
#include "opgen_model/kernel/cores.h"

namespace opgen_model::signals {

namespace {

constexpr int FLAGS = 16;
constexpr size_t MAX_COUNT = 15;

struct Signal {
    Knowledge knowledge;
    Site site;
};

using Cores = std::vector<int64_t>;

struct Flags {
    std::map<std::tuple<int, int, int64_t>, std::deque<Signal>> sent; // by mode, flag and sender
    std::map<std::pair<int, int64_t>, std::deque<Signal>> counted; // by flag and receiver
    bool checkedAtEnd = false;
};

Cores Span(int64_t first, int64_t count)
{
    Cores cores;
    for (int64_t index = first; index < first + count; ++index) {
        cores.push_back(index);
    }
    return cores;
}

// Those that must all set the flag, and those whose counter then goes up.
std::pair<Cores, Cores> GroupsOf(int mode)
{
    if (mode == 0) {
        const Cores kind =
            core->isCube ? Span(launch.VectorCores(), launch.CubeCores()) : Span(0, launch.VectorCores());
        return {kind, kind};
    }
    const Cores vectors = Span(core->block * launch.vectorsPerBlock, launch.vectorsPerBlock);
    const Cores cube = {launch.VectorCores() + core->block};
    return mode == 1 ? std::pair(vectors, vectors) : core->isCube ? std::pair(cube, vectors) : std::pair(vectors, cube);
}

void WarnOfUnused()
{
    const auto warn = [](const std::deque<Signal>& signals) {
        if (!signals.empty()) {
            Warn("flag", signals.front().site, "no CrossCoreWaitFlag takes this flag before the kernel ends");
        }
    };
    for (const auto& entry : LaunchState<Flags>().sent) {
        warn(entry.second);
    }
    for (const auto& entry : LaunchState<Flags>().counted) {
        warn(entry.second);
    }
}

int Begin(Call call, int64_t id)
{
    Issue(call);
    RequireModelled(call, Type::I32, {Type::I32});
    if (machine.sampling.on) {
        NotModelled(call.site, "a cross-core flag in a sampled launch");
    }
    if (machine.kernelType == "KERNEL_TYPE_AIV_ONLY" || machine.kernelType == "KERNEL_TYPE_AIC_ONLY") {
        (program.vetGm != nullptr ? Warn : Complain)("flag", call.site,
            Format("%s needs one of the MIX kernel types, not %s", call.api, machine.kernelType.c_str()));
    }
    if (id < 0 || id >= FLAGS) {
        Warn("range", call.site,
            Format("%s: the chip takes flag %lld for flag %lld", call.api, Long{id}, Long{id & (FLAGS - 1)}));
    }
    return static_cast<int>(id & (FLAGS - 1));
}

} // namespace

void SetFlag(int mode, Pipe pipe, int64_t id, Site site)
{
    const Call call{"CrossCoreSetFlag", site};
    const int flag = Begin(call, id);
    RequireRange(call, "mode", mode, 0, 2);
    if (mode == 0) {
        RequireAllRunning(call, "flag");
    } else if (launch.vectorsPerBlock == 0 || (mode == 1 ? core->isCube : launch.cubesPerBlock == 0)) {
        Fault("flag", site,
            mode == 1
                ? "CrossCoreSetFlag: mode 1 is for the vector cores of one block"
                : "CrossCoreSetFlag: mode 2 joins a cube core and its vector cores, and this kernel has one kind");
    }
    Flags& flags = LaunchState<Flags>();
    if (!std::exchange(flags.checkedAtEnd, true)) {
        AtEndOfLaunch(WarnOfUnused);
    }
    flags.sent[{mode, flag, core->index}].push_back({KnownAfter(pipe), site});
    const auto [senders, receivers] = GroupsOf(mode);
    const auto sentBy = [&](int64_t sender) -> std::deque<Signal>& { return flags.sent[{mode, flag, sender}]; };
    if (std::any_of(senders.begin(), senders.end(), [&](int64_t sender) { return sentBy(sender).empty(); })) {
        return;
    }
    Signal joint{{}, site};
    for (const int64_t sender : senders) {
        Merge(joint.knowledge, sentBy(sender).front().knowledge);
        sentBy(sender).pop_front();
    }
    for (const int64_t receiver : receivers) {
        std::deque<Signal>& counter = flags.counted[{flag, receiver}];
        counter.push_back(joint);
        if (counter.size() > MAX_COUNT) {
            Warn("flag", site,
                Format("flag %d counts to %zu, and nothing keeps this core from getting further ahead of core %lld",
                    flag, MAX_COUNT, Long{receiver}));
        }
    }
}

void WaitFlag(int64_t id, Site site)
{
    const Call call{"CrossCoreWaitFlag", site};
    const int flag = Begin(call, id);
    std::deque<Signal>& counter = LaunchState<Flags>().counted[{flag, core->index}];
    if (counter.empty()) {
        WaitUntil(call, "flag", Format("flag %d", flag), [&] { return !counter.empty(); });
    }
    Learn(counter.front().knowledge);
    counter.pop_front();
}

} // namespace opgen_model::signals
