"""What a project ships for PyTorch: its Meta functions, gradients and converters."""

import math
import subprocess
import sys
import types
from unittest import mock

import pytest
from support import SAMPLES, make_project, needs_torch, spec_text

import opgen
from opgen.ir.inference.output_terms import output_terms
from opgen.ir.inference.symbolic import SymbolicCall
from opgen.layouts.calling.binding import describe_binding
from opgen.layouts.calling.cases import choose_examples
from opgen.layouts.calling.schemas import allocates
from opgen.schedules.registry import choose_schedule

TORCH = {"callers": ["pytorch"]}
UNKNOWN = ["shape_bounded", "shape_custom"]
VIEWS = """
    a = moveaxis(swapaxes(x[None], 0, 2), 0, -1)
    b = tile(repeat(a.squeeze(0), 2, axis=0), (2, 1, 1))[..., ::-2]
    y = b.reshape(-1, b.shape[-1]).T if wide else broadcast_to(arange(k // 2 + x.shape[0] % 3), (2, k // 2 + x.shape[0] % 3)) * 1.0
"""


def schedules():
    """Every shape rule, and most views."""
    files = [
        *SAMPLES.glob("shape_*.yaml"),
        *(SAMPLES / f"{name}.yaml" for name in ("rotary_cache", "cross_entropy", "bias_add")),
    ]
    files += [SAMPLES / f"cann_bench/{name}.yaml" for name in ("foreach_norm", "gather", "strided_slice", "transpose", "dequant_swiglu_quant")]  # fmt: skip
    attrs = {"wide": {"type": "bool", "default": True}, "k": {"type": "int", "default": 5}}
    own = [
        spec_text(VIEWS, {"x": {"dtype": "float32", "shape": ["N", "C"]}}, attrs=attrs, op="Views"),
        spec_text(VIEWS, {"x": {"dtype": "float32", "shape": ["N", "C"]}}, attrs=attrs | {"wide": {"type": "bool", "default": False}}, op="Narrow"),
        spec_text("y = a + b", {"a": "A", "b": "B"}, {"y": "promote(a, b)"}, types={"A": ["float16", "float32"], "B": ["float16", "float32"]}, op="Promoted"),
        spec_text("y = x", outputs={"y": "attr(to)"}, attrs={"to": {"type": "str", "choices": ["int32", "float16"]}}, op="Named"),
    ]  # fmt: skip
    operators = [
        *(opgen.load_spec(file) for file in sorted(files) if file.stem not in UNKNOWN),
        *map(opgen.parse_spec, own),
    ]
    return [each for each in map(choose_schedule, operators) if allocates(each)]


def test_only_an_operator_of_unknown_shapes_lacks_the_functional_form():
    lacking = [
        path.stem for path in sorted(SAMPLES.glob("*.yaml")) if not allocates(choose_schedule(opgen.load_spec(path)))
    ]
    assert lacking == UNKNOWN


def test_the_python_meta_function_gives_the_shapes_of_infer_shape():
    for schedule in (each for each in schedules() if not each.op.is_foreach):
        op, examples = schedule.op, choose_examples(schedule)
        assert examples, op.name
        for example in examples:
            call = SymbolicCall({t.name: list(map(list, example.tensors(t))) for t in op.inputs}, example.values)
            for name, term in output_terms(op).items():
                assert tuple(call[term]) == example.shapes[name], op.name


