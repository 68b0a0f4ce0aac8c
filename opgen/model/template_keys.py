"""Templated tiling keys: which instance of a kernel's entry a key stands for."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from opgen.base.signature import Row
from opgen.model.findings import FaultError, Finding
from opgen.model.opdef import dtype_from_code

# As template_argument.h leaves them in preprocessed source.
_LISTING = r'"Opgen{}(\[.*\])"'
_LIST, _MIXED = 1, 2  # forms of a listing; 0 has only ranges
_NO_VALUES = ("struct", "other")
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: lambda a, b: a << b % 64,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
}
_KERNEL_TYPES = {0: "AIV_ONLY", 1: "AIC_ONLY", 4: "MIX_AIV_1_0", 5: "MIX_AIC_1_0", 6: "MIX_AIC_1_1", 7: "MIX_AIC_1_2"}


class Instance(NamedTuple):
    arguments: str  # in C++
    kernel_type: str | None
    tiling_struct: str | None


class _Parameter(NamedTuple):
    kind: str
    name: str
    bits: int
    values: Sequence[int]
    column: int | None  # the tensor whose dtype or format it must be

    def spell(self, value: int) -> str:
        dtype = dtype_from_code(value) if self.kind == "type" else None
        return dtype.cpp if dtype else str(value)


@dataclass(frozen=True)
class TemplateKeys:
    parameters: Sequence[_Parameter]
    selections: Sequence[Mapping[str, Sequence[int]]]  # the name "" has a kernel type that is no parameter
    structs: Sequence[str | None]  # of each selection
    source: str

    def instance(self, key: int, row: Row) -> Instance:
        """Raises FaultError where the real build would have no kernel for this key and row."""
        chosen, rest = {}, key
        for parameter in self.parameters:
            rest, code = divmod(rest, 2**parameter.bits)
            values = parameter.values
            chosen[parameter.name] = code if parameter.kind != "uint" else values[code] if code < len(values) else -1
        if rest or any(chosen[p.name] not in p.values for p in self.parameters):
            raise _fault(f"tiling sets key {key}, which ASCENDC_TPL_ARGS_DECL does not declare", self.source)
        meaning = ", ".join(f"{p.name}={p.spell(chosen[p.name])}" for p in self.parameters)
        selection = next((s for s in self.selections if all(v in s.get(n, ()) for n, v in chosen.items())), None)
        if selection is None:
            raise _fault(f"tiling sets key {key} ({meaning}), which ASCENDC_TPL_SEL does not select", self.source)
        for p in self.parameters:
            if p.column is not None:
                actual = row.dtypes[p.column].code if p.kind == "type" else row.formats[p.column]
                if actual != chosen[p.name]:
                    message = f"tiling sets key {key} ({meaning}), but the tensor that {p.name} is bound to"
                    raise _fault(f"{message} has {p.spell(actual)}", self.source)
        types = [*selection.get("", ()), *(chosen[p.name] for p in self.parameters if p.kind == "kernel")]
        return Instance(
            ", ".join(p.spell(chosen[p.name]) for p in self.parameters),
            next((f"KERNEL_TYPE_{_KERNEL_TYPES[code]}" for code in types if code in _KERNEL_TYPES), None),
            self.structs[self.selections.index(selection)],
        )


def read_template_keys(preprocessed: str, source: str, inputs: int, tensors: int) -> TemplateKeys | None:
    """None for a kernel that declares no template arguments."""
    if '"OpgenDeclared' not in preprocessed:
        return None
    try:
        parameters = [_parameter(item, inputs, tensors) for item in _listing(preprocessed, "Declared")]
        selected = _listing(preprocessed, "Selected")
        selections = [
            {name: _listed(rest) if kind == "uint" else rest for kind, name, *rest in items if kind not in _NO_VALUES}
            for items in selected
        ]
        structs = [next((name for kind, name, *_ in items if kind == "struct"), None) for items in selected]
    except (ValueError, SyntaxError, TypeError, IndexError, ZeroDivisionError):
        message = "the build reads ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL as text, so their values must be numbers"
        raise _fault(f"{message} or macros for them, in the number that each form takes", source) from None
    for p in parameters:
        if p.kind == "uint" and len(p.values) > 2**p.bits:
            raise _fault(f"{p.name} has {len(p.values)} values, and its width holds {2**p.bits}", source)
    if (bits := sum(p.bits for p in parameters)) > 64:
        raise _fault(f"the template arguments take {bits} bits, and a tiling key has 64", source)
    return TemplateKeys(parameters, selections, structs, source)


def _fault(message: str, source: str) -> FaultError:
    return FaultError(Finding("tiling-key", message, source))


def _listing(preprocessed: str, name: str) -> Any:
    found = re.search(_LISTING.format(name), preprocessed)
    text = re.sub(r"\b(\d+|0[xX][\da-fA-F]+)[uUlL]+\b", r"\1", found[1].replace('\\"', '"')) if found else "[]"
    return _value(ast.parse(text, mode="eval").body)


def _value(node: ast.expr) -> Any:
    match node:
        case ast.List(items):
            return list(map(_value, items))
        case ast.Name("true" | "false" as word):
            return int(word == "true")
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](int(_value(left)), int(_value(right)))
    return ast.literal_eval(node)


def _parameter(item: Sequence[Any], inputs: int, tensors: int) -> _Parameter:
    kind, name, *rest = item
    if kind == "uint":
        return _Parameter(kind, name, rest[0], _listed(rest[1:]), None)
    bound = [value for value in rest if isinstance(value, tuple)]
    sides = {"input": range(inputs), "output": range(inputs, tensors)}
    column = sides[bound[0][0]][bound[0][1]] if bound else None
    values = [value for value in rest if value not in bound]
    return _Parameter(kind, name, 1 if kind == "bool" else 8, values or range(256), column)


def _listed(listing: Sequence[int]) -> Sequence[int]:
    form, *rest = listing
    if form == _LIST:
        return rest
    ranges, *ends = rest
    values = [value for index in range(ranges) for value in range(ends[2 * index], ends[2 * index + 1] + 1)]
    return values + (ends[2 * ranges :] if form == _MIXED else [])
