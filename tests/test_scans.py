"""Scans: their values, their tiling, the data that `verify` gives them, and faults that it must find."""

import numpy as np
import pytest
from support import edit, make_project, slow_among, spec_text

import opgen
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import Case
from opgen.cases.effort import QUICK
from opgen.hardware import CHIPS
from opgen.schedules.case_maker import Scope
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import BLOCK_DIM
from opgen.verify.data import Data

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
    schedule = choose_schedule(opgen.parse_spec(spec_text(*SUM, attrs=AXIS)))
    tiler, case = schedule.tiler(), Case(CHIPS["Ascend910B2"], schedule.op.rows[0], {"x": (1_000_003,)}, {"dim": 0})
    tiling = tiler.tile(case)
    fields = {**tiler.fields(case, tiling), BLOCK_DIM: tiling.block_dim}
    return fields, lambda changed: "; ".join(tiler.broken_invariants(case, tiling, fields | changed))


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
    schedule = choose_schedule(opgen.parse_spec(spec_text(*LEAST, attrs=AXIS)))
    op, data, found = schedule.op, Data(schedule.plan, None), set()
    scope = Scope([CHIPS["Ascend910B2"]], op.rows, choose_attrs(op), data.pool_lengths, False)
    for case in schedule.case_maker(QUICK).for_values(scope):
        x = np.moveaxis(data.inputs(case)["x"], case.attrs["dim"], 0)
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
    (report,) = opgen.verify_project(tmp_path, soc="Ascend910B2", effort="quick").operators
    assert "values" in [stage.name for stage in report.stages if stage.failed]


@pytest.mark.slow
def test_an_int64_scan_has_room_where_no_output_is_int64(tmp_path):
    project, x = make_project(tmp_path, "y = cumsum(x, axis=0) / 4", {"x": "int64"}, {"y": F}), np.arange(20_000)
    np.testing.assert_array_equal(opgen.run(project, {"x": x}, strict=True).outputs["y"], np.float32(x.cumsum()) / 4)
