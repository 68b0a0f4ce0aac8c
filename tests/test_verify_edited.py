"""`verify` on projects that have been tuned or written by hand."""

import math
from pathlib import Path

import numpy as np
import pytest
from support import edit, make_project

import opgen
from opgen.project.state import read_state
from opgen.verify.report import Stage
from opgen.verify.values import ValueCheck

HOST, KERNEL = "op_host/sample.cpp", "op_kernel/sample.cpp"
TUNINGS = {
    "fewer cores": [(HOST, "MIN_CORE_LENGTH = 8192", "MIN_CORE_LENGTH = 100000")],
    "finer alignment": [(HOST, "ALIGN_LENGTH = 512", "ALIGN_LENGTH = 8")],
    "single buffers": [(KERNEL, "BUFFER_NUM = 2", "BUFFER_NUM = 1"), (HOST, "ge::DT_FLOAT, 16}", "ge::DT_FLOAT, 8}")],
}


@pytest.mark.parametrize("name", TUNINGS)
def test_a_hand_tuned_tiling_is_a_note(tmp_path, name):
    make_project(tmp_path, "y = -x")
    for file, old, new in TUNINGS[name]:
        edit(tmp_path / file, old, new)
    report = opgen.verify_project(tmp_path)
    assert report.passed, str(report)
    assert "note: the tiling is hand-tuned" in str(report)
    assert not opgen.verify_project(tmp_path, strict=True).passed


def test_a_hand_tuned_tiling_is_not_run_where_small_inputs_give_a_huge_output(tmp_path, monkeypatch):
    make_project(tmp_path, "y = a + b", {"a": "float32", "b": "float32"}, schedule="broadcast")
    edit(tmp_path / HOST, "RESERVED_UB_BYTES = 8192", "RESERVED_UB_BYTES = 100000")
    run = []

    def record(check, cases):
        run.extend(math.prod(np.broadcast_shapes(*case.shapes.values())) for case in cases)
        return Stage.of("values", "", 0, [])

    monkeypatch.setattr(ValueCheck, "run", record)
    assert "note: the tiling is hand-tuned" in str(opgen.verify_project(tmp_path, effort="quick"))
    assert max(run) <= 2**24


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (HOST, "ge::DT_FLOAT, 16}", "ge::DT_FLOAT, 8}", "ub-overflow"),
        (HOST, "CeilDiv(work, coreLength)", "std::max<uint64_t>(work / coreLength, 1)", "never written"),
        (HOST, "CeilDiv(work, coreLength)", "chipCores", "gm-bounds"),
        (HOST, "totalLength = static_cast<uint64_t>", "totalLength = static_cast<uint32_t>", "the cores cover"),
        ("op_kernel/sample_tiling.h", "uint64_t coreLength", "uint32_t coreLength", "coreLength overflows"),
    ],
)
def test_a_harmful_tiling_still_fails(tmp_path, file, old, new, words):
    edit(make_project(tmp_path, "y = -x") / file, old, new)
    report = opgen.verify_project(tmp_path)
    assert (report.passed, words in str(report)) == (False, True), str(report)


def test_additions_to_the_opdef_are_a_note(tmp_path):
    edit(
        make_project(tmp_path, "y = -x") / HOST,
        "        this->SetInfer",
        'Attr("own").AttrType(OPTIONAL).Int(1); this->SetInfer',
    )
    report = opgen.verify_project(tmp_path, effort="quick")
    assert (report.passed, "also has attribute own" in str(report)) == (True, True)


@pytest.fixture
def filled(cli):
    project = make_project(
        Path("p"), None, {"x": "T"}, {"y": "T"}, types={"T": ["fp16", "fp32"]}, attrs={"slope": "float"}
    )
    edit(
        project / KERNEL,
        "CopyTile(yLocal, xLocal, count)",
        "LeakyRelu(yLocal, xLocal, static_cast<T>(tiling_.slope), count)",
    )
    return project


def test_a_reference_makes_a_skeleton_a_tested_operator(filled, cli):
    Path("ref.py").write_text("import numpy as np\ndef reference(x, slope):\n    return np.where(x > 0, x, x * slope)")
    result = cli("verify", filled, "--reference", "ref.py", "--effort", "quick")
    assert (result.exit_code, "not checked" in result.stdout) == (0, False), result.stdout
    edit(filled / KERNEL, "tiling_.slope", "0.75f")
    result = cli("verify", filled, "--reference", "ref.py", "--effort", "quick")
    assert (result.exit_code, "should be" in result.stdout, "--reference ref.py" in result.stdout) == (1, True, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "ref.py: error: the reference fails with FileNotFoundError"),
        ("def reference(x:\n", "ref.py:1: error"),
        ("def other(x): pass", "no function `reference`"),
        ("\ndef reference(a): pass", "ref.py:2: error: Sample has no input or attribute 'a'"),
        ("def reference(x):\n    return x.nope", "ref.py:2: error: the reference fails with AttributeError"),
        ("def reference(x): pass", "must return numbers for y"),
    ],
)
def test_a_broken_reference_is_bad_input(filled, cli, text, words):
    if text is not None:
        Path("ref.py").write_text(text)
    result = cli("verify", filled, "--reference", "ref.py", "--effort", "quick")
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


def test_a_hand_written_shape(filled):
    edit(filled / HOST, "*y = *x;", "*y = gert::Shape({x->GetShapeSize()});")
    Path("ref.py").write_text("def sample(x, slope):\n    return {'y': (x * (x > 0) + x * slope * (x <= 0)).ravel()}")
    report = opgen.verify_project(filled, reference="ref.py")
    assert (report.passed, "InferShape is hand-written" in str(report)) == (True, True), str(report)
    Path("ref.py").write_text("def sample(x):\n    return x[..., None]")
    assert "and the reference gives" in str(opgen.verify_project(filled, reference="ref.py"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("other->GetDataType() != x->GetDataType()", "false", "a list x whose members differ in dtype"),
        pytest.param("(y) != 1", "(y) < 1", "y[0] with one element too many", marks=pytest.mark.slow),
    ],
)
def test_strict_tiling_must_refuse_a_malformed_call(tmp_path, old, new, words):
    tensor = {"dtype": "float32", "list": True}
    edit(make_project(tmp_path, "y = sum(x)", {"x": tensor}, {"y": tensor}) / HOST, old, new)
    report = opgen.verify_project(tmp_path, strict=True, shapes={"x": [[3], [4]]}, soc="Ascend910B4", effort="quick")
    assert (report.passed, words in str(report)) == (False, True), str(report)


def test_only_code_of_an_earlier_version_may_refuse_an_attribute_past_int32(tmp_path):
    make_project(tmp_path, "y = x + n", {"x": "int64"}, {"y": "int64"}, attrs={"n": "int"})
    refusal = 'if (nAttr > INT32_MAX) { return Refuse(OP_NAME, "n does not fit int32"); }'
    edit(tmp_path / HOST, "tiling.n = nAttr;", f"{refusal} tiling.n = nAttr;")
    case = {"shapes": {"x": [9]}, "attrs": {"n": 2**31}, "soc": "Ascend910B4"}
    assert "refuses what it should accept" in str(opgen.verify_project(tmp_path, **case))
    state = read_state(tmp_path)
    as_generated = state._replace(pristine={**state.pristine, HOST: (tmp_path / HOST).read_text()})
    for path, text in as_generated.files().items():
        (tmp_path / path).write_text(text)
    assert opgen.verify_project(tmp_path, **case).passed
