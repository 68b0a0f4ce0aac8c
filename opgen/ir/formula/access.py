"""How the dims of a stage map to a tensor in GM."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.signature import Attr


class Splitting(NamedTuple):
    """How an input is split into equal pieces."""

    pieces: int
    axis: tuple[int] | Attr


class Access(NamedTuple):
    """A whole tensor, or one of its pieces. Each access fills a tile of its own."""

    tensor: str
    split: Splitting | None = None
    piece: int = 0
