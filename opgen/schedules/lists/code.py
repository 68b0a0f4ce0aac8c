"""What a formula on lists adds to an operator's sources."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from opgen.emit.code import Code
from opgen.emit.names import Names
from opgen.schedules.general.code import reducer_headers, scalar_headers
from opgen.schedules.lists.plan import Foreach
from opgen.vector.plan import Plan


@dataclass(frozen=True, kw_only=True)
class ListCode(Code):
    shared: Sequence[str]  # the ids of the inputs that are no lists
    results: Sequence[str]  # and of the outputs whose members have one element
    updated: Sequence[str]  # and of those that overwrite shared inputs
    reads_lists: bool
    passes: int
    needs_elements: bool


def list_code(plan: Plan, foreach: Foreach, names: Names) -> ListCode:
    headers = [*reducer_headers(plan), "foreach_walk.h"] if plan.reduces else []
    headers += ["scalar_input.h", *scalar_headers(plan, foreach.shared)] if foreach.shared else []
    return ListCode(
        shapes=[*plan.op.lists, *foreach.shared, *plan.stored],
        host_headers=["foreach_cut.h", "list_counts.h"] if plan.reduces else ["list_counts.h"],
        kernel_headers=headers,
        tiling_headers=["foreach.h"],
        namespaces=["box_reducer"] if plan.reduces else [],
        result_length="RESULT_LENGTH",
        syncs=plan.reduces or bool(foreach.updated),
        shared=[names.tensors[name] for name in foreach.shared],
        results=[names.tensors[name] for name in foreach.results],
        updated=[names.tensors[name] for name in foreach.updated],
        reads_lists=plan.loaded != foreach.shared,
        passes=foreach.passes,
        needs_elements=foreach.needs_elements,
    )
