"""Places UB buffers so that the two sources of a call lie in different groups of banks.

A repeat reads 8 of the 16 groups, so two tiles that both start on 512 bytes collide, and the call takes twice as long.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from opgen.vector.buffers import Buffer
from opgen.vector.routine import Routine
from opgen.vector.steps import MASK, Tile, calls
from opgen.vector.variants import Variant

STAGGER_BYTES = 256  # half of the groups
_PAIRED = ("Add", "Sub", "Mul", "Max", "Min", "Compare", "Select")  # Div is slow enough to hide a collision


def staggered(buffers: Sequence[Buffer], variant: Variant) -> list[Buffer]:
    """The TBuf that is most often one of two sources goes first, with a gap after it. Masks, of odd sizes, go last.

    The queues then lie between it and the other TBufs, as a write collides with a read only in the same 64 KiB.
    """
    steps = calls(variant.routine.steps) if variant.routine else ()
    pairs = [call.sources for call in steps if call.api in _PAIRED and not call.takes_tile]

    def collisions(buffer: Buffer) -> int:
        sides = ({_holds(buffer, tile, variant) for tile in pair if tile.type != MASK} for pair in pairs)
        return sum(len(each) == 2 for each in sides)

    busiest = max(
        (each for each in buffers if each.role in ("work", "wide", "kept") and not each.on_results),
        key=collisions,
        default=None,
    )
    first = [busiest._replace(gap=STAGGER_BYTES)] if busiest and collisions(busiest) else []
    rest = [buffer for buffer in buffers if not (first and buffer is busiest)]
    return first + sorted(rest, key=lambda buffer: buffer.role == "mask")


def one_side(routine: Routine, holder: Callable[[Tile], Hashable], movable: Sequence[Hashable]) -> set[Hashable]:
    """The buffers to set apart, so that few calls have both sources on one side. Ties go by order."""
    paired = (call for call in calls(routine.steps) if call.api in _PAIRED and not call.takes_tile)
    pairs = [{holder(tile) for tile in call.sources if tile.type != MASK} for call in paired if not call.dst.reduced]

    def parted(side: set[Hashable]) -> int:
        return sum(len(pair) == 2 and len(pair & side) == 1 for pair in pairs)

    side: set[Hashable] = set()
    while parted(best := max((side ^ {each} for each in movable), key=parted, default=side)) > parted(side):
        side = best
    return side


def _holds(buffer: Buffer, tile: Tile, variant: Variant) -> bool:
    if tile.role == "kept":
        return (buffer.role, buffer.access) == ("kept", tile.access)
    if tile.role in ("input", "output"):
        return buffer.role == "wide" and variant.wide_buffers.get(tile.access) == buffer.access
    return (buffer.role, buffer.number) == tile.buffer
