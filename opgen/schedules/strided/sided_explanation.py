"""Explains the sides of a stage that sorts, scatters or multiplies matrices. Its schedule adds the rest."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from opgen.base.signature import format_shape
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Block, Chapter, Launch, Region, Table, Wording
from opgen.schedules.strided.plan import PlannedStage
from opgen.schedules.strided.stage_explanation import explain_stage
from opgen.schedules.strided.stage_schedule import StageSchedule
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Tiling


def explain_sides(
    schedule: StageSchedule, members: Sequence[str], launch: Launch, tiling: Tiling, cut: Tiled
) -> tuple[Launch, Account]:
    """`members` are those of the schedule's own struct."""

    def told(side: PlannedStage, cut: Tiled) -> tuple[Launch, Account]:
        walked = copy.copy(cut)
        walked.order = list(range(len(cut.space.dims)))
        walked.groups, walked.parts = math.prod(map(cut.tiles_along, walked.order)), 1
        walked.cores, walked.members = min(cut.cores, walked.groups), 1  # a scatter's helpers own no tile
        own, account = explain_stage(launch, schedule.strided, side, tiling, walked)
        return own, replace(account, regions=[*account.regions, *_given(own, side, cut)])

    own, account = told(schedule.planned, cut)
    sources = {role: told(schedule.planned.sources[role], side) for role, side in cut.sources.items()}
    accounts = {role: each for role, (_, each) in sources.items()}
    return own, replace(
        account,
        sides=[Chapter(f"{role}_", (), *each) for role, each in sources.items()],
        queue_depth=max(each.queue_depth for each in (account, *accounts.values())),
        tensors=list(_tables(launch.wording(schedule.name), accounts | {"result": account})),
        figures={
            **account.figures,
            "sides": {role: dict(each.figures) for role, each in accounts.items()},
            schedule.name: dict(zip(members, cut.own, strict=True)),
        },
    )


def _given(launch: Launch, side: PlannedStage, cut: Tiled) -> Iterator[Region]:
    """A source that computes has a buffer for what it gives."""
    for name in side.stage.held if side.role and side.variants else ():
        size, views = cut.tile.tile_length * launch.dtypes[name].size, (launch.queue_view(Access(name)),)
        yield Region("givenBuf_", "work", launch.wording()("role-given"), size, views=views)


def _tables(say: Wording, sides: Mapping[str, Account]) -> Iterator[Block]:
    """One of the sides' dims, and one of all their operands. A stage's own blocks have those second and third."""
    yield say("about-sides")
    rows = [
        [say(f"side-{role}"), format_shape(each.walk.dims[::-1]), format_shape(each.walk.extents[::-1])]
        for role, each in sides.items()
    ]
    yield Table(say.head("side", "merged-dims", "a-tile"), rows, (), (1, 2))
    tables = {role: block for role, each in sides.items() if isinstance(block := each.tensors[2], Table)}
    rows = [[say(f"side-{role}"), *row] for role, table in tables.items() for row in table.rows]
    yield Table([say("side"), *tables["result"].head], rows, (3,), (1, 2, 4))
    yield from (note for each in sides.values() for note in each.tensors[3:])
