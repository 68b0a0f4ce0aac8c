"""Runs the cases of the vendor's operator benchmark on the strict CPU model, with the specs in samples/cann_bench.

`python benchmarks/cann_bench.py CASES.csv [TASK...] [--whole]`

Every case's tiling is checked at full size. Its values are checked with the inputs cut to about 4 million elements,
but for the largest case of each task, which runs whole. `--whole` cuts none. Tasks without a spec are left out.
"""

import argparse
import csv
import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from cann_bench_inputs import cut, draw_inputs
from cann_bench_judging import problems
from cann_bench_tasks import TASKS

import opgen
from opgen.base.inputs import default_counts
from opgen.base.signature import bind_attrs
from opgen.cases.case import Case
from opgen.hardware import DTYPES
from opgen.ir.inference.members import by_member
from opgen.model import Project
from opgen.schedules.registry import choose_schedule
from opgen.verify.edits import Edits
from opgen.verify.subject import Subject
from opgen.verify.tilings import TilingCheck

SPECS = Path(__file__).parent.parent / "samples" / "cann_bench"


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
    stated = json.loads(record["attrs"]).items()  # null stands for a default, or for an absent tensor
    attrs = {name: value for name, value in stated if value is not None and name not in masks_of(record)}
    return shapes, by_input(op, record, json.loads(record["dtype"])), bind_attrs(op.name, op.attrs, attrs)


def run_case(subject, tilings, record, whole):
    op, project, task = subject.plan.op, subject.project, record["task"]
    chip, (shapes, dtypes, attrs) = project.chip(subject.opdef), read_case(op, record)
    dtypes = {name: DTYPES[dtype] for name, dtype in dtypes.items()}
    row = project.infer(subject.opdef, chip, shapes, dtypes, attrs).row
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


def run_spec(spec, records, uncut, folder):
    """Whether each case passed, and whether it did so at full size."""
    op = opgen.load_spec(spec)
    schedule, project = choose_schedule(op), Project(opgen.generate(op, folder).directory)
    subject = Subject(folder, schedule, project, project.operator(), True, Edits(), None)
    tilings = TilingCheck(subject)
    for record in sorted(records, key=lambda record: record in uncut):
        try:
            found, at_full_size = run_case(subject, tilings, record, record in uncut)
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


def run_task(records, whole):
    largest = max(records, key=lambda record: elements(json.loads(record["input_shape"])))
    uncut, results = records if whole else [largest], []
    for spec in dict.fromkeys(map(spec_of, records)):
        with tempfile.TemporaryDirectory() as folder:
            results += run_spec(spec, [each for each in records if spec_of(each) == spec], uncut, Path(folder))
    return map(sum, zip(*results, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases")
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--whole", action="store_true")
    arguments = parser.parse_args()
    records = [record for record in read_records(arguments.cases) if record["task"] in TASKS]
    print("| Task | Passed | With values at full size |\n| --- | --- | --- |")
    for task in arguments.tasks or dict.fromkeys(record["task"] for record in records):
        own = [record for record in records if record["task"] == task]
        passed, whole = run_task(own, arguments.whole)
        print(f"| {task} | {passed} of {len(own)} | {whole} |", flush=True)


if __name__ == "__main__":
    main()
