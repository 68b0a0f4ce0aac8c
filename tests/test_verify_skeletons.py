"""Skeletons that have been filled in by hand, held against a reference: indices, sums and branches."""

import shutil
from dataclasses import replace

import pytest
from support import make_project

import opgen
from opgen.cases.effort import QUICK

# One core does all the work, an element at a time.
KERNEL = """
#include "kernel_operator.h"
#include "sample_tiling.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void sample(GM_ADDR a, SECOND GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SampleTilingData);
    GET_TILING_DATA(t, tiling);
    GlobalTensor<DTYPE_X> x;
    GlobalTensor<DTYPE_Y> y;
    x.SetGlobalBuffer((__gm__ DTYPE_X*)a);
    y.SetGlobalBuffer((__gm__ DTYPE_Y*)out);
    if (GetBlockIdx() == 0) {
        BODY
    }
}
"""
LOOKUP = """
        GlobalTensor<int32_t> ids;
        ids.SetGlobalBuffer((__gm__ int32_t*)b);
        for (uint64_t i = 0; i < t.yLength; ++i) {
            const uint64_t width = t.yLength / t.idsLength;
            y.SetValue(i, x.GetValue(static_cast<INDEX>(ids.GetValue(i / width)) * width + i % width));
        }
"""
ROW_SUMS = """
        for (uint64_t row = 0; row < t.yLength; ++row) {
            const uint64_t width = t.xLength / t.yLength;
            float total = 0;
            for (uint64_t i = width; i > 0; --i) {
                const float term = static_cast<float>(x.GetValue(row * width + i - 1));
                total = static_cast<float>(static_cast<TOTAL>(total + term));
            }
            y.SetValue(row, total);
        }
"""
TAKE = "def reference(x, ids):\n    return x[ids]\n"
MAKE = 'def inputs(rng, shapes, dtypes, attrs):\n    return {"ids": rng.integers(0, shapes["x"][0], shapes["ids"])}\n'
SMALL = replace(QUICK, longest_run=2**16)


def fill(project, body, second=""):
    (project / "op_kernel/sample.cpp").write_text(KERNEL.replace("SECOND", second).replace("BODY", body))
    return project


def lookup(folder, index, **ids):
    inputs = {"x": {"dtype": "float32", "shape": ["V", "D"]}, "ids": {"dtype": "int32", "shape": ["N"], **ids}}
    make_project(folder / "p", None, inputs, {"y": {"dtype": "float32", "shape": ["N", "D"]}}, schedule="flat")
    return fill(folder / "p", LOOKUP.replace("INDEX", index), "GM_ADDR b,")


def verify(project, reference, **options):
    path = project.with_name("ref.py")
    path.write_text(reference)
    return opgen.verify_project(project, reference=path, soc="Ascend910B4", effort=SMALL, **options)


@pytest.mark.parametrize(
    ("index", "way"),
    [
        pytest.param(index, way, marks=pytest.mark.slow if way != "values" or index == "uint8_t" else ())
        for index in ("int32_t", "uint8_t", "int16_t")
        for way in ("values", "inputs", "no spec")
    ],
)
def test_a_lookup_needs_its_whole_index(tmp_path, index, way):
    project = lookup(tmp_path, index, **({"values": [0, "V - 1"]} if way == "values" else {}))
    if way == "no spec":
        shutil.rmtree(project / ".opgen")
    report = verify(project, TAKE + MAKE * (way != "values"))
    assert (report.passed, report.operators[0].values_checked) == (index == "int32_t", True), str(report)


def test_an_index_without_a_range_gets_a_hint(tmp_path):
    project = lookup(tmp_path, "int32_t")
    assert "For an index, state its range with `values`" in str(
        opgen.verify_project(project, soc="Ascend910B4", effort=SMALL)
    )
    with pytest.raises(opgen.InputError, match=r"ref.py:2: .*IndexError.*If ids is an index, state its range"):
        verify(project, TAKE, shapes={"x": [2, 3], "ids": [40]})


def test_one_case_draws_both_ends_and_nothing_beyond(tmp_path):
    project = lookup(tmp_path, "int32_t", values=[0, "V - 1"])
    checking = TAKE.replace("    return", "    assert (ids.min(), ids.max()) == (0, len(x) - 1)\n    return")
    assert verify(project, checking, shapes={"x": [5000, 2], "ids": [3]}).operators[0].values_checked
    assert "leave an input's `values` empty" in str(verify(project, TAKE, shapes={"x": [0, 2], "ids": [3]}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def inputs(rng): pass", "ref.py:3: error: `inputs` makes the inputs, so it takes four arguments"),
        ("    return 1", "ref.py:3: error: `inputs` must return a dict"),
        ("    return {'idz': 1}", "ref.py:3: error: Sample has no input 'idz'. Did you mean 'ids'?"),
        ("    return {'ids': [1]}", "ref.py:3: error: `inputs` gives ids the shape [1], not [2]"),
        ("    return {'ids': [0.5, 1]}", "ref.py:3: error: `inputs` gives ids the value 0.5, which is no int32"),
        ("    return {'ids': ['a', 'b']}", "ref.py:3: error: `inputs` must give numbers for ids"),
        ("    return shapes['nope']", "ref.py:4: error: the reference fails with KeyError"),
    ],
)
def test_bad_inputs_of_a_reference(tmp_path, text, words):
    head = "" if text.startswith("def") else "def inputs(rng, shapes, dtypes, attrs):\n"
    with pytest.raises(opgen.InputError) as caught:
        verify(lookup(tmp_path, "int32_t"), TAKE + head + text, shapes={"x": [4, 3], "ids": [2]})
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("dtype", "total", "passes"),
    [("float32", "float", True), pytest.param("float16", "half", False, marks=pytest.mark.slow)],
)
def test_a_sum_may_take_any_order_but_not_too_few_bits(tmp_path, dtype, total, passes):
    inputs, outputs = {"x": {"dtype": dtype, "shape": ["R", "C"]}}, {"y": {"dtype": "float32", "shape": ["R"]}}
    project = fill(
        make_project(tmp_path / "p", None, inputs, outputs, schedule="flat"), ROW_SUMS.replace("TOTAL", total)
    )
    report = verify(project, "def reference(x):\n    return x.sum(-1)")
    assert report.passed == passes, str(report)


@pytest.mark.slow
@pytest.mark.parametrize(("rounds", "passes"), [("1", True), ("i < 9000 ? 1 : 2", False)])
def test_a_branch_that_only_the_reference_names(tmp_path, rounds, passes):
    project = make_project(tmp_path / "p", None, attrs={"mode": {"type": "int", "default": 0}})
    body = f"for (uint64_t i = 0; i < t.totalLength; ++i) y.SetValue(i, x.GetValue(i) + (t.mode == 7 ? {rounds} : 0));"
    report = verify(fill(project, body), "def reference(x, mode):\n    return x + 1 if mode == 7 else x")
    assert (report.passed, "--attr mode=7" in str(report)) == (passes, not passes), str(report)


@pytest.mark.slow
def test_attributes_on_which_the_reference_fails_are_a_note(tmp_path):
    project = make_project(tmp_path / "p", None, attrs={"parts": {"type": "int", "default": 2}})
    body = "for (uint64_t i = 0; i < t.totalLength; ++i) y.SetValue(i, x.GetValue(i) + 600 / t.parts);"
    report = verify(fill(project, body), "def reference(x, parts):\n    return x + 600 // parts")
    assert (report.passed, "ZeroDivisionError" in str(report)) == (True, True), str(report)
