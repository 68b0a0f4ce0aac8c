"""Lines up the tensors of a formula that broadcasts or reduces in one space of merged dims. Dim 0 is the innermost."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr, AttrValue, Shape
from opgen.hardware import DType
from opgen.ir.inference.arguments import resolve_axis
from opgen.schedules.flat.tiling import MAX_LENGTH, length_of
from opgen.schedules.limits import BLOCK_BYTES
from opgen.stages.stage import Stage

MAX_DIMS = 8


class SpaceTensor(NamedTuple):
    name: str
    size: int  # of an element
    spans: int
    is_output: bool = False
    after: int = 0  # the passes that an output waits for
    reduced: bool = False  # an output that the formula computes once for each result
    pieces: int = 1  # into which an input is split
    outer: int = 0  # the dims outside the axis of that split

    @property
    def bytes(self) -> int:
        """For each element of the space."""
        return self.pieces * self.size

    @property
    def words(self) -> int:
        """The entries of a table for Gather, for each element of a tile."""
        return self.pieces * max(self.size // 4, 1)


class Space(NamedTuple):
    dims: tuple[int, ...]
    reduced: int
    tensors: tuple[SpaceTensor, ...]  # those that the kernel moves: the inputs, then the outputs

    @property
    def all(self) -> int:
        return (1 << len(self.dims)) - 1

    @property
    def block(self) -> int:
        """The elements in 32 bytes of the narrowest dtype. An int64 is worked on as 4-byte words."""
        return BLOCK_BYTES // min(4, *(tensor.size for tensor in self.tensors))

    @property
    def flat(self) -> bool:
        """Whether every tensor is one run of the same length, or a scalar input."""
        plain = all(tensor.spans if tensor.is_output else tensor.pieces == 1 for tensor in self.tensors)
        return len(self.dims) == 1 and not self.reduced and plain

    def stride(self, tensor: SpaceTensor, k: int) -> int:
        """In GM. Outside the axis of a split, the other pieces lie in between."""
        return self.count(tensor.spans & ((1 << k) - 1)) * (tensor.pieces if tensor.outer >> k & 1 else 1)

    def count(self, dims: int) -> int:
        return _product(self.dims, dims, 0)

    def work(self, dims: int) -> int:
        """As `count`, but an empty dim still takes one box."""
        return _product(self.dims, dims, 1)


@functools.lru_cache(maxsize=1024)
def dims_in(mask: int) -> tuple[int, ...]:
    return tuple(k for k in range(mask.bit_length()) if mask >> k & 1)


@functools.lru_cache(maxsize=1024)
def _product(sizes: tuple[int, ...], dims: int, least: int) -> int:
    return math.prod(max(sizes[k], least) for k in dims_in(dims))


def line_up(
    stage: Stage,
    shapes: Mapping[str, Shape],
    dtypes: Mapping[str, DType],
    loaded: Sequence[str],
    attrs: Mapping[str, AttrValue],
    axes_for: Callable[[int], Iterable[int]],
) -> Space:
    """`shapes` has the outputs too, and `axes_for` resolves the reductions' axes for a rank. Raises RefusalError."""
    dims: dict[int, int] = {}
    spans: dict[str, int] = {}
    outer: dict[str, int] = {}

    def place(name: str, skipped: int = 0) -> None:
        length_of(shapes[name])
        sizes, cut = list(shapes[name]), 0
        if name in stage.splits:
            pieces, axis = stage.splits[name]
            cut = resolve_axis(int(str(attrs[axis.name])) if isinstance(axis, Attr) else axis[0], len(sizes), name)
            sizes[cut] //= pieces
        free = (k for k in range(64) if not skipped >> k & 1)
        spans[name] = outer[name] = 0
        for (index, size), k in zip(reversed(list(enumerate(sizes))), free, strict=False):
            if size != 1 and dims.setdefault(k, size) != size:
                raise RefusalError(f"{name} does not broadcast with the others")
            spans[name] |= (size != 1) << k
            outer[name] |= (size != 1 and index < cut) << k

    def joined(names: Iterable[str]) -> int:
        return sum(1 << k for k in {k for name in names for k in dims_in(spans[name])})

    for name in (name for name, keep in stage.inputs.items() if keep is True):
        place(name)
    axes = reduced = 0
    first_rank = -1
    for operand in stage.operands:
        rank = max(len(shapes[name]) for name in operand.inputs)
        own = sum(1 << (rank - 1 - axis) for axis in axes_for(rank))
        covered = own & joined(operand.inputs)
        if first_rank < 0:
            first_rank, axes, reduced = rank, own, covered
        if covered != reduced or (own ^ axes) & ((1 << min(rank, first_rank)) - 1):
            raise RefusalError("the reductions cover different dims")
        if operand.needs_elements and any(dims[k] == 0 for k in dims_in(reduced)):
            raise RefusalError("a maximum or a minimum of no elements is undefined")
    for name, keep in stage.inputs.items():
        if keep is not True:
            place(name, 0 if isinstance(keep, Attr) and attrs[keep.name] else axes)

    counts = {name: splitting.pieces for name, splitting in stage.splits.items()}
    tensors = [SpaceTensor(n, dtypes[n].size, spans[n], pieces=counts.get(n, 1), outer=outer[n]) for n in loaded]
    for output in stage.outputs:
        own = joined(output.direct) | (joined(output.through) & ~reduced)
        if length_of(shapes[output.name]) != math.prod(dims[k] for k in dims_in(own)):
            raise RefusalError(f"{output.name} has the wrong number of elements")
        tensors.append(SpaceTensor(output.name, dtypes[output.name].size, own, True, output.after, output.reduced))
    space = _merge(Space(tuple(dims.get(k, 1) for k in range(max(dims, default=0) + 1)), reduced, tuple(tensors)))
    ranks = [len(shapes[name]) for name in stage.inputs]
    if max(*ranks, len(space.dims)) > MAX_DIMS and (stage.reduces or not space.flat):
        raise RefusalError(f"there are more than {MAX_DIMS} dims")
    if space.work(space.all) > MAX_LENGTH:
        raise RefusalError("the size overflows")
    if stage.indexes and space.count(space.reduced) >= 2**31:
        raise RefusalError("an index does not fit int32")
    writes = any(tensor.is_output and space.count(tensor.spans) for tensor in space.tensors)
    if stage.reduces and writes and not space.count(space.all & ~space.reduced):
        raise RefusalError("some results are empty and others are not")
    return space


