"""Times transposes, concats and gathers of rows on the model's clock, beside a plain copy of the same bytes.

`python benchmarks/moves.py [KERNEL...]` prints the table under "Moving data" in
docs/reference/measurements/kernels.md. The copy is the kernel of `y = x`, on a tensor as large as the output.
No estimate is a measurement.
"""

import math
import sys
import tempfile
from contextlib import ExitStack

import numpy as np
from efficiency import show, show_head

import opgen

MOST = 1.3  # times the copy

# The inputs, the attributes and the formula.
SPECS = {
    "copy": ("x: T", "", "y = x"),
    "transpose": ("x: T", "perm: list_int", "y = transpose(x, perm)"),
    "concat": ("a: T, b: T", "axis: int", "y = concat([a, b], axis=axis)"),
    "gather": ("table: {dtype: T, shape: [V, D]}, ids: {dtype: int32, shape: [N]}", "", "y = table[ids]"),
}
# The dtype, the shapes of the inputs and the attributes. Runs have 128 bytes or more, and gathered rows 2 KB or more.
CASES = {
    "transpose": [
        ("float16", [(8, 2048, 32, 128)], {"perm": [0, 2, 1, 3]}),
        ("float16", [(4, 1024, 16, 64)], {"perm": [0, 2, 1, 3]}),
        ("float32", [(512, 512, 32)], {"perm": [1, 0, 2]}),
        ("float32", [(2, 511, 7, 127)], {"perm": [0, 2, 1, 3]}),
        ("float16", [(1, 16, 32, 128)], {"perm": [0, 2, 1, 3]}),
    ],
    "concat": [
        ("float16", [(4096, 4096), (1024, 4096)], {"axis": 0}),
        ("float16", [(4096, 32, 128), (4096, 32, 64)], {"axis": -1}),
        ("float16", [(8, 32, 1000, 128), (8, 32, 1, 128)], {"axis": 2}),
        ("float32", [(20_000, 33), (20_000, 77)], {"axis": -1}),
    ],
    "gather": [
        ("float16", [(32_000, 4096), (4096,)], {}),
        ("float16", [(50_000, 1024), (16_384,)], {}),
        ("float32", [(10_000, 513), (5000,)], {}),
        ("float16", [(32_000, 4096), (16,)], {}),
    ],
}


def build(kernel, folders):
    inputs, attrs, compute = SPECS[kernel]
    head = "op: Sample\ntypes: {T: [float16, float32]}\noutputs: {y: T}\n"
    op = opgen.parse_spec(f"{head}inputs: {{{inputs}}}\nattrs: {{{attrs}}}\ncompute: {compute}\n")
    return op, opgen.Timer(opgen.generate(op, folders.enter_context(tempfile.TemporaryDirectory())).directory)


def time_row(op, timer, copier, dtype, shapes, attrs):
    given = dict(zip((tensor.name for tensor in op.inputs), shapes, strict=True))
    data = {name: shape for name, shape in given.items() if name != "ids"}
    dtypes, indices = dict.fromkeys(data, dtype), {}
    if "ids" in given:  # distinct, so that no row comes from L2
        indices["ids"] = np.random.default_rng(0).choice(shapes[0][0], given["ids"], replace=False).astype(np.int32)
    estimate = timer.time(data, dtypes=dtypes, attrs=attrs, inputs=indices).estimate
    length = math.prod(opgen.infer(op, given, dtypes=dtypes, attrs=attrs)["y"].shape)
    copy = copier.time({"x": (length,)}, dtypes={"x": dtype}).estimate
    ratio = estimate.time_us / copy.time_us
    return (
        ", ".join(
            [dtype, *(str(list(shape)) for shape in shapes), *(f"{key} {value}" for key, value in attrs.items())]
        ),
        f"{estimate.time_us:.1f}",
        f"{copy.time_us:.1f}",
        f"{ratio:.2f}" + ", **missed**" * (ratio > MOST),
    )


def main():
    show_head("Kernel", "Case", "Estimate, us", "The copy, us", "Ratio")
    with ExitStack() as folders:
        _, copier = build("copy", folders)
        for kernel in sys.argv[1:] or CASES:
            op, timer = build(kernel, folders)
            for case in CASES[kernel]:
                show(kernel, *time_row(op, timer, copier, *case))


if __name__ == "__main__":
    main()
