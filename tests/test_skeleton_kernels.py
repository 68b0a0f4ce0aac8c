"""Operators written by hand in skeletons, whose tiling and copies stay as they were generated."""

import re
from dataclasses import replace
from typing import NamedTuple

import pytest
from support import ROOT, SAMPLES, assert_formatted, assert_verified, edit, fill_in, slow_among

import opgen
from opgen.cases.effort import QUICK

SHORT = replace(QUICK, longest_run=2**18)
HOST, KERNEL, ROWS = "op_host/sample.cpp", "op_kernel/sample.cpp", "op_host/lib/row_tiling.h"


class Written(NamedTuple):
    spec: str
    maths: str
    reference: str


OPERATORS = {
    # Each row is divided by the mean of its magnitudes, taken again and again without those far above the last mean.
    "trimmed": Written(
        """
        types: {T: [float16]}
        inputs: {x: {dtype: T, shape: [..., C]}, gamma: {dtype: T, shape: [C]}}
        outputs: {y: T, scale: {dtype: float32, shape: [..., 1]}}
        attrs: {rounds: {type: int, default: 2, choices: [0, 1, 2, 3]}}
        """,
        """
        const LocalTensor<float> sizes = tmp0Buf_.Get<float>();
        Abs(sizes, x, tile.count);
        PipeBarrier<PIPE_V>();
        for (int64_t round = 0; round <= tiling_.rounds; ++round) {
            if (round > 0) {
                DivRows(sizes, sizes, scale, tile);
                Mins(sizes, sizes, 2.0f, tile.count);
                PipeBarrier<PIPE_V>();
                MulRows(sizes, sizes, scale, tile);
            }
            RowSum(scale, sizes, tile);
            Muls(scale, scale, tile.columns > 0 ? 1 / tiling_.grid.reducedCount : 0.0f, tile.results);
            PipeBarrier<PIPE_V>();
            Adds(scale, scale, 0.001f, tile.results);
            PipeBarrier<PIPE_V>();
        }
        DivRows(y, x, scale, tile);
        MulColumns(y, y, gamma, tile);
        """,
        """
        def reference(x, gamma, rounds):
            sizes, scale = abs(x), np.inf
            for _ in range(rounds + 1):
                sizes = np.minimum(sizes, 2 * scale)
                scale = sizes.sum(-1, keepdims=True) / max(x.shape[-1], 1) + 0.001
            return x / scale * gamma, scale
        """,
    ),
    # The weighted sum down each column, and each element less that sum, in a second pass.
    "weighted": Written(
        """
        types: {T: [float16]}
        inputs: {x: {dtype: T, shape: [B, N, C]}, w: {dtype: float32, shape: [B, N]}, g: {dtype: T, shape: [C]}}
        outputs: {y: {dtype: float32, shape: [B, C]}, z: {dtype: float32, shape: same(x)}}
        """,
        """
        if (pass == 0) {
            MulRows(x, x, w, tile);
            ColumnSum(result0Buf_.Get<float>(), x, tile);
            Add(y, y, result0Buf_.Get<float>(), tile.results);
        } else {
            SubColumns(z, x, y, tile);
            MulColumns(z, z, g, tile);
        }
        """,
        """
        def reference(x, w, g):
            y = (x * w[..., None]).sum(1)
            return y, (x - y[:, None]) * g
        """,
    ),
    # A running maximum, which the first tile of each strip must reset.
    "logsumexp": Written(
        """
        inputs: {x: {dtype: float32, shape: [N, C]}}
        outputs: {y: {dtype: float32, shape: [C]}}
        support: [N > 0]
        work_buffers: {tile: 0, result: 4, spare: 2 * N // 1000}
        """,
        """
        const LocalTensor<float> most = result0Buf_.Get<float>();
        const LocalTensor<float> next = result1Buf_.Get<float>();
        const LocalTensor<float> part = result2Buf_.Get<float>();
        if (IsFirst(tile)) {
            Duplicate(most, -3e38f, tile.results);
        }
        ColumnMax(next, x, tile);
        Max(next, next, most, tile.results);
        PipeBarrier<PIPE_V>();
        Sub(most, most, next, tile.results);
        SubColumns(x, x, next, tile);
        Exp(most, most, tile.results);
        Exp(x, x, tile.count);
        PipeBarrier<PIPE_V>();
        Mul(y, y, most, tile.results);
        ColumnSum(part, x, tile);
        Add(y, y, part, tile.results);
        CopyTile(most, next, tile.results);
        if (IsLast(tile)) {
            PipeBarrier<PIPE_V>();
            Ln(y, y, tile.results);
            PipeBarrier<PIPE_V>();
            Add(y, y, next, tile.results);
        }
        """,
        "reference = lambda x: np.log(np.exp(x - x.max(0)).sum(0)) + x.max(0)",
    ),
    "last_axis": Written(
        """
        schedule: rows
        inputs: {x: float32}
        outputs: {y: {dtype: float32, shape: "reduce(x, dims, keep)"}}
        attrs: {dims: {type: list_int, default: [-1]}, keep: {type: bool, default: false}}
        """,
        "RowSum(y, x, tile);",
        "reference = lambda x, dims, keep: x.sum(tuple(dims), keepdims=keep)",
    ),
    "each_member": Written(
        "inputs: {x: {dtype: float32, list: true}}\noutputs: {y: {dtype: float32, list: true}}",
        "Adds(yLocal, xLocal, 1.0f, count);",
        "reference = lambda x: [each + 1 for each in x]",
    ),
    "long": Written(
        """
        schedule: long_rows
        inputs: {x: {dtype: bfloat16, shape: [N, C]}, g: {dtype: float32, shape: [C]}, s: {dtype: float16, shape: [N]}}
        outputs: {y: {dtype: float32, shape: [N]}}
        """,
        """
        MulColumns(x, x, g, tile);
        MulRows(x, x, s, tile);
        RowSum(result0Buf_.Get<float>(), x, tile);
        Add(y, y, result0Buf_.Get<float>(), tile.results);
        """,
        "reference = lambda x, g, s: (x * g * s[:, None]).sum(1)",
    ),
    "batches": Written(
        """
        inputs:
          x: {dtype: float16, shape: [B, S, C]}
          scale: {dtype: bfloat16, shape: [B, 1, C]}
          shift: {dtype: bfloat16, shape: [B]}
          bias: {dtype: float32, shape: [C], optional: true}
          more: {dtype: float16, shape: same(x), optional: true}
        outputs: {y: float32}
        """,
        """
        MulColumns(y, x, scale, tile);
        Adds(y, y, shift, tile.count);
        PipeBarrier<PIPE_V>();
        if (tiling_.hasBias) {
            AddColumns(y, y, bias, tile);
        }
        if (tiling_.hasMore) {
            Add(y, y, more, tile.count);
        }
        """,
        """
        def reference(x, scale, shift, bias, more):
            return x * scale + shift[:, None, None] + (0 if bias is None else bias) + (0 if more is None else more)
        """,
    ),
    # Rows of two lengths, indices that scalar code reads, and a table in GM.
    "bag": Written(
        """
        inputs:
          ids: {dtype: int64, shape: [N], values: [0, V - 1]}
          w: {dtype: float32, shape: [N, K]}
          table: {dtype: float16, shape: [V, D]}
        outputs: {y: {dtype: float16, shape: [N, D]}}
        """,
        """
        for (uint32_t row = 0; row < tile.rows; ++row) {
            Fetch(y[row * yTile.pitch], fetchQueue_, tableGm_[ids.GetValue(row) * tiling_.d], tiling_.d);
        }
        RowSum(result0Buf_.Get<float>(), w, tile);
        MulRows(y, y, result0Buf_.Get<float>(), yTile);
        """,
        "reference = lambda ids, w, table: table[ids] * w.sum(1, keepdims=True)",
    ),
    "broadcast": Written(
        "inputs: {a: float32, b: float32}\noutputs: {y: {dtype: float32, shape: 'broadcast(a, b)'}}",
        "Sub(yLocal, aLocal, bLocal, count);",
        "reference = lambda a, b: a - b",
    ),
    "foreach": Written(
        """
        schedule: lists
        inputs: {x: {dtype: float32, list: true}, s: float32}
        outputs: {y: {dtype: float32, list: true}}
        """,
        "Mul(yLocal, xLocal, sLocal, count);",
        "reference = lambda x, s: [each * s.reshape(()) for each in x]",
    ),
}


