"""What the templates are given, as `foreach`, about a formula on lists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from opgen.emit.names import Names
from opgen.emit.routine import uses_results
from opgen.schedules.limits import ALIGN_LENGTH
from opgen.vector.plan import Plan


class ForeachContext(NamedTuple):
    shared: Sequence[str]  # the ids of the inputs that are no lists
    results: Sequence[str]  # and of the outputs whose members have one element
    reduces: bool
    passes: int
    needs_elements: bool
    indexes: bool
    integers: bool
    uses_results: bool
    result_bytes: int
    align_length: int

    @property
    def host_headers(self) -> list[str]:
        return ["op_foreach.h", *["foreach_cut.h"] * self.reduces]

    @property
    def kernel_headers(self) -> list[str]:
        return ["box_reducer.h", "foreach_walk.h"] * self.reduces + ["scalar_input.h"] * bool(self.shared)


def foreach_context(plan: Plan, names: Names) -> ForeachContext | None:
    if (foreach := plan.foreach) is None:
        return None
    return ForeachContext(
        [names.tensors[name] for name in foreach.shared],
        [names.tensors[name] for name in foreach.results],
        foreach.reduces,
        foreach.passes,
        foreach.needs_elements,
        foreach.indexes,
        plan.folds_integers,
        uses_results(plan),
        plan.ub_bytes_per_result,
        ALIGN_LENGTH,
    )
