"""The reference tiling of a kernel of several schedules: that of the first one that takes a case."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from opgen.cases.case import Case
from opgen.schedules.tiler import KEY, Fields, Tiler, Tiling


class CombinedTiler(Tiler[Tiling]):
    def __init__(self, parts: Sequence[Tiler[Any]]) -> None:
        super().__init__(parts[-1].plan, parts[-1].names)
        self._parts = parts
        self._by_key = {key: part for part in parts for key in part.modes}

    @property
    def modes(self) -> Mapping[int, str]:
        return {key: part.modes[key] for key, part in self._by_key.items()}

    def tile(self, case: Case) -> Tiling:
        tiling: Tiling = next(part for part in self._parts if part.takes(case)).tile(case)
        return tiling

    def field_names(self) -> list[str]:
        return list(dict.fromkeys(name for part in self._parts for name in part.field_names()))

    def fields(self, case: Case, tiling: Tiling) -> Fields:
        return self._by_key[tiling.key].fields(case, tiling)

    def broken_invariants(self, case: Case, reference: Tiling, actual: Fields) -> Iterator[str]:
        """Where a hand-tuned tiling picks another schedule, only a run can judge it."""
        if (part := self._by_key[reference.key]) is self._by_key.get(actual[KEY]):
            yield from part.broken_invariants(case, reference, actual)
