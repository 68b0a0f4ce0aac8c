"""Holds a folder of prototypes against its EXPECTED.tsv: `python benchmarks/corpus.py FOLDER`.

Each accepted operator is compiled, and must infer on the CPU model what its spec infers.
"""

from __future__ import annotations

import csv
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import opgen
from opgen.model import Project
from opgen.spec import Operator
from opgen.spec.prototypes import read_operators

STAND_INS = {"float": 0.5, "bool": True, "str": "a", "int": 1}


def read_labels(folder: Path) -> list[dict[str, str]]:
    with (folder / "EXPECTED.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def disagreements(folder: Path, label: dict[str, str]) -> list[str]:
    try:
        loaded = read_operators(folder / label["file"])
    except opgen.InputError as error:
        placed = all(diagnostic.position.line for diagnostic in error.diagnostics)
        return [] if label["verdict"] == "refuse" and placed else [str(error)]
    found = {"verdict": "accept", "ops": ";".join(op.name for op in loaded.operators)}
    for column, field in (("inputs", "inputs"), ("outputs", "outputs"), ("attrs", "attrs"), ("dtype_rows", "rows")):
        found[column] = ";".join(str(len(getattr(op, field))) for op in loaded.operators)
    if any("repeats a combination" in note for note in loaded.notes):
        del found["dtype_rows"]  # the labels count repeats
    return [
        f"{label['file']}: {key} is {value}, not {label[key]}" for key, value in found.items() if value != label[key]
    ]


def inference_faults(files: Sequence[Path], root: Path) -> tuple[int, list[str]]:
    """How many operators were tried, and those that failed. They share one project, so each gets a number."""
    operators = [op for file in files for op in read_operators(file).operators]
    numbered = [opgen.parse_spec(op.text.replace(op.name, f"{op.name}N{n}", 1)) for n, op in enumerate(operators)]
    opgen.generate(numbered, root)
    project = Project(root)
    return len(numbered), [op.name for op in numbered if not infers_alike(project, op)]


def infers_alike(project: Project, op: Operator) -> bool:
    shapes = {tensor.name: (2, 3, 4, 5 + index) for index, tensor in enumerate(op.inputs)}
    attrs = {attr.name: STAND_INS.get(attr.type, ()) for attr in op.attrs if attr.default is None}
    expected = opgen.infer(op, shapes, attrs=attrs)
    opdef = project.operator(op.name)
    members = {f"{name}[0]" if name in op.lists else name: shape for name, shape in shapes.items()}
    call, _, _ = project.infer(opdef, project.chip(opdef, None), members, {}, attrs, {})
    return [(tensor.shape, str(tensor.dtype)) for tensor in call.outputs] == list(expected.values())


def main(folder: Path) -> int:
    labels = read_labels(folder)
    wrong = [lines for label in labels if (lines := disagreements(folder, label))]
    accepted = [folder / label["file"] for label in labels if label["verdict"] == "accept"]
    print(f"{len(labels) - len(wrong)} of {len(labels)} files as labelled ({len(accepted)} to accept)")
    if wrong:
        sys.exit("\n".join(line for lines in wrong for line in lines))
    with tempfile.TemporaryDirectory() as root:
        count, faults = inference_faults(accepted, Path(root))
    print(f"{count - len(faults)} of {count} operators compile and infer", *faults)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
