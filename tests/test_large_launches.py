"""`verify` finds 32-bit offsets and lengths in launches past 2^32 elements, and passes right kernels there."""
# A table of edits reads best at one case to a line.
# ruff: noqa: E501

import re
import shlex
from dataclasses import replace

import pytest
from support import edit, make_project

import opgen
from opgen.cases.effort import QUICK

HOST, KERNEL = "op_host/sample.cpp", "op_kernel/sample.cpp"
WALK, OPERAND = "op_kernel/lib/box_walk.h", "op_kernel/lib/box_operand.h"
MANY, ONE, OLD = "Ascend910B2", "Ascend310B1", "Ascend310P3"
SOCS = ["ascend910b", "ascend310b"]
HALF, HALVES = {"x": "float16"}, {"x": {"dtype": "float16", "list": True}}
Y, YS = {"y": "float16"}, {"y": {"dtype": "float16", "list": True}}
SPECS = {
    "flat": ("y = relu(x)", HALF, Y, {"soc": [*SOCS, "ascend310p"]}),
    "in place": ("x = x + 1", HALF, HALF, {}),
    "broadcast": ("y = a - b", {"a": "float16", "b": "float16"}, Y, {"soc": SOCS}),
    "rows": ("y = sum(x, axis=-1)", HALF, Y, {}),
    "any axes": ("y = x - max(x, axis=axes, keepdims=True)", HALF, Y, {"attrs": {"axes": "list_int"}}),
    "total": ("y = max(x)", HALF, Y, {}),
    "split": ("a, b = split(x, 2, axis=-1)\ny = a - b", HALF, Y, {}),
    "one piece": ("a, b = split(x, 2, axis=0)\ny = -a", HALF, Y, {}),
    "list": ("y = -x", HALVES, YS, {}),
    "list total": ("y = max(x)", HALVES, YS, {}),
    "skeleton": (None, HALF, Y, {"soc": SOCS}),
    "own lengths": (
        None,
        {"x": "float16", "w": "float16"},
        {"y": {"dtype": "float16", "shape": "concat(x, w, axis=0)"}},
        {},
    ),
}
SPECS |= {
    f"{name} in boxes": (*SPECS[name][:3], {**SPECS[name][3], "schedule": "general"})
    for name in ("broadcast", "rows", "any axes", "total", "split")
}
START, LOOP, READ = "const uint64_t start =", "for (uint64_t offset", "xGm_[offset]"
READ_32 = "xGm_[static_cast<uint32_t>(offset)]"
BYTES_32 = "reinterpret_cast<__gm__ half*>(x + static_cast<uint32_t>(start * sizeof(half)))"
FIRST = "xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x) + start"
RELEASE = "        yQueue_.EnQue(yLocal);\n"
PEEK = "PipeBarrier<PIPE_ALL>(); const float first = xLocal.GetValue(0); PipeBarrier<PIPE_ALL>();"
IN_TURN = [
    (KERNEL, "= static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength", "= 0"),
    (KERNEL, "rest < tiling.coreLength ? rest : tiling.coreLength", "rest"),
    (KERNEL, "offset = 0;", "offset = GetBlockIdx() * tiling_.tileLength;"),
    (KERNEL, "offset += ", "offset += GetBlockNum() * "),
]
TWO_PHASES = [
    (KERNEL, "public:", "public: bool zero = true;"),
    (
        KERNEL,
        "kernel.Process();",
        "kernel.Process(); SyncAll(); SetAtomicAdd<half>(); kernel.zero = false; kernel.Process(); SetAtomicNone();",
    ),
    (KERNEL, "KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0"),
    (KERNEL, RELEASE, "PipeBarrier<PIPE_V>(); if (zero) { Duplicate(yLocal, half(0), count); }" + RELEASE),
    (HOST, "workspace[0] = launch.workspaceBytes", "workspace[0] = platform.GetLibApiWorkSpaceSize()"),
]


