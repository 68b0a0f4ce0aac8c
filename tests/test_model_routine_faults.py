"""A planted fault for each rule of the library routines. The same code with one change must draw no finding."""

import pytest
from routine_bench import routine_bench, snippet
from test_model_faults import assert_found

from opgen.model import FaultError, NotModelledError

pytestmark = pytest.mark.slow


def case(name, kind, words, code, wrong, right):
    """`code` has an @ where the two differ."""
    return pytest.param(kind, words, snippet(code.replace("@", wrong)), snippet(code.replace("@", right)), id=name)


def unknown(name, code, wrong, right):
    return pytest.param(snippet(code.replace("@", wrong)), snippet(code.replace("@", right)), id=name)


SOFT = "SoftMaxTiling s; SoftMaxTilingFunc(SHAPE(4, 32), 4, 1024, s); SoftMaxShapeInfo n{4, 32, 4, 32};\n"
LAYER = "LayerNormTiling s; GetLayerNormNDTilingInfo(SHAPE(1, 4, 32, 32), 1200, 4, false, s);\n"
RMS = "RmsNormTiling s; GetRmsNormTilingInfo(SHAPE(1, 4, 32), SHAPE(1, 4, 30), 1024, 4, s);\n"
TOPK = "TopkTiling s; TopKTilingFunc(PLATFORM, 64, 2, 5, 4, false, TopKMode::TOPK_NORMAL, true, s); auto i = As<int32_t>(b);\n"
ROWS = "uint32_t n[] = {4, 100};\n"
LAST = "t[32768 - @]"  # so many bytes of scratch space

