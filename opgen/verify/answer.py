"""What a reference gives for one run, and where a right kernel may give something else."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from opgen.base.arrays import Array
from opgen.base.errors import InputError
from opgen.cases.extremes import largest_inputs
from opgen.hardware import DTYPES, DType
from opgen.verify.accuracy import Comparison, judge
from opgen.verify.reference import Reference

_STEP = 4 * 2.0**-23  # as far as the order of a sum may move each of its terms
_TRIALS = 4
_FAR = 16  # times the step. A smooth result then moves about as many times as far, and one that jumps does not


class Answer:
    """`dtypes` are those of the outputs. Raises InputError where the reference fails."""

    def __init__(
        self, reference: Reference, inputs: Mapping[str, Array], attrs: Mapping[str, Any], dtypes: Mapping[str, DType]
    ) -> None:
        self._reference, self._inputs, self._attrs, self._dtypes = reference, inputs, attrs, dtypes
        self.golden, self.stepwise = (reference.outputs(inputs, attrs, dtypes, t) for t in (np.float64, np.float32))

    @functools.cached_property
    def mixes(self) -> bool:
        """Whether a result depends on other elements than those at its own place, as with a reduction."""
        names = largest_inputs(self._inputs, self._reference.data_inputs)
        shapes = {self._inputs[name].shape for name in names}
        if any(golden.shape not in shapes for golden in self.golden.values()):
            return True
        changed = dict(self._inputs)
        for name in names:
            array = changed[name]
            changed[name] = np.where(_every_third(array), np.roll(array, 1), array)
        try:
            others = self._reference.outputs(changed, self._attrs, self._dtypes, np.float64)
        except InputError:
            return True
        return any(
            others[name].shape != golden.shape
            or not np.array_equal(others[name][~_every_third(golden)], golden[~_every_third(golden)], equal_nan=True)
            for name, golden in self.golden.items()
        )

    def settled(self, name: str, actual: Array, *, extreme: bool) -> Comparison:
        golden, stepwise = self.golden[name], self.stepwise[name]
        if actual.shape != golden.shape:
            return Comparison(actual, golden, stepwise)
        actual = np.where(self._in_range(name), actual, golden) if extreme else actual
        doubt = self.within_doubt(name, actual)
        return Comparison(
            np.where(doubt, golden, actual) if doubt.any() else actual, golden, stepwise, int(doubt.sum())
        )

    def _in_range(self, name: str) -> Array:
        """The elements of an output that overflow neither in the reference nor in their dtype."""
        golden = self.golden[name]
        if self._dtypes[name].kind != "int":
            return np.asarray(np.isfinite(golden) & np.isfinite(self.stepwise[name]))
        exact = self._widened.get(name, golden)
        return np.asarray(golden == exact if golden.shape == exact.shape else np.ones(golden.shape, bool))

    def within_doubt(self, name: str, actual: Array) -> Array:
        """The elements that miss, but only by what the order of a sum may change. `actual` has the golden shape."""
        golden, dtype = self.golden[name], self._dtypes[name]
        none = np.zeros(golden.shape, bool)
        if dtype.kind != "float" or not judge(actual, golden, self.stepwise[name], dtype).problem or not self.mixes:
            return none
        with np.errstate(invalid="ignore"):
            drift = self._drift(name, _STEP)
            near = (actual != golden) & (np.abs(actual.astype(np.float64) - golden) <= 2 * drift)
            return np.asarray(near & (self._drift(name, _FAR * _STEP) >= _FAR / 4 * drift)) if near.any() else none

    @functools.cached_property
    def _widened(self) -> dict[str, Array]:
        inputs = {name: x.astype(np.int64) if x.dtype.kind in "iu" else x for name, x in self._inputs.items()}
        try:
            return self._reference.outputs(
                inputs, self._attrs, dict.fromkeys(self._dtypes, DTYPES["int64"]), np.float64
            )
        except InputError:
            return {}

    def _drift(self, name: str, step: float) -> Array:
        """How far an output moves when the floats move by this share: up, down, then each its own way."""
        rng, wide = np.random.default_rng(5), dict.fromkeys(self._dtypes, DTYPES["float64"])
        still = self._reference.outputs(self._inputs, self._attrs, wide, np.float64)[name]
        drift = np.zeros(still.shape)
        for trial in range(_TRIALS):
            moved = {
                key: x
                + np.abs(x, dtype=np.float64) * step * ((1, -1)[trial] if trial < 2 else rng.choice([-1, 1], x.shape))
                for key, x in self._inputs.items()
                if x.dtype.kind == "f"
            }
            try:
                result = self._reference.outputs({**self._inputs, **moved}, self._attrs, wide, np.float64)[name]
            except InputError:
                continue
            drift = np.fmax(drift, np.abs(result - still)) if result.shape == still.shape else drift
        return np.where(np.isfinite(drift), drift, 0)


def _every_third(array: Array) -> Array:
    return np.asarray(np.arange(array.size) % 3 == 1).reshape(array.shape)
