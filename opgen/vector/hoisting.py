"""A group of several tiles runs one routine on each, in each pass. This spares it the calls that need not repeat."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from opgen.vector.steps import FLOAT, INT, REDUCE, Branch, Call, Gate, Scalar, Step, Tile, calls, renamed

# The types of two flags. Their constant is a number of passes: those just completed, or those up to the fold's own.
STARTS, IN_PASS = "starts", "in pass"


def with_pass_tests(steps: tuple[Step, ...], results: Collection[Tile]) -> tuple[Step, ...]:
    """What is made of complete totals is computed once and kept. What only feeds a fold is left to that fold's pass."""
    for number in range(sum(isinstance(step, Gate) for step in steps)):
        at = steps.index(Gate(number)) + 1
        if any(not call.dst.reduced or call.api == REDUCE for call in calls(steps[at:])):  # another pass follows
            steps = (*_with_folds_guarded(steps, at, number, results), *_with_results_kept(steps, at, results))
    return steps


def _with_folds_guarded(steps: tuple[Step, ...], end: int, number: int, results: Collection[Tile]) -> list[Step]:
    """The steps before `end`."""
    guarded: list[Step] = []
    for step in steps[:end]:
        block: list[Call] = []
        if isinstance(step, Call) and step.api == REDUCE and step.args[1] == Scalar("pass", number):
            while guarded and isinstance(last := guarded[-1], Call) and _feeds(last, [*block, step], steps, results):
                block.insert(0, last)
                guarded.pop()
        guarded.append(Branch(Scalar(IN_PASS, number + 1), (*block, step), ()) if block else step)
    return guarded


def _feeds(call: Call, block: Sequence[Call], steps: tuple[Step, ...], results: Collection[Tile]) -> bool:
    """Whether nothing but the block needs it."""
    written = {call.dst, *call.scratch}
    users = (other for other in calls(steps) if other is not call and written & {other.dst, *other.sources})
    return call.dst.role == "value" and written.isdisjoint(results) and all(user in block for user in users)


def _with_results_kept(steps: tuple[Step, ...], start: int, results: Collection[Tile]) -> tuple[Step, ...]:
    """The steps from `start`, which follows a gate."""
    excluded = {call.dst for call in calls(steps) if call.is_copy and call.dst in results}
    while once := list(_on_complete_totals(steps, start, excluded)):
        rest = tuple(step for step in steps[start:] if step not in once)
        read = {*results, *(source for call in calls(rest) for source in call.sources)}
        kept = [tile for call in once for tile in (call.dst, *call.scratch) if tile in read]
        if unfit := [tile for tile in kept if tile.type not in (FLOAT, INT) or not tile.reduced]:
            excluded.update(unfit)
            continue
        first = len({call.dst.key for call in calls(steps) if call.dst.role == "total"})
        totals = {tile: tile._replace(role="total", key=number) for number, tile in enumerate(kept, first)}
        flag = Scalar(STARTS, sum(isinstance(step, Gate) for step in steps[:start]))
        copies = (Call("Muls", tile, (totals[tile], Scalar(tile.type, 1))) for tile in kept if tile in results)
        return (*renamed((Branch(flag, tuple(once), ()), *rest), totals), *copies)
    return steps[start:]


def _on_complete_totals(steps: tuple[Step, ...], start: int, excluded: Collection[Tile]) -> Iterator[Call]:
    """The calls up to the next gate that give the same for every tile of a group."""
    writes = Counter(call.dst for call in calls(steps))
    settled = {call.dst for call in calls(steps[:start]) if call.dst.role == "total"}
    for step in itertools.takewhile(lambda step: not isinstance(step, Gate), steps[start:]):
        if not isinstance(step, Call) or step.takes_tile or not step.dst.reduced or step.dst.role != "value":
            continue
        is_same = all(source in settled or source.role == "kept" for source in step.sources)
        if is_same and writes[step.dst] == 1 and not any(tile in excluded for tile in (step.dst, *step.scratch)):
            settled.update((step.dst, *step.scratch))
            yield step
