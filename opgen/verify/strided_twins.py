"""The twin of a large launch of a strided formula. It is cut along the dims that the formula only goes along."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from opgen.base.arrays import Array
from opgen.base.errors import InputError
from opgen.base.signature import Shape
from opgen.cases.case import Case, output_names
from opgen.cases.facts import data_ranges, fits_rules
from opgen.cases.strided import Family, family_of
from opgen.cases.strided.terms import Unknown, unknowns
from opgen.ir.operator import Operator
from opgen.model.job import Data as Given
from opgen.model.sampling import Repeating
from opgen.verify.answer import Answer
from opgen.verify.data import Data
from opgen.verify.formula_answer import formula_answers
from opgen.verify.subject import Subject
from opgen.verify.twins import MAX_LENGTH, USUAL_LENGTH, Expected, period_for
from opgen.verify.uses import Uses


class StridedTwin:
    """`case` is None where no small call gives the large one's values, as with a long dim that is sliced or reduced."""

    def __init__(self, op: Operator, large: Case) -> None:
        self._op, self._large, self._uses = op, large, Uses(op, large)
        self._periods: dict[str, int] = {}  # for indices into a table that is cut: how many rows it keeps
        self._outputs = names = output_names(op, large)  # those whose values it gives
        self.case: Case | None = None
        family = family_of(op, large)
        for outputs in (names, *([name] for name in names if len(names) > 1)):
            if family and not self.case:
                self._outputs, self.case = outputs, self._cut(family, outputs)

    def _cut(self, family: Family, outputs: Sequence[str]) -> Case | None:
        sizes, self._periods = dict(family.sizes), {}
        mixed = [own for name in outputs for own in family.mixed_in(name)]
        for own in sorted((own for own in sizes if own not in mixed), key=lambda own: -sizes[own]):
            length = family.extent(sizes, own)
            if length > USUAL_LENGTH and (indices := self._indices_along(family, own)) is not None:
                sizes[own] = period_for(sizes[own], length)
                self._periods |= dict.fromkeys(indices if sizes[own] < family.sizes[own] else (), sizes[own])
        case = family.call(sizes) if family.extent(sizes) <= 2 * MAX_LENGTH else None
        return case if case and fits_rules(self._op, case) else None

    def _indices_along(self, family: Family, own: Unknown) -> list[str] | None:
        """The inputs that index such a dim, if any. None where values do not repeat along it as the inputs do."""
        parts = [dim for dims in family.shapes.values() for dim in dims if dim is not own]
        parts += [side for demand in family.demands for side in demand[1:]]
        parts += [dim for dim in family.gathered.values() if dim is not own]
        if own.is_argument or own in unknowns(*parts):
            return None
        indexings = self._uses.indexings
        along = [names for index, names in indexings.items() if family.gathered[index] is own]
        names = [name for each in along for name in each]
        elsewhere = (name for index, each in indexings.items() if family.gathered[index] is not own for name in each)
        direct = all(self._uses.is_plain(index) for index in indexings if family.gathered[index] is own)
        return names if direct and self._uses.are_only_indices(names) and set(names).isdisjoint(elsewhere) else None

    def data(
        self, subject: Subject, data: Data, outputs: Mapping[str, Shape]
    ) -> tuple[dict[str, Given], dict[str, Expected]] | None:
        """The large inputs, and what the outputs of these shapes must hold, if that is known."""
        if subject.reference and subject.reference.makes_inputs:
            return None
        if self.case is None or (inputs := data.to_repeat(self.case, self._large)) is None:
            if data_ranges(self._op, self._large) is None:
                return None
            shapes = {name: _period(shape) for name, shape in self._large.shapes.items()}
            return self._repeated(data.inputs(self._large, shapes)), {}
        for name, period in self._periods.items():
            inputs[name] = np.asarray(inputs[name].astype(np.int64) % period, inputs[name].dtype)
        spread = {name: self._spread(name, inputs[name], period) for name, period in self._periods.items()}
        return self._repeated(inputs | spread), self._expected(subject, self.case, inputs, outputs)

    def _spread(self, name: str, indices: Array, period: int) -> Array:
        """To other rows of the large table that hold the same, most of them among its last."""
        _, most = (data_ranges(self._op, self._large) or {}).get(name, (0, math.inf))
        last = int(min(self._uses.indices[name][0] - 1, np.iinfo(indices.dtype).max, most))
        turns, rng = np.maximum(last - indices.astype(np.int64), 0) // period, np.random.default_rng(period)
        turns = np.where(rng.random(indices.shape) < 0.5, turns, rng.integers(0, turns + 1))
        return np.asarray(indices + turns * period, indices.dtype)

    def _repeated(self, inputs: Mapping[str, Array]) -> dict[str, Given]:
        shapes, overwritten = self._large.shapes, [tensor.in_place for tensor in self._op.outputs]
        return {
            name: array
            if array.shape == shapes[name] and name not in overwritten
            else Repeating(shapes[name], array, shapes[name])
            for name, array in inputs.items()
        }

    def _expected(
        self, subject: Subject, twin: Case, inputs: Mapping[str, Array], outputs: Mapping[str, Shape]
    ) -> dict[str, Expected]:
        """The reference of an edited kernel need not go along the dims that the formula does."""
        dtypes = {name: self._op.dtypes(twin.row)[name] for name in outputs}
        outputs = {name: outputs[name] for name in self._outputs}
        if subject.reference is None and self._op.maths:
            answers = formula_answers(self._op, twin, inputs, huge_data=True)
            return {name: Expected(shape, dtypes[name], answers[name], name) for name, shape in outputs.items()}
        if subject.reference is None or subject.edited:
            return {}
        try:
            answer = Answer(subject.reference, inputs, twin.attrs, dtypes)
        except InputError:  # it may have no answer for a shape that nobody asked for
            return {}
        return {name: Expected(shape, dtypes[name], answer, name) for name, shape in outputs.items()}


def _period(shape: Shape) -> Shape:
    dims = list(shape)
    for axis in sorted(range(len(dims)), key=lambda axis: -dims[axis]):
        dims[axis] = period_for(dims[axis], math.prod(dims)) if math.prod(dims) > USUAL_LENGTH else dims[axis]
    return tuple(dims)
