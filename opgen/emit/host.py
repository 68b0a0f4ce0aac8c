"""What the host's templates are given."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from jinja2.utils import Namespace

from opgen.emit import cpp
from opgen.emit.attributes import attribute_code
from opgen.emit.boxes import host_schedule
from opgen.emit.inference import CheckWriter, RangeWriter, ShapeWriter, shape_headers
from opgen.emit.lengths import own_lengths
from opgen.emit.names import Names
from opgen.hardware.dtypes import FORMAT_NAMES
from opgen.plan import Plan, planner
from opgen.shapes.rules import Broadcast, Same, kernel_decides, operands, walk
from opgen.signature import Attr, Row, named_dtype
from opgen.spec.names import camel_case
from opgen.spec.operator import Operator, Tensor

_LIST_TYPES = {
    "list_int": "int64_t",
    "list_float": "float",
    "list_bool": "bool",
    "list_list_int": "std::vector<int64_t>",
}
_MAX_LISTED_ROWS = 8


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
                _dtype_function(t.dtype_attr, names),
                t.optional,
                place.format(i),
            )
            for i, t in enumerate(side)
        ]
        for side in (op.inputs, op.outputs)
    )
    checks, shapes, ranges = (writer(op, names).write() for writer in (CheckWriter, ShapeWriter, RangeWriter))
    schedule = host_schedule(plan, names)
    attributes = attribute_code(plan, names)
    declared = [_attr_declaration(attr) for attr in op.attrs]
    scalar_code = " ".join([line.code for line in attributes.lines] + [attr["call"] for attr in declared])
    system_headers = {
        "algorithm": True,
        "cmath": re.search(r"std::(?!string|numeric|vector)|HUGE_VAL", scalar_code),
        "limits": "numeric_limits" in scalar_code,
    }
    helper_headers = {
        "op_utils.h": True,
        "scalar_math.h": re.search(r"\b(Maximum|Minimum|Sign|TruncateToInt32)\(", scalar_code),
        "op_optional.h": any(tensor.optional for tensor in op.tensors),
        "op_outputs.h": op.counts_outputs,
        **dict.fromkeys(sorted(shape_headers(op)), True),
        **dict.fromkeys(schedule.headers if schedule else (), True),
    }
    return {
        "op": op,
        "schedule": schedule,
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
        "output_dtypes": _output_dtypes(op, rows, names),
        "dtype_functions": _dtype_functions(op, names),
        "row_conditions": _row_conditions(op, names),
        "dtype_rows": list(
            dict.fromkeys(
                (*(f"ge::{d.enum}" for d in row.dtypes), plan.ub_bytes_per_element(row) * plan.runs(row))
                for row in rows
            )
        ),
        "has_unsized": not all(map(plan.runs, rows)),
        "dtype_refusal": cpp.string(_dtype_refusal(op, rows) + _dtype_demands(op)),
        "attributes": attributes,
        "own_lengths": list(own_lengths(plan, names).values()),
        "align_length": planner.ALIGN_LENGTH,
        "min_core_length": planner.MIN_CORE_LENGTH,
        "reserved_ub_bytes": planner.RESERVED_UB_BYTES,
        "declarations": _declarations(op, rows),
        "attr_declarations": declared,
        "configs": [
            {
                "chip": family.name,
                "id": f"config{camel_case(family.name.removeprefix('ascend'))}",
                "declarations": [] if len(own) == len(rows) else _declarations(op, own),
                "lacks": " or ".join(
                    dict.fromkeys(d.name for row in rows for d in op.moved_dtypes(row) if not family.moves(d))
                ),
            }
            for family, own in plan.rows.items()
        ],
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


def _dtype_function(attr: Attr | None, names: Names) -> str:
    return "" if attr is None else f"DtypeFrom{names.attrs[attr.name][0].upper()}{names.attrs[attr.name][1:]}"


def _dtype_functions(op: Operator, names: Names) -> list[dict[str, Any]]:
    return [
        {
            "name": _dtype_function(attr, names),
            "id": names.attrs[attr.name],
            "attr": attr.name,
            "position": op.attrs.index(attr),
            "cpp": "char" if attr.type == "str" else "int64_t",
            "getter": "GetStr" if attr.type == "str" else "GetInt",
            "choices": [
                (
                    f"std::string(value) == {cpp.string(c)}" if attr.type == "str" else f"*value == ge::{d.enum}",
                    f"ge::{d.enum}",
                )
                for c in attr.choices
                if (d := named_dtype(c))
            ],
            "refusal": cpp.string(f"{attr.name} must be one of: {', '.join(map(str, attr.choices))}"),
        }
        for attr in dict.fromkeys(tensor.dtype_attr for tensor in op.outputs if tensor.dtype_attr)
    ]


def _output_dtypes(op: Operator, rows: Sequence[Row], names: Names) -> list[str]:
    """Empty unless each output has a fixed dtype, or follows one input or an attribute."""
    columns = list(zip(*(row.dtypes for row in rows), strict=True))
    inputs, expressions = [None if t.optional else c for t, c in zip(op.inputs, columns, strict=False)], []
    for tensor, column in zip(op.outputs, columns[len(op.inputs) :], strict=True):
        if tensor.dtype_attr:
            expressions.append(names.attrs[tensor.dtype_attr.name])
        elif len(set(column)) == 1:
            expressions.append(f"ge::{column[0].enum}")
        elif column in inputs:
            expressions.append(f"context->GetRequiredInputDataType({inputs.index(column)})")
        else:
            return []
    return expressions


def _row_conditions(op: Operator, names: Names) -> list[str]:
    ids = names.tensors
    conditions = [
        f"AbsentOr(row.{ids[t.name]}, context->GetOptionalInputDataType({i}))"
        if t.optional
        else f"row.{ids[t.name]} == context->GetRequiredInputDataType({i})"
        for i, t in enumerate(op.inputs)
    ]
    return conditions + [f"row.{ids[t.name]} == {names.attrs[t.dtype_attr.name]}" for t in op.outputs if t.dtype_attr]


def _dtype_refusal(op: Operator, rows: Sequence[Row]) -> str:
    combinations = list(dict.fromkeys(row.dtypes for row in rows))
    if all(len(set(dtypes)) == 1 for dtypes in combinations):
        return "all tensors must have the same dtype, one of: " + ", ".join(dtypes[0].name for dtypes in combinations)
    listed = [f"({', '.join(map(str, dtypes))})" for dtypes in combinations[:_MAX_LISTED_ROWS]]
    more = f" and {len(combinations) - len(listed)} more" if len(combinations) > len(listed) else ""
    return f"the dtypes of ({', '.join(op.tensor_names)}) must be one of: {', '.join(listed)}{more}"


def _dtype_demands(op: Operator) -> str:
    demands = [f"{t.name} must have the dtype that {t.dtype_attr.name} names" for t in op.outputs if t.dtype_attr]
    return "".join(f"; {demand}" for demand in demands + [f"all of {name} must have one dtype" for name in op.lists])


def _calls(tensor: Tensor, is_input: bool) -> list[str]:
    if is_input:
        return ["ValueDepend(REQUIRED)" if tensor.constant else "AutoContiguous()"]
    return ["OutputShapeDependOnCompute()"] * kernel_decides(tensor.shape)


def _formats(codes: Iterable[int]) -> str:
    return "{" + ", ".join(f"ge::FORMAT_{FORMAT_NAMES[code]}" for code in codes) + "}"


def _declarations(op: Operator, rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [
        {
            "role": "Input" if index < len(op.inputs) else "Output",
            "name": tensor.declared,
            "kind": tensor.kind,
            "calls": _calls(tensor, index < len(op.inputs)),
            "dtypes": "{" + ", ".join(f"ge::{row.dtypes[index].enum}" for row in rows) + "}",
            "formats": _formats(row.formats[index] for row in rows),
            "unknown_formats": _formats((row.unknown_formats or row.formats)[index] for row in rows),
        }
        for index, tensor in enumerate(op.tensors)
    ]


def _attr_declaration(attr: Attr) -> dict[str, str]:
    default = "" if attr.default is None else cpp.attr_value(attr.type, attr.default)
    if default and attr.type in _LIST_TYPES:
        default = f"std::vector<{_LIST_TYPES[attr.type]}>{default}"
    method = "String" if attr.type == "str" else camel_case(attr.type)
    return {
        "name": attr.name,
        "presence": "REQUIRED" if attr.default is None else "OPTIONAL",
        "call": f"{method}({default})",
    }
