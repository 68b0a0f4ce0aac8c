"""What a schedule tells about one launch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.emit.routine import RoutineWriter
from opgen.schedules.explaining.blocks import Block
from opgen.schedules.explaining.launch import Launch
from opgen.schedules.explaining.line import Line
from opgen.schedules.explaining.walk import Walk
from opgen.vector.buffers import BUFFER_NUM


class Region(NamedTuple):
    """What one buffer takes of UB."""

    name: str
    role: str  # a word for the JSON
    holds: str  # the same in words
    size: int  # of one copy, in bytes
    copies: int = 1
    views: tuple[str, ...] = ()  # under which lines read and write it
    used_by: tuple[str, ...] = ()  # the calls that use it without naming it
    lasting: bool = False  # what it holds outlives a tile

    @property
    def total(self) -> int:
        return self.size * self.copies


class MatrixTile(NamedTuple):
    matrix: str  # A, B or C
    rows: int
    columns: int
    size: int  # in bytes

    def __str__(self) -> str:
        return f"{self.matrix} {self.rows} x {self.columns}"


class Memory(NamedTuple):
    """One of a cube core's, and the tiles in it."""

    name: str
    size: int  # in bytes
    tiles: Sequence[MatrixTile]
    copies: int


class Chapter(NamedTuple):
    """One stage of a kernel that has stages."""

    title: str
    why: Sequence[str]
    launch: Launch  # as the stage sees it
    account: Account | None  # None where the call gives it nothing to do


@dataclass(frozen=True)
class Account:
    """Its texts are in the launch's language. The formula's calls and the plan's buffers are not its business."""

    walk: Walk
    mode_name: str
    reasons: Sequence[str]  # why this schedule, and this mode
    tile_length: int  # of the plan's buffers, in elements
    result_length: int = 0  # of those among them that hold results
    queue_depth: int = BUFFER_NUM
    weight: int = 1  # as the tiler has it
    in_passes: bool = False  # the kernel runs the passes of the formula, not the whole of it
    tensors: Sequence[Block] = ()  # in place of the table that lines the shapes up
    space: str = ""  # what the kernel makes of the shapes
    split: Sequence[Block] = ()  # how the work is split, in place of the walk's table of cores
    before: Sequence[Line] = ()  # its engine's calls, around those of the formula
    after: Sequence[Line] = ()
    regions: Sequence[Region] = ()  # its engine's buffers, which follow those of the plan, but in a stage come first
    figures: Mapping[str, object] = field(default_factory=dict)  # the JSON's `tiling`
    chapters: Sequence[Chapter] = ()  # with these, the tiles, the calls and the buffers are theirs
    writer: RoutineWriter | None = None  # of a stage's calls, in place of the schedule's
    only_moves: bool = False  # a stage that has no formula
    sides: Sequence[Chapter] = ()  # that feed a stage's sort or scatter. Their calls and buffers come before its own
    memories: Sequence[Memory] = ()  # of a cube core
    launches_cubes: bool = False  # the block dim counts cube cores, each with its vector cores
    why_cores: str = ""  # in place of the usual sentence
    about_calls: str = ""  # likewise
