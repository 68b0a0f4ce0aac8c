"""An output's dtype as a rule: `same(x)`, `promote(a, b)` or `attr(dst_type)`."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import Position, RefusalError, problem, suggest
from opgen.base.signature import Attr, AttrValue, bind_attrs, format_attr_value, named_dtype
from opgen.hardware import DType
from opgen.hardware.dtypes import promote
from opgen.ir.operator import Operator

_CALL = re.compile(r"\s*(same|promote|attr)\s*\((.*)\)\s*", re.IGNORECASE | re.DOTALL)


class DtypeRule(NamedTuple):
    function: str
    names: tuple[str, ...]
    position: Position

    def from_inputs(self, dtypes: Mapping[str, DType]) -> DType:
        for name in self.names:
            if name not in dtypes:
                message = f"{self.function}() takes inputs, and '{name}' is not one"
                raise problem(self.position, message, suggest(name, dtypes, "Inputs"))
        if self.function == "same" and len(self.names) > 1:
            raise problem(self.position, "same() takes one input")
        return functools.reduce(self._promote, (dtypes[name] for name in self.names))

    def _promote(self, a: DType, b: DType) -> DType:
        if (result := promote(a, b)) is None:
            raise problem(self.position, f"{a} and {b} have no common dtype")
        return result

    def attr(self, attrs: Sequence[Attr]) -> Attr:
        """The attribute of `attr(name)`. Each of its choices names a dtype."""
        name, known = ", ".join(self.names), {attr.name: attr for attr in attrs}
        if name not in known:
            raise problem(self.position, f"attr() takes an attribute, and '{name}' is not one", suggest(name, known))
        attr = known[name]
        if attr.type not in ("int", "str") or not attr.choices:
            hint = "For example `{type: int, choices: [float16, float32]}`"
            raise problem(self.position, f"to give a dtype, '{name}' must be an int or a str with choices", hint)
        for choice in attr.choices:
            if named_dtype(choice) is None:
                raise problem(self.position, f"the choice {format_attr_value(choice)} of '{name}' is not a dtype")
        return attr


def read_dtype_rule(spellings: Sequence[str], position: Position) -> DtypeRule | None:
    call = _CALL.fullmatch(spellings[0]) if len(spellings) == 1 else None
    return call and DtypeRule(call[1].lower(), tuple(name.strip() for name in call[2].split(",")), position)


def chosen_dtypes(op: Operator, attrs: Mapping[str, AttrValue]) -> dict[str, DType]:
    """The dtype of each output that an attribute chooses. Raises RefusalError for a value outside its choices."""
    chosen = {}
    for tensor in op.outputs:
        if attr := tensor.dtype_attr:
            value = bind_attrs(op.name, [attr], {k: v for k, v in attrs.items() if k == attr.name})[attr.name]
            if value not in attr.choices or (dtype := named_dtype(value)) is None:
                raise RefusalError(f"[{op.name}] {attr.name} must be one of: {', '.join(map(str, attr.choices))}")
            chosen[tensor.name] = dtype
    return chosen
