"""The buffers that each core takes from UB, in the order of the kernel's InitBuffer calls, and when each is in use."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.base.division import round_up
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Region
from opgen.schedules.limits import BLOCK_BYTES
from opgen.vector.buffers import Buffer

Spans = list[tuple[int, int]]


def regions_of(launch: Launch, account: Account) -> list[Region]:
    planned = [_region(launch, account, buffer) for buffer in launch.buffers]
    ordered = (*account.regions, *planned) if account.writer else (*planned, *account.regions)
    regions = (region for region in ordered if region.size)
    return [region._replace(size=round_up(region.size, BLOCK_BYTES)) for region in regions]


def _region(launch: Launch, account: Account, buffer: Buffer) -> Region:
    say, names = launch.wording(), launch.names
    if buffer.is_queue:
        accesses = (each for name in buffer.tensors for each in (Access(name), *launch.plan.stage.accesses(name)))
        held, views = buffer.tensors, tuple(dict.fromkeys(map(launch.queue_view, accesses)))
    else:
        owners = launch.variant.wide_buffers.items()
        widened = [own for own, owner in owners if owner == buffer.access] or filter(None, [buffer.access])
        held, views = tuple(map(launch.label, widened)), (names.view(buffer),)
    copies = account.queue_depth if buffer.is_queue else 1
    holds = say(f"role-{buffer.role}", names=say.listed(held))
    size = (account.result_length if buffer.on_results else account.tile_length) * buffer.bits(launch.dtypes) // 8
    return Region(
        names.buffer(buffer),
        buffer.role,
        holds,
        size + buffer.gap,
        copies,
        views,
        lasting=buffer.role in ("total", "kept"),
    )


def lifetimes(region: Region, program: Sequence[Line]) -> Spans:
    """The first and the last step of each value that a buffer holds. CopyIn is step 0, and CopyOut the last."""
    end = len(program) + 1
    if region.lasting:
        return [(0, end)]
    spans = [(step, step) for step, line in enumerate(program, 1) if line.api in region.used_by]
    for view in region.views:
        filled = any(line.purpose == "fill" and view in line.writes for line in program)
        own = [(0, 0)] if region.role == "input" and not filled else []
        for step, line in enumerate(program, 1):
            if view in line.reads and own:
                own[-1] = (own[-1][0], step)
            elif view in line.writes:
                own.append((step, step))
        spans += [*own[:-1], (own[-1][0], end)] if own and region.role == "output" else own
    if len(region.views) > 1 and spans:  # tensors or pieces side by side in one queue
        return [(min(first for first, _ in spans), max(last for _, last in spans))]
    return spans
