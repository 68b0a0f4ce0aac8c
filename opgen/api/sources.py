"""Where a command finds its operator and that operator's attributes: in a spec, or in a project's folder."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.base.errors import InputError
from opgen.base.progress import Progress
from opgen.base.signature import AttrValue, Row, Shape, bind_attrs, choose_row, nearest_row, read_dtypes, require_known
from opgen.ir.inference.dispatch import Facts
from opgen.ir.operator import Operator
from opgen.ir.packaging import as_declared
from opgen.project.state import read_state
from opgen.spec.dtype_rules import chosen_dtypes
from opgen.spec.prototypes import load_spec

if TYPE_CHECKING:
    from opgen.model import Includes, OpDef, Project

Source = str | os.PathLike[str] | Operator


def read_source(source: Source, op: str | None) -> Operator | Path:
    """The operator of a spec, or the folder of a project."""
    if not isinstance(source, Operator) and Path(source).is_dir():
        return Path(source)
    spec = source if isinstance(source, Operator) else load_spec(source, op=op)
    require_known([op] if op else [], [spec.name], "the spec", "operator")
    return spec


def open_source(
    source: Source, op: str | None, includes: Includes, defines: Sequence[str], progress: Progress
) -> Operator | Project:
    """The operator of a spec, or a project with its host code compiled."""
    if isinstance(found := read_source(source, op), Path):
        from opgen.model import Project, read_options  # only now, since it brings NumPy

        return Project(found, progress, read_options(includes, defines))
    if includes or defines:
        raise InputError("-I and -D are for a project's folder, and this is a spec")
    return found


def known_attrs(op: Operator, given: Mapping[str, Any]) -> dict[str, AttrValue]:
    """Those that are given or have a default. An answer may not need the others."""
    return bind_attrs(op.name, [attr for attr in op.attrs if attr.name in given or attr.default is not None], given)


def select_row(
    op: Operator,
    rows: Sequence[Row],
    shapes: Mapping[str, Shape],
    dtypes: Mapping[str, str],
    attrs: Mapping[str, AttrValue],
) -> Row:
    """The one that has the dtypes given or chosen by an attribute, among those that `select` offers for the shapes."""
    wanted = read_dtypes(op.name, op.tensor_names, dtypes) | chosen_dtypes(op, attrs)
    if not op.selection:
        return choose_row(op.name, op.tensor_names, rows, wanted)
    offered = Facts(op, shapes, op.dtypes(nearest_row(op.tensor_names, rows, wanted)), attrs).offered()
    return choose_row(op.name, op.tensor_names, offered, wanted, " for these shapes")


def with_spec_defaults(root: Path, opdef: OpDef, given: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the defaults that the project's spec has and an OpDef cannot.

    The spec is read only if a required attribute is missing, so an OpDef edited by hand keeps the last word.
    """
    missing = {attr.name for attr in opdef.attrs if attr.default is None} - given.keys()
    if not missing or opdef.name not in (state := read_state(root)).specs:
        return dict(given)
    attrs = state.operator(root, opdef.name).attrs
    return {a.name: a.default for a in attrs if a.name in missing and as_declared(a) is not a} | dict(given)
