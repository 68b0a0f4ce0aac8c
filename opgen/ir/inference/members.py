"""Applies the inference for one member to every member of an operator's lists."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from opgen.base.errors import RefusalError
from opgen.base.signature import members
from opgen.ir.operator import Operator, Tensor

T = TypeVar("T")


def by_member(op: Operator, given: Mapping[str, T]) -> list[dict[str, T]]:
    """For each member, what is given of it and of the plain inputs, under the inputs' own names."""
    (first, count), *others = ((name, len(members(name, given))) for name in op.lists)
    for name, own in others:
        if own != count:
            raise RefusalError(f"[{op.name}] the lists differ in length: {first} has {count} members and {name} {own}")
    return [{t.name: given[member_name(t, i)] for t in op.inputs} for i in range(count)]


def for_each_member(
    op: Operator, given: Mapping[str, T], infer: Callable[[dict[str, T]], dict[str, T]]
) -> dict[str, T]:
    """The outputs go by `y[0]`, `y[1]` and so on."""
    found = []
    for index, inputs in enumerate(by_member(op, given)):
        try:
            found.append(infer(inputs))
        except RefusalError as error:
            raise RefusalError(f"{error.args[0]}\n[{op.name}] that is in member {index} of the lists") from None
    return {member_name(t, index): outputs[t.name] for t in op.outputs for index, outputs in enumerate(found)}


def member_name(tensor: Tensor, index: int) -> str:
    return f"{tensor.name}[{index}]" if tensor.is_list else tensor.name
