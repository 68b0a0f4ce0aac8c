"""The model's own C++: its headers, and the parts of its runtime.

A part is a folder of `runtime`. What it offers is in the namespace `opgen_model::<part>`, so an object file's symbols
tell which parts it needs, and no other part is ever compiled.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from pathlib import Path

INCLUDE = Path(__file__).parent / "include"
RUNTIME = Path(__file__).parent / "runtime"
_BUNDLE = 5
_INCLUDED = re.compile(rb'^#include "(.+)"', re.MULTILINE)


def all_files() -> list[Path]:
    return sorted(path for folder in (INCLUDE, RUNTIME) for path in folder.rglob("*") if path.is_file())


def bundles_of(part: str) -> list[list[Path]]:
    """Its sources, in groups that are compiled as one: reading the standard headers is most of a file's time."""
    sources = sorted((RUNTIME / part).glob("*.cpp"))
    count = -(-len(sources) // _BUNDLE)
    return [sources[first::count] for first in range(count)]


def parts_called_by(object_file: Path) -> set[str]:
    symbols = object_file.read_bytes()
    parts = (folder.name for folder in RUNTIME.iterdir() if folder.is_dir())
    # A mangled name has each word behind its length. A constant, which needs no code, has an L there.
    return {part for part in parts if re.search(rb"11opgen_model%d%s\d" % (len(part), part.encode()), symbols)}


def with_headers(sources: Sequence[Path]) -> list[Path]:
    """The sources, and all headers of the model that they include."""
    found = list(sources)
    for path in found:
        found += [header for header in _headers(path) if header not in found]
    return found


@functools.cache
def _headers(path: Path) -> tuple[Path, ...]:
    names = [name.decode() for name in _INCLUDED.findall(path.read_bytes())]
    places = ((folder / name).resolve() for name in names for folder in (path.parent, INCLUDE))
    return tuple(dict.fromkeys(place for place in places if place.is_file()))
