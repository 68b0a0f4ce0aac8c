"""Counts on the CPU model how much GM traffic and how many calls the generated kernels need on awkward shapes.

`python benchmarks/efficiency.py` prints the table of docs/performance.md. With a number, it tries that many random
shapes instead, and prints those that miss a target.
"""

import json
import math
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

import opgen

SAMPLES = Path(__file__).parent.parent / "samples"
CORES = 48
MOST_TRAFFIC, MOST_IMBALANCE, LEAST_PER_CALL = 1.05, 1.15, 32
LONGEST_RESIDENT_ROW = 16384  # a longer row does not fit UB, so each dependent reduction may read it again
DEPENDENT_REDUCTIONS = {"softmax": 2, "rms_norm": 1, "layer_norm": 2}
# About 25 vector calls, the most for which the target on calls holds.
LAYER_NORM = """
op: LongFormula
types: {T: [float16, float32]}
inputs: {x: T, gamma: T, beta: T}
outputs: {y: T}
attrs: {dim: int}
compute: |
  centred = x - mean(x, axis=dim, keepdims=True)
  normed = centred / sqrt(mean(centred * centred, axis=dim, keepdims=True) + 1e-5) * gamma + beta
  y = normed * sigmoid(normed)
"""

CASES = [
    ("scaled_add", {"a": (1024, 1024), "b": (1024, 1024)}, {}),
    ("scaled_add", {"a": (1024, 1024), "b": ()}, {}),
    ("scaled_add", {"a": (350_000, 3), "b": (3,)}, {}),
    ("scaled_add", {"a": (100_000, 11), "b": (100_000, 1)}, {}),
    ("scaled_add", {"a": (1024, 1), "b": (1, 1024)}, {}),
    ("scaled_add", {"a": (30_000, 7, 5), "b": (30_000, 1, 5)}, {}),
    ("scaled_add", {"a": (255, 8193), "b": (8193,)}, {}),
    ("scaled_add", {"a": (6, 1) * 4, "b": (1, 6) * 4}, {}),
    ("reduce_sum", {"x": (2**20,)}, {"axes": []}),
    ("reduce_sum", {"x": (1024, 1024)}, {"axes": [0]}),
    ("reduce_sum", {"x": (1024, 1024)}, {"axes": [1]}),
    ("reduce_sum", {"x": (350_000, 3)}, {"axes": [0]}),
    ("reduce_sum", {"x": (350_000, 3)}, {"axes": [1]}),
    ("reduce_sum", {"x": (100, 100, 100)}, {"axes": [1]}),
    ("reduce_sum", {"x": (100, 100, 100)}, {"axes": [0, 2]}),
    ("reduce_sum", {"x": (50_000, 7, 3)}, {"axes": [1]}),
    ("softmax", {"x": (8400, 126)}, {"dim": -1}),
    ("softmax", {"x": (100_000, 11)}, {"dim": -1}),
    ("softmax", {"x": (49, 120_000)}, {"dim": -1}),
    ("softmax", {"x": (2**21,)}, {"dim": 0}),
    ("softmax", {"x": (1024, 1024)}, {"dim": 0}),
    ("softmax", {"x": (67, 127, 257)}, {"dim": 1}),
    ("rms_norm", {"x": (1400, 768), "gamma": (768,)}, {}),
    ("rms_norm", {"x": (512, 8192), "gamma": (8192,)}, {}),
    ("rms_norm", {"x": (200_000, 5), "gamma": (5,)}, {}),
    ("layer_norm", {"x": (1400, 768), "gamma": (768,), "beta": (768,)}, {"dim": -1}),
    ("layer_norm", {"x": (150_000, 7), "gamma": (7,), "beta": (7,)}, {"dim": -1}),
    ("layer_norm", {"x": (67, 127, 257), "gamma": (127, 1), "beta": (127, 1)}, {"dim": 1}),
    ("arg_max", {"x": (1023, 1027)}, {"dim": -1}),
    ("arg_max", {"x": (350_000, 3)}, {"dim": 0}),
    ("swi_glu", {"input": (1009, 2018)}, {"dim": -1}),
    ("swi_glu", {"input": (1_000_003, 2)}, {"dim": -1}),
    ("swi_glu", {"input": (40_000, 6, 5)}, {"dim": 1}),
    ("foreach_addcdiv_scalar", {name: [(1000, 1001), (77,), (30_000,)] for name in ("x1", "x2", "x3")}, {"scalar": 2}),
    ("foreach_norm", {"x": [(1000, 1001), (77,), (30_000,)]}, {"scalar": 2}),
]


