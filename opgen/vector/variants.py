"""What a formula's kernel does for each dtype row. Each distinct kernel is planned once, however many rows take it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.hardware import DType, Family
from opgen.hardware.dtypes import FLOAT16
from opgen.ir.formula.access import Access
from opgen.ir.formula.detours import float_detours
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.holders import common_holder, unrounded_holders
from opgen.ir.formula.kinds import find_kinds, kinds_of
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.resolve import resolve
from opgen.ir.formula.views import HasDtype
from opgen.vector.fields import RowGroup
from opgen.vector.form import TileForm
from opgen.vector.lower import element_of
from opgen.vector.precision import exact_in_half, saturates_once
from opgen.vector.routine import Routine, formula_routine
from opgen.vector.steps import FLOAT, GENERIC, HALF, INT


class Variant(NamedTuple):
    """What Compute does for some rows: the routine, and the tensors that are cast to float32 around it."""

    routine: Routine | None  # None in a skeleton
    widened: tuple[Access, ...] = ()

    @property
    def wide_buffers(self) -> dict[Access, Access]:
        """For each widened access, the one whose float32 buffer it uses."""
        shared = dict(self.routine.shared) if self.routine else {}
        return {own: shared[own] if shared.get(own) in self.widened else own for own in self.widened}

    @property
    def passes(self) -> list[Variant]:
        routines = self.routine.passes if self.routine else ()
        used = ({tile.access for tile in each.inputs + each.outputs} for each in routines)
        return [
            Variant(each, tuple(a for a in self.widened if a in own)) for each, own in zip(routines, used, strict=True)
        ]

    def count(self, role: str) -> int:
        return max(each.count(role) for each in (self.routine, *self.routine.passes)) if self.routine else 0


class Variants(NamedTuple):
    by_row: dict[Row, Variant]
    groups: list[RowGroup]
    warnings: tuple[str, ...]


def formula_variants(
    graph: Graph,
    inputs: Sequence[Access],
    dtypes: Mapping[Row, Mapping[str, DType]],
    by_family: Mapping[Family, Sequence[Row]],
    form: TileForm,
    table: Table,
    declared: Mapping[str, str],
) -> Variants:
    """`table` gains the further nodes that the routines refer to. `declared` has the spec's name for each output."""
    rows, accesses = list(dtypes), [*inputs, *map(Access, graph.outputs)]
    names = [access.tensor for access in accesses]
    columns = {name: {own[name] for own in dtypes.values()} for name in dtypes[rows[0]]}
    lowered = []

    # Rows whose calls differ only in the element type share one function template.
    uses: dict[Routine, list[tuple[Row, str, tuple[Access, ...]]]] = {}
    for group in sorted(_groups(graph, names, dtypes), key=lambda rows: any(d.kind == "int" for d in rows[0].dtypes)):
        first = dtypes[group[0]]
        families = [family for family, supported in by_family.items() if not set(group).isdisjoint(supported)]
        resolved = resolve(graph, first, columns, table)
        routine = formula_routine(resolved, inputs, first, families, form)
        lowered.append(RowGroup(group, resolved, routine))
        kinds = find_kinds(resolved, kinds_of(first))
        saturates = any("saturating_half" in family.traits for family in families)
        exact = exact_in_half(resolved, kinds, [first[name].kind for name in graph.outputs])
        # The calls for results and for what is kept take float32.
        exact = (
            exact
            and not (form.gated or (form.strided and form.results | form.kept))
            and (not saturates or saturates_once(resolved, kinds))
        )
        element = FLOAT if any(tile.type == FLOAT for tile in routine.tiles()) else INT
        generic = routine.retyped(element, GENERIC)
        key = next((other for other in uses if _same_calls(other, generic)), generic)
        for row in group:
            reals = {access: dtype for access in accesses if (dtype := dtypes[row][access.tensor]).kind == "float"}
            native = exact and set(reals.values()) == {FLOAT16}
            widened = () if native else tuple(access for access, dtype in reals.items() if dtype.size == 2)
            uses.setdefault(key, []).append((row, HALF if native else element, widened))

    variants: dict[Row, Variant] = {}
    for generic, users in uses.items():
        elements = {element for _, element, _ in users}
        routine = generic if len(elements) > 1 else generic.retyped(GENERIC, elements.pop())
        variants |= {row: Variant(routine, widened) for row, _, widened in users}
    return Variants({row: variants[row] for row in rows}, lowered, _warnings(declared, dtypes, lowered))


def _groups(graph: Graph, names: Sequence[str], by_row: Mapping[Row, Mapping[str, DType]]) -> list[list[Row]]:
    """The rows that get the same calls."""
    live = [graph.nodes[index] for index in graph.live()]
    cast_to = [node.value for node in live if node.op == "cast" and isinstance(node.value, str)]
    cast_to += [node.value.holder for node in live if isinstance(node.value, HasDtype)]
    compared = [arg for node in live if node.args and OPERATIONS[node.op].typing == "compare" for arg in node.args]
    holders = unrounded_holders(graph) if compared else {}
    groups: dict[object, list[Row]] = {}
    for row, dtypes in by_row.items():
        signature = (
            *(element_of(dtypes[name]) + dtypes[name].kind for name in names),
            *(dtypes[name] for name in cast_to),
            *(common_holder(holders.get(index, ()), dtypes) for index in compared),
        )
        groups.setdefault(signature, []).append(row)
    return list(groups.values())


def _same_calls(a: Routine, b: Routine) -> bool:
    """Only float tiles share buffers, so an int32 routine matches a float one that has the same barriers."""
    own, other = ([(each.outputs, each.inputs, each.steps) for each in (r, *r.passes)] for r in (a, b))
    return own == other and GENERIC in (t.type for t in a.inputs)


def _warnings(
    declared: Mapping[str, str], dtypes: Mapping[Row, Mapping[str, DType]], groups: Sequence[RowGroup]
) -> tuple[str, ...]:
    warnings: dict[object, str] = {}
    for group in groups:
        for name, node in float_detours(group.graph, dtypes[group.rows[0]]).items():
            place = f"{node.position}: " if node.position.file else ""
            warnings.setdefault(
                node.position,
                f"{place}`{node.text}` takes an integer through float32, which holds 24 bits, so the integer "
                f"'{declared[name]}' may be off. Stay in integers, with whole numbers, // and %; or, if float32 is "
                "meant, write cast(..., float32)",
            )
    return tuple(warnings.values())
