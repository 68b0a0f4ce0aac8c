// Reductions. Sums round to the element type at every step and go in the hardware's order, so that overflow and
// drift in half show.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "lanes.h"
#include "recording.h"

namespace opgen_model {

namespace {

constexpr int64_t MAX_LANES = 128;

struct Result {
    float value;
    int64_t index;
    bool known = true;
};

// The lanes of one repeat. Masked ones hold the neutral value.
struct Repeat {
    float values[MAX_LANES];
    bool active[MAX_LANES];
    uint8_t shadow[MAX_LANES];
};

float Neutral(Fold fold) { return fold == Fold::SUM ? 0.0f : fold == Fold::MAX ? -INFINITY : INFINITY; }

float SumPairwise(float* values, int64_t count, Type type)
{
    for (; count > 1; count = CeilDiv(count, 2)) {
        for (int64_t i = 0; i < count; i += 2) {
            values[i / 2] = i + 1 < count ? RoundTo(type, values[i] + values[i + 1]) : values[i];
        }
    }
    return values[0];
}

// The first of equals wins, and NaN beats everything.
bool Beats(Fold fold, float value, float best)
{
    return best == best && (value != value || (fold == Fold::MAX ? value > best : value < best));
}

// The index is negative when every lane is masked.
Result FoldLanes(Fold fold, Repeat& repeat, int64_t first, int64_t count, Type type)
{
    Result result{Neutral(fold), -1};
    for (int64_t lane = first; lane < first + count; ++lane) {
        if (repeat.active[lane] &&
            (result.index < 0 || (fold != Fold::SUM && Beats(fold, repeat.values[lane], result.value)))) {
            result = {repeat.values[lane], lane};
        }
    }
    if (fold == Fold::SUM) {
        result.value = SumPairwise(repeat.values + first, count, type);
    }
    result.known = AllKnown(repeat.shadow + first, count);
    return result;
}

// Checks the source and calls visit(index, repeat) for each repeat.
template <typename Visitor>
void ForRepeats(const Lanes& lanes, Fold fold, const Operand& src, Visitor visit)
{
    lanes.RequireStrides(src, false, UINT16_MAX, UINT16_MAX);
    lanes.Use("source", src, false);
    for (size_t next = 0; next < lanes.runs.size();) {
        const int64_t index = lanes.runs[next].repeat;
        Repeat repeat;
        std::fill_n(repeat.values, lanes.perRepeat, Neutral(fold));
        std::fill_n(repeat.active, lanes.perRepeat, false);
        std::fill_n(repeat.shadow, lanes.perRepeat, KNOWN);
        for (; next < lanes.runs.size() && lanes.runs[next].repeat == index; ++next) {
            const Run& run = lanes.runs[next];
            const int64_t at = lanes.Address(src, run);
            Taint(repeat.shadow + run.first, 1, &core->shadow[at], SizeOf(src.type), run.count);
            Load(repeat.values + run.first, &core->ub[at], src.type, run.count);
            std::fill_n(repeat.active + run.first, run.count, true);
        }
        visit(index, repeat);
    }
}

// Collects the results of a call, so that neighbouring ones are checked and recorded as one access.
class Results {
public:
    Results(Call call, const Operand& dst, int64_t alignment)
        : call_(call), type_(dst.type), buffer_(Resolve(call, "destination", dst.at, alignment))
    {
    }

    // An index is stored as raw integer bits.
    void Put(int64_t at, Result result, bool index)
    {
        const int64_t size = SizeOf(type_);
        if (at != end_) {
            Record();
            begin_ = at;
        }
        end_ = at + size;
        RequireInside(call_, index ? "index beside the result" : "destination", buffer_, at, end_);
        index ? Store(&core->ub[at], &result.index, size == 2 ? Type::U16 : Type::U32, 1)
              : Store(&core->ub[at], &result.value, type_, 1);
        std::memset(&core->shadow[at], result.known ? KNOWN : POISON, size);
        anyKnown_ |= result.known;
    }

    // Some unknown results may belong to rows that nothing uses, so they are only passed on as unknown.
    void Finish()
    {
        Record();
        if (!anyKnown_ && begin_ < end_ && !machine.sampling.on) {
            Complain(
                "uninitialised", call_.site, Format("%s takes in padding or memory that nothing wrote", call_.api));
        }
    }

private:
    void Record()
    {
        if (begin_ < end_) {
            TouchUb(call_, Pipe::V, begin_, end_, true);
        }
    }

