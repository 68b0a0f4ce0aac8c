"""How many slips in the samples' C++ `verify --strict` catches: `python benchmarks/mutants.py FOLDER`.

The folder keeps the projects and the results. A second run goes on where the first stopped, and `--missed` tries the
missed ones again. A survivor counts as missed unless mutants.tsv gives a reason why it changes nothing.
"""

from __future__ import annotations

import argparse
import csv
import hashlib
import json
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mutations import RULES, Edit, edited, edits_of
from timing import print_heading, print_row

import opgen
from opgen.model.build import Builder
from opgen.schedules.shape_cases import ShapeCases
from opgen.verify import runner
from opgen.verify.large import Launch
from opgen.verify.report import Failure, Stage
from opgen.verify.tilings import TilingCheck
from opgen.verify.values import ValueCheck

SAMPLES = Path(__file__).parent.parent / "samples"
# These have what the other samples lack: an index, int64, a split, and lists.
BENCH_SPECS = ("arg_max", "swi_glu", "foreach_norm", "foreach_addcdiv_scalar")
LABELS = Path(__file__).with_suffix(".tsv")
PLACES = ("kernel", "kernel library", "host", "host library")
PER_GROUP = 11  # of each kind in each place
TARGET = 0.95
CAUGHT, SURVIVED, UNBUILT, SAME = "caught", "survived", "does not compile", "same executables"
HARMLESS = ("equivalent", "dead code")


class Mutant(NamedTuple):
    name: str  # a hash of the edit, which outlasts changes to other lines and a move of the file
    sample: str
    file: str
    edit: Edit


class StoppedError(Exception):
    """Ends `verify` at its first failure."""


class Verifier:
    """`verify --strict`, but it stops at the first failure, and repeats no work on the same executables."""

    def __init__(self) -> None:
        self._built: defaultdict[str | None, set[str]] = defaultdict(set)
        self._sample = ""
        self._known: dict[object, Any] = {}
        self._originals: dict[str, object] = {}
        executable, stage_of, attempt = Builder.executable, Stage.of, ValueCheck._attempt

        def noted(builder: Builder, units: Any, *parts: str) -> Path:
            path = executable(builder, units, *parts)
            self._built[parts[0] if parts else None].add(hashlib.sha256(path.read_bytes()).hexdigest())
            return path

        def stopping_stage(name: str, summary: str, cases: int, failures: list[Failure]) -> Stage:
            if failures:
                raise StoppedError(name, failures[0].message)
            return stage_of(name, summary, cases, failures)

        def stopping_run(*arguments: Any) -> Any:
            outcome = attempt(*arguments)
            if outcome.failure:
                raise StoppedError("values", outcome.failure.message)
            return outcome

        replacements: list[tuple[object, str, object]] = [
            (Builder, "executable", noted),
            (Stage, "of", staticmethod(stopping_stage)),
            (runner, "check_inference", self._once(runner.check_inference, "host")),
            (TilingCheck, "run", self._once(TilingCheck.run, "host")),
            (ValueCheck, "_attempt", self._once(stopping_run, "kernel", _run_key)),
            (Launch, "run", self._once(Launch.run, "kernel", _launch_key)),
            (ShapeCases, "for_values", self._once(ShapeCases.for_values, "neither")),
        ]
        for owner, name, function in replacements:
            setattr(owner, name, function)

    def _once(self, work: Callable[..., Any], side: str, key: Callable[..., object] | None = None) -> Any:
        def remembered(*arguments: Any) -> Any:
            own = (work, self._sample, frozenset(self._built.get(side, ())), key and key(*arguments))
            if own not in self._known:
                self._known[own] = work(*arguments)
            return self._known[own]

        return remembered

    def _verify(self, project: Path) -> tuple[str, str]:
        self._sample = project.name
        self._built.clear()
        try:
            report = opgen.verify_project(project, strict=True)
        except StoppedError as stop:
            stage, message = stop.args
            return UNBUILT if "[compile]" in message else CAUGHT, f"{stage}: {message[:300]}"
        except opgen.InputError as error:  # the model lacks what the mutant calls
            return UNBUILT, str(error)[:300]
        return (SURVIVED, "") if report.passed else (CAUGHT, str(report)[:300])

    def judge(self, project: Path, mutant: Mutant) -> tuple[str, str]:
        if project.name not in self._originals:
            outcome, why = self._verify(project)
            if outcome != SURVIVED:
                sys.exit(f"{project.name} fails without any edit: {why}")
            self._originals[project.name] = dict(self._built)
        path = project / mutant.file
        text = path.read_text(encoding="utf-8")
        path.write_text(edited(text, mutant.edit), encoding="utf-8")
        try:
            outcome, why = self._verify(project)
        finally:
            path.write_text(text, encoding="utf-8")
        return (SAME, "") if outcome == SURVIVED and self._built == self._originals[project.name] else (outcome, why)


