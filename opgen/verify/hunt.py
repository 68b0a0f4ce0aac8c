"""`verify` for a project without a spec: hunts for a shape that the operator accepts and then gets wrong."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opgen.errors import InputError, RefusalError
from opgen.hardware import FAMILIES
from opgen.inputs import read_ranges, read_values, require_fitting, with_constants
from opgen.model import FaultError, OpDef, Project
from opgen.model.compiler import in_parallel
from opgen.progress import Progress
from opgen.signature import Shape, bind_attrs, choose_row, members, read_dtypes, require_inputs
from opgen.text import plural
from opgen.verify.choice import Choice
from opgen.verify.reference import Reference, load_references
from opgen.verify.report import Failure, OperatorReport, Report, Stage
from opgen.verify.trials import Outcome, Shapes, Trial
from opgen.verify.values import MAX_ELEMENTS

Layout = Callable[[Shape], Shape]  # from the first input's shape to that of the others

MAX_CAUSES = 6  # that a report shows
_MAX_RANK = 4
_SCALAR_LIMIT = 70_000  # elements, for a kernel that goes through them one by one
_LAYOUTS: Mapping[str, Layout] = {
    "of one shape": lambda shape: shape,
    "after the first as long as its last dim": lambda shape: shape[-1:],
    "after the first of one element": lambda shape: (1,),
}
# Rows and columns. The first divide evenly among cores, tiles and blocks, as the shapes that kernels are written for.
_ROUND = ((8, 2048), (8, 128))
_LENGTHS = (1, 7, 16, 33, 256, 520, 1000, 1001, 2049, 8192, 16385, 20480, 65537, 2**18, 2**20, 3_000_017)
_MATRICES = ((1, 1), (3, 5), (7, 64), (1, 1001), (49, 33), (4099, 3), (8, 2049), (3, 40_001), (257, 512), (1024, 1024))
_BROADCASTS: Sequence[Layout] = (
    lambda shape: (1,),
    lambda shape: shape[-1:],
    lambda shape: (*shape[:-1], 1),
    lambda shape: (shape[0], 1, *shape[2:]),
)
_BROADCAST_FROM = ((4, 64), (8, 2048), (5, 33), (4, 8, 64))


def hunt_project(
    root: Path, op: str | None, reference: Path | None, strict: bool, choice: Choice, progress: Progress
) -> Report:
    if root.is_dir() and not (root / "op_host").is_dir():
        raise InputError(f"{root} is not an operator project: it has no spec and no op_host folder")
    try:
        project = Project(root, progress)
    except FaultError as error:
        stage = Stage.of("opdef", "the host code does not build", 1, [Failure(str(error))])
        return Report((OperatorReport(op or root.resolve().name, (stage,), False),))
    ops = [project.operator(name) for name in ([op] if op or not project.host.operators else project.host.operators)]
    references = {} if reference is None else load_references(reference, ops)
    reports = []
    for each in ops:
        trials = _trials(root, project, each, references.get(each.name), strict, choice)
        progress(f"Hunting for a shape that breaks {each.name}")
        reports.append(_report(each, in_parallel(lambda trial: _Hunt(trial, choice), trials)))
    return Report(tuple(reports))


def _trials(
    root: Path, project: Project, op: OpDef, reference: Reference | None, strict: bool, choice: Choice
) -> list[Trial]:
    """One for each chip family and combination of dtypes."""
    families = [name for name in FAMILIES if name in op.configs and not choice.soc]
    chips = [project.chip(op, name) for name in families] or [project.chip(op, choice.soc)]
    wanted = read_dtypes(op.name, op.tensor_names, choice.dtypes)
    attrs = bind_attrs(op.name, op.attrs, choice.attrs)
    offered = [(chip, row) for chip in chips for row in op.configs[chip.family.name].rows]
    runnable = [(chip, row) for chip, row in offered if all(dtype.fits_cpp for dtype in row.dtypes)]
    if not runnable:
        raise InputError(f"{op.name} lists no dtypes that the model has")
    choose_row(op.name, op.tensor_names, [row for _, row in runnable], wanted)
    trials: dict[object, Trial] = {}
    for chip, row in runnable:
        trial = Trial(root, project, op, chip, row, attrs, {}, choice.counts, reference, strict)
        if wanted.items() <= trial.dtypes.items():
            constants = {p.name: trial.dtypes[p.name] for p in op.inputs if p.value_depend}
            values = read_values(op.name, choice.values, constants)
            require_fitting(values, constants)
            for p in op.inputs:
                if p.value_depend and not p.optional and p.name not in values:
                    raise InputError(f"the host of {op.name} reads the value of {p.name}", f"Give --value {p.name}=...")
            trials.setdefault((chip, row.dtypes), replace(trial, values=values))
    return list(trials.values())


def _of_rank(rows: int, columns: int, rank: int) -> Shape:
    if rank == 1:
        return (rows * columns,)
    return (2,) * (rank - 2) + (max(rows >> (rank - 2), 1), columns)


class _Hunt:
    """Tries the shapes of one trial, as it is made."""

    def __init__(self, trial: Trial, choice: Choice) -> None:
        self.trial = trial
        self.outcomes: list[Outcome] = []
        self.notes: list[str] = []
        self._known: dict[object, Outcome] = {}
        self._most = MAX_ELEMENTS
        self._tensors = [p for p in trial.op.inputs if not p.value_depend]
        try:
            trial.project.kernel(trial.op, trial.chip.family, trial.row)
        except FaultError as error:
            self.outcomes.append(Outcome(self._shapes(_ROUND[0], _ROUND[0]), "build", str(error)))
            return
        if choice.shapes:
            self.outcomes.append(trial.run(self._given(choice)))
        else:
            self._search()

    def _given(self, choice: Choice) -> Shapes:
        op = self.trial.op
        ranges = with_constants(read_ranges(op.name, choice.shapes, op.lists), self.trial.values)
        shapes = {name: each.shape for name, each in ranges.items()}
        require_inputs(op.name, shapes, {p.name: p.optional for p in op.inputs})
        for name, shape in shapes.items():
            if min(shape, default=0) < 0 or math.prod(dim or 1 for dim in shape) > MAX_ELEMENTS:
                raise InputError(f"without a spec, {name} needs known dims and at most {MAX_ELEMENTS:,} elements")
        return {name: shapes[name] for p in op.inputs for name in members(p.name, shapes)}

    def _shapes(self, first: Shape, others: Shape, optional: bool = True) -> Shapes:
        """A list has two members."""
        shapes: dict[str, Shape] = {}
        for p in self.trial.op.inputs:
            if p.name in self.trial.values:
                shapes[p.name] = (len(self.trial.values[p.name]),)
            elif p in self._tensors and (optional or not p.optional):
                names = [f"{p.name}[0]", f"{p.name}[1]"] if p.is_list else [p.name]
                shapes |= dict.fromkeys(names, first if p == self._tensors[0] else others)
        return shapes

    def _run(self, shapes: Shapes) -> Outcome:
        key = tuple(shapes.items())
        if key not in self._known:
            outcome = self._known[key] = self.trial.run(shapes)
            if outcome.finding and outcome.finding.kind == "hang":  # each further one would cost as much time
                self._most = -1
            elif outcome.scalar_accesses >= _size(shapes) >= 1000:
                self._most = min(self._most, _SCALAR_LIMIT)
        return self._known[key]

    def _works(self, layout: Layout, rank: int) -> bool:
        shapes = (_of_rank(*size, rank) for size in _ROUND)
        return any(self._most >= 0 and self._run(self._shapes(shape, layout(shape))).sound for shape in shapes)

    def _search(self) -> None:
        """First finds what the operator was written for, so that it is not blamed for inputs of another kind."""
        layouts = list(_LAYOUTS)[: None if len(self._tensors) > 1 else 1]
        forms = list(itertools.product(layouts, range(1, _MAX_RANK + 1)))
        found = next(((name, rank) for name, rank in forms if self._works(_LAYOUTS[name], rank)), None)
        if found is None:
            accepted = (
                (name, rank)
                for name, rank in forms
                for shape in [_of_rank(*_ROUND[0], rank)]
                if self._run(self._shapes(shape, _LAYOUTS[name](shape))).skipped is None
            )
            found = next(accepted, forms[0])
        name, rank = found
        if self._most < 0:
            self.outcomes += [o for o in self._known.values() if o.finding and o.finding.kind == "hang"]
            return
        if found != forms[0]:
            inputs = f"inputs {name}, " * (len(self._tensors) > 1)
            self.notes.append(f"the hunt kept to {inputs}{plural(rank, 'dim')} or more: simpler shapes do not work")
        for shapes in sorted(self._candidates(_LAYOUTS[name], rank), key=_size):
            if _size(shapes) > self._most:
                if 0 < self._most < MAX_ELEMENTS:
                    self.notes.append(f"it works element by element, so no shape of over {self._most:,} ran")
                break
            outcome = self._run(shapes)
            if _size(shapes) == 0 and outcome.cause and not outcome.host_crashed:
                self.notes.append("its kernel fails on an empty tensor, which matters only if the runtime launches it")
            elif outcome not in self.outcomes:
                self.outcomes.append(outcome)

    def _candidates(self, layout: Layout, rank: int) -> Iterator[Shapes]:
        firsts = [_of_rank(*size, rank) for size in ((0, 8), *_ROUND)]
        firsts += [(length,) for length in _LENGTHS] if rank == 1 else []
        firsts += [_of_rank(*size, max(rank, 2)) for size in (*_ROUND, *_MATRICES)]
        firsts += [(2, 4, 2048), (3, 5, 7)] if rank == 1 and self._ignores_rank() else []
        for shape in firsts:
            yield self._shapes(shape, layout(shape))
        plain = _of_rank(*_ROUND[0], rank)
        yield self._shapes(plain, layout(plain), optional=False)
        if layout((2, 3)) == (2, 3) and rank <= 2 and self._broadcasts():
            for shape, shrink in itertools.product(_BROADCAST_FROM, _BROADCASTS):
                yield self._shapes(shape, shrink(shape))

    def _tiling(self, first: Shape, others: Shape) -> object:
        return self.trial.tiling_of(self._shapes(first, others))

    def _ignores_rank(self) -> bool:
        flat = _of_rank(*_ROUND[0], 1)
        return self._tiling(flat, flat) == self._tiling(_ROUND[0], _ROUND[0])

    def _broadcasts(self) -> bool:
        """An operator whose tiling never looks at the other inputs' shapes does not claim to."""
        whole = _ROUND[0]
        equal = self._tiling(whole, whole)
        return any(self._tiling(whole, shrink(whole)) not in (None, equal) for shrink in _BROADCASTS)


