"""Tells where the package that the toolkit builds will differ from the spec."""

from __future__ import annotations

import re
from collections.abc import Iterator

from opgen.base.signature import AttrValue, format_attr_value, read_attr_value
from opgen.ir.names import ADAPTER_GLOBALS
from opgen.ir.operator import Operator
from opgen.ir.packaging import as_declared, listed


def build_notes(op: Operator) -> Iterator[str]:
    if op.graph_only:
        yield f"{op.graph_only}, so this project is built for graphs only"
    elif narrow := op.narrow_constants:
        yield f"before CANN 9.0 this project is built for graphs only, unless {listed(narrow)} can only be int64"
    if op.selection:
        yield "`select` leaves the build no dtypes to compile for, so the package holds kernel sources and no binaries"
    extras = {pair: None for config in op.configs.values() for pair in config.extras.items()}
    for key in (key for key, value in extras if not (re.fullmatch(r"\w+\.\w+", key) and value.isprintable())):
        yield f"the toolkit's build will misread {key!r} under `extend`, where it takes `name.field` and one line"
    for attr in op.attrs:
        if as_declared(attr) is not attr:
            yield (
                f"the toolkit's build cannot print the default of '{attr.name}', so the OpDef requires the attribute. "
                "opgen and the callers that it writes still apply the default"
            )
        elif (printed := _as_printed(attr.default)) != attr.default:
            yield (
                f"the toolkit's build keeps six digits of a default, so a graph that leaves out '{attr.name}' "
                f"gets {format_attr_value(printed)}"
            )
        if attr.name in ADAPTER_GLOBALS:
            yield (
                f"the toolkit's build may fail on the attribute '{attr.name}', which hides a name that its Python "
                f"uses. Try '{attr.name}_value'"
            )


def _as_printed(value: AttrValue) -> AttrValue:
    if isinstance(value, tuple):
        return tuple(map(_as_printed, value))
    return read_attr_value("float", f"{value:.6g}") if isinstance(value, float) else value
