"""Seeded random specs that use every operation, every dtype and attributes.

`python tests/random_formulas.py FIRST LAST` verifies those seeds with --strict, the odd ones with reductions.
With `mixed` as a third word, they also have int64 inputs, splits or lists.
"""

import functools
import random
import re
import sys
import tempfile

import yaml
from support import ALL_CHIPS, spec_text

import opgen
from opgen.ir.formula.detours import float_detours, integer_outputs
from opgen.ir.formula.kinds import find_kinds, kinds_of
from opgen.ir.formula.resolve import resolve

REAL_FUNCTIONS = ["exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "tanh", "sigmoid", "erf", "sin", "cos"]
NUMBER_FUNCTIONS = ["abs", "relu", "sign", "floor", "ceil", "round", "-"]
BITS = ["&", "|", "^", "<<", ">>", "//", "%"]
ATTRS = {
    "alpha": {"type": "float", "default": 1.5},
    "n": {"type": "int", "default": 3},
    "flag": {"type": "bool", "default": True},
}


class _Writer:
    def __init__(self, rng, numbers, conditions):
        self.rng, self.numbers, self.conditions = rng, numbers, conditions

    def scalar(self):
        choices = ["2", "3", "0", "(-1)", "0.5", "2.5", "0.1", "alpha", "n", "(n - 2)", "(1 / alpha)", "sqrt(n)"]
        return self.rng.choice([*choices, "maximum(alpha, 1)", "(alpha if flag else n)", "cast(alpha, int32)"])

    def operands(self, depth):
        pair = [self.number(depth), self.scalar() if self.rng.random() < 0.4 else self.number(depth)]
        return self.rng.sample(pair, 2)

    def number(self, depth):
        rng, depth = self.rng, depth - 1
        if depth < 0:
            return rng.choice(self.numbers)
        forms = [
            lambda: f"{rng.choice(REAL_FUNCTIONS)}({self.number(depth)})",
            lambda: f"{rng.choice(NUMBER_FUNCTIONS)}({self.number(depth)})",
            lambda: "({} {op} {})".format(*self.operands(depth), op=rng.choice("+-*/")),
            lambda: "{op}({}, {})".format(*self.operands(depth), op=rng.choice(["maximum", "min", "pow"])),
            lambda: f"({self.number(depth)}) ** {rng.choice(['2', '3', '0', '1', '0.5', '1.5', '-2.0'])}",
            lambda: "where({c}, {}, {})".format(*self.operands(depth), c=self.condition(depth)),
            lambda: f"clip({self.number(depth)}, -2, {self.scalar()})",
            lambda: f"cast({self.number(depth)}, {rng.choice(['float16', 'float32', 'int32'])})",
            lambda: "({} if {c} else {})".format(*self.operands(depth), c=rng.choice(["flag", "n > 2", "not flag"])),
            lambda: f"({self.condition(depth)} * {self.number(depth)})",
            lambda: rng.choice(self.numbers),
            lambda: "({} {op} {})".format(*self.operands(depth), op=rng.choice(["//", "%"])),
            lambda: "(cast({}, int32) {op} cast({}, int32))".format(*self.operands(depth), op=rng.choice(BITS)),
        ]
        return rng.choices(forms, [4, 4, 8, 2, 1, 2, 1, 1, 2, 1, 2, 1.5, 1])[0]()

    def condition(self, depth):
        rng = self.rng
        forms = [
            lambda: "({} {op} {})".format(*self.operands(depth - 1), op=rng.choice(["<", "<=", ">", ">=", "==", "!="])),
            lambda: f"{rng.choice(['isnan', 'isinf'])}({self.number(depth - 1)})",
            lambda: rng.choice([*self.conditions, f"cast({self.number(0)}, bool)"]),
            lambda: f"({self.condition(depth - 1)} {rng.choice(['&', '|', '^', '!='])} {self.condition(depth - 1)})",
            lambda: f"(~{self.condition(depth - 1)})",
            lambda: f"({self.condition(depth - 1)} {rng.choice(['& flag', 'if flag else n > 2'])})",
        ]
        return rng.choices(forms, [6, 1, 2, 2, 1, 1] if depth > 0 else [6, 1, 2, 0, 0, 0])[0]()


def with_floats_for_detours(make):
    """An integer that is made of integers by way of float32 rightly fails, so such an output becomes a float."""

    @functools.wraps(make)
    def changed(*arguments, **keys):
        spec = yaml.safe_load(make(*arguments, **keys))
        op = opgen.parse_spec(yaml.safe_dump(spec, sort_keys=False))
        for dtypes in map(op.dtypes, op.rows):
            graph = resolve(op.formula, dtypes)
            exact = integer_outputs(graph, find_kinds(graph, kinds_of(dtypes)), dtypes)
            for name in set(float_detours(graph, dtypes)).intersection(exact):
                own = spec["outputs"][name]
                spec["outputs"][name] = own | {"dtype": "float32"} if isinstance(own, dict) else "float32"
        return yaml.safe_dump(spec, sort_keys=False)

    return changed


@with_floats_for_detours
def random_spec(seed, soc=None):
    rng = random.Random(seed)
    chips = rng.choice([["ascend910b"], ["ascend910_93"], ["ascend310b"], ["ascend910b", "ascend310b"]])
    soc = soc or chips
    numeric = ["float16", "float32", "float32", "int32"] + ["bfloat16"] * all("310" not in name for name in soc)
    types = {"T": list(dict.fromkeys(rng.choices(numeric, k=2)))}
    inputs = {"a": "T"} | {name: rng.choice([*numeric, "T", "bool"]) for name in "bcdef"[: rng.choice([0, 1, 1, 2, 5])]}
    writer = _Writer(
        rng, *([name for name in inputs if (inputs[name] == "bool") == wanted] for wanted in (False, True))
    )
    lines = []
    for index in range(rng.randint(0, 2)):
        lines.append(f"t{index} = {writer.number(2)}")
        writer.numbers += [f"t{index}"] * 2
    outputs = {f"y{index}": rng.choice([*numeric, "T", "T", "bool"]) for index in range(rng.choice([1, 1, 2, 3, 5]))}
    for name, dtype in outputs.items():
        depth = rng.randint(1, 3 if len(outputs) < 3 else 2)
        lines.append(f"{name} = {writer.condition(depth) if dtype == 'bool' else writer.number(depth)}")
    return spec_text("\n".join(lines), inputs, outputs, types=types, attrs=ATTRS, soc=soc)


@with_floats_for_detours
def random_reducing_spec(seed):
    """Elementwise work before, between and after reductions, with broadcast operands and several outputs."""
    rng = random.Random(seed)
    soc = [ALL_CHIPS[seed // 2 % 3]]
    numeric = ["float16", "float32", "float32", "int32", rng.choice(["int8", "uint8"])]
    numeric += ["bfloat16"] * ("ascend310b" not in soc)
    inputs = {"a": "T"} | {name: rng.choice([*numeric, "T", "bool"]) for name in "bcdef"[: rng.choice([0, 1, 1, 2, 4])]}
    writer = _Writer(rng, *([n for n in inputs if (inputs[n] == "bool") == wanted] for wanted in (False, True)))
    axis = rng.choice(["-1", "0", "-2", "[0, -1]", "[-3, -1]", "None", "dim", "axes", "axes", "axes", "which"])
    attrs = ATTRS | {"keep": {"type": "bool", "default": False}}
    attrs |= {"dim": {"dim": "int"}, "axes": {"axes": "list_int"}}.get(axis, {})
    inputs |= {"which": "int32" if "ascend310b" in soc else "int64"} if axis == "which" else {}

    def reduction(keep):
        operand = rng.choice(["a", f"(a {rng.choice('+-*')} {writer.number(1)})", f"(a > {writer.number(0)})"])
        function = rng.choice(
            ["sum", "mean"] + ["max", "min"] * (">" not in operand) + ["argmax", "argmin"][seed % 4 // 2 :][:1]
        )
        return f"{function}({operand}, axis={axis}, keepdims={keep})"

    lines, results = [], []
    for index in range(rng.choice([0, 1, 1, 2, 3])):
        lines.append(f"r{index} = {reduction(True)}")
        results.append(f"r{index}")
        writer.numbers += [f"r{index}"] * 2
    stored = [*numeric, "T", "T", "bool"] + ["int64"] * ("ascend310b" not in soc)
    outputs = {f"y{index}": rng.choice(stored) for index in range(rng.choice([1, 1, 2, 3, 5]))}
    for index, (name, dtype) in enumerate(outputs.items()):
        own, keep = writer, rng.choice(["False", "True", "keep"])
        if rng.random() < 0.5 or not (results or index):
            lines.append(f"s{index} = {reduction(keep)}")
            own = _Writer(rng, [f"s{index}"] * 3 + results * (keep == "True"), [])
            if rng.random() < 0.3:
                inputs[f"bias{index}"] = "T"
                own.numbers += [f"bias{index}"] * 2
        last = own.numbers[0] if own is not writer else rng.choice([*results, "a"])
        value = f"({last} {rng.choice('+-*/')} {own.number(rng.randint(0, 2))})"
        lines.append(f"{name} = {value} > 1" if dtype == "bool" else f"{name} = {value}")
    types = {"T": [rng.choice(numeric)]}
    empty_axes = rng.choice(["all", "none"])
    return spec_text("\n".join(lines), inputs, outputs, types=types, attrs=attrs, soc=soc, empty_axes=empty_axes)


@with_floats_for_detours
def random_mixed_spec(seed):
    """One of the specs above, changed to compute in int64, to split an input, or to work on lists."""
    rng = random.Random(seed)
    spec = yaml.safe_load((random_reducing_spec if seed % 2 else random_spec)(seed))
    inputs, compute, change = spec["inputs"], spec["compute"], ("int64", "split", "lists")[seed % 3]
    tensors = [name for name in inputs if name != "which"]
    if change == "int64" or rng.random() < 0.2:
        spec["types"]["T"], spec["soc"] = ["int64"], [name.replace("310b", "950") for name in spec["soc"]]
        compute = compute.replace("pow(", "maximum(").replace("2.5", "5000000000")
        compute = re.sub(r"(?<!cast\(alpha), int32\)", ", int64)", compute)
        compute = compute.replace("5000000000", "cast(a, int64) * 5000000000")
    if change == "split":
        spec["attrs"]["cut"] = {"type": "int", "default": -1}
        for name in ["a", *rng.sample(tensors[1:], min(len(tensors) - 1, rng.randint(0, 1)))]:
            pieces = [f"{name}_{index}" for index in range(rng.choice([2, 2, 3, 4]))]
            compute = re.sub(rf"\b{name}\b", lambda _, pieces=pieces: rng.choice(pieces), compute)
            compute = (
                f"{', '.join(pieces)} = split({name}, {len(pieces)}, {rng.choice(['-1', 'cut', 'cut'])})\n{compute}"
            )
    if change == "lists":
        spec["soc"] = [rng.choice(["ascend910b", "ascend910_93", "ascend950"])]
        inputs.pop("which", None)
        compute = re.sub(r"axis=(\[.*?\]|[^,]+)", "axis=None", compute)
        compute = re.sub(r"^(y\d) = (?!.*\b[ars]\d?\b)(.*)", r"\1 = where(a > 0, \2, 1)", compute, flags=re.MULTILINE)
        for side, names in ((inputs, [n for n in tensors if n == "a" or rng.random() < 0.6]), (spec["outputs"], None)):
            side |= {name: {"dtype": side[name], "list": True} for name in names or side}
    return yaml.safe_dump(spec | {"compute": compute}, sort_keys=False)


# An axis, the shape of the first input, and those that the others may have.
_GRIDS = [
    ("-1", ["...", "C"], [["C"], ["...", 1], [1]]),
    ("-1", ["B", "R", "C"], [["B", 1, "C"], ["R", "C"], ["R", 1], ["B", 1, 1], ["C"]]),
    ("1", ["B", "R", "C"], [["R", 1], ["B", 1, "C"], [1]]),
    ("[0, 1]", ["H", "W", "C"], [["C"], ["H", "W", 1], []]),
]


@with_floats_for_detours
def random_declared_spec(seed):
    """A reducing or an elementwise spec whose inputs have declared shapes, for rows and columns."""
    rng = random.Random(seed)
    spec = yaml.safe_load(
        random_mixed_spec(seed) if seed % 3 == 0 else random_reducing_spec(seed) if seed % 3 == 1 else random_spec(seed)
    )
    axis, full, others = rng.choice(_GRIDS)
    spec["inputs"].pop("which", None)
    for name, dtype in spec["inputs"].items():
        shape = full if name == "a" else [] if name.startswith("bias") else rng.choice([full, *others, *others])
        spec["inputs"][name] = {"dtype": dtype, "shape": list(shape)}
    compute = re.sub(r"axis=(\[.*?\]|[^,]+)", f"axis={axis}", spec["compute"])
    compute = re.sub(r"^(y\d) = (?!.*\b[ars]\d?\b)(.*)", r"\1 = where(a > 0, \2, 1)", compute, flags=re.MULTILINE)
    return yaml.safe_dump(spec | {"compute": compute}, sort_keys=False)


if __name__ == "__main__":
    runs = failed = 0
    for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        usual = random_reducing_spec if number % 2 else random_spec
        text = {"mixed": random_mixed_spec, "declared": random_declared_spec}.get("".join(sys.argv[3:]), usual)(number)
        with tempfile.TemporaryDirectory() as folder:
            opgen.generate(opgen.parse_spec(text), folder)
            report = opgen.verify_project(folder, strict=True)
        runs += sum(stage.cases for stage in report.operators[0].stages if stage.name in ("values", "large"))
        failed += not report.passed
        print(f"seed {number}: passed" if report.passed else f"seed {number}:\n{text}{report}", flush=True)
    print(f"{runs} runs on the model; {failed} specs failed")
    sys.exit(failed > 0)