def spec_of(name):
    return "op: Sample\n" + re.sub(r"(?m)^ {8}", "", OPERATORS[name].spec)


def write(folder, name):
    """Gives the project and its reference."""
    project, reference = folder / "p", folder / "reference.py"
    opgen.generate(opgen.parse_spec(spec_of(name)), project)
    assert_formatted(project)
    fill_in(project / "op_kernel/sample.cpp", OPERATORS[name].maths)
    if name == "weighted":
        edit(project / "op_kernel/sample.cpp", "PASSES = 1", "PASSES = 2")
    reference.write_text("import numpy as np\n" + re.sub(r"(?m)^ {8}", "", OPERATORS[name].reference))
    return project, reference


@pytest.mark.parametrize(
    "name",
    slow_among(OPERATORS, "logsumexp", "last_axis", "each_member", "long", "batches", "bag", "broadcast", "foreach"),
)
def test_the_maths_alone_makes_the_operator(tmp_path, name):
    project, reference = write(tmp_path, name)
    report = assert_verified(project, reference=reference, effort=SHORT, soc="Ascend910B4")
    assert (report.operators[0].values_checked, report.operators[0].warnings) == (True, ())


@pytest.mark.parametrize("name", ["trimmed", "weighted"])
def test_a_dtype_an_attribute_and_an_input_merge(tmp_path, name):
    project, reference = write(tmp_path, name)
    text = spec_of(name) + "attrs: {}\n" * ("attrs" not in spec_of(name))
    changes = [("[float16]", "[float16, float32]"), ("attrs: {", "attrs: {k: {type: float, default: 1}, ")]
    for old, new in [*changes, ("}}\noutputs", "}, extra: {dtype: int8, shape: same(x)}}\noutputs")]:
        assert old in text
        result = opgen.generate(opgen.parse_spec(text := text.replace(old, new)), project)
        assert (result.conflicts, [warning for warning in result.warnings if "which breaks" not in warning]) == ((), [])
    shapes = {"x": [2, 300, 70], "extra": [2, 300, 70], "gamma": [70], "w": [2, 300], "g": [70]}
    shapes = {tensor.name: shapes[tensor.name] for tensor in opgen.parse_spec(text).inputs}
    assert_verified(project, reference=reference, shapes=shapes, dtypes={"x": "float32"}, soc="Ascend910B4")


