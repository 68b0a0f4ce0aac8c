"""The helper headers, of which a project gets only those that it includes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from opgen.emit.templates import Templates, current_name, is_template


def helper_files(
    folder: str, included: Iterable[str], templates: Templates, context: Mapping[str, Any]
) -> dict[str, str]:
    """These headers by path, with the helpers that they include in turn."""
    files, pending = {}, set(included)
    while pending:
        path = f"{folder}/{pending.pop()}"
        if path not in files:
            files[path] = text = templates.render(path, context)
            names = re.findall(r'#include "(\w+\.h)"', text)
            pending.update(name for name in names if is_template(current_name(f"{folder}/{name}.j2")))
    return files
