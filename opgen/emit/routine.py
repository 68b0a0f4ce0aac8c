"""Spells a routine as the body of the kernel's `Formula` function."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.emit import cpp
from opgen.emit.names import Names, work_view
from opgen.vector.buffers import WORK_ROLES
from opgen.vector.compose import nearest_mode
from opgen.vector.maths import MATH_FUNCTIONS
from opgen.vector.plan import Plan
from opgen.vector.routine import Routine
from opgen.vector.steps import (
    FLOAT,
    GENERIC,
    INT,
    LONG,
    MASK,
    REDUCE,
    REDUCED_COUNT,
    REDUCER_CALLS,
    Branch,
    Call,
    Gate,
    Operand,
    Scalar,
    Step,
    Tile,
    calls,
)

BARRIER = "PipeBarrier<PIPE_V>();"
_MAX_NOTE = 48
_SPELLINGS = {MASK: "uint8_t", GENERIC: "Num"}
_LABELS = {FLOAT: "Float", INT: "Int", "half": "Half", "bfloat16_t": "Bfloat", "int8_t": "Byte", GENERIC: "Num"}
_LABELS |= {"uint8_t": "UnsignedByte", "int16_t": "Short", "int64_t": "Long"}


def counts_of(routine: Routine) -> list[str]:
    """The lengths that its calls take: that of the tile, and that of the tile's results."""
    return sorted({"results" if call.dst.reduced else "count" for call in calls(routine.steps) if not call.takes_tile})


def type_label(routine: Routine) -> str:
    return "".join(dict.fromkeys(_LABELS[tile.type] for tile in routine.inputs + routine.outputs))