# fmt: off
FAULTS = [
    case("type", "unsupported", "no ReduceSum for half", ROWS + "ReduceSum<@, AR>(As<@>(c), As<@>(a), t, n, true);", "half", "float"),
    case("pair of types", "unsupported", "uint64_t scales", "AscendDequant(As<@>(c), As<int32_t>(a), 0.0f, t, DequantParams{1, 16, 16});", "half", "float"),
    case("start", "alignment", "source starts", SOFT + "SoftMax(c, a[@], t, s, n);", "4", "8"),
    case("row", "alignment", "whole number", "CumSum(c, c[512], a, t, {4, @});", "12", "16"),
    case("source", "ub-bounds", "source", LAYER + "LayerNorm(c, c[256], c[512], a[@], b, b[32], t, 0.5f, s);", "904", "896"),
    case("sums", "ub-bounds", "sums", SOFT + "SoftMax(c, c[@], c[512], a, t, s, n);", "1000", "992"),
    case("gamma", "ub-bounds", "gamma", RMS + "RmsNorm(c, a, b[@], t, 0.5f, s);", "1000", "992"),
    case("count", "ub-bounds", "destination", "Arange(c, 0.0f, 1.0f, @);", "1025", "1024"),
    case("results overlap", "overlap", "sums and maxima", SOFT + "SoftMax(c, c[256], c[@], a, t, s, n);", "256", "288"),
    case("partly in place", "overlap", "source and destination", SOFT + "SoftMax(a[@], a, t, s, n);", "8", "0"),
    case("gate in place", "overlap", "second source and destination", "SwiGLU(@, a, b, 1.0f, 64);", "b", "c"),
    case("Xor in place", "overlap", "first source", "Xor(As<int16_t>(@), As<int16_t>(a), As<int16_t>(b), t, 64);", "a", "c"),
    case("Cos in place", "overlap", "a source", "Cos(@, a, t, 64);", "a", "c"),
    case("negative base in place", "overlap", "a source", "Power(@, a, 2.0f, t, 64);", "a", "c"),
    case("column broadcast in place", "overlap", "source and destination", "uint32_t to[] = {16, 8}, from[] = {16, 1}; Broadcast<float, 2, 1>(@, a, to, from, t);", "a", "c"),
    case("pairs catch up", "overlap", "a source", "Sort<float, false>(a, a[@], As<uint32_t>(b), b, 4);", "0", "128"),
    case("scratch on an operand", "overlap", "scratch", LAYER + "LayerNorm(c, c[256], c[512], a, a[128], a[160], As<uint8_t>(a)[@], 0.5f, s);", "0", "1024"),
    case("less scratch than tiled for", "ub-bounds", "scratch", LAYER + f"LayerNorm(c, c[256], c[512], a, b, b[32], {LAST}, 0.5f, s);", "1120", "1152"),
    case("scratch of a reduction", "ub-bounds", "scratch", ROWS + f"ReduceSum<float, AR>(c, a, {LAST}, n, true);", "992", "1024"),
    case("scratch of Sort", "ub-bounds", "scratch", "Sort<float, true>(c, a, As<uint32_t>(a), b[@], 2);", "904", "896"),
    case("scratch of Broadcast", "ub-bounds", "scratch", f"uint32_t to[] = {{4, 8}}, from[] = {{4, 1}}; Broadcast<float, 2, 1>(c, a, to, from, {LAST});", "224", "256"),
    case("no UB left", "ub-overflow", "needs 1280", "TBuf<> rest; pipe.InitBuffer(rest, @);" + TOPK + "TopK(b[512], i, a, i, {}, 5, s, {2, 64, 64});", "150400", "140000"),
    case("copy in flight", "hazard", "DataCopy", "DataCopy(a, x, 64); @\nSum(c, a, t, {1, 64, 64});", "", "All();"),
    case("no shape", "range", "no shape", SOFT + "SoftMax(c, a, t, s@);", "", ", n"),
    case("tiled without room", "range", "too small", SOFT + "SoftMaxTilingFunc(SHAPE(4, 32), 4, @, s); SoftMax(c, a, t, s, n);", "415", "416"),
    case("trusted tiling", "range", "for 4 x 32", SOFT + "SoftmaxFlashV2<float, false, false, false, false, TRUSTING>(c, c[256], c[512], a, b, b, b, t, s, {4, @, 4, 16});", "16", "32"),
    case("basic block", "range", "isBasicBlock", SOFT + "SoftMax<float, false, @>(c, c[256], c[512], a, t, s, n);", "true", "false"),
    case("empty tiling", "range", "empty", "RmsNormTiling s; GetRmsNormTilingInfo(SHAPE(1, 4, 32), SHAPE(1, 4, 32), @, 4, s); RmsNorm(c, a, b, t, 0.5f, s);", "128", "160"),
    case("tiling of other rows", "range", "for 4 x 29", "LayerNormSeparateTiling s; GetLayerNormNDTilingInfo(SHAPE(4, 29), 4096, 4, false, true, s); LayerNorm(c, c[256], c[512], a, b, b[32], 0.5f, t, {4, @, 32}, s);", "32", "29"),
    case("tiling of another k", "range", "another shape", TOPK + "TopK(b[512], i, a, i, {}, t, @, s, {2, 64, 64});", "6", "5"),
    case("tiling of another type", "range", "element type", "ConfusionTransposeTiling s; GetTransposeTilingInfo(SHAPE(16, 16), 0, @, 7, s); Transpose(c, a, TransposeType::TRANSPOSE_ND2ND_ONLY, s);", "2", "4"),
    case("Welford's lanes", "range", "add up", "WelfordFinalize(c, c[8], a, b, t, {2, 16, 2, 8, 1, @, 0.1f, 0.1f});", "4", "8"),
    case("scales", "range", "multiple", "AscendQuant(As<int8_t>(a), a, t, b, 0.0f, 32, @);", "80", "96"),
    case("repeats", "range", "repeats", "Extract(c, As<uint32_t>(b), a, @);", "256", "2"),
    case("too much padding", "range", "past", "PadTiling s; PadTilingFunc(SHAPE(8, 5), SHAPE(8, 5), 1024, 4, s); Pad(c, a, {1, @, 0}, t, s);", "3", "2"),
    case("short mask", "range", "shorter", "a.SetSize(128); Select(c, a, 0.0f, As<uint8_t>(b), t, {2, 64, @});", "32", "64"),
    case("axis", "range", "axis", "uint32_t to[] = {4, 8}, from[] = {4, 1}; Broadcast<float, 2, @>(c, a, to, from, t);", "0", "1"),
]
WARNINGS = [
    case("Sigmoid in place", "overlap", "works here", "Sigmoid(@, a, t, 64);", "a", "c"),
    case("positive base in place", "overlap", "works here", "Abs(a, a, 64); All(); Power(@, a, 2.0f, t, 64);", "a", "c"),
    case("Broadcast in place", "overlap", "works here", "uint32_t to[] = {2, 8}, from[] = {1, 8}; Broadcast<float, 2, 0>(@, a, to, from);", "a", "c"),
    case("reduction in place", "overlap", "works here", ROWS + "ReduceMax<float, AR>(@, a, t, n, true);", "a", "c"),
    case("little scratch", "ub-overflow", "least of 768", f"Erf(c, a, {LAST}, 64);", "384", "768"),
    case("no barrier", "barrier", "Abs", "Abs(a, a, 64); @\nSum(c, a, t, {1, 64, 64});", "", "All();"),
    case("source beyond its shape", "range", "all 1024", "a.SetSize(@); Select(c, a, 0.0f, As<uint8_t>(b), t, {2, 64, 64});", "1024", "128"),
    case("unpadded rows", "alignment", "srcInnerPad", ROWS + "ReduceMin<float, AR>(c, a, t, n, @);", "false", "true"),
    case("dims changed after tiling", "range", "4 rows", RMS + "s.sLength = @; RmsNorm(c, a, b, t, 0.5f, s);", "2", "4"),
    case("Broadcast of integers", "unsupported", "int32_t", "uint32_t to[] = {2, 8}, from[] = {1, 8}; Broadcast<@, 2, 0>(As<@>(c), As<@>(a), to, from, t);", "int32_t", "float"),
]
# What the output gets is unknown in the first, and known in the second.
UNKNOWNS = [
    unknown("through a row's sum", SOFT + "UNKNOWN(a, @) SoftMax(b, a, t, s, {4, 32, 4, 24}); All(); Adds(c, b, 0.0f, 1);", "16", "24"),
    unknown("through a variance", RMS + "UNKNOWN(a, @) RmsNorm(a, a, b, t, 0.5f, s); All(); Adds(c, a, 0.0f, 1);", "8", "32"),
    unknown("through the order", "UNKNOWN(a, @) Sort<float, false>(c, a, As<uint32_t>(b), b, 1);", "24", "32"),
    unknown("scratch space", "CumSum(c, c[512], a, As<uint8_t>(b), {2, 8}); All(); Adds(c, b[@], 0.0f, 1);", "0", "256"),
    unknown("reused source", ROWS + "ReduceSum<float, AR, @>(c, a, t, n, true); All(); Adds(c, a, 0.0f, 8);", "true", "false"),
    unknown("float scales", "AscendQuant(As<int8_t>(a), a, t, b, 0.0f, 32, 32); All(); Adds(c, b[@], 0.0f, 8);", "8", "16"),
    unknown("packed mask", "a.SetSize(32); Select<float, uint8_t, @>(c, a, 0.0f, As<uint8_t>(b), t, {2, 16, 32}); All(); Adds(c, b, 0.0f, 8);", "true", "false"),
    unknown("padding of TopK", TOPK + "TopK(b[512], i, a, i, {}, t, 5, s, {2, 64, 64}); All(); Adds(c, b[512], 0.0f, @);", "6", "5"),
]
# fmt: on
FULL = snippet("TBuf<> rest; pipe.InitBuffer(rest, 150000); Sign(c, a, t, 8); All(); Power(c, a, b, t, 8);")
ELSEWHERE = snippet("Sum(c, a, t, {1, 64, 64});", soc="ascend310p")
ON_310B = snippet(SOFT + "SoftMax(c, c[256], c[512], a, t, s, n);", soc="ascend310b")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    snippets = [each for row in FAULTS + WARNINGS + UNKNOWNS for each in row.values[-2:]]
    return routine_bench(tmp_path_factory.mktemp("bench"), [*snippets, FULL, ELSEWHERE, ON_310B])


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), FAULTS)
def test_fault(bench, kind, words, wrong, right):
    with pytest.raises(FaultError) as caught:
        bench.run(wrong)
    assert_found(caught.value.finding, bench, kind, words, wrong)
    assert bench.run(right).warnings == ()


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), WARNINGS)
def test_warning(bench, kind, words, wrong, right):
    (warning,) = bench.run(wrong).warnings
    assert_found(warning, bench, kind, words, wrong)
    assert bench.run(right).warnings == ()


@pytest.mark.parametrize(("wrong", "right"), UNKNOWNS)
def test_unknown_values_reach_the_output(bench, wrong, right):
    with pytest.raises(FaultError, match="uninitialised"):
        bench.run(wrong)
    assert bench.run(right).warnings == ()


def test_routines_that_select_leave_the_top_of_ub_alone(bench):
    (warning,) = bench.run(FULL).warnings
    assert "UB in use" in warning.message


def test_other_chips_are_not_modelled(bench):
    with pytest.raises(NotModelledError, match="Sum on"):
        bench.run(ELSEWHERE)


@pytest.mark.slow
def test_310b_has_the_plain_softmax(bench):
    rows = bench.run(ON_310B).outputs["y"][:128].reshape(4, 32)
    assert rows.sum(axis=1) == pytest.approx(1, rel=1e-5)
