"""A user's Python file that gives the expected values of a hand-written kernel."""

from __future__ import annotations

import ast
import contextlib
import inspect
import itertools
import runpy
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.arrays import Array, convert, numpy_type
from opgen.base.errors import Position, problem, suggest
from opgen.base.signature import Shape, format_shape, members, owner, read_attr_value
from opgen.base.text import plural
from opgen.cases.attributes import Edges
from opgen.hardware import DType
from opgen.ir.operator import Operator
from opgen.model import OpDef
from opgen.verify.pytorch import as_array, as_tensor, imports_torch, lacks_torch, seeded, wants_arrays

_MAKER_PARAMETERS = ("rng", "shapes", "dtypes", "attrs")
_GIVEN_TENSORS = (
    "The file imports torch, so the function is given tensors. For arrays, annotate a parameter as np.ndarray"
)
_ONE_AT_A_TIME = threading.Lock()  # nothing says that the user's code is safe in threads


@contextlib.contextmanager
def _users_code(path: Path, hint: str = "") -> Iterator[None]:
    try:
        with _ONE_AT_A_TIME, contextlib.redirect_stdout(sys.stderr), np.errstate(all="ignore"):
            yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 0
        cause = error.msg if isinstance(error, SyntaxError) else getattr(error, "strerror", None) or error
        place = Position(str(path), line or 0)
        if isinstance(error, ModuleNotFoundError) and lacks_torch(error):
            hint = "Install it beside opgen, with `pip install torch`. A build for the CPU is enough"
            raise problem(place, "the reference needs PyTorch, which is not installed", hint) from None
        hint = hint if isinstance(error, TypeError | AttributeError) else ""
        raise problem(place, f"the reference fails with {type(error).__name__}: {cause}", hint) from None


def _place_of(path: Path, function: Callable[..., Any]) -> Position:
    return Position(str(path), getattr(getattr(inspect.unwrap(function), "__code__", None), "co_firstlineno", 0))


def _fitted(name: str, array: Array, shape: Shape, dtype: DType, place: Position) -> Array:
    if array.dtype.kind not in "biuf":
        raise problem(place, f"`inputs` must give numbers for {name}")
    if array.shape != shape:
        raise problem(place, f"`inputs` gives {name} the shape {format_shape(array.shape)}, not {format_shape(shape)}")
    converted = convert(array, dtype)
    if dtype.kind != "float" and not np.array_equal(converted, array):
        raise problem(place, f"`inputs` gives {name} the value {array[converted != array][0]}, which is no {dtype}")
    return converted


def _edges(tree: ast.AST, op: Operator | OpDef) -> Edges:
    """The constants that the file compares an attribute's name with. The kernel most likely branches there too."""
    types = {attr.name: attr.type for attr in op.attrs if attr.type in ("int", "float", "str")}
    edges = []
    for node in ast.walk(tree):
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        names = [side.id for side in sides if isinstance(side, ast.Name) and side.id in types]
        items = [item for side in sides for item in getattr(side, "elts", [side])]
        for name, item in itertools.product(names, items):
            with contextlib.suppress(ValueError, TypeError):
                edge = ast.literal_eval(item)
                if isinstance(edge, str) == (types[name] == "str"):
                    edges.append((name, read_attr_value(types[name], edge)))
    return tuple(dict.fromkeys(edges))


