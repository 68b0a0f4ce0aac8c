"""A project's compiled host code: its OpDefs, and calls to their inference and tiling functions."""

from __future__ import annotations

import itertools
import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from opgen.base.callbacks import Support, read_offer, read_support
from opgen.base.errors import InputError
from opgen.base.signature import AttrValue, Row, Shape, ShapeRange, format_shape, instances, members
from opgen.hardware import CHIPS, DEFAULT_FAMILY, FAMILIES, FORMATS, Chip, DType, Family
from opgen.hardware.dtypes import FLOAT16, FLOAT32, INT32, UNDEFINED_CODE
from opgen.model.build import Builder
from opgen.model.chip_facts import platform_text
from opgen.model.debugger import Target
from opgen.model.findings import FaultError, Finding
from opgen.model.host_build import build_host
from opgen.model.opdef import OpDef, dtype_from_code, read_opdef, read_prototype
from opgen.model.process import Answer, converse, describe_crash, hex_token
from opgen.model.repository import has_own_aclnn, read_text
from opgen.model.sources import HOST_FOLDER, PROTOTYPE_FOLDER, counts_cube_cores, definition_sources, host_sources

T = TypeVar("T")

_SECONDS_PER_CALL = 3.0
_BLANK_ATTRS = {"int": 1, "float": 1.0, "bool": False, "str": ""}
_PROBED_DTYPES = (FLOAT16, FLOAT32, INT32)
_PROBED_SHAPES = tuple(itertools.product((1, 7, 8, 16, 1024, 2**20, -1), range(1, 6)))
_PACKING = {"int": "q", "float": "f", "bool": "?"}


class TensorDesc(NamedTuple):
    dtype: DType | None
    shape: Shape = ()
    format: int = FORMATS["ND"]
    largest: Shape = ()  # with `shape` as the least, a range of shapes
    value: bytes | None = None  # of a value-dependent input


class Call(NamedTuple):
    """One use of an operator. Each input is a tuple of instances: none where it is absent, several for a list."""

    op: OpDef
    chip: Chip
    inputs: tuple[tuple[TensorDesc, ...], ...]
    outputs: tuple[TensorDesc, ...]
    attrs: tuple[AttrValue, ...]
    counts: tuple[int, ...] = ()  # how many of `outputs` each declared output has, unless each has one

    @property
    def output_counts(self) -> tuple[int, ...]:
        return self.counts or (1,) * len(self.op.outputs)

    @property
    def output_names(self) -> list[str]:
        pairs = zip(self.op.outputs, self.output_counts, strict=True)
        return [name for parameter, count in pairs for name in instances(parameter.name, parameter.is_list, count)]

    def spread(self, declared: Iterable[T]) -> tuple[T, ...]:
        """Repeats what is given for each declared output, once for each of its tensors."""
        return tuple(item for item, count in zip(declared, self.output_counts, strict=True) for _ in range(count))

    def gather(self, items: Iterable[T]) -> list[tuple[T, ...]]:
        """Groups what is given for each output tensor by declared output."""
        rest = iter(items)
        return [tuple(itertools.islice(rest, count)) for count in self.output_counts]

    def with_ranges(self, ranges: Mapping[str, ShapeRange]) -> Call:
        """The same call as InferShapeRange takes it. The members of a list `x` are `x[0]`, `x[1]` and so on."""
        inputs = tuple(
            tuple(
                tensor._replace(shape=ranges[name].least, largest=ranges[name].most)
                for name, tensor in zip(members(parameter.name, ranges), tensors, strict=True)
            )
            for parameter, tensors in zip(self.op.inputs, self.inputs, strict=True)
        )
        return self._replace(inputs=inputs)

    def __str__(self) -> str:
        return ", ".join(
            f"{parameter.name}: {tensor.dtype} {format_shape(tensor.shape)}"
            for parameter, tensors in zip(self.op.inputs, self.inputs, strict=True)
            for tensor in tensors
        )


class Tiling(NamedTuple):
    block_dim: int
    tiling_key: int
    workspace_bytes: int  # with the system's share
    data: bytes
    schedule_mode: int


@dataclass(frozen=True)
class Reply(Generic[T]):
    """What a host function gave, or None where it returned a failure; and what it printed."""

    value: T | None
    output: str


class LegacyOutput(NamedTuple):
    shape: Shape
    dtype: DType | None
    range: ShapeRange


