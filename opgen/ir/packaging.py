"""What the toolkit's build cannot carry from an OpDef into the C++ and Python that it writes."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.base.signature import Attr, AttrValue, format_attr_value, read_attr_value
from opgen.hardware.dtypes import INT64
from opgen.ir.names import ADAPTER_GLOBALS, is_aclnn_variable

if TYPE_CHECKING:
    from opgen.ir.operator import Operator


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


def _as_printed(value: AttrValue) -> AttrValue:
    if isinstance(value, tuple):
        return tuple(map(_as_printed, value))
    return read_attr_value("float", f"{value:.6g}") if isinstance(value, float) else value


def narrow_constants(op: Operator) -> list[str]:
    """The value dependencies that may be an integer other than int64, as which aclnn passes them."""
    return [
        tensor.name
        for index, tensor in enumerate(op.inputs)
        if tensor.value_depend
        and any(row.dtypes[index].kind == "int" and row.dtypes[index] != INT64 for row in op.rows)
    ]


def aclnn_source_problem(op: Operator) -> str:
    """Why the build would stop at the aclnn source that it writes. Empty if it would not."""
    for name in filter(is_aclnn_variable, op.aclnn_parameters):
        return f"aclnn would name a parameter '{name}', which its own source uses"
    if op.name == "Status":
        return "aclnn would name its function 'aclnnStatus', which is a type"
    narrow = narrow_constants(op)
    for family in op.families if narrow else ():
        rows = {row.dtypes for row in op.config(family).rows if all(map(family.moves, op.moved_dtypes(row)))}
        widened = {
            tuple(INT64 if name in narrow else dtype for name, dtype in zip(op.tensor_names, row, strict=True))
            for row in rows
        }
        if not widened <= rows:
            return f"aclnn passes {_listed(narrow)} as int64, which not every combination of dtypes allows"
    return ""


def build_notes(op: Operator) -> Iterator[str]:
    """Where the built package will differ from the spec."""
    if op.graph_only:
        yield f"{op.graph_only}, so this project is built for graphs only"
    elif narrow := narrow_constants(op):
        yield f"before CANN 9.0 this project is built for graphs only, unless {_listed(narrow)} can only be int64"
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


def _listed(names: list[str]) -> str:
    return " and ".join(f"'{name}'" for name in names)
