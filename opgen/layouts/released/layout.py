"""The msopgen layout for a project with released overrides, and in the form that was released."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.base.errors import problem
from opgen.emit.templates import Overrides, Templates
from opgen.ir.operator import Operator
from opgen.layouts.headers import shared_headers
from opgen.layouts.layout import HOST, HOST_LIB, RELEASED, Layout, Rendered, Role
from opgen.layouts.msopgen.build import PLUGIN_FOLDERS
from opgen.layouts.msopgen.layout import Msopgen
from opgen.layouts.released.names import locate, needs_current_form, needs_released_form
from opgen.layouts.released.sources import outdated, render_released_sources
from opgen.layouts.released.variables import header_variables
from opgen.layouts.summary import Summary
from opgen.schedules.broadcast.schedule import Broadcast
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.registry import box_schedule, choose_schedule
from opgen.schedules.schedule import RELEASED_MARK, Schedule
from opgen.schedules.skeleton.code import own_lengths
from opgen.schedules.skeleton.schedule import Skeleton
from opgen.schedules.sources import Sources

# A file in this role that has the first text needs the second, which an earlier copy of this template does not write.
_FOR_STRIDED = (
    (HOST, "const Shapes& shapes", "struct Shapes ", "host/infer.j2"),
    (HOST, "const Shapes& shapes", "RequireDims(", "host/tiling_func.j2"),
    ("aclnn_cases", " views.", "import views", "examples/cases.py"),
)
_BINDING = ("pytorch/binding.cpp", "pytorch/custom_ops.py", "pytorch/torch_aclnn.h")


@dataclass(frozen=True)
class _ReleasedSummary(Summary):
    own_lengths: bool


class _Overridden(Msopgen):
    """An override that predates a feature would leave it out in silence, so the output is checked for it."""

    def __init__(self, templates: Templates, overrides: Container[str]) -> None:
        super().__init__(templates)
        self._binding = next((f"{name}.j2" for name in _BINDING if f"{name}.j2" in overrides), "")

    def pytorch_files(self, schedules: Sequence[Schedule], shared: object) -> dict[Role, str]:
        if not self._binding:
            return super().pytorch_files(schedules, shared)
        from opgen.layouts.released.binding import released_pytorch_files

        return released_pytorch_files(schedules, self.templates, shared)

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        yield from super().warnings(schedules, changed)
        if self._binding and any("pytorch" in schedule.op.callers for schedule in schedules):
            yield (
                f"the override {self._binding} keeps the PyTorch bindings of release 0.1.0, which have no Meta "
                "function and no gradient. Override those under layouts/calling instead"
            )

    def files(self, schedules: Sequence[Schedule]) -> dict[Role, str]:
        files = super().files(schedules)
        for schedule in schedules:
            _require_callers(schedule.op, files)
            _require_shapes(schedule.op, files)
        return files

    def summary(self, schedule: Schedule, roles: Container[Role]) -> Summary:
        summary = super().summary(schedule, roles)
        return _ReleasedSummary(**vars(summary), own_lengths=schedule.op.formula is None and schedule.name != Flat.name)


class Released(_Overridden):
    name = RELEASED
    lib = ""

    def __init__(self, templates: Templates, overrides: Container[str], unused: Sequence[str] = ()) -> None:
        super().__init__(templates, overrides)
        self._unused = unused

    def render(self, schedules: Sequence[Schedule]) -> Rendered:
        """Overrides may leave an operator with a simpler schedule, which only its sources tell."""
        fitted = dict(render_released_sources(_released(schedule), self.templates) for schedule in schedules)
        self._sources = {schedule.op.name: sources for schedule, sources in fitted.items()}
        self._header_variables = header_variables(list(fitted))
        return super().render(list(fitted))

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        yield from super().warnings(schedules, changed)
        yield from self._unused

    def sources(self, schedule: Schedule) -> Sources:
        return self._sources[schedule.op.name]

    def headers(self, side: str, included: set[str]) -> dict[str, str]:
        return shared_headers(self.templates, side, included, self._header_variables)


def _released(schedule: Schedule) -> Schedule:
    if schedule.op.is_strided:
        message = (
            f"{schedule.op.name} needs the schedule {schedule.name}, which the form of release 0.1.0 does not have"
        )
        hint = "Override the successors of that release's templates instead, or generate it into a project of its own"
        raise problem(schedule.op.position, message, hint)
    op, own = schedule.op, box_schedule(schedule)
    if own.name != schedule.name and op.schedule not in (None, "auto"):
        message = f"the overrides keep the project in the form of release 0.1.0, which has no schedule {op.schedule}"
        raise problem(op.schedule_position or op.position, message, "Override their successors instead")
    return own


def adapted_layout(overrides: Overrides, language: str, *, released_form: bool) -> Layout:
    forcing = next(filter(needs_released_form, overrides.texts), None)
    if not (released_form or forcing):
        return _Overridden(Templates(overrides, language, locate), overrides.texts)
    reason = f"{forcing} keeps the project" if forcing else "the project is still"
    usable = {name: text for name, text in overrides.texts.items() if not needs_current_form(name)}
    unused = [
        f"the override {name} is not used, since {reason} in the form of release 0.1.0"
        for name in overrides.texts
        if name not in usable
    ]
    return Released(Templates(replace(overrides, texts=usable), language, locate), usable, unused)


def released_schedule(op: Operator, tiling_data: str) -> str:
    """The name of a generated kernel's. Overrides, or an earlier version, may have given all tensors one shape."""
    schedule = box_schedule(choose_schedule(op))
    if isinstance(schedule, Broadcast) and '"boxes.h"' not in tiling_data:
        return Flat.name
    if isinstance(schedule, Skeleton):
        tensors = own_lengths(schedule.plan, schedule.names()).values()
        if not all(tensor.length in tiling_data for tensor in tensors):
            return Flat.name + RELEASED_MARK
    return schedule.record


def has_released_form(root: Path) -> bool:
    """For a project without a state. Every operator includes these two headers."""
    roles = [Role(HOST_LIB + header) for header in ("op_utils.h", "op_log.h")]
    return all((root / Released.path(role)).exists() and not (root / Msopgen.path(role)).exists() for role in roles)


def _require_callers(op: Operator, texts: dict[Role, str]) -> None:
    if PLUGIN_FOLDERS.keys() & op.callers and "framework" not in texts[Role("CMakeLists.txt")]:
        hint = "Take `opgen template CMakeLists.txt.j2` afresh, and repeat your changes in it"
        raise problem(op.position, f"the project's own templates do not build the plugin of {op.name}", hint)
    if not op.is_foreach:
        return
    cases, binding = texts.get(Role("aclnn_cases", op.name)), texts.get(Role("pytorch", op.name), "")
    if cases is not None and "for_each_member(" not in cases:
        raise outdated(op, "examples/cases.py", "a reference for each member of a list")
    if "[member]" in binding and "size_t member" not in binding:
        raise outdated(op, "pytorch/binding.cpp", "a loop over the members of a list")


def _require_shapes(op: Operator, texts: dict[Role, str]) -> None:
    for role, used, defined, template in _FOR_STRIDED if op.is_strided else ():
        text = texts.get(Role(role, op.name), "")
        if used in text and defined not in text:
            raise outdated(op, template, "the shapes and views of a strided formula")