def load_meta_functions(torch, folder, chosen, namespace):
    """Builds them against real PyTorch, without anything that launches."""
    from torch.utils.cpp_extension import include_paths, library_paths

    opgen.generate([opgen.parse_spec(each.op.text) for each in chosen], folder, layout="direct")
    registrations = [describe_binding(each).registrations[0] for each in chosen]
    lines = [f'#include "pytorch/{each.op.snake}_meta.h"' for each in chosen]
    lines += [f"TORCH_LIBRARY({namespace}, m) {{", *(f"m.def({' '.join(each.lines)});" for each in registrations), "}"]
    lines += [
        f"TORCH_LIBRARY_IMPL({namespace}, Meta, m) {{",
        *(f'm.impl("{e.name}", {e.meta});' for e in registrations),
        "}",
    ]
    (folder / "meta.cpp").write_text("\n".join(lines))
    flags = [*(f"-isystem{each}" for each in include_paths()), *(f"-L{each}" for each in library_paths())]
    command = [
        "g++",
        "-std=c++20",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-shared",
        "-fPIC",
        "meta.cpp",
        *flags,
        "-ltorch_cpu",
        "-lc10",
        "-o",
        "meta.so",
    ]
    subprocess.run(command, cwd=folder, check=True)
    torch.ops.load_library(folder / "meta.so")
    return getattr(torch.ops, namespace)


def traced_outputs(torch, ops, op, example):
    """Every size above 1 is symbolic in this call."""
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    mode, arguments = FakeTensorMode(shape_env=ShapeEnv(duck_shape=False)), dict(example.values)
    for tensor in (tensor for tensor in op.inputs if not tensor.constant):
        dtype = getattr(torch, op.dtypes(example.launch.row)[tensor.name].name)
        made = [
            mode.from_tensor(torch.empty(shape, dtype=dtype), static_shapes=False) for shape in example.tensors(tensor)
        ]
        arguments[tensor.name] = made if tensor.is_list else next(iter(made), None)
    with mode:
        return torch.utils._pytree.tree_leaves(getattr(ops, op.snake)(**arguments))


def assert_meta_agrees(torch, ops, schedule):
    op, symbolic = schedule.op, False
    for example in (each for each in choose_examples(schedule) if all(map(each.tensors, op.outputs))):
        outputs = traced_outputs(torch, ops, op, example)
        dtypes = op.dtypes(example.launch.row)
        expected = [
            (shape, f"torch.{dtypes[t.name]}") for t in op.outputs if not t.in_place for shape in example.tensors(t)
        ]
        symbolic |= any(
            isinstance(dim, torch.SymInt) and dim.node.expr.free_symbols for y in outputs for dim in y.shape
        )
        assert [(tuple(map(int, y.shape)), str(y.dtype)) for y in outputs] == expected, op.name
    return symbolic


@needs_torch
@pytest.mark.slow
def test_the_cpp_meta_functions_keep_sizes_symbolic_in_real_pytorch(tmp_path):
    import torch

    chosen = schedules()
    ops = load_meta_functions(torch, tmp_path, chosen, "shipped")
    fixed = [each.op.name for each in chosen if not assert_meta_agrees(torch, ops, each)]
    assert fixed == ["BenchForeachNorm"]  # whose outputs are scalars
    with pytest.raises(RuntimeError, match="to cannot be int8"):
        ops.named(torch.empty(2, device="meta"), to="int8")


def pair(forward=None, **backward):
    backward = {
        "compute": "dx = dy * x",
        "inputs": {"dy": "float32", "x": "float32"},
        "outputs": {"dx": "float32"},
    } | backward
    texts = [
        spec_text("y = x * x / 2", **TORCH, gradient="Back", **forward or {}),
        spec_text(op="Back", **TORCH, **backward),
    ]
    return list(map(opgen.parse_spec, texts))


def test_a_gradient_waits_for_its_operator(tmp_path):
    forward, backward = pair()
    assert "no gradient until the project has Back" in opgen.generate(forward, tmp_path).warnings[0]
    assert opgen.generate(backward, tmp_path).warnings == ()
    assert "dx = ops.back(dy, x)" in (tmp_path / "pytorch/gradients.py").read_text()
    assert "gradients.py" in (tmp_path / "pytorch/custom_ops.py").read_text()


