"""The strided schedule, with the schedules of its single stages."""

from __future__ import annotations

from opgen.ir.operator import Operator
from opgen.schedules.matmul.schedule import Matmul
from opgen.schedules.scan.schedule import Scan
from opgen.schedules.scatter.schedule import Scatter
from opgen.schedules.sort.schedule import Sort
from opgen.schedules.strided.schedule import Strided


class Staged(Strided):
    stage_schedules = (Scan, Sort, Scatter, Matmul)

    @classmethod
    def has(cls, op: Operator, name: str) -> bool:
        """Whether the formula has work for the stage schedule of this name."""
        assert op.formula is not None
        (operations,) = (each.operations for each in cls.stage_schedules if each.name == name)
        return any(op.formula.nodes[index].op in operations for index in op.formula.live())
