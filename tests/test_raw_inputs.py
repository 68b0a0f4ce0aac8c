"""`run` on files of raw bytes."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support import make_project

import opgen

VALUES = np.float32([[1, -2.5, 3], [0.125, 5, -6]])
BOTH = "--input a=a.bin --shape a=2,3 --input b=b.bin --shape b=2,3"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    types = {"T": ["float16", "float32", "bfloat16"]}
    return make_project(tmp_path_factory.mktemp("raw"), "y = a + b", {"a": "T", "b": "T"}, {"y": "T"}, types=types)


@pytest.fixture
def run(cli, project):
    for name in "ab":
        VALUES.astype(np.float16).tofile(f"{name}.bin")
    np.save("b.npy", VALUES.astype(np.float16))
    return lambda words: cli("run", project, *words.split(), *["--out", "out"] * ("--time-only" not in words))


@pytest.mark.parametrize(
    "words",
    [
        f"{BOTH} --dtype a=float16",
        f"{BOTH} --dtype y=float16",
        "--input a=a.bin --shape a=2,3 --input b=b.npy",
        "--input a=a.bin --shape a=2,3 --input b=named.bin --shape b=2,3",
    ],
)
def test_one_dtype_settles_the_others(run, words):
    shutil.copy("b.npy", "named.bin")  # its header tells what it is
    result = run(words)
    assert result.exit_code == 0, result.output
    np.testing.assert_array_equal(np.load("out/y.npy"), (2 * VALUES).astype(np.float16), strict=True)


def test_bfloat16_is_two_bytes(run):
    for name in "ab":
        (VALUES.view(np.uint32) >> 16).astype(np.uint16).tofile(f"{name}.bin")
    assert run(f"{BOTH} --dtype a=bfloat16").exit_code == 0
    assert np.load("out/y.npy").tolist() == (2 * VALUES).tolist()


def test_a_scalar_an_empty_file_and_a_launch_that_is_only_timed(run):
    np.float16(2).tofile("b.bin")
    assert run("--input a=a.bin --shape a=2,3 --input b=b.bin --shape b= --dtype a=float16").exit_code == 0
    assert np.load("out/y.npy").tolist() == (VALUES + 2).tolist()
    assert "Estimate" in run("--time-only --shape a=4096 --input b=b.bin --shape b= --dtype a=float16").stdout
    Path("a.bin").write_bytes(b"")
    assert run("--input a=a.bin --shape a=0,3 --input b=b.bin --shape b= --dtype a=float16").exit_code == 0
    assert np.load("out/y.npy").shape == (0, 3)


def test_a_list_whose_dtype_is_the_only_one(cli, tmp_path):
    tensors = [{name: {"dtype": "int32", "list": True}} for name in "xy"]
    folder = make_project(tmp_path / "p", "y = x + 1", *tensors)
    np.int32([1, 2, 3, 4]).tofile("0.bin")
    np.int32([7]).tofile("1.bin")
    result = opgen.run(folder, {"x": ["0.bin", "1.bin", np.int32([9])]}, shapes={"x": [[2, 2], [1]]})
    assert [each.tolist() for each in result.outputs.values()] == [[[2, 3], [4, 5]], [8], [10]]
    words = ["run", folder, "--input", "x=0.bin", "--input", "x=1.bin", "--shape", "x=4", "--out", "out"]
    assert "1.bin: error" in (error := cli(*words).stderr) and "once for each member" in error
    assert cli(*words, "--shape", "x=1").exit_code == 0
    assert np.load("out/y[1].npy").tolist() == [8]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (BOTH, "a.bin: error: raw data needs a dtype, and Sample takes several for a. Give --dtype a=D, with one of"),
        ("--input a=a.bin --input b=b.npy", "needs a shape. Give --shape a=DIMS"),
        (f"{BOTH} --dtype a=float32", "has 12 bytes, and float32 [2, 3] takes 24. As float32 it holds 3 elements"),
        ("--input a=a.bin --shape a=5 --input b=b.npy", "has 12 bytes, and float16 [5] takes 10"),
        ("--input a=a.bin --shape a=-1,3 --input b=b.npy", "needs known dims"),
        ("--input a=a.bin --shape A=2,3 --input b=b.npy", "no input 'A'"),
        ("--input a=a.bin --shape a=2,3 --input b=b.npy --shape b=6", "and it has [2, 3]"),
        ("--input a=a.bin --shape a=2,3 --shape b=6 --dtype a=float16", "or a file for b"),
        ("--input a=. --shape a=2,3 --input b=b.npy", "cannot read"),
    ],
)
def test_bad_input_is_one_error(run, words, message):
    result = run(words)
    assert result.exit_code == 2 and message in result.stderr and result.stderr.count("error:") == 1
    assert not Path("out").exists()
