// The cycles of a call that needs nothing but its own pipe.
//
// UB has 16 groups of banks, which take turns every 32 bytes, with a bank of each group in every 64 KiB. In a cycle a
// group gives one row and takes one, but a bank does only one or the other. A repeat writes while the next one reads.
#include <algorithm>

#include "clock.h"

namespace opgen_model::timeline {

namespace {

constexpr int64_t ROW = 32, GROUPS = 16, BANK_ROWS = 2048;

using Rows = std::vector<int64_t>;

void AddRows(Rows& rows, const Strided& operand, int64_t lanes, int64_t repeat)
{
    for (int64_t block = 0; block * ROW < lanes * operand.size; ++block) {
        const int64_t row = operand.address / ROW + repeat * operand.repeatStride + block * operand.blockStride;
        if (std::find(rows.begin(), rows.end(), row) == rows.end()) {
            rows.push_back(row);
        }
    }
}

int Deepest(const Rows& rows)
{
    int depths[GROUPS] = {};
    for (const int64_t row : rows) {
        ++depths[row & (GROUPS - 1)];
    }
    return *std::max_element(depths, depths + GROUPS);
}

bool ShareBank(const Rows& reads, const Rows& writes)
{
    return std::find_first_of(reads.begin(), reads.end(), writes.begin(), writes.end(), [](int64_t a, int64_t b) {
        return a % GROUPS == b % GROUPS && a / BANK_ROWS == b / BANK_ROWS;
    }) != reads.end();
}

// The mean cycles of a repeat that computes in `least`. The groups come round again after 16 repeats.
double WithConflicts(const Action& action, double least)
{
    const int64_t repeats = std::min<int64_t>(action.repeats, GROUPS);
    double total = 0;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        Rows reads, writes, nextReads;
        AddRows(writes, action.operands[0], action.lanes, repeat);
        for (const Strided& source : {action.operands[1], action.operands[2]}) {
            AddRows(reads, source, action.lanes, repeat);
            AddRows(nextReads, source, repeat + 1 < action.repeats ? action.lanes : 0, repeat + 1);
        }
        total += std::max<double>(least, std::max({Deepest(reads), Deepest(writes), 1 + ShareBank(nextReads, writes)}));
    }
    return total / repeats;
}

} // namespace

void Price(Named& action, const Settings& settings)
{
    const Costs& costs = settings.costs;
    if (action.kind == Action::MOVE) {
        action.cycles = std::max(costs.copyCall, action.length / costs.moveRate);
    } else if (action.kind == Action::PRODUCT) { // float takes two cycles for a pair of fractals
        action.cycles = costs.productCall + action.repeats * (action.size == 4 ? 2.0 : 1.0);
    } else if (action.kind == Action::VECTOR || action.kind == Action::ROUTINE) {
        const std::string kind = action.kind == Action::VECTOR ? "vector." : "routine.";
        const auto named = settings.rates.find(kind + action.name);
        const Rate& rate = named != settings.rates.end() ? named->second : settings.rates.at(kind);
        double least = action.size == 2 ? rate.ofHalves : rate.ofFloats;
        least = rate.byLane ? std::max(least * action.lanes * action.size / 256, 1.0) : least;
        action.conflicts = action.repeats * (WithConflicts(action, least) - least);
        action.cycles = rate.call + action.repeats * least + action.conflicts;
    }
}

} // namespace opgen_model::timeline
