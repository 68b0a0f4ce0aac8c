"""The C++ of the shape rules, and the skeletons that come with them."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, SAMPLES, assert_formatted, assert_verified, edit, make_project, spec_text

import opgen
from opgen.cases.effort import FULL
from opgen.cases.rules import shape_cases
from opgen.hardware import CHIPS
from opgen.model import Project
from opgen.schedules.registry import choose_schedule
from opgen.verify.edits import Edits
from opgen.verify.inference import check_inference
from opgen.verify.subject import Subject

# The sample that shows it, the header, an expression in it, and a wrong one to put in its place.
FAULTS = {
    "fast path": (
        "broadcast",
        "shape_broadcast",
        "input.shape == first",
        "input.shape.GetDimNum() == first.GetDimNum()",
    ),
    "unknown rank": ("broadcast", "shape_unknown", "shape.GetDimNum() == 1 &&", "shape.GetDimNum() == 2 &&"),
    "broadcast range": ("broadcast", "shape_broadcast_range", "Both(dim, 1).IsEmpty()", "dim.least > 1"),
    "open range": ("broadcast", "shape_range", "dim.most == UNBOUNDED", "false"),
    "least of a range": ("broadcast", "shape_range", "range->GetMin()->GetDim(i)", "0"),
    "first axis": ("reduce", "axes", "axis < -count", "axis <= -count"),
    "empty constant": ("reduce", "shape_arguments", "count == 0", "count == 1"),
    "empty axes": ("reduce", "axes", "ifEmpty == EmptyAxes::ALL", "true"),
    "unknown axes": ("reduce", "shape_reduce", "(!axes.listed.known && !keepDims)", "false"),
    "other dims": ("concat", "shape_concat", "dim != owner->shape.GetDim(i)", "dim > owner->shape.GetDim(i)"),
    "sum overflows": ("concat", "shape_concat", "joinedBounds.dims[joined].IsEmpty()", "false"),
    "fourth member": ("concat", "shape_list", "i < shapes_.size()", "i < shapes_.size() && i < 3"),
    "begin from the end": ("slice", "shape_slice", "rest.most > bounds.dims[i].most", "false"),
    "negative step": ("slice", "shape_slice", "cut.step < 0", "false"),
    "repeated axis": ("transpose", "shape_transpose", "seen[axis])", "false)"),
    "uneven pieces": ("split", "shape_split", "size % pieces != 0", "false"),
    "least piece": ("split", "shape_split", "dim.least % pieces > 0", "false"),
    "two open dims": ("reshape", "shape_reshape", "open > 1", "open > 2"),
    "product overflows": ("reshape", "shape_arithmetic", "b != 0 && std::abs(a) > UNBOUNDED / std::abs(b)", "false"),
    "rounding down": ("dims", "shape_arithmetic", "a % positive < 0", "false"),
    "negative dim": ("dims", "shape_dims", "dim.most < 0", "false"),
    "computed dim": ("dims", "shape_dims", "!Both(wanted, size).IsEmpty()", "true"),
    "fixed rank": ("dims", "shape_check", "rank != dims.size()", "dims.size() > rank"),
    "last dims": ("leading", "shape_check", "rank < dims.size()", "rank <= dims.size()"),
    "leading dims": ("leading", "shape_leading_check", "count != otherCount", "count < otherCount"),
    "leading rank": ("leading", "shape_leading_dims", "leading.rankKnown", "true"),
    "same shape": ("slice", "shape_check", "rank != other.shape.GetDimNum()", "rank > other.shape.GetDimNum()"),
    "copied range": ("literal", "shape_same_range", "*input->GetMin()", "*input->GetMax()"),
    "literal axis": ("literal", "shape_literal_axes", "axes.count(axis - rank) == 0", "true"),
    "least rank": ("literal", "shape_sizes", "found > rank", "found > rank + 1"),
    "unknown size": ("literal", "shape_sizes", "found == UNKNOWN_SIZE", "false"),
    "upper bound": ("bounded", "shape_dims", "Interval(0, bound.most)", "Interval(1, bound.most)"),
    "stretched update": ("update", "shape_update", "size != room", "size > room"),
    "clashing dims": ("views", "shape_bounds", "Stretched(own, other).IsEmpty()", "false"),
    "other parts": ("views", "bounds_of_concat", "!Overlap(result[i], dim)", "false"),
    "negative count": ("views", "bounds_of_copies", "count.most < 0", "count.most < 1"),
    "clashing indices": ("views", "bounds_of_indexing", "result.items[i].IsEmpty()", "false"),
    "maximum of nothing": ("views", "bounds_of_reductions", "CountOf(SizesAlong(x, axes)).Is(0)", "false"),
    "open dim": ("views", "bounds_of_reshapes", "dim.least >= 0", "dim.least > 0"),
    "last place": ("views", "bounds_of_slices", "index.least >= most", "index.least >= most - 1"),
    "swapped axes": ("views", "bounds_of_transposes", "!a.IsFixed() || !b.IsFixed()", "true"),
    "more than the row": ("anchors", "bounds_of_anchors", "kept.IsEmpty()", "false"),
}
F = "float32"
OWN_SPECS = {
    "literal": spec_text("y = sum(x, axis=[1, -3])", {"x": {"dtype": F, "shape": ["...", 3, "C", "C"]}}),
    "update": spec_text("m = m + g\nw = w - m", dict.fromkeys("wmg", F), dict.fromkeys("wm", F), op="Update"),
    "anchors": spec_text("y = topk(x, k).values", attrs={"k": "int"}, op="Anchors"),
    "views": spec_text(
        """
        p = concat([x, w], axis=0) + b
        q = max(swapaxes(u, 0, -1), axis=0)
        r = repeat(take_along_axis(v, ids, axis=-1)[k], n, axis=0)
        s = t.reshape(len(t), -1, 1)
        """,
        dict.fromkeys("xwbuvt", F) | {"ids": "int32"},
        dict.fromkeys("pqrs", F),
        attrs={"k": "int", "n": "int"},
        op="Views",
    ),
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Compiled once with every fault, of which the variable FAULT switches one on."""
    root = tmp_path_factory.mktemp("planted")
    samples = {sample for sample, *_ in FAULTS.values()} - OWN_SPECS.keys()
    ops = {sample: opgen.load_spec(SAMPLES / f"shape_{sample}.yaml") for sample in sorted(samples)}
    ops |= {sample: opgen.parse_spec(text) for sample, text in OWN_SPECS.items()}
    opgen.generate(list(ops.values()), root)
    switch = '#include <cstdlib>\n#define FAULT(name) (std::string(std::getenv("FAULT")) == name)\nnamespace op_utils'
    for header in ("op_utils", "axes", "size_bounds"):
        edit(root / f"op_host/lib/{header}.h", "namespace op_utils", switch)
    for name, (_, header, right, wrong) in FAULTS.items():
        tail = " &&" if right.endswith("&&") else ")" * (right.count(")") - right.count("("))
        choice = f'(FAULT("{name}") ? ({wrong.removesuffix(tail)}) : ({right.removesuffix(tail)})){tail}'
        edit(root / f"op_host/lib/{header}.h", right, choice)
    project, subjects = Project(root), {}
    for sample, op in ops.items():
        schedule = choose_schedule(op)
        subject = Subject(root, schedule, project, project.operator(op.name), False, Edits(anywhere=True), None)
        subjects[sample] = subject, list(shape_cases(schedule.plan, CHIPS["Ascend910B2"], FULL.shape_cases))
    return subjects


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_fails_the_shapes_stage(planted, monkeypatch, name):
    subject, cases = planted[FAULTS[name][0]]
    monkeypatch.setenv("FAULT", name)
    batches = (cases[start : start + 250] for start in range(0, len(cases), 250))
    found = next((batch for batch in batches if check_inference(subject, batch).failed), None)
    assert found is not None
    monkeypatch.setenv("FAULT", "")
    assert not check_inference(subject, found).failed


