"""Each effect that the clock charges for, by a pair of kernels that differ in that alone."""

import re

import numpy as np
import pytest
from model_bench import Bench, Snippet
from support import ROOT

from opgen import FaultError, InputError
from opgen.hardware.clock import CALIBRATION, CONSTANTS, CYCLES_PER_US
from opgen.model.estimate import Timing

LARGE = 2**26  # floats, which are more than L2 holds
TILE = "pipe.InitBuffer(extra, 131072); auto t = extra.Get<float>(); int64_t own = GetBlockIdx() * (1LL << 20);\n"
TILES = """
    pipe.InitBuffer(in, BUFFERS, 4096);
    for (int i = 0; i < 100; ++i) {
        auto t = in.AllocTensor<float>(); DataCopy(t, x, 1024); in.EnQue(t);
        t = in.DeQue<float>(); // <-
        for (int k = 0; k < 12; ++k) { Exp(c, t, 1024); PipeBarrier<PIPE_V>(); }
        in.FreeTensor(t);
    }
"""
BY_HAND = """
    for (int i = 0; i < 100; ++i) {
        const int half = i % BUFFERS; auto t = half ? a : b;
        if (i >= BUFFERS) { WaitFlag<HardEvent::V_MTE2>(half); }
        DataCopy(t, x, 1024); SetFlag<HardEvent::MTE2_V>(half); WaitFlag<HardEvent::MTE2_V>(half);
        for (int k = 0; k < 12; ++k) { Exp(c, t, 1024); PipeBarrier<PIPE_V>(); }
        if (i < 100 - BUFFERS) { SetFlag<HardEvent::V_MTE2>(half); }
    }
"""


def repeated(code, times=100, before="", **options):
    return Snippet(f"{TILE}{before} for (int64_t i = 0; i < {times}; ++i) {{ {code}; }}", **options)


def bursts(count, length, pitch, start=0):
    parameters = f"DataCopyExtParams{{{count}, {length}, {pitch - length}, 0, 0}}"
    return repeated(f"DataCopyPad(t, x[own + i * {count * pitch // 4} + {start}], {parameters}, {{}})", 8, blocks=48)


def stream(place, times, before="", blocks=48):
    return repeated(f"DataCopy(t, x[{place}], 8192)", times, before, blocks=blocks)


