"""Explains one stage of a strided kernel: its dims, its operands, its calls and its buffers."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from opgen.base.signature import format_shape
from opgen.hardware import DType
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Block, Launch, Line, Region, Table
from opgen.schedules.strided.kernel_code import StageWriter
from opgen.schedules.strided.passage import ABSENT, COUNT, DIRECT, GATHER, LOOKUP, TRANSPOSE
from opgen.schedules.strided.plan import BY_ROWS, PlannedStage, StridedPlan
from opgen.schedules.strided.space import TILE_DIMS
from opgen.schedules.strided.tiled import GAP_BYTES, Tiled, own_bytes
from opgen.schedules.strided.walk import StageWalk
from opgen.schedules.tiler import Tiling
from opgen.stages.strided import Operand
from opgen.vector.buffers import Buffer
from opgen.vector.steps import NUMBER, REDUCE, SCAN, SPREAD
from opgen.vector.variants import Variant

_APIS = {GATHER: "Gather", LOOKUP: "Gather", TRANSPOSE: "TransDataTo5HD", COUNT: "Adds"}
_INPUTS, _OUTPUTS = "inputs", "outputs"  # as Compute calls the buffers of the two queues


@dataclass(frozen=True, eq=False, kw_only=True)
class StageLaunch(Launch):
    """The tiles of the stage's operands take the place of the tensors."""

    planned: PlannedStage
    operand_dtypes: Mapping[str, DType]
    tiles: tuple[str, ...]  # of the operands that the call has

    @functools.cached_property
    def dtypes(self) -> dict[str, DType]:
        return dict(self.operand_dtypes)

    @property
    def variant(self) -> Variant:
        return self.planned.variants.get(self.case.row, Variant(None))

    @property
    def buffers(self) -> list[Buffer]:
        return [buffer for buffer in self.planned.buffers if buffer.serves(self.variant)]

    @property
    def accesses(self) -> list[Access]:
        return list(map(Access, self.tiles))

    def computes(self, name: str) -> bool:
        stage = self.planned.stage
        return name in stage.held if self.planned.role else all(name not in each.held for each in stage.sources)

    def queue_view(self, access: Access) -> str:
        return self.names.access(access)


def explain_stage(
    whole: Launch, strided: StridedPlan, planned: PlannedStage, tiling: Tiling, cut: Tiled
) -> tuple[Launch, Account]:
    """Of a stage that has something to do, or of one of its sides."""
    placed = zip(planned.stage.operands, cut.operands, strict=False)
    tiles = tuple(tile for operand, own in placed if own.passage != ABSENT for tile in operand.tiles)
    dtypes = strided.dtypes[whole.case.row]
    launch = StageLaunch(
        whole.plan, whole.names, whole.case, whole.language, planned=planned, operand_dtypes=dtypes, tiles=tiles
    )
    teller, routine = _Teller(launch, StageWalk(launch, tiling, planned, cut)), launch.variant.routine
    return launch, Account(
        teller.walk,
        "",
        list(teller.reasons()),
        cut.tile.tile_length,
        cut.tile.result_length,
        cut.buffers,
        planned.weight,
        tensors=list(teller.tables()),
        before=list(teller.arrivals()),
        after=list(teller.departures()),
        regions=list(teller.regions()),
        figures=teller.figures(),
        writer=StageWriter(routine, strided, planned, whole.names) if routine else None,
        only_moves=routine is None,
    )