class Host:
    """The host's code; or that of the legacy prototypes, which are a library apart."""

    def __init__(self, builder: Builder, folder: str = HOST_FOLDER, family: Family | None = None) -> None:
        """Where chips have sources of their own, it is built for `family`, or else for the operator's default chip."""
        self._builder, self._folder = builder, folder
        family = family or _default_family(builder, folder)
        self._sources = _sources(builder, folder, family)
        self._family, self._others = family, dict[str, Host]()
        self._label = self._sources[0].as_posix() if len(self._sources) == 1 else folder
        self._has_generated_aclnn = not has_own_aclnn(builder.root)
        self._counts_cubes = counts_cube_cores(builder.root, family)
        self._program = build_host(builder, self._sources, family)
        (answer,) = self._ask(["describe"], lambda _: "an OpDef constructor")
        self.operators = {data["type"]: self._with_offers(read_opdef(data)) for data in answer.data["operators"]}
        self.prototypes = {data["type"]: read_prototype(data) for data in answer.data["prototypes"]}
        # An InferShape that could not be built is still there, and says what the model lacks when it is asked.
        self._lacking = {
            name: error
            for file, error in self._program.inference.items()
            for name, op in self.operators.items()
            if not op.infers_shape and re.search(r"\.\s*InferShape\s*\(", read_text(builder.root / file))
        }
        self.operators |= {name: replace(self.operators[name], infers_shape=True) for name in self._lacking}
        self.notes = tuple(f"{file} is left out, since the model cannot build it" for file in self._program.inference)

    def on(self, family: Family) -> Host:
        """The host as it is built for these chips."""
        if family is self._family:
            return self
        if family.name not in self._others:
            same = _sources(self._builder, self._folder, family) == self._sources
            self._others[family.name] = self if same else Host(self._builder, self._folder, family)
        return self._others[family.name]

    def _with_offers(self, op: OpDef) -> OpDef:
        """An OpDef that selects lists no rows, so its callback is asked for a range of shapes."""
        selecting = [name for name, config in op.configs.items() if config.selects]
        if not selecting:
            return op
        attrs = tuple(_BLANK_ATTRS.get(a.type, ()) if a.default is None else a.default for a in op.attrs)
        tensors = [TensorDesc(dtype, (size,) * rank) for dtype in _PROBED_DTYPES for size, rank in _PROBED_SHAPES]
        chip = CHIPS[self._family.default_chip]
        calls = [Call(op, chip, ((each,),) * len(op.inputs), (each,) * len(op.outputs), attrs) for each in tensors]
        rows = tuple(dict.fromkeys(row for reply in self.select(calls) for row in reply.value or ()))
        return replace(op, configs={**op.configs, **{name: replace(op.configs[name], rows=rows) for name in selecting}})

    def select(self, calls: Sequence[Call]) -> list[Reply[tuple[Row, ...]]]:
        def read(op: OpDef, succeeded: bool, text: str) -> tuple[Row, ...] | None:
            return read_offer(text, [p.name for p in op.inputs], [p.name for p in op.outputs]) if succeeded else None

        return self._texts("select", "format selection", calls, read)

    def check_support(self, calls: Sequence[Call]) -> list[Reply[Support]]:
        return self._texts("support", "the support check", calls, lambda _, succeeded, t: read_support(t, succeeded))

    def _texts(
        self, question: str, name: str, calls: Sequence[Call], read: Callable[[OpDef, bool, str], T | None]
    ) -> list[Reply[T]]:
        replies = []
        for call, reply in zip(calls, self._replies(question, name, calls, list), strict=True):
            succeeded, data = reply.value or (False, "")
            try:
                replies.append(
                    Reply(read(call.op, succeeded, bytes.fromhex(data).decode(errors="replace")), reply.output)
                )
            except ValueError as error:
                raise FaultError(Finding("opdef", f"{name} answers ({call}) wrongly: {error}", self._label)) from None
        return replies

    def infer_legacy(self, calls: Sequence[Call]) -> list[Reply[tuple[LegacyOutput, ...]]]:
        def read(dims: list[int], code: int, pairs: list[list[int]]) -> LegacyOutput:
            ends = ShapeRange(*zip(*pairs, strict=True)) if pairs else ShapeRange.of(tuple(dims))
            return LegacyOutput(tuple(dims), dtype_from_code(code), ends)

        return self._replies("legacy", "legacy inference", calls, lambda outputs: tuple(read(*o) for o in outputs))

    def infer_shapes(self, calls: Sequence[Call]) -> list[Reply[tuple[Shape, ...]]]:
        if calls and calls[0].op.name in self._lacking:
            hint = "--out-shape gives the outputs' shapes in place of InferShape"
            raise InputError([each._replace(hint=hint) for each in self._lacking[calls[0].op.name].diagnostics])
        return self._replies("shape", "InferShape", calls, lambda shapes: tuple(map(tuple, shapes)))

    def infer_ranges(self, calls: Sequence[Call]) -> list[Reply[tuple[ShapeRange, ...]]]:
        return self._replies(
            "range",
            "InferShapeRange",
            calls,
            lambda ranges: tuple(ShapeRange(tuple(low), tuple(high)) for low, high in ranges),
        )

    def infer_dtypes(self, calls: Sequence[Call]) -> list[Reply[tuple[DType | None, ...]]]:
        return self._replies("dtype", "InferDataType", calls, lambda codes: tuple(map(dtype_from_code, codes)))

    def tile(self, calls: Sequence[Call]) -> list[Reply[Tiling]]:
        return self._replies("tiling", "tiling", calls, lambda r: Tiling(r[0], r[1], r[2], bytes.fromhex(r[3]), r[4]))

    def tiling_target(self, call: Call) -> Target:
        host = self.on(call.chip.family)
        return Target(host._program.executable, [host._line("tiling", call)], [str(_SECONDS_PER_CALL)])

    def _line(self, question: str, call: Call) -> str:
        # A generated aclnn function keeps the place of an absent input. A graph, or one written by hand, closes it.
        keeps_places = question == "tiling" and self._has_generated_aclnn
        return f"{question} {_encode(call, self._counts_cubes, keeps_places)}"

    def _replies(self, question: str, name: str, calls: Sequence[Call], read: Callable[[Any], T]) -> list[Reply[T]]:
        host = self.on(calls[0].chip.family) if calls else self
        lines = [host._line(question, call) for call in calls]
        answers = host._ask(lines, lambda i: f"{name} for ({calls[i]})")
        return [Reply(None if a.data["result"] is None else read(a.data["result"]), a.output) for a in answers]

    def _ask(self, lines: Sequence[str], subject: Callable[[int], str]) -> list[Answer]:
        executable, _, missed = self._program
        *answers, end = converse([executable, str(_SECONDS_PER_CALL)], lines, _SECONDS_PER_CALL)
        if len(answers) < len(lines):
            crash = describe_crash(end, executable, subject(len(answers)), self._label, _SECONDS_PER_CALL)
            if missed:
                message = f"not modelled: the model cannot build {', '.join(missed)}, and without that {crash.message}"
                raise InputError(message, "That need be no fault in the project")
            raise FaultError(crash, output=end.output)
        return answers


