// The clock plays the recorded steps of a launch on a timeline. All times count cycles of a core.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "../kernel/steps.h"

namespace opgen_model::timeline {

constexpr int PIPES = 7;

// The constants of opgen/hardware/clock.py, which describes each.
struct Costs {
    double launch, launchPerCore;
    double issue, flagIssue, queueCall, scalarAccess, flag, farFlag;
    double copyCall, burst, vectorPort, cubePort, window;
    double l2Latency, gmLatency, gmLatencyPerCore;
    double gmRate, gmWriteRate, l2Rate, l2Bytes, leastPastL2, sameAddress;
    double moveRate, productCall;
};

struct Rate {
    double call, ofHalves, ofFloats; // the last two for each repeat
    bool byLane; // a repeat takes less time if it has fewer lanes
};

struct Settings {
    Costs costs{};
    std::map<std::string, Rate> rates; // by API, as "vector.Add" or "routine.Sum"; "vector." is for any other
    bool warm = false; // each launch is played twice, and timed the second time
    int64_t spans = 0; // the most to report
};

struct Named : Action {
    std::string name, path;
    double cycles = 0, conflicts = 0; // of work that takes the same time wherever it runs
};

struct Recording {
    Heading heading;
    std::vector<Named> actions;
    std::vector<std::vector<Step>> steps;
};

// A time, with what the longest chain of work before it consists of.
struct Moment {
    enum Part { LAUNCH, BANDWIDTH, TRANSFER, LATENCY, VECTOR, SCALAR, CUBE, SYNC, PARTS };
    double time = 0;
    std::array<double, PARTS> parts{};

    void Add(Part part, double cycles)
    {
        time += cycles;
        parts[part] += cycles;
    }
    void Reach(Part part, double later) { Add(part, later > time ? later - time : 0); }
    void Follow(const Moment& other)
    {
        if (other.time > time) {
            *this = other;
        }
    }
};

// vector.cpp. Sets the cycles of each action whose time does not depend on other work.
void Price(Named& action, const Settings& settings);

// memory.cpp
// How far a copy has come.
struct Cursor {
    int64_t burst = 0, offset = 0;
};

struct Served {
    double port; // the cycles that it takes in the core's own pipe
    double end; // when GM and L2 have moved it
    double latency;
    int64_t bytes;
    bool last;
};

struct Traffic {
    int64_t hit = 0, missed = 0, written = 0, writtenBack = 0, contended = 0; // bytes, in whole pieces
};

// GM and L2, which all cores share. Requests must come in the order of their times.
class MemorySystem {
public:
    explicit MemorySystem(const Costs& costs) : costs_(costs) {}
    // L2 keeps its content from one launch to the next.
    void BeginLaunch(int64_t cores);
    // Serves the next few kilobytes of a copy.
    Served Serve(const Action& copy, int64_t address, Cursor& cursor, double now, int core, double portRate);

    Traffic traffic;

private:
    struct Line {
        double busyUntil = 0;
        uint16_t blocks = 0; // a bit for each 32 bytes that L2 holds
        int16_t core = -1; // that touched it last
        bool dirty = false;
    };
    struct Load {
        double gm = 0, l2 = 0; // cycles
        bool missed = false;
    };
    static constexpr int64_t LINE = 512, PAGE_LINES = 2048;

    Line& LineAt(int64_t address);
    void Touch(const Action& copy, int64_t begin, int64_t end, int64_t piece, double now, int core, Load& load);

    const Costs& costs_;
    std::unordered_map<int64_t, std::unique_ptr<Line[]>> pages_;
    int64_t lastPage_ = -1;
    Line* lastLines_ = nullptr;
    std::deque<Line*> held_; // the oldest first
    std::vector<Line*> touched_;
    double gmFree_ = 0, l2Free_ = 0, missLatency_ = 0;
    double epoch_ = 0, latest_ = 0; // the launch's start, and the last `busyUntil`, among all launches
};

// player.cpp
struct Span {
    int32_t action, tile;
    double begin, end;
};

struct Spent {
    double cycles = 0;
    int64_t times = 0;
    Pipe awaited = Pipe::S; // by a wait
};

// What one physical core did.
struct Account {
    bool isCube = false;
    int64_t number = 0; // among those of its kind
    Moment begin, end;
    std::array<double, PIPES> busy{};
    double conflicts = 0;
    std::unordered_map<int64_t, Spent> spent; // by action
    std::vector<Span> spans;
    int64_t spansCut = 0;
};

std::vector<Account> Play(const Recording& recording, const Settings& settings, MemorySystem& memory);

} // namespace opgen_model::timeline
