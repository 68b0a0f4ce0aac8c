"""Finds the inputs that a stage's calls can take as one value for each row, without a tile to spread them over."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.ir.formula.access import Access
from opgen.vector.routine import Routine
from opgen.vector.steps import Call, Tile, calls

_COMMUTING = ("Add", "Mul", "Max", "Min")


def taken_by_strides(candidates: Sequence[str], routines: Sequence[Routine]) -> list[str]:
    """Those that are only ever the second operand of arithmetic on a whole tile, or may trade places with it."""
    every, chosen = [call for routine in routines for call in calls(routine.steps)], list[str]()
    for name in candidates:
        users = [call for call in every if name in _inputs(call)]
        if users and all(_can_take(call, name) and not set(chosen) & set(_inputs(call)) for call in users):
            chosen.append(name)
    return chosen


def _inputs(call: Call) -> list[str]:
    """By operand: its tensor, or nothing."""
    return [arg.key.tensor if isinstance(arg, Tile) and isinstance(arg.key, Access) else "" for arg in call.args]


def _can_take(call: Call, name: str) -> bool:
    if call.api not in (*_COMMUTING, "Sub", "Div") or call.takes_tile or len(set(call.sources)) != 2:
        return False
    return call.api in _COMMUTING or _inputs(call)[1] == name
