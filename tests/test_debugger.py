"""`run --debug`, with a real gdb that is given its commands on stdin."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLES, edit, make_project

needs_gdb = pytest.mark.skipif(shutil.which("gdb") is None, reason="gdb is not installed")

# The length of x picks what the kernel does, so that one build serves all tests.
CLEAN, OVERRUN, CRASH, HANG, DEADLOCK, UNWRITTEN, WARNING, HOST_CRASH, REFUSED = range(100, 109)
KERNEL = f"""\
#include "kernel_operator.h"
#include "sample_tiling.h"
using namespace AscendC;

struct Kernel {{
    __aicore__ inline void Show(TPipe& pipe)
    {{
        TBuf<TPosition::VECCALC> buffer;
        pipe.InitBuffer(buffer, 256);
        LocalTensor<bfloat16_t> brains = buffer.GetWithOffset<bfloat16_t>(16, 0);
        LocalTensor<int8_t> bytes = buffer.GetWithOffset<int8_t>(32, 32);
        LocalTensor<int64_t> longs = buffer.GetWithOffset<int64_t>(4, 64);
        LocalTensor<float> floats = buffer.GetWithOffset<float>(8, 96);
        LocalTensor<int4b_t> nibbles = bytes.ReinterpretCast<int4b_t>();
        LocalTensor<half> unset;
        const half scale = 0.1f;
        brains.SetValue(0, -2.5f);
        bytes.SetValue(0, 0x7A);
        bytes.SetValue(1, -128);
        longs.SetValue(1, -(int64_t{{1}} << 40));
        floats.SetValue(0, 0.3f);
        floats.SetValue(1, 1 / 0.0f);
        shown_ = true; // shown
    }}
    __aicore__ inline void Compute(const LocalTensor<half>& xLocal)
    {{
        const uint64_t length = tiling_.totalLength;
        Adds(xLocal, xLocal, half(1), 32); // adds
        if (length == {OVERRUN} && GetBlockIdx() == 2) {{
            DataCopy(xLocal, xGm_, 256); // overrun
        }}
        if (length == {CRASH}) {{
            *static_cast<volatile int*>(nullptr) = 1; // crash
        }}
        for (volatile uint64_t turns = 0; length == {HANG}; turns = turns + 1) {{}} // hang
        if (length == {DEADLOCK} && GetBlockIdx() == 1) {{
            SyncAll(); // deadlock
        }}
        if (length == {WARNING}) {{
            Adds(xLocal, xLocal, half(1), 0); // warning
        }}
    }}
    SampleTilingData tiling_;
    GlobalTensor<half> xGm_;
    bool shown_;
}};

extern "C" __global__ __aicore__ void sample(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{{
    REGISTER_TILING_DEFAULT(SampleTilingData);
    GET_TILING_DATA(tilingData, tiling); // entry
    TPipe pipe;
    Kernel kernel{{tilingData}};
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 256);
    const uint32_t start = GetBlockIdx() * 32, count = GetBlockIdx() < 3 ? 32 : tilingData.totalLength - 96;
    kernel.xGm_.SetGlobalBuffer((__gm__ half*)x + start, count);
    GlobalTensor<half> yGm;
    yGm.SetGlobalBuffer((__gm__ half*)y + start, count);
    LocalTensor<half> tile = buffer.Get<half>();
    DataCopyPad(tile, kernel.xGm_, DataCopyExtParams{{1, count * 2, 0, 0, 0}}, DataCopyPadExtParams<half>());
    PipeBarrier<PIPE_ALL>();
    kernel.Show(pipe);
    kernel.Compute(tile[0]); // call
    PipeBarrier<PIPE_ALL>();
    if (tilingData.totalLength != {UNWRITTEN}) {{
        DataCopyPad(yGm, tile, DataCopyExtParams{{1, count * 2, 0, 0, 0}});
    }}
    printf("core %d is done\\n", (int)GetBlockIdx());
}} // end
"""
HOST = f"""\
    if (tiling->totalLength == {HOST_CRASH}) {{
        *static_cast<volatile int*>(nullptr) = 1;
    }}
    if (tiling->totalLength == {REFUSED}) {{
        return Refuse(OP_NAME, "an unlucky length");
    }}
    workspace[0] = 16 << 20;
    context->SetBlockDim(4);
