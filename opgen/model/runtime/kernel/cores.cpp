// Launching the cores. Each is a thread, so that it can stop to wait for another, but only one runs at a time: a run is
// repeatable, and races are found from what the cores touch, not from luck.
#include <pthread.h>

#include <algorithm>
#include <cstring>

#include "launch.h"
#include "recording.h"

namespace opgen_model {

Core* core = nullptr;
Launch launch;
Program program;

namespace {

struct Task {
    int64_t index = 0;
    pthread_t thread{};
    pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
    bool started = false, finished = false;
    // While it waits.
    const std::function<bool()>* ready = nullptr;
    Call call{};
    const char* kind = "";
    std::string awaited;
};

constexpr size_t STACK_BYTES = 4 << 20;
pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t schedulerWake = PTHREAD_COND_INITIALIZER;
Task* running = nullptr;
using Checks = std::vector<std::function<void()>>;
Checks finalChecks;

void EndTurn()
{
    PublishGmTouches();
    if (machine.tracesOrigins) { // which tells whose the text before it is
        Answer(Format("{\"turn\":%lld}", Long{core->index}));
    }
    AcceptTimer(false);
    running = nullptr;
    pthread_cond_signal(&schedulerWake);
}

// Tells gdb where the values of tensors are.
void AnnounceMemories()
{
    const auto number = [](const uint8_t* address) { return reinterpret_cast<size_t>(address); };
    std::string regions;
    for (const Region& region : machine.regions) {
        regions += (regions.empty() ? "[" : ",[") + Quote(region.name) +
            Format(",%zu,%zu,%lld]", number(region.data), number(region.shadow), Long{region.bytes});
    }
    std::string memories;
    for (int i = static_cast<int>(Memory::UB); i < MEMORIES; ++i) {
        const auto memory = static_cast<Memory>(i);
        const int64_t base = Base(memory);
        memories += Format("%s[\"%s\",%zu,%zu,%lld]", memories.empty() ? "" : ",", Name(memory),
            number(&core->ub[base]), number(&core->shadow[base]), Long{Capacity(memory)});
    }
    Answer(Format("{\"turn\":%lld,\"gm\":[", Long{core->index}) + regions + "],\"local\":[" + memories + "]}");
}

void BeginTurn(Core* state)
{
    core = state;
    progress.core = state->index;
    if (Debugged()) {
        AnnounceMemories();
    }
    AcceptTimer(true);
}

void CheckStateAtExit()
{
    if (core->pipeOpen) {
        ClosePipe();
    }
    CheckEventsAtExit();
    for (const auto& check : CoreState<Checks>()) {
        check();
    }
    if (core->atomic) {
        Complain(
            "mode", core->atomicSite, "atomic copies are still on when the kernel ends: SetAtomicNone turns them off");
    }
    if (core->counterMode) {
        Complain(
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
    state->index = task.index;
    state->isCube = task.index >= launch.VectorCores();
    state->block = state->isCube ? task.index - launch.VectorCores() : task.index / launch.vectorsPerBlock;
    state->subBlock = state->isCube ? 0 : task.index % launch.vectorsPerBlock;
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
        LimitCpuTime(machine.seconds); // a kernel whose cores finish is slow at worst, and not hung
    }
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
    std::vector<Task> tasks(launch.Cores());
    uint64_t random = machine.orderSeed;
    for (size_t i = 0; i < tasks.size(); ++i) { // seed 0 keeps the cores in order; any other shuffles them
        random = random * 6364136223846793005 + 1442695040888963407;
        const size_t other = machine.orderSeed == 0 ? i : (random >> 33) % (i + 1);
        tasks[i].index = tasks[other].index;
        tasks[other].index = static_cast<int64_t>(i);
    }
    return tasks;
}

int64_t PhysicalBlocks()
{
    return launch.cubesPerBlock != 0 && machine.chip.Has("separate_cores") ? machine.chip.cores / 2
                                                                           : machine.chip.cores;
}

void ChooseCores()
{
    const std::string& type = machine.kernelType;
    const bool cubeAlone = type == "KERNEL_TYPE_AIC_ONLY" || type == "KERNEL_TYPE_MIX_AIC_1_0";
    const int64_t vectors = cubeAlone ? 0 : type == "KERNEL_TYPE_MIX_AIC_1_2" ? 2 : 1;
    launch = {launch.number + 1, vectors, type.find("_AIC_") != std::string::npos};
    if (launch.cubesPerBlock != 0 && !machine.chip.Has("whole_api")) {
        NotModelled({}, "the cube unit of " + machine.chip.name);
    }
    if (machine.sampling.on && vectors > 1) { // the cores of a sample are chosen by block
        NotModelled({}, "a block of several vector cores in a sampled launch");
    }
    machine.counts.coreBytes.resize(std::max<int64_t>(machine.counts.coreBytes.size(), launch.Cores()));
    machine.blindReads.clear();
    if (machine.timed) {
        BeginRecording();
    }
}

[[noreturn]] void ReportHang(const std::vector<Task>& tasks, const Task& stuck)
{
    const auto elsewhere = std::find_if(tasks.begin(), tasks.end(), [&](const Task& task) {
        return task.finished || task.call.site.line != stuck.call.site.line ||
            task.call.site.file != stuck.call.site.file;
    });
    const std::string others = elsewhere == tasks.end() ? "every core waits here"
        : elsewhere->finished ? Format("core %lld ends without reaching it", Long{elsewhere->index})
                              : Format("core %lld waits at ", Long{elsewhere->index}) + Where(elsewhere->call.site);
    progress.core = stuck.index;
    Fault(stuck.kind, stuck.call.site,
        Format("%s hangs: ", stuck.call.api) +
            (stuck.awaited.empty() ? others : "it waits for " + stuck.awaited + ", which never comes"));
}

} // namespace

void RunCores()
{
    ChooseCores();
    std::vector<Task> tasks = OrderCores();
    AcceptTimer(false);
    pthread_mutex_lock(&turn);
    for (bool moved = true; moved;) {
        moved = false;
        for (Task& task : tasks) {
            if (!task.finished && (task.ready == nullptr || (*task.ready)())) {
                GiveTurn(task);
                moved = true;
            }
        }
    }
    for (const Task& task : tasks) {
        if (!task.finished) {
            ReportHang(tasks, task);
        }
    }
    pthread_mutex_unlock(&turn);
    core = nullptr;
    progress.core = -1;
    for (const auto& check : std::exchange(finalChecks, {})) {
        check();
    }
    EndLaunch();
    if (machine.timed) {
        SaveRecording(std::min(machine.blockDim, PhysicalBlocks()));
    }
}

std::string DescribeCounts()
{
    const Counts& counts = machine.counts;
    std::string perCore;
    for (const int64_t bytes : counts.coreBytes) {
        perCore += (perCore.empty() ? "" : ",") + std::to_string(bytes);
    }
    return Format(
               "\"counts\":{\"gm_read_bytes\":%lld,\"gm_write_bytes\":%lld,\"copies\":%lld,\"vector_calls\":%lld,"
               "\"scalar_accesses\":%lld,\"ub_bytes\":%lld,\"sync_alls\":%lld,\"gm_bursts\":%lld,\"core_bytes\":[",
               Long{counts.gmRead}, Long{counts.gmWritten}, Long{counts.copies}, Long{counts.vectorCalls},
               Long{counts.scalarAccesses}, Long{counts.ubBytes}, Long{counts.syncAlls}, Long{counts.gmBursts}) +
        perCore + "]}";
}

void WaitUntil(Call call, const char* kind, const std::string& awaited, const std::function<bool()>& ready)
{
    Task& task = *running;
    Core* const state = core;
    task.ready = &ready;
    task.call = call;
    task.kind = kind;
    task.awaited = awaited;
    EndTurn();
    while (running != &task) {
        pthread_cond_wait(&task.wake, &turn);
    }
    BeginTurn(state);
}

void RequireAllRunning(Call call, const char* kind)
{
    if (machine.blockDim > PhysicalBlocks()) {
        Fault(kind, call.site,
            Format("%s hangs: %lld blocks were launched on %lld cores, so some never start", call.api,
                Long{machine.blockDim}, Long{PhysicalBlocks()}));
    }
}

void AtEndOfCore(std::function<void()> check) { CoreState<Checks>().push_back(std::move(check)); }
void AtEndOfLaunch(std::function<void()> check) { finalChecks.push_back(std::move(check)); }

int64_t BlockIndex() { return core->isCube ? core->block : core->index; }
int64_t SubBlockIndex() { return core->subBlock; }
int64_t SubBlockCount() { return core->isCube ? 1 : launch.vectorsPerBlock; }
bool OnCubeCore() { return core != nullptr && core->isCube; }
int64_t BlockCount() { return machine.blockDim; }
uint64_t TilingKey() { return machine.tilingKey; }

uint8_t* SystemWorkspace()
{
    static uint8_t standIn; // the model keeps nothing there, and kernels only pass it on or compare it with null
    return program.systemWorkspace != nullptr ? program.systemWorkspace : &standIn;
}

uint8_t* UserWorkspace(uint8_t* given)
{
    return program.systemWorkspace != nullptr ? program.systemWorkspace + program.systemWorkspaceBytes : given;
}

void LoadTiling(void* to, size_t bytes, const uint8_t* from, Site site)
{
    Issue({"GET_TILING_DATA", site});
    const Global at = Locate(from);
    if (program.vetGm != nullptr) { // a program keeps its tiling data in any memory of the device
        BoundGm({"GET_TILING_DATA", site}, at, 0, false);
    } else if (at.region < 0 || machine.regions[at.region].role != Region::TILING) {
        Fault("tiling-data", site, "GET_TILING_DATA needs the kernel's last argument");
    }
    const int64_t written = machine.regions[at.region].bytes - (from - machine.regions[at.region].data);
    if (static_cast<int64_t>(bytes) > written && bytes > 1) { // an empty struct has size 1
        Complain("tiling-data", site,
            Format("the kernel reads %zu bytes of tiling data, but the host set %lld", bytes, Long{written}));
    }
    RecordCopy({"GET_TILING_DATA", site}, Pipe::S, at, {static_cast<int64_t>(bytes)}, false);
    std::memcpy(to, from, std::clamp<int64_t>(written, 0, bytes));
}

} // namespace opgen_model
