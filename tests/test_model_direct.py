"""Programs with their own main, which launch kernels directly."""

import functools
import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import opgen
from opgen.hardware import find_chip
from opgen.model import FaultError, NotModelledError
from opgen.model.build import Builder
from opgen.model.build_scripts import launch_macros
from opgen.model.direct import Launch, Program
from opgen.model.direct_source import Setting, kernel_types, rewrite
from opgen.model.estimate import Timing
from opgen.model.scan import check_device_code, scan_kernel
from opgen.model.tokens import project_tokens

KERNELS = """\
#pragma once
#include <cmath>
#include <ctime>
#include "kernel_operator.h"
using namespace AscendC;
struct Scale { float factor; uint32_t count; };
template <typename T>
__global__ __vector__ void scale(__gm__ T* x, __gm__ T* const y, Scale by, __gm__ uint8_t* unused = nullptr)
{
    GlobalTensor<T> in, out;
    by.count += 0 * by.factor++; // each core has its own copy of the arguments
    in.SetGlobalBuffer(x + block_idx * by.count);
    out.SetGlobalBuffer(y + block_idx * by.count);
    LocalTensor<T> tile(TPosition::VECCALC, 0, 64);
    DataCopy(tile, in, by.count); // <- read
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, static_cast<T>(by.factor - 1), by.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, tile, by.count); // <- write
}

__global__ __aicore__ void garbage(__gm__ float* y)
{
    GlobalTensor<float> out;
    out.SetGlobalBuffer(y);
    DataCopy(out, LocalTensor<float>(TPosition::VECCALC, 0, 64), 64);
}

extern "C" __global__ __vector__ void poke(__gm__ float* y, int index)
{
    y[index] = 2.5f; // <- raw
}

using Tile = const LocalTensor<float>&;
template <void (*routine)(Tile, Tile, uint32_t), void (*binary)(Tile, Tile, Tile, const int32_t&)>
__aicore__ inline void Both(Tile to, Tile from)
{
    routine(to, from, 64);
    PipeBarrier<PIPE_V>();
    binary(to, to, from, 64);
}

__global__ __vector__ void indirect(__gm__ float* x)
{
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer(x);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 512);
    LocalTensor<float> from = buffer.Get<float>(), to = from[64];
    void (*shift)(Tile, Tile, const float&, const int32_t&) = Adds;
    DataCopy(from, gm, 64);
    PipeBarrier<PIPE_ALL>();
    Both<Sign<float, false>, Add>(to, from);
    PipeBarrier<PIPE_V>();
    shift(to, to, std::sqrt(1.0f), 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, to, 64);
}

__schedmode__(1) __global__ __mix__(1, 2) void roll_call(__kfc_workspace__ GM_ADDR space)
{
    if ASCEND_IS_AIC {
        printf("c%d:%d ", GetBlockIdx(), space - GetSysWorkSpacePtr());
    } else {
        printf("v%d ", GetBlockIdx());
    }
}

__global__ __vector__ void talk(int what, __gm__ float* x)
{
    GlobalTensor<float> in;
    in.SetGlobalBuffer(x);
    if (what == 0) {
        PRINTF("%d %u %x %f %.1f %s 100%% %f\\n", int64_t{1} << 40, uint8_t{200}, -1, half(0.5f), ToBfloat16(3), "a", in(2));
        uint32_t dims[] = {2, 3};
        DumpTensor(in, 7, 5, ShapeInfo(2, dims));
        asc_dump_gm(x + 4, 8, 2);
        const int64_t before = GetSystemCycle();
        printf("%d\\n", GetSystemCycle() > before);
    }
    assert(what != 1, "what is %d\\n", what); // <- assert
    if (what == 2) Trap(); // <- trap
    if (what == 3) asc_dump_gm(x + 120, 8, 9); // <- dump
    if (what == 4) for (volatile int spin = 0;; spin = 1); // <- spin
    if (what == 5) for (const auto start = clock(); clock() - start < CLOCKS_PER_SEC / 100;);
}
#define LOADED aclrtLaunchKernelWithConfig(function, 1, s, nullptr, list, nullptr)
#define DOUBLE(from, to, on) scale<<<2, nullptr, on>>>(from, to, {2, 64})
"""
MAIN = """\
#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
#include "kernels.h"
constexpr size_t N = 128 * sizeof(float);
constexpr auto IN = ACL_MEMCPY_HOST_TO_DEVICE, OUT = ACL_MEMCPY_DEVICE_TO_HOST;
struct Closer { ~Closer() { aclrtResetDevice(0); aclFinalize(); } } closer;
int main(int, char** argv)
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtStream s, t;
    aclrtEvent e;
    aclmdlRI graph;
    aclrtCreateStream(&s); aclrtCreateStream(&t); aclrtCreateEvent(&e);
    float *x, *y, *z, *h, plain[128] = {};
    aclrtMalloc((void**)&x, N, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&y, N, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&z, N, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMallocHost((void**)&h, N);
    for (int i = 0; i < 128; ++i) h[i] = i;
    aclrtMemcpy(x, N, h, N, IN);
    const auto sync = [&] { aclrtSynchronizeStream(s); };
    const auto show = [&](float* from) {
        aclrtSynchronizeDevice();
        aclrtMemcpy(h, N, from, N, OUT); // <- back
        for (int i = 0; i < 128; ++i) printf("%g ", h[i]);
    };
    aclrtBinHandle binary; aclrtFuncHandle function; aclrtArgsHandle list; aclrtParamHandle last;
    const auto load = [&](int index) {
        aclrtBinaryLoadFromFile("kernels.o", nullptr, &binary); aclrtBinaryGetFunction(binary, "poke", &function);
        aclrtKernelArgsInit(function, &list);
        aclrtKernelArgsAppend(list, &x, sizeof(x), &last); aclrtKernelArgsAppend(list, &index, sizeof(index), &last);
    };
    switch (atoi(argv[1])) {
%s
    }
}
"""
X = np.arange(128)
# fmt: off
RIGHT = {
    "one launch": ("DOUBLE(x, y, s); show(y);", 2 * X),
    "a chain on the default stream": ("DOUBLE(x, y, nullptr); scale<float><<<4>>>(y, z, Scale{3, 32}); show(z);", 6 * X),
    "a host pointer that is not used": ("scale<<<2, 0, s>>>(x, y, {2, 64}, (uint8_t*)plain); show(y);", 2 * X),
    "an event": (
        "DOUBLE(x, y, s); aclrtRecordEvent(e, s); aclrtStreamWaitEvent(t, e); DOUBLE(y, z, t); show(z);", 4 * X),
    "a launch as a value": ("const int error = ::scale<float><<<2, 0, s>>>(x, y, {2, 64}); if (!error) show(y);", 2 * X),
    "a host function": (
        "DOUBLE(x, y, s); aclrtMemcpyAsync(h, N, y, N, OUT, s);"
        "aclrtLaunchHostFunc(s, [](void* p) { *(float*)p += 1; }, h); aclrtMemcpyAsync(z, N, h, N, IN, s); show(z);",
        2 * X + (X == 0)),
    "two readers": ("DOUBLE(x, y, s); DOUBLE(x, z, t); show(z);", 2 * X),
    "copies in the stream": (
        "aclrtMemcpyAsync(y, N, h, N, IN, s); DOUBLE(y, z, s); aclrtMemcpyAsync(h, N, z, N, OUT, s); sync(); h[0] += 1;"
        "aclrtMemcpy(x, N, h, N, IN); show(x);", 2 * X + (X == 0)),
    "a copy to memory that is not pinned": (
        "DOUBLE(x, y, s); aclrtMemcpyAsync(plain, N, y, N, OUT, s); aclrtMemcpy(y, N, plain, N, IN); show(y);", 2 * X),
    "rows": (
        "aclrtMemset(y, N, 0, N); aclrtMemcpy2d(y, 64, x, 32, 32, 8, ACL_MEMCPY_DEVICE_TO_DEVICE); show(y);",
        np.pad(X[:64].reshape(8, 8), ((0, 0), (0, 8))).ravel()),
    "raw stores": ("for (int i = 0; i < 128; ++i) poke<<<1, 0, s>>>(y, i); DOUBLE(y, z, s); show(z);", np.full(128, 5)),
    "a graph": (
        "aclmdlRICaptureBegin(s, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL); aclrtRecordEvent(e, s); aclrtStreamWaitEvent(t, e);"
        "DOUBLE(x, x, t); aclrtRecordEvent(e, t); aclrtStreamWaitEvent(s, e); aclmdlRICaptureEnd(s, &graph);"
        "for (int i = 0; i < 3; ++i) aclmdlRIExecuteAsync(graph, s); sync(); aclrtMemcpy(h, N, x, N, OUT); show(x);",
        8 * X),
    "a kernel from a binary": (
        "load(3); aclrtKernelArgsFinalize(list); LOADED; int next = 5; aclrtKernelArgsParaUpdate(list, last, &next, 4);"
        "aclrtKernelArgsFinalize(list); LOADED; sync(); aclrtBinaryUnLoad(binary); show(x);",
        np.where((X == 3) | (X == 5), 2.5, X)),
    "half on the host": (
        "half a = 1.5f, b = 2; float sum = 1; a += b; a *= 2; sum += a * b - 1.0f / b; h[0] = sum; h[1] = half(2048) + half(1);"
        "aclrtMemcpy(x, N, h, N, IN); show(x);", np.r_[14.5, 2048, X[2:]]),
    "pointers to calls": ("indirect<<<1>>>(x); show(x);", np.where(X < 64, X + 1 + (X > 0), X)),
    "many allocations": (
        "for (int i = 0; i < 300; ++i) { aclrtFree(y); aclrtMalloc((void**)&y, N, ACL_MEM_MALLOC_HUGE_FIRST); }"
        "DOUBLE(x, y, s); show(y);", 2 * X),
}
# The code, the kind, words of the message, and the mark of the line, if it is not the code's own.
FAULTS = {
    "arguments left open": ("load(3); LOADED;", "acl", "call aclrtKernelArgsFinalize", None),
    "an argument too late": (
        "load(3); aclrtKernelArgsFinalize(list); aclrtKernelArgsAppend(list, &y, 8, &last);", "acl", "closed", None),
    "an update of another size": ("load(3); aclrtKernelArgsParaUpdate(list, last, &y, 8);", "acl", "8 bytes", None),
    "an unloaded binary": (
        "load(3); aclrtKernelArgsFinalize(list); aclrtBinaryUnLoad(binary); LOADED;", "acl", "no function", None),
    "kernel past the end": ("DOUBLE(x + 8, y, s);", "gm-bounds", "bytes 288 to 544 of the device memory from main.asc:17", "read"),
    "copy past the end": ("aclrtMemcpy(plain, N, x + 1, N, OUT);", "acl", "reads bytes 4 to 516", None),
    "copy past pinned memory": ("aclrtMemcpy(h + 1, N, x, N, OUT);", "acl", "writes bytes 4 to 516 of the host", None),
    "copy past its limit": ("aclrtMemcpy(h, 4, x, 8, OUT);", "acl", "destination has 4", None),
    "fill past the end": ("aclrtMemset(y, N + 1, 0, N + 1);", "acl", "writes bytes 0 to 513", None),
    "copy after free": ("aclrtFree(x); aclrtMemcpy(h, N, x, N, OUT);", "acl", "was freed at", None),
    "kernel after free": ("aclrtFree(x); DOUBLE(x, y, s);", "acl", "was freed at", "read"),
    "host after free": ("aclrtFreeHost(h); h[1] = 0;", "acl", "was freed at", None),
    "double free": ("aclrtFree(x); aclrtFree(x);", "acl", "already freed", None),
    "wrong free": ("aclrtFree(h);", "acl", "freed by aclrtFreeHost", None),
    "free of the middle": ("aclrtFree(x + 1);", "acl", "not the start", None),
    "destroyed stream": ("aclrtDestroyStream(s); DOUBLE(x, y, s);", "acl", "no stream", None),
    "no device": ("aclrtResetDevice(0); DOUBLE(x, y, s);", "acl", "aclrtSetDevice", None),
    "sync in a capture": (
        "aclmdlRICaptureBegin(s, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL); aclrtSynchronizeStream(s);", "acl", "captured", None),
    "pinned pointer": ("DOUBLE(h, y, s);", "address-space", "argument x, which is the host memory", "read"),
    "stack pointer": ("DOUBLE(x, plain, s);", "address-space", "argument y, which is no device", "write"),
    "raw host pointer": ("poke<<<1, 0, s>>>(plain, 0);", "address-space", "argument y", "raw"),
    "device pointer": ("plain[0] = x[3];", "address-space", "the host reaches into the device memory", None),
    "raw store past the end": ("poke<<<1, 0, s>>>(y, 128);", "gm-bounds", "past the end", None),
    "no sync": ("DOUBLE(x, y, s); aclrtMemcpy(h, N, y, N, OUT);", "stream", "the kernel scale.*may still write", None),
    "the other stream": ("DOUBLE(x, y, t); sync(); aclrtMemcpy(h, N, y, N, OUT);", "stream", "may still write", None),
    "input changed": ("DOUBLE(x, y, s); aclrtMemset(x, N, 0, N);", "stream", "may still read", None),
    "no event": ("DOUBLE(x, y, s); DOUBLE(y, z, t);", "stream", "need an event", "read"),
    "early event": (
        "aclrtRecordEvent(e, s); DOUBLE(x, y, s); aclrtStreamWaitEvent(t, e); DOUBLE(y, z, t);", "stream", "event", "read"),
    "result in flight": ("aclrtMemcpyAsync(h, N, x, N, OUT, s); plain[0] = h[0];", "stream", "aclrtMemcpyAsync", None),
    "source in flight": ("aclrtMemcpyAsync(x, N, h, N, IN, s); h[0] = h[1];", "stream", "aclrtMemcpyAsync", None),
    "no blocks": ("poke<<<0, 0, s>>>(y, 0);", "launch", "on 0 blocks", None),
    "no kernel": ("sync<<<1, 0, s>>>();", "launch", "lacks __global__", None),
    "crash": ("*(volatile int*)0 = 1;", "crash", "the program crashed", None),
    "assertion": ("talk<<<1>>>(1, x);", "assertion", "what != 1: what is 1$", "assert"),
    "trap": ("talk<<<1>>>(2, x);", "assertion", "Trap", "trap"),
    "dump": ("talk<<<1>>>(3, x);", "gm-bounds", "asc_dump_gm reads bytes 480 to 516", "dump"),
}
WARNINGS = {
    "unwritten": ("scale<<<1, 0, s>>>(x, y, {2, 64}); show(y);", "unwritten", "256 of 512 bytes.*byte 256", "back"),
    "poison": ("garbage<<<1, 0, s>>>(y); DOUBLE(y, z, s); show(z);", "uninitialised", "kernels.h:19 took it", "back"),
    "wrong direction": ("aclrtMemcpy(y, N, h, N, OUT);", "acl", "make it HOST_TO_DEVICE", None),
    "early free": ("DOUBLE(x, y, s); aclrtFree(x);", "stream", "may still use it", None),
    "no bytes": ("aclrtMalloc((void**)&z, 0, ACL_MEM_MALLOC_HUGE_FIRST);", "acl", "0 bytes", None),
}
OTHERS = {
    "mixed": "aclrtMalloc((void**)&y, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST); roll_call<<<2>>>((uint8_t*)y);",
    "talk": "talk<<<1>>>(0, x);",
    "spin": "talk<<<1>>>(4, x);",
    "slow cores": "talk<<<40>>>(5, x);",
    "plain call": "poke(y, 0);",
    "two faults": "aclrtFree(h); DOUBLE(x, y, s); aclrtMemcpy(h, N, y, N, OUT); printf(\"%g\", h[3]); return 5;",
    "overrun": "scale<<<1>>>(x, y + 72, {2, 64}); DOUBLE(x, z, nullptr);",
    "arguments": "printf(\"%s|%5s|%zu\\n\", argv[2], argv[3], N); fclose(fopen(\"made\", \"w\")); return 7;",
    "device": (
        "int64_t cores; aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores);"
        "printf(\"%s %ld %d %g\", aclrtGetSocName(), cores, aclFloatToFloat16(0.1f), aclFloat16ToFloat(0x3E00));"),
}
# fmt: on
CASES = {name: row[0] for name, row in (RIGHT | FAULTS | WARNINGS).items()} | OTHERS
SOURCES = {
    "kernels.h": KERNELS,
    "main.asc": MAIN.replace(
        "%s\n", "".join(f"    case {n}: {{ {c} }} break;\n" for n, c in enumerate(CASES.values()))
    ),
}


def write(folder, sources):
    for name, text in sources.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def place(name, mark):
    needle = f"// <- {mark}" if mark else f"case {list(CASES).index(name)}:"
    return next(
        (file, number)
        for file, text in SOURCES.items()
        for number, line in enumerate(text.split("\n"), 1)
        if needle in line
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    write(folder, SOURCES)
    program = Program(Builder(folder), [Path("main.asc")], find_chip("Ascend910B3"))
    return lambda name, seconds=20, keep_going=False: program.run(
        [str(list(CASES).index(name))], seconds, keep_going, None, Timing()
    )


def test_values(run):
    for name, (_, expected) in RIGHT.items():
        result = run(name)
        assert (name, result.faults, result.warnings, result.status) == (name, (), (), 0)
        np.testing.assert_array_equal(np.array(result.printed.split(), float), expected, name)


def test_faults_and_warnings(run):
    for name, (_, kind, words, mark) in (FAULTS | WARNINGS).items():
        result = run(name)
        assert result.status == (None if name in FAULTS else 0), name
        (finding,) = result.faults if name in FAULTS else result.warnings
        assert (name, finding.kind, (finding.file, finding.line)) == (name, kind, place(name, mark))
        assert re.search(words, finding.message), finding


def test_how_a_run_ends(run):
    assert "without <<<>>>" in run("plain call").faults[0].message
    (hang,) = run("spin", seconds=0.05).faults
    assert (hang.kind, (hang.file, hang.line)) == ("hang", place("spin", "spin"))
    assert not run("slow cores", seconds=0.2).faults  # they take twice that, all together
    result = run("two faults", keep_going=True)
    assert ([fault.kind for fault in result.faults], result.printed, result.status) == (["acl", "stream"], "6", 5)
    (overrun,) = run("overrun", keep_going=True).faults
    assert overrun.message.startswith("DataCopy writes")


def test_cores_printing_and_device_figures(run):
    mixed = run("mixed")
    assert sorted(mixed.printed.split()) == ["c0:16777216", "c1:16777216", "v0", "v1", "v2", "v3"]
    assert mixed.launches == {Launch("roll_call", "KERNEL_TYPE_MIX_AIC_1_2", 2): 1}
    assert run("talk").printed.splitlines() == [
        "1099511627776 200 ffffffff 0.500000 3.0 a 100% 2.000000",
        "DumpTensor 7 on core 0, float:",
        "[[0 1 2]",
        "[3 4 -]]",
        "asc_dump_gm 8 on core 0, float: 4 5",
        "1",
    ]
    assert run("device").printed == f"Ascend910B3 40 {struct.unpack('H', struct.pack('e', 0.1))[0]} 1.5"


def test_the_command(cli, tmp_path):
    write(tmp_path, SOURCES)
    number = list(CASES).index
    result = cli("run", "main.asc", "--soc", "Ascend910B3", "--", number("arguments"), "-x", "b.cpp")
    assert (result.exit_code, result.stdout) == (7, "-x|b.cpp|512\n")
    assert (tmp_path / "made").exists()
    result = cli("run", "main.asc", "--json", "--strict", "--", number("unwritten"))
    report = json.loads(result.stdout)
    assert (result.exit_code, report["status"], report["faults"][0]["kind"]) == (1, 0, "unwritten")
    assert report["launches"] == [
        {"kernel": "scale", "kernel_type": "KERNEL_TYPE_AIV_ONLY", "block_dim": 1, "times": 1}
    ]
    for arguments, words in (
        (["none.asc"], "none.asc: error: there is no"),
        (["main.asc", "--soc", "x"], "unknown chip"),
    ):
        result = cli("run", *arguments)
        assert result.exit_code == 2
        assert words in result.stderr


def test_a_source_as_windows_saves_it_under_an_ascii_locale(tmp_path):
    text = '#include <cstdio>\n// 入口\nint main() { std::puts("完成"); }\n'
    (tmp_path / "MAIN.ASC").write_text(text, encoding="utf-8-sig", newline="\r\n")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "opgen", "run", "MAIN.ASC"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert (result.returncode, result.stdout.decode()) == (0, "完成\n"), result.stderr


OLDER = {
    "inc/shift.h": "struct Shift { int32_t by; };\n",
    "kernel.cpp": """
        #include "kernel_operator.h"
        #include "shift.h"
        extern "C" __global__ __aicore__ void shift(GM_ADDR x, Shift shift, float more)
        {
            AscendC::GlobalTensor<int32_t> gm;
            gm.SetGlobalBuffer((__gm__ int32_t*)x + 16 * AscendC::GetBlockIdx());
            gm.SetValue(0, gm.GetValue(0) + shift.by * FACTOR + static_cast<int32_t>(more));
        }
    """,
    "main.cpp": """
        #include "shift.h"
        #include "kernel_tiling.h"
        #include "tiling/platform/platform_ascendc.h"
        #ifdef ASCENDC_CPU_DEBUG
        #include "tikicpulib.h"
        extern "C" __global__ __aicore__ void shift(GM_ADDR x, Shift shift, float more);
        #else
        #include "acl/acl.h"
        #include "aclrtlaunch_shift.h"
        #endif
        int main()
        {
            int32_t values[32] = {1};
            values[16] = 2;
            Shift by{10};
        #ifdef ASCENDC_CPU_DEBUG
            auto* x = (uint8_t*)AscendC::GmAlloc(128);
            memcpy(x, values, 128);
            AscendC::SetKernelMode(KernelMode::AIV_MODE);
            ICPU_RUN_KF(shift, 2, x, by, 100);
            memcpy(values, x, 128);
            AscendC::GmFree(x);
        #else
            void* x;
            aclrtSetDevice(0);
            aclrtMalloc(&x, 128, ACL_MEM_MALLOC_HUGE_FIRST);
            aclrtMemcpy(x, 128, values, 128, ACL_MEMCPY_HOST_TO_DEVICE);
            ACLRT_LAUNCH_KERNEL(shift)(2, nullptr, x, &by, 100);
            aclrtSynchronizeStream(nullptr);
            aclrtMemcpy(values, 128, x, 128, ACL_MEMCPY_DEVICE_TO_HOST);
        #endif
            const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
            std::cout << values[0] << " " << values[16] << " " << platform->GetCoreNumAiv();
        }
    """,
}


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["NPU", "ASCENDC_CPU_DEBUG"])
def test_older_ways_to_launch(tmp_path, monkeypatch, mode):
    write(tmp_path, OLDER)
    monkeypatch.chdir(tmp_path)
    result = opgen.run_program(["main.cpp", "kernel.cpp"], includes=["inc"], defines=[mode, "FACTOR=3"], strict=True)
    assert (result.faults, result.status, result.printed) == ((), 0, "131 132 48")


