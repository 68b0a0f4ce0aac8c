"""The keys `gradient` and `task`, which name something outside the spec."""

from __future__ import annotations

import re

from opgen.base.errors import Diagnostic
from opgen.ir.operator import Link
from opgen.spec.document import Value

_ARGUMENT = r"\s*(\w+)\s*=\s*(-?\d{1,18})\s*"
_TASK = re.compile(rf"\s*(\w+)\s*(?:\({_ARGUMENT}(?:,{_ARGUMENT})*\)\s*)?", re.ASCII)


def read_gradient(text: str | None, document: Value, problems: list[Diagnostic]) -> Link | None:
    if text is None:
        return None
    if not re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII):
        problems.append(Diagnostic(document.at("gradient"), "`gradient` is the name of an operator, such as GeluGrad"))
    return Link(text, document.at("gradient"))


def read_task(text: str | None, document: Value, problems: list[Diagnostic]) -> Link | None:
    if text is None:
        return None
    if not (found := _TASK.fullmatch(text)):
        message = "`task` is a name, and may have whole numbers for arguments, as in strided_slice(begin_mask=1)"
        problems.append(Diagnostic(document.at("task"), message))
        return None
    arguments = tuple((name, int(value)) for name, value in re.findall(_ARGUMENT, text))
    return Link(found[1].lower(), document.at("task"), arguments)