class RoutineWriter:
    def __init__(self, routine: Routine, plan: Plan, names: Names, reduced_count: str) -> None:
        """`reduced_count` is the C++ for the number of elements that each result covers."""
        self._routine = routine
        self._fields = {field.source: field for field in plan.fields}
        self._names = names
        self._rounding = nearest_mode(plan.op.families)
        self._reduced_count = reduced_count
        self._tiles = routine.tiles()
        # A work buffer that holds several types in turn gets a view for each, and the first keeps the plain name.
        self._first_type: dict[object, str] = {}
        for tile in self._tiles:
            self._first_type.setdefault(tile.buffer, tile.type)

    def parameters(self) -> list[str]:
        return [
            f"const LocalTensor<{_SPELLINGS.get(tile.type, tile.type)}>& "
            + (self._tile(tile) if tile in self._tiles else f"/* {self._tile(tile)} */")
            for tile in self._routine.outputs + self._routine.inputs
        ]

    def lines(self) -> list[str]:
        own = dict.fromkeys(tile._replace(reduced=False) for tile in self._tiles if tile.role in WORK_ROLES)
        views = sorted(own, key=lambda tile: (WORK_ROLES.index(tile.role), tile.key))
        declarations = [
            "const LocalTensor<{0}> {1} = {2}Buf_.Get<{0}>();".format(
                _SPELLINGS.get(tile.type, tile.type), self._tile(tile), work_view(*tile.buffer)
            )
            for tile in views
        ]
        return [*declarations, *self._steps(self._routine.steps)]

    def _steps(self, steps: tuple[Step, ...]) -> Iterator[str]:
        for step in steps:
            if isinstance(step, Call):
                note = cpp.comment(step.note if len(step.note) <= _MAX_NOTE else f"{step.note[: _MAX_NOTE - 4]} ...")
                yield self.call(step) + (f" // {note}" if note else "")
            elif isinstance(step, Gate):
                yield from (f"if ({self.gate(step)}) {{", "    return;", "}")
            elif isinstance(step, Branch):
                yield from self._branch(step)
            else:
                yield BARRIER

    def _branch(self, branch: Branch, opening: str = "if") -> Iterator[str]:
        """Branches with one side, one within the other, become one test."""
        tests = []
        steps: tuple[Step, ...] = (branch,)
        while len(steps) == 1 and isinstance(inner := steps[0], Branch) and not (inner.then and inner.otherwise):
            flag = self._scalar(inner.flag)
            tests.append(flag if inner.then else flag.replace(" != ", " == ") if " " in flag else f"!{flag}")
            steps = inner.then or inner.otherwise
        steps, otherwise = (steps, ()) if tests else (branch.then, branch.otherwise)
        yield f"{opening} ({' && '.join(tests) or self._scalar(branch.flag)}) {{"
        yield from ("    " + line for line in self._steps(steps))
        if len(otherwise) == 1 and isinstance(otherwise[0], Branch):
            yield from self._branch(otherwise[0], "} else if")
            return
        if otherwise:
            yield "} else {"
        yield from ("    " + line for line in self._steps(otherwise))
        yield "}"

    def gate(self, gate: Gate) -> str:
        """The condition under which Formula returns there."""
        return f"!reducer_.Completed({gate.number})"

    def count(self, tile: Tile) -> str:
        """For a vector call that writes it."""
        return "results" if tile.reduced else "count"

    def widen(self, tile: Tile, wide: str) -> str:
        """The statement of Compute that turns an input into float32."""
        return f"Cast({wide}, {self._tile(tile)}Local, RoundMode::CAST_NONE, {self.count(tile)});"

    def narrow(self, tile: Tile, wide: str) -> str:
        return f"Cast({self._tile(tile)}Local, {wide}, {self._rounding}, {self.count(tile)});"

    def _operands(self, call: Call) -> list[str]:
        results = MATH_FUNCTIONS[call.api].results if call.api in MATH_FUNCTIONS else 0
        ordered = (call.dst, *call.scratch[:results], *call.args, *call.scratch[results:])
        return [self._operand(operand) for operand in ordered]

    def call(self, call: Call) -> str:
        operands = self._operands(call)
        if call.api == REDUCE:
            return f"reducer_.template Reduce<Fold::{call.mode}>({', '.join(operands)});"
        if call.api in REDUCER_CALLS:
            return f"reducer_.{call.api}({', '.join(operands)});"
        return f"{call.api}({', '.join(filter(None, [*operands, call.mode, self.count(call.dst)]))});"

    def _operand(self, operand: Operand) -> str:
        return self._tile(operand) if isinstance(operand, Tile) else self._scalar(operand)

    def _tile(self, tile: Tile) -> str:
        if tile.role in ("input", "kept", "output"):
            return self._names.access(tile.access)
        return work_view(*tile.buffer) + ("" if self._first_type[tile.buffer] == tile.type else _LABELS[tile.type])

    def _scalar(self, scalar: Scalar) -> str:
        if scalar.type == "pass":
            return str(scalar.constant)
        if scalar.node == REDUCED_COUNT:
            text, own = self._reduced_count, FLOAT
        elif scalar.node is not None:
            field = self._fields[scalar.node]
            text, own = f"tiling_.{self._names.field(field)}", field.type
            text = f"{text} >> 32" if scalar.word == "high" else text
        elif scalar.type == "bool":
            return "true" if scalar.constant else "false"
        elif scalar.type == INT or (scalar.type != FLOAT and _is_int32(scalar.constant)):
            text, own = cpp.integer(int(scalar.constant)), INT
        else:
            text, own = cpp.float32(scalar.constant), FLOAT
        if scalar.type == "bool" and own != "bool":
            return f"{text} != 0"
        if scalar.negated and own in (INT, LONG):  # the least int32 has no negative, but its float has
            text, own = f"static_cast<float>({text})", FLOAT
        text = f"-{text}" if scalar.negated else text
        return text if own == scalar.type else f"static_cast<{_SPELLINGS.get(scalar.type, scalar.type)}>({text})"


def _is_int32(value: float) -> bool:
    """Whether an int literal gives the same value in every element type."""
    return -(2**31) <= value < 2**31 and value == int(value) and repr(value) != "-0.0"
