// Launching kernels.
#include <algorithm>
#include <cstring>

#include "opgen_model/direct/by_name.h"
#include "program.h"

namespace opgen_model::direct {

namespace {

constexpr int64_t MAX_BLOCKS = 65535;

// A kernel that has been called, and waits for the launch that follows the call.
struct Called {
    const char* name = nullptr;
    const char* type = nullptr;
    Site site{};
    uint8_t* workspace = nullptr;
    std::shared_ptr<void> body;
    Runner run = nullptr, runOnCube = nullptr;
};
thread_local Called called;
const char* defaultType = "inferred";
std::shared_ptr<Task> running;

struct Registered {
    void (*kernel)();
    Caller caller;
    size_t parameters;
};

std::map<std::string, Registered>& Kernels()
{
    static std::map<std::string, Registered> kernels;
    return kernels;
}

auto& CubeBuilds()
{
    static std::map<std::tuple<const void*, std::string, size_t>, Runner> builds;
    return builds;
}

void VetGm(Call call, Global at, bool)
{
    const Allocation* allocation = at.region >= 0 ? State().byRegion[at.region] : nullptr;
    const Allocation* nearest = allocation == nullptr || at.address == nullptr ? nullptr : FindAllocation(at.address);
    if (at.address != nullptr &&
        (allocation == nullptr || (nearest != nullptr && nearest->kind == Allocation::PINNED))) {
        Fault("address-space", call.site, Format("%s: the GlobalTensor points into no device memory", call.api));
    }
    if (allocation != nullptr && allocation->kind == Allocation::TRAP) {
        Fault("address-space", call.site,
            Format("%s uses %s: pass memory from aclrtMalloc", call.api, allocation->name.c_str()));
    }
    if (allocation != nullptr && allocation->IsFreed()) {
        Fault("acl", call.site,
            Format("%s uses %s, which was freed at %s", call.api, allocation->name.c_str(),
                Where(allocation->freed).c_str()));
    }
}

void WatchGm(Call call, Region& region, int64_t offset, int64_t bytes, bool write)
{
    Allocation& allocation = *State().byRegion[&region - machine.regions.data()];
    Order(running, call.site, allocation, offset, offset + bytes, write);
    if (write) {
        allocation.stored.Assign(offset, offset + bytes, call.site);
    }
}

void RequireUntouchedTail(const Allocation& allocation, Site site)
{
    uint8_t* tail = allocation.data + allocation.bytes;
    uint8_t* end = allocation.data + RoundUp(allocation.bytes, 4096);
    bool reported = false; // at the call that wrote there
    machine.regions[allocation.region].writes.Visit(
        allocation.bytes, INT64_MAX, [&](int64_t, int64_t, const GmWrite&) { reported = true; });
    if (!reported && std::any_of(tail, end, [](uint8_t byte) { return byte != GARBAGE; })) {
        Complain("gm-bounds", site, Format("a raw pointer wrote past the end of %s", allocation.name.c_str()));
    }
    std::fill(tail, end, GARBAGE);
}

template <typename Visitor>
void ForEachOnDevice(Visitor visit)
{
    for (Allocation* allocation : State().byRegion) {
        if (!allocation->IsFreed()) {
            visit(*allocation);
        }
    }
}

void Run(const Called& kernel, Site site, int64_t blocks, int stream)
{
    const bool stated = std::strcmp(kernel.type, "inferred") != 0;
    machine.kernelType = !machine.chip.Has("separate_cores") ? "inferred" : stated ? kernel.type : defaultType;
    machine.blockDim = blocks;
    machine.workspaceRequest = 1; // a direct launch needs none for SyncAll
    program.systemWorkspace = kernel.workspace;
    machine.entry = [&] {
        const Runner run = core->isCube ? kernel.runOnCube : kernel.run;
        AnnounceEntry(reinterpret_cast<const void*>(run));
        run(kernel.body.get());
    };
    program.vetGm = VetGm;
    program.watchGm = WatchGm;
    Answer(Format("{\"launch\":[\"%s\",\"%s\",%lld]}", kernel.name, machine.kernelType.c_str(), Long{blocks}));
    running = BeginTask(std::string("the kernel ") + kernel.name, site, stream);
    ForEachOnDevice([](Allocation& allocation) {
        Open(allocation);
        if (allocation.kind == Allocation::SHARED) { // the host has set it through raw pointers
            allocation.stored.Clear();
            AdoptRawWrites(allocation);
        }
    });
    machine.counts = {};
    LimitCpuTime(machine.seconds);
    RunCores();
    LimitCpuTime(0);
    Answer("{" + DescribeCounts() + "}");
    ForEachOnDevice([&](Allocation& allocation) {
        RequireUntouchedTail(allocation, site);
        AdoptRawWrites(allocation);
        machine.regions[allocation.region].writes.Clear();
        Seal(allocation);
    });
    NoteCall(site);
}

aclError LaunchCalled(const HostCall& call, int64_t blocks, aclrtStream handle)
{
    const Called kernel = std::exchange(called, {});
    if (kernel.name == nullptr) {
        Fault("launch", call.site, "what is launched here is no kernel: it lacks __global__");
    }
    if (blocks < 1 || blocks > MAX_BLOCKS) {
        Complain("launch", call.site,
            Format("%s is launched on %lld blocks, outside 1 to %lld", kernel.name, Long{blocks}, Long{MAX_BLOCKS}));
        return ACL_ERROR_INVALID_PARAM;
    }
    return Enqueue(call, handle, [=](const HostCall& now, int stream) {
        Run(kernel, now.site, blocks, stream);
        return ACL_SUCCESS;
    });
}

void RequireNoneCalled()
{
    if (called.name != nullptr) {
        Fault("launch", called.site, Format("the kernel %s is called like a function, without <<<>>>", called.name));
    }
}

} // namespace

void Prepare(const char* kernel, const char* type, Site site)
{
    static const int checkedAtExit = std::atexit(RequireNoneCalled);
    static_cast<void>(checkedAtExit);
    RequireNoneCalled();
    called = {kernel, type, site};
}

void* Admit(const void* pointer, const char* name)
{
    const HostCall call("a launch");
    const Allocation* allocation = FindAllocation(pointer);
    const bool pinned = allocation != nullptr && allocation->kind == Allocation::PINNED;
    if (pointer == nullptr || (!pinned && Locate(pointer).region >= 0)) {
        return const_cast<void*>(pointer);
    }
    // Programs do pass pointers that they never set, for arguments that the kernel leaves alone.
    static std::map<std::string, uint8_t*> traps;
    const std::string what =
        Format("its argument %s, which is %s", name, pinned ? allocation->name.c_str() : "no device memory");
    uint8_t*& trap = traps[what];
    return trap = trap != nullptr ? trap : AllocateOnDevice(Allocation::TRAP, 0, what).data;
}

void* SplitWorkspace(const void* pointer)
{
    called.workspace = static_cast<uint8_t*>(const_cast<void*>(pointer));
    return pointer == nullptr ? nullptr : called.workspace + program.systemWorkspaceBytes;
}

void Hold(Closure closure)
{
    called.body.reset(closure.state, closure.destroy);
    called.run = closure.run;
    called.runOnCube = closure.runOnCube;
}

bool RegisterCubeBuild(const void* build, const char* kernel, size_t stateBytes, Runner run)
{
    return CubeBuilds().emplace(std::tuple(build, kernel, stateBytes), run).second;
}

Runner FindCubeBuild(const void* build, const char* kernel, size_t stateBytes)
{
    const auto found = CubeBuilds().find({build, kernel, stateBytes});
    if (found == CubeBuilds().end() && std::strstr(called.type, "_AIC_") != nullptr) {
        NotModelled(called.site, "a kernel whose arguments differ between the builds for cube and for vector cores");
    }
    return found != CubeBuilds().end() ? found->second : nullptr;
}

uint32_t Launch(Site site, int64_t blocks, Reserved, void* handle)
{
    NoteCall(site);
    const HostCall call("the launch");
    if (!call.HasDevice()) {
        called = {};
        return ACL_ERROR_RT_CONTEXT_NULL;
    }
    return LaunchCalled(call, blocks, handle);
}

void LaunchAndWait(Site site, int64_t blocks)
{
    NoteCall(site);
    const HostCall call("ICPU_RUN_KF");
    LaunchCalled(call, blocks, nullptr);
    WaitForStream(0);
}

void SetDefaultKernelType(const char* type) { defaultType = type; }
void SetTilingKey(uint64_t key) { machine.tilingKey = key; }

void RegisterKernel(const char* name, void (*kernel)(), Caller caller, size_t parameters)
{
    Kernels()[name] = {kernel, caller, parameters};
}

int CountParameters(const char* name)
{
    const auto found = Kernels().find(name);
    return found == Kernels().end() ? -1 : static_cast<int>(found->second.parameters);
}

uint32_t LaunchByName(const char* name, Blocks blocks, void* stream, const Argument* arguments, size_t count)
{
    const auto found = Kernels().find(name);
    if (found == Kernels().end()) {
        Fault("launch", blocks.site, Format("none of the program's source files defines the kernel %s", name));
    }
    if (found->second.parameters != count) {
        Fault("launch", blocks.site,
            Format("the kernel %s takes %zu arguments, and is given %zu", name, found->second.parameters, count));
    }
    found->second.caller(found->second.kernel, arguments);
    return Launch(blocks.site, blocks.count, {}, stream);
}

} // namespace opgen_model::direct
