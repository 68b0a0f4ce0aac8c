"""The model's own C++: its headers, and the parts of its runtime.

A part is a folder of `runtime`. What it offers is in the namespace `opgen_model::<part>`, so an object file's symbols
tell which parts it needs, and no other part is ever compiled.
"""

from __future__ import annotations

import functools
import re
from pathlib import Path

INCLUDE = Path(__file__).parent / "include"
RUNTIME = Path(__file__).parent / "runtime"
_INCLUDED = re.compile(rb'^#include "(.+)"', re.MULTILINE)


def all_files() -> list[Path]:
    return sorted(path for folder in (INCLUDE, RUNTIME) for path in folder.rglob("*") if path.is_file())


def sources_of(part: str) -> list[Path]:
    return sorted((RUNTIME / part).glob("*.cpp"))


def parts_called_by(object_file: Path) -> set[str]:
    symbols = object_file.read_bytes()
    parts = (folder.name for folder in RUNTIME.iterdir() if folder.is_dir())
    return {part for part in parts if f"11opgen_model{len(part)}{part}".encode() in symbols}


def with_headers(source: Path) -> list[Path]:
    """The source, and all headers of the model that it includes."""
    found = [source]
    for path in found:
        found += [header for header in _headers(path) if header not in found]
    return found


@functools.cache
def _headers(path: Path) -> tuple[Path, ...]:
    names = [name.decode() for name in _INCLUDED.findall(path.read_bytes())]
    places = ((folder / name).resolve() for name in names for folder in (path.parent, INCLUDE))
    return tuple(dict.fromkeys(place for place in places if place.is_file()))
