"""The inputs that a case runs on. They follow from the formula, and not from the schedule."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.errors import InputError
from opgen.base.signature import Shape, members, owner
from opgen.cases import extremes
from opgen.cases.bounded import confined, with_ends
from opgen.cases.case import Case
from opgen.cases.facts import data_ranges
from opgen.cases.moderate import as_factors, moderate_inputs
from opgen.cases.moves import distinct, indices
from opgen.cases.orders import with_ties
from opgen.ir.formula.anchors import PRODUCTS
from opgen.ir.formula.evaluate import QUIRKS, Evaluator
from opgen.ir.shapes.rules import arguments, walk
from opgen.model.compiler import in_parallel
from opgen.vector.plan import Plan
from opgen.verify.reference import Reference
from opgen.verify.samples import Samples, make_samples
from opgen.verify.uses import Uses

_MEMBER_SHIFT = 101  # in the pool, from one member of a list to the next


class Data:
    def __init__(self, plan: Plan, reference: Reference | None) -> None:
        self._op, self._reference = plan.op, reference
        graph = plan.op.formula
        products = [graph.nodes[index] for index in graph.live() if graph.nodes[index].op in PRODUCTS] if graph else []
        self._factors = graph.inputs_of(arg for node in products for arg in node.operands) if graph else ()
        self.pools: dict[object, Samples] = {}
        # A sum of points from the whole range would hide all but the largest.
        self.moderate = plan.op.is_strided or bool(plan.stage.along_axes)

    def pool(self, case: Case) -> Samples:
        op, dtypes, ranges = self._op, self._op.dtypes(case.row), data_ranges(self._op, case)
        traits, formula = case.chip.family.traits & QUIRKS, None if self._reference else op.maths
        key = (case.row.dtypes, repr((case.attrs, ranges or {})), traits) if formula else case.row.dtypes
        if key not in self.pools:
            evaluator = Evaluator(formula, dtypes, case.attrs, traits=traits) if formula else None
            self.pools[key] = make_samples({t.name: dtypes[t.name] for t in op.inputs}, evaluator, ranges)
        return self.pools[key]

    def pool_lengths(self, cases: Sequence[Case]) -> list[int]:
        return in_parallel(lambda case: len(self.pool(case)), cases)

    def repeats_pool(self, case: Case) -> bool:
        """Whether its elements are the pool's points in turn, so that the pool's answers hold."""
        return not (self.moderate or self._op.lists or case.values) and len(set(case.shapes.values())) == 1

    def inputs(self, case: Case, periods: Mapping[str, Shape] | None = None) -> dict[str, Array]:
        """In the case's style, within the spec's ranges, and from the reference file where that makes it.

        With `periods` they have those shapes, and suit the case when they are repeated.
        """
        op, reference = self._op, self._reference
        dtypes, seed = op.dtypes(case.row), _seed(case)
        inputs, rng = self._ordinary(case._replace(shapes=periods or case.shapes)), np.random.default_rng(seed)
        for name in (name for name in inputs if owner(name) in self._factors and seed % 4):
            inputs[name] = as_factors(inputs[name], dtypes[owner(name)], rng)
        suited = self._suited(case, inputs, rng) if op.is_strided else {}
        inputs |= suited
        for name, numbers in case.values.items():
            inputs[name] = np.resize(convert(np.array(numbers), dtypes[name]), case.shapes[name])
        for name in self.largest(case, inputs) if case.style else ():
            if extremes.applies(case.style, dtypes[owner(name)]) and name not in case.values:
                inputs[name] = extremes.extreme(case.style, dtypes[owner(name)], case.shapes[name], rng)
        in_range = op.formula is not None and reference is None and not self.moderate  # as that pool is
        for name, ends in ({} if in_range else data_ranges(op, case) or {}).items():
            dtype = dtypes[name]
            # Draws from a wide range would drown all else in a sum of floats, so most cases do without.
            share = 0 if case.style or name in suited else 0.5 if dtype.kind != "float" else 0 if seed % 3 else 0.25
            for member in members(name, inputs) if name not in case.values else ():
                inputs[member] = confined(inputs[member], ends, dtype, share, rng)
                inputs[member] = inputs[member] if case.style else with_ends(inputs[member], ends, dtype)
        made = reference.inputs(seed, case.shapes, dtypes, case.attrs) if reference else {}
        return inputs | {name: array for name, array in made.items() if name not in case.values}

    def _ordinary(self, case: Case) -> dict[str, Array]:
        op = self._op
        if self.moderate:
            return moderate_inputs(case.shapes, op.dtypes(case.row), _seed(case), finite=self._reference is not None)
        points = self.pool(case).inputs
        if op.formula and not op.lists and not self.repeats_pool(case):  # broadcasting makes points of its own
            rng = np.random.default_rng(_seed(case))
            return {
                name: rng.choice(points[name], math.prod(shape)).reshape(shape) for name, shape in case.shapes.items()
            }
        return {
            member: np.resize(np.roll(points[tensor.name], -_MEMBER_SHIFT * index), case.shapes[member])
            for tensor in op.inputs
            for index, member in enumerate(members(tensor.name, case.shapes))
        }

    def _suited(self, case: Case, inputs: Mapping[str, Array], rng: np.random.Generator) -> dict[str, Array]:
        """For the inputs that are only moved, and for indices. A reference may take only those that are in range."""
        uses, dtypes, wild = Uses(self._op, case), self._op.dtypes(case.row), self._reference is None
        made = {name: distinct(dtypes[name], inputs[name].size, rng) for name in uses.moved}
        for name in (name for name in uses.ranked if _seed(case) % 3 and name not in case.values):
            made[name] = with_ties(inputs[name], dtypes[name], rng, finite=not wild or name in self._factors)
        for name, lengths in uses.indices.items():
            length = int(rng.choice(lengths)) if wild else min(lengths)
            made[name] = indices(dtypes[name], inputs[name].size, length, uses.marks(name) * wild, rng, wild=wild)
        return {name: values.reshape(inputs[name].shape) for name, values in made.items()}

    def largest(self, case: Case, inputs: dict[str, Array]) -> list[str]:
        """Of those that may reach a reduction. They get the extreme data."""
        if formula := self._op.formula:
            among = formula.inputs_of(formula.reductions() or formula.outputs.values())
            if formula.strided:
                uses = Uses(self._op, case)
                among = among & uses.computed - set(uses.indices)
            return extremes.largest_inputs(inputs, among)
        return extremes.largest_inputs(inputs, self._reference.data_inputs if self._reference else [])

    def to_repeat(self, small: Case, large: Case) -> dict[str, Array] | None:
        """The small case's. None where that may be no valid data for the large one, as with offsets that must rise."""
        own, wanted = data_ranges(self._op, small), data_ranges(self._op, large)
        if own is None or wanted is None or (self._reference and self._reference.makes_inputs):
            return None
        within = all(wanted[name][0] <= low and high <= wanted[name][1] for name, (low, high) in own.items())
        return self.inputs(small) if within else None

    def with_own_constants(self, case: Case) -> Case:
        """The reference file may make an input that the host reads, unless a shape follows from it."""
        op, reference = self._op, self._reference
        in_rules = {argument for rule in walk(op.rules) for argument in arguments(rule)}
        loose = [name for name in case.values if name not in in_rules]
        if not loose or reference is None or case.given:
            return case
        try:
            made = reference.inputs(_seed(case), case.shapes, op.dtypes(case.row), case.attrs)
        except InputError:  # the run meets it again
            return case
        own = {name: tuple(made[name].ravel().tolist()) for name in loose if name in made}
        return case._replace(values={**case.values, **own})


def _seed(case: Case) -> int:
    return zlib.crc32(repr((case.shapes, [dtype.name for dtype in case.row.dtypes], case.chip.name)).encode())
