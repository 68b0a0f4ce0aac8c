"""Draws the tiles of a matrix product: how those in L1 are cut into those in L0, and how full each memory is.

A stands to the left of C and B above it, so that each sum lies where its row and its column meet.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from opgen.schedules.explaining import MatrixTile, Memory, Wording
from opgen.teach.explain.drawing import WIDTH, Label, Picture, Rect

_LEFT = 130
_ROW = 22
_SIDE = 240  # of the longest side of a tile
_GAP = 8
_STYLES = {"A": "c0", "B": "c1", "C": "c2"}
_TEXT_SIDE = 24  # in characters: the depth of A, and the width of B and C


def _name(memory: Memory, tile: MatrixTile) -> str:
    return f"{memory.name}: {tile}"


def _tiles(memories: Sequence[Memory]) -> tuple[list[MatrixTile], list[str]]:
    """Those of A and B in L1, of A and B in L0, and of C, and their names."""
    placed = [(memory, tile) for memory in memories for tile in memory.tiles]
    return [tile for _, tile in placed], [_name(*each) for each in placed]


def cube_as_text(memories: Sequence[Memory], say: Wording) -> Iterator[str]:
    (a1, _, a2, _, _), (in_a1, in_b1, in_a2, in_b2, in_c) = _tiles(memories)
    steps = a1.columns // a2.columns
    step = max(_TEXT_SIDE // steps - 1, 1)
    a_row = "|" + "|".join(["#" * step, *[" " * step] * (steps - 1)]) + "|"
    a_edge, edge, margin = "+".join(["", *["-" * step] * steps, ""]), f"+{'-' * _TEXT_SIDE}+", " " * (len(a_row) + 2)
    yield margin + in_b1
    yield margin + edge
    yield f"{margin}|{'#' * _TEXT_SIDE}| <- {in_b2}"
    yield from [f"{margin}|{'- ' * (_TEXT_SIDE // 2)}|"] * (steps - 1)
    yield in_a1.ljust(len(margin)) + edge
    yield f"{a_edge}  {edge}"
    yield from (f"{a_row}  |{text.center(_TEXT_SIDE)}|" for text in ("", in_c, ""))
    yield f"{a_edge}  {edge}"
    yield f" ^ {in_a2}"
    yield ""
    yield say("picture-cube-text")


def draw_cube(memories: Sequence[Memory], say: Wording) -> Picture:
    picture = Picture(say("picture-cube"))
    y = _draw_product(picture, memories) + 2 * _ROW
    for memory in memories:
        picture.labels.append(Label(_LEFT - 8, y + _ROW / 2, f"{memory.name} {memory.size // 1024} KiB", "end"))
        picture.add(Rect(_LEFT, y, WIDTH - _LEFT, _ROW, "free"))
        x, per_byte = float(_LEFT), (WIDTH - _LEFT) / memory.size
        for tile in memory.tiles:
            for copy in range(memory.copies):
                style, tip = _STYLES[tile.matrix] + " spare" * copy, f"{_name(memory, tile)}\n{tile.size:,} B"
                picture.add(Rect(x, y, tile.size * per_byte, _ROW, style, tip), str(tile), tile.matrix)
                x += tile.size * per_byte
        y += _ROW + 4
    picture.height = y
    return picture


def _draw_product(picture: Picture, memories: Sequence[Memory]) -> float:
    """Gives where it ends."""
    (a1, _, a2, _, c), (in_a1, in_b1, in_a2, in_b2, in_c) = _tiles(memories)
    scale = _SIDE / max(a1.columns, c.rows, c.columns)
    height, width, step = (max(side * scale, _ROW) for side in (c.rows, c.columns, a2.columns))
    steps = a1.columns // a2.columns
    x, y = _LEFT + steps * step + _GAP, _ROW + steps * step + _GAP  # the corner of C
    for number in range(steps):
        pale, at = " spare" * (number > 0), number * step
        picture.add(Rect(_LEFT + at, y, step, height, _STYLES["A"] + pale, in_a1 if number else in_a2))
        picture.add(Rect(x, _ROW + at, width, step, _STYLES["B"] + pale, in_b1 if number else in_b2))
    picture.add(Rect(x, y, width, height, _STYLES["C"], in_c))
    picture.labels += [
        Label(x, _ROW / 2, in_b1, "strong"),
        Label(x + width + _GAP, _ROW + step / 2, in_b2),
        Label(x - _GAP, y - _ROW / 2, in_a1, "strong end"),
        Label(_LEFT, y + height + _ROW / 2, in_a2),
        Label(x + width + _GAP, y + height / 2, in_c, "strong"),
    ]
    return y + height
