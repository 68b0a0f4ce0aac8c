"""Launches a kernel on the model."""

from __future__ import annotations

import math
import signal
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from opgen.base.arrays import Array
from opgen.base.errors import InputError
from opgen.base.signature import Row
from opgen.hardware import Chip, DType, Family
from opgen.model.build import Builder
from opgen.model.clock import NOT_TIMED, blame_guess, guess_note, play, timing_line
from opgen.model.counts import Counts
from opgen.model.debugger import Session, Target
from opgen.model.estimate import Estimate, Timing
from opgen.model.findings import FaultError, Finding, tidy_path
from opgen.model.host import Call, Tiling
from opgen.model.job import Data, Job
from opgen.model.kernel_build import KernelBuild
from opgen.model.opdef import OpDef
from opgen.model.origins import JOB_LINE, Origins, caller, read_origins
from opgen.model.process import Answer, converse, describe_crash, source_lines
from opgen.model.sampling import RAW_POINTER, TOO_SLOW, Sample, Sampling, Use
from opgen.model.sources import HOST_FOLDER
from opgen.model.unmodelled import NotModelledError

MAX_BLOCK_DIM = 65535
_STALLED_SECONDS = 10  # without a copy, after which a sampled launch is stopped
_CALLS_PER_SECOND = 1_000_000  # far fewer than one makes
# How a right kernel may end a sampled launch.
_EXCUSES: dict[int | str, str] = {
    **dict.fromkeys(("pace", signal.SIGPROF), TOO_SLOW),
    **dict.fromkeys(("pointer", signal.SIGSEGV), RAW_POINTER),
    signal.SIGKILL: "this machine ran out of memory",
}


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
    faults: tuple[Finding, ...] = ()  # those that a run with `keep_going` went on from
    updated: dict[str, Array] = field(default_factory=dict)  # the inputs that the kernel wrote to, if not outputs too
    origins: Origins | None = None