"""


def line(mark):
    return next(number for number, text in enumerate(KERNEL.splitlines(), 1) if text.endswith(f"// {mark}"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = make_project(
        tmp_path_factory.mktemp("debug") / "a project", "y = x + 1", {"x": "float16"}, {"y": "float16"}
    )
    (folder / "op_kernel/sample.cpp").write_text(KERNEL)
    edit(folder / "op_host/sample.cpp", "    context->SetBlockDim(launch.blockDim);\n", HOST)
    return folder


@pytest.fixture
def start(tmp_path):
    processes = []

    def start(*words):
        command = [sys.executable, "-m", "opgen", "run", "--debug", *map(str, words)]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        environment = {**os.environ, "HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}  # without a .gdbinit
        processes.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, start_new_session=True, **streams)
        )
        return processes[-1]

    yield start
    for process in processes:
        with process:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def converse(process, commands):
    """What comes before the first prompt, each command's output, and what follows gdb."""
    output, _ = process.communicate("".join(f"{command}\n" for command in ["set width 0", *commands]), timeout=600)
    assert "Traceback" not in output and not re.search("Python Exception (?!<class 'gdb.GdbError)", output), output
    opening, _, *rest = output.split("(gdb) ")
    return [opening, *(answer.strip() for answer in rest)]


@pytest.fixture
def debug(project, start, tmp_path):
    def debug(length, *commands, options=(), status=0):
        np.save(tmp_path / "x.npy", np.arange(length, dtype=np.float16) / 4)
        process = start(project, "--input", "x=x.npy", *options)
        answers = converse(process, commands)
        assert process.returncode == status
        return answers

    return debug


@needs_gdb
def test_a_right_kernel_stops_at_its_entry_and_shows_its_values(debug, tmp_path):
    questions = {
        f"break sample.cpp:{line('shown')} if $core == 1": "Breakpoint 1",
        "continue": '"core 1" hit Breakpoint 1',
        "print brains": "LocalTensor<bfloat16_t> of 16 at byte 256 of UB = {-2.5, <unwritten> <repeats 15 times>}",
        "print bytes": "= {122, -128, <unwritten> <repeats 30 times>}",
        "print nibbles": "= {-6, 7, 0, -8, <unwritten> <repeats 60 times>}",
        "print longs": "= {<unwritten>, -1099511627776, <unwritten>, <unwritten>}",
        "print floats": "= {0.3, inf, <unwritten>,",
        "print unset": "LocalTensor<half> that is not set",
        "info locals": "scale = 0.1\n",
        "print tiling_": "totalLength = 100",
        "print xGm_[30]": "GlobalTensor<half> of 2 at element 62 of x = {15.5, 15.75}",
        "tbreak Compute": "Temporary breakpoint 2",
        "c": "Kernel::Compute",
        "set print elements 3": "",
        "print xLocal": "LocalTensor<half> of 128 at byte 0 of UB = {8, 8.25, 8.5...}",
        "print xLocal[31]": "of 97 at byte 62 of UB = {15.75, <unwritten> <repeats 96 times>}",
        "print xLocal.GetValue(2)": "= 8.5\n",
        "print xLocal.GetValue(2) > 8": "= true",
        "print xLocal.GetValue(128)": "has no element 128",
        "print xLocal.GetSize()": "= 128\n",
        "up": "y=0x",
        "print y": "<y>",
        "print workspace": "<the workspace>",
        "print yGm": "at element 32 of y = {<unwritten> <repeats 32 times>}",
    }
    opening, *answers, _ = debug(CLEAN, *questions, options=["--out", "out"])
    assert "On core 0" in opening and f"op_kernel/sample.cpp:{line('entry')}" in opening
    for (question, expected), answer in zip(questions.items(), answers, strict=True):
        assert expected in answer + "\n", question
    assert np.load(tmp_path / "out/y.npy")[:3].tolist() == [1, 1.25, 1.5]


@needs_gdb
def test_steps_keep_to_the_users_code_and_go_on_to_the_next_core(debug):
    steps = ["step"] * 15
    answers = debug(CLEAN, f"tbreak {line('call')}", "continue", *steps, "backtrace", "break sample", "continue")
    walk = "\n".join(answers[3:-4])
    assert f"{line('adds')}\t" in walk and f"{line('end')}\t" in walk
    assert set(re.findall(r" at (\S+):\d+", walk)) == {"./op_kernel/sample.cpp"}
    assert re.search(r"core 0 is done\n.*Core 0 has ended.*On core 1", walk, re.DOTALL)
    assert answers[-4].count("#") == 1 and "sample (" in answers[-4]
    assert '"core 2" hit Breakpoint' in answers[-2] and f"{line('entry')}\t" in answers[-2]


@needs_gdb
@pytest.mark.parametrize(
    ("length", "mark", "message", "options"),
    [
        (OVERRUN, "overrun", "] on core 2: DataCopy", []),
        (CRASH, "crash", "fault [crash]", []),
        (HANG, "hang", "fault [hang]", ["--timeout", "0.3"]),
        (DEADLOCK, "deadlock", "on core 1: SyncAll hangs", []),
        (WARNING, "warning", "fault [zero-count]", ["--strict"]),
    ],
)
def test_it_stops_at_the_fault_in_the_users_frame(debug, length, mark, message, options):
    opening, frame, value, again, after = debug(length, "frame", "print xLocal", "fault", options=options, status=1)
    for text in (opening, again, after):
        assert message in text
    assert "Kernel::Compute" in frame and f"sample.cpp:{line(mark)}" in frame
    assert re.search(r"of 128 at byte 0 of UB = \{\d", value)


