"""Runs the clock, a program of its own that plays the recorded steps of launches on a timeline."""

from __future__ import annotations

import json
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from opgen.base.errors import InputError
from opgen.hardware import Chip, clock
from opgen.model.build import Builder
from opgen.model.calls import ROUTINES
from opgen.model.estimate import PARTS, PIPES, CoreTimeline, Estimate, LineTime, Span, Timing
from opgen.model.findings import Finding, tidy_path
from opgen.model.process import hex_token

NOT_TIMED = "there is no estimate: the launch makes too many calls, or its blocks wait for others that cannot start"

_TRAFFIC = ("l2_hit", "gm_read", "l2_written", "gm_written", "same_address")
_WAITS = ("wait", "far_wait", "drain")
_VECTOR = ("vector", "routine")
_KEPT_LINES = 10


class _Call(NamedTuple):
    name: str
    file: str
    line: int
    pipe: str
    kind: str


def timing_line(recording: Path, timing: Timing, second_attempt: bool = False) -> str:
    """Has the kernel's runtime record its steps."""
    return f"timing {hex_token(str(recording))} {timing.time_only:d} {second_attempt:d} {timing.buffers}"


def guess_note(place: str) -> str:
    return f"scalar code reads values that were not computed, first at {tidy_path(place)}, and got guesses for them"


def blame_guess(finding: Finding, place: str | None) -> Finding:
    if place is None:
        return finding
    return replace(finding, message=f"{finding.message}. The cause may be that {guess_note(place)}: give the inputs")


def play(builder: Builder, chip: Chip, recording: Path, timing: Timing) -> list[Estimate | None]:
    """One for each recorded launch. None stands for one whose blocks wait for others that could never start."""
    if not recording.exists():
        return []
    settings = "\n".join([*_settings(chip), f"play {timing.warm:d} {timing.spans}", ""])
    command = [builder.executable([], "clock"), recording]
    result = subprocess.run(command, input=settings.encode(), capture_output=True, check=False)
    if result.returncode != 0:
        raise InputError("this machine has too little memory to time so large a launch")
    answers = (json.loads(line[1:].decode(errors="replace")) for line in result.stdout.split(b"\n") if line)
    return [None if "stuck" in answer else _estimate(chip, answer) for answer in answers]


def _settings(chip: Chip) -> Iterator[str]:
    for name, value in clock.CONSTANTS.items():
        yield f"cost {name} {value / (clock.cycles_per_us(chip) if name in clock.PER_MICROSECOND else 1)}"
    yield f"cost l2_bytes {chip.l2_bytes}"
    vector = {"": clock.PLAIN_CALL, **dict.fromkeys(ROUTINES, clock.OTHER_ROUTINE), **clock.COMPOSED_RATES}
    routine = {"": clock.OTHER_ROUTINE, **clock.ROUTINE_RATES}
    for kind, rates in (("vector", vector | clock.RATES), ("routine", routine)):
        for name, rate in rates.items():
            yield f"rate {kind}.{name} {rate.call} {rate.of_halves} {rate.of_floats} {rate.by_lane:d}"


def _estimate(chip: Chip, answer: Mapping[str, Any]) -> Estimate:
    per_us = clock.cycles_per_us(chip)
    calls = [_Call(name, tidy_path(file), *rest) for name, file, *rest in answer["calls"]]
    cores = tuple(_core(core, calls, per_us) for core in answer["cores"])
    last = cores[answer["last"]]
    path = {part: cycles / per_us for part, cycles in zip(PARTS, answer["path"], strict=True)}
    causes = Counter[str]()
    for part, cycles in zip(PARTS, answer["path"], strict=True):
        causes[PARTS[part]] += cycles
    lines = [
        _line_time(calls[index], cycles / per_us, times, awaited)
        for index, cycles, times, awaited in sorted(answer["spent"], key=lambda spent: -spent[1])
        if calls[index].line
    ]
    return Estimate(
        time_us=last.end_us,
        launch_us=path["launch"],
        memory_us=max(last.busy_us[pipe] for pipe in ("MTE2", "MTE3", "FIX")),
        vector_us=last.busy_us["V"],
        scalar_us=last.busy_us["S"],
        bottleneck=causes.most_common(1)[0][0],
        busiest_core=answer["last"],
        busiest_core_calls=sum(times for index, _, times, _ in answer["spent"] if calls[index].kind in _VECTOR),
        path_us=path,
        bank_conflict_us=answer["conflicts"] / per_us,
        traffic_bytes=dict(zip(_TRAFFIC, answer["traffic"], strict=True)),
        waits=tuple(line for line in lines if line.waits_for)[:_KEPT_LINES],
        work=tuple(line for line in lines if not line.waits_for)[:_KEPT_LINES],
        error="within 15% of {} of {} published times that it was not fitted to".format(*clock.CALIBRATION),
        unsupported=tuple(dict.fromkeys(_unsupported(chip, calls))),
        cores=cores,
    )


def _core(core: Mapping[str, Any], calls: Sequence[_Call], per_us: int) -> CoreTimeline:
    spans = tuple(
        Span(call.pipe, call.name, call.file, call.line, call.kind in _WAITS, tile, begin / per_us, end / per_us)
        for call, tile, begin, end in ((calls[index], *rest) for index, *rest in core["spans"])
    )
    busy = {pipe: cycles / per_us for pipe, cycles in zip(PIPES, core["busy"], strict=True)}
    name = f"{'cube' if core['cube'] else 'vector'} core {core['number']:02}"  # Perfetto sorts by name
    return CoreTimeline(name, core["begin"] / per_us, core["end"] / per_us, busy, spans, core["cut"])


def _line_time(call: _Call, us: float, times: int, awaited: str) -> LineTime:
    waits_for = {"wait": awaited, "far_wait": "another core", "drain": "all pipes"}.get(call.kind)
    return LineTime(call.file, call.line, call.name, call.pipe, us, times, waits_for)


def _unsupported(chip: Chip, calls: Sequence[_Call]) -> Iterator[str]:
    if chip.family.name not in clock.MEASURED_FAMILIES or clock.cycles_per_us(chip) < clock.CYCLES_PER_US:
        yield f"anything on {chip.name}"
    for call in calls:
        composed = call.name in ROUTINES or call.name in clock.COMPOSED_RATES or call.name == "Matmul"
        if (composed and call.name not in clock.RATES) or call.kind in ("routine", "far_wait"):
            yield call.name
