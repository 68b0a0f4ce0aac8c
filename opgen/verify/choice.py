"""What a user narrows `verify` to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opgen.base.inputs import GivenShapes
from opgen.vector.plan import Plan


@dataclass(frozen=True)
class Choice:
    soc: str | None
    shapes: GivenShapes
    dtypes: Mapping[str, str]
    attrs: Mapping[str, Any]
    values: Mapping[str, Any]
    counts: Mapping[str, Any]

    def is_one_case(self, plan: Plan) -> bool:
        needs_shapes = any(not tensor.optional for tensor in plan.op.inputs)
        return bool(self.shapes or (not needs_shapes and (self.attrs or self.counts)))
