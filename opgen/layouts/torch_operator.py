"""A schema of PyTorch's, with the operators that do its work."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from opgen.schedules.schedule import Schedule


class Route(NamedTuple):
    """How the calls of a schema reach an operator."""

    schedule: Schedule
    arguments: Mapping[str, str]  # the schema's name for each parameter that it has
    when: Mapping[str, object] = MappingProxyType({})  # the values that its other arguments must have


class TorchOperator(NamedTuple):
    schema: str
    routes: Sequence[Route]
    allocates: bool  # it returns its outputs, and does not take them

    @property
    def name(self) -> str:
        """With its overload, as in `add.out`."""
        return self.schema.partition("(")[0]
