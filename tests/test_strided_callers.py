"""The aclnn example, the PyTorch binding and the other companions of a formula with views."""

import runpy
import sys

import numpy as np
import pytest
from support import edit, spec_text

import opgen
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.inference.formula_shapes import FormulaCall
from opgen.spec.changes import compare_specs

OPTIONAL = {"dtype": "float32", "optional": True}
CALLERS = ["aclnn", "pytorch", "onnx", "tensorflow"]


def shaped(*dims, dtype="float32", **more):
    return {"dtype": dtype, "shape": list(dims), **more}


def operator(formula, inputs=None, outputs=None, **keys):
    return opgen.parse_spec(spec_text(formula, inputs, outputs, callers=CALLERS, **keys))


@pytest.fixture
def script_of(tmp_path, monkeypatch):
    def load(op):
        assert not [warning for warning in opgen.generate(op, tmp_path).warnings if "cases" in warning]
        monkeypatch.syspath_prepend(tmp_path / "examples")
        for module in ("harness", "views"):
            monkeypatch.delitem(sys.modules, module, raising=False)
        return runpy.run_path(str(tmp_path / "examples/sample_cases.py"))

    return load


NORM = (
    "x = x + r\nrstd = rsqrt(mean(x * x, axis=-1, keepdims=True) + 1e-6)\ny = x * rstd + b if b is not None else x * rstd",
    {"x": shaped("...", "C"), "r": shaped("...", "C"), "b": shaped("C", optional=True)},
    {"x": "float32", "y": "float32", "rstd": OPTIONAL},
)
TWO = {"x": "float32", "t": "int64"}
FORMULAS = [
    NORM,
    ("a, b = split(x, 2, axis=-1)\nc = w[t][:, None]\ny = concat([a * c - b, b * c + a], axis=-1)", {**TWO, "w": "float32"}),
    ("g = x.reshape(N, k, -1)\ny = (g - np.var(g, -1, keepdims=True, ddof=1)).reshape(x.shape)", {"x": shaped("N", "C", "L")}),
    ("y = logsumexp(x, axis=-1) - take_along_axis(x, t[:, None], axis=-1)[:, 0]", TWO),
    ("y = gather(x, t, axis=k) * x.size", TWO),
    ("y = slice(x, t, [-1], dims)", TWO),
    ("y = np.transpose(x, dims)", None),
    ("y = np.flip(np.moveaxis(np.swapaxes(x, 0, k), -1, 0), dims)", None),
    ("y = np.tile(np.repeat(np.flip(x), 2, axis=k), (2, 1))[1:, ::-2]", None),
    ("y = np.squeeze(tril(x)[None], 0) + arange(x.shape[-1] // 2 * 2 + x.shape[-1] % 2) + zeros_like(x)", None),
    ("y = exp(b.T) * exp(b.T) + x if b is not None and b.shape[0] > 1 else x.T", {"x": "float32", "b": OPTIONAL}),
    ("v, at = cummin(x, axis=k)\ny = cumsum(v, axis=0) + at", None),
    ("v, at = topk(x, 2, axis=k, largest=False)\ny = v * at", None),
    ("y = scatter(x, t, x * 2, axis=k) + x.scatter_reduce(0, t, x, 'amax')", {"x": shaped("A", "B"), "t": shaped("A", "B", dtype="int64")}),
    ("y = segment_sum(x, t, 3)", {"x": shaped("A", "B"), "t": shaped("A", dtype="int64")}),
    ("y = relu(x @ w.T + (1 if x.dtype == float32 else 2))", {"x": shaped("...", "K"), "w": shaped("N", "K")}),
]  # fmt: skip


@pytest.mark.parametrize("spec", FORMULAS, ids=lambda spec: spec[0][-40:])
def test_the_scripts_reference_is_the_formula(spec, script_of):
    op = operator(*spec, attrs={"k": "int", "dims": "list_int"})
    script = script_of(op)
    harness, optional = script["harness"], [tensor.name for tensor in op.tensors if tensor.optional]
    assert len(script["CASES"]) == 2 + bool(optional)
    assert not {*script["CASES"][-1].inputs, *script["CASES"][-1].outputs}.intersection(optional)
    for case in script["CASES"]:
        inputs = harness.make_inputs(case, script["DATA_RANGE"])
        constants = {name: case.values[name] for name in op.constants}
        given = inputs | {name: np.array(value, np.int64) for name, value in constants.items()}
        call = FormulaCall(op, {name: array.shape for name, array in given.items()}, case.values, constants)
        expected = Evaluator(op.formula, op.dtypes(op.rows[0]), call.attrs).outputs(given)
        found = harness.expected_outputs(case, inputs, script["reference"])
        for tensor in (tensor for tensor in op.outputs if tensor.declared in case.outputs):
            assert expected[tensor.name].size
            np.testing.assert_allclose(found[tensor.declared][0], expected[tensor.name], 1e-6, 1e-6, strict=True)


@pytest.mark.slow
def test_the_example_agrees_with_the_kernel_in_place_and_without_optional_tensors(script_of, tmp_path):
    script = script_of(operator(*NORM))
    harness = script["harness"]
    for case in script["CASES"]:
        inputs = harness.make_inputs(case, script["DATA_RANGE"])
        outputs = opgen.run(tmp_path, inputs, counts={"rstd": int("rstd" in case.outputs)}).outputs
        assert harness.compare(case, inputs, outputs, script["reference"]) == []
        assert harness.compare(case, inputs, outputs | {"x": inputs["x"]}, script["reference"])


def test_only_a_project_that_needs_them_gets_the_helpers_for_views(tmp_path):
    opgen.generate(operator("y = x * 2"), tmp_path)
    assert not (tmp_path / "examples/views.py").exists()


@pytest.mark.parametrize(
    ("template", "condition"),
    [
        ("host/infer", "formula_shapes"),
        ("host/tiling_func", "formula_shapes"),
        ("examples/cases.py", "op.is_strided"),
    ],
)
def test_an_override_that_knows_no_views_is_refused(tmp_path, template, condition):
    edit(opgen.copy_template(template, tmp_path / "team"), f"if {condition}", f"if false and {condition}")
    with pytest.raises(opgen.InputError, match=f"opgen template {template}.j2"):
        opgen.generate(operator("y = x[t]", TWO), tmp_path / "p", templates=tmp_path / "team")


def test_an_override_of_the_first_release_is_refused(tmp_path):
    opgen.copy_template("op_kernel/op.cpp", tmp_path / "team")
    with pytest.raises(opgen.InputError, match=r"strided, which the form of release 0\.1\.0 does not have"):
        opgen.generate(operator("y = x.T"), tmp_path / "p", templates=tmp_path / "team")
    assert not (tmp_path / "p").exists()


def test_a_new_formula_is_not_also_a_new_shape_rule():
    plain, moved, mixed = operator("y = x"), operator("y = x.T"), operator("y = x[::k]", attrs={"k": "int"})
    stated = operator("y = x.T", outputs={"y": {"dtype": "float32", "shape": "transpose(x)"}})
    assert [change.text for change in compare_specs(plain, moved)] == ["the formula changed"]
    assert [change.text for change in compare_specs(moved, mixed)] == ["attribute k added", "the formula changed"]
    assert [change.text for change in compare_specs(moved, stated)] == ["the shape rule of y changed"]
