"""The shared headers, of which a project gets only those that it includes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from opgen.layouts.layout import File, Role


def shared_headers(library: str, included: Iterable[str], render: Callable[[str], str | None]) -> Iterator[File]:
    """These headers of HOST_LIB or KERNEL_LIB, and those that they include. `render` gives None for a foreign one."""
    seen, pending = set(), set(included)
    while pending:
        seen.add(header := pending.pop())
        if (text := render(header)) is not None:
            yield File(Role(library + header), text)
            pending |= set(re.findall(r'#include "(\w+\.h)"', text)) - seen
