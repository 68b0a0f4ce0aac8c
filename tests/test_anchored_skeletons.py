"""The skeletons of a scan, a sort, a scatter and a matrix product."""

import textwrap
from dataclasses import replace

import pytest
from support import assert_formatted, assert_verified, edit, fill_in, slow_among

import opgen
from opgen.cases.effort import QUICK

KERNEL = "op_kernel/sample.cpp"
BARRIER = "\nPipeBarrier<PIPE_V>();\n"

# Each is a spec, the maths for each TODO, and the reference.
OPERATORS = {
    "scan": (
        """
        inputs: {x: {dtype: float32, shape: [..., C]}, w: {dtype: float32, shape: [C]}}
        outputs: {y: float32}
        attrs: {dim: {type: int, default: -1}}
        """,
        [BARRIER.join(["Add(x, x, w, tile.count);", "scanner_.Scan<Op::MAX>(y, x, 0, 0, tile);"])],
        "def reference(x, w, dim): return np.maximum.accumulate(x + w, dim)",
    ),
    "sort": (
        """
        inputs: {x: {dtype: int32, shape: [..., E], values: [-9, 9]}, bias: {dtype: int32, shape: [E], values: [0, 3]}}
        outputs: {y: {dtype: int32, shape: [..., k]}, at: int64}
        attrs: {k: int}
        """,
        [
            "Add(source, x, bias, tile.count);",
            "Muls(y, sorted, 2, tile.count);\nCast(at, places, RoundMode::CAST_NONE, tile.count);",
        ],
        """
        def reference(x, bias, k):
            at = np.argsort(-(x + bias), -1, kind="stable")[..., :k]
            return 2 * np.take_along_axis(x + bias, at, -1), at
        """,
    ),
    "scatter": (
        """
        inputs:
          x: {dtype: int32, shape: [N, D], values: [-9, 9]}
          ids: {dtype: int64, shape: [N], values: [0, V - 1]}
          weight: {dtype: int32, shape: [N], values: [-9, 9]}
          shift: {dtype: int32, shape: [V], values: [-9, 9]}
        outputs: {y: {dtype: int32, shape: [V, D]}}
        """,
        [
            "ZeroTile(targetValue, tile.count);",
            "Mul(updates, x, weight, tile.count);",
            "Add(y, scattered, shift, tile.count);",
        ],
        """
        def reference(x, ids, weight, shift):
            y = np.zeros((len(shift), x.shape[1]), np.int64) + shift[:, None]
            np.add.at(y, ids, x * weight[:, None])
            return y
        """,
    ),
    "matmul": (
        """
        inputs:
          a: {dtype: int8, shape: [M, K]}
          b: {dtype: int8, shape: [N, K]}
          shift: {dtype: int32, shape: [N], values: [-9, 9]}
        outputs: {y: int32}
        """,
        ["Add(y, product, shift, tile.count);"],
        "def reference(a, b, shift): return a.astype(np.int64) @ b.astype(np.int64).T + shift",
    ),
}


def parse(schedule, text):
    return opgen.parse_spec(f"op: Sample\nschedule: {schedule}\n{textwrap.dedent(text).strip()}\n", "s.yaml")


@pytest.mark.parametrize("name", slow_among(OPERATORS, *OPERATORS))
def test_maths_written_in_it_agrees_with_its_reference(tmp_path, name):
    spec, maths, reference = OPERATORS[name]
    project = opgen.generate(parse(name, spec), tmp_path / "p").directory
    assert_formatted(project)
    fill_in(project / KERNEL, *maths)
    (tmp_path / "reference.py").write_text("import numpy as np\n" + textwrap.dedent(reference))
    report = assert_verified(project, reference=tmp_path / "reference.py", effort=replace(QUICK, longest_run=2**16))
    assert report.operators[0].values_checked


@pytest.mark.parametrize("name", OPERATORS)
def test_regenerating_keeps_the_maths(tmp_path, name):
    spec, maths, _ = OPERATORS[name]
    opgen.generate(parse(name, spec), tmp_path)
    fill_in(tmp_path / KERNEL, *maths)
    assert not opgen.generate(parse(name, textwrap.dedent(spec) + "work_buffers: {tile: 2}"), tmp_path).conflicts
    kernel = (tmp_path / KERNEL).read_text()
    assert maths[-1].splitlines()[0] in kernel and "tmp1Buf_" in kernel and "TODO" not in kernel


def test_a_scatter_into_an_input_can_take_another_fold(tmp_path):
    spec = "inputs: {x: float32, index: int32, src: float32}\noutputs: {y: float32}\nattrs: {dim: int}"
    opgen.generate(parse("scatter", spec), tmp_path)
    edit(tmp_path / KERNEL, "scatterer_.Combine<Op::ADD>", "scatterer_.Combine<Op::MAX>")
    inputs = {"x": [[1.0, 5.0, 1.0]], "index": [[2, 1, 2, 7]], "src": [[4.0, 2.0, 3.0, 9.0]]}
    assert opgen.run(
        tmp_path, inputs, attrs={"dim": 1}, dtypes={"x": "float32", "index": "int32", "src": "float32"}, strict=True
    ).outputs["y"].tolist() == [[1, 5, 4]]


@pytest.mark.parametrize(
    ("schedule", "inputs", "more", "words"),
    [
        ("matmul", "a: float16", "", "no input for the right matrix"),
        ("matmul", "a: float16, b: float32", "", "'a' and 'b' may differ in dtype"),
        ("matmul", "a: int32, b: int32", "", "'a' would be the left matrix, and may be int32"),
        ("matmul", "a: float16, b: float16", "soc: ascend310b", "Atlas A2 and A3 only"),
        ("sort", "x: int8", "", "may be int8"),
        ("scan", "x: {dtype: float32, shape: [N]}, w: {dtype: float32, shape: [K]}", "", "how 'w' lines up with 'y'"),
        ("scatter", "x: float32, u: float32", "", "which input has the indices"),
        ("scatter", "x: int32, i: int32", "", "which input has the indices"),
    ],
)
def test_what_it_cannot_do_is_refused(tmp_path, schedule, inputs, more, words):
    with pytest.raises(opgen.InputError, match=rf"s\.yaml:\d.*{words}"):
        opgen.generate(parse(schedule, f"inputs: {{{inputs}}}\noutputs: {{y: float32}}\n{more}"), tmp_path)
