// The state of a direct-launch program. A task of a stream runs at once; whether the host or another stream could have
// overtaken it is judged from clocks.
#pragma once

#include <deque>
#include <mutex>

#include "../kernel/launch.h"
#include "acl/acl.h"
#include "opgen_model/direct/launch.h"

namespace opgen_model::direct {

// Where only the time counts, the host does not really fill or copy so many bytes of device memory.
inline bool IsLeftOut(int64_t bytes) { return machine.timeOnly && bytes > 4 << 20; }

// For each stream, the number of its latest task that is known to have finished.
using StreamClock = std::map<int, uint64_t>;

struct Graph;

struct Stream {
    StreamClock finished;
    bool destroyed = false;
    Graph* capture = nullptr; // that takes its tasks
};

struct Task {
    std::string name; // of the kernel or the call
    Site site;
    int stream; // or HOST, for a call that returns when it is done
    uint64_t number;
};
constexpr int HOST = -1;

struct Allocation {
    // SHARED is GmAlloc's. A TRAP has no bytes, and stands in for a host pointer that a kernel was given.
    enum Kind { DEVICE, PINNED, SHARED, TRAP } kind;
    std::string name;
    uint8_t* data;
    int64_t bytes;
    int region = -1;
    Site freed{};
    std::map<int, RangeMap<std::shared_ptr<Task>>> reads, writes; // by stream
    RangeMap<Site> stored; // by a kernel's calls, since the host last set those bytes
    bool IsFreed() const { return freed.file != nullptr; }
};

struct Host {
    std::recursive_mutex lock;
    Site site{"", 0}; // of the host's latest call
    int64_t cubeCores = 0, l2Bytes = 0;
    int contexts = 0;
    aclError lastError = ACL_SUCCESS;
    std::string lastMessage;
    StreamClock seen; // by the host
    std::deque<Stream> streams{1}; // the first is the default stream
    std::map<const uint8_t*, Allocation> allocations;
    std::vector<Allocation*> byRegion;
};

// program.cpp
Host& State();
// Each call of the host makes one first. It keeps the program's threads apart.
struct HostCall {
    explicit HostCall(const char* api) : name(api), guard(State().lock), site(State().site) {}
    // Reports a call that fails on the chip, and gives its error code.
    aclError Fail(const std::string& why, aclError code = ACL_ERROR_INVALID_PARAM) const;
    bool HasDevice() const;
    const char* name;
    std::lock_guard<std::recursive_mutex> guard;
    Site site;
};

// graphs.cpp
using Action = std::function<aclError(const HostCall& call, int stream)>;
// Runs a task of a stream, or keeps it where the stream is being captured.
aclError Enqueue(const HostCall& call, aclrtStream handle, const Action& action);

// streams.cpp
void Merge(StreamClock& into, const StreamClock& other);
bool FindStream(const HostCall& call, aclrtStream handle, int& stream);
std::shared_ptr<Task> BeginTask(const std::string& name, Site site, int stream);
// Reports any task that may still be using these bytes, and records this one's use.
void Order(
    const std::shared_ptr<Task>& task, Site site, Allocation& allocation, int64_t begin, int64_t end, bool write);
bool IsDone(const Task& task);
void WaitForStream(int stream);
void WaitForDevice();

// allocations.cpp
Allocation& AllocateOnDevice(Allocation::Kind kind, int64_t bytes, const std::string& name);
Allocation* FindAllocation(const void* pointer); // or one that the pointer has strayed from
// The host may touch an allocation only as on a real machine, except between these two.
void Open(const Allocation& allocation);
void Seal(const Allocation& allocation);
// Takes bytes that a raw pointer has visibly changed for written.
void AdoptRawWrites(Allocation& allocation);
void ExplainBadAccesses();

} // namespace opgen_model::direct
