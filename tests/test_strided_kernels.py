"""Strided kernels on the strict model, against NumPy itself. Each shape is there for a path through the kernel."""

import numpy as np
import pytest
from support import assert_formatted, assert_verified, make_project

import opgen

F, H = "float32", "float16"
slow = pytest.mark.slow


def normal(*shape, dtype=F):
    return np.array(np.random.default_rng(sum(shape)).standard_normal(shape), dtype)


def indices(limit, *shape, dtype="int64"):
    """Some are negative, and some out of range."""
    return np.random.default_rng(sum(shape)).integers(-limit - 2, limit + 2, shape).astype(dtype)


def in_range(ids, limit):
    return np.clip(np.where(ids < 0, ids + limit, ids), 0, limit - 1)


def run(project, attrs=None, **inputs):
    return opgen.run(project, inputs, attrs=attrs, strict=True)


def routes(project, attrs=None, **inputs):
    shapes = {name: array.shape for name, array in inputs.items()}
    return " ".join(str(opgen.explain(project, shapes, attrs=attrs)).split())


def test_a_moved_last_axis_is_turned_by_the_transpose_unit(tmp_path):
    project = make_project(tmp_path, "y = transpose(x, perm)", {"x": H}, {"y": H}, attrs={"perm": "list_int"})
    assert_formatted(project)
    for shape, perm in [((3, 150, 70), [0, 2, 1]), ((5, 9, 4, 64), [2, 0, 1, 3]), ((300, 3), [1, 0]), ((0, 4), [1, 0])]:
        x = normal(*shape, dtype=H)
        result = run(project, {"perm": perm}, x=x)
        np.testing.assert_array_equal(result.outputs["y"], x.transpose(perm))
    assert "TransDataTo5HD" in routes(project, {"perm": [1, 0]}, x=normal(150, 70))


@slow
@pytest.mark.parametrize(("dtype", "index"), [(H, "int64"), ("int8", "int32")])
def test_elements_are_looked_up_in_ub_or_one_by_one(tmp_path, dtype, index):
    inputs = {"x": dtype, "ids": index}
    project = make_project(tmp_path, "y = take_along_axis(x, ids, axis)", inputs, {"y": dtype}, attrs={"axis": "int"})
    for shape, taken, axis in [((40, 300), (40, 77), 1), ((50, 70), (33, 70), 0), ((2, 70_000), (2, 90), 1)]:
        x, ids = (normal(*shape) * 30).astype(dtype), indices(shape[axis], *taken, dtype=index)
        y = run(project, {"axis": axis}, x=x, ids=ids).outputs["y"]
        np.testing.assert_array_equal(y, np.take_along_axis(x, in_range(ids, shape[axis]), axis))


@slow
def test_group_norm_in_one_tile_in_passes_and_on_teams_of_cores(tmp_path):
    compute = """
        g = x.reshape(N, groups, -1)
        y = ((g - g.mean(-1, keepdims=True)) * rsqrt(g.var(-1, keepdims=True))).reshape(x.shape) * w[:, None]
    """
    inputs = {"x": {"dtype": H, "shape": ["N", "C", "L"]}, "w": {"dtype": H, "shape": ["C"]}}
    project = make_project(tmp_path, compute, inputs, {"y": H}, attrs={"groups": "int"})
    for shape, groups in [((3, 12, 5), 4), ((24, 8, 9000), 2), ((1, 6, 30_000), 2), ((1, 30, 70_000), 30)]:
        x, w = normal(*shape, dtype=H), normal(shape[1], dtype=H)
        g = x.astype(float).reshape(shape[0], groups, -1)
        expected = ((g - g.mean(-1, keepdims=True)) / g.std(-1, keepdims=True)).reshape(shape) * w[:, None]
        np.testing.assert_allclose(run(project, {"groups": groups}, x=x, w=w).outputs["y"], expected, 1e-3, 1e-5)


