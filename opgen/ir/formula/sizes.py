"""Which of a formula's scalars are sizes, and which of its conditions may decide a shape."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from opgen.hardware.dtypes import INT32, INT64
from opgen.ir.formula.graph import Node
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.views import Calculation, HasDtype, Measured, Size, View, parts_of

MAX_STEPS = 200  # of one size or condition, written out

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "floordiv": "//", "mod": "%", "minimum": "min", "maximum": "max"}


def size_of(nodes: Sequence[Node], index: int, leaf: Callable[[Node], Size | None] | None = None) -> Size | None:
    """None unless it is whole-number arithmetic on literals, int attributes and shapes.

    A `Measured` gives its size, so none is in the result. `leaf` may give the size of any other node.
    """
    steps = iter(range(MAX_STEPS))

    def find(index: int) -> Size | None:
        node = nodes[index]
        if next(steps, None) is None:
            return None
        if node.op == "const":
            return node.value if type(node.value) is int and abs(node.value) < 2**63 else None
        if node.op == "attr" and isinstance(node.value, Measured):
            counted = (next(steps, None) for _ in parts_of(node.value.size))
            return None if None in counted else node.value.size
        if node.op == "attr":
            return node.value if node.value.type == "int" else None
        if node.op == "cast" and node.value in (INT32, INT64):
            return find(node.args[0])
        if node.op == "pow" and nodes[node.args[1]].op == "const" and nodes[node.args[1]].value in range(1, 9):
            return combine("*", [node.args[0]] * nodes[node.args[1]].value) if find(node.args[1]) else None
        if node.op == "neg":
            return None if (size := find(node.args[0])) is None else Calculation("-", 0, size)
        if node.op in _OPERATORS:
            return combine(_OPERATORS[node.op], node.args)
        return leaf(node) if leaf else None

    def combine(operator: str, args: Sequence[int]) -> Size | None:
        sizes = [size for size in map(find, args) if size is not None]
        return functools.reduce(lambda a, b: Calculation(operator, a, b), sizes) if len(sizes) == len(args) else None

    return find(index)


def is_shape_condition(nodes: Sequence[Node], index: int) -> bool:
    """Whether it is made of presence, bool attributes, and comparisons of sizes or of text, with and, or and not."""
    waiting = [index]
    for _ in range(MAX_STEPS):
        node = nodes[waiting.pop()]
        if node.op in ("and", "or", "not"):
            waiting += node.args
        elif node.op in OPERATIONS and OPERATIONS[node.op].typing == "compare":
            if not all(_is_of_type(nodes[arg], "str") or size_of(nodes, arg) is not None for arg in node.args):
                return False
        elif not _is_of_type(node, "bool") or isinstance(node.value, HasDtype):
            return False
        if not waiting:
            return True
    return False


def size_parts(node: Node) -> Iterator[object]:
    """What the arguments of a view, or the size of a `Measured`, are made of."""
    if isinstance(node.value, View):
        yield from (part for argument in node.value.arguments for part in parts_of(argument))
    elif isinstance(node.value, Measured):
        yield from parts_of(node.value.size)


def _is_of_type(node: Node, name: str) -> bool:
    return (node.op == "attr" and node.value.type == name) or (node.op == "const" and type(node.value).__name__ == name)
