"""Finds the task that an operator does, and joins the task's schema to the operator's parameters."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base.errors import problem, suggest
from opgen.base.signature import Attr
from opgen.hardware import snake_case
from opgen.ir.operator import Operator
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters
from opgen.layouts.calling.schemas import allocates, torch_obstacle
from opgen.layouts.torch_operator import Route, TorchOperator
from opgen.schedules.schedule import Schedule

_ARGUMENT = re.compile(r"([\w\[\]?]+) (\w+)(?:=(\[.*?]|[^,]+))?")


class Argument(NamedTuple):
    type: str
    name: str
    default: str  # empty if it has none


class Task(NamedTuple):
    name: str
    schema: str
    arguments: list[Argument]
    results: list[str]  # their types


class _MisfitError(Exception):
    """Says why an operator cannot do a task."""


@functools.cache
def all_tasks() -> dict[str, Task]:
    """tasks.txt has the schema of each, as the benchmark states it."""
    tasks = {}
    for schema in Path(__file__).with_name("tasks.txt").read_text(encoding="utf-8").splitlines():
        call, results = schema.split(" -> ")
        name, _, arguments = call.removesuffix(")").partition("(")
        kinds = [kind for kind, _, _ in _ARGUMENT.findall(results)]
        tasks[name] = Task(name, schema, [Argument(*found) for found in _ARGUMENT.findall(arguments)], kinds)
    return tasks


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _task_of(op: Operator) -> Task | None:
    """An operator's name often has a word that keeps it apart from the toolkit's own, which does not count."""
    if op.task and op.task.name not in all_tasks():
        raise problem(
            op.task.position, f"cann-bench has no task '{op.task.name}'", suggest(op.task.name, all_tasks(), "Tasks")
        )
    wanted = op.task.name if op.task else snake_case(op.name).removeprefix("bench_").removesuffix("_custom")
    return next((task for task in all_tasks().values() if _letters(task.name) == _letters(wanted)), None)


def _pair(parameters: Sequence[Parameter], arguments: Sequence[Argument]) -> dict[str, Argument]:
    """By name where that is the same, and the other tensors in their order."""
    by_letters = {_letters(argument.name): argument for argument in arguments}
    paired = {each.name: by_letters[_letters(each.name)] for each in parameters if _letters(each.name) in by_letters}
    tensors = [each.name for each in parameters if each.is_tensor and each.name not in paired]
    spare = [each for each in arguments if each.type.startswith("Tensor") and each not in paired.values()]
    return paired | dict(zip(tensors, spare, strict=False))


def _route(schedule: Schedule, task: Task) -> Route:
    op = schedule.op
    if torch_obstacle(schedule) or op.updates or not allocates(schedule):
        raise _MisfitError("it must return outputs whose shapes its spec tells, and update no input")
    results = ["Tensor[]" if tensor.is_list else "Tensor" for tensor in op.outputs]
    if results != task.results:
        raise _MisfitError(f"it returns {', '.join(results)}, and the task {', '.join(task.results)}")
    parameters = [parameter for parameter in aclnn_parameters(schedule) if not parameter.is_output]
    paired = _pair(parameters, task.arguments)
    for parameter in parameters:
        _require_fit(parameter, paired.get(parameter.name))
    others = [each for each in task.arguments if each not in paired.values()]
    return Route(schedule, {name: argument.name for name, argument in paired.items()}, _demanded(op, others))


def _require_fit(parameter: Parameter, argument: Argument | None) -> None:
    source, own = parameter.source, parameter.schema_type.removesuffix("?")
    has_default = source.default is not None if isinstance(source, Attr) else parameter.schema_type == "Tensor?"
    if argument is None:
        if not has_default:
            raise _MisfitError(f"the task has nothing for '{parameter.name}'")
    elif argument.type.removesuffix("?") not in (own, "int" if own == "float" else own):
        raise _MisfitError(f"'{parameter.name}' is {own}, and the task's '{argument.name}' is {argument.type}")
    elif argument.type.endswith("?") and not (has_default or parameter.is_tensor):
        raise _MisfitError(f"the task may leave out '{argument.name}', so '{parameter.name}' needs a default")


def _demanded(op: Operator, others: Sequence[Argument]) -> dict[str, object]:
    """The values that a call must give the task's arguments which the operator lacks."""
    values: dict[str, object] = {}
    for argument in others:
        if not (argument.default or argument.type == "int" or argument.type.endswith("?")):
            raise _MisfitError(f"it has nothing for the task's '{argument.name}'")
        values[argument.name] = ast.literal_eval(argument.default or ("0" if argument.type == "int" else "None"))
    for name, value in op.task.arguments if op.task else ():
        if not any((each.type, each.name) == ("int", name) for each in others):
            raise _MisfitError(f"'{name}' is no whole number of the task's that the operator lacks")
        values[name] = value
    return values


def _assign(schedules: Sequence[Schedule]) -> tuple[dict[str, list[Route]], dict[str, str]]:
    """The routes of each task, and for each other operator why it has none. A spec that names its task goes first."""
    routes: dict[str, list[Route]] = {}
    reasons: dict[str, str] = {}
    for schedule in sorted(schedules, key=lambda each: (each.op.task is None, each.op.snake not in all_tasks())):
        op, task = schedule.op, _task_of(schedule.op)
        if task is None:
            reasons[op.name] = "no task has its name. `task` in its spec names one"
            continue
        try:
            route = _route(schedule, task)
            for other in (each for each in routes.get(task.name, ()) if each.when == route.when):
                raise _MisfitError(f"{other.schedule.op.name} already does")
            routes.setdefault(task.name, []).append(route)
        except _MisfitError as error:
            if op.task or op.snake == task.name:  # the benchmark would find it by that name
                message = f"{op.name} cannot do the task {task.name}: {error}"
                raise problem(
                    op.task.position if op.task else op.position, message, f"The task is {task.schema}"
                ) from None
            reasons[op.name] = f"it cannot do {task.schema}: {error}"
    return routes, reasons


def task_operators(schedules: Sequence[Schedule]) -> list[TorchOperator]:
    """Several operators may share a task, each for other values of the arguments that they lack."""
    routes, _ = _assign(schedules)
    return [TorchOperator(all_tasks()[name].schema, each, allocates=True) for name, each in sorted(routes.items())]


def task_warnings(schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
    _, reasons = _assign(schedules)
    return (f"the benchmark will not call {name}, since {why}" for name, why in reasons.items() if name in changed)
