// Device memory and pinned host memory. Pages are protected so that the host can touch only what it could on a real
// machine, and addresses are not used again, so that a stale pointer still names its allocation.
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "program.h"

namespace opgen_model::direct {

namespace {

constexpr int64_t GUARD = 1 << 20; // how far from an allocation a pointer still belongs to it
constexpr int64_t DEVICE_BYTES = int64_t{64} << 30;
constexpr size_t REMEMBERED = 256; // freed regions
struct sigaction reportCrash;

int64_t Page() { return sysconf(_SC_PAGESIZE); }
int64_t Mapped(const Allocation& allocation) { return RoundUp(allocation.bytes, Page()); }
std::string Named(const char* what, Site site) { return Format("the %s from %s", what, Where(site).c_str()); }

// Protects the pages that lie wholly in what an unfinished copy uses.
void ProtectPending(const Allocation& allocation, bool written)
{
    for (const auto& [stream, uses] : written ? allocation.writes : allocation.reads) {
        uses.Visit(0, allocation.bytes, [&](int64_t begin, int64_t end, const std::shared_ptr<Task>& task) {
            const int64_t first = RoundUp(begin, Page());
            const int64_t last = end == allocation.bytes ? Mapped(allocation) : end / Page() * Page();
            if (first < last && !IsDone(*task)) {
                mprotect(allocation.data + first, last - first, written ? PROT_NONE : PROT_READ);
            }
        });
    }
}

// The access is made again on return, and then reported as a crash with this cause.
void OnBadAccess(int, siginfo_t* info, void*)
{
    sigaction(SIGSEGV, &reportCrash, nullptr);
    const Allocation* allocation = FindAllocation(info->si_addr);
    if (allocation == nullptr) {
        return;
    }
    const int64_t offset = static_cast<uint8_t*>(info->si_addr) - allocation->data;
    const char* name = allocation->name.c_str();
    const char* kind = core != nullptr ? "gm-bounds" : "crash";
    std::string cause =
        Format("a raw pointer reaches byte %lld of %s, which has %lld", Long{offset}, name, Long{allocation->bytes});
    if (allocation->kind == Allocation::TRAP) {
        kind = "address-space";
        cause = Format("the kernel uses %s: pass memory from aclrtMalloc", name);
    } else if (allocation->IsFreed()) {
        kind = "acl";
        cause = Format("a raw pointer uses %s, which was freed at %s", name, Where(allocation->freed).c_str());
    } else if (core == nullptr && allocation->kind == Allocation::DEVICE) {
        kind = "address-space";
        cause = Format("the host reaches into %s: copy it with aclrtMemcpy", name);
    } else if (core == nullptr && offset >= 0 && offset < Mapped(*allocation)) {
        kind = "stream";
        cause = Format(
            "the host touches %s while aclrtMemcpyAsync may still use it: call aclrtSynchronizeStream first", name);
    }
    Answer(Format("{\"kind\":\"%s\",\"cause\":", kind) + Quote(cause) + "}");
}

// The list of regions is searched for each GlobalTensor, so the oldest of the freed ones make way.
int FreeRegion()
{
    std::vector<Allocation*>& all = State().byRegion;
    static size_t next = 0;
    if (std::count_if(all.begin(), all.end(), [](const Allocation* other) { return other->IsFreed(); }) <
        static_cast<int64_t>(REMEMBERED)) {
        all.push_back(nullptr);
        machine.regions.emplace_back();
        return static_cast<int>(all.size() - 1);
    }
    do {
        next = (next + 1) % all.size();
    } while (!all[next]->IsFreed());
    State().allocations.erase(all[next]->data);
    return static_cast<int>(next);
}

// The call does not wait, but shipped programs get away with it while nothing else takes the memory.
void WarnIfInUse(const HostCall& call, const Allocation& allocation)
{
    for (const auto* side : {&allocation.writes, &allocation.reads}) {
        for (const auto& [stream, uses] : *side) {
            uses.Visit(0, allocation.bytes, [&](int64_t, int64_t, const std::shared_ptr<Task>& task) {
                if (!IsDone(*task)) {
                    Warn("stream", call.site,
                        Format("%s frees %s while %s, started at %s, may still use it", call.name,
                            allocation.name.c_str(), task->name.c_str(), Where(task->site).c_str()));
                }
            });
        }
    }
}

aclError Free(const HostCall& call, void* pointer, Allocation::Kind kind)
{
    if (pointer == nullptr) {
        return ACL_ERROR_INVALID_PARAM; // which does no harm
    }
    Allocation* allocation = FindAllocation(pointer);
    if (allocation == nullptr || allocation->data != pointer) {
        return call.Fail("the pointer is not the start of an allocation");
    }
    if (allocation->IsFreed()) {
        return call.Fail(allocation->name + " was already freed at " + Where(allocation->freed));
    }
    if (allocation->kind != kind) {
        const char* const FREED_BY[] = {"aclrtFree", "aclrtFreeHost", "GmFree", "nothing"};
        return call.Fail(allocation->name + " is freed by " + FREED_BY[allocation->kind]);
    }
    WarnIfInUse(call, *allocation);
    *allocation = {kind, allocation->name, allocation->data, allocation->bytes, allocation->region, call.site};
    // Fresh pages take the place of the old, which go back to the system.
    const auto discard = [&](uint8_t* data) {
        mmap(data, Mapped(*allocation), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    };
    discard(allocation->data);
    if (allocation->region >= 0) {
        discard(machine.regions[allocation->region].shadow);
    }
    return ACL_SUCCESS;
}

// A request for no bytes fails on the chip too, but programs make it for a workspace that they do not need.
aclError RefuseSize(const HostCall& call, size_t size)
{
    if (size == 0) {
        Warn("acl", call.site, Format("%s of 0 bytes fails, and leaves the pointer as it was", call.name));
        return ACL_ERROR_INVALID_PARAM;
    }
    return call.Fail(Format("no device has %zu bytes", size), ACL_ERROR_RT_MEMORY_ALLOCATION);
}

} // namespace

Allocation& AllocateOnDevice(Allocation::Kind kind, int64_t bytes, const std::string& name)
{
    const int index = FreeRegion();
    Region& region = machine.regions[index] = {};
    region.role = Region::WORKSPACE;
    region.name = name;
    region.type = Type::U8;
    region.bytes = bytes;
    region.blank = IsLeftOut(bytes);
    MapRegion(region);
    std::memset(region.data, GARBAGE, region.blank ? 0 : bytes);
    Allocation& allocation = State().allocations[region.data] = {kind, name, region.data, bytes, index};
    State().byRegion[index] = &allocation;
    Seal(allocation);
    return allocation;
}

Allocation* FindAllocation(const void* pointer)
{
    const auto* address = static_cast<const uint8_t*>(pointer);
    auto found = State().allocations.upper_bound(address + GUARD);
    if (found == State().allocations.begin()) {
        return nullptr;
    }
    Allocation& allocation = (--found)->second;
    return address < allocation.data + Mapped(allocation) + GUARD ? &allocation : nullptr;
}

void Open(const Allocation& allocation)
{
    mprotect(allocation.data, Mapped(allocation), allocation.IsFreed() ? PROT_NONE : PROT_READ | PROT_WRITE);
}

void Seal(const Allocation& allocation)
{
    if (allocation.kind == Allocation::DEVICE) {
        mprotect(allocation.data, Mapped(allocation), PROT_NONE);
    } else if (allocation.kind == Allocation::PINNED && !(allocation.reads.empty() && allocation.writes.empty())) {
        Open(allocation);
        ProtectPending(allocation, false);
        ProtectPending(allocation, true);
    }
}

void AdoptRawWrites(Allocation& allocation)
{
    if (machine.timeOnly && (IsLeftOut(allocation.bytes) || allocation.kind != Allocation::SHARED)) {
        return; // the kernels' own writes are not kept track of
    }
    constexpr int64_t WORD = 4;
    uint8_t* shadow = machine.regions[allocation.region].shadow;
    int64_t done = 0;
    const auto adopt = [&](int64_t end) {
        while (done < end) {
            const int64_t stop = std::min(end, done / Page() * Page() + Page());
            const uint8_t* data = allocation.data;
            const bool untouched =
                data[done] == GARBAGE && std::memcmp(data + done, data + done + 1, stop - done - 1) == 0;
            for (int64_t at = AllKnown(shadow + done, stop - done) || untouched ? stop : done, next; at < stop;
                at = next) {
                next = std::min(stop, at / WORD * WORD + WORD);
                if (std::any_of(data + at, data + next, [](uint8_t byte) { return byte != GARBAGE; })) {
                    std::memset(shadow + at, KNOWN, next - at);
                }
            }
            done = stop;
        }
    };
    allocation.stored.Visit(0, allocation.bytes, [&](int64_t begin, int64_t end, Site) {
        adopt(begin);
        done = end;
    });
    adopt(allocation.bytes);
}

void ExplainBadAccesses()
{
    struct sigaction action{};
    action.sa_sigaction = OnBadAccess;
    action.sa_flags = SA_ONSTACK | SA_SIGINFO;
    sigaction(SIGSEGV, &action, &reportCrash);
}

void* AllocateShared(size_t bytes, Site site)
{
    const HostCall call("GmAlloc");
    return AllocateOnDevice(Allocation::SHARED, static_cast<int64_t>(bytes), Named("memory", site)).data;
}

void FreeShared(void* pointer, Site site)
{
    NoteCall(site);
    Free(HostCall("GmFree"), pointer, Allocation::SHARED);
}

} // namespace opgen_model::direct

using namespace opgen_model;
using namespace opgen_model::direct;

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy)
{
    const HostCall call("aclrtMalloc");
    if (!call.HasDevice()) {
        return ACL_ERROR_RT_CONTEXT_NULL;
    }
    if (size == 0 || size > DEVICE_BYTES) {
        return RefuseSize(call, size);
    }
    *pointer = AllocateOnDevice(Allocation::DEVICE, static_cast<int64_t>(size), Named("device memory", call.site)).data;
    return ACL_SUCCESS;
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy)
{
    return aclrtMalloc(pointer, size > DEVICE_BYTES ? size : RoundUp(size, BLOCK), policy);
}

aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy)
{
    return aclrtMalloc(pointer, size, policy);
}

aclError aclrtMallocHost(void** pointer, size_t size)
{
    const HostCall call("aclrtMallocHost");
    if (size == 0 || size > DEVICE_BYTES) {
        return RefuseSize(call, size);
    }
    void* pages =
        mmap(nullptr, size + Page() + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
        Fault("memory", call.site, Format("this machine cannot provide the %zu bytes that the run needs", size));
    }
    uint8_t* data = static_cast<uint8_t*>(pages) + GUARD;
    Open(State().allocations[data] = {
             Allocation::PINNED, Named("host memory", call.site), data, static_cast<int64_t>(size)});
    *pointer = data;
    return ACL_SUCCESS;
}

aclError aclrtFree(void* pointer) { return Free(HostCall("aclrtFree"), pointer, Allocation::DEVICE); }
aclError aclrtFreeHost(void* pointer) { return Free(HostCall("aclrtFreeHost"), pointer, Allocation::PINNED); }
