"""What a team's own templates must cover for an operator to come out right."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opgen.base.errors import InputError, problem
from opgen.emit.host import has_plain_inference, host_context
from opgen.emit.kernel import kernel_context, kernel_template
from opgen.emit.names import Names
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.schedules.broadcast.schedule import without_broadcasting
from opgen.schedules.skeleton.code import own_lengths
from opgen.vector.plan import Plan


def fit_to_templates(plan: Plan, templates: Templates) -> Plan:
    """Overrides that give all tensors one shape keep their kernel, as long as the operator can have such a one."""
    if not templates.overridden:
        return plan
    _require_current_kernel(plan, templates)
    if plan.schedule:
        return _fit_schedule(plan, plan.schedule.needs_boxes, templates)
    if plan.foreach:
        context = {**host_context(plan, Names(plan)), "fields": []}
        if "lengths" not in templates.render("op_kernel/op_tiling.h", context):
            raise _outdated(plan.op, "op_kernel/op_tiling.h", "the lengths of a list's members")
    if not plan.own_lengths:
        return plan
    for template, make in (("op_host/op.cpp", host_context), ("op_kernel/op.cpp", kernel_context)):
        names = Names(plan)
        text = templates.render(template, make(plan, names))
        if not all(tensor.length in text for tensor in own_lengths(plan, names).values()):
            if has_plain_inference(plan.op):
                return replace(plan, own_lengths=False)
            culprit = "op_host/parts/tiling" if make is host_context else template
            raise _outdated(plan.op, culprit, "tensors of different lengths")
    return plan


def _require_current_kernel(plan: Plan, templates: Templates) -> None:
    context = kernel_context(plan, Names(plan))
    needs = {f"using {alias.id} ": "the types that stand in for DTYPE macros" for alias in context["type_aliases"]}
    needs |= {"GetUserWorkspace": "the workspace"} if context["workspace_field"] else {}
    needs |= {">(i)": "lists of outputs"} if plan.op.counted_outputs[0] and not plan.foreach else {}
    needs |= {f"{plan.op.entry}(": "the entry's own name"} if plan.op.entry != plan.op.snake else {}
    text = templates.render(kernel_template(plan), context) if needs else ""
    for word in (word for word in needs if word not in text):
        raise _outdated(plan.op, kernel_template(plan), needs[word])


def _fit_schedule(plan: Plan, needs_boxes: str, templates: Templates) -> Plan:
    names = Names(plan)
    host = host_context(plan, names)
    for template, context, word in (
        ("op_host/op.cpp", host, "Merge()"),
        (kernel_template(plan), kernel_context(plan, names), "walk_"),
        ("op_kernel/op_tiling.h", {**host, "fields": []}, "Boxes"),
    ):
        if word not in templates.render(template, context):
            culprit = "op_host/parts/tiling" if context is host else template
            if needs_boxes:
                raise _outdated(plan.op, culprit, f"a schedule for a formula that {needs_boxes}")
            return without_broadcasting(plan, f"the project's own {culprit}.j2 does not use `schedule`").plan
    return plan


def require_current_parts(op: Operator, host: Mapping[str, Any], text: str) -> None:
    """An override that predates a feature would leave it out in silence. `text` is the rendered host file."""
    if not host["written"].shape_steps and not has_plain_inference(op):
        raise _outdated(op, "op_host/parts/infer", "the rules for shapes and dtypes")
    if host["has_unsized"] and "ubBytesPerElement == 0" not in text:
        raise _outdated(op, "op_host/parts/tiling", "a refusal of dtypes that have no C++ type")
    for word, part in (("const DtypeRow& row, ", "attributes"), ("GetAttrs(), *row", "tiling")):
        if host["attributes"].row and word not in text:
            raise _outdated(op, f"op_host/parts/{part}", "the dtypes as an argument of ReadAttributes")
    if op.support and text.count("WhyUnsupported(") == 2:  # its definition and the callback's call, but not tiling's
        raise _outdated(op, "op_host/parts/tiling", "the support check")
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
            for config in host["configs"]
            for call in config["calls"] * bool(op.configs or op.entry != op.snake)
        ),
    ):
        if wanted and word not in text:
            raise _outdated(op, template, word.strip("= ").partition("(")[0])
    calls = [call.partition("(")[0] for tensor in host["declarations"] for call in tensor["calls"]]
    kinds = [f"ParamType({tensor.kind})" for tensor in op.tensors if tensor.optional]
    kinds += ["DYNAMIC" for tensor in op.tensors if tensor.is_list]
    if any(row.unknown_formats for row in op.rows) and not host["written"].unknown_formats:
        raise _outdated(op, "op_host/parts/opdef", "formats for unknown shapes")
    for word in [*calls, *kinds]:
        if word not in text and word != "AutoContiguous":
            raise _outdated(op, "op_host/parts/opdef", word)


def require_current_callers(op: Operator, files: Mapping[str, str]) -> None:
    """An override that predates formulas on lists would take a whole list for one tensor."""
    if not op.is_foreach:
        return
    cases, binding = files.get(f"examples/{op.snake}_cases.py"), files.get(f"pytorch/{op.snake}_torch.cpp", "")
    if cases is not None and "for_each_member(" not in cases:
        raise _outdated(op, "examples/cases.py", "a reference for each member of a list")
    if "[member]" in binding and "size_t member" not in binding:
        raise _outdated(op, "pytorch/binding.cpp", "a loop over the members of a list")


def _outdated(op: Operator, template: str, feature: str) -> InputError:
    message = f"the project's own templates do not write {feature}, which {op.name} needs"
    return problem(op.position, message, f"Take `opgen template {template}.j2` afresh, and repeat your changes in it")
