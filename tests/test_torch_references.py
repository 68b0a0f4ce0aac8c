"""A reference in PyTorch."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest
from support import ROOT, assert_verified, edit, make_project, needs_torch, spec_text
from test_docs import blocks

import opgen
from opgen.hardware import DTYPES
from opgen.verify.reference import load_references

INPUTS = {
    "x": "float16",
    "w": "float32",
    "ids": "int32",
    "mask": "bool",
    "parts": {"dtype": "float32", "list": True},
    "bias": {"dtype": "float32", "optional": True},
}
X, W = np.float16([[1, -2], [3, 0.5]]), np.float32([[2, 0], [1, 4]])
IDS, MASK = np.int32([1, 1, 0]), np.array([True, False])
DATA = {"x": X, "w": W, "ids": IDS, "mask": MASK, "parts[0]": W[0], "parts[1]": np.array(7, np.float32)}


@pytest.fixture
def load(tmp_path):
    def load(text, outputs=None):
        op = opgen.parse_spec(spec_text(None, INPUTS, outputs, attrs={"scale": "float"}))
        (tmp_path / "ref.py").write_text(textwrap.dedent(text))
        return load_references(tmp_path / "ref.py", [op])[op.name]

    return load


def answer(reference, names=("y",), real=np.float64):
    outputs = reference.outputs(DATA, {"scale": 0.5}, dict.fromkeys(names, DTYPES["float32"]), real)
    return [array.tolist() for array in outputs.values()]


@needs_torch
@pytest.mark.parametrize(
    ("parameters", "body", "expected"),
    [
        ("x, scale", "x.clamp(min=0).mul(scale)", np.maximum(X, 0) / 2),
        ("w, ids", "torch.nn.functional.embedding(ids, w)", W[IDS]),
        ("x, mask", "x.masked_fill(mask, 9)", np.where(MASK, 9, X)),
        ("x, bias", "x.neg() if bias is None else x + bias", -X),
        ("parts", "torch.cat([part.view(-1) for part in parts])", [2, 0, 7]),
        ("x, w", "x.add_(w).mul_(2)", 2 * (X + W)),
        ("x, w", "(x.float() @ w).to(x.dtype)", X @ W),
        ("x", "x.bfloat16()", X),
        ("x", "x.requires_grad_() * 2", 2 * X),
        ("x", "torch.autograd.grad(x.requires_grad_().square().sum(), x)[0]", 2 * X),
        ("x", "x.sum()", 2.5),
        ("x", "x.T.numpy()", X.T),
        ("x: numpy.ndarray", "torch.tensor(x.astype(int))", X.astype(int)),
        ("x", "torch.from_numpy(x.copy()).abs()", abs(X)),
        ("x", "torch.tensor(x.astype(int))", X.astype(int)),
        ("x", "x.abs() + torch.from_numpy(numpy.ones(x.shape))", abs(X) + 1),
    ],
)
def test_what_people_write(load, parameters, body, expected):
    reference = load(f"import numpy, torch\ndef reference({parameters}):\n    return {body}")
    for real in (np.float64, np.float32):  # the second would show what the first had done to the inputs
        assert answer(reference, real=real) == [np.asarray(expected).tolist()]


@needs_torch
def test_float64_is_kept_where_it_works(load):
    reference = load("def reference(x):\n    import torch\n    return x.add(2.0**30).sub(2.0**30)")
    assert answer(reference) == [X.tolist()] != answer(reference, real=np.float32)


@needs_torch
def test_several_outputs_and_a_list(load):
    text = "from torch import no_grad\n@no_grad()\ndef reference(x):\n    return x.{}"
    assert answer(load(text.format("max(-1)"), {"y": "float32", "i": "int32"}), "yi") == [[1, 3], [0, 0]]
    reference = load(text.format("unbind()"), {"y": {"dtype": "float32", "list": True}})
    assert answer(reference, ["y[0]", "y[1]"]) == X.tolist()


@needs_torch
def test_inputs_may_be_tensors_and_are_repeatable(load):
    import torch

    reference = load("""
        import torch
        def inputs(rng, shapes, dtypes, attrs):
            return {"x": torch.randn(shapes["x"], requires_grad=True).bfloat16(), "ids": torch.randperm(50),
                    "parts": [torch.ones(shape) for shape in shapes["parts"]]}
        def reference(x):
            return x
    """)
    shapes = {"x": (4,), "w": (4,), "ids": (50,), "mask": (4,), "parts[0]": (2,)}
    dtypes = {name: DTYPES[each if isinstance(each, str) else each["dtype"]] for name, each in INPUTS.items()}
    state = torch.get_rng_state()
    first, again, other = (reference.inputs(seed, shapes, dtypes, {}) for seed in (1, 1, 2))
    assert first["x"].tolist() == again["x"].tolist() != other["x"].tolist()
    assert (first["x"].dtype, first["ids"].dtype, first["parts[0]"].tolist()) == (np.float16, np.int32, [1, 1])
    assert torch.equal(state, torch.get_rng_state())


@needs_torch
@pytest.mark.parametrize(
    ("body", "words"),
    [("x.astype(int).relu()", "astype.*given tensors.*np.ndarray"), ("x.view(7)", "RuntimeError: shape")],
)
def test_an_error_has_its_line(load, body, words):
    with pytest.raises(opgen.InputError, match=rf"ref.py:3: error: .*{words}"):
        answer(load(f"import torch\ndef reference(x):\n    return {body}"))


@needs_torch
@pytest.mark.slow
def test_the_manuals_reference_passes_a_right_kernel_and_fails_a_wrong_one(tmp_path):
    inputs = {"x": {"dtype": "bfloat16", "shape": ["N", "C"]}, "gamma": {"dtype": "bfloat16", "shape": ["C"]}}
    formula = "y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon) * gamma"
    attrs = {"epsilon": {"type": "float", "default": 1e-6}}
    project = make_project(tmp_path / "p", formula, inputs, {"y": "bfloat16"}, attrs=attrs)
    reference = tmp_path / "ref.py"
    reference.write_text(
        next(text for text in blocks(ROOT / "docs/how-to/write-a-reference.md", "python") if "torch" in text)
    )
    assert assert_verified(project, reference=reference, effort="quick").operators[0].values_checked
    edit(reference, "gamma, epsilon)\n", "gamma.abs(), epsilon)\n")
    report = opgen.verify_project(project, reference=reference, shapes={"x": [3, 40], "gamma": [40]})
    assert not report.passed and "elements are wrong in y" in str(report)


@pytest.mark.parametrize("line", ["import torch", "import torch.nn.functional as F", "from torch import nn"])
def test_without_torch_there_is_one_clear_error(load, monkeypatch, line):
    for name in ["torch", *(name for name in sys.modules if name.startswith("torch."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for text in (f"\n{line}\ndef reference(x):\n    return x", f"def reference(x):\n    {line}\n    return x"):
        with pytest.raises(opgen.InputError, match=r"ref\.py:2: error: the reference needs PyTorch.*pip install torch"):
            answer(load(text))
    guarded = f"try:\n    {line}\nexcept ImportError:\n    pass\ndef reference(x):\n    return x.astype(int)"
    assert answer(load(guarded)) == [X.astype(int).tolist()]


def test_a_reference_in_numpy_does_not_import_torch(tmp_path):
    (tmp_path / "ref.py").write_text("# import torch\ndef reference(x):\n    return x.astype(float)")
    script = f"""
        import pathlib, sys, numpy, opgen
        from opgen.hardware import DTYPES
        from opgen.verify.reference import load_references
        (reference,) = load_references(pathlib.Path("ref.py"), [opgen.parse_spec({spec_text(None)!r})]).values()
        reference.outputs({{"x": numpy.ones(2)}}, {{}}, {{"y": DTYPES["float32"]}}, numpy.float64)
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], cwd=tmp_path, check=True)
