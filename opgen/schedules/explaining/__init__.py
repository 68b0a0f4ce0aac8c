"""What a schedule explains a launch with. It is given a `Launch`, and gives an `Account`."""

from opgen.schedules.explaining.account import Account, Chapter, MatrixTile, Memory, Region
from opgen.schedules.explaining.blocks import Block, Figure, Table, abridged
from opgen.schedules.explaining.launch import Launch
from opgen.schedules.explaining.line import Line
from opgen.schedules.explaining.walk import Part, Tile, Walk
from opgen.schedules.explaining.wording import Wording, span

__all__ = [
    "Account",
    "Block",
    "Chapter",
    "Figure",
    "Launch",
    "Line",
    "MatrixTile",
    "Memory",
    "Part",
    "Region",
    "Table",
    "Tile",
    "Walk",
    "Wording",
    "abridged",
    "span",
]
