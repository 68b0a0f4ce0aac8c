"""A legacy graph prototype: REG_OP, and an inference function that applies the host's rules to a ge::Operator."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from opgen.base.signature import Attr, named_dtype
from opgen.emit import cpp
from opgen.emit.dispatch import attr_fallback
from opgen.emit.dtypes import dtype_function, output_dtypes, row_conditions
from opgen.emit.inference import CheckWriter, RangeWriter, ShapeWriter, Step, Writer, shape_headers
from opgen.emit.names import Names
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Flag, Ints
from opgen.layouts.prototype import prototype_links
from opgen.schedules.schedule import Schedule

LEGACY_HEADER = "op_legacy.h"  # of the host's library, beside those that the host file includes


class _DtypeFunction(NamedTuple):
    name: str
    id: str
    cpp: str
    argument: str
    choices: list[tuple[str, str]]
    refusal: str


class _Prototype(NamedTuple):
    op: Operator
    heading: list[str]
    links: list[str]
    helper_headers: list[str]
    input_checks: list[str]
    checked_inputs: list[str]
    shape_inputs: list[tuple[str, str]]
    range_inputs: list[tuple[str, str]]
    outputs: list[str]
    shape_steps: list[Step]
    range_steps: list[Step]
    dtype_steps: list[Step]
    dtype_fields: list[str]
    dtype_rows: list[tuple[str, ...]]
    row_conditions: list[str]
    dtype_functions: list[_DtypeFunction]


def _input(op: Operator, tensor: Tensor) -> str:
    """Its description; for a list, that of the first member."""
    name = tensor.name
    if tensor.optional:
        return f'OptionalInput(op, "{name}")'
    if tensor.is_list:
        return (
            f"op.get_dynamic_input_desc_{name}(0)" if op.legacy == "typed" else f'op.GetDynamicInputDesc("{name}", 0)'
        )
    return f"op.get_input_desc_{name}()" if op.legacy == "typed" else f'op.GetInputDescByName("{name}")'


def _attr(op: Operator, attr: Attr) -> str:
    return f"op.get_attr_{attr.name}()" if op.legacy == "typed" else f'AttrOr(op, "{attr.name}", {attr_fallback(attr)})'


def _update(op: Operator, tensor: Tensor, change: str, value: str) -> list[Step]:
    name = tensor.declared
    if op.legacy == "typed":
        kind, index = ("dynamic_", "i") if tensor.is_list else ("", "")
        read, write = f"get_{kind}output_desc_{name}({index})", f"update_{kind}output_desc_{name}({index and 'i, '}"
    elif tensor.is_list:
        read, write = f'GetDynamicOutputDesc("{name}", i)', f'UpdateDynamicOutputDesc("{name}", i, '
    else:
        read, write = f'GetOutputDescByName("{name}")', f'UpdateOutputDesc("{name}", '
    call = f"op.{write}{change}(op.{read}, {value}))"
    if not tensor.is_list:
        return [Step(call, True)]
    return [Step(f'for (int32_t i = 0; i < op.GetDynamicOutputNum("{name}"); ++i) {{'), Step(f"    {call};"), Step("}")]


class _FromOperator(Writer):
    def _read_ints(self, ints: Ints) -> str:
        if isinstance(ints, str):
            return f'ConstantInput(op, "{ints}")'
        return f"ToInts({_attr(self._op, ints)})" if isinstance(ints, Attr) else super()._read_ints(ints)

    def _read_flag(self, flag: Flag) -> str:
        return _attr(self._op, flag) if isinstance(flag, Attr) else super()._read_flag(flag)

    def _read_size(self, attr: Attr) -> str:
        return _attr(self._op, attr)


class _Shapes(_FromOperator, ShapeWriter):
    def _members(self, name: str) -> str:
        return f'GraphMembers(op, "{name}").Shapes()'


class _Ranges(_FromOperator, RangeWriter):
    def _members(self, name: str) -> str:
        return f'GraphMembers(op, "{name}").Ranges()'

    def _written(self, value: str, position: int) -> list[Step]:
        return _update(self._op, self._op.outputs[position], "WithRange", value)


def _dtype_function(op: Operator, attr: Attr, names: Names) -> _DtypeFunction:
    dtypes = {choice: dtype.enum for choice in attr.choices if (dtype := named_dtype(choice))}
    return _DtypeFunction(
        name=dtype_function(attr, names),
        id=names.attrs[attr.name],
        cpp="const std::string&" if attr.type == "str" else "int64_t",
        argument=_attr(op, attr),
        choices=[(cpp.string(choice) if attr.type == "str" else enum, enum) for choice, enum in dtypes.items()],
        refusal=cpp.string(f"{attr.name} must be one of: {', '.join(map(str, attr.choices))}"),
    )


def _input_dtype(op: Operator, position: int) -> str:
    return f"{_input(op, op.inputs[position])}.GetDataType()"


def _dtype_steps(op: Operator, plain: list[str], names: Names) -> list[Step]:
    """`plain` has each output's dtype, or nothing where a row of the table gives them."""
    reads = {_input_dtype(op, position): tensor.name for position, tensor in enumerate(op.inputs)}
    followed = {read: names.local(f"{name}_dtype") for read, name in reads.items() if read in plain}
    values = [followed.get(value, value) for value in plain] or [f"row.{names.tensors[t.name]}" for t in op.outputs]
    steps = [Step(f"const DataType {name} = {value};") for value, name in followed.items()]
    for tensor, value in zip(op.outputs, values, strict=True):
        steps += _update(op, tensor, "WithDtype", value)
    return steps


