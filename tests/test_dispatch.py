"""Format selection, support checks, the workspace, value dependencies and each chip's configuration."""

import json

import numpy as np
import pytest
from support import SAMPLES, assert_formatted, assert_verified, edit

import opgen
from opgen.api.dispatching import check_support, select_formats
from opgen.schedules.registry import choose_schedule

SELECT = SAMPLES / "select_format.yaml"
SPEC = """
op: Sample
inputs:
  x: {dtype: [float16, int32], format: [NCHW, ND], unknown_format: ND}
  n: {dtype: int64, value_depend: tiling}
outputs:
  y: [float16, int32]
attrs:
  mode: {type: str, default: fast}
  k: {type: int, default: 2}
select:
  - {when: "x.shape[0] <= 700 and not mode == 'exact'"}
  - dtypes: {x: int32}
support:
  - {require: "x.shape[-1] % 48 == 0 or x.dtype == int32", reason: "a \\"row\\" \\\\ 不行"}
  - -3 < k < 900
workspace: 8 * rank(x) + max(k, 0)
config:
  all: {precision_reduce: false, extend: {prebuildPattern.value: Opaque}}
"""


@pytest.fixture
def project(tmp_path):
    opgen.generate(opgen.parse_spec(SPEC), tmp_path / "p")
    return tmp_path / "p"


def failed(folder, **options):
    (report,) = opgen.verify_project(folder, soc="ascend910b", dtypes={"x": "float16"}, **options).operators
    return {stage.name: " ".join(f.message for f in stage.failures) for stage in report.stages if stage.failed}


def test_the_callbacks_verify_and_answer_as_the_spec_does(project):
    report = assert_verified(project, soc="ascend910b", dtypes={"x": "float16"})
    assert "which reach 2 of 2 offers" in str(report)
    assert_formatted(project)
    assert ".DataType(" not in (project / "op_host/sample.cpp").read_text(encoding="utf-8")
    assert "OPS_ACLNN_GEN 0" in (project / "op_host/CMakeLists.txt").read_text(encoding="utf-8")
    shapes = {"x": [700, 50], "n": [1]}
    for source in (project, opgen.parse_spec(SPEC)):
        offer = {"name": "x", "dtype": "float16,int32", "format": "NCHW,ND", "unknownshape_format": "ND,ND"}
        assert select_formats(source, shapes)["input0"] == offer
        assert select_formats(source, shapes, attrs={"mode": "exact"})["output0"]["dtype"] == "int32"
        assert check_support(source, shapes) == (False, 'a "row" \\ 不行')
        assert check_support(source, shapes, dtypes={"x": "int32"}) == (True, "")
        assert opgen.infer(source, {"x": [701], "n": [1]})["y"].dtype == "int32"
        with pytest.raises(opgen.RefusalError, match="for these shapes"):
            opgen.infer(source, {"x": [701], "n": [1]}, dtypes={"x": "float16"})
    with pytest.raises(opgen.RefusalError, match="it needs -3 < k < 900"):
        opgen.run(project, {"x": np.zeros(48, "float16"), "n": np.int64([1])}, attrs={"k": 900})


def test_verify_finds_faults_at_the_edge_of_each_condition(project):
    host = project / "op_host/sample.cpp"
    edit(host, "AxisOf(x, 0) <= 700", "AxisOf(x, 0) < 700")
    edit(host, "k < 900))", "k <= 900))")
    edit(host, "WorkSpaceSize() + workspaceBytes", "WorkSpaceSize() + workspaceBytes / 2")
    found = failed(project)
    assert "[700" in found["select"]
    assert "the support check accepts, and the reference refuses with 'it needs -3 < k < 900'" in found["support"]
    assert "and the spec needs" in found["tiling"]


def test_verify_finds_a_tiling_without_the_check_and_a_wrong_code(project):
    one_case = {"shapes": {"x": [50]}, "values": {"n": [1]}}
    edit(project / "op_host/sample.cpp", "if (reason != nullptr)", "if (false)")
    assert "tiling accepts what it should refuse" in failed(project, **one_case)["tiling"]
    edit(project / "op_host/lib/op_callbacks.h", '? "1" : "0"', '? "0" : "1"')
    assert 'GRAPH_FAILED, which goes with the ret_code "0"' in failed(project, **one_case)["host"]


@pytest.mark.parametrize(
    "changes",
    [
        {
            "NeedCheckSupportFlag(true)": ("NeedCheckSupportFlag(false)", "NeedCheckSupportFlag(true)"),
            '"Opaque"': ('"ElemWise"', "ExtendCfgInfo with 'prebuildPattern.value'"),
            "ParamType(REQUIRED)": ("DataType({ge::DT_INT32})", "lists of dtypes override it"),
        },
        {
            ", DependScope::TILING": ("", "ValueDepend as `tiling` needs"),
            "SetCheckSupport(::CheckSupported)": ("SetTiling(::TilingFunc)", "does not call SetCheckSupport"),
            "PrecisionReduceFlag(false)": ("PrecisionReduceFlag(true)", "PrecisionReduceFlag(false)"),
        },
    ],
)
def test_verify_finds_an_opdef_that_leaves_something_out(project, changes):
    for old, (new, _) in changes.items():
        edit(project / "op_host/sample.cpp", old, new)
    found = failed(project)["opdef"]
    assert [words for _, words in changes.values() if words not in found] == []


@pytest.mark.parametrize(
    ("shape", "dtypes"), [("8,3", "float16,float32,int32"), ("9", "int32"), ("-1", "int32"), ("", "int32")]
)
def test_infer_prints_the_offer(cli, shape, dtypes):
    result = cli("infer", SELECT, "--select", "--json", "--shape", f"x={shape}", "--shape", f"y={shape}")
    assert [entry["dtype"] for entry in json.loads(result.stdout)["select"].values()] == [dtypes] * 3


