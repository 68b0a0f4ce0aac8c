"""Optional tensors, lists, outputs in place, every dtype and format, and awkward names."""

import numpy as np
import pytest
from support import assert_formatted, assert_verified, edit, make_project, spec_text

import opgen
from opgen.schedules.registry import choose_schedule

HALF = "float16"
KINDS = {
    "inputs": {
        "x": {"dtype": HALF, "shape": ["N", "C"], "format": "NC", "unknown_format": "ND"},
        "class": {"dtype": "float32", "optional": True, "shape": ["C"]},
        "state": "int32",
    },
    "outputs": {
        "mean": {"dtype": "float32", "optional": True, "shape": ["N"]},
        "parts": {"dtype": HALF, "list": True},
        "state": "int32",
    },
}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("kinds"), None, **KINDS)


def test_a_skeleton_with_every_kind_of_tensor_verifies(kinds):
    assert_verified(kinds, soc="ascend910b")
    assert_formatted(kinds)


def test_a_spec_and_its_project_count_outputs_alike(kinds):
    spec = opgen.parse_spec(spec_text(None, **KINDS))
    expected = {"parts[0]": ((2, 3), HALF), "parts[1]": ((2, 3), HALF), "state": ((5,), "int32")}
    for source in (spec, kinds):
        assert opgen.infer(source, {"x": [2, 3], "state": [5]}, counts={"mean": 0, "parts": 2}) == expected
        with pytest.raises(opgen.RefusalError, match="dim 0 is 4 but must be 3"):
            opgen.infer(source, {"x": [2, 3], "class": [4], "state": [5]})
        with pytest.raises(opgen.InputError, match="the count of 'mean' is from 0 to 1"):
            opgen.infer(source, {"x": [2, 3], "state": [5]}, counts={"mean": 2})


def test_run_writes_each_member_and_keeps_what_is_in_place(kinds, tmp_path):
    inputs = {"x": np.ones((2, 3), HALF), "state": np.arange(5, dtype="int32")}
    result = opgen.run(kinds, inputs, counts={"parts": 2}, out=tmp_path)
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["mean", "parts[0]", "parts[1]", "state"]
    assert result.outputs["state"].tolist() == [0, 1, 2, 3, 4]
    assert result.outputs["parts[1]"].tolist() == [[0, 0, 0], [0, 0, 0]]


def test_verify_finds_a_changed_declaration(tmp_path):
    host = make_project(tmp_path, None, **KINDS) / "op_host/sample.cpp"
    edit(host, ".ParamType(OPTIONAL)", ".ParamType(REQUIRED)")
    edit(host, "UnknownShapeFormat({ge::FORMAT_ND})", "UnknownShapeFormat({ge::FORMAT_NC})")
    report = str(opgen.verify_project(tmp_path))
    assert "does not call ParamType(OPTIONAL) for class" in report
    assert "in the spec's formats" in report


def test_a_formula_updates_its_input_in_place(tmp_path):
    tensors = {"x": "float32", "g": "float32"}, {"x": "float32", "twice": "float32"}
    make_project(tmp_path, "x = x - g\ntwice = x + x", *tensors)
    assert_verified(tmp_path, soc="ascend910b", shapes={"x": [40_001], "g": [40_001]})
    result = opgen.run(tmp_path, {"x": np.float32([5, 7]), "g": np.float32([1, 2])})
    assert {name: array.tolist() for name, array in result.outputs.items()} == {"x": [4, 5], "twice": [8, 10]}


def test_operators_without_inputs_or_outputs_and_with_opaque_dtypes(tmp_path):
    specs = [
        "op: Sink\ninputs: {x: [complex64, int4]}",
        "op: Source\noutputs: {y: {dtype: qint8, shape: [n]}}\nattrs: {n: int}",
    ]
    opgen.generate([opgen.parse_spec(text) for text in specs], tmp_path)
    assert_verified(tmp_path, op="Sink", soc="ascend910b", shapes={"x": [700]})
    assert_verified(tmp_path, op="Source", soc="ascend910b", attrs={"n": 700})
    assert_formatted(tmp_path)
    assert opgen.infer(tmp_path, {}, op="Source", attrs={"n": 4}) == {"y": ((4,), "qint8")}
    with pytest.raises(opgen.RefusalError, match="no C\\+\\+ type holds one element"):
        opgen.run(tmp_path, {"x": np.zeros(4, "uint8")}, op="Sink", dtypes={"x": "int4"})


def test_a_collection_stands_for_its_members():
    op = opgen.parse_spec("op: A\ntypes: {all: IndexNumberType}\ninputs: {x: all}\noutputs: {y: quantizedtype}")
    assert [str(dtype) for dtype in op.rows[1].dtypes] == ["int64", "qint8"]
    assert len(op.rows) == 2 * 5


@pytest.mark.parametrize(
    ("tensors", "why"),
    [
        ("inputs: {x: half}\noutputs: {new: half, lambda: half}", ""),
        ("inputs: {static_cast: half, new: {dtype: half, optional: true}}", ""),
        ("inputs: {new: half}", "aclnn would name a parameter 'new', which is a C++ keyword"),
        ("inputs: {out: half}\noutputs: {y: half}", "aclnn would name two parameters 'out'"),
    ],
)
def test_a_name_that_aclnn_cannot_take_leaves_an_operator_for_graphs(tensors, why):
    op = opgen.parse_spec(f"op: A\n{tensors}")
    assert op.graph_only == why
    assert any("graphs only" in note for note in choose_schedule(op).plan.notes) == bool(why)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the spec has no inputs or outputs"),
        ("inputs: {x: half}\ncompute: y = x", "a formula needs an output"),
        ("inputs: {x: half}\noutputs: {x: float}", "must have its dtype and format"),
        ("inputs: {x: half}\noutputs: {x: {dtype: half, shape: [3]}}", "it has that input's shape"),
        ("inputs: {x: half, x_ref: half}\noutputs: {x: half}", "calls an output in place 'x_ref'"),
        ("inputs: {x: {dtype: half, list: true, optional: true}}", "only one of the two"),
        ("inputs: {x: {dtype: half, optional: true}}\noutputs: {y: half}\ncompute: y = x", "'x' is optional"),
        ("inputs: {x: half}\noutputs: {y: {dtype: half, list: true}}\ncompute: y = x", "no list to go through"),
        ("inputs: {b: {dtype: half, optional: true, shape: [C]}}\noutputs: {y: {dtype: half, shape: [C]}}", "'b' is"),
        ("inputs: {x: qint8}\noutputs: {y: half}\ncompute: y = x", "cannot compute with qint8"),
        ("inputs: {x: half}\noutputs: {y: half}\ncompute: y = cast(x, qint8)", "qint8"),
        ("inputs: {x: half}\nattrs: {lambda: float}", "makes it a Python variable"),
        ("inputs: {x: half}\ncallers: [onx]", "Did you mean 'onnx'?"),
        ("inputs: {new: half}\ncallers: aclnn", "cannot have the caller aclnn"),
    ],
)
def test_what_cannot_be_is_refused_by_name(text, message):
    with pytest.raises(opgen.InputError) as caught:
        choose_schedule(opgen.parse_spec(f"op: A\n{text}", "a.yaml"))
    assert message in str(caught.value)
    assert str(caught.value).startswith("a.yaml:")
