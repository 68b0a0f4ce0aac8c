// Launching the cores. Each is a thread, so that it can stop inside SyncAll, but only one runs at a time: a run is
// repeatable, and races are found from what the cores touch, not from luck.
#include <pthread.h>

#include <algorithm>
#include <cstring>

#include "machine.h"

namespace opgen_model {

Core* core = nullptr;

namespace {

struct Task {
    int64_t index = 0;
    pthread_t thread{};
    pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
    bool started = false, finished = false;
    Site barrier{};
};

constexpr size_t STACK_BYTES = 4 << 20;
pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t schedulerWake = PTHREAD_COND_INITIALIZER;
Task* running = nullptr;

void EndTurn()
{
    PublishGmTouches();
    AcceptTimer(false);
    running = nullptr;
    pthread_cond_signal(&schedulerWake);
}

void BeginTurn(Core* state)
{
    core = state;
    progress.core = state->index;
    AcceptTimer(true);
}

void CheckStateAtExit()
{
    if (core->pipeOpen) {
        ClosePipe();
    }
    CheckEventsAtExit();
    if (core->atomic) {
        Fault(
            "mode", core->atomicSite, "atomic copies are still on when the kernel ends: SetAtomicNone turns them off");
    }
    if (core->counterMode) {
        Fault(
            "mode", core->counterSite, "the mask is still in counter mode when the kernel ends: SetMaskNorm resets it");
    }
    if (core->emptiedMask.file != nullptr) {
        Warn("mode", core->emptiedMask,
            "GatherMask leaves the mask at zero, and the kernel ends so: ResetMask restores it (as the next "
            "operator's TPipe normally does)");
    }
}

void* CoreMain(void* argument)
{
    pthread_mutex_lock(&turn);
    CatchCrashes();
    Task& task = *static_cast<Task*>(argument);
    const auto state = std::make_unique<Core>();
    state->index = state->block = task.index;
    state->work = &machine.work[task.index % machine.work.size()];
    state->ub.reset(new uint8_t[machine.chip.ubBytes]);
    state->shadow.reset(new uint8_t[machine.chip.ubBytes]);
    BeginTurn(state.get());
    if (machine.sampling.on) {
        BeginSampledCore();
    }
    machine.entry();
    CheckStateAtExit();
    task.finished = true;
    EndTurn();
    pthread_mutex_unlock(&turn);
    return nullptr;
}

void GiveTurn(Task& task)
{
    running = &task;
    if (task.started) {
        pthread_cond_signal(&task.wake);
    } else {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        if (pthread_create(&task.thread, &attributes, CoreMain, &task) != 0) {
            Fault("memory", {}, "this machine cannot start a thread for the next core");
        }
        task.started = true;
    }
    while (running != nullptr) {
        pthread_cond_wait(&schedulerWake, &turn);
    }
    if (task.finished) {
        pthread_join(task.thread, nullptr);
    }
}

void WaitForAllCores(Site site)
{
    if (machine.blockDim > machine.chip.cores) {
        Fault("sync-all", site,
            Format("SyncAll hangs: %lld blocks were launched on %lld cores, so some never start",
                Long{machine.blockDim}, Long{machine.chip.cores}));
    }
    BarrierAll();
    CountSyncAll();
    Task& task = *running;
    Core* const state = core;
    task.barrier = site;
    EndTurn();
    while (running != &task) {
        pthread_cond_wait(&task.wake, &turn);
    }
    BeginTurn(state);
}

std::vector<Task> OrderCores()
{
    if (machine.sampling.on) {
        std::vector<Task> chosen(machine.sampling.cores.size());
        for (size_t i = 0; i < chosen.size(); ++i) {
            chosen[i].index = machine.sampling.cores[i];
        }
        return chosen;
    }
    std::vector<Task> tasks(machine.blockDim);
    uint64_t random = machine.orderSeed;
    for (size_t i = 0; i < tasks.size(); ++i) { // seed 0 keeps the cores in order; any other shuffles them
        random = random * 6364136223846793005 + 1442695040888963407;
        const size_t other = machine.orderSeed == 0 ? i : (random >> 33) % (i + 1);
        tasks[i].index = tasks[other].index;
        tasks[other].index = static_cast<int64_t>(i);
    }
    return tasks;
}

} // namespace

void RunCores()
{
    machine.counts.coreBytes.resize(std::max<int64_t>(machine.counts.coreBytes.size(), machine.blockDim));
    machine.work.resize(std::max<int64_t>(machine.work.size(), std::min(machine.blockDim, machine.chip.cores)));
    std::vector<Task> tasks = OrderCores();
    AcceptTimer(false);
    pthread_mutex_lock(&turn);
    for (;;) {
        std::for_each(tasks.begin(), tasks.end(), GiveTurn);
        const auto waiting = std::find_if(tasks.begin(), tasks.end(), [](const Task& task) { return !task.finished; });
        const auto finished = std::find_if(tasks.begin(), tasks.end(), [](const Task& task) { return task.finished; });
        if (waiting == tasks.end()) {
            break;
        }
        if (finished != tasks.end()) {
            progress.core = waiting->index;
            Fault("sync-all", waiting->barrier,
                Format("SyncAll hangs: core %lld ends without reaching it", Long{finished->index}));
        }
        ForgetGmTouches();
    }
    pthread_mutex_unlock(&turn);
    EndLaunch();
    core = nullptr;
    progress.core = -1;
}

int64_t BlockIndex() { return core->index; }
int64_t BlockCount() { return machine.blockDim; }
uint64_t TilingKey() { return machine.tilingKey; }

void LoadTiling(void* to, size_t bytes, const uint8_t* from, Site site)
{
    Issue({"GET_TILING_DATA", site});
    const Global at = Locate(from);
    if (at.region < 0 || machine.regions[at.region].role != Region::TILING) {
        Fault("tiling-data", site, "GET_TILING_DATA needs the kernel's last argument");
    }
    const int64_t written = machine.regions[at.region].bytes;
    if (static_cast<int64_t>(bytes) > written && bytes > 1) { // an empty struct has size 1
        Fault("tiling-data", site,
            Format("the kernel reads %zu bytes of tiling data, but the host set %lld", bytes, Long{written}));
    }
    std::memcpy(to, from, std::min<int64_t>(bytes, written));
}

void SyncCores(Site site)
{
    Issue({"SyncAll", site});
    if (!machine.chip.Has("hard_sync")) {
        Fault("unsupported", site, Format("%s has no hardware SyncAll", machine.chip.name.c_str()));
    }
    if (machine.kernelType == "KERNEL_TYPE_AIV_ONLY") {
        Fault("sync-all", site, "SyncAll needs the kernel type KERNEL_TYPE_MIX_AIV_1_0, not KERNEL_TYPE_AIV_ONLY");
    }
    if (machine.workspaceRequest == 0) {
        Fault("sync-all", site, "SyncAll needs a workspace, and tiling asked for none");
    }
    WaitForAllCores(site);
}

void SyncCoresSoftly(Global flags, Local work, int64_t cores, Site site)
{
    const Call call{"SyncAll", site};
    Issue(call);
    if (!machine.chip.Has("soft_sync")) {
        Fault("unsupported", site, Format("%s has no SyncAll", machine.chip.name.c_str()));
    }
    if (cores != 0 && cores != machine.blockDim) {
        Fault("sync-all", site,
            Format("SyncAll waits for %lld cores, but %lld run", Long{cores}, Long{machine.blockDim}));
    }
    const int64_t bytes = machine.blockDim * BLOCK;
    const Region& region = BoundGm(call, flags, bytes, false);
    RequireInside(call, "UB space", Resolve(call, "UB space", work), work.address, work.address + bytes);
    WaitForAllCores(site);
    if (!machine.sampling.on && // which may have skipped the core that clears them
        ((region.shadow != nullptr && !AllKnown(region.shadow + (flags.address - region.data), bytes)) ||
            std::any_of(flags.address, flags.address + bytes, [](uint8_t byte) { return byte != 0; }))) {
        Fault("sync-all", site, "SyncAll needs its 32 bytes of GM per core set to zero first");
    }
    std::memset(&core->shadow[work.address], POISON, bytes);
}

} // namespace opgen_model