@needs_gdb
def test_a_core_that_waits_can_be_looked_at(debug):
    commands = ["entry 3", "core 1", "print xLocal.GetValue(0)", "core 99"]  # core 1 has had its turn by then
    _, _, frame, value, missing, _ = debug(DEADLOCK, *commands, status=1)
    assert f"sample.cpp:{line('deadlock')}" in frame and value.endswith("= 9") and "under way: [1, 3]" in missing


@needs_gdb
def test_a_fault_that_is_found_after_the_kernel_leaves_it_at_the_entry(debug):
    opening, frame, _ = debug(UNWRITTEN, "frame", status=1)
    assert "fault [unwritten]" in opening and f"sample.cpp:{line('entry')}" in frame


@needs_gdb
def test_the_host_and_any_core_can_be_entered(debug):
    commands = ["break ChooseTiling", "tiling", "continue", "entry 3", "print $core", "entry 4", "entry x"]
    _, _, tiling, chosen, _, core, missing, wrong, _ = debug(CLEAN, *commands)
    assert "TilingFunc" in tiling and "ChooseTiling" in chosen and "Breakpoint 1" in chosen
    assert core.endswith("= 3") and "no core 4" in missing and "the number of a core" in wrong


@needs_gdb
@pytest.mark.parametrize(("length", "message"), [(HOST_CRASH, "fault [crash]"), (REFUSED, "an unlucky length")])
def test_tiling_that_fails_is_debugged_in_the_kernels_place(debug, length, message):
    opening, frame, after = debug(length, "frame", status=1)
    assert message in opening and message in after and "TilingFunc" in frame


@needs_gdb
def test_the_hang_timer_is_off_and_ctrl_c_is_gdbs(project, start, tmp_path):
    np.save(tmp_path / "x.npy", np.zeros(HANG, np.float16))
    process = start(project, "--input", "x=x.npy", "--timeout", "0.05")
    process.stdin.write("entry\npython print(f'pid {gdb.selected_inferior().pid}', flush=True)\ncontinue\n")
    process.stdin.flush()
    pid = next(found[1] for text in process.stdout if (found := re.search(r"pid (\d+)", text)))
    while int((stat := Path(f"/proc/{pid}/stat").read_text().split())[13]) < 0.3 * os.sysconf("SC_CLK_TCK"):
        assert stat[2] != "Z"
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    output, _ = process.communicate("print length\n", timeout=60)
    assert "SIGINT" in output and "SIGPROF" not in output and f"= {HANG}" in output
    assert process.returncode == 1  # for the hang, and not 130


@needs_gdb
@pytest.mark.slow
def test_a_direct_launch_program(start, tmp_path):
    source = tmp_path / "add.asc"
    shutil.copy(SAMPLES / "direct/add.asc", source)
    edit(source, "int main()\n{", 'int main(int, char** argv)\n{\n    std::printf("<%s>\\n", argv[1]);')
    commands = ["break 40 if $core == 2", "continue", "print xTile", "step", "print zTile[1]", "print z", "delete", "c"]
    opening, _, _, x, step, z, pointer, _, end, _ = converse(start("add.asc", "--", "a 'b' $c"), commands)
    assert "<a 'b' $c>" in opening and "On core 0" in opening and "add.asc:14" in opening
    assert "= {2048, 2048.5," in x and step.startswith("41\t") and "= {2050.5, 2052," in z
    assert "<the device memory from add.asc:" in pointer and "0 of 16384 sums are wrong" in end

    edit(source, "Add(zTile, xTile, yTile, TILE)", "Add(zTile, xTile, yTile, 2 * TILE)")
    process = start("add.asc", "--", "word")
    opening, offset, _ = converse(process, ["print offset"])
    assert "add.asc:40: fault [" in opening and offset.endswith("= 0") and process.returncode == 1


@pytest.mark.parametrize("path", [SAMPLES / "relu_custom", SAMPLES / "direct/add.asc"])
def test_a_missing_or_lesser_gdb_is_one_error(cli, tmp_path, monkeypatch, path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("run", path, "--debug")
    assert result.exit_code == 2 and "--debug needs gdb, which is not on PATH" in result.stderr
    (tmp_path / "gdb").write_text("#!/bin/sh\necho 'Python scripting is not supported in this copy of GDB.' >&2\n")
    (tmp_path / "gdb").chmod(0o755)
    result = cli("run", path, "--debug")
    assert result.exit_code == 2 and "needs a gdb with Python" in result.stderr


@pytest.mark.parametrize("option", ["--json", "--time-only"])
def test_options_that_do_not_go_with_it(cli, option):
    result = cli("run", SAMPLES / "relu_custom", "--debug", option)
    assert result.exit_code == 2 and f"--debug does not go with {option}" in result.stderr
