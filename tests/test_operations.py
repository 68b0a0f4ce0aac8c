"""Each operation, compiled and run over its whole range."""

import re

import ml_dtypes
import numpy as np
import pytest
from random_formulas import random_spec
from support import assert_formatted, assert_verified, edit, make_project, spec_text

import opgen
from opgen.base.arrays import convert
from opgen.hardware import DTYPES, FAMILIES
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.formula.operations import FUNCTIONS, OPERATIONS
from opgen.verify.accuracy import judge

CHIPS = ["ascend910b", "ascend310b"]
LIBRARY = [name for name in FUNCTIONS if name != "clip" and OPERATIONS[name].ulps and OPERATIONS[name].arity == 1]
UNARY = [*LIBRARY, "abs", "sqrt", "relu", "sign", "floor", "ceil", "round", "-"]


def several(folder, expressions, inputs, output, **keys):
    names = [f"y{index}" for index in range(len(expressions))]
    compute = "\n".join(f"{name} = {expression}" for name, expression in zip(names, expressions, strict=True))
    first, *others = inputs
    inputs = inputs | {name: {"dtype": inputs[name], "shape": f"same({first})"} for name in others}
    return make_project(folder, compute, inputs, dict.fromkeys(names, output), **{"soc": CHIPS, **keys})


def whole_range(limit=np.inf):
    """Every 8191st float32, evenly spaced values where functions bend, and the special ones."""
    everywhere = np.arange(0, 2**32, 8191, dtype=np.uint64).astype(np.uint32).view(np.float32)
    near_zeros = (np.arange(-41_700, 41_700) * (np.pi / 2)).astype(np.float32)
    special = np.float32([0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 0.5, -0.5, 1024, 65504])
    x = np.concatenate([everywhere, np.linspace(-11, 11, 200_001, dtype=np.float32), near_zeros, special])
    return x[~(np.isfinite(x) & (np.abs(x) > limit))]


def reference(compute, inputs, real=np.float64, dtype="float32"):
    op = opgen.parse_spec(f"op: R\ninputs: {dict.fromkeys(inputs, dtype)}\noutputs: {{y: {dtype}}}\ncompute: {compute}")
    return Evaluator(op.formula, op.dtypes(op.rows[0]), {}).outputs(inputs, real)["y"]


def ulps_apart(actual, expected):
    same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    with np.errstate(all="ignore"):
        distance = np.abs(actual.astype(np.float64) - expected) / np.spacing(np.minimum(np.abs(expected), 3e38))
    return np.where(same, 0, np.nan_to_num(distance, nan=np.inf))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return several(tmp_path_factory.mktemp("library"), [f"{name}(x)" for name in LIBRARY], {"x": "float32"}, "float32")


@pytest.mark.parametrize("name", LIBRARY)
def test_float32_error_in_ulps(library, name):
    """Far stricter than the accuracy rule, and unlike it, this sees the relative error of tiny results."""
    x = whole_range(65504 if name in ("sin", "cos") else np.inf)
    actual = opgen.run(library, {"x": x}, strict=True).outputs[f"y{LIBRARY.index(name)}"]
    error = ulps_apart(actual, reference(f"y = {name}(x)", {"x": x}))
    assert error.max() <= OPERATIONS[name].ulps, f"at {x[error.argmax()]!r}"


@pytest.mark.parametrize("name", [name for name in LIBRARY if -1 in OPERATIONS[name].bounds])
def test_a_function_is_at_its_bounds_just_where_numpy_is(library, name):
    peaks = np.arange(-40, 41)[:, None] * (np.pi / 2) + np.linspace(-1e-3, 1e-3, 2001)
    x = np.concatenate([whole_range(65504), np.float32(peaks).ravel(), np.float32([-3.4681e-4, 2.0116e-4, 1.92e-7])])
    actual = opgen.run(library, {"x": x}).outputs[f"y{LIBRARY.index(name)}"]
    expected = reference(f"y = {name}(x)", {"x": x})
    low, high = OPERATIONS[name].bounds
    assert not ((actual < low) | (actual > high)).any()
    assert x[((actual == low) != (expected == low)) | ((actual == high) != (expected == high))].tolist() == []


