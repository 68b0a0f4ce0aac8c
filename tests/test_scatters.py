"""Scatters and segment sums. The expected values come from NumPy's `ufunc.at`."""

import numpy as np
import pytest
from support import assert_verified, broken_invariants, edit, failed_stages, make_project, quick_cases, spec_text

import opgen
from opgen.schedules.tiler import SCHEDULE_MODE

F, H = "float32", "float16"
QUICK = {"soc": "Ascend910B2", "effort": "quick"}
ELEMENTS = ("y = scatter(x, ids, u, axis=-1)", {"x": F, "ids": "int64", "u": F})
SEGMENTS = ("y = segment_sum(x, ids, 5)", {"x": F, "ids": "int32"})
CHIPS = {"Ascend910B2": "ascend910b", "Ascend310B1": "ascend310b", "Ascend950PR_9599": "ascend950"}


def test_segment_sums_are_rounded_once_and_drop_what_is_out_of_range(tmp_path):
    spec = ("y = segment_sum(x, ids, n)", {"x": H, "ids": "int32"}, {"y": H})
    project, rng = make_project(tmp_path, *spec, attrs={"n": "int"}), np.random.default_rng(0)
    # Strips that keep their hits, strips with two chunks, rows with helpers, elements with helpers, and no updates.
    for shape, n in [((300, 1500), 2000), ((4200, 600), 1500), ((20_000, 24), 3), ((200_000,), 1), ((0, 9), 4)]:
        x, ids = np.float16(rng.integers(-200, 200, shape) / 8), rng.integers(-n - 2, n + 2, shape[0], np.int32)
        ran = opgen.run(project, {"x": x, "ids": ids}, attrs={"n": n}, soc="Ascend910B2", strict=True)
        expected, inside = np.zeros((n, *shape[1:])), (ids >= -n) & (ids < n)
        np.add.at(expected, ids[inside], x[inside])
        np.testing.assert_array_equal(ran.outputs["y"], np.float16(expected))
        assert ran.block_dim > 24 or not x.size


def test_in_place_the_last_duplicate_wins_and_untouched_tiles_are_not_moved(tmp_path):
    project = make_project(tmp_path, "x = index_copy(x, 0, ids, u)", {"x": F, "ids": "int64", "u": F}, {"x": F})
    x, u = (np.random.default_rng(rows).random((rows, 300), np.float32) for rows in (5000, 4))
    ran = opgen.run(project, {"x": x, "ids": np.array([7, -1, 7, 2**32]), "u": u}, strict=True)
    x[7], x[-1] = u[2], u[1]
    np.testing.assert_array_equal(ran.outputs["x"], x)
    assert ran.counts.gm_write_bytes < x.nbytes / 20


def test_verify_tries_duplicates_indices_out_of_range_and_empty_tensors():
    calls = [inputs for _, inputs in quick_cases(opgen.parse_spec(spec_text(*ELEMENTS)))]
    assert any(not each["x"].size for each in calls) and any(not each["u"].size for each in calls)
    pairs = [(each["ids"], each["x"].shape[-1]) for each in calls if each["ids"].size and each["x"].shape[-1] > 1]
    assert any(((np.diff(np.sort(ids)) == 0) & (abs(np.sort(ids)[..., 1:]) < n)).any() for ids, n in pairs)
    assert all(any(each(n) in ids for ids, n in pairs) for each in (int, lambda n: -n, lambda n: -n - 1))
    assert any((abs(ids) >= 2**32).any() for ids, _ in pairs)


@pytest.mark.parametrize(
    ("spec", "changes", "words"),
    [
        (SEGMENTS, {"targetSide.members": 5}, "do not own each tile"),
        (SEGMENTS, {SCHEDULE_MODE: 0}, "wait for ever"),
        (ELEMENTS, {"targetSide.members": 2}, "cannot combine"),
        (ELEMENTS, {"stage.pitch": 8}, "not those of its target"),
        (ELEMENTS, {"indicesSide.pitch": 8}, "different tiles"),
    ],
)
def test_the_invariants_hold_and_can_fail(spec, changes, words):
    op, shapes = opgen.parse_spec(spec_text(*spec)), dict.fromkeys(spec[1], (200_000,))
    assert broken_invariants(op, shapes, {}) == ""
    assert words in broken_invariants(op, shapes, changes)


@pytest.mark.slow
def test_other_chips_with_work_before_and_after(tmp_path):
    formula = "y = relu(scatter(x * 2, ids, u + 1, axis=0, reduce='max'))"
    project = make_project(tmp_path, formula, {"x": H, "ids": "int32", "u": H}, soc=["ascend310b", "ascend950"])
    assert_verified(project, effort="quick")


HITS, SCATTERER = "op_kernel/lib/scatter_hits.h", "op_kernel/lib/scatterer.h"
PLAN = "op_host/lib/scatter_plan.h"
REPLACING = "const int32_t hit = picks_.GetValue(i);\n            target.SetValue(hit"
# An edited tiling counts as hand-tuned, so runs on the model have to find even its faults.
PLANTED = {
    "the first duplicate wins": (ELEMENTS, SCATTERER, REPLACING, REPLACING.replace("(i)", "(batch_ - 1 - i)")),
    "no lower range check": (SEGMENTS, HITS, "rough, 0.0f, CMPMODE::GE", "rough, -1.0f, CMPMODE::GE"),
    "a helper is lost": (SEGMENTS, SCATTERER, "helper < target_->members", "helper + 1 < target_->members"),
    "the last tile has no owner": (ELEMENTS, PLAN, "side->Save(tiles,", "side->Save(tiles - (tiles > 1),"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new = PLANTED[fault]
    edit(make_project(tmp_path, *spec) / file, old, new)
    assert failed_stages(tmp_path, **QUICK) == ["values"]