def prototype_headers(op: Operator) -> set[str]:
    optional = ("op_optional.h" for tensor in op.inputs if tensor.optional)
    return {*shape_headers(op), LEGACY_HEADER, *optional} - {"op_log.h"}


def prototype_files(schedule: Schedule, templates: Templates, lib: str) -> dict[str, str]:
    """By role. They lie outside op_host, because the build writes a REG_OP of its own for the library there."""
    op, rows, names = schedule.op, list(schedule.plan.variants), schedule.names()
    checks, shapes, ranges = CheckWriter(op, names).write(), _Shapes(op, names, "").write(), _Ranges(op, names).write()
    ids, read_dtype = names.tensors, partial(_input_dtype, op)
    plain_dtypes = output_dtypes(op, rows, names, read_dtype)

    def read(wanted: set[str]) -> list[tuple[str, str]]:
        return [(ids[tensor.name], _input(op, tensor)) for tensor in op.inputs if tensor.name in wanted]

    dtype_attrs = dict.fromkeys(tensor.dtype_attr for tensor in op.outputs if tensor.dtype_attr)
    prototype = _Prototype(
        op=op,
        heading=cpp.comment_lines(op.description) if op.description else [],
        links=prototype_links(schedule.plan),
        helper_headers=[lib + header for header in sorted(prototype_headers(op))],
        input_checks=[step.code for step in checks.steps],
        checked_inputs=[name for name, _ in read(checks.inputs)],
        shape_inputs=read(checks.inputs | shapes.inputs),
        range_inputs=read(ranges.inputs),
        outputs=[ids[tensor.name] for tensor in op.outputs],
        shape_steps=shapes.steps + [step for t in op.outputs for step in _update(op, t, "WithShape", ids[t.name])],
        range_steps=ranges.steps,
        dtype_steps=_dtype_steps(op, plain_dtypes, names),
        dtype_fields=[] if plain_dtypes or not op.outputs else [ids[name] for name in op.tensor_names],
        dtype_rows=list(dict.fromkeys(tuple(dtype.enum for dtype in row.dtypes) for row in rows)),
        row_conditions=row_conditions(op, names, read_dtype),
        dtype_functions=[_dtype_function(op, attr, names) for attr in dtype_attrs],
    )
    return {
        "prototype": templates.render("layouts/msopgen/op_proto/op.h", prototype),
        "prototype_inference": templates.render("layouts/msopgen/op_proto/op.cpp", prototype),
    }
