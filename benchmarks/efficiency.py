"""Times generated kernels on the model's clock, against just moving their bytes, and counts their lines of C++.

`python benchmarks/efficiency.py [KERNEL...]` prints the first two tables of
docs/reference/measurements/kernels.md. No estimate is a measurement.
"""

import math
import sys
import tempfile
from pathlib import Path

import numpy as np

import opgen
from opgen.hardware.clock import CONSTANTS, cycles_per_us

SAMPLES = Path(__file__).parent.parent / "samples"
DTYPE = np.dtype("float16")
LEAST_BURST = 128

ROW, VECTOR = "{dtype: T, shape: [..., C]}", "{dtype: T, shape: [C]}"
SOFTMAX = "e = exp(x - max(x, axis=AXIS, keepdims=True))\n  y = e / sum(e, axis=AXIS, keepdims=True)"
# The inputs and the formula. Any other kernel is a sample.
SPECS = {
    "gelu": ("x: T", "y = 0.5 * x * (1 + erf(x / sqrt(2)))"),
    "add": ("x: T, z: {dtype: T, shape: same(x)}", "y = x + z"),
    "bias_add": (f"x: {ROW}, bias: {VECTOR}", "y = x + bias"),
    "rms_norm": (f"x: {ROW}, gamma: {VECTOR}", "y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + 1e-6) * gamma"),
    "softmax_last": (f"x: {ROW}", SOFTMAX.replace("AXIS", "-1")),
    "softmax_first": ("x: T", SOFTMAX.replace("AXIS", "0")),
}
MOST_LINES = {"bias_add": 1000, "rms_norm": 1300, "softmax_last": 1300}

# The shapes of the inputs, in order, and then any attributes.
CASES = {
    "add": [[(8192, 8192), (8192, 8192)]],
    "gelu": [[(8, 3072)], [(4096, 3072)]],
    "bias_add": [[(4096, 4096), (4096,)], [(350_000, 3), (3,)]],
    "rms_norm": [[(16, 7168), (7168,)], [(4096, 8192), (8192,)], [(200_000, 5), (5,)]],
    "softmax_last": [[(4096, 4096)], [(100_000, 11)], [(49, 120_000)], [(2**21,)]],
    "softmax_first": [[(4096, 4096)], [(14_191, 128)]],
    "scaled_add": [
        [(100_000, 11), (100_000, 1)],
        [(32, 64, 56, 56), (64, 1, 1)],
        [(1024, 1), (1, 1024)],
        [(6, 1) * 4, (1, 6) * 4],
    ],
    "reduce_sum": [
        [(4096, 4096), {"axes": [1]}],
        [(4096, 4096), {"axes": [0]}],
        [(350_000, 3), {"axes": [0]}],
        [(100, 100, 100), {"axes": [0, 2]}],
    ],
    "arg_max": [[(1023, 1027), {"dim": -1}]],
    "swi_glu": [[(2048, 22_016)], [(1_000_003, 2)]],
}


def spec_of(kernel, row_length="C"):
    if kernel not in SPECS:
        return opgen.load_spec(next(SAMPLES.rglob(f"{kernel}.yaml")))
    inputs, compute = SPECS[kernel]
    head = "op: Sample\ntypes: {T: [float16, float32, bfloat16]}\noutputs: {y: T}\n"
    return opgen.parse_spec(f"{head}inputs: {{{inputs.replace('C]', f'{row_length}]')}}}\ncompute: |\n  {compute}\n")


def moving_us(chip, read, written):
    """The launch, each input once from GM, and what L2 cannot hold of the outputs to GM; or all of it through L2."""
    through_gm = read / CONSTANTS["gm_rate"] + max(written - chip.l2_bytes, 0) / CONSTANTS["gm_write_rate"]
    return CONSTANTS["launch"] / cycles_per_us(chip) + max(through_gm, (read + written) / CONSTANTS["l2_rate"])


def time_row(op, timer, case):
    *shapes, attrs = case if isinstance(case[-1], dict) else [*case, {}]
    given = dict(zip((tensor.name for tensor in op.inputs), shapes, strict=True))
    dtypes = dict.fromkeys(given, DTYPE.name)
    result = timer.time(given, dtypes=dtypes, attrs=attrs)
    counts, estimate = result.counts, result.estimate
    outputs = opgen.infer(op, given, dtypes=dtypes, attrs=attrs)
    written = sum(math.prod(output.shape) * result.dtypes[name].size for name, output in outputs.items())
    least = moving_us(result.chip, sum(map(math.prod, shapes)) * DTYPE.itemsize, written)
    burst = (counts.gm_read_bytes + counts.gm_write_bytes) // counts.gm_bursts
    return (
        ", ".join([*(str(list(shape)) for shape in shapes), *(f"{name} {value}" for name, value in attrs.items())]),
        f"{estimate.time_us:.1f}",
        f"{estimate.time_us / least:.2f}",
        estimate.bottleneck,
        counts.sync_alls,
        f"{burst:,}" + ", **short**" * (burst < LEAST_BURST),
    )


def count_lines(op):
    with tempfile.TemporaryDirectory() as folder:
        opgen.generate(op, folder)
        return sum(
            path.read_text().count("\n") for path in Path(folder).glob("op_*/**/*") if path.suffix in (".cpp", ".h")
        )


def lines_row(kernel):
    lines, most = count_lines(spec_of(kernel)), MOST_LINES.get(kernel)
    if not most:
        return f"{lines:,}", "", ""
    return f"{lines:,}", f"{most:,}" + ", **missed**" * (lines > most), f"{count_lines(spec_of(kernel, 4096)):,}"


def show(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def show_head(*cells):
    show(*cells)
    show(*["---"] * len(cells))


def main():
    kernels = sys.argv[1:] or CASES
    show_head("Kernel", "Shapes", "Estimate, us", "Over moving the bytes", "Bottleneck", "SyncAlls", "Mean burst, B")
    for kernel in kernels:
        op = spec_of(kernel)
        with tempfile.TemporaryDirectory() as folder:
            timer = opgen.Timer(opgen.generate(op, folder).directory)
            for case in CASES[kernel]:
                show(kernel, *time_row(op, timer, case))
    print()
    show_head("Kernel", "Lines of C++", "At most", "With C fixed at 4096")
    for kernel in kernels:
        show(kernel, *lines_row(kernel))


if __name__ == "__main__":
    main()
