"""What the spec alone says of a shape. Two that are equal here are equal in every call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.ir.shapes.rules import Arithmetic, Broadcast, Dim, Dims, Operand, Reduce, Rule, Same, Split


class Unknown(NamedTuple):
    """A size that only a call tells: one dim of a rule's result."""

    rule: Operand
    axis: int  # counted from the end, so negative


class Run(NamedTuple):
    """Any number of dims: those of a rule's result, but for the last few."""

    rule: Operand
    but_last: int = 0


LEADING = Run(Dims((), leading=True))  # what `...` stands for

Size = Dim | Unknown


class SymbolicShape(NamedTuple):
    run: Run | None  # what comes before `dims`. Without one, the rank is known
    dims: tuple[Size, ...] = ()

    @property
    def is_scalar(self) -> bool:
        return self.run is None and all(dim == 1 for dim in self.dims)


def symbolic_shape(rule: Operand, inputs: Mapping[str, Rule | None]) -> SymbolicShape:
    """`inputs` has what each input's shape must satisfy."""
    match rule:
        case str():
            return _of_input(rule, inputs)
        case Same(source):
            return _of_input(source, inputs)
        case Dims(dims, leading):
            return SymbolicShape(LEADING if leading else None, dims)
        case Broadcast(sources):
            return _broadcast(rule, [symbolic_shape(source, inputs) for source in sources])
        case Reduce(source):
            return _reduce(rule, symbolic_shape(source, inputs))
        case Split(source):
            return _split(rule, symbolic_shape(source, inputs))
    return SymbolicShape(Run(rule))


def stretches_to(shape: SymbolicShape, whole: SymbolicShape) -> bool:
    """Whether the two broadcast in every call, and give `whole`."""
    spare = len(whole.dims) - len(shape.dims)
    if spare < 0 or (shape.run and (shape.run != whole.run or spare)):
        return False
    return all(own in (1, size) for own, size in zip(shape.dims, whole.dims[spare:], strict=True))


def _of_input(name: str, inputs: Mapping[str, Rule | None]) -> SymbolicShape:
    seen: list[str] = []
    while isinstance(rule := inputs.get(name), Same) and name not in seen:
        seen.append(name)
        name = rule.source
    if isinstance(rule, Dims):
        return _assemble(name, LEADING if rule.leading else None, [None if dim == -1 else dim for dim in rule.dims])
    return SymbolicShape(Run(min(seen[seen.index(name) :]) if name in seen else name))


def _assemble(rule: Operand, run: Run | None, sizes: Sequence[Size | None]) -> SymbolicShape:
    """Each None becomes the rule's own dim."""
    dims = (Unknown(rule, axis) if size is None else size for axis, size in enumerate(sizes, -len(sizes)))
    return SymbolicShape(run, tuple(dims))


def _broadcast(rule: Broadcast, shapes: Sequence[SymbolicShape]) -> SymbolicShape:
    count = max(len(shape.dims) for shape in shapes)
    rows = ((None if run else 1,) * (count - len(dims)) + dims for run, dims in shapes)
    sizes = [_broadcast_size(column) for column in zip(*rows, strict=True)]
    runs = {run if len(dims) == count else Run(rule, count) for run, dims in shapes if run}
    return _assemble(rule, Run(rule, count) if len(runs) > 1 else next(iter(runs), None), sizes)


def _broadcast_size(column: Sequence[Size | None]) -> Size | None:
    """A constant wins, since whatever else stands beside it must be that or 1. A named dim may itself be 1."""
    sizes = set(column) - {1} or {1}
    candidates = {size for size in sizes if isinstance(size, int)} or sizes
    return candidates.pop() if len(candidates) == 1 else None


def _locate(shape: SymbolicShape, axes: object) -> tuple[SymbolicShape, set[int]] | None:
    """The same shape, with these axes among its `dims`, and their places there. None if the spec does not tell."""
    run, dims = shape
    if not isinstance(axes, tuple) or not axes or (run and max(axes) >= 0):
        return None
    if run and (more := -min(axes) - len(dims)) > 0:
        taken = (Unknown(run.rule, axis - run.but_last) for axis in range(-more, 0))
        run, dims = Run(run.rule, run.but_last + more), (*taken, *dims)
    if not all(-len(dims) <= axis < len(dims) for axis in axes):
        return None
    return SymbolicShape(run, dims), {axis % len(dims) for axis in axes}


def _same_rank(rule: Operand, shape: SymbolicShape) -> SymbolicShape:
    """For a rule that shrinks dims, where it is not known which."""
    run = Run(rule, len(shape.dims)) if shape.run else None
    return _assemble(rule, run, [1 if size == 1 else None for size in shape.dims])


def _reduce(rule: Reduce, shape: SymbolicShape) -> SymbolicShape:
    if rule.axes is None and rule.keep is False:
        return SymbolicShape(None)
    if rule.axes is None and rule.keep is True:
        return _same_rank(rule, shape._replace(dims=(1,) * len(shape.dims)))
    located = _locate(shape, rule.axes)
    if located is None or not isinstance(rule.keep, bool):
        return _same_rank(rule, shape) if rule.keep is True else SymbolicShape(Run(rule))
    (run, dims), gone = located
    kept = (1 if at in gone else size for at, size in enumerate(dims) if rule.keep or at not in gone)
    return SymbolicShape(run, tuple(kept))


def _split(rule: Split, shape: SymbolicShape) -> SymbolicShape:
    def piece(size: Size) -> Dim | None:
        if isinstance(size, int) and size % rule.pieces == 0:
            return size // rule.pieces
        return None if isinstance(size, Unknown) else Arithmetic("/", size, rule.pieces)

    if (located := _locate(shape, rule.axis)) is None:
        return _same_rank(rule, shape)
    (run, dims), cut = located
    return _assemble(rule, run, [piece(size) if at in cut else size for at, size in enumerate(dims)])
