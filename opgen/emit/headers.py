"""The helper headers, of which a project gets only those that it includes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from opgen.emit.templates import Templates, template_names


def helper_files(
    folder: str, included: Iterable[str], templates: Templates, context: Mapping[str, Any]
) -> dict[str, str]:
    """These headers by path, with the helpers that they include in turn."""
    known, files, pending = set(template_names()), {}, set(included)
    while pending:
        path = f"{folder}/{pending.pop()}"
        if path not in files:
            files[path] = text = templates.render(path, context)
            pending.update(name for name in re.findall(r'#include "(\w+\.h)"', text) if f"{folder}/{name}.j2" in known)
    return files
