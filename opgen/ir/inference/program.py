"""The shapes of a strided formula as calls of a few functions, which the reference evaluates and the host spells."""

from __future__ import annotations

import functools
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.base.errors import Position
from opgen.base.signature import INT64_MAX, Attr
from opgen.ir.formula import views
from opgen.ir.formula.anchors import SCANS, SCATTERS, SORTS
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.formula.sizes import is_shape_condition, size_of
from opgen.ir.formula.views import Calculation, DimsAlong, DimsOf, Given, Item, Length, Measured, Present, Product, View
from opgen.ir.names import camel_case
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes import rules
from opgen.ir.shapes.rules import Dims, FromFormula, Ints, Operand
from opgen.ir.shapes.symbolic import stretches_to, symbolic_shape

OPERANDS = ("Input", "Constant", "Attr", "Present", "TextIs")  # what a call gives
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_LOGIC = {"and": "&&", "or": "||", "not": "!"}
_NEVER_FAIL = frozenset(
    {*OPERANDS, *_COMPARISONS.values(), *_LOGIC.values(), "Literal", "ChooseSize", "Smaller", "Larger", "Scalar"}
    | {"List", "Join", "Length", "SizesOf", "AllAxes", "OrAllAxes"}
)
_MAX_LABEL = 48
_FUNCTIONS = dict.fromkeys(SCANS, "Scan") | dict.fromkeys(SORTS, "TopK") | dict.fromkeys(SCATTERS, "Scatter")
_SHAPING = {"piece": 2, **dict.fromkeys(SORTS, 1)}  # how many of their arguments the shape depends on
# What a view's result is called after its operand, where the formula gives it no name.
PARTICIPLES = {
    "slice": "sliced", "window": "sliced", "select": "selected", "unsqueeze": "unsqueezed", "squeeze": "squeezed",
    "reshape": "reshaped", "flip": "flipped", "broadcast_to": "stretched", "repeat": "repeated", "tile": "tiled",
    "crop": "cropped", "take": "taken", "take_along": "taken", "concat": "joined", "choose": "chosen",
    **dict.fromkeys(views.TRANSPOSES, "transposed"), **dict.fromkeys(SCANS, "scanned"), "matmul": "multiplied",
    **dict.fromkeys(SORTS, "sorted"), **dict.fromkeys(SCATTERS, "scattered"),
}  # fmt: skip


@dataclass(eq=False)
class Term:
    """A shape, a size or a list of sizes. Equal ones are one object."""

    function: str  # as the host's library has it
    args: tuple[Any, ...]  # terms, and plain values
    order: int  # it comes after its arguments
    may_fail: bool
    name: str = ""  # for its variable
    label: str = ""  # what a refusal calls it. Every shape that is worked out has one
    position: Position | None = None


