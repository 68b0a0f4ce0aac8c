"""The Python reference of tiling for a formula on lists, and what any such tiling must keep to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.base.signature import Row, Shape
from opgen.cases.case import Case
from opgen.hardware import Chip
from opgen.ir.inference.members import by_member
from opgen.schedules.flat.tiling import MAX_LENGTH, Split, length_of, split
from opgen.schedules.general.cut import MAX_TILE_LENGTH, TILE_UNIT
from opgen.schedules.general.reduce import LANES
from opgen.schedules.limits import ALIGN_LENGTH, MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.lists.plan import MAX_LIST_LENGTH
from opgen.schedules.tiler import Tiler, Tiling
from opgen.vector.plan import Plan

ALL_CORES = 0xFFFF  # as a member's core
RESULT_LENGTH = TILE_UNIT
MIN_SHARE = 1024  # of a member, for a core to take part in it
LONE_FRACTION = 8  # a member up to this fraction of a core's even share stays on one core


class MemberCut(NamedTuple):
    length: int
    extent: int  # of its tiles
    core: int


class ListCut(NamedTuple):
    """How the members are reduced."""

    cores: int
    tile_length: int
    scratch_length: int
    members: Sequence[MemberCut]

    @property
    def workspace_bytes(self) -> int:
        """Without the system's share."""
        return 2 * self.cores * RESULT_LENGTH * 4 * any(member.core == ALL_CORES for member in self.members)


@dataclass(frozen=True)
class ListTiling(Tiling):
    lengths: Sequence[int]  # of the members
    cut: Split | ListCut  # a split of the members laid end to end, unless they are reduced


class ListTiler(Tiler[ListTiling]):
    def tile(self, case: Case) -> ListTiling:
        lengths = member_lengths(self.plan, case.shapes)
        if self.plan.reduces:
            cut = cut_members(self.plan, case.row, case.chip, lengths)
            return ListTiling(cut.cores, 0, "lists", cut.workspace_bytes, lengths, cut)
        stream = split(self.plan, case.row, case.chip, stream_length(lengths))
        return ListTiling(stream.block_dim, 0, "lists", 0, lengths, stream)


def member_lengths(plan: Plan, shapes: Mapping[str, Shape]) -> list[int]:
    """Raises RefusalError where tiling must refuse the inputs."""
    op, foreach = plan.op, plan.foreach
    assert foreach is not None
    calls = by_member(op, shapes)
    if len(calls) > MAX_LIST_LENGTH:
        raise RefusalError(f"[{op.name}] a list has at most {MAX_LIST_LENGTH} members")
    for name in (name for name in foreach.shared if length_of(shapes[name]) != 1):
        raise RefusalError(f"[{op.name}] {name} must have one element, since all members share it")
    if any(call[name] != call[op.lists[0]] for call in calls for name in op.lists):
        raise RefusalError(f"[{op.name}] the lists differ in the shape of a member")
    lengths = [length_of(call[op.lists[0]]) for call in calls]
    if stream_length(lengths) > MAX_LENGTH:
        raise RefusalError(f"[{op.name}] the size of the lists overflows")
    if foreach.needs_elements and 0 in lengths:
        raise RefusalError(f"[{op.name}] a maximum or a minimum of no elements is undefined")
    if foreach.indexes and max(lengths) >= 2**31:
        raise RefusalError(f"[{op.name}] an index does not fit int32")
    return lengths


def stream_length(lengths: Sequence[int]) -> int:
    """Of all members laid end to end, each padded so that no core starts in the middle of a 512-byte line."""
    return sum(round_up(length, ALIGN_LENGTH) for length in lengths)


def _least_scratch(cores: int) -> int:
    return 8 * max(LANES + 1, cores)


def _fixed_bytes(plan: Plan) -> int:
    """Of the results, and of the table for folding integers."""
    return RESULT_LENGTH * plan.ub_bytes_per_result + 32


def cut_members(plan: Plan, row: Row, chip: Chip, lengths: Sequence[int]) -> ListCut:
    assert plan.foreach is not None
    total, indexes = stream_length(lengths), plan.foreach.indexes
    cores = min(max(total // MIN_CORE_LENGTH, 1), chip.cores)
    free = chip.family.ub_reported_bytes - RESERVED_UB_BYTES - _fixed_bytes(plan) - 4 * _least_scratch(cores)
    room = min(free // (plan.ub_bytes_per_element(row) + 4 * indexes), MAX_TILE_LENGTH) // TILE_UNIT * TILE_UNIT
    loads, members = [0] * cores, []
    for length in lengths:
        shared = cores > 1 and length >= cores * MIN_SHARE and length > total // cores // LONE_FRACTION
        core, team = (ALL_CORES, cores) if shared else (loads.index(min(loads)), 1)
        if not shared:
            loads[core] += length + MIN_SHARE
        extent = ceil_div(max(length, 1), team * ceil_div(max(length, 1), team * room))
        members.append(MemberCut(length, round_up(extent, TILE_UNIT if extent >= team * TILE_UNIT else 1), core))
    tile_length = round_up(max(member.extent for member in members), TILE_UNIT)
    cores = cores if any(member.core == ALL_CORES for member in members) else min(cores, len(members))
    return ListCut(cores, tile_length, max(_least_scratch(cores), tile_length * indexes), members)


def broken_invariants(cut: ListCut, lengths: Sequence[int], plan: Plan, row: Row, chip: Chip) -> Iterator[str]:
    assert plan.foreach is not None
    if [member.length for member in cut.members] != list(lengths):
        yield "the members' lengths are not those of their shapes"
    if not 1 <= cut.cores <= chip.cores:
        yield f"{cut.cores} blocks are launched on {chip.cores} cores"
    if cut.tile_length % TILE_UNIT or cut.tile_length > MAX_TILE_LENGTH:
        yield f"the tile length is not a multiple of {TILE_UNIT} up to {MAX_TILE_LENGTH}"
    for index, (length, extent, core) in enumerate(cut.members):
        if not 1 <= extent <= cut.tile_length:
            yield f"the tiles of member {index} are empty, or do not fit their buffers"
        elif core == ALL_CORES and ceil_div(length, extent) < cut.cores:
            yield f"member {index} has fewer tiles than there are cores to share it"
        elif cut.cores <= core != ALL_CORES:
            yield f"member {index} goes to a core that is not launched"
    if cut.scratch_length < max(_least_scratch(cut.cores), cut.tile_length * plan.foreach.indexes):
        yield "the scratch buffer is too small for the reducer"
    needed = cut.tile_length * plan.ub_bytes_per_element(row) + 4 * cut.scratch_length + _fixed_bytes(plan)
    if needed > chip.family.ub_safe_bytes:
        yield f"the buffers take {needed} bytes of UB, and {chip.family.ub_safe_bytes} are free to use"
