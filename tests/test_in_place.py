"""Updates in place beside reductions, broadcasts, one-element tensors and lists."""

import numpy as np
import pytest
from support import assert_formatted, assert_verified, edit, make_project, slow_among, spec_text

import opgen

ROWS = {"dtype": "float32", "shape": ["...", "C"]}
NORM = "r = x + r\ny = r * rsqrt(mean(r * r, axis=-1, keepdims=True) + 1e-6) * gamma"
SGD = "step = step + 1\nm = 0.5 * m + g\nw = w - m / step"


def add_norm(folder, **keys):
    inputs = {"x": ROWS, "r": ROWS, "gamma": {"dtype": "float32", "shape": ["C"]}}
    return make_project(folder, NORM, inputs, {"y": "float32", "r": "float32"}, **keys)


def sgd_on_lists(folder, compute=SGD):
    listed = {"dtype": "float32", "list": True}
    updated = {"step": "int32", "w": listed, "m": listed}
    return make_project(folder, compute, {**updated, "g": listed}, updated)


@pytest.mark.parametrize("schedule", slow_among(["rows", "general"], "general"))
def test_a_residual_is_added_once_however_long_the_rows(tmp_path, schedule):
    project, rng = add_norm(tmp_path, schedule=schedule), np.random.default_rng(0)
    for shape in [(1, 1), (70, 300), (2, 100_001), (50, 20_000)]:
        x, r, gamma = (rng.normal(size=dims).astype(np.float32) for dims in (shape, shape, shape[1:]))
        found = opgen.run(project, {"x": x, "r": r, "gamma": gamma}, strict=True).outputs
        np.testing.assert_array_equal(found["r"], x + r)
        norm = np.sqrt(np.mean(np.square(x + r, dtype=np.float64), -1, keepdims=True) + 1e-6)
        np.testing.assert_allclose(found["y"], (x + r) / norm * gamma, rtol=1e-5)


@pytest.mark.slow
def test_verify_sees_a_write_in_too_early_a_pass(tmp_path, monkeypatch):
    assert_verified(add_norm(tmp_path / "right"), effort="quick")
    find_passes = opgen.schedules.grid.schedule.find_passes
    monkeypatch.setattr(
        "opgen.schedules.grid.schedule.find_passes", lambda graph, inputs, _: find_passes(graph, inputs, {})
    )
    project = add_norm(tmp_path / "early")
    monkeypatch.undo()
    report = opgen.verify_project(project, effort="quick")
    assert not report.passed and "FAIL  values" in str(report)


def test_an_updated_tensor_may_not_be_broadcast(tmp_path):
    tensors = dict.fromkeys("wm", "float32")
    project = make_project(tmp_path, "m = m + g\nw = w - m", {**tensors, "g": "float32"}, tensors)
    assert_formatted(project)
    w, g = np.ones((3, 40), np.float32), np.arange(40, dtype=np.float32)
    np.testing.assert_array_equal(opgen.run(project, {"w": w, "m": w, "g": g}, strict=True).outputs["w"], -w * g)
    with pytest.raises(opgen.RefusalError, match=r"w \[3, 40\] must broadcast to m \[40\], which is updated in place"):
        opgen.run(project, {"w": w, "m": g, "g": g})


@pytest.mark.parametrize(
    ("compute", "shape", "strided"),
    [
        ("s = s + 1\ny = x / s", None, True),
        ("s = s + u\ny = x / s", [1], True),
        ("s = s + mean(x, axis=0)\ny = x", None, True),
        ("s = maximum(s, max(x, axis=-1, keepdims=True))\ny = exp(x - s)", None, True),
        ("s = s + split(x, 2)[0]\ny = s", None, True),
        ("s = s + x\ny = s * u", None, False),
        ("s = s / sum(s, axis=-1, keepdims=True)\ny = s * u", None, False),
    ],
)
def test_what_is_likely_to_be_broadcast_is_updated_in_stages(compute, shape, strided):
    inputs = {"x": "float32", "u": "float32", "s": {"dtype": "float32", "shape": shape} if shape else "float32"}
    assert opgen.parse_spec(spec_text(compute, inputs, dict.fromkeys("sy", "float32"))).is_strided == strided


def test_an_edited_flat_kernel_stays(tmp_path):
    tensors = dict.fromkeys("sx", "float32")
    make_project(tmp_path, "s = s + 1\nx = x / s", tensors, tensors, schedule="flat")
    edit(tmp_path / "op_kernel/sample.cpp", "class Kernel", "// mine\nclass Kernel")
    result = opgen.generate(opgen.parse_spec(spec_text("s = s + 2\nx = x / s", tensors, tensors)), tmp_path)
    assert any("it stays on the schedule flat" in note for note in result.notes)
    assert "// mine" in (tmp_path / "op_kernel/sample.cpp").read_text()


def test_lists_share_a_step_that_is_updated_once(tmp_path):
    project = sgd_on_lists(tmp_path)
    assert_formatted(project)
    for lengths in [(0,), (5, 0, 100_000)]:
        ones = [np.ones(length, np.float32) for length in lengths]
        found = opgen.run(project, {"step": np.int32([3]), "w": ones, "m": ones, "g": ones}, strict=True).outputs
        assert found["step"].tolist() == [4]
        for member, one in enumerate(ones):
            np.testing.assert_array_equal(found[f"w[{member}]"], one - 1.5 / 4)


@pytest.mark.slow
def test_verify_sees_a_step_that_is_written_before_all_have_read_it(tmp_path):
    project = sgd_on_lists(tmp_path, SGD + "\nw = w / sqrt(1 + sum(g * g))")
    assert_verified(project, effort="quick")
    edit(project / "op_kernel/sample.cpp", "SyncAll();", "")
    assert "race" in str(opgen.verify_project(project, effort="quick"))


def test_a_shared_tensor_cannot_depend_on_a_list(tmp_path):
    with pytest.raises(opgen.InputError, match="all members share 'step', so it cannot depend on the list 'g'"):
        sgd_on_lists(tmp_path, SGD + "\nstep = step + sum(g)")


@pytest.mark.slow
def test_a_tile_does_not_read_past_its_elements_into_those_that_are_being_written(tmp_path):
    inputs = {"x": {"dtype": "int32", "shape": ["N", 4]}}
    project = make_project(tmp_path, "t = x + arange(4)\nx = t + t.sum()", inputs, {"x": "int32"})
    x = np.arange(16_000, dtype=np.int32).reshape(-1, 4) % 9
    t = x + np.arange(4)
    np.testing.assert_array_equal(opgen.run(project, {"x": x}, strict=True).outputs["x"], t + t.sum())
