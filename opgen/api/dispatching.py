"""`infer --select` and `infer --support`: what an operator answers a graph about one call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from opgen.api.sources import Source, known_attrs, open_source, with_spec_defaults
from opgen.base.callbacks import Offer, Support, write_offer
from opgen.base.errors import InputError
from opgen.base.inputs import GivenShapes, choose_chip, read_ranges
from opgen.base.progress import Progress, silent
from opgen.base.signature import Shape, nearest_row, read_dtypes, require_inputs
from opgen.hardware import DType
from opgen.ir.inference.dispatch import Facts
from opgen.schedules.registry import choose_schedule
from opgen.spec import Operator

if TYPE_CHECKING:
    from opgen.model import Call, Includes, OpDef, Project


def select_formats(
    source: Source,
    shapes: GivenShapes,
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    soc: str | None = None,
    progress: Progress = silent,
    includes: Includes = (),
    defines: Sequence[str] = (),
) -> Offer:
    """The dtypes and formats that are offered, as the toolkit's JSON. The source is a spec or a project's folder."""
    question = _Question(op, shapes, dtypes or {}, attrs or {}, soc)
    if not isinstance(spec := open_source(source, op, includes, defines, progress), Operator):
        call = question.of_project(spec)
        return write_offer([p.name for p in call.op.inputs], [p.name for p in call.op.outputs], spec.select(call))
    facts = question.of_spec(spec)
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
    includes: Includes = (),
    defines: Sequence[str] = (),
) -> Support:
    """Whether the support check passes a call, and if not, why. The source is a spec or a project's folder."""
    question = _Question(op, shapes, dtypes or {}, attrs or {}, soc)
    if not isinstance(spec := open_source(source, op, includes, defines, progress), Operator):
        return spec.check_support(question.of_project(spec))
    facts = question.of_spec(spec)
    if not spec.support:
        raise InputError(f"{spec.name} has no support check", "Give its spec conditions under `support`")
    return facts.support()


class _Question(NamedTuple):
    op: str | None
    shapes: GivenShapes
    dtypes: Mapping[str, str]
    attrs: Mapping[str, Any]
    soc: str | None

    def of_spec(self, op: Operator) -> Facts:
        plan = choose_schedule(op).plan
        rows = plan.rows[choose_chip(op.name, [family.name for family in op.families], self.soc).family]
        shapes, dtypes = self._read(op)
        require_inputs(op.name, shapes, {tensor.name: tensor.optional for tensor in op.inputs})
        row = nearest_row(op.tensor_names, rows, dtypes)
        return Facts(op, shapes, op.dtypes(row), known_attrs(op, self.attrs))

    def of_project(self, project: Project) -> Call:
        op = project.operator(self.op)
        attrs = with_spec_defaults(project.builder.root, op, self.attrs)
        return project.describe(op, project.chip(op, self.soc), *self._read(op), attrs)

    def _read(self, op: Operator | OpDef) -> tuple[dict[str, Shape], dict[str, DType]]:
        shapes = {name: each.shape for name, each in read_ranges(op.name, self.shapes, op.lists).items()}
        return shapes, read_dtypes(op.name, op.tensor_names, self.dtypes)
