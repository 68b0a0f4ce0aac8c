"""Chooses a language, and gives texts in it.

Every text is written once, with its languages side by side. A catalogue is a YAML file under `templates/` in which
each text is `{en: ..., zh: ...}`. A Jinja template writes `say(en, zh)` instead.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import yaml

from opgen.base.errors import InputError
from opgen.base.resources import shipped

LANGUAGES = ("en", "zh")
VARIABLE = "OPGEN_LANG"

_spoken: ContextVar[str | None] = ContextVar("language", default=None)


def choose_language(given: str | None = None, default: str = "en") -> str:
    """The language given, else that of `speaking`, else that of the environment. `zh_CN.UTF-8` is read as `zh`."""
    for source, name in (("the language", given or _spoken.get()), (VARIABLE, os.environ.get(VARIABLE))):
        if name:
            language = re.split("[-_.]", name.strip().lower())[0]
            if language not in LANGUAGES:
                raise InputError(f"{source} cannot be '{name}'", "Choose en (English) or zh (Simplified Chinese)")
            return language
    return default


@contextlib.contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Sets the language for code that takes no argument for it."""
    token = _spoken.set(language)
    try:
        yield
    finally:
        _spoken.reset(token)


@functools.cache
def catalogue(name: str) -> dict[str, Any]:
    """The file `templates/<name>.yaml`, with every scalar a string."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return dict(yaml.load((shipped("templates") / f"{name}.yaml").read_text(encoding="utf-8"), loader))


class Texts:
    """One catalogue in one language: `Texts("texts/course", "zh")("passed", number=1)`."""

    def __init__(self, name: str, language: str) -> None:
        self._entries = catalogue(name)
        self.language = language

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def __call__(self, key: str, /, **values: object) -> str:
        """With values, the text is a format string. Without, its braces are plain."""
        text: str = self._entries[key][self.language].rstrip("\n")
        return text.format(**values) if values else text


def sayer(language: str) -> Callable[[str, str], str]:
    """The `say` of a Jinja template, which keeps its short texts in place."""
    return lambda en, zh: {"en": en, "zh": zh}[language]
