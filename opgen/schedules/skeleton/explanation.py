"""Explains a launch of a skeleton whose tensors each have a length of their own."""

from __future__ import annotations

from dataclasses import replace

from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Part, Tile
from opgen.schedules.flat.explanation import FlatWalk, explain_flat
from opgen.schedules.flat.tiling import FlatTiling
from opgen.schedules.skeleton.tiling import moved_length


class SkeletonWalk(FlatWalk):
    def part(self, access: Access, tile: Tile) -> Part:
        left = moved_length(self.launch.plan.op, access.tensor, self.launch.case) - tile.origin[0]
        return Part(tile.origin[0], max(min(tile.size[0], left), 0))


def explain_skeleton(launch: Launch, tiling: FlatTiling, reason: str) -> Account:
    say = launch.wording("skeleton")
    longest = say("longest", elements=say.count(tiling.cut.total_length, "element"))
    return replace(explain_flat(SkeletonWalk(launch, tiling, tiling.cut)), space=longest, reasons=[reason])