def case(name, spec, soc, *rest, slow=True):
    return pytest.param(spec, soc, *rest, id=name, marks=[pytest.mark.slow] * slow)


@pytest.fixture
def project(tmp_path):
    def make(spec, edits=(), **more):
        *parts, keys = SPECS[spec]
        make_project(tmp_path / "p", *parts, **keys, **more)
        for file, old, new in edits:
            edit(tmp_path / "p" / file, old, new)
        return tmp_path / "p"

    return make


def verify(folder, **options):
    return opgen.verify_project(folder, effort=replace(QUICK, large_launches=True), **options)


def large_stage(report):
    *others, last = report.operators[0].stages
    assert last.name == "large", str(report)
    assert not any(stage.failed for stage in others), str(report)
    return last


# fmt: off
PLANTED = [
    case("int32 start", "flat", MANY, [(KERNEL, START, "const int32_t start =")], r"gm-bounds.* of x", slow=False),
    case("uint32 start", "flat", MANY, [(KERNEL, START, "const uint32_t start =")], "never written|gm-bounds|race", slow=False),
    case("uint32 start on 310P", "flat", OLD, [(KERNEL, START, "const uint32_t start =")], "never written|race"),
    case("uint32 start in place", "in place", MANY, [(KERNEL, START, "const uint32_t start =")], "never written|race"),
    case("uint32 rest", "flat", MANY, [(KERNEL, "const uint64_t rest = tiling", "const uint32_t rest = tiling")], "never written", slow=False),
    case("bytes", "flat", MANY, [(KERNEL, FIRST, f"xGm_.SetGlobalBuffer({BYTES_32}")], "never read"),
    case("int32 offset", "flat", ONE, [(KERNEL, LOOP, "for (int32_t offset")], "never written"),
    case("uint32 offset", "flat", ONE, [(KERNEL, LOOP, "for (uint32_t offset")], r"hang.*wraps around at 2\^32 elements", slow=False),
    case("uint32 length", "flat", ONE, [(KERNEL, "uint64_t length_", "uint32_t length_")], "never written"),
    case("uint32 read", "flat", ONE, [(KERNEL, READ, READ_32)], "never read"),
    case("uint32 parameter", "flat", ONE, [(KERNEL, "CopyOut(uint64_t offset", "CopyOut(uint32_t offset")], "never written"),
    case("only the values", "flat", ONE, [(KERNEL, "Compute(length);", "Compute(length, offset);"), (KERNEL, "Compute(uint32_t count)", "Compute(uint32_t count, int32_t at)"), (KERNEL, RELEASE, "PipeBarrier<PIPE_V>(); if (at < 0) { Duplicate(yLocal, half(0), count); }\n" + RELEASE)], r"y\[.*\] is 0.0 and should be", slow=False),
    case("tiles in turn", "flat", MANY, [*IN_TURN, (KERNEL, LOOP, "for (uint32_t offset")], "hang"),
    case("fewer cores", "flat", MANY, [(HOST, "platform.GetCoreNumAiv()", "4"), (KERNEL, START, "const uint32_t start =")], "never written|race"),
    case("box offset", "broadcast in boxes", MANY, [(WALK, "uint64_t offset = 0", "uint32_t offset = 0")], "never written|race", slow=False),
    case("box origin", "broadcast in boxes", ONE, [(WALK, "uint64_t origin", "uint32_t origin")], "never written|gm-bounds"),
    case("broadcast operand", "broadcast in boxes", MANY, [(OPERAND, "const uint64_t offset = this", "const uint32_t offset = this"), (OPERAND, "uint64_t inGm", "uint32_t inGm")], "never read|should be"),
    case("row offset", "rows in boxes", MANY, [(OPERAND, "const uint64_t origin", "const uint32_t origin")], "never|race", slow=False),
    case("stride", "any axes in boxes", MANY, [(OPERAND, "uint64_t gmStrides_", "uint32_t gmStrides_")], "never|race|should be"),
    case("long row", "total in boxes", MANY, [(WALK, "uint64_t origin", "uint32_t origin")], "never read|gm-bounds"),
    case("piece", "split in boxes", MANY, [(OPERAND, "uint64_t inGm", "uint32_t inGm")], "never read|should be"),
    case("piece gap", "split in boxes", MANY, [(OPERAND, "uint64_t pieceGap_", "int32_t pieceGap_")], "gm-bounds|never read"),
    case("list start", "list", MANY, [(KERNEL, START, "const uint32_t start =")], "never written|race"),
    case("member length", "list", MANY, [(KERNEL, "const uint64_t length", "const uint32_t length")], "never written"),
    case("reduced member", "list total", MANY, [("op_kernel/lib/foreach_walk.h", "const uint64_t length", "const uint32_t length")], "never read"),
    case("skeleton", "skeleton", MANY, [(KERNEL, START, "const uint32_t start =")], "never written|race"),
    case("own lengths", "own lengths", MANY, [(KERNEL, "uint64_t start_", "uint32_t start_")], "never written|race"),
    case("with a guess", "flat", MANY, [(KERNEL, RELEASE, PEEK + RELEASE), (KERNEL, "const uint64_t rest = tiling", "const uint32_t rest = tiling")], "never written"),
]
RIGHT = [
    *(case(spec, spec, MANY, [(KERNEL, "using namespace AscendC;", "using namespace AscendC; // edited")], "addresses of", slow=spec != "list total") for spec in SPECS),
    case("tiles in turn", "flat", MANY, IN_TURN, "values of a few tiles"),
    case("zeros, SyncAll and then atomics", "flat", MANY, TWO_PHASES, "addresses of"),
    case("310P", "flat", OLD, [], "values of a few tiles"),
    case("cores in reverse", "flat", MANY, [(KERNEL, "(GetBlockIdx())", "(GetBlockNum() - 1 - GetBlockIdx())")], "values of a few tiles"),
    case("cores out of order", "flat", MANY, [(KERNEL, "(GetBlockIdx())", "((GetBlockIdx() + 7) % GetBlockNum())")], "addresses of all cores", slow=False),
    case("a scalar from each tile", "flat", MANY, [(KERNEL, RELEASE, PEEK + "yLocal.SetValue(0, half(first <= 0 ? 0.0f : first)); PipeBarrier<PIPE_ALL>();" + RELEASE)], "addresses of"),
    case("a scalar in each result", "flat", ONE, [(KERNEL, RELEASE, PEEK + "Duplicate(yLocal, half(first > 0 ? first : 0.0f), 1);" + RELEASE)], "addresses of"),
]
# fmt: on


