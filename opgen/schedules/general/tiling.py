"""The Python reference of tiling for an operator that broadcasts or reduces."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.base.errors import RefusalError
from opgen.base.signature import Row
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.inference.arguments import reduced_axes
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.names import camel_case
from opgen.schedules.flat.tiling import SPLIT_FIELDS, Split, check_split, split, split_fields
from opgen.schedules.general.cut import Budget, Cut, Placed, cut_broadcast, cut_flat
from opgen.schedules.general.invariants import check_cut
from opgen.schedules.general.reduce import Needs, cut_reduction
from opgen.schedules.general.space import MAX_DIMS, Space, line_up
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.tiler import BLOCK_DIM, KEY, WORKSPACE, Fields, Tiler, Tiling, check_shared_totals
from opgen.schedules.weight import weight_of
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan

_CUT_ARRAYS = ("dims", "extents", "tile_strides", "result_strides", "order")
_CUT_NUMBERS = ("reduced_dims", "groups", "parts", "parallel_groups", "members", "passes", "buffers", "pitch")
_CUT_FIELDS = (*_CUT_ARRAYS, *_CUT_NUMBERS, "tile_length", "result_length", "scratch_length")
_TENSOR_FIELDS = ("spans", "strides", "route", "run_dims", "burst_dim", "reused")
_PIECE_FIELDS = ("outer_dims", "piece_stride")


@dataclass(frozen=True)
class BoxTiling(Tiling):
    space: Space
    cut: Cut
    flat: Split | None  # in the flat mode


class BoxTiler(Tiler[BoxTiling]):
    def __init__(self, plan: Plan, names: Names) -> None:
        super().__init__(plan, names)
        own = _TENSOR_FIELDS + _PIECE_FIELDS if plan.stage.splits else _TENSOR_FIELDS
        self._cut_paths = _paths("boxes", _CUT_FIELDS)
        self._tensor_paths = [_paths(names.tensors[name], own) for name in plan.moved]

    @property
    def modes(self) -> Mapping[int, str]:
        return dict(enumerate(_modes(self.plan.stage)))

    def tile(self, case: Case) -> BoxTiling:
        return tile_space(self.plan, case.row, case.chip, find_space(self.plan, case))

    def field_names(self) -> list[str]:
        own = [path for paths in (self._cut_paths, *self._tensor_paths) for path in paths.values()]
        return [*SPLIT_FIELDS, "boxes.rank", "boxes.reducedCount", *own]

    def fields(self, case: Case, tiling: BoxTiling) -> Fields:
        cut = tiling.cut
        fields: dict[str, Any] = {"tileLength": cut.tile_length}
        if not self.plan.stage.along_axes:
            fields |= split_fields(tiling.flat) if tiling.flat else {"coreLength": 0}
        for record, paths in zip((cut, *cut.tensors), (self._cut_paths, *self._tensor_paths), strict=True):
            fields |= {path: _stored(getattr(record, name)) for name, path in paths.items()}
        return {
            **fields,
            "boxes.rank": len(cut.dims),
            "boxes.reducedCount": float(tiling.space.count(cut.reduced_dims)),
            WORKSPACE: case.chip.family.system_workspace + tiling.workspace_bytes if self.plan.reduces else 0,
        }

    def broken_invariants(self, case: Case, reference: BoxTiling, actual: Fields) -> Iterator[str]:
        if reference.flat and actual[KEY] == reference.key:
            yield from check_split(self.plan, case, reference.flat.total_length, actual)
            return
        tensors = [Placed(**_read(actual, paths)) for paths in self._tensor_paths]
        cut = Cut(**_read(actual, self._cut_paths), tensors=tensors, by_rows=self.plan.reduces and actual[KEY] == 0)
        element_bytes = self.plan.ub_bytes_per_element(case.row)
        yield from check_cut(cut, reference.space, case.chip, actual[BLOCK_DIM], element_bytes)
        if actual["tileLength"] < cut.tile_length:
            yield "the queues' buffers are shorter than a tile"
        yield from check_shared_totals(actual, cut.workspace_bytes, case.chip)


def _modes(stage: Stage) -> tuple[str, ...]:
    if stage.reduces:
        return ("box-rows", "box-columns")
    return ("pieces",) if stage.splits else ("flat", "broadcast")


def _paths(struct: str, names: Sequence[str]) -> dict[str, str]:
    """Where the tiling struct has these attributes of a Cut or a Placed."""
    return {name: f"{struct}.{name[0]}{camel_case(name)[1:]}" for name in names}


def _stored(value: int | Sequence[int]) -> int | tuple[int, ...]:
    return int(value) if isinstance(value, int) else (*value, *[0] * MAX_DIMS)[:MAX_DIMS]


def _read(actual: Fields, paths: Mapping[str, str]) -> dict[str, Any]:
    values, rank = {name: actual[path] for name, path in paths.items()}, actual["boxes.rank"]
    return {name: value[:rank] if isinstance(value, tuple) else value for name, value in values.items()}


def find_space(plan: Plan, case: Case) -> Space:
    """Raises RefusalError where tiling must refuse the inputs."""
    op = plan.op
    shapes = {**case.shapes, **infer_shapes(op, case.shapes, case.attrs, case.values)}
    axes_for = functools.partial(
        reduced_axes, op, plan.stage.axes, attrs=case.attrs, values=case.values_of(op.constants)
    )
    return line_up(plan.stage, shapes, op.dtypes(case.row), plan.loaded, case.attrs, axes_for)


def tile_space(plan: Plan, row: Row, chip: Chip, space: Space) -> BoxTiling:
    """Raises RefusalError where no box fits UB."""
    stage, weight = plan.stage, weight_of(plan.op)
    if not stage.reduces and space.flat:
        flat = split(plan, row, chip, space.dims[0], weight)
        return BoxTiling(flat.block_dim, 0, "flat", 0, space, cut_flat(space), flat)
    if not chip.family.pads:
        raise RefusalError(f"{chip.family.name} takes only equal shapes and scalars")
    cores = min(chip.cores, max(weight * space.work(space.all) // MIN_CORE_LENGTH, 1))
    budget = Budget(cores, chip.family.ub_reported_bytes - RESERVED_UB_BYTES, plan.ub_bytes_per_element(row))
    if stage.reduces:
        cut = cut_reduction(space, budget, Needs(stage.passes, plan.totals, plan.ub_bytes_per_result, stage.indexes))
    else:
        cut = cut_broadcast(space, budget)
    if cut is None:
        raise RefusalError("no box fits UB")
    key = 0 if cut.by_rows or (stage.splits and not stage.reduces) else 1
    return BoxTiling(cut.parallel_groups * cut.members, key, _modes(stage)[key], cut.workspace_bytes, space, cut, None)