def test_the_printed_command_repeats_a_failure(planted, monkeypatch, cli):
    subject, cases = planted["reduce"]
    monkeypatch.setenv("FAULT", "first axis")
    failure = check_inference(subject, cases).failures[0]
    result = cli(*shlex.split(failure.command)[1:])
    assert (result.exit_code, "--value" in failure.command, failure.message in result.stdout) == (1, True, True)


def test_every_helper_has_a_planted_fault():
    library = ROOT / "templates/lib/op_host"
    helpers = {"axes.h.j2", *(path.name for pattern in ("shape_*", "bounds_of_*") for path in library.glob(pattern))}
    assert helpers == {f"{header}.h.j2" for _, header, _, _ in FAULTS.values()}


def sample(name, folder):
    return opgen.generate(SAMPLES / f"shape_{name}.yaml", folder).directory


def test_a_project_gets_only_the_helpers_in_use(tmp_path):
    helpers = {path.stem for path in (sample("transpose", tmp_path) / "op_host/lib").glob("shape_*")}
    assert helpers == {"shape_arguments", "shape_range", "shape_transpose", "shape_unknown"}


@pytest.mark.parametrize(
    ("compute", "shapes", "helpers"),
    [
        ("y = x - max(x, axis=-1, keepdims=True)", {"x": None}, "same_range"),
        ("y = x + b", {"x": ["...", "C"], "b": ["C"]}, "sizes same_range"),
        ("y = x + b", {"x": ["N", 1], "b": ["N", 8]}, "sizes same_range"),
        ("y = x + b", {"x": None, "b": "same(x)"}, "check same_range"),
        ("y = sum(x * b, axis=-1)", {"x": ["...", "C"], "b": ["C"]}, "sizes literal_axes same_range"),
        ("y = x + b", {"x": ["...", 4], "b": ["C"]}, "broadcast broadcast_range check range"),
    ],
)
def test_a_formula_gets_no_helper_for_what_its_spec_rules_out(tmp_path, compute, shapes, helpers):
    inputs = {name: {"dtype": "float32", **({"shape": shape} if shape else {})} for name, shape in shapes.items()}
    found = {path.stem for path in (make_project(tmp_path, compute, inputs) / "op_host/lib").glob("shape_*")}
    assert found == {f"shape_{name}" for name in ("unknown", *helpers.split())}


