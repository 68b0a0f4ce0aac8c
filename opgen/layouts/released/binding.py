"""The PyTorch binding as release 0.1.0 wrote it, for a project that overrides one of its templates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Reduce, Rule, Same, Split
from opgen.layouts.calling.parameters import TORCH_DTYPES, Parameter, aclnn_parameters
from opgen.layouts.calling.schemas import device_source, schema_lines, signature
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule
from opgen.vector.plan import Plan


class _Output(NamedTuple):
    id: str
    shape: str
    options: str


class Binding(NamedTuple):
    device: str | None
    outputs: list[_Output]  # those that it allocates
    lists: list[str]
    returns: str
    result: str
    schemas: list[list[str]]  # each as C++ strings, a line at a time
    functions: list[tuple[str, str]]  # the name in PyTorch, and in C++


class _UnknownError(Exception):
    """The binding cannot tell an output's shape or dtype, so the caller allocates it."""


class _Extension(NamedTuple):
    op: Operator
    parameters: list[Parameter]
    binding: Binding


def released_pytorch_files(schedules: Sequence[Schedule], templates: Templates, shared: object) -> dict[Role, str]:
    files = {Role(path): templates.render(path, shared) for path in ("pytorch/custom_ops.py", "pytorch/torch_aclnn.h")}
    for schedule in schedules:
        parameters = aclnn_parameters(schedule)
        extension = _Extension(schedule.op, parameters, _write_binding(schedule.plan, parameters))
        files[Role("pytorch", schedule.op.name)] = templates.render("pytorch/binding.cpp", extension)
    return files


def _write_binding(plan: Plan, parameters: Sequence[Parameter]) -> Binding:
    """`name.out` writes into tensors of the caller's. Where the rules are simple, `name` allocates them itself."""
    op = plan.op
    given = [parameter for parameter in parameters if not parameter.is_output]
    name = op.snake if len(given) == len(parameters) else f"{op.snake}.out"
    schemas, functions = [f"{name}({signature(parameters)}) -> ()"], [(name, f"Launch{op.name}")]
    try:
        outputs = [_Allocation(plan, parameters).output(parameter) for parameter in parameters[len(given) :]]
    except _UnknownError:
        outputs = []
    ids = [output.id for output in outputs]
    kind, cpp_type = ("Tensor[]", "std::vector<at::Tensor>") if op.is_foreach else ("Tensor", "at::Tensor")
    if outputs:
        results = kind if len(ids) == 1 else f"({', '.join([kind] * len(ids))})"
        schemas.insert(0, f"{op.snake}({signature(given)}) -> {results}")
        functions.insert(0, (op.snake, f"Compute{op.name}"))
    return Binding(
        device=device_source(parameters),
        outputs=outputs,
        lists=[p.id for p in given if p.name in op.lists] if op.is_foreach else [],
        returns=cpp_type if len(ids) == 1 else f"std::tuple<{', '.join([cpp_type] * len(ids))}>",
        result=ids[0] if len(ids) == 1 else f"std::make_tuple({', '.join(ids)})",
        schemas=list(map(schema_lines, schemas)),
        functions=functions,
    )


class _Allocation:
    """For a formula on lists, it speaks of the tensors at the index `member`."""

    def __init__(self, plan: Plan, parameters: Sequence[Parameter]) -> None:
        self._op = plan.op
        self._rows = [plan.op.dtypes(row) for row in plan.variants]
        self._ids = {p.name: f"{p.id}[member]" if p.schema_type == "Tensor[]" else p.id for p in parameters}
        self._known = ("Tensor", "Tensor[]") if plan.op.is_foreach else ("Tensor",)
        self._inputs = [p.name for p in parameters if p.schema_type in self._known and not p.is_output]

    def output(self, parameter: Parameter) -> _Output:
        tensor = parameter.source
        if isinstance(tensor, Attr) or parameter.schema_type not in self._known or not (tensor.shape and self._inputs):
            raise _UnknownError
        return _Output(parameter.id, self._shape(tensor.shape), self._options(tensor.name))

    def _options(self, name: str) -> str:
        for source in self._inputs:
            if all(row[source] == row[name] for row in self._rows):
                return f"{self._ids[source]}.options()"
        dtype, *others = {row[name].name for row in self._rows}
        if others or dtype not in TORCH_DTYPES:
            raise _UnknownError
        return f"{self._ids[self._inputs[0]]}.options().dtype(at::{TORCH_DTYPES[dtype][0]})"

    def _shape(self, rule: Rule | str) -> str:
        match rule:
            case str(source) | Same(source) if source in self._inputs:
                return f"{self._ids[source]}.sizes()"
            case Broadcast(sources):
                text, *others = map(self._shape, sources)
                for other in others:
                    text = f"at::infer_size({text}, {other})"
                return text
            case Reduce(source, axes, keep):
                listed = "{" + ", ".join(map(str, axes or ())) + "}" if isinstance(axes, tuple | None) else None
                listed = listed or self._ids[axes.name if isinstance(axes, Attr) else str(axes)]
                kept = self._ids[keep.name] if isinstance(keep, Attr) else str(keep).lower()
                everything = str(axes is None or self._op.empty_axes_reduce_all).lower()
                return f"binding::Reduced({self._shape(source)}, {listed}, {kept}, {everything})"
            case Split(source, pieces, axis) if not isinstance(axis, str):
                along = self._ids[axis.name] if isinstance(axis, Attr) else axis[0]
                return f"binding::Piece({self._shape(source)}, {pieces}, {along})"
        raise _UnknownError
