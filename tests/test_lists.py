"""Formulas that apply to each member of tensor lists."""

import numpy as np
import pytest
from support import SAMPLES, assert_formatted, assert_verified, edit, make_project, spec_text

import opgen
from opgen.cases.case import Case
from opgen.hardware import CHIPS
from opgen.schedules.lists.tiling import ALL_CORES
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import BLOCK_DIM, SCHEDULE_MODE

LIST = {"dtype": "float32", "list": True}
SHAPES = [(3, 5), (0,), (), (700, 1001), (513,), (40_000,)]
NORM = SAMPLES / "cann_bench/foreach_norm.yaml"
NARROWED = {"soc": "Ascend910B2", "dtypes": {"x": "float32"}}


def members(seed, shapes=SHAPES):
    return [np.random.default_rng(seed).standard_normal(shape, np.float32) for shape in shapes]


def test_members_share_the_cores_and_a_scalar(tmp_path):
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
    assert_verified(project, **NARROWED, effort="quick")
    edit(project / "op_kernel/sample.cpp", "gList_.GetDataPtr<float>(member)", "xList_.GetDataPtr<float>(member)")
    assert "should be" in str(opgen.verify_project(project, **NARROWED, effort="quick"))


def test_each_member_is_reduced_by_itself(tmp_path):
    outputs = {"y": LIST, "at": {"dtype": "int32", "list": True}}
    project = make_project(tmp_path, "y = x - mean(x)\nat = argmax(x)", {"x": LIST}, outputs)
    x = members(3, [shape for shape in SHAPES if shape != (0,)])
    y = opgen.run(project, {"x": x}, strict=True).outputs
    for index, member in enumerate(x):
        np.testing.assert_allclose(y[f"y[{index}]"], member - member.mean(dtype=np.float64), atol=1e-6)
        assert y[f"at[{index}]"] == member.argmax()


def test_verify_passes_the_norm_and_finds_a_short_workspace(tmp_path):
    project = opgen.generate(NORM, tmp_path).directory
    assert_formatted(project)
    assert_verified(project, **NARROWED, effort="quick")
    edit(project / "op_host/bench_foreach_norm.cpp", "2 * tiling.cores", "tiling.cores")
    assert "workspace is too small" in str(opgen.verify_project(project, strict=True, **NARROWED, effort="quick"))


def test_infer_gives_each_member_its_shape():
    op = opgen.parse_spec(spec_text("y = x * 2\nn = sum(x)", {"x": LIST}, {"y": LIST, "n": LIST}))
    shapes = {name: output.shape for name, output in opgen.infer(op, {"x": [(2, -1), (7,)]}).items()}
    assert shapes == {"y[0]": (2, -1), "y[1]": (7,), "n[0]": (), "n[1]": ()}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"cores": 49}, "blocks are launched"),
        ({"tileLength": 100}, "do not fit their buffers"),
        ({"scratchLength": 8}, "too small for the reducer"),
        ({"scratchLength": 60_000}, "bytes of UB"),
        ({"members": 1}, "not those of their shapes"),
        ({"owners": (ALL_CORES, ALL_CORES)}, "fewer tiles"),
        ({"owners": (48, ALL_CORES)}, "not launched"),
        ({BLOCK_DIM: 1}, "the kernel counts on"),
        ({SCHEDULE_MODE: 0}, "may hang"),
    ],
)
def test_invariants(change, words):
    schedule = choose_schedule(opgen.load_spec(NORM))
    case = Case(CHIPS["Ascend910B2"], schedule.op.rows[0], {"x[0]": (5,), "x[1]": (10**6,)}, {"scalar": 2.0})
    tiler = schedule.tiler()
    tiling = tiler.tile(case)
    fields = {**tiler.fields(case, tiling), BLOCK_DIM: tiling.block_dim, SCHEDULE_MODE: 1}
    assert not list(tiler.broken_invariants(case, tiling, fields))
    assert words in "; ".join(tiler.broken_invariants(case, tiling, fields | change))
