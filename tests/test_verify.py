"""`verify` passes what is right, and fails on each fault planted in a generated project."""

import json
import shlex

import numpy as np
import pytest
from support import SAMPLES, assert_formatted, assert_verified, edit, make_project, slow_among, spec_text

import opgen
from opgen.cases.case import Case
from opgen.hardware import CHIPS, DTYPES
from opgen.schedules.flat.tiling import Split, split_fields
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import BLOCK_DIM
from opgen.verify.accuracy import judge

HOST, KERNEL, STRUCT = "op_host/sample.cpp", "op_kernel/sample.cpp", "op_kernel/sample_tiling.h"
SLOW = "softmax reduce_sum rotary add_rms_norm rotary_cache group_norm_silu cross_entropy layer_norm_grad"
SLOW += " gather_skeleton move_skeleton scaled_add masked_clip adam_step gelu"


@pytest.mark.parametrize(
    "sample",
    slow_among(sorted(path.name for path in SAMPLES.glob("*.yaml")), *(f"{name}.yaml" for name in SLOW.split())),
)
def test_sample(tmp_path, sample):
    opgen.generate(SAMPLES / sample, tmp_path)
    assert_formatted(tmp_path)
    (report,) = assert_verified(tmp_path).operators
    assert report.values_checked == (opgen.load_spec(SAMPLES / sample).formula is not None)
    assert next(stage.cases for stage in report.stages if stage.name == "tiling") > 300


@pytest.fixture(scope="module")
def relu(tmp_path_factory):
    return opgen.generate(SAMPLES / "relu.yaml", tmp_path_factory.mktemp("relu")).directory


@pytest.mark.parametrize(("soc", "cores"), [("Ascend910B2", 48), ("Ascend910B4", 40), ("Ascend310B1", 1)])
@pytest.mark.parametrize("shape", [(1, 3, 256, 256), (2, 3, 512, 512), (4, 3, 1024, 1024), (), (2, 0, 3)])
def test_relu(relu, soc, cores, shape):
    x = np.random.default_rng(0).standard_normal(shape, np.float32).astype(np.float16)
    result = opgen.run(relu, {"x": x}, soc=soc, strict=True)
    np.testing.assert_array_equal(result.outputs["y"], np.maximum(x, 0), strict=True)
    assert result.counts.gm_read_bytes == result.counts.gm_write_bytes == x.nbytes
    assert result.block_dim == (cores if x.size > 10**6 else min(24, cores) if x.size > 1 else 1)


@pytest.mark.parametrize("soc", ["Ascend910B2", "Ascend910B4", "Ascend310B1"])
def test_relu_beside_every_boundary(relu, soc):
    *_, values, large = assert_verified(relu, soc=soc).operators[0].stages
    assert (values.name, values.cases > 40, large.name) == ("values", True, "large")


def test_a_skeleton_copies_and_says_that_values_were_not_checked(tmp_path, cli):
    outputs = {"y": "int8", "z": "float32"}
    project = make_project(tmp_path / "p", None, {"x": "int8", "w": "int64"}, outputs)
    x = np.arange(-50, 51, dtype=np.int8)
    result = opgen.run(project, {"x": x, "w": x.astype(np.int64)}, strict=True)
    assert (result.outputs["y"].tolist(), result.outputs["z"].any()) == (x.tolist(), False)
    assert (project / KERNEL).read_text().count("TODO") == 1
    result = cli("verify", project)
    assert result.exit_code == 0
    assert "values were not checked" in result.stdout


def test_an_unused_input_has_the_shape_that_it_declares(tmp_path):
    shapes = {"b": ["C"], "x": ["B", "R", "C"], "table": [2, "C + 1", "N"], "twin": "same(table)"}
    project = make_project(
        tmp_path, "y = x * 2", {name: {"dtype": "float32", "shape": shapes[name]} for name in shapes}
    )
    assert_verified(project, effort="quick")
    x, table = np.arange(24, dtype=np.float32).reshape(2, 3, 4), np.zeros((2, 5, 7), np.float32)
    inputs = {"b": x[0, 0], "x": x, "table": table, "twin": table}
    result = opgen.run(project, inputs, strict=True)
    np.testing.assert_array_equal(result.outputs["y"], x * 2, strict=True)
    assert result.counts.gm_read_bytes == x.nbytes
    with pytest.raises(opgen.RefusalError, match="as C is in b"):
        opgen.run(project, inputs | {"b": x[0, 0, :3]})


