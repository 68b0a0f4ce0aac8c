"""Tells a kernel's fault from that of an InferShape that was never filled in.

A call through aclnn brings its own output tensors, so many projects work for years with the template's `y = x`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array, to_device
from opgen.base.signature import format_shape
from opgen.base.text import plural
from opgen.model.findings import FaultError, Finding
from opgen.model.host import Call
from opgen.model.kernel import RunResult

KIND = "infer-shape"
_BLOCK = 32  # bytes. A kernel that writes less than this past its output has rounded a length up
_GROWTH, _LEAST_ROOM, _MOST_ROOM = 64, 2**18, 2**24  # the further elements that an output gets when it is measured
_ONES = 0x0101010101010101


class Doubt(NamedTuple):
    """Why the shape of an output may not be the one that the kernel was written for."""

    origin: str
    copied: bool = False  # InferShape gives the first input's, as that of any elementwise operator rightly does


@dataclass(frozen=True)
class Placeholders:
    call: Call
    doubts: Mapping[str, Doubt]  # by output
    launch: Callable[[Call], RunResult]  # with the same tiling and inputs
    tiling_reads_outputs: Callable[[], bool]

    def explain(self, finding: Finding) -> Finding:
        """The finding, laid at InferShape's door where the kernel's extent shows that, or else with a hint."""
        if finding.kind not in ("gm-bounds", "unwritten") or finding.severity == "warning" or not self.doubts:
            return finding
        for name, doubt in self.doubts.items():
            if not re.search(rf"(?: of|in output) {re.escape(name)}(?:,| is |$)", finding.message):
                continue
            if extent := self._other_extent(name, overrun=finding.kind == "gm-bounds"):
                message = f"{doubt.origin}, but the kernel {extent}. Give the shape with --out-shape {name}=..."
                return Finding(KIND, message)
            plain = _is_rounding(finding) or (doubt.copied and self._looks_elementwise)
            return finding if plain else self._hinted(finding, name)
        if _is_rounding(finding) or not self.tiling_reads_outputs():
            return finding
        return self._hinted(finding, next(iter(self.doubts)))

    @property
    def _looks_elementwise(self) -> bool:
        shapes = {tensor.shape for tensors in self.call.inputs for tensor in tensors}
        return len(shapes) == 1 and not any("int" in attr.type for attr in self.call.op.attrs)

    def _hinted(self, finding: Finding, name: str) -> Finding:
        hint = f"{self.doubts[name].origin}; if it should have another, give --out-shape {name}=..."
        return replace(finding, message=f"{finding.message}. {hint}")

    def _other_extent(self, name: str, *, overrun: bool) -> str:
        """What the kernel writes, if that is a whole tensor of another size, and not its own with a flawed end."""
        tensor = self.call.outputs[self.call.output_names.index(name)]
        size = math.prod(tensor.shape)
        try:
            (zeros, result), (ones, _) = (self._filled(name, bits, roomy=overrun) for bits in (0, _ONES))
        except FaultError:
            return ""
        written = (zeros != 0).any(axis=1) | (ones != 1).any(axis=1)
        count = int(written.sum())
        if not count or not written[:count].all():
            return ""
        if overrun:
            width = zeros.shape[1]
            rounded = (count - size) * width < _BLOCK and (bool(tensor.shape) or count * width == _BLOCK)
            strays = any(each.kind == "gm-bounds" and not _is_rounding(each) for each in result.faults)
            return "" if rounded or strays else f"writes {plural(count, 'element')}"
        inputs = [math.prod(t.shape) * t.dtype.size for tensors in self.call.inputs for t in tensors if t.dtype]
        whole = 2 * count <= size and result.counts.gm_read_bytes >= sum(inputs)
        return f"reads all of its inputs and writes {plural(count, 'element')}" if whole else ""

    def _filled(self, name: str, bits: int, *, roomy: bool) -> tuple[Array, RunResult]:
        """The bytes of each element, after a launch for which every output starts with these bits."""
        call = self.call
        op = replace(call.op, outputs=tuple(replace(p, initial_bits=bits) for p in call.op.outputs))
        outputs = tuple(
            t._replace(shape=(_roomy(math.prod(t.shape), call),)) if roomy and each in self.doubts else t
            for each, t in zip(call.output_names, call.outputs, strict=True)
        )
        result = self.launch(call._replace(op=op, outputs=outputs))
        dtype = result.dtypes[name]
        return to_device(result.outputs[name], dtype).view(np.uint8).reshape(-1, dtype.size), result


def _is_rounding(finding: Finding) -> bool:
    return "less than a block past the end" in finding.message


def _roomy(size: int, call: Call) -> int:
    largest = max((math.prod(tensor.shape) for tensors in call.inputs for tensor in tensors), default=0)
    return size + min(max(_GROWTH * largest, _LEAST_ROOM), _MOST_ROOM)


def doubts_of(call: Call, unset: tuple[str, ...], given: Mapping[str, object]) -> dict[str, Doubt]:
    """The outputs whose shapes look like a placeholder's."""
    op, doubts = call.op, {}
    first = next(
        ((p.name, tensors[0].shape) for p, tensors in zip(op.inputs, call.inputs, strict=True) if tensors), None
    )
    for name, parameter, tensor in zip(call.output_names, call.spread(op.outputs), call.outputs, strict=True):
        if name in given or parameter.shape_from_kernel or parameter.name in (p.name for p in op.inputs):
            continue
        if name in unset:
            doubts[name] = Doubt(f"InferShape leaves the shape of {name} unset")
        elif first and tensor.shape == first[1]:
            shape = f"the shape of {first[0]}, {format_shape(tensor.shape)}"
            if op.infers_shape:
                doubts[name] = Doubt(f"InferShape gives {name} {shape}", copied=True)
            elif parameter.shape_of is None:
                doubts[name] = Doubt(f"{op.name} registers no InferShape, so {name} took {shape}")
    return doubts
