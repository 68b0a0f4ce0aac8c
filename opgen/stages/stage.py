"""Finds whether a formula broadcasts, reduces or splits, and how its tensors line up."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.base.errors import problem
from opgen.base.signature import Attr
from opgen.hardware import FORMATS
from opgen.ir.formula.access import Access, Splitting
from opgen.ir.formula.graph import Node
from opgen.ir.formula.lining import Keep, line_up
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Same
from opgen.ir.shapes.symbolic import symbolic_shape
from opgen.ir.shapes.values import value_shapes


class ReducedOperand(NamedTuple):
    """The operand of one or more reductions."""

    inputs: tuple[str, ...]  # those that give it its shape
    needs_elements: bool  # a maximum or a minimum of nothing is undefined


class StageOutput(NamedTuple):
    name: str
    direct: tuple[str, ...]  # the inputs whose dims it has
    through: tuple[str, ...]  # those whose dims it has unless they are reduced
    after: int  # how many passes must be complete before it is known
    reduced: bool  # the formula computes it once for each result, not for each element


@dataclass(frozen=True)
class Stage:
    """The defaults are those of a skeleton, which has no formula."""

    inputs: Mapping[str, Keep] = field(default_factory=dict)  # all that have a say in the space, in order
    outputs: tuple[StageOutput, ...] = ()
    operands: tuple[ReducedOperand, ...] = ()  # empty unless it reduces
    axes: tuple[int, ...] | Attr | str | None = None
    passes: int = 0  # that the reductions take
    outputs_differ: bool = False  # some output may be smaller than the space
    indexes: bool = False  # it finds where an extreme is, in int32
    used_pieces: tuple[Access, ...] = ()
    broadcasts: bool = False  # the spec lets its inputs differ in shape
    bystanders: tuple[str, ...] = ()  # inputs with no say in the space, and with a declared shape of their own

    @property
    def reduced(self) -> tuple[str, ...]:
        """The outputs that the formula computes once for each result of a tile."""
        return tuple(output.name for output in self.outputs if output.reduced)

    @functools.cached_property
    def splits(self) -> Mapping[str, Splitting]:
        return {name: access.split for name in self.inputs for access in self.accesses(name) if access.split}

    def accesses(self, name: str) -> list[Access]:
        """The pieces of an input that the formula uses, or else the whole tensor."""
        return [access for access in self.used_pieces if access.tensor == name] or [Access(name)]

    def pieces(self, name: str) -> int:
        """How many tiles a tensor fills."""
        split = self.accesses(name)[0].split
        return split.pieces if split else 1

    @property
    def reduces(self) -> bool:
        return bool(self.operands)

    @property
    def along_axes(self) -> str:
        """What it does along an axis, as in "a formula that reduces". Empty if it works element by element."""
        return "reduces" if self.reduces else "splits" if self.splits else ""


def find_stage(op: Operator) -> Stage:
    """Empty for a strided formula. Raises InputError for a format or an output's rule that does not suit it."""
    graph = op.formula
    if graph is None or graph.strided:
        return Stage()
    rules = {tensor.name: tensor.shape for tensor in op.inputs}
    shapes = dict(value_shapes(graph, rules))
    given = {name: symbolic_shape(name, rules) for name in rules}

    def ordered(names: Iterable[str]) -> tuple[str, ...]:
        wanted = set(names)
        return tuple(tensor.name for tensor in op.inputs if tensor.name in wanted)

    outputs = []
    for tensor in op.outputs:
        shape = shapes[graph.outputs[tensor.name]]
        direct = shape.direct_inputs
        # A rule can make an output larger than its formula, as in `y = 0` with the shape of x.
        if isinstance(tensor.shape, Same | Broadcast):
            sources = [tensor.shape.source] if isinstance(tensor.shape, Same) else tensor.shape.sources
            have = {given[name] for name in direct}
            direct |= {name for name in sources if isinstance(name, str) and given[name] not in have}
        through = ordered(shape.through - direct)
        if shape.reduced and direct:
            message = f"output '{tensor.name}' is reduced, so it cannot take the shape of '{min(direct)}'"
            raise problem(tensor.position, message, "Leave its `shape` out")
        outputs.append(StageOutput(tensor.name, ordered(direct), through, shape.after, shape.reduced))
    inputs = ordered(name for output in outputs for name in output.direct + output.through)
    distinct = {given[name] for name in inputs}
    reductions = [graph.nodes[index] for index in graph.reductions()]
    pieces = [graph.nodes[index] for index in graph.pieces()]
    if with_axes := reductions + pieces:
        require_plain_formats(op, with_axes[0])
    operands: dict[tuple[str, ...], bool] = {}
    for node in reductions:
        key = ordered(shapes[node.args[0]].direct_inputs)
        operands[key] = operands.get(key, False) or node.op not in ("sum", "mean", "prod")
    keeps = line_up(graph).inputs
    return Stage(
        {name: keeps.get(name, True) for name in inputs},
        tuple(outputs),
        tuple(ReducedOperand(*operand) for operand in operands.items()),
        reductions[0].value.axes if reductions else None,
        max(output.after for output in outputs),
        any({given[name] for name in output.direct} != distinct for output in outputs),
        any(node.op in ("argmax", "argmin") for node in reductions),
        tuple(node.value for node in pieces),
        len(distinct) > 1,
        tuple(name for name, rule in rules.items() if rule and distinct and given[name] not in distinct),
    )


def blocked_formats(op: Operator) -> list[str]:
    """Those of its formats whose dims in memory are not a tensor's own."""
    used = {code for row in op.rows for code in row.formats}
    return [name for name, code in FORMATS.items() if code in used and ("C0" in name or "FRACTAL" in name)]


def require_plain_formats(op: Operator, node: Node) -> None:
    for name in blocked_formats(op):
        message = f"the format {name} stores a tensor in blocks, so its axes are not those of `{node.text}`"
        raise problem(node.position, message, "Use ND, or another format that only orders the dims")