class Kernel:
    def __init__(self, builder: Builder, op: OpDef, family: Family, row: Row) -> None:
        self._builder, self._row = builder, row
        self._build = KernelBuild(builder, op, family, row)
        self.source, self.facts = self._build.source, self._build.facts

    def _built_for(self, tiling: Tiling) -> tuple[Path, str]:
        if not 1 <= tiling.block_dim <= MAX_BLOCK_DIM:
            message = f"tiling sets the block dim to {tiling.block_dim}, outside 1 to {MAX_BLOCK_DIM}"
            raise FaultError(Finding("launch", message, HOST_FOLDER))
        return self._build.for_key(tiling.tiling_key)

    def launch(
        self,
        call: Call,
        tiling: Tiling,
        inputs: Mapping[str, Data],
        order_seed: int,
        seconds: float | None,
        keep_going: bool = False,
        timing: Timing | None = None,
        origins: bool = False,
        session: Session | None = None,
    ) -> RunResult:
        """Only a launch with `timing` has an estimate, and only one with `origins` records them."""
        executable, kernel_type = self._built_for(tiling)
        time_only = timing is not None and timing.time_only
        if seconds is None:
            elements = sum(array.size for array in inputs.values()) + sum(math.prod(t.shape) for t in call.outputs)
            seconds = 5 + elements / (2_000_000 if time_only else 50_000 if origins else 200_000)

        def target(folder: Path, same_order: bool) -> Target:
            job = Job(call, self._row, tiling, inputs, folder)
            return Target(executable, job.lines(kernel_type, order_seed if same_order else 0, seconds, keep_going))

        if session:
            session.kernel = target
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
            job, recording = Job(call, self._row, tiling, inputs, Path(scratch)), Path(scratch) / "steps"
            lines = job.lines(kernel_type, order_seed, seconds, keep_going) + [JOB_LINE] * origins
            answers = converse([executable], [timing_line(recording, timing), *lines] if timing else lines, seconds)
            guess = next((answer.data["guess"] for answer in answers if "guess" in answer.data), None)
            if timing and guess and not any("counts" in answer.data for answer in answers):
                answers = converse([executable], [timing_line(recording, timing, True), *lines], seconds)
            ending, findings, printed = self._interpret(answers, executable, seconds)
            outputs, updated = ({}, {}) if time_only else (job.outputs(), job.updated(ending["written"]))
            record = read_origins(answers, executable, job.writes()) if origins else None
            estimates = play(self._builder, call.chip, recording, timing) if timing else []
        counts, cost = Counts.read(ending["counts"]), next(iter(estimates), None)
        notes = (guess_note(guess),) if guess else (NOT_TIMED,) if timing and cost is None else ()
        dtypes = dict(zip(call.output_names, call.spread(self._row.dtypes[len(call.inputs) :]), strict=True))
        warnings, faults = (tuple(f for f in findings if f.severity == kind) for kind in ("warning", "fault"))
        return RunResult(
            outputs,
            dtypes,
            call.chip,
            tiling.block_dim,
            tiling.tiling_key,
            counts,
            warnings,
            notes,
            printed,
            cost,
            faults,
            updated,
            record,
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
            lines = [job.sampling_line(sampling), *job.lines(kernel_type, 0, seconds), *[JOB_LINE] * sampling.origins]
            answers = converse([executable], lines, seconds + sampling.calls / _CALLS_PER_SECOND)
            said = {key: value for answer in answers for key, value in answer.data.items()}
            warnings = tuple(self._finding(answer.data, executable) for answer in answers if "warning" in answer.data)
            sample = Sample(warnings=warnings, **said.get("sample", {}))
            if "uses" in said:
                reads, writes = ({name: Use(*uses[side]) for name, uses in said["uses"].items()} for side in (0, 1))
                record = read_origins(answers, executable, job.writes()) if sampling.origins else None
                return replace(sample, reads=reads, writes=writes, outputs=job.sampled_outputs(), origins=record)
        if said.get("fault") == "memory":
            return replace(sample, stopped=said["message"])
        if said.get("fault") == "not-modelled":
            return replace(sample, stopped=f"the model lacks {said['message']}")
        if "fault" in said:
            return replace(sample, fault=self._finding(answers[-2].data, executable))
        if stopped := _EXCUSES.get(said.get("stopped") or said["signal"]):
            return replace(sample, stopped=stopped)
        return replace(sample, fault=describe_crash(answers[-1], executable, "the kernel", self.source, seconds))

    def _finding(self, data: Mapping[str, Any], executable: Path) -> Finding:
        stack = (
            source_lines(executable, [data["callers"].split()])[0]
            if data.get("fault", "not-modelled") != "not-modelled"
            else []
        )
        outer = caller(data, stack)
        return Finding(
            data.get("fault") or data["warning"],
            data["message"].replace(" ./", " ") + (f" (called from {outer[0]}:{outer[1]})" if outer else ""),
            tidy_path(data["file"]) or self.source,
            data["line"],
            None if data["core"] < 0 else data["core"],
            "fault" if "fault" in data else "warning",
        )

    def _interpret(
        self, answers: Sequence[Answer], executable: Path, seconds: float
    ) -> tuple[Mapping[str, Any], tuple[Finding, ...], str]:
        """The message that ends a launch, its findings, and what it printed. Raises where it did not get that far."""
        findings: list[Finding] = []
        output, guess = "", None
        for answer in answers:
            data = answer.data
            output += answer.output
            if "counts" in data:
                return data, tuple(findings), output
            if "signal" in data:
                break
            if "guess" in data:
                guess = data["guess"]
                continue
            if "turn" in data or "calls" in data:
                continue
            finding = self._finding(data, executable)
            if finding.kind == "memory":
                raise InputError(blame_guess(finding, guess).message)
            if finding.kind == "not-modelled":
                raise NotModelledError(finding.message, finding)
            if finding.severity == "fault" and not data.get("goes_on"):
                raise FaultError(blame_guess(finding, guess), findings, output)
            findings.append(finding)
        crash = describe_crash(answers[-1], executable, "the kernel", self.source, seconds)
        raise FaultError(blame_guess(crash, guess), findings, output)
