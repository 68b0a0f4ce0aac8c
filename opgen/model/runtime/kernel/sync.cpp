// Ordering between the pipes of one core. Each call gets a number, each pipe a clock of what it knows to have
// finished, and each byte remembers who last read and wrote it.
#include <algorithm>
#include <utility>

#include "recording.h"

namespace opgen_model {

namespace {

int At(Pipe pipe) { return static_cast<int>(pipe); }

Clock Snapshot(Pipe pipe)
{
    Clock clock = core->finished[At(pipe)];
    clock[At(pipe)] = core->calls;
    return clock;
}

void Learn(Pipe pipe, const Clock& clock)
{
    // The scalar pipe issues every call, so what it waits for is over before any later call starts.
    for (int waiter = 0; waiter < PIPES; ++waiter) {
        for (int other = 0; other < PIPES; ++other) {
            if (waiter == At(pipe) || (pipe == Pipe::S && other != At(Pipe::S))) {
                core->finished[waiter][other] = std::max(core->finished[waiter][other], clock[other]);
            }
        }
    }
}

Memory MemoryAt(int64_t address)
{
    int memory = MEMORIES - 1;
    while (address < Base(static_cast<Memory>(memory))) {
        --memory;
    }
    return static_cast<Memory>(memory);
}

void Hazard(Call call, Pipe pipe, bool write, const Access& earlier, Pipe earlierPipe, bool earlierWrite, Memory memory,
    int64_t begin, int64_t end)
{
    // In GM, auto-sync knows of GetValue and not of SetValue.
    const bool getsValue = std::string(pipe == Pipe::S ? call.api : earlier.call.api) == "GetValue";
    const bool autoSync = memory == Memory::UB
        ? pipe == Pipe::S || earlierPipe == Pipe::S || (pipe == Pipe::V && earlierPipe == pipe)
        : memory == Memory::GM && getsValue && !core->isCube;
    const std::string cure = pipe == earlierPipe ? Format("PipeBarrier<PIPE_%s>", Name(pipe))
                                                 : Format("queue event or %s_%s flag", Name(earlierPipe), Name(pipe));
    const std::string message = Format("%s %s %s that %s at %s may still be %s: no %s lies between them", call.api,
        write ? "writes" : "reads", Name(memory), earlier.call.api, Where(earlier.call.site).c_str(),
        earlierWrite ? "writing" : "reading", cure.c_str());
    if (pipe == Pipe::V && earlierPipe == Pipe::MTE3 && !earlierWrite && !machine.sampling.on &&
        AllKnown(&core->shadow[begin], end - begin)) {
        core->overwrites.push_back({call.site, message, begin, {&core->ub[begin], &core->ub[end]}});
        return;
    }
    const char* kind = pipe == earlierPipe ? "barrier" : "hazard";
    if (!autoSync) {
        Complain(kind, call.site, message);
    } else {
        Warn(kind, call.site, message + " (the compiler's auto-sync normally adds one)");
    }
    Clock supplied = Snapshot(earlierPipe);
    supplied[At(earlierPipe)] = core->calls - 1;
    Learn(pipe, supplied);
}

void JudgeOverwrites()
{
    const std::vector<Overwrite> overwrites = std::exchange(core->overwrites, {});
    const auto changed = std::find_if(overwrites.begin(), overwrites.end(), [](const Overwrite& overwrite) {
        return !AllKnown(&core->shadow[overwrite.begin], overwrite.before.size()) ||
            !std::equal(overwrite.before.begin(), overwrite.before.end(), &core->ub[overwrite.begin]);
    });
    if (changed != overwrites.end()) {
        Complain("hazard", changed->site, changed->message);
    } else {
        Warn("hazard", overwrites[0].site, overwrites[0].message + " (here it writes the values that were there)");
    }
}

void Touch(History& history, Call call, Pipe pipe, int64_t begin, int64_t end, bool write, bool interlocked, bool local)
{
    for (int other = 0; other < PIPES; ++other) {
        if (pipe == Pipe::S && other == At(Pipe::S)) {
            continue; // scalar code runs in order
        }
        if (history.latest[other] <= core->finished[At(pipe)][other]) {
            continue;
        }
        for (const bool earlierWrite : {true, false}) {
            if (!earlierWrite && !write) {
                continue;
            }
            const auto& accesses = earlierWrite ? history.writes[other] : history.reads[other];
            accesses.Visit(begin, end, [&](int64_t from, int64_t to, const Access& earlier) {
                const bool pending = earlier.number > core->finished[At(pipe)][other] && earlier.number != core->calls;
                if (pending && !(interlocked && earlier.interlocked)) {
                    Hazard(call, pipe, write, earlier, static_cast<Pipe>(other), earlierWrite,
                        local ? MemoryAt(begin) : Memory::GM, from, to);
                }
            });
        }
    }
    (write ? history.writes : history.reads)[At(pipe)].Assign(begin, end, {core->calls, call, interlocked});
    history.latest[At(pipe)] = core->calls;
}

// The sets that wait behind the one that a flag holds. Each wait takes the oldest.
using LaterSets = std::multimap<const Event*, Event>;

Event& FindFlag(Pipe from, Pipe to, int id, Site site)
{
    RequireRange({"SetFlag or WaitFlag", site}, "event id", id, 0, machine.chip.eventIds - 1);
    return core->events[At(from)][At(to)][id];
}

} // namespace

const char* Name(Pipe pipe)
{
    static const char* const NAMES[] = {"S", "V", "MTE2", "MTE3", "M", "MTE1", "FIX"};
    return NAMES[At(pipe)];
}

bool HasPipe(Pipe pipe) { return core->isCube ? pipe != Pipe::V : pipe < Pipe::M; }

void Issue(Call call)
{
    if (!core->overwrites.empty()) {
        JudgeOverwrites();
    }
    ++core->calls;
    core->latest = call;
    progress.file = call.site.file;
    progress.line = call.site.line;
}

void TouchUb(Call call, Pipe pipe, int64_t begin, int64_t end, bool write, bool interlocked)
{
    if (machine.timeOnly) {
        return;
    }
    if (!core->leftovers.empty()) {
        TouchLeftovers(call, begin, end, write);
    }
    if (machine.tracesOrigins) {
        TraceLocal(call, begin, end, write);
    }
    Touch(core->ubHistory, call, pipe, begin, end, write, interlocked, true);
}

void TouchOwnGm(Call call, Pipe pipe, int64_t begin, int64_t end, bool write, bool atomic)
{
    Touch(core->gmHistory, call, pipe, begin, end, write, atomic, false);
}

void Barrier(Pipe pipe, Site site)
{
    if (pipe == Pipe::S) {
        Fault("flag", site, "PipeBarrier<PIPE_S> is illegal: scalar code already runs in order");
    }
    core->finished[At(pipe)][At(pipe)] = core->calls;
    if (pipe != Pipe::V && HasPipe(pipe)) { // the cost of a vector call includes its barrier
        Record({"PipeBarrier", site}, Action::FENCE, pipe);
    }
}

void BarrierAll(Call call)
{
    Record(call, Action::DRAIN, Pipe::S);
    for (Clock& clock : core->finished) {
        clock.fill(core->calls);
    }
}

int FindEvent(Pipe from, Pipe to, bool reserve, Site site)
{
    if (!HasPipe(from) || !HasPipe(to)) {
        return 0;
    }
    for (int id = 0; id < machine.chip.eventIds; ++id) {
        Event& event = core->events[At(from)][At(to)][id];
        if (!event.reserved) {
            event.reserved = reserve;
            return id;
        }
    }
    Complain("flag", site,
        Format("all %lld event ids of %s_%s are taken", Long{machine.chip.eventIds}, Name(from), Name(to)));
    return machine.chip.eventIds - 1;
}

void ReleaseEvent(Pipe from, Pipe to, int id, Site site) { FindFlag(from, to, id, site).reserved = false; }

// The toolkit leaves out a flag of the other kind of core, and makes a barrier of one from a pipe to itself.
void SetEvent(Pipe from, Pipe to, int id, Site site)
{
    if (!HasPipe(from) || !HasPipe(to)) {
        return;
    }
    if (from == to) {
        return Barrier(from, site);
    }
    Event& event = FindFlag(from, to, id, site);
    if (event.set) {
        Warn("flag", site,
            Format("flag %d of %s_%s is set again before anything waited for the set at %s; the manual says that this "
                   "can hang",
                id, Name(from), Name(to), Where(event.site).c_str()));
        CoreState<LaterSets>().emplace(&event, Event{false, true, Snapshot(from), site, false, RecordMark(site, from)});
        event.setAgain = true;
        return;
    }
    event.set = true;
    event.clock = Snapshot(from);
    event.site = site;
    event.mark = RecordMark(site, from);
}

void WaitEvent(Pipe from, Pipe to, int id, Site site)
{
    if (!HasPipe(from) || !HasPipe(to) || from == to) {
        return;
    }
    Event& event = FindFlag(from, to, id, site);
    if (!event.set) {
        Fault("flag", site,
            Format("waiting for flag %d of %s_%s, which nothing has set, hangs", id, Name(from), Name(to)));
    }
    event.set = false;
    Learn(to, event.clock);
    RecordWait(site, to, event.mark);
    if (event.setAgain) {
        LaterSets& later = CoreState<LaterSets>();
        const auto next = later.lower_bound(&event);
        event = {event.reserved, true, next->second.clock, next->second.site, false, next->second.mark};
        later.erase(next);
        event.setAgain = later.count(&event) > 0;
    }
}

void CheckEventsAtExit()
{
    if (!core->overwrites.empty()) {
        JudgeOverwrites();
    }
    for (int from = 0; from < PIPES; ++from) {
        for (int to = 0; to < PIPES; ++to) {
            for (const Event& event : core->events[from][to]) {
                if (event.set) {
                    Complain("flag", event.site,
                        Format("this %s_%s flag is still set when the kernel ends, which harms the next operator",
                            Name(static_cast<Pipe>(from)), Name(static_cast<Pipe>(to))));
                }
            }
        }
    }
}

} // namespace opgen_model
