"""Kernels that are right on moderate data and default attributes, and wrong beyond. `verify` fails them, and passes the
right ones: by a formula, by a reference, and without a spec.
"""

import math
import shlex
import shutil
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from support import SAMPLES, edit, make_project, spec_text

import opgen
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import Case
from opgen.cases.effort import QUICK
from opgen.hardware import CHIPS
from opgen.verify.formula_answer import formula_answers

KERNEL = "op_kernel/sample.cpp"
ROW = "axis=-1, keepdims=True"
SLOPE = {"slope": {"type": "float", "default": 0.01}}


class Slip(NamedTuple):
    """The kernel of the formula `wrong` stands in for that of `right`, which NumPy reads too."""

    right: str
    wrong: str
    dtype: str = "float32"
    result: str = ""
    attrs: dict | None = None


SLIPS = {
    "a slope above one": Slip("where(x > 0, x, slope * x)", "maximum(x, slope * x)", attrs=SLOPE),
    "a slope of zero": Slip("x * slope + x", "(x + x / slope) * slope", attrs=SLOPE),
    "an attribute in half": Slip(
        "x * slope", "x * cast(slope, float16)", attrs={"slope": {"type": "float", "default": 1}}
    ),
    "an int attribute in a byte": Slip(
        "x + k", "x + cast(k, int8)", "int32", attrs={"k": {"type": "int", "default": 1}}
    ),
    "a slope in one branch": Slip(
        "where(x > 0, x, slope * x) if leaky else x",
        "maximum(x, slope * x) if leaky else x",
        attrs={**SLOPE, "leaky": {"type": "bool", "default": False}},
    ),
    "squares in half": Slip(
        f"x / sqrt(mean(x * x, {ROW}) + 1e-6)", f"x / sqrt(mean(cast(x * x, float16), {ROW}) + 1e-6)", "float16"
    ),
    "no maximum": Slip(
        f"exp(x - max(x, {ROW})) / sum(exp(x - max(x, {ROW})), {ROW})", f"exp(x) / sum(exp(x), {ROW})", "bfloat16"
    ),
    "one-pass variance": Slip(
        f"(x - mean(x, {ROW})) / sqrt(mean((x - mean(x, {ROW})) ** 2, {ROW}) + 1e-5)",
        f"(x - mean(x, {ROW})) / sqrt(maximum(mean(x * x, {ROW}) - mean(x, {ROW}) ** 2, 0) + 1e-5)",
        "float16",
    ),
    "epsilon as a floor": Slip(
        f"x / sqrt(mean(x * x, {ROW}) + 1e-12)", f"x / sqrt(mean(x * x, {ROW}) + 1e-9)", "float32"
    ),
    "a maximum from the least half": Slip(f"max(x, {ROW})", f"maximum(max(x, {ROW}), -65504)"),
    "a sum past 2^24": Slip(f"sum(x, {ROW})", f"sum(cast(x, float32), {ROW})", "int32"),
    "a sum past 2^31": Slip(f"sum(x, {ROW})", f"cast(sum(x, {ROW}), int32)", "int32", "int64"),
    "integers through float": Slip("x + 1", "cast(x, float32) + 1", "int32"),
}
# The fast ones meet each way of verifying once. The others are slow.
FAST = {("a slope above one", "formula"), ("squares in half", "reference"), ("no maximum", "no spec")}
WAYS = ("formula", "reference", "no spec")
SMALL = replace(QUICK, longest_run=2**18, longest_hunt=140_000)


def project_of(folder, slip, formula, is_list=False):
    inputs, outputs = (
        {name: {"dtype": d, "list": is_list}} for name, d in (("x", slip.dtype), ("y", slip.result or slip.dtype))
    )
    formula = formula.replace(f", {ROW}", "") if is_list else formula
    return make_project(folder, f"y = {formula}", inputs, outputs, attrs=slip.attrs or {})


def verified(project, way, slip, is_list=False, effort=SMALL):
    reference = project.with_name("reference.py")
    body = f"[{slip.right.replace(f', {ROW}', '')} for x in x]" if is_list else slip.right
    reference.write_text(
        f"from numpy import *\ndef reference({', '.join(['x', *(slip.attrs or ())])}):\n    return {body}\n"
    )
    if way == "no spec":
        shutil.rmtree(project / ".opgen", ignore_errors=True)
    return opgen.verify_project(
        project, reference=None if way == "formula" else reference, soc="Ascend910B4", effort=effort
    )


def assert_only_the_slip_fails(tmp_path, slip, way, is_list=False):
    project = project_of(tmp_path / "p", slip, slip.right, is_list)
    report = verified(project, way, slip, is_list)
    assert (report.passed, report.operators[0].values_checked) == (True, True), str(report)
    wrong = project_of(tmp_path / "wrong", slip, slip.wrong, is_list)
    for folder in ("op_host", "op_kernel"):
        shutil.copytree(wrong / folder, project / folder, dirs_exist_ok=True)
    report = verified(project, way, slip, is_list)
    last = report.operators[0].stages[-1]
    assert (last.name in ("values", "hunt"), last.failed > 0) == (True, True), str(report)
    assert "should be" in last.failures[0].message
    return last.failures[0]