def test_sigmoid_is_1_where_its_numpy_form_is(library):
    x = np.linspace(15, 19, 40_001, dtype=np.float32)
    actual = opgen.run(library, {"x": x}).outputs[f"y{LIBRARY.index('sigmoid')}"]
    assert actual.max() == 1
    assert ((actual == 1) == (1 / (1 + np.exp(-x)) == 1)).all()


def test_one_plus_erf_and_tanh_take_fewer_calls_and_keep_their_accuracy(tmp_path):
    """The sum is held to the 3 units of 2^-24 by which the function may be off near -1, or to 2 of its own."""
    sums = ["1 + erf(x)", "erf(x / sqrt(2)) + 1", "1 + erf(x * -3)", "1 + tanh(x)", "tanh(0.8 * x) + 1.0"]
    project, x = several(tmp_path, sums, {"x": "float32"}, "float32"), whole_range()
    assert not re.search(r"Vec(Erf|Tanh)\(", (project / "op_kernel/sample.cpp").read_text())
    for text, actual in zip(sums, opgen.run(project, {"x": x}, strict=True).outputs.values(), strict=True):
        exact, plain = (reference(f"y = {text}", {"x": x}, real) for real in (np.float64, np.float32))
        assert (np.isnan(actual) == np.isnan(x)).all()
        assert not (np.abs(actual - exact) > np.where(exact < 1, 3 * 2.0**-24, 2 * 2.0**-23)).any(), text
        assert (np.nanmin(actual), np.nanmax(actual)) == (0, 2)
        assert not actual[plain == 0].any(), text


def test_a_sum_whose_last_bits_matter_keeps_the_whole_function(tmp_path):
    project = make_project(tmp_path, "y = floor(2 * (1 + tanh(x)))")
    assert opgen.run(project, {"x": np.float32([-(2.0**-24), 0])}).outputs["y"].tolist() == [1, 2]


def test_verify_finds_a_function_that_misses_its_bound(tmp_path):
    project = make_project(tmp_path, "y = floor(cos(x))")
    assert opgen.run(project, {"x": np.float32([-3.4681e-4, 2.0116e-4, 1.92e-7])}).outputs["y"].tolist() == [0, 1, 1]
    assert_verified(project, soc="Ascend910B2", effort="quick")
    edit(project / "op_kernel/sample_math.h", "cosine[] = {1.0f", "cosine[] = {0.99999994f")
    assert "should be" in str(opgen.verify_project(project, soc="Ascend910B2", effort="quick"))


def test_landmarks_are_exact(library):
    outputs = opgen.run(library, {"x": np.float32([0, 30, -200, 1e30])}).outputs
    got = {name: outputs[f"y{index}"].tolist() for index, name in enumerate(LIBRARY)}
    assert got["tanh"] == got["erf"] == [0, 1, -1, 1]
    assert got["sigmoid"] == [0.5, 1, 0, 1]
    assert (got["cos"][0], got["sin"][0], got["exp"][0], got["expm1"][2]) == (1, 0, 1, -1)
    assert abs(got["sin"][3]) <= 1


def test_atan_is_exact_at_its_landmarks_and_stays_within_them(library):
    landmarks = np.float32([-0.0, 0, 1, -1, 1e30, np.inf, -np.inf])
    x = np.concatenate([landmarks, whole_range()])
    actual = opgen.run(library, {"x": x}).outputs[f"y{LIBRARY.index('atan')}"]
    assert actual[: len(landmarks)].tobytes() == np.float32(np.arctan(np.float64(landmarks))).tobytes()
    assert np.nanmax(np.abs(actual)) == np.float32(np.pi / 2)


