"""The parameters of an operator's aclnn function, in its order, as the example and the PyTorch binding pass them."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from opgen.base.signature import Attr, shortest_float
from opgen.emit import cpp
from opgen.hardware import FORMATS
from opgen.schedules.schedule import Schedule
from opgen.spec import Tensor

# The formats in which a tensor is stored as its shape says, each with its rank if it has one.
PLAIN_FORMATS = {"ND": None, "NCHW": 4, "NHWC": 4, "HWCN": 4, "NCDHW": 5, "NDHWC": 5, "NCL": 3, "NC": 2}
FORMAT_BY_CODE = {FORMATS[name]: name for name in PLAIN_FORMATS}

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

# The getter of acl_case.h, the C++ type in PyTorch, and the type in its schema.
_VALUES = {
    "int": ("Int", "int64_t", "int"),
    "float": ("Float", "double", "float"),
    "bool": ("Bool", "bool", "bool"),
    "str": ("String", "std::string", "str"),
    "list_int": ("IntArray", "at::IntArrayRef", "int[]"),
    "list_float": ("FloatArray", "at::ArrayRef<double>", "float[]"),
    "list_bool": ("BoolArray", "const c10::List<bool>&", "bool[]"),
}
_ARRAYS = {"int": "list_int", "float": "list_float", "bool": "list_bool"}
_OWNING_TYPES = {"list_int": "std::vector<int64_t>", "list_float": "std::vector<double>"}


class Parameter(NamedTuple):
    name: str
    id: str
    getter: str
    torch_type: str
    torch_argument: str
    schema_type: str
    source: Tensor | Attr
    is_output: bool = False
    is_written: bool = False  # an output, or an input that is updated in place
    fallback: str = ""  # C++ for a default that the schema cannot spell, and so gives as None

    @property
    def value(self) -> str:
        """C++ for what the caller gave, or else its default."""
        return f"{self.id}.value_or({self.fallback})" if self.fallback else self.id

    @property
    def is_tensor(self) -> bool:
        """Or a list of them."""
        return self.schema_type.startswith("Tensor")


def schema_literal(value: Any) -> str | None:
    """None where PyTorch's schema cannot spell it."""
    if isinstance(value, tuple):
        items = [text for item in value if (text := schema_literal(item)) is not None]
        return f"[{', '.join(items)}]" if len(items) == len(value) else None
    if isinstance(value, str):
        return f"'{value}'" if re.fullmatch(r"[\w .-]*", value, re.ASCII) else None
    if isinstance(value, float):
        return shortest_float(value) if math.isfinite(value) else None
    return None if value is None or value == -(2**63) else str(value)


def aclnn_parameters(schedule: Schedule) -> list[Parameter]:
    """Inputs, attributes, then the outputs that are not in place. A constant input is an array."""
    op, names = schedule.op, schedule.names()
    row = next(iter(schedule.plan.variants))
    overwritten = {tensor.in_place for tensor in op.outputs}

    def value(source: Tensor | Attr, identifier: str, value_type: str) -> Parameter:
        getter, torch_type, schema_type = _VALUES[value_type]
        given, fallback = identifier, ""
        if isinstance(source, Attr) and source.default is not None and schema_literal(source.default) is None:
            fallback = _OWNING_TYPES.get(value_type, "") + cpp.attr_value(value_type, source.default)
            torch_type = f"c10::optional<{_OWNING_TYPES.get(value_type, torch_type)}>"
            given, schema_type = f"{identifier}.value_or({fallback})", f"{schema_type}?"
        argument = given if value_type in _ARRAYS else f"context.{getter}({given})"
        return Parameter(source.name, identifier, getter, torch_type, argument, schema_type, source, fallback=fallback)

    def tensor(index: int, source: Tensor) -> Parameter:
        identifier, is_output = names.tensors[source.name], index >= len(op.inputs)
        if source.constant:
            return value(source, identifier, _ARRAYS.get(row.dtypes[index].kind, "list_int"))
        getter, torch_type, schema_type = (
            ("TensorList", "at::TensorList", "Tensor[]")
            if source.is_list
            else ("Tensor", "const c10::optional<at::Tensor>&", "Tensor?")
            if source.optional
            else ("Tensor", "const at::Tensor&", "Tensor")
        )
        is_written = is_output or source.name in overwritten
        method = ("Output" if is_written else "Input") + ("List" if source.is_list else "")
        argument = f"context.{method}({identifier}, ACL_FORMAT_{FORMAT_BY_CODE.get(row.formats[index], 'ND')})"
        return Parameter(
            source.name, identifier, getter, torch_type, argument, schema_type, source, is_output, is_written
        )

    tensors = [tensor(index, source) for index, source in enumerate(op.tensors) if not source.in_place]
    attrs = [value(attr, names.attrs[attr.name], attr.type) for attr in op.attrs]
    return [*tensors[: len(op.inputs)], *attrs, *tensors[len(op.inputs) :]]
