"""The schemas of a PyTorch binding, and how it allocates its outputs."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.emit.formula_shapes import Operand, ShapeCode
from opgen.emit.names import Names
from opgen.ir.shapes.rules import Broadcast, Reduce, Rule, Same, Split
from opgen.layouts.calling.parameters import Parameter, schema_literal
from opgen.vector.plan import Plan

# By dtype: its name in ATen, and in ACL.
TORCH_DTYPES = {
    "float16": ("kHalf", "ACL_FLOAT16"),
    "float32": ("kFloat", "ACL_FLOAT"),
    "bfloat16": ("kBFloat16", "ACL_BF16"),
    "float64": ("kDouble", "ACL_DOUBLE"),
    "int8": ("kChar", "ACL_INT8"),
    "uint8": ("kByte", "ACL_UINT8"),
    "int16": ("kShort", "ACL_INT16"),
    "int32": ("kInt", "ACL_INT32"),
    "int64": ("kLong", "ACL_INT64"),
    "bool": ("kBool", "ACL_BOOL"),
    "complex64": ("kComplexFloat", "ACL_COMPLEX64"),
    "complex128": ("kComplexDouble", "ACL_COMPLEX128"),
}


class _Output(NamedTuple):
    id: str
    shape: str
    options: str


class Binding(NamedTuple):
    device: str | None
    outputs: list[_Output]  # those that it allocates
    lists: list[str]
    returns: str
    result: str
    schemas: list[list[str]]  # each as C++ strings, a line at a time
    functions: list[tuple[str, str]]  # the name in PyTorch, and in C++
    shapes: ShapeCode | None = None  # where it allocates the outputs of a strided formula
    operands: Sequence[str] = ()  # of those shapes


class _UnknownError(Exception):
    """The binding cannot tell an output's shape or dtype, so the caller allocates it."""


def device_source(parameters: Sequence[Parameter]) -> str | None:
    """C++ for the device of the first tensor that every call has."""
    forms = {"Tensor": "{}.device()", "Tensor[]": "{}.at(0).device()"}
    return next((forms[p.schema_type].format(p.id) for p in parameters if p.schema_type in forms), None)


def write_binding(plan: Plan, names: Names, parameters: Sequence[Parameter]) -> Binding:
    """`name.out` writes into tensors of the caller's. Where the rules are simple, `name` allocates them itself."""
    op = plan.op
    given = [parameter for parameter in parameters if not parameter.is_output]
    name = op.snake if len(given) == len(parameters) else f"{op.snake}.out"
    schemas, functions = [f"{name}({_signature(parameters)}) -> ()"], [(name, f"Launch{op.name}")]
    shapes = ShapeCode(op, names) if op.is_strided else None
    try:
        outputs = [_Allocation(plan, parameters, shapes).output(parameter) for parameter in parameters[len(given) :]]
    except _UnknownError:
        outputs = []
    ids = [output.id for output in outputs]
    kind, cpp_type = ("Tensor[]", "std::vector<at::Tensor>") if op.is_foreach else ("Tensor", "at::Tensor")
    if outputs:
        results = kind if len(ids) == 1 else f"({', '.join([kind] * len(ids))})"
        schemas.insert(0, f"{op.snake}({_signature(given)}) -> {results}")
        functions.insert(0, (op.snake, f"Compute{op.name}"))
    return Binding(
        device=device_source(parameters),
        outputs=outputs,
        lists=[p.id for p in given if p.name in op.lists] if op.is_foreach else [],
        returns=cpp_type if len(ids) == 1 else f"std::tuple<{', '.join([cpp_type] * len(ids))}>",
        result=ids[0] if len(ids) == 1 else f"std::make_tuple({', '.join(ids)})",
        schemas=[list(map(cpp.string, textwrap.wrap(schema, 96, drop_whitespace=False))) for schema in schemas],
        functions=functions,
        shapes=shapes if outputs else None,
        operands=[_operand(each, parameters) for each in shapes.operands] if shapes and outputs else (),
    )


