"""A command's status and last words when its streams fail or Ctrl-C comes. Each runs in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import SAMPLES

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
GENERATE = ["generate", SAMPLES / "relu.yaml", "-o", "p"]  # it has a note for stderr


def start(folder, words, redirection="", **options):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, *words]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(command, cwd=folder, text=True, check=False, **options)


@needs_full_device
@pytest.mark.parametrize(
    ("words", "redirection", "status", "cause"),
    [
        (GENERATE, ">/dev/full", 1, "No space left on device"),
        (GENERATE, ">&-", 1, "Bad file descriptor"),
        (["schema"], ">/dev/full", 1, "No space left on device"),  # more than a buffer
        (["template"], ">&- <&-", 1, "Bad file descriptor"),
        (["--help"], ">/dev/full", 1, "No space left on device"),
        (["infer", "missing.yaml", "--json"], ">/dev/full", 2, "No space left on device"),
    ],
)
def test_lost_results_fail_the_command(tmp_path, words, redirection, status, cause):
    result = start(tmp_path, ["-m", "opgen", *words], redirection)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (status, f"error: cannot write to stdout: {cause}")
    assert "Traceback" not in result.stderr
    assert (tmp_path / "p/build.sh").exists() == (words is GENERATE)


@pytest.mark.parametrize("words", [["generate", SAMPLES / "list_skeleton.yaml", "-o", "p"], ["--version"]])
def test_a_closed_pipe_ends_the_command_quietly(tmp_path, words):
    reading, writing = os.pipe()
    os.close(reading)
    result = start(tmp_path, ["-m", "opgen", *words], stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, "")


@needs_full_device
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
@pytest.mark.parametrize(("words", "status"), [(GENERATE, 0), (["verify", "missing"], 2), (["--wrong"], 2)])
def test_lost_remarks_leave_the_status(tmp_path, words, status, redirection):
    result = start(tmp_path, ["-m", "opgen", *words], redirection)
    assert result.returncode == status
    assert result.stdout.endswith(" created\n") if status == 0 else result.stdout == ""


# Sends Ctrl-C when the first module with a certain prefix is looked for, as the console script would meet it.
INTERRUPT = """
import os, signal, sys

class Dying:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

class Finder:
    def find_spec(self, name, *_):
        if name.startswith({prefix!r}) and name not in ("opgen", "opgen.cli"):
            sys.meta_path.remove(self)
            try:
                {action}
            except KeyboardInterrupt:
                {reaction}

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
from opgen.cli import main
main()
"""
SEND = "signal.raise_signal(signal.SIGINT)"


@pytest.mark.parametrize(
    ("words", "prefix", "action", "reaction"),
    [
        (GENERATE, "", SEND, "raise"),
        (GENERATE, "jinja2", SEND, "raise"),
        (["schema"], "typer", SEND, "raise"),
        (["schema"], "pydantic", SEND, "raise ImportError('as an extension module does')"),
        (["template"], "opgen.base.errors", "Dying()", "raise"),
    ],
)
def test_ctrl_c_during_start_up(tmp_path, words, prefix, action, reaction):
    result = start(tmp_path, ["-c", INTERRUPT.format(prefix=prefix, action=action, reaction=reaction), *words])
    assert (result.returncode, result.stderr, list(tmp_path.iterdir())) == (130, "", [])
