"""Renders an operator's sources from the released templates, and finds what an override of one leaves out.

Such an override is free text, so only what it writes can tell whether it knows a feature.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from opgen.base.errors import InputError, problem
from opgen.emit import cpp
from opgen.emit.host import has_plain_inference
from opgen.emit.templates import Templates
from opgen.ir.inference.dims import most_after_leading
from opgen.ir.operator import Operator
from opgen.layouts.released.variables import Released, released_variables
from opgen.schedules.broadcast.schedule import without_broadcasting
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import Sources, contexts_of, render_math


def render_released_sources(schedule: Schedule, templates: Templates) -> tuple[Schedule, Sources]:
    """Overrides that give all tensors one shape get the flat schedule, where the operator can do with that."""
    op, contexts = schedule.op, contexts_of(schedule)
    released = released_variables(schedule, contexts)
    sources = Sources(
        templates.render("op_host/op.cpp", released.host),
        templates.render(released.kernel_template, released.kernel),
        templates.render("op_kernel/op_tiling.h", released.tiling_data),
        render_math(contexts.kernel, templates, "op_kernel/op_math.h"),
        released.host["helper_headers"],
        released.kernel_headers,
    )
    if templates.overridden:
        if contexts.host.attributes.row:
            sources = sources._replace(host=_with_dtype_row(sources.host))
        _require_current_kernel(op, released, sources)
        _require_leading_dims(op, templates)
        if flat := _fall_back(schedule, released, sources):
            return render_released_sources(flat, templates)
        _require_current_host(op, released.host, sources.host)
    return schedule, sources


def _with_dtype_row(host: str) -> str:
    """The released ReadAttributes lacks the dtypes, which an attribute needs where it is compared with a tensor."""
    host = re.sub(
        r"(ReadAttributes\(const gert::RuntimeAttrs\* attrs,)(?!\s*const DtypeRow)", r"\1 const DtypeRow& row,", host
    )
    return cpp.wrap(re.sub(r"(ReadAttributes\(context->GetAttrs\(\),)(?!\s*\*row)", r"\1 *row,", host))


def _require_current_kernel(op: Operator, released: Released, sources: Sources) -> None:
    needs = {
        f"using {alias.id} ": "the types that stand in for DTYPE macros" for alias in released.kernel["type_aliases"]
    }
    needs |= {"GetUserWorkspace": "the workspace"} if op.workspace is not None else {}
    needs |= {">(i)": "lists of outputs"} if op.counted_outputs[0] and not op.is_foreach else {}
    needs |= {f"{op.entry}(": "the entry's own name"} if op.entry != op.snake else {}
    for word in (word for word in needs if word not in sources.kernel):
        raise outdated(op, released.kernel_template, needs[word])
    if op.is_foreach and "lengths" not in sources.tiling_data:
        raise outdated(op, "op_kernel/op_tiling.h", "the lengths of a list's members")


def _require_leading_dims(op: Operator, templates: Templates) -> None:
    needs = {"shape_check.h": "EndsIn(", "shape_dims.h": "CheckDims("} if most_after_leading(op) is not None else {}
    for header, word in needs.items():
        if word not in templates.render(f"op_host/{header}"):
            raise outdated(op, f"op_host/{header}", "shapes with `...`")


def _fall_back(schedule: Schedule, released: Released, sources: Sources) -> Schedule | None:
    op, along_axes = schedule.op, schedule.plan.stage.along_axes
    for template, text, box_word in (
        ("op_host/parts/tiling", sources.host, "Merge()"),
        (released.kernel_template, sources.kernel, "walk_"),
        ("op_kernel/op_tiling.h", sources.tiling_data, "Boxes"),
    ):
        if released.host["schedule"] and box_word not in text:
            if along_axes:
                raise outdated(op, template, f"a schedule for a formula that {along_axes}")
            return without_broadcasting(schedule.plan, f"the project's own {template}.j2 does not use `schedule`")
        if not all(tensor.length in text for tensor in released.host["own_lengths"]):
            if not has_plain_inference(op):
                raise outdated(op, template, "tensors of different lengths")
            return Flat(schedule.plan)
    return None


def _require_current_host(op: Operator, host: Mapping[str, Any], text: str) -> None:
    """An override that predates a feature would leave it out in silence. `text` is the rendered host file."""
    if not host["written"].shape_steps and not has_plain_inference(op):
        raise outdated(op, "op_host/parts/infer", "the rules for shapes and dtypes")
    if host["has_unsized"] and "ubBytesPerElement == 0" not in text:
        raise outdated(op, "op_host/parts/tiling", "a refusal of dtypes that have no C++ type")
    for word, part in (("const DtypeRow& row, ", "attributes"), ("GetAttrs(), *row", "tiling")):
        if host["attributes"].row and word not in text:
            raise outdated(op, f"op_host/parts/{part}", "the dtypes as an argument of ReadAttributes")
    if op.support and text.count("WhyUnsupported(") == 2:  # its definition and the callback's call, but not tiling's
        raise outdated(op, "op_host/parts/tiling", "the support check")
    for wanted, word, template in (
        (op.support, "CheckSupported(", "op_host/op.cpp"),
        (op.support, "SetCheckSupport", "op_host/parts/opdef"),
        (op.selection, "OpSelectFormat(const", "op_host/op.cpp"),
        (op.selection, "SetOpSelectFormat", "op_host/parts/opdef"),
        (op.workspace is not None, "int64_t WorkspaceBytes(", "op_host/op.cpp"),
        (op.workspace is not None, "= WorkspaceBytes(", "op_host/parts/tiling"),
        (op.counts_outputs, "FirstOutput(", "op_host/parts/tiling"),
        (op.counts_outputs, "InferMember(" if op.is_foreach else "SetShapes(", "op_host/parts/infer"),
        (op.is_foreach, "MeasureMember)", "op_host/parts/tiling"),
        (any(tensor.optional for tensor in op.inputs), "GetOptionalInputShape(", "op_host/parts/tiling"),
        *(
            (True, call.partition('"')[0], "op_host/parts/opdef")
            for config in (host["configs"] if op.configs or op.entry != op.snake else ())
            for call in config.calls
        ),
    ):
        if wanted and word not in text:
            raise outdated(op, template, word.strip("= ").partition("(")[0])
    calls = [call.partition("(")[0] for tensor in host["declarations"] for call in tensor.calls]
    kinds = [f"ParamType({tensor.kind})" for tensor in op.tensors if tensor.optional]
    kinds += ["DYNAMIC" for tensor in op.tensors if tensor.is_list]
    if any(row.unknown_formats for row in op.rows) and not host["written"].unknown_formats:
        raise outdated(op, "op_host/parts/opdef", "formats for unknown shapes")
    for word in [*calls, *kinds]:
        if word not in text and word != "AutoContiguous":
            raise outdated(op, "op_host/parts/opdef", word)


def outdated(op: Operator, template: str, feature: str) -> InputError:
    message = f"the project's own templates do not write {feature}, which {op.name} needs"
    return problem(op.position, message, f"Take `opgen template {template}.j2` afresh, and repeat your changes in it")
