"""Lets a branch that leaves a value as it is do nothing, so that an absent tensor costs no call."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from opgen.vector.allocation import overwrites_safely
from opgen.vector.steps import Branch, Call, Step, Tile, calls, renamed


def without_copies(steps: tuple[Step, ...], results: Mapping[str, Tile]) -> tuple[Step, ...]:
    """Gives the two ends of each such copy one tile, where the other branches are done with the value in time."""
    for copy in _copies(steps):
        source, rest = copy.sources[0], _without(steps, copy)
        if _is_free(source, copy.dst, rest, results.values()):
            names = {source: copy.dst} if source.role == "value" else {copy.dst: source}
            return without_copies(renamed(rest, names), results)
    return steps


def _copies(steps: tuple[Step, ...]) -> Iterator[Call]:
    """Those that are all of one side of a branch."""
    for branch in (step for step in steps if isinstance(step, Branch)):
        for side in (branch.then, branch.otherwise):
            match side:
                case (Call() as call,) if call.is_copy and call.dst.role == "value" and not call.takes_tile:
                    yield call
                case _:
                    yield from _copies(side)


def _is_free(source: Tile, chosen: Tile, steps: tuple[Step, ...], results: Collection[Tile]) -> bool:
    """Whether nothing reads `source` once `chosen` has been written."""
    if source in results or not (source.role == "value" or (source.role == "input" and chosen not in results)):
        return False
    sequence = list(calls(steps))
    first = next((at for at, call in enumerate(sequence) if call.dst == chosen), None)
    if first is None or any(source in call.sources for call in sequence[first + 1 :]):
        return False
    return source not in sequence[first].sources or overwrites_safely(sequence[first])


def _without(steps: tuple[Step, ...], copy: Call) -> tuple[Step, ...]:
    return tuple(
        replace(step, then=_without(step.then, copy), otherwise=_without(step.otherwise, copy))
        if isinstance(step, Branch)
        else step
        for step in steps
        if step is not copy
    )
