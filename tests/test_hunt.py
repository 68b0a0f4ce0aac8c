"""`verify` on a hand-written project with templated tiling keys, and with each bug that such projects tend to have."""

import json
import shlex

import numpy as np
import pytest

import opgen

FILES = {
    "op_kernel/keys.h": """
        #include "ascendc/host_api/tiling/template_argument.h"
        struct Cut { int64_t length, period, tile; };
        ASCENDC_TPL_ARGS_DECL(Gap,
            ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT, ASCENDC_TPL_INPUT(0)),
            ASCENDC_TPL_UINT_DECL(SCALE, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 1, 3, 10U),
            ASCENDC_TPL_BOOL_DECL(NEGATE, 0, 1),
        );
        ASCENDC_TPL_SEL(
            ASCENDC_TPL_ARGS_SEL(
                ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16, C_DT_FLOAT),
                ASCENDC_TPL_UINT_SEL(SCALE, ASCENDC_TPL_UI_LIST, 1, 10),
                ASCENDC_TPL_BOOL_SEL(NEGATE, false, true)),
        );
    """,
    # The attribute `bug` plants one, so that all the tests share one build.
    "op_host/gap.cpp": """
        #include "../op_kernel/keys.h"
        #include "register/op_def_registry.h"
        #include "tiling/tiling_api.h"
        static ge::graphStatus Tile(gert::TilingContext* context)
        {
            const std::string bug = context->GetAttrs()->GetStr(0);
            const int64_t scale = *context->GetAttrs()->GetInt(1);
            const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
            const gert::Shape& other = context->GetInputShape(1)->GetStorageShape();
            const int64_t length = shape.GetShapeSize();
            const bool byRows = bug == "rows" || bug == "flat broadcast";
            if (bug == "refusal" || (!byRows && bug != "unchecked" && shape != other)) {
                return ge::GRAPH_FAILED;
            }
            Cut* cut = context->GetTilingData<Cut>();
            cut->length = bug == "tail" ? length / 8 * 8 : bug == "overrun" ? (length + 7) / 8 * 8 : length;
            cut->period = bug == "rows" ? shape.GetDim(shape.GetDimNum() - 1) : byRows ? other.GetShapeSize() : length;
            cut->tile = bug == "one tile" ? length + 1 : 8192;
            if (bug == "rows" && (shape.GetDimNum() != 2 || other.GetDimNum() != 1)) {
                cut->period = 1;
            }
            if (bug == "overrun") {
                cut->period = cut->length;
            }
            uint32_t most = 0, least = 0;
            AscendC::GetAtanMaxMinTmpSize(ge::Shape({2, 100}), 4, false, most, least);
            std::printf("scratch %u to %u\\n", least, most);
            context->SetBlockDim(bug == "empty" ? cut->length / length : 1);
            const ge::DataType dtype = bug == "dtype" ? ge::DT_FLOAT16 : context->GetInputDesc(0)->GetDataType();
            ASCENDC_TPL_SEL_PARAM(context, dtype, std::abs(scale), scale < 0);
            return ge::GRAPH_SUCCESS;
        }
        namespace ops {
        struct Gap : OpDef {
            explicit Gap(const char* name) : OpDef(name)
            {
                Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                Input("y").Follow("x");
                Output("z").Follow("x");
                Attr("bug").AttrType(OPTIONAL).String("none");
                Attr("scale").AttrType(OPTIONAL).Int(1);
                AICore().SetTiling(Tile).AddConfig("ascend910b");
            }
        };
        OP_ADD(Gap);
        }
    """,
    "op_kernel/gap.cpp": """
        #include "kernel_operator.h"
        #include "keys.h"
        using namespace AscendC;
        template <typename T, int SCALE, bool NEGATE>
        __global__ __aicore__ void gap(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
        {
            InitSocState();
            GET_TILING_DATA_WITH_STRUCT(Cut, cut, tiling);
            GlobalTensor<T> first, second, result;
            first.SetGlobalBuffer((__gm__ T*)x);
            second.SetGlobalBuffer((__gm__ T*)y);
            result.SetGlobalBuffer((__gm__ T*)z);
            LocalMemAllocator<Hardware::UB> ub;
            LocalTensor<T> a = ub.Alloc<T>((cut.tile + 7) / 8 * 8), b = ub.Alloc<T>(cut.tile);
            for (int64_t at = 0, count = 0; at < cut.length; at += count) {
                count = cut.period - at % cut.period;
                count = count < cut.tile ? count : cut.tile;
                const DataCopyExtParams piece(1, count * sizeof(T), 0, 0, 0);
                DataCopyPad(a, first[at], piece, DataCopyPadExtParams<T>());
                DataCopyPad(b, second[at % cut.period], piece, DataCopyPadExtParams<T>());
                PipeBarrier<PIPE_ALL>();
                Sub(a, a, b, count);
                PipeBarrier<PIPE_V>();
                Muls(a, a, static_cast<T>(NEGATE ? -SCALE : SCALE), count);
                PipeBarrier<PIPE_ALL>();
                DataCopyPad(result[at], a, piece);
                PipeBarrier<PIPE_ALL>();
            }
        }
    """,
    "right.py": "def reference(x, y, scale):\n    return (x - y) * scale\n",
    "close.py": "def reference(x, y):\n    return (x - y) * 1.002\n",
    "broken.py": "def reference(x, y):\n    return x.nothing\n",
}
INPUTS = {"x": np.float32([5, 7]), "y": np.float32([1, 2])}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gap")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_key_chooses_the_template_arguments(project):
    result = opgen.run(project, INPUTS, attrs={"scale": -10})
    assert (result.outputs["z"].tolist(), result.tiling_key) == ([-40, -50], 3 << 8 | 1 << 12)
    assert result.printed == "scratch 1280 to 4000\n"


