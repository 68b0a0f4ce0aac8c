"""Adds what is particular to a sort to the account of its sides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Region
from opgen.schedules.sort.tiling import LEAST_SORT_SHARE, RANKING_BYTES, SORT_RUN, round_lengths
from opgen.schedules.strided.tiled import Tiled


def explain_sort(launch: Launch, account: Account, cut: Tiled, source_tile: str, results: Sequence[str]) -> Account:
    say, source, lengths = launch.wording("sort"), cut.sources["source"], round_lengths(cut)
    (side,), size, length = account.sides, cut.dtypes[source_tile].size, source.tile.tile_length
    assert side.account is not None
    merges = (source.tile.pitch // SORT_RUN - 1).bit_length() + 1 >> 1
    reasons = [*side.account.reasons, say("in-a-tile", merges=merges, kept=min(cut.tile.pitch, source.tile.pitch))]
    if len(lengths) > 1:
        counts = say.listed(f"{each:,}" for each in lengths)
        reasons.append(say("merges" if cut.own.merges else "selects", rounds=len(lengths), lengths=counts))
    given = tuple(launch.queue_view(Access(name)) for name in results)
    taken = (f"{side.title}.{launch.queue_view(Access(source_tile))}",)
    rank = Line("sorter_.Rank(values);", "sort", source_tile, say("do-rank"), "Sort32", taken, given)
    regions = [
        Region("sorter_.ranking_", "work", say("role-records"), length * (RANKING_BYTES - 4), used_by=(rank.api,)),
        Region("sorter_.best_", "result", say("role-best"), cut.tile.tile_length * size, views=given),
        Region("sorter_.places_", "table", say("role-places"), length * 4, lasting=True),
        Region("sorter_.candidates_", "work", say("role-candidates"), length * size * (len(lengths) > 1), lasting=True),
    ]
    return replace(
        account,
        walk=side.account.walk,
        reasons=reasons,
        why_cores=say("why-these-cores", least=LEAST_SORT_SHARE, cores=say.count(cut.cores, "core")),
        before=[rank, *account.before],
        regions=[*regions, *account.regions],
    )