@pytest.mark.parametrize(
    ("shape", "status", "text"),
    [
        ("4,32", 0, "supported"),
        ("4,-1", 0, "supported"),
        ("-2", 0, "supported"),
        ("-1,20", 1, "not supported: the last dim of x must be a multiple of 16"),
        ("", 1, "not supported: it needs 1 <= rank(x) <= 4"),
    ],
)
def test_infer_asks_the_support_check(cli, shape, status, text):
    result = cli("infer", SAMPLES / "check_support.yaml", "--support", "--shape", f"x={shape}")
    assert (result.exit_code, result.stdout.strip()) == (status, text)


def test_a_chip_may_have_fewer_dtypes(tmp_path):
    text = (
        "op: A\nsoc: [ascend910b, ascend310b]\ninputs: {x: [half, float]}\nconfig: {Ascend310B1: {dtypes: {x: half}}}"
    )
    opgen.generate(opgen.parse_spec(text), tmp_path)
    assert opgen.infer(tmp_path, {"x": [1]}, dtypes={"x": "float32"}) == {}
    with pytest.raises(opgen.RefusalError, match="on ascend310b"):
        opgen.infer(tmp_path, {"x": [1]}, dtypes={"x": "float32"}, soc="ascend310b")
    edit(tmp_path / "op_host/a.cpp", '"ascend310b", config310b', '"ascend310b"')
    assert "the OpDef has (float32), which `config` leaves out" in str(opgen.verify_project(tmp_path))


def test_a_chips_entry_keeps_what_it_does_not_override():
    head = "op: A\ninputs: {x: {dtype: [half, float, half, float], format: [ND, ND, NCHW, NCHW]}}\n"

    def rows(config):
        return opgen.parse_spec(f"{head}config: {config}").configs["ascend910b"].rows

    half_nd, _, _, float_nchw = opgen.parse_spec(head).rows
    assert rows("{all: {dtypes: {x: half}}, ascend910b: {formats: {x: ND}}}") == (half_nd,)
    assert rows("{all: {dtypes: {x: half}, formats: {x: NCHW}}, ascend910b: {dtypes: {x: float}}}") == (float_nchw,)


def test_another_attribute_is_not_taken_for_text():
    head = "op: A\ninputs: {x: half}\nattrs: {mode: str, other: str}\nsupport: "
    with pytest.raises(opgen.InputError, match="with a literal, not with `other`"):
        opgen.parse_spec(head + "mode == other")
    for word, literal in (("other", "'other'"), ("fast", "fast")):
        spec = opgen.parse_spec(f"{head}mode == {literal}")
        assert check_support(spec, {"x": [1]}, attrs={"mode": word, "other": "?"}).supported


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("support: x > 1", "'x' is a tensor"),
        ("support: x.ndim == 2", "Write x.shape[0], size(x), rank(x)"),
        ("support: len(x.shape) == 2", "Write x.shape[0], size(x), rank(x)"),
        ("support: size(x)", "is not a condition"),
        ("support: rank(b) == 1", "'b' is optional"),
        ("support: mode == 'slow'", "not among the choices"),
        ("support: mode < 'fast'", "only be compared with == or !="),
        ("support: mode == x.shape[0]", "only be compared with a literal"),
        ("support: x.dtype != x.dtype", "only be compared with a literal"),
        ("support: x.dtype == flaot16", "Did you mean 'float16'?"),
        ("support: [{reason: why}]", "has no `require`"),
        ("support: [[1]]", "must be text"),
        ("select: [{wen: rank(x) > 1}]", "Did you mean 'when'?"),
        ("select: [{dtypes: {x: half}}, {when: rank(x) > 1}]", "must be the last"),
        ("select: [{dtypes: {x: int8}}]", "not declared with the dtype int8"),
        ("select: [{formats: {z: ND}}]", "neither a tensor nor a type variable"),
        ("select: [{dtypes: {x: half}}]\nsoc: ascend310b", "cannot tell which chip asks"),
        ("select: [{dtypes: {x: half}}]\nconfig: {all: {dynamic_format: no}}", "needs dynamic_format"),
        ("select: [{dtypes: {x: half}}]\ncallers: aclnn", "cannot have the caller aclnn"),
        ("workspace: -4", "cannot be negative"),
        ("config: {ascend310p: {}}", "neither a chip of `soc` nor `all`"),
        ("config: {all: {precision_reduce: maybe}}", "must be true or false"),
        ("config: {all: {extend: {opFile.value: other}}}", "would hide the kernel"),
        ("legacy: old", "'legacy' cannot be 'old'"),
        ("outputs: {y: {dtype: half, value_depend: true}}", "is an output"),
    ],
)
def test_a_mistake_is_one_message_with_its_line(text, message):
    head = "op: A\ninputs: {x: [half, bf16], b: {dtype: half, optional: true}}\n"
    with pytest.raises(opgen.InputError) as caught:
        choose_schedule(opgen.parse_spec(f"{head}attrs: {{mode: {{type: str, choices: [fast]}}}}\n{text}", "a.yaml"))
    (found,) = caught.value.diagnostics
    assert message in str(found)
    assert found.position.line >= 4


def test_an_override_that_drops_the_check_is_refused(tmp_path):
    part = opgen.copy_template("op_host/parts/tiling.j2", tmp_path / "team")
    edit(part, "{% if support %}", "{% if false %}")
    with pytest.raises(opgen.InputError, match="do not write the support check"):
        opgen.generate(opgen.parse_spec(SPEC), tmp_path / "p", templates=tmp_path / "team")
