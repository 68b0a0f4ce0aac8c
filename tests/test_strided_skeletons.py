"""The skeleton of the strided schedule: what its maths is given, what it refuses, and what works with it."""

import runpy
import subprocess
import sys
import textwrap
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from support import SAMPLES, assert_verified, edit, fill_in, spec_text

import opgen
from opgen.cases.effort import QUICK
from opgen.project.state import read_state
from opgen.schedules.registry import choose_schedule

SHORT = replace(QUICK, longest_run=2**16)
HOST, KERNEL = "op_host/sample.cpp", "op_kernel/sample.cpp"
IDS = "ids: {dtype: int32, shape: [N], values: [0, V - 1]}"


def parse(text, schedule="strided"):
    return opgen.parse_spec(f"op: Sample\nschedule: {schedule}\n{textwrap.dedent(text).strip()}\n", "s.yaml")


def tensors(inputs, outputs, more=""):
    return f"inputs: {{{inputs}}}\noutputs: {{{outputs}}}\n{more}"


def shaped(name, shape, dtype="float32"):
    return (
        f'{name}: {{dtype: {dtype}, shape: "{shape}"}}'
        if "(" in shape
        else f"{name}: {{dtype: {dtype}, shape: {shape}}}"
    )


class Written(NamedTuple):
    spec: str
    maths: str
    reference: str


