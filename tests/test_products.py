"""`prod` in each schedule. The expected values come from NumPy itself."""

import numpy as np
import pytest
from support import assert_verified, edit, make_project, slow_among

import opgen

BOTH = {"x": "float32", "n": {"dtype": "int16", "shape": "same(x)"}}


@pytest.mark.parametrize("schedule", slow_among(["auto", "general"], "general"))
def test_products_are_numpys(tmp_path, schedule):
    compute, rng = "y = prod(x, axis=dim)\nm = prod(n, axis=dim)", np.random.default_rng(0)
    outputs = {"y": "float32", "m": "int32"}
    project = make_project(tmp_path, compute, BOTH, outputs, attrs={"dim": "int"}, schedule=schedule)
    for shape, dim in [((9, 333), 1), ((300, 5), 1), ((2, 70_001), 1), ((3, 37, 130), 1), ((5000, 3), 0), ((4, 0), 1)]:
        x = np.float32(rng.choice([-1, 1], shape) * 2 ** rng.uniform(-0.01, 0.01, shape))
        n = rng.integers(-(2**15), 2**15, shape, np.int16) | 1
        found = opgen.run(project, {"x": x, "n": n}, attrs={"dim": dim}, strict=True).outputs
        np.testing.assert_allclose(found["y"], np.prod(x, dim, np.float64), rtol=1e-4)
        np.testing.assert_array_equal(found["m"], np.prod(n, dim).astype(np.int32))


@pytest.mark.slow
def test_verify_sees_a_wrong_product_of_long_members(tmp_path):
    lists = [{name: {"dtype": "float32", "list": True}} for name in "xy"]
    project = make_project(tmp_path, "y = prod(x)", *lists)
    assert_verified(project, effort="quick")
    edit(project / "op_kernel/lib/box_integers.h", "lane < BLOCK;", "lane < BLOCK - 1;")
    assert not opgen.verify_project(project, effort="quick").passed


def test_a_product_in_int64_is_refused_with_advice_that_works(tmp_path):
    with pytest.raises(opgen.InputError, match=r"`prod\(x\)` is a product in int64.*cast\(prod\(...\), int32\)"):
        make_project(tmp_path / "a", "y = prod(x)", {"x": "int64"}, {"y": "int64"})
    make_project(tmp_path / "b", "y = cast(prod(x), int32)", {"x": "int64"}, {"y": "int64"})
    make_project(tmp_path / "c", "y = prod(cast(x, float32))", {"x": "int64"}, {"y": "int64"})
