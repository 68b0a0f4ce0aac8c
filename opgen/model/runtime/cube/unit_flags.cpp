// Ordering in L0C. Each fractal has a unit flag: a flagged Mmad waits until it is clear, and a flagged Fixpipe until it
// is set. With unitFlag 3, they then flip it.
#include "../kernel/launch.h"
#include "fractals.h"

namespace opgen_model::cube {

namespace {

constexpr int M = static_cast<int>(Pipe::M), FIX = static_cast<int>(Pipe::FIX);
constexpr int64_t FLIPS = 3;
constexpr int64_t FRACTALS_IN_FLIGHT = 10; // a smaller Mmad is still writing when the next one starts

struct Unit {
    bool set = false;
    Site setAt{};
    Clock written{}; // what had finished when the Mmad that set it did
    uint64_t clearedBy = 0; // the number of the Fixpipe
};

struct Sums {
    Sums()
    {
        AtEndOfCore([this] {
            const auto left = std::find_if(units.begin(), units.end(), [](const Unit& unit) { return unit.set; });
            if (left != units.end()) {
                Warn("flag", left->setAt,
                    "unit flags of this Mmad are still set when the kernel ends, which may stall the next operator: "
                    "a Fixpipe with unitFlag 3 clears those that it reads, and SetFixPipeConfig can clear all");
            }
        });
    }
    std::vector<Unit> units = std::vector<Unit>(Capacity(Memory::L0C) / SUM_FRACTAL);
    struct {
        uint64_t number = 0;
        int64_t begin = 0, end = 0;
        Site site{};
    } lastMmad;
};

// The units that a flagged call waits for.
std::set<Unit*> UnitsOf(Call call, Local at, const Grid& grid, int64_t unitFlag)
{
    std::set<Unit*> found;
    if (unitFlag == 0) {
        return found;
    }
    if (unitFlag != 2 && unitFlag != FLIPS) {
        Fault("range", call.site, Format("%s: unitFlag is %lld, and must be 0, 2 or 3", call.api, Long{unitFlag}));
    }
    std::vector<Unit>& units = CoreState<Sums>().units;
    ForRuns(grid, [&](int64_t offset, int64_t bytes) {
        const int64_t begin = at.address - Base(Memory::L0C) + offset;
        const int64_t end = std::min(begin + bytes, Capacity(Memory::L0C));
        for (int64_t i = std::max<int64_t>(begin, 0) / SUM_FRACTAL; i * SUM_FRACTAL < end; ++i) {
            found.insert(&units[i]);
        }
    });
    return found;
}

void CheckBarrierAfterSmallMmad(Call call, int64_t begin, int64_t end, bool accumulates)
{
    auto& last = CoreState<Sums>().lastMmad;
    const int64_t fractals = (last.end - last.begin) / SUM_FRACTAL;
    if (accumulates && begin < last.end && last.begin < end && fractals < FRACTALS_IN_FLIGHT &&
        last.number > core->finished[M][M]) {
        Warn("barrier", call.site,
            Format("%s adds to sums that the Mmad at %s may still be writing: with %lld fractals of 16x16, fewer than "
                   "%lld, the manual asks for PipeBarrier<PIPE_M> after it",
                call.api, Where(last.site).c_str(), Long{fractals}, Long{FRACTALS_IN_FLIGHT}));
    }
    last = {core->calls, begin, end, call.site};
}

} // namespace

void UseSumsForMmad(Call call, Local at, int64_t fractals, bool accumulates, int64_t unitFlag)
{
    const Grid grid{0, fractals * SUM_FRACTAL};
    ResolveIn(call, "result", Memory::L0C, at, SUM_FRACTAL);
    const std::set<Unit*> units = UnitsOf(call, at, grid, unitFlag);
    // The flag tells that a Fixpipe has read L0C, not that it has written its result, so M learns nothing that lasts.
    uint64_t& awaited = core->finished[M][FIX];
    const uint64_t known = awaited;
    for (const Unit* unit : units) {
        if (unit->set) {
            Complain("flag", call.site,
                Format("%s waits for the unit flags that the Mmad at %s set, and hangs: no Fixpipe with unitFlag 3 has "
                       "read all of that result",
                    call.api, Where(unit->setAt).c_str()));
        }
        awaited = std::max(awaited, unit->clearedBy);
    }
    Use(call, "result", Pipe::M, Memory::L0C, at, grid, true, SUM_FRACTAL);
    awaited = known;
    CheckBarrierAfterSmallMmad(call, at.address, at.address + grid.length, accumulates);
    for (Unit* unit : units) {
        *unit = {unitFlag == FLIPS, call.site, core->finished[M], unit->clearedBy};
        unit->written[M] = core->calls;
    }
}

void UseSumsForFixpipe(Call call, Local at, const Grid& grid, int64_t unitFlag)
{
    ResolveIn(call, "source", Memory::L0C, at, SUM_ROW);
    for (Unit* unit : UnitsOf(call, at, grid, unitFlag)) {
        if (!unit->set) {
            Complain("flag", call.site,
                Format("%s waits for a unit flag that is clear, and hangs: the last Mmad on that part of L0C needs "
                       "unitFlag 3, and only the last Fixpipe may have it",
                    call.api));
        }
        for (int pipe = 0; pipe < PIPES; ++pipe) {
            core->finished[FIX][pipe] = std::max(core->finished[FIX][pipe], unit->written[pipe]);
        }
        if (unitFlag == FLIPS) {
            unit->set = false;
            unit->clearedBy = core->calls;
        }
    }
    Use(call, "source", Pipe::FIX, Memory::L0C, at, grid, false, SUM_ROW);
}

void ClearUnitFlags()
{
    for (Unit& unit : CoreState<Sums>().units) {
        unit.set = false;
    }
}

} // namespace opgen_model::cube
