"""Turns a caller's arrays, shapes and attributes into a call of an operator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgen.base.arrays import Array, convert, numpy_type, to_device
from opgen.base.errors import InputError, RefusalError
from opgen.base.inputs import default_counts, name_members, read_counts
from opgen.base.signature import (
    Row,
    Shape,
    bind_attrs,
    members,
    owner,
    read_attr_value,
    read_dtypes,
    require_inputs,
    require_known,
)
from opgen.hardware import Chip, DType
from opgen.hardware.dtypes import ALL_DTYPES
from opgen.model.host import Call, TensorDesc
from opgen.model.job import Blank
from opgen.model.opdef import Config, OpDef


def typed_inputs(
    op: OpDef, chip: Chip, inputs: Mapping[str, Array | Sequence[Array]], dtypes: Mapping[str, str | DType]
) -> tuple[dict[str, Array], dict[str, DType]]:
    """Each array in the dtype that was asked for, with a list's members apart; and the dtypes that are then known."""
    asked = read_dtypes(op.name, op.tensor_names, dtypes)
    arrays, found = {}, dict[str, DType]()
    for name, array in spread(op, inputs).items():
        arrays[name], dtype = _typed(name, np.asarray(array), asked.get(owner(name)))
        if found.setdefault(owner(name), dtype) != dtype:
            raise InputError(f"the members of {owner(name)} differ in dtype: {found[owner(name)]} and {dtype}")
    _refuse_numpy_defaults(op, op.configs[chip.family.name], asked | found)
    return arrays, asked | found


def blank_inputs(op: OpDef, shapes: Mapping[str, Shape], given: Mapping[str, Array]) -> dict[str, Blank]:
    for name in shapes:
        if name in given:
            raise InputError(f"{name} is given both as a shape and as an input")
        if any(parameter.value_depend and parameter.name == name for parameter in op.inputs):
            raise InputError(
                f"the host code of {op.name} reads the values of {name}", f"Give them: --input {name}=FILE"
            )
    return {name: Blank(shape) for name, shape in shapes.items()}


def _refuse_numpy_defaults(op: OpDef, config: Config, dtypes: Mapping[str, DType]) -> None:
    """Arrays of float64 and int64 are the usual surprise, so their refusal says how to convert them."""
    for index, parameter in enumerate(op.inputs):
        given, taken = dtypes.get(parameter.name), [row.dtypes[index] for row in config.rows]
        if given and given.size == 8 and given.kind != "other" and taken and given not in taken and not config.selects:
            hint = f"--dtype {parameter.name}={taken[0]} converts it"
            raise RefusalError(f"{op.name} does not take {parameter.name} as {given}. {hint}")


def make_call(
    op: OpDef,
    chip: Chip,
    row: Row,
    shapes: Mapping[str, Shape],
    attrs: Mapping[str, Any],
    values: Mapping[str, Array | Sequence[Any]] | None,
    counts: Mapping[str, Any] | None,
) -> Call:
    require_inputs(op.name, shapes, {p.name: p.optional for p in op.inputs})
    bound = tuple(bind_attrs(op.name, op.attrs, attrs).values())
    described = [TensorDesc(dtype, (), layout) for dtype, layout in zip(row.dtypes, row.formats, strict=True)]
    inputs = []
    for parameter, tensor in zip(op.inputs, described, strict=False):
        if values is not None and parameter.value_depend and parameter.name in values and tensor.dtype:
            tensor = tensor._replace(value=to_device(np.asarray(values[parameter.name]), tensor.dtype).tobytes())
        inputs.append(tuple(tensor._replace(shape=shapes[name]) for name in members(parameter.name, shapes)))
    sizes = default_counts(shapes, op.lists, op.counted_outputs[0])
    sizes |= read_counts(op.name, counts or {}, *op.counted_outputs)
    call = Call(op, chip, tuple(inputs), (), bound, tuple(sizes.get(p.name, 1) for p in op.outputs))
    return call._replace(outputs=call.spread(described[len(inputs) :]))


def with_fills(call: Call, row: Row, fills: Mapping[str, Any]) -> Call:
    op = call.op
    own = [p.name for p in op.outputs if all(p.name != each.name for each in op.inputs)]
    require_known(fills, own, op.name, "fillable output")
    outputs = []
    for parameter, dtype in zip(op.outputs, row.dtypes[len(op.inputs) :], strict=True):
        bits = (
            _bits(parameter.name, fills[parameter.name], dtype) if parameter.name in fills else parameter.initial_bits
        )
        outputs.append(replace(parameter, initial_bits=bits))
    return call._replace(op=replace(op, outputs=tuple(outputs))) if fills else call


def _bits(name: str, given: Any, dtype: DType) -> int:
    try:
        value = read_attr_value("float" if dtype.kind == "float" else "int", given)
    except ValueError as error:
        raise InputError(f"the fill of {name}: {error}") from None
    filled = convert([value], dtype)
    if dtype.size > 8 or (dtype.kind != "float" and filled[0] != value):
        raise InputError(f"{name} is {dtype}, and cannot be filled with {value}")
    return int.from_bytes(to_device(filled, dtype).tobytes(), "little")


def spread(op: OpDef, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """With the members of a list `x` as `x[0]`, `x[1]` and so on."""
    flat: dict[str, Any] = {}
    for name, value in inputs.items():
        listed = name in op.lists and isinstance(value, list | tuple)
        flat |= {f"{name}[{index}]": member for index, member in enumerate(value)} if listed else {name: value}
    return name_members(op.name, flat, op.lists)


def _typed(name: str, array: Array, dtype: DType | None) -> tuple[Array, DType]:
    if array.dtype.name not in ALL_DTYPES:
        raise InputError(f"input {name} holds {array.dtype} values, which are not numbers of the chip")
    dtype = dtype or ALL_DTYPES[array.dtype.name]
    if array.dtype.kind != "c" or numpy_type(dtype).kind == "c":
        converted = convert(array, dtype)
        if dtype.kind == "float" or array.dtype == numpy_type(dtype) or np.array_equal(converted, array):
            return converted, dtype
    raise InputError(f"input {name} holds {array.dtype} values that {dtype} cannot represent")
