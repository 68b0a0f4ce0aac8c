"""A routine is the kernel's `Formula` function for some dtypes: its calls, on allocated buffers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from opgen.base.errors import problem
from opgen.hardware import DTYPES, DType, Family
from opgen.ir.formula.access import Access
from opgen.ir.formula.graph import Graph
from opgen.vector.allocation import add_barriers, allocate, find_shared
from opgen.vector.coalescing import without_copies
from opgen.vector.folds import Folds, GatedFolds, PassFolds, WholeFolds
from opgen.vector.form import TileForm, in_passes, with_strides
from opgen.vector.hoisting import with_pass_tests
from opgen.vector.lower import element_of, lower
from opgen.vector.maths import MATH_FUNCTIONS
from opgen.vector.steps import (
    FLOAT,
    INT,
    REDUCER_CALLS,
    Call,
    Gate,
    Step,
    Tile,
    calls,
    rewrite,
    without_unused,
)

_DTYPE_NAMES = {dtype.cpp: dtype.name for dtype in DTYPES.values()}


@dataclass(frozen=True)
class Routine:
    outputs: tuple[Tile, ...]
    inputs: tuple[Tile, ...]
    steps: tuple[Step, ...]
    shared: tuple[tuple[Access, Access], ...] = ()  # (output, input): float tiles that may be passed as one buffer
    passes: tuple[Routine, ...] = ()  # the same formula, for rows or columns that are longer than a tile

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A routine is looked up once for each dtype row, so its calls are walked only the first time."""
        return hash((self.outputs, self.inputs, self.steps))

    def tiles(self) -> list[Tile]:
        return list(dict.fromkeys(t for call in calls(self.steps) for t in (*call.sources, call.dst, *call.scratch)))

    def count(self, role: str) -> int:
        return self._counts[role]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(role for role, _ in {(tile.role, tile.key) for tile in self.tiles()})

    def retyped(self, old: str, new: str) -> Routine:
        def change(call: Call) -> Call:
            args = tuple(arg._replace(type=new) if arg.type == old else arg for arg in call.args)
            return replace(call, dst=tiles([call.dst])[0], args=args, scratch=tiles(call.scratch))

        def tiles(group: Sequence[Tile]) -> tuple[Tile, ...]:
            return tuple(tile._replace(type=new) if tile.type == old else tile for tile in group)

        passes = tuple(each.retyped(old, new) for each in self.passes)
        return Routine(tiles(self.outputs), tiles(self.inputs), rewrite(self.steps, change), self.shared, passes)


def formula_routine(
    graph: Graph, inputs: Sequence[Access], dtypes: Mapping[str, DType], families: Sequence[Family], form: TileForm
) -> Routine:
    sources = {access: form.tile(access, element_of(dtypes[access.tensor])) for access in inputs}
    steps, results = lower(
        graph, dtypes, families, form, GatedFolds if form.gated else WholeFolds if form.strided else Folds
    )
    if form.strided:  # whole rows or columns wait for no pass
        steps = with_strides(tuple(step for step in steps if form.gated or not isinstance(step, Gate)))
    steps = without_unused(steps, set(results.values()))
    for family in families:
        for call in calls(steps):
            _require(graph, call, family)
    steps = with_pass_tests(steps, results.values()) if form.gated else steps
    whole = _allocated(steps, results, tuple(sources.values()))
    if not form.passes:
        return whole
    steps, results = lower(graph, dtypes, families, form, PassFolds)
    passes = []
    for each, own in zip(form.passes, in_passes(with_strides(steps)), strict=True):
        written, read = {name: results[name] for name in each.outputs}, tuple(sources[Access(n)] for n in each.inputs)
        passes.append(_allocated(without_unused(own, set(written.values())), written, read))
    return replace(whole, passes=tuple(passes))


def _allocated(steps: tuple[Step, ...], results: Mapping[str, Tile], sources: tuple[Tile, ...]) -> Routine:
    steps = allocate(without_copies(steps, results), results)
    outputs = tuple(tile._replace(role="output", key=Access(name)) for name, tile in results.items())
    floats = (
        [t.access for t in tiles if t.type == FLOAT and not t.reduced and t.role != "kept"]
        for tiles in (sources, outputs)
    )
    shared = find_shared(steps, *floats)
    return Routine(outputs, sources, add_barriers(steps, shared), tuple(shared.items()))


def _require(graph: Graph, call: Call, family: Family) -> None:
    if call.api in MATH_FUNCTIONS and MATH_FUNCTIONS[call.api].shifts and not family.has("ShiftLeft", INT):
        missing = "ShiftLeft"
    elif call.api in (*MATH_FUNCTIONS, *REDUCER_CALLS):
        return
    elif call.api == "Cast":
        pair = (call.args[0].type, call.dst.type)
        if any(mode in call.mode for mode in family.casts.get(pair, ())):
            return
        missing = "Cast from {} to {}".format(*(_DTYPE_NAMES[cpp] for cpp in pair))
    else:
        if family.has(call.api, call.args[-1].type):
            return
        missing = f"{call.api} for {_DTYPE_NAMES[call.args[-1].type]}"
    assert call.node is not None
    node = graph.nodes[call.node]
    raise problem(
        node.position, f"{family.name} has no {missing}, which `{node.text}` needs", "Change the formula or `soc`"
    )
