"""Times the commands as a user runs them, start-up included: `python benchmarks/speed.py [PART...]`."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from timing import OPGEN, Run, describe_time, measure, median, print_heading, print_row

SAMPLES = Path(__file__).absolute().parent.parent / "samples"
COLD_VERIFY_SECONDS = 60
SLOWEST = 5
LIBRARIES = "import bs4, jinja2, typer, yaml; from pydantic import BaseModel"
MAKE_INPUT = "import numpy as np; np.save('x.npy', np.random.default_rng(0).standard_normal((4, 3, 1024, 1024), 'f'))"
NUMPY_RELU = "import numpy as np; np.save('y.npy', np.maximum(np.load('x.npy'), 0))"


def report(label: str, target: str, measured: Iterable[Run]) -> None:
    """Memory is twice the peak of the largest process, since two run at once."""
    runs = list(measured)
    print_row(label, describe_time(runs), f"{2 * max(run.megabytes for run in runs):.0f} MB", target)


def time_commands() -> None:
    print_heading("Command", "Median time (range)", "Memory, at most", "Target")
    generate = [*OPGEN, "generate", str(SAMPLES / "relu.yaml"), "-o"]
    measure([*generate, "relu"], "warm")
    report("`generate`", "", (measure([*generate, f"p{n}"], "warm") for n in range(11)))
    report("`generate`, empty cache", "", (measure([*generate, f"q{n}"], f"empty{n}") for n in range(5)))
    report("Peer: importing its libraries", "", (measure([sys.executable, "-c", LIBRARIES]) for _ in range(11)))
    verify = [*OPGEN, "verify", "relu"]
    report("`verify`, empty cache", "30 s", (measure(verify, cache) for cache in ("cold0", "cold1", "warm")))
    report("`verify`, warm", "5 s", (measure(verify, "warm") for _ in range(5)))
    measure([sys.executable, "-c", MAKE_INPUT])
    for dtype in ("float32", "float16", "bfloat16"):
        run = [*OPGEN, "run", "relu", "--input", "x=x.npy", "--dtype", f"x={dtype}", "--out", "out"]
        report(f"`run` on [4, 3, 1024, 1024], {dtype}", "3 s, 1 GB", (measure(run, "warm") for _ in range(5)))
    report("Peer: NumPy on the same file", "", (measure([sys.executable, "-c", NUMPY_RELU]) for _ in range(5)))


def verify_cold(spec: Path) -> Run:
    """With an empty cache, so that the CPU model is compiled too. A sample that fails is timed all the same."""
    for folder in ("sample", "cold"):
        shutil.rmtree(folder, ignore_errors=True)
    measure([*OPGEN, "generate", str(spec), "-o", "sample"])
    return measure([*OPGEN, "verify", "sample"], "cold", may_fail=True)


def time_samples() -> None:
    runs = {}
    for spec in [*sorted(SAMPLES.glob("*.yaml")), *sorted(SAMPLES.glob("cann_bench/*.yaml"))]:
        name = spec.relative_to(SAMPLES).as_posix()
        runs[name] = run = verify_cold(spec)
        print(f"{name}: {run.seconds:.1f} s", file=sys.stderr)
    print_heading(f"`verify` with an empty cache: the slowest of {len(runs)}", "Time", "CPU time", "Largest process")
    for name, run in sorted(runs.items(), key=lambda item: -item[1].seconds)[:SLOWEST]:
        time = f"{run.seconds:.1f} s" + (", **missed**" if run.seconds > COLD_VERIFY_SECONDS else "")
        print_row(name, time, f"{run.cpu_seconds:.1f} s", f"{run.megabytes:.0f} MB")
    print(f"\nThe median is {median(runs.values()).seconds:.1f} s, and the target {COLD_VERIFY_SECONDS} s on 2 cores.")
    if failed := [name for name, run in runs.items() if run.status]:
        print(f"**These did not pass:** {', '.join(failed)}")


def time_cores() -> None:
    """Holds `verify` to one core, then to twice as many for as long as the machine has them."""
    if not hasattr(os, "sched_setaffinity"):
        print("\nThis system cannot hold a command to some of its cores.")
        return
    cores = sorted(os.sched_getaffinity(0))
    counts = sorted({min(2**power, len(cores)) for power in range(len(cores).bit_length() + 1)})
    print_heading("`verify` with an empty cache, by cores", *map(str, counts))
    for name in ("relu.yaml", "softmax.yaml"):
        runs = []
        for count in counts:  # the last count gives all the cores back
            os.sched_setaffinity(0, cores[:count])
            runs.append(verify_cold(SAMPLES / name))
        print_row(name, *(f"{run.seconds:.1f} s, {run.cpu_seconds / run.seconds:.1f} busy" for run in runs))


PARTS = {"commands": time_commands, "samples": time_samples, "cores": time_cores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or PARTS
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part '{unknown[0]}'")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in parts:
            PARTS[part]()


if __name__ == "__main__":
    main()