PAST_L2 = "x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);"
THROUGH = "DataCopy(t, x[own + i * 8192], 8192); DataCopy(y[own + i * 8192], t, 8192)"
# The faster kernel, the slower one, the least ratio of their times after the launch, and the part that grows most.
PAIRS = {
    "short bursts": (bursts(32, 512, 4096), bursts(512, 32, 256), 3, "transfer"),
    "unaligned bursts": (bursts(64, 512, 4096), bursts(64, 512, 4096, start=8), 1.7, "bandwidth"),
    "shared bandwidth": (stream("own + i * 8192", 64, blocks=4), stream("own + i * 8192", 64), 3, "bandwidth"),
    "L2 misses": (stream("own + i % 4 * 8192", 64), stream("own + i * 8192", 64), 2.5, "bandwidth"),
    "no hits past L2": (stream("own + i % 4 * 8192", 64), stream("own + i % 4 * 8192", 64, PAST_L2), 2.5, "bandwidth"),
    "write-back": (repeated(THROUGH, 128, PAST_L2, blocks=48), repeated(THROUGH, 128, blocks=48), 1.5, "bandwidth"),
    "same address": (stream("own + i * 8192", 64, PAST_L2), stream("i * 8192", 64, PAST_L2), 1.5, "bandwidth"),
    "two reads in a group": (
        repeated("Add(t, t, t[16384 + 64], 8000)"),
        repeated("Add(t, t, t[16384], 8000)"),
        1.5,
        "vector",
    ),
    "block strides": (
        repeated("Abs(t, t, 64, 64, {17, 17, 1, 1})"),
        repeated("Abs(t, t, 64, 64, {16, 16, 1, 1})"),
        2.5,
        "vector",
    ),
    "Gather": (
        repeated("Brcb(t, a, 64, {1, 8})"),
        repeated("Gather(t, a, t[8192].ReinterpretCast<uint32_t>(), 0, 4096)"),
        5,
        "vector",
    ),
    "whole reductions": (
        repeated("BlockReduceSum(c, t, 64, 64, 1, 1, 8)"),
        repeated("WholeReduceSum(c, t, 64, 64, 1, 1, 8)"),
        3,
        "vector",
    ),
    "short calls": (repeated("Abs(t, t, 6400)", 10), repeated("Abs(t, t, 64)", 1000), 8, "vector"),
    "a routine": (repeated("Exp(t, t[8192], 4096)"), repeated("Erf(t, t[8192], 4096)"), 8, "vector"),
    "one buffer": (Snippet(TILES.replace("BUFFERS", "2")), Snippet(TILES.replace("BUFFERS", "1")), 1.3, "latency"),
    "one by hand": (Snippet(BY_HAND.replace("BUFFERS", "2")), Snippet(BY_HAND.replace("BUFFERS", "1")), 1.3, "latency"),
    "barriers": (repeated("DataCopy(t, x, 64)"), repeated("DataCopy(t, x, 64); All()"), 3, "latency"),
    "SyncAll": (repeated("Abs(t, t, 4096)", blocks=8), repeated("Abs(t, t, 4096); SyncAll()", blocks=8), 5, "sync"),
    "cross-core flags": (
        repeated("Abs(t, t, 4096)", blocks=8),
        repeated("Abs(t, t, 4096); CrossCoreSetFlag<0, PIPE_MTE3>(1); CrossCoreWaitFlag(1)", blocks=8),
        5,
        "sync",
    ),
    "scalar code": (
        repeated("Abs(t, a, 1024)", 10),
        repeated("t.SetValue(i, a.GetValue(i % 1024))", 10240),
        50,
        "scalar",
    ),
    "auto-sync": (
        repeated("Abs(t, t, 1024); a.GetValue(0)"),
        repeated("Abs(t, t, 1024); t.GetValue(0)"),
        1.5,
        "sync",
    ),
}
EMPTY, WIDE, TWICE = Snippet(""), Snippet("", blocks=48), Snippet("", blocks=96)
UNEVEN = Snippet("for (int i = 0; i < 1 + 200 * (GetBlockIdx() == 2); ++i) { Abs(c, a, 1024); } SyncAll();", blocks=4)
MIXTURE = Snippet(
    """
    Mul(c, a, b, 1000); All(); ReduceSum(c, c, b, 1000); const float sum = c.GetValue(0); All();
    Muls(c, a, 1 / sum, 1024); All(); Gelu(b, c, 512); All();
    DataCopyPad(y[GetBlockIdx() * 512], b, DataCopyExtParams{4, 20, 0, 44, 0}); SyncAll(); SyncAll();
    """,
    blocks=2,
)
GIVEN = Snippet(
    "Cast(As<int32_t>(c), a, RoundMode::CAST_RINT, 64); All();"
    "for (int i = 0; i < As<int32_t>(c).GetValue(7) + static_cast<int>(x.GetValue(3)); ++i) { DataCopy(b, x, 8); }"
)
CONVERGES = Snippet("do { Muls(a, a, 0.5f, 64); All(); } while (a.GetValue(1) > 0.001f);")
DIVIDES = Snippet("DataCopy(b, x, 64 / As<int32_t>(a).GetValue(1));")
HOPELESS = Snippet("DataCopy(b, x[(As<int32_t>(a).GetValue(1) - 2) * 8], 8);")
OVERRUN = Snippet("DataCopy(b, x[1000], 32);")
SNIPPETS = [
    *(snippet for pair in PAIRS.values() for snippet in pair[:2]),
    *(EMPTY, WIDE, TWICE, UNEVEN, MIXTURE, GIVEN, CONVERGES, DIVIDES, HOPELESS, OVERRUN),
]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("bench"), SNIPPETS)


def timed(bench, snippet, length=LARGE, timeout=None, **timing):
    return bench.run(snippet, inputs={}, blanks={"x": (length,)}, timing=Timing(True, **timing), timeout=timeout)


@pytest.mark.parametrize("effect", PAIRS)
def test_it_charges_for(bench, effect):
    *pair, ratio, part = PAIRS[effect]
    fast, slow = (timed(bench, snippet).estimate for snippet in pair)
    assert slow.time_us - slow.launch_us > ratio * (fast.time_us - fast.launch_us)
    assert max(slow.path_us, key=lambda each: slow.path_us[each] - fast.path_us[each]) == part
    assert sum(slow.path_us.values()) == pytest.approx(slow.time_us, abs=1e-3)


def test_the_launch_grows_with_the_cores(bench):
    one, wide, twice = (timed(bench, snippet).estimate for snippet in (EMPTY, WIDE, TWICE))
    assert {one.bottleneck, wide.bottleneck} == {"launch"}
    assert (wide.launch_us - one.launch_us) * CYCLES_PER_US == pytest.approx(47 * CONSTANTS["launch_per_core"])
    assert (len(twice.cores), twice.time_us > wide.time_us + one.launch_us) == (48, True)


