"""What a schedule offers to a spec without a formula: its pipeline, with a marked place for the maths."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from opgen.base.language import Texts
from opgen.ir.operator import Operator
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage


class Reason(NamedTuple):
    """Why `auto` takes a skeleton."""

    key: str  # in `texts/skeletons.yaml`
    tensors: Sequence[str] = ()


class Outline(Schedule):
    takes_work_buffers: ClassVar[bool] = False

    @classmethod
    def obstacle(cls, op: Operator) -> str:
        """Why it cannot do the operator. Empty if it can."""
        return ""

    @classmethod
    def reason(cls, op: Operator) -> Reason | None:
        """None unless the shape rules call for it."""
        return None

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return not cls.obstacle(op)

    def why(self, language: str) -> str:
        say, reason = Texts("texts/skeletons", language), self.reason(self.op)
        if self.op.schedule not in (None, "auto"):
            return say("why-named", name=self.op.schedule)
        if reason is None:
            return say("why-kept", name=self.name)
        *others, last = reason.tensors or [""]
        names = (
            "\u3001".join(reason.tensors) if language == "zh" else " and ".join(filter(None, [", ".join(others), last]))
        )
        return say(reason.key, names=names)
