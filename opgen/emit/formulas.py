"""The kernel's `Formula` functions, and the statements of Compute that call them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.emit import cpp
from opgen.emit.conditions import Block, RowTypes
from opgen.emit.names import Names
from opgen.emit.routine import BARRIER, RoutineWriter, counts_of, type_label
from opgen.vector.buffers import WORK_ROLES
from opgen.vector.plan import Plan
from opgen.vector.routine import Routine
from opgen.vector.steps import GENERIC, calls
from opgen.vector.variants import Variant


class Formula(NamedTuple):
    name: str
    comment: Sequence[str]
    generic: bool  # a template on the element type
    parameters: Sequence[str]
    counts: Sequence[str]
    lines: Sequence[str]


class FormulaWriter:
    def __init__(
        self,
        plan: Plan,
        names: Names,
        writer_of: Callable[[Routine, Names], RoutineWriter],
        variants: Mapping[Row, Variant] | None = None,
        function: str = "Formula",
    ) -> None:
        """`variants` stand in for those of the plan."""
        self._plan, self._names, self._writer_of = plan, names, writer_of
        self._rows: dict[Variant, list[Row]] = {}
        for row, variant in (variants or plan.variants).items():
            self._rows.setdefault(variant, []).append(row)
        self._functions = _function_names(list(dict.fromkeys(v.routine for v in self._rows if v.routine)), function)

    def formulas(self) -> list[Formula]:
        return [self._formula(routine, name) for routine, name in self._functions.items()]

    def branches(self, types: RowTypes) -> list[Block]:
        branches = []
        remaining = list(types.rows)
        for variant, rows in sorted(self._rows.items(), key=lambda group: len(group[0].widened)):
            if variant.routine is not None:
                branches.append(Block(types.condition(rows, remaining), self._invoke(variant, variant.routine)))
                remaining = [row for row in remaining if row not in rows]
        return branches

    def _heading(self) -> Sequence[str]:
        assert self._plan.op.formula is not None
        return self._plan.op.formula.lines

    def _formula(self, routine: Routine, name: str) -> Formula:
        writer, id_of = self._writer_of(routine, self._names), self._names.access
        remarks = []
        written = (tile for call in calls(routine.steps) for tile in (call.dst, *call.scratch))
        if reused := dict.fromkeys(id_of(tile.access) for tile in written if tile.role == "input"):
            remarks.append(f"After its last use, {' or '.join(reused)} serves as a work buffer.")
        for variant in (variant for variant in self._rows if variant.routine is routine):
            pairs = ((a, b) for a, b in variant.wide_buffers.items() if a != b)
            remarks += [f"Compute may pass one buffer as both {id_of(a)} and {id_of(b)}." for a, b in pairs]
        return Formula(
            name,
            cpp.comment_lines("\n".join([*self._heading(), *dict.fromkeys(remarks)])),
            any(tile.type == GENERIC for tile in (*routine.inputs, *routine.tiles())),
            writer.parameters(),
            counts_of(routine),
            writer.lines(),
        )

    def _invoke(self, variant: Variant, routine: Routine) -> list[str]:
        """Widens 16-bit floats, calls the formula, and rounds its results once."""
        id_of, writer = self._names.access, self._writer_of(routine, self._names)
        wide = {access: f"{id_of(owner)}Wide" for access, owner in variant.wide_buffers.items()}
        local = {tile.access: f"{id_of(tile.access)}Local" for tile in routine.outputs + routine.inputs}
        widen = [writer.widen(tile, wide[tile.access]) for tile in routine.inputs if tile.access in wide]
        narrow = [writer.narrow(tile, wide[tile.access]) for tile in routine.outputs if tile.access in wide]
        arguments = [wide.get(access, name) for access, name in local.items()] + counts_of(routine)
        lines = [f"const LocalTensor<float> {view} = {view}Buf_.Get<float>();" for view in dict.fromkeys(wide.values())]
        if widen:
            lines += [*widen, BARRIER]
        lines.append(f"{self._functions[routine]}({', '.join(arguments)});")
        if narrow:
            lines += [BARRIER, *narrow]
        if wide or any(map(variant.count, WORK_ROLES)):
            lines.append(f"{BARRIER} // the next tile reuses the work buffers")
        return lines


def _function_names(routines: Sequence[Routine], function: str) -> dict[Routine, str]:
    labels = [type_label(routine).removeprefix("Num") if len(routines) > 1 else "" for routine in routines]
    return {
        routine: f"{function}{label}{labels[: index + 1].count(label) if labels.count(label) > 1 else ''}"
        for index, (routine, label) in enumerate(zip(routines, labels, strict=True))
    }