class Reference:
    def __init__(
        self,
        path: Path,
        function: Callable[..., Any],
        op: Operator | OpDef,
        make_inputs: Callable[..., Any] | None = None,
        edges: Edges = (),
        uses_torch: bool = False,
        takes_tensors: bool = False,
    ) -> None:
        self.path, self._function, self._op, self._make_inputs = path, function, op, make_inputs
        self._place = _place_of(path, function)
        self.edges, self._uses_torch, self._takes_tensors = edges, uses_torch, takes_tensors
        if make_inputs is not None:
            try:
                inspect.signature(make_inputs).bind(*_MAKER_PARAMETERS)
            except TypeError:
                hint = f"Write `def {make_inputs.__name__}({', '.join(_MAKER_PARAMETERS)}): ...`, or rename it"
                message = f"`{make_inputs.__name__}` makes the inputs, so it takes four arguments"
                raise problem(_place_of(path, make_inputs), message, hint) from None
        known = [*(tensor.name for tensor in op.inputs), *(attr.name for attr in op.attrs)]
        parameters = inspect.signature(function).parameters.values()
        for p in parameters:
            if p.name not in known and p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL):
                hint = f"Name the parameters after these: {', '.join(known)}"
                raise problem(self._place, f"{op.name} has no input or attribute '{p.name}'", hint)
        self._wanted = set(known if any(p.kind == p.VAR_KEYWORD for p in parameters) else (p.name for p in parameters))

    @property
    def makes_inputs(self) -> bool:
        return self._make_inputs is not None

    @property
    def data_inputs(self) -> list[str]:
        """Those that the function takes, and that the host does not read."""
        return [tensor.name for tensor in self._op.inputs if self.takes(tensor.name) and not tensor.value_depend]

    def takes(self, name: str) -> bool:
        return name in self._wanted

    def inputs(
        self, seed: int, shapes: Mapping[str, Shape], dtypes: Mapping[str, DType], attrs: Mapping[str, Any]
    ) -> dict[str, Array]:
        """Those that the file makes itself. Here the members of a list `x` are `x[0]`, `x[1]` and so on."""
        if self._make_inputs is None:
            return {}
        op, place = self._op, _place_of(self.path, self._make_inputs)
        names = [tensor.name for tensor in op.inputs]
        given = {
            name: [shapes[m] for m in members(name, shapes)] if name in op.lists else shapes.get(name) for name in names
        }
        with _users_code(self.path), seeded(seed) if self._uses_torch else contextlib.nullcontext():
            types = {name: numpy_type(dtypes[name]) for name in names}
            made = self._make_inputs(np.random.default_rng(seed), given, types, dict(attrs))
        if not isinstance(made, dict):
            raise problem(place, "`inputs` must return a dict of arrays, by the inputs' names")
        found: dict[str, Any] = {}
        for name, value in made.items():
            if name not in names:
                raise problem(place, f"{op.name} has no input '{name}'", suggest(str(name), names, "Its inputs"))
            own = members(name, shapes)
            if name in op.lists and not (isinstance(value, list | tuple) and len(value) == len(own)):
                raise problem(place, f"`inputs` must give a list of {plural(len(own), 'array')} for {name}")
            found |= dict(zip(own, value if name in op.lists else [value], strict=False))
        with _users_code(self.path):
            arrays = {name: as_array(value) for name, value in found.items()}
        return {name: _fitted(name, x, shapes[name], dtypes[owner(name)], place) for name, x in arrays.items()}

    def outputs(
        self, inputs: Mapping[str, Array], attrs: Mapping[str, Any], dtypes: Mapping[str, DType], real: type
    ) -> dict[str, Array]:
        """Each output, rounded to its dtype. Float inputs are given to the function as `real`."""
        op = self._op
        names = [p.name for p in op.outputs] if isinstance(op, OpDef) else [tensor.declared for tensor in op.outputs]
        with _users_code(self.path, _GIVEN_TENSORS if self._takes_tensors else ""):
            result = self._in_torch(inputs, attrs, real) if self._takes_tensors else self._call(inputs, attrs, real)
            if isinstance(result, dict):
                result = tuple(result.get(name) for name in names)
            values = result if isinstance(result, tuple) else (result,)
            if len(values) > len(names) == 1 and op.outputs[0].is_list:  # a tuple, as torch.split gives
                values = (values,)
            found: dict[str, Any] = {}
            for (name, is_list), value in zip([(t.name, t.is_list) for t in op.outputs], values, strict=False):
                listed = value if is_list and isinstance(value, list | tuple) else [value] * len(dtypes)
                found |= dict(zip(members(name, dtypes), listed, strict=False))
            arrays = {name: as_array(found.get(name)) for name in dtypes}
        if len(values) != len(names) or any(array.dtype.kind not in "biuf" for array in arrays.values()):
            hint = "Return an array, or for several outputs a tuple or a dict"
            raise problem(self._place, f"the reference must return numbers for {', '.join(names)}", hint)
        return {name: convert(array, dtypes[name]) for name, array in arrays.items()}

    def _in_torch(self, inputs: Mapping[str, Array], attrs: Mapping[str, Any], real: type) -> Any:
        try:
            return self._call(inputs, attrs, real, tensors=True)
        except RuntimeError:
            # PyTorch's products and norms do not promote, so `x.float() @ w` works only in float32.
            return self._call(inputs, attrs, np.float32, tensors=True)
        except (TypeError, AttributeError):
            # Release 0.1.0 gave every file arrays, so one may use both libraries and expect those.
            with contextlib.suppress(Exception):
                return self._call(inputs, attrs, real)
            raise

    def _call(self, inputs: Mapping[str, Array], attrs: Mapping[str, Any], real: type, tensors: bool = False) -> Any:
        """The function gets copies, so it may work in place."""
        copies = {name: x.astype(real if x.dtype.kind == "f" else x.dtype) for name, x in inputs.items()}
        arguments = {name: as_tensor(x) for name, x in copies.items()} if tensors else copies
        lists = {name: [arguments[each] for each in members(name, arguments)] for name in self._op.lists}
        given = {**dict.fromkeys(tensor.name for tensor in self._op.inputs), **arguments, **lists, **attrs}
        return self._function(**{name: value for name, value in given.items() if name in self._wanted})


def load_references(path: Path, ops: Sequence[Operator | OpDef]) -> dict[str, Reference]:
    """Runs the file. An operator's function is named as its kernel is, or `reference` where there is one operator."""
    with _users_code(path):
        namespace = runpy.run_path(str(path))
        tree = ast.parse(path.read_bytes())
    functions = {name: value for name, value in namespace.items() if inspect.isfunction(value)}
    references, uses_torch = {}, imports_torch(tree)
    for op in ops:
        names = ["reference", op.snake] if len(ops) == 1 else [op.snake]
        if function := next((functions[name] for name in names if name in functions), None):
            maker = functions.get(f"{op.snake}_inputs") or functions.get("inputs")
            maker = None if maker is function else maker
            takes_tensors = uses_torch and not wants_arrays(function)
            references[op.name] = Reference(path, function, op, maker, _edges(tree, op), uses_torch, takes_tensors)
    if not references:
        wanted = "`reference`" if len(ops) == 1 else f"for any of {', '.join(op.snake for op in ops)}"
        hint = f"Write `def reference({', '.join(t.name for t in ops[0].inputs)}): ...`"
        hint += ", and pass --op" if len(ops) > 1 else ""
        raise problem(Position(str(path)), f"this file has no function {wanted}", hint)
    return references
