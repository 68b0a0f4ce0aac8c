"""Reads YAML into plain data that remembers where each value stood.

Scalars stay text, so `no`, `010` and `1e-5` mean what the key that holds them says they mean.
"""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from opgen.base.errors import Diagnostic, InputError, Position, problem
from opgen.base.text import find_lookalike, lookalike_hint

MAX_DEPTH = 32
MAX_VALUES = 100_000  # with aliases expanded

KeyPath = tuple[str | int, ...]
_NULLS = ("", "~", "null", "Null", "NULL")
_RULE_START = re.compile(r"\b(?:shape|dtype): +[a-z_]+ ?\(", re.IGNORECASE)
_PARENTHESIS = re.compile(r"[()]")


@dataclass(eq=False)
class Value:
    """Text, None, a list of values or a mapping to values."""

    content: str | list[Value] | dict[str, Value] | None
    position: Position
    key_positions: dict[str, Position] = field(default_factory=dict)
    size: int = 1
    depth: int = 0

    def plain(self) -> Any:
        if isinstance(self.content, dict):
            return {key: value.plain() for key, value in self.content.items()}
        return [item.plain() for item in self.content] if isinstance(self.content, list) else self.content

    def find(self, path: KeyPath) -> Value:
        """The value at the path, or the last one on the way to it."""
        value = self
        for step in path:
            if isinstance(value.content, dict):
                value = value.content.get(str(step), value)
            elif isinstance(value.content, list) and isinstance(step, int) and step < len(value.content):
                value = value.content[step]
        return value

    def at(self, *path: str | int) -> Position:
        return self.find(path).position

    def key_at(self, *path: str | int) -> Position:
        parent = self.find(path[:-1])
        return parent.key_positions.get(str(path[-1]), parent.position)


def read_yaml(text: str, file: str, problems: list[Diagnostic]) -> Value:
    """Raises InputError where reading cannot go on, and adds lesser problems to the list."""
    # YAML forbids tabs in indentation. One counts as one step of whatever the file's other lines use.
    step = min(map(len, re.findall(r"(?m)^ +(?=[^\s#])", text)), default=2)
    text = re.sub(r"(?m)^[ \t]*\t", lambda indent: indent[0].expandtabs(step), text)
    try:
        return _build(text, file, problems)
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.problem_mark, error.context_mark) if mark is not None]
        lines = text.split("\n")
        near = [(n, lines[n]) for mark in marks for n in (mark.line, mark.line - 1) if 0 <= n < len(lines)]
        for number, line in near:
            if (found := find_lookalike(line.partition("#")[0])) and "description" not in line:
                place = Position(file, number + 1, found.start() + 1)
                raise problem(place, "this is not valid YAML", lookalike_hint(found[0])) from None
        place = Position(file, marks[0].line + 1, marks[0].column + 1) if marks else Position(file)
        context = f" {error.context}" if error.context else ""
        hint = "Check the indentation, and quote text that holds `: `, or starts with `*`, `[` or `{`"
        raise problem(place, f"this is not valid YAML: {error.problem}{context}", hint) from None
    except (yaml.YAMLError, UnicodeError):
        found = re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", text)
        number = text.count("\n", 0, found.start()) + 1 if found else 0
        raise problem(Position(file, number), "this is not a text file: it has a control character") from None


def _mask_rules(text: str) -> tuple[str, dict[int, int]]:
    """Hides the commas and brackets of `shape: f(a, [0, 1])`, which would end the value inside `{...}`.

    One character stands for one, so columns stay true. Also gives the table that brings them back.
    """
    used = set(text)
    spare = "".join(itertools.islice((chr(n) for n in range(0xE000, 0x110000) if chr(n) not in used), 3))
    hide = str.maketrans(",[]", spare)

    def mask_line(line: str) -> str:
        pieces, done = [], 0
        while start := _RULE_START.search(line, done):
            depth = 1
            for bracket in _PARENTHESIS.finditer(line, start.end()):
                depth += 1 if bracket[0] == "(" else -1
                if depth == 0:
                    pieces += [line[done : start.end()], line[start.end() : bracket.end()].translate(hide)]
                    done = bracket.end()
                    break
            else:
                break
        return "".join(pieces) + line[done:]

    masked = "\n".join(map(mask_line, text.split("\n")))
    return masked, {} if masked == text else str.maketrans(spare, ",[]")


def _build(text: str, file: str, problems: list[Diagnostic]) -> Value:
    text, unmask = _mask_rules(text)
    documents = Value([], Position(file, 1, 1))
    stack: list[tuple[Value, str | None]] = [(documents, None)]
    keys: list[Value | None] = [None]
    anchors: dict[str, Value] = {}
    for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        assert event.start_mark is not None
        position = Position(file, event.start_mark.line + 1, event.start_mark.column + 1)
        anchor = getattr(event, "anchor", None)
        is_key = isinstance(stack[-1][0].content, dict) and keys[-1] is None
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > MAX_DEPTH:
                raise problem(position, f"the spec nests deeper than {MAX_DEPTH} levels")
            stack.append((Value({} if isinstance(event, yaml.MappingStartEvent) else [], position), anchor))
            keys.append(None)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            value, anchor = stack.pop()
            keys.pop()
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in anchors:
                raise problem(
                    position, f"`*{anchor}` refers to no earlier `&{anchor}`", "Quote text that starts with *"
                )
            value = anchors[anchor]
        elif isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and not is_key and event.value in _NULLS
            value = Value(None if is_null else event.value.translate(unmask), position)
        else:
            continue
        if anchor is not None:
            anchors[anchor] = value
        keys[-1] = _attach(stack[-1][0], keys[-1], value, problems)
    assert isinstance(documents.content, list)
    filled = [document for document in documents.content if document.content is not None]
    if len(filled) > 1:
        raise problem(filled[1].position, "a second YAML document starts here", "Put each operator in its own file")
    if not filled:
        raise InputError([Diagnostic(documents.position, "the spec is empty", "`opgen new NAME` writes a starter")])
    return filled[0]


def _attach(parent: Value, key: Value | None, value: Value, problems: list[Diagnostic]) -> Value | None:
    """Adds a finished value to its parent. Gives it back if it is a key that still waits for its value."""
    parent.size += value.size
    parent.depth = max(parent.depth, value.depth + 1)
    if parent.size > MAX_VALUES or parent.depth > MAX_DEPTH + 1:
        raise problem(
            value.position, f"the spec exceeds {MAX_VALUES:,} values or {MAX_DEPTH} levels, with aliases expanded"
        )
    if isinstance(parent.content, list):
        parent.content.append(value)
    elif key is None:
        if not isinstance(value.content, str):
            raise problem(value.position, "a key must be plain text")
        return value
    elif isinstance(parent.content, dict):
        name = str(key.content)
        if name == "<<" and isinstance(value.content, dict):
            parent.content = value.content | parent.content
        elif name in parent.key_positions:
            first = parent.key_positions[name].line
            problems.append(Diagnostic(key.position, f"'{name}' is given twice, here and on line {first}"))
        else:
            parent.content[name] = value
            parent.key_positions[name] = key.position
    return None
