"""`infer`: the shapes and dtypes of an operator's outputs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from opgen.errors import InputError, suggest
from opgen.hardware import CHIPS, FAMILIES, find_chip
from opgen.plan import plan_operator
from opgen.progress import Progress, silent
from opgen.shapes.reference import infer_shapes
from opgen.signature import Shape, bind_attrs, choose_row, read_dtypes, require_inputs, require_known
from opgen.spec import Operator, load_spec


class Output(NamedTuple):
    shape: Shape
    dtype: str


def infer(
    source: str | os.PathLike[str] | Operator,
    shapes: Mapping[str, Sequence[int]],
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    soc: str | None = None,
    progress: Progress = silent,
) -> dict[str, Output]:
    """From a spec by the Python reference, and from a project's folder by its compiled C++. Raises RefusalError."""
    given = {name: tuple(map(int, dims)) for name, dims in shapes.items()}
    if isinstance(source, Operator) or not Path(source).is_dir():
        spec = source if isinstance(source, Operator) else load_spec(source)
        require_known([op] if op else [], [spec.name], "the spec", "operator")
        return _from_spec(spec, given, dtypes or {}, attrs or {}, soc)

    from opgen.model import Project  # only now, since it brings NumPy

    project = Project(Path(source), progress)
    opdef = project.operator(op)
    wanted = read_dtypes(opdef.name, opdef.tensor_names, dtypes or {})
    call, _, notes = project.infer(opdef, project.chip(opdef, soc), given, wanted, attrs or {})
    for note in notes:
        progress(f"note: {note}")
    return {
        p.name: Output(tensor.shape, str(tensor.dtype)) for p, tensor in zip(opdef.outputs, call.outputs, strict=True)
    }


def _from_spec(
    op: Operator, shapes: Mapping[str, Shape], dtypes: Mapping[str, str], attrs: Mapping[str, Any], soc: str | None
) -> dict[str, Output]:
    plan = plan_operator(op)
    require_inputs(op.name, shapes, {tensor.name: False for tensor in op.inputs})
    bind_attrs(op.name, [attr for attr in op.attrs if attr.name in attrs or attr.default is not None], attrs)
    rows = tuple(plan.variants)
    if soc is not None:
        chip = find_chip(soc)
        if chip is None or chip.family not in plan.rows:
            known = [name for name in (*FAMILIES, *CHIPS) if (c := find_chip(name)) and c.family in plan.rows]
            raise InputError(f"{op.name} is not specified for a chip '{soc}'", suggest(soc, known))
        rows = plan.rows[chip.family]
    chosen = op.dtypes(choose_row(op.name, op.tensor_names, rows, read_dtypes(op.name, op.tensor_names, dtypes)))
    return {name: Output(shape, chosen[name].name) for name, shape in infer_shapes(op, shapes).items()}
