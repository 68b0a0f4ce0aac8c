"""`run --time-only`: the time of a launch of any size, without its values."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opgen.api.input_files import Inputs, load_inputs
from opgen.api.running import RunResult, launch
from opgen.api.tracing import finish_trace, timing_for
from opgen.base.inputs import GivenShapes
from opgen.base.progress import Progress, silent
from opgen.model import Includes, Project, read_options


class Timer:
    """Builds a generated or hand-written project once, and then estimates the time of one launch after another."""

    def __init__(
        self,
        directory: str | os.PathLike[str],
        *,
        op: str | None = None,
        includes: Includes = (),
        defines: Sequence[str] = (),
        progress: Progress = silent,
    ) -> None:
        self._project = Project(Path(directory), progress, read_options(includes, defines))
        self._op = self._project.operator(op)

    def time(
        self,
        shapes: GivenShapes,
        *,
        dtypes: Mapping[str, str] | None = None,
        attrs: Mapping[str, Any] | None = None,
        inputs: Inputs | None = None,
        soc: str | None = None,
        counts: Mapping[str, int | str] | None = None,
        out_shapes: GivenShapes | None = None,
        warm_l2: bool = False,
        trace: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
        keep_going: bool = False,
        strict: bool = False,
    ) -> RunResult:
        """`shapes` are those of the inputs whose values do not matter, and `inputs` are the others, such as indices.

        A raw file among the inputs has its shape in `shapes` too.
        The other arguments are those of `run`. The result has `estimate` and `counts`, and no outputs.
        """
        result = launch(
            self._project,
            self._op,
            load_inputs(inputs or {}),
            dtypes=dtypes,
            attrs=attrs,
            soc=soc,
            counts=counts,
            out_shapes=out_shapes,
            timeout=timeout,
            keep_going=keep_going,
            strict=strict,
            timing=timing_for(True, warm_l2, trace),
            shapes=shapes,
        )
        return finish_trace(result, trace, [(self._op.name, result.estimate)])
