"""A hand-written project whose InferShape or InferDataType was never filled in, and the options that get it to run."""

import json
import shlex

import numpy as np
import pytest

import opgen

FILES = {
    "common/cut.h": "struct Cut { int64_t outputs, width, repeats; };\n",
    # Attributes choose what InferShape does and what the kernel does, so that all the tests share one build.
    "op_host/fold.cpp": """
        #include "cut.h"
        #include "register/op_def_registry.h"
        static ge::graphStatus Tile(gert::TilingContext* context)
        {
            const std::string work = context->GetAttrs()->GetStr(1);
            const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
            const int64_t size = x.GetShapeSize(), width = x.GetDim(x.GetDimNum() - 1);
            const int64_t asked = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
            *context->GetTilingData<Cut>() = work == "sum"  ? Cut{width ? size / width : 0, width, 1}
                : work == "repeat"                          ? Cut{3 * size, 1, 3}
                : work == "as asked"                        ? Cut{asked, width, 1}
                : work == "half"                            ? Cut{size / 2, 1, 1}
                                                            : Cut{size - 1, 1, 1};
            context->SetBlockDim(1);
            return ge::GRAPH_SUCCESS;
        }
        static ge::graphStatus Shape(gert::InferShapeContext* context)
        {
            const std::string style = context->GetAttrs()->GetStr(0);
            if (style == "copy") {
                *context->GetOutputShape(0) = *context->GetInputShape(0);
            }
            return style == "fail" ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
        }
        static ge::graphStatus Type(gert::InferDataTypeContext* context)
        {
            return context->SetOutputDataType(0, context->GetInputDataType(0));
        }
        namespace ops {
        struct Fold : OpDef {
            explicit Fold(const char* name) : OpDef(name)
            {
                Input("x").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
                Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                Attr("style").AttrType(OPTIONAL).String("copy");
                Attr("work").AttrType(OPTIONAL).String("sum");
                SetInferShape(Shape).SetInferDataType(Type);
                AICore().SetTiling(Tile).AddConfig("ascend910b");
        #ifdef SECOND_CHIP
                AICore().AddConfig("ascend310p");
        #endif
            }
        };
        OP_ADD(Fold);
        }
    """,
    "op_kernel/fold.cpp": """
        #include "cut.h"
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void fold(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
        {
            GET_TILING_DATA_WITH_STRUCT(Cut, cut, tiling);
            AscendC::GlobalTensor<half> in;
            AscendC::GlobalTensor<float> out;
            in.SetGlobalBuffer((__gm__ half*)x);
            out.SetGlobalBuffer((__gm__ float*)y);
        #if __CCE_AICORE__ == 200
            AscendC::Hypot(in, in, in);
        #endif
            for (int64_t at = 0; at < cut.outputs; ++at) {
                float sum = START;
                for (int64_t column = 0; column < cut.width; ++column) {
                    sum += static_cast<float>(in.GetValue(at / cut.repeats * cut.width + column));
                }
                out.SetValue(at, sum);
            }
        }
    """,
    "sum.py": "def reference(x):\n    return x.sum(-1) + 100\n",
}
X = np.arange(12 * 20, dtype=np.float16).reshape(12, 20)
SUMS = X.astype(np.float32).sum(-1) + 100


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fold")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    np.save(folder / "x.npy", X)
    return folder


@pytest.fixture
def built(project):
    return {"includes": [project / "common"], "defines": ["START=100"]}


@pytest.fixture
def flags(project):
    return ["-I", project / "common", "-DSTART=100"]


@pytest.mark.parametrize(
    ("attrs", "words"),
    [
        ({}, "InferShape gives y the shape of x, [12, 20], but the kernel reads all of its inputs and writes 12 el"),
        ({"work": "repeat"}, "InferShape gives y the shape of x, [12, 20], but the kernel writes 720 elements"),
        ({"style": "unset"}, "InferShape leaves the shape of y unset, but the kernel writes 12 elements"),
    ],
)
def test_infer_shape_is_named_as_the_cause(project, built, attrs, words):
    with pytest.raises(opgen.FaultError, match="--out-shape y=") as caught:
        opgen.run(project, {"x": X}, attrs=attrs, **built)
    assert (caught.value.finding.kind, words in caught.value.finding.message) == ("infer-shape", True), caught.value


@pytest.mark.parametrize("work", ["no tail", "half"])
def test_an_elementwise_kernel_that_stops_short_keeps_the_blame(project, built, work):
    with pytest.raises(opgen.FaultError) as caught:
        opgen.run(project, {"x": X}, attrs={"work": work}, **built)
    assert (caught.value.finding.kind, "InferShape" in str(caught.value)) == ("unwritten", False)


@pytest.mark.slow
def test_going_on_until_far_past_the_end_names_infer_shape_once(project, built):
    attrs = {"work": "repeat", "style": "unset"}
    with pytest.raises(opgen.FaultError) as caught:
        opgen.run(project, {"x": np.zeros(100_000, np.float16)}, attrs=attrs, keep_going=True, **built)
    assert (caught.value.finding.kind, caught.value.warnings) == ("infer-shape", ())


def test_a_tiling_that_trusts_the_placeholder_gets_a_hint(project, built):
    with pytest.raises(opgen.FaultError, match=r"\[gm-bounds\].* of x, .*InferShape gives y .*--out-shape y="):
        opgen.run(project, {"x": X}, attrs={"work": "as asked"}, **built)
    unset = opgen.run(project, {"x": X}, attrs={"work": "as asked", "style": "unset"}, **built)
    assert "InferShape leaves y unset" in unset.notes[-1]


