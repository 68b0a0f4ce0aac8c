"""Adds what is particular to a scatter to the account of its sides."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Region
from opgen.schedules.scatter.tiling import own_bytes
from opgen.schedules.strided.tiled import Tiled


def explain_scatter(launch: Launch, account: Account, cut: Tiled, tiles: Mapping[str, str], method: str) -> Account:
    """`tiles` has the name of the tile that each side gives or takes."""
    say, (axis, by_rows), indices = launch.wording("scatter"), cut.own, cut.sources["indices"]
    chunks, ranges = indices.tiles_along(cut.own.chunk_axis), cut.tiles_along(axis)
    reasons = [
        *account.reasons,
        say("owners", chunks=say.count(chunks, "chunk")),
        say("by-rows" if by_rows else "by-elements"),
    ]
    reasons += [say("ranges", ranges=ranges)] * (ranges > 1)
    members = cut.sources["target"].members
    reasons += [say("helpers", members=members)] * (members > 1)
    views = {role: f"{role}_.{launch.queue_view(Access(name))}" for role, name in tiles.items()}
    result = launch.queue_view(Access(tiles["result"]))
    find, apply = "scatterer_.FindHits(indices_.Compute());", f"scatterer_.{method}(values, updates_.Compute());"
    lines = [
        Line(find, "scatter", tiles["indices"], say("do-find"), "GatherMask", (views["indices"],), ("hits",)),
        Line(
            apply,
            "scatter",
            tiles["updates"],
            say("do-apply"),
            method,
            ("hits", views["updates"], views["target"]),
            (result,),
        ),
    ]
    hits = Region("scatterer_.finder_", "work", say("role-hits"), own_bytes(indices.tile.tile_length), lasting=True)
    return replace(
        account,
        reasons=reasons,
        why_cores=say("why-these-cores", cores=say.count(cut.cores, "core")),
        before=[*lines, *account.before],
        regions=[hits, *account.regions],
    )
