"""Kernels that broadcast and reduce, against NumPy written out here."""

import numpy as np
import pytest
from random_formulas import random_reducing_spec
from support import SAMPLES, assert_formatted, assert_verified, make_project, spec_text

import opgen
from opgen.model import Project


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def softmax(x, axis):
    e = np.exp(x.astype(np.float64) - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def on_boxes(name):
    return opgen.parse_spec((SAMPLES / f"{name}.yaml").read_text() + "schedule: general\n")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    root = tmp_path_factory.mktemp("samples")

    def run(name, inputs, soc=None, **attrs):
        opgen.generate(on_boxes(name), root / name)
        return opgen.run(root / name, inputs, attrs=attrs, soc=soc, strict=True)

    return run


def assert_long_bursts(result):
    counts = result.counts
    assert counts.gm_read_bytes + counts.gm_write_bytes >= 128 * counts.gm_bursts


@pytest.mark.parametrize(
    ("a", "b", "key"),
    [
        ((4, 64), (4, 1), 1),
        ((7, 126), (126,), 1),
        ((5, 1, 3), (1, 4, 1), 1),
        ((2, 1) * 4, (1, 3) * 4, 1),
        ((2,) * 9, (2,) * 9, 0),
        ((), (300, 70), 0),
        ((1, 300, 70), (300, 70), 0),
        ((0, 3), (1, 3), 0),
        ((350_000, 3), (3,), 1),
        ((1024, 1), (1, 1024), 1),
        ((30_000, 7, 5), (30_000, 1, 5), 1),
    ],
)
def test_broadcast(sample, a, b, key):
    a, b = normal(*a), normal(*b)
    result = sample("scaled_add", {"a": a, "b": b}, scale=0.5)
    y = result.outputs["y"]
    np.testing.assert_array_equal(y, a + b * np.float32(0.5), strict=True)
    assert result.tiling_key == key
    if y.size > 10**6:
        assert_long_bursts(result)


@pytest.mark.parametrize(
    ("shape", "dim"), [((5, 126), -1), ((3, 120_000), 1), ((100_000, 11), -1), ((1024, 1024), 0), ((49, 30_000), 1)]
)
def test_softmax(sample, shape, dim):
    x = normal(*shape)
    result = sample("softmax", {"x": x}, dim=dim)
    np.testing.assert_allclose(result.outputs["y"], softmax(x, dim), rtol=1e-5)
    if x.size > 10**6:
        assert_long_bursts(result)


@pytest.mark.parametrize(("shape", "shared"), [((2, 8192), False), ((60, 7168), False), ((2, 120_000), True)])
def test_only_long_rows_are_shared(sample, shape, shared):
    assert (sample("softmax", {"x": normal(*shape)}, dim=1).counts.sync_alls > 0) == shared


@pytest.mark.parametrize("soc", ["Ascend910B2", "Ascend310B1"])
@pytest.mark.parametrize(
    ("a", "b", "route"),
    [
        ((40, 9, 64), (40, 1, 64), "repeat"),
        ((3, 70, 24), (24,), "repeat"),
        ((5000, 8), (5000, 1), "brcb"),
        ((2, 7, 1000), (7, 1), "brcb"),
        ((300, 5), (300, 1), "gather"),
    ],
)
def test_gather_is_left_for_unaligned_rows(sample, soc, a, b, route):
    told = opgen.explain(on_boxes("scaled_add"), {"a": a, "b": b}, dtypes={"a": "float32"}, attrs={"scale": 1}, soc=soc)
    assert told.to_json()["tiling"]["routes"]["b"] == route
    a, b = normal(*a), normal(*b)
    np.testing.assert_array_equal(sample("scaled_add", {"a": a, "b": b}, soc, scale=1).outputs["y"], a + b)


@pytest.mark.parametrize("soc", ["Ascend910B2", "Ascend310B1"])
def test_padding_enters_no_result(sample, soc):
    y = sample("softmax", {"x": np.full((2, 9), -1, np.float32)}, soc).outputs["y"]
    np.testing.assert_array_equal(y, np.full((2, 9), 1 / 9, np.float32))


def test_a_row_beyond_ub_takes_one_more_pass_for_each_reduction(sample):
    x = normal(120_000)
    result = sample("softmax", {"x": x}, "Ascend310B1")
    np.testing.assert_allclose(result.outputs["y"], softmax(x, 0), rtol=1e-5)
    assert 2 * x.nbytes < result.counts.gm_read_bytes <= 3 * x.nbytes


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((2, 3, 4, 5), (0, 2)), ((2, 3, 4, 5), (-1, 1, 3)), ((2**20,), ()), ((350_000, 3), (0,)), ((3, 0, 2), (1,))],
)
def test_int32_sums_are_exact_and_wrap(sample, shape, axes):
    x = np.random.default_rng(7).integers(-(2**31), 2**31, shape, np.int32)
    result = sample("reduce_sum", {"x": x}, axes=axes, keep_dims=True)
    expected = x.sum(tuple({axis % x.ndim for axis in axes}) or None, np.int32, keepdims=True)
    np.testing.assert_array_equal(result.outputs["y"], expected, strict=True)
    if x.size > 10**6:
        assert_long_bursts(result)