@slow
def test_a_reshape_that_cuts_across_another_tensor_is_refused_and_the_advice_works(tmp_path):
    compute = "g = x.reshape(4, -1)\ny = (g - g.mean(-1, keepdims=True)).reshape(x.shape) * w"
    x, w = normal(6, 10), normal(10)
    with pytest.raises(opgen.RefusalError, match=r"cuts across the dims.*copy\("):
        run(make_project(tmp_path / "fused", compute, {"x": F, "w": F}), x=x, w=w)
    project = make_project(tmp_path / "stored", compute.replace("y = (", "y = copy("), {"x": F, "w": F})
    g = x.reshape(4, -1)
    np.testing.assert_allclose(run(project, x=x, w=w).outputs["y"], (g - g.mean(1)[:, None]).reshape(6, 10) * w, 1e-4)


@slow
def test_margins_are_filled_and_a_view_of_itself_updates_a_tensor(tmp_path):
    project = make_project(
        tmp_path, "y = pad(x, ((1, 0), (2, 3)), constant_values=7)\nx = flip(x, 0)", None, {"x": F, "y": F}
    )
    for x in (normal(3, 5), normal(700, 90)):
        outputs = run(project, x=x).outputs
        np.testing.assert_array_equal(outputs["y"], np.pad(x, ((1, 0), (2, 3)), constant_values=7))
        np.testing.assert_array_equal(outputs["x"], x[::-1])


@slow
def test_an_operand_that_is_broadcast_along_the_axis_of_a_concat(tmp_path):
    project = make_project(tmp_path, "y = concat([a * s, b], axis=-1) * w", dict.fromkeys("asbw", F))
    a, b, w = normal(3, 5), normal(3, 2), normal(4, 1, 7)
    for s in (normal(3, 1), normal()):
        np.testing.assert_array_equal(run(project, a=a, s=s, b=b, w=w).outputs["y"], np.hstack([a * s, b]) * w)


@slow
def test_unrelated_shapes_that_the_spec_leaves_open_are_refused_and_the_advice_works(tmp_path):
    spec = ("y = sum(q, axis=-1)\nz = sum(k, axis=-1)", {"q": F, "k": F}, {"y": F, "z": F})
    q, k = np.ones((4, 96), F), np.ones((3, 32), F)
    with pytest.raises(opgen.RefusalError, match="schedule: strided"):
        run(make_project(tmp_path / "open", *spec), q=q, k=k)
    outputs = run(make_project(tmp_path / "strided", *spec, schedule="strided"), q=q, k=k).outputs
    assert (outputs["y"].tolist(), outputs["z"].tolist()) == ([96] * 4, [32] * 3)


def test_an_absent_tensor_costs_no_call_and_no_ub(tmp_path):
    def cost(name, compute, inputs):
        result = run(make_project(tmp_path / name, compute, inputs, schedule="strided"), x=normal(100_000))
        return result.counts.vector_calls, result.counts.copies, result.counts.ub_bytes

    inputs = {"x": F, "b": {"dtype": F, "optional": True}}
    assert cost("absent", "y = exp(x)\ny = y + b if b is not None else y", inputs) == cost("none", "y = exp(x)", None)


@slow
@pytest.mark.parametrize("soc", ["ascend310b", "ascend950"])
def test_other_chips(tmp_path, soc):
    compute = "h = take_along_axis(x.T, ids, axis=-1)\ny = concat([h, h - max(mean(h, axis=0))], axis=-1)"
    assert_verified(make_project(tmp_path, compute, {"x": H, "ids": "int32"}, {"y": H}, soc=soc), effort="quick")


@pytest.mark.slow
def test_an_optional_output_of_an_inputs_shape_verifies(tmp_path):
    make_project(tmp_path, "y = x * 2\nz = x + 1", outputs={"y": F, "z": {"dtype": F, "optional": True}})
    assert_verified(tmp_path, effort="quick")
