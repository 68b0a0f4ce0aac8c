"""What a user narrows `verify` to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.base.errors import RefusalError
from opgen.base.inputs import (
    GivenShapes,
    default_counts,
    read_counts,
    read_out_shapes,
    read_ranges,
    read_values,
    require_fitting,
    with_constants,
)
from opgen.base.signature import (
    Row,
    Shape,
    bind_attrs,
    choose_row,
    members,
    owner,
    read_dtypes,
    require_inputs,
    require_known,
)
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import Case, attrs_for
from opgen.hardware import Chip, DType
from opgen.ir.operator import Operator
from opgen.model import OpDef
from opgen.vector.plan import Plan


@dataclass(frozen=True)
class Choice:
    soc: str | None
    shapes: GivenShapes
    dtypes: Mapping[str, str]
    attrs: Mapping[str, Any]
    values: Mapping[str, Any]
    counts: Mapping[str, Any]
    out_shapes: GivenShapes

    def is_one_case(self, plan: Plan) -> bool:
        needs_shapes = any(not tensor.optional for tensor in plan.op.inputs)
        return bool(self.shapes or (not needs_shapes and (self.attrs or self.counts)))

    def rows(self, plan: Plan, chips: Sequence[Chip]) -> list[Row]:
        op = plan.op
        wanted = read_dtypes(op.name, op.tensor_names, self.dtypes)
        offered = list(dict.fromkeys(row for chip in chips for row in plan.rows[chip.family]))
        try:
            choose_row(op.name, op.tensor_names, offered, wanted)
        except RefusalError:
            if not self.shapes or len(wanted) < len(op.tensors):
                raise
            # A whole row that is not offered is a case in its own right: tiling must refuse it.
            return [offered[0]._replace(dtypes=tuple(wanted[name] for name in op.tensor_names))]
        return [row for row in offered if wanted.items() <= op.dtypes(row).items()]

    def given_cases(self, plan: Plan, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        """The one case that the user asks for, if any, on each chip and in each row. Raises InputError."""
        pairs = [(c, row) for c in chips for row in rows if row in plan.rows[c.family] or row not in plan.variants]
        return [self._case(plan.op, *pair) for pair in pairs] if self.is_one_case(plan) else []

    def constant_values(self, op: Operator | OpDef, dtypes: Mapping[str, DType]) -> dict[str, tuple[Any, ...]]:
        values = read_values(op.name, self.values, dtypes)
        require_fitting(values, dtypes)
        return values

    def input_shapes(self, op: Operator | OpDef, values: Mapping[str, Sequence[int]]) -> dict[str, Shape]:
        """In the inputs' order."""
        ranges = with_constants(read_ranges(op.name, self.shapes, op.lists), values)
        shapes = {name: each.shape for name, each in ranges.items()}
        require_inputs(op.name, shapes, {tensor.name: tensor.optional for tensor in op.inputs})
        return {name: shapes[name] for tensor in op.inputs for name in members(tensor.name, shapes)}

    def output_shapes(self, op: OpDef) -> dict[str, Shape]:
        shapes = read_out_shapes(op.name, self.out_shapes, op.counted_outputs[0])
        require_known(map(owner, shapes), [p.name for p in op.outputs], op.name, "output")
        return shapes

    def _case(self, op: Operator, chip: Chip, row: Row) -> Case:
        numbers = self.constant_values(op, {name: op.dtypes(row)[name] for name in op.constants})
        shapes = self.input_shapes(op, numbers)
        attrs = bind_attrs(op.name, op.attrs, {**attrs_for(op, row, choose_attrs(op).defaults), **self.attrs})
        counts = default_counts(shapes, op.lists, op.counted_outputs[0])
        counts |= read_counts(op.name, self.counts, *op.counted_outputs)
        return Case(chip, row, shapes, attrs, numbers, counts, given=True)
