"""A kernel of several schedules, each with a class and tiling keys of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.ir.operator import Operator
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage

if TYPE_CHECKING:
    from opgen.cases.case import Case
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.tiler import Tiler


class Combined(Schedule):
    """The last part writes the files, and the others join it."""

    def __init__(self, parts: Sequence[Schedule]) -> None:
        super().__init__(parts[-1].plan)
        self._parts = parts
        self.name = "+".join(part.name for part in parts)
        self.reserved_names = " ".join(part.reserved_names for part in parts)
        key = 0
        for part in sorted(parts, key=lambda part: part.helps(self.op, self.plan.stage)):  # some have fixed keys
            part.first_key, part.reserved_names = key, self.reserved_names
            key += part.key_count

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return False

    @property
    def parts(self) -> Sequence[Schedule]:
        return self._parts

    def part_for(self, case: Case) -> Schedule:
        return next(part for part in self._parts if part.tiler().takes(case))

    def require_room(self) -> None:
        self._parts[-1].require_room()

    def code(self, names: Names, types: RowTypes) -> Code:
        *simpler, last = codes = [part.code(names, types) for part in self._parts]

        def joined(field: str) -> list[Any]:
            return list(dict.fromkeys(item for code in codes for item in getattr(code, field)))

        shared = ("host_headers", "kernel_headers", "tiling_headers", "namespaces", "ub_columns", "fields", "entries")
        both: dict[str, Any] = {field: joined(field) for field in shared}
        return replace(last, **both, simpler=simpler, syncs=any(code.syncs for code in codes))

    def tiler(self) -> Tiler[Any]:
        from opgen.schedules.combined_tiler import CombinedTiler

        return CombinedTiler([part.tiler() for part in self._parts])

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.shape_cases import ShapeCases

        *simpler, last = makers = [
            maker for part in self._parts if isinstance(maker := part.case_maker(effort), ShapeCases)
        ]
        assert len(makers) == len(self._parts)
        last.simpler = simpler
        return last

    def explain(self, launch: Launch) -> Account:
        return self.part_for(launch.case).explain(launch)
