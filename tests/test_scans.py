"""Scans: their values, their tiling, the data that `verify` gives them, and faults that it must find."""

import numpy as np
import pytest
from support import edit, failed_stages, make_project, quick_cases, slow_among, spec_text, tiled

import opgen
from opgen.hardware import CHIPS
from opgen.schedules.tiler import BLOCK_DIM

F = "float32"
SUM = ("y = cumsum(x, axis=dim)", {"x": F}, {"y": F})
LEAST = ("y, i = cummin(x, axis=dim)", {"x": F}, {"y": F, "i": "int32"})
AXIS = {"dim": "int"}


@pytest.mark.parametrize("chip", slow_among(["Ascend910B2", "Ascend310B1"], "Ascend310B1"))
def test_the_last_tie_wins_and_nan_stays(tmp_path, chip):
    project, rng = make_project(tmp_path, *LEAST, attrs=AXIS, soc=CHIPS[chip].family.name), np.random.default_rng(0)
    for shape, dim in [((37, 333), 1), ((200_003,), 0), ((3, 900, 21), 1), ((50_000, 3), 0), ((4, 0), 1)]:
        places = np.indices(shape)[dim]
        x = np.float32(rng.integers(0, 9, shape) - places // 50)
        x[(places > 0.9 * shape[dim]) & (rng.random(shape) < 0.01)] = np.nan
        found = opgen.run(project, {"x": x}, attrs={"dim": dim}, soc=chip, strict=True).outputs
        least = np.minimum.accumulate(x, dim)
        np.testing.assert_array_equal(found["y"], least)
        np.testing.assert_array_equal(found["i"], np.maximum.accumulate(places * ((x == least) | np.isnan(x)), dim))


def one_long_row():
    return tiled(opgen.parse_spec(spec_text(*SUM, attrs=AXIS)), {"x": (1_000_003,)}, {"dim": 0})


def test_one_long_row_takes_every_core():
    fields, broken = one_long_row()
    assert (fields[BLOCK_DIM], fields["stage.members"], broken({})) == (48, 48, "")


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("passes", 1, "too few passes"),
        ("extents", (1000, 1, 1), "within a chunk"),
        ("scratchBytes", 512, "hold a tile"),
    ],
)
def test_invariants(field, value, words):
    _, broken = one_long_row()
    assert words in broken({f"stage.{field}": value})


def test_even_a_quick_verify_runs_ties_nan_and_empty_tensors():
    found = set()
    for case, inputs in quick_cases(opgen.parse_spec(spec_text(*LEAST, attrs=AXIS))):
        x = np.moveaxis(inputs["x"], case.attrs["dim"], 0)
        ties = x[1:] == np.minimum.accumulate(x)[:-1]
        found |= {kind for kind, has in (("empty", not x.size), ("NaN", np.isnan(x).any()), ("tie", ties.any())) if has}
    assert found == {"empty", "NaN", "tie"}


KERNEL, SCANNER = "op_kernel/sample.cpp", "op_kernel/lib/scanner.h"
PLANTED = {
    "a core misses a total": (SUM, SCANNER, "(start, totals, tile.member,", "(start, totals, tile.member - 1,"),
    "no carry down the planes": (SUM, SCANNER, "CopyBits(carry, y[(tile.size[2] - 1) * plane], plane);", ""),
    "NaN gets no index": (LEAST, KERNEL, "MaskOr(mask0, mask1, mask0,", "MaskOr(mask0, mask1, mask1,"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new = PLANTED[fault]
    edit(make_project(tmp_path, *spec, attrs=AXIS) / file, old, new)
    assert "values" in failed_stages(tmp_path, soc="Ascend910B2", effort="quick")


@pytest.mark.slow
def test_an_int64_scan_has_room_where_no_output_is_int64(tmp_path):
    project, x = make_project(tmp_path, "y = cumsum(x, axis=0) / 4", {"x": "int64"}, {"y": F}), np.arange(20_000)
    np.testing.assert_array_equal(opgen.run(project, {"x": x}, strict=True).outputs["y"], np.float32(x.cumsum()) / 4)
