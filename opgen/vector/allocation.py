"""Gives each intermediate tile a UB buffer, reusing every buffer after its last use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opgen.ir.formula.access import Access
from opgen.vector.maths import MATH_FUNCTIONS
from opgen.vector.steps import (
    MASK,
    REDUCE,
    Barrier,
    Branch,
    Call,
    Step,
    Tile,
    calls,
    rewrite,
    with_tiles,
)


@dataclass
class _Buffer:
    tile: Tile
    busy_until: int  # the last call that uses what it holds
    due: int  # for an output, the call that starts to compute its final value


def overwrites_safely(call: Call) -> bool:
    """Whether the destination may be a source that the call reads for the last time."""
    if call.api in MATH_FUNCTIONS:
        return MATH_FUNCTIONS[call.api].in_place
    return all(source.type == call.dst.type for source in call.sources if source.type != MASK)


def allocate(steps: tuple[Step, ...], results: Mapping[str, Tile]) -> tuple[Step, ...]:
    """Besides work buffers it uses an output before its value is due, and an input after its last use."""
    sequence = list(calls(steps))
    end = len(sequence)
    first: dict[Tile, int] = {}
    last: dict[Tile, int] = {}
    for index, call in enumerate(sequence):
        for tile in (call.dst, *call.sources, *call.scratch):
            first.setdefault(tile, index)
            last[tile] = index
    placed = {tile: tile._replace(role="output", key=Access(name)) for name, tile in results.items()}
    buffers = [_Buffer(placed[tile], -1, first[tile]) for tile in results.values()]
    buffers += [_Buffer(tile, last[tile], end) for tile in first if tile.role == "input"]
    buffers += [_Buffer(tile, end, end) for tile in first if tile.role == "work"]  # these last from tile to tile
    placed |= {tile: tile for tile in first if tile.role != "value"}

    def fits(buffer: _Buffer, tile: Tile, index: int) -> bool:
        if buffer.tile.type != tile.type and (buffer.tile.role not in ("work", "result") or tile.type == MASK):
            return False
        if buffer.tile.reduced != tile.reduced and tile.type != MASK:
            return False
        call = sequence[index]
        handed_over = tile == call.dst and overwrites_safely(call)
        if buffer.busy_until > index or (buffer.busy_until == index and not handed_over):
            return False
        if last[tile] != buffer.due:
            return last[tile] < buffer.due
        final = sequence[buffer.due]
        return tile in final.sources and overwrites_safely(final)

    for index, call in enumerate(sequence):
        for tile in (call.dst, *call.scratch):
            if tile in placed:
                continue
            # Inputs come last, so that a name keeps its meaning unless that would cost a buffer.
            free = [buffer for buffer in buffers if fits(buffer, tile, index)]
            buffer = min(
                free,
                key=lambda b: (b.tile.role == "input", b.busy_until < index, b.tile.role != "output"),
                default=None,
            )
            if buffer is None:
                role = "mask" if tile.type == MASK else "result" if tile.reduced else "work"
                buffer = _Buffer(tile._replace(role=role, key=sum(b.tile.role == role for b in buffers)), -1, end)
                buffers.append(buffer)
            buffer.busy_until = last[tile]
            placed[tile] = buffer.tile._replace(type=tile.type, reduced=tile.reduced)
    return rewrite(steps, lambda call: with_tiles(call, placed.__getitem__))


def find_shared(steps: tuple[Step, ...], inputs: Sequence[Access], outputs: Sequence[Access]) -> dict[Access, Access]:
    """Maps outputs to inputs that are dead before the output is first written, so both can be one buffer."""
    sequence = list(calls(steps))
    shared: dict[Access, Access] = {}
    for output in outputs:
        start = next(i for i, c in enumerate(sequence) if ("output", output) in [t.buffer for t in (c.dst, *c.scratch)])
        call = sequence[start]
        live = {tile.buffer for c in sequence[start:] for tile in (c.dst, *c.scratch)}
        live |= {tile.buffer for c in sequence[start + 1 :] for tile in c.sources}
        if call.dst.buffer != ("output", output) or not overwrites_safely(call):
            live |= {tile.buffer for tile in call.sources}
        for source in inputs:
            if ("input", source) not in live and source not in shared.values():
                shared[output] = source
                break
    return shared


def add_barriers(steps: tuple[Step, ...], shared: Mapping[Access, Access]) -> tuple[Step, ...]:
    """Puts a barrier before each call that depends on one that may still be running."""
    return _add_barriers(steps, shared, set(), set())


def _add_barriers(
    steps: tuple[Step, ...], shared: Mapping[Access, Access], read: set[object], written: set[object]
) -> tuple[Step, ...]:
    def buffers(*tiles: Tile) -> set[object]:
        return {("input", shared[t.access]) if t.role == "output" and t.key in shared else t.buffer for t in tiles}

    result: list[Step] = []
    for step in steps:
        if isinstance(step, Branch):
            other_read, other_written = set(read), set(written)
            then = _add_barriers(step.then, shared, read, written)
            result.append(Branch(step.flag, then, _add_barriers(step.otherwise, shared, other_read, other_written)))
            read |= other_read
            written |= other_written
        elif isinstance(step, Call):
            reads, writes = buffers(*step.sources), buffers(step.dst, *step.scratch)
            if written & (reads | writes) or read & writes:
                result.append(Barrier())
                read.clear()
                written.clear()
            result.append(step)
            if step.takes_tile and step.api != REDUCE:
                read.clear()
                written.clear()
            elif step.api != REDUCE:  # which ends with a barrier too, or does nothing outside its pass
                read |= reads
                written |= writes
        else:
            result.append(step)
    return tuple(result)