def test_half_is_summed_in_float32(sample):
    x = np.tile(np.float16([60000, 60000, -60000, -60000, 1]), 1000)
    assert sample("reduce_sum", {"x": np.sort(x)}).outputs["y"] == pytest.approx(1000, abs=16)


def test_a_sum_that_cores_share_does_not_depend_on_their_order(tmp_path):
    project = Project(opgen.generate(on_boxes("reduce_sum"), tmp_path).directory)
    op, x = project.operator(), normal(10**6)
    results = [project.run(op, project.chip(op), {"x": x}, strict=True, order_seed=seed) for seed in range(3)]
    assert results[0].block_dim == 48
    assert len({result.outputs["y"].tobytes() for result in results}) == 1


def test_results_meet_operands_with_and_without_their_axes(tmp_path):
    formula = """
        centred = x - mean(x, axis=1, keepdims=True)
        spread = max(x, axis=1) - min(x, axis=1) + bias
        weighted = sum(x * w, axis=1) / sum(w, axis=1)
        positive = sum(centred > 0, axis=1)
    """
    outputs = {"centred": "float32", "spread": "float32", "weighted": "float32", "positive": "int32"}
    project = make_project(tmp_path, formula, dict.fromkeys(["x", "w", "bias"], "float32"), outputs, schedule="general")
    x, w, bias = normal(6, 50, 7), np.abs(normal(1, 50, 1)), normal(6, 1)
    y = opgen.run(project, {"x": x, "w": w, "bias": bias}, strict=True).outputs
    np.testing.assert_allclose(y["centred"], x - x.mean(1, keepdims=True), atol=1e-6)
    np.testing.assert_array_equal(y["spread"], x.max(1) - x.min(1) + bias)
    np.testing.assert_allclose(y["weighted"], (x * w).sum(1) / w.sum(1), atol=1e-6)
    np.testing.assert_array_equal(y["positive"], (x > x.mean(1, keepdims=True)).sum(1))

    with pytest.raises(opgen.RefusalError, match=r"w \[1, 1, 1\] must have the same dims where they are reduced"):
        opgen.run(project, {"x": x, "w": w[:, :1], "bias": bias})
    with pytest.raises(opgen.RefusalError, match="maximum or minimum is undefined"):
        opgen.run(project, {"x": x[:, :0], "w": w[:, :0], "bias": bias})


