"""An operator as PyTorch's dispatcher has it. The bindings of every layout and `torch_ops` share these schemas."""

from __future__ import annotations

import keyword
import textwrap
from collections.abc import Sequence

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.ir.inference.output_terms import output_terms
from opgen.layouts.calling.dtypes import dtype_rule
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters, schema_literal
from opgen.layouts.torch_operator import Route, TorchOperator
from opgen.schedules.schedule import Schedule


def torch_obstacle(schedule: Schedule) -> str:
    """Why PyTorch cannot call it. Empty if it can."""
    op = schedule.op
    if keyword.iskeyword(op.snake):
        return f"'{op.snake}' is a keyword in PyTorch's schemas"
    for attr in (attr for attr in op.attrs if attr.type == "list_list_int"):
        return f"a binding cannot pass the list of lists '{attr.name}'"
    return "no tensor tells its device" if device_source(aclnn_parameters(schedule)) is None else ""


def device_source(parameters: Sequence[Parameter]) -> str | None:
    """C++ for the device of the first tensor that every call has."""
    forms = {"Tensor": "{}.device()", "Tensor[]": "{}.at(0).device()"}
    return next((forms[p.schema_type].format(p.id) for p in parameters if p.schema_type in forms), None)


def allocates(schedule: Schedule) -> bool:
    """Whether it has outputs to allocate, and the spec tells their shapes and dtypes."""
    terms = output_terms(schedule.op) or {}
    given = [parameter for parameter in aclnn_parameters(schedule) if not parameter.is_output]
    return bool(terms and device_source(given)) and all(dtype_rule(schedule.plan, name) for name in terms)


def own_operators(schedule: Schedule) -> list[TorchOperator]:
    """`name` allocates the outputs, and `name.out` takes them. One that only works in place has `name` for that."""
    op, parameters = schedule.op, aclnn_parameters(schedule)
    given = [parameter for parameter in parameters if not parameter.is_output]
    routes = [Route(schedule, {parameter.name: parameter.name for parameter in parameters})]
    name = op.snake if len(given) == len(parameters) else f"{op.snake}.out"
    taking = TorchOperator(f"{name}({signature(parameters)}) -> ()", routes, allocates=False)
    if not allocates(schedule):
        return [taking]
    kinds = ["Tensor[]" if op.is_foreach else "Tensor"] * (len(parameters) - len(given))
    results = kinds[0] if len(kinds) == 1 else f"({', '.join(kinds)})"
    return [TorchOperator(f"{op.snake}({signature(given)}) -> {results}", routes, allocates=True), taking]


def signature(parameters: Sequence[Parameter]) -> str:
    """Attributes and outputs go by keyword, so any of them may have a default."""
    positional, keywords = [], []
    inputs = [each for each in parameters if not each.is_output and not isinstance(each.source, Attr)]
    for index, parameter in enumerate(parameters):
        tensor_type = f"Tensor(a{index}!)" if parameter.is_written else "Tensor"
        text = f"{parameter.schema_type.replace('Tensor', tensor_type)} {parameter.name}"
        if isinstance(parameter.source, Attr):
            default = "None" if parameter.fallback else schema_literal(parameter.source.default)
            keywords.append(text if default is None else f"{text}={default}")
        elif parameter.is_output:
            keywords.append(text)
        else:
            may_go = all(each.schema_type == "Tensor?" for each in inputs[index:])
            positional.append(f"{text}=None" if may_go else text)
    return ", ".join([*positional, "*", *keywords] if keywords else positional)


def schema_lines(schema: str) -> list[str]:
    """As C++ strings."""
    return list(map(cpp.string, textwrap.wrap(schema, 96, drop_whitespace=False)))
