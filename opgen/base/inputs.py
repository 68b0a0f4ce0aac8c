"""Inputs as a caller gives them: the chip, shapes or ranges, members of lists, and the values of constant inputs."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Collection, Container, Mapping, Sequence
from typing import Any, TypeVar

from opgen.base.errors import InputError, suggest
from opgen.base.signature import (
    INT64_MAX,
    UNKNOWN_DIM,
    UNKNOWN_RANK,
    Shape,
    ShapeRange,
    format_shape,
    members,
    owner,
    read_attr_value,
    require_known,
)
from opgen.hardware import CHIPS, DEFAULT_FAMILY, FAMILIES, Chip, DType, find_chip

T = TypeVar("T")

GivenDims = Sequence[int | str]  # a dim is a number, or text such as `1..8`
GivenShapes = Mapping[str, GivenDims | Sequence[GivenDims]]  # a list takes one shape for each member

MAX_MEMBERS = 256
_MAX_RANK, _MAX_OUTPUT = 25, 2**31  # of an output that is given: what a shape of the toolkit holds, and what a run can
DIM = re.compile(r"-?[0-9]{1,30}|([0-9]{0,30})\.\.([0-9]{0,30})")


def choose_chip(op: str, families: Collection[str], soc: str | None = None) -> Chip:
    """The chip named; else the default one, or the first of the families that the operator is configured for."""
    known = [name for name in families if name in FAMILIES]
    if soc is None and not known:
        hint = f"To run it as for another chip, add AddConfig for one of: {', '.join(FAMILIES)}"
        raise InputError(f"{op} is configured for {', '.join(families) or 'no chip'}, which the model lacks", hint)
    soc = soc or (DEFAULT_FAMILY.name if DEFAULT_FAMILY.name in known else next(iter(known), ""))
    chip = find_chip(soc)
    if chip is None:
        raise InputError(f"unknown chip '{soc}'", suggest(soc, [*FAMILIES, *CHIPS]))
    if chip.family.name not in known:
        raise InputError(f"{op} is not configured for {chip.family.name}", f"It has: {', '.join(families)}")
    return chip


def name_members(op: str, given: Mapping[str, T], lists: Collection[str]) -> dict[str, T]:
    """A list that is given under its own name has that one member."""
    named = {f"{name}[0]" if name in lists else name: value for name, value in given.items()}
    for name in dict.fromkeys(owner(key) for key in named if key != owner(key)):
        if name not in lists:
            raise InputError(f"'{name}' is given twice or as a list, and {op} has no list of that name")
        if len(members(name, named)) != sum(owner(key) == name for key in given):
            raise InputError(f"the members of '{name}' must be numbered from {name}[0] on, each once")
    return named


def _flatten(shapes: GivenShapes) -> dict[str, GivenDims]:
    flat: dict[str, Any] = {}
    for name, dims in shapes.items():
        if any(not isinstance(dim, str | numbers.Real) for dim in dims):
            flat |= {f"{name}[{index}]": member for index, member in enumerate(dims)}
        else:
            flat[name] = dims
    return flat


def read_ranges(op: str, shapes: GivenShapes, lists: Collection[str]) -> dict[str, ShapeRange]:
    return {name: _read_range(name, dims) for name, dims in name_members(op, _flatten(shapes), lists).items()}


def _read_range(name: str, dims: GivenDims) -> ShapeRange:
    pairs = []
    for dim in dims:
        found = DIM.fullmatch(dim.strip()) if isinstance(dim, str) else None
        if found and found[1] is not None:
            pairs.append((int(found[1] or 0), int(found[2] or UNKNOWN_DIM)))
            if max(pairs[-1]) >= INT64_MAX or 0 <= pairs[-1][1] < pairs[-1][0]:
                raise InputError(f"{name} cannot have the range {dim}", "Write least..most, as in 1..8, or 1..")
        elif found or isinstance(dim, numbers.Real):
            pairs.append((0, UNKNOWN_DIM) if int(dim) == UNKNOWN_DIM else (int(dim), int(dim)))
        else:
            raise InputError(f"{name} cannot have the dim {dim!r}", "A dim is a number, or a range such as 1..8")
    return ShapeRange(tuple(least for least, _ in pairs), tuple(most for _, most in pairs))


def read_out_shapes(
    op: str, shapes: GivenShapes, lists: Collection[str], option: str = "--out-shape"
) -> dict[str, Shape]:
    """`lists` are the outputs that are lists; or the inputs, for another option."""
    given = read_ranges(op, shapes, lists)
    for name, each in given.items():
        if each.least != each.most or min(each.least, default=0) < 0:
            raise InputError(f"{option} needs known dims for {name}")
        if len(each.least) > _MAX_RANK or math.prod(dim or 1 for dim in each.least) > _MAX_OUTPUT:
            raise InputError(f"{option} gives {name} over {_MAX_RANK} dims or over {_MAX_OUTPUT:,} elements")
    return {name: each.least for name, each in given.items()}


def has_ranges(shapes: GivenShapes) -> bool:
    return any(isinstance(dim, str) and ".." in dim for dims in _flatten(shapes).values() for dim in dims)


def read_values(op: str, given: Mapping[str, Any], constants: Mapping[str, DType]) -> dict[str, tuple[Any, ...]]:
    """Each value as numbers of its input's kind. `constants` has the dtype of each constant input."""
    require_known(given, list(constants), op, "constant input")
    values = {}
    for name, value in given.items():
        try:
            values[name] = read_attr_value(f"list_{constants[name].kind}".replace("other", "int"), value)
        except ValueError as error:
            raise InputError(f"the value of '{name}': {error}") from None
    return values


