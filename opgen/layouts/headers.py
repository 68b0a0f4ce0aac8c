"""The shared headers, of which a project gets only those that it includes."""

from __future__ import annotations

import re
from collections.abc import Iterable

from opgen.emit.templates import Templates


def shared_headers(
    templates: Templates, folder: str, included: Iterable[str], variables: object = None
) -> dict[str, str]:
    """By name: these headers of a folder of templates, and those of it that they include in turn."""
    texts, pending = {}, set(included)
    while pending:
        header = pending.pop()
        if header not in texts and templates.has(f"{folder}/{header}"):
            texts[header] = templates.render(f"{folder}/{header}", variables)
            pending.update(re.findall(r'#include "(\w+\.h)"', texts[header]))
    return texts
