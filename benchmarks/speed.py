"""Times the commands as a user runs them, start-up included: `python benchmarks/speed.py`."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

RELU = Path(__file__).parent.parent / "samples/relu.yaml"
OPGEN = [sys.executable, "-m", "opgen"]
LIBRARIES = "import jinja2, typer, yaml, pydantic\nclass Model(pydantic.BaseModel): x: int"
MAKE_INPUT = "import numpy as np; np.save('x.npy', np.random.default_rng(0).standard_normal((4, 3, 1024, 1024), 'f'))"
NUMPY_RELU = "import numpy as np; np.save('y.npy', np.maximum(np.load('x.npy'), 0))"


def measure(command: Sequence[str], cache: str) -> tuple[float, float]:
    """Seconds, and an upper bound on memory in MB: twice the peak of the largest process, since two run at once."""
    environment = {**os.environ, "OPGEN_CACHE_DIR": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, 2 * usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def report(label: str, target: str, runs: Iterable[tuple[float, float]]) -> None:
    seconds, memory = zip(*runs, strict=True)
    spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
    print(f"| {label} | {statistics.median(seconds):.2f} s ({spread}) | {max(memory):.0f} MB | {target} |", flush=True)


def main() -> None:
    print("| Command | Median time (range) | Memory, at most | Target |\n| --- | --- | --- | --- |")
    generate = [*OPGEN, "generate", str(RELU), "-o"]
    measure([*generate, "relu"], "warm")
    report("`generate`", "0.25 s", (measure([*generate, f"p{n}"], "warm") for n in range(11)))
    report("`generate`, empty cache", "", (measure([*generate, f"q{n}"], f"empty{n}") for n in range(5)))
    report("Peer: importing its libraries", "", (measure([sys.executable, "-c", LIBRARIES], "") for _ in range(11)))
    verify = [*OPGEN, "verify", "relu"]
    report("`verify`, empty cache", "30 s", (measure(verify, cache) for cache in ("cold0", "cold1", "warm")))
    report("`verify`, warm", "5 s", (measure(verify, "warm") for _ in range(5)))
    measure([sys.executable, "-c", MAKE_INPUT], "")
    for dtype in ("float32", "float16", "bfloat16"):
        run = [*OPGEN, "run", "relu", "--input", "x=x.npy", "--dtype", f"x={dtype}", "--out", "out"]
        report(f"`run` on [4, 3, 1024, 1024], {dtype}", "3 s, 1 GB", (measure(run, "warm") for _ in range(5)))
    report("Peer: NumPy on the same file", "", (measure([sys.executable, "-c", NUMPY_RELU], "") for _ in range(5)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