class ShapeProgram:
    def __init__(
        self, graph: Graph, inputs: Sequence[Tensor], outputs: Sequence[Tensor], *, empty_is_all: bool, simplify: bool
    ) -> None:
        """With `simplify`, a broadcast whose result the inputs' rules tell is left out."""
        self._graph, self._empty_is_all, self._simplify = graph, empty_is_all, simplify
        self._inputs = {tensor.name: tensor for tensor in inputs}
        self._terms: dict[tuple[Any, ...], Term] = {}
        self._shapes: dict[int, Term] = {}
        self._conditions: dict[int, Term] = {}
        self._covered: dict[Term, set[Term]] = {}  # of a broadcast: the shapes that went into it
        self._stems: dict[Term, str] = {}  # the input or variable that a shape is named after
        self._position: Position | None = None
        self._scalar = self._term("Scalar")
        spoken = set()
        for index in range(len(graph.nodes)):
            term = self.shape(index)
            if term.label and index in graph.variables and term not in spoken:
                term.name = term.label = self._stems[term] = graph.variables[index]
                spoken.add(term)
        # The value of each Measured and Present, by its name.
        self.numbers = {
            n.value.name: self.size(n.value) for n in graph.nodes if isinstance(n.value, Measured | Present)
        }
        self.outputs = {tensor.name: self._output(tensor) for tensor in outputs}
        # A call is refused for the first of these that fails.
        self.checks = list(dict.fromkeys(map(self._check, outputs)))
        live = [graph.nodes[index] for index in graph.live()]
        used = [self.numbers[node.value.name] for node in live if isinstance(node.value, Measured | Present)]
        used += [self.size(node.value.arguments[1]) for node in live if node.op in SORTS]
        self.terms = needed([*self.outputs.values(), *self.checks, *used])
        self.variables = {term: term.name for term in self.terms if term.name and term.function != "Literal"}

    def operands(self, function: str) -> list[Any]:
        """The tensors or the attributes that it takes in this way."""
        return [term.args[0] for term in self.terms if term.function == function]

    def _term(self, function: str, *args: Any, sure: bool = False) -> Term:
        """`sure` says that it fails only if an argument does."""
        key = (function, *args)
        if key not in self._terms:
            may_fail = not (sure or function in _NEVER_FAIL) or any(isinstance(a, Term) and a.may_fail for a in args)
            self._terms[key] = Term(function, args, len(self._terms), may_fail, position=self._position)
        return self._terms[key]

    def _labelled(self, term: Term, name: str, label: str) -> Term:
        if not term.label and term.function != "Input":
            term.name, term.label = name, label if len(label) <= _MAX_LABEL else label[: _MAX_LABEL - 3] + "..."
        return term

    def input(self, name: str) -> Term:
        term = self._term("Input", name)
        term.name = self._stems[term] = name
        term.may_fail = self._inputs[name].optional
        return term

    def present(self, tensor: str) -> Term:
        return self._term("Present", tensor)

    # Sizes

    def size(self, size: views.Size | bool) -> Term:
        match size:
            case int():
                return self._term("Literal", max(-INT64_MAX - 1, min(int(size), INT64_MAX)))
            case str():
                return self._named_dim(size)
            case Present():
                return self.present(size.tensor)
            case Measured():
                term = self.size(size.size)
                term.name = term.name or size.name
                return term
            case Attr():
                return self._term("Attr", size)
            case Calculation(sign, left, right):
                return self._calculation(sign, self.size(left), self.size(right))
            case Item((DimsOf(node, None, None),), index):
                return self._dim(self.shape(node), self.size(index))
            case Item(of, index):
                return self._term("Item", self.sizes(of), self.size(index))
            case Product(of):
                return self._term(
                    "Product", self.sizes(of), sure=len(of) == 1 and isinstance(of[0], DimsOf | DimsAlong)
                )
            case Length(of):
                return self._term("Length", self.sizes(of))

    def _calculation(self, sign: str, left: Term, right: Term) -> Term:
        sure = sign in ("//", "%") and right.function == "Literal" and right.args[0] > 0
        return self._term({"min": "Smaller", "max": "Larger", "//": "/"}.get(sign, sign), left, right, sure=sure)

    def _dim(self, shape: Term, axis: Term) -> Term:
        rule = self._inputs[shape.args[0]].shape if shape.function == "Input" else None
        rank = len(rule.dims) if isinstance(rule, Dims) else 0
        return self._term("DimOf", shape, axis, sure=axis.function == "Literal" and -rank <= axis.args[0] < rank)

    def _named_dim(self, name: str) -> Term:
        """From the first required input that has it, or else from whichever optional one is there."""
        places = [
            (tensor, axis)
            for tensor in self._inputs.values()
            if isinstance(tensor.shape, Dims)
            for axis, dim in tensor.shape.by_axis
            if dim == name
        ]
        *others, (tensor, axis) = [place for place in places if not place[0].optional][:1] or places
        term = self._dim(self.input(tensor.name), self.size(axis))
        for tensor, axis in reversed(others):
            own = self._dim(self.input(tensor.name), self.size(axis))
            term = self._term("ChooseSize", self.present(tensor.name), own, term)
        term.name = name
        return term

    def sizes(self, sizes: views.Sizes) -> Term:
        lists: list[Term] = []
        for part in sizes:
            if isinstance(part, DimsOf):
                lists.append(self._sizes_of(self.shape(part.node), part.start, part.stop))
            elif isinstance(part, DimsAlong):
                lists.append(self._term("SizesAlong", *self._reduction(part.node)))
            elif isinstance(part, Given):
                lists.append(self._ints(part.source))
            else:
                before = lists.pop().args if lists and lists[-1].function == "List" else ()
                lists.append(self._term("List", *before, self.size(part)))
        return functools.reduce(functools.partial(self._term, "Join"), lists) if lists else self._term("List")

    def _sizes_of(self, shape: Term, start: int | None = None, stop: int | None = None) -> Term:
        ends = (start or 0, stop) if stop is not None else (start,) if start else ()
        return self._term("SizesOf", shape, *(self.size(end).args[0] for end in ends))

    def _ints(self, ints: Ints) -> Term:
        if isinstance(ints, str):
            return self._term("Constant", ints, self.input(ints))
        if isinstance(ints, Attr) and ints.type == "list_int":
            return self._term("Attr", ints)
        return self.sizes(ints if isinstance(ints, tuple) else (ints,))

    def _axes(self, shape: Term, axes: Ints | None) -> Term:
        if axes is None or (axes == () and self._empty_is_all):
            return self._term("AllAxes", shape)
        listed = self._ints(axes)
        return self._term("OrAllAxes", shape, listed) if self._empty_is_all and listed.function != "List" else listed

    def _reduction(self, index: int) -> tuple[Term, Term]:
        node = self._graph.nodes[index]
        operand = self.shape(node.args[0])
        return operand, self._axes(operand, node.value.axes)

    def reduced(self, index: int) -> Term:
        """The axes of a reduction's operand, from 0 and in order."""
        return self._term("AxesOf", *self._reduction(index))

    def condition(self, index: int) -> Term:
        """Of a shape condition, or of a number within one."""
        if index not in self._conditions:
            self._conditions[index] = self._condition(index)
        return self._conditions[index]

    def _condition(self, index: int) -> Term:
        nodes = self._graph.nodes
        node = nodes[index]
        if node.op in ("attr", "const"):
            return self.size(node.value)
        if (size := size_of(nodes, index)) is not None:
            return self.size(size)
        values = [nodes[arg].value for arg in node.args]
        if any(isinstance(value, str) or (isinstance(value, Attr) and value.type == "str") for value in values):
            same = self._term("TextIs", *sorted(values, key=lambda value: isinstance(value, str)))
            return same if node.op == "eq" else self._term("!", same)
        return self._term(_LOGIC.get(node.op) or _COMPARISONS[node.op], *map(self.condition, node.args))

    # Shapes

    def shape(self, index: int) -> Term:
        if index not in self._shapes:
            self._position = self._graph.nodes[index].position
            self._shapes[index] = self._shape(index)
        return self._shapes[index]

    def _shape(self, index: int) -> Term:
        nodes = self._graph.nodes
        node = nodes[index]
        if node.op == "input":
            return self.input(node.value.tensor)
        if isinstance(node.value, Measured):
            return self._scalar_of(self.size(node.value), node.text)
        if node.op in ("and", "or") and is_shape_condition(nodes, index):
            return self._scalar_of(self.condition(index), node.text)
        operands = [self.shape(arg) for arg in node.args]
        if node.op == "copy":
            return operands[0]
        if isinstance(node.value, Reduction):
            function = "Extreme" if node.op in ("max", "min", "argmax", "argmin") else "Reduce"
            term = self._term(function, *self._reduction(index), self.size(node.value.keep))
        elif isinstance(node.value, View):
            term = self._view(node.op, operands, node.value.arguments)
        elif node.op == "choose" and is_shape_condition(nodes, node.args[0]):
            condition, operands = self.condition(node.args[0]), operands[1:]
            if operands[0] is operands[1] and not condition.may_fail:
                return operands[0]
            term = self._term("Choose", condition, *operands, sure=True)
        else:
            operands = self._widest(operands)
            if len(operands) < 2:
                return operands[0] if operands else self._scalar
            term = self._broadcast(operands)
        stem, word = self._stems.get(operands[0], "") if operands else "", PARTICIPLES.get(node.op, node.op)
        self._stems.setdefault(term, stem)
        return self._labelled(term, f"{stem}_{word}" if stem else word, node.text)

    def _scalar_of(self, number: Term, text: str) -> Term:
        """A number that may be undefined takes part in a broadcast, so that its failure is not lost."""
        if not number.may_fail:
            return self._scalar
        return self._labelled(self._term("Scalar", number), f"{number.name or 'condition'}_scalar", text)

    def _widest(self, shapes: Sequence[Term]) -> list[Term]:
        """Without those that add nothing to the broadcast of the others."""
        kept = [shape for shape in dict.fromkeys(shapes) if shape is not self._scalar]
        for shape in reversed(kept.copy()):
            others = {each for other in kept if other is not shape for each in (other, *self._covered.get(other, ()))}
            if shape in others or any(self._stretches(shape, other) for other in others):
                kept.remove(shape)
        return kept

    def _stretches(self, shape: Term, whole: Term) -> bool:
        if not self._simplify or shape.function != "Input" or whole.function != "Input" or shape.may_fail:
            return False
        demands = {name: tensor.shape for name, tensor in self._inputs.items()}
        return stretches_to(symbolic_shape(shape.args[0], demands), symbolic_shape(whole.args[0], demands))

    def _broadcast(self, shapes: Sequence[Term]) -> Term:
        term = self._term("Broadcast", *sorted(shapes, key=lambda shape: shape.order))
        self._covered[term] = {each for shape in shapes for each in (shape, *self._covered.get(shape, ()))}
        return term

    def _view(self, view: str, operands: Sequence[Term], arguments: Sequence[views.Argument]) -> Term:
        if view == "slice":
            axis, start, stop, step = (None if each is None else self.argument(each) for each in arguments)
            step = step or self.size(1)
            start, stop = start or self._end(step, 0, INT64_MAX), stop or self._end(step, INT64_MAX, -INT64_MAX - 1)
            return self._term("Slice", *operands, axis, start, stop, step)
        given = [self.argument(() if each is None else each) for each in arguments[: _SHAPING.get(view)]]
        function = _FUNCTIONS.get(view) or camel_case(view)
        return self._term(function, *(*given, *operands) if view == "concat" else (*operands, *given))

    def argument(self, argument: views.Size | views.Sizes) -> Term:
        return self.sizes(argument) if isinstance(argument, tuple) else self.size(argument)

    def _end(self, step: Term, forwards: int, backwards: int) -> Term:
        """What a slice means by an end that is left out."""
        if step.function == "Literal":
            return self.size(forwards if step.args[0] > 0 else backwards)
        return self._term("ChooseSize", self._term(">", step, self.size(0)), self.size(forwards), self.size(backwards))

    # Outputs

    def _output(self, tensor: Tensor) -> Term:
        term, self._position = self.shape(self._graph.outputs[tensor.name]), tensor.position
        stated = tensor.shape.stated if isinstance(tensor.shape, FromFormula) else None
        if stated is None or (wanted := self._rule(stated, f"{tensor.name}_rule", "its rule")) is term:
            return term
        checked = self._term("MustBe", tensor.declared, term, wanted)
        return self._labelled(checked, f"{tensor.declared}_output", tensor.declared)

    def _check(self, tensor: Tensor) -> Term:
        term = self.outputs[tensor.name]
        return self._term("Choose", self.present(tensor.name), term, self._scalar) if tensor.optional else term

    def _rule(self, rule: Operand, name: str, label: str) -> Term:
        """The shape that a spec states for an output."""
        if isinstance(rule, str | rules.Same):
            return self.input(rule if isinstance(rule, str) else rule.source)
        shapes = [self._rule(each, "operand", rules.label(each)) for each in rules.operands(rule)]
        match rule:
            case Dims(dims, leading):
                listed = self._term("List", *map(self._stated_dim, dims))
                term = self._term("Shaped", self._term("Join", self._leading(), listed) if leading else listed)
            case rules.Broadcast():
                first, *rest = shapes
                for other in rest[:-1]:
                    first = self._labelled(self._broadcast([first, other]), "operand", rules.label(rule))
                term = self._broadcast([first, *rest[-1:]]) if rest else first
            case rules.Reduce(_, axes, keep):
                term = self._term("Reduce", *shapes, self._axes(shapes[0], axes), self.size(keep))
            case rules.Concat(_, axis):
                term = self._term("Concat", self._first(axis), *shapes)
            case rules.Transpose(_, None):
                term = self._term("ReverseAxes", *shapes)
            case rules.Split(_, pieces, axis):
                term = self._term("Piece", *shapes, self._first(axis), self.size(pieces))
            case _:
                function = {rules.Transpose: "Permute", rules.Slice: "Window", rules.Reshape: "Reshape"}[type(rule)]
                lists = (each for each in rules.arguments(rule) if each is not None and not isinstance(each, bool))
                term = self._term(function, *shapes, *map(self._ints, lists))
        return self._labelled(term, name, label)

    def _first(self, ints: Ints) -> Term:
        listed = self._ints(ints)
        first: Term = listed.args[0] if listed.function == "List" else self._term("Item", listed, self.size(0))
        return first

    def _leading(self) -> Term:
        source, rule = next(
            (tensor.name, tensor.shape)
            for tensor in self._inputs.values()
            if isinstance(tensor.shape, Dims) and tensor.shape.leading and not tensor.optional
        )
        return self._sizes_of(self.input(source), 0, -len(rule.dims) or None)

    def _stated_dim(self, dim: rules.Dim) -> Term:
        match dim:
            case rules.Arithmetic("ceil_div", left, right):
                rounded = rules.Arithmetic("+", left, rules.Arithmetic("-", right, 1))
                return self._stated_dim(rules.Arithmetic("//", rounded, right))
            case rules.Arithmetic(sign, left, right):
                return self._calculation(sign.replace("//", "/"), self._stated_dim(left), self._stated_dim(right))
            case rules.Measure(what, source):
                return self._term("Product" if what == "size" else "Length", self._sizes_of(self.input(source)))
        assert isinstance(dim, int | str | Attr)
        return self.size(dim)


def needed(roots: Iterable[Term], known: Container[Term] = ()) -> list[Term]:
    """These terms and all that they are made of, in order, but for those that are known."""
    found, pending = set(), list(roots)
    while pending:
        term = pending.pop()
        if term not in found and term not in known:
            found.add(term)
            pending += (arg for arg in term.args if isinstance(arg, Term))
    return sorted(found, key=lambda term: term.order)


@functools.lru_cache(maxsize=64)
def program_of(op: Operator) -> ShapeProgram:
    assert op.formula is not None
    empty_is_all, simplify = op.empty_axes_reduce_all, not op.resolve_unknown_dims
    return ShapeProgram(
        op.formula.written or op.formula, op.inputs, op.outputs, empty_is_all=empty_is_all, simplify=simplify
    )