@pytest.mark.slow
def test_atan_on_the_host_on_every_chip_and_in_teaching_mode(tmp_path):
    keys = {"attrs": {"k": {"type": "float", "default": 2.5}}, "soc": list(FAMILIES)}
    opgen.generate(opgen.parse_spec(spec_text("y = atan(x) + atan(k) * atan(2)", **keys)), tmp_path, teach=True)
    assert re.search(r"//> No polynomial fits atan.*\n *VecAtan\(", (tmp_path / "op_kernel/sample.cpp").read_text())
    assert opgen.run(tmp_path, {"x": np.float32([0])}).outputs["y"] == np.float32(np.arctan(2.5) * np.arctan(2))
    assert_formatted(tmp_path)
    assert_verified(tmp_path)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int32"])
def test_unary_operations(tmp_path, dtype):
    """For the 16-bit types, verify tries every value that there is."""
    soc = CHIPS[: 1 if dtype == "bfloat16" else 2]
    operands = {name: "cast(x, float32)" if dtype == "int32" and name in (*LIBRARY, "sqrt") else "x" for name in UNARY}
    assert_verified(
        several(tmp_path, [f"{name}({operands[name]})" for name in UNARY], {"x": dtype}, dtype, soc=soc), effort="quick"
    )


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int32"])
def test_binary_operations(tmp_path, dtype):
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "maximum({}, {})", "min({}, {})", "where(a > 1, {}, {})"]
    expressions = [form.format(*pair) for form in forms for pair in ("ab", "a3", "3b")] + ["a ** b", "clip(a, b, 5)"]
    soc = CHIPS[: 1 if dtype == "bfloat16" else 2]
    assert_verified(several(tmp_path, expressions, {"a": dtype, "b": dtype}, dtype, soc=soc), effort="quick")


@pytest.mark.parametrize("dtype", ["float16", "float32", "int32", "bool"])
def test_conditions(tmp_path, dtype):
    expressions = [f"{a} {op} {b}" for op in ("<", "<=", ">", ">=", "==", "!=") for a, b in ("ab", "a1", "1b")]
    expressions += ["isnan(a)", "isinf(b)", "~(a < b) & (b != 0) | (a == 1)", "cast(a, bool)", "0 < a <= b"]
    assert_verified(several(tmp_path, expressions, {"a": dtype, "b": dtype}, "bool"), effort="quick")


def test_powers(tmp_path):
    powers = ["x ** 0", "x ** 1", "x ** 7", "x ** -3", "x ** 0.5", "x ** -0.5", "x ** 2.5", "x ** 33", "x ** inf"]
    powers += ["2 ** x", "0.1 ** x", "1 ** x", "(-2) ** x", "0 ** x", "x ** p", "pow(p, x)"]
    assert_verified(several(tmp_path, powers, {"x": "float32"}, "float32", attrs={"p": "float"}), effort="quick")


def test_pow_has_the_special_cases_of_c(tmp_path):
    values = np.float32([0, 0.5, 1, 2, 3, 2.5, 2**24 + 2, np.inf])
    a, b = np.meshgrid(*[np.concatenate([values, -values, np.float32([np.nan])])] * 2)
    project = make_project(tmp_path, "y = a ** b", {"a": "float32", "b": "float32"})
    actual = opgen.run(project, {"a": a, "b": b}).outputs["y"]
    with np.errstate(all="ignore"):
        expected = np.power(a, b)
    np.testing.assert_allclose(actual, expected, rtol=1e-5, equal_nan=True)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


def test_the_sign_of_zero_reaches_a_division(tmp_path):
    names = ["ceil", "round", "floor", "log1p", "sin", "tanh", "erf", "expm1", "sqrt", "sign"]
    project = several(tmp_path, [f"1 / {name}(x)" for name in names], {"x": "float32"}, "float32")
    outputs = opgen.run(project, {"x": np.float32([-0.0, 0.0])}).outputs
    assert [y.tolist() for y in outputs.values()] == [[-np.inf, np.inf]] * 9 + [[np.inf, np.inf]]


def test_division_by_a_constant_is_exact(tmp_path):
    x = np.arange(0, 41 * 3000, 41, dtype=np.float32)
    actual = opgen.run(make_project(tmp_path, "y = floor(x / 41)"), {"x": x}).outputs["y"]
    assert actual.tolist() == list(range(3000))


