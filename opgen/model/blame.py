"""Decides whose fault it is that code does not compile: the model's, the project's, or possibly either's."""

from __future__ import annotations

import difflib
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from opgen.base.errors import OpgenError
from opgen.model import toolkit_names as toolkit
from opgen.model.build_scripts import may_define
from opgen.model.compile_errors import CompileError
from opgen.model.findings import FaultError, Finding
from opgen.model.repository import read_text
from opgen.model.runtime_files import INCLUDE
from opgen.model.unmodelled import NotModelledError, UndecidedError

# Each as g++ and as clang word it.
_MISSING_HEADER = re.compile(r"^(\S+): No such file or directory|^'(\S+)' file not found")
_MISSING_MEMBER = (
    r"^'(?P<owner>[^']+)'(?: \{aka '(?P<aka>[^']+)'\})? has no (?:non-static data )?member named '(?P<name>\w+)'",
    r"^'(?P<name>\w+)' (?:is not a member of|in(?: namespace)?) '(?P<owner>[^']+)'",
    r"^no \w+ named '(?P<name>\w+)' in (?:namespace )?'(?P<owner>[^']+)'(?: \(aka '(?P<aka>[^']+)'\))?",
    r"^'(?P<owner>[\w:]+)::(?P<name>\w+)' has not been declared",
)
_MISSING_NAME = (
    r"^'(?:::)?(\w+)' (?:was not declared|has not been declared|does not name a|is not a namespace|is not a class)",
    r"^there are no arguments to '(\w+)' that depend",
    r"^ISO C\+\+ forbids declaration of '(\w+)' with no type",
    r"^(?:use of undeclared identifier|unknown type name|no template named) '(\w+)'",
)
_NO_OVERLOAD = re.compile(r"^no matching (?:member )?function for call to '(?:[^('<]*(?:<[^(]*>)?::)?(\w+)")
_HALF_ARITHMETIC = re.compile(r"deleted (function 'half )?operator")
_BFLOAT_ARITHMETIC = re.compile(
    r"(match for 'operator[-+*/]=?'|invalid operands|static_cast'? from( type)?) .*'bfloat16_t'"
)
# Errors of g++ for code that clang, and so the device's compiler, takes.
_ONLY_GCC = re.compile(
    r"changes meaning|in non-namespace scope|sorry, unimplemented|designat|ISO C\+\+ forbids|attributes are not allowed"
    r"|variable-sized|impossible constraint|no such instruction"
)
_CLOSE = 0.8  # how alike two names are where one is taken for a slip of the other
_CLOSE_HEADERS = 0.92  # which share their folders and endings


def missing_header(error: CompileError) -> str | None:
    found = _MISSING_HEADER.search(error.message)
    return (found[1] or found[2]) if found else None


def blame(errors: Sequence[CompileError], root: Path, absent: Sequence[tuple[str, Finding]] = ()) -> OpgenError:
    """`absent` has the headers of the toolkit of which the model has nothing, with where they are included."""
    gaps = {f"the header {header}": place for header, place in absent}
    for error in errors:
        for gap in _gaps(error, root):
            gaps.setdefault(gap, error.finding())
    if gaps:
        first, *more = gaps.items()
        return NotModelledError(*first, more)
    error = errors[0]
    if error.message.startswith("internal compiler error"):
        return UndecidedError(error.finding(), "The C++ compiler itself failed. Try another, as with CXX=clang++")
    if header := missing_header(error):
        return _blame_header(header, error.finding(), root)
    if (missing := _missing(error.message)) and may_define((root / error.file).parent, missing[1]):
        return UndecidedError(error.finding(), f"A build script defines {missing[1]}: give it with -D")
    if _HALF_ARITHMETIC.search(error.message):
        message = "the scalar unit cannot compute with half: convert to float, compute, and convert back"
        return FaultError(replace(error.finding("scalar-code"), message=message))
    if _BFLOAT_ARITHMETIC.search(error.message) and "AscendC" not in error.message:
        message = "the scalar unit cannot compute with bfloat16_t, or cast it: use ToFloat and ToBfloat16"
        return FaultError(replace(error.finding("scalar-code"), message=message))
    return FaultError(error.finding()) if _is_mistake(error, root) else UndecidedError(error.finding())