@pytest.mark.parametrize("compiled", [False, True])
def test_infer(cli, compiled):
    def infer(name, line):
        source = sample(name, Path(name)) if compiled else SAMPLES / f"shape_{name}.yaml"
        result = cli("infer", source, *line.split())
        return result.stdout.strip() if result.exit_code == 0 else (result.exit_code, result.stderr.splitlines()[-1])

    assert infer("reduce", "--shape x=2,3,4 --value axes=0,-1 --attr dst_type=0") == "y: float32 [3]"
    assert infer("reduce", "--shape x=2,3,4 --shape axes=2") == "y: float16 [-2]"
    assert infer("reduce", "--shape x=2,1..8,3.. --value axes=0") == "y: float16 [-1, -1] within [1..8, 3..]"
    assert infer("reduce", "--shape x=2 --value axes=0 --attr dst_type=3") == (
        1,
        "refused: [ReduceSkeleton] dst_type must be one of: 1, 0",
    )
    assert infer("concat", "--shape x=1..4,3 --shape x=2,-1") == "y: float16 [-1, 3] within [3..6, 3]"
    assert infer("concat", "--shape x=1,2..3 --shape x=1,4..5")[0] == 1
    assert json.loads(infer("bounded", "--shape x=2,3 --ranges --json"))["outputs"]["indices"] == {
        "shape": [-1, 2],
        "dtype": "int64",
        "range": {"min": [0, 2], "max": [6, 2]},
    }
    for line, words in (
        ("--shape x=2 --value x=1", "no constant input 'x'"),
        ("--shape x=2 --value axes=a", "whole number"),
        ("--shape x=2 --shape axes=3 --value axes=0", "does not hold the value"),
        ("--shape x=5..2 --value axes=0", "cannot have the range"),
        ("--shape x=2 --shape x=3 --value axes=0", "given twice"),
        ("--shape x=2 --value axes=0 --soc ascend310b", "not configured for ascend310b"),
    ):
        status, message = infer("reduce", line)
        assert (status, words in message) == (2, True), message


def test_the_logging_switch(tmp_path):
    def printed():
        project = Project(tmp_path)
        op = project.operator()
        call = project.infer(op, project.chip(op), {"x": (2, 3)}, {}, {"perm": [1, 0]}).call
        return [reply.output for reply in project.host.infer_shapes([call, call._replace(attrs=((0,),))])]

    sample("transpose", tmp_path)
    assert printed()[0] == ""
    edit(tmp_path / "op_host/lib/op_log.h", "define OP_LOG_INFERENCE 0", "define OP_LOG_INFERENCE 1")
    accepted, refused = printed()
    assert accepted == "[TransposeSkeleton] shapes [2, 3] give [3, 2]\n"
    assert refused.endswith("[TransposeSkeleton] shapes [2, 3] are refused\n")


def test_a_custom_rule_is_the_projects_own(tmp_path):
    host = sample("custom", tmp_path) / "op_host/custom_skeleton.cpp"
    assert "TODO: the shape of y" in host.read_text()
    edit(host, "*y = *x;", "*y = gert::Shape({3, static_cast<int64_t>(x->GetDimNum())});")
    assert_verified(tmp_path, soc="Ascend910B2")
    result = opgen.run(tmp_path, {"x": np.ones((2, 2), np.float32), "weight": np.ones(7, np.float32)}, strict=True)
    assert {name: array.tolist() for name, array in result.outputs.items()} == {"y": [[0, 0]] * 3, "saved": [0] * 7}


def test_a_formula_whose_dtype_an_attribute_chooses(tmp_path):
    attrs = {"to": {"type": "str", "default": "half", "choices": ["half", "int32"]}}
    make_project(tmp_path, "y = x * 2", outputs={"y": "attr(to)"}, attrs=attrs)
    assert_formatted(tmp_path)
    assert_verified(tmp_path, soc="Ascend910B2", effort="quick")
    result = opgen.run(tmp_path, {"x": np.float32([1.8])}, attrs={"to": "int32"})
    np.testing.assert_array_equal(result.outputs["y"], np.int32([3]), strict=True)


