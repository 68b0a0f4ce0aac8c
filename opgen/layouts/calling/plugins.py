"""The plugins that map an operator of TensorFlow or ONNX to ours."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.opdef import attr_literal
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.ir.packaging import as_declared

FRAMEWORKS = ("tensorflow", "onnx")
_TEMPLATES = "layouts/msopgen/framework/"
_ONNX_TYPES = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "str": "ge::AscendString",
    "list_int": "std::vector<int64_t>",
    "list_float": "std::vector<float>",
    "list_bool": "std::vector<bool>",
}


class _TensorList(NamedTuple):
    name: str
    side: str
    counter: str


class _OnnxAttr(NamedTuple):
    name: str
    type: str | None
    required: bool
    fallback: str  # the C++ of a default that the OpDef lacks


class _Plugin(NamedTuple):
    op: Operator
    tensor_lists: list[_TensorList]
    onnx_attrs: list[_OnnxAttr]


def plugin_text(op: Operator, framework: str, templates: Templates) -> str:
    plugin = _Plugin(op, _lists(op), list(map(_onnx_attr, op.attrs)))
    return templates.render(f"{_TEMPLATES}{framework}_plugin.cpp", plugin)


def onnx_header(templates: Templates) -> str:
    """onnx_attributes.h, which the plugin of an operator with attributes includes."""
    return templates.render(f"{_TEMPLATES}onnx_attributes.h")


def onnx_warning(op: Operator) -> str:
    unfinished = _lists(op) or any(attr.type not in _ONNX_TYPES for attr in op.attrs)
    return f"{op.name}: its ONNX plugin has a TODO for each tensor list and each list of lists" if unfinished else ""


def _onnx_attr(attr: Attr) -> _OnnxAttr:
    cpp_type, required = _ONNX_TYPES.get(attr.type), as_declared(attr).default is None
    fallback = attr_literal(attr, attr.default) if required and attr.default is not None else ""
    fallback = f"{cpp_type}({fallback})" if fallback and attr.type == "str" else fallback
    return _OnnxAttr(attr.name, cpp_type, required, fallback)


def _lists(op: Operator) -> list[_TensorList]:
    listed = [tensor for tensor in op.tensors if tensor.is_list]
    return [
        _TensorList(
            tensor.declared, "kInput" if tensor in op.inputs else "kOutput", f"N{number}" if number > 1 else "N"
        )
        for number, tensor in enumerate(listed, 1)
    ]