@pytest.mark.parametrize(
    ("backward", "said"),
    [
        ({"compute": "dx = g * x", "inputs": {"g": "float32", "x": "float32"}}, "nothing gives its input 'g'"),
        ({"compute": "dx = x", "inputs": {"x": "float32"}}, "the gradient of no output"),
        ({"compute": "z = dy * x", "outputs": {"z": "float32"}}, "'z' is the gradient of no input"),
        ({"attrs": {"k": "int"}}, "needs the attribute 'k'"),
        ({"compute": "dy = dy * x", "outputs": {"dy": "float32"}}, "works in place"),
    ],
)
def test_a_gradient_whose_names_do_not_fit_is_refused(tmp_path, backward, said):
    with pytest.raises(opgen.InputError, match=rf":\d+:\d+.*Back cannot be the gradient of Sample.*{said}"):
        opgen.generate(pair(**backward), tmp_path)


def converters(root, monkeypatch):
    """Imports custom_ops.py with stand-ins for all that it needs. Gives what it defines, and torchair."""
    torchair = mock.MagicMock(register_fx_node_ge_converter=lambda _: lambda function: function)
    torch_npu = types.SimpleNamespace(__file__="torch_npu/__init__.py")
    for name, module in (
        ("torchair", torchair),
        ("torch_npu", torch_npu),
        ("torch", mock.MagicMock()),
        ("torch.utils", mock.MagicMock()),
    ):
        monkeypatch.setitem(sys.modules, name, module)
    text = (root / "pytorch/custom_ops.py").read_text().replace("PACKAGE = find_package()", "PACKAGE = HERE")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(root))
    module = {"__file__": str(root / "pytorch/custom_ops.py")}
    exec(text, module)
    return {name: value for name, value in module.items() if name.startswith("convert_")}, torchair.ge


def test_a_converter_is_written_only_where_torchairs_own_would_fail(tmp_path, monkeypatch):
    top = {"top": {"type": "float", "default": "inf"}, "k": {"type": "int", "default": 2}}
    specs = [spec_text("y = x", op=name, **TORCH) for name in ("Plain", "GRUCell", "Concatenate")]
    specs.append(
        spec_text(
            "x = minimum(x, top) * k\ny = sum(x, axis=axes)",
            {"x": "float32", "axes": "int64"},
            {"x": "float32", "y": "float32"},
            attrs=top,
            **TORCH,
        )
    )
    opgen.generate(map(opgen.parse_spec, specs), tmp_path)
    found, ge = converters(tmp_path, monkeypatch)
    assert sorted(found) == ["convert_concatenate", "convert_gru_cell", "convert_sample"]
    ge.custom_op.return_value = ["x after", "y"]
    assert found["convert_sample"]("x", [0], top=None) == "y"
    ge.custom_op.assert_called_once_with(
        "Sample",
        inputs={"x": "x", "axes": ge.Const.return_value},
        outputs=["x", "y"],
        attrs={"top": ge.attr.Float.return_value, "k": ge.attr.Int.return_value},
    )
    assert [ge.Const.call_args.args, ge.attr.Float.call_args.args, ge.attr.Int.call_args.args] == [([0], ge.DataType.DT_INT64), (math.inf,), (2,)]  # fmt: skip


def test_an_override_of_the_released_binding_keeps_that_binding(tmp_path):
    template = opgen.copy_template("pytorch/binding.cpp", tmp_path / "team")
    template.write_text("// The team's.\n" + template.read_text())
    result = opgen.generate(opgen.parse_spec(spec_text("y = x", **TORCH)), tmp_path / "p", templates=tmp_path / "team")
    binding = (tmp_path / "p/pytorch/sample_torch.cpp").read_text()
    assert binding.startswith("// The team's.") and "at::empty(x.sizes(), x.options())" in binding
    assert "no Meta function" in result.warnings[0] and (tmp_path / "p/op_host/lib").is_dir()
    assert "Meta" in (make_project(tmp_path / "q", "y = x", **TORCH) / "pytorch/sample_torch.cpp").read_text()
