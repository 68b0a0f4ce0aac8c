"""`...` in a shape: any leading dims, the same wherever it is written."""

import json

import pytest
from support import assert_formatted, assert_verified, spec_text

import opgen
from opgen.schedules.registry import choose_schedule


def spec(compute, inputs, outputs=None, **keys):
    def tensor(shape):
        own = shape if isinstance(shape, dict) else {} if shape is None else {"shape": shape}
        return {"dtype": "float32", **own}

    sides = ({name: tensor(shape) for name, shape in side.items()} for side in (inputs, outputs or {"y": None}))
    return opgen.parse_spec(spec_text(compute, *sides, **keys), "s.yaml")


HEADS = {"x": ["...", "H", "D"], "scale": ["...", 1], "w": ["H", "D"]}


def inferred(op, **shapes):
    return opgen.infer(op, shapes)["y"].shape


@pytest.mark.parametrize(
    ("x", "scale", "y"),
    [
        ((4, 5), (1,), (20,)),
        ((2, 3, 4, 5), (2, 3, 1), (2, 3, 20)),
        ((-1, 3, -1, -1), (2, -1, -1), (-1, 3, 20)),
        ((-2,), (2, 1), (-2,)),
        ((2, 4, 5), (-2,), (2, 20)),
    ],
)
def test_an_output_takes_the_leading_dims(x, scale, y):
    assert inferred(spec(None, HEADS, {"y": ["...", "H * D"]}), x=x, scale=scale, w=(4, 5)) == y


@pytest.mark.parametrize(
    ("x", "scale", "words"),
    [
        ((5,), (1,), r"x \[5\] must have 2 or more dims"),
        ((2, 4, 6), (2, 1), "dim 1 is 5 but must be 6, as D is in x"),
        ((2, 4, 5), (2, 3), r"scale \[2, 3\]: dim 1 is 3 but must be 1"),
        ((2, 4, 5), (3, 1), r"must have the leading dims of x \[2, 4, 5\]: dim 0 is 3 and 2"),
        ((2, 4, 5), (1, 2, 1), "their number is 2 and 1"),
    ],
)
def test_inputs_that_do_not_fit(x, scale, words):
    with pytest.raises(opgen.RefusalError, match=words):
        inferred(spec(None, HEADS, {"y": ["...", "H * D"]}), x=x, scale=scale, w=(4, 5))


@pytest.mark.parametrize(
    ("inputs", "output", "words"),
    [
        ({"x": ["N", "..."]}, None, "can only be the first entry"),
        ({"x": "[..., ..., 3]"}, None, "can only be the first entry"),
        ({"x": ["... + 1"]}, None, "can only be the first entry"),
        ({"x": ["…", "C"]}, None, "three full stops"),
        ({"x": ["C"]}, ["...", "C"], "no input's shape says what `...` stands for"),
        ({"x": ["C"], "m": {"shape": ["..."], "optional": True}}, ["...", "C"], "'m' is optional"),
        ({"x": ["...", "C"]}, ["...", "at_most(C)"], "has a fixed rank"),
    ],
)
def test_mistakes(inputs, output, words):
    with pytest.raises(opgen.InputError) as caught:
        spec(None, inputs, {"y": output})
    (found,) = caught.value.diagnostics
    assert (words in found.message + found.hint, found.position.line > 1) == (True, True), found


@pytest.mark.parametrize(
    ("other", "flat"), [(["...", "C"], True), ("same(x)", True), (["C"], False), (["...", -1], False), (["..."], False)]
)
def test_equal_shapes_need_no_broadcast(other, flat):
    assert (choose_schedule(spec("y = x + b", {"x": ["...", "C"], "b": other})).name == "flat") == flat


@pytest.mark.parametrize(
    ("compute", "right", "wrong"),
    [
        ("y = sum(x, axis=-1, keepdims=True)", ["...", 1], ["..."]),
        ("y = sum(x, axis=-1)", ["..."], ["...", 1]),
        ("a, b = split(x, 2, axis=-1)\ny = a * b", ["...", "C / 2"], ["...", "C"]),
    ],
)
def test_an_output_may_state_what_the_formula_gives(compute, right, wrong):
    spec(compute, {"x": ["...", "C"]}, {"y": right})
    with pytest.raises(opgen.InputError, match="this rule is not that one"):
        spec(compute, {"x": ["...", "C"]}, {"y": wrong})


def test_a_prototype_may_have_them(tmp_path):
    tensors = [[{"name": name, "type": ["float"], "format": ["ND"], "shape": ["...", "C"]}] for name in "xy"]
    (tmp_path / "p.json").write_text(json.dumps([{"op": "Same", "input_desc": tensors[0], "output_desc": tensors[1]}]))
    op = opgen.load_spec(tmp_path / "p.json")
    assert inferred(op, x=(2, 3, 4)) == (2, 3, 4)
    with pytest.raises(opgen.RefusalError):
        inferred(op, x=())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("compute", "inputs", "outputs"),
    [
        (None, HEADS | {"m": {"shape": ["...", "2 * D"], "optional": True}}, {"y": ["...", "H - 1", "D", 3]}),
        ("y = x + b", {"x": ["...", "C"], "b": ["...", "C"]}, None),
        ("y = x * w - sum(x, axis=-1, keepdims=True) * s", {"w": ["C"], "x": ["...", "C"], "s": ["...", 1]}, None),
    ],
)
def test_the_generated_code_agrees(tmp_path, compute, inputs, outputs):
    opgen.generate(spec(compute, inputs, outputs, callers=["aclnn"] if compute else []), tmp_path)
    assert_formatted(tmp_path)
    assert_verified(tmp_path, soc="Ascend910B2", effort="quick")
