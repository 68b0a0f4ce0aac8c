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
    element_bytes: int = 4  # of its widest operand
    on_results: bool = False
    after: int = 0  # the passes that must be complete before it runs
    folds_in: int | None = None  # the pass of a reduction
    integers: bool = False


class Work(NamedTuple):
    """The basic calls that a line makes, and the cycles that their elements take."""

    calls: int
    cycles: float
