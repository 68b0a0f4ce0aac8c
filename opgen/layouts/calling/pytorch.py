"""The folder `pytorch`, whose bindings call the operators of an installed package through aclnn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from opgen.emit.templates import Templates
from opgen.layouts.calling.binding import describe_binding, meta_files
from opgen.layouts.calling.converters import Converter, converter_of
from opgen.layouts.calling.gradients import gradients_text
from opgen.layouts.calling.parameters import TORCH_DTYPES
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule

_TEMPLATES = "layouts/calling/aclnn/"


class _Shared(NamedTuple):
    bindings: list[str]
    torch_dtypes: list[tuple[str, str]]
    converters: list[Converter]
    has_gradients: bool


def pytorch_files(schedules: Sequence[Schedule], templates: Templates) -> dict[Role, str]:
    files = meta_files(schedules, templates)
    for schedule in schedules:
        text = templates.render(f"{_TEMPLATES}binding.cpp", {"binding": describe_binding(schedule)})
        files[Role("pytorch", schedule.op.name)] = text
    if gradients := gradients_text(schedules, templates):
        files[Role("pytorch/gradients.py")] = gradients
    converters = list(filter(None, map(converter_of, schedules)))
    shared = _Shared([each.op.snake for each in schedules], list(TORCH_DTYPES.values()), converters, bool(gradients))
    names = ("custom_ops.py", "torch_aclnn.h")
    return files | {Role(f"pytorch/{name}"): templates.render(_TEMPLATES + name, shared) for name in names}
