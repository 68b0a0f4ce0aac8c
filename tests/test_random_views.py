"""A quick share of `random_views.py`."""

import pytest
from random_views import Formula, first_problem
from support import assert_formatted, slow_among

import opgen
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.inference.formula_shapes import FormulaCall


def evaluated(formula, number):
    op, (inputs, attrs, counts) = opgen.parse_spec(formula.spec), formula.arguments(number)
    if op.formula.strided:
        attrs = FormulaCall(op, {name: array.shape for name, array in inputs.items()}, attrs, counts=counts).attrs
    outputs = Evaluator(op.formula, op.dtypes(op.rows[0]), attrs).outputs(inputs)
    return {tensor.declared: outputs[tensor.name] for tensor in op.outputs}


def test_the_oracle_agrees_with_plain_numpy():
    for seed in range(40):
        formula = Formula(seed)
        for number in range(len(formula.calls)):
            assert not formula.difference(number, evaluated(formula, number)), formula.spec


def test_one_wrong_element_is_noticed():
    for seed in range(10):
        formula = Formula(seed)
        outputs = {name: array.copy() for name, array in evaluated(formula, 2).items()}
        first = next(iter(outputs.values())).reshape(-1)
        first[-1] += 1 if first.dtype.kind == "i" else 0.02 * abs(first).max() + 0.01
        assert "differ" in formula.difference(2, outputs)


@pytest.mark.parametrize("seed", slow_among(range(8), *range(2, 8)))
def test_the_kernel_agrees_with_plain_numpy(tmp_path, seed):
    formula = Formula(seed)
    verdict, details = first_problem(formula, tmp_path)
    assert verdict == "agrees", f"{details}\n{formula.spec}"
    assert_formatted(tmp_path)
