"""Draws the tensors cut by core and tile. Of a large grid it draws both ends and a few stretches between."""

from __future__ import annotations

import math
from collections.abc import Iterator

from opgen.base.signature import format_shape
from opgen.schedules.explaining import Part, Tile, Walk, Wording
from opgen.teach.explain.drawing import WIDTH, Label, Picture, Rect, text_width

_MAX_ROWS = 64
_MAX_COLUMNS = 40  # each wide enough for its core's number
_MAX_CELLS = 512
_STRETCHES = 4
_COLOURS = 7
_LEFT, _TOP, _GAP = 130, 24, 16
_HEIGHT = 340
_LEAST_SHARE = 0.12  # of a whole tile's width, at which a short one can still be pointed at


def _shown(count: int, most: int) -> list[int | None]:
    """None stands for those that are left out."""
    if count <= most:
        return list(range(count))
    length, shown = max(min(most, 25) // (_STRETCHES + 1), 2), list[int | None]()
    for stretch in range(_STRETCHES):
        start = (count - length) * stretch // (_STRETCHES - 1)
        shown += [None, *range(start, start + length)]
    return shown[1:]


class _Grid:
    """A space has its last dim across, and the others down. Any other walk has a row for each core."""

    def __init__(self, walk: Walk, say: Wording) -> None:
        self._walk, self._say, self.is_space = walk, say, bool(walk.grid)
        columns, *self._outer = walk.grid or (max(map(walk.tiles_on, walk.cores)), len(walk.cores))
        self.rows = _shown(math.prod(self._outer), _MAX_ROWS)
        self.columns = _shown(columns, min(_MAX_COLUMNS, max(_MAX_CELLS // len(self.rows), 3 * _STRETCHES)))

    def tile(self, row: int, column: int) -> Tile | None:
        if not self.is_space:
            last = self._walk.tiles_on(row) - 1
            if column == self.columns[-1] and last not in self.columns:  # no core's tail is left out
                column = last
            return self._walk.tile(row, column) if column <= last else None
        place = [column]
        for count in self._outer:
            row, number = divmod(row, count)
            place.append(number)
        return self._walk.tile_at(place)

    def above(self, tile: Tile) -> str:
        if self.is_space:
            return f"{tile.origin[0]:,}"
        is_last = tile.number == self.columns[-1] and None in self.columns
        return self._say("last") if is_last else self._say("tile-n", n=tile.number)

    def beside(self, tile: Tile) -> str:
        if not self.is_space:
            return self._say("core-n", n=tile.core)
        text = format_shape(tile.origin[:0:-1]) if len(tile.origin) > 2 else f"{tile.origin[1]:,}"
        return text if text_width(text) < _LEFT else f"\u2026 {tile.origin[1]}"

    def inside(self, tile: Tile) -> tuple[str, ...]:
        return (self._say("core-n", n=tile.core), str(tile.core)) if self.is_space else (f"{tile.size[0]:,}",)


def draw_tiles(walk: Walk, say: Wording) -> Picture:
    grid = _Grid(walk, say)
    rows, columns = grid.rows, grid.columns
    caption = [say("picture-space" if grid.is_space else "picture-run")]
    if None in rows + columns:
        caption.append(say("picture-gaps"))
    picture = Picture(say.joined([*caption, say("picture-point")]))
    height = min((_HEIGHT - _GAP * rows.count(None)) / (len(rows) - rows.count(None)), 40)
    shares = {c: _share(walk, grid.tile(0, c)) if grid.is_space else 1 for c in columns if c is not None}
    width = (WIDTH - _LEFT - _GAP * columns.count(None)) / sum(shares.values())
    colours: dict[int, int] = {}
    y, free_x, free_y = float(_TOP), 0.0, 0.0
    for row in rows:
        if row is None:
            picture.labels.append(Label((WIDTH + _LEFT) / 2, y + _GAP / 2, "\u00b7 \u00b7 \u00b7", "middle"))
            y += _GAP
            continue
        x = float(_LEFT)
        for column in columns:
            if column is None:
                if row == 0:
                    picture.labels.append(Label(x + _GAP / 2, _TOP + height / 2, "\u2026", "middle"))
            elif tile := grid.tile(row, column):
                colour = colours.setdefault(tile.core, len(colours) % _COLOURS)
                style = f"tile c{colour} tail" if walk.is_tail(tile) else f"tile c{colour}"
                tip = "\n".join(_tip(walk, tile, say))
                picture.add(Rect(x, y, width * _share(walk, tile), height, style, tip), *grid.inside(tile))
                if row == 0 and free_x <= x <= WIDTH - text_width(grid.above(tile)):
                    picture.labels.append(Label(x + 1, _TOP - 10, grid.above(tile)))
                    free_x = x + text_width(grid.above(tile)) + 14
                if column == 0 and y >= free_y:
                    picture.labels.append(Label(_LEFT - 8, y + height / 2, grid.beside(tile), "end"))
                    free_y = y + 13
            x += _GAP if column is None else width * shares[column]
        y += height
    picture.height = y + 6
    return picture


def _share(walk: Walk, tile: Tile | None) -> float:
    return max(tile.size[0] / walk.extents[0], _LEAST_SHARE) if tile else 0


def _tip(walk: Walk, tile: Tile, say: Wording) -> Iterator[str]:
    yield say("tip-tail" if walk.is_tail(tile) else "tip-tile", core=tile.core, number=tile.number)
    if tile.member is not None:
        yield say("tip-member", member=tile.member)
    if len(walk.dims) > 1:
        ranges = [f"{at}:{at + size}" for at, size in zip(tile.origin, tile.size, strict=True)]
        yield say("tip-box", ranges=", ".join(reversed(ranges)))
    parts: dict[Part, list[str]] = {}
    for access in walk.launch.accesses:
        parts.setdefault(walk.part(access, tile), []).append(walk.launch.label(access))
    for part, names in parts.items():
        kind = "tip-nothing" if not part.length else "tip-runs" if part.runs > 1 else "tip-part"
        yield say(kind, names=say.listed(names), **part._asdict())