def _merge(space: Space) -> Space:
    """Drops the dims of size 1, and joins neighbours that every tensor treats alike."""
    filled = [tensor for tensor in space.tensors if space.count(tensor.spans)]
    nothing = not any(tensor.is_output for tensor in filled)
    if nothing or all(size == 1 for size in space.dims):
        return Space((int(not nothing),), 0, tuple(tensor._replace(spans=1, outer=0) for tensor in space.tensors))
    dims: list[int] = []
    kinds: list[list[int]] = []
    masks = [space.reduced, *(mask for tensor in space.tensors for mask in (tensor.spans, tensor.outer))]
    for k, size in enumerate(space.dims):
        if size != 1:
            kind = [mask >> k & 1 for mask in masks]
            if not any(tensor.spans >> k & 1 for tensor in filled):
                size = 0  # no box need visit what only empty tensors span
            if kinds and kinds[-1] == kind:
                dims[-1] *= size
            else:
                dims.append(size)
                kinds.append(kind)
    reduced, *own = (sum(bit << k for k, bit in enumerate(column)) for column in zip(*kinds, strict=True))
    merged = zip(space.tensors, own[::2], own[1::2], strict=True)
    return Space(tuple(dims), reduced, tuple(tensor._replace(spans=s, outer=o) for tensor, s, o in merged))
