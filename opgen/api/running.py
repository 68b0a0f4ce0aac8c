"""`run`: one launch of a project's operator on the CPU model."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opgen.api.input_files import Inputs, load_inputs, read_raw_inputs
from opgen.api.sources import with_spec_defaults
from opgen.api.tracing import finish_trace, timing_for
from opgen.base.arrays import npy_bytes
from opgen.base.errors import InputError, RefusalError
from opgen.base.inputs import GivenShapes, read_out_shapes
from opgen.base.progress import Progress, silent
from opgen.base.signature import members, owner
from opgen.base.writing import write_all
from opgen.model import FaultError, Includes, OpDef, Project, RunResult, read_options
from opgen.model.debugger import Session
from opgen.model.estimate import Timing
from opgen.model.findings import list_findings

__all__ = ["RunResult", "list_findings", "run"]


def run(
    directory: str | os.PathLike[str],
    inputs: Inputs,
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    soc: str | None = None,
    out: str | os.PathLike[str] | None = None,
    strict: bool = False,
    timeout: float | None = None,
    progress: Progress = silent,
    counts: Mapping[str, int | str] | None = None,
    out_shapes: GivenShapes | None = None,
    includes: Includes = (),
    defines: Sequence[str] = (),
    keep_going: bool = False,
    out_fills: Mapping[str, float | str] | None = None,
    warm_l2: bool = False,
    trace: str | os.PathLike[str] | None = None,
    debug: bool = False,
    shapes: GivenShapes | None = None,
) -> RunResult:
    """Runs a generated or hand-written project on arrays or files. With `out`, saves each output there.

    An entry in `dtypes` converts that input, or picks that output's dtype. A tensor list takes a Python list.
    A file is `.npy`, or else raw bytes. Those need an entry in `shapes`, and in `dtypes` unless only one dtype fits.
    `counts` gives the number of members of an output that is a list, or 0 for one that is left out.
    `out_shapes` win over InferShape, and `out_fills` are values that a caller has filled outputs with.
    `includes` and `defines` are the compiler's `-I` and `-D`, such as "TILE=256".
    With `warm_l2`, the estimate is that of a second launch. `trace` names a file for its timeline.
    With `debug`, the launch is repeated under gdb, on this terminal, before the call returns or raises.
    Raises FaultError or RefusalError. With `keep_going`, the faults that it can go on from are the result's `faults`.
    """
    arrays = load_inputs(inputs)
    if out is not None and Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"{os.fspath(out)} is a file, not a folder")
    timing = timing_for(False, warm_l2, trace)
    session = Session(strict) if debug else None
    project = Project(Path(directory), progress, read_options(includes, defines, debug))
    opdef = project.operator(op)
    try:
        result = launch(
            project,
            opdef,
            arrays,
            shapes=shapes or {},
            dtypes=dtypes,
            attrs=attrs,
            soc=soc,
            counts=counts,
            out_shapes=out_shapes,
            timeout=timeout,
            strict=strict,
            keep_going=keep_going,
            output_fills=out_fills,
            timing=timing,
            session=session,
        )
    except (FaultError, RefusalError) as error:
        if session:
            session.open_after(project.builder.root, error)
        raise
    if session:
        session.open(project.builder.root, result.faults)
    if out is not None:
        written = result.outputs | result.updated
        write_all(Path(out), {f"{Path(name).name}.npy": npy_bytes(array) for name, array in written.items()})
    return finish_trace(result, trace, [(opdef.name, result.estimate)])


def launch(
    project: Project,
    op: OpDef,
    arrays: Mapping[str, Any],
    *,
    shapes: GivenShapes,
    dtypes: Mapping[str, str] | None,
    timing: Timing,
    attrs: Mapping[str, Any] | None,
    soc: str | None,
    counts: Mapping[str, int | str] | None,
    out_shapes: GivenShapes | None,
    timeout: float | None,
    **options: Any,
) -> RunResult:
    """Reads a caller's arguments. The `options` go to `Project.run` as they are."""
    if timeout is not None and not 0.01 <= timeout <= 100_000:
        raise InputError("the timeout is between 0.01 and 100,000 seconds")
    chip = project.chip(op, soc)
    attrs = with_spec_defaults(project.builder.root, op, attrs or {})
    lists = op.counted_outputs[0]
    outputs = read_out_shapes(op.name, out_shapes or {}, lists)
    counts = {name: len(members(name, outputs)) for name in lists if members(name, outputs)} | dict(counts or {})
    given = read_out_shapes(op.name, shapes, op.lists, "--shape")
    arrays, types, blanks = read_raw_inputs(op, chip, arrays, given, dtypes or {})
    if blanks and not timing.time_only:
        name = next(iter(blanks))
        raise InputError(f"--shape needs --time-only, or a file for {name}", f"Give it: --input {owner(name)}=FILE")
    options |= {"timeout": timeout, "counts": counts, "output_shapes": outputs, "timing": timing, "blanks": blanks}
    return project.run(op, chip, arrays, types, attrs, **options)
