"""The variables that the released templates of an operator's sources are given, made from today's contexts."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from jinja2.utils import Namespace

from opgen.base.signature import Attr
from opgen.emit.arguments import flag_expression, ints_expression
from opgen.emit.attributes import attribute_code
from opgen.emit.host import shared_headers
from opgen.emit.inference import full_inference
from opgen.emit.names import Names
from opgen.emit.tiling import TilingValues
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Ints, Same
from opgen.layouts.released import constants
from opgen.schedules import limits
from opgen.schedules.general.code import BoxCode, line_up
from opgen.schedules.limits import MAX_LIST_LENGTH
from opgen.schedules.lists.code import ListCode
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.code import Length, SkeletonCode
from opgen.schedules.sources import Contexts

Variables = dict[str, Any]

_KERNELS = {"general": "op_kernel/boxed.cpp", "lists": "op_kernel/foreach.cpp"}
_LATER_HEADERS = ("box_integers.h", "box_indexes.h", "scalar_long.h")  # the released ones hold what these do


class Released(NamedTuple):
    host: Variables
    kernel: Variables
    tiling_data: Variables
    kernel_template: str
    kernel_headers: Sequence[str]


class _FromContext(TilingValues):
    """The released tiling function reads the toolkit's context itself."""

    def dims(self, tensor: str) -> str:
        return f"{self.names.tensors[tensor]}->GetStorageShape()"

    def field(self, struct: str, tensor: str) -> str:
        return f"{struct}->{self.names.tensors[tensor]}"

    def flag(self, attr: Attr) -> str:
        return flag_expression(self.op, attr)

    def ints(self, ints: Ints) -> str:
        return ints_expression(self.op, ints)


def released_variables(schedule: Schedule, contexts: Contexts) -> Released:
    (host, kernel, tiling_data, _), plan, names = contexts, schedule.plan, schedule.names()
    code, stage = kernel.schedule, plan.stage
    boxes, foreach, lengths, own_headers = None, None, {}, []
    reduction = {
        "reduces": stage.reduces,
        "indexes": stage.indexes,
        "integers": kernel.folds_integers,
        "uses_results": kernel.uses_results,
        "result_bytes": host.result_bytes,
    }
    if isinstance(code, BoxCode):
        own_headers = ["box_reduce.h" if stage.reduces else "box_cut.h"]
        boxes = SimpleNamespace(
            **reduction,
            lines=list(line_up(plan, _FromContext(plan.op, names))),
            tensors=code.tensors,
            inputs=kernel.inputs,
            outputs=kernel.outputs if code.boxes_outputs else [],
            passes=stage.passes,
            totals=code.totals,
            flat_on_310p=kernel.padded_copies != "always",
            boxed=bool(stage.along_axes),
        )
    elif isinstance(code, ListCode):
        own_headers = ["foreach_cut.h"] if stage.reduces else []
        foreach = SimpleNamespace(**vars(code), **reduction, align_length=limits.ALIGN_LENGTH)
    elif isinstance(code, SkeletonCode):
        lengths = {key: _with_storage_shape(tensor) for key, tensor in code.lengths.items()}
    kind = {"schedule": boxes, "foreach": foreach}
    attributes = attribute_code(plan, names, "*{}Attr")
    headers = [name.removeprefix("lib/") for name in kernel.headers]
    checks, shapes, ranges, inference_headers = full_inference(plan.op, names)
    host_variables = {
        "input_checks": [step.code for step in checks.steps],
        "shape_inputs": [tensor for tensor in host.inputs if tensor.name in checks.inputs | shapes.inputs],
        "range_inputs": [tensor for tensor in host.inputs if tensor.name in ranges.inputs],
        "shape_steps": shapes.steps,
        "range_steps": ranges.steps,
        "helper_headers": list(dict.fromkeys([*shared_headers(plan.op, attributes, inference_headers), *own_headers])),
        "attributes": attributes,
        "written": Namespace(shape_steps=False, unknown_formats=False),
        "output_shapes": _output_shapes(plan.op, names),
        "own_lengths": list(lengths.values()),
        "align_length": limits.ALIGN_LENGTH,
        "min_core_length": limits.MIN_CORE_LENGTH,
        "reserved_ub_bytes": limits.RESERVED_UB_BYTES,
    }
    kernel_variables = {
        "headers": sorted(name for name in headers if name not in _LATER_HEADERS),
        "may_be_bool": bool(kernel.bool_parameters),
        "entry_parameters": kernel.entry_parameters[: len(plan.op.tensors)],
        "own_lengths": lengths,
        "reported_shapes": code.reported_shapes,
    }
    return Released(
        vars(host) | kind | host_variables,
        vars(kernel) | kind | kernel_variables,
        tiling_data._asdict() | kind,
        _KERNELS.get(schedule.name, "op_kernel/op.cpp"),
        [name for name in (*code.kernel_headers, *code.tiling_headers) if name not in _LATER_HEADERS],
    )


def header_variables(schedules: Sequence[Schedule]) -> Variables:
    """A released shared header holds only what some operator of the project uses."""
    boxed = [schedule.plan for schedule in schedules if schedule.name in ("broadcast", "general")]
    listed = [schedule.plan for schedule in schedules if schedule.name == "lists"]
    reducing = [plan for plan in boxed + listed if plan.reduces]
    return {
        "cut": constants.CUT,
        "reduce": constants.REDUCE,
        "lists": constants.LISTS,
        "max_list_length": MAX_LIST_LENGTH,
        "reduces_lists": any(plan.reduces for plan in listed),
        "broadcasts": not all(plan.reduces for plan in boxed),
        "splits": any(plan.stage.splits for plan in boxed),
        "integers": any(plan.folds_integers for plan in reducing),
        "products": any(plan.folds_products for plan in reducing),
        "indexes": any(plan.stage.indexes for plan in reducing),
        "longs": any(
            plan.op.dtypes(row)[name].size == 8
            for plan in boxed + listed
            for row in plan.variants
            for name in plan.moved
        ),
        "chip_310b": any("Brcb" not in family.apis for plan in reducing for family in plan.op.families),
    }


def _with_storage_shape(tensor: Length) -> SimpleNamespace:
    shape = f"OrEmpty({tensor.id})" if tensor.optional else f"{tensor.id}->GetStorageShape()"
    return SimpleNamespace(**tensor._asdict(), storage_shape=shape)


def _output_shapes(op: Operator, names: Names) -> list[dict[str, str]]:
    """For templates that know only `same` and `broadcast`."""
    shapes = []
    first: dict[object, str] = {}
    for tensor in op.outputs:
        rule = tensor.shape
        entry = {"id": names.tensors[tensor.name], "source": first.get(rule, ""), "broadcast": ""}
        if isinstance(rule, Same):
            entry["source"] = names.tensors[rule.source]
        elif isinstance(rule, Broadcast) and rule not in first:
            operands = ", ".join(
                f'{{"{name}", *{names.tensors[name]}}}' for name in rule.sources if isinstance(name, str)
            )
            entry["broadcast"] = f"{{{operands}}}, UnknownDims::{'RESOLVE' if op.resolve_unknown_dims else 'KEEP'}"
            first[rule] = entry["id"]
        shapes.append(entry)
    return shapes
