"""Finds the views that no offset and strides can express, so that a value must go through the workspace.

A reshape that merges dims of a strided tensor leaves an axis with several strides. The stage's space then keeps those
dims apart, which works until something cuts that axis in another place.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from opgen.ir.shapes.patterns import StaticShape, regrouping
from opgen.stages.access import Path, Step, Steps

_CUTS = ("slice", "window", "piece", "part", "crop", "take", "take_along")  # they need one stride for each axis


class Nesting(NamedTuple):
    state: str = "dense"  # dense, strided, merged or regrouped
    step: Step | None = None  # that last merged or regrouped
    culprit: int | None = None  # the node to store, where a step cannot follow those before it

    @property
    def key(self) -> Hashable:
        return self.step and (self.step, self.step.before[:1])


def node_to_store(paths: Iterable[Path], reduced: Steps | None) -> int | None:
    """None if these operands of one stage line up. `reduced` leads from the operand of its reductions to its space."""
    found = [_nesting(path) for path in paths]
    for nesting in (nesting for nesting in found if nesting.culprit is not None):
        return nesting.culprit
    nested = [nesting for nesting in found if nesting.step]
    for nesting in nested:
        assert nesting.step is not None
        others = [other for other in found if other.state != "dense" and other.key != nesting.key]
        if nesting.state == "merged":
            clashes = any(other.step for other in others)
        else:
            clashes = bool(others) or (reduced is not None and nesting.step not in reduced)
        if clashes:
            return nesting.step.cause
    return None


def node_in_the_way(paths: Iterable[Path]) -> int | None:
    """The same for a stage that goes along an axis, and so needs one stride for each. None if they have that."""
    for nesting in map(_nesting, paths):
        if nesting.culprit is not None or nesting.step:
            return nesting.step.cause if nesting.step else nesting.culprit
    return None


def _nesting(path: Path) -> Nesting:
    nesting, indexed = Nesting(), None
    for step in path.steps:
        if step.method == "spread":  # from here on it is cut as the reductions are
            return nesting._replace(state="dense") if nesting.state == "strided" else nesting
        if step.index:
            own = _nesting(step.index)
            if indexed is not None or not path.tensor:
                return Nesting(culprit=path.node if indexed is None else indexed)
            if own.culprit is not None or own.step:
                return Nesting(culprit=own.step.cause if own.step else own.culprit)
            indexed = step.cause
        nesting = _after(nesting, step)
        if nesting.culprit is not None:
            break
    return nesting


def _after(nesting: Nesting, step: Step) -> Nesting:
    state = nesting.state
    if step.method == "reshape":
        assert isinstance(step.key, StaticShape)
        if state == "dense" or step.keeps_axes:
            return nesting
        kind = regrouping(step.before[0], step.key)
        if (state, kind) == ("strided", "split"):
            return nesting
        return Nesting("merged" if kind == "merge" and state != "regrouped" else "regrouped", step)
    if nesting.step and (state == "regrouped" or step.method in _CUTS):
        return Nesting(culprit=nesting.step.cause)
    if step.method in ("repeat", "tile"):
        return Nesting("merged", step)
    return nesting if nesting.step else Nesting("strided")