def faulty_project(folder):
    inputs = {"a": "T", "b": {"dtype": "T", "shape": "same(a)"}}
    attrs = {"scale": {"type": "float", "default": 1.5}}
    return make_project(
        folder, "y = tanh(a) + b * scale", inputs, {"y": "T"}, types={"T": ["float16", "float32"]}, attrs=attrs
    )


PLANTED = {
    "no tail core": (HOST, "CeilDiv(work, coreLength)", "std::max<uint64_t>(work / coreLength, 1)", "tiling", "cover"),
    "idle cores": (HOST, "CeilDiv(work, coreLength)", "chipCores", "tiling", "no work"),
    "32-bit count": (HOST, "const int64_t length", "const int32_t length", "tiling", "tiling"),
    "narrow field": (STRUCT, "uint64_t totalLength", "uint32_t totalLength", "tiling", "totalLength overflows"),
    "unset field": (HOST, "tiling.coreLength = coreLength;", "", "tiling", "coreLength is"),
    "unaligned": (HOST, "ALIGN_LENGTH = 512", "ALIGN_LENGTH = 8", "tiling", "coreLength is 8"),
    "beyond UB": (HOST, "(ubBytes - RESERVED_UB_BYTES) /", "2 * ubBytes /", "tiling", "bytes of UB"),
    "fixed cores": (HOST, "platform.GetCoreNumAiv()", "48", "tiling", "blocks are launched on 40"),
    "wrong scalar": (HOST, "scaleAttr;", "1.5f;", "tiling", "scale is 1.5"),
    "no size check": (HOST, "length < 0", "length < -1", None, "tiling"),
    "no dtype check": (HOST, " && row.b == b->GetDataType()", "", "tiling", "should refuse"),
    "host crash": (HOST, "static_cast<uint64_t>(length), 1)", "static_cast<uint64_t>(length), 0)", None, ""),
    "InferShape": (HOST, "*y = *a;", "*y = gert::Shape();", "shapes", "InferShape gives"),
    "InferDataType": (HOST, "context->GetRequiredInputDataType(0)", "ge::DT_FLOAT", "shapes", "InferDataType gives"),
    "OpDef": (HOST, "Float(1.5f)", "Float(2.5f)", "opdef", "attributes"),
    "host does not compile": (HOST, "SetBlockDim", "SetBlokDim", "opdef", "SetBlokDim"),
    "wrong call": (KERNEL, " Add(", " Sub(", "values", "should be"),
    "slightly wrong": ("op_kernel/sample_math.h", "-0.33333144f", "-0.35f", "values", "should be"),
    "attribute ignored": (KERNEL, "tiling_.scale", "1.5f", "values", "should be"),
    "wrong tile": (KERNEL, "bGm_[offset]", "bGm_[0]", "values", "should be"),
    "wrong core": (KERNEL, "(b) + start", "(b)", "values", "should be"),
    "overrun": (KERNEL, "length * sizeof(Element)", "(length * sizeof(Element) + 31) / 32 * 32", "values", "gm-bounds"),
    "last element lost": (KERNEL, "offset < length_", "offset + 1 < length_", "values", "never written"),
    "leak": (KERNEL, "bQueue_.FreeTensor(bLocal);", "", "values", "[queue]"),
    "missing barrier": (
        KERNEL,
        "PipeBarrier<PIPE_V>();\n        Add(",
        "Add(",
        "values",
        "--strict makes that a fault",
    ),
    "kernel does not compile": (KERNEL, " Muls(", " Mulz(", "kernel", "Mulz"),
}


@pytest.mark.parametrize("name", PLANTED)
def test_planted_fault(tmp_path, name):
    file, old, new, stage, words = PLANTED[name]
    edit(faulty_project(tmp_path) / file, old, new)
    effort = "full" if stage == "tiling" else "quick"
    report = opgen.verify_project(tmp_path, strict=True, soc="Ascend910B4", dtypes={"a": "float32"}, effort=effort)
    assert not report.passed
    first = next(found for found in report.operators[0].stages if found.failed)
    assert stage in (None, first.name)
    assert words in "\n".join(failure.message for failure in first.failures)


@pytest.mark.parametrize("name", ["wrong tile", "narrow field", "InferShape", "no dtype check"])
def test_the_printed_command_repeats_the_failure(tmp_path, cli, name):
    file, old, new, _, _ = PLANTED[name]
    project = faulty_project(tmp_path / "with space")
    pristine = (project / file).read_bytes()
    edit(project / file, old, new)
    result = cli("verify", project, "--json", "--soc", "Ascend910B4", "--dtype", "a=float32")
    failure = next(f for stage in json.loads(result.stdout)["operators"][0]["stages"] for f in stage["failures"])
    command = shlex.split(failure["command"])[1:]
    again = cli(*command)
    assert (result.exit_code, again.exit_code) == (1, 1)
    assert failure["message"] in again.stdout
    (project / file).write_bytes(pristine)
    assert cli(*command).exit_code == 0


