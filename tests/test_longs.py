"""int64 is exact over its whole range, though the kernel has only int32 calls."""

import numpy as np
import pytest
from support import assert_formatted, edit, make_project

import opgen

EDGES = [0, 1, 2**16, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**48 + 2**31, 2**53 + 1, 2**63 - 1]
VALUES = np.array(
    [*EDGES, *(-edge for edge in EDGES), -(2**63), *np.random.default_rng(1).integers(-(2**63), 2**63, 60)]
)


def test_arithmetic_with_broadcasting(tmp_path):
    formula = """
        mixed = a * b - abs(a) + sign(b) * 9007199254740993 + b ** 3 + n
        larger = maximum(a, b) if n > 0 else relu(-a)
        order = (a < b) + 2 * (a == b) + cast(a, int32)
        real = (a - b) * 1.0
        whole = cast(f, int64) + 1
    """
    inputs = {"a": "int64", "b": "int64", "f": "float32"}
    outputs = {"mixed": "int64", "larger": "int64", "order": "int32", "real": "float32", "whole": "int64"}
    project = make_project(tmp_path, formula, inputs, outputs, attrs={"n": "int"})
    assert_formatted(project)
    f = np.float32([2.5, -2.5, 3e9, -1e18, 1e30, -np.inf, np.nan] * 12)[: len(VALUES)]
    whole = np.resize([3, -1, 3 * 10**9 + 1, int(np.float32(-1e18)) + 1, -(2**63), 1 - 2**63, 1], len(VALUES))
    for a, b, n in ((VALUES[:, None], VALUES, 7), (VALUES, VALUES[8], -7)):
        y = opgen.run(project, {"a": a, "b": b, "f": f}, attrs={"n": n}, strict=True).outputs
        with np.errstate(over="ignore"):
            np.testing.assert_array_equal(y["mixed"], a * b - abs(a) + np.sign(b) * (2**53 + 1) + b**3 + n, strict=True)
        np.testing.assert_array_equal(y["larger"], np.maximum(a, b) if n > 0 else np.maximum(-a, 0))
        np.testing.assert_array_equal(y["order"], ((a < b) + 2 * (a == b) + a).astype(np.int32))
        np.testing.assert_array_equal(y["real"], (a - b).astype(np.float32))
        np.testing.assert_array_equal(y["whole"], whole)


def test_reductions(tmp_path):
    formula = "total = sum(x, axis=k)\nleast = min(x, axis=k)\nfirst = argmax(x, axis=k)\nwide = sum(n, axis=k)"
    outputs = dict.fromkeys(["total", "least", "first", "wide"], "int64")
    project = make_project(tmp_path, formula, {"x": "int64", "n": "int32"}, outputs, attrs={"k": "int"})
    for shape, k in (((500_000,), 0), ((700, 130), 0), ((3000, 5), 1)):
        x, n = np.random.default_rng(2).choice(VALUES, shape), np.full(shape, 2**31 - 1, np.int32)
        y = opgen.run(project, {"x": x, "n": n}, attrs={"k": k}, strict=True).outputs
        for name, expected in zip(outputs, (x.sum(k), x.min(k), x.argmax(k), n.sum(k, np.int64)), strict=True):
            np.testing.assert_array_equal(y[name], expected, name)


def test_rows_are_aligned_for_words_when_every_tensor_is_int64(tmp_path):
    formula = "total = sum(x, axis=k)\nfirst = argmax(x, axis=k)"
    project = make_project(tmp_path, formula, {"x": "int64"}, {"total": "int64", "first": "int64"}, attrs={"k": "int"})
    for shape, k in (((2, 25), 1), ((7, 7950), 1), ((10, 35510), 1), ((16, 8, 1612), 2), ((90, 3, 260), 0)):
        x = np.random.default_rng(3).choice(VALUES, shape)
        y = opgen.run(project, {"x": x}, attrs={"k": k}, strict=True).outputs
        np.testing.assert_array_equal(y["total"], x.sum(k))
        np.testing.assert_array_equal(y["first"], x.argmax(k))


def test_verify_finds_a_lost_carry(tmp_path):
    project = make_project(tmp_path, "y = x + 5", {"x": "int64"}, {"y": "int64"})
    edit(project / "op_kernel/sample_math.h", "TakeBits(y, y, 31, 1, count);", "Duplicate(y, 0, count);")
    assert "should be" in str(opgen.verify_project(project, soc="Ascend910B2", effort="quick"))


@pytest.mark.parametrize(
    ("formula", "keys", "words"),
    [
        ("y = x ** x", {}, "exponent is not a constant"),
        ("y = x + 2 ** 63", {}, "does not fit int64"),
        ("y = x + 1", {"soc": "ascend310p"}, "ascend310p has no int64"),
    ],
)
def test_refused(tmp_path, formula, keys, words):
    with pytest.raises(opgen.InputError, match=words):
        make_project(tmp_path, formula, {"x": "int64"}, {"y": "int64"}, **keys)
