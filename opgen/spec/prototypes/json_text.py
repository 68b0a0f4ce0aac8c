"""Reads JSON as people write it, into values that remember where they stood.

Comments, trailing commas, single quotes and bare keys are taken. Scalars stay text, as they do in a spec.
"""

from __future__ import annotations

import json
import re

from opgen.base.errors import problem
from opgen.spec.document import MAX_DEPTH, MAX_VALUES, Value
from opgen.spec.prototypes.scanning import Token, tokens

_INVALID = "this is not valid JSON"
_LITERAL = re.compile(r"[-+]?(\.?[0-9].*|inf|infinity|nan)|true|false", re.IGNORECASE)


def read_json(text: str, file: str) -> Value:
    reader = _Reader(text, file)
    value = reader.value(0)
    if reader.token.kind != "end":
        raise reader.token.unexpected(_INVALID, "the end of the file (several operators go in one list)")
    return value


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self._tokens = tokens(text, file)
        self._count = 0
        self.token = next(self._tokens)

    def _take(self) -> Token:
        token, self.token = self.token, next(self._tokens, self.token)
        return token

    def value(self, depth: int) -> Value:
        token = self._take()
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_VALUES:
            raise problem(token.position, f"the file exceeds {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if token.kind == "string":
            return Value(self._string(token), token.position)
        if token.text.lower() in ("null", "none"):
            return Value(None, token.position)
        if _LITERAL.fullmatch(token.text):
            return Value(token.text.lower(), token.position)
        if token.text == "[":
            items = []
            while self.token.text != "]":
                items.append(self.value(depth + 1))
                self._separator("]")
            self._take()
            return Value(items, token.position)
        if token.text == "{":
            return self._object(token, depth)
        raise token.unexpected(_INVALID, "a value (text goes in quotes)" if token.kind == "word" else "a value")

    def _object(self, start: Token, depth: int) -> Value:
        entries: dict[str, Value] = {}
        result = Value(entries, start.position)
        while (key := self._take()).text != "}":
            if key.kind not in ("string", "word"):
                raise key.unexpected(_INVALID, "a key or `}`")
            name = self._string(key) if key.kind == "string" else key.text
            if name in entries:
                first = result.key_positions[name].line
                raise problem(key.position, f"{name[:80]!r} is given twice, here and on line {first}")
            if self.token.text != ":":
                raise self.token.unexpected(_INVALID, "`:`")
            self._take()
            entries[name], result.key_positions[name] = self.value(depth + 1), key.position
            self._separator("}")
        return result

    def _separator(self, closer: str) -> None:
        if self.token.text == ",":
            self._take()
        elif self.token.text != closer:
            raise self.token.unexpected(_INVALID, f"`,` or `{closer}`")

    @staticmethod
    def _string(token: Token) -> str:
        body = token.text[1:-1]
        if "\\" not in body:
            return body
        body = re.sub(r'\\.|"', lambda found: {"\\'": "'", '"': '\\"'}.get(found[0], found[0]), body)
        try:
            text: str = json.loads(f'"{body}"', strict=False)
            text.encode()
        except ValueError:
            hint = "Write a backslash as two"
            raise problem(token.position, f"{_INVALID}: this text has an escape that means nothing", hint) from None
        return text
