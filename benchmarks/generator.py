"""Times generation beside msopgen, start-up included: `python benchmarks/generator.py PATH/TO/msopgen`.

The two tools take turns, so that a change in the machine's load falls on both.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from timing import OPGEN, Run, describe_time, measure, median, print_heading, print_row

ONE_AT_MOST = 4  # times the time of msopgen
MANY = 200
MANY_AT_LEAST = 10  # times as fast as one run of msopgen for each
SIZES = (1, MANY, 2000)
FLAGS = ("-f", "tf", "-c", "ai_core-Ascend910B2", "-lan", "cpp")


class Kind(NamedTuple):
    name: str
    inputs: str
    attrs: dict[str, tuple[str, float]]  # the type and the default of each
    formula: str  # a number takes the place of {}, so that no two operators are alike


KINDS = (
    Kind("LeakyRelu", "x", {"slope": ("float", 0.01)}, "y = where(x > 0, x, x * slope) * {}"),
    Kind("ScaledAdd", "a b", {"scale": ("float", 1.0)}, "y = a + b * scale + {}"),
    Kind("Softmax", "x", {"dim": ("int", -1)}, "e = exp(x - max(x, axis=dim, keepdims=True))\n"
         "y = {} * e / sum(e, axis=dim, keepdims=True)"),
    Kind("Gelu", "x", {}, "y = 0.5 * x * (1 + erf(x / sqrt({})))"),
    Kind("Blend", "a b weight", {}, "y = clip(a + (b - a) * sigmoid(weight), 0, {})"),
    Kind("RmsNorm", "x gamma", {"eps": ("float", 1e-6)}, "y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + eps)"
         " * (gamma + {})"),
)  # fmt: skip
DTYPE_LISTS = (["float16", "float"], ["float"], ["float16", "float", "bfloat16"], ["float16"], ["float", "bfloat16"])


class Operator(NamedTuple):
    prototype: str  # the path of its JSON
    spec: str  # and of the same operator in YAML, with its formula
    formula: str


def write_operator(number: int, revision: int = 0) -> Operator:
    kind, dtypes = KINDS[number % len(KINDS)], DTYPE_LISTS[number % len(DTYPE_LISTS)]
    name, formula = f"{kind.name}Number{number}", kind.formula.format(number + revision + 2)

    def tensors(names: str) -> list[dict[str, object]]:
        shared = {"param_type": "required", "format": ["ND"] * len(dtypes), "type": dtypes}
        return [{"name": tensor, **shared} for tensor in names.split()]

    attrs = [
        {"name": attr, "param_type": "optional", "type": type_name, "default_value": default}
        for attr, (type_name, default) in kind.attrs.items()
    ]
    prototype = [{"op": name, "input_desc": tensors(kind.inputs), "output_desc": tensors("y"), "attr": attrs}]
    spec = [
        f"op: {name}",
        f"types: {{T: [{', '.join(dtypes)}]}}",
        "inputs:",
        *(f"  {tensor}: T" for tensor in kind.inputs.split()),
        "outputs: {y: T}",
        "attrs:",
        *(f"  {attr}: {{type: {type_name}, default: {value}}}" for attr, (type_name, value) in kind.attrs.items()),
        *(["callers: [tensorflow, pytorch]"] if number % 10 == 9 else []),
        "compute: |",
        *(f"  {line}" for line in formula.split("\n")),
    ]
    operator = Operator(f"{number}.json", f"{number}.yaml", formula)
    Path(operator.prototype).write_text(json.dumps(prototype, indent=2))
    Path(operator.spec).write_text("\n".join(spec) + "\n")
    return operator


def afresh(command: Sequence[str]) -> Run:
    """The command gets a folder for its output that is not there yet."""
    shutil.rmtree("project", ignore_errors=True)
    return measure([*command, "project"])


def gen(tool: Sequence[str], operator: Operator, *options: str) -> Run:
    return afresh([*tool, "gen", "-i", operator.prototype, *FLAGS, *options, "-out"])


def generate(files: Sequence[str]) -> list[str]:
    return [*OPGEN, "generate", *files, "-o"]


def verdict(figure: float, holds: bool) -> str:
    return f"{figure:.1f}" if holds else f"{figure:.1f}, **missed**"


def compare_one(msopgen: str, operators: Sequence[Operator], repeats: int) -> None:
    print_heading("One operator", "msopgen", "`gen`", "With `--compute`", f"Worse ratio (at most {ONE_AT_MOST})")
    for kind, operator in zip(KINDS, operators, strict=False):
        rounds = [
            (gen([msopgen], operator), gen(OPGEN, operator), gen(OPGEN, operator, "--compute", operator.formula))
            for _ in range(repeats + 1)
        ]
        theirs, *ours = columns = list(zip(*rounds[1:], strict=True))  # the first round fills both tools' caches
        ratio = max(median(runs).seconds for runs in ours) / median(theirs).seconds
        cells = [f"{describe_time(runs)}, {median(runs).megabytes:.0f} MB" for runs in columns]
        print_row(kind.name, *cells, verdict(ratio, ratio <= ONE_AT_MOST))


def compare_many(msopgen: str, operators: Sequence[Operator], repeats: int) -> None:
    theirs: list[Run] = []
    ours: dict[str, list[Run]] = defaultdict(list)
    for turn in range(repeats):
        theirs += [gen([msopgen], operator) for operator in operators[turn::repeats]]
        ours["the same JSON"].append(afresh(generate([operator.prototype for operator in operators])))
        ours["specs with formulas"].append(afresh(generate([operator.spec for operator in operators])))
    total = sum(run.seconds for run in theirs)
    print_heading(f"{len(operators)} operators", "Time", "Memory", f"Times as fast (at least {MANY_AT_LEAST})")
    print_row(f"msopgen, {len(theirs)} runs", f"{total:.2f} s", f"{median(theirs).megabytes:.0f} MB", "")
    for label, runs in ours.items():
        gain, memory = total / median(runs).seconds, f"{median(runs).megabytes:.0f} MB"
        print_row(f"`generate`, {label}", describe_time(runs), memory, verdict(gain, gain >= MANY_AT_LEAST))


def regenerate(count: int) -> dict[str, Run]:
    """A project from its creation on. In the last two runs, the user has edited each kernel."""
    specs = [write_operator(number).spec for number in range(count)]
    runs = {"New project": afresh(generate(specs))}
    runs["Nothing changed"] = measure([*generate(specs), "project"])
    for kernel in Path("project/op_kernel").glob("*.cpp"):
        kernel.write_text(f"// Copyright the team.\n{kernel.read_text()}")
    runs["One spec given, and merged"] = measure([*generate([write_operator(0, 1).spec]), "project"])
    specs = [write_operator(number, 2).spec for number in range(count)]
    runs["All changed, and merged"] = measure([*generate(specs), "project"])
    return runs


def show_growth(sizes: Sequence[int], repeats: int) -> None:
    """Growth is linear where a further operator costs the same between each two sizes."""
    rounds = [[regenerate(size) for size in sizes] for _ in range(repeats)]
    print_heading("Operators", *(f"{size:,}" for size in sizes), "Each further one, by step")
    for label in rounds[0][0]:
        runs = [median(each[column][label] for each in rounds) for column in range(len(sizes))]
        steps = [
            f"{1000 * (large.seconds - small.seconds) / (more - fewer):.1f} ms and "
            f"{1000 * (large.megabytes - small.megabytes) / (more - fewer):.0f} kB"
            for (fewer, small), (more, large) in itertools.pairwise(zip(sizes, runs, strict=True))
        ]
        print_row(label, *(f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" for run in runs), "; ".join(steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("msopgen", help="the path of the msopgen command")
    parser.add_argument("--repeats", type=int, default=3, help="of each long run; a short one gets three times as many")
    arguments = parser.parse_args()
    if (msopgen := shutil.which(arguments.msopgen)) is None:
        parser.error(f"{arguments.msopgen} is not a command")
    if arguments.repeats < 1:
        parser.error("--repeats is at least 1")
    msopgen = str(Path(msopgen).absolute())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        operators = [write_operator(number) for number in range(MANY)]
        compare_one(msopgen, operators, 3 * arguments.repeats)
        compare_many(msopgen, operators, arguments.repeats)
        show_growth(SIZES, arguments.repeats)


if __name__ == "__main__":
    main()
