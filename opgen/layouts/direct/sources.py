"""An operator's host and kernel for a direct launch, and the harness that the model calls them by."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from opgen.base.errors import problem
from opgen.base.signature import Attr, named_dtype
from opgen.emit import cpp, tiling
from opgen.emit.names import free_identifier
from opgen.emit.templates import Templates
from opgen.ir.operator import Tensor
from opgen.ir.shapes.rules import kernel_decides
from opgen.layouts.calling.cpp_case import ATTR_TYPES
from opgen.layouts.direct.chips import launches_directly
from opgen.layouts.layout import HOST, KERNEL, MATH, TILING_DATA, Role
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import SourceWriter

_TEMPLATES = "layouts/direct/"
_FOR_INFERENCE = ("op_log.h", "op_foreach.h", "op_outputs.h", "op_lists.h")  # as are those on ranges


class Parameter(NamedTuple):
    """Of `Plan<Op>`."""

    type: str
    id: str
    from_context: str  # the argument, in the harness


class Instance(NamedTuple):
    """The kernel for one entry of DTYPE_ROWS."""

    row: int
    dtypes: str
    arguments: str  # of the template


class DirectSources:
    def __init__(self, schedule: Schedule, templates: Templates) -> None:
        self._schedule, self._op, self._templates = schedule, schedule.op, templates
        self._require_fit()
        names = schedule.names()
        self._ids = {t.name: names.tensors[t.declared] for t in self._op.tensors} | names.attrs
        self._plan = free_identifier("plan", self._ids.values())
        self._writer = SourceWriter(schedule, templates, macros=False)
        self._host = self._writer.contexts.host
        self._adapters = ["op_direct.h", *["op_direct_shapes.h"] * self._op.is_strided]
        self.host_headers = [*self._host.headers, *self._adapters, "op_harness.h"]
        self.kernel_headers = self._writer.kernel_headers

    def _require_fit(self) -> None:
        op, plan = self._op, self._schedule.plan
        reasons = ["`select` is for graphs"] if op.selection else []
        for tensor in op.tensors:
            kinds = {op.dtypes(row)[tensor.name].kind for row in plan.variants}
            if kernel_decides(tensor.shape):
                reasons.append(
                    f"its kernel decides the shape of '{tensor.name}', which only the toolkit's runtime reads back"
                )
            elif tensor.constant and (tensor.name in plan.moved or kinds != {"int"} or tensor.is_list):
                reasons.append(
                    f"the host takes '{tensor.name}' as a list of integers, and the operator needs it otherwise"
                )
        for reason in reasons:
            raise problem(op.position, f"{op.name} cannot be launched directly: {reason}", "Use another layout")

    def files(self) -> dict[Role, str]:
        own = self._host_files() | self._kernel_files()
        own |= {TILING_DATA: self._writer.tiling_data(), MATH: self._writer.math()}
        return {Role(role, self._op.name): text for role, text in own.items() if text}

    def _host_files(self) -> dict[str, str]:
        host, write = self._host, self._writer.host
        headers = (*host.headers, *self._adapters)
        operands = host.formula_shapes.operands if host.formula_shapes else []
        plan = {
            "plan": self._plan,
            "parameters": list(self._parameters()),
            "ids": self._ids,
            "own_headers": sorted(name for name in headers if name not in _FOR_INFERENCE and "range" not in name),
            "tiling_arguments": list(map(self._tiling_argument, host.tiling_parameters)),
            "operands": [self._operand(each.name, each.type) for each in operands],
            "row_tests": list(self._row_tests()),
            "dtype_checks": list(self._dtype_checks()),
        }
        return {
            HOST: write(f"{_TEMPLATES}op_host/plan.cpp", **plan),
            "host.header": write(f"{_TEMPLATES}op_host/plan.h", **plan),
            "host.harness": write(f"{_TEMPLATES}harness/def.cpp", tiling_function="TileByPlan", **plan),
        }

    def _kernel_files(self) -> dict[str, str]:
        op, ids, render = self._op, self._ids, self._templates.render
        key = free_identifier("tiling_key", ids.values())
        entry = {
            "key": key,
            "key_test": f"{key} == {{}}",
            "has_keys": "TILING_KEY_IS(" in self._writer.kernel(),
            "has_workspace": "workspace" in self._writer.contexts.kernel.entry_parameters,
        }
        launch = entry | {
            "op": op,
            "plan": self._plan,
            "stream": free_identifier("stream", ids.values()),
            "syncs": self._host.schedule.syncs,
            "addresses": [ids[tensor.name] for tensor in op.tensors if not (tensor.in_place or tensor.constant)],
            "arguments": [ids[name] for name in self._schedule.plan.moved],
            "instances": list(self._instances()),
        }
        with_macros = SourceWriter(self._schedule, self._templates).contexts.kernel
        return {
            KERNEL: self._writer.kernel(f"{_TEMPLATES}op_kernel/kernel.h", **entry),
            "kernel.launch": render(f"{_TEMPLATES}op_kernel/launch.asc", launch),
            "kernel.launch_header": render(f"{_TEMPLATES}op_kernel/launch.h", launch),
            "kernel.harness": render(f"{_TEMPLATES}harness/entry.cpp", vars(with_macros) | entry),
        }

    def _parameters(self) -> Iterator[Parameter]:
        """Inputs, attributes, then the outputs that are not in place."""
        op = self._op

        def tensors(side: str, declared: tuple[Tensor, ...]) -> Iterator[Parameter]:
            for position, tensor in enumerate(declared):
                kind = "List" if tensor.is_list else ""
                reader = "ConstantOf" if tensor.constant else f"{side}{kind}Of"
                if not tensor.in_place:
                    yield Parameter(f"const Tensor{kind}Arg&", self._ids[tensor.name], f"{reader}(context, {position})")

        yield from tensors("Input", op.inputs)
        for position, attr in enumerate(op.attrs):
            kind = ATTR_TYPES[attr.type]
            by_value = attr.type in ("int", "float", "bool")
            yield Parameter(
                kind if by_value else f"const {kind}&", self._ids[attr.name], f"AttrOf<{kind}>(context, {position})"
            )
        yield from tensors("Output", op.outputs)

    def _tiling_argument(self, parameter: tiling.Parameter) -> str:
        source = parameter.source
        if isinstance(source, Tensor):
            return f"{self._ids[source.name]}.dims"
        if isinstance(source, str):
            return f"IntsOf({self._ids[source]}.values)"
        if isinstance(source, Attr):
            name = self._ids[source.name]
            return (
                f"IntsOf({name})" if "Ints" in parameter.type else f"{name}.c_str()" if source.type == "str" else name
            )
        return f"{self._plan}.tiling" if parameter.id == "tiling" else parameter.from_context

    def _operand(self, name: str, kind: str) -> str:
        own, is_tensor = self._ids[name], name in self._op.tensor_names
        if kind == "Shape":
            return f'InputShape("{name}", {own})'
        if kind == "Sizes":
            return f"SizesFrom({own}{'.values' * is_tensor})"
        return f"{own}.IsGiven()" if is_tensor else own

    def _row_tests(self) -> Iterator[str]:
        for tensor, column in zip(self._op.tensors, self._host.tensors, strict=True):
            own = self._ids[tensor.name]
            test = f"{own}.ServesAs(row.{column.id})" if tensor.constant else f"row.{column.id} == {own}.dtype"
            yield f"(!{own}.IsGiven() || {test})" if tensor.optional else test

    def _dtype_checks(self) -> Iterator[str]:
        """Each holds if an output has the dtype that its attribute names."""
        for tensor in self._op.outputs:
            if attr := tensor.dtype_attr:
                named = ((cpp.attr_value(attr.type, choice), named_dtype(choice)) for choice in attr.choices)
                own = self._ids[tensor.name]
                tests = [
                    f"({self._ids[attr.name]} == {value} && {own}.dtype == ge::{d.enum})" for value, d in named if d
                ]
                yield " || ".join([f"!{own}.IsGiven()"] * tensor.optional + tests)

    def _instances(self) -> Iterator[Instance]:
        plan, parameters = self._schedule.plan, self._writer.contexts.kernel.type_parameters
        rows = {row.dtypes for family, rows in plan.rows.items() if launches_directly(family) for row in rows}
        by_enums = {tuple(f"ge::{dtype.enum}" for dtype in dtypes): dtypes for dtypes in rows}
        for index, cells in enumerate(self._host.dtype_rows):
            if dtypes := by_enums.get(tuple(map(str, cells[: len(self._op.tensors)]))):
                chosen = [dtypes[parameter.column] for parameter in parameters]
                arguments = f"<{', '.join(dtype.cpp for dtype in chosen)}>" if chosen else ""
                yield Instance(index, ", ".join(dtype.name for dtype in chosen), arguments)
