"""Explains a matrix product: its blocks, their tiles in L1 and L0, and the way of the sums to the vector cores."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from opgen.base.division import ceil_div
from opgen.hardware.chips import CUBE_MEMORIES
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, MatrixTile, Memory, Part, Region, Table, Tile, Walk
from opgen.schedules.matmul.tiling import BAND, RING_SLOTS, ProductTiling, own_bytes
from opgen.schedules.strided.tiled import Tiled

_CALLS = {
    "DataCopy": "CopyIn(a, b, block, k);",
    "LoadData": "Split(a1, b1, a, b, first, sizes);",
    "Mmad": "Mmad(sums, a2, b2, sizes);",
    "Fixpipe": "CopyOut(block, turn);",
}


class BlockWalk(Walk):
    """The kernel's `Blocks`. Its cores are the cube cores, and its dims N, M and the batches."""

    def __init__(self, result: Walk, cut: Tiled) -> None:
        n, m, *batches = (dim.size for dim in cut.space.dims)
        self._result, self._product = result, cut.own
        dims = (n, m, math.prod(batches))[: 2 + (math.prod(batches) > 1)]
        super().__init__(result.launch, result.tiling, dims, (cut.own.base_n, cut.own.base_m, 1)[: len(dims)])
        self.cores, self.grid = range(cut.own.cores), tuple(map(ceil_div, dims, self.extents))

    def tiles_on(self, core: int) -> int:
        return len(range(core, self._product.blocks, self._product.cores)) if core in self.cores else 0

    def tile(self, core: int, number: int) -> Tile:
        across, down = self.grid[:2]
        batch, rest = divmod(core + number * self._product.cores, across * down)
        band, in_band = divmod(rest, across * BAND)
        column, row = divmod(in_band, min(BAND, down - band * BAND))
        return self.tile_at((column, band * BAND + row, batch)[: len(self.dims)])

    def tile_at(self, place: Sequence[int]) -> Tile:
        (across, down, *_), (column, row, batch) = self.grid, (*place, 0)[:3]
        top = row // BAND * BAND
        number = (batch * down + top) * across + column * min(BAND, down - top) + row - top
        origin = tuple(at * extent for at, extent in zip(place, self.extents, strict=True))
        size = tuple(min(extent, dim - at) for extent, dim, at in zip(self.extents, self.dims, origin, strict=True))
        return Tile(number % self._product.cores, number // self._product.cores, origin, size)

    def part(self, access: Access, tile: Tile) -> Part:
        """As far as the result's first batch goes."""
        shown = [k for k in range(2) if self.dims[k] != 1]
        origin, size = ([*(own[k] for k in shown), *[fill] * 8] for own, fill in ((tile.origin, 0), (tile.size, 1)))
        count = len(self._result.dims)
        return self._result.part(access, Tile(0, 0, tuple(origin[:count]), tuple(size[:count])))


def explain_product(
    launch: Launch, account: Account, cut: Tiled, matrices: Sequence[str], sums: str, direct: bool
) -> Account:
    """With `direct`, the cube cores write the result themselves."""
    say, size = launch.wording("matmul"), cut.dtypes[matrices[0]].size
    product: ProductTiling = cut.own
    walk, (m, n, k, depth) = BlockWalk(account.walk, cut), product[-4:]
    reasons = [
        say("cut", m=m, n=n, blocks=say.count(product.blocks, "block")),
        say("stretches", k=product.k, depth=depth, base=k),
        say("direct") if direct else say("ring", slots=RING_SLOTS, rows=cut.extents[1]),
    ]
    lying = ((product.a_pitch, product.a_along_k), (product.b_pitch, product.b_along_k))
    rows = [
        [side, name, f"{pitch:,}" if pitch else "-", say("along-k" if along_k else "across-k")]
        for side, name, (pitch, along_k) in zip("AB", matrices, lying, strict=True)
    ]
    table = Table(say.head("matrix", "in-gm", "pitch", "way-to-l0"), rows, (2,), (0, 1))
    tiles = {
        "L1": [("A", m, depth, m * depth * size), ("B", depth, n, n * depth * size)],
        "L0A": [("A", m, k, m * k * size)],
        "L0B": [("B", k, n, n * k * size)],
        "L0C": [("C", m, n, m * n * 4)],
    }
    memories = [
        Memory(name, CUBE_MEMORIES[name], [MatrixTile(*each) for each in own], 1 if name == "L0C" else 2)
        for name, own in tiles.items()
    ]
    view = (launch.queue_view(Access(sums)),)
    lines = [Line(code, "cube", sums, say(f"do-{api}"), api, (), ()) for api, code in _CALLS.items()]
    queue = Region("sums_.queue_", "input", say("role-sums"), own_bytes(cut.tile.tile_length) // 2, 2, view)
    return replace(
        account,
        walk=walk,
        reasons=reasons,
        tensors=[table, *([] if direct else account.tensors)],
        why_cores=say("why-these-cores", cores=product.cores, most=launch.case.chip.cube_cores),
        about_calls=say.joined([say("cube-calls"), *[say("vector-calls")] * (not direct)]),
        memories=memories,
        figures={**account.figures, "memories": list(map(_figures, memories))},
        before=[*lines, *([] if direct else account.before)],
        after=[] if direct else account.after,
        regions=[] if direct else [*account.regions, queue],
    )


def _figures(memory: Memory) -> dict[str, object]:
    tiles = [dict(zip(("matrix", "rows", "columns", "bytes"), tile, strict=True)) for tile in memory.tiles]
    return {"name": memory.name, "bytes": memory.size, "copies": memory.copies, "tiles": tiles}
