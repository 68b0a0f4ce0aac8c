"""Integers are exact. The expected values come from NumPy and Python themselves, not from opgen's evaluator."""

import re

import numpy as np
import pytest
from support import assert_formatted, assert_verified, edit, make_project, spec_text

import opgen


def pairs(dtype):
    """Every pair of edges, and random pairs of every size."""
    limits, rng = np.iinfo(dtype), np.random.default_rng(1)
    edges = [0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 2**24 + 1, 2**31 - 1, 2**31, 2**32, 2**53 + 1, 2**63 - 1]
    edges = np.array([n for edge in edges for n in (edge, -edge, -edge - 1) if limits.min <= n <= limits.max], dtype)
    drawn = (rng.integers(limits.min, limits.max, 5000, dtype) >> rng.integers(0, limits.bits, 5000) for _ in "ab")
    return [np.append(grid, rest).astype(dtype) for grid, rest in zip(np.meshgrid(edges, edges), drawn, strict=True)]


def project_of(folder, expressions, dtype, output=None, **keys):
    names = [f"y{index}" for index in range(len(expressions))]
    compute = "\n".join(f"{name} = {expression}" for name, expression in zip(names, expressions, strict=True))
    inputs = {"a": dtype, "b": {"dtype": dtype, "shape": "same(a)"}}
    return make_project(folder, compute, inputs, dict.fromkeys(names, output or dtype), **keys)


def assert_as_numpy(project, expressions, a, b, soc=None, **attrs):
    outputs = opgen.run(project, {"a": a, "b": b}, attrs=attrs, soc=soc, strict=True).outputs
    for expression, actual in zip(expressions, outputs.values(), strict=True):
        with np.errstate(all="ignore"):
            expected = eval(expression, {"a": a, "b": b, "gcd": np.gcd, **attrs})
        np.testing.assert_array_equal(actual, expected, f"{expression} with {attrs}")


OPERATORS = ["a // b", "a % b", "a & b", "a | b", "a ^ b", "~a", "a << b", "a >> b"]
WITH_SCALARS = ["a // 7 + a % -7", "a // 8 + a % 8", "100 // a - 100 % a", "a // n + a % n", "(a << n) ^ (a >> n)"]
WITH_SCALARS += ["(a << 31) ^ (a >> 5) ^ (a << 32) ^ (a >> 32) ^ (a << 40) ^ (a >> 40) ^ (a >> 70)", "a & 255 | 1 << b"]


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize(("expressions", "numbers"), [(OPERATORS, [0]), (WITH_SCALARS, [5, -1, 0, 33, 2**31 - 1])])
def test_division_and_bits(tmp_path, dtype, expressions, numbers):
    project = project_of(tmp_path, expressions, dtype, attrs={"n": "int"})
    assert_formatted(project)
    for n in numbers:
        assert_as_numpy(project, expressions, *pairs(dtype), n=n)


@pytest.mark.parametrize("soc", ["ascend310p", "ascend310b", "ascend950"])
def test_division_on_other_chips(tmp_path, soc):
    expressions = ["a // b", "a % b", "a // 8 + a % 8", "~a & b ^ 5"]
    assert_as_numpy(project_of(tmp_path, expressions, "int32", soc=soc), expressions, *pairs("int32"))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_bits_of_bytes(tmp_path, dtype):
    expressions = ["a // b + a % b", "(a << 4) >> 4", "~a >> 1", "a << b"]
    a, b = np.meshgrid(*[np.arange(256).astype(dtype)] * 2)
    assert_as_numpy(project_of(tmp_path, expressions, dtype), expressions, a, b)


def test_int16_wraps_as_in_numpy(tmp_path):
    expressions = ["a * b - a", "a // b + a % b", "(a << 4) >> 4", "~a >> 1", "a << b"]
    assert_as_numpy(project_of(tmp_path, expressions, "int16"), expressions, *pairs("int16"))


def test_a_float_saturates_in_int16(tmp_path):
    project = make_project(tmp_path, "y = x\nz = cast(x, int16) / 2", {"x": "float32"}, {"y": "int16", "z": "float32"})
    outputs = opgen.run(project, {"x": np.float32([-1e9, -2.7, 2049.9, 4e4, np.nan])}, strict=True).outputs
    assert outputs["y"].tolist() == (2 * outputs["z"]).tolist() == [-32768, -2, 2049, 32767, 0]


