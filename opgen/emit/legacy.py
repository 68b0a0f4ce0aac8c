"""A legacy graph prototype: REG_OP, and an inference function that applies the host's rules to a ge::Operator."""

from __future__ import annotations

from typing import Any

from opgen.base.signature import Attr, named_dtype
from opgen.emit import cpp
from opgen.emit.dispatch import attr_fallback
from opgen.emit.dtypes import dtype_function, output_dtypes, row_conditions
from opgen.emit.inference import CheckWriter, RangeWriter, ShapeWriter, Step, Writer, shape_headers
from opgen.emit.names import Names
from opgen.emit.opdef import attr_method
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Flag, Ints
from opgen.vector.plan import Plan

LEGACY_HEADERS = ("op_legacy.h",)  # of op_host, beside those that the host file includes


def _input(op: Operator, tensor: Tensor) -> str:
    """Its description; for a list, that of the first member."""
    name = tensor.name
    if tensor.optional:
        return f'OptionalInput(op, "{name}")'
    if tensor.is_list:
        return (
            f"op.get_dynamic_input_desc_{name}(0)" if op.legacy == "typed" else f'op.GetDynamicInputDesc("{name}", 0)'
        )
    return f"op.get_input_desc_{name}()" if op.legacy == "typed" else f'op.GetInputDescByName("{name}")'


def _attr(op: Operator, attr: Attr) -> str:
    return f"op.get_attr_{attr.name}()" if op.legacy == "typed" else f'AttrOr(op, "{attr.name}", {attr_fallback(attr)})'


def _update(op: Operator, tensor: Tensor, change: str, value: str) -> list[Step]:
    name = tensor.declared
    if op.legacy == "typed":
        kind, index = ("dynamic_", "i") if tensor.is_list else ("", "")
        read, write = f"get_{kind}output_desc_{name}({index})", f"update_{kind}output_desc_{name}({index and 'i, '}"
    elif tensor.is_list:
        read, write = f'GetDynamicOutputDesc("{name}", i)', f'UpdateDynamicOutputDesc("{name}", i, '
    else:
        read, write = f'GetOutputDescByName("{name}")', f'UpdateOutputDesc("{name}", '
    call = f"op.{write}{change}(op.{read}, {value}))"
    if not tensor.is_list:
        return [Step(call, True)]
    return [Step(f'for (int32_t i = 0; i < op.GetDynamicOutputNum("{name}"); ++i) {{'), Step(f"    {call};"), Step("}")]


class _FromOperator(Writer):
    def _read_ints(self, ints: Ints) -> str:
        if isinstance(ints, str):
            return f'ConstantInput(op, "{ints}")'
        return f"ToInts({_attr(self._op, ints)})" if isinstance(ints, Attr) else super()._read_ints(ints)

    def _read_flag(self, flag: Flag) -> str:
        return _attr(self._op, flag) if isinstance(flag, Attr) else super()._read_flag(flag)

    def _read_size(self, attr: Attr) -> str:
        return _attr(self._op, attr)


class _Shapes(_FromOperator, ShapeWriter):
    def _members(self, name: str) -> str:
        return f'GraphMembers(op, "{name}").Shapes()'


class _Ranges(_FromOperator, RangeWriter):
    def _members(self, name: str) -> str:
        return f'GraphMembers(op, "{name}").Ranges()'

    def _written(self, value: str, position: int) -> list[Step]:
        return _update(self._op, self._op.outputs[position], "WithRange", value)


def _links(plan: Plan) -> list[str]:
    """The chain of a REG_OP, which has no optional outputs."""
    op, links = plan.op, []
    for index, tensor in enumerate(op.tensors):
        role = "INPUT" if index < len(op.inputs) else "OUTPUT"
        kind = "DYNAMIC_" if tensor.is_list else "OPTIONAL_" if tensor.optional and role == "INPUT" else ""
        dtypes = ", ".join(dict.fromkeys(row.dtypes[index].enum for row in plan.variants))
        links.append(f"{kind}{role}({tensor.declared}, TensorType({{{dtypes}}}))")
    for attr in op.attrs:
        head = f"ATTR({attr.name}, {attr_method(attr)}"
        links.append(f"REQUIRED_{head})" if attr.default is None else f"{head}, {_default(attr)})")
    return links