def _run_key(check: ValueCheck, case: Any, call: Any, tiling: Any) -> object:
    return repr(case), call.outputs, tiling


def _launch_key(launch: Launch, calls: int) -> object:
    return repr(launch._case), launch._call.outputs, launch._tiling, calls


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def generate(folder: Path) -> dict[tuple[str, str], list[Mutant]]:
    """The mutants of each kind in each place, in a seeded order. A library's edit goes to one project that has it."""
    found: dict[object, tuple[str, Mutant]] = {}
    for spec in [*sorted(SAMPLES.glob("*.yaml")), *(SAMPLES / "cann_bench" / f"{name}.yaml" for name in BENCH_SPECS)]:
        op, project = opgen.load_spec(spec), folder / spec.stem
        shutil.rmtree(project, ignore_errors=True)
        opgen.generate(op, project)
        # Nothing says which values a skeleton's kernel must give.
        for path in sorted(project.glob("op_*/**/*" if op.formula else "op_host/**/*")):
            if path.suffix not in (".h", ".cpp"):
                continue
            file = path.relative_to(project).as_posix()
            side = "kernel" if file.startswith("op_kernel/") else "host"
            place = side if path.name.startswith(op.snake) else f"{side} library"
            repeats: Counter[object] = Counter()
            for edit in edits_of(path.read_text(encoding="utf-8")):
                change = (edit.old.strip(), edit.new.strip())
                repeats[change] += 1
                key = (f"op_{side}/{path.name}", change, repeats[change])
                mutant = Mutant(_digest(spec.stem, key), spec.stem, file, edit)
                found[key] = min(found.get(key, (place, mutant)), (place, mutant))
    groups = defaultdict(list)
    for key in sorted(found, key=_digest):
        place, mutant = found[key]
        groups[mutant.edit.kind, place].append(mutant)
    return groups


def in_turn(
    groups: Mapping[tuple[str, str], Sequence[Mutant]], results: Mapping[str, Sequence[str]], count: int
) -> Iterator[tuple[str, Mutant]]:
    """One of each group after another, until each has `count` that compile to other executables, or runs out."""
    waiting = {group: iter(groups[group]) for group in sorted(groups)}
    for _ in range(count):
        for (_, place), mutants in waiting.items():
            for mutant in mutants:
                yield place, mutant
                if results[mutant.name][0] in (CAUGHT, SURVIVED):
                    break


def harmless() -> dict[str, str]:
    """The label of each mutant that changes no behaviour."""
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t")
        return {row["mutant"]: row["label"] for row in rows if row["label"] in HARMLESS}


def report(tried: Sequence[tuple[str, Mutant]], results: Mapping[str, Sequence[str]]) -> bool:
    labels = harmless()
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for place, mutant in tried:
        outcome = results[mutant.name][0]
        if outcome == SURVIVED:
            outcome = labels.get(mutant.name, "missed")
        if outcome == "missed":
            edit = mutant.edit
            print(f"{mutant.name} {mutant.sample}/{mutant.file}:{edit.line}", edit.old, edit.new, sep="\n")
        for row in (mutant.edit.kind, place, "all"):
            tallies[row][outcome] += 1
    columns = (CAUGHT, "missed", *HARMLESS, SAME, UNBUILT)
    print_heading("Mutants", *(column.capitalize() for column in columns))
    for row in (*RULES, *PLACES, "all"):
        print_row(row, *(tallies[row][column] for column in columns))
    caught, changed = tallies["all"][CAUGHT], tallies["all"][CAUGHT] + tallies["all"]["missed"]
    print(f"\nCaught {caught} of the {changed} that change behaviour: {caught / changed:.1%}")
    return caught >= TARGET * changed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=PER_GROUP, help="of each kind in each place")
    parser.add_argument("--missed", action="store_true", help="try again the survivors that change behaviour")
    options = parser.parse_args()
    folder, verifier, tried = options.folder.absolute(), Verifier(), []
    groups, saved = generate(folder), folder / "results.json"
    results = json.loads(saved.read_text(encoding="utf-8")) if saved.exists() else {}
    if options.missed:
        results = {name: result for name, result in results.items() if result[0] != SURVIVED or name in harmless()}
    for place, mutant in in_turn(groups, results, options.count):
        if mutant.name not in results:
            results[mutant.name] = verifier.judge(folder / mutant.sample, mutant)
            saved.write_text(json.dumps(results, indent=0), encoding="utf-8")
            print(mutant.name, f"{mutant.sample}/{mutant.file}", results[mutant.name][0], file=sys.stderr)
        tried.append((place, mutant))
    return 0 if report(tried, results) else 1


if __name__ == "__main__":
    sys.exit(main())
