"""Holds the clock's estimate of each case of the vendor's benchmark against the times that the vendor publishes.

`python benchmarks/estimates.py CASES.csv [TASK...]`. With tasks named, it lists their cases one by one.
Each case is timed at full size, with a cold L2. No estimate is a measurement.
"""

import statistics
import sys
import tempfile

from cann_bench import SPECS, read_case, read_records

import opgen


def stock_time(record):
    """None where the published figure is a cap: the larger of 10 us and ten times the floor."""
    stock, floor = float(record["baseline_us"]), float(record["hardware_floor_us"])
    return stock if stock < 0.99 * max(10, 10 * floor) else None


def compare(op, records):
    """Each estimate, with its part after the launch over the floor, and its whole over the stock time."""
    with tempfile.TemporaryDirectory() as folder:
        timer = opgen.Timer(opgen.generate(op, folder).directory)
        for record in records:
            shapes, dtypes, attrs = read_case(op, record)
            estimate, stock = timer.time(shapes, dtypes=dtypes, attrs=attrs).estimate, stock_time(record)
            over_floor = (estimate.time_us - estimate.launch_us) / float(record["hardware_floor_us"])
            yield estimate, over_floor, stock and estimate.time_us / stock


def list_cases(op, records):
    for record, (estimate, over_floor, over_stock) in zip(records, compare(op, records), strict=True):
        case = " ".join(record[key] for key in ("task", "case_id", "input_shape", "dtype", "attrs"))
        stock = f"{over_stock:.2f} of stock" if over_stock else "stock is capped"
        print(
            f"{case}: {estimate.time_us:.1f} us, {estimate.cause}; {over_floor:.2f} of the floor, {stock}", flush=True
        )


def mean_and_worst(ratios):
    return f"{statistics.geometric_mean(ratios):.2f} ({max(ratios):.1f})" if ratios else "-"


def summarise(op, records):
    estimates, over_floor, over_stock = zip(*compare(op, records), strict=True)
    measured = [ratio for ratio in over_stock if ratio]
    bound = sum(estimate.bottleneck == "vector" for estimate in estimates)
    cells = (records[0]["task"], mean_and_worst(over_floor), len(measured), mean_and_worst(measured), bound)
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main():
    records, named = read_records(sys.argv[1]), sys.argv[2:]
    if not named:
        print("| Task | Over the floor | Stock times below the cap | Over those | Cases bound by vector work |")
        print("| --- | --- | --- | --- | --- |")
    for task in named or dict.fromkeys(record["task"] for record in records):
        op = opgen.load_spec(SPECS / f"{task}.yaml")
        (list_cases if named else summarise)(op, [record for record in records if record["task"] == task])


if __name__ == "__main__":
    main()
