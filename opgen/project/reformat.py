"""Two ways to see through a reformatting, which would otherwise look like an edit of every line."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from pathlib import Path

from opgen.project.diff3 import merge
from opgen.project.insertions import join_insertions

_STATEMENT = re.compile(
    r"""\s*(?:
        //[^\n]*?(?=\r?\n|\Z) | \#(?:\\\r?\n|[^\n])*?(?=\r?\n|\Z) | [{};]
        | (?:"(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])' | /\*.*?\*/ | [^{};/\#\s] | /(?!/) | \s+(?=[^{}/\#\s]|/[^/]))+ ;?
    )|\s+""",
    re.VERBOSE | re.DOTALL,
)
_SPACE_OUTSIDE_STRINGS = re.compile(r'("(?:\\.|[^"\\\n])*")|(?<=\w)(\s)\s*(?=\w)|\s+')


def in_project_style(text: str, file: Path) -> str | None:
    """The text as clang-format would leave it at that path, or None without clang-format."""
    tool = shutil.which("clang-format") or shutil.which("clang-format", path=Path(sys.executable).parent)
    if tool is None:
        return None
    try:
        command = [tool, "--style=file", f"--assume-filename={file.absolute()}"]
        result = subprocess.run(command, input=text.encode(), capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None
    return result.stdout.decode(errors="replace").replace("\r\n", "\n") or None


def squeezed(statement: str) -> str:
    """The same for any layout of the code."""
    return _SPACE_OUTSIDE_STRINGS.sub(lambda found: found[1] or (" " if found[2] else ""), statement)


def merge_statements(base: str, ours: str, theirs: str, newline: str) -> str | None:
    """Merges C++ a statement at a time, whatever its layout. None if that conflicts too."""
    versions = [_STATEMENT.findall(text) for text in (base, ours, theirs.replace("\n", newline))]
    if "".join(versions[1]) != ours:
        return None
    pieces: list[str] = []
    for chunk in merge(*([squeezed(statement) for statement in version] for version in versions)):
        mine, new = [versions[1][i] for i in chunk.ours], [versions[2][i] for i in chunk.theirs]
        taken: list[str] | None = mine if chunk.take == "ours" else new
        if chunk.take == "conflict" and not chunk.base:
            remark = mine[:1] if mine[0].lstrip(" \t").startswith("//") else []  # it stays on the line before
            before, after = versions[1][: chunk.ours.start + len(remark)], versions[1][chunk.ours.stop :]
            joined = join_insertions(before, mine[len(remark) :], new, after)
            taken = None if joined is None else remark + joined
        if taken is None or (chunk.take == "conflict" and chunk.base):
            return None
        for piece in taken:
            code = piece.lstrip()
            needs_line = bool(pieces and code) and (pieces[-1].lstrip().startswith(("//", "#")) or code.startswith("#"))
            pieces.append(newline + code if needs_line and "\n" not in piece[: -len(code)] else piece)
    return "".join(pieces)
