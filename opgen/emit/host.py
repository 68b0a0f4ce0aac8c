"""What the host's templates are given."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from opgen.emit import cpp
from opgen.emit.attributes import attribute_code
from opgen.emit.names import Names
from opgen.hardware import FORMATS
from opgen.plan import Plan, planner
from opgen.shapes.rules import Broadcast, Dims, Same
from opgen.signature import Attr, Row
from opgen.spec.names import camel_case
from opgen.spec.operator import Operator

_FORMAT_NAMES = {code: name for name, code in FORMATS.items()}
_LIST_TYPES = {
    "list_int": "int64_t",
    "list_float": "float",
    "list_bool": "bool",
    "list_list_int": "std::vector<int64_t>",
}
_MAX_LISTED_ROWS = 8
HEADER_NEEDS = {"shape_broadcast.h": "shape_unknown.h", "shape_check.h": "shape_unknown.h"}


class _Tensor(NamedTuple):
    name: str
    id: str
    position: int


def host_context(plan: Plan, names: Names) -> dict[str, Any]:
    op, rows = plan.op, list(plan.variants)
    inputs, outputs = (
        [_Tensor(t.name, names.tensors[t.name], i) for i, t in enumerate(side)] for side in (op.inputs, op.outputs)
    )
    checks, checked = _input_checks(op, names)
    shapes, sources = _output_shapes(op, names)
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
        "shape_broadcast.h": any(shape["broadcast"] for shape in shapes),
        "shape_check.h": checks,
    }
    return {
        "op": op,
        "system_headers": [name for name, wanted in system_headers.items() if wanted],
        "helper_headers": [name for name, wanted in helper_headers.items() if wanted],
        "inputs": inputs,
        "outputs": outputs,
        "tensors": inputs + outputs,
        "input_checks": checks,
        "checked_inputs": [tensor for tensor in inputs if tensor.name in checked],
        "shape_inputs": [tensor for tensor in inputs if tensor.name in checked | sources],
        "output_shapes": shapes,
        "output_dtypes": _output_dtypes(op, rows),
        "dtype_rows": list(
            dict.fromkeys((*(f"ge::{d.enum}" for d in row.dtypes), plan.ub_bytes_per_element(row)) for row in rows)
        ),
        "dtype_refusal": cpp.string(_dtype_refusal(op, rows)),
        "attributes": attributes,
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
                "lacks": " or ".join(dict.fromkeys(d.name for row in rows for d in row.dtypes if not family.moves(d))),
            }
            for family, own in plan.rows.items()
        ],
    }


def _named(name: str, names: Names, prefix: str = "") -> str:
    return f'{{"{name}", {prefix}{names.tensors[name]}}}'


def _input_checks(op: Operator, names: Names) -> tuple[list[str], set[str]]:
    checks, involved = [], set()
    for tensor in op.inputs:
        if isinstance(tensor.shape, Same):
            checks.append(f"check.Same({_named(tensor.name, names)}, {_named(tensor.shape.source, names)})")
            involved |= {tensor.name, tensor.shape.source}
        elif isinstance(tensor.shape, Dims):
            dims = ", ".join(
                f'Named("{dim}")' if isinstance(dim, str) else f"Sized({dim})" for dim in tensor.shape.dims
            )
            checks.append(f"check.Has({_named(tensor.name, names)}, {{{dims}}})")
            involved.add(tensor.name)
    return checks, involved


def _output_shapes(op: Operator, names: Names) -> tuple[list[dict[str, str]], set[str]]:
    shapes, involved = [], set()
    first: dict[object, str] = {}
    for tensor in op.outputs:
        rule = tensor.shape
        entry = {"id": names.tensors[tensor.name], "source": first.get(rule, ""), "broadcast": ""}
        if isinstance(rule, Same):
            entry["source"] = names.tensors[rule.source]
            involved.add(rule.source)
        elif isinstance(rule, Broadcast) and rule not in first:
            operands = ", ".join(_named(source, names, "*") for source in rule.sources)
            entry["broadcast"] = f"{{{operands}}}, UnknownDims::{'RESOLVE' if op.resolve_unknown_dims else 'KEEP'}"
            involved.update(rule.sources)
            first[rule] = entry["id"]
        shapes.append(entry)
    return shapes, involved


def _output_dtypes(op: Operator, rows: Sequence[Row]) -> list[str]:
    """Empty unless each output has a fixed dtype or follows one input."""
    columns = list(zip(*(row.dtypes for row in rows), strict=True))
    inputs, expressions = columns[: len(op.inputs)], []
    for column in columns[len(op.inputs) :]:
        if len(set(column)) == 1:
            expressions.append(f"ge::{column[0].enum}")
        elif column in inputs:
            expressions.append(f"context->GetRequiredInputDataType({inputs.index(column)})")
        else:
            return []
    return expressions


def _dtype_refusal(op: Operator, rows: Sequence[Row]) -> str:
    combinations = list(dict.fromkeys(row.dtypes for row in rows))
    if all(len(set(dtypes)) == 1 for dtypes in combinations):
        return "all tensors must have the same dtype, one of: " + ", ".join(dtypes[0].name for dtypes in combinations)
    listed = [f"({', '.join(map(str, dtypes))})" for dtypes in combinations[:_MAX_LISTED_ROWS]]
    more = f" and {len(combinations) - len(listed)} more" if len(combinations) > len(listed) else ""
    return f"the dtypes of ({', '.join(op.tensor_names)}) must be one of: {', '.join(listed)}{more}"


def _declarations(op: Operator, rows: Sequence[Row]) -> list[dict[str, str]]:
    return [
        {
            "role": "Input" if index < len(op.inputs) else "Output",
            "name": tensor.name,
            "dtypes": "{" + ", ".join(f"ge::{row.dtypes[index].enum}" for row in rows) + "}",
            "formats": "{" + ", ".join(f"ge::FORMAT_{_FORMAT_NAMES[row.formats[index]]}" for row in rows) + "}",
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
