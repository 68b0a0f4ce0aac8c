"""`a @ b` on the cube cores: its values, its tiling, the cases that `verify` runs, and faults that it must find."""

import numpy as np
import pytest
from support import edit, failed_stages, make_project, quick_cases, spec_text, tiled

import opgen
from opgen.schedules.tiler import BLOCK_DIM

H = "float16"
PLAIN = ("y = a @ b", {"a": H, "b": H}, {"y": H})
FUSED = ("y = relu(a @ b) * 2", {"a": "float32", "b": "float32"}, {"y": "float32"})


def product(spec, a, b):
    return tiled(opgen.parse_spec(spec_text(*spec)), {"a": a, "b": b})


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_products_are_numpys_however_the_operands_lie(tmp_path, dtype):
    """These two dtypes are turned in squares of two fractals. Small whole numbers make every sum exact."""
    formula = "y = (a.swapaxes(-1, -2) if ta else a) @ (b.swapaxes(-1, -2) if tb else b)"
    sums, rng = "int32" if dtype == "int8" else dtype, np.random.default_rng(0)
    project = make_project(tmp_path, formula, {"a": dtype, "b": dtype}, {"y": sums}, attrs={"ta": "bool", "tb": "bool"})
    shapes = [((1, 70), (70, 33)), ((2, 1, 37, 1100), (3, 1100, 50)), ((40, 0), (0, 300)), ((0, 5), (5, 9))]
    for (left, right), ta, tb in [(pair, ta, tb) for pair in shapes for ta in (False, True) for tb in (False, True)]:
        a, b = (rng.integers(-9, 10, shape).astype(dtype) for shape in (left, right))
        inputs = {"a": a.swapaxes(-1, -2).copy() if ta else a, "b": b.swapaxes(-1, -2).copy() if tb else b}
        found = opgen.run(project, inputs, attrs={"ta": ta, "tb": tb}, strict=True).outputs["y"]
        np.testing.assert_array_equal(found, a.astype(sums) @ b.astype(sums), strict=True)


def test_a_block_is_narrow_only_where_its_bursts_stay_long():
    """Narrow blocks keep more cores busy. But those of a B that lies as [K, N] copy as many rows as wide ones do."""
    across, _ = product(PLAIN, (1, 4096), (4096, 4096))
    along, _ = product(("y = a @ b.T", *PLAIN[1:]), (1, 4096), (4096, 4096))
    assert (across["matmul.baseN"], across[BLOCK_DIM]) == (256, 16)
    assert (along["matmul.baseN"], along[BLOCK_DIM]) == (64, 24)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("baseM", 120, "whole squares"),
        ("baseK", 96, "do not divide"),
        ("depthK", 512, "bytes of L1"),
        ("baseK", 128, "bytes of L0B"),
        ("baseM", 256, "bytes of L0C"),
        ("blocks", 511, "each block once"),
        ("baseN", 128, "as wide as a block"),
        ("b.pitch", 4095, "other elements"),
    ],
)
def test_invariants(field, value, words):
    _, broken = product(PLAIN, (4096, 4096), (4096, 4096))
    assert not broken({})
    assert words in broken({f"matmul.{field}": value})


def test_even_a_quick_verify_runs_the_awkward_sizes():
    pairs = [(case.shapes["a"], case.shapes["b"]) for case, _ in quick_cases(opgen.parse_spec(spec_text(*PLAIN)))]
    sizes = [(a[-2], b[-1], a[-1]) for a, b in pairs if min(len(a), len(b)) > 1 and 0 not in (*a[:-2], *b[:-2])]
    assert any(m == 1 and n and k for m, n, k in sizes)
    assert any(k == 0 and m and n for m, n, k in sizes)
    assert any(all(size > 32 and size % 16 for size in each) for each in sizes)
    assert any(0 in a[:-1] for a, _ in pairs)
    assert any(len(a) > 2 and len(b) > 2 for a, b in pairs)


KERNEL, FRACTALS = "op_kernel/sample.cpp", "op_kernel/lib/fractals.h"
PLANTED = {
    "sums start again": (PLAIN, KERNEL, "k + first == 0", "first == 0"),
    "no zeros for K = 0": (PLAIN, KERNEL, "Clear(sums, block);", ""),
    "m = 1 is not padded": (PLAIN, FRACTALS, "(PadTo(a.lines, FRACTAL_ROWS));", "(a.lines);"),
    "a slot is read early": (FUSED, KERNEL, "<IN_BLOCK, PIPE_FIX>", "<IN_BLOCK, PIPE_MTE1>"),
    "the last rows have no block": (PLAIN, "op_host/lib/product_plan.h", "CeilDiv(m, baseM)", "(m / 2 / baseM + 1)"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new = PLANTED[fault]
    edit(make_project(tmp_path, *spec) / file, old, new)
    assert "values" in failed_stages(tmp_path, soc="Ascend910B2", effort="quick")
