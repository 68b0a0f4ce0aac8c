"""Runs the cases of the vendor's operator benchmark on the strict CPU model, with the specs in samples/cann_bench.

`python benchmarks/cann_bench.py CASES.csv [TASK...]`

Every case's tiling is checked at full size. Its values are checked with the leading dims cut to about 4 million
elements, but for the largest case of each task, which runs whole. Tasks without a spec are left out.
"""

import csv
import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from cann_bench_inputs import cut, draw_inputs
from cann_bench_tasks import MOVES, TASKS

import opgen
from opgen.base.arrays import convert
from opgen.base.inputs import default_counts
from opgen.base.signature import bind_attrs, choose_row
from opgen.cases.case import Case
from opgen.hardware import DTYPES
from opgen.ir.inference.members import by_member
from opgen.model import Project
from opgen.schedules.registry import choose_schedule
from opgen.verify.accuracy import TOLERANCES, judge, relative_error
from opgen.verify.edits import Edits
from opgen.verify.subject import Subject
from opgen.verify.tilings import TilingCheck

SPECS = Path(__file__).parent.parent / "samples" / "cann_bench"
# The mean relative errors that a task allows in place of the usual ones.
OWN_RULES = {"group_norm": {"float16": 0.005, "float32": 0.005, "bfloat16": 0.01}}


def meets_own_rule(task, actual, golden, plain, dtype):
    """Of its ordinary elements, twice as many may miss as in plain float32. The others keep to the usual rule."""
    if task not in OWN_RULES:
        return False
    mean, ordinary = OWN_RULES[task][dtype.name], np.abs(golden) >= TOLERANCES[dtype.name].cancellation
    error, plain_error = (relative_error(values[ordinary], golden[ordinary]) for values in (actual, plain))
    misses, plain_misses = ((each >= 10 * mean).sum() for each in (error, plain_error))
    others = judge(np.where(ordinary, golden, actual), golden, plain, dtype)
    if others.problem or misses > 2 * plain_misses or not error.mean() < mean:
        return False
    print(f"{task}: a case needs the task's own rule: {misses} miss it, and {plain_misses} in NumPy", file=sys.stderr)
    return True


def problems(task, inputs, attrs, outputs, dtypes):
    """`inputs` is a list, with None for each that is absent."""

    def meaning(real):
        return TASKS[task](*(x.astype(real) if x is not None and x.dtype.kind == "f" else x for x in inputs), **attrs)

    with np.errstate(all="ignore"):
        golden, plain = [TASKS[task](*inputs, **attrs)] * 2 if task in MOVES else map(meaning, (np.float64, np.float32))
    for index, (name, actual) in enumerate(outputs.items()):
        dtype = dtypes[name]
        expected = [convert(values[index], dtype) for values in (golden, plain)]
        if actual.shape != expected[0].shape:
            yield f"{name} has the shape {actual.shape}"
        elif task in MOVES:
            if not np.array_equal(actual, expected[0], equal_nan=True):
                yield f"{name} is not exact"
        elif dtype.name == "int8" and "quant" in task:
            if np.abs(actual - expected[0].astype(int)).max() > 1:
                yield f"{name} is off by more than one"
        elif (problem := judge(actual, *expected, dtype).problem) and not meets_own_rule(
            task, actual, *expected, dtype
        ):
            yield f"{problem} in {name}"


