"""How long a warm call of `opgen.torch_ops` takes on a small tensor, beside `opgen.run` and PyTorch's own."""

import statistics
import tempfile
import time
from pathlib import Path

import torch

import opgen

SAMPLES = Path(__file__).parent.parent / "samples" / "transformer"
CALLS = 50


def milliseconds(call, count=CALLS):
    """The median and the longest, after a first call that compiles."""
    call()
    times = []
    for _ in range(count):
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return f"{statistics.median(times):.2f} ms (at most {max(times):.2f})"


def main(folder):
    opgen.generate(sorted(SAMPLES.glob("*.yaml")), folder)
    ops = opgen.torch_ops(folder)
    x, gamma, table = torch.randn(16, 4, 64), torch.randn(64), torch.randn(16, 1, 32)
    half = x.bfloat16(), gamma.bfloat16()
    arrays = {"x": x.numpy(), "gamma": gamma.numpy()}
    rows = {
        "RMSNorm, float32": milliseconds(lambda: ops.block_rms_norm(x, gamma)),
        "RMSNorm, bfloat16": milliseconds(lambda: ops.block_rms_norm(*half)),
        "Rotary embedding": milliseconds(lambda: ops.block_rotary(x, table, table)),
        "SwiGLU": milliseconds(lambda: ops.block_swiglu(x)),
        "Peer: `opgen.run` of RMSNorm": milliseconds(lambda: opgen.run(folder, arrays, op="BlockRmsNorm"), 5),
        "Peer: PyTorch's own RMSNorm": milliseconds(lambda: torch.nn.functional.rms_norm(x, [64], gamma)),
    }
    print("| Call on [16, 4, 64] | Median time |\n| --- | --- |")
    print(*(f"| {name} | {taken} |" for name, taken in rows.items()), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
