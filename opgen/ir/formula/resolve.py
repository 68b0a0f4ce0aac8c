"""Spells out what a formula means for one combination of dtypes, so that each node's kind follows from its operands."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping

from opgen.base.errors import Diagnostic, collecting
from opgen.hardware import DType
from opgen.ir.formula.drafts import Draft, Table
from opgen.ir.formula.exact_integers import keep_integers_exact
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.kinds import find_kinds, kinds_of
from opgen.ir.formula.literals import match_scalars
from opgen.ir.formula.views import HasDtype
from opgen.ir.formula.widths import widen_integers, wrap_bytes

_LOGIC: dict[str, Callable[[Iterable[bool]], bool]] = {"and": all, "or": any, "not": lambda truths: not any(truths)}


def resolve(
    graph: Graph,
    dtypes: Mapping[str, DType],
    columns: Mapping[str, Collection[DType]] | None = None,
    table: Table | None = None,
) -> Graph:
    """Keeps the nodes and their numbers, and may add more. Raises InputError.

    The rows of one kernel share a `table`, so that a scalar has one number in all; `columns` has their dtypes, by name.
    """
    draft = Draft(graph, dtypes, table)
    _settle_dtype_tests(draft)
    keep_integers_exact(draft)
    wrap_bytes(draft)
    widen_integers(draft)
    match_scalars(draft, columns or {name: [dtype] for name, dtype in dtypes.items()})
    return draft.graph


def _settle_dtype_tests(draft: Draft) -> None:
    """Of a choice by dtype, only the side that this row takes is left."""
    truths: dict[int, bool] = {}

    def change(index: int, args: tuple[int, ...]) -> int:
        node = draft.nodes[index]
        if isinstance(node.value, HasDtype):
            truths[index] = draft.dtype(node.value.holder) == node.value.dtype
        elif node.op in _LOGIC and all(arg in truths for arg in node.args):
            truths[index] = _LOGIC[node.op](truths[arg] for arg in node.args)
        elif node.op == "choose" and node.args[0] in truths:
            return args[1 if truths[node.args[0]] else 2]
        return draft.constant(index, truths[index]) if index in truths else draft.with_args(index, args)

    if any(isinstance(node.value, HasDtype) for node in draft.graph.nodes):
        draft.rewrite(change)


def check_types(graph: Graph, rows: Iterable[Mapping[str, DType]], problems: list[Diagnostic]) -> None:
    """Adds what is ill-typed with any of these dtypes."""
    for kinds, dtypes in {tuple(kinds_of(dtypes).items()): dtypes for dtypes in rows}.items():
        found: list[Diagnostic] = []
        if all(kind != "other" for _, kind in kinds):  # the planner refuses those by name
            find_kinds(graph, dict(kinds), found)
            with collecting(found):
                if not found:
                    keep_integers_exact(Draft(graph, dtypes))
        problems += found
