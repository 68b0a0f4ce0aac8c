"""Host code that checks attributes and computes the scalars of the tiling data from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.emit import cpp
from opgen.emit.names import Names
from opgen.formula.graph import Graph
from opgen.formula.kinds import find_kinds
from opgen.formula.operations import OPERATIONS
from opgen.plan import Plan
from opgen.plan.analysis import zero_sign_matters
from opgen.plan.steps import FLOAT, INT
from opgen.signature import Attr, format_attr_value

_GETTERS = {
    "int": ("int64_t", "GetInt"),
    "float": ("float", "GetFloat"),
    "bool": ("bool", "GetBool"),
    "str": ("char", "GetStr"),
}
_VARIABLE_TYPES = {"bool": "bool", "str": "std::string"}
_CASTS = {
    "float": "static_cast<double>(static_cast<float>({0}))",
    "int": "TruncateToInt32({0})",
    "bool": "({0} != 0.0)",
}
_MAX_INLINE = 70


class Read(NamedTuple):
    id: str
    position: int
    cpp: str
    getter: str


class Line(NamedTuple):
    """A statement; or, with a refusal, the condition under which tiling gives it."""

    code: str
    refusal: str = ""


@dataclass
class AttributeCode:
    read: list[Read] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    fields: bool = False


def attribute_code(plan: Plan, names: Names) -> AttributeCode:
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
            code.lines.append(_choices(attr, names.attrs[attr.name]))
    if graph is None:
        code.lines += [Line(f"tiling.{names.field(item)} = *{names.field(item)}Attr;") for item in plan.fields]
    elif roots:
        code.lines += _Scalars(plan, graph, names).lines(needed, roots)
    return code


def _choices(attr: Attr, name: str) -> Line:
    value = f"std::string({name}Attr)" if attr.type == "str" else f"*{name}Attr"
    test = " && ".join(f"{value} != {cpp.attr_value(attr.type, choice)}" for choice in attr.choices)
    return Line(test, cpp.string(f"{attr.name} must be one of: {', '.join(map(format_attr_value, attr.choices))}"))


def _bare(expression: str) -> str:
    return expression[1:-1] if expression.startswith("(") else expression


class _Scalars:
    """Numbers are doubles here, integers included: that is exact up to 2^53, and cannot overflow."""

    def __init__(self, plan: Plan, graph: Graph, names: Names) -> None:
        self._plan, self._graph, self._names = plan, graph, names
        self._kinds = find_kinds(
            graph, {name: dtype.kind for name, dtype in plan.op.dtypes(next(iter(plan.variants))).items()}
        )
        self._signed_zeros = zero_sign_matters(graph)
        self._text: dict[int, str] = {}

    def lines(self, needed: Sequence[int], roots: Sequence[int]) -> list[Line]:
        graph, names = self._graph, self._names
        uses = Counter(arg for index in needed for arg in graph.nodes[index].args)
        types = {item.source: item.type for item in self._plan.fields}
        lines = []
        for index in needed:
            node, kind = graph.nodes[index], self._kinds[index]
            if node.op == "attr" and not uses[index] and types[index] == kind:
                lines.append(Line(f"tiling.{names.scalar(index)} = *{names.scalar(index)}Attr;"))
                continue
            text = self._expression(index)
            named = index in roots or index in graph.variables or uses[index] > 1 or len(text) > _MAX_INLINE
            if node.op == "attr" or (named and node.op != "const"):
                lines.append(
                    Line(f"const {_VARIABLE_TYPES.get(kind, 'double')} {names.scalar(index)} = {_bare(text)};")
                )
                text = names.scalar(index)
            self._text[index] = text
            if types.get(index) == INT and kind != "bool":
                lines.append(
                    Line(f"{text} < INT32_MIN || {text} > INT32_MAX", cpp.string(f"{node.text} does not fit int32"))
                )
            if index in roots:
                value = (
                    f"static_cast<{types[index]}>({text})"
                    if types[index] in (FLOAT, INT)
                    else _bare(self._truth(index))
                )
                lines.append(Line(f"tiling.{text} = {value};"))
        return lines

    def _number(self, index: int) -> str:
        return f"static_cast<double>({_bare(self._text[index])})" if self._kinds[index] == "bool" else self._text[index]

    def _truth(self, index: int) -> str:
        return self._text[index] if self._kinds[index] == "bool" else f"({self._text[index]} != 0.0)"

    def _expression(self, index: int) -> str:
        node, kind = self._graph.nodes[index], self._kinds[index]
        if node.op == "const":
            text = cpp.attr_value(kind, node.value) if kind in ("bool", "str") else cpp.double(node.value)
            return f"({text})" if text.startswith("-") else text
        if node.op == "attr":
            pointer = f"{self._names.scalar(index)}Attr"
            return pointer if kind == "str" else f"static_cast<double>(*{pointer})" if kind == "int" else f"*{pointer}"
        operation = OPERATIONS[node.op]
        operation = OPERATIONS[operation.on_bools] if kind == "bool" and operation.on_bools else operation
        logical = operation.typing == "logic" or (operation.typing == "select" and kind == "bool")
        args = [self._truth(arg) if logical else self._number(arg) for arg in node.args]
        if operation.typing == "select":
            args[0] = self._truth(node.args[0])
        pattern = _CASTS[kind] if node.op == "cast" else operation.host
        text = pattern.format(*(args if pattern.startswith("(") else map(_bare, args)))
        return f"({text} + 0.0)" if kind == "int" and index in self._signed_zeros else text  # an integer has no -0
