"""Mixed kernels, the signals between cores, and runs that go on after a fault."""

import numpy as np
import pytest
from model_bench import HOST

from opgen.model import FaultError, Project

KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;

struct Env {
    __aicore__ inline Env(GM_ADDR in, GM_ADDR out, GM_ADDR workspace)
    {
        x.SetGlobalBuffer((__gm__ float*)in);
        y.SetGlobalBuffer((__gm__ float*)out);
        w.SetGlobalBuffer((__gm__ int32_t*)workspace);
        pipe.InitBuffer(buffer, 4096);
        t = buffer.Get<float>();
        u = t[512].ReinterpretCast<int32_t>();
    }
    // Row `to` of y becomes row `row` of `from`, plus 1. The copy out may still be under way.
    __aicore__ inline void Step(const GlobalTensor<float>& from, int row, int to)
    {
        PipeBarrier<PIPE_ALL>();
        DataCopy(t, from[16 * row], 16);
        PipeBarrier<PIPE_ALL>();
        Adds(t, t, 1.0f, 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(y[16 * to], t, 16);
    }
    __aicore__ inline void Store(int row, int32_t value)
    {
        y.SetValue(16 * row, static_cast<float>(value));
        DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y[16 * row]);
    }
    __aicore__ inline void ClearWords()
    {
        Duplicate(u, 0, 256);
        PipeBarrier<PIPE_ALL>();
        if (me == 0) DataCopy(w, u, 256);
        SyncAll();
    }
METHODS
    TPipe pipe;
    TBuf<> buffer;
    LocalTensor<float> t;
    LocalTensor<int32_t> u;
    GlobalTensor<float> x, y;
    GlobalTensor<int32_t> w;
    int32_t me = GetBlockIdx();
};

