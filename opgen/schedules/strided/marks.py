"""What a launch exercises of a stage, so that `verify` can cover it all, and what that costs the model."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator

from opgen.schedules.strided.space import TILE_DIMS
from opgen.schedules.strided.tiled import Tiled

_COPIES_PER_TILE = 16


def stage_marks(cut: Tiled, launched: int) -> Iterator[Hashable]:
    dims = cut.space.dims
    layout = tuple((dim.reduced, extent > 1) for dim, extent in zip(dims, cut.extents, strict=False))
    yield layout
    yield "tails", tuple(dims[k].size % cut.extents[k] > 0 for k in range(TILE_DIMS))
    yield "outer dims", len(dims) > TILE_DIMS
    yield "padded", cut.tile.pitch > cut.extents[0], layout[0][0] and layout[1][1]
    yield "work", layout[0][0], min(cut.groups // cut.cores, 3), cut.parts > cut.members, cut.members > 1, cut.buffers
    yield "cores", cut.cores > 1, cut.cores < launched, cut.members > 1
    teams = cut.cores // cut.members
    yield "turns of a team", cut.members > 1 and (cut.groups > teams, cut.groups % teams > 0)
    yield "of nothing", cut.space.count(True) == 0
    yield from operand_marks(cut, layout)


def operand_marks(cut: Tiled, layout: Hashable = None) -> Iterator[Hashable]:
    for number, placed in enumerate(cut.operands):
        yield number, placed.passage, placed.spans, any(stride < 0 for stride in placed.ub_strides)
        yield number, placed.passage, placed.reused, placed.burst_dim > 0
        yield number, placed.in_blocks, placed.spans, layout if placed.in_blocks else None


def weight_of_a_tile(cut: Tiled) -> float:
    """As the model's time goes: a tile with many copies, as for each index, counts as several."""
    copies = 0
    for placed in cut.operands:
        looped = placed.spans & ~placed.run_dims & ~placed.burst_dim
        copies += math.prod(extent for k, extent in enumerate(cut.extents) if looped >> k & 1)
    return 1 + copies / _COPIES_PER_TILE