def test_bytes_wrap_as_in_numpy_and_floats_saturate(tmp_path):
    inputs = {"a": "int8", "b": {"dtype": "uint8", "shape": "same(a)"}}
    outputs = {"square": "int8", "total": "uint8", "scaled": "int8"}
    project = make_project(tmp_path, "square = a * a - b\ntotal = a + b\nscaled = a * 1.5", inputs, outputs)
    a, b = np.meshgrid(np.arange(-128, 128, dtype=np.int8), np.arange(256, dtype=np.uint8))
    result = opgen.run(project, {"a": a, "b": b}, strict=True).outputs
    np.testing.assert_array_equal(result["square"], a * a - b.view(np.int8), strict=True)
    np.testing.assert_array_equal(result["total"], a.view(np.uint8) + b, strict=True)
    np.testing.assert_array_equal(result["scaled"], np.trunc(a * 1.5).clip(-128, 127))


def test_integers_are_exact_beyond_float32(tmp_path):
    inputs = {"a": "int32", "b": "int32"}
    project = several(tmp_path, ["where(a > b, a, b - 1)", "a * b", "abs(a)"], inputs, "int32")
    a, b = np.int32([2**31 - 1, 2**24 + 1, -(2**31), 5]), np.int32([-(2**31), 2**24, 1, 2**31 - 1])
    for soc in CHIPS:
        outputs = opgen.run(project, {"a": a, "b": b}, soc=soc).outputs
        assert [y.tolist() for y in outputs.values()] == [
            v.tolist() for v in (np.where(a > b, a, b - 1), a * b, abs(a))
        ]


def test_half_is_rounded_once_and_later_lines_see_the_unrounded_value(tmp_path):
    project = make_project(
        tmp_path, "y = x * 256\nz = y / 256 + 0.001", {"x": "float16"}, {"y": "float16", "z": "float16"}
    )
    outputs = opgen.run(project, {"x": np.float16([1000])}).outputs
    assert (outputs["y"].tolist(), outputs["z"].tolist()) == ([np.inf], [1000])


@pytest.mark.parametrize(
    "compute", ["y = 0.5 * x * (1 + erf(x / sqrt(2)))", "y = x * (1 + tanh(0.8 * x))", "y = x * tanh(log1p(exp(x)))"]
)
def test_the_rule_holds_where_verify_leaves_points_out(tmp_path, compute):
    x = np.random.default_rng(0).uniform(-10, 10, 300_000).astype(np.float32)
    actual = opgen.run(make_project(tmp_path, compute), {"x": x}).outputs["y"]
    expected = (reference(compute, {"x": x}, real) for real in (np.float64, np.float32))
    assert judge(actual, *expected, DTYPES["float32"]).problem == ""


def test_the_oracle_is_numpy():
    a, b = np.random.default_rng(1).normal(size=(2, 1000)).astype(np.float32)
    x, w = a.astype(np.float64), b.astype(np.float64)
    expected = np.where((x > 0) & ~(w > 1), np.log1p(np.abs(x)) ** w, np.clip(np.round(3 * x), -1, w)) - (x < w) / 3
    compute = "y = where((a > 0) & ~(b > 1), log1p(abs(a)) ** b, clip(round(3 * a), -1, b)) - (a < b) / 3"
    assert reference(compute, {"a": a, "b": b}).tolist() == expected.astype(np.float32).tolist()


def test_bfloat16_rounding_matches_ml_dtypes():
    x = whole_range()
    ties = (np.arange(0x3F80, 0x4000, dtype=np.uint32) << 16 | 0x8000).view(np.float32)
    for values in (x[~np.isnan(x)], ties):
        with np.errstate(all="ignore"):
            expected = values.astype(ml_dtypes.bfloat16).astype(np.float32)
        np.testing.assert_array_equal(convert(values, DTYPES["bfloat16"]), expected)


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 9])
def test_random_formula(tmp_path, seed):
    opgen.generate(opgen.parse_spec(random_spec(seed)), tmp_path)
    assert_formatted(tmp_path)
    assert_verified(tmp_path, effort="quick")
