"""Host code that reads and checks the attributes, and passes the kernel what it needs of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.base.signature import Attr, format_attr_value
from opgen.emit import cpp
from opgen.emit.formula_shapes import ShapeCode
from opgen.emit.names import Names, measured_attrs
from opgen.emit.scalars import Line, ScalarWriter
from opgen.vector.plan import Plan

_GETTERS = {
    "int": ("int64_t", "GetInt"),
    "float": ("float", "GetFloat"),
    "bool": ("bool", "GetBool"),
    "str": ("char", "GetStr"),
}


class Read(NamedTuple):
    id: str
    position: int
    cpp: str
    getter: str


class FromShapes(NamedTuple):
    id: str
    cpp: str
    value: str  # in ChooseTiling


@dataclass
class AttributeCode:
    read: list[Read] = field(default_factory=list)
    measured: list[FromShapes] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    fields: bool = False
    row: bool = False  # the lines depend on the dtypes
    headers: list[str] = field(default_factory=list)


def attribute_code(plan: Plan, names: Names, value: str = "{}Attr") -> AttributeCode:
    """`value` spells an attribute that is no string, from its id."""
    op, graph = plan.op, plan.op.formula
    roots = [item.source for item in plan.fields if isinstance(item.source, int)]
    needed = graph.reachable(roots) if graph else []
    used = {item.source for item in plan.fields} | {
        graph.nodes[i].value for i in needed if graph and graph.nodes[i].op == "attr"
    }
    code = AttributeCode(fields=bool(plan.fields))
    for index, attr in enumerate(op.attrs):
        if attr in used or attr.choices:
            code.read.append(Read(names.attrs[attr.name], index, *_GETTERS[attr.type]))
        if attr.choices:
            code.lines.append(_choices(attr, names.attrs[attr.name], value))
    if graph and (measured := [attr for attr in measured_attrs(graph) if attr in used]):
        shapes = ShapeCode(op, names)
        code.measured = [FromShapes(names.attrs[a.name], _GETTERS[a.type][0], shapes.number(a)) for a in measured]
    if graph is None or graph.outline:
        code.lines += [Line(f"tiling.{name} = {value.format(name)};") for name in map(names.field, plan.fields)]
    elif roots:
        writer = ScalarWriter(plan, graph, names, value)
        code.lines += writer.lines(needed)
        code.row, code.headers = writer.reads_row, sorted(writer.headers)
    return code


def _choices(attr: Attr, name: str, spelling: str) -> Line:
    value = f"std::string({name}Attr)" if attr.type == "str" else spelling.format(name)
    test = " && ".join(f"{value} != {cpp.attr_value(attr.type, choice)}" for choice in attr.choices)
    return Line(test, cpp.string(f"{attr.name} must be one of: {', '.join(map(format_attr_value, attr.choices))}"))
