"""The reference of `access.h`: views of a tensor as an offset and strides."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import Shape
from opgen.schedules.flat.tiling import length_of


class Factor(NamedTuple):
    size: int
    stride: int = 0
    index_stride: int = 0

    def times(self, steps: int, size: int) -> Factor:
        return Factor(size, steps * self.stride, steps * self.index_stride)


Axes = list[list[Factor]]


def _count(dims: Sequence[int]) -> int:
    try:
        return length_of(tuple(dims))
    except RefusalError:
        return -1


@dataclass
class Access:
    """Its elements, in order, are those of its factors, outermost first. The defaults are those of an absent tensor."""

    dims: Shape = ()
    factors: tuple[Factor, ...] = ()
    offset: int = 0
    index_offset: int = 0
    axis_length: int = 0
    axis_stride: int = 0
    piece_stride: int = 0
    present: bool = False
    empty: bool = False
    lost: bool = False
    of_nothing: bool = False
    tangled: bool = False

    @staticmethod
    def of(dims: Shape, offset: int = 0) -> Access:
        result = Access(dims, (Factor(max(_count(dims), 1), 1),), offset, present=True)
        result._measure()
        return result

    @staticmethod
    def positions(operand: Shape, axes: Shape) -> Access:
        return Access.of(tuple(size if axis in axes else 1 for axis, size in enumerate(operand))).broadcast_to(operand)

    def reshape(self, dims: Shape) -> Access:
        return replace(self, dims=dims)

    def broadcast_to(self, dims: Shape) -> Access:
        if self.empty or _count(dims) == _count(self.dims):
            return self.reshape(dims)

        def edit(_: Access, axes: Axes) -> None:
            padded: Axes = [[] for _ in dims[len(axes) :]] + axes
            axes[:] = [axis if _size(axis) == size else [Factor(size)] for axis, size in zip(padded, dims, strict=True)]

        result = self._change(edit)
        return replace(result, lost=result.empty and not result.tangled)

    def broadcast_beside(self, axis: int, dims: Shape) -> Access:
        return self.broadcast_to((*dims[:axis], self._dim(axis), *dims[axis:][1:]))

    def spread(self, operand: Shape, axes: Shape) -> Access:
        kept, nothing = tuple(1 if axis in axes else size for axis, size in enumerate(operand)), _count(operand) == 0
        result = self.reshape(kept).broadcast_to(kept if nothing else operand)
        return replace(result, of_nothing=nothing and not self.empty, empty=result.empty or nothing)

    def slice(self, axis: int, start: int | None, stop: int | None, step: int) -> Access:
        taken = range(self._dim(axis))[start:stop:step]
        return self._cut(axis, taken.start, len(taken), step)

    def window(self, begins: Shape, sizes: Shape, steps: Shape) -> Access:
        result = self
        for axis, dim in enumerate(() if self.empty else self.dims):
            begin, size, step = ((*each[axis:], n)[0] for each, n in ((begins, 0), (sizes, -1), (steps, 1)))
            begin += dim if begin < 0 else 0
            result = result._cut(axis, begin, dim - begin if size == -1 else size, 1).slice(axis, None, None, step)
        return result

    def crop(self, dims: Shape) -> Access:
        return self.window((), dims, ())

    def part(self, axis: int, sizes: Shape, number: int) -> Access:
        result = self._cut(axis, sum(sizes[:number]), sizes[number], 1)
        stretched = not self.empty and sum(sizes) != self.dims[axis]
        return replace(result, tangled=True, empty=True) if stretched else result

    def piece(self, axis: int, count: int, number: int) -> Access:
        size = self._dim(axis) // count
        return self._cut(axis, number * size, size, 1)

    def pieces(self, axis: int, count: int) -> Access:
        stride = self.piece(axis, count, 1).offset - self.offset
        return replace(self.piece(axis, count, 0), piece_stride=stride)

    def select(self, axis: int, index: int) -> Access:
        def edit(result: Access, axes: Axes) -> None:
            rest = index % self.dims[axis]
            for factor in reversed(axes.pop(axis)):
                rest, steps = divmod(rest, factor.size)
                result._advance(factor, steps)

        return self._change(edit)

    def flip(self, listed: Shape) -> Access:
        def edit(result: Access, axes: Axes) -> None:
            for axis in listed or range(len(axes)):
                for factor in axes[axis]:
                    result._advance(factor, factor.size - 1)
                axes[axis] = [factor.times(-1, factor.size) for factor in axes[axis]]

        return self._change(edit)

    def permute(self, order: Sequence[int]) -> Access:
        def edit(_: Access, axes: Axes) -> None:
            axes[:] = [axes[axis] for axis in order]

        return self._change(edit)

    def unpermute(self, order: Shape) -> Access:
        return self.permute(sorted(range(len(order)), key=lambda place: order[place] % len(order)))

    def reverse_axes(self) -> Access:
        return self._change(lambda _, axes: axes.reverse())

    def swap_axes(self, first: int, second: int) -> Access:
        def edit(_: Access, axes: Axes) -> None:
            axes[first], axes[second] = axes[second], axes[first]

        return self._change(edit)

    def move_axis(self, source: int, destination: int) -> Access:
        return self._change(lambda _, axes: axes.insert(destination % len(axes), axes.pop(source)))

    def repeat(self, axis: int, count: int) -> Access:
        return self._change(lambda _, axes: axes[axis].append(Factor(count)))

    def tile(self, counts: Shape) -> Access:
        def edit(_: Access, axes: Axes) -> None:
            axes[:0] = [[] for _ in counts[len(axes) :]]
            for axis, count in enumerate(counts, -len(counts)):
                axes[axis].insert(0, Factor(count))

        return self._change(edit)

    def take(self, axis: int, indices: Access) -> Access:
        def join(axes: Axes, theirs: Axes) -> None:
            at = axis % len(axes)
            axes[at : at + 1] = theirs

        return self._gather(axis, indices, join)

    def take_along(self, axis: int, indices: Access) -> Access:
        def join(axes: Axes, theirs: Axes) -> None:
            for at, other in enumerate(theirs):
                if at == axis % len(axes) or not axes[at]:
                    axes[at] = other
                elif other:
                    axes[at] = [axes[at][0]._replace(index_stride=other[0].index_stride)]

        return self._gather(axis, indices, join)

    def merged(self) -> list[Factor]:
        """Innermost first, without those of size 1, and with neighbours merged where the strides allow it."""
        merged: list[Factor] = []
        for factor in reversed(self.factors):
            if merged and merged[-1].times(merged[-1].size, factor.size) == factor:
                merged[-1] = merged[-1].times(1, merged[-1].size * factor.size)
            elif factor.size != 1:
                merged.append(factor)
        return merged

    def strides(self) -> list[Factor] | None:
        """One for each axis. None where an axis has several, or the tensor no elements."""
        axes = self._by_axis() if self.present and not self.empty else None
        if axes is None or any(len(axis) > 1 for axis in axes):
            return None
        return [axis[0]._replace(size=1) if axis else Factor(1) for axis in axes]

    def _dim(self, axis: int) -> int:
        return 0 if self.empty else self.dims[axis]

    def _measure(self) -> None:
        self.tangled |= _count(self.dims) < 0
        self.empty |= self.tangled or _count(self.dims) == 0

    def _advance(self, factor: Factor, steps: int) -> None:
        self.offset += steps * factor.stride
        self.index_offset += steps * factor.index_stride

    def _by_axis(self) -> Axes | None:
        rest, axes = self.merged(), Axes()
        for size in reversed(self.dims):
            axes.insert(0, [])
            while size > 1:
                taken = min(size, rest[0].size) if rest else 0
                if not taken or size % taken or rest[0].size % taken:
                    return None
                axes[0].insert(0, rest[0].times(1, taken))
                size //= taken
                rest[:1] = [rest[0].times(taken, rest[0].size // taken)] if rest[0].size > taken else []
        return None if rest else axes

    def _change(self, edit: Callable[[Access, Axes], object]) -> Access:
        if self.empty or (axes := self._by_axis()) is None:
            return replace(self, tangled=self.tangled or not self.empty, empty=True)
        result = replace(self)
        edit(result, axes)
        result.dims, result.factors = tuple(map(_size, axes)), tuple(factor for axis in axes for factor in axis)
        result._measure()
        return result

    def _cut(self, axis: int, first: int, count: int, step: int) -> Access:
        def edit(result: Access, axes: Axes) -> None:
            whole, *others = axes[axis] or [Factor(1)]
            result.tangled = bool(others)
            result._advance(whole, first if count > 0 else 0)
            axes[axis] = [whole.times(step if count > 1 else 0, count)]

        return self._change(edit)

    def _gather(self, axis: int, indices: Access, join: Callable[[Axes, Axes], None]) -> Access:
        def edit(result: Access, axes: Axes) -> None:
            theirs = [] if indices.empty else indices._by_axis()
            result.empty, result.tangled = indices.empty, indices.tangled or len(axes[axis]) > 1 or theirs is None
            if theirs is not None and not (result.empty or result.tangled):
                result.axis_length, result.axis_stride = self.dims[axis], axes[axis][0].stride if axes[axis] else 0
                result.index_offset = indices.offset
                join(axes, [[Factor(factor.size, 0, factor.stride) for factor in each] for each in theirs])

        return self._change(edit)


def _size(axis: Sequence[Factor]) -> int:
    return math.prod(factor.size for factor in axis)
