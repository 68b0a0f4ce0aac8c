"""What the model computes, where the chip differs from what C++ would lead one to expect."""

import numpy as np
import pytest
from model_bench import Bench, Snippet

NAN, INF = float("nan"), float("inf")
SELECT = "All(); Duplicate(a, 1.0f, 64); All(); Select(b, As<uint8_t>(c), a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64); Out(b);"
HALVES = "auto h = As<half>(c);"
WIDEN = "All(); Cast(b, h, RoundMode::CAST_NONE, 8); Out(b);"
INTS = "auto i = As<int32_t>(a);"


def case(name, code, expected, view=np.float32, **options):
    return pytest.param(Snippet(code, **options), expected, view, id=name)


def rounded(mode, expected):
    code = f"Put(a, 2.5f, -2.5f, 3.5f, -0.7f); Cast(As<int32_t>(c), a, RoundMode::CAST_{mode}, 8); Out(c);"
    return case(f"{mode} to int32", code, expected, np.int32)


def narrowed(mode, steps):
    """Four values just off a half, in steps of 2^-10 above 1."""
    values = "1 + 0x1p-11f, 1 + 0x3p-11f, -1 - 0x1p-12f, 1 + 0x9p-12f"
    code = f"Put(a, {values}); {HALVES} Cast(h, a, RoundMode::CAST_{mode}, 8); {WIDEN}"
    return case(f"{mode} to half", code, [sign * (1 + n / 1024) for sign, n in zip([1, 1, -1, 1], steps, strict=True)])


