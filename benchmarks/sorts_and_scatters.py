"""Times sorts and scatters on the model's clock, on cases of the vendor's operator benchmark.

`python benchmarks/sorts_and_scatters.py CASES.csv [TASK...]` prints the generated kernels' times in
docs/reference/measurements/sorts-and-scatters.md. Each case runs in full, since its time depends on its values.
No estimate is a measurement.
"""

import json
import sys
import tempfile

import numpy as np
from cann_bench import SPECS, by_input, read_case, read_records
from cann_bench_inputs import draw_inputs
from efficiency import show, show_head

import opgen
from opgen.hardware import DTYPES

CASES = {
    "top_k": (1, 3, 7, 8, 11, 13, 14, 16, 17),
    "moe_gating_top_k_softmax": (1, 2, 5, 9, 17),
    "scatter": (1, 8, 9, 12, 14, 17),
    "unsorted_segment_sum": (1, 2, 3, 7, 12, 15, 19),
}


def time_row(op, project, record):
    shapes, dtypes, attrs = read_case(op, record)
    ranges, rng = json.loads(record["value_range"]), np.random.default_rng(int(record["case_id"]))
    ranges = by_input(op, record, ranges if isinstance(ranges[0], list) else [ranges])
    inputs = draw_inputs(record["task"], shapes, {name: DTYPES[dtypes[name]] for name in dtypes}, ranges, attrs, rng)
    estimate = opgen.run(project, inputs, dtypes=dtypes, attrs=attrs, soc="Ascend910B2").estimate
    first = op.inputs[0].name
    return f"{dtypes[first]} {list(shapes[first])}", f"{estimate.time_us:.1f}", estimate.bottleneck


def main():
    records = {(record["task"], int(record["case_id"])): record for record in read_records(sys.argv[1])}
    show_head("Task", "Case", "First input", "Estimate, us", "Bottleneck")
    for task in sys.argv[2:] or CASES:
        op = opgen.load_spec(SPECS / f"{task}.yaml")
        with tempfile.TemporaryDirectory() as folder:
            project = opgen.generate(op, folder).directory
            for number in CASES[task]:
                show(task, str(number), *time_row(op, project, records[task, number]))


if __name__ == "__main__":
    main()