@pytest.mark.parametrize(("spec", "soc", "edits", "words"), PLANTED)
def test_planted(project, spec, soc, edits, words):
    stage = large_stage(verify(project(spec, edits), soc=soc))
    assert stage.failed
    assert re.search(words, stage.failures[0].message), stage.failures[0].message


@pytest.mark.parametrize(("spec", "soc", "edits", "words"), RIGHT)
def test_right(project, spec, soc, edits, words):
    report = verify(project(spec, edits), soc=soc, strict=True)
    assert not large_stage(report).failed, str(report)
    assert words in large_stage(report).summary


def test_a_failure_comes_with_a_command_that_repeats_it(project, cli):
    report = verify(project("flat", [(KERNEL, START, "const int32_t start =")]), soc=MANY)
    failure = large_stage(report).failures[0]
    result = cli(*shlex.split(failure.command)[1:])
    assert (result.exit_code, failure.message in result.stdout) == (1, True), result.stdout


def test_wrong_values_in_a_sample_have_a_writer(project):
    edits = next(each.values[2] for each in PLANTED if each.id == "only the values")
    (failure,) = large_stage(verify(project("flat", edits), soc=ONE, shapes={"x": [2**32]})).failures
    first = failure.wrong.first
    assert (first.index[0] >= 2**31, first.core, first.tile, first.computed_by.api) == (True, 0, None, "Duplicate")
    assert (failure.patterns[0], failure.patterns[-1]) == ("only past 2^31 elements", "every wrong value is 0")


