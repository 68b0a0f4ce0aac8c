"""The Python reference of tiling for a formula on lists, and what any such tiling must keep to."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.base.signature import Row
from opgen.cases.case import Case
from opgen.hardware import Chip
from opgen.ir.inference.members import by_member
from opgen.ir.inference.reference import infer_shapes
from opgen.schedules.flat.tiling import MAX_LENGTH, SPLIT_FIELDS, Split, check_split, length_of, split, split_fields
from opgen.schedules.general.cut import MAX_TILE_LENGTH, TILE_UNIT
from opgen.schedules.limits import ALIGN_LENGTH, LANES, MAX_LIST_LENGTH, MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.tiler import (
    BLOCK_DIM,
    WORKSPACE,
    Fields,
    Tiler,
    Tiling,
    check_cores,
    check_shared_totals,
    check_ub,
)
from opgen.vector.plan import Plan

ALL_CORES = 0xFFFF  # as a member's core
RESULT_LENGTH = TILE_UNIT
MEMBER_COST = 1024  # the elements that a core could reduce while it starts on a member
SYNC_COST = 16384  # and while the cores exchange their totals, with a SyncAll
_CUT_ARRAYS = ("lengths", "extents", "owners")  # of the tiling struct, in the order of MemberCut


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
        return 2 * self.cores * RESULT_LENGTH * 4 if any(member.core == ALL_CORES for member in self.members) else 0


@dataclass(frozen=True)
class ListTiling(Tiling):
    lengths: Sequence[int]  # of the members
    cut: Split | ListCut  # a split of the members laid end to end, unless they are reduced
    updates_shared: bool

    @property
    def syncs(self) -> bool:
        return self.updates_shared or self.workspace_bytes > 0


class ListTiler(Tiler[ListTiling]):
    def tile(self, case: Case) -> ListTiling:
        lengths = _member_lengths(self.plan, case)
        updates_shared = not all(tensor.is_list for tensor in self.plan.op.outputs)
        if self.plan.reduces:
            cut = _cut_members(self.plan, case.row, case.chip, lengths)
            return ListTiling(cut.cores, 0, "lists", cut.workspace_bytes, lengths, cut, updates_shared)
        stream = split(self.plan, case.row, case.chip, _stream_length(lengths))
        return ListTiling(stream.block_dim, 0, "lists", 0, lengths, stream, updates_shared)

    def field_names(self) -> list[str]:
        if self.plan.reduces:
            return ["tileLength", "scratchLength", "cores", *_CUT_ARRAYS, "members"]
        return [*SPLIT_FIELDS, "members", "lengths"]

    def fields(self, case: Case, tiling: ListTiling) -> Fields:
        cut, lengths = tiling.cut, tuple(tiling.lengths)
        if isinstance(cut, Split):
            workspace = {WORKSPACE: case.chip.family.system_workspace} if tiling.syncs else {}
            return {**split_fields(cut), "members": len(lengths), "lengths": lengths, **workspace}
        return {
            **dict(zip(_CUT_ARRAYS, zip(*cut.members, strict=True), strict=True)),
            WORKSPACE: case.chip.family.system_workspace + cut.workspace_bytes,
            "members": len(lengths),
            "cores": cut.cores,
            "tileLength": cut.tile_length,
            "scratchLength": cut.scratch_length,
        }

    def broken_invariants(self, case: Case, reference: ListTiling, actual: Fields) -> Iterator[str]:
        count = actual["members"]
        if actual["lengths"][:count] != tuple(reference.lengths):
            yield "the members' lengths are not those of their shapes"
        if isinstance(reference.cut, Split):
            yield from check_split(self.plan, case, reference.cut.total_length, actual)
            return
        members = list(map(MemberCut, *(actual[name][:count] for name in _CUT_ARRAYS)))
        cut = ListCut(actual["cores"], actual["tileLength"], actual["scratchLength"], members)
        yield from _check_cut(self.plan, case, cut)
        if actual[BLOCK_DIM] != cut.cores:
            yield "the block dim is not the number of cores that the kernel counts on"
        yield from check_shared_totals(actual, cut.workspace_bytes, case.chip)


def _member_lengths(plan: Plan, case: Case) -> list[int]:
    """Raises RefusalError where tiling must refuse the inputs."""
    op, stage = plan.op, plan.stage
    infer_shapes(op, case.shapes, case.attrs, case.values)
    calls = by_member(op, case.shapes)
    if any(count != len(calls) for count in case.counts.values()):
        raise RefusalError(f"[{op.name}] an output has another number of members")
    if len(calls) > MAX_LIST_LENGTH:
        raise RefusalError(f"[{op.name}] a list has at most {MAX_LIST_LENGTH} members")
    for name in (
        name
        for name in (*plan.loaded, *op.updates.values())
        if name not in op.lists and length_of(case.shapes[name]) != 1
    ):
        raise RefusalError(f"[{op.name}] {name} must have one element, since all members share it")
    if any(call[name] != call[op.lists[0]] for call in calls for name in op.lists):
        raise RefusalError(f"[{op.name}] the lists differ in the shape of a member")
    lengths = [length_of(call[op.lists[0]]) for call in calls]
    if _stream_length(lengths) > MAX_LENGTH:
        raise RefusalError(f"[{op.name}] the size of the lists overflows")
    if 0 in lengths and any(operand.needs_elements for operand in stage.operands):
        raise RefusalError(f"[{op.name}] a maximum or a minimum of no elements is undefined")
    if stage.indexes and max(lengths) >= 2**31:
        raise RefusalError(f"[{op.name}] an index does not fit int32")
    return lengths


def _stream_length(lengths: Sequence[int]) -> int:
    """Of all members laid end to end, each padded so that no core starts in the middle of a 512-byte line."""
    return sum(round_up(length, ALIGN_LENGTH) for length in lengths)


def _least_scratch(cores: int, indexes: int = 0) -> int:
    return max(8 * (LANES + 1), 8 * cores, indexes)


def _fixed_bytes(plan: Plan) -> int:
    """Of the results, and of the table for folding integers."""
    return RESULT_LENGTH * plan.ub_bytes_per_result + 32


def _least_shared(lengths: Sequence[int], total: int, cores: int) -> float:
    """The length from which members are shared. It tries sharing the longest, then the two longest, and so on."""

    def alone(rest: int, longest: int) -> int:
        return round_up(ceil_div(rest, cores), max(longest, 1))

    ordered = [*sorted(lengths, reverse=True), 0]
    least, best, together = math.inf, alone(total, ordered[0]), 0
    for length, following in itertools.pairwise(ordered):
        if cores > 1 and length > SYNC_COST:
            together, total = together + length // cores + SYNC_COST, total - length
            if following < length and together + alone(total, following) < best:
                least, best = length, together + alone(total, following)
    return least


def _cut_members(plan: Plan, row: Row, chip: Chip, lengths: Sequence[int]) -> ListCut:
    total, indexes = _stream_length(lengths), plan.stage.indexes
    cores = min(max(total // MIN_CORE_LENGTH, 1), chip.cores)
    free = chip.family.ub_reported_bytes - RESERVED_UB_BYTES - _fixed_bytes(plan) - 4 * _least_scratch(cores)
    element_bytes = plan.ub_bytes_per_element(row) + (4 if indexes else 0)
    capacity = min(free // element_bytes, MAX_TILE_LENGTH) // TILE_UNIT * TILE_UNIT
    loads, members, least_shared = [0] * cores, [], _least_shared(lengths, total, cores)
    for length in lengths:
        shared = length >= least_shared
        core, sharers = (ALL_CORES, cores) if shared else (loads.index(min(loads)), 1)
        if not shared:
            loads[core] += length + MEMBER_COST
        extent = ceil_div(max(length, 1), sharers * ceil_div(max(length, 1), sharers * capacity))
        members.append(MemberCut(length, round_up(extent, TILE_UNIT if extent >= sharers * TILE_UNIT else 1), core))
    tile_length = round_up(max(member.extent for member in members), TILE_UNIT)
    cores = cores if any(member.core == ALL_CORES for member in members) else min(cores, len(members))
    return ListCut(cores, tile_length, _least_scratch(cores, tile_length if indexes else 0), members)


def _check_cut(plan: Plan, case: Case, cut: ListCut) -> Iterator[str]:
    yield from check_cores(cut.cores, case.chip)
    if cut.tile_length % TILE_UNIT or cut.tile_length > MAX_TILE_LENGTH:
        yield f"the tile length is not a multiple of {TILE_UNIT} up to {MAX_TILE_LENGTH}"
    for index, (length, extent, core) in enumerate(cut.members):
        if not 1 <= extent <= cut.tile_length:
            yield f"the tiles of member {index} are empty, or do not fit their buffers"
        elif core == ALL_CORES and ceil_div(length, extent) < cut.cores:
            yield f"member {index} has fewer tiles than there are cores to share it"
        elif cut.cores <= core != ALL_CORES:
            yield f"member {index} goes to a core that is not launched"
    if cut.scratch_length < _least_scratch(cut.cores, cut.tile_length if plan.stage.indexes else 0):
        yield "the scratch buffer is too small for the reducer"
    tiles = cut.tile_length * plan.ub_bytes_per_element(case.row)
    yield from check_ub(tiles + 4 * cut.scratch_length + _fixed_bytes(plan), case.chip)
