"""The parameters of the plain tiling function, and how the toolkit's context gives each."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.arguments import flag_expression, ints_expression
from opgen.emit.attributes import AttributeCode, Read
from opgen.emit.code import Code
from opgen.emit.names import Names
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Ints


class Parameter(NamedTuple):
    type: str
    id: str
    from_context: str  # the argument, in TilingFunc
    from_shapes: str = ""  # the argument in ChooseTiling, unless that has a parameter of this name
    source: Tensor | Attr | str | None = None  # what it is read from; a name is that of a constant input

    @property
    def passed(self) -> str:
        return self.from_shapes or self.id

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.id}"


class TilingValues:
    """Spells what a tiling function has been given."""

    def __init__(self, op: Operator, names: Names) -> None:
        self.op, self.names = op, names

    def dims(self, tensor: str) -> str:
        return self.names.tensors[tensor]

    def field(self, struct: str, tensor: str) -> str:
        """Of `row` or `tiling`."""
        return f"{struct}.{self.names.tensors[tensor]}"

    def flag(self, attr: Attr) -> str:
        return self.names.attrs[attr.name]

    def ints(self, ints: Ints) -> str:
        if isinstance(ints, tuple):
            return ints_expression(self.op, ints)
        return self.names.attrs[ints.name] if isinstance(ints, Attr) else self.names.local(f"{ints}_value")


def attribute_parameters(op: Operator, attributes: AttributeCode) -> list[Parameter]:
    """Those of ReadAttributes."""
    row = [_ROW] if attributes.row else []
    measured = (Parameter(each.cpp, f"{each.id}Attr", "", each.value) for each in attributes.measured)
    return [*map(_attribute, attributes.read), *measured, *row, *([_tiling_data(op)] if attributes.fields else [])]


def tiling_parameters(op: Operator, names: Names, code: Code, attributes: AttributeCode) -> list[Parameter]:
    values = TilingValues(op, names)
    parameters = [_dims(op, names, t)._replace(source=t) for t in op.tensors if t.name in code.shapes]
    if op.is_strided:
        parameters = [Parameter("const Shapes&", "shapes", "shapes")]
    for argument in dict.fromkeys(code.arguments):
        if isinstance(argument, Attr) and argument.type == "bool":
            parameters.append(Parameter("bool", values.flag(argument), flag_expression(op, argument), source=argument))
        else:
            read = ints_expression(op, argument)
            parameters.append(Parameter("const Ints&", values.ints(argument), read, source=argument))
    parameters += [_attribute(each)._replace(source=op.attrs[each.position]) for each in attributes.read]
    parameters += [Parameter("uint64_t", size, f"static_cast<uint64_t>({size})") for size, _ in code.sizes]
    if op.workspace is not None:
        size = names.local("workspace_bytes")
        parameters.append(Parameter("uint64_t", size, f"static_cast<uint64_t>({size})"))
    platform = Parameter("const platform_ascendc::PlatformAscendC&", "platform", "platform")
    return [*parameters, _ROW, platform, _tiling_data(op), Parameter("Launch&", "launch", "launch")]


_ROW = Parameter("const DtypeRow&", "row", "*row")


def _tiling_data(op: Operator) -> Parameter:
    return Parameter(f"{op.name}TilingData&", "tiling", "*tiling")


def _attribute(attr: Read) -> Parameter:
    name = f"{attr.id}Attr"
    return Parameter("const char*", name, name) if attr.cpp == "char" else Parameter(attr.cpp, name, f"*{name}")


def _dims(op: Operator, names: Names, tensor: Tensor) -> Parameter:
    name = names.tensors[tensor.name]
    if tensor.is_list:
        side, tensors = ("Input", op.inputs) if tensor in op.inputs else ("Output", op.outputs)
        return Parameter("const std::vector<Dims>&", name, f"{side}ListDims(context, {tensors.index(tensor)})")
    shape = f"OrEmpty({name})" if tensor.optional else f"{name}->GetStorageShape()"
    return Parameter("const Dims&", name, f"DimsOf({shape})")
