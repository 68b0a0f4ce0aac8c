"""How much `verify` tries."""

from __future__ import annotations

from dataclasses import dataclass

from opgen.base.errors import InputError, suggest

MAX_ELEMENTS = 2**28  # of a tensor, for a launch to run in full


@dataclass(frozen=True)
class Effort:
    """The defaults are the full effort."""

    name: str = "full"
    shape_cases: int = 1000  # for InferShape
    random_percent: int = 100  # of the random shapes that a schedule draws
    fills_chip: bool = True  # whether lengths lie on every boundary of the tiling, up to several tiles on every core
    longest_run: int = 2**21  # the elements that a random shape for a run has at most
    longest_hunt: int = MAX_ELEMENTS  # and one in a project without a spec
    large_launches: bool = True

    def draws(self, usual: int, least: int = 10) -> int:
        """How many random shapes to take, where a full effort takes the usual number."""
        return max(usual * self.random_percent // 100, min(least, usual))


FULL = Effort()
QUICK = Effort("quick", shape_cases=30, random_percent=1, fills_chip=False, longest_hunt=2**17, large_launches=False)
EFFORTS = {effort.name: effort for effort in (QUICK, FULL)}


def read_effort(name: str) -> Effort:
    if name not in EFFORTS:
        raise InputError(f"there is no effort '{name}'", suggest(name, list(EFFORTS), "The efforts"))
    return EFFORTS[name]
