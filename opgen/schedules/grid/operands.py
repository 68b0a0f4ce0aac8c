"""Where each tensor has values in the grid."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from opgen.ir.operator import Operator
from opgen.schedules.grid.runs import Run, declared_shapes
from opgen.stages.stage import Stage

# What a tensor has one value for
ELEMENTS = "elements"
RESULTS = "results"
POSITIONS = "positions"  # along the reduced axis. The kernel repeats them over a tile, which it keeps
SCALAR = "scalar"  # a whole tile, so it stands for each of its results
ANY = "any"  # tiling tells, and the kernel expands it in each tile


class Operand(NamedTuple):
    kind: str
    batched: bool = True  # it differs from one batch to the next

    @property
    def on_results(self) -> bool:
        return self.kind in (RESULTS, SCALAR)


class Sizes(NamedTuple):
    """The dims of the grid. One that no run fills has the size 1."""

    batches: Run | None
    rows: Run | None
    columns: Run | None


@dataclass(frozen=True)
class Placing:
    operands: Mapping[str, Operand]
    sizes: Sizes | None = None  # None where they come from the box engine's space, and tiling checks the operands
    only_if_one: Run | None = None  # the dims after the reduced axis, which must be 1

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, operand in self.operands.items() if operand.kind in kinds]

    @property
    def runs(self) -> list[Run]:
        return [run for run in (*(self.sizes or ()), self.only_if_one) if run]


def declared_outputs(stage: Stage, sizes: Sizes) -> dict[str, Operand] | None:
    """None unless each has every element, or every result."""
    runs = [run for run in sizes if run]
    outputs = {}
    for output in stage.outputs:
        lacking = [
            run
            for run in runs
            if run.inputs.isdisjoint(output.direct) and (run.reduced or run.inputs.isdisjoint(output.through))
        ]
        if not all(run.reduced for run in lacking):
            return None
        outputs[output.name] = Operand(RESULTS if lacking else ELEMENTS)
    covers = all(not run.inputs.isdisjoint(each.inputs) for each in stage.operands for run in runs if run.reduced)
    return outputs if covers else None


def likely_operands(op: Operator, stage: Stage, vector: str, open_kind: str) -> dict[str, Operand] | None:
    """For a spec that leaves shapes open: the usual case, such as a gamma for each position. Boxes take any other.

    `vector` is the kind of an input that has one dim, and `open_kind` that of one about which nothing is known.
    """
    shapes = declared_shapes(op, stage)
    reduced = set(stage.operands[0].inputs) if stage.reduces else set(shapes)
    alone = stage.reduces and len({shapes[name] for name in reduced}) == 1

    def kind_of(name: str) -> str:
        shape = shapes[name]
        if shape.is_scalar:
            return SCALAR
        if stage.inputs[name] is not True:
            return RESULTS
        if name in op.updates.values() or (alone and shape in (shapes[other] for other in reduced)):
            return ELEMENTS
        if shape.run is None and len(shape.dims) == 1:
            return vector
        if name in reduced or shape.run is None or shape.dims or shape in (shapes[other] for other in reduced):
            return open_kind
        beside_elements = any(name in out.direct and not reduced.isdisjoint(out.direct) for out in stage.outputs)
        return POSITIONS if beside_elements or any(name in each.inputs for each in stage.operands) else RESULTS

    kinds = {name: kind_of(name) for name in shapes}
    operands = {name: Operand(kind, kind not in (SCALAR, POSITIONS)) for name, kind in kinds.items()}
    for output in stage.outputs:
        own = {RESULTS if operands[name].on_results else kinds[name] for name in output.direct}
        own |= {RESULTS} if output.through else set()
        if own == {POSITIONS} or (own == {RESULTS} and not stage.reduces):
            return None
        operands[output.name] = Operand(RESULTS if own == {RESULTS} else ELEMENTS)
    return operands
