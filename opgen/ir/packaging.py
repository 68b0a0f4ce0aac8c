"""What the toolkit's build cannot carry from an OpDef into the C++ and Python that it writes."""

from __future__ import annotations

import math
from dataclasses import replace

from opgen.base.signature import Attr, AttrValue


def as_declared(attr: Attr) -> Attr:
    """As the OpDef has it: required, if the build would print its default as something that is no literal."""
    return attr if _prints(attr.default) else replace(attr, default=None)


def _prints(value: AttrValue) -> bool:
    if isinstance(value, tuple):
        # CANN 8.1 leaves `true` and `false` in a list as they are, in Python too.
        return all(_prints(item) and not isinstance(item, bool) for item in value)
    if isinstance(value, str):  # it goes between double quotes, unescaped
        return value.isprintable() and not any(special in value for special in ('"', "\\", "??"))
    return not isinstance(value, float) or math.isfinite(value)


def listed(names: list[str]) -> str:
    return " and ".join(f"'{name}'" for name in names)
