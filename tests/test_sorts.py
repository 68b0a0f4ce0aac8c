"""`topk`, `sort` and `argsort`. The expected values come from NumPy's stable sort."""

import numpy as np
import pytest
from support import broken_invariants, edit, failed_stages, make_project, quick_cases, slow_among, spec_text

import opgen
from opgen.schedules.tiler import SCHEDULE_MODE

F = "float32"
QUICK = {"soc": "Ascend910B2", "effort": "quick"}
TOP = ("y, i = topk(x, 40)", {"x": F}, {"y": F, "i": "int32"})
LONG_TOP = ("y, i = topk(x, 2500)", *TOP[1:])
SORT = ("y, i = sort(x)", {"x": F}, {"y": F, "i": "int32"})
LONGS = ("i = argsort(x)", {"x": "int64"}, {"i": "int32"})


def awkward(dtype, shape, rng):
    if dtype == F:
        return rng.choice(np.float32([np.nan, -np.inf, np.inf, 0.0, -0.0, *range(-50, 50)]), shape)
    return rng.choice([-(2**63), -(2**62), 0, 2**62], shape) + (rng.integers(0, 4, shape) << rng.integers(0, 45, shape))


def stable_order(x, largest):
    """NaN is above every number, and equal elements keep their order in both directions."""
    ranks = np.searchsorted(np.sort(x, None), x)
    return np.argsort(-ranks if largest else ranks, kind="stable")


@pytest.mark.parametrize("dtype", slow_among([F, "int64"], "int64"))
def test_the_first_k_are_those_of_a_stable_sort(tmp_path, dtype):
    spec = ("y, i = topk(x, k, largest=largest)", {"x": dtype}, {"y": dtype, "i": "int32"})
    project, rng = make_project(tmp_path, *spec, attrs={"k": "int", "largest": "bool"}), np.random.default_rng(0)
    # Short rows, candidates in rounds, and merges with k below a tile and above one.
    for shape, k in [((70, 5), 5), ((200, 128), 33), ((2, 30_001), 2048), ((1, 5388), 2500), ((2, 9000), 4500)]:
        for largest in (True, False):
            x = awkward(dtype, shape, rng)
            found = opgen.run(project, {"x": x}, attrs={"k": k, "largest": largest}, strict=True).outputs
            order = stable_order(x, largest)[:, :k]
            np.testing.assert_array_equal(found["i"], order)
            assert found["y"].tobytes() == np.take_along_axis(x, order, -1).tobytes()


def test_verify_tries_ties_nan_and_empty_tensors():
    rows = [inputs["x"] for _, inputs in quick_cases(opgen.parse_spec(spec_text(*SORT)))]
    assert any(not x.size for x in rows) and any(x.shape[-1] > 4096 for x in rows if x.size)
    assert any((np.diff(np.sort(x[np.isfinite(x)])) == 0).any() for x in rows if x.shape[-1] == x.size)
    assert any((np.isnan(x).any(-1) & np.isposinf(x).any(-1)).any() for x in rows)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sourceSide.pitch": 4128}, "longer than MrgSort takes"),
        ({"stage.extents": (32, 1, 1)}, "not those of its source"),
        ({"stage.groups": 1}, "not its rows"),
        ({"sort.listLength": 40}, "do not fit its list"),
        ({SCHEDULE_MODE: 0}, "wait for ever"),
    ],
)
def test_the_invariants_hold_and_can_fail(changes, words):
    op, shapes = opgen.parse_spec(spec_text(*TOP)), {"x": (2, 20_000)}
    assert broken_invariants(op, shapes, {}) == ""
    assert words in broken_invariants(op, shapes, changes)


def test_an_absent_tensor_does_not_widen_the_results_rows():
    inputs = {"x": {"dtype": F, "shape": ["N", "E"]}, "skip": {"dtype": "bool", "shape": ["N", 4], "optional": True}}
    op = opgen.parse_spec(spec_text("v, i = topk(x, 4)\ny = where(skip, 0, v) if skip is not None else v", inputs))
    assert broken_invariants(op, {"x": (900, 64)}, {"stage.pitch": 8}) == ""
    assert "off their blocks" in broken_invariants(op, {"x": (900, 64), "skip": (900, 4)}, {"stage.pitch": 8})


RANKING, SORTER, PLAN = "op_kernel/lib/ranking.h", "op_kernel/lib/sorter.h", "op_host/lib/sort_plan.h"
SWAPPED = "(runs[repeats == 1 && counts[0] == counts[1]], runs[repeats > 1 || counts[0] != counts[1]], runs[2],"
# An edited tiling counts as hand-tuned, so runs on the model have to find even its faults.
PLANTED = {
    "a tie goes to the later run": (TOP, RANKING, "(runs[0], runs[1], runs[2],", SWAPPED),
    "NaN is taken for infinity": (TOP, RANKING, "Select(key, bits, key, 2.0f,", "Select(key, bits, key, 1.0f,"),
    "a digit is left out": (LONGS, RANKING, "sizeof(T) == 8 ? 3 : 1", "sizeof(T) == 8 ? 2 : 1"),
    "merged runs lie k apart": (LONG_TOP, SORTER, "sort_->merges ? source_->extents[0] : ", ""),
    "the lists overlap": (SORT, PLAN, "sort.merges ? length :", "sort.merges ? length - 1 :"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new = PLANTED[fault]
    edit(make_project(tmp_path, *spec) / file, old, new)
    assert failed_stages(tmp_path, **QUICK) == ["values"]