@pytest.mark.parametrize(("qualifier", "verdict"), [("", NotModelledError), ("__aicore__ inline", FaultError)])
def test_only_device_code_is_held_to_the_scalar_unit(tmp_path, qualifier, verdict):
    source = f'#include "kernel_operator.h"\n{qualifier} half Minus(const half a) {{ return -a; }}\nint main() {{}}\n'
    write(tmp_path, {"main.asc": source})
    with pytest.raises(verdict, match="half"):
        Program(Builder(tmp_path), [Path("main.asc")], find_chip("Ascend910B3"))


def test_the_template_macros_come_from_the_build_scripts(tmp_path):
    def macros(source, *given):
        return launch_macros(tmp_path, Path(source), find_chip("Ascend910B3"), given)

    assert macros("any.cpp") == []
    scripts = {
        "CMakeLists.txt": 'target_compile_definitions(main PRIVATE SOC_VERSION="${SOC_VERSION}")',
        "cmake/npu.cmake": """
            ascendc_library(plain STATIC add.cpp)
            ascendc_library(kernels STATIC src/sum.cpp)
            ascendc_compile_definitions(kernels PRIVATE
                -DHAVE_WORKSPACE
                # -DHAVE_TILING
            )
        """,
    }
    write(tmp_path, scripts)
    assert macros("any.cpp") == ['SOC_VERSION="Ascend910B3"', "HAVE_WORKSPACE"]
    assert (macros("add.cpp"), macros("src/sum.cpp")) == ([], ["HAVE_WORKSPACE"])
    assert macros("any.cpp", "SOC_VERSION=0", "ASCENDC_CPU_DEBUG") == []


@pytest.mark.slow
def test_sources_keep_their_own_device_code(tmp_path, monkeypatch):
    source = """
        #include "kernel_operator.h"
        __aicore__ inline int Tens() { return N0; }
        template <int by> class Kernel { public: __aicore__ inline Kernel() {} __aicore__ inline int Units(); };
        template <int by> __aicore__ inline int Kernel<by>::Units() { return N * by; }
        template <typename T> __global__ __aicore__ void kN(GM_ADDR space, T);
        template <> __global__ __aicore__ void kN<int>(GM_ADDR space, int tiling)
        {
            printf("%d %d ", Tens() + Kernel<1>().Units(), space - GetSysWorkSpacePtr());
        }
        void doN(void* space) { kN<<<1>>>((uint8_t*)space, 0); }
    """
    main = """
        #include "acl/acl.h"
        void do1(void*), do2(void*);
        int main() { void* p; aclrtSetDevice(0); aclrtMalloc(&p, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST); do1(p); do2(p); }
    """
    write(tmp_path, {"main.cpp": main} | {f"k{n}.cpp": source.replace("N", n) for n in "12"})
    monkeypatch.chdir(tmp_path)
    result = opgen.run_program(["main.cpp", "k1.cpp", "k2.cpp"], defines=["HAVE_WORKSPACE", "HAVE_TILING"])
    assert result.printed == "11 16777216 22 16777216 "
    assert [launch.kernel for launch in result.launches] == ["k1", "k2"]


