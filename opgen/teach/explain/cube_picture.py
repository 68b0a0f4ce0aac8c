"""Draws the tiles of a matrix product: how they fit together in each memory of a cube core, and how full that is."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.schedules.explaining import Memory, Wording
from opgen.teach.explain.drawing import WIDTH, Label, Picture, Rect

_LEFT = 130
_ROW = 22
_SIDE = 170  # of the longest side of a tile
_GAP = 6
_STYLES = {"A": "c0", "B": "c1", "C": "c2"}


def draw_cube(memories: Sequence[Memory], say: Wording) -> Picture:
    picture, (l1, *l0) = Picture(say("picture-cube")), memories
    scale = _SIDE / max(side for _, rows, columns, _ in l1.tiles for side in (rows, columns))
    sums = l0[-1].tiles
    _draw_product(picture, [*l1.tiles, *sums], _LEFT, scale, l1.name)
    _draw_product(picture, [tile for memory in l0 for tile in memory.tiles], _LEFT + 2.3 * _SIDE, scale, "L0")
    y = 40 + (l1.tiles[1][1] + sums[0][1]) * scale + _GAP
    for memory in memories:
        picture.labels.append(Label(_LEFT - 8, y + _ROW / 2, f"{memory.name} {memory.size // 1024} KiB", "end"))
        picture.add(Rect(_LEFT, y, WIDTH - _LEFT, _ROW, "free"))
        x, per_byte = float(_LEFT), (WIDTH - _LEFT) / memory.size
        for name, rows, columns, size in memory.tiles:
            for copy in range(memory.copies):
                tip = f"{name} {rows} x {columns}"
                picture.add(Rect(x, y, size * per_byte, _ROW, _STYLES[name] + " spare" * copy, tip), tip, name)
                x += size * per_byte
        y += _ROW + 4
    picture.height = y
    return picture


def _draw_product(
    picture: Picture, tiles: Sequence[tuple[str, int, int, int]], left: float, scale: float, title: str
) -> None:
    """A stands to the left of C and B above it, so that each sum lies where its row and its column meet."""
    depth = tiles[0][2] * scale + _GAP
    corners = {"A": (left, 24 + depth), "B": (left + depth, 24.0), "C": (left + depth, 24 + depth)}
    picture.labels.append(Label(left, 10, title, "strong"))
    for name, rows, columns, _ in tiles:
        text = f"{name} {rows} x {columns}"
        style = _STYLES[name] + " spare" * (name == "C" and title != "L0")
        picture.add(Rect(*corners[name], columns * scale, rows * scale, style, text), text, name)
