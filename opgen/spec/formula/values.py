"""What an expression can give, besides a node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from opgen.hardware import DType
from opgen.ir.formula.views import DimsOf, Given
from opgen.spec.formula.builder import Term


@dataclass(frozen=True)
class Listing:
    """A tuple or a list. An entry that is a run stands for any number of whole numbers."""

    entries: tuple[Value | Run, ...]
    of: Literal["", "pieces", "extremes"] = ""  # extremes are PyTorch's values and indices

    @property
    def fixed(self) -> list[Value] | None:
        """Its entries, if none is a run."""
        values = [entry for entry in self.entries if not isinstance(entry, DimsOf | Given)]
        return values if len(values) == len(self.entries) else None


@dataclass(frozen=True)
class NamedType:
    target: DType | str  # a str is a type variable or a tensor


Run = DimsOf | Given
Value = Term | Listing | NamedType | None