OPERATORS = {
    "heads": Written(
        """
        inputs: {x: {dtype: float16, shape: [B, S, H, D]}, bias: {dtype: float16, shape: [H, D], optional: true}}
        outputs: {y: {dtype: float16, shape: "transpose(x, [0, 2, 1, 3])"}}
        attrs: {scale: {type: float, default: 0.5}}
        """,
        """
        Muls(y, x, tiling_.hasBias ? tiling_.scale : 2.0f, tile.count);
        PipeBarrier<PIPE_V>();
        Add(y, y, bias, tile.count);
        """,
        "def reference(x, bias, scale): return (2 * x if bias is None else x * scale + bias).transpose(0, 2, 1, 3)",
    ),
    "halves": Written(
        """
        inputs: {x: float32, r: {dtype: float32, shape: same(x)}}
        outputs: {a: {dtype: float32, shape: "split(x, 2, axis)"}, b: {dtype: float32, shape: "split(x, 2, axis)"}}
        attrs: {axis: {type: int, default: -1}}
        """,
        "Mul(a, x0, r1, tile.count);\nMax(b, x1, r0, tile.count);",
        """
        def reference(x, r, axis):
            (x0, x1), (r0, r1) = np.split(x, 2, axis), np.split(r, 2, axis)
            return x0 * r1, np.maximum(x1, r0)
        """,
    ),
    "window": Written(
        """
        inputs: {x: {dtype: int32, shape: [N, C]}, w: {dtype: int32, shape: [3]}, k: {dtype: int32, shape: [1]}}
        outputs: {y: {dtype: int32, shape: "slice(x, [0, 1], [-1, 6], [1, -2])"}}
        """,
        "Max(y, x, w, tile.count);\nPipeBarrier<PIPE_V>();\nMin(y, y, k, tile.count);",
        "def reference(x, w, k): return np.minimum(np.maximum(x[:, 1:7][:, ::-2], w), k)",
    ),
    "by_constants": Written(
        """
        inputs: {x: bfloat16, dims: int64}
        outputs: {y: {dtype: float32, shape: "transpose(reshape(x, dims), perm)"}}
        attrs: {perm: list_int}
        """,
        "Abs(y, x, tile.count);",
        "def reference(x, dims, perm): return abs(x.reshape(tuple(dims.ravel().astype(int))).transpose(perm))",
    ),
    "embedding": Written(
        """
        inputs:
          table: {dtype: float16, shape: [V, D]}
          ids: {dtype: int64, shape: [...], values: [0, V - 1]}
          weight: {dtype: float32, shape: [...]}
        outputs: {y: {dtype: float16, shape: [..., D]}}
        """,
        "Mul(y, table, weight, tile.count);",
        "def reference(table, ids, weight): return table[ids] * weight[..., None]",
    ),
    "two_tables_in_place": Written(
        """
        inputs:
          x: {dtype: float32, shape: [T, H, R]}
          positions: {dtype: int32, shape: [T], values: [0, P - 1]}
          cos: {dtype: float32, shape: [P, R]}
          sin: {dtype: float32, shape: same(cos)}
        outputs: {x: float32}
        """,
        """
        const LocalTensor<float> scaled = tmp0Buf_.Get<float>();
        Mul(scaled, x, cos, tile.count);
        PipeBarrier<PIPE_V>();
        Max(xRef, scaled, sin, tile.count);
        """,
        "def reference(x, positions, cos, sin): return np.maximum(x * cos[positions, None], sin[positions, None])",
    ),
    "batched": Written(
        """
        inputs:
          table: {dtype: float32, shape: [B, V, D]}
          i: {dtype: int32, shape: [B, K], values: [-V, V - 1]}
          j: {dtype: int32, shape: [B], values: [0, V - 1]}
        outputs: {y: {dtype: float32, shape: [B, K, D]}}
        """,
        "Max(y, tableByI, tableByJ, tile.count);",
        """
        def reference(table, i, j):
            batch = np.arange(len(table))[:, None]
            return np.maximum(table[batch, i], table[batch, j[:, None]])
        """,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OPERATORS)
def test_maths_written_in_it_agrees_with_its_reference(tmp_path, name):
    spec, maths, reference = OPERATORS[name]
    project = opgen.generate(parse(spec), tmp_path / "p").directory
    subprocess.run(["clang-format", "--dry-run", "--Werror", project / KERNEL], check=True)
    fill_in(project / KERNEL, maths)
    (tmp_path / "reference.py").write_text("import numpy as np\n" + textwrap.dedent(reference))
    report = assert_verified(project, reference=tmp_path / "reference.py", effort=SHORT)
    assert report.operators[0].values_checked


@pytest.mark.slow
def test_verify_checks_no_values_without_a_reference_and_finds_wrong_ones_with_it(tmp_path):
    spec, _, reference = OPERATORS["embedding"]
    project = opgen.generate(parse(spec, "gather"), tmp_path / "p").directory
    assert "values were not checked" in str(assert_verified(project, effort=SHORT))
    (tmp_path / "reference.py").write_text(reference)
    assert not opgen.verify_project(project, reference=tmp_path / "reference.py", effort=SHORT).passed


@pytest.mark.slow
def test_the_placeholders_copy_each_piece_to_its_output(tmp_path):
    outputs = ", ".join(shaped(name, "split(transpose(x), 2, 0)", "T") for name in "ab")
    opgen.generate(parse(tensors("x: T", outputs, "types: {T: [bool, float16, int64]}"), "move"), tmp_path)
    for x in (np.arange(60).reshape(5, 12), np.arange(60, dtype=np.float16).reshape(5, 12), np.eye(4, dtype=bool)):
        found = opgen.run(tmp_path, {"x": x}).outputs
        np.testing.assert_array_equal(np.concatenate([found["a"], found["b"]]), x.T, strict=True)


@pytest.mark.parametrize(
    ("inputs", "rule", "given"),
    [
        ("x: float32", "transpose(x)", ["x: transposed"]),
        ("x: float32", "reshape(x, [-1, 4])", ["x: reshaped"]),
        ("x: float32", "split(x, 2, -1)", ["x0: piece 0 of 2", "x1: piece 1 of 2"]),
        (
            "x: float32, b: float32",
            "transpose(broadcast(x, b))",
            ["x: broadcast, transposed", "b: broadcast, transposed"],
        ),
        (f"{shaped('x', '[N, C]')}, {shaped('b', '[N]')}", "same(x)", ["x: as it lies in GM", "b: broadcast"]),
        (shaped("x", "[N]"), "[N, 2 * N]", ["x: broadcast"]),
        (f"{shaped('x', '[V, D]')}, {IDS}", "[N, D]", ["x: looked up by ids"]),
        (f"{shaped('x', '[D, V]')}, {IDS}", "[D, N]", ["x: looked up by ids"]),
        (f"{shaped('v', '[V]')}, {IDS}", "same(ids)", ["v: looked up by ids"]),
    ],
)
def test_the_comment_says_what_the_maths_is_given(tmp_path, inputs, rule, given):
    opgen.generate(parse(tensors(inputs, shaped("y", rule))), tmp_path)
    lines = [line.partition("// - ")[2].partition(". ")[0] for line in (tmp_path / KERNEL).read_text().split("\n")]
    assert list(filter(None, lines)) == [*given, "tmp0Buf_: yours, floats for a whole tile"]
    assert "TODO" in (tmp_path / "README.md").read_text()


X, Y, TABLE = shaped("x", "[N, C]"), shaped("y", "transpose(x)"), shaped("table", "[V, D]")


@pytest.mark.parametrize(
    ("schedule", "spec", "line", "words"),
    [
        ("move", tensors(f"{X}, b: float32", Y), 3, "how b lines up with 'y'.*same.x."),
        ("move", tensors(f"{shaped('x', '[N, N, C]')}, {shaped('b', '[N]')}", "y: float32"), 3, "how b lines up"),
        ("move", tensors(X, shaped("y", "[C, N]")), 3, "how x lines up"),
        ("move", tensors(X, shaped("y", "reduce(x, 0)")), 4, "reduces.*schedule: rows"),
        ("move", tensors(X, shaped("y", "concat(x, x)")), 4, "joins tensors.*formula"),
        ("move", tensors(X, shaped("y", "custom")), 4, "is custom"),
        ("move", tensors(X, 'y: {dtype: float32, shape: ["at_most(N)"]}'), 4, "the kernel decides"),
        ("move", tensors(X, shaped("y", "split(x, 9)")), 4, "at most 8"),
        ("move", tensors(X, shaped("y", "transpose(x, [0, 1, 2])")), 4, "every call would be refused"),
        ("move", tensors(X, f"{Y}, z: float32"), 4, "'z' has the shape of 'y'"),
        ("move", tensors(X, "y: {dtype: float32, optional: true}"), 4, "optional output"),
        ("move", tensors("x: {dtype: float32, list: true}", "y: float32"), 3, "'x' is a list"),
        ("move", tensors("x: uint16", Y), 3, "may be uint16"),
        ("move", tensors(X, Y, "soc: [ascend310p]"), 5, "no DataCopyPad"),
        ("move", tensors(", ".join(shaped(f"x{i}", "[N]") for i in range(25)), "y: float32"), 2, "more tensors"),
        ("move", tensors(X, Y, "workspace: 64"), 2, "no `workspace`"),
        ("move", tensors(X, shaped("y", "slice(reshape(transpose(x), [-1]), [1], [4])")), 2, "through the workspace"),
        ("move", tensors(f"{TABLE}, {IDS}", shaped("y", "[N, D]")), 3, "schedule: gather"),
        ("gather", tensors(X, Y), 2, r"needs an integer input.*values: \[0, V - 1\]"),
        ("gather", tensors(f"{TABLE}, {IDS}", "y: float32"), 3, r"how table\[ids\] lines up.*in place of the indexed"),
        ("gather", tensors(f"{shaped('table', '[V, V]')}, {IDS}", "y: float32"), 3, "several axes"),
        ("gather", tensors(f"{TABLE}, {IDS[:-1]}, optional: true}}", "y: float32"), 3, "'ids' is optional"),
    ],
)
def test_what_cannot_be_derived_is_refused_at_its_place(schedule, spec, line, words):
    with pytest.raises(opgen.InputError, match=f"(?s){words}") as caught:
        choose_schedule(parse(spec, schedule))
    (found,) = caught.value.diagnostics
    assert (found.position.file, found.position.line) == ("s.yaml", line)
    assert found.hint or "every call" in found.message


@pytest.mark.parametrize("sample", ["move_skeleton", "gather_skeleton", "shape_transpose", "shape_split"])
def test_auto_never_takes_it(sample):
    assert choose_schedule(replace(opgen.load_spec(SAMPLES / f"{sample}.yaml"), schedule="auto")).name != "strided"


@pytest.mark.parametrize("name", ["strided", "move", "gather"])
@pytest.mark.parametrize("compute", ["y = x * 2", "y = sum(x, axis=-1)", "y = x.T"])
def test_each_name_pins_a_formula(name, compute):
    schedule = choose_schedule(opgen.parse_spec(spec_text(compute, schedule=name)))
    assert schedule.name == "strided" and schedule.op.maths


LISTS = {"inputs": {"x": {"dtype": "float32", "list": True}}, "outputs": {"y": {"dtype": "float32", "list": True}}}


@pytest.mark.parametrize(
    ("compute", "keys", "words"),
    [
        ("y = x.T", {"schedule": "rows"}, "rows cannot do Sample, which is a formula with views.*auto, strided"),
        ("y = x", {"schedule": "move", **LISTS}, "move cannot do Sample, which is a formula on lists"),
        ("y = x", {"schedule": "gather", "soc": ["ascend310p"]}, "no DataCopyPad"),
        ("y = x", {"schedule": "mvoe"}, "no schedule 'mvoe'.*move"),
    ],
)
def test_a_formula_that_does_not_fit_its_schedule_is_refused(compute, keys, words):
    with pytest.raises(opgen.InputError, match=f"(?s){words}") as caught:
        choose_schedule(opgen.parse_spec(spec_text(compute, **keys)))
    assert len(caught.value.diagnostics) == 1


def test_regenerating_keeps_the_maths_and_an_edited_view(tmp_path):
    opgen.generate(parse(tensors(X, Y), "move"), tmp_path)
    fill_in(tmp_path / KERNEL, "Abs(y, x, tile.count);")
    edit(tmp_path / HOST, "x.ReverseAxes()", "x.Flip({0}).ReverseAxes()")
    edit(tmp_path / "op_kernel/sample_math.h", "// y = x", "// Mine: y = x")
    grown = tensors(
        X.replace("float32", "T"), Y, "types: {T: [float32, float16]}\nattrs: {k: float}\nwork_buffers: {tile: 2}"
    )
    for op in (
        parse(grown),
        replace(parse(grown), schedule=None, text=parse(grown).text.replace("schedule: strided\n", "")),
    ):
        assert not opgen.generate(op, tmp_path).conflicts
        kernel = (tmp_path / KERNEL).read_text()
        assert "Abs(y, x, tile.count);" in kernel and "TODO" not in kernel and "tmp1Buf_" in kernel
        assert "x.Flip({0}).ReverseAxes()" in (tmp_path / HOST).read_text()
        assert read_state(tmp_path).schedule(tmp_path, "Sample").name == "strided"


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_explain_shows_the_views_and_the_placeholder(lang):
    shapes = {"x": [2, 40, 4, 64], "bias": [4, 64]}
    text = str(opgen.explain(SAMPLES / "move_skeleton.yaml", shapes, timed=False, lang=lang))
    assert "CopyTile(y, x, tile.count);" in text and "tmp0Buf_" in text and "Move " not in text


def test_the_callers_launch_it_and_leave_the_reference_open(tmp_path, monkeypatch):
    spec = textwrap.dedent(OPERATORS["embedding"].spec) + "callers: [aclnn, pytorch, onnx, tensorflow]"
    assert not opgen.generate(parse(spec, "gather"), tmp_path).warnings
    assert "y = binding::SampleMeta(table, ids, weight);" in (tmp_path / "pytorch/sample_torch.cpp").read_text()
    assert "Join(SizesOf(ShapeOf(ids)), {DimOf(ShapeOf(table), 1)})" in (tmp_path / "pytorch/sample_meta.h").read_text()
    monkeypatch.syspath_prepend(tmp_path / "examples")
    monkeypatch.delitem(sys.modules, "harness", raising=False)
    script = runpy.run_path(str(tmp_path / "examples/sample_cases.py"))
    assert script["CASES"] and script["reference"]({}, {}) is None
    for case in script["CASES"]:
        inputs = script["harness"].make_inputs(case, script["DATA_RANGE"])
        assert inputs["table"][inputs["ids"]].shape == tuple(case.outputs["y"].shape)