@pytest.mark.parametrize(
    ("attrs", "words"),
    [
        ({"scale": 2}, r"\(T=float, SCALE=2, NEGATE=0\), which ASCENDC_TPL_SEL does not select"),
        ({"scale": 4}, r"(?s)SCALE is not declared to take 4.*does not declare"),
        ({"bug": "dtype"}, r"T=half.*bound to has float"),
    ],
)
def test_a_key_without_a_kernel(project, attrs, words):
    with pytest.raises(opgen.FaultError, match=words) as caught:
        opgen.run(project, INPUTS, attrs=attrs)
    assert caught.value.finding.kind == "tiling-key"


@pytest.mark.parametrize(("bug", "note"), [("unchecked", None), ("rows", "as long as its last dim")])
def test_a_right_operator_is_not_blamed_for_inputs_of_another_kind(project, bug, note):
    (report,) = opgen.verify_project(
        project, reference=project / "right.py", attrs={"bug": bug}, effort="quick"
    ).operators
    assert report.passed, list(report.lines())
    assert report.values_checked
    assert report.stages[0].cases >= 10
    assert note in report.notes[0] if note else report.notes == ()


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ("tail", "[1]: op_kernel/gap.cpp: fault [unwritten]"),
        ("overrun", "fault [gm-bounds]"),
        ("one tile", "fault [ub-overflow]"),
        ("empty", "division by zero"),
        ("flat broadcast", "x: float32 [2, 2], y: float32 [2, 1]: "),
    ],
)
def test_the_hunt_finds_a_bug_and_its_command_repeats_it(cli, project, bug, words):
    reference = ["--reference", project / "right.py"] if bug == "flat broadcast" else []
    hunted = cli("verify", project, "--attr", f"bug={bug}", *reference, "--json", "--effort", "quick")
    failure = json.loads(hunted.stdout)["operators"][0]["stages"][0]["failures"][0]
    assert (hunted.exit_code, words in failure["message"]) == (1, True), failure
    again = cli(*shlex.split(failure["command"])[1:])
    assert (again.exit_code, failure["message"] in again.stdout) == (1, True)


def test_one_case(project):
    shapes = {"x": [64], "y": [64]}
    assert "values of Gap were not checked" in str(opgen.verify_project(project, shapes=shapes))
    close = opgen.verify_project(project, shapes=shapes, reference=project / "close.py")
    assert (close.passed, "close, but outside the accuracy rule" in str(close)) == (False, True)
    with pytest.raises(opgen.InputError, match="the reference fails with AttributeError"):
        opgen.verify_project(project, shapes=shapes, reference=project / "broken.py")
    with pytest.raises(opgen.RefusalError):
        opgen.verify_project(project, shapes=shapes, attrs={"bug": "refusal"})
    with pytest.raises(opgen.InputError, match="needs known dims"):
        opgen.verify_project(project, shapes={"x": [-1], "y": [1]})


def test_a_spec_and_a_folder_are_not_taken_for_each_other(cli, project):
    cli("new", "Mine")
    for arguments, words in (
        (["verify", "mine.yaml"], "opgen generate mine.yaml -o DIR --verify"),
        (["generate", project, "-o", "p"], "this is a folder. Name a YAML spec"),
    ):
        result = cli(*arguments)
        assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


def test_run_gives_an_estimate(cli, project):
    np.save("x.npy", INPUTS["x"])
    command = ["run", project, "--input", "x=x.npy", "--input", "y=x.npy", "--out", "o"]
    assert "\nBottleneck: launch" in cli(*command).stdout
    assert json.loads(cli(*command, "--json").stdout)["estimate"]["bottleneck"] == "launch"
