// Iterate, GetTensorC and IterateAll: the order of the tiles, and where each goes.
#include <algorithm>
#include <cstring>

#include "object.h"

namespace opgen_model::matmul {

namespace {

void BeginTiles(Call call, Object& object)
{
    if (object.a.layout != LayoutMode::NONE) {
        Fault(MISUSE, call.site, Format("%s on an object with a batch layout, which takes IterateBatch", call.api));
    }
    Begin(call, object);
    object.tiles = TilesOf(object);
    object.current = 0;
}

int64_t TileSize(const Object& object) { return int64_t{object.tiling.baseM} * object.tiling.baseN; }

// Each tile goes to a slot of its own, packed.
void PutInSlots(Call call, Object& object, Pipes pipes, Place at, int atomic)
{
    const Operands operands = OperandsOf(object);
    int64_t offset = 0;
    for (const Tile& tile : object.tiles) {
        if (!tile.skipped) {
            Compute(call, object, pipes.reads, operands, tile, false);
            Put(call, object, pipes, TilePlane(object, at, tile.rect, offset), true, atomic);
        }
        offset += TileSize(object);
    }
}

void StoreAllTiles(Call call, Object& object)
{
    if (object.workspace.address == nullptr) {
        Fault(MISUSE, call.site, "Iterate<false> before SetWorkspace, which gives it room for its tiles");
    }
    const Pipes pipes = StartWork(Ending::NEVER);
    Issue(call);
    Place workspace;
    workspace.global = object.workspace;
    PutInSlots(call, object, pipes, workspace, 0);
    End(object);
    object.stored = true;
    object.taken = 0;
}

// The user's own L0C holds the sums, as NZ.
void ComputeInto(Call call, Object& object, Pipes pipes, const Tile& tile, Local at, bool accumulate)
{
    Place place;
    place.local = at, place.isLocal = true;
    const Plane plane = TilePlane(object, place, tile.rect);
    const Rect rect{0, 0, tile.rect.rows, tile.rect.columns};
    if (accumulate && !machine.timeOnly) {
        const int64_t count = rect.rows * rect.columns;
        std::vector<uint8_t> data(count * 4), shadow(count * 4);
        ReadRaw(call, Pipe::M, plane, rect, data.data(), shadow.data());
        object.sums = {rect, std::vector<double>(count), std::vector<uint8_t>(count)};
        for (int64_t i = 0; i < count; ++i) {
            object.sums.values[i] = NumberAt(&data[i * 4], plane.type);
            object.sums.known[i] = AllKnown(&shadow[i * 4], 4);
        }
    }
    Compute(call, object, pipes.reads, OperandsOf(object), tile, accumulate);
    Put(call, object, pipes, plane, true, 0);
    Follow(Pipe::M, Pipe::MTE2);
}

const Tile& NextStored(Call call, Object& object)
{
    Issue(call);
    if (!object.stored || object.taken == static_cast<int64_t>(object.tiles.size())) {
        Fault(MISUSE, call.site,
            object.stored ? Format("%s asks for more than the %zu tiles of the product", call.api, object.tiles.size())
                          : Format("%s in this form comes after Iterate<false>", call.api));
    }
    Follow(Pipe::S, Pipe::FIX);
    TimeAnswer();
    return object.tiles[object.taken++];
}

} // namespace

// With order M, the tiles go down the columns, stepN columns at a time. Order N is its mirror image.
std::vector<Tile> TilesOf(const Object& object)
{
    const TCubeTiling& t = object.tiling;
    const IterateOrder fixed = object.Config().iterateOrder;
    const bool downwards = fixed == IterateOrder::UNDEF ? t.iterateOrder == 0 : fixed == IterateOrder::ORDER_M;
    const int64_t rows = CeilDiv(object.m, t.baseM), columns = CeilDiv(object.n, t.baseN);
    const int64_t along = downwards ? rows : columns, across = downwards ? columns : rows;
    const int64_t step = downwards ? t.stepN : t.stepM, depth = object.Config().isPartialOutput ? t.baseK : object.k;
    std::vector<Tile> tiles;
    for (int64_t band = 0; band < across; band += step) {
        for (int64_t i = 0; i < along; ++i) {
            for (int64_t j = band; j < std::min(band + step, across); ++j) {
                const int64_t row = downwards ? i : j, column = downwards ? j : i;
                const Rect rect{row * t.baseM, column * t.baseN, std::min<int64_t>(t.baseM, object.m - row * t.baseM),
                    std::min<int64_t>(t.baseN, object.n - column * t.baseN)};
                const bool skipped = object.policy == Policy::UPPER_TRIANGLE ? row > column
                    : object.policy == Policy::LOWER_TRIANGLE                ? row < column
                                                                             : false;
                for (int64_t k = 0; k < object.k; k += depth) {
                    tiles.push_back({rect, k, std::min(depth, object.k - k), skipped});
                }
            }
        }
    }
    return tiles;
}

bool Iterate(Call call, Object& object, bool accumulate, bool sync, const Local* sums)
{
    if (!Works(object)) {
        return false;
    }
    const MatmulConfig& config = object.Config();
    if (config.scheduleType == ScheduleType::OUTER_PRODUCT || (config.doSpecialMDL && object.tiling.stepN > 1)) {
        NotModelled(call.site, "Iterate where it gives two tiles at a time");
    }
    if (object.served && (config.enableMixDualMaster || (object.a.shared && object.b.shared))) {
        Fault(MISUSE, call.site, "Iterate on an object that the cores of a block share, which takes only IterateAll");
    }
    const bool first = object.fresh || object.tiles.empty();
    if (first) {
        BeginTiles(call, object);
    } else if (++object.current >= object.tiles.size()) {
        return false;
    }
    if (object.served && !sync) {
        if (first) {
            StoreAllTiles({"Iterate<false>", call.site}, object);
        }
        return true;
    }
    const Tile& tile = object.tiles[object.current];
    if (accumulate && sums == nullptr && (object.m > object.tiling.baseM || object.n > object.tiling.baseN)) {
        Complain(MISUSE, call.site, "Iterate adds to a partial sum, which needs the core's share of C to be one tile");
    }
    if (object.untaken && !accumulate) {
        if (object.tiling.dbL0C == 2) {
            NotModelled(call.site, "Iterate while an earlier tile waits in the other half of L0C");
        }
        Complain(MISUSE, call.site, "Iterate finds L0C full: no GetTensorC took the last tile");
    }
    object.hasBias &= !accumulate;
    const Pipes pipes = StartWork(Ending::NEVER);
    Issue(call);
    if (sums != nullptr) {
        ComputeInto(call, object, pipes, tile, *sums, accumulate);
    } else if (!tile.skipped) {
        Compute(call, object, pipes.reads, OperandsOf(object), tile, accumulate);
    }
    object.untaken = sums == nullptr;
    return true;
}

void TakeTile(Call call, Object& object, const Output& output)
{
    if (!Works(object) || object.c.position == Position::CO1) {
        return;
    }
    if (object.stored && output.at.isLocal) {
        return TakeStoredTile(call, object, output.at.local, true);
    }
    if (!std::exchange(object.untaken, false)) {
        Fault(MISUSE, call.site,
            object.stored ? "GetTensorC into GM after Iterate<false>, whose tiles are in the workspace already"
                          : "GetTensorC with no tile to take: Iterate comes first, and must have given true");
    }
    const Tile& tile = object.tiles[std::min(object.current, object.tiles.size() - 1)];
    const Pipes pipes = StartWork(output.ending);
    Issue(call);
    BeginResultInUb(call, output.at, output.sequential);
    if (!tile.skipped) {
        const Plane plane =
            output.sequential ? TilePlane(object, output.at, tile.rect) : ResultPlane(object, output.at);
        Put(call, object, pipes, plane, output.sequential, output.atomic);
    }
    FinishWork(object, output.ending);
    FinishResultInUb(output.at);
}

void CopyBack(Call call, Object& object, Global from, Local to)
{
    if (Works(object)) {
        const int64_t bytes = (to.end - to.address) / BLOCK * BLOCK;
        CopyToLocal({"DataCopy", call.site}, to, from, Type::U8, {Transfer::COUNT, 1, bytes, 0, 0, 0, 0, nullptr});
        AwaitCopies();
    }
}

void* NextStoredTile(Call call, Object& object, uint64_t& count)
{
    if (!Works(object)) {
        return nullptr;
    }
    NextStored(call, object);
    count = TileSize(object);
    return object.workspace.address + (object.taken - 1) * count * SizeOf(object.c.type);
}

void TakeStoredTile(Call call, Object& object, Local to, bool thenVector)
{
    if (!Works(object)) {
        return;
    }
    const Tile& tile = NextStored(call, object);
    Place workspace, ub;
    workspace.global = object.workspace;
    ub.local = to, ub.isLocal = true;
    BeginResultInUb(call, ub, true);
    if (!tile.skipped) {
        Move(call, TilePlane(object, ub, tile.rect),
            TilePlane(object, workspace, tile.rect, (object.taken - 1) * TileSize(object)),
            {0, 0, tile.rect.rows, tile.rect.columns});
    }
    if (thenVector) {
        AwaitCopies();
    }
}

void IterateAll(Call call, Object& object, const Output& output, bool onlyPretends)
{
    if (!JoinBlock(call, object, output.ending)) {
        return;
    }
    if (onlyPretends && object.served) {
        object.unsent.clear();
        return FinishWork(object, output.ending);
    }
    if (object.Config().isPartialOutput) {
        Fault(MISUSE, call.site, "IterateAll with isPartialOutput, which takes Iterate");
    }
    if (object.c.position == Position::CO1) {
        NotModelled(call.site, "IterateAll into L0C");
    }
    BeginTiles(call, object);
    const Pipes pipes = StartWork(output.ending);
    Issue(call);
    BeginResultInUb(call, output.at, true);
    if (output.sequential && !core->isCube) {
        PutInSlots(call, object, pipes, output.at, output.atomic);
    } else {
        const Rect all{0, 0, object.m, object.n};
        const bool whole = object.policy == Policy::WHOLE;
        const Operands operands = OperandsOf(object);
        for (const Tile& tile : whole ? std::vector<Tile>{{all, 0, object.k, false}} : object.tiles) {
            if (!tile.skipped) {
                Compute(call, object, pipes.reads, operands, tile, false);
                Put(call, object, pipes, ResultPlane(object, output.at), false, output.atomic);
            }
        }
    }
    object.current = object.tiles.size();
    object.sums = {};
    FinishWork(object, output.ending);
    FinishResultInUb(output.at);
    LeaveBlock(object, output.ending);
}

} // namespace opgen_model::matmul
