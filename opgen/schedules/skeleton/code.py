"""What a skeleton whose tensors each have a length of their own adds to an operator's sources."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from opgen.emit.code import Code, TilingField
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.ir.shapes.rules import Dims, kernel_decides
from opgen.schedules.limits import MAX_LIST_LENGTH
from opgen.vector.plan import Plan


class Length(NamedTuple):
    """A tensor that the kernel moves, with the names of its fields in the tiling data."""

    name: str
    id: str
    position: int  # among the inputs, or among the outputs
    length: str
    members: str  # empty unless it is a list
    shape: str  # empty unless the kernel decides its shape
    rank: int
    optional: bool
    is_output: bool
    each_member: bool  # `length` is an array. Release 0.1.0 reads the first member only, and writes all alike

    @property
    def own_length(self) -> str:
        """In the kernel."""
        return f"tiling_.{self.length}[member]" if self.each_member else f"tiling_.{self.length}"

    @property
    def dims(self) -> str:
        """In tiling: its own, or those of its first member."""
        return f"{self.id}[0]" if self.members else self.id


@dataclass(frozen=True, kw_only=True)
class SkeletonCode(Code):
    lengths: Mapping[str, Length]
    walks_members: bool


def own_lengths(plan: Plan, names: Names) -> dict[str, Length]:
    """By identifier."""
    op, lengths = plan.op, {}
    for side in (op.inputs, op.outputs):
        for position, tensor in enumerate(side):
            if tensor.name in plan.moved:
                name, decided = tensor.name, kernel_decides(tensor.shape)
                each_member = tensor.is_list and not op.released_skeleton
                lengths[names.tensors[name]] = Length(
                    name,
                    names.tensors[name],
                    position,
                    names.local(f"{name}_length{'s' * each_member}"),
                    names.local(f"{name}_count") if tensor.is_list else "",
                    names.local(f"{name}_shape") if decided else "",
                    len(tensor.shape.dims) if decided and isinstance(tensor.shape, Dims) else 0,
                    tensor.optional,
                    tensor.name in plan.stored,
                    each_member,
                )
    return lengths


def skeleton_code(plan: Plan, names: Names, types: RowTypes) -> SkeletonCode:
    lengths = own_lengths(plan, names)
    walks_members = any(tensor.each_member for tensor in lengths.values())
    most = [TilingField("uint64_t", "members", "of the longest list")] if walks_members else []
    return SkeletonCode(
        shapes=plan.moved,
        fields=[*most, *(field for tensor in lengths.values() for field in _fields(tensor))],
        host_headers=["lengths.h"] if walks_members else [],
        walks_members=walks_members,
        reported_shapes=[_shape_words(plan, types, tensor) for tensor in lengths.values() if tensor.shape],
        lengths=lengths,
    )


def _fields(tensor: Length) -> Iterator[TilingField]:
    if tensor.each_member:
        yield TilingField("uint64_t", f"{tensor.length}[{MAX_LIST_LENGTH}]", "0 after the last member")
        yield TilingField("uint64_t", tensor.members, "how many members the list has")
    elif tensor.members:
        yield TilingField("uint64_t", tensor.length, "of each member" if tensor.is_output else "of the first member")
        yield TilingField("uint64_t", tensor.members, "how many members the list has")
    else:
        yield TilingField("uint64_t", tensor.length, "0 where it is left out" if tensor.optional else "")
    if tensor.shape:
        yield TilingField("uint64_t", f"{tensor.shape}[{tensor.rank}]", "the most that there is room for")


def _shape_words(plan: Plan, types: RowTypes, tensor: Length) -> list[str]:
    """The rank, in which a uint64 tensor sets the top bit, and the dims."""
    wide = [plan.op.dtypes(row)[tensor.name].name == "uint64" for row in plan.variants]
    test = f"IsSameType<{types.of_tensor[tensor.name]}, uint64_t>::value"
    flag = "0x80000000" if all(wide) else f"({test} ? 0x80000000 : 0)"
    rank = f"{tensor.rank} | {flag}" if any(wide) else str(tensor.rank)
    return [rank, *(f"tiling_.{tensor.shape}[{axis}]" for axis in range(tensor.rank))]
