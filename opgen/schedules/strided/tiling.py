"""The reference of a strided kernel's tiling function, and of `stage_plan.h`."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.base.division import round_up
from opgen.base.errors import RefusalError
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.hardware.dtypes import FLOAT32
from opgen.ir.formula.rounding import round_to
from opgen.ir.formula.views import Argument
from opgen.ir.inference.formula_shapes import FormulaCall
from opgen.schedules.flat.tiling import MAX_LENGTH
from opgen.schedules.strided.access import Access
from opgen.schedules.strided.cut import Cut, cut_stage
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.invariants import broken_invariants
from opgen.schedules.strided.passage import PASSAGES, Placed
from opgen.schedules.strided.plan import PlannedStage, StridedPlan
from opgen.schedules.strided.space import TILE_DIMS, Space, SpaceOperand
from opgen.schedules.tiler import BATCH_MODE, SCHEDULE_MODE, WORKSPACE, Fields, Tiler, Tiling
from opgen.stages.access import Path, ReducedAxes, Steps
from opgen.stages.guards import Guard

_WORKSPACE_ALIGN = 512
_STAGE_FIELDS = """dims groups parts slots extents rank reducedDims cores members passes buffers pitch tileLength
    resultLength inputBytes outputBytes scratchBytes reducedCount order""".split()  # noqa: SIM905
_OPERAND_FIELDS = """offset strides pieceStride ubStrides start copiedLength ownLength tableLength passage spans runDims
    burstDim firstPass isResult inBlocks reused streamed""".split()  # noqa: SIM905
_INDEX_FIELDS = (*(f"own.{member}" for member in _OPERAND_FIELDS), "axisLength", "axisStride")


@dataclass(frozen=True)
class StridedTiling(Tiling):
    cuts: Sequence[Cut | None]  # by stage; None where the call gives it nothing to do
    waits: bool  # some stage waits for another

    @property
    def syncs(self) -> bool:
        return any(cut and cut.members > 1 for cut in self.cuts) or (self.waits and self.block_dim > 1)


class _Launch:
    """Works out the accesses of one call."""

    def __init__(self, strided: StridedPlan, case: Case) -> None:
        op = strided.plan.op
        self._case, self._dtypes = case, strided.dtypes[case.row]
        self._call = FormulaCall(op, case.shapes, case.attrs, case.values, case.counts)
        self._call.check_tiling(case.outputs)
        self.workspace_bytes = 0
        self._tensors = {name: Access.of(shape) for name, shape in {**case.shapes, **self._call.outputs()}.items()}
        for name, (node, guard) in strided.stored.items():
            if self._holds(guard):
                shape, size = self._call.shape(node), self._dtypes[name].size
                self._tensors[name] = Access.of(shape, self._reserve(math.prod(shape) * size) // size)

    def cut(self, planned: PlannedStage) -> Cut | None:
        stage = planned.stage
        if not self._holds(stage.guard):
            return None
        operands = []
        for operand in stage.operands:
            dtype, uses = self._dtypes[operand.tiles[0]], planned.uses[operand.name]
            value_size = 4 if planned.variants and dtype.kind == "float" else dtype.size
            access = self._access(operand.path) if self._holds(operand.guard) else Access()
            is_output, index = operand not in stage.inputs, operand.path.index
            index_size = self._dtypes[index.tensor].size if index and index.tensor else 4 if index else 0
            operands.append(
                SpaceOperand(access, dtype.size, value_size, uses, len(operand.nodes), is_output, index_size)
            )
        space = Space(operands, self._positions(planned))
        if not space.dims:
            return None
        if planned.numbers and space.count(True) >= 2**31:
            raise RefusalError("there are more elements along the axes than an int32 index can count")
        cut = cut_stage(space, planned.needs(self._case.row), self._case.chip)
        if not cut.fits:
            raise RefusalError("no tile of these shapes fits UB")
        cut.slots = self._reserve(2 * cut.cores * cut.tile.result_length * 4) // 4 if cut.members > 1 else 0
        return cut

    def _positions(self, planned: PlannedStage) -> Access | None:
        stage, call = planned.stage, self._call
        if stage.reduced is None or not self._holds(stage.reduces_if):
            return stage.reduced and Access()
        node, _, steps = stage.reduced
        return self._after(Access.positions(call.shape(stage.graph.nodes[node].args[0]), call.reduced(node)), steps)

    def _holds(self, guard: Guard) -> bool:
        def answer(subject: int | str) -> bool:
            return self._call.has(subject) if isinstance(subject, str) else self._call.holds(subject)

        return any(all(answer(subject) == wanted for subject, wanted in way) for way in guard)

    def _reserve(self, size: int) -> int:
        start = self.workspace_bytes
        self.workspace_bytes += round_up(size, _WORKSPACE_ALIGN)
        if self.workspace_bytes >= MAX_LENGTH:
            raise RefusalError("the size of the workspace overflows")
        return start

    def _access(self, path: Path) -> Access:
        if not path.tensor and self._call.shape(path.node)[0] >= 2**31:
            raise RefusalError("an arange counts in int32, so it has fewer than 2^31 elements")
        return self._after(
            self._tensors[path.tensor] if path.tensor else Access.of(self._call.shape(path.node)), path.steps
        )

    def _after(self, access: Access, steps: Steps) -> Access:
        for step in steps:
            indices = [self._access(step.index)] if step.index else []
            access = getattr(access, step.method)(*map(self._argument, step.arguments), *indices)
        return access

    def _argument(self, argument: Argument | ReducedAxes) -> object:
        if isinstance(argument, ReducedAxes):
            return self._call.reduced(argument.node)
        if isinstance(argument, tuple):
            return self._call.numbers(argument)
        return None if argument is None else self._call.number(argument)


class StridedTiler(Tiler[StridedTiling]):
    def __init__(self, strided: StridedPlan, names: Names) -> None:
        super().__init__(strided.plan, names)
        self.strided = strided
        self._fields = [StageFields(strided, planned, names) for planned in strided.stages]

    def tile(self, case: Case) -> StridedTiling:
        launch = _Launch(self.strided, case)
        cuts = [launch.cut(planned) for planned in self.strided.stages]
        cores = max((cut.cores for cut in cuts if cut), default=1)
        return StridedTiling(cores, 0, "strided", launch.workspace_bytes, cuts, self.strided.waits)

    def paths(self, case: Case) -> frozenset[Hashable]:
        """What a launch exercises of the kernel. Raises RefusalError."""
        tiling = self.tile(case)
        return frozenset((number, mark) for number, cut in enumerate(tiling.cuts) for mark in _marks(cut, tiling))

    def field_names(self) -> list[str]:
        members = {"StageTiling": _STAGE_FIELDS, "OperandTiling": _OPERAND_FIELDS, "IndexTiling": _INDEX_FIELDS}
        declared = (field for fields in self._fields for field in fields.declared())
        return [f"{field.id}.{member}" for field in declared for member in members[field.type]]

    def fields(self, case: Case, tiling: StridedTiling) -> Fields:
        found: dict[str, Any] = {}
        for planned, fields, cut in zip(self.strided.stages, self._fields, tiling.cuts, strict=True):
            found |= _stage_fields(planned, fields, cut) if cut else {f"{fields.stage}.cores": 0}
        if self.strided.waits or any(planned.stage.reduced for planned in self.strided.stages):
            found[WORKSPACE] = case.chip.family.system_workspace + tiling.workspace_bytes
            found[SCHEDULE_MODE] = BATCH_MODE if tiling.syncs else 0
        return found

    def broken_invariants(self, case: Case, reference: StridedTiling, actual: Fields) -> Iterator[str]:
        for planned, fields, cut in zip(self.strided.stages, self._fields, reference.cuts, strict=True):
            if cut:
                yield from broken_invariants(planned, fields, cut, case.chip, actual)


def _stage_fields(planned: PlannedStage, fields: StageFields, cut: Cut) -> dict[str, Any]:
    space, tile = cut.space, cut.tile

    def named(prefix: str, members: Sequence[str], *values: Any) -> Mapping[str, Any]:
        return {f"{prefix}.{member}": value for member, value in zip(members, values, strict=True)}

    def strides(number: int, which: int = 1) -> tuple[int, ...]:
        return tuple(dim.strides[number][which] for dim in space.dims)

    sizes, reduced = tuple(dim.size for dim in space.dims), sum(dim.reduced << k for k, dim in enumerate(space.dims))
    found = dict(named(
        fields.stage, _STAGE_FIELDS, sizes, cut.groups, cut.parts, cut.slots, tuple(cut.extents), len(sizes), reduced,
        cut.cores, cut.members, planned.passes, cut.buffers, tile.pitch, tile.tile_length, tile.result_length,
        cut.input_bytes, cut.output_bytes, cut.scratch_bytes, round_to(space.count(True), FLOAT32), tuple(cut.order),
    ))  # fmt: skip
    tiles_of_indices = iter(cut.operands[len(planned.stage.operands) :])
    for number, operand in enumerate(planned.stage.operands):
        access, first_pass = space.operands[number].access, planned.first_passes.get(operand.name, 0)
        values = _operand_fields(access.offset, strides(number), cut.operands[number], first_pass, operand.is_result)
        found |= named(fields.operand(operand), _OPERAND_FIELDS, *values)
        if operand.path.index:
            own = (next(tiles_of_indices), first_pass) if space.operands[number].looks_up else (Placed(), 0)
            values = _operand_fields(access.index_offset, strides(number, 2), *own, False)
            found |= named(fields.indices(operand), _INDEX_FIELDS, *values, access.axis_length, access.axis_stride)
    return found | ({f"{fields.positions}.strides": strides(-1)} if fields.positions else {})


def _operand_fields(offset: int, strides: Sequence[int], placed: Placed, first_pass: int, is_result: bool) -> list[Any]:
    return [
        offset, strides, placed.piece_stride, placed.ub_strides, placed.start, placed.copied_length, placed.own_length,
        placed.table_length, PASSAGES.index(placed.passage), placed.spans, placed.run_dims, placed.burst_dim,
        first_pass, is_result, placed.in_blocks, placed.reused, placed.streamed,
    ]  # fmt: skip


def _marks(cut: Cut | None, tiling: StridedTiling) -> Iterator[Hashable]:
    if cut is None:
        yield "nothing to do"
        return
    dims = cut.space.dims
    layout = tuple((dim.reduced, extent > 1) for dim, extent in zip(dims, cut.extents, strict=False))
    yield layout
    yield "tails", tuple(dims[k].size % cut.extents[k] > 0 for k in range(TILE_DIMS))
    yield "outer dims", len(dims) > TILE_DIMS
    yield "padded", cut.tile.pitch > cut.extents[0], layout[0][0] and layout[1][1]
    yield "work", layout[0][0], min(cut.groups // cut.cores, 3), cut.parts > cut.members, cut.members > 1, cut.buffers
    yield "cores", cut.cores > 1, cut.cores < tiling.block_dim, cut.members > 1
    teams = cut.cores // cut.members
    yield "turns of a team", cut.members > 1 and (cut.groups > teams, cut.groups % teams > 0)
    yield "of nothing", cut.space.count(True) == 0
    for number, placed in enumerate(cut.operands):
        yield number, placed.passage, placed.spans, any(stride < 0 for stride in placed.ub_strides)
        yield number, placed.passage, placed.reused, placed.burst_dim > 0
        yield number, placed.in_blocks, placed.spans, layout if placed.in_blocks else None