def _size(shapes: Shapes) -> int:
    return math.prod(next(iter(shapes.values()), ()))


def _report(op: OpDef, hunts: Sequence[_Hunt]) -> OperatorReport:
    tried = [(hunt.trial, outcome) for hunt in hunts for outcome in hunt.outcomes]
    ran = [(trial, outcome) for trial, outcome in tried if outcome.skipped is None]
    skips = [outcome.skipped for _, outcome in tried if outcome.skipped is not None]
    refused = sum(isinstance(skip, RefusalError) for skip in skips)
    if skips and not any(_size(outcome.shapes) or outcome.cause for _, outcome in ran):
        raise next((skip for skip in skips if isinstance(skip, InputError)), skips[0])
    failed = [(trial, outcome) for trial, outcome in ran if outcome.cause]
    causes: dict[str, Failure] = {}
    for trial, outcome in failed:
        causes.setdefault(outcome.cause, trial.failure(outcome))
    notes = [note for hunt in hunts for note in hunt.notes]
    if refused:
        notes.append(f"it refuses {plural(refused, 'further case')}")
    if len(skips) > refused:
        notes.append(f"the reference fails on {plural(len(skips) - refused, 'further case')}")
    if len(causes) > MAX_CAUSES:
        notes.append(f"it fails in {plural(len(causes) - MAX_CAUSES, 'more way')}")
    if not op.infers_shape and hunts[0].trial.reference is None:
        notes.append(f"{op.name} registers no InferShape, so its outputs took the first input's shape")
    compared = any(outcome.compared for _, outcome in ran)
    summary = (
        "the first shape for each cause follows"
        if failed
        else f"{plural(len(ran), 'case')} without a fault" + ", and with the reference's values" * compared
    )
    stage = Stage("hunt", summary, len(ran), tuple(causes.values())[:MAX_CAUSES], len(failed))
    warnings = {(w.kind, w.file, w.line): str(w) for _, outcome in reversed(ran) for w in outcome.warnings}
    return OperatorReport(op.name, (stage,), compared, tuple(warnings.values()), tuple(dict.fromkeys(notes)))
