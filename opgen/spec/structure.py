"""Holds a document against the models, and words each mismatch for the user."""

from __future__ import annotations

from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from opgen.base.errors import Diagnostic, InputError, problem, suggest
from opgen.base.text import lookalike_hint
from opgen.hardware import find_chip
from opgen.hardware.dtypes import find_dtypes, find_format
from opgen.spec.document import KeyPath, Value
from opgen.spec.models import AttrModel, Section, SpecModel, TensorModel

MAX_PROBLEMS = 100  # wording each costs a search for what was meant

_UNKNOWN_KEY = "extra_forbidden"
_SPEC_KEYS = SpecModel.known_keys()
_SECTIONS: dict[str, type[Section]] = {"inputs": TensorModel, "outputs": TensorModel, "attrs": AttrModel}
_STAND_INS: dict[str, Any] = {"inputs": "float32", "outputs": "float32", "attrs": "float", "types": "float32"}
_EXPECTED = {
    "string_type": "text",
    "dict_type": "a mapping of `name: value` lines",
    "list_type": "a value or a list of values",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}
_EXAMPLES = {
    "op": "op: ScaledAdd",
    "inputs": "inputs: {x: float16}",
    "outputs": "outputs: {y: float16}",
    "dtype": "dtype: float16",
    "type": "type: float",
}


def read_structure(document: Value, problems: list[Diagnostic]) -> tuple[SpecModel, set[KeyPath]]:
    """The spec and its broken paths. Each has a stand-in, so that the rest can still be checked in the same run."""
    if not isinstance(document.content, dict):
        hint = lookalike_hint(str(document.content)[:200] if isinstance(document.content, str) else "")
        raise problem(document.position, "a spec is a mapping with the keys op, inputs and outputs", hint)
    _fold_keys(document, _SPEC_KEYS, problems)
    for section, model in _SECTIONS.items():
        entries = document.content.get(section)
        for entry in entries.content.values() if entries and isinstance(entries.content, dict) else ():
            _fold_keys(entry, model.known_keys(), problems)
    data = {key: value for key, value in document.plain().items() if value is not None or key not in _SPEC_KEYS}
    _require_mostly_known_words(document)
    return _validate(document, data, problems)


def _validate(document: Value, data: dict[str, Any], problems: list[Diagnostic]) -> tuple[SpecModel, set[KeyPath]]:
    try:
        return SpecModel.model_validate(data), set()
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    if len(errors) > MAX_PROBLEMS:
        raise InputError(_diagnose(document, error) for error in errors[:MAX_PROBLEMS])
    # A misspelt key is one mistake, not also a missing key.
    meant = {(*e["loc"][:-1], _unknown_key_hint(e["loc"])) for e in errors if e["type"] == _UNKNOWN_KEY}
    broken: set[KeyPath] = set()
    for error in errors:
        path = error["loc"]
        if error["type"] != "missing" or (*path[:-1], f"Did you mean '{path[-1]}'?") not in meant:
            problems.append(_diagnose(document, error))
        broken.add(path[:2] if path[0] in _STAND_INS else path[:1])
    for path in broken:
        section = str(path[0])
        if len(path) == 2:
            data[section][path[1]] = _STAND_INS[section]
        else:
            data.pop(section, None)
    broken |= {(key,) for key in _SPEC_KEYS if (f"Did you mean '{key}'?",) in meant}
    stand_ins = {"op": "Broken", "inputs": {"x": "float32"}, "outputs": {"y": "float32"}}
    return SpecModel.model_validate(stand_ins | data), broken


def _require_mostly_known_words(document: Value) -> None:
    """Stops at lists of dtypes, formats or chips that hold far too many wrong entries to report one by one."""
    unknown = []
    variables = document.find(("types",)).key_positions
    waiting = [
        value
        for key in ("soc", "callers", "types", "inputs", "outputs")
        if (value := document.find((key,))) is not document
    ]
    while waiting:
        content = waiting.pop().content
        if isinstance(content, dict):
            waiting += [
                value
                for key, value in content.items()
                if key not in ("shape", "values") or isinstance(value.content, dict)
            ]
        elif isinstance(content, list):
            words = [(item, item.content) for item in content if isinstance(item.content, str)]
            unknown += [item for item, word in words if word not in variables and not _is_known(word)]
    if len(unknown) > 10 * MAX_PROBLEMS:
        first = min(unknown, key=lambda item: item.position)
        message = f"{str(first.content)[:80]!r} and {len(unknown) - 1:,} more entries are no dtype, format or chip"
        raise problem(first.position, message)


def _is_known(word: str) -> bool:
    return bool(find_dtypes(word) or find_chip(word)) or find_format(word) is not None


def _fold_keys(mapping: Value, known: list[str], problems: list[Diagnostic]) -> None:
    """Reads `Inputs` or `DTYPE` as the key that it is."""
    if isinstance(mapping.content, dict):
        for key in [key for key in mapping.content if key not in known and key.lower() in known]:
            value, position = mapping.content.pop(key), mapping.key_at(key)
            if key.lower() in mapping.content:
                problems.append(Diagnostic(position, f"'{key.lower()}' is given twice"))
            else:
                mapping.content[key.lower()] = value
                mapping.key_positions[key.lower()] = position


def _unknown_key_hint(path: KeyPath) -> str:
    model = _SECTIONS[str(path[0])] if len(path) > 1 else SpecModel
    return lookalike_hint(str(path[-1])) or suggest(str(path[-1]), model.known_keys(), "Keys")


def _diagnose(document: Value, error: ErrorDetails) -> Diagnostic:
    path, kind = error["loc"], error["type"]
    name = next(str(step) for step in reversed(path) if isinstance(step, str))
    example = f"For example `{_EXAMPLES[name]}`" if name in _EXAMPLES else ""
    if kind == _UNKNOWN_KEY:
        return Diagnostic(document.key_at(*path), f"unknown key '{name}'", _unknown_key_hint(path))
    if kind == "missing":
        owner = f"'{path[-2]}'" if len(path) > 1 else "the spec"
        place = document.key_at(*path[:-1]) if len(path) > 1 else document.position
        return Diagnostic(place, f"{owner} has no {name}", example)
    place = document.at(*path)
    if kind == "too_short":
        return Diagnostic(place, f"'{name}' is empty", example)
    if kind == "literal_error":
        choices = error["ctx"]["expected"].replace("'", "").split(" or ")
        return Diagnostic(place, f"'{name}' cannot be '{error['input']}'", suggest(str(error["input"]), choices))
    hint = lookalike_hint(error["input"]) if isinstance(error["input"], str) else ""
    return Diagnostic(place, f"'{name}' must be {_EXPECTED.get(kind, error['msg'])}", hint or example)
