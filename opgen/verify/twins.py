"""The data of a launch too large to hold, and its expected values. Both repeat those of a small case, its twin."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array
from opgen.base.errors import InputError
from opgen.base.signature import Shape, owner
from opgen.cases.case import Case
from opgen.hardware import DType
from opgen.model.job import Data
from opgen.model.sampling import Elements, Repeating
from opgen.verify.accuracy import judge
from opgen.verify.answer import Answer
from opgen.verify.axes import Axes, Axis
from opgen.verify.diagnosis.evidence import Miss
from opgen.verify.formula_answer import FormulaAnswer, formula_answers
from opgen.verify.subject import Subject

USUAL_LENGTH = 2**14
MAX_LENGTH = 2**21
_LEAST_PERIOD = 5


class Twin:
    """Each long axis is cut to an odd prime, so that an offset that is wrong by a power of two meets other values."""

    def __init__(self, subject: Subject, case: Case) -> None:
        self._subject, self._axes = subject, Axes(subject.schedule, case)
        self._sizes = dict(self._axes.sizes)
        for axis in sorted(self._sizes, key=lambda axis: (self._axes.is_reduced(axis), -self._sizes[axis])):
            length = self._length(axis)
            may_be_reduced = self._axes.is_reduced(axis) or not subject.schedule.relates_dims
            if length > (MAX_LENGTH if may_be_reduced else USUAL_LENGTH):
                self._sizes[axis] = period_for(self._sizes[axis], length)
        self._cut = {axis: size for axis, size in self._axes.sizes.items() if size != self._sizes[axis]}
        self.case = self._axes.resized(self._sizes)
        self.fits = all(self._length(axis) <= 2 * MAX_LENGTH for axis in self._sizes)

    def _length(self, axis: Axis) -> int:
        """Of the twin's largest tensor that may have this axis."""
        if self._subject.schedule.relates_dims:
            return math.prod(size for other, size in self._sizes.items() if other[0] == axis[0])
        shapes = self._axes.resized(self._sizes).shapes
        having = [name for name, dims in self._axes.dims.items() if any(dim.axis == axis for dim in dims)]
        return max(math.prod(shapes[name]) for name in having)

    def repeated(self, inputs: Mapping[str, Array]) -> dict[str, Data]:
        """The large inputs, made of the twin's."""
        op, found = self._subject.op, dict[str, Data]()
        overwritten = [tensor.in_place for tensor in op.outputs] or op.tensor_names
        for name, array in inputs.items():
            shape = self._axes.case.shapes[name]
            if shape == array.shape and owner(name) not in overwritten:
                found[name] = array
            else:
                period = array.reshape(self._in_pieces(name, self._sizes))
                found[name] = Repeating(shape, period, self._in_pieces(name, self._axes.sizes))
        return found

    def _in_pieces(self, name: str, sizes: Mapping[Axis, int]) -> Shape:
        dims = self._axes.dims[name]
        return tuple(n for axis, size, pieces in dims for n in (pieces, sizes[axis] if axis else size))

    def expected(self, inputs: Mapping[str, Array], shapes: Mapping[str, Shape]) -> dict[str, Expected]:
        """For those of the large outputs, which have these shapes, whose values follow from the twin's."""
        if any(map(self._axes.is_reduced, self._cut)):
            return {}
        op = self._subject.op
        dtypes = {name: op.dtypes(self.case.row)[owner(name)] for name in shapes}
        if self._subject.reference:
            try:
                return dict(self._by_reference(inputs, shapes, dtypes))
            except InputError:  # it may have no answer for a shape that nobody asked for
                return {}
        if op.formula is None:
            return {}
        answers = formula_answers(op, self.case, inputs, huge_data=True)
        return {name: Expected(shapes[name], dtypes[name], answer, owner(name)) for name, answer in answers.items()}

    def _by_reference(
        self, inputs: Mapping[str, Array], shapes: Mapping[str, Shape], dtypes: Mapping[str, DType]
    ) -> Iterator[tuple[str, Expected]]:
        """A reference could compute anything. It counts for an output that repeats when the twin grows a little."""
        assert self._subject.reference is not None
        answer = Answer(self._subject.reference, inputs, self.case.attrs, dtypes)
        # A median may survive one growth by chance, so a second one ends where the large case does within a period.
        twice = {axis: 2 * self._sizes[axis] + 1 for axis in self._cut}
        alike = {axis: self._sizes[axis] + size % self._sizes[axis] for axis, size in self._cut.items()}
        first, second = (set(self._repeating(answer, inputs, shapes, dtypes, sizes)) for sizes in (twice, alike))
        for name in (name for name in shapes if name in first & second):
            yield name, Expected(shapes[name], dtypes[name], answer, name)

    def _repeating(
        self,
        answer: Answer,
        inputs: Mapping[str, Array],
        shapes: Mapping[str, Shape],
        dtypes: Mapping[str, DType],
        sizes: Mapping[Axis, int],
    ) -> Iterator[str]:
        """The outputs that repeat the twin's where its cut axes grow to these sizes."""
        reference, golden, longer = self._subject.reference, answer.golden, {**self._sizes, **sizes}
        assert reference is not None
        grown = self._axes.resized(longer).shapes
        extended = {
            name: _repeat(array.reshape(self._in_pieces(name, self._sizes)), self._in_pieces(name, longer))
            for name, array in inputs.items()
        }
        more = reference.outputs(
            {n: array.reshape(grown[n]) for n, array in extended.items()}, self.case.attrs, dtypes, np.float64
        )
        cuts = {(size, self._sizes[axis], longer[axis]) for axis, size in self._cut.items()}
        for name, shape in shapes.items():
            dims = itertools.zip_longest(shape, golden[name].shape, more[name].shape)
            follows = golden[name].size and all(each in cuts or len(set(each)) == 1 for each in dims)
            if follows and np.array_equal(_repeat(golden[name], more[name].shape), more[name], equal_nan=True):
                yield name


