"""The shapes that the hunt tries on one chip and dtype row, each chosen by how the earlier ones went."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from opgen.base.errors import InputError
from opgen.base.signature import Attr, AttrValue, Shape, read_attr_value
from opgen.base.text import plural
from opgen.cases.attributes import values_around
from opgen.cases.effort import MAX_ELEMENTS, Effort
from opgen.cases.extremes import HEAVY, OFFSET
from opgen.model import FaultError, placeholders
from opgen.verify.choice import Choice
from opgen.verify.trials import Outcome, Shapes, Trial

Layout = Callable[[Shape], Shape]  # from the first input's shape to that of the others

_MAX_RANK = 4
_SCALAR_LIMIT = 70_000  # elements, for a kernel that goes through them one by one
_LAYOUTS: Mapping[str, Layout] = {
    "of its shape": lambda shape: shape,
    "as long as its last dim": lambda shape: shape[-1:],
    "of one element": lambda shape: (1,),
}
# Rows and columns. The first divide evenly among cores, tiles and blocks, as the shapes that kernels are written for.
_ROUND = ((8, 2048), (8, 128))
_LENGTHS = (1, 7, 16, 33, 256, 520, 1000, 1001, 2049, 8192, 16385, 20480, 65537, 2**18, 2**20, 3_000_017)
_MATRICES = ((1, 1), (3, 5), (7, 64), (1, 1001), (49, 33), (4099, 3), (8, 2049), (3, 40_001), (257, 512), (1024, 1024))
_TABLES = ((300, 16), (33_001, 2), (70_016, 16))  # too long for an index of 8 bits, or of 16
# For a branch. A number takes the first two, of which the second has many cores and tiles.
_BRANCH_SHAPES: Sequence[Shape] = (_ROUND[1], (1024, 1024), (49, 33), (1, 1), (1, _LENGTHS[-1]))
_MAX_CROSSED = 32
_MAX_OUTPUT = 2**21
_BROADCASTS: Sequence[Layout] = (
    lambda shape: (1,),
    lambda shape: shape[-1:],
    lambda shape: (*shape[:-1], 1),
    lambda shape: (shape[0], 1, *shape[2:]),
)
_BROADCAST_FROM = ((4, 64), (8, 2048), (5, 33), (4, 8, 64))
_UNSUITED = (
    "even round shapes fail, so the inputs may not be of its kind: give --shape, or a --reference that makes `inputs`"
)


def _of_rank(rows: int, columns: int, rank: int) -> Shape:
    if rank == 1:
        return (rows * columns,)
    return (2,) * (rank - 2) + (max(rows >> (rank - 2), 1), columns)


class Search:
    """Tries the shapes of one trial, as it is made."""

    def __init__(self, trial: Trial, choice: Choice, effort: Effort) -> None:
        self.trial = trial
        self.outcomes: list[Outcome] = []
        self.notes: list[str] = []
        self._known: dict[object, Outcome] = {}
        self._most = effort.longest_hunt
        self._fixed = set(choice.attrs)
        self._tensors = [p for p in trial.op.inputs if not p.value_depend]
        try:
            trial.project.kernel(trial.op, trial.case.chip.family, trial.case.row)
        except FaultError as error:
            shapes = self._shapes(_ROUND[0], _ROUND[0])
            self.outcomes.append(Outcome(trial.case._replace(shapes=shapes), "build", str(error)))
            return
        if choice.shapes:
            self.outcomes.append(trial.run(self._given(choice)))
            self._try_extremes(trial, self.outcomes[:], self.outcomes[:])
        else:
            self._explore()

    def _given(self, choice: Choice) -> Shapes:
        shapes = choice.input_shapes(self.trial.op, self.trial.case.values)
        for name, shape in shapes.items():
            if min(shape, default=0) < 0 or math.prod(dim or 1 for dim in shape) > MAX_ELEMENTS:
                raise InputError(f"without a spec, {name} needs known dims and at most {MAX_ELEMENTS:,} elements")
        return shapes

    def _shapes(self, first: Shape, others: Shape, optional: bool = True) -> Shapes:
        """A list has two members."""
        shapes: dict[str, Shape] = {}
        for p in self.trial.op.inputs:
            if p.name in self.trial.case.values:
                shapes[p.name] = (len(self.trial.case.values[p.name]),)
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
            elif outcome.scalar_accesses >= first_size(shapes) >= 1000:
                self._most = min(self._most, _SCALAR_LIMIT)
        return self._known[key]

    def _works(self, layout: Layout, rank: int) -> bool:
        shapes = (_of_rank(*size, rank) for size in _ROUND)
        return any(self._most >= 0 and self._run(self._shapes(shape, layout(shape))).sound for shape in shapes)

    def _explore(self) -> None:
        """First finds what the operator was written for, so that it is not blamed for inputs of another kind."""
        layouts = list(_LAYOUTS)[: None if len(self._tensors) > 1 else 1]
        forms = list(itertools.product(layouts, range(1, _MAX_RANK + 1)))
        found = next(((name, rank) for name, rank in forms if self._works(_LAYOUTS[name], rank)), None)
        if found is None:
            if misled := [each for each in self._known.values() if each.cause.startswith(placeholders.KIND)]:
                self.outcomes.append(misled[0])
                self.notes.append("the hunt needs the outputs' shapes to go on: give a --reference")
                return
            if any(outcome.cause for outcome in self._known.values()):
                self.notes.append(_UNSUITED)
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
            first = f"a first input of {plural(rank, 'dim')} or more"
            others = f", and further inputs {name}" if len(self._tensors) > 1 else ""
            self.notes.append(f"the hunt kept to {first}{others}: simpler shapes do not work")
        for shapes in sorted(self._candidates(_LAYOUTS[name], rank), key=first_size):
            if first_size(shapes) > self._most:
                if self._most == _SCALAR_LIMIT:
                    self.notes.append(f"it works element by element, so no shape of over {self._most:,} ran")
                # An index into a long table costs little, however the kernel works.
                if self._most < 0 or not self._is_lookup(shapes):
                    continue
            if self._too_much_output(shapes):
                continue
            outcome = self._run(shapes)
            if first_size(shapes) == 0 and outcome.cause and not outcome.host_crashed:
                self.notes.append("its kernel fails on an empty tensor, which matters only if the runtime launches it")
            elif outcome not in self.outcomes:
                self.outcomes.append(outcome)
        passed = [each for each in self.outcomes if not each.skipped and not each.cause and first_size(each.shapes)]
        if passed and self._most >= 0:
            self._try_extremes(self.trial, _nearest(passed, _ROUND[1]), _nearest(passed, (3, 40_001)))
            self._try_attrs(passed)

    @staticmethod
    def _is_lookup(shapes: Shapes) -> bool:
        first, *others = shapes.values()
        return first in _TABLES and bool(others) and all(math.prod(other) <= first[-1] for other in others)

    def _too_much_output(self, shapes: Shapes) -> bool:
        """As of a lookup, which gives a row of its first input for each element of the others."""
        grows = any(each.output_size > 8 * sum(map(math.prod, each.shapes.values())) for each in self._known.values())
        first, *others = shapes.values() or [()]
        return grows and (1, *first)[-1] * max(map(math.prod, others), default=1) > _MAX_OUTPUT

    def _try_extremes(self, trial: Trial, short: Sequence[Outcome], long: Sequence[Outcome]) -> None:
        """On shapes that are right with ordinary data."""
        for outcome in (outcome for outcome in short if not outcome.skipped and not outcome.cause):
            styles = trial.styles(outcome.shapes)
            runs = [(outcome.shapes, style) for style in styles]
            runs += [(each.shapes, HEAVY) for each in long if each is not outcome and OFFSET in styles]
            tried = (trial.run(*run) for run in runs)
            self.outcomes += [each for each in tried if not each.skipped]

    def _try_attrs(self, passed: Sequence[Outcome]) -> None:
        """Each other value of each attribute, alone and in each other branch, on shapes that pass with the defaults."""
        for attr in self.trial.op.attrs:
            if attr.name in self._fixed and attr.type in ("int", "float", "bool"):
                self.notes.append(f"{attr.name} took only the value that --attr gives")
        changes = list(self._variations())
        edges = self.trial.reference.edges if self.trial.reference else ()
        branches = [(a, value) for a, value in changes if a.type in ("bool", "str") or (a.name, value) in edges]
        numbers = [change for change in changes if change not in branches]
        sets = [({attr.name: value}, _BRANCH_SHAPES) for attr, value in branches]
        sets += [({attr.name: value}, _BRANCH_SHAPES[:2]) for attr, value in numbers]
        crossed = ({a.name: x, b.name: y} for (a, x), (b, y) in itertools.product(branches, changes) if a != b)
        sets += [(change, _BRANCH_SHAPES[:1]) for change in itertools.islice(crossed, _MAX_CROSSED)]
        for change, wanted in sets:
            case = self.trial.case
            trial, tried = replace(self.trial, case=case._replace(attrs={**case.attrs, **change})), []
            for each in {id(each): each for shape in wanted for each in _nearest(passed, shape)}.values():
                tried.append(trial.run(each.shapes))
                if tried[-1].skipped or tried[-1].cause:
                    break
            # A key without a kernel stops the launch, which is as good as a refusal of the value.
            self.outcomes += [each for each in tried if not each.skipped and not each.cause.startswith("tiling-key")]
            if tried[-1].finding and tried[-1].finding.kind == "hang":
                return
            self._try_extremes(trial, tried[:1] if wanted == _BRANCH_SHAPES else [], [])

    def _variations(self) -> Iterator[tuple[Attr, AttrValue]]:
        """Only a reference tells which integers mean something. What --attr gives stays as it is."""
        reference = self.trial.reference
        for attr in self.trial.op.attrs:
            edges = [edge for name, edge in (reference.edges if reference else ()) if name == attr.name]
            known = reference.takes(attr.name) if reference else attr.type in ("float", "bool")
            if known and attr.name not in self._fixed and not attr.type.startswith("list_"):
                values = edges if attr.type == "str" else values_around(attr.type, edges)
                for value in dict.fromkeys(read_attr_value(attr.type, value) for value in values):
                    if value != self.trial.case.attrs[attr.name]:
                        yield attr, value

    def _candidates(self, layout: Layout, rank: int) -> Iterator[Shapes]:
        firsts = [_of_rank(*size, rank) for size in ((0, 8), *_ROUND)]
        firsts += [(length,) for length in _LENGTHS] if rank == 1 else []
        firsts += [_of_rank(*size, max(rank, 2)) for size in (*_ROUND, *_MATRICES)]
        makes_inputs = self.trial.reference is not None and self.trial.reference.makes_inputs
        firsts += [_of_rank(*size, max(rank, 2)) for size in _TABLES] if makes_inputs else []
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


def _nearest(outcomes: Sequence[Outcome], wanted: Shape) -> list[Outcome]:
    """The one whose first input is most like this matrix in its size, and in the length of its rows."""

    def distance(outcome: Outcome) -> float:
        shape = next(iter(outcome.shapes.values()))
        return abs(math.log(math.prod(shape) / math.prod(wanted))) + abs(math.log((1, *shape)[-1] / wanted[-1]))

    return sorted(outcomes, key=distance)[:1]


def first_size(shapes: Shapes) -> int:
    """The elements of the first input."""
    return math.prod(next(iter(shapes.values()), ()))