@pytest.mark.parametrize("style", ["copy", "unset", "fail"])
def test_a_given_shape_wins_and_tiling_sees_it(project, built, style):
    attrs = {"style": style, "work": "as asked"}
    result = opgen.run(project, {"x": X}, attrs=attrs, out_shapes={"y": [5, 1]}, **built)
    np.testing.assert_array_equal(result.outputs["y"], SUMS[:5, None])
    assert result.notes == ("InferDataType gives y the first input's dtype, float16, and it is taken as float32",)


def test_the_commands_take_the_options(cli, project, flags):
    ran = cli("run", project, "--input", f"x={project / 'x.npy'}", "--out", "out", "--out-shape", "y=12", *flags)
    assert ran.exit_code == 0, ran.output
    np.testing.assert_array_equal(np.load("out/y.npy"), SUMS)
    assert cli("infer", project, "--shape", "x=2,3", *flags).stdout == "y: float32 [2, 3]\n"
    assert cli("verify", project, "--shape", "x=3,5", "--out-shape", "y=3", *flags).exit_code == 0
    wrong = cli("verify", project, "--shape", "x=3,5", "--out-shape", "y=2", "--json", *flags)
    failure = json.loads(wrong.stdout)["operators"][0]["stages"][0]["failures"][0]
    assert ("[gm-bounds]" in failure["message"], "InferShape" in failure["message"]) == (True, False)
    assert failure["message"] in cli(*shlex.split(failure["command"])[1:]).stdout


def test_an_output_that_the_caller_fills(project, built):
    y = opgen.run(project, {"x": X}, out_shapes={"y": [14]}, out_fills={"y": "-1.5"}, **built).outputs["y"]
    assert y.tolist() == [*SUMS, -1.5, -1.5]


def test_keep_going_gives_the_faults_and_the_outputs(cli, project, flags):
    given = ["--input", f"x={project / 'x.npy'}", "--out", "out", "--out-shape", "y=13", "--attr", "work=as asked"]
    ran = cli("run", project, *given, *flags, "--keep-going", "--json")
    assert ran.exit_code == 1
    assert [fault["kind"] for fault in json.loads(ran.stdout)["faults"]].count("gm-bounds") == 1
    assert ran.stderr.count("[gm-bounds]") == 1
    np.testing.assert_array_equal(np.load("out/y.npy")[:12], SUMS)


def test_the_hunt_stops_at_a_placeholder(project, built):
    (report,) = opgen.verify_project(project, effort="quick", **built).operators
    assert ["[infer-shape]" in failure.message for failure in report.stages[0].failures] == [True]
    assert "give a --reference" in report.notes[0]


@pytest.mark.slow
def test_a_chip_that_the_model_cannot_build_for_does_not_stop_the_hunt(project, built):
    given = {"shapes": {"x": [3, 5]}, "out_shapes": {"y": [3]}, **built, "defines": ["START=100", "SECOND_CHIP"]}
    (report,) = opgen.verify_project(project, **given).operators
    assert (report.passed, report.stages[0].cases) == (True, 1)
    assert report.notes[-1].startswith("on ascend310p, 1 combination of dtypes did not run: op_kernel/fold.cpp:")
    with pytest.raises(opgen.NotModelledError, match="Hypot"):
        opgen.verify_project(project, soc="ascend310p", **given)


def test_the_shapes_of_a_reference_win(project, built):
    given = {"reference": project / "sum.py", "shapes": {"x": [3, 5]}, **built}
    (report,) = opgen.verify_project(project, **given).operators
    assert (report.passed, report.values_checked) == (True, True)
    assert "InferShape gives y the shape [3, 5] where the reference has [3]" in report.notes[-1]
    assert not opgen.verify_project(project, strict=True, **given).passed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out-shape", "z=3"], "Fold has no output 'z'"),
        (["--out-shape", "y=-1"], "needs known dims"),
        (["--out-shape", "y=a"], "--out-shape y=a is not a shape"),
        (["--out-shape", f"y={2**40}"], "elements"),
        (["--out-fill", "x=0"], "no fillable output 'x'"),
        (["--out-fill", "y=zero"], "the fill of y"),
        (["-I", "nowhere"], "-I nowhere is not a folder"),
        (["-D", "1=2"], "-D takes NAME or NAME=VALUE"),
        (["again"], "run takes one project"),
    ],
)
def test_wrong_options(cli, project, flags, arguments, words):
    result = cli("run", project, "--input", f"x={project / 'x.npy'}", "--out", "out", *flags, *arguments)
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "p", "--out-shape", "y=3"], "Give --shape too"),
        (["verify", "p", "--shape", "x=3", "--out-shape", "y=3"], "the formula gives the shapes"),
        (["infer", "relu.yaml", "--shape", "x=3", "-DA"], "this is a spec"),
        (["run", "p"], "needs --out"),
        (["run", "add.asc", "--out", "out"], "--out is for a project's folder"),
    ],
)
def test_an_option_that_does_not_apply(cli, arguments, words):
    opgen.generate(opgen.new_spec("Mine", sample="relu", path="relu.yaml"), "p")
    result = cli(*arguments)
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr
