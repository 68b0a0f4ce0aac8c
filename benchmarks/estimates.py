"""Holds opgen's estimate of each case of the vendor's benchmark against the times that the vendor publishes.

`python benchmarks/estimates.py CASES.csv [TASK...]`. With tasks named, it lists their cases one by one.
The estimates are those of `opgen explain` at full size. None is a measurement.
"""

import statistics
import sys

from cann_bench import SPECS, read_case, read_records

import opgen


def compare(op, record):
    """The estimate, and how the part of it after the launch stands to the floor, and the whole to the stock time."""
    shapes, dtypes, attrs = read_case(op, record)
    estimate = opgen.explain(op, shapes, dtypes=dtypes, attrs=attrs).to_json()["estimate"]
    over_floor = (estimate["time_us"] - estimate["launch_us"]) / float(record["hardware_floor_us"])
    return estimate, over_floor, estimate["time_us"] / float(record["baseline_us"])


def list_cases(op, records):
    for record in records:
        estimate, over_floor, over_stock = compare(op, record)
        times = ", ".join(f"{part} {estimate[f'{part}_us']:.1f}" for part in ("launch", "memory", "vector"))
        case = " ".join(record[key] for key in ("task", "case_id", "input_shape", "dtype", "attrs"))
        print(f"{case}: {times}; {over_floor:.2f} of the floor, {over_stock:.2f} of stock")


def summarise(op, records):
    estimates, *ratios = zip(*(compare(op, record) for record in records), strict=True)
    bound = sum(estimate["vector_us"] > estimate["memory_us"] for estimate in estimates)
    cells = " | ".join(f"{statistics.geometric_mean(each):.2f} ({max(each):.1f})" for each in ratios)
    print(f"| {records[0]['task']} | {cells} | {bound} |", flush=True)


def main():
    records, named = read_records(sys.argv[1]), sys.argv[2:]
    if not named:
        print("| Task | Over the floor | Over the stock time | Cases bound by vector work |\n| --- | --- | --- | --- |")
    for task in named or dict.fromkeys(record["task"] for record in records):
        op = opgen.load_spec(SPECS / f"{task}.yaml")
        (list_cases if named else summarise)(op, [record for record in records if record["task"] == task])


if __name__ == "__main__":
    main()
