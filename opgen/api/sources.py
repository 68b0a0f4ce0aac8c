"""Where a command finds its operator and that operator's attributes: in a spec, or in a project's folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.base.signature import AttrValue, bind_attrs, require_known
from opgen.ir.operator import Operator
from opgen.ir.packaging import as_declared
from opgen.project.state import read_state
from opgen.spec.prototypes import load_spec

if TYPE_CHECKING:
    from opgen.model import OpDef

Source = str | os.PathLike[str] | Operator


def read_source(source: Source, op: str | None) -> Operator | Path:
    """The operator of a spec, or the folder of a project."""
    if not isinstance(source, Operator) and Path(source).is_dir():
        return Path(source)
    spec = source if isinstance(source, Operator) else load_spec(source, op=op)
    require_known([op] if op else [], [spec.name], "the spec", "operator")
    return spec


def known_attrs(op: Operator, given: Mapping[str, Any]) -> dict[str, AttrValue]:
    """Those that are given or have a default. An answer may not need the others."""
    return bind_attrs(op.name, [attr for attr in op.attrs if attr.name in given or attr.default is not None], given)


def with_spec_defaults(root: Path, opdef: OpDef, given: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the defaults that the project's spec has and an OpDef cannot.

    The spec is read only if a required attribute is missing, so an OpDef edited by hand keeps the last word.
    """
    missing = {attr.name for attr in opdef.attrs if attr.default is None} - given.keys()
    if not missing or opdef.name not in (state := read_state(root)).specs:
        return dict(given)
    attrs = state.operator(root, opdef.name).attrs
    return {a.name: a.default for a in attrs if a.name in missing and as_declared(a) is not a} | dict(given)
