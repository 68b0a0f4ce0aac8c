"""Reads the state that release 0.1.0 wrote, which names no layout, roles or schedules."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Mapping
from typing import Any

from opgen.base.errors import InputError
from opgen.layouts.layout import HOST, SIDES, TILING_DATA, Role
from opgen.layouts.msopgen.layout import OPERATOR_PATHS
from opgen.layouts.released.layout import Released, released_schedule
from opgen.spec.load import read_spec


def upgrade(index: dict[str, Any], specs: Mapping[str, str], pristine: Mapping[str, str]) -> dict[str, Any]:
    """The JSON of format 2, from that of format 1."""
    files = {path: {"role": _shared_role(path), "checksum": checksum} for path, checksum in index["files"].items()}
    operators = {}
    for op, paths in index["operators"].items():
        roles = {Released.path(Role(name, op)): name for name in OPERATOR_PATHS}
        for path in paths:
            files[path] |= {"role": roles[path], "operator": op}
        try:
            operator = read_spec(specs[op], "<spec>", simplify=True, one_space=True)
            schedule = released_schedule(operator, pristine[Released.path(Role(TILING_DATA, op))])
        except InputError:  # whoever needs this spec reports it, and `generate` can still replace it
            schedule = ""
        operators[op] = {"schedule": schedule}
    return index | {"layout": Released.name, "operators": operators, "files": files}


def _shared_role(path: str) -> str:
    for library, side in SIDES.items():
        if header := re.fullmatch(rf"{side}/(\w+\.h)", path):
            return library + header[1]
    is_orphaned_host = fnmatch.fnmatchcase(path, OPERATOR_PATHS[HOST].format("*"))
    return HOST if is_orphaned_host else path
