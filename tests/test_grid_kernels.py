"""Kernels of rows and columns, against NumPy written out here; and `verify` finds each fault planted in them."""

import numpy as np
import pytest
from random_formulas import random_declared_spec
from support import SAMPLES, assert_verified, edit, make_project

import opgen


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def declared(**shapes):
    return {name: {"dtype": "float32", "shape": shape} for name, shape in shapes.items()}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    root = tmp_path_factory.mktemp("samples")

    def run(name, inputs, **attrs):
        opgen.generate(SAMPLES / f"{name}.yaml", root / name)
        result = opgen.run(root / name, inputs, attrs=attrs, strict=True)
        shapes, dtypes = {name: x.shape for name, x in inputs.items()}, dict.fromkeys(inputs, "float32")
        told = opgen.explain(SAMPLES / f"{name}.yaml", shapes, dtypes=dtypes, attrs=attrs, timed=False)
        assert (told.tiling_key, told.block_dim) == (result.tiling_key, result.block_dim)
        return result, told.schedule

    return run


def mean_burst(counts):
    return (counts.gm_read_bytes + counts.gm_write_bytes) / counts.gm_bursts


@pytest.mark.parametrize(
    ("shape", "dim", "mode", "reads", "syncs"),
    [
        ((300, 126), -1, "rows", 1, 0),
        ((5, 2500), -1, "rows", 1, 0),
        ((3, 8192), -1, "rows", 1, 0),
        ((30_000, 11), -1, "packed rows", 1, 0),
        ((50, 30_000), -1, "long rows", 3, 0),
        ((2, 120_000), -1, "long rows", 3, 2),
        ((7, 21, 3000), 1, "columns", 1, 0),
        ((500, 4, 100), 1, "columns", 1, 0),
        ((600, 1024), 0, "long columns", 3, 2),
        ((9000, 7, 3), 1, "packed columns", 1, 0),
        ((2000, 11, 16), 1, "packed columns", 1, 0),
        ((70_000, 3), 0, "long packed columns", 3, 2),
    ],
)
def test_softmax(sample, shape, dim, mode, reads, syncs):
    x = normal(*shape)
    result, schedule = sample("softmax", {"x": x}, dim=dim)
    e = np.exp(x.astype(np.float64) - x.max(dim, keepdims=True))
    np.testing.assert_allclose(result.outputs["y"], e / e.sum(dim, keepdims=True), rtol=2e-5)
    assert (schedule, result.counts.gm_read_bytes // x.nbytes, result.counts.sync_alls) == (mode, reads, syncs)
    assert mean_burst(result.counts) >= 128


@pytest.mark.parametrize("shape", [(900, 768), (40_000, 5), (100, 7168)])
def test_gamma_is_read_once_on_each_core(sample, shape):
    x, gamma = normal(*shape), normal(shape[-1])
    result, _ = sample("rms_norm", {"x": x, "gamma": gamma})
    rstd = 1 / np.sqrt(np.mean(np.square(x, dtype=np.float64), -1, keepdims=True) + 1e-6)
    np.testing.assert_allclose(result.outputs["rstd"], rstd, rtol=1e-5)
    np.testing.assert_allclose(result.outputs["y"], x * rstd * gamma, rtol=1e-5)
    assert result.counts.gm_read_bytes == x.nbytes + result.block_dim * gamma.nbytes


@pytest.mark.parametrize(
    ("a", "b", "mode"),
    [
        ((300, 1000), (1000,), "rows"),
        ((300, 1), (300, 1000), "rows"),
        ((3, 16, 30, 30), (16, 1, 1), "rows"),
        ((3, 40, 200), (3, 1, 200), "rows"),
        ((300, 1), (1, 300), "rows"),
        ((300, 1000), (), "flat"),
        ((3, 4, 5, 64), (4, 1, 64), "broadcast"),
    ],
)
def test_open_shapes_take_rows_where_they_can(sample, a, b, mode):
    a, b = normal(*a), normal(*b)
    result, schedule = sample("scaled_add", {"a": a, "b": b}, scale=0.5)
    np.testing.assert_array_equal(result.outputs["y"], a + b * np.float32(0.5), strict=True)
    assert schedule == mode


def test_an_empty_row_has_a_sum(tmp_path):
    project = make_project(tmp_path, "y = sum(x, axis=dim) + 1", attrs={"dim": "int"})
    for shape in ((3, 0), (3, 0, 5)):
        y = opgen.run(project, {"x": np.zeros(shape, np.float32)}, attrs={"dim": 1}, strict=True).outputs["y"]
        np.testing.assert_array_equal(y, np.ones((3, *shape[2:]), np.float32), strict=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_random_formulas(tmp_path, seed):
    opgen.generate(opgen.parse_spec(random_declared_spec(seed)), tmp_path)
    assert_verified(tmp_path, effort="quick")


STACKED = ("y = (x + b) * t", declared(x=["N", "C", "L"], b=["C", 1], t=["C", "L"]))


def test_small_batches_share_a_tile(tmp_path):
    project = make_project(tmp_path, *STACKED)
    for n, c, length in [(4001, 3, 4), (999, 8, 16), (777, 5, 33), (3000, 130, 1)]:
        x, b, t = normal(n, c, length), normal(c, 1), normal(c, length)
        result = opgen.run(project, {"x": x, "b": b, "t": t}, strict=True)
        np.testing.assert_array_equal(result.outputs["y"], (x + b) * t)
        assert result.counts.gm_read_bytes + result.counts.gm_write_bytes >= 512 * result.counts.gm_bursts


CENTRED = "y = (x - max(x, axis={0}, keepdims=True)) * g + mean(x, axis={0}, keepdims=True)"
ROWS = (CENTRED.format(-1), declared(x=["...", "C"], g=["C"]))
COLUMNS = (CENTRED.format(1), declared(x=["N", "C", "L"], g=["C", 1]))
PER_BATCH = ("y = x * s + b", declared(x=["B", "R", "C"], s=["B", 1, "C"], b=["R", 1]))

PLANTED = {
    "padding in a sum": (ROWS, "lib/strided.h", "Least(LANES, tile.columns - strip * LANES)", "LANES"),
    "wide rows in one call": (ROWS, "lib/strided.h", "pitch > UINT8_MAX ? 1 : ", ""),
    "neutral value": (ROWS, "lib/fold.h", "-__builtin_inff()", "0.0f"),
    "odd row left out": (COLUMNS, "lib/fold.h", "rows % 2 == 1", "rows == 1"),
    "total never cleared": (ROWS, "lib/passes.h", "tile.part == parts.begin", "tile.part == 0"),
    "no SyncAll": (ROWS, "lib/passes.h", "        SyncAll();\n", ""),
    "one slot": (COLUMNS, "lib/passes.h", "exchange.turn++ % 2", "exchange.turn % 2"),
    "short repeat": (ROWS, "lib/row_repeat.h", "done *= 2", "done *= 4"),
    "wrong table": (ROWS, "lib/gather_table.h", "CAST_FLOOR", "CAST_RINT"),
    "batches overlap": (COLUMNS, "lib/column_tile.h", "grid->rows * grid->columns", "grid->columns"),
    "rest of a batch": (COLUMNS, "lib/packed_columns.h", "rest > 0", "false"),
    "row of each batch": (COLUMNS, "lib/packed_columns.h", "each.rows = batches", "each.rows = batches - 1"),
    "last stack": (STACKED, "lib/row_tile.h", "Least(all.tileBatches, all.batches - batch)", "all.tileBatches"),
    "stack of two": (STACKED, "lib/row_stack.h", "static_cast<uint32_t>(tile.grid->tileBatches)", "2"),
    "stale batch": (PER_BATCH, "sample.cpp", " || tile.row == 0", ""),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new = PLANTED[fault]
    project = make_project(tmp_path, *spec)
    edit(project / "op_kernel" / file, old, new)
    (report,) = opgen.verify_project(project, strict=True, soc="Ascend910B2", effort="quick").operators
    assert next(stage.name for stage in report.stages if stage.failed) == "values"


@pytest.mark.slow
def test_cores_that_share_nothing_need_not_start_together(tmp_path):
    project = make_project(tmp_path, "y = sum(x, axis=-1)")
    edit(project / "op_host" / "sample.cpp", "grid.sharingCores > 1", "true")
    (report,) = opgen.verify_project(project, strict=True, shapes={"x": (4, 100)}, soc="Ascend910B2").operators
    (failed,) = (stage for stage in report.stages if stage.failed)
    assert "the schedule mode is 1, and the reference has 0" in failed.failures[0].message
