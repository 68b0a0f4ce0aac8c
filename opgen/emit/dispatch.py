"""Host code for the support check, format selection and the workspace size.

Each is a function of plain shapes, dtypes and attribute values, which a graph's callback and tiling can both call.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opgen.base.callbacks import write_offer
from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.emit.inference import Writer
from opgen.emit.names import Names
from opgen.emit.opdef import attr_literal
from opgen.ir.operator import Operator
from opgen.ir.shapes.conditions import AttrIs, Compare, Condition, DtypeIs, Logic
from opgen.ir.shapes.rules import Dim

_PARAMETER_TYPES = {"int": "Interval", "float": "float", "bool": "bool", "str": "const std::string&"}
_BLANKS = {"int": 0, "float": 0.0, "bool": False, "str": ""}


class Parameter(NamedTuple):
    declaration: str
    from_graph: str  # the argument, where `op` is a ge::Operator
    from_tiling: str
    from_plain: str  # where tensors and attributes are a function's own parameters


class Function(NamedTuple):
    parameters: Sequence[Parameter]
    lines: Sequence[str]
    demands: Sequence[tuple[str, str]] = ()  # of the support check: each condition, with its reason
    variable: str = ""  # that holds the reason in tiling
    rules: Sequence[tuple[str, Sequence[str]]] = ()  # of format selection: each condition, with its columns
    size: str = ""  # of the workspace, or of a buffer
    field: str = ""  # that holds it in the tiling data


def attr_fallback(attr: Attr) -> str:
    """A literal of the attribute's own C++ type, which stands in where a context lacks the value."""
    text = attr_literal(attr, _BLANKS.get(attr.type, ()) if attr.default is None else attr.default)
    return {"int": f"int64_t{{{text}}}", "str": f"std::string({text})"}.get(attr.type, text)


class _ConditionWriter(Writer):
    def __init__(self, op: Operator, names: Names) -> None:
        super().__init__(op, names, "")
        self._others: dict[Parameter, None] = {}

    def function(self) -> Function:
        ids = [(t.name, self._names.tensors[t.name]) for t in self._op.inputs if t.name in self._inputs]
        shapes = [
            Parameter(
                f"const gert::Shape& {own}",
                f'ShapeOf(op.GetInputDescByName("{name}"))',
                f"{own}->GetOriginShape()",
                f"{own}.Shape()",
            )
            for name, own in ids
        ]
        return Function([*shapes, *self._others], [step.code for step in self._steps])

    def _size_attr(self, attr: Attr) -> str:
        name, fallback = self._names.attrs[attr.name], attr_fallback(attr)
        sources = f'AttrOr(op, "{attr.name}", {fallback})', f"AttrOr(context, {self._op.attrs.index(attr)}, {fallback})"
        self._others[Parameter(f"{_PARAMETER_TYPES[attr.type]} {name}", *sources, name)] = None
        return name

    def size(self, dim: Dim) -> str:
        return self._dim(dim)

    def condition(self, condition: Condition) -> str:
        match condition:
            case Logic("not", (part,)):
                return f"!({self.condition(part)})"
            case Logic(word, parts):
                return (" && " if word == "and" else " || ").join(self._grouped(parts))
            case Compare(sign, left, right):
                return f"{f'Interval({left})' if isinstance(left, int) else self._dim(left)} {sign} {self._dim(right)}"
            case AttrIs(sign, attr, value):
                name = self._size_attr(attr)
                if attr.type == "bool":
                    return f"Is({name})" if value == (sign == "==") else f"Is(!{name})"
                return f"Is({name} {sign} {cpp.attr_value(attr.type, value)})"
            case DtypeIs(sign, source, dtype):
                name = self._names.local(f"{source}_dtype")
                sources = f'op.GetInputDescByName("{source}").GetDataType()', f"row->{self._names.tensors[source]}"
                self._others[Parameter(f"ge::DataType {name}", *sources, sources[1])] = None
                return f"Is({name} {sign} ge::{dtype.enum})"

    def _grouped(self, parts: Iterable[Condition]) -> Iterable[str]:
        for part in parts:
            text = self.condition(part)
            yield f"({text})" if isinstance(part, Logic) and part.operator != "not" else text


def support_function(op: Operator, names: Names) -> Function | None:
    writer = _ConditionWriter(op, names)
    demands = [(writer.condition(condition), cpp.string(reason)) for condition, reason in op.support]
    return writer.function()._replace(demands=demands, variable=names.local("reason")) if demands else None


def selection_function(op: Operator, names: Names) -> Function | None:
    writer, rules = _ConditionWriter(op, names), []
    inputs, outputs = ([tensor.declared for tensor in side] for side in (op.inputs, op.outputs))
    for condition, rows in op.selection:
        columns = ([key, *entry.values()] for key, entry in write_offer(inputs, outputs, rows).items())
        lines = ["{" + ", ".join(map(cpp.string, column)) + "}" for column in columns]
        rules.append((writer.condition(condition) if condition else "", lines))
    return writer.function()._replace(rules=rules) if rules else None


def workspace_function(op: Operator, names: Names) -> Function | None:
    return None if op.workspace is None else size_function(op, names, names.local("workspace_bytes"), op.workspace)


def size_function(op: Operator, names: Names, field: str, dim: Dim) -> Function:
    writer = _ConditionWriter(op, names)
    size = writer.size(dim)
    return writer.function()._replace(size=size, field=field)
