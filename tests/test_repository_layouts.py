"""One operator's folder, as ops-math and vllm-ascend take it."""

import os
import re
import runpy
import sys
import types

import numpy as np
import pytest
from support import SAMPLES, assert_verified, edit, needs_torch, snapshot, spec_text

import opgen
from opgen.project.notes import MARK

BOTH = ["ops-repo", "vllm-ascend"]
# It has all that is registered apart from the OpDef, or shared between the files.
BUSY = spec_text(
    "y = sum(x * (2 if mode == 'twice' else 1), axis=axes)",
    {"x": {"dtype": "float16", "shape": ["N", "C"]}, "axes": "int64"},
    {"y": "attr(out)"},
    attrs={
        "mode": {"type": "str", "default": "once", "choices": ["once", "twice"]},
        "out": {"type": "str", "default": "float16", "choices": ["float16", "float32"]},
    },
    support="x.shape[-1] < 5000",
)


def generate(tmp_path, layout, text=BUSY):
    return opgen.generate(opgen.parse_spec(text), tmp_path / "sample", layout=layout)


def names(root, pattern):
    return sorted(path.relative_to(root).as_posix() for path in root.glob(pattern))


@pytest.mark.parametrize("layout", BOTH)
def test_each_host_source_is_found_by_one_glob_and_registers_its_part(tmp_path, layout):
    root = generate(tmp_path, layout).directory
    assert list(tmp_path.iterdir()) == [root]
    found = {
        pattern: names(root, f"op_host/{pattern}.cpp") for pattern in ("sample_def*", "*_infershape*", "*_tiling*")
    }
    assert sorted(name for each in found.values() for name in each) == names(root, "op_host/**/*.cpp")
    definition, inference, tiling = ((root / each).read_text() for (each,) in found.values())
    assert "OP_ADD(Sample)" in definition and "SetCheckSupport" in definition
    assert "SetTiling" not in definition and "SetInferShape" not in definition
    assert re.search(r"IMPL_OP_INFERSHAPE\(Sample\)\s+\.InputsDataDependency\(\{1}\)", inference)
    assert re.search(r"IMPL_OP_OPTILING\(Sample\)\s+\.TilingInputsDataDependency\(\{1}\)", tiling)
    assert "OPTYPE sample ACLNNTYPE aclnn)" in "".join(path.read_text() for path in root.rglob("CMakeLists.txt"))


def test_the_vendors_repositories_get_their_graph_files_example_and_tests(tmp_path):
    root = generate(tmp_path, "ops-repo", BUSY + "callers: [onnx, tensorflow]\n").directory
    assert names(root, "op_graph/*") == ["op_graph/sample_graph_infer.cpp", "op_graph/sample_proto.h"]
    assert names(root, "framework/*.cpp") == ["framework/sample_onnx_plugin.cpp", "framework/sample_tf_plugin.cpp"]
    assert names(root, "examples/*.cpp") == ["examples/test_aclnn_sample.cpp"]
    assert [name.removeprefix("tests/ut/") for name in names(root, "tests/ut/*/*.cpp")] == [
        "op_host/test_sample_infershape.cpp",
        "op_host/test_sample_tiling.cpp",
        "op_kernel/test_sample.cpp",
    ]


def test_an_operator_for_graphs_only_gets_no_aclnn_function(tmp_path):
    result = opgen.generate(SAMPLES / "select_format.yaml", tmp_path, layout="ops-repo")
    assert "ACLNNTYPE aclnn_exclude" in (tmp_path / "CMakeLists.txt").read_text()
    assert not names(tmp_path, "examples/*.cpp") and "gets no example" in result.warnings[0]


def test_the_lines_for_shared_files_are_printed_once_and_kept_in_the_readme(cli, tmp_path):
    words = ("generate", SAMPLES / "scaled_add.yaml", "-o", "elsewhere", "--layout", "vllm-ascend")
    printed, readme = cli(*words).stdout, (tmp_path / "elsewhere/README.md").read_text()
    assert "Name this folder scaled_add" in printed
    for line in (
        '    "scaled_add"\n',
        '#include "moe/scaled_add/scaled_add_torch_adpt.h"',
        'ops.def("scaled_add(Tensor a, Tensor b, *, float scale=1.0) -> Tensor");',
        'ops.impl("scaled_add", torch::kPrivateUse1, &vllm_ascend::ComputeScaledAdd);',
        'ops.impl("scaled_add", &binding::ScaledAddMeta);',
    ):
        assert line in printed and line in readme
    assert "ops.def" not in cli(*words).stdout


