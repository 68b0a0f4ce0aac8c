"""Tells what kind of file was given, and hands it to its reader."""

from __future__ import annotations

import os
import re
from pathlib import Path

from opgen.base.errors import InputError, Position, problem
from opgen.base.signature import require_known
from opgen.base.text import decode
from opgen.spec import Operator, parse_spec
from opgen.spec.prototypes.convert import Loaded, convert
from opgen.spec.prototypes.prototype import Options
from opgen.spec.prototypes.scanning import without_comments

MAX_FILE_BYTES = 1 << 20

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".cc", ".cpp", ".inc")
_PROTOTYPE_KEY = r"""(?i)\b(?:(?:in|out)put_?desc|op_?name)["'\u201d]?\s*[:\uff1a]|"(?:in|out)puts"\s*:\s*\["""
_SPEC_KEY = r"""(?i)\b(?:in|out)puts["']?\s*:"""


def load_spec(path: str | os.PathLike[str], *, op: str | None = None, compute: str | None = None) -> Operator:
    """Reads a spec, a prototype or a header. Raises InputError with every problem in the file.

    `op` picks one operator of several, and `compute` gives a prototype its formula.
    """
    first, *others = read_operators(path, Options(op, compute)).operators
    if others:
        names = ", ".join(each.name for each in [first, *others][:8])
        raise problem(Position(os.fspath(path)), f"this file has several operators: {names}", "Pick one with --op")
    return first


def read_operators(path: str | os.PathLike[str], options: Options | None = None) -> Loaded:
    return parse_operators(_read(path), os.fspath(path), options)


def holds_opdefs(path: str | os.PathLike[str]) -> bool:
    """Whether it is a folder, or C++ with an OpDef and no REG_OP. Only a compiler can read those."""
    return Path(path).is_dir() or (Path(path).suffix.lower() in _HEADER_SUFFIXES and _is_opdef(_read(path)))


def _is_opdef(text: str) -> bool:
    return re.search(r"\bOP_ADD\s*\(", text) is not None and ".OP_END_FACTORY_REG" not in text


def parse_operators(text: str, file: str, options: Options | None = None) -> Loaded:
    options = options or Options()
    kind = _kind(text, Path(file).suffix.lower())
    if kind == "header" and _is_opdef(text):
        raise problem(Position(file), "this is an OpDef's C++", "`opgen import` turns it into a spec")
    if kind in ("json", "header"):
        return convert(text, file, options, is_header=kind == "header")
    if options.compute is not None:
        raise problem(Position(file), "--compute is for prototypes, and this is a spec", "Set its `compute` key")
    if kind == "json spec":
        text = without_comments(text)
    operator = parse_spec(text, file)
    require_known([options.op] if options.op else [], [operator.name], "the spec", "operator")
    return Loaded((operator,))


def _kind(text: str, suffix: str) -> str:
    start = next((line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")), "")
    if suffix in _HEADER_SUFFIXES or (suffix not in (".yaml", ".yml", ".json") and ".OP_END_FACTORY_REG" in text):
        return "header"
    bracketed = start.startswith(("[", "{", "//", "/*", "\uff3b", "\uff5b", "\u3010"))
    if not bracketed and suffix != ".json":
        return "yaml"
    if re.search(_PROTOTYPE_KEY, text) and (bracketed or not re.search(_SPEC_KEY, text)):
        return "json"
    if suffix != ".json":
        return "yaml"
    return "json" if not re.search(_SPEC_KEY, text) else "json spec" if bracketed else "yaml"


def _read(path: str | os.PathLike[str]) -> str:
    """The text, in whichever encoding it was saved."""
    place = Position(os.fspath(path))
    if Path(path).suffix.lower() in (".xls", ".xlsx"):
        raise problem(place, "opgen does not read Excel prototypes", "Write the operator as JSON, or as a spec")
    try:
        if Path(path).is_dir():
            raise problem(
                place, "cannot read the spec: this is a folder", "Name a YAML spec, a JSON prototype or a header"
            )
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise problem(place, f"a spec is at most {MAX_FILE_BYTES >> 20} MiB")
        return decode(data)
    except OSError as error:
        raise problem(place, f"cannot read the spec: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise problem(place._replace(line=line), "this is not text in UTF-8, UTF-16 or GBK") from None
    except ValueError:
        raise InputError(f"{place.file!r} cannot be the name of a file") from None
