"""The generated project as a product."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import ALL_CHIPS, SAMPLES, assert_formatted, assert_verified, make_project, snapshot, spec_text

import opgen
from opgen.model.compiler import find_compiler
from opgen.model.runtime_files import INCLUDE
from opgen.schedules.registry import choose_schedule
from opgen.vector.steps import calls

KERNEL = "op_kernel/sample.cpp"


def variants(compute, dtypes=("float32",), inputs=("x",)):
    text = spec_text(compute, dict.fromkeys(inputs, "T"), {"y": "T"}, types={"T": list(dtypes)}, attrs={"s": "float"})
    return list(choose_schedule(opgen.parse_spec(text)).plan.variants.values())


def test_the_checked_in_relu_project_is_current(tmp_path):
    opgen.generate(SAMPLES / "relu.yaml", tmp_path)
    assert snapshot(tmp_path) == snapshot(SAMPLES / "relu_custom"), (
        "opgen generate samples/relu.yaml -o samples/relu_custom"
    )
    assert os.access(tmp_path / "build.sh", os.X_OK)
    assert subprocess.run(["bash", "-n", tmp_path / "build.sh"]).returncode == 0


def test_output_repeats_byte_for_byte_and_needs_no_numpy_or_compiler(tmp_path):
    program = (
        "import sys, opgen.cli.commands; opgen.generate(sys.argv[2:], sys.argv[1]); assert 'numpy' not in sys.modules"
    )
    for seed in "12":
        env = {**os.environ, "PYTHONHASHSEED": seed, "PATH": "", "CXX": "missing"}
        subprocess.run(
            [sys.executable, "-c", program, tmp_path / seed, *sorted(SAMPLES.glob("*.yaml"))], env=env, check=True
        )
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "2")


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.glob("*.yaml")))
def test_no_compiler_warnings(tmp_path, sample):
    op = opgen.load_spec(SAMPLES / sample)
    opgen.generate(op, tmp_path)
    assert_no_warnings(op, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["cummin", "moe_gating_top_k_softmax", "unsorted_segment_sum"])
def test_no_compiler_warnings_in_a_scan_a_sort_or_a_scatter(tmp_path, sample):
    op = opgen.load_spec(SAMPLES / f"cann_bench/{sample}.yaml")
    opgen.generate(op, tmp_path)
    assert_no_warnings(replace(op, rows=op.rows[:1]), tmp_path)


def test_the_benchmarks_specs_make_one_project(tmp_path):
    result = opgen.generate(sorted(SAMPLES.glob("cann_bench/*.yaml")), tmp_path)
    assert_formatted(tmp_path)
    assert len(result.operators) == len(list(tmp_path.glob("op_kernel/*.cpp"))) > 10


def assert_no_warnings(op, folder):
    flags = [
        "-Wall",
        "-Wextra",
        "-Wshadow",
        "-Wconversion",
        "-Wpedantic",
        "-Werror",
        "-isystem",
        INCLUDE,
        "-fsyntax-only",
    ]
    flags += [] if op.formula else ["-Wno-unused-parameter"]  # they wait for the maths
    jobs = [["-std=c++11", f"op_host/{op.snake}.cpp"]]
    for row in op.rows:
        macros = [
            f"-DDTYPE_{name.upper()}={dtype.cpp}" for name, dtype in zip(op.tensor_names, row.dtypes, strict=True)
        ]
        jobs.append(["-std=c++17", "-D__CCE_AICORE__=220", *macros, f"op_kernel/{op.snake}.cpp"])
    for job in jobs:
        result = find_compiler().run([*flags, *job], cwd=folder)
        assert result.returncode == 0, result.stderr.decode()


def test_shared_subexpressions_are_computed_once():
    (variant,) = variants("y = exp(x * w) / (1 + exp(w * x))", inputs="xw")
    assert [call.api for call in calls(variant.routine.steps)] == ["Mul", "Exp", "Adds", "Div"]


def test_buffers_are_reused():
    (variant,) = variants("t = x\n" + "t = exp(t) * t + abs(t - x)\n" * 20 + "y = t")
    assert len(list(calls(variant.routine.steps))) == 100
    assert variant.count("work") <= 2


def test_attribute_arithmetic_stays_on_the_host():
    (variant,) = variants("y = x * (1 / sqrt(s + 1))")
    assert [call.api for call in calls(variant.routine.steps)] == ["Muls"]


@pytest.mark.parametrize(
    ("compute", "native"),
    [
        ("y = relu(x + w)", True),
        ("y = where(x > w, x * 0.5, w)", True),
        ("y = x * w + x", False),
        ("y = x * 0.1", False),
        ("y = x * s", False),
        ("y = where(x + w > 1, x, w)", False),
        ("y = exp(x) + w", False),
    ],
)
def test_half_is_native_only_where_the_bits_are_the_same(compute, native):
    assert (variants(compute, ["float16"], "xw")[0].widened == ()) == native


def test_host_scalars_are_named_after_their_expressions(tmp_path):
    compute = "y = x * (1 - beta) if mode == 'fast' else x * (0.5 * beta)"
    header = make_project(tmp_path, compute, attrs={"beta": "float", "mode": "str"}) / "op_kernel/sample_tiling.h"
    assert all(name in header.read_text() for name in ("bool modeIsFast;", "float oneMinusBeta;", "value0p5TimesBeta;"))


def test_one_function_serves_every_dtype_that_it_can():
    assert len({variant.routine for variant in variants("y = x + w", ["half", "float", "bf16", "int32"], "xw")}) == 1


@pytest.mark.slow
def test_awkward_names(tmp_path):
    names = ["count", "tiling", "workspace", "half", "tmp0", "x_local", "x", "min", "linux", "Add", "Int", "x_1", "x1"]
    attrs = {"total_length": "float", "context": "int", "scalar0": "bool"}
    compute = f"shape = exp(context)\nrow = min(min, {' + '.join(names)}) * shape + (total_length if scalar0 else 1)"
    types = {"TPipe": ["float16", "float32"]}
    project = make_project(
        tmp_path, compute, dict.fromkeys(names, "TPipe"), {"row": "TPipe"}, op="Exp", attrs=attrs, types=types
    )
    assert_formatted(project)
    assert_verified(project, effort="quick")


def test_the_users_text_stays_text(tmp_path):
    nasty = '*/ "quoted" $(touch hit) `x` <b>中文</b> ??/\n#error boom \\'
    attrs = {
        "mode": {"type": "str", "default": nasty, "choices": [nasty, "%s"]},
        "sizes": {"type": "list_list_int", "default": [[1], []]},
        "weights": {"type": "list_float", "default": [0.1, ".inf"]},
        "flags": {"type": "list_bool", "default": [True]},
    }
    compute = "y = x if mode == '%s' else -x  # ends in a backslash \\"
    project = make_project(tmp_path, compute, description=nasty, attrs=attrs, soc=ALL_CHIPS)
    assert opgen.run(project, {"x": np.float32([2])}).outputs["y"].tolist() == [-2]  # the default is among the choices
    assert "<b>" not in (project / "README.md").read_text(encoding="utf-8")
    assert "OPS_ACLNN_GEN 0" in (project / "op_host/CMakeLists.txt").read_text()
    assert_formatted(project)
    assert_verified(project, effort="quick")


def test_tiling_refuses_with_a_message(tmp_path):
    attrs = {"n": {"type": "int", "default": 1}, "mode": {"type": "str", "default": "a", "choices": ["a", "b"]}}
    project = make_project(tmp_path, "y = a + b * n", {"a": "int32", "b": "int32"}, {"y": "int32"}, attrs=attrs)
    a = np.zeros((2, 3), np.int32)
    for b, values, words in (
        (a[:, 0], {}, r"\[Sample\] a \[2, 3\] and b \[2\] do not broadcast"),
        (a, {"n": 2**31}, "n does not fit int32"),
        (a, {"mode": "c"}, "mode must be one of: a, b"),
    ):
        with pytest.raises(opgen.RefusalError, match=words):
            opgen.run(project, {"a": a, "b": b}, attrs=values)


CORNERS = {
    "copies": ("y = x\nz = x", {"x": "T"}, {"y": "T", "z": "T"}),
    "bools pass through": ("y = c\nz = c + ~c", {"c": "bool"}, {"y": "bool", "z": "T"}),
    "no input is read": ("y = k + n\nz = 1 < 2", {"x": "T"}, {n: {"dtype": "T", "shape": "same(x)"} for n in "yz"}),
    "an input drops out": ("y = x ** 0 * w ** 1", {"x": "T", "w": "T", "unused": "int64"}, {"y": "T"}),
    "equal branches": ("y = x if on else x\nz = (k if on else x) if n else -x", {"x": "T"}, {"y": "T", "z": "T"}),
    "a shared branch": ("t = x * 3\ny = t + 1 if on else 2\nz = t - n", {"x": "T"}, {"y": "T", "z": "T"}),
    "host conditions": (
        "y = where(on, x, 0) + on * x // (on + 1) if mode != 'a' and not isnan(k) or n < 0 else x * (on | (n > 1))",
        {"x": "T"},
        {"y": "T"},
    ),
    "host functions": (
        "s = sign(k) + relu(n) + round(k) + 2 ** n + sigmoid(-k) + cast(k, float16) + clip(n, 0, 1) / -n\n"
        "y = cast(x, float32) * s",
        {"x": "T"},
        {"y": "T"},
    ),
    "host integers": (
        "s = n // 3 + n % -3 + abs(n) + relu(n) + sign(n) + floor(n)\n"
        "y = x * (s + cast(k, int32) + (n if on else on) ** 2)\n"
        "z = x * (k // 0.3 + k % 0.3 + (n & 1) + cast(k, int64)) if n >> 1 else x",
        {"x": "T"},
        {"y": "T", "z": "float32"},
    ),
    "limits of int32": (
        "y = x - -2147483648 + (x - n)\nz = x > -2147483648",
        {"x": "int32"},
        {"y": "int32", "z": "bool"},
    ),
    "extreme constants": (
        "y = clip(x, -inf, 1e39) + 1e-50 * x\nz = x - 0.0",
        {"x": "T"},
        {"y": "float32", "z": "float16"},
    ),
    "a skeleton of wide types": (None, {"x": "float64", "w": "uint64"}, {"y": "float64", "z": "bool"}),
}


@pytest.mark.parametrize("name", CORNERS)
def test_corner(tmp_path, name):
    attrs = {"k": "float", "n": "int", "on": "bool", "mode": "str"}
    make_project(tmp_path, *CORNERS[name], types={"T": ["float16", "int32"]}, attrs=attrs)
    assert_formatted(tmp_path)
    assert_no_warnings(opgen.load_spec(tmp_path / ".opgen/specs/sample.yaml"), tmp_path)
    assert_verified(tmp_path, effort="quick")
