"""The commands' contract: what they print, what they write, and how they exit."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLES, edit, make_project, snapshot

import opgen
from opgen.base.language import catalogue
from opgen.model.runtime_files import INCLUDE


@pytest.fixture
def add(cli):
    attrs = {"scale": {"type": "float", "default": 1}, "axes": {"type": "list_int", "default": []}}
    types = {"T": ["float16", "float32", "bfloat16"]}
    make_project(Path("add"), "y = a + b * scale", {"a": "T", "b": "T"}, {"y": "T"}, types=types, attrs=attrs)
    np.save("a.npy", np.float32([[1, 2, 3], [4, 5, 6.01]]))
    np.save("row.npy", np.float32([1, 2, 3]))
    return ["run", "add", "--input", "a=a.npy", "--input", "b=a.npy", "--out", "out"]


def test_a_newcomers_first_minutes(cli):
    assert cli("new", "scaled_add").stdout == "scaled_add.yaml\n"
    result = cli("generate", "scaled_add.yaml", "-o", "p", "--verify", "--effort", "quick")
    assert result.exit_code == 0
    assert "created   op_kernel/scaled_add.cpp" in result.stdout
    assert result.stdout.endswith("Passed on the CPU model with a quick effort. Nothing ran on an NPU.\n")
    assert "Running ScaledAdd on the model" in result.stderr
    cli("new", "MyRelu", "--from", "relu")
    assert Path("my_relu.yaml").read_text() == (SAMPLES / "relu.yaml").read_text().replace("ReluCustom", "MyRelu")


@pytest.mark.parametrize(("language", "words"), [("en", "An activation"), ("zh", "激活函数")])
def test_new_alone_lists_every_sample(cli, monkeypatch, language, words):
    monkeypatch.setenv("OPGEN_LANG", language)
    result = cli("new")
    listed = dict(line.split(None, 1) for line in result.stdout.splitlines() if line.startswith("  "))
    samples = {path.stem for path in SAMPLES.glob("*.yaml")}
    assert (result.exit_code, set(listed), list(Path().iterdir())) == (0, samples, []), "see texts/starters.yaml"
    assert {key for key in catalogue("texts/starters") if not key.startswith("heading-")} == samples | {"usage"}
    assert listed["relu"].startswith(words)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Op", "--from", "sofmax"], "no sample 'sofmax'. Did you mean 'softmax'? `opgen new` lists them"),
        (["Op", "--from", "xyz"], "no sample 'xyz'. `opgen new` lists them"),
        (["--from", "gelu"], "needs a name. For example: opgen new MyOp --from gelu"),
    ],
)
def test_new_says_what_it_lacks(cli, arguments, words):
    result = cli("new", *arguments)
    assert (result.exit_code, words in result.stderr, list(Path().iterdir())) == (2, True, [])


def test_check_and_dry_run_write_nothing(cli):
    cli("new", "Op")
    assert cli("generate", "op.yaml", "-o", "p", "--check").exit_code == 1
    assert not Path("p").exists()
    cli("generate", "op.yaml", "-o", "p")
    assert cli("generate", "op.yaml", "-o", "p", "--check").exit_code == 0
    edit(Path("op.yaml"), "y = a + b", "y = a - b")
    before = snapshot(Path("p"))
    assert "\n+        Sub(y, a, y, count);" in cli("generate", "op.yaml", "-o", "p", "--dry-run").stdout
    assert cli("generate", "op.yaml", "-o", "p", "--check").exit_code == 1
    assert snapshot(Path("p")) == before


def test_run(cli, add):
    result = cli(
        *add, "--dtype", "a=bfloat16", "--dtype", "b=bf16", "--attr", "scale=2", "--attr", "axes=0,2", "--json"
    )
    report = json.loads(result.stdout)
    assert (result.exit_code, report["block_dim"], report["tiling_key"]) == (0, 1, 0)
    assert report["counts"] == {
        "gm_read_bytes": 24,
        "gm_write_bytes": 12,
        "copies": 3,
        "vector_calls": 5,
        "scalar_accesses": 0,
        "ub_bytes": 512 * 20 + 256,  # with the gap between banks
        "core_bytes": [36],
        "sync_alls": 0,
        "gm_bursts": 3,
    }
    np.testing.assert_array_equal(np.load("out/y.npy"), np.float32([[3, 6, 9], [12, 15, 18]]), strict=True)


def test_run_reads_any_layout_of_array(cli, add):
    values = np.arange(6).reshape(2, 3)
    np.save("a.npy", np.asfortranarray(values.astype(">f4")))
    assert cli(*add).exit_code == 0
    assert np.load("out/y.npy").tolist() == (2 * values).tolist()


def test_a_fault_names_file_line_and_core(cli, add):
    kernel = Path("add/op_kernel/sample.cpp")
    edit(kernel, "bGm_[offset]", "bGm_[offset + 1]")
    line = next(n for n, text in enumerate(kernel.read_text().splitlines(), 1) if "offset + 1" in text)
    result = cli(*add, "--json")
    assert result.exit_code == 1
    assert f"op_kernel/sample.cpp:{line}: fault [gm-bounds] on core 0: " in result.stderr
    assert json.loads(result.stdout)["fault"]["line"] == line
    assert not Path("out").exists()


@pytest.mark.parametrize("source", ["add", "add/.opgen/specs/sample.yaml"])
def test_infer(cli, add, source):
    def infer(a, b, *more):
        result = cli("infer", source, "--shape", f"a={a}", "--shape", f"b={b}", *more, "--json")
        return json.loads(result.stdout)["outputs"]["y"] if result.exit_code == 0 else (result.exit_code, result.stderr)

    assert infer("2,3", "2,3") == {"shape": [2, 3], "dtype": "float16"}
    assert infer("", "", "--dtype", "b=float32") == {"shape": [], "dtype": "float32"}
    assert infer("5,1,-1", "4,3")["shape"] == [5, 4, -1]
    assert infer("-2", "4,3")["shape"] == [-2]
    status, message = infer("2,3,4", "2,5,4")
    assert status == 1
    assert "[Sample] a [2, 3, 4] and b [2, 5, 4] do not broadcast: dim -2 is 3 and 5" in message
    assert infer("1", "1", "--dtype", "a=int32")[0] == 1


def test_refused_inputs_exit_1(cli, add):
    np.save("wide.npy", np.ones(3))
    result = cli("run", "add", "--input", "a=wide.npy", "--input", "b=row.npy", "--out", "out")
    assert (result.exit_code, "--dtype a=float16 converts it" in result.stderr) == (1, True)
    np.save("odd.npy", np.ones(7, np.float32))
    result = cli("run", "add", "--input", "a=a.npy", "--input", "b=odd.npy", "--out", "out")
    assert (result.exit_code, "do not broadcast" in result.stderr) == (1, True)
    result = cli(*add, "--dtype", "a=float16")
    assert (result.exit_code, "does not take (a: float16, b: float32)" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("generate missing.yaml -o p", "missing.yaml: error: cannot read"),
        ("generate a.npy -o p", "a.npy"),
        ("generate add -o p", "cannot read"),
        ("generate add/.opgen/specs/sample.yaml", "--output"),
        ("generate add/.opgen/specs/sample.yaml -o a.npy", "not a folder"),
        ("generate add/.opgen/specs/sample.yaml -o a.npy/p", "Not a directory"),
        ("generate add/.opgen/specs/sample.yaml -o p --verify --check", "does not go with"),
        ("new 9lives", "not an operator type"),
        ("new Op --from rellu", "Did you mean 'relu'?"),
        ("new Op -o a.npy", "already exists"),
        ("verify missing", "not a folder"),
        ("verify add/op_kernel", "not an operator project"),
        ("verify add --op Sampel", "Did you mean 'Sample'?"),
        ("verify add --soc ascend310b", "not configured for ascend310b"),
        ("run add/op_kernel --out out", "no op_host"),
        ("run add --out out --input a=a.npy", "input 'b' of Sample is missing"),
        ("run add --out out --input a.npy", "NAME=VALUE"),
        ("run add --out out --input a=missing.npy", "cannot read"),
        ("run add --out out --input a=add/build.sh", "numpy.save"),
        ("RUN --input c=a.npy", "no input 'c'"),
        ("RUN --attr scael=1", "Did you mean 'scale'?"),
        ("RUN --attr scale=big", "expected a number"),
        ("RUN --attr axes=1,x", "whole number"),
        ("RUN --dtype a=flaot16", "Did you mean 'float16'?"),
        ("RUN --dtype a=int32", "cannot represent"),
        ("RUN --soc Ascend999", "unknown chip"),
        ("RUN --timeout 0", "timeout"),
        ("RUN --fast", "--fast"),
        ("infer add --shape a=2x3 --shape b=", "not a shape"),
        ("infer add --shape a=-3 --shape b=", "cannot have the shape"),
        ("infer add --shape a=1 --shape a=2", "twice"),
        ("check add --toolkit .", "not a CANN toolkit"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, add, command, words):
    before = snapshot(Path())
    result = cli(*command.replace("RUN", " ".join(add)).split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
    assert snapshot(Path()) == before


def test_a_missing_compiler_is_explained(cli, add, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    result = cli("verify", "add")
    assert (result.exit_code, "CXX is 'no-such-compiler'" in result.stderr) == (2, True)
    result = cli("generate", SAMPLES / "relu.yaml", "-o", "p", "--verify")
    assert (result.exit_code, Path("p/build.sh").exists()) == (2, True)


def test_no_command_gives_the_help(cli):
    assert cli().output.strip() == cli("--help").output.strip()


def test_undo_tells_a_removed_file_from_a_reverted_one(cli, add):
    cli("generate", SAMPLES / "relu.yaml", "-o", "add")
    assert {"removed   op_kernel/relu_custom.cpp", "reverted  README.md"} < set(cli("undo", "add").stdout.splitlines())


def test_every_exported_error_is_an_opgen_error():
    errors = {name: getattr(opgen, name) for name in opgen.__all__ if name.endswith("Error")}
    assert issubclass(errors["NotModelledError"], opgen.InputError)
    assert all(issubclass(error, opgen.OpgenError) for error in errors.values())


OLDER_HEADERS = {
    "tools/tikicpulib/lib/include/stub_def.h": "",
    "{base}/ascendc/include/basic_api/kernel_operator.h": "#ifdef __NPU_ARCH__\n#error\n#endif\n{model}",
    "{base}/ascendc/include/highlevel_api/tiling/platform/platform_ascendc.h": "",
}
NEWER_HEADERS = {
    "tools/cpudebug/include/stub_def.h": "",
    "{base}/asc/include/kernel_operator.h": '#include "interface.h"',
    "{base}/asc/include/basic_api/interface.h": '#include "body.h"',
    "{base}/asc/impl/basic_api/body.h": "#if __NPU_ARCH__ == 2201\n{model}\n#endif",
}


@pytest.mark.parametrize(
    ("base", "headers"), [("x86_64-linux", OLDER_HEADERS), (".", OLDER_HEADERS), ("aarch64-linux", NEWER_HEADERS)]
)
def test_check_finds_a_toolkits_headers(cli, add, monkeypatch, base, headers):
    """The model's headers stand in for the toolkit's, laid out as an installation has them."""
    for name, text in headers.items():
        path = Path("toolkit", name.format(base=base))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.format(model=f'#include "{INCLUDE}/kernel_operator.h"') + "\n")
    Path("toolkit", base, "include").mkdir()
    for entry in INCLUDE.iterdir():
        if entry.name != "kernel_operator.h":
            Path("toolkit", base, "include", entry.name).symlink_to(entry)
    monkeypatch.setenv("ASCEND_HOME_PATH", "toolkit")
    result = cli("check", "add")
    assert (result.exit_code, result.stdout.count("ok    ")) == (0, 4)
    edit(Path("add/op_kernel/sample.cpp"), "Muls(", "Mulz(")
    result = cli("check", "add")
    assert (result.exit_code, "Mulz" in result.stdout) == (1, True)