def describe(builder: Builder, sources: Sequence[Path]) -> dict[str, OpDef]:
    """The OpDefs in these files, whatever else the files refer to."""
    executable = build_host(builder, sources, DEFAULT_FAMILY, partial=True).executable
    *answers, end = converse([executable, str(_SECONDS_PER_CALL)], ["describe"], _SECONDS_PER_CALL)
    if not answers:
        crash = describe_crash(end, executable, "an OpDef constructor", sources[0].as_posix(), _SECONDS_PER_CALL)
        raise FaultError(crash, output=end.output)
    return {data["type"]: read_opdef(data) for data in answers[0].data["operators"]}


def _sources(builder: Builder, folder: str, family: Family) -> list[Path]:
    legacy = folder == PROTOTYPE_FOLDER
    sources = [path for path in host_sources(builder.root, family) if (path.parts[0] == PROTOTYPE_FOLDER) == legacy]
    if not sources:
        raise FaultError(Finding("opdef", f"the project has no {folder}/*.cpp", folder))
    return sources


def _default_family(builder: Builder, folder: str) -> Family:
    if not any((builder.root / folder).glob("arch*")) or not (sources := definition_sources(builder.root)):
        return DEFAULT_FAMILY
    names = [name for op in describe(builder, sources).values() for name in op.configs if name in FAMILIES]
    return DEFAULT_FAMILY if DEFAULT_FAMILY.name in names or not names else FAMILIES[names[0]]


def _encode(call: Call, counts_cubes: bool, keeps_places: bool) -> str:
    tokens: list[object] = [call.op.name, platform_text(call.chip, counts_cubes)]
    for side, absent in ((call.inputs, -1 if keeps_places else 0), (call.gather(call.outputs), 0)):
        tokens.append(len(side))
        for tensors in side:
            tokens += [len(tensors) or absent, *map(_encode_tensor, tensors)]
    tokens.append(len(call.attrs))
    tokens += [_encode_attr(attr.type, value) for attr, value in zip(call.op.attrs, call.attrs, strict=True)]
    return " ".join(map(str, tokens))


def _encode_tensor(tensor: TensorDesc) -> str:
    code = UNDEFINED_CODE if tensor.dtype is None else tensor.dtype.code
    numbers = (code, tensor.format, len(tensor.shape), *tensor.shape, len(tensor.largest), *tensor.largest)
    return " ".join(map(str, numbers)) + (" 0 x" if tensor.value is None else f" 1 {hex_token(tensor.value)}")


def _encode_attr(attr_type: str, value: AttrValue) -> str:
    def packed(items: Sequence[AttrValue]) -> str:
        return hex_token(struct.pack(f"={len(items)}{_PACKING[attr_type.rpartition('_')[2]]}", *items))

    if attr_type == "str":
        return "scalar " + hex_token(value + "\0")
    if attr_type == "list_list_int":
        return f"lists {len(value)} " + " ".join(f"{len(items)} {packed(items)}" for items in value)
    return f"list 1 {len(value)} {packed(value)}" if attr_type.startswith("list_") else f"scalar {packed([value])}"
