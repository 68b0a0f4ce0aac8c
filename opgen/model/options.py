"""Reads what `-I` and `-D` give."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from opgen.base.errors import InputError
from opgen.model.build import BuildOptions

Includes = Sequence[str | os.PathLike[str]]

_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\0\n]*)?", re.ASCII)


def read_options(includes: Includes, defines: Sequence[str], debug: bool = False) -> BuildOptions:
    for keyword, given in (("includes", includes), ("defines", defines)):
        if isinstance(given, str | os.PathLike | dict):
            raise InputError(f"`{keyword}` takes a list")
    for folder in includes:
        if not Path(folder).is_dir():
            raise InputError(f"-I {os.fspath(folder)} is not a folder")
    for macro in defines:
        if not _MACRO.fullmatch(macro):
            raise InputError(f"-D takes NAME or NAME=VALUE, not '{macro}'", "For example -D TILE=256")
    return BuildOptions(tuple(map(Path, includes)), tuple(defines), debug)
