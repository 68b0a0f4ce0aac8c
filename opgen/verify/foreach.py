"""The tiling check and the value check for a formula on lists."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from opgen.base.arrays import Array
from opgen.base.errors import RefusalError
from opgen.base.signature import AttrValue, Row, Shape, owner
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.inference.members import by_member
from opgen.ir.inference.reference import infer_shapes
from opgen.model import Call, RunResult
from opgen.schedules.flat.tiling import largest_tile, split
from opgen.schedules.limits import ALIGN_LENGTH, MIN_CORE_LENGTH
from opgen.schedules.lists.plan import MAX_LIST_LENGTH
from opgen.schedules.lists.tiling import (
    LONE_FRACTION,
    MIN_SHARE,
    ListCut,
    MemberCut,
    broken_invariants,
    cut_members,
    member_lengths,
    stream_length,
)
from opgen.vector.plan import Plan
from opgen.verify.box_samples import reduction_inputs
from opgen.verify.box_values import ShapedValueCheck
from opgen.verify.cases import Case, attr_sets, attrs_for, fit_shape, foreign_cases
from opgen.verify.tilings import BLOCK_DIM, KEY, WORKSPACE, Fields, TilingCheck, split_fields

LIST_CASES_PER_CHIP = 400
_CUT_ARRAYS = ("lengths", "extents", "owners")


def list_case(plan: Plan, chip: Chip, row: Row, lengths: Sequence[int], attrs: Mapping[str, AttrValue]) -> Case:
    op, rng = plan.op, random.Random(repr(lengths))
    own = [fit_shape(op.of_one_member, length, rng, op.lists) for length in lengths]
    shapes: dict[str, Shape] = {}
    for tensor in op.inputs:
        listed = {f"{tensor.name}[{index}]": shape for index, shape in enumerate(own)}
        shapes |= listed if tensor.is_list else {tensor.name: fit_shape(op.of_one_member, 1, rng, [tensor.name])}
    return Case(chip, row, shapes, attrs_for(op, row, attrs), {}, dict.fromkeys(plan.stored, len(lengths)))


class ListTilingCheck(TilingCheck):
    @property
    def _reduces(self) -> bool:
        return self._plan.foreach is not None and self._plan.foreach.reduces

    def _fields(self, names: Names) -> list[str]:
        own = ["tileLength", "scratchLength", "cores", *_CUT_ARRAYS] if self._reduces else super()._fields(names)
        return list(dict.fromkeys([*own, "members", "lengths"]))

    def choose_cases(self, chip: Chip) -> list[Case]:
        plan, rng = self._plan, random.Random(f"lists {chip.family.name} {chip.cores}")
        rows, sets = plan.rows[chip.family], attr_sets(plan.op)
        cases = []
        for number in range(LIST_CASES_PER_CHIP):
            most, count = rng.choice([12, 18, 24, 40]), rng.choice([1, 1, 2, 3, 3, 5, 8, 20])
            lengths = [int(2 ** rng.uniform(0, most)) - (rng.random() < 0.1) for _ in range(count)]
            cases.append(list_case(plan, chip, rows[number % len(rows)], lengths, rng.choice(sets)))
        edges = [[chip.cores * MIN_SHARE + step, chip.cores * MIN_CORE_LENGTH] for step in (-1, 0, 1)]
        edges += [[2**20 + step, 2**20 * (chip.cores * LONE_FRACTION - 1)] for step in (-1, 0, 1)]
        edges += [[70_000] * MAX_LIST_LENGTH, [3] * (MAX_LIST_LENGTH + 1), [2**59] * 3, [2**61], [2**31], [0]]
        cases += [list_case(plan, chip, rows[0], lengths, sets[0]) for lengths in edges]
        good = list_case(plan, chip, rows[0], [600, 30], sets[0])
        for name in good.shapes:
            cases += [
                good._replace(shapes={**good.shapes, name: shape}) for shape in ((7,), (-1,), (-2,), (1, 1, 1, 1, 30))
            ]
        for name in plan.op.lists:
            cases.append(good._replace(shapes={**good.shapes, f"{name}[2]": (4,)}))
        return [*cases, *foreign_cases(plan, good)]

    def _read(self, data: bytes) -> dict[str, Any]:
        """The entries past the last member mean nothing."""
        fields = super()._read(data)
        return fields | {name: fields[name][: fields.get("members")] for name in _CUT_ARRAYS if fields.get(name)}

    def _reference(self, case: Case) -> Fields:
        plan = self._plan
        infer_shapes(plan.op, case.shapes, case.attrs, case.values)
        lengths = member_lengths(plan, case.shapes)
        if any(count != len(lengths) for count in case.counts.values()):
            raise RefusalError("an output has another number of members")
        fields = {"members": len(lengths), "lengths": tuple(lengths)}
        if not self._reduces:
            return {**split_fields(split(plan, case.row, case.chip, stream_length(lengths))), **fields}
        cut = cut_members(plan, case.row, case.chip, lengths)
        return {
            **dict(zip(_CUT_ARRAYS, zip(*cut.members, strict=True), strict=True)),
            **{BLOCK_DIM: cut.cores, KEY: 0, WORKSPACE: case.chip.family.system_workspace + cut.workspace_bytes},
            **{"members": len(lengths), "cores": cut.cores},
            **{"tileLength": cut.tile_length, "scratchLength": cut.scratch_length},
        }

    def _invariants(self, case: Case, actual: Fields, wanted: Fields) -> list[str]:
        lengths = wanted["lengths"]
        if not self._reduces:
            lost = actual["lengths"] != lengths
            return super()._invariants(case, actual, wanted) + ["the members' lengths are not their shapes'"] * lost
        members = list(map(MemberCut, *(actual[name] for name in _CUT_ARRAYS)))
        cut = ListCut(actual["cores"], actual["tileLength"], actual["scratchLength"], members)
        broken = list(broken_invariants(cut, lengths, self._plan, case.row, case.chip))
        if actual[BLOCK_DIM] != cut.cores:
            broken.append("the block dim is not the number of cores that the kernel counts on")
        if actual[WORKSPACE] < case.chip.family.system_workspace + cut.workspace_bytes:
            broken.append("the workspace is too small for the totals that the cores share")
        return broken


class ListValueCheck(ShapedValueCheck):
    @property
    def _reduces(self) -> bool:
        foreach = self._subject.plan.foreach
        return foreach is not None and foreach.reduces

    def choose_cases(self, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        """Members that end within a tile and at its end, that one core takes and that all share, and empty ones."""
        plan, choice, cases = self._subject.plan, self._attrs, []
        sets = choice.sets
        for chip in chips:
            for number, row in enumerate(row for row in plan.rows[chip.family] if row in rows):
                tile, even = largest_tile(plan, row, chip), chip.cores * MIN_CORE_LENGTH
                mixes = [[1], [5, 0, ALIGN_LENGTH, ALIGN_LENGTH + 1, 31], [7, even + 1, 1, 3 * tile, 9000, 70_001]]
                mixes += [[0], [4 * tile - 1, 33, 2 * chip.cores * tile + 1], [997] * 60] * (number == 0)
                cases += [list_case(plan, chip, row, mix, sets[0]) for mix in mixes]
                if chip == chips[0]:
                    points = 2001 if self._reduces else len(self._samples_of(cases[-1]))
                    cases += [list_case(plan, chip, row, [3, points], attrs) for attrs in sets]
                    # Each branch meets the boundaries and several tiles in every row, and each variation in one.
                    cases += [list_case(plan, chip, row, mixes[1], choice.lively(each)) for each in choice.branches[1:]]
                    offered = sum(each in rows for each in plan.rows[chip.family])
                    deep = [*map(choice.lively, choice.branches[1:]), *choice.variations[number::offered]]
                    cases += [list_case(plan, chip, row, mixes[2], attrs) for attrs in deep]
        return cases

    @property
    def _moderate(self) -> bool:
        return self._reduces

    def _terms(self, case: Case, call: Call) -> tuple[int, int]:
        return case.length, case.length

    def _inputs(self, case: Case) -> dict[str, Array]:
        op = self._subject.plan.op
        if self._reduces:
            dtypes = {name: op.dtypes(case.row)[owner(name)] for name in case.shapes}
            return reduction_inputs(case.shapes, dtypes, self._seed(case), finite=self._subject.reference is not None)
        points, inputs = self._samples_of(case).inputs, {}
        for name, shape in case.shapes.items():
            member = int(name.partition("[")[2].rstrip("]") or 0)
            inputs[name] = np.resize(np.roll(points[owner(name)], -101 * member), shape)
        return inputs

    def _comparisons(
        self, case: Case, inputs: Mapping[str, Array], result: RunResult
    ) -> Iterator[tuple[str, Array, Array, Array]]:
        for index, own in enumerate(by_member(self._subject.plan.op, inputs)):
            outputs = {name: result.outputs[f"{name}[{index}]"] for name in self._subject.plan.stored}
            for name, actual, golden, stepwise in self._against_formula(case, own, outputs):
                yield f"{name}[{index}]", actual, golden, stepwise
