"""Tells a real API that the model lacks from a mistake, when a project does not compile."""

from __future__ import annotations

import functools
import posixpath
import re
from pathlib import Path
from typing import Any

import yaml

from opgen.base.errors import Diagnostic, InputError, Position
from opgen.model.findings import Finding

# Each as g++ and as clang word it.
_MISSING_HEADER = re.compile(r"^(\S+): No such file or directory|^'(\S+)' file not found")
_MISSING_MEMBER = (
    r"^'(?P<owner>[^']+)'(?: \{aka '(?P<aka>[^']+)'\})? has no member named '(?P<name>\w+)'",
    r"^'(?P<name>\w+)' is not a member of '(?P<owner>[^']+)'",
    r"^no (?:member|type|template) named '(?P<name>\w+)' in '(?P<owner>[^']+)'(?: \(aka '(?P<aka>[^']+)'\))?",
)
_MISSING_NAME = (
    r"^'(?:\w+::)*(\w+)' (?:was not declared|has not been declared|does not name a|is not a namespace)",
    r"^'(\w+)' (?:is not a member of|in namespace) '(?:AscendC|ge|gert|ops|optiling|platform_ascendc)'",
    r"^there are no arguments to '(\w+)' that depend",
    r"^(?:use of undeclared identifier|unknown type name|no template named) '(\w+)'",
    r"^no (?:member|type) named '(\w+)' in namespace",
)
_NO_OVERLOAD = re.compile(r"^no matching (?:member )?function for call to '(?:[^('<]*(?:<[^(]*>)?::)?(\w+)")


class NotModelledError(InputError):
    """The project uses a part of the toolkit that the model lacks, so nothing is known about it either way."""

    def __init__(self, what: str, place: Finding) -> None:
        message = f"not modelled: {what} is part of the toolkit, but opgen's CPU model lacks it"
        hint = "That is no fault in the project. `opgen check` type-checks it against a real toolkit"
        super().__init__([Diagnostic(Position(place.file, place.line), message, hint)])


@functools.cache
def _toolkit() -> Any:
    return yaml.safe_load(Path(__file__).with_name("unmodelled.yaml").read_text(encoding="utf-8"))


def toolkit_header(error: Finding) -> str | None:
    """The header that the compiler did not find, if the toolkit has it."""
    found = _MISSING_HEADER.search(error.message)
    header = (found[1] or found[2]) if found else ""
    folder, name = posixpath.split(header)
    listed = header.endswith(".h") and name[:-2] in _toolkit()["headers"].get(folder or ".", "").split()
    return header if listed else None


def refuse_if_unmodelled(error: Finding, root: Path) -> None:
    if what := _member(error.message) or _name(error.message) or _overload(error, root):
        raise NotModelledError(what, error)


def _member(message: str) -> str | None:
    for found in filter(None, (re.search(pattern, message) for pattern in _MISSING_MEMBER)):
        spelt = found.groupdict().get("aka") or found["owner"]
        owner = re.split("::| ", spelt.partition("<")[0])[-1]
        if found["name"] in _toolkit()["members"].get(owner, "").split():
            return f"{owner}::{found['name']}"
    return None


def _name(message: str) -> str | None:
    names = (found[1] for pattern in _MISSING_NAME if (found := re.search(pattern, message)))
    return next((name for name in names if name in _toolkit()["names"].split()), None)


def _overload(error: Finding, root: Path) -> str | None:
    """A form of a call goes by its number of arguments, which only the source shows under every compiler."""
    found = _NO_OVERLOAD.search(error.message)
    if found is None or found[1] not in _toolkit()["overloads"] or not (root / error.file).is_file():
        return None
    lines = (root / error.file).read_text(encoding="utf-8", errors="replace").split("\n")
    call = re.search(rf"\b{found[1]}\s*(?:<[^;()]*>)?\s*\(([^;]*)", "\n".join(lines[error.line - 1 :]))
    text, nested = call[1] if call else "", 1
    while nested:
        text, nested = re.subn(r"\([^()]*\)|\{[^{}]*\}|\[[^][]*\]|<[\w\s:,]*>", "", text)
    count = text.partition(")")[0].count(",") + 1
    return f"{found[1]} with {count} arguments" if count in _toolkit()["overloads"][found[1]] else None
