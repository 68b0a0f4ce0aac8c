"""One launch as the model's kernel runtime reads it: lines of text, and a file for each tensor."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array, from_device, to_device
from opgen.base.signature import Row, Shape, instances, members
from opgen.hardware import Chip, DType, Family, isa
from opgen.model.calls import apis_of
from opgen.model.host import Call, Tiling
from opgen.model.origins import Writes, read_writes
from opgen.model.process import hex_token
from opgen.model.sampling import Elements, Repeating, Sampling

SHAPE_WORDS = 9  # in which a kernel reports an output's shape: the rank, then the dims
_ABSENT = "alias -1"


class Blank(NamedTuple):
    """An input without values, for a launch that is only timed."""

    shape: Shape

    @property
    def size(self) -> int:
        return math.prod(self.shape)


Data = Array | Repeating | Blank


class _Result(NamedTuple):
    name: str
    file: Path
    dtype: DType
    allocated: Shape


class Job:
    """Saves the inputs in `scratch`. They go by name, with the members of a list `x` as `x[0]`, `x[1]` and so on."""

    def __init__(self, call: Call, row: Row, tiling: Tiling, inputs: Mapping[str, Data], scratch: Path) -> None:
        op = self._op = call.op
        self._chip, self._row, self._tiling, self._scratch = call.chip, row, tiling, scratch
        self._results: list[_Result] = []
        self._inputs: list[_Result] = []
        self._bytes = 0  # of all tensors
        self._tensors: list[str] = []
        for index, parameter in enumerate(op.inputs):
            self._tensors += self._input(index, [inputs[name] for name in members(parameter.name, inputs)])
        for index, tensors in enumerate(call.gather(call.outputs)):
            self._tensors += self._output(index, [tensor.shape for tensor in tensors])
        if op.shapes_from_kernel:
            size = len(op.shapes_from_kernel) * SHAPE_WORDS * 8
            self._tensors.append(_argument("shapes", "the outputs' shapes", size, file=scratch / "shapes"))

    def lines(self, kernel_type: str, order_seed: int, seconds: float, keep_going: bool = False) -> list[str]:
        chip, tiling = self._chip, self._tiling
        launch = (tiling.block_dim, tiling.tiling_key, kernel_type, tiling.workspace_bytes, order_seed, seconds)
        return [
            *describe_chip(chip),
            f"launch {' '.join(map(str, launch))} {keep_going:d}",
            *self._tensors,
            _workspace(chip.family, tiling.workspace_bytes),
            _argument("tiling", "the tiling data", len(tiling.data), initial=tiling.data),
        ]

    def outputs(self) -> dict[str, Array]:
        """What the runtime has left in the files."""
        return {result.name: self._read(result) for result in self._results}

    def updated(self, written: Collection[str]) -> dict[str, Array]:
        """The inputs among `written` that are not outputs as well."""
        outputs = {result.name for result in self._results}
        return {it.name: self._read(it) for it in self._inputs if it.name in written and it.name not in outputs}

    def writes(self) -> list[Writes]:
        """Of each output, after a launch that recorded its origins."""
        return [read_writes(result.file, result.dtype.size) for result in self._results]

    def sampling_line(self, sampling: Sampling) -> str:
        share = max(self._bytes * len(sampling.cores) // self._tiling.block_dim, 1)
        filler = -1 if sampling.filler is None else sampling.filler
        return " ".join(map(str, ("sample", sampling.calls, share, filler, int(sampling.fills_known), *sampling.cores)))

    def sampled_outputs(self) -> dict[str, Elements]:
        return {result.name: _read_runs(result) for result in self._results if math.prod(result.allocated)}

    def _input(self, index: int, given: Sequence[Data]) -> Iterator[str]:
        name, dtype = self._op.inputs[index].name, self._row.dtypes[index]
        overwritten = any(output.name == name for output in self._op.outputs)
        if not given:
            yield _ABSENT
        elif self._op.inputs[index].is_list:
            for member, array in enumerate(given):
                role = "in_place" if overwritten else "input"
                yield self._save(role, f"{name}[{member}]", array, dtype, self._scratch / f"{index}.{member}")
            yield _list(name, [array.shape for array in given])
        else:
            # An operator without outputs can only work on its inputs.
            in_place = overwritten or not self._op.outputs
            yield self._save("in_place" if in_place else "input", name, given[0], dtype, self._scratch / str(index))

    def _save(self, role: str, name: str, data: Data, dtype: DType, file: Path) -> str:
        self._inputs.append(_Result(name, file, dtype, data.shape))
        self._bytes += data.size * dtype.size
        if isinstance(data, Blank):
            return _argument(role, name, data.size * dtype.size, dtype)
        to_device(data.period if isinstance(data, Repeating) else data, dtype).tofile(file)
        line = _argument(role, name, data.size * dtype.size, dtype, file)
        return f"{line} {_periods(data, dtype)}" if isinstance(data, Repeating) and data.size else line

    def _output(self, position: int, shapes: Sequence[Shape]) -> list[str]:
        if not shapes:
            return [_ABSENT]
        output, index = self._op.outputs[position], len(self._op.inputs) + position
        dtype, first = self._row.dtypes[index], self._op.tensor_names.index(output.name)
        initial = b"" if output.initial_bits is None else output.initial_bits.to_bytes(8, "little")[: dtype.size]
        lines = []
        for member, name in enumerate(instances(output.name, output.is_list, len(shapes))):
            file = self._scratch / (f"{first}.{member}" if output.is_list else str(first))
            self._results.append(_Result(name, file, dtype, shapes[member]))
            size = math.prod(shapes[member]) * dtype.size
            self._bytes += size
            lines.append(_argument("output", name, size, dtype, file, initial))
        if first != index:  # it overwrites the input of its name
            lines = [f"alias {first}"]
        elif output.is_list:
            lines.append(_list(output.name, shapes))
        if output.shape_from_kernel:
            lines.append(f"reported {self._op.shapes_from_kernel.index(output.name)}")
        return lines

    def _read(self, result: _Result) -> Array:
        shape = result.allocated
        if result.name in self._op.shapes_from_kernel:
            offset = self._op.shapes_from_kernel.index(result.name) * SHAPE_WORDS * 8
            words = np.fromfile(self._scratch / "shapes", np.uint64, SHAPE_WORDS, offset=offset).tolist()
            shape = tuple(words[1 : 1 + words[0] % 2**31])
        return from_device(np.fromfile(result.file, np.uint8), result.dtype)[: math.prod(shape)].reshape(shape)


def _argument(
    role: str, name: str, size: int, dtype: DType | None = None, file: Path | None = None, initial: bytes = b""
) -> str:
    cpp = dtype.cpp if dtype else "uint8_t"
    return f"argument {role} {hex_token(name)} {cpp} {size} {hex_token(str(file or ''))} {hex_token(initial)}"


def _workspace(family: Family, asked: int) -> str:
    name, skipped = "the workspace", family.system_workspace
    if 0 < asked <= skipped:
        name += f" (tiling asks for {asked} bytes, and on {family.name} the kernel's part starts after {skipped})"
    return _argument("workspace", name, max(asked - skipped, 0))


def _periods(data: Repeating, dtype: DType) -> str:
    """The last dim counts bytes. A dim that does not repeat is merged into the one before it."""
    merged = [(1, 1)]
    for size, period in zip((*data.dims, dtype.size), (*data.period.shape, dtype.size), strict=True):
        if size == period:
            merged[-1] = (merged[-1][0] * size, merged[-1][1] * size)
        else:
            merged.append((size, period))
    return " ".join(f"{size} {period}" for size, period in merged)


def _read_runs(result: _Result) -> Elements:
    data = np.fromfile(result.file, np.uint8)
    header = 8 + 16 * int(data[:8].view(np.int64)[0])
    firsts, lengths = data[8:header].view(np.int64).reshape(-1, 2).T
    indices = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return Elements(indices, from_device(data[header:], result.dtype))


def _list(name: str, shapes: Sequence[Shape]) -> str:
    dims = " ".join(str(number) for shape in shapes for number in (len(shape), *shape))
    return f"list {hex_token(name)} {len(shapes)} {dims}"


@functools.cache
def describe_chip(chip: Chip) -> tuple[str, ...]:
    family = chip.family
    figures = f"{chip.cores} {family.ub_bytes} {family.ub_safe_bytes} {family.event_ids}"
    traits = [*family.traits, *(["whole_api"] if family.apis is isa.APIS_220 else [])]
    return (
        f"chip {chip.name} {figures} {' '.join(traits)}",
        *(f"api {api} {' '.join(types)}" for api, types in apis_of(family).items()),
        *(f"cast {source} {target} {' '.join(modes)}" for (source, target), modes in family.casts.items()),
    )
