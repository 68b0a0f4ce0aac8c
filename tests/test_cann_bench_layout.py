"""A submission to cann-bench."""

import re

import pytest
from support import SAMPLES, needs_torch, spec_text

import opgen
from opgen.layouts.cann_bench.tasks import all_tasks

BENCH = SAMPLES / "cann_bench"
SLICES = [BENCH / "strided_slice.yaml", BENCH / "strided_slice/shrink_axis_1.yaml"]


def submit(folder, *specs):
    return opgen.generate(specs, folder, layout="cann-bench")


def schemas(root):
    text = re.sub(r'"\s+"', "", (root / "pytorch/extension.cpp").read_text())
    return [schema.replace('\\"', '"') for schema in re.findall(r'library\.def\("(.*)"\);', text)]


def operator(name, inputs=None, **keys):
    return opgen.parse_spec(spec_text("y = x", inputs, op=name, **keys))


@pytest.mark.slow
def test_every_sample_of_the_benchmark_gets_its_tasks_schema(tmp_path):
    result = submit(tmp_path, *sorted(BENCH.rglob("*.yaml")))
    assert result.warnings == ()
    assert sorted(schemas(tmp_path)) == sorted(all_tasks()[path.stem].schema for path in BENCH.glob("*.yaml"))


def test_the_submission_keeps_the_benchmarks_rules(tmp_path):
    submit(tmp_path, BENCH / "arg_max.yaml")
    assert schemas(tmp_path) == ["arg_max(Tensor input, int dim, bool keepdim=False) -> Tensor indices"]
    assert "arg_max = torch.ops.cann_bench.arg_max" in (tmp_path / "cann_bench/__init__.py").read_text()
    assert "dist" in (tmp_path / "build.sh").read_text()
    assert not any(
        "contiguous()" in text.replace("is_contiguous()", "")
        for text in map(type(tmp_path).read_text, tmp_path.glob("pytorch/*"))
    )


@pytest.mark.parametrize(
    "op", [operator("Mish"), operator("MishCustom"), operator("Fast", task="Mish")], ids=lambda op: op.name
)
def test_a_task_is_found_by_the_operators_name_or_by_its_key(tmp_path, op):
    submit(tmp_path, op)
    assert schemas(tmp_path) == ["mish(Tensor x) -> Tensor y"]


def test_an_operator_without_a_task_keeps_its_own_schema(tmp_path):
    result = submit(tmp_path, operator("LogSoftmaxCustom"), operator("GeluCustom", attrs={"fast": "bool"}))
    assert [schema.partition("(")[0] for schema in schemas(tmp_path)][::2] == ["log_softmax_custom", "gelu_custom"]
    assert "no task has its name" in result.warnings[0] and "the task has nothing for 'fast'" in result.warnings[1]
    assert "Mish already does" in submit(tmp_path, operator("MishCustom"), operator("Mish")).warnings[0]


@pytest.mark.parametrize(
    ("specs", "said"),
    [
        ([operator("A", task="sofmax")], r":\d+:\d+.*no task 'sofmax'.*Did you mean 'softmax'"),
        ([operator("A", task="dynamic_quant")], "it returns Tensor, and the task Tensor, Tensor"),
        ([operator("A", task="maximum")], "nothing for the task's 'x2'"),
        ([operator("A", task="softmax", attrs={"dim": "str"})], "'dim' is str, and the task's 'dim' is int"),
        ([operator("A", task="mish(mask=1)")], "'mask' is no whole number"),
        ([operator("A", task="mish"), operator("B", task="mish")], "B cannot do the task mish: A already does"),
        ([operator("Maximum")], "Maximum cannot do the task maximum"),
    ],
)
def test_an_operator_that_cannot_do_its_task_is_refused(tmp_path, specs, said):
    with pytest.raises(opgen.InputError, match=said):
        submit(tmp_path / "p", *specs)
    assert not (tmp_path / "p").exists()


def test_a_task_is_a_name_with_whole_numbers():
    with pytest.raises(opgen.InputError, match="`task` is a name"):
        operator("A", task="softmax(dim=last)")


@needs_torch
@pytest.mark.slow
def test_operators_share_a_task_by_the_arguments_that_they_lack(tmp_path):
    import torch

    for task in all_tasks().values():
        parsed = torch._C.parse_schema(task.schema)
        assert [each.name for each in parsed.arguments] == [each.name for each in task.arguments]
    submit(tmp_path, *SLICES)
    ops, x = opgen.torch_ops(tmp_path), torch.arange(24.0).reshape(4, 6)
    assert torch.equal(ops.strided_slice(x, [1, 0], [3, 6], [1, 2], 0, 0, 0, 0, 0), x[1:3, ::2])
    assert torch.equal(ops.strided_slice(x, [1, 0], [3, 6], [1, 2], 0, 0, 0, 1, 0), x[1, ::2])
    with pytest.raises(RuntimeError, match="no operator of the project does strided_slice"):
        ops.strided_slice(x, [1], [3], [1], 1, 0, 0, 0, 0)
