"""What `run` does for `--trace`, with a project or a program."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from opgen.base.errors import InputError
from opgen.base.writing import write_all
from opgen.model import RunResult
from opgen.model.direct import ProgramResult
from opgen.model.estimate import Estimate, Timing
from opgen.model.trace import TRACE_SPANS, chrome_trace, cut_note

_Path = str | os.PathLike[str]
_Result = TypeVar("_Result", RunResult, ProgramResult)


def timing_for(time_only: bool, warm: bool, trace: _Path | None) -> Timing:
    if trace is not None and Path(trace).is_dir():
        raise InputError(f"{os.fspath(trace)} is a folder", "--trace names a file, such as trace.json")
    return Timing(time_only, warm, 0 if trace is None else TRACE_SPANS)


def finish_trace(result: _Result, trace: _Path | None, launches: Sequence[tuple[str, Estimate | None]]) -> _Result:
    """Writes the trace, if one is asked for, and notes in the result what it leaves out."""
    if trace is None:
        return result
    timed = [(name, estimate) for name, estimate in launches if estimate]
    write_all(Path(trace).parent, {Path(trace).name: chrome_trace(timed)})
    note = cut_note([estimate for _, estimate in timed])
    return replace(result, notes=(*result.notes, note)) if note else result
