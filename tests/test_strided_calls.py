"""The calls that are drawn for a formula with views are valid, of the wanted size, and of every kind."""

import math
import random
import re

import numpy as np
import pytest
from support import spec_text
from test_formula_spellings import ARRAYS, NUMPY, TORCH, parse

import opgen
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import absences
from opgen.cases.facts import fits_rules, formula_attrs
from opgen.cases.rules import strided_cases
from opgen.cases.strided import CallDrawer, family_of
from opgen.hardware import CHIPS
from opgen.ir.formula.evaluate import Evaluator

CHIP = CHIPS["Ascend910B2"]
F, INT = "float32", "int32"


def operator(formula, inputs, outputs=None, **keys):
    return opgen.parse_spec(spec_text(formula, inputs, outputs, **keys))


def draws(op, count=40, length=3000, absent=(), **options):
    rng = random.Random(0)
    drawer, sets = CallDrawer(op, CHIP, rng), choose_attrs(op).sets
    return [drawer.draw(op.rows[0], length, rng.choice(sets), absent, **options) for _ in range(count)]


def test_numpy_takes_the_calls_that_are_drawn_for_every_spelling():
    tried = 0
    for formula in NUMPY + TORCH:
        arrays = {name: array for name, array in ARRAYS.items() if name == "x" or re.search(rf"\b{name}\b", formula)}
        op = parse(formula, formula.endswith("# declared"), arrays)
        for case in draws(op, 2, 500) if op.is_strided else ():
            assert case, formula
            inputs = {name: np.ones(shape, arrays[name].dtype) for name, shape in case.shapes.items()}
            inputs |= {name: np.reshape(numbers, case.shapes[name]) for name, numbers in case.values.items()}
            Evaluator(op.formula, op.dtypes(case.row), formula_attrs(op, case)).outputs(inputs)
            family = family_of(op, case)
            assert family.call(family.sizes) == case, formula
            tried += 1
    assert tried > 150


ROTARY = """
    a, b = split(x, 2, axis=-1)
    c = cos[at][:, None]
    y = concat([a * c, b * c], axis=-1)
"""


@pytest.mark.parametrize("length", [100, 10**4, 10**6, 2**40])
def test_dims_agree_through_views_at_any_size(length):
    cases = draws(operator(ROTARY, {"x": F, "cos": F, "at": INT}), 100, length)
    assert sum(length / 16 <= case.length <= 4 * length for case in cases) >= 70
    usual = [case.shapes for case in cases if [len(shape) for shape in case.shapes.values()] == [3, 2, 1]]
    assert any(x[0] == at[0] > 1 and x[2] == 2 * cos[1] > 2 for x, cos, at in map(dict.values, usual))


def test_attributes_are_permutations_and_divisors():
    op = operator("y = transpose(x, perm)", {"x": F}, attrs={"perm": "list_int"})
    perms = {case.attrs["perm"] for case in draws(op, 60)}
    assert {len(perm) for perm in perms} >= {1, 2, 3, 4, 5} and any(min(perm, default=0) < 0 for perm in perms)
    formula = "y = (x.reshape(N, groups, -1) * 2).reshape(x.shape) * gamma[:, None]"
    inputs = {"x": {"dtype": F, "shape": ["N", "C", "L"]}, "gamma": {"dtype": F, "shape": ["C"]}}
    cases = draws(operator(formula, inputs, attrs={"groups": {"type": "int", "default": 32}}))
    assert len({case.attrs["groups"] for case in cases if case.shapes["x"][1] % case.attrs["groups"] == 0}) >= 5


def test_constant_inputs_give_windows_that_fit():
    op = operator("y = slice(x, begin, size, step)", {"x": F, "begin": INT, "size": INT, "step": INT})
    cases = draws(op)
    for name, wanted in (("begin", {-1, 0, 1}), ("size", {-1, 1}), ("step", {-1, 1})):
        assert {int(np.sign(number)) for case in cases for number in case.values[name]} >= wanted


def test_an_index_is_as_long_as_its_reshape_needs():
    inputs = {"rows": F, "idx": {"dtype": INT, "shape": [-1]}, "scales": {"dtype": F, "shape": ["T", "K"]}}
    cases = draws(operator("y = sum(rows[idx.reshape(K, T)] * scales.T[..., None], axis=0)", inputs))
    assert sum(math.prod(case.shapes["scales"]) == case.shapes["idx"][0] > 4 for case in cases) > 20


def test_each_side_of_a_condition_on_shapes_is_drawn():
    cases = draws(operator("y = x[:, :1000] if x.shape[1] > 1000 else x.T", {"x": F}))
    assert 10 < sum(case.shapes["x"][1] > 1000 for case in cases) < 30


def test_every_set_of_optional_tensors_is_drawn():
    optional = {"dtype": F, "optional": True}
    op = operator(
        "y = x + b[:, None] if b is not None else x; z = x.T", {"x": F, "b": optional}, {"y": F, "z": optional}
    )
    assert absences(op) == [(), ("b",), ("z",), ("b", "z")]
    for absent in absences(op):
        (case,) = draws(op, 1, absent=absent)
        assert {"x", "b", "z"} - {*case.shapes, *({"z"} - set(case.counts))} == set(absent)


def test_a_plain_call_has_the_defaults_and_an_empty_one_no_elements():
    op = operator("y = x.reshape(groups, -1) + w", {"x": F, "w": F}, attrs={"groups": {"type": "int", "default": 4}})
    assert all(case.attrs["groups"] == 4 and 128 <= case.length <= 512 for case in draws(op, 5, 512, plain=True))
    assert sum(case.has_empty_input for case in draws(op, 10, 0)) >= 8


def test_no_call_is_found_where_there_is_none():
    op = operator("y = concat([x, x[None]])", {"x": F})
    assert draws(op, 3) == [None] * 3
    assert not any(fits_rules(op, c) for c in strided_cases(op, CHIP, op.rows, 8, random.Random(0)) if c.length > 1)


def test_inference_meets_valid_unknown_and_refused_calls():
    op = operator(ROTARY, {"x": F, "cos": F, "at": INT})
    cases = list(strided_cases(op, CHIP, op.rows, 400, random.Random(0)))
    kinds = [(fits_rules(op, c), any(dim < 0 for shape in c.shapes.values() for dim in shape)) for c in cases]
    assert len(cases) == 400 and min(map(kinds.count, [(True, False), (True, True), (False, False)])) > 30


def test_a_call_grows_along_one_size_and_keeps_its_relations():
    op = operator(ROTARY, {"x": F, "cos": F, "at": INT})
    case = draws(op, 1)[0]._replace(shapes={"x": (5, 3, 14), "cos": (9, 7), "at": (5,)})
    family = family_of(op, case)
    grown = {tuple(family.resized({own: 100}).shapes.values()): own in family.mixed_in("y") for own in family.unknowns}
    assert grown == {
        ((100, 3, 14), (9, 7), (100,)): False,
        ((5, 100, 14), (9, 7), (5,)): False,
        ((5, 3, 14), (100, 7), (5,)): False,
        ((5, 3, 200), (9, 100), (5,)): True,
    }
