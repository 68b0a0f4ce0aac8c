// The cores of a launch, and how they wait for one another.
#pragma once

#include <utility>

#include "machine.h"

namespace opgen_model {

// Cores are numbered with the vector cores first.
struct Launch {
    int64_t number = 0; // among those of the program
    int64_t vectorsPerBlock = 1, cubesPerBlock = 0;
    int64_t VectorCores() const { return machine.blockDim * vectorsPerBlock; }
    int64_t CubeCores() const { return machine.blockDim * cubesPerBlock; }
    int64_t Cores() const { return VectorCores() + CubeCores(); }
};
extern Launch launch;

// What a program with its own main adds to a launch.
struct Program {
    void (*vetGm)(Call call, Global at, bool write) = nullptr; // before an access is bounded
    void (*watchGm)(Call call, Region& region, int64_t offset, int64_t bytes, bool write) = nullptr;
    uint8_t* systemWorkspace = nullptr;
    int64_t systemWorkspaceBytes = 0; // after which the kernel's own share starts
};
extern Program program;

// What a signal carries from one core to another.
struct Knowledge {
    std::map<int64_t, Clock> finished; // for each core, the calls that are known to have finished
    std::vector<int64_t> marks; // in a timed launch, the moments at which it was sent
};

// A T that all cores share, and that each launch has anew.
template <typename T>
T& LaunchState()
{
    static T state;
    static int64_t number = 0;
    if (std::exchange(number, launch.number) != launch.number) {
        state = T();
    }
    return state;
}

// cores.cpp
// Lets the other cores run until `ready` holds. If it never can, that is a fault, in which `awaited` is named.
void WaitUntil(Call call, const char* kind, const std::string& awaited, const std::function<bool()>& ready);
void RequireAllRunning(Call call, const char* kind);
void AtEndOfCore(std::function<void()> check);
void AtEndOfLaunch(std::function<void()> check);

// global_memory.cpp
// A scalar access that passes the cache by. Two of them never race, since that is how cores poll a flag.
void TouchGmUncached(Call call, Region& region, int64_t offset, int64_t bytes, bool write);

// races.cpp
// `touch` covers whole cache lines where the access, which is of `bytes` at `offset`, is a `cached` store.
void CheckRaces(const GmTouch& touch, const Region& region, int64_t offset, int64_t bytes, bool cached);
// Where cores wrote the same values to one place and left another out, that is the cause. Tells whether they did.
bool BlameRepeatedWrite(const Region& region, int64_t unwritten);

// meetings.cpp
// What has finished by the time that this core's `pipe` has done all it was given.
Knowledge KnownAfter(Pipe pipe);
Knowledge KnownAfterAll();
void Merge(Knowledge& into, const Knowledge& more);
void Learn(const Knowledge& knowledge);
bool HasFinished(const GmTouch& touch); // as far as the running core knows

} // namespace opgen_model
