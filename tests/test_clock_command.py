"""`run --time-only` and `--trace`, as a user types them."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLES

import opgen

PROGRAM = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void fetch(GM_ADDR from, int64_t tiles)
{
    GlobalTensor<half> x;
    x.SetGlobalBuffer((__gm__ half*)from + GetBlockIdx() * tiles * 16384);
    LocalTensor<half> tile(TPosition::VECIN, 0, 16384);
    for (int64_t i = 0; i < tiles; ++i) { DataCopy(tile, x[i * 16384], 16384); }
}

__global__ __cube__ void multiply(GM_ADDR from)
{
    LocalTensor<half> a(TPosition::A2, 0, 128 * 128), b(TPosition::B2, 0, 128 * 128);
    LocalTensor<float> c(TPosition::CO1, 0, 128 * 128);
    for (int i = 0; i < 100; ++i) { Mmad(c, a, b, MmadParams(128, 128, 128, 0, false, true)); }
}

int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    uint8_t* x;
    aclrtMalloc((void**)&x, 48 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    fetch<<<48, nullptr, nullptr>>>(x, 32);
    fetch<<<48, nullptr, nullptr>>>(x, 32);
    multiply<<<1, nullptr, nullptr>>>(x);
    aclrtSynchronizeDevice();
    return 3; // as if it had compared its results
}
"""


@pytest.fixture(scope="module")
def relu(tmp_path_factory):
    return opgen.generate(SAMPLES / "relu.yaml", tmp_path_factory.mktemp("relu")).directory


def slices(file):
    trace = json.loads(Path(file).read_text(encoding="utf-8"))
    return trace, [event for event in trace["traceEvents"] if event["ph"] == "X"]


def test_a_large_shape_needs_no_files(cli, relu):
    result = cli("run", relu, "--time-only", "--shape", "x=16384,16384", "--dtype", "x=float16", "--json")
    report = json.loads(result.stdout)
    counts, estimate = report["counts"], report["estimate"]
    assert (result.exit_code, report["outputs"], counts["gm_read_bytes"], counts["sync_alls"]) == (0, {}, 2**29, 0)
    assert counts["gm_bursts"] == counts["copies"]
    assert estimate.keys() >= {"time_us", "launch_us", "memory_us", "vector_us", "scalar_us", "bottleneck"}
    assert (estimate["bottleneck"], estimate["unsupported"]) == ("memory", [])


def test_the_timer_agrees_with_a_run(relu):
    ran = opgen.run(relu, {"x": np.ones(300_001, np.float16)})
    timer = opgen.Timer(relu)
    timed = timer.time({"x": [300_001]}, dtypes={"x": "float16"})
    assert (timed.estimate, timed.counts) == (ran.estimate, ran.counts)
    other = timer.time({"x": [300_001]}, dtypes={"x": "float16"}, soc="Ascend910B4")
    assert "No published figure supports the cost of: anything on Ascend910B4" in str(other.estimate)


def test_the_trace_has_the_estimates_timeline(cli, relu):
    result = cli("run", relu, "--time-only", "--shape", "x=3000000", "--trace", "out/t.json", "--json")
    estimate, (trace, events) = json.loads(result.stdout)["estimate"], slices("out/t.json")
    assert (trace["otherData"]["cut"], len({event["pid"] for event in events})) == (None, 1 + 48)
    on_cores = [event for event in events if event["pid"]]
    assert max(event["ts"] + event["dur"] for event in on_cores) == pytest.approx(estimate["time_us"], abs=0.1)
    for _, track in itertools.groupby(
        sorted(on_cores, key=lambda e: (e["pid"], e["tid"])), lambda e: (e["pid"], e["tid"])
    ):
        assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in itertools.pairwise(track))
    file, line = next(event for event in events if event["name"] == "wait: DeQue")["args"]["source"].split(":")
    assert "DeQue" in (relu / file).read_text(encoding="utf-8").splitlines()[int(line) - 1]
    assert "wait: all pipes" in {event["name"] for event in events}
    cores = [event["args"]["name"] for event in trace["traceEvents"] if event["name"] == "process_name"]
    assert cores == sorted(cores)


def test_a_long_trace_is_cut_and_says_so(cli, relu, monkeypatch):
    monkeypatch.setattr("opgen.api.tracing.TRACE_SPANS", 1000)
    result = cli("run", relu, "--time-only", "--shape", "x=30000000", "--trace", "t.json")
    trace, events = slices("t.json")
    assert trace["otherData"]["cut"] in result.stderr
    assert (len(events) <= 1000, sum(event["name"] == "cut" for event in events)) == (True, 48)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--shape", "x=3"], "--shape needs --time-only"),
        (["--time-only", "--shape", "x=3", "--out", "out"], "takes no --out"),
        (["--time-only"], "input 'x' of ReluCustom is missing"),
        (["--time-only", "--shape", "x=-1"], "--shape needs known dims"),
        (["--time-only", "--shape", "z=3"], "no input 'z'"),
        (["--time-only", "--shape", "x=100000,100000"], "--shape gives x over"),
        (["--time-only", "--shape", "x=3", "--trace", "."], "is a folder"),
    ],
)
def test_bad_input_writes_nothing(cli, relu, tmp_path, arguments, words):
    result = cli("run", relu, *arguments)
    assert (result.exit_code, words in result.stderr, list(tmp_path.iterdir())) == (2, True, []), result.stderr


def test_a_program_is_timed_launch_by_launch(cli):
    Path("main.asc").write_text(PROGRAM, encoding="utf-8")
    result = cli("run", "main.asc", "--time-only", "--json", "--trace", "t.json")
    report = json.loads(result.stdout)
    cold, warm, product = (launch["estimate"] for launch in report["timed"])
    assert (result.exit_code, report["status"], report["timed"][1]["counts"]["gm_bursts"]) == (0, 3, 48 * 32)
    assert (cold["traffic_bytes"]["gm_read"], warm["traffic_bytes"]["l2_hit"]) == (48 << 20, 48 << 20)
    assert (product["bottleneck"], product["path_us"]["cube"]) == ("cube", pytest.approx(100 * 512 / 1800, rel=0.03))
    assert [event["name"] for event in slices("t.json")[1] if not event["pid"]] == ["fetch", "fetch", "multiply"]
    assert "fetch on 48 blocks, the first of 2 launches:\nEstimate" in cli("run", "main.asc", "--time-only").stderr
