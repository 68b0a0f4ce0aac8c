"""The statements of ChooseTiling: each stage's operands as views of their tensors."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.emit import cpp
from opgen.emit.code import UbColumn
from opgen.emit.formula_shapes import ShapeCode
from opgen.emit.names import Names
from opgen.ir.formula.views import Argument
from opgen.ir.names import camel_case
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.plan import Needs, PlannedStage, StridedPlan
from opgen.stages.access import Path, ReducedAxes, Step, Steps
from opgen.stages.guards import ALWAYS, Guard, within
from opgen.stages.strided import Operand

_MARGIN = 8  # of a stage's statements
_NEEDS = ("passes", "elementBytes", "resultBytes", "weight")


class HostStage(NamedTuple):
    comment: str
    condition: str  # empty where every call needs it
    lines: Sequence[str]


class HostWriter:
    def __init__(self, strided: StridedPlan, names: Names) -> None:
        self._strided, self._names, self._op = strided, names, strided.plan.op
        self.shapes = ShapeCode(self._op, names)
        self.columns: dict[str, UbColumn] = {}  # of DTYPE_ROWS, for what differs from row to row
        self._lists: dict[str, str] = {}  # the variables for the sizes of each concat's parts
        self._has_view = False

    @property
    def headers(self) -> set[str]:
        """Those that the statements so far need."""
        return self.shapes.spelled_headers

    def tensors(self) -> Iterator[str]:
        """Declares the access of each whole tensor, and what the stages so far share."""
        stages, shapes, stored = [each.stage for each in self._strided.stages], self.shapes, self._strided.stored
        paths = (path for stage in stages for own in stage.paths for path in own.reads())
        for name, node in {path.tensor: path.node for path in paths if path.tensor}.items():
            if name not in stored:
                dims = f"{shapes.output(name)}.dims" if name in self._strided.plan.stored else shapes.dims(node)
                yield f"const Access {self._id(name)}({dims});"
        for sizes, name in self._lists.items():
            yield f"const Dims {name} = {sizes};"
        for name, (node, guard) in stored.items():
            place = f"plan.Store({shapes.dims(node)}, {self._dtype(name)})"
            if guard == ALWAYS:
                yield f"const Access {self._id(name)} = {place};"
            else:
                yield from [f"Access {self._id(name)};", *self._if(guard, [f"{self._id(name)} = {place};"])]
        if self._has_view:
            yield "Access view;"

    def stage(self, planned: PlannedStage, comment: str, lines: Sequence[str]) -> HostStage:
        return HostStage(cpp.comment(comment), self.condition(planned.stage.guard), lines)

    def operands(self, planned: PlannedStage, space: str) -> list[str]:
        """Adds them to the variable `space`."""
        fields = StageFields(self._strided, planned, self._names)
        return [line for operand in planned.stage.operands for line in self._operand(planned, operand, fields, space)]

    def along(self, method: str, node: int, axes: str, steps: Steps, guard: Guard, ending: Sequence[str]) -> list[str]:
        """Tells `space` the axes of this node that it reduces or scans."""
        parts = [f"Positions({self.shapes.dims(node)}, {axes})", *map(self._step, steps)]
        return self._statement(f"space.{method}(", parts, guard, ending)

    def needs(self, planned: PlannedStage, by_row: Sequence[Needs]) -> str:
        stem = f"stage{planned.number}{planned.role and '_'}{planned.role}"
        needs = [
            f"/* {label}: */ {self.by_row('uint64_t', f'{stem}_{label}', list(map(str, cells)))}"
            for label, cells in zip(_NEEDS, zip(*by_row, strict=True), strict=True)
        ]
        return cpp.braced(needs)

    def access(self, path: Path) -> str:
        return ".".join(self._parts(path))

    def _operand(self, planned: PlannedStage, operand: Operand, fields: StageFields, space: str) -> list[str]:
        is_input = operand in planned.stage.inputs
        start = f"tiling.{fields.operand(operand)}, {self._dtype(operand.path.tensor)}, "
        if index := operand.path.index:
            start += f"tiling.{fields.indices(operand)}, {self._dtype(index.tensor)}, "
        count, usual, label = (
            (planned.first_passes[operand.name], 0, "firstPass") if is_input else (len(operand.nodes), 1, "pieces")
        )
        uses = " | ".join(planned.uses[operand.name])
        ending = [uses or "/* uses: */ 0", f"/* {label}: */ {count}"] if count != usual else [uses] if uses else []
        method = "Gather" if index else "Read" if is_input else "Write"
        guard = within(operand.guard, planned.stage.guard)
        return self._statement(f"{space}.{method}({start}", self._parts(operand.path), guard, ending)

    def _statement(self, start: str, parts: Sequence[str], guard: Guard, ending: Sequence[str]) -> list[str]:
        """On one line or two if it fits. Else the variable `view` takes the steps, a line of them at a time."""
        access, end = ".".join(parts), "".join(f", {each}" for each in ending) + ");"
        if guard != ALWAYS:
            forms = [[f"{start}{self.condition(guard)} ? {access} : Access(){end}"]]
        else:
            forms = [[f"{start}{access}{end}"], [start.rstrip(), f"    {access}{end}"]]
        for lines in forms:
            if max(map(len, lines)) + _MARGIN <= cpp.COLUMNS:
                return lines
        self._has_view, lines = True, [f"view = {'.'.join(parts[:2])}"]
        for part in parts[2:]:
            if len(f"    {lines[-1]}.{part};") + _MARGIN > cpp.COLUMNS:
                lines.append("view = view")
            lines[-1] += f".{part}"
        lines = [f"{line};" for line in lines]
        return [*(lines if guard == ALWAYS else ["view = Access();", *self._if(guard, lines)]), f"{start}view{end}"]

    def _if(self, guard: Guard, lines: Sequence[str]) -> list[str]:
        return [f"if ({self.condition(guard)}) {{", *(f"    {line}" for line in lines), "}"]

    def _parts(self, path: Path) -> list[str]:
        start = self._id(path.tensor) if path.tensor else f"plan.Arange({self.shapes.dims(path.node)})"
        return [start, *map(self._step, path.steps)]

    def _step(self, step: Step) -> str:
        arguments = [*map(self._argument, step.arguments), *([self.access(step.index)] if step.index else [])]
        if step.method == "part" and step.defined == ALWAYS:
            number = len(self._lists) + 1
            if arguments[1] not in self._lists:
                self._lists[arguments[1]] = self._names.local(f"part_sizes_{number}" if number > 1 else "part_sizes")
            arguments[1] = self._lists[arguments[1]]
        return f"{camel_case(step.method)}({', '.join(arguments)})"

    def _argument(self, argument: Argument | ReducedAxes) -> str:
        if isinstance(argument, ReducedAxes):
            return self.shapes.reduced(argument.node)
        if argument is None:
            return "LEFT_OUT"
        return self.shapes.numbers(argument) if isinstance(argument, tuple) else self.shapes.number(argument)

    def condition(self, guard: Guard) -> str:
        def test(subject: int | str, holds: bool) -> str:
            text = self.shapes.present(subject) if isinstance(subject, str) else self.shapes.condition(subject)
            return text if holds else text[1:] if re.fullmatch(r"![\w.]+", text) else f"!{text}"

        ways = sorted(" && ".join(sorted(test(*each) for each in way)) for way in guard)
        return " || ".join(f"({way})" if " && " in way and len(ways) > 1 else way for way in ways) if ways else "false"

    def _id(self, tensor: str) -> str:
        return self._names.tensors.get(tensor) or self._names.local(tensor)

    def _dtype(self, tensor: str) -> str:
        column, like = self._strided.column(tensor), self._strided.tensor_like(tensor)
        if like and (like == tensor or len(set(column)) > 1):
            return f"row.{self._names.tensors[like]}"
        return self.by_row("ge::DataType", tensor, [f"ge::{dtype.enum}" for dtype in column])

    def by_row(self, cpp_type: str, name: str, cells: Sequence[str]) -> str:
        if len(set(cells)) == 1:
            return cells[0]
        self.columns[name] = UbColumn(f"{cpp_type} {self._names.local(name)};", tuple(cells))
        return f"row.{self._names.local(name)}"
