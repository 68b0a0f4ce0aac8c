"""What the templates are given for a skeleton whose tensors each have a length of their own."""

from __future__ import annotations

from typing import NamedTuple

from opgen.emit.names import Names
from opgen.ir.shapes.rules import Dims, kernel_decides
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

    @property
    def storage_shape(self) -> str:
        """From the pointer that tiling has."""
        return f"OrEmpty({self.id})" if self.optional else f"{self.id}->GetStorageShape()"


def own_lengths(plan: Plan, names: Names) -> dict[str, Length]:
    """By identifier. Empty where all tensors have one length."""
    op, lengths = plan.op, {}
    for side in (op.inputs, op.outputs) if plan.own_lengths else ():
        for position, tensor in enumerate(side):
            if tensor.name in plan.loaded + plan.stored:
                name, decided = tensor.name, kernel_decides(tensor.shape)
                lengths[names.tensors[name]] = Length(
                    name,
                    names.tensors[name],
                    position,
                    names.local(f"{name}_length"),
                    names.local(f"{name}_count") if tensor.is_list else "",
                    names.local(f"{name}_shape") if decided else "",
                    len(tensor.shape.dims) if decided and isinstance(tensor.shape, Dims) else 0,
                    tensor.optional,
                    tensor.name in plan.stored,
                )
    return lengths


def length_fields(plan: Plan, names: Names) -> list[dict[str, str]]:
    fields = []
    for tensor in own_lengths(plan, names).values():
        member = "of each member" if tensor.is_output else "of the first member"
        fields.append((tensor.length, member if tensor.members else "0 where it is left out" * tensor.optional))
        fields += [(tensor.members, "how many members the list has")] * bool(tensor.members)
        fields += [(f"{tensor.shape}[{tensor.rank}]", "the most that there is room for")] * bool(tensor.shape)
    if plan.op.workspace is not None:
        fields.append((names.local("workspace_bytes"), "without the system's share"))
    return [{"type": "uint64_t", "id": name, "note": note} for name, note in fields]