@pytest.mark.slow
def test_a_source_that_tells_cores_apart_at_compile_time(tmp_path, monkeypatch):
    source = """
        #include "acl/acl.h"
        #include "kernel_operator.h"
        template <int core = g_coreType> inline [host, aicore] int Kind() { return core; }
        template <int n> __global__ __mix__(1, 1) void both(int first, float second)
        {
        #ifdef __DAV_C220_CUBE__
            printf("cube:%d:%d:%.1f ", Kind(), n, second);
        #else
            printf("vector:%d:%d:%d ", Kind(), n, first);
        #endif
        }
        __global__ __cube__ void alone() { printf("alone:%d ", Kind()); }
        int main() { aclrtSetDevice(0); both<5><<<1>>>(3, 1.5f); both<6><<<1>>>(4, 2.5f); alone<<<1>>>(); }
    """
    write(tmp_path, {"a.asc": source})
    monkeypatch.chdir(tmp_path)
    printed = sorted(opgen.run_program("a.asc").printed.split())
    assert printed == ["alone:1", "cube:1:5:1.5", "cube:1:6:2.5", "vector:2:5:3", "vector:2:6:4"]


@pytest.mark.slow
def test_what_does_not_build(tmp_path, monkeypatch):
    kernel = (
        '#include "kernel_operator.h"\n__global__ __vector__ void k(int n)\n{\n%s\n}\nint main() { k<<<1>>>(2); }\n'
    )
    write(tmp_path, {"a.asc": kernel % "n = m;", "b.asc": '#include "b.h"', "inc/b.h": kernel % "double d = n;"})
    write(
        tmp_path,
        {"c.asc": "#include <torch/extension.h>\nat::Tensor t;\n", "d.asc": (kernel % "").replace("main", "f")},
    )
    monkeypatch.chdir(tmp_path)
    build = functools.partial(opgen.run_program, includes=["inc"])
    for source, words in ((tmp_path / "a.asc", r"a.asc:4: fault \[compile\]: .*'m'"), ("b.asc", r"b.h:4: .*double")):
        with pytest.raises(opgen.FaultError, match=words):
            build(source)
    with pytest.raises(opgen.NotModelledError, match=r"c.asc:1: .*torch/extension.h"):
        build("c.asc")
    with pytest.raises(opgen.InputError, match="no source defines main"):
        build("d.asc")
    write(tmp_path, {"e.cpp": "void f(int);\nint main() { f(1); }\n"})
    with pytest.raises(opgen.InputError, match=r"e.cpp: error: no source defines f\(int\)\. Name all"):
        build("e.cpp")


