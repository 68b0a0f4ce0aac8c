"""Reads a spec's shapes as a formula that lines every input up with the outputs, and computes nothing."""

from __future__ import annotations

from dataclasses import replace

from opgen.base.errors import InputError, problem
from opgen.base.signature import Attr
from opgen.ir.formula.graph import Graph
from opgen.ir.inference.any_call import certain_failures
from opgen.ir.inference.program import program_of
from opgen.ir.operator import ANCHORED_NAMES, Operator, Tensor
from opgen.ir.shapes import rules
from opgen.ir.shapes.patterns import StaticShape
from opgen.schedules.strided.outline_nodes import Nodes, listed
from opgen.schedules.strided_skeleton.lookups import Lookup, find_lookups, looked_up

_MAX_PIECES = 8
_INSTEAD = {
    rules.Reduce: ("reduces", "Write `schedule: rows` or `columns`, or a formula"),
    rules.Concat: ("joins tensors", "Write a formula with concat(), or `schedule: auto`"),
    rules.Custom: ("is custom", "Write the shape as dims or as a rule, or write `schedule: auto`"),
}
_INDEX_EXAMPLE = "as in `ids: {dtype: int32, shape: [T], values: [0, V - 1]}` beside a table of `shape: [V, D]`"


def with_constants(op: Operator) -> Operator:
    """The inputs whose values a shape rule reads are the host's."""
    in_rules = {argument for rule in rules.walk(op.rules) for argument in rules.arguments(rule)}
    return replace(op, inputs=tuple(t._replace(constant=t.name in in_rules) for t in op.inputs))


def outline_of_views(op: Operator) -> Graph:
    """Raises InputError for a tensor that the spec does not relate to the others."""
    for tensor in op.outputs:
        _require_views(tensor)
    return _Outliner(op).graph()


def with_outline(op: Operator, outline: Graph) -> Operator:
    """Raises InputError if no call gives the outputs the shapes that the spec states."""
    implied = op.schedule in ANCHORED_NAMES  # whose outputs need no rule, since the anchor gives them their shape
    stated = [None if implied and not (t.has_own_rule or t.in_place) else t.shape for t in op.outputs]
    outputs = tuple(t._replace(shape=rules.FromFormula(rule)) for t, rule in zip(op.outputs, stated, strict=True))
    outlined = replace(op, formula=outline, outputs=outputs)
    program = program_of(outlined)
    if failures := certain_failures(program, {tensor.name: tensor.shape for tensor in op.inputs}):
        raise InputError(failures[:1])
    sources, given = tuple(program.operands("Input")), (*program.operands("Attr"), *program.operands("Constant"))
    shapes = (rules.FromFormula(rule, sources, given) for rule in stated)
    return replace(outlined, outputs=tuple(t._replace(shape=s) for t, s in zip(op.outputs, shapes, strict=True)))


def viewed_inputs(rule: rules.Rule | None) -> list[str]:
    """Those of which it is a view. A rule that only states a shape has none."""
    parts = rules.walk([rule] if rule and _is_view(rule) else [])
    return list(dict.fromkeys(part for part in parts if isinstance(part, str)))


def _is_view(rule: rules.Rule) -> bool:
    return not isinstance(rule, rules.Same | rules.Dims)


def _require_views(output: Tensor) -> None:
    pieces = 1
    for rule in rules.walk([output.shape] if output.shape else []):
        if isinstance(rule, rules.Reduce | rules.Concat | rules.Custom):
            what, hint = _INSTEAD[type(rule)]
            raise problem(output.position, f"the shape of '{output.declared}' {what}, so no view gives it", hint)
        if isinstance(rule, rules.Dims) and rules.kernel_decides(rule):
            message = f"the kernel decides the shape of '{output.declared}', so no view gives it"
            raise problem(output.position, message, "Write `schedule: auto`")
        pieces *= rule.pieces if isinstance(rule, rules.Split) else 1
    if pieces > _MAX_PIECES:
        message = f"the maths gets a tile of each piece, so '{output.declared}' is one of at most {_MAX_PIECES}"
        raise problem(output.position, message, "Write slice() for the one piece that it needs")