class Problem(NamedTuple):
    example: str  # by which two launches are seen to fail alike
    miss: Miss


class Expected:
    """A large output of this shape, in which the twin's output repeats."""

    def __init__(self, shape: Shape, dtype: DType, answer: Answer | FormulaAnswer, output: str) -> None:
        self._shape, self._dtype, self._doubt = shape, dtype, functools.partial(answer.within_doubt, output)
        self._golden, self._stepwise = np.asarray(answer.golden[output]), np.asarray(answer.stepwise[output])

    def problem(self, name: str, elements: Elements) -> Problem | None:
        """None if the elements are right. Those that belong at one place of the twin are judged as one."""
        places, values = self._places(elements.indices), elements.values
        chosen = np.full(self._golden.size, -1)
        chosen[places] = np.arange(len(places))
        if problem := self._judge(name, elements, chosen):
            return problem
        bits = values.view(f"u{values.itemsize}")
        others = np.flatnonzero(bits != bits[chosen[places]])
        with np.errstate(invalid="ignore"):  # the furthest from the chosen one comes last, and NaN after all
            others = others[np.argsort(np.abs(values[others].astype(np.float64) - values[chosen[places[others]]]))]
        chosen[places[others]] = others
        return self._judge(name, elements, chosen) if len(others) else None

    def _judge(self, name: str, elements: Elements, chosen: Array) -> Problem | None:
        golden, stepwise = self._golden.reshape(-1), self._stepwise.reshape(-1)
        actual = np.where(chosen >= 0, elements.values[chosen], golden)
        if not judge(actual, golden, stepwise, self._dtype).problem:
            return None
        doubtful = self._doubt(actual.reshape(self._golden.shape)).reshape(-1)
        if (wrong := judge(np.where(doubtful, golden, actual), golden, stepwise, self._dtype).wrong) is None:
            return None
        at, places = int(wrong.argmax()), self._places(elements.indices)
        settled = np.where(doubtful[places], golden[places], elements.values)
        every = judge(settled, golden[places], stepwise[places], self._dtype).wrong
        every = np.zeros(len(places), bool) if every is None else every
        every[chosen[wrong]] = True
        miss = Miss(name, self._shape, self._dtype, every, (elements.values, golden[places]), indices=elements.indices)
        return Problem(f"{name}[{elements.indices[chosen[at]]}] is {actual[at]!s}", miss)

    def _places(self, indices: Array) -> Array:
        """An output's rule may add or drop dims of 1, or broadcast what the formula gives."""
        sizes, periods = ([dim for dim in shape if dim != 1] for shape in (self._shape, self._golden.shape))
        if len(sizes) != len(periods):
            sizes, periods = list(self._shape), [1] * len(self._shape) + list(self._golden.shape)
        places, stride = np.zeros_like(indices), 1
        for size, period in zip(reversed(sizes), reversed(periods), strict=False):
            indices, index = np.divmod(indices, size)
            places += (index if size == period else index % period) * stride
            stride *= period
        return places


def _repeat(array: Array, shape: Shape) -> Array:
    indices = (np.arange(size) % max(period, 1) for size, period in zip(shape, array.shape, strict=True))
    return np.asarray(array[np.ix_(*indices)])


def period_for(size: int, length: int) -> int:
    """What is left of one dim of a tensor that has this many elements."""
    return min(_prime_from(max(USUAL_LENGTH * size // length // 2, _LEAST_PERIOD)), size)


def _prime_from(least: int) -> int:
    return next(n for n in itertools.count(least) if all(n % d for d in range(2, math.isqrt(n) + 1)))