def _blame_header(header: str, finding: Finding, root: Path) -> OpgenError:
    own = [path.name for path in (root / finding.file).parent.glob("*.h")]
    meant = difflib.get_close_matches(header, [*toolkit.all_headers(), *own], 1, _CLOSE_HEADERS)
    if meant and posixpath.basename(meant[0]) != posixpath.basename(header):
        return FaultError(replace(finding, message=f"{finding.message}; did you mean the header {meant[0]}?"))
    return UndecidedError(finding, "If the build adds the folder of that header, give it with -I")


def _missing(message: str) -> tuple[str, str] | None:
    """The scope, which may be empty, and the name that it does not have."""
    for found in filter(None, (re.search(pattern, message) for pattern in _MISSING_MEMBER)):
        owner = found.groupdict().get("aka") or found["owner"]
        return owner.partition("<")[0].split(" ")[-1], found["name"]
    return next((("", name[1]) for pattern in _MISSING_NAME if (name := re.search(pattern, message))), None)


def _in_toolkit(scope: str) -> bool:
    return scope.partition("::")[0] in toolkit.listed("namespaces")


def _gaps(error: CompileError, root: Path) -> Iterator[str]:
    """What the error shows that the toolkit has and the model lacks."""
    if error.elsewhere and not error.line:  # a header is broken by where it is included, and lacks nothing
        return
    if missing := _missing(error.message):
        scope, name = missing
        owner = scope.rpartition("::")[2]
        if (members := toolkit.members_of(owner)) is not None:
            # The host's tiling classes have their fields only behind get_ and set_.
            if name in members and not (scope.startswith("optiling::") and name in toolkit.model_names()):
                yield f"{owner}::{name}"
        elif name in toolkit.listed("names") and (not scope or _in_toolkit(scope)):
            yield name
    elif error.message.startswith("expected"):  # the usual sign of a macro or a type that is not known
        words = re.findall(r"\b[A-Z_]\w+(?= *[(<:])", _statement(error, root).partition("\n")[0])
        yield from (word for word in words if word in toolkit.listed("names"))


def _is_mistake(error: CompileError, root: Path) -> bool:
    """Whether the toolkit is sure to refuse the code too."""
    if missing := _missing(error.message):
        scope, name = missing
        if toolkit.members_of(scope.rpartition("::")[2]) is not None or (scope and not _in_toolkit(scope)):
            return scope != "std"  # the toolkit's headers may include more of the standard library
        if error.elsewhere or toolkit.in_a_family(name) or "did you forget to '#include" in error.notes:
            return False
        if name[0].isupper() and name in toolkit.model_names():  # the toolkit may have it in this scope too
            return False
        known = toolkit.listed("names") | toolkit.model_names()
        return not scope or bool(difflib.get_close_matches(name, known, 1, _CLOSE))  # other releases have other names
    if call := _NO_OVERLOAD.search(error.message):
        counts = toolkit.argument_counts(call[1])
        if counts is not None and _count_arguments(call[1], _statement(error, root)) not in (None, *counts):
            return True
        if call[1] in toolkit.listed("one_type") and "deduced conflicting types" in error.notes:
            return True
    if re.search("undefined (reference|symbol)", error.message):
        return False  # the real build may link more
    names = re.findall(r"\b(\w+)::", error.message)
    concerns_api = str(INCLUDE) in error.notes or not toolkit.listed("namespaces").isdisjoint(names)
    types = re.findall(r"'(?:const )?(\w+)", error.message)  # which clang gives without their namespaces
    concerns_api |= any(toolkit.members_of(name) is not None for name in types)
    concerns_api |= bool(re.search(r"\b(half|bfloat16_t|int4b_t|g_coreType|__\w+)\b", error.message))
    return not (error.elsewhere or concerns_api or _ONLY_GCC.search(error.message))


def _statement(error: CompileError, root: Path) -> str:
    if not error.line:
        return ""
    lines = read_text(root / error.file).split("\n")
    return "\n".join(lines[error.line - 1 :]).partition(";")[0]


def _count_arguments(function: str, statement: str) -> int | None:
    """From the source, since clang's message does not list them."""
    call = re.search(rf"\b{function}\s*(?:<[^;()]*>)?\s*\((.*)", statement, re.DOTALL)
    if call is None:
        return None
    text, nested = call[1], 1
    while nested:
        text, nested = re.subn(r"\([^()]*\)|\{[^{}]*\}|\[[^][]*\]|<[\w\s:,]*>", "_", text)
    arguments = text.partition(")")[0]
    return arguments.count(",") + 1 if arguments.strip() else 0
