"""Builds a kernel for one dtype row and chip family, and launches it on the model."""

from __future__ import annotations

import contextlib
import math
import re
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from opgen.base.arrays import Array
from opgen.base.errors import InputError
from opgen.base.signature import Row
from opgen.hardware import Chip, DType, Family
from opgen.model.build import Builder, Unit
from opgen.model.calls import ROUTINES
from opgen.model.cost import Estimate, estimate
from opgen.model.findings import FaultError, Finding, tidy_path
from opgen.model.host import Call, Tiling
from opgen.model.job import Data, Job
from opgen.model.opdef import OpDef
from opgen.model.process import Answer, converse, describe_crash
from opgen.model.sampling import RAW_POINTER, TOO_SLOW, Sample, Sampling, Use
from opgen.model.scan import scan_kernel
from opgen.model.sources import HOST_FOLDER, KERNEL_FLAGS, kernel_source
from opgen.model.template_keys import read_template_keys
from opgen.model.unmodelled import NotModelledError

ENTRY_ALIAS = "OpgenEntry"
MAX_BLOCK_DIM = 65535
_STALLED_SECONDS = 10  # without a copy, after which a sampled launch is stopped
_CALLS_PER_SECOND = 1_000_000  # far fewer than one makes
CPU_MACROS = ("__CCE_KT_TEST__=1", "ASCENDC_CPU_DEBUG=1")  # by which the toolkit's headers know a build for the CPU
# How a right kernel may end a sampled launch.
_EXCUSES: dict[int | str, str] = {
    **dict.fromkeys(("pace", signal.SIGPROF), TOO_SLOW),
    **dict.fromkeys(("pointer", signal.SIGSEGV), RAW_POINTER),
    signal.SIGKILL: "this machine ran out of memory",
}
_LIBRARY_NAME = re.compile(rf"\b(?:{'|'.join(sorted(ROUTINES))}|Broad[cC]ast)\b")


@dataclass(frozen=True)
class Counts:
    """API calls and GM traffic over all cores. `ub_bytes` is the most that one core allocates."""

    gm_read_bytes: int = 0
    gm_write_bytes: int = 0
    copies: int = 0
    vector_calls: int = 0
    scalar_accesses: int = 0
    ub_bytes: int = 0
    core_bytes: tuple[int, ...] = ()


@dataclass(frozen=True)
class RunResult:
    """bfloat16 outputs are float32 arrays. `printed` is what the operator's own code wrote to the console."""

    outputs: dict[str, Array]
    dtypes: dict[str, DType]
    chip: Chip
    block_dim: int
    tiling_key: int
    counts: Counts
    warnings: tuple[Finding, ...]
    notes: tuple[str, ...]
    printed: str
    estimate: Estimate | None = None


def argument_names(op: OpDef) -> list[str]:
    """The kernel's name for each tensor. An output that is named like an input gets a suffix."""
    inputs = [parameter.name for parameter in op.inputs]
    return inputs + [f"{p.name}_ref" if p.name in inputs else p.name for p in op.outputs]


def row_macros(op: OpDef, row: Row) -> list[str]:
    """What the real build defines when it compiles a kernel for one dtype row."""
    return [
        f"-D{prefix}_{name.upper()}={value}"
        for name, dtype, layout in zip(argument_names(op), row.dtypes, row.formats, strict=True)
        for prefix, value in (
            ("DTYPE", "unknown" if dtype.kind == "other" else dtype.cpp),
            ("ORIG_DTYPE", dtype.code),
            ("FORMAT", layout),
        )
    ]


def including(op: OpDef, family: Family, source: str) -> str:
    """C++ that includes the kernel. Its entry gets another name, since `sinh` or `exp` would clash with libm's."""
    entry = op.configs[family.name].entry
    return f'{op.tiling_structs}\n#define {entry} {ENTRY_ALIAS}\n#include "{source}"\n#undef {entry}\n'


