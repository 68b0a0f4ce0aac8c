"""The templates: those that ship with opgen, with any that a team overrides."""

from __future__ import annotations

import contextlib
import functools
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from opgen.base.errors import InputError, Position, problem, suggest
from opgen.base.language import sayer
from opgen.base.resources import cache_dir, shipped
from opgen.base.text import CPP_SUFFIXES, decode
from opgen.emit import cpp

JINJA_OPTIONS: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "auto_reload": False,
}


@dataclass(frozen=True)
class Overrides:
    texts: Mapping[str, str] = field(default_factory=dict)  # by name
    folder: Path = Path()  # where they came from, for messages

    def __bool__(self) -> bool:
        return bool(self.texts)


class _BytecodeCache(jinja2.FileSystemBytecodeCache):
    """Only ever a shortcut: a damaged entry or a full disk must not stop a run."""

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:
            bucket.reset()

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


def _each(items: Iterable[object], pattern: str) -> list[str]:
    return [pattern.format(item) for item in items]


def _set_up(environment: jinja2.Environment, locate: Callable[[str], str]) -> jinja2.Environment:
    def included(template: str, parent: str) -> str:
        return "!" + locate(template[1:]) if template.startswith("!") else locate(template)

    environment.filters["each"] = _each
    environment.join_path = included  # type: ignore[method-assign]
    return environment


@functools.cache
def _stock(locate: Callable[[str], str]) -> jinja2.Environment:
    loader, cache = jinja2.FileSystemLoader(shipped("templates")), _BytecodeCache(str(cache_dir("templates")))
    return _set_up(jinja2.Environment(loader=loader, bytecode_cache=cache, **JINJA_OPTIONS), locate)


def _overriding(overrides: Overrides, locate: Callable[[str], str]) -> jinja2.Environment:
    from jinja2.sandbox import SandboxedEnvironment  # a cloned project brings its overrides along

    sources: dict[str, tuple[str, str, None]] = {}
    for name, text in overrides.texts.items():
        file = str(overrides.folder / name)
        if other := sources.get(locate(name)):
            raise problem(Position(file), f"{other[1]} overrides the same template", "Keep one of the two")
        sources[locate(name)] = text, file, None
    stock = jinja2.FileSystemLoader(shipped("templates"))
    replaced = jinja2.PrefixLoader({"": stock}, delimiter="!")  # as in {% extends "!name" %}
    loader = jinja2.ChoiceLoader([jinja2.FunctionLoader(sources.get), replaced, stock])
    return _set_up(SandboxedEnvironment(loader=loader, **JINJA_OPTIONS), locate)


def _variables(record: object) -> Mapping[str, object]:
    if isinstance(record, Mapping):
        return record
    return record._asdict() if hasattr(record, "_asdict") else vars(record)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.j2"))


def stock_names() -> list[str]:
    return _names_in(shipped("templates"))


@functools.cache
def is_stock(name: str) -> bool:
    return (shipped("templates") / name).is_file()


def read_overrides(folder: Path, known: Sequence[str]) -> Overrides:
    """The templates in a team's folder. One that overrides nothing is a misspelling, unless another includes it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of templates")
    texts = {}
    for name in _names_in(folder):
        try:
            texts[name] = decode((folder / name).read_bytes())
        except (OSError, UnicodeDecodeError):
            raise problem(Position(str(folder / name)), "cannot read this template as text") from None
    for name in texts:
        included = name.isascii() and " " not in name and any(name in text for text in texts.values())
        if name not in known and not included:
            raise problem(Position(str(folder / name)), "opgen has no such template", suggest(name, known, "Templates"))
    return Overrides(texts, folder)


class Templates:
    def __init__(
        self, overrides: Overrides | None = None, language: str = "en", locate: Callable[[str], str] = str
    ) -> None:
        """Every template gets `say(en, zh)` in `language`. `locate` turns another name for a template into its own."""
        self.overridden = bool(overrides)
        self._say = sayer(language)
        self._locate = locate
        self._files = {str(overrides.folder / name) for name in overrides.texts} if overrides else set()
        self._environment = _overriding(overrides, locate) if overrides else _stock(locate)

    def has(self, name: str) -> bool:
        return is_stock(self._locate(f"{name}.j2"))

    def render(self, name: str, record: object = None) -> str:
        """The fields of `record`, a dataclass or a named tuple, are the template's variables."""
        variables = {"say": self._say, **_variables(record or {})}
        try:
            text = self._environment.get_template(self._locate(f"{name}.j2")).render(variables)
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in self._files]
            if not frames:
                raise
            cause = (
                error.message if isinstance(error, jinja2.TemplateSyntaxError) else f"{type(error).__name__}: {error}"
            )
            raise problem(
                Position(frames[-1].filename, frames[-1].lineno or 0), f"this template fails: {cause}"
            ) from None
        return cpp.wrap(text) if name.endswith(CPP_SUFFIXES) else text
