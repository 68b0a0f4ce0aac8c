"""Plugins, aclnn examples and PyTorch bindings. What needs the vendor's headers runs only with ASCEND_HOME_PATH."""

import json
import os
import runpy
import subprocess
import sys

import numpy as np
import pytest
from support import edit, spec_text

import opgen
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.formula.operations import FUNCTIONS, OPERATIONS
from opgen.model.compiler import find_compiler

EVERY = ["tensorflow", "onnx", "aclnn", "pytorch"]
NASTY = "a\"b\\\n'; $(x) é 😀"
SPECS = {
    "mixed": spec_text(
        "np = x - mean(x, axis=axes, keepdims=True)\ny = np * scale + given if mode != 'off' else np\nflag = x > 0",
        {"x": "T", "given": "T"},
        {"y": "T", "flag": "bool"},
        op="Mixed",
        types={"T": ["bfloat16", "int32"]},
        attrs={"scale": "float", "axes": "list_int", "mode": {"type": "str", "default": NASTY}},
        callers=EVERY,
    ),
    "kinds": spec_text(
        None,
        {"x": {"dtype": "float16", "list": True}, "state": "int8", "bias": {"dtype": "float32", "optional": True}},
        {"y": {"dtype": "float16", "shape": "concat(x, axis=0)"}, "state": "int8"},
        op="Kinds",
        attrs={"flags": "list_bool", "weights": {"type": "list_float", "default": [0.5]}, "n": "int", "on": "bool"},
        callers=EVERY,
    ),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return opgen.generate(map(opgen.parse_spec, SPECS.values()), tmp_path_factory.mktemp("callers")).directory


@pytest.fixture
def load(monkeypatch):
    """Gives the globals of an operator's cases."""

    def loader(root, name):
        monkeypatch.syspath_prepend(root / "examples")
        monkeypatch.delitem(sys.modules, "harness", raising=False)
        return runpy.run_path(str(root / f"examples/{name}_cases.py"))

    return loader


def test_the_expected_values_are_those_of_the_kernel(project, load):
    script = load(project, "mixed")
    harness = script["harness"]
    assert [case.inputs["x"].dtype for case in script["CASES"]] == ["bfloat16", "bfloat16", "int32", "int32"]
    for case in script["CASES"]:
        inputs = harness.make_inputs(case, script["DATA_RANGE"])
        dtypes = {name: tensor.dtype for name, tensor in case.inputs.items()}
        outputs = opgen.run(project, inputs, op="Mixed", dtypes=dtypes, attrs=case.values).outputs
        assert case.values["mode"] == NASTY
        assert harness.compare(case, inputs, outputs, script["reference"]) == []
        outputs["y"] = outputs["y"].copy()
        outputs["y"][-1, -1] += 2
        (problem,) = harness.compare(case, inputs, outputs, script["reference"])
        assert "1 of" in problem


LIST = {"dtype": "float32", "list": True}
BOTH = {"callers": ["aclnn", "pytorch"]}
ON_LISTS = spec_text(
    "y = x - rate * g\nat = argmax(x * g)",
    {"rate": {"dtype": "float32", "shape": []}, "x": LIST, "g": LIST},
    {"y": LIST, "at": {"dtype": "int64", "list": True}},
    **BOTH,
)


def test_the_example_for_lists_agrees_with_the_kernel_member_by_member(tmp_path, load):
    script = load(opgen.generate(opgen.parse_spec(ON_LISTS), tmp_path).directory, "sample")
    harness = script["harness"]
    assert len(script["CASES"]) == 2
    for case in script["CASES"]:
        assert len({tensor.shape for tensor in case.inputs["x"]}) == 3
        inputs = harness.make_inputs(case, script["DATA_RANGE"])
        harness.write_case(case, inputs, tmp_path)
        for name, array in opgen.run(tmp_path, inputs).outputs.items():  # as the aclnn program would leave them
            array.tofile(tmp_path / f"{name.replace('[', '.').rstrip(']')}.bin")
        outputs = harness.read_outputs(case, tmp_path)
        assert harness.compare(case, inputs, outputs, script["reference"]) == []
        outputs["at"][2] = outputs["at"][2] + 1
        (problem,) = harness.compare(case, inputs, outputs, script["reference"])
        assert problem.startswith("at[2] is ")


def shaped(*dims):
    return {"dtype": "float32", "shape": list(dims)}


LONGS = {"x": "int64", "b": "int64", "n": "int32", "f": "float32"}


@pytest.mark.parametrize(
    ("formula", "inputs", "wide"),
    [
        ("p, _, np = chunk(b, 3, dim=k)\ny = split(x, 2)[1] * p + np + n", LONGS, True),
        ("y = 9 * split(x, 5, axis=2)[4]", {"x": "float32"}, False),
        (
            "p, q = split(x, 2, -1)\ny = 9 * p * w + b",
            {"x": shaped("N", "2 * C"), "w": shaped("C"), "b": "float32"},
            False,
        ),
        ("y = 9 * split(x, 7, 1)[0] + b", {"x": shaped("N", "C", 4), "b": "float32"}, False),
        ("y = round(x * b) + floor(x) ** 3 + sign(b) * 9007199254740993 + max(x) * n", LONGS, True),
        ("y = maximum(cast(f * 1e19, int64), x)", LONGS, True),
        ("y = sum(x, axis=k) + argmin(b, axis=k)", LONGS, True),
        ("y = 9 * sin(x)", LONGS, False),
        ("y = cast(x, int32) * n + b", LONGS, False),
    ],
)
def test_the_script_splits_and_keeps_int64_exact(formula, inputs, wide, tmp_path, load):
    op = opgen.parse_spec(spec_text(formula, inputs, {"y": "int64"}, attrs={"k": "int"}, **BOTH))
    script = load(opgen.generate(op, tmp_path).directory, "sample")
    harness, (case, _) = script["harness"], script["CASES"]
    assert script.get("WIDE_INT64", False) == wide
    given = harness.make_inputs(case, script["DATA_RANGE"], wide)
    assert (np.abs(given["x"]).max() > 2**53) == wide
    expected = Evaluator(op.formula, op.dtypes(op.rows[0]), case.values).outputs(given)["y"]
    assert expected.shape == case.outputs["y"].shape
    (actual,) = harness.expected_outputs(case, given, script["reference"])["y"]
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert f"{expected.size} of" in harness.compare(case, given, {"y": expected ^ 1}, script["reference"])[0]


@pytest.mark.parametrize(
    ("template", "condition"), [("examples/cases.py", "op.is_foreach"), ("pytorch/binding.cpp", "binding.lists")]
)
def test_an_override_that_knows_no_lists_is_refused(tmp_path, template, condition):
    edit(opgen.copy_template(template, tmp_path / "team"), f"if {condition}", "if false")
    with pytest.raises(opgen.InputError, match=f"opgen template {template}"):
        opgen.generate(opgen.parse_spec(ON_LISTS), tmp_path / "p", templates=tmp_path / "team")


def call(name):
    arity = {"clip": 3}.get(name) or OPERATIONS[name].arity
    special = {"cast": "cast(x / 3, T)", "where": "where(x > k, x, b)", "gcd": "gcd(cast(x * 9, int32), k)"}
    return special.get(name) or f"{name}({', '.join('xbk'[:arity])})"


FORMULAS = [
    *(call(name) for name in FUNCTIONS),
    "-x ** 2 - (b - x) / (k - 3) + (-2) ** k",
    "(0 < x < 1) | ~(b == x) & (k > 1)",
    "x * ((k > 1) + (k > 2)) + (x > 0) * (b > 0) + exp(x > 0) + floor(k / 2) * pi",
    "sum(x * b) + max(x) - min(b)",
    "argmax(x * b) - argmin(b)",
    "cast(x * 100, int8) * 3",
    "(cast(x * 900, int16) << 6 >> k) + prod(b / 2, axis=-1, keepdims=True)",
    "x // (b + 3) + x % k + 2 ** -k + (x >= 0.1) + ((x > 0) ^ (b > 0))",
    "(cast(x * 60, int8) << 4 >> k) + (~cast(b * 9, int32) & 6 | k ^ 1)",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_script_computes_each_operation_as_the_evaluator_does(formula, tmp_path, load):
    attrs = {"k": {"type": "int", "default": 3}}
    keys = {"types": {"T": ["float16", "int32"]}, "attrs": attrs, "callers": ["aclnn"]}
    op = opgen.parse_spec(spec_text(f"y = {formula}", {"x": "T", "b": "T"}, {"y": "float32"}, **keys))
    script = load(opgen.generate(op, tmp_path).directory, "sample")
    harness = script["harness"]
    for case, row in zip(script["CASES"][::2], op.rows, strict=True):
        inputs = harness.make_inputs(case, (-2.0, 2.0))
        expected = Evaluator(op.formula, op.dtypes(row), case.values).outputs(inputs)
        (actual,) = harness.expected_outputs(case, inputs, script["reference"])["y"]
        np.testing.assert_allclose(actual, expected["y"], rtol=1e-6)


def test_the_script_stands_alone_and_tells_a_failure_from_an_unchecked_launch(project):
    def run(name, program):
        blocked = (
            "import runpy, sys; sys.modules['opgen'] = None; runpy.run_module(sys.argv.pop(1), run_name='__main__')"
        )
        command = [sys.executable, "-B", "-c", blocked, f"{name}_cases", program, "0"]
        result = subprocess.run(command, cwd=project / "examples", capture_output=True, text=True)
        return result.returncode, result.stdout

    for name, program, status, text in (
        ("mixed", "true", 1, "Mixed: 4 FAILED"),  # a program that computes nothing
        ("kinds", "true", 0, "Kinds: 2 unchecked"),
        ("kinds", "false", 1, "stopped with status 1"),
    ):
        found = run(name, program)
        assert (found[0], text in found[1]) == (status, True), found


OPERATOR_H = """
#include <iostream>
#include <string>
#include <vector>
namespace ge {
constexpr int GRAPH_SUCCESS = 0;
struct AscendString {
    AscendString(const char* text = "") : text(text) {}
    const char* GetString() const { return text.c_str(); }
    std::string text;
};
struct Operator {
    int GetAttr(const char*, AscendString& value) const { value = json; return GRAPH_SUCCESS; }
    void SetAttr(const char*, AscendString value) { std::cout << value.text << '|'; }
    template <typename T> void SetAttr(const char*, T value) { std::cout << value << '|'; }
    template <typename T> void SetAttr(const char* name, std::vector<T> all) { for (T each : all) SetAttr(name, each); }
    const char* json;
};
}
"""
ONNX_MAIN = """
#include "onnx_attributes.h"
int main(int, char** argv) {
    ge::Operator node{argv[1]};
    const OnnxAttributes given(node);
    given.Copy<float>("alpha", node);
    given.Copy<std::vector<int64_t>>("axes", node);
    given.Copy<ge::AscendString>("name", node);
    given.Copy<bool>("on", node);
    return given.Copy<int64_t>("inner", node);
}
"""


def test_the_onnx_plugin_reads_a_nodes_attributes(project, tmp_path):
    (tmp_path / "graph").mkdir()
    (tmp_path / "graph/operator.h").write_text(OPERATOR_H)
    (tmp_path / "main.cpp").write_text(ONNX_MAIN)
    flags = ["-std=c++11", "-I.", f"-I{project}/framework/onnx_plugin", "main.cpp", "-o", "main"]
    assert find_compiler().run(flags, tmp_path).returncode == 0
    attributes = [
        {"f": "-2.5e-1", "name": "alpha", "type": 1},
        {"name": "value", "t": {"name": "inner", "i": 5}, "type": 4},
        {"ints": [0, -(2**40)], "name": "axes", "type": 7},
        {"name": "name", "s": NASTY + "}\x01", "type": 3},
        {"i": 1, "name": "on", "type": 2},
    ]
    node = json.dumps({"attribute": attributes}, indent=2, ensure_ascii=False)
    assert subprocess.check_output([tmp_path / "main", node]).decode() == f"-0.25|0|{-(2**40)}|{NASTY}}}\x01|1|"


def test_arguments_come_in_aclnns_order(project):
    example = " ".join((project / "examples/kinds_aclnn.cpp").read_text().split())
    assert (
        'data.TensorList("x"), data.Tensor("state"), data.Tensor("bias"), data.BoolArray("flags"), '
        'data.FloatArray("weights"), data.Int("n"), data.Bool("on"), data.Tensor("y"), &workspaceSize'
    ) in example


def test_edits_follow_a_rename_and_callers_come_and_go(tmp_path):
    opgen.generate(opgen.parse_spec(spec_text(None, callers=["tensorflow", "aclnn"])), tmp_path)
    assert "add_subdirectory(framework/tf_plugin)" in (tmp_path / "CMakeLists.txt").read_text()
    assert os.access(tmp_path / "examples/run.sh", os.X_OK)
    edit(tmp_path / "framework/tf_plugin/tensorflow_sample_plugin.cc", "namespace domi {", "// mine\nnamespace domi {")
    renamed = spec_text(None, op="Other", renamed_from="Sample", callers=["tensorflow"])
    assert opgen.generate(opgen.parse_spec(renamed), tmp_path).conflicts == ()
    assert "// mine" in (tmp_path / "framework/tf_plugin/tensorflow_other_plugin.cc").read_text()
    assert not list(tmp_path.glob("examples/*"))


def test_what_cannot_be_written_is_said(tmp_path):
    op = opgen.parse_spec(spec_text(None, callers=["aclnn", "tensorflow"]))
    for_graphs = opgen.parse_spec(spec_text(None, op="Padded", attrs={"pads": "list_list_int"}))
    (warning,) = opgen.generate([op, for_graphs], tmp_path / "p").warnings
    assert "gets no aclnn caller" in warning and not (tmp_path / "p/examples").exists()
    (tmp_path / "team").mkdir()
    (tmp_path / "team/CMakeLists.txt.j2").write_text("add_subdirectory(op_host)\n")
    with pytest.raises(opgen.InputError, match="do not build the plugin"):
        opgen.generate(op, tmp_path / "q", templates=tmp_path / "team")


@pytest.mark.skipif(not os.environ.get("ASCEND_HOME_PATH"), reason="it needs a toolkit's headers")
def test_check_covers_the_callers(tmp_path):
    opgen.generate(opgen.parse_spec(SPECS["kinds"]), tmp_path)
    edit(tmp_path / "examples/kinds_aclnn.cpp", 'data.Int("n"), ', "")
    failed = {label: bool(error) for label, error in opgen.check(tmp_path).results}
    assert [label for label in failed if failed[label]] == ["examples/kinds_aclnn.cpp"]
    assert "framework/onnx_plugin/kinds_plugin.cc" in failed
