"""The launch that is explained."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from opgen.base.signature import Shape, owner
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.hardware import DType
from opgen.ir.formula.access import Access
from opgen.schedules.explaining.wording import Wording
from opgen.vector.buffers import Buffer
from opgen.vector.plan import Plan
from opgen.vector.variants import Variant


@dataclass(frozen=True, eq=False)
class Launch:
    plan: Plan
    names: Names
    case: Case  # with its outputs' shapes
    language: str
    in_pass: int | None = None

    def wording(self, schedule: str = "") -> Wording:
        return Wording(self.language, schedule)

    @functools.cached_property
    def shapes(self) -> dict[str, Shape]:
        return {**self.case.shapes, **self.case.outputs}

    @functools.cached_property
    def dtypes(self) -> dict[str, DType]:
        return self.plan.op.dtypes(self.case.row)

    def dtype_of(self, name: str) -> DType:
        """Also of a list's member."""
        return self.dtypes[owner(name)]

    @property
    def variant(self) -> Variant:
        whole = self.plan.variants[self.case.row]
        return whole if self.in_pass is None else whole.passes[self.in_pass]

    @property
    def buffers(self) -> list[Buffer]:
        return self.plan.buffers_for(self.case.row)

    @property
    def accesses(self) -> list[Access]:
        return [access for name in self.plan.moved for access in self.plan.stage.accesses(name)]

    def label(self, access: Access) -> str:
        """A piece goes by its name in the kernel."""
        return self.names.access(access) if access.split else access.tensor

    def computes(self, name: str) -> bool:
        """Whether a skeleton's placeholder for this tile stands in this part of the kernel."""
        return True

    def queue_view(self, access: Access) -> str:
        """The LocalTensor of its place in a queue."""
        return f"{self.names.access(access)}Local"
