"""What a spec can say about a tensor's shape."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opgen.base.signature import Attr, format_shape

Ints = tuple[int, ...] | Attr | str  # a literal, an attribute, or the name of a constant input
Flag = bool | Attr


@dataclass(frozen=True)
class Arithmetic:
    operator: str  # + - * / // % min max ceil_div; `/` must leave no remainder
    left: Dim
    right: Dim


@dataclass(frozen=True)
class Measure:
    what: str  # `size` or `rank`
    source: str


@dataclass(frozen=True)
class Axis:
    """`x.shape[index]`, in a condition or a workspace size."""

    source: str
    index: int


@dataclass(frozen=True)
class AtMost:
    """A dim of an output that the kernel decides."""

    bound: Dim


Dim = int | str | Attr | Arithmetic | Measure | Axis | AtMost


@dataclass(frozen=True)
class Same:
    source: str


@dataclass(frozen=True)
class Broadcast:
    sources: tuple[Operand, ...]


@dataclass(frozen=True)
class Dims:
    """A name stands for one size across the inputs, and on an input -1 is any size."""

    dims: tuple[Dim, ...]
    leading: bool = False  # `...` comes before them: any number of dims, the same wherever it is written

    @property
    def by_axis(self) -> list[tuple[int, Dim]]:
        """Each dim with its axis, which after `...` counts from the end."""
        return list(enumerate(self.dims, -len(self.dims) if self.leading else 0))

    def written_out(self, count: int) -> tuple[Dim, ...]:
        """The dims where `...` stands for this many, each of which gets a name that no spec can have."""
        return (*(f"...{axis}" for axis in range(count if self.leading else 0)), *self.dims)


@dataclass(frozen=True)
class Reduce:
    source: Operand
    axes: Ints | None  # None is every axis
    keep: Flag = False


@dataclass(frozen=True)
class Concat:
    sources: tuple[Operand, ...]  # several tensors, or one list
    axis: Ints = (0,)


@dataclass(frozen=True)
class Transpose:
    source: Operand
    perm: Ints | None = None  # None reverses the axes


@dataclass(frozen=True)
class Slice:
    """Along each axis, `x[begin : begin + size][::step]`. A size of -1 reaches the end."""

    source: Operand
    begin: Ints
    size: Ints
    step: Ints = ()


@dataclass(frozen=True)
class Reshape:
    source: Operand
    dims: Ints


@dataclass(frozen=True)
class Split:
    """Each of a number of equal pieces along an axis."""

    source: Operand
    pieces: int
    axis: Ints = (0,)


@dataclass(frozen=True)
class Custom:
    """Written by hand, in the host code."""


@dataclass(frozen=True)
class FromFormula:
    """What a strided formula gives. `program` says how."""

    stated: Rule | None = None  # what the spec, or the input that it overwrites, says that it must come to
    sources: tuple[str, ...] = ()  # the inputs whose shapes the formula's shapes follow from
    given: tuple[Attr | str, ...] = ()  # the attributes and constant inputs that they follow from


Rule = Same | Broadcast | Dims | Reduce | Concat | Transpose | Slice | Reshape | Split | Custom | FromFormula
Operand = str | Rule  # an input's name, or a rule within a rule

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "%": 2}


def operands(rule: Operand) -> tuple[Operand, ...]:
    if isinstance(rule, Broadcast | Concat | FromFormula):
        return rule.sources
    return () if isinstance(rule, str | Dims | Custom) else (rule.source,)


def arguments(rule: Operand) -> tuple[Ints | Flag | None, ...]:
    match rule:
        case Reduce():
            return rule.axes, rule.keep
        case Concat() | Split():
            return (rule.axis,)
        case Transpose():
            return (rule.perm,)
        case Slice():
            return rule.begin, rule.size, rule.step
        case Reshape():
            return (rule.dims,)
        case FromFormula():
            return rule.given
    return ()


def walk(rules: Iterable[Operand]) -> Iterator[Operand]:
    """Every rule and input within these, each after its operands."""
    for rule in rules:
        yield from walk(operands(rule))
        yield rule


def terms(dims: Iterable[Dim]) -> Iterator[Dim]:
    """The numbers, names, attributes and measures that these dims are made of."""
    for dim in dims:
        if isinstance(dim, Arithmetic):
            yield from terms((dim.left, dim.right))
        elif isinstance(dim, AtMost):
            yield from terms((dim.bound,))
        else:
            yield dim


def is_computed(dim: Dim) -> bool:
    return not isinstance(dim, int | str)


def kernel_decides(rule: Rule | None) -> bool:
    return isinstance(rule, Dims) and any(isinstance(dim, AtMost) for dim in rule.dims)


def label(rule: Operand) -> str:
    """What a message calls an operand."""
    if isinstance(rule, str):
        return rule
    if isinstance(rule, Dims):
        return format_shape(["..."] * rule.leading + [format_dim(dim) for dim in rule.dims])
    return f"{type(rule).__name__.lower()}({', '.join(map(label, operands(rule)))})"


def format_dim(dim: Dim, context: int = 0) -> str:
    """`context` is the precedence below which it needs parentheses."""
    match dim:
        case Arithmetic(operator, left, right) if operator in PRECEDENCE:
            own = PRECEDENCE[operator]
            text = f"{format_dim(left, own)} {operator} {format_dim(right, own + 1)}"
            return f"({text})" if own < context else text
        case Arithmetic(operator, left, right):
            return f"{operator}({format_dim(left)}, {format_dim(right)})"
        case Measure(what, source):
            return f"{what}({source})"
        case Axis(source, index):
            return f"{source}.shape[{index}]"
        case AtMost(bound):
            return f"at_most({format_dim(bound)})"
    return dim.name if isinstance(dim, Attr) else str(dim)
