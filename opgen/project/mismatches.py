"""Finds where the user's lines and the new ones no longer fit together. Such a merge is clean, and does not compile.

A fault counts only if neither the user's file nor the generated one has it by itself. So the toolkit's names, and
whatever C++ is read wrongly here, raise no alarm.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from opgen.project.scopes import Names, Source, read_source
from opgen.project.textfile import read_text


class _Fault(NamedTuple):
    line: int
    kind: Literal["undeclared", "arguments", "twice"]
    name: str
    other_line: int = 0  # of the first declaration


@dataclass(frozen=True)
class Version:
    """The project's C++ at one stage of a merge."""

    root: Path  # where the user's own headers are
    files: Mapping[str, str | None]  # None for one that is not there
    generated: Mapping[str, str]

    def text(self, path: str) -> str | None:
        if path in self.files:
            return self.files[path]
        file = self.root / path
        return read_text(file.read_bytes()).unix if os.access(file, os.R_OK) and file.is_file() else None

    def seen_from(self, path: str) -> dict[str, str]:
        """The file itself, and then the headers that it includes."""
        seen, waiting = {}, [path]
        for current in waiting:
            if current not in seen and (text := self.text(current)) is not None:
                seen[current] = text
                waiting += [_beside(current, name) for name in _includes(text)]
        return seen

    def faults(self, path: str) -> set[_Fault]:
        source, *headers = [read_source(text) for text in self.seen_from(path).values()] or [Source("")]
        # The toolkit defines a macro for the dtype of each tensor.
        macros = set(re.findall(r"\bDTYPE_\w+", self.generated.get(path, "")))
        faults = {*_misuses(source, Names(source, headers)), *_repeats(source)}
        missing = {name: line for name, line in source.includes.items() if self.text(_beside(path, name)) is None}
        faults |= {_Fault(line, "undeclared", posixpath.basename(name)) for name, line in missing.items()}
        return {fault for fault in faults if fault.name not in macros}


def mismatches(path: str, origin: str, before: Version, generated: Version, outcomes: Sequence[Version]) -> list[str]:
    """Warnings for one file. `outcomes` are the ways to settle its conflicts, and a fault must be in them all."""
    merged = list(outcomes[0].seen_from(path).values())
    if merged in (list(before.seen_from(origin).values()), list(generated.seen_from(path).values())):
        return []
    known = {(fault.kind, fault.name) for fault in before.faults(origin) | generated.faults(path)}
    faults = set.intersection(*(outcome.faults(path) for outcome in outcomes))
    lines, users_lines = merged[0].split("\n"), set((before.text(origin) or "").split("\n"))
    return [
        f"{path}:{fault.line}: {_describe(fault, is_users=lines[fault.line - 1] in users_lines)}"
        for fault in sorted(faults, key=lambda fault: (fault.line, lines[fault.line - 1].find(fault.name), fault))
        if (fault.kind, fault.name) not in known
    ]


def _describe(fault: _Fault, *, is_users: bool) -> str:
    if fault.kind == "twice":
        return f"`{fault.name}` is now declared both by you and by opgen, here and in line {fault.other_line}"
    if fault.kind == "arguments":
        if is_users:
            return f"your line calls `{fault.name}`, which now has other parameters"
        return f"a new line calls `{fault.name}`, whose parameters you have changed"
    if is_users:
        return f"your line uses `{fault.name}`, which is no longer generated"
    return f"a new line uses `{fault.name}`, which you have removed or renamed"


def _misuses(source: Source, names: Names) -> Iterator[_Fault]:
    for scope, mention in source.uses:
        found = names.find(scope, mention)
        if found == []:
            yield _Fault(mention.line, "undeclared", mention.path[-1])
        elif found and mention.arguments is not None:
            count = len(mention.arguments)
            if all(each.arguments is not None and count not in each.arguments for each in found):
                yield _Fault(mention.line, "arguments", mention.path[-1])


def _repeats(source: Source) -> Iterator[_Fault]:
    for scope in source.scopes:
        for name, declarations in scope.names.items():
            first: dict[object, int] = {}
            for each in filter(lambda each: each.once, declarations):
                if (key := (each.namespace, each.arguments)) in first:
                    yield _Fault(each.line, "twice", name, first[key])
                first.setdefault(key, each.line)


def _includes(text: str) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*"([^"\0\n]+)"', text, re.MULTILINE)


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
