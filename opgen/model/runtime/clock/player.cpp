// The scalar pipe of each core goes through its steps in order, and hands each to the queue of its pipe. A pipe runs
// ahead as far as it can. Only work that cores compete for waits its turn, in the order of time.
#include <algorithm>
#include <optional>
#include <queue>
#include <utility>

#include "clock.h"

namespace opgen_model::timeline {

namespace {

constexpr size_t QUEUE_DEPTH = 1024; // far more than a tile has calls: it only bounds the clock's own memory

struct Core;

struct Issued {
    Step step;
    Moment at;
};

struct Lane {
    Core* core = nullptr;
    Pipe pipe = Pipe::S;
    std::deque<Issued> queue;
    Moment free, done; // when it can start more work, and when all of its work has ended
    bool idle = true, hasTurn = false;
    double* lender = nullptr; // when the cube core's pipe is free, for a vector core that uses it
    // Of its copies.
    std::optional<Cursor> cursor;
    double copyBegin = 0;
    std::deque<std::pair<double, int64_t>> inFlight; // the end and the bytes of each request
    int64_t bytesInFlight = 0;
};

struct Core : Account {
    int id = 0;
    std::array<Lane, PIPES> lanes;
    std::deque<const std::vector<Step>*> blocks;
    size_t next = 0, spansAllowed = 0;
    bool draining = false;
    const Lane* full = nullptr; // whose queue holds up the scalar pipe
};

struct Mark {
    Moment at;
    Pipe pipe;
    bool reached = false;
};

class Player {
public:
    Player(const Recording& recording, const Settings& settings, MemorySystem& memory)
        : recording_(recording), costs_(settings.costs), memory_(memory), marks_(recording.heading.marks)
    {
        const Heading& heading = recording.heading;
        const int64_t vectors = heading.blocksAtOnce * heading.vectorsPerBlock;
        const int64_t cubes = heading.cubeCores > 0 ? heading.blocksAtOnce : 0;
        cores_.resize(vectors + cubes);
        lent_.resize(heading.blocksAtOnce);
        for (int64_t i = 0; i < heading.vectorCores + heading.cubeCores; ++i) {
            const int64_t id = i < heading.vectorCores ? i % vectors : vectors + (i - heading.vectorCores) % cubes;
            cores_[id].blocks.push_back(&recording.steps[i]);
        }
        for (int id = 0; id < vectors + cubes; ++id) {
            Core& core = cores_[id];
            core.id = id;
            core.isCube = id >= vectors;
            core.number = core.isCube ? id - vectors : id;
            core.spansAllowed = core.number == 0 ? settings.spans / 4 : settings.spans / 2 / cores_.size();
            const int64_t block = core.isCube ? core.number : id / heading.vectorsPerBlock;
            const int64_t before =
                block * cores_.size() / heading.blocksAtOnce + (core.isCube ? 0 : id % heading.vectorsPerBlock);
            core.begin.Add(Moment::LAUNCH, costs_.launch + costs_.launchPerCore * before);
            for (int pipe = 0; pipe < PIPES; ++pipe) {
                Lane& lane = core.lanes[pipe];
                lane.core = &core;
                lane.pipe = static_cast<Pipe>(pipe);
                lane.free = lane.done = core.begin;
                lane.lender = !core.isCube && lane.pipe >= Pipe::M ? &lent_[block][pipe] : nullptr;
            }
            ready_.push_back(&core.lanes[0]);
        }
        memory.BeginLaunch(cores_.size());
    }

