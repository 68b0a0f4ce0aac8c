"""`run FILE.asc`: a direct-launch program on the CPU model."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from opgen.api.tracing import finish_trace, timing_for
from opgen.base.errors import InputError, Position, problem, suggest
from opgen.base.progress import Progress, silent
from opgen.hardware.chips import CHIPS, DEFAULT_FAMILY, find_chip
from opgen.model.build import Builder
from opgen.model.debugger import Session
from opgen.model.direct import Program, ProgramResult
from opgen.model.findings import list_findings
from opgen.model.options import read_options

__all__ = ["ProgramResult", "list_findings", "run_program"]

_Path = str | os.PathLike[str]
_DEFAULT_SECONDS = 120


def run_program(
    sources: _Path | Sequence[_Path],
    arguments: Sequence[str] = (),
    *,
    includes: Sequence[_Path] = (),
    defines: Sequence[str] = (),
    soc: str | None = None,
    strict: bool = False,
    keep_going: bool = False,
    timeout: float | None = None,
    echo: Callable[[bytes], object] | None = None,
    progress: Progress = silent,
    time_only: bool = False,
    warm_l2: bool = False,
    trace: _Path | None = None,
    debug: bool = False,
) -> ProgramResult:
    """Builds a program that has its own `main` and launches kernels, and runs it in the working folder.

    Its stdout goes to `echo` as it comes, or else into the result. `timeout` is the CPU time of each launch.
    With `time_only`, large tensors get no values. With `warm_l2`, each launch is timed as if it had just run.
    `trace` names a file for the timeline of all launches. With `debug`, it then runs again under gdb.
    Raises FaultError where the program does not compile. The faults of the run are in the result.
    """
    paths = [Path(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    if not paths:
        raise InputError("a program needs at least one source file")
    for path in paths:
        if not path.is_file():
            raise problem(Position(os.fspath(path)), "there is no such source file")
    if timeout is not None and not 0.01 <= timeout <= 100_000:
        raise InputError("the timeout is between 0.01 and 100,000 seconds")
    chip = find_chip(soc or DEFAULT_FAMILY.default_chip)
    if chip is None:
        raise InputError(f"unknown chip '{soc}'", suggest(soc or "", CHIPS, "Chips"))
    timing = timing_for(time_only, warm_l2, trace)
    if debug and time_only:
        raise InputError("--debug shows values, so it does not go with --time-only")
    if debug and any("\n" in argument for argument in arguments):
        raise InputError("gdb cannot pass on an argument that has a line break")
    session = Session(strict) if debug else None
    builder = Builder(Path.cwd(), progress, read_options(includes, defines, debug))
    program = Program(builder, list(dict.fromkeys(paths)), chip)
    result = program.run(arguments, timeout or _DEFAULT_SECONDS, keep_going, echo, timing)
    result = finish_trace(result, trace, [(each.launch.kernel, each.estimate) for each in result.timed])
    if strict:
        promoted = tuple(replace(warning, severity="fault") for warning in result.warnings)
        result = replace(result, faults=promoted + result.faults, warnings=())
    if session:
        session.kernel = lambda *_: program.target(arguments, timeout or _DEFAULT_SECONDS, keep_going)
        session.open(builder.root, result.faults)
    return result
