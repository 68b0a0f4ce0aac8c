"""What the host's templates are given."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from jinja2.utils import Namespace

from opgen.emit import cpp
from opgen.emit.attributes import attribute_code
from opgen.emit.dispatch import dispatch_context
from opgen.emit.dtypes import (
    dtype_demands,
    dtype_function,
    dtype_functions,
    dtype_refusal,
    output_dtypes,
    row_conditions,
)
from opgen.emit.inference import CheckWriter, RangeWriter, ShapeWriter, shape_headers
from opgen.emit.names import Names
from opgen.emit.opdef import attr_declaration, configs, declarations, needs_strict_formats
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Same, arguments, operands, walk
from opgen.schedules import limits
from opgen.schedules.general.code import host_schedule
from opgen.schedules.lists.code import foreach_context
from opgen.schedules.skeleton.code import own_lengths
from opgen.vector.plan import Plan


class _Tensor(NamedTuple):
    name: str
    id: str
    position: int
    is_list: bool
    dtype_function: str
    optional: bool
    place: str  # an expression for an output's index among the tensors of a call

    @property
    def kind(self) -> str:
        """As in `GetRequiredInputShape`."""
        return "Optional" if self.optional else "Required"

    @property
    def shape(self) -> str:
        """From the pointer that InferShape has."""
        return f"OrUnknown({self.id})" if self.optional else f"*{self.id}"

    @property
    def origin_shape(self) -> str:
        """From the pointer that tiling has."""
        return f"OrUnknown({self.id})" if self.optional else f"{self.id}->GetOriginShape()"

    @property
    def fits_row(self) -> str:
        test = f"row.{self.id} == {self.id}->GetDataType()"
        return f"({self.id} == nullptr || {test})" if self.optional else test


def host_context(plan: Plan, names: Names) -> dict[str, Any]:
    op, rows = plan.op, list(plan.variants)
    place = "FirstOutput(context, {})" if op.counts_outputs else "{}"
    inputs, outputs = (
        [
            _Tensor(
                t.name,
                names.tensors[t.name],
                i,
                t.is_list,
                dtype_function(t.dtype_attr, names),
                t.optional,
                place.format(i),
            )
            for i, t in enumerate(side)
        ]
        for side in (op.inputs, op.outputs)
    )
    checks, shapes, ranges = (writer(op, names).write() for writer in (CheckWriter, ShapeWriter, RangeWriter))
    unread = set(op.constants).difference(argument for rule in walk(op.rules) for argument in arguments(rule))
    dispatch = dispatch_context(op, names)
    schedule, foreach = host_schedule(plan, names), foreach_context(plan, names)
    attributes = attribute_code(plan, names)
    declared = [attr_declaration(attr) for attr in op.declared_attrs]
    scalar_code = " ".join([line.code for line in attributes.lines] + [attr["call"] for attr in declared])
    system_headers = {
        "algorithm": True,
        "cmath": re.search(r"std::(?!string|numeric|vector)|HUGE_VAL", scalar_code),
        "limits": "numeric_limits" in scalar_code,
    }
    helper_headers = {
        "op_utils.h": True,
        **dict.fromkeys(attributes.headers, True),
        "op_optional.h": any(tensor.optional for tensor in op.tensors),
        "op_callbacks.h": op.support or op.selection,
        "op_condition.h": op.workspace is not None,
        "op_outputs.h": op.counts_outputs,
        **dict.fromkeys(sorted(shape_headers(op)), True),
        **dict.fromkeys(schedule.headers if schedule else (), True),
        **dict.fromkeys(foreach.host_headers if foreach else (), True),
    }

    def read_dtype(position: int) -> str:
        return f"context->Get{inputs[position].kind}InputDataType({position})"

    return {
        "op": op,
        "schedule": schedule,
        "foreach": foreach,
        "system_headers": [name for name, wanted in system_headers.items() if wanted],
        "helper_headers": [name for name, wanted in helper_headers.items() if wanted],
        "inputs": inputs,
        "outputs": outputs,
        "tensors": inputs + outputs,
        "input_checks": [step.code for step in checks.steps],
        "checked_inputs": [tensor for tensor in inputs if tensor.name in checks.inputs],
        "shape_inputs": [tensor for tensor in inputs if tensor.name in checks.inputs | shapes.inputs],
        "range_inputs": [tensor for tensor in inputs if tensor.name in ranges.inputs],
        "shape_steps": shapes.steps,
        "range_steps": ranges.steps,
        "written": Namespace(shape_steps=False, unknown_formats=False),
        "output_shapes": _output_shapes(op, names),
        "output_dtypes": output_dtypes(op, rows, names, read_dtype),
        "dtype_functions": dtype_functions(op, names),
        "row_conditions": row_conditions(op, names, read_dtype),
        "dtype_rows": list(
            dict.fromkeys(
                (*(f"ge::{d.enum}" for d in row.dtypes), plan.ub_bytes_per_element(row) * plan.runs(row))
                for row in rows
            )
        ),
        "read_values": [tensor for tensor, own in zip(inputs, op.inputs, strict=True) if own.name in unread],
        "has_unsized": not all(map(plan.runs, rows)),
        "dtype_refusal": cpp.string(dtype_refusal(op, rows) + dtype_demands(op)),
        "attributes": attributes,
        "own_lengths": list(own_lengths(plan, names).values()),
        "align_length": limits.ALIGN_LENGTH,
        "min_core_length": limits.MIN_CORE_LENGTH,
        "reserved_ub_bytes": limits.RESERVED_UB_BYTES,
        "declarations": declarations(op, rows),
        "attr_declarations": declared,
        "configs": configs(plan),
        "strict_formats": needs_strict_formats(plan),
        **dispatch,
    }


def _output_shapes(op: Operator, names: Names) -> list[dict[str, str]]:
    """For templates that know only `same` and `broadcast`."""
    shapes = []
    first: dict[object, str] = {}
    for tensor in op.outputs:
        rule = tensor.shape
        entry = {"id": names.tensors[tensor.name], "source": first.get(rule, ""), "broadcast": ""}
        if isinstance(rule, Same):
            entry["source"] = names.tensors[rule.source]
        elif isinstance(rule, Broadcast) and rule not in first:
            operands = ", ".join(
                f'{{"{name}", *{names.tensors[name]}}}' for name in rule.sources if isinstance(name, str)
            )
            entry["broadcast"] = f"{{{operands}}}, UnknownDims::{'RESOLVE' if op.resolve_unknown_dims else 'KEEP'}"
            first[rule] = entry["id"]
        shapes.append(entry)
    return shapes


def has_plain_inference(op: Operator) -> bool:
    """Whether `output_shapes` and `output_dtypes` say all there is to infer."""
    return (
        bool(op.inputs and op.outputs)
        and not any(tensor.is_list or tensor.optional or tensor.dtype_attr for tensor in op.tensors)
        and all(isinstance(rule, str | Same | Broadcast) for rule in walk(op.rules))
        and all(isinstance(operand, str) for rule in op.rules for operand in operands(rule))
    )
