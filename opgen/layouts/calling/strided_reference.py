"""Writes a strided formula as Python: its views, its sizes, and the sides that only some calls can compute."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from opgen.base.signature import Attr
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.sizes import is_shape_condition, size_of, size_parts
from opgen.ir.formula.views import (
    Argument,
    Calculation,
    DimsAlong,
    DimsOf,
    Given,
    Item,
    Length,
    Measured,
    Present,
    Product,
    Size,
    Sizes,
    View,
)
from opgen.ir.shapes.rules import PRECEDENCE, Dims
from opgen.layouts.calling.reference import ReferenceWriter, literal
from opgen.vector.plan import Plan

# Of its operands and then its arguments. `views` has what NumPy lacks.
_CALLS = {
    "window": "views.window({0}, {1}, {2}, {3})",
    "piece": "np.split({0}, {2}, axis={1})[{3}]",
    "unsqueeze": "np.expand_dims({0}, {1})",
    "squeeze": "np.squeeze({0}, {1})",
    "reshape": "np.reshape({0}, {1})",
    "permute": "np.transpose({0}, {1})",
    "reverse_axes": "np.transpose({0})",
    "swap_axes": "np.swapaxes({0}, {1}, {2})",
    "move_axis": "np.moveaxis({0}, {1}, {2})",
    "flip": "np.flip({0}, {1})",
    "broadcast_to": "np.broadcast_to({0}, {1})",
    "repeat": "np.repeat({0}, {2}, axis={1})",
    "tile": "np.tile({0}, {1})",
    "crop": "views.crop({0}, {1}, {2})",
    "copy": "np.copy({0})",
    "take": "views.take({0}, {1}, axis={2})",
    "take_along": "views.take_along_axis({0}, {1}, axis={2})",
    "arange": "np.arange({0}, dtype=np.int32)",
    "cumsum": "np.cumsum({0}, {1})",
    "cumprod": "np.cumprod({0}, {1})",
    "cummax": "np.maximum.accumulate({0}, {1})",
    "cummin": "np.minimum.accumulate({0}, {1})",
    "topk": "np.take_along_axis({0}, views.top_places({0}, {1}, largest={2}), -1)",
    "argtopk": "views.top_places({0}, {1}, largest={2})",
    "scatter": "views.scatter({0}, {2}, {1}, axis={3})",
    "scatter_add": "views.scatter({0}, {2}, {1}, axis={3}, reduce=np.add)",
    "scatter_mul": "views.scatter({0}, {2}, {1}, axis={3}, reduce=np.multiply)",
    "scatter_max": "views.scatter({0}, {2}, {1}, axis={3}, reduce=np.maximum)",
    "scatter_min": "views.scatter({0}, {2}, {1}, axis={3}, reduce=np.minimum)",
    "matmul": "np.matmul({0}, {1})",
}
_MAX_SPELLED_AXIS = 4


class StridedWriter(ReferenceWriter):
    def __init__(self, plan: Plan, graph: Graph) -> None:
        super().__init__(plan, graph)
        self._taken.update(("views", "results", "slice", "len", "int", "min", "max"))
        self._inputs = {tensor.name: tensor for tensor in self._op.inputs}
        self._needs = [list(self._sources(index)) for index in range(len(graph.nodes))]
        self._sure: list[frozenset[int]] = []  # of each node: those that every call computes for it
        for index, node in enumerate(graph.nodes):
            sure = [self._sure[each] for each in self._needs[index]]
            if self._branches(node):
                sure[-2:] = [sure[-2] & sure[-1]]
            self._sure.append(frozenset([index]).union(*sure))
        self._names: dict[int, str] = {}

    def lines(self) -> list[str]:
        graph, outputs = self._graph, self._op.outputs
        needed = set(graph.outputs.values())
        for index in reversed(range(len(graph.nodes))):
            needed.update(self._needs[index] if index in needed else ())
        self._uses.clear()
        self._uses.update([*(each for index in needed for each in self._needs[index]), *graph.outputs.values()])
        given = [index for index in sorted(needed) if graph.nodes[index].op == "input"]
        # An output that is left out may be one that its call cannot compute.
        lines = self._block([*given, *(graph.outputs[tensor.name] for tensor in outputs if not tensor.optional)])
        results = ", ".join(f'"{t.declared}": {self._texts[graph.outputs[t.name]]}' for t in outputs if not t.optional)
        if not any(tensor.optional for tensor in outputs):
            return [*lines, f"return {{{results}}}"]
        lines.append(f"results = {{{results}}}")
        for tensor in (tensor for tensor in outputs if tensor.optional):
            own, text = self._side(graph.outputs[tensor.name])
            lines += [
                f'if "{tensor.declared}" in dtypes:',
                *_indented([*own, f'results["{tensor.declared}"] = {text}']),
            ]
        return [*lines, "return results"]

    def _branches(self, node: Node) -> bool:
        return node.op == "choose" and is_shape_condition(self._graph.nodes, node.args[0])

    def _is_condition(self, index: int) -> bool:
        """Whether it is written as one expression, since what follows `and` or `or` may be undefined."""
        return self._graph.nodes[index].op in ("and", "or") and is_shape_condition(self._graph.nodes, index)

    def _sources(self, index: int) -> Iterator[int]:
        """The nodes whose text its own has in it. The sides of a choice come last."""
        nodes = self._graph.nodes
        whole = self._is_condition(index)
        for each in self._graph.reachable([index]) if whole else [index]:
            for part in size_parts(nodes[each]):
                if isinstance(part, DimsOf | DimsAlong):
                    yield part.node if isinstance(part, DimsOf) else nodes[part.node].args[0]
        yield from () if whole else nodes[index].args

    def _block(self, roots: Iterable[int]) -> list[str]:
        lines: list[str] = []
        for index in sorted(set().union(*(self._sure[root] for root in roots)) - self._texts.keys()):
            node = self._graph.nodes[index]
            lines += self._choice(index, node) if self._branches(node) else self._define(index, node)
        return lines

    def _side(self, root: int) -> tuple[list[str], str]:
        """Its lines and its value. What they define is not there afterwards."""
        before = dict(self._texts)
        lines, text = self._block([root]), self._texts[root]
        self._texts = before
        return lines, text

    def _choice(self, index: int, node: Node) -> list[str]:
        condition = self._texts[node.args[0]]
        (first, a), (second, b) = map(self._side, node.args[1:])
        name = self._texts[index] = self._name(index, self._graph.variables.get(index))
        if not first and not second:
            return [f"{name} = {a} if {condition} else {b}"]
        sides = (_indented([*lines, f"{name} = {text}"]) for lines, text in ((first, a), (second, b)))
        return [f"if {condition}:", *next(sides), "else:", *next(sides)]

    def _name(self, index: int, wanted: str | None) -> str:
        if index not in self._names:
            self._names[index] = self._claim(wanted, f"value{len(self._names)}")
        return self._names[index]

    def _expression(self, index: int, node: Node) -> str:
        if self._is_condition(index):
            self._infix.add(index)
            return self._condition(index)
        if isinstance(node.value, Measured | Present):
            return self._size(node.value)
        if node.op == "input" and self._inputs[node.value.tensor].optional:
            return f'given.get("{node.value.tensor}")'
        if not isinstance(node.value, View):
            return super()._expression(index, node)
        operands, arguments = [self._texts[arg] for arg in node.args], node.value.arguments
        given = [self._view_argument(each) for each in arguments]
        if node.op == "concat":
            return f"np.concatenate([{', '.join(operands)}], axis={given[0]})"
        if node.op in ("slice", "select"):
            return self._indexed(node.args[0], arguments[0], given[1:])
        if node.op == "flip" and not (
            isinstance(arguments[0], tuple) and any(isinstance(a, Size) for a in arguments[0])
        ):
            given = [f"{given[0]} or None" if arguments[0] else "None"]
        return _CALLS[node.op].format(*operands, *given)

    def _indexed(self, operand: int, axis: Argument, index: list[str]) -> str:
        if not isinstance(axis, int) or abs(axis) > _MAX_SPELLED_AXIS:
            key = index[0] if len(index) == 1 else f"slice({', '.join(index)})"
            return f"views.along({self._texts[operand]}, {self._view_argument(axis)}, {key})"
        key = ":".join("" if end == "None" else end for end in (index[:2] if index[2:] == ["1"] else index))
        keys = [":"] * axis + [key] if axis >= 0 else ["...", key] + [":"] * (-axis - 1)
        return f"{self._primary(operand)}[{', '.join(keys)}]"

    def _primary(self, index: int) -> str:
        return f"({self._texts[index]})" if index in self._infix else self._texts[index]

    def _condition(self, index: int) -> str:
        nodes = self._graph.nodes
        node = nodes[index]
        if node.op == "const":
            return literal(node.value)
        if (size := node.value if node.op == "attr" else size_of(nodes, index)) is not None:
            return self._size(size)
        parts = [self._condition(arg) for arg in node.args]
        if OPERATIONS[node.op].typing == "compare":
            return OPERATIONS[node.op].numpy.format(*parts)
        enclosed = [
            f"({text})" if nodes[arg].op in ("and", "or") else text for arg, text in zip(node.args, parts, strict=True)
        ]
        return f"not {enclosed[0]}" if node.op == "not" else f" {node.op} ".join(enclosed)

    def _view_argument(self, argument: Argument) -> str:
        return (
            "None"
            if argument is None
            else self._sizes(argument)
            if isinstance(argument, tuple)
            else self._size(argument)
        )

    def _size(self, size: Size, context: int = 0) -> str:
        """`context` is the precedence below which it needs parentheses."""
        match size:
            case Measured():
                return self._size(size.size, context)
            case Present():
                return f'"{size.tensor}" in {"given" if size.tensor in self._inputs else "dtypes"}'
            case int() | Attr():
                return self._argument(size)
            case str():
                return self._named_dim(size)
            case Calculation(sign, left, right) if sign in PRECEDENCE:
                own = PRECEDENCE[sign]
                text = f"{self._size(left, own)} {sign} {self._size(right, own + 1)}"
                return f"({text})" if own < context else text
            case Calculation(function, left, right):
                return f"{function}({self._size(left)}, {self._size(right)})"
            case Item(of, index):
                return f"{self._sizes(of)}[{self._size(index)}]"
            case Product(of):
                return f"int(np.prod({self._sizes(of)}))"
            case Length(of):
                return f"len({self._sizes(of)})"

    def _named_dim(self, name: str) -> str:
        places = [
            (
                tensor,
                f'np.shape(given["{tensor.name}"])[{axis}]'
                if tensor.constant
                else f'given["{tensor.name}"].shape[{axis}]',
            )
            for tensor in self._op.inputs
            if isinstance(tensor.shape, Dims)
            for axis, dim in tensor.shape.by_axis
            if dim == name
        ]
        *others, (_, text) = [place for place in places if not place[0].optional][:1] or places
        for tensor, own in reversed(others):
            text = f'({own} if "{tensor.name}" in given else {text})'
        return text

    def _sizes(self, sizes: Sizes) -> str:
        parts = [self._size(part) if isinstance(part, Size) else f"*{self._listed(part)}" for part in sizes]
        return parts[0][1:] if len(parts) == 1 and parts[0].startswith("*") else f"[{', '.join(parts)}]"

    def _listed(self, part: DimsOf | DimsAlong | Given) -> str:
        if isinstance(part, Given):
            return self._argument(part.source)
        if isinstance(part, DimsAlong):
            node = self._graph.nodes[part.node]
            empty = "" if self._op.empty_axes_reduce_all else ", empty_is_all=False"
            return f"views.dims_along({self._texts[node.args[0]]}, {self._argument(node.value.axes)}{empty})"
        on_host = self._graph.nodes[part.node].on_host
        whole = f"np.shape({self._texts[part.node]})" if on_host else f"{self._primary(part.node)}.shape"
        ends = ":".join("" if end is None else str(end) for end in (part.start, part.stop))
        return whole if ends == ":" else f"{whole}[{ends}]"


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
