"""The declarations in an OpDef: its tensors, attributes and chips."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr, Row
from opgen.emit import cpp
from opgen.hardware.dtypes import FORMAT_NAMES
from opgen.ir.names import camel_case
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import kernel_decides
from opgen.spec.models import FLAGS
from opgen.vector.plan import Plan

_LIST_TYPES = {
    "list_int": "int64_t",
    "list_float": "float",
    "list_bool": "bool",
    "list_list_int": "std::vector<int64_t>",
}
_DEFAULT_FLAGS = {setter: setter != "NeedCheckSupportFlag" for setter in FLAGS.values()}
_VALUE_DEPEND = {"required": "REQUIRED", "optional": "OPTIONAL", "tiling": "OPTIONAL, DependScope::TILING"}
_READ_AS_ND = ("NCHW", "NHWC", "NCDHW", "DHWCN", "NCL")  # by aclnn, unless formats are matched strictly


class Declaration(NamedTuple):
    role: str  # Input or Output
    name: str
    kind: str
    calls: Sequence[str]
    dtypes: str
    formats: str
    unknown_formats: str


class AttrDeclaration(NamedTuple):
    name: str
    presence: str
    call: str


class Config(NamedTuple):
    chip: str
    id: str
    declarations: Sequence[Declaration]  # where it has fewer rows than the operator
    lacks: str
    calls: Sequence[str]  # empty where AddConfig alone will do


def needs_strict_formats(plan: Plan) -> bool:
    return any(FORMAT_NAMES[code] in _READ_AS_ND for row in plan.variants for code in row.formats)


def configs(plan: Plan) -> list[Config]:
    op, found = plan.op, []
    for family, own in plan.rows.items():
        wanted, flags, extras = op.config(family)
        extras = {**extras, "opInterface.value": op.entry} if op.entry != op.snake else extras
        narrowed = len(own) < len(plan.variants)
        calls = [f"{setter}({str(on).lower()})" for setter, on in (_DEFAULT_FLAGS | dict(flags)).items()]
        calls += [f"ExtendCfgInfo({cpp.string(key)}, {cpp.string(value)})" for key, value in extras.items()]
        lacking = (
            d.name for row in plan.variants if row in wanted for d in op.moved_dtypes(row) if not family.moves(d)
        )
        found.append(
            Config(
                chip=family.name,
                id=f"config{camel_case(family.name.removeprefix('ascend'))}",
                declarations=declarations(op, own) if narrowed else [],
                lacks=" or ".join(dict.fromkeys(lacking)),
                calls=calls if narrowed or flags or extras else [],
            )
        )
    return found


def _calls(tensor: Tensor, is_input: bool) -> list[str]:
    if is_input:
        return [f"ValueDepend({_VALUE_DEPEND[tensor.value_depend]})" if tensor.value_depend else "AutoContiguous()"]
    return ["OutputShapeDependOnCompute()"] if kernel_decides(tensor.shape) else []


def _formats(codes: Iterable[int]) -> str:
    return "{" + ", ".join(f"ge::FORMAT_{FORMAT_NAMES[code]}" for code in codes) + "}"


def declarations(op: Operator, rows: Sequence[Row]) -> list[Declaration]:
    return [
        Declaration(
            role="Input" if index < len(op.inputs) else "Output",
            name=tensor.declared,
            kind=tensor.kind,
            calls=_calls(tensor, index < len(op.inputs)),
            dtypes="{" + ", ".join(f"ge::{row.dtypes[index].enum}" for row in rows) + "}",
            formats=_formats(row.formats[index] for row in rows),
            unknown_formats=_formats((row.unknown_formats or row.formats)[index] for row in rows),
        )
        for index, tensor in enumerate(op.tensors)
    ]


def attr_declaration(attr: Attr) -> AttrDeclaration:
    default = "" if attr.default is None else attr_literal(attr, attr.default)
    return AttrDeclaration(
        name=attr.name,
        presence="REQUIRED" if attr.default is None else "OPTIONAL",
        call=f"{attr_method(attr)}({default})",
    )


def attr_method(attr: Attr) -> str:
    return "String" if attr.type == "str" else camel_case(attr.type)


def attr_literal(attr: Attr, value: object) -> str:
    text = cpp.attr_value(attr.type, value)
    return f"std::vector<{_LIST_TYPES[attr.type]}>{text}" if attr.type in _LIST_TYPES else text
