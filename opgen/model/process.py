"""Runs an executable of the model, and turns a crash or a hang into a fault."""

from __future__ import annotations

import json
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.model.findings import Finding, tidy_path

_ANSWER = re.compile(r"\x1e(\{.*\})\n")
_OTHERS = re.compile(r"^/usr/|/c\+\+/|/libcxx/|opgen/model/include/")  # files that are not the project's
_MAX_OUTPUT = 20_000
_CAUSES: dict[int, str] = {
    signal.SIGSEGV: "crashed on a bad memory access (a null pointer, a wild index or endless recursion)",
    signal.SIGFPE: "crashed on an integer division by zero",
    signal.SIGABRT: "aborted (a failed assertion or an uncaught exception)",
    signal.SIGILL: "reached an illegal instruction (a function that ends without returning its value)",
}


@dataclass(frozen=True)
class Answer:
    """A message from the runtime, with what the operator's code printed just before it."""

    data: dict[str, Any]
    output: str


def hex_token(data: bytes | str) -> str:
    return "x" + (data.encode(errors="surrogateescape") if isinstance(data, str) else data).hex()


def converse(command: Sequence[str | Path], lines: Sequence[str], seconds: float) -> list[Answer]:
    """Sends the lines and collects the answers. The last has the key `signal` if the process died or hung."""
    status: int = signal.SIGPROF
    try:
        # The runtime counts CPU time. This far longer limit is for code that sleeps or waits.
        result = subprocess.run(
            command,
            input="\n".join([*lines, ""]).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=20 * seconds,
            check=False,
        )
        status, raw = -result.returncode, result.stdout
    except subprocess.TimeoutExpired as expired:
        raw = expired.stdout or b""
    *pieces, rest = _ANSWER.split(raw.decode(errors="replace"))
    answers = [
        Answer(json.loads(data), text[-_MAX_OUTPUT:]) for text, data in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    if not answers or "signal" not in answers[-1].data:
        answers.append(Answer({"signal": max(status, 0)}, rest[-_MAX_OUTPUT:]))
    return answers


def describe_crash(answer: Answer, executable: Path, subject: str, fallback_file: str, seconds: float) -> Finding:
    data = answer.data
    number = data["signal"]
    if number == signal.SIGPROF:
        kind, cause = "hang", f"did not finish within {round(seconds, 0 if seconds >= 1 else 2):g} s of CPU time"
    elif number == 0:
        kind, cause = "crash", "ended the process"
    else:
        kind, cause = "crash", _CAUSES.get(number, f"was ended by signal {number} ({signal.strsignal(number)})")
    place = next(iter(source_lines(executable, [data.get("frames", "").split()])[0]), None)
    if place is None:
        place = (tidy_path(data.get("file", "")) or fallback_file, data.get("line", 0))
        cause += ", after the call on this line" if place[1] else ""
    core = data.get("core", -1)
    return Finding(kind, f"{subject} {cause}", *place, core=None if core < 0 else core)


def source_lines(executable: Path, stacks: Sequence[Sequence[str]]) -> list[list[tuple[str, int]]]:
    """For each stack of addresses, the files and lines of those that are in the project, innermost first."""
    tool = shutil.which("addr2line") or shutil.which("llvm-addr2line")
    frames = list(dict.fromkeys(frame for stack in stacks for frame in stack))
    places = {}
    if tool and frames:
        listing = subprocess.run([tool, "-e", executable, *frames], capture_output=True, check=False).stdout
        for frame, text in zip(frames, listing.decode(errors="replace").splitlines(), strict=False):
            found = re.match(r"([^?].*?):(\d+)", text)
            if found and not found[1].startswith(str(executable.parent)) and not _OTHERS.search(found[1]):
                places[frame] = tidy_path(found[1]), int(found[2])
    return [[places[frame] for frame in stack if frame in places] for stack in stacks]
