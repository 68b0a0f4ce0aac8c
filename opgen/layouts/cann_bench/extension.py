"""The C++ functions that have a task's signature, and call the operators that do it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.emit.names import free_identifier
from opgen.emit.templates import Templates
from opgen.ir.names import camel_case
from opgen.layouts.calling.binding import Registration, describe_binding
from opgen.layouts.calling.meta import returned_type
from opgen.layouts.calling.parameters import Parameter
from opgen.layouts.calling.schemas import schema_lines
from opgen.layouts.cann_bench.tasks import Argument, all_tasks, task_operators
from opgen.layouts.torch_operator import Route, TorchOperator
from opgen.schedules.schedule import Schedule

_TYPES = {
    "Tensor": "at::Tensor",
    "Tensor[]": "at::TensorList",
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": "std::string",
    "int[]": "std::vector<int64_t>",
    "float[]": "std::vector<double>",
}


class _Call(NamedTuple):
    op: str
    condition: str  # empty where it takes every call
    arguments: list[str]


class _Function(NamedTuple):
    name: str
    task: str
    returns: str
    declarations: list[str]
    calls: list[_Call]


def extension_text(schedules: Sequence[Schedule], templates: Templates, package: str) -> str:
    operators, bindings = task_operators(schedules), list(map(describe_binding, schedules))
    functions = list(map(_function, operators))
    registrations = [
        Registration(each.name, schema_lines(each.schema), f"{function.name}<false>", f"&{function.name}<true>")
        for each, function in zip(operators, functions, strict=True)
    ]
    routed = {route.schedule.op.name for each in operators for route in each.routes}
    registrations += [each for binding in bindings if binding.op.name not in routed for each in binding.registrations]
    variables = {"package": package, "bindings": bindings, "functions": functions, "registrations": registrations}
    return templates.render("layouts/cann_bench/extension.cpp", variables)


def _id(name: str) -> str:
    return free_identifier(name, ())


def _declaration(argument: Argument) -> str:
    kind = _TYPES[argument.type.removesuffix("?")]
    kind = f"c10::optional<{kind}>" if argument.type.endswith("?") else kind
    kind = {"std::vector<int64_t>": "at::IntArrayRef", "std::vector<double>": "at::ArrayRef<double>"}.get(kind, kind)
    return f"{f'const {kind}&' if argument.type in ('Tensor', 'Tensor?') else kind} {_id(argument.name)}"


def _function(operator: TorchOperator) -> _Function:
    task = all_tasks()[operator.name]
    calls = [_call(route, {argument.name: argument for argument in task.arguments}) for route in operator.routes]
    returns = returned_type(operator.routes[0].schedule.op)
    return _Function(f"{camel_case(task.name)}Task", task.name, returns, list(map(_declaration, task.arguments)), calls)


def _literal(value: Any) -> str:
    return cpp.double(value) if isinstance(value, float) else cpp.attr_value(type(value).__name__, value)


def _call(route: Route, arguments: dict[str, Argument]) -> _Call:
    tests = [
        f"!{_id(name)}.has_value()" if value is None else f"{_id(name)} == {_literal(value)}"
        for name, value in route.when.items()
    ]
    passed = []
    for parameter in describe_binding(route.schedule).given:
        argument = arguments.get(route.arguments.get(parameter.name, ""))
        if argument is None:
            passed.append(_default(parameter))
        elif argument.type.endswith("?") and parameter.is_tensor and not parameter.schema_type.endswith("?"):
            tests.append(f"{_id(argument.name)}.has_value()")
            passed.append(f"*{_id(argument.name)}")
        elif argument.type.endswith("?") and not parameter.schema_type.endswith("?"):
            passed.append(f"{_id(argument.name)}.value_or({_default(parameter)})")
        else:
            passed.append(_id(argument.name))
    return _Call(route.schedule.op.name, " && ".join(tests), passed)


def _default(parameter: Parameter) -> str:
    source = parameter.source
    if not isinstance(source, Attr) or parameter.fallback:
        return "c10::nullopt"
    return _TYPES.get(parameter.schema_type, "") * source.type.startswith("list") + cpp.attr_value(
        source.type, source.default
    )
