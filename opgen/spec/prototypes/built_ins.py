"""The vendor's own operators. The toolkit's manual forbids a custom operator the type of a built-in one."""

from __future__ import annotations

from pathlib import Path

_NAMES = Path(__file__).with_suffix(".txt")  # docs/reference/prototypes.md says where they come from


def clash_warning(name: str) -> str | None:
    if name not in _NAMES.read_text(encoding="ascii").split():
        return None
    return f"{name} is also the name of a built-in operator, which the toolkit's manual forbids. Consider {name}Custom"