def test_small_inputs_with_a_large_broadcast_are_sampled(project):
    report = verify(project("broadcast"), soc=MANY, shapes={"a": (70_001, 1), "b": (65_537,)})
    assert (large_stage(report).failed, report.operators[0].values_checked) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize(("edits", "failed"), [([], 0), ([(KERNEL, READ, READ_32)], 1)])
def test_a_reference_gives_the_values(project, tmp_path, edits, failed):
    (tmp_path / "ref.py").write_text("def reference(x):\n    return x")
    report = verify(project("skeleton", edits), soc=ONE, reference=tmp_path / "ref.py")
    assert large_stage(report).failed == failed
    assert ("should be" if failed else "values of a few tiles") in str(report)


@pytest.mark.slow
def test_a_reference_that_looks_at_the_size_gives_none(project, tmp_path):
    (tmp_path / "ref.py").write_text("def reference(x):\n    return x * 0 + x.size % 7")
    fill = "Duplicate(yLocal, half(static_cast<int32_t>(tiling_.totalLength % 7)), count)"
    folder = project("skeleton", [(KERNEL, "CopyTile(yLocal, xLocal, count)", fill)])
    stage = large_stage(verify(folder, soc=MANY, reference=tmp_path / "ref.py", shapes={"x": (2**32,)}))
    assert (stage.failed, stage.summary.endswith("no values")) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize(("start", "failed"), [("uint32_t", 0), ("int32_t", 1)])
def test_an_operator_that_refuses_such_sizes_is_run_below_them(project, start, failed):
    support = [{"require": "size(x) < 4294967296", "reason": "too large"}]
    folder = project("flat", [(KERNEL, START, f"const {start} start =")], support=support)
    stage = large_stage(verify(folder, soc=MANY))
    assert (stage.failed, "up to 2," in stage.summary) == (failed, True)


SCALAR_LOOP = (
    "for (uint32_t i = 0; i < count; ++i) { PipeBarrier<PIPE_ALL>(); yLocal.SetValue(i, yLocal.GetValue(i)); }"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (RELEASE, SCALAR_LOOP + "PipeBarrier<PIPE_ALL>();" + RELEASE, "it would take too long"),
        (RELEASE, "xLocal.GetPhyAddr();" + RELEASE, "raw pointer"),
        (
            "tiling_ = tiling;",
            "tiling_ = tiling; if (tiling.totalLength) { volatile uint8_t first = *x; }",
            "raw pointer",
        ),
    ],
)
def test_what_cannot_be_sampled_is_a_note(project, old, new, words):
    report = verify(project("flat", [(KERNEL, old, new)]), soc=ONE)
    assert report.passed, str(report)
    assert any("no verdict" in note and words in note for note in report.operators[0].notes), str(report)


@pytest.mark.slow
def test_a_kernel_may_stop_reading_once_it_has_the_answer(tmp_path):
    """Any true element settles the result, and core 0 alone works."""
    folder = make_project(tmp_path, "y = x * 0 + 1", {"x": "int32"}, {"y": "int32"})
    peek = "PipeBarrier<PIPE_ALL>(); done_ = xLocal.GetValue(0) != 0; PipeBarrier<PIPE_ALL>();"
    edit(folder / KERNEL, "uint64_t length_;", "bool done_ = false; uint64_t length_;")
    edit(folder / KERNEL, "DataCopyPad(xLocal,", "if (!done_) DataCopyPad(xLocal,")
    edit(folder / KERNEL, "Formula(yLocal, xLocal, count);", f"if (!done_) {{ {peek} }} Duplicate(yLocal, 1, count);")
    report = verify(folder, soc=MANY, shapes={"x": (2**30,)})
    assert report.passed, str(report)
    assert "depends on the data" in str(report)
