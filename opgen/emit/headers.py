"""The host's helper headers, of which a project gets only those that it includes."""

from __future__ import annotations

import re
from collections.abc import Iterable

from opgen.emit.templates import Templates, template_names


def helper_files(included: Iterable[str], templates: Templates) -> dict[str, str]:
    """These headers by path, with the helpers that they include in turn."""
    known, files, pending = set(template_names()), {}, set(included)
    while pending:
        path = f"op_host/{pending.pop()}"
        if path not in files:
            files[path] = text = templates.render(path, {})
            pending.update(name for name in re.findall(r'#include "(\w+\.h)"', text) if f"op_host/{name}.j2" in known)
    return files
