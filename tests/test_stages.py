"""How a strided formula is cut into stages, and what is refused on the way."""

import shutil

import pytest
from support import edit, spec_text

import opgen
from opgen.stages.cutting import cut_into_stages

F = "float32"


def shaped(dtype=F, **shapes):
    return {name: {"dtype": dtype, "shape": shape.split()} for name, shape in shapes.items()}


def operator(compute, inputs=None, outputs=None, **keys):
    return opgen.parse_spec(spec_text(compute, inputs, outputs, **keys), "sample.yaml")


MATRIX, IDS = shaped(x="N C"), shaped("int32", ids="K")


@pytest.mark.parametrize(
    ("compute", "inputs", "levels", "stored"),
    [
        ("y = exp(x.T)[::2] + 1", MATRIX, [0], 0),
        ("y = x[:, 1:] - x[:, :-1]", MATRIX, [0], 0),
        ("a, b = split(x, 2, axis=-1)\ny = concat([a * b, a + b], axis=-1)", MATRIX, [0], 0),
        ("y = sum(relu(x)[ids], axis=0)", MATRIX | IDS, [0], 0),
        (
            "g = x.reshape(N, 4, -1)\ny = (g - g.mean(-1, keepdims=True)).reshape(N, C) * w",
            shaped(x="N C", w="C"),
            [0],
            0,
        ),
        ("y = concat([x, w], axis=0)", shaped(x="N C", w="M C"), [0, 0], 0),
        ("y = sum(max(x, axis=1), axis=0)", MATRIX, [0, 1], 1),
        ("y = x - mean(x, axis=0) - mean(x, axis=1, keepdims=True)", MATRIX, [0, 1], 1),
        ("y = x[ids + 1]", MATRIX | IDS, [0, 1], 1),
        ("y = sum(concat([x, w], axis=0), axis=0)", shaped(x="N C", w="M C"), [0, 0, 1], 1),
        ("y = copy(x * 2).T", MATRIX, [0, 1], 1),
    ],
)
def test_only_what_strides_cannot_reach_goes_through_the_workspace(compute, inputs, levels, stored):
    cut = cut_into_stages(operator(compute, inputs))
    assert ([stage.level for stage in cut.stages], len(cut.stored)) == (levels, stored)


def test_outputs_over_different_axes_do_not_wait_for_each_other():
    cut = cut_into_stages(operator("y = sum(x, axis=0)\nz = sum(x, axis=1)", MATRIX, {"y": F, "z": F}))
    assert ([stage.level for stage in cut.stages], cut.stored) == ([0, 0], {})


def test_a_value_that_every_call_needs_takes_no_shape_that_only_some_have():
    compute = "t = x - mean(x, axis=-1, keepdims=True)\nz = t * w if w is not None else t\ny = (t * t).sum(0)"
    optional = {"dtype": F, "optional": True}
    op = operator(compute, {"x": F, "w": optional}, {"y": F, "z": optional})
    stages = cut_into_stages(op).stages
    shared = [task for stage in stages for task in stage.tasks if task.target.tensor not in ("y", "z")]
    assert shared and not any(step.method == "broadcast_to" for task in shared for step in task.target.steps)


def test_an_update_waits_for_all_that_read_the_old_value():
    outputs = {"x": F, "y": F}
    cut = cut_into_stages(operator("y = sum(x, axis=0)\nx = x / sum(x, axis=1, keepdims=True)", MATRIX, outputs))
    assert [(stage.level, stage.outputs[0].path.tensor == "y") for stage in cut.stages] == [(0, True), (1, False)]


def test_too_many_views_in_one_stage_are_refused_and_the_advice_works(tmp_path):
    def taps(numbers):
        return " + ".join(f"x[{n}:{n - 30}]" for n in numbers)

    with pytest.raises(opgen.InputError, match=r"(?s)sample.yaml:\d+.*more than 24 .*h = copy\(h\)"):
        opgen.generate(operator(f"h = {taps(range(15))}\ny = h + {taps(range(15, 28))}"), tmp_path)
    assert not list(tmp_path.iterdir())
    opgen.generate(operator(f"h = {taps(range(15))}\nh = copy(h)\ny = h + {taps(range(15, 28))}"), tmp_path)


def test_too_many_stages_are_refused(tmp_path):
    with pytest.raises(opgen.InputError, match=r"(?s)more than 32 stages.*two operators"):
        opgen.generate(operator("h = x\n" + "h = copy(h + 1)\n" * 40 + "y = h"), tmp_path)


@pytest.mark.parametrize("compute", ["y = x.T", "y = x[1:]", "y = sum(max(x, axis=1), axis=0)"])
def test_a_chip_that_lacks_the_copies_is_named(tmp_path, compute):
    with pytest.raises(opgen.InputError, match=r"sample.yaml:\d+.*ascend310p"):
        opgen.generate(operator(compute, soc=["ascend910b", "ascend310p"]), tmp_path)


NORMS = "y = q / sum(q * q, axis=-1, keepdims=True)\nz = k / sum(k * k, axis=-1, keepdims=True)"


@pytest.mark.parametrize(
    ("compute", "inputs", "keys", "strided"),
    [
        (NORMS, shaped(q="T A", k="T B"), {}, True),
        ("y = q * w\nz = k * w", shaped(q="T H D", k="T G D", w="D"), {}, True),
        (NORMS, shaped(q="T A") | {"k": {"dtype": F, "shape": ["T", 1]}}, {}, True),
        (NORMS, shaped(q="T A", k="T A"), {}, False),
        (NORMS, shaped(q="T A", k="T B"), {"schedule": "general"}, False),
        ("y = q + 1\nz = k + 1", shaped(q="T A", k="T B"), {"soc": "ascend310p"}, False),
        ("y = q + k\nz = k", shaped(q="T A", k="T B"), {}, False),
        ("y = sum(q, axis=-1) + k\nz = q", shaped(q="T A", k="T"), {}, False),
    ],
)
def test_tensors_of_unrelated_shapes_get_a_stage_each(compute, inputs, keys, strided):
    assert operator(compute, inputs, {"y": F, "z": F}, **keys).is_strided == strided


def test_an_edited_kernel_for_unrelated_shapes_stays(tmp_path):
    spec = (NORMS, shaped(q="T A", k="T B"), {"y": F, "z": F})
    opgen.generate(operator(*spec, schedule="general"), tmp_path)
    edit(tmp_path / "op_kernel/sample.cpp", "class Kernel", "// mine\nclass Kernel")
    for _ in range(2):
        assert any("stays on the schedule general" in note for note in opgen.generate(operator(*spec), tmp_path).notes)
    assert "// mine" in (tmp_path / "op_kernel/sample.cpp").read_text()
    shutil.rmtree(tmp_path / ".opgen")
    assert any(
        "stays on the schedule general" in note for note in opgen.generate(operator(*spec), tmp_path, adopt=True).notes
    )
    assert "Schedule box-rows" in " ".join(str(opgen.explain(tmp_path, {"q": [4, 64], "k": [4, 64]})).split())
