"""What the host's templates are given."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.emit import cpp, dispatch, dtypes, opdef
from opgen.emit.attributes import AttributeCode, attribute_code
from opgen.emit.code import Code
from opgen.emit.dims import Place, named_dims
from opgen.emit.formula_shapes import ShapeCode
from opgen.emit.inference import Step
from opgen.emit.names import Names
from opgen.emit.short_inference import write_inference
from opgen.emit.tiling import Parameter, attribute_parameters, tiling_parameters
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Same, arguments, operands, walk
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan


class Tensor(NamedTuple):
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


@dataclass(frozen=True)
class HostContext:
    op: Operator
    stage: Stage
    schedule: Code
    system_headers: Sequence[str]
    headers: Sequence[str]
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    tensors: Sequence[Tensor]

    # Inference
    formula_shapes: ShapeCode | None  # of a strided formula
    input_checks: Sequence[str]
    checked_inputs: Sequence[Tensor]
    shape_inputs: Sequence[Tensor]
    range_inputs: Sequence[Tensor]
    shape_steps: Sequence[Step]
    range_steps: Sequence[Step]
    output_dtypes: Sequence[str]  # empty where `row_conditions` must pick a row
    row_conditions: Sequence[str]
    dtype_functions: Sequence[dtypes.DtypeFunction]
    dtype_rows: Sequence[tuple[object, ...]]

    # Tiling
    tiling_template: str
    tiling_parameters: Sequence[Parameter]
    named_dims: Sequence[tuple[str, str]]  # each field, with its value
    attributes: AttributeCode
    attribute_parameters: Sequence[Parameter]
    dtype_refusal: str
    has_unsized: bool  # some row has a dtype that the kernel cannot count
    read_values: Sequence[Tensor]  # the value dependencies that no rule reads
    result_bytes: int
    skipped_workspace: int  # the system's share on a chip whose platform reports less, or 0
    system_workspace: str

    # The OpDef and its callbacks
    declarations: Sequence[opdef.Declaration]
    attr_declarations: Sequence[opdef.AttrDeclaration]
    configs: Sequence[opdef.Config]
    strict_formats: bool
    support: dispatch.Function | None
    selection: dispatch.Function | None
    workspace: dispatch.Function | None
    buffer_sizes: Sequence[dispatch.Function]

    # For a layout's template to set
    inline: str = ""  # `inline `, where the functions that several files share stand in a header
    tiling_function: str = "TilingFunc"  # empty where the functions are registered apart from the OpDef


def host_context(plan: Plan, names: Names, code: Code, tiling_template: str) -> HostContext:
    op, rows = plan.op, list(plan.variants)
    inputs, outputs = _tensors(op, names)
    checks, shapes, ranges, inference_headers = write_inference(op, names)
    unread = set(op.constants).difference(argument for rule in walk(op.rules) for argument in arguments(rule))
    attributes = attribute_code(plan, names)
    declared = [opdef.attr_declaration(attr) for attr in op.declared_attrs]
    short = [family.system_workspace for family in op.families if family.reported_workspace < family.system_workspace]
    skipped = short[0] if short and (code.syncs or op.workspace is not None) else 0

    def read_dtype(position: int) -> str:
        return f"context->Get{inputs[position].kind}InputDataType({position})"

    def cells(index: int, row: Row) -> tuple[object, ...]:
        by_element = [plan.ub_bytes_per_element(row) if plan.runs(row) else 0] if code.sizes_by_element else []
        return (*(f"ge::{d.enum}" for d in row.dtypes), *by_element, *(each.cells[index] for each in code.ub_columns))

    return HostContext(
        op=op,
        stage=plan.stage,
        schedule=code,
        system_headers=_system_headers([line.code for line in attributes.lines] + [attr.call for attr in declared]),
        headers=sorted({*shared_headers(op, attributes, inference_headers), *_tiling_headers(plan, code)}),
        inputs=inputs,
        outputs=outputs,
        tensors=inputs + outputs,
        formula_shapes=ShapeCode(op, names) if op.is_strided else None,
        input_checks=[step.code for step in checks.steps],
        checked_inputs=[tensor for tensor in inputs if tensor.name in checks.inputs],
        shape_inputs=[tensor for tensor in inputs if tensor.name in checks.inputs | shapes.inputs],
        range_inputs=[tensor for tensor in inputs if tensor.name in ranges.inputs],
        shape_steps=shapes.steps,
        range_steps=ranges.steps,
        output_dtypes=dtypes.output_dtypes(op, rows, names, read_dtype),
        row_conditions=dtypes.row_conditions(op, names, read_dtype),
        dtype_functions=dtypes.dtype_functions(op, names),
        dtype_rows=list(dict.fromkeys(itertools.starmap(cells, enumerate(rows)))),
        tiling_template=tiling_template,
        tiling_parameters=tiling_parameters(op, names, code, attributes),
        named_dims=[(names.dims[dim], _dim_value(op, places, names)) for dim, places in named_dims(plan).items()],
        attributes=attributes,
        attribute_parameters=attribute_parameters(op, attributes),
        dtype_refusal=cpp.string(dtypes.dtype_refusal(op, rows) + dtypes.dtype_demands(op)),
        has_unsized=not all(map(plan.runs, rows)),
        read_values=[tensor for tensor in inputs if tensor.name in unread],
        result_bytes=plan.ub_bytes_per_result,
        skipped_workspace=skipped,
        system_workspace="SystemWorkspaceBytes(platform)" if skipped else "platform.GetLibApiWorkSpaceSize()",
        declarations=opdef.declarations(op, rows),
        attr_declarations=declared,
        configs=opdef.configs(plan),
        strict_formats=opdef.needs_strict_formats(plan),
        support=dispatch.support_function(op, names),
        selection=dispatch.selection_function(op, names),
        workspace=dispatch.workspace_function(op, names),
        buffer_sizes=[dispatch.size_function(op, names, *size) for size in code.sizes],
    )


def has_plain_inference(op: Operator) -> bool:
    """Whether `same` and `broadcast` of plain inputs are all that there is to infer."""
    return (
        bool(op.inputs and op.outputs)
        and not any(tensor.is_list or tensor.optional or tensor.dtype_attr for tensor in op.tensors)
        and all(isinstance(rule, str | Same | Broadcast) for rule in walk(op.rules))
        and all(isinstance(operand, str) for rule in op.rules for operand in operands(rule))
    )


def shared_headers(op: Operator, attributes: AttributeCode, inference_headers: set[str]) -> list[str]:
    """Those of the library that the host code includes under any schedule."""
    wanted = {
        "op_optional.h": any(tensor.optional for tensor in op.tensors),
        "op_callbacks.h": op.support or op.selection,
        "op_condition.h": op.workspace is not None,
        "op_outputs.h": op.counts_outputs,
        "op_foreach.h": op.is_foreach,
    }
    return ["op_utils.h", *attributes.headers, *inference_headers, *(name for name in wanted if wanted[name])]


def _dim_value(op: Operator, places: Sequence[Place], names: Names) -> str:
    dims = "shapes.{}.dims" if op.is_strided else "{}"
    values = ", ".join(f"DimAt({dims.format(names.tensors[tensor])}, {axis})" for tensor, axis in places)
    return values if len(places) == 1 else f"std::max({{{values}}})"


def _tiling_headers(plan: Plan, code: Code) -> list[str]:
    op = plan.op
    wanted = {
        "op_condition.h": code.sizes,
        "named_dims.h": named_dims(plan),
        "shape_arguments.h": code.arguments,
        "op_lists.h": any(tensor.is_list and tensor.name in code.shapes for tensor in op.tensors),
    }
    return [*code.host_headers, *(name for name in wanted if wanted[name])]


def _system_headers(scalar_code: Sequence[str]) -> list[str]:
    text = " ".join(scalar_code)
    wanted = {
        "algorithm": True,
        "cmath": re.search(r"std::(?!string|numeric|vector)|HUGE_VAL", text),
        "limits": "numeric_limits" in text,
    }
    return [name for name in wanted if wanted[name]]


def _tensors(op: Operator, names: Names) -> list[list[Tensor]]:
    """The inputs, and the outputs."""
    place = "FirstOutput(context, {})" if op.counts_outputs else "{}"
    return [
        [
            Tensor(
                t.name,
                names.tensors[t.name],
                i,
                t.is_list,
                dtypes.dtype_function(t.dtype_attr, names),
                t.optional,
                place.format(i),
            )
            for i, t in enumerate(side)
        ]
        for side in (op.inputs, op.outputs)
    ]