def test_a_warning_passes_unless_strict(tmp_path):
    edit(faulty_project(tmp_path) / KERNEL, *PLANTED["missing barrier"][1:3])
    report = opgen.verify_project(tmp_path, effort="quick")
    assert report.passed
    assert "warning [barrier]" in str(report)


def test_dims_and_formats(tmp_path):
    inputs = {
        "x": {"dtype": ["float16", "float32"], "format": ["NCHW", "NHWC"], "shape": ["N", 3, "H", "H"]},
        "w": {"dtype": "float32", "shape": [-1, "C", -1, -1]},
    }
    assert_verified(make_project(tmp_path, "y = x * w", inputs, unknown_dims="resolve"))


def test_an_output_type_that_the_inputs_leave_open(tmp_path):
    types = {"T": ["float16", "bool"], "U": ["int32", "bfloat16", "bool"]}
    project = make_project(tmp_path, "y = cast(x, U)", {"x": "T"}, {"y": "U"}, types=types)
    assert_verified(project, effort="quick")
    result = opgen.run(project, {"x": np.float16([2.7, 0])}, dtypes={"y": "bool"})
    assert result.outputs["y"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("tiling", "words"),
    [
        (Split(2, 3000, 1024, 512), "cover 2048 of 3000"),
        (Split(4, 3000, 1024, 512), "core 3 is launched but has no work"),
        (Split(3, 3000, 1000, 512), "boundary"),
        (Split(3, 3000, 1024, 520), "boundary"),
        (Split(3, 3000, 1024, 32768), "bytes of UB"),
        (Split(3, 3000, 1024, 0), "at least 1"),
        (Split(1, 3000, 2**63, 512), "overflows"),
    ],
)
def test_invariants(tiling, words):
    schedule = choose_schedule(opgen.parse_spec(spec_text("y = x", {"x": "float16"}, {"y": "float16"})))
    tiler, case = schedule.tiler(), Case(CHIPS["Ascend910B2"], schedule.op.rows[0], {"x": (3000,)}, {})

    def broken(split):
        return list(
            tiler.broken_invariants(case, tiler.tile(case), {**split_fields(split), BLOCK_DIM: split.block_dim})
        )

    assert broken(Split(3, 3000, 1024, 512)) == []
    assert [words in message for message in broken(tiling)] == [True]


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        (lambda y: y * np.float32(1 + 1e-4), True),
        (lambda y: y * np.float32(1 + 2e-4), False),  # the mean
        (lambda y: np.where(y == 7, np.float32(7.008), y), True),
        (lambda y: np.where(y == 7, np.float32(7.009), y), False),  # the largest
        (lambda y: np.where(y == 7, np.nan, y), False),
        (lambda y: np.where(np.isinf(y), np.float32(3.4e38), y), False),
        (lambda y: np.where(np.arange(y.size) < 2, np.float32(1e-6), y), True),  # two small misses
        (lambda y: np.where(np.arange(y.size) < 3, np.float32(1e-6), y), False),
        (lambda y: np.where(np.arange(y.size) < 1, np.float32(1), y), False),  # a miss that is not small
    ],
)
def test_accuracy_rule(change, passes):
    golden = np.float32([0, 0, 0, np.inf, np.nan, *range(1, 100)])
    assert (judge(change(golden), golden, golden, DTYPES["float32"]).problem == "") == passes


def test_agreement_with_float32_is_right_and_reported(tmp_path):
    (report,) = assert_verified(make_project(tmp_path, "y = x * x / x"), effort="quick").operators
    assert any("step by step" in note for note in report.notes)


def test_a_quick_effort_tries_less_and_says_so(tmp_path, cli):
    project = make_project(tmp_path / "p", "y = -x")
    report = json.loads(cli("verify", project, "--effort", "quick", "--soc", "Ascend910B4", "--json").stdout)
    cases = {stage["name"]: stage["cases"] for stage in report["operators"][0]["stages"]}
    assert (report["passed"], report["effort"], cases["shapes"], "large" in cases) == (True, "quick", 30, False)
    assert "Passed on the CPU model. " in str(opgen.verify_project(project, shapes={"x": [9]}))
    refused = cli("verify", project, "--effort", "quik")
    assert (refused.exit_code, "Did you mean 'quick'?" in refused.stderr) == (2, True)