def read(code):
    text = f'# 1 "a.asc"\n{code}\n'
    return text, project_tokens(text)


def rewritten(code):
    text, tokens = read(code)
    return rewrite(text, tokens, kernel_types(tokens), Setting())


def test_a_launch_keeps_its_lines_and_leaves_the_rest_alone():
    others = 'A<B<C<int>>> a; auto s = R"x(k<<<1>>>(\n))x"; friend X& operator<<<>(X&, Y); int n = 1\'000; f("<<<");'
    text = rewritten(f"{others}\nelse ::n::k<A<B>, (1 > 2)><<<f(a, b) >> 1,\n0, s>>>(x,\ny);\nend")
    assert text.startswith(f'# 1 "a.asc"\n{others}\n')
    launch = '(x,y),::opgen_model::direct::Launch(::opgen_model::Site{"a.asc",3},f(a,b)>>1,0,s));end'
    assert "".join(text.split()).endswith(f"else(::n::k<A<B>,(1>2)>{launch}")
    assert text.split("\n").index("end") == 6


@pytest.mark.parametrize(
    ("code", "words"),
    [("void f() {\nk<<<1, 0>>(x); }", "a launch has the form"), ("\n__global__ __mix__(2, 1) void k() {}", "none of")],
)
def test_a_malformed_launch(code, words):
    with pytest.raises(opgen.FaultError, match=f"a.asc:2: .*{words}"):
        rewritten(code)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("__global__ __cube__ void k() {}", "KERNEL_TYPE_AIC_ONLY"),
        ("__mix__(0, 1) __global__ void k() {}", "KERNEL_TYPE_MIX_AIV_1_0"),
        ("__global__ void k() { OpgenKernelType(KERNEL_TYPE_MIX_AIC_1_1); }", "KERNEL_TYPE_MIX_AIC_1_1"),
        ("void f() { Mmad(); } __global__ void k() { f(); }", "KERNEL_TYPE_AIC_ONLY"),
        ("TQue<VECIN> q; void f() { Mmad(); } __global__ void k() { f(); }", "KERNEL_TYPE_MIX_AIC_1_2"),
        ("void operator()() { Mmad(); } template <class T> __global__ void k() { T()(); }", "KERNEL_TYPE_AIC_ONLY"),
        ("void f() { Mmad(); } __global__ void k() { Add(); }", "inferred"),
        ("using M = MatmulImpl<A>; TQue<VECIN> q; __global__ void k() { M().Iterate(); }", "KERNEL_TYPE_MIX_AIC_1_2"),
        ("using M = MatmulImpl<A>; TQue<VECIN> q; __global__ void k() { Add(); }", "inferred"),
    ],
)
def test_kernel_types(code, expected):
    assert list(kernel_types(read(code)[1]).values()) == [expected]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("__simd_vf__ inline void f() { int i; }\n__global__ __vector__ void k() { f(); }", "__simd_vf__"),
        ("__global__ __launch_bounds__(512) void k(uint32_t n, float* y) { *y = (float)n; }", "__launch_bounds__"),
    ],
)
def test_code_for_another_programming_model_is_not_blamed(tmp_path, code, name):
    (tmp_path / "main.asc").write_text(code + "\nint main() {}\n")
    with pytest.raises(opgen.NotModelledError, match=f"not modelled: {name} is"):
        opgen.run_program(tmp_path / "main.asc", soc="ascend950")


def test_the_scan_takes_what_shipped_kernels_do(tmp_path):
    text, tokens = read("""
        struct Host { double GetValue(int) { return std::sqrt(2.0); } };
        void Nothing() {}
        __aicore__ void f(uint32_t n) {
            float mean = (float)1.0 / n, least = std::min(1.0f, 2.0f), same = n;
            bool real = Std::is_floating_point<long double>::value;
            tensor.GetValue(0);
            Nothing();
        }
    """)
    toolkit = '# 1 "/toolkit.h" 1 3\nT GetValue(int);\n'
    check_device_code(project_tokens(toolkit + text), toolkit + text)
    with pytest.raises(opgen.FaultError, match="GetValue is called from the kernel"):
        check_device_code(tokens, text)

    source = "__aicore__ void f() {\n#ifndef __CCE_KT_TEST__\n\n#else\nstd::cout << 1;\n#endif\n}"
    (tmp_path / "a.asc").write_text(source)
    text = read(re.sub("#.*", "", source))[0]
    assert scan_kernel(text, tmp_path).tiling_keys == {0}
    with pytest.raises(opgen.FaultError, match=r"a.asc:5: .*std::cout"):
        scan_kernel(text)
