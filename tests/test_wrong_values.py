"""What `verify` says of wrong values: where they are, who wrote them and their pattern; and the case that it keeps."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from support import edit, make_project
from test_verify_skeletons import MAKE, TAKE, lookup, verify

import opgen
from opgen.model import Project
from opgen.verify.diagnosis.evidence import Miss
from opgen.verify.diagnosis.layout import Layout
from opgen.verify.diagnosis.patterns import find_patterns
from opgen.verify.diagnosis.shrinking import MAX_RUNS
from opgen.verify.trials import Trial

# Each is a statement that follows the right ones. `Spoil` adds 1 to some columns of each chosen row.
BUGS = {
    "one core": "if (core == 2) Spoil(y, rows, t, 0, t.columns);",
    "later cores": "if (core > 0) Spoil(y, rows, t, 0, t.columns);",
    "tails": "if (rows < TILE_ROWS) Spoil(y, rows, t, 0, t.columns);",
    "odd tiles": "if (tile % 2 == 1) Spoil(y, rows, t, 0, t.columns);",
    "later tiles": "if (tile > 0) Spoil(y, rows, t, 0, t.columns);",
    "first tiles": "if (tile == 0) Spoil(y, rows, t, 0, t.columns);",
    "row ends": "Spoil(y, rows, t, 32, t.columns);",
    "row starts": "Spoil(y, rows, t, 0, t.columns < 8 ? t.columns : 8);",
    "first rows": "Spoil(y, 1, t, 0, t.columns);",
    "later rows": "if (rows > 1) Spoil(y[t.pitch], rows - 1, t, 0, t.columns);",
    "first rows of later tiles": "if (tile > 0) Spoil(y, 1, t, 0, t.columns);",
    "odd columns": "Adds(y, y, 1.0f, odd, (count + 63) / 64, {1, 1, 8, 8});",
    "precision": "Adds(y, y, 0.005f, count);",
    "sign": "Muls(y, y, -1.0f, count);",
    "zeros": "Duplicate(y, 0.0f, count);",
    "everything": "Adds(y, y, 1.0f, count);",
    "some data": "Mins(y, y, 8.0f, count);",
    "one tile": "if (t.rows == 257 && t.columns == 512 && core == 1 && tile == 3) Spoil(y, rows, t, 0, t.columns);",
    "one element": "if (t.rows == 257 && t.columns == 512 && core == 1 && tile == 3) Spoil(y[t.pitch], 1, t, 40, 41);",
    "no value": "for (int r = 0; r < rows && t.pitch > 32; ++r) Abs(y[r * t.pitch + 32], blank, t.pitch - 32);",
    "overrun": "if (core == 1 && t.columns > 4) at += t.rows * t.columns;",
    "atomic": "CopyRows(yGm[at], y, rows, t), SetAtomicAdd<float>();",
    "none": ";",
}  # fmt: skip
KERNEL = """\
#include "lib/rows.h"
constexpr int TILE_ROWS = 4;
__aicore__ inline void Spoil(const LocalTensor<float>& y, int rows, const Cut& t, int from, int to)
{
    for (int r = 0; r < rows && from < to; ++r) {
        Adds(y[r * t.pitch + from], y[r * t.pitch + from], 1.0f, to - from); // spoils
    }
}
extern "C" __global__ __aicore__ void line(GM_ADDR in, GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA_WITH_STRUCT(Cut, t, tiling);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)in);
    yGm.SetGlobalBuffer((__gm__ float*)out);
    TPipe pipe;
    TBuf<> work, never;
    pipe.InitBuffer(work, TILE_ROWS * 512 * sizeof(float));
    pipe.InitBuffer(never, 512 * sizeof(float));
    const LocalTensor<float> y = work.Get<float>(), blank = never.Get<float>();
    uint64_t odd[2] = {0xAAAAAAAAAAAAAAAA, 0};
    const int core = GetBlockIdx(), end = (core + 1) * t.share < t.rows ? (core + 1) * t.share : t.rows;
    for (int row = core * t.share, tile = 0; row < end; row += TILE_ROWS, ++tile) {
        const int rows = end - row < TILE_ROWS ? end - row : TILE_ROWS, count = rows * t.pitch;
        int at = row * t.columns;
        DataCopyPad(y, xGm[at], Rows(rows, t), DataCopyPadExtParams<float>());
        PipeBarrier<PIPE_ALL>();
        Muls(y, y, 3.0f, count); // computes
        PipeBarrier<PIPE_ALL>();
        printf("core %d, tile %d\\n", core, tile);
        DumpTensor(y, 7, t.columns);
        BUGS
        CopyRows(yGm[at], y, rows, t); // stores
        SetAtomicNone();
    }
}
""".replace("BUGS", "\n".join(f"if (t.bug == {number}) {bug}" for number, bug in enumerate(BUGS.values())))
FILES = {
    "op_kernel/line.cpp": KERNEL,
    "op_kernel/cut.h": "struct Cut { int rows, columns, pitch, share, bug; };",
    "op_kernel/lib/rows.h": """
        #include "../cut.h"
        #include "kernel_operator.h"
        using namespace AscendC;
        __aicore__ inline DataCopyExtParams Rows(int rows, const Cut& t)
        {
            return {uint16_t(rows), t.columns * 4u, 0, 0, 0};
        }
        __aicore__ inline void CopyRows(GlobalTensor<float> gm, LocalTensor<float> ub, int rows, const Cut& t)
        {
            PipeBarrier<PIPE_ALL>();
            for (int r = 0; r < rows; ++r) {
                DataCopyPad(gm[r * t.columns], ub[r * t.pitch], Rows(1, t));
            }
            PipeBarrier<PIPE_ALL>();
        }
    """,
    "op_host/line.cpp": """
        #include "../op_kernel/cut.h"
        #include "register/op_def_registry.h"
        static ge::graphStatus Tile(gert::TilingContext* context)
        {
            const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
            if (shape.GetDimNum() != 2 || shape[1] > 512 || shape.GetShapeSize() == 0) {
                return ge::GRAPH_FAILED;
            }
            const int rows = shape[0], columns = shape[1], share = (rows + 3) / 4;
            const int bug = *context->GetAttrs()->GetInt(0);
            *context->GetTilingData<Cut>() = {rows, columns, (columns + 7) / 8 * 8, share, bug};
            context->SetBlockDim((rows + share - 1) / share);
            return ge::GRAPH_SUCCESS;
        }
        namespace ops {
        struct Line : OpDef {
            explicit Line(const char* name) : OpDef(name)
            {
                Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                Output("y").Follow("x");
                Attr("bug").Int();
                AICore().SetTiling(Tile).AddConfig("ascend910b");
            }
        };
        OP_ADD(Line);
        }
    """,
    "ref.py": "def reference(x):\n    return 3 * x\n",
}


def line_of(words):
    return next(number for number, line in enumerate(KERNEL.splitlines(), 1) if words in line)


def added_on(words):
    return f"only what Adds at op_kernel/line.cpp:{line_of(words)} computed"


SPOILED = added_on("// spoils")
PATTERNS = {
    "one core": ["only one core: core 2", SPOILED],
    "later cores": ["every core but the first", SPOILED],
    "tails": ["only tails: the tiles of fewer than 2,048 elements", SPOILED],
    "odd tiles": ["every second tile of a core: the odd ones, counted from 0", SPOILED],
    "later tiles": ["every tile but a core's first", SPOILED],
    "first tiles": ["only the first tile of each core", SPOILED],
    "row ends": ["only the ends of rows: columns 32 to 511 of 512", SPOILED],
    "row starts": ["only the starts of rows: columns 0 to 7 of 512", SPOILED],
    "first rows": ["only the first row of a tile", SPOILED],
    "later rows": ["every row of a tile but its first", SPOILED],
    "first rows of later tiles": ["every tile but a core's first", "only the first row of a tile", SPOILED],
    "odd columns": ["every second column: the odd ones", added_on("1.0f, odd")],
    "precision": ["only precision: no value is off by more than 0.50%"],
    "sign": ["only the sign"],
    "zeros": ["every wrong value is 0"],
    "everything": [],
    "some data": [],
    "one tile": [],
    "one element": [],
}  # fmt: skip


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("line")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def first_failure(report):
    return next(failure for stage in report.operators[0].stages for failure in stage.failures)


def hunt(project, bug, **options):
    attrs = {"bug": list(BUGS).index(bug)}
    return opgen.verify_project(project, reference=project / "ref.py", attrs=attrs, **options)


def again(cli, command):
    return cli(*shlex.split(command)[1:])


@pytest.mark.parametrize("bug", PATTERNS)
def test_the_pattern_is_named_and_no_other(project, bug):
    assert list(first_failure(hunt(project, bug)).patterns) == PATTERNS[bug]


def test_an_element_is_traced_to_its_core_tile_and_lines(project):
    failure = first_failure(hunt(project, "one element", shapes={"x": [257, 512]}))
    first = failure.wrong.first
    assert (failure.wrong.count, first.index, first.core, first.tile) == (1, (65 + 3 * 4 + 1, 40), 1, 3)
    assert str(first.stored_by) == f"DataCopyPad at op_kernel/line.cpp:{line_of('// stores')}"
    assert str(first.computed_by) == f"Adds at op_kernel/line.cpp:{line_of('// spoils')}"
    assert (float(first.actual), "y[78, 40] is" in failure.message) == (float(first.expected) + 1, True)
    assert ("core 1, tile 16" in failure.printed, "DumpTensor 7 on core 1" in failure.printed) == (True, True)
    lines = failure.printed.splitlines()
    assert ("core 0" in failure.printed, lines[0], len(lines) <= 21, max(map(len, lines))) == (False, "...", True, 203)


def test_the_worst_is_not_the_first(project, tmp_path):
    wrong = first_failure(hunt(project, "some data", shapes={"x": [49, 33]}, save=tmp_path)).wrong
    x = np.load(tmp_path / "x.npy")
    assert (wrong.count, wrong.first.index) == ((3 * x > 8.01).sum(), tuple(np.argwhere(3 * x > 8.01)[0]))
    assert x[wrong.worst.index] == x.max() > x[wrong.first.index]


@pytest.mark.parametrize(("bug", "shape"), [("row ends", "1,33"), ("odd tiles", "17,1"), ("one core", "3,1")])
def test_a_case_shrinks_and_its_command_repeats_it(project, cli, monkeypatch, bug, shape):
    runs, examine = [], Trial.examine
    monkeypatch.setattr(Trial, "examine", lambda trial, case: runs.append(case) or examine(trial, case))
    failure = first_failure(hunt(project, bug))
    assert (f"--shape x={shape} " in failure.command, bool(failure.shrunk_from)) == (True, True), failure
    assert len(runs) <= MAX_RUNS + 5
    repeated = again(cli, failure.command)
    assert (repeated.exit_code, failure.message in repeated.stdout) == (1, True)


def test_a_given_case_stays_and_a_smaller_one_is_offered(project):
    failure = first_failure(hunt(project, "row ends", shapes={"x": [50, 70]}))
    assert ("x=50,70 " in failure.command, "x=1,33 " in failure.smaller) == (True, True)


def test_elements_without_a_value_have_a_pattern_too(project):
    failure = first_failure(hunt(project, "no value"))
    assert ("[uninitialised]" in failure.message, failure.wrong.first.index) == (True, (0, 32))
    assert failure.patterns[0] == PATTERNS["row ends"][0]
    assert failure.wrong.first.stored_by.line == line_of("// stores")


def test_an_atomic_copy_is_not_the_only_writer(project):
    failure = first_failure(hunt(project, "atomic"))
    assert (failure.patterns, failure.wrong.first.atomic) == (("every wrong value is 2 times the right one",), True)


def test_elements_that_are_wrong_at_random_have_no_pattern(project):
    rng, runs = np.random.default_rng(0), []
    model = Project(project)
    op = model.operator()
    for shape in ((49, 33), (7, 64), (3, 5)):
        x = np.zeros(shape, np.float32)
        result = model.run(op, model.chip(op), {"x": x}, attrs={"bug": list(BUGS).index("none")}, origins=True)
        runs.append((shape, result.dtypes["y"], result.origins))
    for share in np.geomspace(0.001, 1, 200):
        layouts = []
        for shape, dtype, origins in runs[: rng.integers(1, 4)]:
            wrong = rng.random(np.prod(shape)) < share
            wrong[rng.integers(len(wrong))] = True
            layouts.append(Layout(Miss("y", shape, dtype, wrong), origins.outputs[0], origins))
        assert find_patterns(layouts) == [], share


def test_a_fault_is_shrunk_and_saved_with_what_it_printed(project, cli):
    hunt(project, "sign", shapes={"x": [2, 2]}, save="kept")
    failure = first_failure(hunt(project, "overrun", save="kept"))
    assert "x: float32 [2, 5]: op_kernel/lib/rows.h" in failure.message
    assert failure.message.endswith(f"(called from op_kernel/line.cpp:{line_of('// stores')})")
    assert "core 1, tile 0" in failure.printed
    assert sorted(path.name for path in Path("kept").iterdir()) == ["x.npy", "y.expected.npy"]
    ran = again(cli, failure.saved.command)
    assert (ran.exit_code, failure.message.partition("]: ")[2] in ran.stderr) == (1, True)


def test_nothing_is_saved_without_a_case(project, cli):
    assert hunt(project, "none", shapes={"x": [2, 2]}, save="kept").passed
    edit(make_project(Path("p"), "y = x + 1") / "op_host/sample.cpp", "SetBlockDim", "SetBlokDim")
    assert "nothing was saved" in cli("verify", "p", "--save", "kept").stdout
    assert not Path("kept").exists()
    Path("file").touch()
    result = cli("verify", project, "--save", "file/kept")
    assert (result.exit_code, "file is a file" in result.stderr) == (2, True)


def assert_the_saved_case_repeats(cli, failure, outputs):
    """`outputs` gives the name of each in `run`."""
    ran = again(cli, failure["saved"]["command"])
    assert ran.exit_code == 0, ran.output
    for name, own in outputs.items():
        actual, expected = (np.load(f"kept/{name}.{kind}.npy") for kind in ("actual", "expected"))
        np.testing.assert_array_equal(np.load(f"kept/out/{own}.npy"), actual)
        index, first = tuple(failure["wrong"]["first"]["index"]), failure["wrong"]["first"]
        assert (str(actual[index]), str(expected[index])) == (first["actual"], first["expected"])


def verified(cli, *more):
    result = cli("verify", "p", "--soc", "Ascend910B4", "--effort", "quick", "--json", "--save", "kept", *more)
    stages = json.loads(result.stdout)["operators"][0]["stages"]
    return next(failure for stage in stages for failure in stage["failures"])


def test_an_edited_formula_in_bfloat16(cli):
    types = ["float32", "bfloat16"]
    make_project(Path("p"), "y = x * scale + 1", {"x": types}, {"y": types}, attrs={"scale": "float"})
    kernel = Path("p/op_kernel/sample.cpp")
    edit(kernel, "Formula(xWide, xWide, count);", "Formula(xWide, xWide, count);\nAbs(xWide, xWide, count);")
    failure = verified(cli)
    first = failure["wrong"]["first"]
    lines = [kernel.read_text().splitlines()[first[key]["line"] - 1] for key in ("computed_by", "converted_by")]
    assert ("Abs(" in lines[0], "Cast(yLocal" in lines[1]) == (True, True)
    assert failure["patterns"] == ["only the sign", "only where x is bfloat16"]
    assert_the_saved_case_repeats(cli, failure, {"y": "y"})


def test_a_list_loses_members(cli):
    listed = {"dtype": "float32", "list": True}
    make_project(Path("p"), "y = a - b", {"a": listed, "b": listed}, {"y": listed})
    edit(
        Path("p/op_kernel/sample.cpp"),
        "Sub(y, a, b, count);",
        "count > 20 ? Add(y, a, b, count) : Sub(y, a, b, count);",
    )
    failure = verified(cli)
    assert re.match(r"\w+, a: float32 \[(1, )*21\], b: float32 \[(1, )*21\]: ", failure["message"])
    assert_the_saved_case_repeats(cli, failure, {"y[0]": "y[0]"})
    assert failure["message"] in again(cli, failure["command"]).stdout


def test_an_output_in_place(cli):
    make_project(Path("p"), "x = x - g", {"x": "float32", "g": "float32"}, {"x": "float32"})
    edit(Path("p/op_kernel/sample.cpp"), " Sub(", " Add(")
    failure = verified(cli)
    assert failure["wrong"]["first"]["computed_by"]["api"] == "Add"
    assert_the_saved_case_repeats(cli, failure, {failure["wrong"]["output"]: "x"})


@pytest.mark.parametrize("way", ["values", "inputs"])
def test_a_shrunk_case_keeps_its_indices_in_range(tmp_path, way):
    project = lookup(tmp_path, "uint8_t", **({"values": [0, "V - 1"]} if way == "values" else {}))
    failure = first_failure(verify(project, TAKE + MAKE * (way != "values"), save=tmp_path / "kept"))
    table, ids = (np.load(tmp_path / f"kept/{name}.npy") for name in ("x", "ids"))
    assert (256 <= ids.max() < len(table), table.shape[1]) == (True, 1), failure.message
    assert failure.wrong.first.stored_by.api == "SetValue"


@pytest.mark.parametrize(
    ("old", "new", "patterns"),
    [
        ("Relu(y, x, count);", "Abs(y, x, count);", []),
        pytest.param(
            "Relu(y, x, count);",
            "Abs(y, x, count);\nPipeBarrier<PIPE_V>();\nif (count >= 64) Relu(y, x, count / 64 * 64);",
            ["only tails: the elements of a tile past its last multiple of 64", "only what Abs at"],
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "- start;\n",
            "- start - (tiling.totalLength & 1);\n",
            ["only tails: the last element of the output"],
            marks=pytest.mark.slow,
        ),
    ],
    ids=["some data", "tails", "unwritten end"],
)
def test_a_flat_kernel_has_no_pattern_of_rows(tmp_path, old, new, patterns):
    edit(make_project(tmp_path, "y = relu(x)") / "op_kernel/sample.cpp", old, new)
    found = first_failure(opgen.verify_project(tmp_path, soc="Ascend910B4")).patterns
    assert [each.partition(" op_kernel")[0] for each in found] == patterns
