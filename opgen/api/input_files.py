"""Reads the inputs of `run` from files: `.npy`, or raw bytes as the vendor's samples save them."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.arrays import Array, from_device
from opgen.base.errors import InputError, Position, problem
from opgen.base.signature import Shape, choose_row, format_shape, owner, require_known
from opgen.base.text import plural
from opgen.hardware import Chip, DType
from opgen.model import OpDef
from opgen.model.arguments import spread, typed_inputs

_Input = Array | str | os.PathLike[str]
Inputs = Mapping[str, _Input | Sequence[_Input]]


@dataclass(frozen=True)
class _Raw:
    """Bytes that mean nothing until the operator is known."""

    place: Position
    data: bytes


def load_inputs(inputs: Inputs) -> dict[str, Any]:
    """What it gives goes to `read_raw_inputs`."""
    return {name: _loaded(value) for name, value in inputs.items()}


def _loaded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_loaded, value))
    return _load(Path(value)) if isinstance(value, str | os.PathLike) else value


def _load(path: Path) -> Array | _Raw:
    place = Position(os.fspath(path))
    try:
        with path.open("rb") as file:
            if path.suffix.lower() != ".npy" and not file.peek().startswith(np.lib.format.MAGIC_PREFIX):
                return _Raw(place, file.read())
            return np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise problem(place, f"cannot read the input: {error.strerror or error}") from None
    except Exception as error:  # NumPy parses the header as Python text, and lets any error of that through
        raise problem(place, f"this is not an array of numbers as numpy.save writes it: {error}") from None


def read_raw_inputs(
    op: OpDef, chip: Chip, loaded: Mapping[str, Any], shapes: Mapping[str, Shape], dtypes: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, str | DType], dict[str, Shape]]:
    """The inputs as arrays; the dtypes, with those of the raw inputs; and the shapes that no input has taken."""
    inputs = spread(op, loaded)
    raws = {name: value for name, value in inputs.items() if isinstance(value, _Raw)}
    arrays = {name: value for name, value in inputs.items() if name not in raws}
    for name in arrays.keys() & shapes.keys():
        if (own := np.shape(arrays[name])) != shapes[name]:
            message = f"--shape gives {name} the shape {format_shape(shapes[name])}, and it has {format_shape(own)}"
            raise InputError(message, "Only a raw input needs --shape")
    found: dict[str, str | DType] = dict(dtypes)
    if raws:
        require_known(map(owner, [*raws, *shapes]), [parameter.name for parameter in op.inputs], op.name, "input")
        whole = {name: array for name, array in arrays.items() if all(owner(raw) != owner(name) for raw in raws)}
        known = typed_inputs(op, chip, whole, dtypes)[1]
        for name, raw in raws.items():
            if name not in shapes:
                hint = f"Give --shape {owner(name)}=DIMS" + ", once for each member" * (name != owner(name))
                raise problem(raw.place, "this is no file of numpy.save, and as raw data it needs a shape", hint)
            found[owner(name)] = dtype = known.get(owner(name)) or _only_dtype(op, chip, owner(name), known, raw)
            arrays[name] = _decode(raw, shapes[name], dtype)
    return arrays, found, {name: shape for name, shape in shapes.items() if name not in inputs}


def _only_dtype(op: OpDef, chip: Chip, name: str, known: Mapping[str, DType], raw: _Raw) -> DType:
    """The size of the file is no guide: float16 and bfloat16 have the same, and a wrong shape would pick a dtype."""
    rows, names = op.configs[chip.family.name].rows, op.tensor_names
    choose_row(op.name, names, rows, known, f" on {chip.family.name}")
    fitting = [row for row in rows if all(known.get(n, d) == d for n, d in zip(names, row.dtypes, strict=True))]
    first, *others = dict.fromkeys(row.dtypes[names.index(name)] for row in fitting)
    if others:
        hint = f"Give --dtype {name}=D, with one of: {', '.join(dtype.name for dtype in (first, *others))}"
        raise problem(raw.place, f"raw data needs a dtype, and {op.name} takes several for {name}", hint)
    return first


def _decode(raw: _Raw, shape: Shape, dtype: DType) -> Array:
    if not dtype.fits_cpp:
        raise InputError(f"the model does not run kernels on {dtype}")
    size, wanted = len(raw.data), math.prod(shape) * dtype.size
    if size != wanted:
        message = f"the file has {plural(size, 'byte')}, and {dtype} {format_shape(shape)} takes {wanted:,}"
        held = "" if size % dtype.size else f"As {dtype} it holds {plural(size // dtype.size, 'element')}. "
        raise problem(raw.place, message, f"{held}--dtype names the dtype of the bytes, and converts nothing")
    return from_device(np.frombuffer(raw.data, np.uint8), dtype).reshape(shape)