@pytest.mark.parametrize(
    ("path", "old", "new", "rows", "words"),
    [
        (
            HOST,
            "    needs.PerElement(Held(ge::DT_FLOAT)); // tmp0Buf_\n",
            "",
            [1, 9000],
            "it takes a case that",
        ),
        (
            HOST,
            "UbNeeds needs(ubBytes - ",
            "UbNeeds needs(2 * ubBytes - ",
            [2, 8000],
            "the buffers take .* bytes of UB",
        ),
        (HOST, "DimAt(x, -1)", "DimAt(x, 0)", [2, 3], "c is 2, and the reference has 3"),
        (HOST, "PitchOf(grid.columns, {row.x})", "PitchOf(grid.columns, {})", [2, 3], "does not start on a block"),
        (ROWS, "CeilDiv(grid.rows, rows)", "(grid.rows / rows)", [251, 3], "do not cover each element once"),
    ],
)
def test_a_fault_in_tiling_is_found(tmp_path, path, old, new, rows, words):
    project, _ = write(tmp_path, "trimmed")
    edit(project / path, old, new)
    report = opgen.verify_project(project, strict=True, soc="Ascend910B4", shapes={"x": rows, "gamma": rows[1:]})
    assert not report.passed and re.search(words, str(report)), str(report)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("trimmed", "MulColumns(y, y, gamma, tile)", "Mul(y, y, gamma, tile.columns)", "every row .*but its first"),
        ("weighted", "ZeroTile(yTotalBuf_", "if (index == tiles.begin) ZeroTile(yTotalBuf_", "but a core's first"),
        ("weighted", "Add(y, y, result0", "Max(y, result0Buf_.Get<float>(), result0", "computed by: Max"),
        (
            "logsumexp",
            "(IsFirst(tile))",
            "(IsFirst(tile) && tile.column / tile.pitch % tiling_.grid.coreTiles == 0)",
            "by row",
        ),
        ("batches", " || tile.row == 0", "", "wrong in y"),
        ("long", "gGm_[tile.column]", "gGm_[0]", "wrong in y"),
    ],
)
def test_verifys_own_cases_find_a_fault_in_the_kernel(tmp_path, name, old, new, words):
    project, reference = write(tmp_path, name)
    edit(project / KERNEL, old, new)
    report = opgen.verify_project(project, reference=reference, effort=SHORT, soc="Ascend910B4")
    assert not report.passed and re.search(words, str(report)), str(report)


