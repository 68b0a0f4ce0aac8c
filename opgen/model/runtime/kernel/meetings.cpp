// SyncAll, and what one core knows of the work of the others.
#include <algorithm>
#include <cstring>

#include "launch.h"
#include "recording.h"

namespace opgen_model {

namespace {

enum Party { VECTOR_CORES, CUBE_CORES, ALL_CORES, SOFTLY };

struct Meeting {
    int64_t arrived = 0;
    bool over = false;
    Knowledge knowledge;
};

void Meet(Call call, Party party, int64_t expected)
{
    RequireAllRunning(call, "sync-all");
    BarrierAll(call);
    CountSyncAll();
    machine.counts.syncAlls = std::max(machine.counts.syncAlls, ++core->syncAlls);
    std::shared_ptr<Meeting>& next = LaunchState<std::map<Party, std::shared_ptr<Meeting>>>()[party];
    if (next == nullptr || next->over) {
        next = std::make_shared<Meeting>();
    }
    const std::shared_ptr<Meeting> meeting = next;
    const bool everyone = expected == launch.Cores();
    if (!everyone) {
        Merge(meeting->knowledge, KnownAfterAll());
    } else if (machine.timed) {
        meeting->knowledge.marks.push_back(RecordMark(call.site, Pipe::S));
    }
    meeting->over =
        ++meeting->arrived == (machine.sampling.on ? static_cast<int64_t>(machine.sampling.cores.size()) : expected);
    if (meeting->over && everyone) {
        core->gmTouches.clear();
        ForgetGmTouches();
    }
    if (meeting->over && machine.timed) { // one mark then stands for all arrivals
        for (const int64_t mark : meeting->knowledge.marks) {
            RecordWait(call.site, Pipe::S, mark, Action::JOIN);
        }
        meeting->knowledge.marks = {RecordMark(call.site, Pipe::S)};
    }
    WaitUntil(call, "sync-all", "", [&] { return meeting->over; });
    Learn(meeting->knowledge);
}

} // namespace

Knowledge KnownAfter(Pipe pipe)
{
    Knowledge knowledge = CoreState<Knowledge>();
    Clock& own = knowledge.finished[core->index] = core->finished[static_cast<int>(pipe)];
    own[static_cast<int>(pipe)] = own[static_cast<int>(Pipe::S)] = core->calls;
    if (machine.timed) {
        knowledge.marks = {RecordMark(core->latest.site, pipe)};
    }
    return knowledge;
}

Knowledge KnownAfterAll()
{
    BarrierAll();
    return KnownAfter(Pipe::S);
}

void Merge(Knowledge& into, const Knowledge& more)
{
    into.marks.insert(into.marks.end(), more.marks.begin(), more.marks.end());
    for (const auto& [index, clock] : more.finished) {
        Clock& known = into.finished[index];
        for (int pipe = 0; pipe < PIPES; ++pipe) {
            known[pipe] = std::max(known[pipe], clock[pipe]);
        }
    }
}

void Learn(const Knowledge& knowledge)
{
    Knowledge& known = CoreState<Knowledge>();
    Merge(known, knowledge);
    for (const int64_t mark : std::exchange(known.marks, {})) {
        RecordWait(core->latest.site, Pipe::S, mark, Action::FAR_WAIT);
    }
    const Clock& own = known.finished[core->index];
    for (Clock& clock : core->finished) { // a wait holds up the scalar pipe, which issues every later call
        for (int pipe = 0; pipe < PIPES; ++pipe) {
            clock[pipe] = std::max(clock[pipe], own[pipe]);
        }
    }
}

bool HasFinished(const GmTouch& touch)
{
    const auto& known = CoreState<Knowledge>().finished;
    const auto found = known.find(touch.core);
    return found != known.end() && touch.number <= found->second[static_cast<int>(touch.pipe)];
}

void SyncCores(bool oneKind, Site site)
{
    const Call call{"SyncAll", site};
    Issue(call);
    if (!machine.chip.Has("hard_sync")) {
        Fault("unsupported", site, Format("%s has no hardware SyncAll", machine.chip.name.c_str()));
    }
    if (machine.kernelType == "KERNEL_TYPE_AIV_ONLY") {
        // The vendor's own samples launch such kernels directly.
        (program.vetGm != nullptr ? Warn : Complain)(
            "sync-all", site, "SyncAll needs the kernel type KERNEL_TYPE_MIX_AIV_1_0, not KERNEL_TYPE_AIV_ONLY");
    }
    if (machine.workspaceRequest == 0) {
        Complain("sync-all", site, "SyncAll needs a workspace, and tiling asked for none");
    }
    if (!oneKind) {
        Meet(call, ALL_CORES, launch.Cores());
    } else if (core->isCube) {
        Meet(call, CUBE_CORES, launch.CubeCores());
    } else {
        Meet(call, VECTOR_CORES, launch.VectorCores());
    }
}

void SyncCoresSoftly(Global flags, Local work, int64_t cores, Site site)
{
    if (core->isCube) {
        return;
    }
    const Call call{"SyncAll", site};
    Issue(call);
    if (!machine.chip.Has("soft_sync")) {
        Fault("unsupported", site, Format("%s has no SyncAll", machine.chip.name.c_str()));
    }
    cores = cores == 0 ? launch.VectorCores() : cores;
    if (cores > launch.VectorCores() || core->index >= cores) {
        Fault("sync-all", site,
            Format("SyncAll waits for %lld cores, but %lld run", Long{cores}, Long{launch.VectorCores()}));
    }
    const int64_t bytes = cores * BLOCK;
    const Region& region = BoundGm(call, flags, bytes, false);
    RequireInside(call, "UB space", Resolve(call, "UB space", work), work.address, work.address + bytes);
    Meet(call, SOFTLY, cores);
    if (!machine.sampling.on && !machine.timeOnly && // which may have skipped the core that clears them
        ((region.shadow != nullptr && !AllKnown(region.shadow + (flags.address - region.data), bytes)) ||
            std::any_of(flags.address, flags.address + bytes, [](uint8_t byte) { return byte != 0; }))) {
        Complain("sync-all", site, "SyncAll needs its 32 bytes of GM per core set to zero first");
    }
    std::memset(&core->shadow[work.address], POISON, bytes);
}

} // namespace opgen_model
