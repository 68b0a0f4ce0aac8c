"""Reads msopgen's prototypes, and the tutorials', which spell the same things in camel case and add shapes."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping

from opgen.base.errors import InputError, Position, problem, suggest
from opgen.base.signature import format_attr_value
from opgen.base.text import lookalike_hint
from opgen.hardware.dtypes import find_dtypes
from opgen.spec.columns import MAX_ROWS
from opgen.spec.document import Value
from opgen.spec.prototypes.attributes import read_default, read_type, zero
from opgen.spec.prototypes.json_text import read_json
from opgen.spec.prototypes.prototype import (
    AttrEntry,
    Found,
    Prototype,
    Remarks,
    TensorEntry,
    Word,
    require_within_limits,
)

# Each key with its other spellings. Case, underscores and hyphens do not count.
_OPERATOR_KEYS = {
    "op": "opname optype name",
    "input_desc": "inputs",
    "output_desc": "outputs",
    "attr": "attrs attributes",
    "language": "",
    "description": "",
}
_TENSOR_KEYS = {
    "name": "",
    "param_type": "",
    "type": "dtype datatype",
    "format": "",
    "shape": "",
    "unknown_shape_format": "",
}
_ATTR_KEYS = {"name": "", "param_type": "", "type": "dtype", "default_value": "default"}
_MINDSPORE_TYPE = re.compile(r"(BOOL|[IUF]\d+|None)_\w+")
_MAX_SUGGESTIONS = 50  # each costs a search


def find_prototypes(text: str, file: str) -> list[Found]:
    document = read_json(text, file)
    entries = document.content if isinstance(document.content, list) else [document]
    if not entries:
        raise problem(document.position, "this list has no operator")
    found = []
    for entry in entries:
        fields = _Fields(entry, _OPERATOR_KEYS, "an operator")
        found.append(Found(fields.word("op"), functools.partial(_operator, fields)))
    return found


class _Fields:
    """The entries of one object, under their proper keys."""

    def __init__(self, value: Value, keys: Mapping[str, str], owner: str) -> None:
        if not isinstance(value.content, dict):
            raise problem(value.position, f"{owner} is an object with the keys {', '.join(list(keys)[:4])}")
        self.position, self.owner, self._keys = value.position, owner, keys
        self.values: dict[str, Value] = {}
        self.unknown: list[Word] = []
        proper = {spelling: key for key, others in keys.items() for spelling in [_folded(key), *others.split()]}
        for spelling, content in value.content.items():
            key = proper.get(_folded(spelling))
            if key is None:
                self.unknown.append(Word(spelling, value.key_at(spelling)))
            elif key in self.values:
                raise problem(value.key_at(spelling), f"'{key}' is given twice, here as '{spelling}'")
            elif content.content is not None:
                self.values[key] = content

    def misspelling(self, key: str) -> Word | None:
        """The unknown key that was probably meant to be this one."""
        near = (word for word in self.unknown[:_MAX_SUGGESTIONS] if self._hint(word) == f"Did you mean '{key}'?")
        return next(near, None)

    def _hint(self, word: Word) -> str:
        within = [key for key in self._keys if len(key) > 2 and _folded(key) in _folded(word.text)]
        return lookalike_hint(word.text) or suggest(within[0] if within else word.text, self._keys, "Keys")

    def missing(self, key: str, hint: str = "") -> InputError:
        if word := self.misspelling(key):
            return problem(word.position, f"unknown key {word.text[:80]!r}", f"Did you mean '{key}'?")
        return problem(self.position, f"{self.owner} has no '{key}'", hint)

    def word(self, key: str) -> Word:
        if key not in self.values:
            raise self.missing(key)
        value = self.values[key]
        value = value.content[0] if isinstance(value.content, list) and len(value.content) == 1 else value
        if not isinstance(value.content, str):
            raise problem(value.position, f"the '{key}' of {self.owner} must be one name")
        return Word(value.content.strip(), value.position)

    def words(self, key: str) -> tuple[Word, ...]:
        """From a list, one name, or names with commas between them."""
        value = self.values.get(key)
        words = []
        for item in [] if value is None else value.content if isinstance(value.content, list) else [value]:
            if not isinstance(item.content, str):
                raise problem(item.position, f"the '{key}' of {self.owner} must be a name or a list of names")
            words += [Word(piece.strip(), item.position) for piece in item.content.split(",") if piece.strip()]
        return tuple(words)

    def objects(self, key: str) -> list[Value]:
        value = self.values.get(key)
        if value is None or not value.content:
            return []
        return value.content if isinstance(value.content, list) else [value]

    def choice(self, key: str, choices: tuple[str, ...]) -> str | None:
        word = self.word(key) if key in self.values else None
        if word and word.text and word.text.lower() not in choices:
            hint = lookalike_hint(word.text) or suggest(word.text, choices)
            raise problem(word.position, f"the '{key}' of {self.owner} cannot be {word.text[:80]!r}", hint)
        return (word.text.lower() or None) if word else None

    def report_unknown(self, remarks: Remarks) -> None:
        for word in self.unknown:
            hint = f". {self._hint(word)}" if len(remarks.warnings) < _MAX_SUGGESTIONS else ""
            remarks.warn(word.position, f"the key {word.text[:80]!r} of {self.owner} is not read{hint}")


def _folded(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def _operator(fields: _Fields, remarks: Remarks) -> Prototype:
    name = fields.word("op")
    fields.owner = name.text[:80]
    absent = [key for key in ("input_desc", "output_desc") if key not in fields.values]
    for key in absent:
        if len(absent) == 2 or fields.misspelling(key):
            raise fields.missing(key)
    tensors = fields.objects("input_desc") + fields.objects("output_desc")
    require_within_limits(name, len(tensors), len(fields.objects("attr")))
    fields.report_unknown(remarks)
    if "language" in fields.values and (language := fields.word("language")).text.lower() != "cpp":
        remarks.warn(language.position, f"the language is {language.text[:80]!r}, but opgen writes Ascend C")
    inputs = [_tensor(entry, "input", remarks) for entry in fields.objects("input_desc")]
    outputs = [_tensor(entry, "output", remarks) for entry in fields.objects("output_desc")]
    if len({len(tensor.dtypes) for tensor in inputs + outputs} - {1}) <= 1:  # sets of one size pair up, as in msopgen
        inputs, outputs = ([tensor._replace(group=None) for tensor in tensors] for tensors in (inputs, outputs))
    attrs = tuple(_attr(entry, remarks) for entry in fields.objects("attr"))
    description = fields.word("description") if "description" in fields.values else None
    return Prototype(name, tuple(inputs), tuple(outputs), attrs, description)


def _tensor(value: Value, role: str, remarks: Remarks) -> TensorEntry:
    fields = _Fields(value, _TENSOR_KEYS, f"an {role}")
    if "name" not in fields.values and "shape" in fields.values:
        raise fields.missing("name", "This looks like a single-operator file for ATC, which is not a prototype")
    name = fields.word("name")
    fields.owner = f"{role} {name.text[:80]!r}"
    types, formats = fields.words("type"), fields.words("format")
    if not types:
        raise fields.missing("type")
    if _MINDSPORE_TYPE.fullmatch(types[0].text):
        hint = 'Give dtype and format apart, as in "type": ["int8"], "format": ["NHWC"]'
        raise problem(types[0].position, f"{types[0].text} is a type of MindSpore's prototypes", hint)
    if not formats and fields.misspelling("format"):
        raise fields.missing("format")
    if not formats:
        remarks.note(name.position, f"{fields.owner} has no format, so it is ND")
    fields.report_unknown(remarks)
    if (count := max(sum(len(find_dtypes(word.text)) or 1 for word in types), len(formats))) > MAX_ROWS:
        raise problem(name.position, f"an operator has at most {MAX_ROWS:,} dtype combinations, not {count:,}")
    sets = [[word._replace(text=dtype.name) for dtype in find_dtypes(word.text)] or [word] for word in types]
    if len(formats) == len(types) > 1:
        formats = tuple(layout for layout, dtypes in zip(formats, sets, strict=True) for _ in dtypes)
    return TensorEntry(
        name,
        tuple(dtype for dtypes in sets for dtype in dtypes),
        formats,
        fields.choice("param_type", ("required", "optional", "dynamic")) or "required",
        types[0].text.lower() if len(sets) == 1 and len(sets[0]) > 1 else None,
        _shape(fields.values["shape"]) if "shape" in fields.values else None,
        fields.words("unknown_shape_format"),
    )


def _shape(value: Value) -> tuple[Word, ...]:
    items = value.content
    if isinstance(items, str):
        pieces = items.strip().strip("[]()").split(",")
        items = [Value(piece, value.position) for piece in pieces if piece.strip()]
    if not isinstance(items, list) or not all(isinstance(item.content, str | None) for item in items):
        raise problem(value.position, "a shape is a list of sizes and names", 'For example ["N", 3, -1]')
    texts = [str(item.content or "?").strip() for item in items]
    return tuple(Word("-1" if text == "?" else text, item.position) for text, item in zip(texts, items, strict=True))


def _attr(value: Value, remarks: Remarks) -> AttrEntry:
    fields = _Fields(value, _ATTR_KEYS, "an attribute")
    name = fields.word("name")
    fields.owner = owner = f"attribute {name.text[:80]!r}"
    attr_type = read_type(name.text[:80], fields.word("type"), remarks)
    fields.report_unknown(remarks)
    given = fields.values.get("default_value")
    place: Position = given.position if given else name.position
    default = read_default(name.text[:80], attr_type.text, given.plain(), place) if given else None
    kind = fields.choice("param_type", ("required", "optional"))
    if kind == "required" and default is not None:
        remarks.warn(place, f"{owner} is required, so its default {format_attr_value(default)[:80]!r} is not used")
        default = None
    elif kind == "optional" and default is None:
        default = zero(attr_type.text)
        remarks.note(place, f"{owner} is optional and has no default, so it gets {format_attr_value(default)!r}")
    elif kind is None and default is not None:
        remarks.note(place, f"{owner} has a default and no param_type, so it is optional")
    return AttrEntry(name, attr_type, default, place)
