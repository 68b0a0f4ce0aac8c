"""Adds what is particular to a scan to the account of its stage."""

from __future__ import annotations

from dataclasses import replace

from opgen.schedules.explaining import Account, Launch, Region
from opgen.schedules.strided.space import SCAN_CHUNK
from opgen.schedules.strided.tiled import Tiled


def explain_scan(
    launch: Launch, account: Account, cut: Tiled, scans: int, total_bytes: int, table_bytes: int
) -> Account:
    say, along_rows, tile = launch.wording("scan"), cut.space.dims[0].reduced, cut.tile
    if along_rows:
        reasons = [say("along-rows", chunk=SCAN_CHUNK)]
    else:
        reasons = [say("down", rows=cut.extents[2], steps=say.count((cut.extents[2] - 1).bit_length(), "step"))]
    reasons += [say("carried", parts=cut.parts)] * (cut.parts > cut.members)
    reasons += [say("shared", members=cut.members, passes=cut.passes)] * (cut.members > 1)
    regions = [
        Region("scanner_.totals_", "total", say("role-totals"), scans * total_bytes * tile.result_length, lasting=True),
        Region(
            "scanner_.rows_", "table", say("role-tables"), table_bytes * tile.tile_length * along_rows, lasting=True
        ),
    ]
    return replace(account, reasons=[*account.reasons, *reasons], regions=[*account.regions, *regions])
