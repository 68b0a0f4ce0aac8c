"""The nodes of a formula that move elements and compute nothing, and the sizes that they take as arguments.

Every spelling of NumPy and PyTorch is read into these few. An axis or an index may be negative, and then counts from
the end.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from opgen.base.signature import Attr
from opgen.hardware import DType


@dataclass(frozen=True)
class Calculation:
    operator: str  # + - * // % min max, as Python has them
    left: Size
    right: Size


@dataclass(frozen=True)
class Item:
    """One entry of a list, as in `x.shape[-1]` or `begin[0]`."""

    of: Sizes
    index: Size


@dataclass(frozen=True)
class Product:
    of: Sizes


@dataclass(frozen=True)
class Length:
    of: Sizes


Size = int | str | Attr | Calculation | Item | Product | Length  # a str is a dim that an input's shape names


@dataclass(frozen=True)
class DimsOf:
    """`value.shape[start:stop]`. The value itself need not be computed."""

    node: int
    start: int | None = None
    stop: int | None = None


@dataclass(frozen=True)
class DimsAlong:
    """The dims that a reduction's node covers."""

    node: int


@dataclass(frozen=True)
class Given:
    """The entries of a `list_int` attribute, or of the constant input of this name."""

    source: Attr | str


Sizes = tuple[Size | DimsOf | DimsAlong | Given, ...]  # a list of whole numbers: these parts, end to end
Argument = Size | Sizes | None


@dataclass(frozen=True)
class View:
    """What such a node holds. `VIEWS` names its arguments."""

    arguments: tuple[Argument, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Measured(Attr):
    """A number that a call's shapes give. The host treats it as it does an int attribute."""

    size: Size


@dataclass(frozen=True, kw_only=True)
class Present(Attr):
    """Whether a call has an optional tensor. The host treats it as it does a bool attribute."""

    tensor: str


@dataclass(frozen=True, kw_only=True)
class HasDtype(Attr):
    """Whether a tensor or a type variable has a dtype. Each row of dtypes settles it, so no host ever computes it."""

    holder: str
    dtype: DType


# The arguments of each, beside its operands. Those in the plural are `Sizes`.
VIEWS: dict[str, tuple[str, ...]] = {
    "slice": ("axis", "start", "stop", "step"),  # Python's, along one axis; start and stop may be None
    "window": ("begins", "sizes", "steps"),  # the shape rule `slice`
    "piece": ("axis", "count", "number"),  # one of `count` equal pieces; the last two are ints
    "select": ("axis", "index"),  # drops the axis
    "unsqueeze": ("axis",),  # of the result
    "squeeze": ("axis",),  # which must be 1
    "reshape": ("dims",),  # one may be -1
    "permute": ("axes",),
    "reverse_axes": (),
    "swap_axes": ("first", "second"),
    "move_axis": ("source", "destination"),
    "flip": ("axes",),  # none flips every axis
    "broadcast_to": ("dims",),  # its operand may be a scalar of the host, as in `zeros`
    "repeat": ("axis", "count"),  # each element, as np.repeat does
    "tile": ("counts",),  # as np.tile
    "crop": ("axis", "dims"),  # to the first `dims` elements along every other axis; the ranks are equal
    "copy": (),  # the same values, stored in the workspace
    # Two operands: a value and its indices. An index out of range is clamped, after a negative one has been wrapped.
    "take": ("axis",),  # as np.take
    "take_along": ("axis",),  # as np.take_along_axis, which broadcasts the other axes
    "concat": ("axis",),  # one operand or more
    "arange": ("count",),  # no operand: 0 to count - 1 in int32, and empty for a negative count
}
INDEXINGS = ("take", "take_along")
RESHAPES = ("reshape", "unsqueeze", "squeeze")  # they keep the order of the elements
TRANSPOSES = ("permute", "reverse_axes", "swap_axes", "move_axis")


def parts_of(argument: Argument | DimsOf | DimsAlong | Given) -> Iterator[object]:
    """The numbers, names, attributes, lists and dims of values that an argument is made of."""
    if isinstance(argument, tuple):
        yield from (part for entry in argument for part in parts_of(entry))
    elif isinstance(argument, Calculation):
        yield from parts_of((argument.left, argument.right))
    elif isinstance(argument, Item):
        yield from parts_of((*argument.of, argument.index))
    elif isinstance(argument, Product | Length):
        yield from parts_of(argument.of)
    elif argument is not None:
        yield argument
