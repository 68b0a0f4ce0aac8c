"""Reads the errors that g++ or clang prints."""

from __future__ import annotations

import re
from typing import NamedTuple

from opgen.model.findings import Finding, tidy_path

_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?(?:error: |(?=internal compiler error))(.*)$", re.MULTILINE)
# Where a template is used, or a macro. g++ gives the first before its error, and clang after it.
_USED_BEFORE = re.compile(r"^(\S[^:\n]*):(\d+):(?:\d+:)? +required from", re.MULTILINE)
_USED_AFTER = re.compile(r"^(\S[^:\n]*):(\d+):(?:\d+:)? note: in (?:expansion of macro|instantiation of)", re.MULTILINE)
_NEXT_CONTEXT = re.compile(r"^\S+: (?:In|At) ", re.MULTILINE)


class CompileError(NamedTuple):
    message: str
    file: str  # the nearest place in the project
    line: int
    notes: str  # what the compiler says under it
    elsewhere: bool  # it lies in a header of the model or of the system

    def finding(self, kind: str = "compile") -> Finding:
        return Finding(kind, self.message, self.file, self.line)


def read_errors(output: str, fallback_file: str, own_folders: tuple[str, ...] = ()) -> list[CompileError]:
    """At least one. A file is the project's if its path is relative, or starts with one of `own_folders`."""

    def is_own(file: str) -> bool:
        return file.startswith(own_folders) or not file.startswith(("/", "<"))

    matches = list(_ERROR.finditer(output))
    if not matches:
        lines = [line.strip() for line in output.splitlines() if line.strip()] or ["the compiler failed"]
        causes = [line for line in lines if re.search("undefined|multiple definition|duplicate", line)] or lines[:1]
        return [CompileError(cause, fallback_file, 0, "", False) for cause in causes]
    errors = []
    starts, ends = [0, *(match.end() for match in matches)], [*(match.start() for match in matches[1:]), len(output)]
    for match, start, end in zip(matches, starts, ends, strict=False):
        notes = _NEXT_CONTEXT.split(output[match.end() : end])[0]
        places = [
            (match[1], match[2]),
            *_USED_AFTER.findall(notes),
            *_USED_BEFORE.findall(output[start : match.start()]),
        ]
        file, line = next((place for place in places if is_own(place[0])), (fallback_file, 0))
        errors.append(CompileError(match[3], tidy_path(file), int(line), notes, not is_own(match[1])))
    return errors


def first_error(output: str, fallback_file: str) -> Finding:
    return read_errors(output, fallback_file)[0].finding()