extern "C" __global__ __aicore__ void bench(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    Env env(x, y, workspace);
CALLS
}
"""

RING = "if ASCEND_IS_AIV { Step(x, 0, me); %s Step(y, (me + 1) %% 4, 4 + me); }"
PAIR = "if ASCEND_IS_AIV { Step(x, 0, me); %s Step(y, me ^ 1, 4 + me); }"
TO_CUBE = "if ASCEND_IS_AIV { Step(x, 0, me); %s } else { %s Store(4 + me, y.GetValue(32 * me + 16) + 1); }"
CHAIN = "if ASCEND_IS_AIV { ClearWords(); %s }"
HANDED = "if (me == 0) { Step(x, 0, 0); %s } else if (me == 1) { %s Step(y, 0, 4); }"
GROUP = "GroupBarrier<PipeMode::MTE3_MODE> g((GM_ADDR)w.GetPhyAddr(), %d, 1);"
TURNS = "InitDetermineComputeWorkspace(w, u); %s Step(y, 4, 4); %s"
EVERY, SECOND = "CrossCoreSetFlag<0, PIPE_MTE3>(3); CrossCoreWaitFlag(3);", "CrossCoreSetFlag<2, PIPE_MTE3>(1);"

# The code, and what then starts rows 4 and up of y.
RIGHT = {
    "constant table": (
        "static constexpr __gm__ float TABLE[16] = {6}; x.SetGlobalBuffer((__gm__ float*)TABLE);"
        " if ASCEND_IS_AIV { Step(x, 0, 4 + me); }",
        [7, 7, 7, 7],
    ),
    "indices": (
        "if ASCEND_IS_AIV { Store(4 + me, 100 * GetTaskRatio() + 10 * block_idx + GetSubBlockIdx()); }"
        " else { Store(8 + me, 100 * GetTaskRatio() + 10 * me + GetBlockNum()); }",
        [200, 201, 210, 211, 102, 112],
    ),
    "all vector cores": (RING % EVERY, [2, 2, 2, 2]),
    "vector cores of a block": (PAIR % EVERY.replace("<0", "<1"), [2, 2, 2, 2]),
    "to the cube core": (TO_CUBE % (SECOND, "CrossCoreWaitFlag(1);"), [2, 2]),
    "SyncAll of one kind": (RING % "SyncAll();", [2, 2, 2, 2]),
    "SyncAll of both": (TO_CUBE % ("SyncAll<false>();", "SyncAll<false>();"), [2, 2]),
    "mailbox": (CHAIN % HANDED % ("IBSet(w, u, 0, 0);", "IBWait(w, u, 0, 0);"), [2]),
    "group": (CHAIN % (GROUP % 1 + HANDED % ("g.Arrive(0);", "g.Wait(0);")), [2]),
    "turns": (CHAIN % ("if (me < 2) {" + TURNS % ("WaitPreBlock(w, u);", "NotifyNextBlock(w, u);") + "}"), [2]),
}
# The code, the kind of its fault, and words of the message.
WRONG = {
    "other values": ("if ASCEND_IS_AIV { Step(x, me, 0); }", "race", "is lost"),
    "other scalar": ("if ASCEND_IS_AIV { Store(0, me); }", "race", "is lost"),
    "same scalar, with a neighbour": (
        "if ASCEND_IS_AIV { if (me == 1) y.SetValue(1, 2); Store(0, 1); }",
        "race",
        "line",
    ),
    "no flag": (RING % "", "race", "of y"),
    "flag on the wrong pipe": (RING % EVERY.replace("MTE3", "V"), "race", "of y"),
    "flag of the wrong mode": (RING % EVERY.replace("<0", "<1"), "race", "of y"),
    "cube core left out": (TO_CUBE % ("SyncAll();", ""), "race", "of y"),
    "one vector core sets": (TO_CUBE % (f"if (me % 2) {SECOND}", "CrossCoreWaitFlag(1);"), "flag", "never comes"),
    "other flag": (TO_CUBE % (SECOND, "CrossCoreWaitFlag(2);"), "flag", "waits for flag 2"),
    "cube core skips SyncAll": ("if ASCEND_IS_AIV { SyncAll<false>(); }", "sync-all", "without reaching it"),
    "other mailbox": (CHAIN % HANDED % ("IBSet(w, u, 0, 0);", "IBWait(w, u, 0, 1);"), "flag", "IBSet"),
    "mailbox not cleared": ("if ASCEND_IS_AIV { IBSet(w, u, me, 0); }", "flag", "set to zero"),
    "mailbox out of bounds": (CHAIN % "IBSet(w, u, me, 100);", "gm-bounds", "the workspace"),
    "group too large": (CHAIN % (GROUP % 2 + HANDED % ("g.Arrive(0);", "g.Wait(0);")), "flag", "2 cores"),
    "turn not passed": (CHAIN % ("if (me < 2) {" + TURNS % ("WaitPreBlock(w, u);", "") + "}"), "flag", "Notify"),
}
WARNED = {
    "same scalar": ("if ASCEND_IS_AIV { Store(0, 1); }", "with the same values"),
    "same values": ("if ASCEND_IS_AIV { Step(x, 0, 0); }", "with the same values"),
    "flag left over": (f"if ASCEND_IS_AIV {{ {SECOND} }}", "no CrossCoreWaitFlag takes"),
    "counter overflows": (
        "for (int i = 0; i < 16; ++i) { if ASCEND_IS_AIV { CrossCoreWaitFlag(0); }"
        " else { CrossCoreSetFlag<2, PIPE_MTE2>(0); } }",
        "counts to 15",
    ),
}
SEVERAL = """if ASCEND_IS_AIV { if (me == 0) { for (int i = 0; i < 3; ++i) DataCopy(t[64 * i], x[1020], 8);
    Step(x, 0, 4);
    DataCopy(y[1020], t, 8);
    DataCopy(x[512], t, 8); } }"""
CODES = [*(row[0] for table in (RIGHT, WRONG, WARNED) for row in table.values()), SEVERAL]


def project_of(root, kernel):
    for folder, text in (("op_host", HOST.replace("INITIAL", ".InitValue(0)")), ("op_kernel", kernel)):
        (root / folder).mkdir()
        (root / folder / "bench.cpp").write_text(text)
    return Project(root)


def launch(project, key, seed=1, **options):
    op = project.operator()
    x = np.arange(1024, dtype=np.float32)
    attrs = {"key": key, "blocks": 2, "workspace": 4096}
    return project.run(op, project.chip(op, "ascend910b"), {"x": x}, attrs=attrs, order_seed=seed, **options)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    methods = "".join(f"    __aicore__ inline void Case{key}() {{ {code} }}\n" for key, code in enumerate(CODES))
    calls = "".join(f"    if (TILING_KEY_IS({key})) env.Case{key}();\n" for key in range(len(CODES)))
    project = project_of(tmp_path_factory.mktemp("cores"), KERNEL.replace("METHODS", methods).replace("CALLS", calls))
    return lambda code, seed=1, **options: launch(project, CODES.index(code), seed, **options)


@pytest.mark.parametrize("name", RIGHT)
def test_signals_order_the_cores(run, name):
    code, expected = RIGHT[name]
    for seed in range(3):
        result = run(code, seed)
        assert result.outputs["y"][64::16][: len(expected)].tolist() == expected
        assert not result.warnings


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_signal_is_found_in_any_order_of_cores(run, name):
    code, kind, words = WRONG[name]
    for seed in range(3):
        with pytest.raises(FaultError) as raised:
            run(code, seed)
        assert (raised.value.finding.kind, words in raised.value.finding.message) == (kind, True)


@pytest.mark.parametrize("name", WARNED)
def test_what_may_pass_on_the_chip_is_a_warning(run, name):
    code, words = WARNED[name]
    assert [words in warning.message for warning in run(code).warnings] == [True]


def test_keep_going_reports_each_fault_once_and_gives_the_outputs(run):
    result = run(SEVERAL, keep_going=True)
    assert [fault.message.partition(".")[0] for fault in result.faults] == [
        "DataCopy reads bytes 4080 to 4112 of x, which has 4096: less than a block past the end",
        "DataCopy writes bytes 4080 to 4112 of y, which has 4096: less than a block past the end",
    ]
    assert [warning.message for warning in result.warnings] == ["DataCopy writes to x, which is read-only"]
    assert result.updated["x"][511:514].tolist() == [511, 1, 2]
    assert result.outputs["y"][64:80].tolist() == list(range(1, 17))


def kernel_with(body, kernel_type):
    kernel = KERNEL.replace("METHODS", "").replace("CALLS", body)
    return kernel.replace("KERNEL_TYPE_MIX_AIC_1_2", kernel_type)


def test_a_vector_kernel_knows_its_core_and_its_key_at_compile_time(tmp_path):
    body = """TILING_KEY_IS(3); TILING_KEY_IS(4);
#if defined(__DAV_C220_VEC__) && !defined(__DAV_C220_CUBE__) && TILING_KEY_VAR == 4
    if constexpr (g_coreType == AIV) env.Store(env.me, 7);
#endif"""
    project = project_of(tmp_path, kernel_with(body, "KERNEL_TYPE_AIV_ONLY"))
    assert [launch(project, key).outputs["y"][0] for key in (3, 4)] == [0, 7]


def test_a_mixed_kernel_is_compiled_for_each_kind_of_core(tmp_path):
    kernel = kernel_with("env.Store(Row() + env.me, g_coreType);", "KERNEL_TYPE_MIX_AIC_1_1")
    row = "__aicore__ inline int Row() {\n#ifdef __DAV_C220_CUBE__\nreturn 2;\n#else\nreturn 0;\n#endif\n}\nstruct Env"
    result = launch(project_of(tmp_path, kernel.replace("struct Env", row)), 0)
    assert result.outputs["y"][:64:16].tolist() == [2, 2, 1, 1]
