"""The templates: those that ship with opgen, with any that a team overrides."""

from __future__ import annotations

import contextlib
import functools
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from opgen.base.errors import InputError, Position, problem, suggest
from opgen.base.language import sayer
from opgen.base.resources import cache_dir, shipped
from opgen.base.text import decode
from opgen.emit import cpp

_OPTIONS: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "auto_reload": False,
}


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


def _joined(template: str, parent: str) -> str:
    return "!" + current_name(template[1:]) if template.startswith("!") else current_name(template)


@functools.cache
def _stock() -> jinja2.Environment:
    cache = _BytecodeCache(str(cache_dir("templates")))
    return jinja2.Environment(loader=jinja2.FileSystemLoader(shipped("templates")), bytecode_cache=cache, **_OPTIONS)


def _variables(context: object) -> Mapping[str, object]:
    if isinstance(context, Mapping):
        return context
    return context._asdict() if hasattr(context, "_asdict") else vars(context)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.j2"))


@functools.cache
def _released_names() -> list[str]:
    return (shipped("templates") / "layouts/released/names.txt").read_text(encoding="utf-8").split()


def template_names() -> list[str]:
    current = [name for name in _names_in(shipped("templates")) if not name.startswith("layouts/released/")]
    return sorted([*current, *_released_names()])


def current_name(name: str) -> str:
    """Where the template of a released name is."""
    places = [f"{folder}/{name}" for folder in ("layouts/released", "layouts/msopgen", "lib")]
    return next(filter(is_template, [*places, name.removeprefix("op_kernel/")]), name)


@functools.cache
def is_template(name: str) -> bool:
    return (shipped("templates") / name).is_file()


def read_overrides(folder: Path) -> dict[str, str]:
    """The templates in a team's folder. One that overrides nothing is a misspelling, unless another includes it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of templates")
    overrides = {}
    for name in _names_in(folder):
        try:
            overrides[name] = decode((folder / name).read_bytes())
        except (OSError, UnicodeDecodeError):
            raise problem(Position(str(folder / name)), "cannot read this template as text") from None
    known = template_names()
    for name in overrides:
        included = name.isascii() and " " not in name and any(name in text for text in overrides.values())
        if name not in known and not included:
            raise problem(Position(str(folder / name)), "opgen has no such template", suggest(name, known, "Templates"))
    return overrides


class Templates:
    def __init__(self, overrides: Mapping[str, str] | None = None, folder: Path = Path(), language: str = "en") -> None:
        """`folder` is where the overrides came from, for messages. Every template gets `say(en, zh)` in `language`."""
        self._say = sayer(language)
        self._files = {str(folder / name): name for name in overrides or {}}
        self.overridden = bool(overrides)
        self._environment = _stock()
        if overrides:
            from jinja2.sandbox import SandboxedEnvironment  # a cloned project brings its overrides along

            sources = {current_name(name): (text, str(folder / name), None) for name, text in overrides.items()}
            stock = jinja2.FileSystemLoader(shipped("templates"))
            replaced = jinja2.PrefixLoader({"": stock}, delimiter="!")  # as in {% extends "!name" %}
            loader = jinja2.ChoiceLoader([jinja2.FunctionLoader(sources.get), replaced, stock])
            self._environment = SandboxedEnvironment(loader=loader, **_OPTIONS)
        self._environment.filters["each"] = _each
        self._environment.join_path = _joined  # type: ignore[method-assign]

    def render(self, name: str, context: object = ()) -> str:
        """The fields of `context`, a dataclass or a named tuple, are the template's variables."""
        variables = {"say": self._say, **_variables(context or {})}
        try:
            text = self._environment.get_template(current_name(f"{name}.j2")).render(variables)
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
        return cpp.wrap(text) if name.endswith((".cpp", ".h")) else text
