"""The names of the toolkit, which `toolkit_names.yaml` lists, and those of the model."""

from __future__ import annotations

import fnmatch
import functools
import posixpath
import re
from pathlib import Path
from typing import Any

import yaml

from opgen.model.runtime_files import INCLUDE


@functools.cache
def _table() -> Any:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


@functools.cache
def listed(key: str) -> frozenset[str]:
    return frozenset(_table()[key].split())


@functools.cache
def model_names() -> frozenset[str]:
    """Every word in the code of the model's headers."""
    text = "\n".join(path.read_text(encoding="utf-8") for path in INCLUDE.rglob("*.h"))
    return frozenset(re.findall(r"\w+", re.sub(r"//.*|\"[^\"\n]*\"", "", text)))


def in_a_family(name: str) -> bool:
    return any(re.fullmatch(family, name) for family in listed("families"))


def members_of(owner: str) -> list[str] | None:
    """Those that the model lacks. None for a type that is not the toolkit's."""
    members = _table()["members"].get(owner)
    return None if members is None else str(members).split()


def argument_counts(function: str) -> range | None:
    for span, functions in _table()["arguments"].items():
        if function in functions.split():
            least, most = map(int, span.split("-"))
            return range(least, most + 1)
    return None


def all_headers() -> list[str]:
    lacking = [f"{folder}/{name}.h" for folder, names in _table()["headers"].items() for name in names.split()]
    return [*map(posixpath.normpath, lacking), *(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.h"))]


def is_api_header(header: str) -> bool:
    return header in all_headers() or any(fnmatch.fnmatchcase(header, pattern) for pattern in listed("api_headers"))


def is_other_header(header: str) -> bool:
    return any(fnmatch.fnmatchcase(header, pattern) for pattern in listed("other_headers"))
