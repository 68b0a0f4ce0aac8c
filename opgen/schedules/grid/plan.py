"""What the code, the reference tiling and the explanation of a grid's kernel are made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.base.signature import Row
from opgen.hardware import Family
from opgen.schedules.grid.cut import Budget, Mode, UbBytes
from opgen.schedules.grid.operands import Placing
from opgen.schedules.grid.runs import Run
from opgen.schedules.limits import RESERVED_UB_BYTES
from opgen.vector.buffers import BUFFER_NUM, MAX_QUEUES
from opgen.vector.form import Pass
from opgen.vector.plan import Plan
from opgen.vector.steps import ELEMENTS, POSITIONS, REDUCED_COUNT, RESULTS, calls, scalars


class Direction(NamedTuple):
    """What sets the two schedules apart."""

    name: str  # the schedule's: `rows` where each row gives a result
    along: str  # the dim of the grid that is reduced
    tile_type: str
    packed_type: str

    def word(self, extent: str) -> str:
        """`Row` or `Column`: what the results or the positions of a tile are."""
        return (self.name if extent == RESULTS else self.along).title().removesuffix("s")


@dataclass(frozen=True, eq=False)
class GridPlan:
    plan: Plan
    direction: Direction
    placing: Placing
    modes: Sequence[Mode] = ()  # in the order of their keys
    first_key: int = 0

    @property
    def tried_modes(self) -> list[Mode]:
        """In the order in which tiling tries them."""
        return sorted(self.modes, key=lambda mode: not mode.packed)

    @property
    def tile_type(self) -> str:
        """As the kernel's class spells it."""
        return "TileType" if any(mode.packed for mode in self.modes) else self.direction.tile_type

    @property
    def least_rank(self) -> int:
        axes = self.plan.stage.axes
        return max(max(axis + 1, -axis) for axis in axes) if isinstance(axes, tuple) else 0

    @property
    def counts_terms(self) -> bool:
        """Whether the formula takes a mean."""
        return any(scalar.node == REDUCED_COUNT for routine in self.plan.routines for scalar in scalars(routine.steps))

    def has_elements(self, each: Pass) -> bool:
        """False for a last pass that only finishes the results."""
        return bool(each.reductions) or any(self.plan.form.extent(name) == ELEMENTS for name in each.outputs)

    def runs_of_tensors(self) -> dict[str, list[Run]]:
        """Where the spec tells the sizes, the dims that each input and output has."""
        runs = self.placing.runs
        inputs = {name: [run for run in runs if name in run.inputs] for name in self.plan.stage.inputs}
        return inputs | {n: [r for r in runs if not (r.reduced and n in self.plan.reduced)] for n in self.plan.stored}

    def key_of(self, mode: Mode) -> int:
        return self.first_key + self.modes.index(mode)

    def ub_bytes(self, row: Row) -> UbBytes:
        dtypes, buffers = self.plan.op.dtypes(row), self.plan.buffers_for(row)

        def size(extent: str, *, queues: bool) -> int:
            return ceil_div(sum(b.bits(dtypes) for b in buffers if (b.extent, b.is_queue) == (extent, queues)), 8)

        results, positions = (BUFFER_NUM * size(e, queues=True) + size(e, queues=False) for e in (RESULTS, POSITIONS))
        in_rows = (ELEMENTS, RESULTS) if self.direction.along == "rows" else (ELEMENTS,)
        narrowest = min([4, *(dtypes[name].size for name in self.plan.moved if self.plan.form.extent(name) in in_rows)])
        return UbBytes(size(ELEMENTS, queues=True), size(ELEMENTS, queues=False), results, positions, narrowest)

    def budget(self, row: Row, family: Family, cores: int) -> Budget:
        plan = self.plan
        queues = max(sum(buffer.role == role for buffer in plan.buffers) for role in ("input", "output"))
        spread = self.spread_extents
        return Budget(
            cores,
            family.ub_reported_bytes - RESERVED_UB_BYTES,
            self.ub_bytes(row),
            BUFFER_NUM if queues <= MAX_QUEUES else 1,
            plan.reduces,
            RESULTS in spread,
            POSITIONS in spread,
        )

    @property
    def spread_extents(self) -> set[str]:
        """What the formula applies to the elements of a tile."""
        own = (call for routine in self.plan.routines for call in calls(routine.steps))
        return {source.extent for call in own if call.dst.extent == ELEMENTS for source in call.sources} - {ELEMENTS}
