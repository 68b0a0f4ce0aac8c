"""Runs a command as a user would, and says what it took."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

OPGEN = [sys.executable, "-m", "opgen"]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of the processes that it started
    megabytes: float  # the peak of the largest process
    status: int


def measure(command: Sequence[str], cache: str = "cache", *, may_fail: bool = False) -> Run:
    environment = {**os.environ, "OPGEN_CACHE_DIR": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0 and not may_fail:
        sys.exit(f"{' '.join(command)[:300]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, process.returncode)


def median(runs: Iterable[Run]) -> Run:
    return Run(*map(statistics.median, zip(*runs, strict=True)))


def describe_time(runs: Sequence[Run]) -> str:
    """The median and the range."""
    seconds = [run.seconds for run in runs]
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
