"""An operator project on the model: infers, tiles and launches as the toolkit's runtime would."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from opgen.base.arrays import Array
from opgen.base.callbacks import Support
from opgen.base.errors import InputError, RefusalError
from opgen.base.inputs import choose_chip
from opgen.base.progress import Progress, silent
from opgen.base.signature import (
    Row,
    Shape,
    ShapeRange,
    choose_row,
    format_shape,
    nearest_row,
    owner,
    require_known,
)
from opgen.hardware import FORMATS, Chip, DType, Family
from opgen.hardware.dtypes import FLOAT32
from opgen.model.arguments import blank_inputs, make_call, typed_inputs, with_fills
from opgen.model.build import Builder, BuildOptions
from opgen.model.debugger import Session
from opgen.model.device_reads import find_device_reads
from opgen.model.estimate import Timing
from opgen.model.findings import FaultError, Finding
from opgen.model.host import Call, Host, Reply, Tiling
from opgen.model.job import Data
from opgen.model.kernel import Kernel, RunResult
from opgen.model.opdef import OpDef
from opgen.model.placeholders import Placeholders, doubts_of
from opgen.model.sampling import Sample, Sampling
from opgen.model.sources import HOST_FOLDER, find_project, host_sources

T = TypeVar("T")

_MARK = (7, 11)  # an output starts with this shape, to tell whether InferShape touches it


class Inference(NamedTuple):
    call: Call  # with its outputs filled in
    row: Row
    notes: tuple[str, ...]


class Project:
    """Compiles the host code at once, and each kernel when it is first needed. Safe to use from several threads."""

    def __init__(self, root: Path, progress: Progress = silent, options: BuildOptions | None = None) -> None:
        root = find_project(root)
        host_sources(root)
        self.builder = Builder(root.absolute(), progress, options)
        self.host = Host(self.builder)
        self._kernels: dict[object, Kernel] = {}
        self._locks: defaultdict[object, threading.Lock] = defaultdict(threading.Lock)

    def operator(self, name: str | None = None) -> OpDef:
        operators = self.host.operators
        if not operators:
            raise InputError(f"the project registers no operator: OP_ADD is missing from {HOST_FOLDER}")
        if name is None and len(operators) > 1:
            raise InputError("the project has several operators", f"Choose one with --op: {', '.join(operators)}")
        name = name or next(iter(operators))
        require_known([name], list(operators), "the project", "operator")
        return operators[name]

    def chip(self, op: OpDef, soc: str | None = None) -> Chip:
        return choose_chip(op.name, op.configs, soc)

    def choose_row(self, op: OpDef, chip: Chip, dtypes: Mapping[str, DType]) -> Row:
        rows = op.configs[chip.family.name].rows
        if not rows:
            raise InputError(f"{op.name} lists no dtypes that the model has")
        return choose_row(op.name, op.tensor_names, rows, dtypes, f" on {chip.family.name}")

    def kernel(self, op: OpDef, family: Family, row: Row) -> Kernel:
        key = (op.name, family.arch, self.host.on(family), op.configs[family.name].kernel_file, row)
        with self._locks[key]:
            if key not in self._kernels:
                self._kernels[key] = Kernel(self.builder, self.host.on(family).operators[op.name], family, row)
        return self._kernels[key]

    def describe(
        self,
        op: OpDef,
        chip: Chip,
        shapes: Mapping[str, Shape],
        dtypes: Mapping[str, DType],
        attrs: Mapping[str, Any],
        values: Mapping[str, Array | Sequence[Any]] | None = None,
        counts: Mapping[str, Any] | None = None,
    ) -> Call:
        """A call as a graph has it before a row is chosen, so its dtypes need not be those of any row."""
        rows = op.configs[chip.family.name].rows
        blank = Row((FLOAT32,) * len(op.tensor_names), (FORMATS["ND"],) * len(op.tensor_names))
        return make_call(op, chip, nearest_row(op.tensor_names, rows or [blank], dtypes), shapes, attrs, values, counts)

    def select(self, call: Call) -> tuple[Row, ...]:
        if not call.op.configs[call.chip.family.name].selects:
            hint = "That takes SetOpSelectFormat, DynamicFormatFlag(true) and no lists of dtypes"
            raise InputError(f"{call.op.name} does not select formats", hint)
        return _accepted(self.host.select([call])[0], "format selection")

    def check_support(self, call: Call) -> Support:
        if not (call.op.checks_support and call.op.configs[call.chip.family.name].flags.get("NeedCheckSupportFlag")):
            hint = "That takes SetCheckSupport and NeedCheckSupportFlag(true)"
            raise InputError(f"{call.op.name} has no support check", hint)
        return _accepted(self.host.check_support([call])[0], "the support check")

    def infer(
        self,
        op: OpDef,
        chip: Chip,
        shapes: Mapping[str, Shape],
        dtypes: Mapping[str, DType],
        attrs: Mapping[str, Any],
        values: Mapping[str, Array | Sequence[Any]] | None = None,
        counts: Mapping[str, Any] | None = None,
        output_shapes: Mapping[str, Shape] | None = None,
    ) -> Inference:
        """Picks the dtype row, and asks the compiled InferDataType and InferShape for the outputs.

        `output_shapes` win over InferShape, as a caller's own tensors do. If they cover all outputs, it is not asked.
        """
        rows = op.configs[chip.family.name].rows
        if op.configs[chip.family.name].selects:
            rows = self.select(self.describe(op, chip, shapes, dtypes, attrs, values, counts))
            row = choose_row(op.name, op.tensor_names, rows, dtypes, " for these shapes")
        else:
            row = self.choose_row(op, chip, dtypes)
        call = make_call(op, chip, row, shapes, attrs, values, counts)
        given = output_shapes or {}
        require_known(given, call.output_names, op.name, "output")
        row, notes = self._typed_row(call, rows, row, dtypes) if op.infers_dtype and op.outputs else (row, [])
        names, parameters = call.output_names, call.spread(op.outputs)
        if op.infers_shape and not set(names) <= given.keys():
            found = _accepted(self.host.infer_shapes([call])[0], "InferShape")
        else:
            first = next((tensor.shape for tensors in call.inputs for tensor in tensors), ())
            found = tuple(shapes.get(p.shape_of or p.name, first) for p in parameters)
            told = {*given, *shapes}  # an output in place has its input's shape
            if any(p.shape_of is None and name not in told for name, p in zip(names, parameters, strict=True)):
                notes.append(f"{op.name} registers no InferShape, so its outputs take the first input's shape")
        columns = zip(names, call.outputs, call.spread(row.dtypes[len(call.inputs) :]), found, strict=True)
        shaped = tuple(
            tensor._replace(dtype=dtype, shape=given.get(name, shape)) for name, tensor, dtype, shape in columns
        )
        return Inference(call._replace(outputs=shaped), row, tuple(notes))

    def _typed_row(
        self, call: Call, rows: Sequence[Row], row: Row, asked: Mapping[str, DType]
    ) -> tuple[Row, list[str]]:
        """The row that InferDataType points to. One that only copies the first input's dtype may be a placeholder."""
        op = call.op
        answers = zip(
            call.spread(op.outputs), _accepted(self.host.infer_dtypes([call])[0], "InferDataType"), strict=True
        )
        inferred = {p.name: dtype for p, dtype in answers if dtype is not None}
        absent = [p.name for p, count in zip(op.outputs, call.output_counts, strict=True) if not count]
        own = {name: dtype for name, dtype in zip(op.tensor_names, row.dtypes, strict=True) if name not in absent}
        wrong = [name for name, dtype in inferred.items() if dtype != own[name]]
        copies = bool(op.inputs) and all(inferred[name] == row.dtypes[0] for name in wrong)
        try:
            found = choose_row(
                op.name, op.tensor_names, rows, own | inferred, ", which is what its InferDataType gives"
            )
            if op.attrs or not copies or not any(name in asked for name in wrong):
                return found, []
        except RefusalError:
            if not copies:
                raise
        return row, [
            f"InferDataType gives {name} the first input's dtype, {inferred[name]}, and it is taken as {own[name]}"
            for name in wrong
        ]

    def unset_outputs(self, call: Call) -> tuple[str, ...]:
        """Those of an inferred call that are scalars only because InferShape does nothing to them."""
        if not call.op.infers_shape or all(tensor.shape for tensor in call.outputs):
            return ()
        marked = call._replace(outputs=tuple(tensor._replace(shape=_MARK) for tensor in call.outputs))
        columns = zip(call.output_names, call.outputs, self.host.infer_shapes([marked])[0].value or (), strict=False)
        return tuple(name for name, tensor, shape in columns if not tensor.shape and shape == _MARK)

    def infer_ranges(self, call: Call, ranges: Mapping[str, ShapeRange]) -> tuple[ShapeRange, ...]:
        if not call.op.infers_range:
            raise InputError(f"{call.op.name} registers no InferShapeRange")
        return _accepted(self.host.infer_ranges([call.with_ranges(ranges)])[0], "InferShapeRange")

    def _with_room(self, call: Call, shapes: Mapping[str, Shape]) -> Call:
        """An output whose shape the kernel decides is allocated at the top of its range."""
        unsized = [
            p.shape_from_kernel and min(t.shape, default=0) < 0
            for p, t in zip(call.spread(call.op.outputs), call.outputs, strict=True)
        ]
        if not any(unsized) or not call.op.infers_range:
            return call
        ranges = self.infer_ranges(call, {name: ShapeRange.of(shape) for name, shape in shapes.items()})
        outputs = zip(call.outputs, ranges, unsized, strict=True)
        return call._replace(outputs=tuple(t._replace(shape=top.most) if wanted else t for t, top, wanted in outputs))

    def run(
        self,
        op: OpDef,
        chip: Chip,
        inputs: Mapping[str, Array | Sequence[Array]],
        dtypes: Mapping[str, str | DType] | None = None,
        attrs: Mapping[str, Any] | None = None,
        *,
        strict: bool = False,
        order_seed: int = 1,
        timeout: float | None = None,
        counts: Mapping[str, Any] | None = None,
        output_shapes: Mapping[str, Shape] | None = None,
        keep_going: bool = False,
        output_fills: Mapping[str, Any] | None = None,
        timing: Timing | None = None,
        blanks: Mapping[str, Shape] | None = None,
        origins: bool = False,
        session: Session | None = None,
    ) -> RunResult:
        """`output_shapes` win over InferShape, as a caller's own tensors do. `output_fills` are what they start with.

        With `keep_going`, the faults that the kernel can go on from are in the result, and only the others are raised.
        `blanks` are the shapes of inputs without values, which only a launch that is just timed can have.
        A `session` is told how to repeat the tiling and the launch.
        """
        arrays, wanted = typed_inputs(op, chip, inputs, dtypes or {})
        data: dict[str, Data] = {**arrays, **blank_inputs(op, blanks or {}, arrays)}
        shapes = {name: tensor.shape for name, tensor in data.items()}
        given = output_shapes or {}
        call, row, notes = self.infer(op, chip, shapes, wanted, attrs or {}, arrays, counts, given)
        call = with_fills(self._with_room(call, shapes), row, output_fills or {})
        if not op.tiles:
            raise FaultError(Finding("opdef", f"{op.name} has no tiling function: SetTiling is missing", HOST_FOLDER))
        for name, tensor in zip(call.output_names, call.outputs, strict=True):
            if min(tensor.shape, default=0) < 0:
                message = f"InferShape leaves {name} unknown for known inputs: {format_shape(tensor.shape)}"
                raise FaultError(
                    Finding("opdef", f"{message}. Give the shape with --out-shape {name}=...", HOST_FOLDER)
                )
        inferred = set(call.output_names) - given.keys()
        unset = tuple(name for name in self.unset_outputs(call) if name in inferred) if inferred else ()
        notes += tuple(
            f"InferShape leaves {name} unset, so it is a scalar. --out-shape gives another" for name in unset
        )
        if session:
            session.tiling = self.host.tiling_target(call)
        call, reply, early = self._tile(call, arrays)
        if session and early:  # it reads values, which the call has by now
            session.tiling = self.host.tiling_target(call)
        if reply.value is None and unset:
            raise RefusalError("\n".join([reply.output.strip() or "tiling returned a failure", f"note: {notes[-1]}"]))
        tiling = _accepted(reply, "tiling")
        placeholders = Placeholders(
            call,
            {} if timing and timing.time_only else doubts_of(call, unset, given),  # only values could settle them
            lambda roomy: self.launch(roomy, row, tiling, data, order_seed, timeout, keep_going, timing),
            lambda: self._tiling_reads_outputs(call, tiling),
        )
        try:
            result = self.launch(call, row, tiling, data, order_seed, timeout, keep_going, timing, origins, session)
        except FaultError as error:
            if error.finding.kind == "tiling-key":
                raise FaultError(error.finding, output=reply.output) from None  # the host may have said why
            last = placeholders.explain(error.finding)
            earlier = dict.fromkeys(map(placeholders.explain, (*early, *error.warnings)))
            raise FaultError(last, [each for each in earlier if each != last], error.output) from None
        faults = tuple(dict.fromkeys(map(placeholders.explain, result.faults)))
        result = replace(result, warnings=(*early, *result.warnings), faults=faults)
        if strict and keep_going:
            promoted = (replace(warning, severity="fault") for warning in result.warnings)
            result = replace(result, warnings=(), faults=(*result.faults, *promoted))
        if strict and result.warnings:
            raise FaultError(replace(result.warnings[0], severity="fault"), result.warnings[1:], result.printed)
        types = {name: row.dtypes[op.tensor_names.index(owner(name))] for name in result.updated} | result.dtypes
        return replace(
            result, dtypes=types, notes=(*self.host.notes, *notes, *result.notes), printed=reply.output + result.printed
        )

    def _tile(self, call: Call, inputs: Mapping[str, Array]) -> tuple[Call, Reply[Tiling], tuple[Finding, ...]]:
        try:
            return call, self.host.tile([call])[0], ()
        except FaultError as crash:
            call, warning = find_device_reads(self.host, call, inputs, crash)
        return call, self.host.tile([call])[0], (warning,)

    def _tiling_reads_outputs(self, call: Call, tiling: Tiling) -> bool:
        outputs = tuple(t._replace(shape=tuple(2 * dim for dim in t.shape) or _MARK) for t in call.outputs)
        try:
            return self.host.tile([call._replace(outputs=outputs)])[0].value not in (None, tiling)
        except FaultError:
            return True

    def launch(
        self,
        call: Call,
        row: Row,
        tiling: Tiling,
        inputs: Mapping[str, Data],
        order_seed: int = 1,
        timeout: float | None = None,
        keep_going: bool = False,
        timing: Timing | None = None,
        origins: bool = False,
        session: Session | None = None,
    ) -> RunResult:
        """Runs the kernel, even for empty outputs, which the toolkit's runtime may skip: callers differ in that."""
        for dtype in row.dtypes:
            if not dtype.fits_cpp:
                raise InputError(f"the model does not run kernels on {dtype}")
        kernel = self.kernel(call.op, call.chip.family, row)
        return kernel.launch(call, tiling, inputs, order_seed, timeout, keep_going, timing, origins, session)

    def sample(self, call: Call, row: Row, tiling: Tiling, inputs: Mapping[str, Data], sampling: Sampling) -> Sample:
        """Runs a part of a launch whose tensors are too large to hold."""
        return self.kernel(call.op, call.chip.family, row).sample(call, tiling, inputs, sampling)


def _accepted(reply: Reply[T], function: str) -> T:
    if reply.value is None:
        raise RefusalError(reply.output.strip() or f"{function} returned a failure, and gave no reason")
    return reply.value