# fmt: off
CASES = [
    *(case(f"NaN {mode}", f"Put(a, NaN, 1); CompareScalar(As<uint8_t>(c), a, 1.0f, CMPMODE::{mode}, 64); {SELECT}", [0, mode in ("EQ", "LE", "GE")]) for mode in ("LT", "GT", "EQ", "LE", "GE", "NE")),
    case("bits, lowest first", "CompareScalar(As<uint8_t>(b), a, 10.0f, CMPMODE::LT, 64); Out(b);", [255, 3, 0], np.uint8),
    case("select mode 0 reuses its bits", "CompareScalar(As<uint8_t>(c), a, 1.0f, CMPMODE::LT, 128); Muls(b, b, -1.0f, 128); All(); Select(a, As<uint8_t>(c), a, b, SELMODE::VSEL_CMPMASK_SPR, 128); Out(a[64]);", [64, -65]),
    case("select mode 2 advances", "CompareScalar(As<uint8_t>(c), a, 1.0f, CMPMODE::LT, 128); Muls(b, b, -1.0f, 128); All(); Select(a, As<uint8_t>(c), a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 128); Out(a[64]);", [-64, -65]),
    case("Max passes NaN", "Put(a, NaN, 1); Put(b, 1, NaN); Max(c, a, b, 8); Out(c);", [NAN, NAN]),
    case("Mins passes NaN", "Put(a, NaN, 5); Mins(c, a, 2.0f, 8); Out(c);", [NAN, 2]),
    case("Relu", "Put(a, NaN, -0.0f, -3, 2); Relu(c, a, 8); Out(c);", [NAN, 0.0, 0.0, 2]),
    case("Min of zeros", "Put(a, 0.0f, -0.0f); Put(b, -0.0f, 0.0f); Min(c, a, b, 8); Out(c);", [-0.0, -0.0]),
    case("ReduceMax passes NaN", "Put(a, 1, NaN); ReduceMax(a[512], a, c, 200); Out(a[512]);", [NAN]),
    case("half overflows", f"Put(a, 60000, NaN); {HALVES} Cast(h, a, RoundMode::CAST_NONE, 8); All(); Add(h, h, h, 8); {WIDEN}", [INF, NAN]),
    case("half saturates on 310P", f"Put(a, 60000, NaN); {HALVES} Cast(h, a, RoundMode::CAST_NONE, 8); All(); Add(h, h, h, 8); {WIDEN}", [65504, 0], soc="ascend310p"),
    case("half rounds each result", f"{HALVES} Duplicate(h, half(2048), 8); All(); Adds(h, h, half(1), 8); All(); Adds(h, h, half(1), 8); {WIDEN}", [2048]),
    rounded("RINT", [2, -2, 4, -1]),
    rounded("ROUND", [3, -3, 4, -1]),
    rounded("FLOOR", [2, -3, 3, -1]),
    rounded("CEIL", [3, -2, 4, 0]),
    rounded("TRUNC", [2, -2, 3, 0]),
    narrowed("RINT", [0, 2, 0, 2]),
    narrowed("NONE", [0, 2, 0, 2]),
    narrowed("ROUND", [1, 2, 0, 2]),
    narrowed("FLOOR", [0, 1, 1, 2]),
    narrowed("CEIL", [1, 2, 0, 3]),
    narrowed("TRUNC", [0, 1, 0, 2]),
    narrowed("ODD", [1, 1, 1, 3]),
    case("casts saturate", "Put(a, 3e9f, -3e9f, NaN); Cast(As<int32_t>(c), a, RoundMode::CAST_RINT, 8); Out(c);", [2**31 - 1, -(2**31), 0], np.int32),
    case("narrowing saturates", f"{INTS} Duplicate(i, 70000, 8); All(); Cast(As<int16_t>(b), i, RoundMode::CAST_NONE, 8); Out(b);", [32767], np.int16),
    case("whole floats lose -0", "Put(a, -0.25f); Cast(c, a, RoundMode::CAST_CEIL, 8); Out(c);", [0.0]),
    case("integers wrap", f"{INTS} Duplicate(i, INT32_MAX, 8); All(); Adds(i, i, 2, 8); Out(a);", [-(2**31) + 1], np.int32),
    case("a left shift keeps the sign", f"{INTS} Duplicate(i, 0x60000001, 8); All(); ShiftLeft(i, i, 1, 8); Out(a);", [0x40000002], np.int32),
    case("Reciprocal keeps 9 bits", "Put(a, 3); Reciprocal(c, a, 8); Out(c);", [341 / 1024]),
    case("Rsqrt keeps 9 bits", "Put(a, 9); Rsqrt(c, a, 8); Out(c);", [341 / 1024]),
    case("half sums overflow", f"{HALVES} Duplicate(h, half(1000), 128); All(); WholeReduceSum(h, h, 128, 1, 1, 1, 8); {WIDEN}", [INF]),
    case("sums drift in sequence", f"{HALVES} Duplicate(h, half(0x1p-7f), 2048); All(); Duplicate(h, half(16), 128); All(); ReduceSum(h, h, As<half>(a), 2048); {WIDEN}", [2048]),
    case("and less pairwise", f"{HALVES} Duplicate(h, half(0x1p-7f), 2048); All(); Duplicate(h, half(16), 128); All(); ReduceSum(h, h, As<half>(a), 2048); {WIDEN}", [2062], soc="ascend310b"),
    case("value and index pairs", "WholeReduceMax(b, a, 64, 2, 1, 1, 8); Out(b);", [0x427C0000, 63, 0x42FE0000, 63], np.int32),
    case("a pair is the stride's unit", "WholeReduceMin(b, a[64], 64, 2, 2, 1, 8); Out(b);", [64, 0, 2, 3, 128, 0]),
    case("bare values", "WholeReduceMax(b, a, 10, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE); Out(b);", [9, 73, 137, 3]),
    case("an element is the sum's unit", "WholeReduceSum(b, a, 2, 2, 3, 1, 8); Out(b);", [1, 1, 2, 129]),
    case("BlockReduce takes the repeat first", "BlockReduceSum(b, a, 1, 16, 1, 1, 8); Out(b);", [28, 92, 2, 3]),
    case("saturation makes garbage times zero a zero", f"{HALVES} Muls(h, h, half(0), 8); All(); Adds(h, h, half(1), 8); {WIDEN}", [1, 1, 1, 1], soc="ascend310b"),
    case("310B fills masked blocks", "BlockReduceSum(b, a, 1, 16, 1, 1, 8); Out(b);", [28, 92, 0, 0], soc="ascend310b"),
    case("the first maximum's index", "Duplicate(a[72], 999.0f, 100); All(); ReduceMax(b, a, c, 300, true); Out(b);", [0x4479C000, 72], np.int32),
    case("padded bursts", "DataCopyPad(b, x, {2, 8, 12, 1, 0}, DataCopyPadExtParams<float>{true, 1, 0, -1}); Out(b, 24);", [-1, 0, 1, *[-1] * 5, *range(8, 16), -1, 5, 6, -1]),
    case("bursts out", "DataCopyPad(y, a[8], DataCopyExtParams{2, 8, 1, 4, 0});", [8, 9, 0, 24, 25, 0]),
    case("block gaps", "DataCopy(c, x, DataCopyParams{2, 1, 2, 0}); Out(c[8]);", [24, 25]),
    case("bit mask", "uint64_t m[2] = {0b101, 0}; Duplicate(a, -1.0f, m, 1, 1, 8); Out(a);", [-1, 1, -1, 3]),
    case("one value per row", "Brcb(c, a, 1, {1, 8}); All(); Sub(b, b, c, 64, 2, {1, 1, 0, 8, 8, 1}); Out(b[64]);", [63, 64]),
    case("counter mode", "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(66); Muls<float, false>(a, a, -1.0f, MASK_PLACEHOLDER, 1, {}); SetMaskNorm(); Out(a[64]);", [-64, -65, 66]),
    case("Gather leaves its tail's mask", "Duplicate(As<uint32_t>(b), 4u, 72); All(); Gather(c, a, As<uint32_t>(b), 0, 66); All(); Adds<float, false>(a, a, 10.0f, MASK_PLACEHOLDER, 1, {}); Out(a);", [10, 11, 2]),
    case("odd lanes", "uint64_t n; GatherMask(c, a, 2, false, 0, {1, 2, 16, 0}, n); All(); Adds(c, c[32], float(int(n)), 8); Out(c);", [193, 195]),
    case("own pattern", "uint64_t n; Duplicate(As<uint32_t>(b), 0x99u, 8); All(); GatherMask(a, a, As<uint32_t>(b), true, 70, {1, 2, 16, 0}, n); Out(a[8]);", [64, 67, 68, 128]),
    case("gather counts bytes", "Duplicate(As<uint32_t>(b), 12u, 8); All(); Gather(c, a, As<uint32_t>(b), 8, 8); Out(c);", [5, 5]),
    case("broadcast a column", "uint32_t to[] = {4, 2}, from[] = {4, 1}; Broadcast<float, 2, 1>(c, a, to, from); Out(c);", [0, 0, 1, 1, 2]),
    case("atomic adds", "SetAtomicAdd<float>(); DataCopy(y, a, 8); SetAtomicNone();", [0, 5, 10], blocks=5),
    case("each core has its own UB", "Adds(a, a, 1.0f, 8); SyncAll(); DataCopy(y[GetBlockIdx() * 8], a, 8);", [*range(1, 9), 1, 2], blocks=3),
]
# fmt: on
ORDER = Snippet('printf("%d", static_cast<int>(GetBlockIdx()));', blocks=6)
COUNTED = Snippet("Abs(c, a, 8); All(); c.GetValue(0); All(); DataCopy(y[GetBlockIdx() * 8], c, 8);", blocks=2)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("bench"), [ORDER, COUNTED, *(row.values[0] for row in CASES)])


@pytest.mark.parametrize(("snippet", "expected", "view"), CASES)
def test_values(bench, snippet, expected, view):
    actual = bench.run(snippet, strict=True).outputs["y"].view(view)[: len(expected)]
    assert list(map(str, actual)) == list(map(str, np.array(expected, view)))  # as text, so that -0 and NaN count


def test_core_order_varies(bench):
    orders = {bench.run(ORDER, order_seed=seed).printed for seed in range(4)}
    assert "012345" in orders
    assert len(orders) > 2
    assert {"".join(sorted(order)) for order in orders} == {"012345"}


def test_counts(bench):
    counts = bench.run(COUNTED).counts
    assert (counts.gm_read_bytes, counts.gm_write_bytes, counts.core_bytes) == (16384, 64, (8224, 8224))
    assert (counts.copies, counts.vector_calls, counts.scalar_accesses, counts.ub_bytes) == (6, 2, 2, 12288)
