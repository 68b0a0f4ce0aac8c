"""The Python reference of these skeletons' tiling, and its invariants."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.base.signature import Row, Shape
from opgen.cases.case import Case
from opgen.cases.facts import facts_of
from opgen.ir.inference.arguments import Arguments, resolve_axis
from opgen.ir.inference.input_checks import check_inputs
from opgen.schedules.flat.tiling import length_of
from opgen.schedules.grid.cut import REPEAT_LENGTH, Grid, deal_tiles, or_one
from opgen.schedules.grid.runs import AtAxis
from opgen.schedules.grid.tiling import GRID_FIELDS, TERMS
from opgen.schedules.grid_skeleton.cut import CUTS, UbNeeds
from opgen.schedules.grid_skeleton.placing import COLUMN_VALUES, ELEMENTS, IN_GM, KEPT, ROW_VALUES, Axis, Span
from opgen.schedules.grid_skeleton.plan import (
    COLUMN,
    ELEMENT,
    FETCH_BYTES,
    ONCE,
    ROW,
    Buffer,
    SkeletonPlan,
    is_widened,
)
from opgen.schedules.limits import BLOCK_BYTES, MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.skeleton.tiling import member_lengths
from opgen.schedules.tiler import BLOCK_DIM, Fields, Tiler, Tiling, check_cores, check_ub


@dataclass(frozen=True)
class SkeletonTiling(Tiling):
    cut: Grid
    own: Fields  # those beside the grid


class GridSkeletonTiler(Tiler[SkeletonTiling]):
    """It needs the case's `outputs`, since the host code may decide their shapes."""

    def __init__(self, skeleton: SkeletonPlan) -> None:
        super().__init__(skeleton.plan, skeleton.names)
        self.skeleton = skeleton

    def tile(self, case: Case) -> SkeletonTiling:
        plan, row = self.skeleton, case.row
        check_inputs(self.plan.op, case.shapes)
        grid, own = self._measure(case)
        own |= {
            field: facts_of(self.plan.op, case).fixed_size(size, field) for field, size in plan.named_buffers.items()
        }
        grid.pitch = self._pitch(grid.columns, plan.aligned, row)
        for span, names in plan.widths.items():
            own[plan.field(span.tensor, "pitch")] = self._pitch(own[plan.field(span.tensor, "columns")], names, row)
        work = max([grid.pitch, *(own[plan.field(span.tensor, "pitch")] for span in plan.widths)])
        own |= {"workPitch": work} if plan.widths else {}
        needs = UbNeeds(case.chip.family.ub_reported_bytes - RESERVED_UB_BYTES, plan.most_buffers)
        for buffer in (buffer for buffer in plan.buffers if buffer.role != "wide"):
            entries = FETCH_BYTES if buffer.role in ("fetch", "store") else own.get(buffer.times, 1)
            needs.add(buffer.per, *self._budgeted(buffer, row), entries)
        longest = max(grid.columns, 8, *(own[plan.field(span.tensor, "columns")] for span in plan.widths))
        cores = min(or_one(grid.batches * grid.rows * longest // MIN_CORE_LENGTH), case.chip.cores)
        if not CUTS[plan.pattern.name](grid, needs, cores, work):
            raise RefusalError("no tile of these shapes fits UB" if plan.pattern.in_parts else "a row does not fit UB")
        return SkeletonTiling(deal_tiles(grid, cores), 0, plan.pattern.name.replace("_", " "), 0, grid, own)

    def _measure(self, case: Case) -> tuple[Grid, dict[str, Any]]:
        plan, placing, shapes = self.skeleton, self.skeleton.placing, {**case.shapes, **case.outputs}
        axis = self._axis(placing.axis, case) if placing.axis else 0

        def count(span: Span) -> int:
            begin, end = (axis + bound.after if isinstance(bound, AtAxis) else bound for bound in span[1:])
            return length_of(shapes.get(span.tensor, (0,))[begin:end]) if span.tensor else 1

        grid = Grid(count(placing.batches), count(placing.rows), count(placing.columns))
        length_of((grid.batches, grid.rows, grid.columns))
        own: dict[str, Any] = {plan.field(span.tensor, "columns"): count(span) for span in plan.widths}
        for name, tensor in plan.tensors.items():
            kind, batched, width = plan.operands[name]
            if tensor.is_list:
                lengths = member_lengths(name, shapes)
                own |= {plan.field(name, "count"): len(lengths), plan.field(name, "lengths"): lengths}
                continue
            length = length_of(shapes.get(name, (0,)))
            given = not tensor.optional or shapes.get(name, (0,)) != (0,)
            own |= {plan.field(name, "has"): given} if tensor.optional else {}
            if kind in (KEPT, IN_GM):
                own[plan.field(name, "length")] = count(width) if width and given else length
            columns = count(width) if width and given else grid.columns
            sizes: Mapping[str, Shape] = {
                ELEMENTS: (grid.rows, columns),
                ROW_VALUES: (grid.rows,),
                COLUMN_VALUES: (columns,),
                KEPT: (columns,),
            }
            if given and kind != IN_GM and length != length_of((grid.batches if batched else 1, *sizes.get(kind, ()))):
                raise RefusalError(f"{name} has the wrong number of elements")
        if plan.written_widths and not any(count(span) if span else grid.columns for span in plan.written_widths):
            grid.batches = 0
        return grid, own

    def _axis(self, axis: Axis, case: Case) -> int:
        op, rank = self.plan.op, len(case.shapes[axis.tensor])
        found = [resolve_axis(each, rank, op.name) for each in Arguments(op, case.attrs).ints(axis.attr) or ()]
        if axis.must_be_last and found != [rank - 1]:
            raise RefusalError(f"{axis.attr.name} must be the last axis of {axis.tensor}")
        return found[0]

    def _pitch(self, columns: int, names: Sequence[str], row: Row) -> int:
        dtypes = self.plan.op.dtypes(row)
        narrowest = min([4, *(1 if name in self.skeleton.undecided else dtypes[name].size for name in names)])
        return round_up(or_one(columns), BLOCK_BYTES // narrowest)

    def _budgeted(self, buffer: Buffer, row: Row) -> tuple[int, int]:
        """The bytes that tiling counts for one entry: in each buffer of a queue, and in TBufs."""
        if not buffer.tensor:
            return (1, 0) if buffer.is_queue else (0, 4)
        dtype = self.plan.op.dtypes(row)[buffer.tensor]
        size, wide = (8, 4) if buffer.tensor in self.skeleton.undecided else (dtype.size, 4 * is_widened(dtype))
        return (size, wide) if buffer.is_queue else (0, max(size, wide))

    def buffer_bytes(self, buffer: Buffer, row: Row, grid: Grid, own: Fields) -> int:
        """What the kernel gives one copy of it."""
        if buffer.role in ("fetch", "store"):
            return FETCH_BYTES
        times = own[buffer.times] if buffer.times else 1
        lengths = {ELEMENT: grid.tile_length, ROW: grid.tile_rows * times, COLUMN: grid.pitch, ONCE: or_one(times)}
        size = 4
        if buffer.tensor:
            dtype = self.plan.op.dtypes(row)[buffer.tensor]
            plain = 0 if buffer.role == "wide" else dtype.size
            size = 4 if is_widened(dtype) and not buffer.is_queue else plain
        return round_up(lengths[buffer.per], REPEAT_LENGTH) * size

    def field_names(self) -> list[str]:
        plan = self.skeleton
        names = [plan.field(span.tensor, what) for span in plan.widths for what in ("columns", "pitch")]
        for name, tensor in plan.tensors.items():
            own = ["length"] * (plan.operands[name].kind in (KEPT, IN_GM)) + ["has"] * tensor.optional
            names += [plan.field(name, what) for what in (["count", "lengths"] if tensor.is_list else own)]
        return [*GRID_FIELDS.values(), TERMS, *names, *plan.named_buffers, *(["workPitch"] if plan.widths else [])]

    def fields(self, case: Case, tiling: SkeletonTiling) -> Fields:
        grid = {GRID_FIELDS[name]: value for name, value in dataclasses.asdict(tiling.cut).items()}
        terms = tiling.cut.rows if self.skeleton.pattern.results == COLUMN_VALUES else tiling.cut.columns
        return {**grid, TERMS: float(terms), **tiling.own}

    def broken_invariants(self, case: Case, reference: SkeletonTiling, actual: Fields) -> Iterator[str]:
        plan, wanted, cores = self.skeleton, reference.cut, actual[BLOCK_DIM]
        grid = Grid(**{name: actual[path] for name, path in GRID_FIELDS.items()})
        if min(cores, grid.core_tiles, grid.tile_rows, grid.tile_columns, grid.pitch, grid.buffers) < 1:
            yield "the block dim, a core's share, a tile's sizes and a queue's buffers must be at least 1"
            return
        down, across = ceil_div(wanted.rows, grid.tile_rows), ceil_div(wanted.columns, grid.tile_columns)
        tiles, parts = (across, down) if plan.pattern.results == COLUMN_VALUES else (down, across)
        covered = (grid.batches, grid.rows, grid.columns, grid.tiles, grid.parts)
        if covered != (wanted.batches, wanted.rows, wanted.columns, wanted.batches * tiles, or_one(parts)):
            yield "the tiles do not cover each element once"
        if cores * grid.core_tiles < grid.tiles:
            yield f"the cores cover {cores * grid.core_tiles} of {grid.tiles} tiles"
        if (cores - 1) * grid.core_tiles >= or_one(grid.tiles):
            yield f"core {cores - 1} is launched but has no work"
        yield from check_cores(cores, case.chip)
        dtypes = self.plan.op.dtypes(case.row)
        if grid.pitch < min(grid.tile_columns, grid.columns) or grid.tile_length < grid.tile_rows * grid.pitch:
            yield "a tile's rows overlap in UB, or overrun their buffer"
        if any(grid.pitch * min(dtypes[name].size, 4) % BLOCK_BYTES for name in plan.aligned):
            yield "a row does not start on a block in UB"
        if grid.tile_rows > wanted.max_tile_rows:
            yield "a tile has more rows than one call can take"
        copies = (
            self.buffer_bytes(b, case.row, grid, actual) * (grid.buffers if b.is_queue else 1) for b in plan.buffers
        )
        yield from check_ub(sum(copies) + 4 * grid.scratch_length, case.chip)