    Call call_;
    Type type_;
    const Buffer& buffer_;
    int64_t begin_ = -1, end_ = -1;
    bool anyKnown_ = false;
};

// The results may lie further apart than the lanes that they come from.
bool SkipsReduction(Call call, const Operand& dst, const Operand& src, const Extent& extent, int64_t resultBytes)
{
    if (core->asleep) {
        MarkStale(dst.at, machine.chip.ubBytes);
    }
    const bool skips = Skips(call, dst, extent, {{&src}, {}, resultBytes});
    if (skips) {
        VectorRegisters().sum = VectorRegisters().extreme = {};
    }
    return skips;
}

// A value with its index in the upper half.
Reading ReadingOf(Result result, Type type)
{
    Reading reading{static_cast<uint64_t>(result.index) << 32, result.known};
    Store(&reading.bits, &result.value, type, 1);
    return reading;
}

// Keeps the better of two results. An unknown one spoils it.
void KeepBest(Fold fold, Result& best, Result result, int64_t start)
{
    const bool known = best.known && result.known;
    if (best.index < 0 || Beats(fold, result.value, best.value)) {
        best = {result.value, start + result.index};
    }
    best.known = known;
}

// Where scalar code stores the result, the toolkit makes it wait for the vector pipe. So all later calls do.
void AwaitResult(Site site, Fold fold, bool countForm, bool withIndex, int64_t repeats, int64_t perRepeat)
{
    const bool throughScalar = fold == Fold::SUM ? countForm || repeats <= perRepeat : !withIndex || repeats > 1;
    if (throughScalar && machine.chip.Has("whole_api")) {
        const int id = FindEvent(Pipe::V, Pipe::S, false, site);
        SetEvent(Pipe::V, Pipe::S, id, site);
        WaitEvent(Pipe::V, Pipe::S, id, site);
    }
}

} // namespace

void ReduceRepeats(Call call, Fold fold, Operand dst, Operand src, Extent extent, Order order)
{
    const int64_t size = SizeOf(src.type);
    const bool pairs = order <= Order::INDEX_VALUE;
    const int64_t unit = pairs ? 2 * size : order == Order::ONLY_INDEX ? 4 : size;
    if (SkipsReduction(call, dst, src, extent, unit * std::max<int64_t>(dst.repeatStride, 1))) {
        return;
    }
    BeginVectorCall(call, src.type);
    const CoreSaturation saturation;
    if (fold != Fold::SUM && order >= Order::ONLY_VALUE && !machine.chip.Has("bare_extremes")) {
        Fault(
            "unsupported", call.site, Format("%s always writes the index on %s", call.api, machine.chip.name.c_str()));
    }
    const Lanes lanes(call, extent, {&src}, UINT8_MAX, Lanes::BY_REPEAT);
    if (lanes.Empty()) {
        return;
    }
    RequireRange(call, "destination's repeat stride", dst.repeatStride, 0, UINT16_MAX);
    Results results(call, dst, unit);
    Result best{Neutral(fold), -1};
    ForRepeats(lanes, fold, src, [&](int64_t index, Repeat& repeat) {
        const Result result = FoldLanes(fold, repeat, 0, lanes.perRepeat, src.type);
        KeepBest(fold, best, result, index * lanes.perRepeat);
        const int64_t at = dst.at.address + index * dst.repeatStride * unit;
        results.Put(at, result, order == Order::INDEX_VALUE || order == Order::ONLY_INDEX);
        if (pairs) {
            results.Put(at + size, result, order == Order::VALUE_INDEX);
        } else if (unit > size) {
            results.Put(at + size, {0.0f, 0, result.known}, true);
        }
    });
    results.Finish();
    if (fold != Fold::SUM) {
        VectorRegisters().extreme = ReadingOf(best, src.type);
    }
}

void ReduceGroups(Call call, Fold fold, Operand dst, Operand src, Extent extent, int64_t width)
{
    if (SkipsReduction(call, dst, src, extent, REPEAT / width * std::max<int64_t>(dst.repeatStride, 1))) {
        return;
    }
    BeginVectorCall(call, src.type);
    const CoreSaturation saturation;
    const Lanes lanes(call, extent, {&src}, UINT8_MAX, Lanes::BY_REPEAT);
    if (lanes.Empty()) {
        return;
    }
    RequireRange(call, "destination's repeat stride", dst.repeatStride, 0, UINT16_MAX);
    const int64_t size = SizeOf(src.type);
    const bool fillMasked = machine.chip.Has("neutral_masked_blocks");
    const int64_t groups = lanes.perRepeat / width;
    Results results(call, dst, std::min(groups * size, BLOCK));
    ForRepeats(lanes, fold, src, [&](int64_t index, Repeat& repeat) {
        for (int64_t group = 0; group < groups; ++group) {
            const Result result = FoldLanes(fold, repeat, group * width, width, src.type);
            if (result.index >= 0 || fillMasked) {
                results.Put(dst.at.address + (index * dst.repeatStride * groups + group) * size, result, false);
            }
        }
    });
    results.Finish();
}

void Accumulate(Call call, Operand src, Extent extent)
{
    if (SkipsReduction(call, {}, src, extent, 0)) {
        return;
    }
    BeginVectorCall(call, src.type);
    const CoreSaturation saturation;
    const Lanes lanes(call, extent, {&src}, UINT8_MAX, Lanes::BY_REPEAT);
    if (lanes.Empty()) {
        return;
    }
    Result total{0.0f, 0};
    ForRepeats(lanes, Fold::SUM, src, [&](int64_t, Repeat& repeat) {
        const Result result = FoldLanes(Fold::SUM, repeat, 0, lanes.perRepeat, src.type);
        total = {RoundTo(src.type, total.value + result.value), 0, total.known && result.known};
    });
    VectorRegisters().sum = ReadingOf(total, src.type);
}

void ReduceAll(Call call, Fold fold, Operand dst, Operand src, Local work, Extent extent, bool withIndex)
{
    const bool countForm = extent.form == Extent::COUNT || extent.form == Extent::REGISTER;
    if (SkipsReduction(call, dst, src, extent, 0)) {
        if (machine.timeOnly && !core->isCube) {
            const int64_t perRepeat = REPEAT / SizeOf(src.type);
            const int64_t repeats = extent.form == Extent::COUNT ? CeilDiv(extent.count, perRepeat) : extent.repeat;
            Forget(dst.at, (1 + withIndex) * SizeOf(src.type));
            AwaitResult(call.site, fold, countForm, withIndex, repeats, perRepeat);
        }
        return;
    }
    BeginVectorCall(call, src.type);
    const CoreSaturation saturation;
    RequireRange(call, extent.form == Extent::COUNT ? "count" : "number of repeats",
        extent.form == Extent::COUNT ? extent.count : extent.repeat, 1, machine.chip.ubBytes);
    const Lanes lanes(call, extent, {&src}, INT32_MAX, Lanes::BY_REPEAT);
    if (lanes.Empty()) {
        return;
    }
    const int64_t size = SizeOf(src.type);
    std::vector<float> sums;
    Result best{Neutral(fold), -1};
    ForRepeats(lanes, fold, src, [&](int64_t index, Repeat& repeat) {
        const Result result = FoldLanes(fold, repeat, 0, lanes.perRepeat, src.type);
        sums.push_back(result.value);
        KeepBest(fold, best, result, index * (countForm ? lanes.perRepeat : src.repeatStride * BLOCK / size));
    });

    const bool inSequence = fold == Fold::SUM && countForm && machine.chip.Has("sequential_sum");
    if (inSequence) {
        best.value = 0.0f;
        for (const float sum : sums) {
            best.value = RoundTo(src.type, best.value + sum);
        }
        VectorRegisters().sum = ReadingOf({best.value, 0, best.known}, src.type);
    } else {
        best.value = fold == Fold::SUM ? SumPairwise(sums.data(), lanes.repeats, src.type) : best.value;
        int64_t level = (fold == Fold::SUM ? 1 : 2) * lanes.repeats * size;
        int64_t bytes = withIndex ? RoundUp(level, BLOCK) : level;
        while (withIndex && level > 2 * size) { // finding the index keeps every level of pairs
            level = 2 * CeilDiv(level, REPEAT) * size;
            bytes += RoundUp(level, BLOCK);
        }
        UseUb(call, "work space", Pipe::V, work, bytes, true);
        std::memset(&core->shadow[work.address], POISON, bytes);
    }
    if (fold != Fold::SUM) {
        VectorRegisters().extreme = ReadingOf(best, src.type);
    }
    Results results(call, dst, size);
    results.Put(dst.at.address, best, false);
    if (withIndex) {
        results.Put(dst.at.address + size, best, true);
    }
    results.Finish();
    AwaitResult(call.site, fold, countForm, withIndex, lanes.repeats, lanes.perRepeat);
}

} // namespace opgen_model
