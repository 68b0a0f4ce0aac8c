"""What any tiling of a stage must keep to, however it was chosen."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from opgen.base.division import ceil_div
from opgen.hardware import Chip
from opgen.schedules.limits import BLOCK_BYTES
from opgen.schedules.strided.cut import LONGEST_TILE, MAX_PLANE_RESULTS
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.plan import PlannedStage
from opgen.schedules.strided.space import TILE_DIMS
from opgen.schedules.strided.tiled import GAP_BYTES, Tiled, own_bytes
from opgen.schedules.tiler import BATCH_MODE, SCHEDULE_MODE, Fields, check_ub


def broken_invariants(
    planned: PlannedStage, fields: StageFields, reference: Tiled, chip: Chip, actual: Fields
) -> Iterator[str]:
    def own(member: str) -> Any:
        return actual[f"{fields.stage}.{member}"]

    dims, extents, cores, members = own("dims")[: own("rank")], own("extents"), own("cores"), own("members")
    if min(*extents, cores, members, own("buffers"), len(dims) + 1 - TILE_DIMS) < 1:
        yield f"{fields.stage} must have {TILE_DIMS} dims or more, and at least one core, member, buffer and element"
        return
    if math.prod(dims) != math.prod(dim.size for dim in reference.space.dims):
        yield f"the dims of {fields.stage} do not cover its space"
    tiles = [ceil_div(max(size, 1), (*extents, 1)[min(k, TILE_DIMS)]) for k, size in enumerate(dims)]
    parts = math.prod(count for k, count in enumerate(tiles) if own("reducedDims") >> k & 1)
    if (own("groups"), own("parts")) != (math.prod(tiles) // parts, parts):
        yield f"the groups and parts of {fields.stage} are not its tiles"
    if cores % members or cores // members > own("groups") or members > parts:
        yield f"{fields.stage} has a core that has no work"
    if members > 1 and actual.get(SCHEDULE_MODE) != BATCH_MODE:
        yield f"the cores of {fields.stage} may wait for ever, unless all start together"
    if own("reducedDims") & 1 and extents[2] > MAX_PLANE_RESULTS:
        yield f"a tile of {fields.stage} has too many rows"
    yield from broken_operands(planned, fields, reference, actual)
    yield from check_ub(ub_taken(planned, fields, reference, actual), chip)


def broken_operands(planned: PlannedStage, fields: StageFields, reference: Tiled, actual: Fields) -> Iterator[str]:
    """What holds for the sides of a sort, a scatter or a product too."""

    def own(member: str) -> Any:
        return actual[f"{fields.stage}.{member}"]

    dims, extents, ends = own("dims")[: own("rank")], own("extents"), {"inputBytes": 0, "outputBytes": 0}
    if not extents[0] <= own("pitch") or own("pitch") % reference.space.least_unit:
        yield f"the rows of a tile of {fields.stage} overlap, or are off their blocks"
    if not own("pitch") * extents[1] * extents[2] <= own("tileLength") <= LONGEST_TILE:
        yield f"a tile of {fields.stage} does not fit its buffers, or one vector call"
    for number, (name, placed) in enumerate(
        zip(_names(planned, fields, reference), reference.space.operands, strict=True)
    ):
        queue = "outputBytes" if placed.is_output else "inputBytes"
        start, length, strides = (actual[f"{name}.{member}"] for member in ("start", "copiedLength", "strides"))
        if length and (start < ends[queue] or start % BLOCK_BYTES or start + length * placed.size > own(queue)):
            yield f"the place of {name} in its queue overlaps another, is off its block or leaves the buffer"
        ends[queue] = max(ends[queue], start + length * placed.size)
        sizes, wanted = zip(*((dim.size, dim.strides[number].stride) for dim in reference.space.dims), strict=True)
        if _reach(actual[f"{name}.offset"], dims, strides) != _reach(placed.access.offset, sizes, wanted):
            yield f"the offset and strides of {name} reach other elements than its view does"


def ub_taken(planned: PlannedStage, fields: StageFields, reference: Tiled, actual: Fields) -> int:
    members = ("tileLength", "resultLength", "buffers", "inputBytes", "outputBytes", "scratchBytes")
    length, results, buffers, inputs, outputs, scratch = (actual[f"{fields.stage}.{member}"] for member in members)
    used = length * reference.needs.element_bytes + results * reference.needs.result_bytes
    for name, placed in zip(_names(planned, fields, reference), reference.space.operands, strict=True):
        used += own_bytes(actual[f"{name}.tableLength"], actual[f"{name}.ownLength"], placed.value_size)
    return int(used + buffers * (inputs + outputs) + scratch + GAP_BYTES)


def _names(planned: PlannedStage, fields: StageFields, reference: Tiled) -> list[str]:
    """The field of each operand of the space. The indices of lookups come last."""
    operands = zip(planned.stage.operands, reference.space.operands, strict=False)
    names = [*map(fields.operand, planned.stage.operands)]
    return names + [f"{fields.indices(operand)}.own" for operand, placed in operands if placed.looks_up]


def _reach(offset: int, dims: Sequence[int], strides: Sequence[int]) -> tuple[int, int]:
    """The first element and the last."""
    spans = [max(size - 1, 0) * stride for size, stride in zip(dims, strides, strict=False)]
    return offset + sum(min(span, 0) for span in spans), offset + sum(max(span, 0) for span in spans)
