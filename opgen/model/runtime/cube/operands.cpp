// The checks that the cube unit's calls share.
#include "../kernel/recording.h"
#include "fractals.h"

namespace opgen_model::cube {

namespace {

std::pair<int64_t, int64_t> Span(const Grid& grid)
{
    int64_t begin = grid.start, end = grid.start + grid.length;
    for (const Grid::Axis& axis : grid.axes) {
        (axis.stride < 0 ? begin : end) += (axis.count - 1) * axis.stride;
    }
    return {begin, end};
}

} // namespace

bool Begin(Call call, Type type, std::initializer_list<Type> types)
{
    RequireModelled(call, type, types);
    if (machine.sampling.on) {
        NotModelled(call.site, Format("%s in a sampled launch", call.api));
    }
    Issue(call);
    return core->isCube;
}

bool IsEmpty(Call call, std::initializer_list<int64_t> sizes)
{
    return std::any_of(sizes.begin(), sizes.end(), [&](int64_t size) { return SkipEmpty(call, size); });
}

void RequireStride(Call call, const char* what, int64_t stride, int64_t repeats, int64_t least, int64_t most)
{
    if (repeats > 1) {
        RequireRange(call, what, stride, least, most);
    }
}

void RequireDisjoint(Call call, const Grid& grid)
{
    if (machine.timeOnly) {
        return;
    }
    std::vector<std::pair<int64_t, int64_t>> runs;
    ForRuns(grid, [&](int64_t offset, int64_t bytes) { runs.emplace_back(offset, offset + bytes); });
    std::sort(runs.begin(), runs.end());
    for (size_t i = 1; i < runs.size(); ++i) {
        if (runs[i].first < runs[i - 1].second) {
            return Complain("overlap", call.site,
                Format("%s writes byte %lld of its destination twice, in no fixed order: a stride is too small",
                    call.api, Long{runs[i].first}));
        }
    }
}

Memory OperandMemory(Call call, Local dst)
{
    if (dst.buffer < 0 || MemoryOf(dst) == Memory::L0A || MemoryOf(dst) == Memory::L0B) {
        return dst.buffer < 0 ? Memory::L0A : MemoryOf(dst);
    }
    Fault("position", call.site,
        Format("%s: the destination is in %s, and must be in L0A or L0B", call.api, Name(MemoryOf(dst))));
}

void Use(
    Call call, const char* role, Pipe pipe, Memory memory, Local at, const Grid& grid, bool write, int64_t alignment)
{
    const auto [begin, end] = Span(grid);
    RequireInside(call, role, ResolveIn(call, role, memory, at, alignment), at.address + begin, at.address + end);
    if (machine.timed && write && (pipe == Pipe::MTE1 || pipe == Pipe::FIX)) {
        RecordMove(call, pipe, grid.length * grid.axes[0].count * grid.axes[1].count * grid.axes[2].count);
    }
    if (machine.timeOnly) {
        return;
    }
    // Calls of one pipe need no barrier here, or draw their own warning.
    const bool inOrder = pipe == Pipe::MTE1 || (pipe == Pipe::M && memory == Memory::L0C) || memory == Memory::FIXBUF;
    ForRuns(grid, [&](int64_t offset, int64_t bytes) {
        TouchUb(call, pipe, at.address + offset, at.address + offset + bytes, write, inOrder);
    });
}

Region& UseGm(Call call, Pipe pipe, Global at, const Grid& grid, bool write)
{
    const auto [begin, end] = Span(grid);
    Region& region = BoundGm(call, {at.region, at.address + begin}, end - begin, write);
    ForRuns(grid, [&](int64_t offset, int64_t bytes) {
        TouchGm(call, pipe, region, at.address - region.data + offset, bytes, write);
    });
    ++machine.counts.copies;
    const Grid joined = Joined(grid);
    Pattern pattern{joined.length};
    std::transform(joined.axes, joined.axes + 3, pattern.axes,
        [](Grid::Axis axis) { return Action::Axis{axis.count, axis.stride}; });
    at.address += grid.start;
    RecordCopy(call, pipe, at, pattern, write);
    return region;
}

void Refuse(Call call)
{
    RequireModelled(call, Type::U8, {Type::U8});
    Fault("unsupported", call.site, Format("%s has no %s", machine.chip.name.c_str(), call.api));
}

} // namespace opgen_model::cube
