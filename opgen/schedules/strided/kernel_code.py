"""The class of each stage that computes, and the statements of the entry that run the stages."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from opgen.emit import cpp
from opgen.emit.code import Code
from opgen.emit.conditions import Block, RowTypes
from opgen.emit.formulas import Formula, FormulaWriter
from opgen.emit.kernel import init_buffers
from opgen.emit.names import Names
from opgen.emit.routine import RoutineWriter
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.kept_dtypes import held_as
from opgen.schedules.strided.plan import BY_ROWS, PlannedStage, StridedPlan
from opgen.stages.access import Path
from opgen.stages.strided import Operand
from opgen.vector.hoisting import IN_PASS, STARTS
from opgen.vector.routine import Routine
from opgen.vector.steps import NUMBER, REDUCE, SCAN, SPREAD, Call, Gate, Scalar, Tile, calls
from opgen.vector.variants import Variant

_OPS = {"SUM": "ADD", "PROD": "MUL"}
_LENGTHS = Code(shapes=(), tile_length="stage.tileLength", result_length="stage.resultLength")


class KernelOperand(NamedTuple):
    member: str
    type: str  # of the member
    address: str
    field: str
    indices: tuple[str, str] | None  # the address and the field of a gather's
    tiles: Sequence[tuple[str, str]]  # each local, with the call that gives it


class KernelStage(NamedTuple):
    comment: Sequence[str]
    name: str  # of its class; empty for the library's Move, and for a class that an earlier stage has
    fills: bool  # it reads nothing, so Init is given its tiling and the class can serve several stages
    field: str
    run: Sequence[str]
    addresses: Sequence[str]
    inputs: Sequence[KernelOperand]
    outputs: Sequence[KernelOperand]
    formulas: Sequence[Formula]
    branches: Sequence[Block]
    buffers: Sequence[str]
    sides: Sequence[tuple[Sequence[KernelOperand], Sequence[Block]]]  # what Init sets up before the queues, and after
    reduces: bool
    passes: int
    before: str = ""  # the statement of the entry that comes between it and the stage before
    held: Sequence[tuple[str, str]] = ()  # the tiles that it gets from its anchor or gives to one: type and name
    template: str = "schedules/strided/class.j2"
    own: Any = None  # what else that template takes
    on_cubes: bool = False  # its statements of the entry say themselves which cores they are for


class StageWriter(RoutineWriter):
    def __init__(self, routine: Routine, strided: StridedPlan, planned: PlannedStage, names: Names) -> None:
        fields = StageFields(strided, planned, names)
        super().__init__(routine, strided.plan, names, f"tiling_.{fields.stage}.reducedCount")
        self._positions = fields.positions
        self._by_rows = [tile for tile in routine.inputs if BY_ROWS in planned.uses.get(tile.access.tensor, ())]
        self._totals: dict[object, str] = {}
        for call in (call for call in calls(routine.steps) if call.dst.role == "total"):
            if call.api == REDUCE:
                self._totals[call.dst.key] = f"{call.mode.lower()}{call.dst.key}"
            elif word := re.fullmatch(r"(\w+)|(?:\w+\.)?(\w+)\(.*\)", call.note, re.ASCII):
                stem = word[1] or word[2]
                own = (names.local(f"{stem}{number if number > 1 else ''}_of_group") for number in itertools.count(1))
                self._totals.setdefault(call.dst.key, next(each for each in own if each not in self._totals.values()))

    def parameters(self) -> list[str]:
        tiles = self._routine.outputs + self._routine.inputs
        return [
            parameter.replace("LocalTensor", "RowValues", tile in self._by_rows)
            for tile, parameter in zip(tiles, super().parameters(), strict=True)
        ]

    def count(self, tile: Tile) -> str:
        return "tile.results" if tile.reduced else "tile.count"

    def gate(self, gate: Gate) -> str:
        return f"!tile.Reached({gate.number + 1})"

    def call(self, call: Call) -> str:
        if any(source in self._by_rows for source in call.sources):
            operands = [self._tile(tile) for tile in (call.dst, *sorted(call.sources, key=self._by_rows.__contains__))]
            return f"ByRows<Op::{call.api.upper()}>({', '.join(operands)}, tile);"
        if not call.takes_tile:
            return super().call(call)
        operands = self._operands(call)
        if call.api == SCAN:
            y, x, number, depth = operands
            return f"scanner_.Scan<Op::{call.mode}>({y}, {x}, /* number: */ {number}, /* depth: */ {depth}, tile);"
        if call.api == REDUCE:
            total, x, in_pass, *_ = operands
            return f"reducer_.Fold<Op::{_OPS.get(call.mode, call.mode)}>({total}, {x}, /* pass: */ {in_pass}, tile);"
        operands += [f"tiling_.{self._positions}"] if call.api == NUMBER else []
        method = call.api if call.api in (SPREAD, NUMBER) else f"Apply<Op::{call.api.upper()}>"
        return f"reducer_.{method}({', '.join(operands)}, tile);"

    def _tile(self, tile: Tile) -> str:
        return self._totals[tile.key] if tile.role == "total" and tile.key in self._totals else super()._tile(tile)

    def _scalar(self, scalar: Scalar) -> str:
        if scalar.type == STARTS:
            return f"tile.Starts({scalar.constant})"
        return f"tile.InPass({scalar.constant - 1})" if scalar.type == IN_PASS else super()._scalar(scalar)


class StageFormulas(FormulaWriter):
    def __init__(self, strided: StridedPlan, planned: PlannedStage, names: Names, heading: Sequence[str]) -> None:
        super().__init__(
            strided.plan, names, lambda own, _: StageWriter(own, strided, planned, names), planned.variants
        )
        self._lines = heading

    def _heading(self) -> Sequence[str]:
        return self._lines

    def _formula(self, routine: Routine, name: str) -> Formula:
        formula = super()._formula(routine, name)
        return formula._replace(parameters=[*formula.parameters, "const Tile& tile"], counts=[])

    def _invoke(self, variant: Variant, routine: Routine) -> list[str]:
        arguments = [self._names.access(tile.access) for tile in routine.outputs + routine.inputs]
        return [f"{self._functions[routine]}({', '.join(arguments)}, tile);"]


class KernelWriter:
    def __init__(self, strided: StridedPlan, names: Names, types: RowTypes) -> None:
        self._strided, self._names, self._types, self._op = strided, names, types, strided.plan.op
        self._fills: dict[str, str] = {}  # the name of each such class, by its code

    def stage(self, planned: PlannedStage, comment: str = "", syncs: bool = False) -> KernelStage:
        strided, names, stage = self._strided, self._names, planned.stage
        fields, alone = StageFields(strided, planned, names), len(strided.stages) == 1
        inputs, outputs = (
            [self._operand(planned, each, fields) for each in side] for side in (stage.inputs, stage.outputs)
        )
        addresses = self.addresses(stage.paths, stage.reduced is not None or syncs)
        assert self._op.formula is not None
        whole = alone and not stage.held
        formulas = StageFormulas(strided, planned, names, self._op.formula.lines if whole else self._lines(planned))
        name = self.class_name(planned, planned.role.title()) if planned.variants else ""
        fills = not (alone or inputs or stage.reduced or stage.fused or stage.held) and len(outputs) == 1
        if fills:
            code = repr(
                (formulas.formulas(), formulas.branches(self._types), outputs[0]._replace(address="", field=""))
            )
            is_new, number = code not in self._fills, len(self._fills) + 1
            shared = self._fills.setdefault(code, f"{self._op.kernel_class}Fill{number if number > 1 else ''}")
            given = [*addresses, f"tilingData.{outputs[0].field}", f"tilingData.{fields.stage}"]
            name, run = shared if is_new else "", self.run(shared, given)
        elif name or stage.held:
            run = self.run(name, addresses)
        else:
            run = list(self._move(planned, inputs, outputs[0], fields))
        return KernelStage(
            cpp.comment_lines(comment),
            name,
            fills,
            fields.stage,
            [*run, "kernel.Process();"],
            addresses,
            inputs,
            outputs,
            formulas.formulas(),
            formulas.branches(self._types),
            list(map(names.buffer, planned.buffers)),
            [self._side(planned, inputs + outputs, first) for first in (True, False)],
            stage.reduced is not None,
            planned.passes,
            held=[(self.tile_type(each), self._id(each)) for each in stage.held],
        )

    def class_name(self, planned: PlannedStage, suffix: str) -> str:
        return self._op.kernel_class + (f"Stage{planned.number}" if len(self._strided.stages) > 1 else "") + suffix

    def member_type(self, name: str) -> str:
        """One of the kernel's classes, as another has it for a member."""
        parameters = [parameter.id for parameter in self._types.parameters]
        return f"{name}<{', '.join(parameters)}>" if parameters else name

    def addresses(self, paths: Iterable[Path], syncs: bool) -> list[str]:
        reached = {read.tensor for path in paths for read in path.reads()}
        addresses = [self._names.tensors[name] for name in self._op.tensor_names if name in reached]
        return addresses + (["workspace"] if syncs or not reached.isdisjoint(self._strided.stored) else [])

    def tile_type(self, name: str) -> str:
        """Of a tile that an anchor takes or gives."""
        column = self._strided.column(name)
        for tensor in self._op.tensor_names if len(set(column)) > 1 else ():
            if column == list(map(held_as, self._strided.column(tensor))):
                return f"HeldAs<{self.element(tensor)}>"
        return self.element(name)

    def _side(
        self, planned: PlannedStage, operands: Sequence[KernelOperand], first: bool
    ) -> tuple[list[KernelOperand], list[Block]]:
        pairs = zip(planned.stage.operands, operands, strict=True)
        buffers = [each for each in planned.buffers if ((each.role, each.number) in planned.before_queues) == first]
        return (
            [own for operand, own in pairs if (operand.name in planned.before_queues) == first],
            init_buffers(buffers, planned.variants, self._names, self._types, _LENGTHS),
        )

    def run(self, name: str, arguments: Sequence[str]) -> list[str]:
        return [f"{self._types.instance(name)} kernel(tilingData);", f"kernel.Init({', '.join(arguments)}, pipe);"]

    def _lines(self, planned: PlannedStage) -> list[str]:
        """What a stage computes, in the formula's words."""
        graph = planned.stage.graph
        named = {index: graph.variables[index] for index in graph.live() if index in graph.variables}
        named |= {index: name for name, index in graph.outputs.items()}
        return [
            f"{name} = {graph.nodes[index].text}"
            for index, name in sorted(named.items())
            if graph.nodes[index].text != name and graph.nodes[index].op != "input"
        ] or ["A copy."]

    def _move(
        self, planned: PlannedStage, inputs: Sequence[KernelOperand], output: KernelOperand, fields: StageFields
    ) -> Iterator[str]:
        first, index = planned.stage.inputs[0], planned.stage.inputs[0].path.index
        arguments = [self.element(first.path.tensor, in_class=False)]
        arguments += [str(len(inputs))] if index or len(inputs) > 1 else []
        if index:
            arguments.append(f"Gathered<{arguments[0]}, {self.element(index.tensor, in_class=False)}, {arguments[0]}>")
        sources = [
            f"{{{each.address}, tilingData.{each.field}"
            + (", {}, &tilingData.{}}}".format(*each.indices) if each.indices else "}")
            for each in inputs
        ]
        yield f"Move<{', '.join(arguments)}> kernel;"
        yield f"const Source sources[] = {{{', '.join(sources)}}};"
        yield f"kernel.Init(sources, {output.address}, tilingData.{output.field}, tilingData.{fields.stage}, pipe);"

    def _operand(self, planned: PlannedStage, operand: Operand, fields: StageFields) -> KernelOperand:
        path, ids, is_input = operand.path, [self._id(tile) for tile in operand.tiles], operand in planned.stage.inputs
        arguments, reader = [self.element(path.tensor)], "Picked" if planned.role == "updates" else "Input"
        if is_input:
            arguments += [self.element(path.index.tensor)] if path.index else []
            tiles = [(ids[0], f"Take{'Rows' * (BY_ROWS in planned.uses[operand.name])}(inputs, tile)")]
        elif len(ids) > 1:
            arguments.append(str(len(ids)))
            tiles = [(each, f"Take(outputs, {number})") for number, each in enumerate(ids)]
        else:
            spare = planned.borrowed.get(operand.name)
            tiles = [(ids[0], f"Take(outputs, {self._id(spare)})" if spare else "Take(outputs)")]
        return KernelOperand(
            f"{self._id(operand.name)}{'In' if is_input else 'Out'}_",
            f"{'Gathered' if path.index else reader if is_input else 'Output'}<{', '.join(arguments)}>",
            self.address(path.tensor),
            fields.operand(operand),
            (self.address(path.index.tensor), fields.indices(operand)) if path.index else None,
            tiles,
        )

    def _id(self, name: str) -> str:
        return self._names.tensors.get(name) or self._names.local(name)

    def address(self, tensor: str) -> str:
        return self._names.tensors.get(tensor, "workspace") if tensor else "nullptr"

    def element(self, tensor: str, in_class: bool = True) -> str:
        """Outside a class there are only the build's macros."""
        column, types = self._strided.column(tensor), self._types
        if len(set(column)) == 1:
            return column[0].stored_as
        if like := self._strided.tensor_like(tensor):
            (own,) = (each for each in types.parameters if each.stored == types.of_tensor[like])
            return own.stored if in_class else own.macro if own.stored == own.id else f"Stored<{own.macro}>::Type"
        *others, last = dict.fromkeys(column)
        text = last.stored_as
        for dtype in others:
            condition = types.condition(
                [row for row, own in zip(types.rows, column, strict=True) if own == dtype], types.rows
            )
            text = f"typename Conditional<({condition}), {dtype.stored_as}, {text}>::type"
        for parameter in () if in_class else types.parameters:
            text = text.replace(f"IsSameType<{parameter.id},", f"IsSameType<{parameter.macro},")
        return text
