"""Kernels that the host launches itself, and the program that checks them."""

import subprocess

import pytest
from support import SAMPLES, assert_verified, edit, spec_text

import opgen

T = {"types": {"T": ["float16", "int32"]}}
LIST = {"dtype": "float32", "list": True}


def generate(folder, *args, **keys):
    return opgen.generate(opgen.parse_spec(spec_text(*args, **keys)), folder, layout="direct")


def run_main(root, name="sample"):
    sources = (f"examples/{name}_main.cpp", f"op_host/{name}.cpp", f"op_kernel/{name}_launch.asc")
    return opgen.run_program([root / source for source in sources], strict=True)


def test_only_the_harness_knows_the_toolkits_runtime(tmp_path):
    opgen.generate([SAMPLES / "scaled_add.yaml", SAMPLES / "cann_bench/foreach_norm.yaml"], tmp_path, layout="direct")
    for path in tmp_path.glob("op_*/*.*"):
        assert not any(word in path.read_text() for word in ("OP_ADD", "Context", "DTYPE_A", "TILING_KEY_IS")), path
    assert "__global__ __vector__ void" in (tmp_path / "op_kernel/scaled_add.h").read_text()
    assert "__schedmode__(1) __global__ __mix__(0, 1)" in (tmp_path / "op_kernel/bench_foreach_norm.h").read_text()
    assert "harness" not in (tmp_path / "CMakeLists.txt").read_text()


@pytest.mark.parametrize("layout", ["ops-repo", "vllm-ascend", "direct", "cann-bench"])
@pytest.mark.parametrize("sample", ["scaled_add", "rotary_cache", "cann_bench/foreach_norm"])
def test_the_cpp_is_formatted_and_the_python_compiles(tmp_path, layout, sample):
    opgen.generate(SAMPLES / f"{sample}.yaml", tmp_path, layout=layout)
    own = [path for path in tmp_path.rglob("*.*") if not {".opgen", "lib"} & set(path.parts)]
    style = f"--style=file:{SAMPLES / 'relu_custom/.clang-format'}"
    sources = [path for path in own if path.suffix in (".cpp", ".h") and path.parent.name.startswith("op_")]
    result = subprocess.run(["clang-format", style, "--dry-run", "--Werror", *sources], capture_output=True, text=True)
    assert sources and result.returncode == 0, result.stderr
    for path in (path for path in own if path.suffix == ".py"):
        compile(path.read_text(), path.name, "exec")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"soc": "ascend310p"}, "no chip that takes a direct launch"),
        ({"outputs": {"y": {"dtype": "float32", "shape": ["at_most(size(x))"]}}}, "decides the shape of 'y'"),
        ({"select": [{"dtypes": {"x": "float32"}}]}, "`select` is for graphs"),
    ],
)
def test_what_cannot_be_launched_directly_is_refused(tmp_path, keys, said):
    with pytest.raises(opgen.InputError, match=said):
        generate(tmp_path / "p", None, **keys)
    assert not (tmp_path / "p").exists()


@pytest.mark.slow
def test_verify_finds_a_wrong_launch_that_the_harness_does_not_go_through(tmp_path):
    generate(tmp_path, "y = x * 3", {"x": "T"}, {"y": "T"}, **T)
    assert "launch" in [stage.name for stage in assert_verified(tmp_path, effort="quick").operators[0].stages]
    launcher = tmp_path / "op_kernel/sample_launch.asc"
    right = launcher.read_text()
    for old, new, said in (("<int32_t>", "<float>", "FAILED    y in int32"), ("plan.blockDim", "1", "y in float16")):
        edit(launcher, old, new)
        report = opgen.verify_project(tmp_path, effort="quick")
        assert [stage.name for stage in report.operators[0].stages if stage.failed] == ["launch"]
        assert said in str(report)
        launcher.write_text(right)
    edit(tmp_path / "examples/sample_case.h", "x * 3", "x * 4")
    assert "out of date" in assert_verified(tmp_path, effort="quick").operators[0].notes[-1]


@pytest.mark.slow
def test_the_program_updates_lists_in_place_and_waits_across_cores(tmp_path):
    generate(
        tmp_path,
        "x = x - rate * g\nnorm = sqrt(sum(g * g))",
        {"rate": {"dtype": "float32", "shape": []}, "x": LIST, "g": LIST},
        {"x": LIST, "norm": LIST},
    )
    result = run_main(tmp_path)
    assert (result.status, result.faults, result.printed.count("passed")) == (0, (), 6), result.printed
    edit(tmp_path / "examples/sample_case.h", "x[member] - ", "x[member] + ")
    result = run_main(tmp_path)
    assert (result.status, result.printed.count("FAILED")) == (1, 3)


@pytest.mark.slow
def test_the_reference_in_cpp_moves_elements_as_the_kernel_does(tmp_path):
    formula = """
        a = flip(x, 0)[::2].T
        b = concat([a, tile(a[:1], (2, 1))], axis=0)
        y = cast(round(repeat(b, 2, axis=1) * 9), int8)
        z = argmax(x[ids], axis=-1) // 3 + arange(M)
    """
    ids = {"dtype": "int32", "shape": ["M"], "values": [0, "N - 1"]}
    generate(
        tmp_path, formula, {"x": {"dtype": "bfloat16", "shape": ["N", "C"]}, "ids": ids}, {"y": "int8", "z": "int32"}
    )
    result = run_main(tmp_path)
    assert (result.status, result.faults, result.printed.count("passed")) == (0, (), 2), result.printed


@pytest.mark.slow
def test_tensors_may_have_the_names_of_the_launchs_own_parameters(tmp_path):
    generate(tmp_path, "y = plan + stream", {"plan": "T", "stream": "T"}, {"y": "T"}, **T)
    result = run_main(tmp_path)
    assert result.printed.splitlines() == ["passed    y in float16", "passed    y in int32"]
