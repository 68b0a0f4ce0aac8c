"""The project of a lesson that starts where a user would: from a sample, as `generate --teach` writes it."""

from __future__ import annotations

import re

from opgen.base.resources import shipped
from opgen.layouts.layout import KERNEL
from opgen.layouts.registry import DEFAULT_LAYOUT, open_layout
from opgen.project.state import Settings, State
from opgen.schedules.registry import choose_schedule
from opgen.spec import parse_spec
from opgen.teach.comments import annotate

_PLACEHOLDERS = re.compile(r"^ +// TODO: the maths.*?^(?=    })", re.MULTILINE | re.DOTALL)


def generated_project(sample: str, language: str, maths: str = "") -> dict[str, str]:
    """By path, with its state, so that every command takes it. `maths` goes in place of the placeholders."""
    op = parse_spec((shipped("samples") / f"{sample}.yaml").read_text(encoding="utf-8"))
    files, roles, schedules = open_layout(DEFAULT_LAYOUT, language=language).render([choose_schedule(op)])
    files |= {
        path: annotate(roles[path].name, text, language)
        for path, text in files.items()
        if path.endswith((".cpp", ".h"))
    }
    state = State({op.name: op.text}, schedules, files, roles, {}, settings=Settings(teach=True, lang=language))
    kernel = next(path for path, role in roles.items() if role.name == KERNEL)
    filled = {kernel: _PLACEHOLDERS.sub(lambda _: maths, files[kernel])} if maths else {}
    return files | filled | state.files()
