// Sorting and TopK. Both are stable, and put NaN first.
#include "opgen_model/kernel/routines/ranking.h"

#include <algorithm>
#include <numeric>

#include "../routine/routine.h"

namespace opgen_model::ranking {

using namespace routine;

namespace {

constexpr int64_t GROUP = 32; // the scores of a repeat
constexpr int64_t PAIR = 8;

// The places of the scores, from the first to the last. One unknown score leaves the whole order unknown, and empty.
std::vector<int64_t> Ranking(const Real* scores, int64_t count, bool largest)
{
    if (!std::all_of(scores, scores + count, [](Real score) { return score.known; })) {
        return {};
    }
    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t i, int64_t j) {
        const float a = scores[i].value, b = scores[j].value;
        return a != a ? b == b : largest ? a > b : a < b;
    });
    return order;
}

bool HasRepeats(const Routine& routine, int64_t repeat)
{
    routine.RequireWithin("number of repeats", repeat, 0, 255);
    return !SkipEmpty(routine.call, repeat);
}

// The pairs are wider than a source, so they may overlap it only where they never catch up with a later repeat.
void RequireAhead(Call call, const Operand& pairs, const Operand& source, int64_t repeat)
{
    const int64_t bytes = GROUP * SizeOf(source.type);
    for (int64_t done = 1; done < repeat; ++done) {
        RequireApart(call, "destination and a source", pairs.at.address, done * GROUP * PAIR,
            source.at.address + done * bytes, bytes);
    }
}

} // namespace

void Sort(Call call, Operand pairs, Operand scoresIn, Operand indicesIn, const Local* work, int64_t repeat)
{
    Routine routine(call);
    if (!routine.Begin(pairs.type, REALS, {pairs}, repeat * GROUP) || !HasRepeats(routine, repeat)) {
        return;
    }
    const int64_t count = repeat * GROUP;
    const Reals scores = routine.Read("scores", scoresIn, count);
    const Cells bits = routine.ReadCells("scores", scoresIn, count);
    const Cells indices = routine.ReadCells("indices", indicesIn, count);
    RequireAhead(call, pairs, scoresIn, repeat);
    RequireAhead(call, pairs, indicesIn, repeat);
    routine.ForgetSources();
    const int64_t run = work != nullptr ? count : GROUP;
    Cells words(2 * count);
    for (int64_t first = 0; first < count; first += run) {
        int64_t to = 2 * first;
        for (const int64_t from : Ranking(&scores[first], run, true)) {
            words[to++] = {bits[first + from].bits, pairs.type == Type::F16 ? 0xFFFF : ~uint64_t{0}};
            words[to++] = indices[first + from];
        }
    }
    routine.WriteCells("destination", {pairs.at, Type::U32}, words);
    if (work != nullptr) {
        routine.UseScratch(work, AllOf(sizes::Exactly(count * PAIR)));
    }
}

void Concat(Call call, Type type, int64_t repeat)
{
    RequireModelled(call, type, REALS);
    if (repeat > 255) {
        Warn("range", call.site, "Concat takes at most 255 repeats by the manual, though on this chip it does nothing");
    }
}

void Extract(Call call, Operand scoresOut, Operand indicesOut, Operand pairs, int64_t repeat)
{
    Routine routine(call);
    if (!routine.Begin(pairs.type, REALS, {scoresOut, indicesOut}, repeat * GROUP) || !HasRepeats(routine, repeat)) {
        return;
    }
    routine.Allow(indicesOut, pairs); // the indices are taken last
    const Cells words = routine.ReadCells("source", {pairs.at, Type::U32}, 2 * repeat * GROUP);
    Cells scores, indices;
    for (size_t i = 0; i < words.size(); i += 2) {
        scores.push_back(words[i]);
        indices.push_back(words[i + 1]);
    }
    routine.WriteCells("scores", scoresOut, scores);
    routine.WriteCells("indices", indicesOut, indices);
}

// The padding of a row takes part like any element. Rows of results are padded to whole blocks, except in small mode.
void TopK(const TopKJob& job, const AscendC::TopKInfo& shape, const TopkTiling& tiling)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, REALS, {job.values, job.indices}, int64_t{shape.outter} * shape.inner)) {
        return;
    }
    const int64_t rows = shape.outter, width = shape.inner, size = SizeOf(job.src.type);
    routine.RequireWithin("number of rows", rows, 1, job.small ? 255 : UINT16_MAX);
    routine.RequireWithin("padded length of a row", width, GROUP, job.small ? GROUP : 255 * GROUP);
    routine.Require(width % GROUP == 0, "the padded length of a row must be a multiple of 32");
    routine.RequireWithin("length of a row", shape.n, 1, width);
    routine.RequireWithin("k", job.k, 1, width);
    routine.Require(!job.small || job.finished == nullptr, "small mode takes no finished rows", "unsupported");
    routine.Require(job.small
            ? tiling.allDataSize >= rows * width && tiling.maskOffset * width == tiling.allDataSize * job.k
            : tiling.sortRepeat * GROUP == width && tiling.maskVreducev2FourBytes == 2 * job.k,
        "the tiling was made for another shape, k or mode");
    const Reals x = routine.Read("source", job.src, rows * width);
    Cells given;
    if (job.srcIndices != nullptr) {
        given = routine.ReadCells("source's indices", *job.srcIndices, job.small ? rows * width : width);
    }
    const Reals finished = job.finished != nullptr ? routine.Read("flags", *job.finished, rows) : Reals(rows, 0.0f);
    const int64_t valuePitch = job.small ? job.k : sizes::Padded(job.k, size);
    const int64_t indexPitch = job.small ? job.k : sizes::Padded(job.k, 4);
    Reals values(Reach(rows, valuePitch, job.k));
    Cells indices(Reach(rows, indexPitch, job.k));
    for (int64_t i = 0; i < rows; ++i) {
        const std::vector<int64_t> order = Ranking(&x[i * width], width, job.largest);
        for (int64_t j = 0; j < job.k; ++j) {
            Cell& index = indices[i * indexPitch + j];
            if (!order.empty()) {
                values[i * valuePitch + j] = x[i * width + order[j]];
                index = given.empty() ? Known(order[j]) : given[(job.small ? i * width : 0) + order[j]];
            }
            index = !finished[i].known ? Cell{} : finished[i].value != 0 ? Known(shape.n) : index;
        }
    }
    routine.Write("values", job.values, values);
    routine.WriteCells("indices", job.indices, indices);
    const sizes::Span span = sizes::TopK(rows, width, job.small, job.srcIndices != nullptr, job.largest);
    routine.UseScratch(job.scratch, AtLeast(job.small ? PAIR * rows * width : span.least, span));
}

} // namespace opgen_model::ranking
