"""A scalar takes the precision of what it is compared with, and an integer is compared exactly."""

import operator

import ml_dtypes
import numpy as np
import pytest
from support import assert_verified, edit, make_project

import opgen
from opgen.hardware import DTYPES
from opgen.ir.formula.rounding import round_to

RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
NUMPY_TYPES = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16, "float32": np.float32}


def packed(conditions):
    """One output with a bit for each condition."""
    return " + ".join(f"({condition}) * {1 << bit}" for bit, condition in enumerate(conditions))


def test_a_float_attribute_equals_the_number_that_it_was_given(tmp_path):
    holds = ["p == 0.1", "p <= 0.1", "0.1 >= p", "1 - p == 0.9", "p * 10 == 1", "p == 1 / n", "ceil(p * 10) == 1"]
    fails = ["p > 0.1", "p != 0.1", "p < 0.1", "p == 0.10000002"]
    attrs = {"p": {"type": "float", "default": 0.1}, "n": {"type": "int", "default": 10}}
    formula = f"y = x if p == 0.1 else -x\nbits = x + {packed(holds + fails)}"
    project = make_project(tmp_path, formula, outputs={"y": "float32", "bits": "float32"}, attrs=attrs)
    y, bits = opgen.run(project, {"x": np.float32([1])}).outputs.values()
    assert (y.item(), bits.item()) == (1, 2 ** len(holds))
    assert_verified(project, effort="quick")


def test_a_scalar_takes_the_dtype_of_the_tensor(tmp_path):
    conditions = [f"h {relation} {scalar}" for relation in RELATIONS for scalar in ("0.1", "p")]
    conditions += ["0.1 <= abs(h)", "h == 2049", "clip(h, 0, 1) >= 0.1"]
    keys = {"types": {"T": list(NUMPY_TYPES)}, "attrs": {"p": {"type": "float", "default": 0.3}}}
    project = make_project(tmp_path, f"y = {packed(conditions)}", {"h": "T"}, {"y": "int32"}, **keys)
    assert (project / "op_kernel/sample.cpp").read_text().count("inline void Formula") == 1
    for name, numpy_type in NUMPY_TYPES.items():
        h = np.array([0.1, -0.1, 0.0999, 0.1001, 0.3, 0.2999, 0.3001, 2049, 2050]).astype(numpy_type)
        tenth, p, odd = (np.array(value).astype(numpy_type) for value in (0.1, 0.3, 2049.0))
        expected = [relation(h, scalar) for relation in RELATIONS.values() for scalar in (tenth, p)]
        expected += [tenth <= abs(h), h == odd, h >= tenth]
        actual = opgen.run(project, {"h": h.astype(np.float32)}, dtypes={"h": name}, strict=True).outputs["y"]
        assert actual.tolist() == sum(each * (1 << bit) for bit, each in enumerate(expected)).tolist(), name
    assert_verified(project, effort="quick")


def test_verify_finds_a_literal_that_was_left_in_float32(tmp_path):
    project = make_project(tmp_path, "y = where(x >= 0.1, x * 1.1, 0)", {"x": "float16"})
    assert opgen.run(project, {"x": np.float16([0.1])}).outputs["y"] > 0
    edit(project / "op_kernel/sample.cpp", "0.099975586f", "0.1f")
    assert "wrong" in str(opgen.verify_project(project, soc="Ascend910B2", effort="quick"))


@pytest.mark.parametrize(("dtype", "soc"), [("int32", "ascend910b"), ("int32", "ascend310p"), ("int64", "ascend910b")])
def test_an_integer_is_compared_with_a_float_exactly(tmp_path, dtype, soc):
    sides = [("a", "x"), ("x", "a - 0"), ("a", "16777217.0"), ("1700000001.5", "a"), ("a", "2.00000001")]
    conditions = [f"{left} {relation} {right}" for relation in RELATIONS for left, right in sides]
    inputs = {"a": dtype, "x": {"dtype": "float32", "shape": "same(a)"}}
    project = make_project(tmp_path, f"y = {packed(conditions)}", inputs, {"y": "int32"}, soc=soc)
    limits = np.iinfo(dtype)
    near = [n + step for n in (0, 2, 2**24, 1700000001, 2**31, 2**53, 2**63) for step in (-1, 0, 1)]
    near = [n for n in (*near, *(-n for n in near)) if limits.min <= n <= limits.max]
    a, x = (each.ravel() for each in np.meshgrid(np.array(near, dtype), np.float32([*near, 0.5, np.inf, np.nan])))
    given = [{"a": whole, "x": real} for whole, real in zip(a.tolist(), x.tolist(), strict=True)]
    code = compile(packed(conditions), "", "eval")
    assert opgen.run(project, {"a": a, "x": x}, strict=True).outputs["y"].tolist() == [
        eval(code, each) for each in given
    ]
    assert_verified(project, effort="quick")


@pytest.mark.parametrize("name", NUMPY_TYPES)
def test_rounding_a_scalar(name):
    x = np.arange(0, 2**32, 2**20 + 2**12, dtype=np.uint64).astype(np.uint32).view(np.float32)
    x = np.append(x[~np.isnan(x)], np.float32([65519, 65520, 2**-25, 3 * 2**-25, np.inf]))
    with np.errstate(all="ignore"):
        assert [round_to(value, DTYPES[name]) for value in x.tolist()] == x.astype(NUMPY_TYPES[name]).astype(
            float
        ).tolist()
