"""`infer --select` and `infer --support`: what an operator answers a graph about one call."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.callbacks import Offer, Support, write_offer
from opgen.errors import InputError
from opgen.hardware.chips import choose_chip
from opgen.importing import load_spec
from opgen.inputs import GivenShapes, read_ranges
from opgen.plan import plan_operator
from opgen.progress import Progress, silent
from opgen.shapes.deciding import Facts
from opgen.signature import bind_attrs, nearest_row, read_dtypes, require_inputs, require_known
from opgen.spec import Operator

if TYPE_CHECKING:
    from opgen.model import Call, Project

Source = str | os.PathLike[str] | Operator


def select_formats(
    source: Source,
    shapes: GivenShapes,
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    soc: str | None = None,
    progress: Progress = silent,
) -> Offer:
    """The dtypes and formats that are offered, as the toolkit's JSON. The source is a spec or a project's folder."""
    if not isinstance(source, Operator) and Path(source).is_dir():
        project, call = _call(Path(source), op, shapes, dtypes or {}, attrs or {}, soc, progress)
        return write_offer([p.name for p in call.op.inputs], [p.name for p in call.op.outputs], project.select(call))
    spec, facts = _facts(source, op, shapes, dtypes or {}, attrs or {}, soc)
    if not spec.selection:
        raise InputError(f"{spec.name} does not select formats", "Give its spec rules under `select`")
    return write_offer([t.declared for t in spec.inputs], [t.declared for t in spec.outputs], facts.offered())


def check_support(
    source: Source,
    shapes: GivenShapes,
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    soc: str | None = None,
    progress: Progress = silent,
) -> Support:
    """Whether the support check passes a call, and if not, why. The source is a spec or a project's folder."""
    if not isinstance(source, Operator) and Path(source).is_dir():
        project, call = _call(Path(source), op, shapes, dtypes or {}, attrs or {}, soc, progress)
        return project.check_support(call)
    spec, facts = _facts(source, op, shapes, dtypes or {}, attrs or {}, soc)
    if not spec.support:
        raise InputError(f"{spec.name} has no support check", "Give its spec conditions under `support`")
    return facts.support()


def _facts(
    source: Source,
    name: str | None,
    shapes: GivenShapes,
    dtypes: Mapping[str, str],
    attrs: Mapping[str, Any],
    soc: str | None,
) -> tuple[Operator, Facts]:
    op = source if isinstance(source, Operator) else load_spec(source, op=name)
    require_known([name] if name else [], [op.name], "the spec", "operator")
    rows = plan_operator(op).rows[choose_chip(op.name, [family.name for family in op.families], soc).family]
    given = {name: each.shape for name, each in read_ranges(op.name, shapes, op.lists).items()}
    require_inputs(op.name, given, {tensor.name: tensor.optional for tensor in op.inputs})
    row = nearest_row(op.tensor_names, rows, read_dtypes(op.name, op.tensor_names, dtypes))
    known = [attr for attr in op.attrs if attr.name in attrs or attr.default is not None]
    return op, Facts(op, given, op.dtypes(row), bind_attrs(op.name, known, attrs))


def _call(
    root: Path,
    name: str | None,
    shapes: GivenShapes,
    dtypes: Mapping[str, str],
    attrs: Mapping[str, Any],
    soc: str | None,
    progress: Progress,
) -> tuple[Project, Call]:
    from opgen.model import Project  # only now, since it brings NumPy

    project = Project(root, progress)
    op = project.operator(name)
    given = {name: each.shape for name, each in read_ranges(op.name, shapes, op.lists).items()}
    wanted = read_dtypes(op.name, op.tensor_names, dtypes)
    return project, project.describe(op, project.chip(op, soc), given, wanted, attrs)
