"""Formulas that apply to each member of tensor lists."""

import numpy as np
import pytest
from support import SAMPLES, assert_formatted, assert_verified, edit, make_project, spec_text

import opgen
from opgen.hardware import CHIPS
from opgen.schedules.lists.tiling import ALL_CORES, MemberCut, broken_invariants, cut_members
from opgen.schedules.registry import plan_operator

LIST = {"dtype": "float32", "list": True}
SHAPES = [(3, 5), (0,), (), (700, 1001), (513,), (40_000,)]
NORM = SAMPLES / "cann_bench/foreach_norm.yaml"
NARROWED = {"soc": "Ascend910B2", "dtypes": {"x": "float32"}}


def members(seed, shapes=SHAPES):
    return [np.random.default_rng(seed).standard_normal(shape, np.float32) for shape in shapes]


def test_members_share_the_cores_and_a_scalar(tmp_path, brief):
    project = make_project(tmp_path, "y = x - rate * g", {"x": LIST, "rate": "float32", "g": LIST}, {"y": LIST})
    assert_formatted(project)
    x, g, rate = members(1), members(2), np.float32(0.5)
    result = opgen.run(project, {"x": x, "rate": rate, "g": g}, strict=True)
    for actual, a, b in zip(result.outputs.values(), x, g, strict=True):
        np.testing.assert_array_equal(actual, a - rate * b, strict=True)
    assert max(result.counts.core_bytes) <= 1.1 * sum(result.counts.core_bytes) / result.chip.cores
    for changed, words in (
        ({"g": g[:2]}, "x has 6 members and g 2"),
        ({"g": [*g[:4], g[0], g[5]]}, "in member 4 of the lists"),
        ({"rate": np.ones((1, 1), "f")[:0]}, "do not broadcast"),
    ):
        with pytest.raises(opgen.RefusalError, match=words):
            opgen.run(project, {"x": x, "rate": rate, "g": g} | changed)
    assert_verified(project, **NARROWED)
    edit(project / "op_kernel/sample.cpp", "gList_.GetDataPtr<float>(member)", "xList_.GetDataPtr<float>(member)")
    assert "elements are wrong" in str(opgen.verify_project(project, **NARROWED))


def test_each_member_is_reduced_by_itself(tmp_path):
    outputs = {"y": LIST, "at": {"dtype": "int32", "list": True}}
    project = make_project(tmp_path, "y = x - mean(x)\nat = argmax(x)", {"x": LIST}, outputs)
    x = members(3, [shape for shape in SHAPES if shape != (0,)])
    y = opgen.run(project, {"x": x}, strict=True).outputs
    for index, member in enumerate(x):
        np.testing.assert_allclose(y[f"y[{index}]"], member - member.mean(dtype=np.float64), atol=1e-6)
        assert y[f"at[{index}]"] == member.argmax()


def test_verify_passes_the_norm_and_finds_a_short_workspace(tmp_path, brief):
    project = opgen.generate(NORM, tmp_path).directory
    assert_formatted(project)
    assert_verified(project, **NARROWED)
    edit(project / "op_host/bench_foreach_norm.cpp", "2 * tiling->cores", "tiling->cores")
    assert "workspace is too small" in str(opgen.verify_project(project, strict=True, **NARROWED))


def test_infer_gives_each_member_its_shape():
    op = opgen.parse_spec(spec_text("y = x * 2\nn = sum(x)", {"x": LIST}, {"y": LIST, "n": LIST}))
    shapes = {name: output.shape for name, output in opgen.infer(op, {"x": [(2, -1), (7,)]}).items()}
    assert shapes == {"y[0]": (2, -1), "y[1]": (7,), "n[0]": (), "n[1]": ()}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"cores": 49}, "blocks are launched"),
        ({"tile_length": 100}, "do not fit their buffers"),
        ({"scratch_length": 8}, "too small for the reducer"),
        ({"scratch_length": 60_000}, "bytes of UB"),
        ({"members": [MemberCut(5, 5, 0)]}, "not those of their shapes"),
        ({"members": [MemberCut(5, 5, ALL_CORES)]}, "fewer tiles"),
        ({"members": [MemberCut(5, 5, 48)]}, "not launched"),
    ],
)
def test_invariants(change, words):
    plan, lengths = plan_operator(opgen.load_spec(NORM)), [5, 10**6]
    rest = (plan, next(iter(plan.variants)), CHIPS["Ascend910B2"])
    cut = cut_members(*rest, lengths)
    assert not list(broken_invariants(cut, lengths, *rest))
    assert words in "; ".join(broken_invariants(cut._replace(**change), lengths, *rest))


@pytest.mark.parametrize(
    ("formula", "inputs", "output", "words"),
    [
        ("y = x", {}, "float32", "must be a list too"),
        ("y = sum(x, axis=0)", {}, LIST, "each member as a whole"),
        ("y = split(x, 2)[0]", {}, LIST, "cannot split"),
        ("y = x + sum(s)", {"s": "float32"}, LIST, "reduces no list"),
        ("y = s", {"s": "float32"}, LIST, "depends on no list"),
        ("y = x + s", {"s": {"dtype": "float32", "shape": [4]}}, LIST, "has one element"),
        ("y = x + w", {"w": {**LIST, "shape": [4]}}, LIST, "shapes of their own"),
    ],
)
def test_refused(tmp_path, formula, inputs, output, words):
    with pytest.raises(opgen.InputError, match=words):
        make_project(tmp_path, formula, {"x": LIST, **inputs}, {"y": output})
