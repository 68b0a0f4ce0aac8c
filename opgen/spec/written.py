"""Marks how a key of a spec may be written, and reads data that is plainly right without loading pydantic.

Importing pydantic takes longer than generating a project. So the models are standard dataclasses, which pydantic
validates whenever `read_plain` has any doubt. It alone words errors and converts unusual spellings.
"""

from __future__ import annotations

import copy
import dataclasses
import functools
from collections.abc import Callable
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin

Schema = dict[str, Any]
_BOOLEANS = {"true": True, "false": False}


class Written:
    """Goes in `Annotated`.

    `prepare` rewrites a value before it is checked, and a `filled` list may not be empty. In the JSON Schema, `schema`
    stands for that of the type, and `shorthand` is allowed beside it.
    """

    def __init__(
        self,
        prepare: Callable[[Any], Any] = lambda value: value,
        *,
        filled: bool = False,
        schema: Schema | None = None,
        shorthand: Schema | None = None,
    ) -> None:
        self.prepare = prepare
        self.filled = filled
        self.schema = schema
        self.shorthand = shorthand

    def __get_pydantic_core_schema__(self, source: Any, handler: Callable[[Any], Any]) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        checks = handler(source) | ({"min_length": 1} if self.filled else {})
        return no_info_before_validator_function(self.prepare, checks)

    def __get_pydantic_json_schema__(self, checks: Any, handler: Callable[[Any], Schema]) -> Schema:
        schema = handler(checks) if self.schema is None else copy.deepcopy(self.schema)
        return schema if self.shorthand is None else {"anyOf": [self.shorthand, schema]}


class NotPlainError(Exception):
    """The data may be wrong, or may need converting."""


@functools.cache
def fields_by_key(model: type) -> dict[str, dataclasses.Field[Any]]:
    return {field.metadata.get("alias", field.name): field for field in dataclasses.fields(model)}


def read_plain(kind: Any, value: Any) -> Any:
    """What pydantic gives for the value as that type. Raises NotPlainError unless that is beyond doubt."""
    if kind is Any or kind is type(value):
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        base, written = arguments
        value = written.prepare(value)
        if value or not written.filled:
            return read_plain(base, value)
    elif origin is list and isinstance(value, list):
        return [read_plain(arguments[0], item) for item in value]
    elif origin is dict and isinstance(value, dict):
        return {name: read_plain(arguments[1], item) for name, item in value.items()}
    elif (origin is Literal and value in arguments) or (origin is UnionType and type(value) in arguments):
        return value
    elif kind is bool and isinstance(value, str) and value in _BOOLEANS:
        return _BOOLEANS[value]
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        fields = fields_by_key(kind)
        required = {key for key, f in fields.items() if f.default is f.default_factory is dataclasses.MISSING}
        if required <= value.keys() <= fields.keys():
            return kind(**{fields[key].name: read_plain(fields[key].type, item) for key, item in value.items()})
    raise NotPlainError
