"""What a spec can say about a tensor's shape."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Same:
    source: str


@dataclass(frozen=True)
class Broadcast:
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Dims:
    """A fixed rank. Each dim is a size, -1 for any size, or a name that stands for one size across the inputs."""

    dims: tuple[int | str, ...]


Rule = Same | Broadcast | Dims
