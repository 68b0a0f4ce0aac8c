// Sorting is by descending score, and of equal scores the earlier comes first.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "../kernel/lanes.h"
#include "opgen_model/kernel/sorting.h"

namespace opgen_model::sorting {

namespace {

constexpr int64_t RECORD = 8;
constexpr int GROUP = 32;

struct Progress {
    int64_t taken[4] = {};
    bool known = false;
};

float ScoreAt(int64_t address, Type type)
{
    float score;
    Load(&score, &core->ub[address], type, 1);
    return score;
}

// NaN counts as the largest score.
bool Precedes(float a, float b) { return b == b && (a != a || a > b); }

void Begin(Call call, Type type)
{
    Issue(call);
    RequireModelled(call, type, {Type::F16, Type::F32});
    ++machine.counts.vectorCalls;
}

void SortGroup(int64_t to, int64_t scores, int64_t indices, Type type)
{
    const int64_t size = SizeOf(type);
    float values[GROUP];
    Load(values, &core->ub[scores], type, GROUP);
    int order[GROUP];
    std::iota(order, order + GROUP, 0);
    std::sort(order, order + GROUP,
        [&](int a, int b) { return Precedes(values[a], values[b]) || (a < b && !Precedes(values[b], values[a])); });
    uint8_t records[GROUP][RECORD] = {}, shadow[GROUP][RECORD] = {};
    const bool known = AllKnown(&core->shadow[scores], GROUP * size); // one unknown score may land anywhere
    for (int i = 0; i < GROUP; ++i) {
        std::memcpy(records[i], &core->ub[scores + order[i] * size], size);
        std::memcpy(records[i] + 4, &core->ub[indices + order[i] * 4], 4);
        if (known) {
            std::memset(shadow[i], KNOWN, 4);
            std::memcpy(shadow[i] + 4, &core->shadow[indices + order[i] * 4], 4);
        }
    }
    std::memcpy(&core->ub[to], records, sizeof(records));
    std::memcpy(&core->shadow[to], shadow, sizeof(shadow));
}

// Compares the heads of the lists, as the chip does, so lists that are not sorted give what they would there.
Progress MergeOnce(Call call, const Operand& dst, const Lists& lists, int64_t offset)
{
    Progress progress{{}, true};
    std::vector<int64_t> order;
    size_t trusted = 0; // the records that were chosen among known scores
    for (;;) {
        int best = -1;
        bool ended = false;
        int64_t heads[4];
        for (int list = 0; list < 4; ++list) {
            heads[list] = lists.at[list].address + offset + progress.taken[list] * RECORD;
            if ((lists.valid >> list & 1) == 0) {
                continue;
            }
            if (progress.taken[list] == lists.lengths[list]) {
                ended = true;
                continue;
            }
            progress.known &= AllKnown(&core->shadow[heads[list]], SizeOf(dst.type));
            if (best < 0 || Precedes(ScoreAt(heads[list], dst.type), ScoreAt(heads[best], dst.type))) {
                best = list;
            }
        }
        if (best < 0 || (ended && lists.stopsWhenOneEnds)) {
            break;
        }
        order.push_back(heads[best]);
        ++progress.taken[best];
        trusted += progress.known;
    }
    progress.known = trusted == order.size();

    const int64_t to = dst.at.address + offset;
    const int64_t bytes = static_cast<int64_t>(order.size()) * RECORD;
    RequireInside(call, "destination", Resolve(call, "destination", dst.at), to, to + bytes);
    TouchUb(call, Pipe::V, to, to + bytes, true);
    for (size_t i = 0; i < order.size(); ++i) {
        std::memmove(&core->ub[to + i * RECORD], &core->ub[order[i]], RECORD);
        std::memmove(&core->shadow[to + i * RECORD], &core->shadow[order[i]], RECORD);
    }
    std::memset(&core->shadow[to + trusted * RECORD], POISON, bytes - trusted * RECORD);
    return progress;
}

} // namespace

void SortGroups(Call call, Local dst, Operand scores, Local indices, int64_t repeat)
{
    if (Skips(call, dst, scores.type, repeat * GROUP, repeat * GROUP * RECORD)) {
        return;
    }
    Begin(call, scores.type);
    RequireRange(call, "number of repeats", repeat, 0, UINT8_MAX);
    if (SkipEmpty(call, repeat)) {
        return;
    }
    const int64_t size = SizeOf(scores.type);
    const int64_t count = repeat * GROUP;
    UseUb(call, "source of scores", Pipe::V, scores.at, count * size, false);
    UseUb(call, "source of indices", Pipe::V, indices, count * 4, false);
    UseUb(call, "destination, of 8 bytes for each score,", Pipe::V, dst, count * RECORD, true);
    RequireApart(call, "destination and the scores", dst.address, count * RECORD, scores.at.address, count * size);
    RequireApart(call, "destination and the indices", dst.address, count * RECORD, indices.address, count * 4);
    for (int64_t first = 0; first < count; first += GROUP) {
        SortGroup(
            dst.address + first * RECORD, scores.at.address + first * size, indices.address + first * 4, scores.type);
    }
}

void Merge(Call call, Operand dst, const Lists& lists, int64_t repeat)
{
    CoreState<Progress>() = {};
    int64_t records = 0;
    for (int list = 0; list < 4; ++list) {
        records += (lists.valid >> list & 1) != 0 ? repeat * lists.lengths[list] : 0;
    }
    if (Skips(call, dst.at, dst.type, records, records * RECORD)) {
        for (int list = 0; list < 4 && machine.timeOnly; ++list) { // so that a merging loop comes to its end
            CoreState<Progress>().taken[list] = (lists.valid >> list & 1) != 0 ? lists.lengths[list] : 0;
        }
        return;
    }
    Begin(call, dst.type);
    RequireRange(call, "number of repeats", repeat, 0, UINT8_MAX);
    if (lists.valid != 3 && lists.valid != 7 && lists.valid != 15) {
        (lists.valid == 1 ? Warn : Complain)("range", call.site,
            Format("%s: validBit is %lld, and the manual has 3, 7 and 15", call.api, Long{lists.valid}));
    }
    int64_t total = 0;
    bool regular = lists.valid == 15 && !lists.stopsWhenOneEnds;
    for (int list = 0; list < 4; ++list) {
        if ((lists.valid >> list & 1) != 0) {
            RequireRange(call, "length of a list", lists.lengths[list], 0, 4095);
            regular &= lists.lengths[list] == lists.lengths[0] && lists.at[list].address == lists.at[0].address + total;
            total += lists.lengths[list] * RECORD;
        }
    }
    if (repeat > 1 && !regular) {
        Complain("range", call.site,
            Format("%s repeats only over four lists of one length that lie back to back, and without "
                   "ifExhaustedSuspension",
                call.api));
    }
    CoreState<Progress>().known = true;
    if (SkipEmpty(call, repeat * total)) {
        return;
    }
    const auto eachList = [&](auto visit) {
        for (int list = 0; list < 4; ++list) {
            if ((lists.valid >> list & 1) != 0 && lists.lengths[list] != 0) {
                visit(lists.at[list], (repeat - 1) * total + lists.lengths[list] * RECORD);
            }
        }
    };
    eachList([&](Local at, int64_t bytes) { UseUb(call, "list", Pipe::V, at, bytes, false, RECORD); });
    Progress& progress = CoreState<Progress>();
    for (int64_t i = 0; i < repeat; ++i) {
        progress = MergeOnce(call, dst, lists, i * total);
    }
    const int64_t written = repeat * RECORD * std::accumulate(progress.taken, progress.taken + 4, int64_t{0});
    eachList([&](Local at, int64_t bytes) {
        RequireApart(call, "destination and a list", dst.at.address, written, at.address, bytes);
    });
}

uint16_t MergedFrom(Call call, int list)
{
    if (core->isCube) {
        return 0;
    }
    Issue(call);
    const Progress& progress = CoreState<Progress>();
    if (!progress.known && machine.sampling.on) {
        NoteRawPointer(); // a guess could send a merging loop anywhere, so the launch gets no verdict
    } else if (!progress.known) {
        Complain("uninitialised", call.site,
            Format("%s: no MrgSort has run, or the last one took in scores that nothing wrote", call.api));
    }
    return static_cast<uint16_t>(progress.taken[list]);
}

} // namespace opgen_model::sorting