def _operand(operand: Operand, parameters: Sequence[Parameter]) -> str:
    given = next(parameter for parameter in parameters if parameter.name == operand.name)
    value = f"{given.id}.value_or({given.fallback})" if given.fallback else given.id
    if operand.type == "Shape":
        return f'binding::{"Input" if given.getter == "Tensor" else "Constant"}Shape("{given.name}", {value})'
    return f"binding::ToSizes({value})" if operand.type == "Sizes" else value


def _signature(parameters: Sequence[Parameter]) -> str:
    """Attributes and outputs go by keyword, so any of them may have a default."""
    positional, keywords = [], []
    for index, parameter in enumerate(parameters):
        tensor_type = f"Tensor(a{index}!)" if parameter.is_written else "Tensor"
        text = f"{parameter.schema_type.replace('Tensor', tensor_type)} {parameter.name}"
        if isinstance(parameter.source, Attr):
            default = "None" if parameter.fallback else schema_literal(parameter.source.default)
            keywords.append(text if default is None else f"{text}={default}")
        elif parameter.is_output:
            keywords.append(text)
        else:
            positional.append(text)
    return ", ".join([*positional, "*", *keywords] if keywords else positional)


class _Allocation:
    """For a formula on lists, it speaks of the tensors at the index `member`."""

    def __init__(self, plan: Plan, parameters: Sequence[Parameter], shapes: ShapeCode | None) -> None:
        self._op, self._shapes = plan.op, shapes
        self._rows = [plan.op.dtypes(row) for row in plan.variants]
        self._ids = {p.name: f"{p.id}[member]" if p.schema_type == "Tensor[]" else p.id for p in parameters}
        self._known = ("Tensor", "Tensor[]") if plan.op.is_foreach else ("Tensor",)
        self._inputs = [p.name for p in parameters if p.schema_type in self._known and not p.is_output]

    def output(self, parameter: Parameter) -> _Output:
        tensor = parameter.source
        if isinstance(tensor, Attr) or parameter.schema_type not in self._known or not (tensor.shape and self._inputs):
            raise _UnknownError
        shape = f"{self._shapes.output(tensor.name)}.dims" if self._shapes else self._shape(tensor.shape)
        return _Output(parameter.id, shape, self._options(tensor.name))

    def _options(self, name: str) -> str:
        for source in self._inputs:
            if all(row[source] == row[name] for row in self._rows):
                return f"{self._ids[source]}.options()"
        dtype, *others = {row[name].name for row in self._rows}
        if others or dtype not in TORCH_DTYPES:
            raise _UnknownError
        return f"{self._ids[self._inputs[0]]}.options().dtype(at::{TORCH_DTYPES[dtype][0]})"

    def _shape(self, rule: Rule | str) -> str:
        match rule:
            case str(source) | Same(source) if source in self._inputs:
                return f"{self._ids[source]}.sizes()"
            case Broadcast(sources):
                text, *others = map(self._shape, sources)
                for other in others:
                    text = f"at::infer_size({text}, {other})"
                return text
            case Reduce(source, axes, keep):
                listed = "{" + ", ".join(map(str, axes or ())) + "}" if isinstance(axes, tuple | None) else None
                listed = listed or self._ids[axes.name if isinstance(axes, Attr) else str(axes)]
                kept = self._ids[keep.name] if isinstance(keep, Attr) else str(keep).lower()
                everything = str(axes is None or self._op.empty_axes_reduce_all).lower()
                return f"binding::Reduced({self._shape(source)}, {listed}, {kept}, {everything})"
            case Split(source, pieces, axis) if not isinstance(axis, str):
                along = self._ids[axis.name] if isinstance(axis, Attr) else axis[0]
                return f"binding::Piece({self._shape(source)}, {pieces}, {along})"
        raise _UnknownError
