"""Seeded random specs without a formula. `python tests/random_skeletons.py 0 99` verifies more than the tests do."""

import random
import sys
import tempfile
from dataclasses import replace

import yaml

import opgen
from opgen.cases.effort import QUICK
from opgen.schedules.registry import choose_schedule

DTYPES = ["T", "T", "T", "float32", "bfloat16", "int32", "int64", "int8", "bool"]
SCHEDULES = ["auto", "auto", "rows", "rows", "long_rows", "columns"]
RULES = ["same(x)", "reduce(x, -1)", "reduce(x, -1, true)", "reduce(x, 0)", "reduce(x, -2)", "reduce(x, dim)"]
RULES += ["reduce(x, [0, 1], true)", "reduce(x)", "split(x, 2, -1)", "transpose(x)", "custom"]


def random_spec(seed):
    """One that is valid, and whose schedule can do it. Its rules may still admit no shape."""
    rng = random.Random(seed)
    while True:
        try:
            op = opgen.parse_spec(_draw(rng))
            choose_schedule(op)
            return op
        except opgen.InputError:
            continue


def _draw(rng):
    first = rng.choice(
        [None, ["C"], ["N", "C"], ["B", "S", "C"], ["...", "C"], ["...", "H", "D"], ["N", 64], ["N", "N"]]
    )

    def related(fresh):
        dims = [dim if dim == "..." or rng.random() < 0.8 else rng.choice([1, 2, *fresh]) for dim in first or fresh]
        begin, end = rng.choice([0, 0, 0, 1, 2]), rng.choice([None, None, -1, -2])
        return [dim for dim in dims[begin:end] if rng.random() < 0.9] + rng.choice([[], [], [], [1], fresh])

    def tensor(shape):
        kind = rng.choice([{}] * 8 + [{"optional": True}, {"list": True}])
        return {"dtype": rng.choice(DTYPES), **kind, **({} if shape is None else {"shape": shape})}

    inputs = {"x": {"dtype": "T", **({"shape": first} if first else {})}}
    inputs |= {
        f"in{i}": tensor(rng.choice([None, "same(x)", *[related(["K"])] * 6]))
        for i in range(rng.choice([0, 1, 2, 3, 9]))
    }
    outputs = {
        f"out{i}": tensor(rng.choice([rng.choice(RULES), related([3])])) for i in range(rng.choice([1, 1, 2, 3]))
    }
    outputs |= {"x": "T"} if rng.random() < 0.15 else {}
    attrs = {"dim": {"type": "int", "default": 0}}
    spec = {
        "op": "Sample",
        "types": {"T": ["float16", "float32"]},
        "inputs": inputs,
        "outputs": outputs,
        "attrs": attrs,
    }
    return yaml.safe_dump(spec | {"schedule": rng.choice(SCHEDULES)}, sort_keys=False, default_flow_style=None)


def verify(op, folder):
    opgen.generate(op, folder)
    effort = replace(QUICK, longest_run=2**17)
    return opgen.verify_project(folder, strict=True, effort=effort, soc="Ascend910B4", dtypes={"x": "float16"})


if __name__ == "__main__":
    for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        with tempfile.TemporaryDirectory() as scratch:
            operator = random_spec(number)
            report = verify(operator, scratch)
            print(
                number,
                choose_schedule(operator).name,
                "ok" if report.passed else f"\n{operator.text}{report}",
                flush=True,
            )
