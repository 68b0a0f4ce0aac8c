"""What follows a dot and is not called: `x.shape`, `x.T`, `np.pi`, `torch.float16`."""

from __future__ import annotations

import ast
import math

from opgen.base.errors import suggest
from opgen.ir.formula.views import Product
from opgen.spec.formula.dtypes import dtype_of
from opgen.spec.formula.lists import length, shape_of
from opgen.spec.formula.measures import measure
from opgen.spec.formula.reader import Reader, spelled_dtype
from opgen.spec.formula.source import bare_name
from opgen.spec.formula.values import Listing, NamedType, Value

_LIBRARIES = {"np": "np", "numpy": "np", "math": "math", "scipy": "np", "torch": "torch", "F": "torch", "nn": "torch"}
_PACKAGES = ("nn", "functional", "special", "linalg")
_CONSTANTS = {"pi": math.pi, "inf": math.inf, "e": math.e}
_FLOAT_BITS = {"float16": (10, 15), "bfloat16": (7, 127), "float32": (23, 127)}  # of the fraction; the largest exponent
_PROPERTIES = ("shape", "size", "ndim", "dtype", "T", "mT")


def library(reader: Reader, tree: ast.expr) -> str | None:
    """`np`, `torch` or `math` for a prefix."""
    while isinstance(tree, ast.Attribute) and tree.attr in _PACKAGES:
        tree = tree.value
    is_free = isinstance(tree, ast.Name) and tree.id not in reader.bound and tree.id not in reader.scope.names
    return _LIBRARIES.get(tree.id) if isinstance(tree, ast.Name) and is_free else None


def member(reader: Reader, tree: ast.Attribute) -> Value:
    name, owner, scope = tree.attr, tree.value, reader.scope
    if library(reader, owner):
        if name in _CONSTANTS:
            return reader.written("const", value=_CONSTANTS[name])
        if dtype := spelled_dtype(name):
            return NamedType(dtype)
        raise reader.error(f"a formula cannot hold {reader.quoted()}", f"If it is a function, call it: {name}(...)")
    if isinstance(owner, ast.Call) and isinstance(owner.func, ast.Attribute) and owner.func.attr in ("finfo", "iinfo"):
        return reader.written("const", value=_limit(reader, owner.args, name))
    tensor = bare_name(owner)
    if name == "dtype" and (tensor in scope.outputs or (tensor in scope.inputs and tensor not in reader.bound)):
        return NamedType(scope.type_variables.get(tensor, tensor))
    value = reader.value(owner, 2 if name in ("values", "indices") else None)
    if isinstance(value, Listing) and value.of == "extremes" and name in ("values", "indices"):
        return (value.fixed or [])[name == "indices"]
    x = reader.as_term(value, owner)
    match name:
        case "shape":
            return shape_of(x)
        case "size":
            return measure(reader, 1 if x.node.on_host else Product((x.dims(),)))
        case "ndim":
            return length(reader, shape_of(x), tree)
        case "dtype":
            return NamedType(dtype_of(x))
        case "T":
            return x.view("reverse_axes")
        case "mT":
            return x.view("swap_axes", -2, -1)
    raise reader.error(f"a tensor in a formula has no '{name}'", suggest(name, _PROPERTIES, "It has"))


def _limit(reader: Reader, args: list[ast.expr], name: str) -> float:
    """`torch.finfo(x.dtype).min` and its kin."""
    target = reader.dtype(args[0]) if len(args) == 1 else ""
    dtypes = list(set(reader.scope.dtypes.get(target, ()))) if isinstance(target, str) else [target]
    limits: dict[str, float] = {}
    if len(dtypes) == 1 and dtypes[0].name in _FLOAT_BITS:
        fraction, exponent = _FLOAT_BITS[dtypes[0].name]
        largest = (2 - 2.0**-fraction) * 2.0**exponent
        limits = {"min": -largest, "max": largest, "eps": 2.0**-fraction, "tiny": 2.0 ** (1 - exponent)}
    elif len(dtypes) == 1 and dtypes[0].kind == "int":
        count = 2 ** (8 * dtypes[0].size)
        least = 0 if dtypes[0].name.startswith("u") else -count // 2
        limits = {"min": least, "max": least + count - 1}
    if name not in limits:
        message = f"{reader.quoted()} is not one number for all the dtypes of the spec"
        raise reader.error(message, "Name the dtype, as in torch.finfo(torch.float16).min, or write -inf")
    return limits[name]