class Kernel:
    def __init__(self, builder: Builder, op: OpDef, family: Family, row: Row) -> None:
        self._builder, self._op, self._family, self._row = builder, op, family, row
        self.source = kernel_source(builder.root, op, family)
        with self._naming_the_entry():
            text = self._preprocess("", lean=True).text.decode(errors="replace")
            self._lean = not _LIBRARY_NAME.search(text)
            self.facts = scan_kernel(text)
            self._template = read_template_keys(text, self.source, len(op.inputs), len(row.dtypes))
            # By template arguments. An instance of a templated entry is compiled when its key is first launched.
            self._executables = {} if self._template else {"": self._build("")}
        if self.facts.kernel_types and "kernel_types" not in family.traits:
            stated = next(iter(self.facts.kernel_types.values()))
            message = f"the build for {family.name} stops at a kernel type: guard it with #if __CCE_AICORE__ == 220"
            raise FaultError(Finding("unsupported", message, stated.file, stated.line))

    @contextlib.contextmanager
    def _naming_the_entry(self) -> Iterator[None]:
        try:
            yield
        except FaultError as error:
            message = error.finding.message.replace(ENTRY_ALIAS, self._op.configs[self._family.name].entry)
            raise FaultError(replace(error.finding, message=message)) from None

    def _build(self, template_arguments: str) -> Path:
        """The lean headers compile much faster than the whole API, and most kernels need no more."""
        unit = self._preprocess(template_arguments, self._lean)
        if self._lean and not self._builder.compiles(unit):
            unit = self._preprocess(template_arguments, lean=False)
        return self._builder.executable([unit], "kernel", "job")

    def _preprocess(self, template_arguments: str, lean: bool) -> Unit:
        op, family = self._op, self._family
        count = len(self._row.dtypes) + bool(op.shapes_from_kernel) + 2
        arguments = ", ".join(f"arguments[{index}]" for index in range(count))
        wrapper = (
            f'#include "kernel_operator.h"\n{including(op, family, self.source)}'
            f"void OpgenLaunch(uint8_t** arguments) {{ {ENTRY_ALIAS}{template_arguments}({arguments}); }}\n"
        )
        macros = [f"-D{macro}" for macro in (*family.macros, *CPU_MACROS)]
        flags = [*KERNEL_FLAGS, *macros, *row_macros(op, self._row), *(["-DOPGEN_LEAN"] if lean else [])]
        return self._builder.preprocess(self._builder.write_source(wrapper), self.source, flags)

    def _built_for(self, tiling: Tiling) -> tuple[Path, str]:
        """The executable and the kernel type."""
        if not 1 <= tiling.block_dim <= MAX_BLOCK_DIM:
            message = f"tiling sets the block dim to {tiling.block_dim}, outside 1 to {MAX_BLOCK_DIM}"
            raise FaultError(Finding("launch", message, HOST_FOLDER))
        key = tiling.tiling_key
        stated = self.facts.kernel_types.get(key) or self.facts.kernel_types.get(None)
        kernel_type = stated.text if stated else "inferred"
        if self._template is None:
            if key not in self.facts.tiling_keys:
                known = ", ".join(map(str, sorted(self.facts.tiling_keys)))
                message = f"tiling sets key {key}, but TILING_KEY_IS has the kernel built only for {known}"
                raise FaultError(Finding("tiling-key", message, self.source))
            return self._executables[""], kernel_type
        arguments, own_type = self._template.instance(key, self._row)
        if arguments not in self._executables:
            with self._naming_the_entry():
                self._executables[arguments] = self._build(f"<{arguments}>")
        return self._executables[arguments], own_type or kernel_type

    def launch(
        self, call: Call, tiling: Tiling, inputs: Mapping[str, Array], order_seed: int, seconds: float | None
    ) -> RunResult:
        executable, kernel_type = self._built_for(tiling)
        if seconds is None:
            elements = sum(array.size for array in inputs.values()) + sum(math.prod(t.shape) for t in call.outputs)
            seconds = 5 + elements / 200_000
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
            job = Job(call, self._row, tiling, inputs, Path(scratch))
            answers = converse([executable], job.lines(kernel_type, order_seed, seconds), seconds)
            ending, warnings, printed = self._interpret(answers, executable, seconds)
            outputs = job.outputs()
        counts = Counts(**ending["counts"] | {"core_bytes": tuple(ending["counts"]["core_bytes"])})
        cost = estimate(call.chip, counts.gm_read_bytes + counts.gm_write_bytes, ending["work"])
        dtypes = dict(zip(call.output_names, call.spread(self._row.dtypes[len(call.inputs) :]), strict=True))
        return RunResult(
            outputs, dtypes, call.chip, tiling.block_dim, tiling.tiling_key, counts, warnings, (), printed, cost
        )

    def sample(self, call: Call, tiling: Tiling, inputs: Mapping[str, Data], sampling: Sampling) -> Sample:
        """An input that the kernel may write must be `Repeating`."""
        try:
            executable, kernel_type = self._built_for(tiling)
        except FaultError as error:
            return Sample(fault=error.finding)
        seconds = _STALLED_SECONDS
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
            job = Job(call, self._row, tiling, inputs, Path(scratch))
            lines = [job.sampling_line(sampling), *job.lines(kernel_type, 0, seconds)]
            answers = converse([executable], lines, seconds + sampling.calls / _CALLS_PER_SECOND)
            said = {key: value for answer in answers for key, value in answer.data.items()}
            warnings = tuple(self._finding(answer.data) for answer in answers if "warning" in answer.data)
            sample = Sample(warnings=warnings, **said.get("sample", {}))
            if "uses" in said:
                reads, writes = ({name: Use(*uses[side]) for name, uses in said["uses"].items()} for side in (0, 1))
                return replace(sample, reads=reads, writes=writes, outputs=job.sampled_outputs())
        if said.get("fault") == "memory":
            return replace(sample, stopped=said["message"])
        if "fault" in said:
            return replace(sample, fault=self._finding(answers[-2].data))
        if stopped := _EXCUSES.get(said.get("stopped") or said["signal"]):
            return replace(sample, stopped=stopped)
        return replace(sample, fault=describe_crash(answers[-1], executable, "the kernel", self.source, seconds))

    def _finding(self, data: Mapping[str, Any]) -> Finding:
        return Finding(
            data.get("fault") or data["warning"],
            data["message"].replace(" ./", " "),
            tidy_path(data["file"]) or self.source,
            data["line"],
            None if data["core"] < 0 else data["core"],
            "fault" if "fault" in data else "warning",
        )

    def _interpret(
        self, answers: Sequence[Answer], executable: Path, seconds: float
    ) -> tuple[Mapping[str, Any], tuple[Finding, ...], str]:
        """The message that ends a launch, its warnings, and what it printed. Raises where it did not get that far."""
        warnings: list[Finding] = []
        output = ""
        for answer in answers:
            data = answer.data
            output += answer.output
            if "counts" in data:
                return data, tuple(warnings), output
            if "signal" in data:
                break
            finding = self._finding(data)
            if finding.kind == "memory":
                raise InputError(finding.message)
            if finding.kind == "not-modelled":
                raise NotModelledError(finding.message, finding)
            if finding.severity == "fault":
                raise FaultError(finding, warnings, output)
            warnings.append(finding)
        raise FaultError(describe_crash(answers[-1], executable, "the kernel", self.source, seconds), warnings, output)
