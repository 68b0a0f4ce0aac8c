"""One line of Compute."""

from __future__ import annotations

from typing import NamedTuple


class Line(NamedTuple):
    """One call. It reads and writes views: a tensor's place in its queue, such as `xLocal`, or a TBuf."""

    code: str
    purpose: str  # a word for the JSON, such as formula or widen
    subject: str  # the part of the formula, or the tensor
    caption: str  # those two in words
    api: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    after: int = 0  # the passes that must be complete before it runs