    std::vector<Account> Run()
    {
        while (!ready_.empty() || !turns_.empty()) {
            if (ready_.empty()) {
                const int id = turns_.top().second;
                turns_.pop();
                ready_.push_back(&cores_[id / PIPES].lanes[id % PIPES]);
                ready_.back()->hasTurn = true;
            }
            Lane& lane = *ready_.back();
            ready_.pop_back();
            lane.pipe == Pipe::S ? RunScalar(*lane.core) : RunQueue(lane);
        }
        std::vector<Account> accounts;
        for (Core& core : cores_) {
            if (!core.blocks.empty()) {
                return {}; // it waits for a block that cannot start before it ends
            }
            accounts.push_back(std::move(core));
        }
        return accounts;
    }

private:
    void RunScalar(Core& core)
    {
        Lane& scalar = core.lanes[0];
        for (; !core.blocks.empty(); core.blocks.pop_front(), core.next = 0) {
            for (const std::vector<Step>& steps = *core.blocks.front(); core.next < steps.size(); ++core.next) {
                const Step step = steps[core.next];
                const Action& action = recording_.actions[step.action];
                if (action.pipe == Pipe::S ? !Execute(scalar, step) : !HandOver(core, action, step)) {
                    return;
                }
            }
            if (!Drain(core)) {
                return;
            }
            core.end = scalar.free;
            scalar.free.Add(Moment::LAUNCH, costs_.launch);
        }
    }

    bool HandOver(Core& core, const Action& action, Step step)
    {
        Lane& lane = core.lanes[static_cast<int>(action.pipe)];
        if (lane.queue.size() >= QUEUE_DEPTH) {
            core.full = &lane;
            return false;
        }
        const double cycles = action.kind < Action::MARK ? costs_.issue : costs_.flagIssue;
        core.lanes[0].free.Add(Moment::SCALAR, cycles);
        core.busy[0] += cycles;
        lane.queue.push_back({step, core.lanes[0].free});
        if (std::exchange(lane.idle, false)) {
            ready_.push_back(&lane);
        }
        return true;
    }

    void RunQueue(Lane& lane)
    {
        Core& core = *lane.core;
        while (!lane.queue.empty()) {
            lane.free.Follow(lane.queue.front().at);
            if (!Execute(lane, lane.queue.front().step)) {
                return;
            }
            lane.queue.pop_front();
            if (core.full == &lane && lane.queue.size() <= QUEUE_DEPTH / 2) {
                core.full = nullptr;
                core.lanes[0].free.Follow(lane.free);
                ready_.push_back(&core.lanes[0]);
            }
        }
        lane.idle = true;
        if (std::exchange(core.draining, false)) {
            ready_.push_back(&core.lanes[0]);
        }
    }

    bool Drain(Core& core)
    {
        core.draining = std::any_of(core.lanes.begin(), core.lanes.end(), [](const Lane& lane) { return !lane.idle; });
        for (size_t pipe = 0; pipe < PIPES && !core.draining; ++pipe) {
            core.lanes[0].free.Follow(core.lanes[pipe].done);
        }
        return !core.draining;
    }

    // Tells whether the step is over. If not, whatever holds it up will make the lane ready again.
    bool Execute(Lane& lane, Step step)
    {
        const Named& action = recording_.actions[step.action];
        switch (action.kind) {
            case Action::QUEUE: return Work(lane, step, Moment::SCALAR, costs_.queueCall);
            case Action::SCALAR: return Work(lane, step, Moment::SCALAR, costs_.scalarAccess * step.argument);
            case Action::VECTOR:
            case Action::ROUTINE:
                lane.core->conflicts += action.conflicts;
                return Work(lane, step, Moment::VECTOR, action.cycles);
            case Action::MOVE:
            case Action::PRODUCT:
                return (lane.lender == nullptr || TakeTurn(lane)) && Work(lane, step, Moment::CUBE, action.cycles);
            case Action::COPY: return TakeTurn(lane) && Copy(lane, step);
            case Action::MARK: return Signal(lane, step.argument);
            case Action::WAIT: return Wait(lane, step, costs_.flag);
            case Action::FAR_WAIT: return Wait(lane, step, costs_.farFlag);
            case Action::JOIN: return Wait(lane, step, 0);
            case Action::FENCE: lane.free.Follow(lane.done); return true;
            case Action::DRAIN: break;
        }
        const double begin = lane.free.time;
        if (!Drain(*lane.core)) {
            return false;
        }
        Book(lane, step, begin, lane.free.time);
        return true;
    }

    bool TakeTurn(Lane& lane)
    {
        if (!std::exchange(lane.hasTurn, false)) {
            turns_.push({lane.free.time, lane.core->id * PIPES + static_cast<int>(lane.pipe)});
            return false;
        }
        if (lane.lender != nullptr) {
            lane.free.Reach(Moment::CUBE, *lane.lender);
        }
        return true;
    }

