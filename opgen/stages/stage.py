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
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.passes import Passes
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Dims, Same

Keep = bool | Attr  # how a value lines up: with the reduced axes in place, without them, or as an attribute says


class Reduced(NamedTuple):
    """The operand of one or more reductions."""

    inputs: tuple[str, ...]  # those that give it its shape
    needs_elements: bool  # a maximum or a minimum of nothing is undefined


class Output(NamedTuple):
    name: str
    direct: tuple[str, ...]  # the inputs whose dims it has
    through: tuple[str, ...]  # those whose dims it has unless they are reduced
    after: int  # how many passes must be complete before it is known
    reduced: bool  # the formula computes it once for each result, not for each element


@dataclass(frozen=True)
class Stage:
    """The defaults are those of a skeleton, which has no formula."""

    inputs: Mapping[str, Keep] = field(default_factory=dict)  # all that have a say in the space, in order
    outputs: tuple[Output, ...] = ()
    operands: tuple[Reduced, ...] = ()  # empty unless it reduces
    axes: tuple[int, ...] | Attr | str | None = None
    passes: int = 0  # that the reductions take
    outputs_differ: bool = False  # some output may be smaller than the space
    indexes: bool = False  # it finds where an extreme is, in int32
    used_pieces: tuple[Access, ...] = ()
    broadcasts: bool = False  # the spec lets its inputs differ in shape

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
    def needs_boxes(self) -> str:
        """What rules out the flat schedule, as in "a formula that reduces". Empty if nothing does."""
        return "reduces" if self.reduces else "splits" if self.splits else ""


def find_stage(op: Operator) -> Stage:
    """Raises InputError for a formula that is not one stage."""
    graph = op.formula
    if graph is None:
        return Stage()
    passes = Passes(graph)

    def ordered(names: Iterable[str]) -> tuple[str, ...]:
        wanted = set(names)
        return tuple(tensor.name for tensor in op.inputs if tensor.name in wanted)

    outputs = []
    for tensor in op.outputs:
        index = graph.outputs[tensor.name]
        direct = graph.direct_inputs(index)
        # A rule can make an output larger than its formula, as in `y = 0` with the shape of x.
        if isinstance(tensor.shape, Same | Broadcast):
            sources = [tensor.shape.source] if isinstance(tensor.shape, Same) else tensor.shape.sources
            have = {_shape_class(op, name) for name in direct}
            direct |= {name for name in sources if isinstance(name, str) and _shape_class(op, name) not in have}
        through = ordered(graph.inputs_of([index]) - direct)
        if index in passes.reduced and direct:
            message = f"output '{tensor.name}' is reduced, so it cannot take the shape of '{min(direct)}'"
            raise problem(tensor.position, message, "Leave its `shape` out")
        outputs.append(Output(tensor.name, ordered(direct), through, passes.after[index], index in passes.reduced))
    inputs = ordered(name for output in outputs for name in output.direct + output.through)
    classes = {_shape_class(op, name) for name in inputs}
    reductions = [graph.nodes[index] for index in graph.reductions()]
    pieces = [graph.nodes[index] for index in graph.pieces()]
    if with_axes := reductions + pieces:
        _require_plain_formats(op, with_axes[0])
    operands: dict[tuple[str, ...], bool] = {}
    for node in reductions:
        _check_reduction(graph, node, reductions[0])
        key = ordered(graph.direct_inputs(node.args[0]))
        operands[key] = operands.get(key, False) or node.op not in ("sum", "mean")
    keeps = _line_up(graph)
    return Stage(
        {name: keeps.get(name, True) for name in inputs},
        tuple(outputs),
        tuple(Reduced(*operand) for operand in operands.items()),
        reductions[0].value.axes if reductions else None,
        passes.count,
        any({_shape_class(op, name) for name in output.direct} != classes for output in outputs),
        any(node.op in ("argmax", "argmin") for node in reductions),
        tuple(node.value for node in pieces),
        len(classes) > 1,
    )


def _shape_class(op: Operator, name: str) -> object:
    """Equal for inputs that the spec gives one shape."""
    rules = {tensor.name: tensor.shape for tensor in op.inputs}
    seen: list[str] = []
    while isinstance(rule := rules[name], Same) and name not in seen:
        seen.append(name)
        name = rule.source
    if name in seen:
        return min(seen[seen.index(name) :])
    return rule if isinstance(rule, Dims) and -1 not in rule.dims else name


def _require_plain_formats(op: Operator, node: Node) -> None:
    used = {code for row in op.rows for code in row.formats}
    for name in (name for name, code in FORMATS.items() if code in used and ("C0" in name or "FRACTAL" in name)):
        message = f"the format {name} stores a tensor in blocks, so its axes are not those of `{node.text}`"
        raise problem(node.position, message, "Use ND, or another format that only orders the dims")


def _check_reduction(graph: Graph, node: Node, first: Node) -> None:
    if node.value.axes != first.value.axes:
        message = f"`{node.text}` and `{first.text}` reduce over different axes, and a kernel has one set of them"
        hint = "Write the same `axis` in both, reduce once over a list of axes, or make two operators"
        raise problem(node.position, message, hint)
    if not graph.direct_inputs(node.args[0]):
        message = f"`{node.text}` reduces what is already reduced"
        raise problem(node.position, message, "Reduce once, over a list of axes")


def _keep(reduction: Reduction) -> Keep:
    """Leading axes may go, since broadcasting puts them back."""
    axes = reduction.axes
    return axes is None or (isinstance(axes, tuple) and axes == tuple(range(len(axes)))) or reduction.keep


def _line_up(graph: Graph) -> dict[str, Keep]:
    """For each input, whether it lines up with the reductions' operands or with results that lack the axes."""
    hint = "Write keepdims=True in each reduction, so that its result lines up with its operand"

    def agreed(node: Node, keeps: Iterable[Keep]) -> Keep | None:
        distinct = set(keeps)
        if len(distinct) > 1:
            raise problem(node.position, f"`{node.text}` mixes values with and without the reduced axes", hint)
        return distinct.pop() if distinct else None

    inputs: dict[str, Keep] = {}

    def settle(node: Node, names: set[str], keep: Keep) -> None:
        agreed(node, [keep, *(inputs.setdefault(name, keep) for name in names)])

    nodes: dict[int, Keep] = {}
    for index in graph.live():
        node = graph.nodes[index]
        keeps = [nodes[arg] for arg in node.args if arg in nodes]
        if isinstance(node.value, Reduction):
            agreed(node, [True, *keeps])
            settle(node, graph.direct_inputs(node.args[0]), True)
            nodes[index] = _keep(node.value)
        elif (keep := agreed(node, keeps)) is not None:
            nodes[index] = keep
    for index in sorted(graph.outputs.values(), key=lambda index: index not in nodes):
        names = graph.direct_inputs(index)
        known = next((inputs[name] for name in sorted(names) if name in inputs), True)
        settle(graph.nodes[index], names, nodes.get(index, known))
    return inputs