@pytest.mark.parametrize("layout", BOTH)
def test_a_second_operator_is_sent_to_a_folder_of_its_own(tmp_path, layout):
    root = generate(tmp_path, layout).directory
    before = snapshot(root)
    with pytest.raises(opgen.InputError, match=r"relu\.yaml:\d.*folder of one operator.*relu_custom beside it"):
        opgen.generate(SAMPLES / "relu.yaml", root)
    assert snapshot(root) == before
    opgen.remove(root, "Sample")
    assert [name for name in snapshot(root) if not name.startswith(".opgen")] == []


@pytest.mark.parametrize("layout", [*BOTH, "direct"])
def test_teaching_comments_and_explain_reach_the_split_files(tmp_path, layout):
    opgen.generate(SAMPLES / "relu.yaml", tmp_path / "plain", teach=True)
    opgen.generate(SAMPLES / "relu.yaml", tmp_path / "split", teach=True, layout=layout, lang="zh")
    assert MARK in (tmp_path / "split/op_kernel/relu_custom.h").read_text(encoding="utf-8")
    told = (opgen.explain(tmp_path / name, {"x": (70_000,)}, timed=False, lang="en") for name in ("plain", "split"))
    assert len(set(map(str, told))) == 1


@pytest.mark.slow
@pytest.mark.parametrize("layout", [*BOTH, "direct"])
def test_verify_infer_and_run(tmp_path, layout):
    root = generate(tmp_path, layout).directory
    assert_verified(root, effort="quick", dtypes={"y": "float32"})
    inferred = opgen.infer(root, {"x": (4, -1)}, values={"axes": [0]}, attrs={"out": "float32"})
    assert inferred["y"] == ((-1,), "float32")
    inputs = {"x": np.ones((3, 5), np.float16), "axes": np.array([1])}
    assert opgen.run(root, inputs, attrs={"mode": "twice", "out": "float32"}).outputs["y"].tolist() == [10] * 3


@needs_torch
@pytest.mark.slow
def test_vllm_ascends_own_test_passes_on_the_model_and_finds_a_wrong_kernel(tmp_path, monkeypatch):
    text = spec_text(
        "y = x * 2 + (b if b is not None else 0)",
        {"x": "bfloat16", "b": {"dtype": "bfloat16", "optional": True}},
        {"y": "bfloat16"},
    )
    root = generate(tmp_path, "vllm-ascend", text).directory
    opgen.torch_ops(root, namespace="_C_ascend")
    monkeypatch.setitem(sys.modules, "vllm_ascend.utils", types.SimpleNamespace(enable_custom_op=lambda: True))
    monkeypatch.delitem(sys.modules, "harness", raising=False)
    monkeypatch.syspath_prepend(root / "tests")
    edit(root / "tests/test_sample.py", 'DEVICE = "npu"', 'DEVICE = "cpu"')
    module = runpy.run_path(str(root / "tests/test_sample.py"))
    assert [len(case.inputs) for case in module["CASES"]] == [2, 2, 1]
    for case in module["CASES"]:
        module["test_sample"](case)
    monkeypatch.setitem(module["test_sample"].__globals__, "reference", lambda given, _: {"y": given["x"] * 3})
    with pytest.raises(AssertionError):
        module["test_sample"](module["CASES"][0])


@pytest.mark.slow
@pytest.mark.skipif("ASCEND_HOME_PATH" not in os.environ, reason="it needs a toolkit's headers")
@pytest.mark.parametrize(
    ("layout", "path", "old", "new"),
    [
        ("ops-repo", "examples/test_aclnn_sample.cpp", "acl.Tensor(data.x), ", ""),
        ("ops-repo", "op_graph/sample_proto.h", ".INPUT(", ".INPUTS("),
        ("vllm-ascend", "sample_torch_adpt.h", "aclnnSample, x, axes", "aclnnSample, axes, x"),
        ("direct", "op_kernel/sample_launch.asc", ">>>(x, ", ">>>("),
        ("direct", "pytorch/sample_torch.h", "binding::Arg(x), ", ""),
    ],
)
def test_check_covers_what_the_layout_adds(tmp_path, layout, path, old, new):
    root = generate(tmp_path, layout).directory
    edit(root / path, old, new)
    (error,) = (error for _, error in opgen.check(root).results if error)
    assert "compile" in str(error)
