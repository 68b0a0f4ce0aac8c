"""The tiling check for an operator that broadcasts or reduces."""

from __future__ import annotations

from typing import Any

from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.names import camel_case
from opgen.model import Tiling
from opgen.schedules.general.cut import Cut, Placed
from opgen.schedules.general.invariants import broken_invariants
from opgen.schedules.general.space import MAX_DIMS, Space
from opgen.schedules.general.tiling import find_space, tile_space
from opgen.verify.box_cases import BoxCases
from opgen.verify.cases import Case, tiling_cases
from opgen.verify.tilings import BLOCK_DIM, CASES_PER_CHIP, KEY, WORKSPACE, Fields, Result, TilingCheck, split_fields

BROADCAST_CASES_PER_CHIP = 400
REDUCE_CASES_PER_CHIP = 120

_CUT_ARRAYS = ("dims", "extents", "tile_strides", "result_strides", "order")
_CUT_NUMBERS = ("reduced_dims", "groups", "parts", "teams", "team_size", "passes", "buffers", "pitch")
_CUT_FIELDS = (*_CUT_ARRAYS, *_CUT_NUMBERS, "tile_length", "result_length", "scratch_length")
_TENSOR_FIELDS = ("spans", "strides", "route", "run_dims", "burst_dim", "reused")


def _path(struct: str, field: str) -> str:
    camel = camel_case("members" if field == "team_size" else field)
    return f"{struct}.{camel[0].lower()}{camel[1:]}"


def _stored(value: Any) -> Any:
    return (*value, *[0] * MAX_DIMS)[:MAX_DIMS] if isinstance(value, list | tuple) else int(value)


class BoxTilingCheck(TilingCheck):
    @property
    def _reduces(self) -> bool:
        return self._plan.schedule is not None and self._plan.schedule.reduces

    @property
    def _boxed(self) -> bool:
        return self._plan.schedule is not None and bool(self._plan.schedule.needs_boxes)

    def _fields(self, names: Names) -> list[str]:
        splits = self._plan.schedule is not None and bool(self._plan.schedule.splits)
        self._tensor_fields = _TENSOR_FIELDS + ("outer_dims", "piece_stride") * splits
        self._structs = [names.tensors[name] for name in self._plan.loaded + self._plan.stored]
        own = [_path("boxes", field) for field in (*_CUT_FIELDS, "rank", "reduced_count")]
        return super()._fields(names) + own + [_path(s, field) for s in self._structs for field in self._tensor_fields]

    def choose_cases(self, chip: Chip) -> list[Case]:
        """The cases of the plain schedule bring the bad dtypes and attributes along."""
        plain = list(tiling_cases(self._plan, chip, 0 if self._boxed else CASES_PER_CHIP // 4))
        count = REDUCE_CASES_PER_CHIP if self._reduces else BROADCAST_CASES_PER_CHIP
        return [*BoxCases(self._plan).for_tiling(chip, count), *plain]

    def _space(self, case: Case) -> Space:
        return find_space(self._plan, case)

    def _reference(self, case: Case) -> Fields:
        tiling = tile_space(self._plan, case.row, case.chip, self._space(case))
        cut, system = tiling.cut, case.chip.family.system_workspace * self._reduces
        fields = {BLOCK_DIM: tiling.block_dim, KEY: tiling.key, "tileLength": cut.tile_length}
        fields |= split_fields(tiling.flat) if tiling.flat else {} if self._boxed else {"coreLength": 0}
        fields |= {_path("boxes", field): _stored(getattr(cut, field)) for field in _CUT_FIELDS}
        for struct, placed in zip(self._structs, cut.tensors, strict=True):
            fields |= {_path(struct, field): _stored(getattr(placed, field)) for field in self._tensor_fields}
        return {
            **fields,
            "boxes.rank": len(cut.dims),
            "boxes.reducedCount": float(tiling.space.count(cut.reduced_dims)),
            WORKSPACE: system + tiling.workspace_bytes,
        }

    def _compare(self, case: Case, tiling: Tiling, wanted: Fields) -> Result:
        """A kernel that has no part of its own in the workspace may go by what the platform reports."""
        family = case.chip.family
        if wanted[WORKSPACE] == family.system_workspace and tiling.workspace_bytes == family.reported_workspace:
            tiling = tiling._replace(workspace_bytes=family.system_workspace) if self._reduces else tiling
        return super()._compare(case, tiling, wanted)

    def _invariants(self, case: Case, actual: Fields, wanted: Fields) -> list[str]:
        if not self._boxed and actual[KEY] == wanted[KEY] == 0:
            return super()._invariants(case, actual, wanted)

        def read(struct: str, fields: tuple[str, ...]) -> dict[str, Any]:
            values = {field: actual[_path(struct, field)] for field in fields}
            return {field: v[: actual["boxes.rank"]] if isinstance(v, tuple) else v for field, v in values.items()}

        cut = Cut(**read("boxes", _CUT_FIELDS), by_rows=self._reduces and actual[KEY] == 0)
        cut.tensors = [Placed(**read(struct, self._tensor_fields)) for struct in self._structs]
        element_bytes = self._plan.ub_bytes_per_element(case.row)
        broken = broken_invariants(cut, self._space(case), case.chip, actual[BLOCK_DIM], element_bytes)
        if actual["tileLength"] < cut.tile_length:
            broken.append("the queues' buffers are shorter than a tile")
        slots = 2 * actual[BLOCK_DIM] * cut.result_length * 4
        if cut.team_size > 1 and actual[WORKSPACE] < case.chip.family.system_workspace + slots:
            broken.append("the workspace is too small for the totals that the cores share")
        return broken
