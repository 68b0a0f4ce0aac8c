"""Runs the cases of the vendor's operator benchmark on the strict CPU model, with the specs in samples/cann_bench.

`python benchmarks/cann_bench.py CASES.csv [TASK...]`

Every case's tiling is checked at full size. Its values are checked with the leading dims cut to about 4 million
elements, but for the largest case of each task, which runs whole.
"""

import csv
import itertools
import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from cann_bench_tasks import TASKS

import opgen
from opgen.base.arrays import convert
from opgen.base.inputs import default_counts
from opgen.base.signature import bind_attrs, choose_row, owner
from opgen.cases.case import Case
from opgen.hardware import DTYPES
from opgen.ir.inference.members import by_member
from opgen.model import Project
from opgen.schedules.registry import choose_schedule
from opgen.verify.accuracy import judge
from opgen.verify.edits import Edits
from opgen.verify.subject import Subject
from opgen.verify.tilings import TilingCheck

SPECS = Path(__file__).parent.parent / "samples" / "cann_bench"
CUT_LENGTH = 4_200_000


def cut(shapes):
    """Shrinks the leading dims of all inputs alike. Each stays odd or even, and the last dim stays whole."""
    full = list(max(shapes, key=math.prod))
    smaller = list(full)
    for axis in range(len(full) - 1):
        factor = math.prod(smaller) / CUT_LENGTH
        size = max(int(full[axis] / factor), 2) if factor > 1 else full[axis]
        smaller[axis] = min(size + (size - full[axis]) % 2, full[axis])
    return [tuple(map(min, shape, smaller[-len(shape) :])) for shape in shapes]


def draw(shape, dtype, low, high, rng):
    """As the benchmark does: uniform; or half NaN; or with infinities in the first and the last twentieth."""
    if dtype.kind == "int":
        return convert(rng.integers(int(low), int(high) + 1, shape, np.int32), dtype)
    finite = math.isfinite(low) and math.isfinite(high)
    values = rng.random(shape, np.float32) * np.float32(high - low if finite else 2) + np.float32(low if finite else -1)
    if math.isnan(low):
        values[rng.random(shape, np.float32) < 0.5] = np.nan
    elif not finite:
        values.flat[: values.size // 20], values.flat[-(values.size // 20) :] = -np.inf, np.inf
    return convert(values, dtype)


def problems(task, inputs, attrs, outputs, dtypes):
    with np.errstate(all="ignore"):
        golden, plain = (
            TASKS[task](*(x.astype(real) if x.dtype.kind == "f" else x for x in inputs.values()), **attrs)
            for real in (np.float64, np.float32)
        )
    for index, (name, actual) in enumerate(outputs.items()):
        dtype = dtypes[name]
        expected = [convert(values[index], dtype) for values in (golden, plain)]
        if actual.shape != expected[0].shape:
            yield f"{name} has the shape {actual.shape}"
        elif dtype.name == "int8" and "quant" in task:
            if np.abs(actual - expected[0].astype(int)).max() > 1:
                yield f"{name} is off by more than one"
        elif problem := judge(actual.reshape(-1), *(values.reshape(-1) for values in expected), dtype).problem:
            yield f"{problem} in {name}"


def read_records(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_case(op, record):
    """The shapes, by input or by member of a list, and then each input's dtype and the attributes."""
    names, dtypes = [tensor.name for tensor in op.inputs], json.loads(record["dtype"])
    shapes = {}
    for name, given in zip(names, json.loads(record["input_shape"]), strict=True):
        shapes |= {f"{name}[{i}]": tuple(shape) for i, shape in enumerate(given)} if op.lists else {name: tuple(given)}
    attrs = bind_attrs(op.name, op.attrs, json.loads(record["attrs"]))
    return shapes, dict(zip(names, itertools.cycle(dtypes), strict=False)), attrs


def run_case(subject, tilings, record, whole):
    op, project = subject.plan.op, subject.project
    chip, (shapes, dtypes, attrs) = project.chip(subject.opdef), read_case(op, record)
    dtypes = {name: DTYPES[dtype] for name, dtype in dtypes.items()}
    row = choose_row(op.name, op.tensor_names, subject.plan.rows[chip.family], dtypes)
    case = Case(chip, row, shapes, attrs, {}, default_counts(shapes, op.lists, op.counted_outputs[0]))
    found = [failure.message for failure in tilings.run([case]).failures]
    if not tilings.accepts(case):
        found.append("refused")

    ranges, rng = json.loads(record["value_range"]), np.random.default_rng(int(record["case_id"]))
    ranges = dict(zip(dtypes, itertools.cycle(ranges if isinstance(ranges[0], list) else [ranges]), strict=False))
    sizes = list(shapes.values()) if whole else cut(list(shapes.values()))
    inputs = {
        name: draw(shape, dtypes[owner(name)], *map(float, ranges[owner(name)]), rng)
        for name, shape in zip(shapes, sizes, strict=True)
    }
    result = project.run(subject.opdef, chip, inputs, dtypes, attrs, strict=True)
    for index, own in enumerate(by_member(op, inputs) if op.lists else [inputs]):
        outputs = {name: array for name, array in result.outputs.items() if not op.lists or name.endswith(f"[{index}]")}
        found += problems(record["task"], own, attrs, outputs, result.dtypes)
    return found, sizes == list(shapes.values())


def run_task(task, records, folder):
    op = opgen.load_spec(SPECS / f"{task}.yaml")
    schedule, project = choose_schedule(op), Project(opgen.generate(op, folder).directory)
    subject = Subject(folder, schedule, project, project.operator(), True, Edits(), None)
    tilings = TilingCheck(subject)
    largest = max(records, key=lambda record: sum(map(math.prod, read_case(op, record)[0].values())))
    passed = whole = 0
    for record in records:
        try:
            found, at_full_size = run_case(subject, tilings, record, record is largest)
        except (opgen.RefusalError, opgen.FaultError) as error:
            found, at_full_size = [str(error)], False
        passed, whole = passed + (not found), whole + (at_full_size and not found)
        for problem in found:
            print(f"{task} {record['case_id']}: {problem}", file=sys.stderr, flush=True)
    return passed, whole


def main():
    records = read_records(sys.argv[1])
    print("| Task | Passed | With values at full size |\n| --- | --- | --- |")
    for task in sys.argv[2:] or dict.fromkeys(record["task"] for record in records):
        own = [record for record in records if record["task"] == task]
        with tempfile.TemporaryDirectory() as folder:
            passed, whole = run_task(task, own, Path(folder))
        print(f"| {task} | {passed} of {len(own)} | {whole} |", flush=True)


if __name__ == "__main__":
    main()
