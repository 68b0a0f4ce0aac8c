"""The shapes that the hunt tries on one chip and dtype row, each chosen by how the earlier ones went."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from opgen.errors import InputError
from opgen.inputs import read_ranges, with_constants
from opgen.model import FaultError
from opgen.signature import Shape, members, require_inputs
from opgen.text import plural
from opgen.verify.choice import Choice
from opgen.verify.trials import Outcome, Shapes, Trial
from opgen.verify.values import MAX_ELEMENTS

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
_BROADCASTS: Sequence[Layout] = (
    lambda shape: (1,),
    lambda shape: shape[-1:],
    lambda shape: (*shape[:-1], 1),
    lambda shape: (shape[0], 1, *shape[2:]),
)
_BROADCAST_FROM = ((4, 64), (8, 2048), (5, 33), (4, 8, 64))


def _of_rank(rows: int, columns: int, rank: int) -> Shape:
    if rank == 1:
        return (rows * columns,)
    return (2,) * (rank - 2) + (max(rows >> (rank - 2), 1), columns)


class Search:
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
            self._explore()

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
            others = f", and further inputs {name}" * (len(self._tensors) > 1)
            self.notes.append(f"the hunt kept to {first}{others}: simpler shapes do not work")
        for shapes in sorted(self._candidates(_LAYOUTS[name], rank), key=first_size):
            if first_size(shapes) > self._most:
                if 0 < self._most < MAX_ELEMENTS:
                    self.notes.append(f"it works element by element, so no shape of over {self._most:,} ran")
                break
            outcome = self._run(shapes)
            if first_size(shapes) == 0 and outcome.cause and not outcome.host_crashed:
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


def first_size(shapes: Shapes) -> int:
    """The elements of the first input."""
    return math.prod(next(iter(shapes.values()), ()))