JOIN = """
    ListTensorDesc list(x);
    GlobalTensor<DTYPE_Y> out;
    out.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_Y*>(y));
    for (uint32_t i = 0, at = 0; i < list.GetSize() + (tilingData.axis == -2); ++i) {
        uint64_t dims[25];
        TensorDesc<DTYPE_X> member;
        member.SetShapeAddr(dims);
        list.GetDesc(member, i);
        for (uint64_t k = 0; k < member.GetDataObj().GetSize() + (tilingData.axis == 1); ++k) {
            out.SetValue(at++, member.GetDataObj().GetValue(k));
        }
    }"""


def test_the_model_runs_tensor_lists(tmp_path, cli):
    edit(sample("concat", tmp_path) / "op_kernel/concat_skeleton.cpp", "kernel.Process();", JOIN)
    parts = [np.int32([[1, 2]]), np.zeros((0, 2), np.int32), np.int32([[3, 4], [5, 6]])]
    for index, part in enumerate(parts):
        np.save(f"{index}.npy", part)
    assert cli("run", tmp_path, *(f"--input=x={index}.npy" for index in range(3)), "--out", "o").exit_code == 0
    np.testing.assert_array_equal(np.load("o/y.npy"), np.concatenate(parts), strict=True)
    for x, axis, words in (([parts[0]] * 2, 1, r"of x\[0\], which has 8"), (parts, -2, "member 3 of x, which has 3")):
        with pytest.raises(opgen.FaultError, match=words):
            opgen.run(tmp_path, {"x": x}, attrs={"axis": axis})
    with pytest.raises(opgen.InputError, match="differ in dtype"):
        opgen.run(tmp_path, {"x": [parts[0], np.float16([[1, 2]])]})
    case = {"shapes": {"x": [[2, 3], [1, 3]]}, "dtypes": {"x": "int32"}, "soc": "Ascend910B2", "reference": "ref.py"}
    for order, passes in (("x", True), ("x[::-1]", False)):
        Path("ref.py").write_text(f"import numpy as np\ndef reference(x):\n    return np.concatenate({order})")
        assert opgen.verify_project(tmp_path, **case).passed == passes


FIND = """
    GlobalTensor<float> in;
    in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    GlobalTensor<int64_t> out, words;
    out.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(indices));
    words.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(outputShapes));
    int64_t found = 0;
    for (uint64_t i = 0; i < tilingData.xLength; ++i) {
        if (in.GetValue(i) != 0.0f) {
            out.SetValue(found++, i);
        }
    }
    const float mistake = in.GetValue(0);
    words.SetValue(0, mistake == -1.0f ? 9 : 2);
    words.SetValue(1, found + (mistake == -2.0f));
    if (mistake != -3.0f) {
        words.SetValue(2, 1);
    }
    return;"""


def test_the_model_runs_outputs_whose_shape_the_kernel_decides(tmp_path):
    edit(sample("bounded", tmp_path) / "op_kernel/non_zero_skeleton.cpp", "kernel.Process();", FIND)
    for x in (np.float32([0, 5, 0, 7]), np.float32([0, 0])):
        np.testing.assert_array_equal(opgen.run(tmp_path, {"x": x}, strict=True).outputs["indices"], np.argwhere(x))
    for x, words in (
        ([-1], "more than 8 dims"),
        ([-2], "a shape of 2 elements, and it has room for 1"),
        ([-2, 0], "element 1 of the 2 in output indices is never written"),
        ([-3], "word 2 of the shape of output indices is never written"),
    ):
        with pytest.raises(opgen.FaultError, match=words):
            opgen.run(tmp_path, {"x": np.float32(x)})
    (tmp_path / "ref.py").write_text("import numpy as np\ndef reference(x):\n    return np.argwhere(x)")
    assert_verified(tmp_path, reference=tmp_path / "ref.py", shapes={"x": [40]}, soc="Ascend910B2")
    (tmp_path / "ref.py").write_text("import numpy as np\ndef reference(x):\n    return np.argwhere(x > 0)")
    assert not opgen.verify_project(tmp_path, reference=tmp_path / "ref.py", shapes={"x": [40]}).passed


def test_overrides_that_predate_a_rule_are_named(tmp_path):
    team = tmp_path / "team"
    (team / "op_kernel").mkdir(parents=True)
    (team / "op_kernel/op.cpp.j2").write_text("// The kernel of {{ op.name }}, for tensors of one length.\n")
    opgen.generate(SAMPLES / "shape_broadcast.yaml", tmp_path / "a", templates=team)
    assert "does not broadcast" in (tmp_path / "a/op_host/broadcast_skeleton.cpp").read_text()
    with pytest.raises(opgen.InputError, match=r"opgen template op_kernel/op\.cpp\.j2"):
        opgen.generate(SAMPLES / "shape_slice.yaml", tmp_path / "b", templates=team)
