// Where every vector call starts: it is recorded for the clock, and left out where its values do not count.
#include <algorithm>

#include "lanes.h"
#include "recording.h"

namespace opgen_model {

namespace {

int64_t HighestLane(const uint64_t* mask)
{
    return mask[1] != 0 ? 128 - __builtin_clzll(mask[1]) : mask[0] != 0 ? 64 - __builtin_clzll(mask[0]) : 0;
}

Strided StridedOf(const Operand& operand, const Extent& extent, int64_t perRepeat)
{
    const int32_t address = operand.at.address, size = SizeOf(operand.type);
    if (extent.form == Extent::COUNT) {
        return {address, size, 1, static_cast<int32_t>(perRepeat * size / BLOCK)};
    }
    return {address, size, static_cast<int32_t>(operand.blockStride), static_cast<int32_t>(operand.repeatStride)};
}

// Records the call, and gives the number of bytes from its destination's start to its end.
int64_t RecordLanes(Call call, const Operand& dst, const Extent& extent, const Flow& flow)
{
    Action action = NewAction(call, Action::VECTOR, Pipe::V);
    action.size = std::max<int64_t>(flow.resultBytes < 0 ? SizeOf(dst.type) : 0, 2);
    for (const Operand* source : flow.sources) {
        action.size = std::max<int64_t>(action.size, source != nullptr ? SizeOf(source->type) : 0);
    }
    const int64_t perRepeat = REPEAT / action.size;
    const uint64_t* const mask = extent.form == Extent::REGISTER ? core->mask : extent.bits;
    const bool counted = extent.form == Extent::COUNT || core->counterMode;
    const int64_t count = extent.form <= Extent::LEADING ? extent.count
        : counted                                        ? static_cast<int64_t>(mask[0])
                                                         : HighestLane(mask);
    const int64_t times = !counted || (flow.countsEachRepeat && extent.form != Extent::COUNT) ? extent.repeat : 1;
    if (count <= 0 || times <= 0 || count > INT32_MAX || times > UINT16_MAX) {
        return 0;
    }
    action.lanes = std::min(count, perRepeat);
    action.repeats = std::min<int64_t>(counted ? times * CeilDiv(count, perRepeat) : times, INT32_MAX);
    Strided* next = action.operands + 1;
    for (const Operand* source : flow.sources) {
        if (source != nullptr) {
            *next++ = StridedOf(*source, extent, perRepeat);
        }
    }
    if (flow.resultBytes >= 0) {
        Record(action);
        return action.repeats * flow.resultBytes;
    }
    const Strided& to = action.operands[0] = StridedOf(dst, extent, perRepeat);
    Record(action);
    const int64_t blocks = CeilDiv(action.lanes * to.size, BLOCK);
    return extent.form == Extent::COUNT
        ? count * to.size
        : ((action.repeats - int64_t{1}) * to.repeatStride + (blocks - 1) * to.blockStride + 1) * BLOCK;
}

void SkipForTime(Call call, Local dst, int64_t bytes)
{
    Issue(call);
    ++machine.counts.vectorCalls;
    Forget(dst, bytes);
}

} // namespace

bool Skips(Call call, const Operand& dst, const Extent& extent, const Flow& flow)
{
    if (core->isCube) {
        return true;
    }
    if (core->asleep) {
        SkipVectorCall(call, dst, extent);
    }
    if (!machine.timed) {
        return core->asleep;
    }
    const int64_t bytes = RecordLanes(call, dst, extent, flow);
    NoteWrite(Pipe::V, dst.at, bytes);
    const auto known = [](const Operand* source) { return source == nullptr || HoldsValue(source->at); };
    if (!machine.timeOnly ||
        (std::all_of(flow.sources.begin(), flow.sources.end(), known) &&
            std::all_of(flow.tables.begin(), flow.tables.end(), HoldsValue))) {
        return false;
    }
    SkipForTime(call, dst.at, bytes);
    LeaveMask(extent);
    return true;
}

bool Skips(Call call, Local dst, Type type, int64_t elements, int64_t bytes)
{
    if (core->isCube) {
        return true;
    }
    if (core->asleep) {
        SkipVectorCall(call, {dst}, {Extent::REGISTER, 0, {0, 0}, 0});
    }
    RecordBulk(call, Action::VECTOR, type, elements);
    NoteWrite(Pipe::V, dst, bytes);
    if (machine.timeOnly) {
        SkipForTime(call, dst, bytes);
    }
    return core->asleep || machine.timeOnly;
}

} // namespace opgen_model
