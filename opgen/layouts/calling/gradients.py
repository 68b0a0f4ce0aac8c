"""Joins an operator to the one that its spec names as the gradient, by the names of their tensors."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.base.errors import InputError, problem
from opgen.base.signature import Attr
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters
from opgen.layouts.calling.schemas import allocates
from opgen.schedules.schedule import Schedule

_TAKEN = frozenset({"ctx", "ops", "inputs", "output", "keyword_only_inputs", "torch", "wanted", *keyword.kwlist})


class Gradient(NamedTuple):
    """All but `op` and `backward` is Python."""

    op: Operator
    backward: Operator
    inputs: list[str]
    outputs: list[str]
    has_attrs: bool
    saved: list[str]
    constants: list[str]  # the constant inputs that it keeps
    plain_outputs: list[str]  # those that have no gradient
    incoming: list[str]  # the gradient of each output
    arguments: list[str]
    results: list[str]
    returned: list[tuple[str, str]]  # each input's name, with its gradient or None


def _spellings(name: str) -> list[str]:
    return [f"d{name}", f"d_{name}", f"grad_{name}", f"{name}_grad"]


def _variable(name: str) -> str:
    return f"{name}_" if name in _TAKEN else name


def _pairs(schedules: Sequence[Schedule]) -> Iterator[tuple[Schedule, Schedule | None]]:
    by_name = {schedule.op.name: schedule for schedule in schedules}
    return ((each, by_name.get(each.op.gradient.name)) for each in schedules if each.op.gradient)


def gradient_warnings(schedules: Sequence[Schedule]) -> Iterator[str]:
    """`schedules` are those of the operators that PyTorch can call."""
    for schedule, backward in _pairs(schedules):
        if backward is None and (link := schedule.op.gradient):
            yield f"{schedule.op.name} has no gradient until the project has {link.name}, with a PyTorch binding"


def gradients_text(schedules: Sequence[Schedule], templates: Templates) -> str:
    """A Python module whose `register(ops)` tells autograd of them. Empty if there are none."""
    gradients = [_Joint(schedule, backward).gradient() for schedule, backward in _pairs(schedules) if backward]
    return templates.render("layouts/calling/gradients.py", {"gradients": gradients}) if gradients else ""


class _Joint:
    def __init__(self, forward: Schedule, backward: Schedule) -> None:
        self._op, self._backward = forward.op, backward.op
        for schedule in (forward, backward):
            op = schedule.op
            if op.updates or any(tensor.is_list for tensor in op.tensors) or not allocates(schedule):
                raise self._misfit(f"{op.name} has lists, works in place, or has an output of unknown shape")
        self._own = {parameter.name: parameter for parameter in aclnn_parameters(forward)}
        self._other = aclnn_parameters(backward)
        self._inputs = [tensor.name for tensor in self._op.inputs]
        self._outputs = [tensor.name for tensor in self._op.outputs]
        self._saved: list[str] = []
        self._constants: list[str] = []
        self._incoming: dict[str, str] = {}  # by output

    def _misfit(self, cause: str, hint: str = "") -> InputError:
        assert self._op.gradient is not None
        message = f"{self._backward.name} cannot be the gradient of {self._op.name}: {cause}"
        return problem(self._op.gradient.position, message, hint)

    def gradient(self) -> Gradient:
        arguments = [text for each in self._other if not each.is_output and (text := self._argument(each))]
        if not self._incoming:
            raise self._misfit("it takes the gradient of no output", f"Call that input d{self._outputs[0]}")
        results = {self._input_of(each.name): _variable(each.name) for each in self._other if each.is_output}
        return Gradient(
            op=self._op,
            backward=self._backward,
            inputs=list(map(_variable, self._inputs)),
            outputs=list(map(_variable, self._outputs)),
            has_attrs=bool(self._op.attrs),
            saved=self._saved,
            constants=self._constants,
            plain_outputs=[_variable(name) for name in self._outputs if name not in self._incoming],
            incoming=[self._incoming.get(name, f"_{name}") for name in self._outputs],
            arguments=arguments,
            results=[_variable(each.name) for each in self._other if each.is_output],
            returned=[(name, results.get(name, "None")) for name in self._inputs],
        )

    def _argument(self, parameter: Parameter) -> str:
        """Empty for an attribute that keeps its default."""
        name, variable, own = parameter.name, _variable(parameter.name), self._own.get(parameter.name)
        if isinstance(parameter.source, Attr):
            if own and isinstance(own.source, Attr):
                value = f'ctx.attrs["{name}"]'
                return f'**{{"{name}": {value}}}' if keyword.iskeyword(name) else f"{name}={value}"
            if parameter.source.default is None:
                raise self._misfit(f"it needs the attribute '{name}', which {self._op.name} lacks")
            return ""
        if own and not isinstance(own.source, Attr) and own.is_tensor == parameter.is_tensor:
            (self._saved if own.is_tensor else self._constants).append(variable)
            return variable if own.is_tensor else f'ctx.constants["{variable}"]'
        for output in self._outputs:
            if name in _spellings(output) or (
                name in ("grad", "grad_out", "grad_output") and output == self._outputs[0]
            ):
                return self._incoming.setdefault(output, variable)
        if parameter.schema_type == "Tensor?":
            return "None"
        hint = f"Name it as a tensor of {self._op.name}, or d{self._outputs[0]} for the gradient of {self._outputs[0]}"
        raise self._misfit(f"nothing gives its input '{name}'", hint)

    def _input_of(self, result: str) -> str:
        for name in self._inputs:
            if result in _spellings(name) or (result == "grad_input" and name == self._inputs[0]):
                return name
        hint = f"Call it d{self._inputs[0]} or grad_{self._inputs[0]} for the gradient of {self._inputs[0]}"
        raise self._misfit(f"its output '{result}' is the gradient of no input", hint)
