"""Reads the `values` key of an input: the range of its data."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from opgen.base.errors import Diagnostic, Position, collecting, problem
from opgen.hardware import DType
from opgen.ir.operator import Operator, ValueRange
from opgen.ir.shapes.ends import within_dtype
from opgen.ir.shapes.rules import Arithmetic, Dim, terms
from opgen.spec.condition_parser import ConditionParser
from opgen.spec.document import Value
from opgen.spec.models import SpecModel
from opgen.spec.rule_parser import dim_names, list_entries, whole_number

_EXAMPLE = "For example `values: [0, 1]` or `values: [0, V - 1]`"
_WHOLE = re.compile(r"[+-]?[0-9]{1,20}")
_REAL = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|\.?inf)", re.IGNORECASE)


class _EndParser(ConditionParser):
    """An end is written as a size is, and may be negative."""

    _subject = "an end of a range"

    def end(self, text: str) -> Dim:
        return self._dim(self._tree(text, f"'{text[:60]}' is not a number or a size", _EXAMPLE))

    def _dim(self, tree: ast.expr) -> Dim:
        if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub) and whole_number(tree) is None:
            return Arithmetic("-", 0, self._dim(tree.operand))
        return super()._dim(tree)


def with_value_ranges(op: Operator, model: SpecModel, document: Value, problems: list[Diagnostic]) -> Operator:
    rows = () if problems else op.rows  # earlier problems may have left them incomplete
    for name in (name for name, tensor in model.outputs.items() if tensor.values is not None):
        message = f"'{name}' is an output, and `values` is the range of an input's data"
        problems.append(Diagnostic(document.key_at("outputs", name, "values"), message))
    inputs = []
    for index, tensor in enumerate(op.inputs):
        given, values = model.inputs[tensor.name].values, None
        with collecting(problems):
            if given is not None:
                dtypes = dict.fromkeys(row.dtypes[index] for row in rows)
                values = _read(given, op, model, tensor.name, dtypes, document.at("inputs", tensor.name, "values"))
        inputs.append(tensor._replace(values=values))
    return replace(op, inputs=tuple(inputs))


def _read(
    given: Any, op: Operator, model: SpecModel, name: str, dtypes: Iterable[DType], position: Position
) -> ValueRange:
    plain = isinstance(given, list) and all(isinstance(item, str) for item in given)
    entries = list_entries(given) if plain else []
    if len(entries) != 2:
        raise problem(position, f"the values of '{name}' are a list of the least and the largest", _EXAMPLE)
    low, high = (_end(entry, op, model, position) for entry in entries)
    least, most = (
        end if isinstance(end, int | float) else open_ for end, open_ in ((low, -math.inf), (high, math.inf))
    )
    shown = f"[{', '.join(entries)}]"
    if least > most:
        raise problem(position, f"the values of '{name}' are {shown}, and the least must come first")
    for dtype in dtypes:
        if dtype.kind == "other":
            raise problem(position, f"'{name}' may be {dtype}, whose values opgen cannot draw from a range")
        if within_dtype(least, most, dtype) is None:
            raise problem(position, f"'{name}' may be {dtype}, which has no value in {shown}")
    return ValueRange(low, high)


def _end(text: str, op: Operator, model: SpecModel, position: Position) -> Dim | float:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _REAL.fullmatch(text):
        return float(text.lower().replace(".inf", "inf"))
    names = dict.fromkeys(name for tensor in model.inputs.values() for name in dim_names(tensor.shape))
    end = _EndParser(op, names, position).end(text)
    required = {name for tensor in model.inputs.values() if not tensor.optional for name in dim_names(tensor.shape)}
    for term in terms([end]):
        if isinstance(term, str) and term not in required:
            raise problem(position, f"only an optional input has the dim '{term}', so no range can follow from it")
    return end