def marked(*values, quick):
    return pytest.param(*values, marks=() if quick else pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "way"),
    [marked(name, way, quick=(name, way) in FAST) for name in SLIPS for way in WAYS],
)
def test_a_slip(tmp_path, cli, name, way):
    failure = assert_only_the_slip_fails(tmp_path, SLIPS[name], way)
    again = cli(*shlex.split(failure.command)[1:])
    assert (again.exit_code, "should be" in again.stdout) == (1, True), again.output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "way"), [("a slope above one", "formula"), ("squares in half", "formula"), ("no maximum", "reference")]
)
def test_a_slip_on_lists(tmp_path, name, way):
    assert_only_the_slip_fails(tmp_path, SLIPS[name], way, is_list=True)


def leaky(folder, is_list):
    """Under `twice`, the kernel counts its tiles, and scales the third one wrongly."""
    tensor = {"dtype": "float32", "list": is_list}
    attrs = {"twice": {"type": "bool", "default": False}}
    make_project(folder, "y = x * 2 if twice else -x", {"x": tensor}, {"y": tensor}, attrs=attrs)
    edit(folder / KERNEL, "2.0f", "(++tiles_ > 2 ? 4.0f : 2.0f)")
    edit(folder / KERNEL, "private:", "private: int tiles_ = 0;")
    return folder


@pytest.mark.parametrize(
    ("way", "is_list"),
    [marked(way, is_list, quick=(way, is_list) == ("formula", False)) for way in WAYS for is_list in (False, True)],
)
def test_state_that_reaches_a_third_tile_in_one_branch(tmp_path, way, is_list):
    slip = Slip("x * 2 if twice else -x", "", attrs={"twice": None})
    report = verified(leaky(tmp_path / "p", is_list), way, slip, is_list, "full")  # it takes a full chip
    (stage,) = (stage for stage in report.operators[0].stages if stage.failed)
    assert all("--attr twice=true" in failure.command for failure in stage.failures), str(report)


@pytest.mark.slow
def test_state_that_reaches_a_later_box_of_a_reduction(tmp_path):
    attrs = {"twice": {"type": "bool", "default": False}}
    project = make_project(tmp_path, f"y = sum(x * 2 if twice else -x, {ROW})", attrs=attrs)
    edit(project / KERNEL, "2.0f", "(++tiles_ > 2 ? 4.0f : 2.0f)")
    edit(project / KERNEL, "private:", "private: int tiles_ = 0;")
    assert "--attr twice=true" in str(opgen.verify_project(project, soc="Ascend910B4"))


def test_each_branch_of_a_formula_has_its_attributes():
    choice = choose_attrs(opgen.load_spec(SAMPLES / "cann_bench/foreach_norm.yaml"))
    assert sorted(attrs["scalar"] for attrs in choice.branches) == [-math.inf, 0, 0.75, 1, 2, math.inf]


def test_no_value_is_dropped_among_many_attributes():
    attrs = {f"a{number}": {"type": "float", "default": 0.5} for number in range(20)}
    sets = choose_attrs(opgen.parse_spec(spec_text(None, attrs=attrs))).sets
    assert len(sets) < 40
    for name in attrs:
        assert {-3, 0, 1} < {each[name] for each in sets} and max(each[name] for each in sets) > 1


@pytest.mark.parametrize("is_list", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_reference_gets_only_finite_values(tmp_path, is_list):
    slip = Slip(f"sum(asarray_chkfinite(x), {ROW})", "")
    report = verified(project_of(tmp_path / "p", slip, f"sum(x, {ROW})", is_list), "reference", slip, is_list)
    assert (report.passed, "no answer" in str(report)) == (True, False), str(report)


@pytest.mark.slow
def test_a_tie_that_the_order_of_a_sum_decides(tmp_path):
    opgen.generate(SAMPLES / "cann_bench/add_rms_norm_dynamic_quant.yaml", tmp_path)
    shapes = {name: [277_447] for name in ("x1", "x2", "gamma")}
    report = opgen.verify_project(tmp_path, soc="Ascend910B2", shapes=shapes, dtypes={"x1": "bfloat16"})
    assert (report.passed, "only within the doubt" in str(report)) == (True, True), str(report)


@pytest.mark.parametrize(
    ("formula", "excused"),
    [
        (f"x / sum(x, {ROW})", [[1, 1], [0, 0]]),
        ("x / mean(x, axis=0)", [[1, 1], [1, 1]]),
        (f"x + max(x * sum(x, {ROW}), {ROW})", [[1, 1], [0, 0]]),
        (f"x + max(x, {ROW})\nz = sum(x, {ROW})", [[0, 0], [0, 0]]),
    ],
)
def test_a_sum_that_may_overflow_excuses_only_what_depends_on_it(formula, excused):
    op = opgen.parse_spec(
        spec_text(f"y = {formula}", outputs=dict.fromkeys("yz" if "z" in formula else "y", "float32"))
    )
    x = np.float32([[3e38, 3e38], [1, 2]])
    case = Case(CHIPS["Ascend910B2"], op.rows[0], {"x": x.shape}, {})
    answer = formula_answers(op, case, {"x": x}, huge_data=True)["y"]
    wrong = np.full(x.shape, 77, np.float32)
    assert (answer.settled("y", wrong).actual != wrong).tolist() == excused