def test_a_row_that_only_an_edited_tiling_takes_is_run(tmp_path):
    project, _ = write(tmp_path, "trimmed")
    edit(project / HOST, "UbNeeds needs(ubBytes - ", "UbNeeds needs(2 * ubBytes - ")
    report = opgen.verify_project(project, soc="Ascend910B4", shapes={"x": [1, 12_000], "gamma": [12_000]})
    assert not report.passed and "fault [ub-" in str(report), str(report)


def test_a_named_buffer_has_its_length_and_its_room(tmp_path):
    text = spec_of("trimmed") + "work_buffers: {keys: 2 * C + 64}"
    opgen.generate(opgen.parse_spec(text), tmp_path)
    assert_formatted(tmp_path)
    fill_in(
        tmp_path / KERNEL, "Duplicate(keysBuf_.Get<float>(), 0.0f, 2 * tiling_.c + 64);\nCopyTile(y, x, tile.count);"
    )
    edit(tmp_path / KERNEL, "CopyTile(y, x", "ZeroTile(scale, tile.results); CopyTile(y, x")
    (report,) = assert_verified(tmp_path, effort=SHORT, soc="Ascend910B4").operators
    assert "that the spec admits, as when a row of" in report.notes[0]


def test_every_member_of_a_list_is_read_and_written(tmp_path):
    text = "op: Sample\ninputs: {x: {dtype: float32, list: true}}\noutputs: {y: {dtype: float32, list: true}}"
    opgen.generate(opgen.parse_spec(text), tmp_path)
    edit(tmp_path / KERNEL, "ZeroTile(yLocal, count)", "Adds(yLocal, xLocal, float(int(member)), count)")
    members = [[1.0] * 3, [2.0] * 20_000, [3.0] * 70]
    result = opgen.run(tmp_path, {"x": members}, dtypes={"x": "float32"}, out_shapes={"y": [[3], [20_000], [70]]})
    assert [(len(y), set(y.tolist())) for y in result.outputs.values()] == [(3, {1}), (20_000, {3}), (70, {5})]


def test_a_row_past_ub_is_refused_with_a_way_out(tmp_path):
    project, _ = write(tmp_path, "trimmed")
    with pytest.raises(opgen.RefusalError, match=r"a row of 20000 elements does not fit UB.*long_rows"):
        opgen.run(
            project, {"x": [[0.0] * 20_000], "gamma": [0.0] * 20_000}, dtypes={"x": "float16", "gamma": "float16"}
        )


@pytest.mark.parametrize(
    ("example", "spec", "reference", "shapes"),
    [
        (
            0,
            None,
            "lambda x, gamma: (x / (peak := x.max(-1, keepdims=True)) * gamma, peak)",
            {"x": [9, 70], "gamma": [70]},
        ),
        (1, SAMPLES / "column_skeleton.yaml", "lambda x: x.mean(0)", {"x": [300, 70]}),
    ],
)
def test_the_manuals_maths(tmp_path, example, spec, reference, shapes):
    page = (ROOT / "docs/reference/skeletons.md").read_text(encoding="utf-8").partition("## Views and look-ups")[0]
    (text,), maths = (re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL) for language in ("yaml", "cpp"))
    opgen.generate(spec or opgen.parse_spec(text), tmp_path / "p")
    fill_in(next(tmp_path.glob("p/op_kernel/*.cpp")), maths[example])
    (tmp_path / "ref.py").write_text(f"reference = {reference}")
    assert_verified(tmp_path / "p", reference=tmp_path / "ref.py", shapes=shapes, dtypes={"x": "float16"})
