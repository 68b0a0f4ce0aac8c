"""The names under which release 0.1.0 offered its templates."""

from __future__ import annotations

import functools

from opgen.base.resources import shipped
from opgen.emit.templates import is_stock, stock_names

_FROZEN = "layouts/released/"


@functools.cache
def released_names() -> list[str]:
    return (shipped("templates") / _FROZEN / "names.txt").read_text(encoding="utf-8").split()


def current_names() -> list[str]:
    return [name for name in stock_names() if not name.startswith(_FROZEN)]


def locate(name: str) -> str:
    """Where the template of a released name is: frozen, if it has changed since, or else where it has moved to."""
    places = [_FROZEN + name, f"layouts/msopgen/{name}", f"lib/{name}", name.removeprefix("op_kernel/")]
    return next(filter(is_stock, places), name)


def needs_released_form(name: str) -> bool:
    """True for the released templates of an operator's sources and of the shared headers."""
    return name in released_names() and locate(name).startswith((_FROZEN, "lib/")) and not name.startswith("pytorch/")


def needs_current_form(name: str) -> bool:
    """True for their successors."""
    return is_stock(name) and not was_released(name) and not name.startswith("math/")


def was_released(name: str) -> bool:
    """True for a released name, and for today's name of a released template that serves both forms."""
    in_both = {locate(released) for released in released_names() if not needs_released_form(released)}
    return name in released_names() or name in in_both