def test_a_call_takes_the_manuals_cycles(bench):
    slow = timed(bench, PAIRS["two reads in a group"][1]).estimate
    assert slow.vector_us * CYCLES_PER_US == pytest.approx(100 * (22 + 2 * 125))
    assert slow.bank_conflict_us * CYCLES_PER_US == pytest.approx(100 * 125)


def test_sync_all_waits_for_the_slowest_core(bench):
    result = timed(bench, UNEVEN)
    cores = result.estimate.cores
    assert min(core.end_us for core in cores) > cores[2].begin_us + cores[2].busy_us["V"] > 100 * cores[0].busy_us["V"]
    assert (result.counts.sync_alls, result.estimate.unsupported) == (1, ("SyncAll",))


def test_it_names_the_line_that_waits_longest(bench):
    snippet = PAIRS["one buffer"][1]
    estimate = timed(bench, snippet).estimate
    wait = next(wait for wait in estimate.waits if wait.pipe == "V")
    assert (wait.line, wait.call, wait.waits_for, wait.times) == (bench.marked_line(snippet), "DeQue", "MTE2", 100)
    assert f"op_kernel/bench.cpp:{wait.line}: DeQue: V waits for MTE2" in str(estimate)


@pytest.mark.parametrize(("own", "supposed"), [(0, 1), (1, 2)])
def test_supposed_buffers_take_as_long_as_real_ones(bench, own, supposed):
    pair = PAIRS["one buffer"]
    real = timed(bench, pair[1 - own]).estimate.time_us
    assert timed(bench, pair[own], buffers=supposed).estimate.time_us == pytest.approx(real, rel=0.01)


def test_a_warm_l2_holds_the_inputs(bench):
    cold, warm = (timed(bench, PAIRS["L2 misses"][1], warm=warm).estimate for warm in (False, True))
    assert (cold.traffic_bytes["l2_hit"] < 10**6, warm.traffic_bytes["gm_read"]) == (True, 0)
    assert warm.time_us < cold.time_us / 2


def test_leaving_out_the_values_changes_neither_time_nor_counts(bench):
    whole, bare = bench.run(MIXTURE, timing=Timing()), timed(bench, MIXTURE, 1024)
    assert (whole.estimate, whole.counts) == (bare.estimate, bare.counts)
    assert (whole.counts.sync_alls, whole.counts.gm_bursts) == (2, 2 * (2 + 4))
    assert set(whole.estimate.unsupported) == {"ReduceSum", "Gelu", "SyncAll"}
    assert (bare.outputs, "got guesses" in bare.notes[-1]) == ({}, True)
    assert bench.run(MIXTURE).estimate is None


def test_given_inputs_are_read(bench):
    result = bench.run(GIVEN, timing=Timing(time_only=True))
    assert (result.counts.copies, any("guesses" in note for note in result.notes)) == (2 + 7 + 3, False)


@pytest.mark.parametrize("snippet", [CONVERGES, DIVIDES], ids=["hang", "crash"])
def test_a_guess_that_goes_wrong_gets_a_second_attempt(bench, snippet):
    assert timed(bench, snippet, timeout=0.2).estimate.time_us < 10


def test_faults_remain_and_say_if_a_guess_may_be_the_cause(bench):
    for snippet, guessed in ((HOPELESS, True), (OVERRUN, False)):
        with pytest.raises(FaultError, match="gm-bounds") as caught:
            timed(bench, snippet, 1024)
        assert ("got guesses" in str(caught.value)) == guessed


def test_an_input_is_given_once(bench):
    with pytest.raises(InputError, match="both as a shape and as an input"):
        bench.run(EMPTY, inputs={"x": np.ones(1024, np.float32)}, blanks={"x": (1024,)}, timing=Timing(True))


def test_the_docs_have_the_constants_and_the_calibration():
    text = (ROOT / "docs/reference/measurements/calibration.md").read_text(encoding="utf-8")
    listed = re.findall(r"(?m)^\| `(\w+)` \| ([\d,.]+) \|", text)
    assert {name: float(value.replace(",", "")) for name, value in listed} == CONSTANTS
    errors = [float(error) for error in re.findall(r"\| held out \|.*?([-+][\d.]+)%", text)]
    assert (sum(abs(error) <= 15 for error in errors), len(errors)) == CALIBRATION