    bool Work(Lane& lane, Step step, Moment::Part part, double cycles)
    {
        const double begin = std::max(lane.free.time, lane.done.time);
        lane.free.Add(part, cycles);
        lane.done.Follow(lane.free);
        if (lane.lender != nullptr) {
            *lane.lender = lane.free.time;
        }
        Book(lane, step, begin, lane.done.time);
        return true;
    }

    // A pipe sends its next request while earlier ones are under way, up to a window of bytes.
    bool Copy(Lane& lane, Step step)
    {
        const Core& core = *lane.core;
        const bool first = !lane.cursor;
        if (first) {
            lane.cursor = Cursor{};
            lane.copyBegin = std::max(lane.free.time, lane.done.time);
        }
        const double rate = core.isCube || lane.lender != nullptr ? costs_.cubePort : costs_.vectorPort;
        const Served served =
            memory_.Serve(recording_.actions[step.action], step.argument, *lane.cursor, lane.free.time, core.id, rate);
        lane.free.Add(Moment::TRANSFER, std::max(served.port, first ? costs_.copyCall : 0));
        if (lane.lender != nullptr) {
            *lane.lender = lane.free.time;
        }
        Moment end = lane.free;
        end.Reach(Moment::BANDWIDTH, served.end);
        end.Add(Moment::LATENCY, served.latency);
        lane.done.Follow(end);
        lane.inFlight.emplace_back(served.end, served.bytes);
        for (lane.bytesInFlight += served.bytes; lane.bytesInFlight >= costs_.window; lane.inFlight.pop_front()) {
            lane.free.Reach(Moment::BANDWIDTH, lane.inFlight.front().first);
            lane.bytesInFlight -= lane.inFlight.front().second;
        }
        if (!served.last) {
            return TakeTurn(lane);
        }
        lane.cursor.reset();
        if (lane.pipe == Pipe::S) {
            lane.free.Follow(lane.done);
        }
        Book(lane, step, lane.copyBegin, lane.done.time);
        return true;
    }

    bool Signal(Lane& lane, int64_t number)
    {
        Mark& mark = marks_[number] = {lane.free, lane.pipe, true};
        mark.at.Follow(lane.done);
        if (const auto found = waiting_.find(number); found != waiting_.end()) {
            ready_.insert(ready_.end(), found->second.begin(), found->second.end());
            waiting_.erase(found);
        }
        return true;
    }

    bool Wait(Lane& lane, Step step, double latency)
    {
        const Mark& mark = marks_[step.argument];
        if (!mark.reached) {
            waiting_[step.argument].push_back(&lane);
            return false;
        }
        const double begin = std::max(lane.free.time, lane.done.time);
        Moment seen = mark.at;
        seen.Add(Moment::SYNC, latency);
        lane.free.Follow(seen);
        Book(lane, step, begin, lane.free.time, mark.pipe);
        return true;
    }

    void Book(Lane& lane, Step step, double begin, double end, Pipe awaited = Pipe::S)
    {
        if (end <= begin) {
            return;
        }
        Core& core = *lane.core;
        Spent& spent = core.spent[step.action];
        spent = {spent.cycles + end - begin, spent.times + 1, awaited};
        if (recording_.actions[step.action].kind < Action::MARK) {
            core.busy[static_cast<int>(lane.pipe)] += end - begin;
        }
        if (core.spans.size() < core.spansAllowed) {
            core.spans.push_back({step.action, step.tile, begin, end});
        } else {
            ++core.spansCut;
        }
    }

    using Turn = std::pair<double, int>; // a time and a lane

    const Recording& recording_;
    const Costs& costs_;
    MemorySystem& memory_;
    std::vector<Core> cores_;
    std::vector<std::array<double, PIPES>> lent_; // by block
    std::vector<Mark> marks_;
    std::unordered_map<int64_t, std::vector<Lane*>> waiting_; // by mark
    std::vector<Lane*> ready_;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<Turn>> turns_;
};

} // namespace

std::vector<Account> Play(const Recording& recording, const Settings& settings, MemorySystem& memory)
{
    return Player(recording, settings, memory).Run();
}

} // namespace opgen_model::timeline
