"""The calls that stand in a skeleton's Compute where the maths will go."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.vector.plan import Plan


class Placeholder(NamedTuple):
    output: str
    source: str | None  # the input that it copies
    api: str
    code: str
    in_maths_header: bool = True  # or else in the library


def placeholders(plan: Plan, names: Names, copies_inputs: bool) -> Iterator[Placeholder]:
    """An output keeps what it overwrites, or may copy an input of its type. Any other is cleared."""
    types, ids = RowTypes(plan, Names(plan)).of_tensor, names.tensors  # RowTypes claims names, so it gets its own
    for output in plan.op.outputs:
        alike = (name for name in plan.loaded if copies_inputs and types[name] == types[output.name])
        source = output.in_place if output.in_place in plan.loaded else next(alike, None)
        api, views = ("CopyTile", [output.name, source]) if source else ("ZeroTile", [output.name])
        arguments = ", ".join(f"{ids[name]}Local" for name in views)
        yield Placeholder(output.name, source, api, f"{api}({arguments}, count);")