def slow_pairs(dtype):
    """Neighbours among the Pell and the Fibonacci numbers, on which Euclid takes longest, and multiples of a number."""
    most, found = np.iinfo(dtype).max, []
    for factor in (1, 2):
        a, b = 1, 1 - factor // 2
        while a <= most:
            found += [(a, b), (b, a), (-b, a), *[((most - rest) // a * a + rest, a) for rest in (b, a - b)]]
            a, b = factor * a + b, a
    found += [
        (a << shift, b << shift) for a, b in found for shift in (31, 32, 33) if max(abs(a), abs(b)) << shift <= most
    ]
    found += [
        (a * odd, b * odd) for a, b in found for odd in (2**31 - 1, 2**31 + 1) if max(abs(a), abs(b)) * odd <= most
    ]
    a, b = pairs(dtype)
    shared = np.random.default_rng(3).integers(1, 100, a.size).astype(dtype) << (np.arange(a.size) % 7).astype(dtype)
    return [
        np.concatenate(parts) for parts in zip(np.array(found, dtype).T, (a, b), (a * shared, b * shared), strict=True)
    ]


@pytest.mark.parametrize("dtype", ["int16", "int32", "int64"])
def test_gcd(tmp_path, dtype):
    expressions = ["gcd(a, b)", "gcd(a, n) + gcd(n, 18).item()"]
    project = project_of(tmp_path, [each.removesuffix(".item()") for each in expressions], dtype, attrs={"n": "int"})
    assert_formatted(project)
    assert_as_numpy(project, expressions, *slow_pairs(dtype), n=-360)


@pytest.mark.parametrize("soc", ["ascend910b", "ascend310p"])
def test_division_of_floats(tmp_path, soc):
    project = project_of(tmp_path, ["a % b", "a // b"], "float32", soc=soc)
    rng, edges = (
        np.random.default_rng(2),
        np.float32([0, 1e-45, 0.1, 0.3, 1, 3, 2**24 - 1, 3.4028235e38, np.inf, np.nan]),
    )
    drawn = rng.normal(size=(2, 100_000)) * 2.0 ** (
        rng.integers(-25, 25, (2, 100_000)) + rng.integers(-120, 100, 100_000)
    )
    a, b = (
        np.append(*each).astype(np.float32)
        for each in zip(np.meshgrid(*[np.append(edges, -edges)] * 2), drawn, strict=True)
    )
    remainder, quotient = opgen.run(project, {"a": a, "b": b}, strict=True).outputs.values()
    with np.errstate(all="ignore"):
        expected, floored = np.where(abs(a / b) >= 2**48, np.nan, a % b), np.float32(a.astype(float) // b)
    np.testing.assert_array_equal(remainder, expected)
    assert (np.signbit(remainder) == np.signbit(expected))[~np.isnan(expected)].all()
    small = ~(abs(floored) >= 2**22)
    np.testing.assert_array_equal(quotient[small], floored[small])
    np.testing.assert_allclose(quotient[~small], floored[~small], rtol=2**-23)


def test_a_power_of_attributes_is_an_integer_beside_integers(tmp_path):
    keys = {"types": {"T": ["int64", "float32"]}, "attrs": {"k": "int"}}
    project = make_project(tmp_path, "y = a * 10 ** k", {"a": "T"}, {"y": "T"}, **keys)

    def run(a, k):
        return opgen.run(project, {"a": a}, attrs={"k": k}).outputs["y"].tolist()

    assert run(np.int64([1700000001]), 3) == [1700000001000]
    assert run(np.int64([9, -9]), 18) == [9 * 10**18, -9 * 10**18]
    assert run(np.float32([20]), -1) == [2]
    for k in (-1, 19):
        with pytest.raises(opgen.RefusalError, match=r"10 \*\* k does not fit int64, or has a negative exponent"):
            run(np.int64([1]), k)
    assert_verified(project, effort="quick")


@pytest.mark.slow
def test_attributes_are_exact_in_int64_and_only_the_chosen_side_must_fit(tmp_path):
    expressions = [
        "a * 3 ** k if k >= 0 else a // 3 ** -k",
        "a & ((1 << abs(k)) - 1) ^ ~n | n >> 3",
        "a + n // k - n % k + (n - 1)",
        "a if n & 1 == 1 else -a",
    ]
    project = project_of(tmp_path, expressions, "int64", attrs={"k": "int", "n": "int"})
    for k, n in ((39, 2**62 + 1), (-39, -(2**60) - 2)):
        assert_as_numpy(project, expressions, *pairs("int64"), k=k, n=n)
    assert_verified(project, effort="quick")


def test_sums_counts_and_indices_do_not_wrap(tmp_path):
    formula = """
        plus = sum(a) + 1
        half = sum(a) // 2
        real = sum(a)
        positive = sum(a) > 0
        scaled = argmax(a) * 1000000 + sum(a > 0) * 1000000
    """
    outputs = {"plus": "int64", "half": "int32", "real": "float32", "positive": "bool", "scaled": "int64"}
    a = np.int32([1] * 5000 + [2**30 + 1] * 3)
    y = opgen.run(make_project(tmp_path, formula, {"a": "int32"}, outputs), {"a": a}, strict=True).outputs
    total = 5003 + 3 * 2**30
    assert [each.item() for each in y.values()] == [total + 1, total // 2, np.float32(total), True, 10003 * 10**6]


def test_an_infinity_beside_int32_saturates_as_the_output_does(tmp_path):
    formula = "y = max(where(x > 0, x, -inf), axis=-1)\nz = sum(x, axis=-1) ** n + (sum(x, axis=-1) > 0)"
    project = make_project(tmp_path, formula, {"x": "int32"}, {"y": "int64", "z": "int32"}, attrs={"n": "int"})
    y, z = opgen.run(project, {"x": np.int32([[123456789, 2], [-1, -2]])}, attrs={"n": 1}).outputs.values()
    assert (y.tolist(), z.tolist()) == ([123456789, -(2**63)], [123456792, -3])


def test_a_sum_of_which_only_the_low_word_is_used_stays_in_int32(tmp_path):
    make_project(tmp_path, "y = sum(x) * 2 + 1", {"x": "int32"}, {"y": "int32"})
    assert not (tmp_path / "op_kernel/sample_math.h").exists()


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_floats_that_only_bound_or_replace_an_integer_leave_it_exact(tmp_path, dtype):
    a, b = pairs(dtype)
    operands = list(zip(a.tolist(), b.tolist(), strict=True))
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max

    def divided(quotient):
        return [quotient(p, q) if q else (0, high, low)[(p > 0) - (p < 0)] for p, q in operands]

    expected = {
        "clip(a, 0, inf)": np.maximum(a, 0),
        "clip(a, -inf, 1e9) - 1": np.minimum(a, 10**9) - 1,
        "clip(a, lo, 1e30)": np.maximum(a, -2),
        "where(b > 0, a, 0.5)": np.where(b > 0, a, 0),
        "a - b * floor(a / b)": [p % q if q else 0 for p, q in operands],
        "where(b > 0, a, -inf)": np.where(b > 0, a, low),
        "floor(a / 3) * 3": a - a % 3,
        "floor(a / b)": divided(lambda p, q: p // q),
        "ceil(a / b)": divided(lambda p, q: -(-p // q)),
        "a / b": divided(lambda p, q: abs(p) // abs(q) * (1 if (p < 0) == (q < 0) else -1)),
    }
    project = project_of(tmp_path, list(expected), dtype, attrs={"lo": {"type": "float", "default": -2.5}})
    assert not opgen.generate(project / ".opgen/specs/sample.yaml", project).warnings
    fits = (a != low) | (b != -1)
    outputs = opgen.run(project, {"a": a, "b": b}, strict=True).outputs
    for (expression, values), actual in zip(expected.items(), outputs.values(), strict=True):
        assert actual[fits].tolist() == np.array(values, object)[fits].tolist(), expression


@pytest.mark.parametrize(
    ("formula", "inputs", "culprit"),
    [
        ("y = a * 0.5 + 1", {"a": "int32"}, "a * 0.5"),
        ("y = where(a / b > 0.5, a, b)", {"a": "int64", "b": "int64"}, "a / b"),
        ("y = mean(a)", {"a": "int32"}, "mean(a)"),
        ("y = a + x", {"a": "int32", "x": "float32"}, "a + x"),
        ("y = cast(a, float32) * 0.5", {"a": "int32"}, None),
        ("y = a * x + argmax(x)", {"a": "int8", "x": "float32"}, None),
        ("y = where(a > x, a, 0)", {"a": "int32", "x": "float32"}, None),
    ],
)
def test_a_detour_through_float32_draws_a_warning_unless_it_is_written_out(tmp_path, formula, inputs, culprit):
    (tmp_path / "s.yaml").write_text(spec_text(formula, inputs, {"y": "int32"}))
    warnings = opgen.generate(tmp_path / "s.yaml", tmp_path / "p").warnings
    assert [re.search(r"s.yaml:\d+:\d+: `(.*)` takes an integer through", w)[1] for w in warnings] == [culprit] * bool(
        culprit
    )


def test_float32_step_by_step_excuses_no_integer_of_integers(tmp_path):
    report = opgen.verify_project(
        make_project(tmp_path / "a", "y = x * 0.5", {"x": "int32"}, {"y": "int32"}), effort="quick"
    )
    assert not report.passed
    assert "cast(..., float32)" in str(report)
    assert_verified(
        make_project(tmp_path / "b", "y = cast(x, float32) * 0.5", {"x": "int32"}, {"y": "int32"}), effort="quick"
    )


def test_verify_finds_a_division_that_truncates(tmp_path):
    project = project_of(tmp_path, ["a % b"], "int32")
    edit(project / "op_kernel/sample_math.h", "RoundMode::CAST_FLOOR", "RoundMode::CAST_TRUNC")
    assert "should be" in str(opgen.verify_project(project, soc="Ascend910B2", effort="quick"))


@pytest.mark.parametrize(
    ("formula", "dtype", "keys", "words"),
    [
        ("y = x ^ 2", "float32", {}, r"uses a float where .* Write \*\* for a power"),
        ("y = x >> 0.5", "int32", {}, "uses a float where"),
        ("y = x > 0 & x < 5", "int32", {}, "`0 & x` binds tighter than the comparisons"),
        ("y = x % x", "bool", {}, "not defined on conditions"),
        ("y = x + 1 // 0", "int32", {}, "undefined or too large"),
        ("y = x + (1 << 10 ** 12)", "int32", {}, "undefined or too large"),
        ("y = x << x", "int32", {"soc": "ascend310p"}, "ascend310p has no ShiftLeft"),
    ],
)
def test_refused(tmp_path, formula, dtype, keys, words):
    with pytest.raises(opgen.InputError, match=words):
        make_project(tmp_path, formula, {"x": dtype}, {"y": dtype}, **keys)