class _Teller:
    def __init__(self, launch: StageLaunch, walk: StageWalk) -> None:
        self._launch, self._say, self.walk, self._cut = launch, launch.wording("strided"), walk, walk.cut
        self._planned, self._stage = launch.planned, launch.planned.stage
        self._placed = dict(zip(self._stage.operands, walk.cut.operands, strict=False))
        self._in_space = dict(zip(self._stage.operands, walk.cut.space.operands, strict=False))
        self._shown = walk.shown[::-1]

    def reasons(self) -> Iterator[str]:
        say, cut = self._say, self._cut
        yield say("tile-shape", tile=format_shape(self.walk.extents[::-1]), tiles=say.count(self.walk.tiles, "tile"))
        if cut.tile.pitch > cut.extents[0] and cut.extents[1] * cut.extents[2] > 1:
            yield say("padded", columns=cut.extents[0], pitch=cut.tile.pitch)
        if cut.space.scans:
            return
        if cut.space.reduces:
            yield say("by-rows" if cut.space.dims[0].reduced else "by-columns", terms=cut.space.count(True))
        if cut.members > 1:
            yield say("shared", members=cut.members)
        if cut.parts > cut.members:
            yield say(
                "passes" if self._planned.passes > 1 else "one-pass", parts=cut.parts, passes=self._planned.passes
            )
        if cut.buffers == 1 and cut.space.reduces:
            yield say("single")

    def tables(self) -> Iterator[Block]:
        say, cut, rows = self._say, self._cut, []
        for k, size, extent in zip(self._shown, self.walk.dims[::-1], self.walk.extents[::-1], strict=True):
            role = say(f"dim-{min(k, TILE_DIMS)}")
            role = say("scanned" if cut.space.scans else "reduced", dim=role) if cut.space.dims[k].reduced else role
            numbers = (size, extent, cut.tiles_along(k), size - (cut.tiles_along(k) - 1) * extent)
            rows.append([role, *(f"{n:,}" for n in numbers)])
        yield say("dims", dims=format_shape(self.walk.dims[::-1]))
        yield Table(say.head("dim", "size", "in-a-tile", "tiles-along", "last-tile"), rows, (1, 2, 3, 4))
        rows = [row for operand in self._stage.operands for row in self._rows(operand)]
        yield Table(say.head("operand", "tensor", "offset", "strides", "route"), rows, (2,), (0, 1, 3))
        for operand in self._stage.inputs:
            if operand.path.index and self._placed[operand].passage != ABSENT:
                access, names = self._in_space[operand].access, {"name": operand.name, "ids": operand.path.index.tensor}
                yield say("indexed", **names, stride=access.axis_stride, length=access.axis_length)

    def _rows(self, operand: Operand) -> Iterator[list[str]]:
        say, access, path = self._say, self._in_space[operand].access, operand.path
        if self._placed[operand].passage == ABSENT:
            yield [operand.name, path.tensor, "", "", say("route-absent")]
            return
        strides = format_shape(self._strides(operand))
        yield [operand.name, path.tensor or "arange", f"{access.offset:,}", strides, say.joined(self._route(operand))]
        if path.index:
            strides = format_shape(self._strides(operand, of_indices=True))
            yield ["", path.index.tensor or "arange", f"{access.index_offset:,}", strides, say("route-indices")]

    def _strides(self, operand: Operand, of_indices: bool = False) -> list[int]:
        number = self._stage.operands.index(operand)
        factors = (self._cut.space.dims[k].strides[number] for k in self._shown)
        return [factor.index_stride if of_indices else factor.stride for factor in factors]

    def _route(self, operand: Operand) -> Iterator[str]:
        say, placed, is_input = self._say, self._placed[operand], operand in self._stage.inputs
        yield say(f"route-{placed.passage}" if is_input else f"route-out-{placed.passage}")
        if len(operand.nodes) > 1:
            yield say("route-pieces", n=len(operand.nodes), stride=self._in_space[operand].access.piece_stride)
        notes = {"route-result": operand.is_result, "route-repeats": is_input and self._repeats(operand)}
        notes |= {"route-reused": placed.reused, "route-streamed": placed.streamed}
        yield from (say(key) for key, holds in notes.items() if holds)

    def _repeats(self, operand: Operand) -> bool:
        number, dims = self._stage.operands.index(operand), self._cut.space.dims
        wide = (dim for dim, extent in zip(dims, self._cut.extents, strict=False) if extent > 1)
        lacks = (not dim.changes(number) and not (operand.is_result and dim.reduced) for dim in wide)
        return any(lacks) and self._placed[operand].passage != LOOKUP

    # Calls and buffers

    def _views(self, operand: Operand) -> tuple[str, ...]:
        return tuple(self._launch.queue_view(Access(tile)) for tile in operand.tiles)

    def _member(self, operand: Operand) -> str:
        is_input = operand in self._stage.inputs
        if self._planned.role and not self._planned.variants:
            return "in_"
        if self._planned.variants:
            return self._launch.queue_view(Access(operand.name)) + ("In_" if is_input else "Out_")
        return f"in_[{self._stage.inputs.index(operand)}]" if is_input else "out_"

    def _converts(self, operand: Operand) -> bool:
        return self._in_space[operand].value_size != self._in_space[operand].size

    def arrivals(self) -> Iterator[Line]:
        say = self._say
        for operand in self._stage.inputs:
            if (placed := self._placed[operand]).own_length and placed.passage != ABSENT:
                steps = {placed.passage: placed.passage != DIRECT, "widen": self._converts(operand)}
                steps |= {"repeat": self._repeats(operand)}
                done = [say(f"step-{step}") for step, holds in steps.items() if holds] or [say("step-keep")]
                caption = say("doing", name=operand.name, steps=say.listed(done))
                take = "TakeRows" if BY_ROWS in self._planned.uses[operand.name] else "Take"
                code, api = f"{self._member(operand)}.{take}(inputs, tile);", _APIS.get(placed.passage, "Cast")
                yield Line(code, "arrange", operand.name, caption, api, (_INPUTS,), self._views(operand))
        if not self._planned.computes:
            (output,) = self._stage.outputs
            for target, operand in zip(self._views(output), self._stage.inputs, strict=True):
                (source,), caption = self._views(operand), say("step-copy", name=operand.name)
                code = f"CopyBits({target}, {source}, tile.count);"
                yield Line(code, "copy", operand.name, caption, "Or", (source,), (target,))

    def departures(self) -> Iterator[Line]:
        say, passes = self._say, self._planned.passes
        for operand in self._stage.outputs:
            steps = {"narrow": self._converts(operand), "weave": self._placed[operand].passage == GATHER}
            if self._placed[operand].passage != ABSENT and (done := [say(f"step-{s}") for s in steps if steps[s]]):
                code, api = f"{self._member(operand)}.Put(outputs, tile);", "Gather" if steps["weave"] else "Cast"
                caption, after = say("doing", name=operand.name, steps=say.listed(done)), passes - 1
                yield Line(code, "collect", operand.name, caption, api, self._views(operand), (_OUTPUTS,), after)

    def regions(self) -> Iterator[Region]:
        """Those of `stage_walk.h`, and then the operands' own."""
        say, cut, stage = self._say, self._cut, self._stage
        lent: dict[str, tuple[str, ...]] = {}
        for operand in (each for each in stage.outputs if each.name in self._planned.borrowed and self._converts(each)):
            lent[self._planned.borrowed[operand.name]] = self._views(operand)
        for role, view, operands, size in (
            ("input", _INPUTS, stage.inputs, cut.input_bytes),
            ("output", _OUTPUTS, stage.outputs, cut.output_bytes),
        ):
            moved = [each for each in operands if self._placed[each].copied_length]
            direct = [each for each in moved if not self._placed[each].own_length and not self._converts(each)]
            views = (view, *(own for each in direct for own in (*self._views(each), *lent.get(each.name, ()))))
            holds = say(f"role-{role}", names=say.listed(each.name for each in moved)) if moved else say("role-nothing")
            yield Region(f"{view[:-4]}Queue_", role, holds, size, cut.buffers, views)
        users = (*_APIS.values(), REDUCE, SCAN, SPREAD, NUMBER)
        yield Region("scratch_", "scratch", say("role-scratch"), cut.scratch_bytes, used_by=users)
        yield Region("gap_", "scratch", say("role-gap"), GAP_BYTES)
        sizes = [
            own_bytes(placed.table_length, placed.own_length, operand.value_size)
            for placed, operand in zip(cut.operands, cut.space.operands, strict=True)
        ]
        of_indices = iter(sizes[len(self._placed) :])
        for (operand, placed), size in zip(self._placed.items(), sizes, strict=False):
            size += next(of_indices) if placed.passage == LOOKUP else 0
            role = "-".join(["table"] * bool(placed.table_length) + ["tile"] * bool(placed.own_length)) or "tile"
            views, lasting = (*self._views(operand), *lent.get(operand.name, ())), placed.reused or "table" in role
            yield Region(
                self._member(operand), role, say(f"role-{role}", names=operand.name), size, 1, views, (), lasting
            )

    def figures(self) -> dict[str, object]:
        cut, walk = self._cut, self.walk
        return {
            "cores": cut.cores,
            "dims": list(walk.dims[::-1]),
            "box": list(walk.extents[::-1]),
            "reduced": [cut.space.dims[k].reduced for k in self._shown],
            "tiles": walk.tiles,
            "groups": cut.groups,
            "parts": cut.parts,
            "members": cut.members,
            "passes": cut.passes,
            "buffers": cut.buffers,
            "tile_length": cut.tile.tile_length,
            "result_length": cut.tile.result_length,
            "operands": list(map(self._operand_figures, self._stage.operands)),
        }

    def _operand_figures(self, operand: Operand) -> dict[str, object]:
        access, path = self._in_space[operand].access, operand.path
        found: dict[str, object] = {"name": operand.name, "tensor": path.tensor or None}
        found |= {"output": operand not in self._stage.inputs, "route": self._placed[operand].passage}
        found |= {"offset": access.offset, "strides": self._strides(operand)}
        found |= {"pieces": len(operand.nodes), "piece_stride": access.piece_stride}
        if path.index:
            found["indices"] = {
                "tensor": path.index.tensor or None,
                "offset": access.index_offset,
                "strides": self._strides(operand, of_indices=True),
                "axis_length": access.axis_length,
                "axis_stride": access.axis_stride,
            }
        return found
