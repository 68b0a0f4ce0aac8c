"""The parts of an operator's signature that a spec and a compiled OpDef have in common."""

from __future__ import annotations

import itertools
import math
import numbers
import struct
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from opgen.base.errors import InputError, RefusalError, suggest
from opgen.hardware import DTYPES, DType, find_dtype
from opgen.hardware.dtypes import ALL_DTYPES

ATTR_TYPES = ("int", "float", "bool", "str", "list_int", "list_float", "list_bool", "list_list_int")
MAX_RANK = 25  # of gert::Shape
MAX_KERNEL_RANK = 8  # of a shape that a kernel reports
INT64_MAX = 2**63 - 1
UNKNOWN_DIM = -1
UNKNOWN_RANK = (-2,)

AttrValue = Any  # int, float, bool, str, or tuples of them
Shape = tuple[int, ...]
_T = TypeVar("_T")

_BOOLS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Row(NamedTuple):
    """One supported combination: a dtype and a format code for each input and then each output."""

    dtypes: tuple[DType, ...]
    formats: tuple[int, ...]
    unknown_formats: tuple[int, ...] = ()  # for shapes that are not known; empty where they are `formats`

    @staticmethod
    def of(dtypes: Iterable[DType], formats: Iterable[int], unknown_formats: Iterable[int]) -> Row:
        known, unknown = tuple(formats), tuple(unknown_formats)
        return Row(tuple(dtypes), known, () if unknown == known else unknown)


class ShapeRange(NamedTuple):
    """The least and the most that each dim can be. A most of -1 is no limit, and an unknown rank is [-2] in both."""

    least: Shape
    most: Shape

    @staticmethod
    def of(shape: Shape) -> ShapeRange:
        return ShapeRange(tuple(0 if dim == UNKNOWN_DIM else dim for dim in shape), shape)

    @property
    def shape(self) -> Shape:
        """With -1 for each dim that is not fixed."""
        return tuple(least if least == most else UNKNOWN_DIM for least, most in zip(*self, strict=False))

    def __str__(self) -> str:
        return format_shape(self.dims())

    def dims(self) -> list[str]:
        """Each as `3`, `1..8` or `1..`."""
        pairs = zip(*self, strict=False)
        return [str(a) if a == b else f"{a}.." if b == UNKNOWN_DIM else f"{a}..{b}" for a, b in pairs]


@dataclass(frozen=True)
class Attr:
    name: str
    type: str
    default: AttrValue = None  # None makes it required
    choices: tuple[AttrValue, ...] = ()


def read_attr_value(attr_type: str, value: Any) -> AttrValue:
    """Gives text or a Python value its attribute type. Raises ValueError, worded for the user."""
    if attr_type.startswith("list_"):
        if isinstance(value, str):
            value = _split_list(value)
        elif not isinstance(value, Iterable) or isinstance(value, Mapping):
            value = [value]
        return tuple(read_attr_value(attr_type.removeprefix("list_"), item) for item in value)
    if isinstance(value, str | numbers.Real):
        try:
            return _SCALAR_READERS[attr_type](value)
        except (ValueError, KeyError, OverflowError):
            pass
    expected = {"int": "a whole number of 64 bits", "float": "a number that fits float32", "bool": "true or false"}
    raise ValueError(f"expected {expected.get(attr_type, 'text')}, not {value!r}")


def _split_list(text: str) -> list[str]:
    """Splits `0,2`, `[0, 2]` or `[[1,2],[3]]` at its outermost commas."""
    text = text.strip()
    items, depth, start = [], 0, 0
    for index, char in enumerate(text):
        depth += {"[": 1, "]": -1}.get(char, 0)
        if char == "," and depth == 0:
            items.append(text[start:index])
            start = index + 1
    if not items and text.startswith("[") and text.endswith("]") and text.count("[") < 100_000:
        inner = text[1:-1].strip()
        return [] if not inner else _split_list(inner + ",")
    return [*items, text[start:]] if text[start:].strip() else items


def _read_int(value: Any) -> int:
    number = int(value, 16 if value.strip().lower().startswith("0x") else 10) if isinstance(value, str) else int(value)
    if not -INT64_MAX - 1 <= number <= INT64_MAX or (not isinstance(value, str) and number != value):
        raise ValueError
    return number


def _read_float(value: Any) -> float:
    if isinstance(value, str):
        value = value.strip().lower().replace(".inf", "inf").replace(".nan", "nan")
    number: float = struct.unpack("<f", struct.pack("<f", float(value)))[0]  # OpDef holds it as float32
    return number


