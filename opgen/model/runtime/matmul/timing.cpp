// The steps that the library would make for a product: tile by tile, it loads stretches of K into one half of L1
// while it multiplies those in the other, and then writes the tile out.
//
// A vector core that has its cube core multiply records these on pipes that it lacks itself.
#include <algorithm>

#include "../kernel/recording.h"
#include "object.h"

namespace opgen_model::matmul {

namespace {

struct Pipeline {
    int64_t multiplied[2] = {-1, -1}; // the marks after which each half of L1 is free
    int64_t written[2] = {-1, -1}; // and each half of L0C
    int64_t stretches = 0, tiles = 0;
    const void *heldA = nullptr, *heldB = nullptr; // what L1 holds whole
    Operands deferred;
};

bool IsOneTile(const Object& object, Rect rect)
{
    return rect.rows <= object.tiling.baseM && rect.columns <= object.tiling.baseN;
}

void RecordPart(Call call, Pipe pipe, const Plane& plane, Rect rect, bool write)
{
    if (plane.role == nullptr || (plane.at.isLocal && !write)) {
        return;
    }
    const int64_t bits = BitsOf(plane.type);
    if (plane.at.isLocal) {
        return RecordMove(call, pipe, rect.rows * rect.columns * bits / 8);
    }
    Global at = plane.at.global;
    at.address += ByteOf(plane, rect.row, rect.column);
    const bool nz = plane.strip != 0;
    Pattern pattern{CeilDiv((nz ? rect.rows * plane.strip : rect.columns) * bits, 8)};
    pattern.axes[0] = {
        nz ? CeilDiv(rect.columns, plane.strip) : rect.rows, plane.pitch * (nz ? plane.strip : 1) * bits / 8};
    if (pattern.axes[0].stride == pattern.length) {
        pattern = {pattern.length * pattern.axes[0].count};
    }
    RecordCopy(call, pipe, at, pattern, write);
    if (machine.timeOnly) {
        const int64_t bytes = pattern.length * pattern.axes[0].count;
        (write ? machine.counts.gmWritten : machine.counts.gmRead) += bytes;
        machine.counts.coreBytes[core->index] += bytes;
        machine.counts.gmBursts += pattern.axes[0].count;
        ++machine.counts.copies;
    }
}

// Whether L1 still holds all of this part of an operand, from the tile before.
bool IsHeld(const void*& held, const Plane& plane, Rect rect, bool transposed, bool fits)
{
    rect = transposed ? rect.Transposed() : rect;
    const void* start = fits && plane.role != nullptr && !plane.at.isLocal
        ? plane.at.global.address + ByteOf(plane, rect.row, rect.column)
        : nullptr;
    return std::exchange(held, start) == start && start != nullptr;
}

void RecordTile(Call call, Object& object, const Operands& operands, const Tile& tile)
{
    const TCubeTiling& t = object.tiling;
    Pipeline& pipeline = CoreState<Pipeline>();
    const Pipe loader = core->isCube ? Pipe::MTE2 : Pipe::MTE1;
    const Rect rect = tile.rect;
    const bool flipsA = object.In(Role::A) && object.In(Role::A)->transposed;
    const bool flipsB = object.In(Role::B) && object.In(Role::B)->transposed;
    const bool hasA = IsHeld(pipeline.heldA, operands.a, {rect.row, tile.firstK, rect.rows, tile.k}, flipsA,
        int64_t{t.depthA1} * t.baseK >= object.k);
    const bool hasB = IsHeld(pipeline.heldB, operands.b, {tile.firstK, rect.column, tile.k, rect.columns}, flipsB,
        int64_t{t.depthB1} * t.baseK >= object.k);
    if (!core->isCube) {
        RecordWait(call.site, loader, RecordMark(call.site, Pipe::MTE3), Action::FAR_WAIT);
    }
    RecordWait(call.site, Pipe::M, pipeline.written[t.dbL0C == 2 ? pipeline.tiles % 2 : (pipeline.tiles + 1) % 2]);
    const int64_t stretch = std::max<int64_t>(int64_t{t.baseK} * std::max(std::min(t.stepKa, t.stepKb), 1), 1);
    for (int64_t k = tile.firstK; k < tile.firstK + tile.k; k += stretch) {
        const int64_t depth = std::min(stretch, tile.firstK + tile.k - k);
        const Rect a{rect.row, k, rect.rows, depth}, b{k, rect.column, depth, rect.columns};
        int64_t& multiplied = pipeline.multiplied[pipeline.stretches++ % 2];
        RecordWait(call.site, loader, multiplied);
        if (!hasA) {
            RecordPart(call, loader, operands.a, flipsA ? a.Transposed() : a, false);
        }
        if (!hasB) {
            RecordPart(call, loader, operands.b, flipsB ? b.Transposed() : b, false);
        }
        RecordOrder(call.site, loader, Pipe::M);
        RecordProduct(call, object.a.type, rect.rows, rect.columns, depth);
        multiplied = RecordMark(call.site, Pipe::M);
    }
}

void RecordWriting(Call call, const Plane& plane, Rect rect)
{
    Pipeline& pipeline = CoreState<Pipeline>();
    RecordOrder(call.site, Pipe::M, Pipe::FIX);
    RecordPart(call, Pipe::FIX, plane, rect, true);
    pipeline.written[pipeline.tiles++ % 2] = RecordMark(call.site, Pipe::FIX);
}

} // namespace

void TimeProduct(Call call, Object& object, const Operands& operands, const Tile& tile)
{
    if (IsOneTile(object, tile.rect)) {
        RecordTile({"Matmul", call.site}, object, operands, tile);
    } else {
        CoreState<Pipeline>().deferred = operands;
    }
}

void TimeResult(Call call, Object& object, const Plane& plane, Rect rect)
{
    call.api = "Matmul";
    if (IsOneTile(object, rect)) {
        return RecordWriting(call, plane, rect);
    }
    for (const Tile& tile : TilesOf(object)) {
        RecordTile(call, object, CoreState<Pipeline>().deferred, tile);
        RecordWriting(call, plane, tile.rect);
    }
}

void TimeAnswer()
{
    if (!core->isCube) {
        RecordWait(core->latest.site, Pipe::S, RecordMark(core->latest.site, Pipe::FIX), Action::FAR_WAIT);
    }
}

} // namespace opgen_model::matmul