def random_case(rng):
    shape = [rng.choice([rng.randint(3, 11), int(2 ** rng.uniform(3, 12)), 2 ** rng.randint(4, 12)]) for _ in range(3)]
    shape = shape[: rng.randint(1, 3)]
    shape.insert(rng.randint(0, len(shape)), max(2, math.ceil(2 ** rng.uniform(20, 22) / math.prod(shape))))
    if math.prod(shape) > 2**23:
        return random_case(rng)
    shape, axes = tuple(shape), rng.sample(range(len(shape)), rng.choice([1, 1, 2]))
    a, b = (tuple(1 if axis in gone else size for axis, size in enumerate(shape)) for gone in (axes[1:], axes[:1]))
    doubled = tuple(2 * size if axis == axes[0] else size for axis, size in enumerate(shape))
    return rng.choice(
        [
            ("scaled_add", {"a": a, "b": b}, {}),
            ("reduce_sum", {"x": shape}, {"axes": sorted(axes)}),
            ("softmax", {"x": shape}, {"dim": axes[0]}),
            ("rms_norm", {"x": shape, "gamma": shape[-1:]}, {}),
            ("layer_norm", {"x": shape, "gamma": shape[-1:], "beta": shape[-1:]}, {"dim": axes[0]}),
            ("arg_max", {"x": shape}, {"dim": axes[0]}),
            ("swi_glu", {"input": doubled}, {"dim": axes[0]}),
        ]
    )


def measure(folder, sample, shapes, attrs, dtype):
    """Traffic over the least, the busiest core over an even share, and elements for each call."""
    inputs = {name: np.ones(shape, dtype) for name, shape in shapes.items() if isinstance(shape, tuple)}
    for name in shapes.keys() - inputs.keys():
        inputs |= {f"{name}[{index}]": np.ones(shape, dtype) for index, shape in enumerate(shapes[name])}
    result = opgen.run(folder / sample, inputs, attrs=attrs, strict=True)
    counts, largest = result.counts, max(array.size for array in (*inputs.values(), *result.outputs.values()))
    row = shapes["x"][attrs.get("dim", -1)] if sample in DEPENDENT_REDUCTIONS else 0
    passes = 1 + DEPENDENT_REDUCTIONS[sample] if row > LONGEST_RESIDENT_ROW else 1
    least = sum(
        array.nbytes * (passes if array.size == largest or "foreach" in sample else CORES) for array in inputs.values()
    )
    least += sum(array.nbytes for array in result.outputs.values())
    traffic = counts.gm_read_bytes + counts.gm_write_bytes
    calls = counts.copies + counts.vector_calls + counts.scalar_accesses
    return traffic / least, max(counts.core_bytes) * CORES / traffic, largest / calls


def main():
    rng = random.Random(0)
    cases = [random_case(rng) for _ in range(int(sys.argv[1]))] if sys.argv[1:] else CASES
    missed = 0
    print("| Sample | Shapes | Traffic | Busiest core | Elements per call |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for sample in dict.fromkeys(case[0] for case in cases):
            spec = opgen.parse_spec(LAYER_NORM) if sample == "layer_norm" else next(SAMPLES.rglob(f"{sample}.yaml"))
            opgen.generate(spec, Path(scratch, sample))
        for sample, shapes, attrs in cases:
            figures = [measure(Path(scratch), sample, shapes, attrs, dtype) for dtype in (np.float16, np.float32)]
            traffic, busiest, per_call = (
                worst(column) for worst, column in zip((max, max, min), zip(*figures, strict=True), strict=True)
            )
            misses = traffic > MOST_TRAFFIC or busiest > MOST_IMBALANCE or per_call < LEAST_PER_CALL
            missed += misses
            given = ", ".join(map(json.dumps, shapes.values()))
            given += "".join(f", {name} {value}" for name, value in attrs.items())
            if misses or not sys.argv[1:]:
                row = f"| {sample} | {given} | {traffic:.2f} | {busiest:.2f} | {per_call:.0f} |"
                print(f"{row} MISSED" if misses else row)
    print(f"{missed} of {len(cases)} miss a target")


if __name__ == "__main__":
    main()
