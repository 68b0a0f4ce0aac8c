"""Reads the keys that say when and how an operator runs: `support`, `select`, `workspace`, `work_buffers`, `config`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from opgen.base.errors import Diagnostic, collecting, problem, suggest
from opgen.base.signature import Row, read_attr_value
from opgen.base.text import lookalike_hint
from opgen.hardware import DTYPES, FORMATS, find_chip
from opgen.hardware.dtypes import find_dtypes, find_format
from opgen.ir.operator import ChipConfig, Operator, WorkBuffers
from opgen.ir.shapes.conditions import Demand, Selection
from opgen.ir.shapes.rules import Dim, Dims
from opgen.spec.condition_parser import ConditionParser
from opgen.spec.document import Value
from opgen.spec.models import FILTER_KEYS, FLAGS

MAX_RULES = 64
MAX_WORK_BUFFERS = 16
_OWN_EXTRAS = ("opFile.value", "opInterface.value")

T = TypeVar("T")


def with_dispatch(op: Operator, document: Value, problems: list[Diagnostic]) -> Operator:
    """`op` must be free of problems."""
    reader, sections = _Reader(op), _mapping(document, "a spec")

    def attempt(read: Callable[[Value], T], values: Sequence[Value]) -> list[T]:
        found = []
        for value in values:
            with collecting(problems):
                found.append(read(value))
        return found

    def given(key: str) -> list[Value]:
        return [sections[key]] if key in sections and sections[key].content is not None else []

    demands, rules = (
        [item for items in attempt(_items, given(key)) for item in items] for key in ("support", "select")
    )
    selection = attempt(reader.selection, rules)
    for rule, value in zip(selection[:-1] if len(selection) == len(rules) else (), rules, strict=False):
        if rule.condition is None:
            problems.append(Diagnostic(value.position, "a rule without `when` always applies, so it must be the last"))
    if selection and selection[-1].condition is not None:
        selection.append(Selection(None, op.rows))
    return replace(
        op,
        support=tuple(attempt(reader.demand, demands)),
        selection=tuple(selection),
        workspace=next(iter(attempt(reader.workspace, given("workspace"))), None),
        work_buffers=next(iter(attempt(reader.work_buffers, given("work_buffers"))), None),
        configs=next(iter(attempt(reader.configs, given("config"))), {}),
    )


def _items(value: Value) -> list[Value]:
    items = value.content if isinstance(value.content, list) else [value]
    if len(items) > MAX_RULES:
        raise problem(value.position, f"this list has at most {MAX_RULES} entries")
    return items


def _text(value: Value, what: str) -> str:
    if not isinstance(value.content, str) or "\0" in value.content:
        raise problem(value.position, f"{what} must be text")
    return value.content


def _mapping(value: Value, what: str, keys: Collection[str] = ()) -> Mapping[str, Value]:
    """With `keys`, only those are allowed, in any letter case."""
    if not isinstance(value.content, dict):
        raise problem(value.position, f"{what} must be a mapping of `name: value` lines")
    if not keys:
        return value.content
    folded: dict[str, Value] = {}
    for key, item in value.content.items():
        if key.lower() not in keys:
            raise problem(value.key_at(key), f"unknown key '{key}'", lookalike_hint(key) or suggest(key, keys, "Keys"))
        if folded.setdefault(key.lower(), item) is not item:
            raise problem(value.key_at(key), f"'{key.lower()}' is given twice")
    return folded


class _Reader:
    """Its methods raise InputError."""

    def __init__(self, op: Operator) -> None:
        self._op = op
        patterns = [t.shape.dims for t in op.inputs if isinstance(t.shape, Dims) and not t.optional]
        self._dim_names = dict.fromkeys(dim for dims in patterns for dim in dims if isinstance(dim, str))

    def _parser(self, value: Value) -> ConditionParser:
        return ConditionParser(self._op, self._dim_names, value.position)

    def demand(self, value: Value) -> Demand:
        keys = _mapping(value, "", ("require", "reason")) if isinstance(value.content, dict) else {"require": value}
        if "require" not in keys:
            raise problem(value.position, "this entry has no `require`", "For example `require: rank(x) <= 4`")
        text = _text(keys["require"], "a condition")
        reason = _text(keys["reason"], "a reason").strip() if "reason" in keys else ""
        return Demand(self._parser(keys["require"]).condition(text), reason or f"it needs {' '.join(text.split())}")

    def selection(self, value: Value) -> Selection:
        keys = _mapping(value, "a rule of `select`", ("when", *FILTER_KEYS))
        when = keys.get("when")
        condition = None if when is None else self._parser(when).condition(_text(when, "a condition"))
        return Selection(condition, self._rows(keys, value))

    def workspace(self, value: Value) -> Dim:
        if self._op.formula is not None:
            message = "a formula's kernel plans its own workspace"
            raise problem(value.position, message, "Leave `workspace` out, or leave `compute` out for a skeleton")
        size = self._parser(value).size(_text(value, "`workspace`"))
        if isinstance(size, int) and size < 0:
            raise problem(value.position, "the size of the workspace cannot be negative")
        return size

    def work_buffers(self, value: Value) -> WorkBuffers:
        if self._op.formula is not None:
            message = "a formula's kernel plans its own buffers"
            raise problem(value.position, message, "Leave `work_buffers` out, or leave `compute` out for a skeleton")
        counts, named = {}, []
        for key, entry in _mapping(value, "`work_buffers`").items():
            size = self._parser(entry).size(_text(entry, f"the size of '{key}'"))
            if key.lower() in ("tile", "result"):
                if not (isinstance(size, int) and 0 <= size <= MAX_WORK_BUFFERS):
                    raise problem(entry.position, f"'{key}' must be a number from 0 to {MAX_WORK_BUFFERS}")
                counts[key.lower()] = size
            elif key.lower() in ("tiles", "results") or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", key):
                hint = "Write `tile` or `result` with a count, or a name of letters and digits with a length"
                raise problem(value.key_at(key), f"'{key}' cannot name a buffer", hint)
            elif isinstance(size, int) and size < 0:
                raise problem(entry.position, f"the length of '{key}' cannot be negative")
            else:
                named.append((key, size))
        return WorkBuffers(**counts, named=tuple(named))

    def configs(self, value: Value) -> dict[str, ChipConfig]:
        """What is said for `all` holds on each chip, unless the chip's own entry says otherwise."""
        families = [family.name for family in self._op.families]
        entries: dict[str, Value] = {}
        for spelling, entry in _mapping(value, "`config`").items():
            chip = find_chip(spelling)
            name = chip.family.name if chip else spelling.lower()
            if name not in (*families, "all"):
                hint = suggest(spelling, [*families, "all"])
                raise problem(value.key_at(spelling), f"'{spelling}' is neither a chip of `soc` nor `all`", hint)
            if entries.setdefault(name, entry) is not entry:
                raise problem(value.key_at(spelling), f"'{name}' is given twice")
        return {name: self._config([entries[key] for key in ("all", name) if key in entries]) for name in families}

    def _config(self, entries: Sequence[Value]) -> ChipConfig:
        flags, extras, filters, rows = {}, {}, dict[str, Value](), self._op.rows
        for entry in entries:
            keys = _mapping(entry, "a chip's entry", (*FLAGS, "extend", *FILTER_KEYS))
            filters |= {key: keys[key] for key in FILTER_KEYS if key in keys}
            rows = self._rows(filters, entry)
            for key in (key for key in FLAGS if key in keys):
                try:
                    flags[FLAGS[key]] = read_attr_value("bool", keys[key].content)
                except ValueError:
                    raise problem(keys[key].position, f"'{key}' must be true or false") from None
            for key, extra in _mapping(keys["extend"], "`extend`").items() if "extend" in keys else ():
                if key in _OWN_EXTRAS or "\0" in key:
                    raise problem(keys["extend"].key_at(key), f"'{key}' would hide the kernel from the build")
                extras[key] = _text(extra, f"'{key}'")
        return ChipConfig(rows, flags, extras)

    def _rows(self, keys: Mapping[str, Value], entry: Value) -> tuple[Row, ...]:
        """The operator's rows in which these tensors or type variables have these dtypes and formats."""
        op = self._op
        columns = {t.type_variable: index for index, t in enumerate(op.tensors) if t.type_variable}
        columns |= {name: index for index, name in enumerate(op.tensor_names)}
        rows = op.rows
        for key in (key for key in FILTER_KEYS if key in keys):
            for name, listed in _mapping(keys[key], f"`{key}`").items():
                if name not in columns:
                    message = f"'{name}' is neither a tensor nor a type variable"
                    raise problem(keys[key].key_at(name), message, suggest(name, columns))
                side, column = FILTER_KEYS.index(key), columns[name]
                declared = {row[side][column] for row in op.rows}
                wanted = {cell for item in _items(listed) for cell in _cells(key, name, item, declared)}
                rows = tuple(row for row in rows if row[side][column] in wanted)
        if not rows:
            raise problem(entry.position, "no combination of the operator has all these dtypes and formats")
        return rows


def _cells(key: str, name: str, item: Value, declared: Collection[object]) -> list[object]:
    noun, spelling = key.removesuffix("s"), _text(item, f"each of `{key}`")
    found: list[object] = [*find_dtypes(spelling)] if key == "dtypes" else [find_format(spelling)]
    if not found or None in found:
        raise problem(
            item.position, f"unknown {noun} '{spelling}'", suggest(spelling, DTYPES if key == "dtypes" else FORMATS)
        )
    if not any(cell in declared for cell in found):
        raise problem(
            item.position, f"'{name}' is not declared with the {noun} {spelling}", "This can only narrow that"
        )
    return found