def read_counts(op: str, given: Mapping[str, Any], lists: Collection[str], optional: Collection[str]) -> dict[str, int]:
    """How many tensors a caller gives each output that is a list or optional."""
    require_known(given, [*lists, *optional], op, "list or optional output")
    counts = {}
    for name, value in given.items():
        least, most = (1, MAX_MEMBERS) if name in lists else (0, 1)
        if not re.fullmatch(r"[0-9]{1,9}", str(value).strip()) or not least <= int(value) <= most:
            raise InputError(f"the count of '{name}' is from {least} to {most}, not '{value}'")
        counts[name] = int(value)
    return counts


def default_counts(inputs: Container[str], list_inputs: Sequence[str], list_outputs: Sequence[str]) -> dict[str, int]:
    """An output that is a list has as many members as the first input that is one."""
    return dict.fromkeys(list_outputs, len(members(list_inputs[0], inputs)) or 1) if list_inputs else {}


def require_fitting(values: Mapping[str, Sequence[Any]], dtypes: Mapping[str, DType]) -> None:
    for name, value in values.items():
        dtype = dtypes[name]
        least = 0 if dtype.name.startswith("u") else -(2 ** (8 * dtype.size - 1))
        if dtype.kind == "int" and not all(least <= number < least + 2 ** (8 * dtype.size) for number in value):
            raise InputError(f"the value of '{name}' does not fit {dtype}")


def with_constants(ranges: Mapping[str, ShapeRange], values: Mapping[str, Sequence[Any]]) -> dict[str, ShapeRange]:
    """A constant input that has a value needs no shape: it is then a list."""
    for name, value in values.items():
        if name in ranges and _count(ranges[name].shape) != len(value):
            shape = format_shape(ranges[name].shape)
            raise InputError(f"{name} has the shape {shape}, which does not hold the value {format_shape(value)}")
    return {name: ShapeRange.of((len(value),)) for name, value in values.items()} | dict(ranges)


def _count(shape: Shape) -> int | None:
    return None if shape == UNKNOWN_RANK or UNKNOWN_DIM in shape else math.prod(shape)