def test_indices_are_the_first_and_nan_wins(tmp_path):
    formula = "first = argmax(x, axis=axes)\nlast = argmin(n, axis=axes)"
    inputs, outputs = {"x": "float32", "n": "int8"}, {"first": "int64", "last": "int32"}
    project = make_project(tmp_path, formula, inputs, outputs, attrs={"axes": "list_int"}, schedule="general")
    for shape, axes in (((900_000,), [0]), ((3000, 300), [0]), ((50_000, 5), [1]), ((40, 30, 20), [])):
        x = np.round(normal(*shape) * 2)
        n = (x * 20).clip(-128, 127).astype(np.int8)
        x.flat[[x.size // 2, x.size - 1]] = np.nan
        result = opgen.run(project, {"x": x, "n": n}, attrs={"axes": axes}, strict=True).outputs
        axis = axes[0] if axes else None
        np.testing.assert_array_equal(result["first"], x.argmax(axis), strict=True)
        np.testing.assert_array_equal(result["last"], n.argmin(axis))


def test_the_mean_of_nothing_is_nan(sample):
    y = sample("rms_norm", {"x": normal(3, 0), "gamma": normal(0)}).outputs
    assert (y["y"].shape, y["rstd"].shape, np.isnan(y["rstd"]).all()) == ((3, 0), (3, 1), True)


def test_each_output_has_the_shape_of_its_own_inputs(tmp_path):
    inputs, outputs = {"a": "float32", "b": "bool"}, {"y": "float32", "z": "bool"}
    project = make_project(tmp_path, "y = where(b, a, 0)\nz = ~b", inputs, outputs, schedule="general")
    for a, b in ((normal(9000, 5, 3), normal(5, 1) > 0), (normal(0, 1), normal(4) > 0)):
        result = opgen.run(project, {"a": a, "b": b}, strict=True).outputs
        np.testing.assert_array_equal(result["y"], np.where(b, a, 0), strict=True)
        np.testing.assert_array_equal(result["z"], ~b, strict=True)


@pytest.mark.parametrize(
    ("name", "shapes", "words"),
    [
        ("scaled_add", {"a": (2, 1) * 4 + (2,), "b": (1, 2) * 4 + (1,)}, "more than the 8 dims"),
        ("scaled_add", {"a": (2**31, 1), "b": (1, 2**31)}, "overflows"),
        ("reduce_sum", {"x": (2,) * 9}, "x [2, 2, 2, 2, 2, 2, 2, 2, 2] has more than the 8 dims"),
        ("reduce_sum", {"x": (2**32, 2**32)}, "overflows"),
    ],
)
def test_tiling_refuses(tmp_path, name, shapes, words):
    project = Project(opgen.generate(on_boxes(name), tmp_path).directory)
    op = project.operator()
    (reply,) = project.host.tile([project.infer(op, project.chip(op), shapes, {}, {}).call])
    assert reply.value is None
    assert words in reply.output


@pytest.mark.parametrize(
    ("formula", "reason", "nearest"),
    [
        ("y = sum(x, axis=1.5)", "does not give axes", "list of them"),
        ("y = sum(x, keepdims=2)", "keepdims is True, False or a bool attribute", ""),
        ("y = sum(x, where=1)", "sum() is written", "axis=..."),
        ("y = x + sum(3)", "depends on no input", ""),
    ],
)
def test_a_formula_that_no_schedule_fits(tmp_path, formula, reason, nearest):
    with pytest.raises(opgen.InputError) as caught:
        make_project(tmp_path / "p", formula)
    assert reason in str(caught.value)
    assert nearest in str(caught.value)
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [("y = sum(x, axis=1)", ["N"], ["C"]), ("y = max(x * w, axis=-1, keepdims=True)", ["N", 1], ["N"])],
)
def test_an_output_may_state_the_dims_that_the_formula_gives_it(formula, right, wrong):
    inputs = {"x": {"dtype": "float32", "shape": ["N", "C"]}, "w": {"dtype": "float32", "shape": ["C"]}}
    op = opgen.parse_spec(spec_text(formula, inputs, {"y": {"dtype": "float32", "shape": right}}))
    assert opgen.infer(op, {"x": (4, 5), "w": (5,)})["y"].shape == (4, 1)[: len(right)]
    with pytest.raises(opgen.InputError, match="this rule is not that one"):
        opgen.parse_spec(spec_text(formula, inputs, {"y": {"dtype": "float32", "shape": wrong}}))


def test_a_blocked_format_cannot_be_reduced(tmp_path):
    with pytest.raises(opgen.InputError, match="NC1HWC0"):
        make_project(tmp_path, "y = sum(x, axis=1)", {"x": {"dtype": "float32", "format": "NC1HWC0"}})


def test_a_project_gets_only_the_headers_that_it_uses(tmp_path):
    def headers(name, *spec):
        return {
            path.name
            for path in make_project(tmp_path / name, *spec, schedule="auto" if name == "same" else "general").glob(
                "op_*/lib/box*.h"
            )
        }

    same = {"a": "float32", "b": {"dtype": "float32", "shape": "same(a)"}}
    assert not headers("same", "y = a + b", same)
    broadcast = headers("broadcast", "y = a + b", dict.fromkeys("ab", "float32"))
    assert headers("reduce", "y = sum(x)") - broadcast == {"box_reduce.h", "box_reducer.h"}


def test_a_teams_templates_without_schedules_keep_one_shape(tmp_path):
    template = opgen.copy_template("op_kernel/op_tiling.h.j2", tmp_path / "team")
    template.write_text(template.read_text().replace("{% if schedule %}", "{% if false %}"))
    opgen.generate(SAMPLES / "scaled_add.yaml", tmp_path / "p", templates=tmp_path / "team")
    assert not list(tmp_path.glob("p/op_*/**/box*"))
    assert "does not broadcast" in str(assert_verified(tmp_path / "p", shapes={"a": (9,), "b": (9,)}, soc="ascend310b"))
    with pytest.raises(opgen.InputError, match="do not write a schedule for a formula that reduces"):
        opgen.generate(SAMPLES / "softmax.yaml", tmp_path / "p")


def test_the_formula_appears_once(tmp_path):
    kernel = (opgen.generate(on_boxes("softmax"), tmp_path).directory / "op_kernel/softmax_custom.cpp").read_text()
    assert (kernel.count("void Formula"), kernel.count("Exp(")) == (1, 1)


def test_tensors_named_like_the_schedule(tmp_path):
    inputs = dict.fromkeys(["box", "boxes", "space", "total0"], "float32")
    text = spec_text("cut = sum(box * boxes + space - total0, axis=-1)", inputs, {"cut": "float32"}, schedule="general")
    x = normal(3, 5)
    result = opgen.run(opgen.generate(opgen.parse_spec(text), tmp_path).directory, dict.fromkeys(inputs, x))
    np.testing.assert_allclose(result.outputs["cut"], (x * x).sum(-1), rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [9, 13, 17])
def test_random_reductions(tmp_path, seed):
    opgen.generate(opgen.parse_spec(random_reducing_spec(seed) + "schedule: general\n"), tmp_path)
    assert_formatted(tmp_path)
    assert "schedules: box-rows, box-columns" in str(assert_verified(tmp_path, effort="quick"))


@pytest.mark.slow
def test_an_empty_last_axis_is_not_joined_to_another_run_of_axes(tmp_path):
    compute = "r = mean(a, axis=[-3, -1], keepdims=True)\ny = r - e\nz = a * r"
    project = make_project(tmp_path, compute, {"a": "bfloat16", "e": "bfloat16"}, {"y": "int64", "z": "bfloat16"})
    assert_verified(project, soc="Ascend910B2", shapes={"a": (2, 3, 0), "e": (2, 1, 1)})


@pytest.mark.parametrize("shape", [(2**31,), (2, 2**31), (2**31, 2)])
def test_every_schedule_refuses_an_index_past_int32(tmp_path, shape):
    project = make_project(tmp_path, "y = argmax(x, axis=axes)", outputs={"y": "int32"}, attrs={"axes": "list_int"})
    options = {"dtypes": {"x": "float32"}, "attrs": {"axes": [shape.index(2**31)]}, "soc": "Ascend910B2"}
    assert_verified(project, shapes={"x": shape}, **options)
