"""Converters for torchair's graph mode, for the operators whose own one it could not write."""

from __future__ import annotations

import keyword
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.opdef import attr_method
from opgen.ir.operator import Operator
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters
from opgen.layouts.calling.reference import literal
from opgen.layouts.calling.schemas import own_operators
from opgen.schedules.schedule import Schedule


class Converter(NamedTuple):
    """All but `op` and `reason` is Python."""

    op: Operator
    reason: str
    parameters: list[str]
    inputs: list[str]
    attrs: list[str]
    outputs: list[str]
    returned: list[int]  # the outputs that are not in place


def converter_of(schedule: Schedule) -> Converter | None:
    op, parameters = schedule.op, [each for each in aclnn_parameters(schedule) if not each.is_output]
    reason = _reason(op, parameters)
    if not reason or own_operators(schedule)[0].name != op.snake:
        return None
    inputs = [each for each in parameters if not isinstance(each.source, Attr)]
    dtypes = op.dtypes(next(iter(schedule.plan.variants)))
    count = f"len({_variable(op.lists[0])})" if op.lists else ""
    return Converter(
        op=op,
        reason=reason,
        parameters=[_variable(each.name) + "=None" * _may_go(inputs[index:]) for index, each in enumerate(inputs)],
        inputs=[
            f'"{each.name}": {_variable(each.name)}'
            if each.is_tensor
            else f'"{each.name}": ge.Const({_variable(each.name)}, ge.DataType.{dtypes[each.name].enum})'
            for each in inputs
        ],
        attrs=[_attr(each.source, each) for each in parameters if isinstance(each.source, Attr)],
        outputs=[f'("{t.declared}", {count})' if t.is_list else f'"{t.declared}"' for t in op.outputs],
        returned=[index for index, tensor in enumerate(op.outputs) if not tensor.in_place],
    )


def _reason(op: Operator, parameters: list[Parameter]) -> str:
    guessed = "".join(word.capitalize() for word in op.snake.removesuffix("_functional").split("_"))
    if guessed != op.name:
        return f"would look for {guessed}"
    if "prim" in op.snake or "aten" in op.snake:
        return "would take it for one of PyTorch's own, by its name"
    if op.constants:
        return f"would take the list {op.constants[0]} for an attribute"
    if any(tensor.is_list for tensor in op.outputs):
        return "could not tell the length of a list of outputs"
    if any(each.fallback for each in parameters):
        return "would pass None for a default that a schema cannot spell"
    return "could not name a parameter" if any(keyword.iskeyword(each.name) for each in parameters) else ""


def _variable(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name in ("ge", "attrs", "outputs", "len", "float") else name


def _may_go(rest: list[Parameter]) -> bool:
    return all(each.schema_type == "Tensor?" for each in rest)


def _attr(attr: Attr, parameter: Parameter) -> str:
    given = f'attrs["{attr.name}"]'
    if parameter.fallback:
        given = f'{literal(attr.default)} if attrs.get("{attr.name}") is None else {given}'
    elif attr.default is not None:
        given = f'attrs.get("{attr.name}", {literal(attr.default)})'
    return f'"{attr.name}": ge.attr.{attr_method(attr).replace("String", "Str")}({given})'