class _Outliner:
    def __init__(self, op: Operator) -> None:
        self._op, self._nodes = op, Nodes(op)
        self._viewed = list(dict.fromkeys(name for rule in op.rules for name in viewed_inputs(rule)))
        self._beside: dict[str, list[int]] = {name: [] for name in self._viewed}  # what shares each one's view
        self._others: list[int] = []  # what lines up with the outputs as it is
        self._lookups = [] if op.schedule == "move" else self._own_lookups()

    def _own_lookups(self) -> list[Lookup]:
        return [lookup for lookup in find_lookups(self._op) if lookup.table.name not in self._viewed]

    def graph(self) -> Graph:
        op, nodes = self._op, self._nodes
        if op.schedule == "gather" and not self._lookups:
            message = (
                f"`gather` needs an integer input whose `values` run over a dim of a table, and {op.name} has none"
            )
            raise problem(op.schedule_position or op.position, message, f"Declare one, {_INDEX_EXAMPLE}")
        space = self._space()
        settled = {*self._viewed, *op.constants, *(lookup.ids.name for lookup in self._lookups)}
        for tensor in (tensor for tensor in op.inputs if tensor.name not in settled):
            self._place(tensor, space)
        viewing = [tensor for tensor in op.outputs if tensor.shape and _is_view(tensor.shape)]
        if not self._others and not self._viewed:
            message = f"{op.name} has no input whose elements the maths could get"
            raise problem(op.position, message, "Write `schedule: auto`")
        root = nodes.together([*(node for tensor in viewing for node in self._of_output(tensor)), *self._others])
        if nodes.shape(root) != space and isinstance(rule := op.outputs[0].shape, rules.Same | rules.Dims):
            root = nodes.together([nodes.view("broadcast_to", [root], nodes.sizes(rule))])
        return nodes.graph(root)

    def _space(self) -> StaticShape:
        """The shape of all outputs."""
        first, *others = self._op.outputs
        space = self._nodes.shape(self._of_output(first)[0])
        for other in (other for other in others if self._nodes.shape(self._of_output(other)[0]) != space):
            message = f"one tile serves all outputs, and the spec does not show that '{other.declared}' has the shape"
            hint = "Give both the same `shape`. For several shapes write a formula, or `schedule: rows`"
            raise problem(other.position, f"{message} of '{first.declared}'", hint)
        return space

    def _of_output(self, output: Tensor) -> list[int]:
        assert output.shape is not None
        self._nodes.position = output.position
        if isinstance(output.shape, rules.Same):
            return [self._nodes.input(output.shape.source)]
        return self._views(output.shape)

    def _views(self, rule: rules.Operand) -> list[int]:
        """Values of the rule's shape: one for each piece."""
        nodes, text = self._nodes, rules.label(rule)
        if isinstance(rule, str | rules.Same):
            name = rule if isinstance(rule, str) else rule.source
            own, beside = nodes.input(name), self._beside.get(name)
            return [nodes.together([own, *beside]) if beside else own]
        if isinstance(rule, rules.Dims):
            return [nodes.blank(nodes.sizes(rule), text)]
        operands = [node for operand in rules.operands(rule) for node in self._views(operand)]
        match rule:
            case rules.Transpose(_, None):
                return [nodes.view("reverse_axes", [x], text=text) for x in operands]
            case rules.Transpose(_, perm) if perm is not None:
                return [nodes.view("permute", [x], listed(perm), text=text) for x in operands]
            case rules.Slice(_, begin, size, step):
                return [nodes.view("window", [x], *map(listed, (begin, size, step)), text=text) for x in operands]
            case rules.Reshape(_, dims):
                return [nodes.view("reshape", [x], listed(dims), text=text) for x in operands]
            case rules.Split(_, count, axis):
                (along,), pieces = listed(axis), ((x, number) for x in operands for number in range(count))
                assert isinstance(along, int | Attr)
                return [nodes.view("piece", [x], along, count, number, text=text) for x, number in pieces]
        return [nodes.together(operands)]

    def _place(self, tensor: Tensor, space: StaticShape) -> None:
        """Lines an input up with the outputs, or else with an input of which they are a view."""
        nodes, name = self._nodes, tensor.name
        nodes.position = tensor.position
        lookups = [lookup for lookup in self._lookups if lookup.table is tensor]
        for lookup in (lookup for lookup in lookups if lookup.ids.optional):
            message = f"'{lookup.ids.name}' is optional, so it cannot index '{name}'"
            raise problem(lookup.ids.position, message, "Make it required, or write a formula with a choice")
        places = [(space, self._others), *((nodes.shape(nodes.input(x)), own) for x, own in self._beside.items())]
        for value in [looked_up(nodes, lookup) for lookup in lookups] or [nodes.input(name)]:
            for whole, fellows in places:
                if (node := nodes.lined_up(value, whole)) is not None:
                    fellows.append(nodes.if_present(name, node) if tensor.optional else node)
                    break
            else:
                raise self._misfit(tensor, nodes.text(value), bool(lookups))

    def _misfit(self, tensor: Tensor, text: str, is_table: bool) -> InputError:
        output = self._op.outputs[0]
        message = f"the declared shapes do not show how {text} lines up with '{output.declared}'"
        if is_table:
            hint = f"Give '{output.declared}' the table's shape, with the index's dims in place of the indexed one"
            hint += ", as in `shape: [T, D]` for ids of `[T]` and a table of `[V, D]`"
        elif self._op.schedule == "move" and any(lookup.table is tensor for lookup in self._own_lookups()):
            hint = "To look its rows up, write `schedule: gather`"
        elif not (self._viewed or output.has_own_rule):
            hint = f"Give '{output.declared}' a `shape`, such as transpose({tensor.name}), or give the inputs theirs"
        else:
            hint = f"Give '{tensor.name}' a `shape` with dims of '{output.declared}' in their order, or [] for a scalar"
            hint += "".join(f", or same({name}) for the view that {name} gets" for name in self._viewed[:1])
            hint += ". A table needs an index with `values`. With `schedule: rows` the maths can fetch from any input"
        return problem(tensor.position, message, hint)
