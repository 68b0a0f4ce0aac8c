"""Host code that computes the scalars of the tiling data from the attributes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.emit import cpp
from opgen.emit.names import Names
from opgen.emit.row_cover import RowCover
from opgen.hardware import DType
from opgen.hardware.dtypes import FLOAT32, INT32
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.kinds import WHOLE, find_kinds
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.rounding import round_to
from opgen.vector.analysis import zero_sign_matters
from opgen.vector.fields import Limit
from opgen.vector.plan import Plan
from opgen.vector.steps import FLOAT, INT, LONG

_VARIABLE_TYPES = {"bool": "bool", "str": "std::string"}
_CASTS = {
    "float": "static_cast<double>(static_cast<float>({0}))",
    "int": "TruncateToInt32({0})",
    "long": "static_cast<double>(Truncate({0}).Value())",
    "bool": "({0} != 0.0)",
}
_HEADERS = dict.fromkeys(("maximum", "minimum", "relu", "sign", "cast int"), "scalar_math.h")
_HEADERS |= {"floordiv": "scalar_division.h", "mod": "scalar_division.h", "stored": "scalar_rounding.h"}
_MAX_INLINE = 70


class Line(NamedTuple):
    """A statement; or, with a refusal, the condition under which tiling gives it."""

    code: str
    refusal: str = ""


def _bare(expression: str) -> str:
    """Without parentheses that enclose all of it."""
    depth = 0
    for at, char in enumerate(expression):
        depth += (char == "(") - (char == ")")
        if depth == 0:
            return expression[1:-1] if 0 < at == len(expression) - 1 else expression
    return expression


class ScalarWriter:
    """Numbers are doubles here, but for the plan's exact integers: those are int64_t, or Integer if computed."""

    def __init__(self, plan: Plan, graph: Graph, names: Names, value: str) -> None:
        self._plan, self._graph, self._names, self._value = plan, graph, names, value
        self._kinds = find_kinds(graph, {})
        self._exact = plan.scalars.exact
        self._signed_zeros = zero_sign_matters(graph)
        self._text: dict[int, str] = {}
        self.reads_row = False
        self.headers: set[str] = set()

    def lines(self, needed: Sequence[int]) -> list[Line]:
        graph, names = self._graph, self._names
        uses = Counter(arg for index in needed for arg in graph.nodes[index].args)
        types = {item.source: item.type for item in self._plan.fields}
        limits = self._plan.scalars.limits
        checked = {node for limit, _ in limits for node in (limit.node, *dict(limit.flags))}
        lines = []
        for index in needed:
            node, kind = graph.nodes[index], self._kinds[index]
            own_type = LONG if kind == "int" else kind
            if node.op == "attr" and not uses[index] and index not in checked and types[index] == own_type:
                lines.append(Line(f"tiling.{names.scalar(index)} = {self._value.format(names.scalar(index))};"))
                continue
            text = self._expression(index)
            named = index in (*types, *checked, *graph.variables) or uses[index] > 1 or len(text) > _MAX_INLINE
            if node.op == "attr" or (named and node.op != "const"):
                lines.append(Line(f"const {self._type(index)} {names.scalar(index)} = {_bare(text)};"))
                text = names.scalar(index)
            self._text[index] = text
            # A limit is checked as soon as it and its branches' conditions are known.
            lines += [self._check(*each) for each in limits if max(each[0].node, *dict(each[0].flags), -1) == index]
            if index in types:
                lines.append(Line(f"tiling.{text} = {self._field(index, types[index])};"))
        return lines

    def _is_integer(self, index: int) -> bool:
        """Whether its C++ type is Integer."""
        return index in self._exact and bool(self._graph.nodes[index].args)

    def _type(self, index: int) -> str:
        if index in self._exact:
            return "Integer" if self._is_integer(index) else LONG
        return _VARIABLE_TYPES.get(self._kinds[index], "double")

    def _field(self, index: int, type: str) -> str:
        value = self._whole(index) if index in self._exact else self._text[index]
        if type in (FLOAT, INT):
            return f"static_cast<{type}>({value})"
        return value if type == LONG else _bare(self._truth(index))

    def _check(self, limit: Limit, rows: Sequence[Row]) -> Line:
        text, node = self._text[limit.node], self._graph.nodes[limit.node]
        bits = 32 if limit.type == INT else 64
        outside = f"({text} < INT32_MIN || {text} > INT32_MAX)"
        terms = [self._among(rows), *(("" if holds else "!") + self._truth(flag) for flag, holds in limit.flags)]
        terms.append(f"!{text}.FitsInt{bits}()" if self._is_integer(limit.node) else outside)
        powers = any(self._graph.nodes[index].op == "whole_pow" for index in self._graph.reachable([limit.node]))
        refusal = f"{node.text} does not fit int{bits}" + (", or has a negative exponent" if powers else "")
        return Line(_bare(" && ".join(filter(None, terms))), cpp.string(refusal))

    def _among(self, rows: Sequence[Row]) -> str:
        """Empty for all the rows."""
        every, names = list(self._plan.variants), self._plan.op.tensor_names
        columns = {tuple(row.dtypes[column] for row in every): column for column in reversed(range(len(names)))}
        distinct = sorted(columns.values())

        def test(axis: int, dtype: DType, holds: bool) -> str:
            return f"{self._dtype(names[distinct[axis]])} {'==' if holds else '!='} ge::{dtype.enum}"

        condition = RowCover(every, distinct).condition(rows, every, test)
        return f"({condition})" if " || " in condition else condition

    def _dtype(self, holder: DType | str) -> str:
        if isinstance(holder, DType):
            return f"ge::{holder.enum}"
        self.reads_row = True
        tensors = self._plan.op.tensors
        tensor = next((t for t in tensors if t.name == holder), None) or next(
            t for t in tensors if t.type_variable == holder
        )
        return f"row.{self._names.tensors[tensor.name]}"

    def _whole(self, index: int) -> str:
        """As int64_t."""
        return f"{self._text[index]}.Value()" if self._is_integer(index) else self._text[index]

    def _number(self, index: int) -> str:
        """As a double."""
        node = self._graph.nodes[index]
        if node.op == "const" and index in self._exact:
            return _literal(cpp.double(node.value))
        plain = self._kinds[index] != "bool" and index not in self._exact
        return self._text[index] if plain else f"static_cast<double>({_bare(self._whole(index))})"

    def _truth(self, index: int) -> str:
        if self._kinds[index] == "bool":
            return self._text[index]
        return f"({self._whole(index)} != 0)" if index in self._exact else f"({self._text[index]} != 0.0)"

    def _expression(self, index: int) -> str:
        node, kind = self._graph.nodes[index], self._kinds[index]
        if node.op == "const":
            return _literal(self._constant(index, node))
        if node.op == "attr":
            name = self._names.scalar(index)
            value = f"{name}Attr" if kind == "str" else self._value.format(name)
            return f"static_cast<double>({value})" if kind == "int" and index not in self._exact else value
        if index in self._exact or (node.op, kind) == ("cast", "long"):
            self.headers.add("integer.h")
        if index in self._exact:
            return self._integer_expression(node)
        if header := _HEADERS.get("cast int" if (node.op, kind) == ("cast", "int") else node.op):
            self.headers.add(header)
        operation = OPERATIONS[node.op]
        operation = OPERATIONS[operation.on_bools] if kind == "bool" and operation.on_bools else operation
        logical = operation.typing == "logic" or (operation.typing == "select" and kind == "bool")
        args = [self._truth(arg) if logical else self._number(arg) for arg in node.args]
        if operation.typing == "select":
            args[0] = self._truth(node.args[0])
        if operation.typing == "compare" and self._exact.issuperset(node.args):
            args = list(map(self._whole, node.args))
        pattern = _CASTS[kind] if node.op == "cast" else operation.host
        text = _spell(pattern.replace("{dtype}", self._dtype(node.value)) if node.op == "stored" else pattern, args)
        return f"({text} + 0.0)" if kind in WHOLE and index in self._signed_zeros else text  # an integer has no -0

    def _constant(self, index: int, node: Node) -> str:
        if self._kinds[index] in ("bool", "str"):
            return cpp.attr_value(self._kinds[index], node.value)
        if index in self._exact:
            return cpp.integer(node.value)
        # A number that was rounded to float32 reads better as a float literal.
        as_double, as_float = cpp.double(node.value), cpp.float32(node.value, host=True)
        is_float = round_to(node.value, FLOAT32) == node.value and len(as_float) < len(as_double)
        return f"static_cast<double>({as_float})" if is_float else as_double

    def _integer_expression(self, node: Node) -> str:
        operation = OPERATIONS[node.op]
        args = [self._text[arg] for arg in node.operands]
        if node.op == "cast" and self._kinds[node.args[0]] == "float":
            args[0] = f"Truncate({_bare(args[0])})"
        elif not any(map(self._is_integer, node.operands)):
            args[0] = f"Integer({_bare(args[0])})"
        if node.op == "cast":
            return f"ClampToInt32({_bare(args[0])})" if node.value == INT32 else args[0]
        conditions = [self._truth(node.args[0])] if operation.typing == "select" else []
        return _spell(operation.on_integers or operation.host, conditions + args)


def _literal(text: str) -> str:
    return f"({text})" if text.startswith("-") else text


def _spell(pattern: str, args: Sequence[str]) -> str:
    return pattern.format(*(args if pattern.startswith(("(", "{")) else map(_bare, args)))