def read_records(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def masks_of(record):
    return {name: mask for name, mask in json.loads(record["attrs"]).items() if name.endswith("_mask")}


def spec_of(record):
    """Masks change the formula itself, so each pattern of them has a spec."""
    pattern = "-".join(f"{name.removesuffix('_mask')}_{mask}" for name, mask in sorted(masks_of(record).items()))
    return SPECS / record["task"] / f"{pattern}.yaml" if pattern else SPECS / f"{record['task']}.yaml"


def by_input(op, record, entries):
    """For each input that the case has. The last entry also serves for the inputs after it."""
    present = [index for index, shape in enumerate(json.loads(record["input_shape"])) if shape is not None]
    return {op.inputs[index].name: entries[min(index, len(entries) - 1)] for index in present}


def read_case(op, record):
    """The shapes, by input or by member of a list, and then each input's dtype and the attributes."""
    shapes = {}
    for name, given in by_input(op, record, json.loads(record["input_shape"])).items():
        shapes |= {f"{name}[{i}]": tuple(shape) for i, shape in enumerate(given)} if op.lists else {name: tuple(given)}
    attrs = {name: value for name, value in json.loads(record["attrs"]).items() if name not in masks_of(record)}
    return shapes, by_input(op, record, json.loads(record["dtype"])), bind_attrs(op.name, op.attrs, attrs)


def run_case(subject, tilings, record, whole):
    op, project, task = subject.plan.op, subject.project, record["task"]
    chip, (shapes, dtypes, attrs) = project.chip(subject.opdef), read_case(op, record)
    dtypes = {name: DTYPES[dtype] for name, dtype in dtypes.items()}
    row = choose_row(op.name, op.tensor_names, subject.plan.rows[chip.family], dtypes)
    case = Case(chip, row, shapes, attrs, {}, default_counts(shapes, op.lists, op.counted_outputs[0]))
    found = [failure.message for failure in tilings.run([case]).failures]
    if not tilings.accepts(case):
        found.append("refused")

    ranges, rng = json.loads(record["value_range"]), np.random.default_rng(int(record["case_id"]))
    ranges = by_input(op, record, ranges if isinstance(ranges[0], list) else [ranges])
    sizes = shapes if whole else cut(task, shapes, attrs)
    inputs = draw_inputs(task, sizes, dtypes, ranges, attrs, rng)
    result = project.run(subject.opdef, chip, inputs, dtypes, attrs, strict=True)
    for index, own in enumerate(by_member(op, inputs) if op.lists else [inputs]):
        outputs = {name: array for name, array in result.outputs.items() if not op.lists or name.endswith(f"[{index}]")}
        given = [own.get(tensor.name) for tensor in op.inputs]
        found += problems(task, given, attrs | masks_of(record), outputs, result.dtypes)
    return found, sizes == shapes


def run_spec(spec, records, largest, folder):
    """Whether each case passed, and whether it did so at full size."""
    op = opgen.load_spec(spec)
    schedule, project = choose_schedule(op), Project(opgen.generate(op, folder).directory)
    subject = Subject(folder, schedule, project, project.operator(), True, Edits(), None)
    tilings = TilingCheck(subject)
    for record in sorted(records, key=lambda record: record is largest):
        try:
            found, at_full_size = run_case(subject, tilings, record, record is largest)
        except (opgen.RefusalError, opgen.FaultError) as error:
            found, at_full_size = [str(error)], False
        for problem in found:
            print(f"{record['task']} {record['case_id']}: {problem}", file=sys.stderr, flush=True)
        yield not found, at_full_size and not found


def elements(shapes):
    """In a shape, or in lists of them."""
    if all(isinstance(dim, int) for dim in shapes):
        return math.prod(shapes)
    return sum(elements(each) for each in shapes if each is not None)


def run_task(records):
    largest, results = max(records, key=lambda record: elements(json.loads(record["input_shape"]))), []
    for spec in dict.fromkeys(map(spec_of, records)):
        with tempfile.TemporaryDirectory() as folder:
            results += run_spec(spec, [each for each in records if spec_of(each) == spec], largest, Path(folder))
    return map(sum, zip(*results, strict=True))


def main():
    records = [record for record in read_records(sys.argv[1]) if record["task"] in TASKS]
    print("| Task | Passed | With values at full size |\n| --- | --- | --- |")
    for task in sys.argv[2:] or dict.fromkeys(record["task"] for record in records):
        own = [record for record in records if record["task"] == task]
        passed, whole = run_task(own)
        print(f"| {task} | {passed} of {len(own)} | {whole} |", flush=True)


if __name__ == "__main__":
    main()
