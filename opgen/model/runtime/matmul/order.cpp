// How a product is ordered against the caller's own pipes, and against the other cores of its block.
//
// A vector core sends its request on MTE3, so work that it waits for counts as a call on that pipe. Work that it does
// not wait for counts as one on FIX, a pipe that none of its own flags can reach.
#include <algorithm>
#include <deque>

#include "../kernel/recording.h"
#include "object.h"

namespace opgen_model::matmul {

namespace {

using Letters = std::map<std::pair<int64_t, int64_t>, std::deque<Knowledge>>; // by sender and receiver

void Send(int64_t to, Pipe after) { LaunchState<Letters>()[{core->index, to}].push_back(KnownAfter(after)); }

void Receive(Call call, int64_t from)
{
    std::deque<Knowledge>& letters = LaunchState<Letters>()[{from, core->index}];
    WaitUntil(call, MISUSE, Format("core %lld to make the same call", Long{from}), [&] { return !letters.empty(); });
    Learn(letters.front());
    letters.pop_front();
}

int64_t FirstVectorCore() { return core->block * launch.vectorsPerBlock; }

// The core that multiplies for the whole block, or -1 if each multiplies for itself.
int64_t Worker(const Object& object)
{
    if (object.served && object.Config().enableMixDualMaster) {
        return launch.VectorCores() + core->block;
    }
    return object.served && object.a.shared && object.b.shared && !core->isCube ? FirstVectorCore() : -1;
}

template <typename Visit>
void ForOtherVectorCores(Visit visit)
{
    for (int64_t index = FirstVectorCore(); index < FirstVectorCore() + launch.vectorsPerBlock; ++index) {
        if (index != core->index) {
            visit(index);
        }
    }
}

} // namespace

void Follow(Pipe later, Pipe earlier)
{
    Clock done = core->finished[static_cast<int>(earlier)];
    done[static_cast<int>(earlier)] = core->calls;
    for (int waiter = 0; waiter < PIPES; ++waiter) {
        if (waiter == static_cast<int>(later) || later == Pipe::S) { // the scalar pipe issues every later call
            Clock& clock = core->finished[waiter];
            std::transform(clock.begin(), clock.end(), done.begin(), clock.begin(),
                [](uint64_t a, uint64_t b) { return std::max(a, b); });
        }
    }
}

Pipes StartWork(Ending ending)
{
    if (core->isCube) {
        Follow(Pipe::MTE1, Pipe::MTE2);
        Follow(Pipe::M, Pipe::MTE1);
        Follow(Pipe::FIX, Pipe::M);
        Follow(Pipe::FIX, Pipe::FIX);
        return {Pipe::MTE2, Pipe::FIX};
    }
    Follow(Pipe::MTE3, Pipe::S);
    Follow(Pipe::FIX, Pipe::MTE3);
    Follow(Pipe::FIX, Pipe::FIX);
    if (ending != Ending::AT_ONCE) {
        return {Pipe::FIX, Pipe::FIX};
    }
    Follow(Pipe::MTE3, Pipe::FIX);
    return {Pipe::MTE3, Pipe::MTE3};
}

void FinishWork(Object& object, Ending ending)
{
    if (core->isCube) {
        StartWork(ending);
    } else if (ending == Ending::AT_ONCE) {
        Follow(Pipe::S, Pipe::MTE3);
        TimeAnswer();
    }
    if (object.served && object.current == object.tiles.size()) {
        End(object); // the cube core does that itself, once it has served a whole product
    }
    object.waitsDue += ending == Ending::AT_WAIT;
}

bool JoinBlock(Call call, Object& object, Ending ending)
{
    const int64_t worker = Worker(object);
    if (worker == -1) {
        return Works(object);
    }
    if (worker == core->index) {
        ForOtherVectorCores([&](int64_t index) { Receive(call, index); });
        return true;
    }
    Send(worker, Pipe::MTE3);
    if (ending == Ending::AT_ONCE) {
        Receive(call, worker);
    }
    object.waitsDue += ending == Ending::AT_WAIT;
    return false;
}

void LeaveBlock(const Object& object, Ending ending)
{
    if (Worker(object) != -1 && ending != Ending::NEVER) {
        ForOtherVectorCores(
            [&](int64_t index) { Send(index, core->isCube || ending != Ending::AT_ONCE ? Pipe::FIX : Pipe::MTE3); });
    }
}

void Wait(Call call, Object& object)
{
    if (core->isCube) {
        return;
    }
    Issue(call);
    if (object.waitsDue-- == 0) {
        Fault(MISUSE, call.site, Format("%s hangs: no earlier call was asked to report its end", call.api));
    }
    const int64_t worker = Worker(object);
    TimeAnswer();
    worker == -1 || worker == core->index ? Follow(Pipe::S, Pipe::FIX) : Receive(call, worker);
}

void AwaitCopies()
{
    Follow(Pipe::V, Pipe::MTE2);
    RecordOrder(core->latest.site, Pipe::MTE2, Pipe::V);
}

} // namespace opgen_model::matmul
