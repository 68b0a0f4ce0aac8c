"""The reference of `stage_space.h`: one space for a stage's tensors, and the dims that its tiles are made of."""

from __future__ import annotations

import copy
import itertools
import math
import operator
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.base.errors import RefusalError
from opgen.schedules.strided.access import Access, Factor
from opgen.schedules.strided.plan import ARANGE, REPEATED, RESULTS, ZERO_IF_ABSENT

MAX_STAGE_DIMS = 8
TILE_DIMS = 3
NARROW = 32
TRANSPOSE_SIDE = 16
SCAN_CHUNK = 16
AMPLE_TILE = 4096
LONGEST_LOOKUP = 65536


@dataclass(frozen=True)
class SpaceOperand:
    access: Access
    size: int  # of an element
    value_size: int  # of one that the formula computes with
    uses: Collection[str]
    pieces: int = 1
    is_output: bool = False
    index_size: int = 0  # of an index, if it is gathered
    looks_up: bool = False


class SpaceDim(NamedTuple):
    size: int
    reduced: bool
    strides: Sequence[Factor]  # of each operand, and then of the positions along the reduced axes
    narrow: bool = False

    def changes(self, operand: int) -> bool:
        return self.strides[operand] != Factor(1)


class Space:
    """`dims` are the columns, rows and planes of a tile, and then the others; or none where there is nothing to do."""

    def __init__(self, operands: Sequence[SpaceOperand], scans: bool = False) -> None:
        self.operands, self.scans, self.reduces, self.transposes = list(operands), scans, False, False
        self.unit = max([SCAN_CHUNK if scans else 8, *(32 // operand.size for operand in operands)])
        self.dims: list[SpaceDim] = []

    @property
    def least_unit(self) -> int:
        """An absent tensor has no rows to keep on blocks."""
        copied = (32 // operand.size for operand in self.operands if operand.access.present)
        return max([SCAN_CHUNK if self.scans else 8, *copied])

    def line_up(self, positions: Access | None) -> None:
        """`positions` are those along the reduced axes, if it reduces or scans. Raises RefusalError."""
        self.reduces, operands = positions is not None, self.operands
        outputs = [operand.access for operand in operands if operand.is_output]
        if any(access.lost for access in outputs):
            raise RefusalError("an output has elements, and another that is computed with it has none")
        empty = any(access.empty and not access.tangled for access in outputs)
        of_nothing = any(access.of_nothing for access in outputs)
        self.operands = [_beside_nothing(operand) if empty else operand for operand in operands]
        if empty and not of_nothing:
            return
        self._refine([*(each.access for each in self.operands), positions if positions and not empty else Access()])
        if self.reduces and not any(dim.reduced for dim in self.dims):
            self.dims.append(self.flat(0 if of_nothing else 1, True))
        self._choose_tile_dims()
        if len(self.dims) > MAX_STAGE_DIMS:
            raise RefusalError(f"a stage has more than {MAX_STAGE_DIMS} dims that cannot be merged")

    def count(self, reduced: bool) -> int:
        return math.prod(dim.size for dim in self.dims if dim.reduced == reduced)

    def picks_elements(self, number: int) -> bool:
        return self.dims[0].strides[number].index_stride != 0 and RESULTS not in self.operands[number].uses

    def with_lookups(self) -> Space:
        """The indices of each lookup follow the other operands."""
        space = copy.copy(self)
        space.operands = self.operands.copy()
        for number, table in enumerate(self.operands):
            size, access = table.index_size, table.access
            if self.picks_elements(number) and table.size <= 4 <= size and access.axis_length <= LONGEST_LOOKUP:
                space.operands[number] = replace(table, looks_up=True, uses={*table.uses} - {REPEATED})
                space.operands.append(SpaceOperand(Access.of((), access.index_offset), size, size, {REPEATED}))
                space.dims = [
                    dim._replace(
                        strides=[*dim.strides[:-1], Factor(1, dim.strides[number].index_stride), dim.strides[-1]]
                    )
                    for dim in space.dims
                ]
        return space

    def flat(self, size: int, reduced: bool) -> SpaceDim:
        return SpaceDim(size, reduced, [Factor(1)] * (len(self.operands) + 1))

    def _refine(self, accesses: Sequence[Access]) -> None:
        refusal = RefusalError("no strides line the tensors up")
        if any(access.present and access.empty and not access.of_nothing for access in accesses):
            raise refusal
        merged = [access.merged() for access in accesses]
        ends = [[1, *itertools.accumulate((factor.size for factor in each), operator.mul)] for each in merged]
        if len({own[-1] for own, access in zip(ends, accesses, strict=True) if access.present}) > 1:
            raise refusal
        for inner, cut in itertools.pairwise(sorted(set().union(*ends))):
            if cut % inner:
                raise refusal
            strides = [_stride_after(factors, inner) for factors in merged]
            self.dims.append(SpaceDim(cut // inner, strides[-1].stride != 0, strides))

    def _leader(self) -> int:
        def size(number: int) -> tuple[int, bool]:
            operand = self.operands[number]
            counts = operand.access.present and ARANGE not in operand.uses
            count = math.prod(dim.size for dim in self.dims if dim.changes(number)) if counts else 0
            return count, count > 0 and operand.is_output

        return max(range(len(self.operands)), key=size)

    def _pick(self, reduced: bool, suits: Callable[[SpaceDim], bool] = lambda _: True) -> SpaceDim:
        found = next((at for at, dim in enumerate(self.dims) if suits(dim)), None)
        return self.flat(1, reduced) if found is None else self.dims.pop(found)

    def _pick_last(self, others: int, suits: Callable[[SpaceDim], bool] = lambda _: True) -> SpaceDim:
        enough = max((min(dim.size, ceil_div(AMPLE_TILE, others + 1)) for dim in self.dims if suits(dim)), default=0)
        return self._pick(False, lambda dim: suits(dim) and (dim.narrow or dim.size >= enough))

    def _is_turned(self, columns: SpaceDim, rows: SpaceDim) -> bool:
        return any(
            rows.strides[number].stride == 1 and columns.strides[number].stride > 1
            for number, operand in enumerate(self.operands)
            if not operand.is_output and ARANGE not in operand.uses
        )

    def _pick_columns(self) -> SpaceDim:
        leader, dims = self._leader(), self.dims
        dims.sort(key=lambda dim: abs(dim.strides[leader].stride) or math.inf)
        for k in (
            range(1, min(len(dims), TILE_DIMS)) if dims and dims[0].size < NARROW and dims[0].size % self.unit else ()
        ):
            if dims[k].size >= NARROW and 0 < math.prod(dim.size for dim in dims[:k]) < 4 * NARROW:
                dims[:k] = [dim._replace(narrow=True) for dim in dims[:k]]
                break
        return self._pick(False, lambda dim: not dim.narrow)

    def _choose_tile_dims(self) -> None:
        columns = self._pick_columns()
        self.dims.sort(key=lambda dim: 0 if dim.narrow else 1 if self._is_turned(columns, dim) else 3 - dim.reduced)
        if columns.reduced:
            rows = self._pick(True, lambda dim: dim.reduced)
            planes = self._pick_last(columns.size * rows.size, lambda dim: not dim.reduced)
        elif self.reduces:
            planes = self._pick(True, lambda dim: dim.reduced)
            turns = any(self._is_turned(columns, dim) and dim.size >= TRANSPOSE_SIDE for dim in self.dims[:1])
            rows = self._pick(False) if turns else self._pick_last(columns.size * planes.size)
        else:
            rows = self._pick(False)
            planes = self._pick_last(columns.size * rows.size)
        self.transposes = self._is_turned(columns, rows) and min(columns.size, rows.size) >= TRANSPOSE_SIDE
        self.dims[:0] = [columns, rows, planes]


def _beside_nothing(operand: SpaceOperand) -> SpaceOperand:
    access = operand.access if operand.access.of_nothing else Access()
    return replace(operand, access=access, uses={*operand.uses, ZERO_IF_ABSENT})


def _stride_after(factors: Sequence[Factor], count: int) -> Factor:
    for factor in factors:
        if count < factor.size:
            return factor.times(count, 1)
        count //= factor.size
    return Factor(1)
