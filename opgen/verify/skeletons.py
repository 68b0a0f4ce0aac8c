"""The tiling and the runs of a skeleton whose tensors each have a length of their own."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Container, Sequence

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.errors import RefusalError
from opgen.base.signature import Row, Shape, members, owner
from opgen.base.text import plural
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.inference.reference import check_inputs, infer_shapes
from opgen.model import Tiling
from opgen.model.host import Reply
from opgen.schedules.flat.tiling import length_of, split
from opgen.schedules.skeleton.code import own_lengths
from opgen.verify.attributes import Attrs
from opgen.verify.cases import Case, attrs_for, deep_length, foreign_cases, is_complete, output_names
from opgen.verify.conditions import facts_of
from opgen.verify.flat_cases import TWO_TILES
from opgen.verify.report import Stage
from opgen.verify.rule_cases import HUGE_SIZES, SMALL_SIZES, Drawer
from opgen.verify.subject import Subject
from opgen.verify.tilings import CASES_PER_CHIP, Fields, Result, TilingCheck, split_fields
from opgen.verify.values import ValueCheck

_RUN_SIZES = (1, 2, 3, 4, 6, 12, 31, 60, 126, 257, 1000, 8191, 16_383, 40_000)
_MAX_RUN_LENGTH = 2**21
_TABLE_SIZES = (300, 70_016)
_BESIDE_A_TABLE = (3, 16, 16, 37)
_MAX_TABLE_LENGTH = 2**24
_CANDIDATES = 120
_RUNS = 15  # of the first row on each chip. The others get a third of that


class SkeletonTilingCheck(TilingCheck):
    def __init__(self, subject: Subject) -> None:
        self._lengths = list(own_lengths(subject.plan, Names(subject.plan)).values())
        self._outputs: dict[str, dict[str, Shape]] = {}
        self._drawn: dict[tuple[Row, ...], list[Case]] = {}
        self._narrower: list[Case] = []
        super().__init__(subject)
        # A team's own templates, or an earlier version, may have given the project the skeleton of one shape.
        self._one_shape = subject.edited and not any(tensor.length in self._layout for tensor in self._lengths)

    def _fields(self, names: Names) -> list[str]:
        own = (name for tensor in self._lengths for name in (tensor.length, tensor.members, tensor.shape) if name)
        return [*super()._fields(names), *own]

    def choose_cases(self, chip: Chip) -> list[Case]:
        """Chips with the same dtype rows get the same cases."""
        rows = self._plan.rows[chip.family]
        if rows not in self._drawn:
            rng = random.Random(4)
            drawer, cases = Drawer(self._plan.op, chip, rng), []
            for row in itertools.islice(itertools.cycle(rows), CASES_PER_CHIP):
                case = drawer.draw(row, rng.choice([SMALL_SIZES, _RUN_SIZES, _RUN_SIZES, HUGE_SIZES]))
                cases.append(drawer.spoil(case) if rng.random() < 0.1 else case)
            complete = [case for case in cases if is_complete(self._plan.op, case)] or cases
            self._drawn[rows] = [*cases, *foreign_cases(self._plan, next(filter(self.accepts, complete), complete[0]))]
        return [case._replace(chip=chip) for case in self._drawn[rows]]

    def accepts(self, case: Case) -> bool:
        try:
            infer_shapes(self._plan.op, case.shapes, case.attrs, case.values)
        except RefusalError:
            return False
        return super().accepts(case)

    def run(self, cases: Sequence[Case]) -> Stage:
        stage = super().run(cases)
        if self._narrower and len(self._narrower) == sum(self._expected(case) is not None for case in cases) > 1:
            failure = self._subject.failure(self._narrower[0], "tiling refuses every case that it should accept")
            return Stage.of(stage.name, stage.summary, stage.cases, [failure])
        if self._narrower:
            example = self._subject.call(min(self._narrower, key=lambda case: case.length))
            count = plural(len(self._narrower), "case")
            self.notes.append(
                f"the tiling is hand-written, and refuses {count} that the spec allows, such as {example}"
            )
        return stage

    def _check(self, cases: Sequence[Case]) -> list[Result]:
        self._allocate([case for case in cases if _key(case) not in self._outputs])
        return super()._check(cases)

    def _allocate(self, cases: Sequence[Case]) -> None:
        for case, call in zip(cases, self._subject.calls_with_outputs(cases), strict=True):
            names = output_names(self._plan.op, case)
            self._outputs[_key(case)] = {name: t.shape for name, t in zip(names, call.outputs, strict=True)}

    def _judge(self, case: Case, reply: Reply[Tiling]) -> Result:
        subject = self._subject
        if self._one_shape and len(set(case.shapes.values())) > 1:
            return Result(case)
        may_refuse = subject.hand_written and not subject.strict
        if may_refuse and reply.value is None and reply.output.strip() and self._expected(case) is not None:
            self._narrower.append(case)
            return Result(case)
        return super()._judge(case, reply)

    def _reference(self, case: Case) -> Fields:
        check_inputs(self._plan.op, case.shapes)
        if _key(case) not in self._outputs:
            self._allocate([case])
        shapes = {**case.shapes, **self._outputs[_key(case)]}
        fields: dict[str, int | Shape] = {}
        longest = 0
        for tensor in self._lengths:
            names = members(tensor.name, shapes)
            shape = shapes[names[0]] if names else (0,)
            fields[tensor.length] = length = length_of(shape)
            longest = max(longest, length)
            fields |= {tensor.members: len(names)} if tensor.members else {}
            if tensor.shape and len(shape) != tensor.rank:
                raise RefusalError(f"{tensor.name} has the wrong rank")
            fields |= {tensor.shape: shape} if tensor.shape else {}
        return {**split_fields(split(self._plan, case.row, case.chip, longest)), **({} if self._one_shape else fields)}


def _key(case: Case) -> str:
    return repr((case.shapes, case.attrs, case.values, case.counts))


class SkeletonValueCheck(ValueCheck):
    def choose_cases(self, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        """From empty tensors to ones that take every core several tiles."""
        plan, rng, cases = self._subject.plan, random.Random(3), []
        for chip in chips:
            drawer = Drawer(plan.op, chip, rng)
            own = [row for row in plan.rows[chip.family] if row in rows]
            for index, row in enumerate(own):
                share = 3 if index else 1
                drawn = [drawer.draw(row, rng.choice([SMALL_SIZES, _RUN_SIZES])) for _ in range(_CANDIDATES // share)]
                drawn = [self._with_attrs(case, self._attrs.defaults, drawer.shaping) or case for case in drawn]
                by_length = {length: case for case in drawn if (length := self._longest(case)) <= _MAX_RUN_LENGTH}
                ordered = [by_length[length] for length in sorted(by_length)]
                cases += ordered[: -1 : max(len(ordered) * share // _RUNS, 1)] + ordered[-1:]
                cases += [case for case in ordered if not is_complete(plan.op, case)][-1:]
                if chip == chips[0] and ordered:
                    cases += self._for_attrs(ordered, drawer, self._attrs.variations[index :: len(own)])
                    cases += self._long_dims(drawer, row)
        return cases

    def _with_attrs(self, case: Case, attrs: Attrs, kept: Container[str]) -> Case | None:
        """None where the shapes do not go with them."""
        changed = {**case.attrs, **{name: value for name, value in attrs.items() if name not in kept}}
        other = case._replace(attrs=attrs_for(self._subject.plan.op, case.row, changed))
        return other if other == case or self._longest(other) <= _MAX_RUN_LENGTH else None

    def _for_attrs(self, ordered: Sequence[Case], drawer: Drawer, own_variations: Sequence[Attrs]) -> list[Case]:
        """Every set gets a case of middle size. Each branch, and this row's share of the rest, gets long ones too."""
        plan, choice = self._subject.plan, self._attrs
        full = [case for case in ordered if is_complete(plan.op, case) and case.length] or ordered
        deep = deep_length(plan, full[0].row, full[0].chip)
        middle, several, longest = (
            next((case for case in full if self._longest(case) >= least), full[-1]) for least in (1000, TWO_TILES, deep)
        )
        pairs = [(middle, attrs) for attrs in choice.variations]
        pairs += [(case, attrs) for attrs in own_variations for case in (several, longest)]
        for attrs in map(choice.lively, choice.branches[1:]):
            pairs += [(case, attrs) for case in (*full[:: max(len(full) // 4, 1)], middle, several, longest)]
        changed = ((case, self._with_attrs(case, attrs, choice.axes)) for case, attrs in pairs)
        return list({repr(new): new for old, new in changed if new is not None and new != old}.values())

    def _long_dims(self, drawer: Drawer, row: Row) -> list[Case]:
        """Where an input may be an index, each dim in turn is too long for one of 8 bits, and for one of 16."""
        op, reference = self._subject.plan.op, self._subject.reference
        if not any(tensor.values for tensor in op.inputs) and not (reference and reference.makes_inputs):
            return []
        chosen: dict[object, Case] = {}
        for size in _TABLE_SIZES:
            drawn = [drawer.draw(row, (*_BESIDE_A_TABLE, size)) for _ in range(_CANDIDATES // 2)]
            drawn = [self._with_attrs(case, self._attrs.defaults, drawer.shaping) or case for case in drawn]
            fitting = [
                case for case in drawn if self._longest(case) <= _MAX_TABLE_LENGTH and self._ranges(case) is not None
            ]
            for case in sorted(fitting, key=lambda case: (not is_complete(op, case), self._longest(case))):
                for name, shape in case.shapes.items():
                    for axis in (axis for axis, dim in enumerate(shape) if dim == size):
                        chosen.setdefault((size, owner(name), axis == 0, axis == len(shape) - 1), case)
        return list({id(case): case for case in chosen.values()}.values())

    def _longest(self, case: Case) -> float:
        """With 0 counted as 1, since NumPy refuses an empty array whose other dims overflow."""
        try:
            outputs = largest_shapes(self._subject.plan.op, case.shapes, case.attrs, case.values)
            outputs[""] = (facts_of(self._subject.plan.op, case).workspace_bytes() // 16,)
        except RefusalError:
            return math.inf
        return max(math.prod(max(dim, 1) for dim in shape) for shape in ((), *case.shapes.values(), *outputs.values()))

    def _inputs(self, case: Case) -> dict[str, Array]:
        samples, dtypes = self._samples_of(case).inputs, self._subject.plan.op.dtypes(case.row)
        constants = {name: convert(np.array(numbers), dtypes[name]) for name, numbers in case.values.items()}
        return {
            name: np.resize(
                constants[name] if name in constants else np.roll(samples[owner(name)], -101 * index), shape
            )
            for index, (name, shape) in enumerate(case.shapes.items())
        }