def _read_str(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError
    return value


_SCALAR_READERS = {
    "int": _read_int,
    "float": _read_float,
    "bool": lambda value: _BOOLS[str(value).strip().lower()],
    "str": _read_str,
}


def format_attr_value(value: AttrValue) -> str:
    """The text that `--attr` reads back as the same value."""
    if isinstance(value, tuple):
        return "[" + ",".join(map(format_attr_value, value)) + "]"
    if isinstance(value, float):
        return shortest_float(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def shortest_float(value: float) -> str:
    """The fewest digits that give the same float32."""
    if not math.isfinite(value):
        return repr(value)
    target = _read_float(value)
    for digits in range(9):
        try:
            if _read_float(text := f"{target:.{digits}e}") == target:
                return repr(float(text))
        except OverflowError:  # the largest float32, rounded up
            continue
    return repr(target)


def require_known(given: Iterable[str], known: Sequence[str], op: str, what: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"{op} has no {what} '{name}'", suggest(name, known, f"Its {what}s"))


def members(name: str, given: Container[str]) -> list[str]:
    """The names under which an input is given: its own, or for a list `x[0]`, `x[1]` and so on."""
    if name in given:
        return [name]
    return list(itertools.takewhile(given.__contains__, (f"{name}[{index}]" for index in itertools.count())))


def owner(member: str) -> str:
    """`x` for both `x` and `x[1]`."""
    return member.partition("[")[0]


def of_member(by_output: Mapping[str, _T], member: str) -> _T:
    """What is said of a list holds for each member, unless the members have entries of their own."""
    return by_output[member if member in by_output else owner(member)]


def instances(name: str, is_list: bool, count: int) -> list[str]:
    """The names of an output's tensors: `y`, nothing where it is left out, or `y[0]`, `y[1]` and so on."""
    return [f"{name}[{index}]" for index in range(count)] if is_list else [name] * count


def require_inputs(op: str, shapes: Mapping[str, Shape], optional: Mapping[str, bool]) -> None:
    """Checks that the shapes are those of the operator's inputs, and that each could be a gert::Shape."""
    require_known(map(owner, shapes), list(optional), op, "input")
    for name in optional:
        if not members(name, shapes) and not optional[name]:
            raise InputError(f"input '{name}' of {op} is missing")
    for name, shape in shapes.items():
        if len(shape) > MAX_RANK:
            raise InputError(f"{name} has {len(shape)} dims, and a shape holds at most {MAX_RANK}")
        if shape != UNKNOWN_RANK and not all(-1 <= dim <= INT64_MAX for dim in shape):
            hint = "A dim is a 64-bit size or -1 for unknown, and -2 alone is an unknown rank"
            raise InputError(f"{name} cannot have the shape {format_shape(shape)}", hint)


def bind_attrs(op: str, attrs: Sequence[Attr], given: Mapping[str, Any]) -> dict[str, AttrValue]:
    """Every attribute's value, in declared order: the one given, or else its default."""
    require_known(given, [attr.name for attr in attrs], op, "attribute")
    values = {}
    for attr in attrs:
        value = given.get(attr.name, attr.default)
        if value is None:
            raise InputError(f"attribute '{attr.name}' of {op} has no default", f"Give --attr {attr.name}=VALUE")
        try:
            values[attr.name] = read_attr_value(attr.type, value)
        except ValueError as error:
            raise InputError(f"attribute '{attr.name}': {error}") from None
    return values


def read_dtypes(op: str, names: Sequence[str], given: Mapping[str, str | DType]) -> dict[str, DType]:
    require_known(given, names, op, "tensor")
    dtypes = {}
    for name, spelling in given.items():
        dtype = find_dtype(str(spelling))
        if dtype is None:
            raise InputError(f"unknown dtype '{spelling}' for {name}", suggest(str(spelling), DTYPES))
        dtypes[name] = dtype
    return dtypes


def named_dtype(value: AttrValue) -> DType | None:
    """The dtype that an attribute's value stands for: by name, or by its number in ge::DataType."""
    if isinstance(value, str):
        return find_dtype(value)
    return next((dtype for dtype in ALL_DTYPES.values() if dtype.code == value), None)


def choose_row(op: str, names: Sequence[str], rows: Sequence[Row], wanted: Mapping[str, DType], where: str = "") -> Row:
    """The first row that gives these tensors these dtypes."""
    columns = [index for index, name in enumerate(names) if name in wanted]
    for row in rows:
        if all(row.dtypes[index] == wanted[names[index]] for index in columns):
            return row
    asked = ", ".join(f"{names[index]}: {wanted[names[index]]}" for index in columns)
    offered = dict.fromkeys(", ".join(row.dtypes[index].name for index in columns) for row in rows)
    raise RefusalError(f"{op} does not take ({asked}){where}. It takes: " + "; ".join(offered))


def nearest_row(names: Sequence[str], rows: Sequence[Row], wanted: Mapping[str, DType]) -> Row:
    """The first row that has the most of these dtypes, with the rest of them put in."""
    row = max(rows, key=lambda row: sum(wanted.get(name) == d for name, d in zip(names, row.dtypes, strict=True)))
    return row._replace(dtypes=tuple(wanted.get(name, d) for name, d in zip(names, row.dtypes, strict=True)))


def format_shape(shape: Iterable[object]) -> str:
    return "[" + ", ".join(map(str, shape)) + "]"
