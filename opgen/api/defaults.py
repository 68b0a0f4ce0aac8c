"""The defaults of attributes that a project's specs have and its OpDefs cannot."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.ir.packaging import as_declared
from opgen.project.state import read_state

if TYPE_CHECKING:
    from opgen.model import OpDef


def with_spec_defaults(root: Path, opdef: OpDef, given: Mapping[str, Any]) -> dict[str, Any]:
    """The spec is read only if a required attribute is missing, so an OpDef edited by hand keeps the last word."""
    missing = {attr.name for attr in opdef.attrs if attr.default is None} - given.keys()
    if not missing or opdef.name not in (state := read_state(root)).specs:
        return dict(given)
    attrs = state.operator(root, opdef.name).attrs
    return {a.name: a.default for a in attrs if a.name in missing and as_declared(a) is not a} | dict(given)
