"""What the code, the reference tiling and the explanation of a grid's kernel are made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.base.signature import Row
from opgen.hardware import Family
from opgen.schedules.grid.cut import Budget, Mode, UbBytes, budget_of
from opgen.schedules.grid.operands import ELEMENTS, RESULTS, Placing
from opgen.schedules.grid.runs import Run
from opgen.schedules.limits import BLOCK_BYTES, RESERVED_UB_BYTES
from opgen.vector.buffers import BUFFER_NUM, MAX_QUEUES, WORK_ELEMENT_BYTES
from opgen.vector.form import Pass
from opgen.vector.plan import Plan
from opgen.vector.steps import REDUCED_COUNT, scalars


class Direction(NamedTuple):
    """What sets the two schedules apart."""

    name: str  # the schedule's: `rows` where each row gives a result
    along: str  # the dim of the grid that is reduced
    tile_type: str
    packed_type: str

    @property
    def result(self) -> str:
        """`row` or `column`: what gives one result."""
        return self.name.removesuffix("s")

    @property
    def position(self) -> str:
        return self.along.removesuffix("s")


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
    def keyed_modes(self) -> list[Mode]:
        """Without results, packed rows need no tables, and so no code of their own."""
        return [mode for mode in self.modes if not mode.packed or self.plan.reduces or self.plan.form.results]

    @property
    def tile_type(self) -> str:
        """As the kernel's class spells it."""
        return "TileType" if any(mode.packed for mode in self.keyed_modes) else self.direction.tile_type

    @property
    def stacks(self) -> bool:
        return any(mode.stacks for mode in self.modes)

    @property
    def repeated(self) -> list[str]:
        """The inputs that come through a queue, and are repeated there for each batch of a tile."""
        own = self.placing.of_kind(ELEMENTS, RESULTS) if self.stacks else []
        return [name for name in own if name in self.plan.loaded and not self.placing.operands[name].batched]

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
        return bool(each.reductions) or not self.plan.form.results.issuperset(each.outputs)

    def runs_of_tensors(self) -> dict[str, list[Run]]:
        """Where the spec tells the sizes, the dims that each input and output has."""
        runs = self.placing.runs
        inputs = {name: [run for run in runs if name in run.inputs] for name in self.plan.stage.inputs}
        return inputs | {n: [r for r in runs if not (r.reduced and n in self.plan.reduced)] for n in self.plan.stored}

    def key_of(self, mode: Mode) -> int:
        return self.first_key + (self.keyed_modes.index(mode) if mode in self.keyed_modes else 0)

    @property
    def most_buffers(self) -> int:
        queues = max(sum(buffer.role == role for buffer in self.plan.buffers) for role in ("input", "output"))
        return BUFFER_NUM if queues <= MAX_QUEUES else 1

    def ub_bytes(self, row: Row) -> UbBytes:
        plan, dtypes = self.plan, self.plan.op.dtypes(row)

        def size(*, results: bool, queues: bool) -> int:
            own = (each for each in plan.buffers_for(row) if (each.on_results, each.is_queue) == (results, queues))
            return ceil_div(sum(buffer.bits(dtypes) for buffer in own), 8)

        in_rows = [name for name in plan.moved if name not in plan.form.results or self.direction.along == "rows"]
        return UbBytes(
            size(results=False, queues=True),
            size(results=False, queues=False),
            BUFFER_NUM * size(results=True, queues=True) + size(results=True, queues=False),
            BLOCK_BYTES // min(WORK_ELEMENT_BYTES, *(dtypes[name].size for name in in_rows)),
        )

    def budget(self, row: Row, family: Family, cores: int) -> Budget:
        return budget_of(cores, family.ub_reported_bytes - RESERVED_UB_BYTES, self.ub_bytes(row), self.most_buffers)