def _default(attr: Attr) -> str:
    if attr.type == "list_list_int":  # nested braces alone can be read as sizes
        return "{" + ", ".join(f"OpListInt{cpp.attr_value('list_int', each)}" for each in attr.default) + "}"
    return cpp.attr_value(attr.type, attr.default)


def _dtype_context(plan: Plan, names: Names) -> dict[str, Any]:
    op, rows = plan.op, list(plan.variants)

    def read(position: int) -> str:
        return f"{_input(op, op.inputs[position])}.GetDataType()"

    plain = output_dtypes(op, rows, names, read)
    followed = {read(i): names.local(f"{t.name}_dtype") for i, t in enumerate(op.inputs) if read(i) in plain}
    values = [followed.get(value, value) for value in plain] or [f"row.{names.tensors[t.name]}" for t in op.outputs]
    reads = [Step(f"const DataType {name} = {value};") for value, name in followed.items()]
    return {
        "dtype_steps": reads
        + [s for t, v in zip(op.outputs, values, strict=True) for s in _update(op, t, "WithDtype", v)],
        "dtype_fields": [] if plain or not op.outputs else [names.tensors[name] for name in op.tensor_names],
        "dtype_rows": list(dict.fromkeys(tuple(dtype.enum for dtype in row.dtypes) for row in rows)),
        "row_conditions": row_conditions(op, names, read),
        "dtype_functions": [
            {
                "name": dtype_function(attr, names),
                "id": names.attrs[attr.name],
                "cpp": "const std::string&" if attr.type == "str" else "int64_t",
                "argument": _attr(op, attr),
                "choices": [
                    (cpp.string(c) if attr.type == "str" else d.enum, d.enum)
                    for c in attr.choices
                    if (d := named_dtype(c))
                ],
                "refusal": cpp.string(f"{attr.name} must be one of: {', '.join(map(str, attr.choices))}"),
            }
            for attr in dict.fromkeys(tensor.dtype_attr for tensor in op.outputs if tensor.dtype_attr)
        ],
    }


def legacy_files(plan: Plan, names: Names, templates: Templates) -> dict[str, str]:
    """By path. They lie outside op_host, because the build writes a REG_OP of its own for the library there."""
    op, ids = plan.op, names.tensors
    checks, shapes, ranges = CheckWriter(op, names).write(), _Shapes(op, names, "").write(), _Ranges(op, names).write()

    def read(wanted: set[str]) -> list[tuple[str, str]]:
        return [(ids[tensor.name], _input(op, tensor)) for tensor in op.inputs if tensor.name in wanted]

    optional = ["op_optional.h"] * any(tensor.optional for tensor in op.inputs)
    context = {
        "op": op,
        "heading": cpp.comment_lines(op.description) if op.description else [],
        "links": _links(plan),
        "helper_headers": sorted({*shape_headers(op), *LEGACY_HEADERS, *optional} - {"op_log.h"}),
        "input_checks": [step.code for step in checks.steps],
        "checked_inputs": [name for name, _ in read(checks.inputs)],
        "shape_inputs": read(checks.inputs | shapes.inputs),
        "range_inputs": read(ranges.inputs),
        "outputs": [ids[tensor.name] for tensor in op.outputs],
        "shape_steps": shapes.steps + [s for t in op.outputs for s in _update(op, t, "WithShape", ids[t.name])],
        "range_steps": ranges.steps,
        **_dtype_context(plan, names),
    }
    return {f"op_proto/{op.snake}{end}": templates.render(f"op_proto/op{end}", context) for end in (".h", ".cpp")}
