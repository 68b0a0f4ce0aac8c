"""What the spec alone says of each value's shape holds in every call that NumPy accepts."""

import random

import numpy as np
import pytest
from support import spec_text

import opgen
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.shapes.rules import Arithmetic
from opgen.ir.shapes.symbolic import Unknown
from opgen.ir.shapes.values import value_shapes
from opgen.spec.load import read_spec

ATTRS = {"k": "int", "keep": "bool"}
DECLARED = [None, "same(x)", [], [1], ["H"], [4], [-1], ["N", 1], ["N", "H"], [-1, "H"], [2, "N", 4], ["N", -1, "H"]]


def parse(formula, shapes, output=None):
    def tensor(shape):
        return "float32" if shape is None else {"dtype": "float32", "shape": shape}

    inputs = {name: tensor(shape) for name, shape in shapes.items()}
    text = spec_text(formula, inputs, {"y": tensor(output)}, attrs=ATTRS)
    return read_spec(text, "<spec>", simplify=True, one_space=True)


def symbolic_shapes(op):
    rules = {tensor.name: tensor.shape for tensor in op.inputs}
    return {index: shape.symbolic for index, shape in value_shapes(op.formula, rules)}


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["x", "w", "b"])
    if rng.random() < 0.5:
        return f"({random_formula(rng, depth - 1)} + {random_formula(rng, rng.randrange(depth))})"
    axis, keep = rng.choice(["-1", "-1", "-2", "0", "1", "[0, -1]", "None", "k"]), rng.choice(["True", "False", "keep"])
    return f"sum({random_formula(rng, depth - 1)}, axis={axis}, keepdims={keep})"


def random_call(rng, declared):
    names = {"N": rng.choice([1, 2, 4]), "H": rng.choice([1, 2, 4])}
    shapes = {}
    for name, dims in declared.items():
        own = [-1] * rng.randrange(5) if dims is None else dims
        shapes[name] = shapes["x"] if own == "same(x)" else [rng.choice([1, 2, 4]) if d == -1 else d for d in own]
    inputs = {name: np.zeros([names.get(dim, dim) for dim in shape]) for name, shape in shapes.items()}
    for name, array in inputs.items():
        names |= {Unknown(name, axis): array.shape[axis] for axis in range(-array.ndim, 0)}
    return names, inputs, {"k": rng.randrange(-2, 2), "keep": rng.random() < 0.5}


def check(symbolic, actual, meanings):
    """`meanings` has what each name, unknown dim and run has stood for so far in this call."""
    run, dims = symbolic
    lead = len(actual) - len(dims)
    assert lead >= 0
    assert actual[:lead] == (meanings.setdefault(("run", run), actual[:lead]) if run else ())
    for dim, size in zip(dims, actual[lead:], strict=True):
        if isinstance(dim, Arithmetic):
            assert size * dim.right == meanings.get(dim.left, dim.left)
        else:
            assert size == (dim if isinstance(dim, int) else meanings.setdefault(dim, size))


def test_every_value_against_numpy():
    rng, calls, known = random.Random(0), 0, 0
    for _ in range(500):
        declared = {"x": rng.choice([None, *DECLARED[6:]]), "w": rng.choice(DECLARED), "v": rng.choice(DECLARED)}
        piece = rng.choice(["v", "split(v, 2, -1)[1]", "split(v, 2, 0)[0]", "split(v, 2, k)[0]"])
        formula = f"b = {piece}\ny = {random_formula(rng, rng.choice([2, 3]))}"
        if parse(formula, dict.fromkeys(declared)).formula.strided:
            continue
        op = parse(formula, declared)
        shapes = symbolic_shapes(op)
        for _ in range(8):
            meanings, inputs, attrs = random_call(rng, declared)
            try:
                infer_shapes(op, {name: array.shape for name, array in inputs.items()}, attrs)
            except opgen.RefusalError:
                continue
            values = Evaluator(op.formula, op.dtypes(op.rows[0]), attrs).values(shapes, inputs)
            for index, symbolic in shapes.items():
                check(symbolic, values[index].shape, meanings)
            calls += 1
            known += shapes[op.formula.outputs["y"]].run is None
    assert calls > 500
    assert known > 200


@pytest.mark.parametrize(
    ("formula", "x", "ranked", "dims"),
    [
        ("y = x * w", ["N", 1], True, ("N", "H")),
        ("y = x * w", ["N", "M"], True, ("N", "?")),
        ("y = x * w", ["N", 8], True, ("N", 8)),
        ("y = sum(x * w, axis=0)", [-1, "N", "H"], True, ("N", "H")),
        ("y = sum(x, axis=k, keepdims=True)", ["N", 1], True, ("?", 1)),
        ("y = split(x, 2, 0)[0] * w", [6, "H"], True, (3, "H")),
        ("y = sum(x) * w", None, True, ("H",)),
        ("y = sum(sum(x, axis=-1), axis=-2)", None, False, (Unknown("x", -2),)),
        ("y = max(x, axis=-2, keepdims=True)", None, False, (1, Unknown("x", -1))),
    ],
)
def test_ranks_constants_and_names_are_carried(formula, x, ranked, dims):
    def is_derived(dim):
        return isinstance(dim, Unknown) and dim.rule != "x"

    op = parse(formula, {"x": x, "w": ["H"]})
    shape = symbolic_shapes(op)[op.formula.outputs["y"]]
    assert (shape.run is None, tuple("?" if is_derived(dim) else dim for dim in shape.dims)) == (ranked, dims)


def test_an_output_may_state_the_dims_of_a_piece():
    formula, inputs = "a, b = split(x, 2, axis=-1)\ny = a * b", {"x": ["N", "H"]}
    assert infer_shapes(parse(formula, inputs, ["N", "H / 2"]), {"x": (3, 8)}) == {"y": (3, 4)}
    with pytest.raises(opgen.InputError, match="this rule is not that one"):
        parse(formula, inputs, ["N / 2", "H"])
