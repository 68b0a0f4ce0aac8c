"""A user's Python file that gives the expected values of a hand-written kernel."""

from __future__ import annotations

import contextlib
import inspect
import runpy
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opgen.arrays import Array, convert
from opgen.errors import Position, problem
from opgen.hardware import DType
from opgen.model import OpDef
from opgen.signature import members
from opgen.spec import Operator

_ONE_AT_A_TIME = threading.Lock()  # nothing says that the user's code is safe in threads


@contextlib.contextmanager
def _users_code(path: Path) -> Iterator[None]:
    try:
        with _ONE_AT_A_TIME, contextlib.redirect_stdout(sys.stderr), np.errstate(all="ignore"):
            yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 0
        cause = error.msg if isinstance(error, SyntaxError) else getattr(error, "strerror", None) or error
        raise problem(
            Position(str(path), line or 0), f"the reference fails with {type(error).__name__}: {cause}"
        ) from None


class Reference:
    def __init__(self, path: Path, function: Callable[..., Any], op: Operator | OpDef) -> None:
        self.path, self._function, self._op = path, function, op
        self._place = Position(str(path), getattr(getattr(function, "__code__", None), "co_firstlineno", 0))
        known = [*(tensor.name for tensor in op.inputs), *(attr.name for attr in op.attrs)]
        parameters = inspect.signature(function).parameters.values()
        for p in parameters:
            if p.name not in known and p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL):
                hint = f"Name the parameters after these: {', '.join(known)}"
                raise problem(self._place, f"{op.name} has no input or attribute '{p.name}'", hint)
        self._wanted = set(known if any(p.kind == p.VAR_KEYWORD for p in parameters) else (p.name for p in parameters))

    def outputs(
        self, inputs: Mapping[str, Array], attrs: Mapping[str, Any], dtypes: Mapping[str, DType], real: type
    ) -> dict[str, Array]:
        """Each output, rounded to its dtype. Float inputs are given to the function as `real`."""
        op = self._op
        names = [p.name for p in op.outputs] if isinstance(op, OpDef) else [tensor.declared for tensor in op.outputs]
        with _users_code(self.path):
            arguments = {
                name: array.astype(real if array.dtype.kind == "f" else array.dtype) for name, array in inputs.items()
            }
            lists = {name: [arguments[each] for each in members(name, arguments)] for name in self._op.lists}
            given = {**dict.fromkeys(tensor.name for tensor in op.inputs), **arguments, **lists, **attrs}
            result = self._function(**{name: value for name, value in given.items() if name in self._wanted})
            values = (
                [result.get(name) for name in names]
                if isinstance(result, dict)
                else result
                if isinstance(result, tuple)
                else [result]
            )
            found: dict[str, Any] = {}
            for (name, is_list), value in zip([(t.name, t.is_list) for t in op.outputs], values, strict=False):
                listed = value if is_list and isinstance(value, list) else [value] * len(dtypes)
                found |= dict(zip(members(name, dtypes), listed, strict=False))
            arrays = {name: np.asarray(found.get(name)) for name in dtypes}
        if len(values) != len(names) or any(array.dtype.kind not in "biuf" for array in arrays.values()):
            hint = "Return an array, or for several outputs a tuple or a dict"
            raise problem(self._place, f"the reference must return numbers for {', '.join(names)}", hint)
        return {name: convert(array, dtypes[name]) for name, array in arrays.items()}


def load_references(path: Path, ops: Sequence[Operator | OpDef]) -> dict[str, Reference]:
    """Runs the file. An operator's function is named as its kernel is, or `reference` where there is one operator."""
    with _users_code(path):
        namespace = runpy.run_path(str(path))
    references = {}
    for op in ops:
        names = ["reference", op.snake] if len(ops) == 1 else [op.snake]
        if function := next((namespace[name] for name in names if inspect.isfunction(namespace.get(name))), None):
            references[op.name] = Reference(path, function, op)
    if not references:
        wanted = "`reference`" if len(ops) == 1 else f"for any of {', '.join(op.snake for op in ops)}"
        hint = f"Write `def reference({', '.join(t.name for t in ops[0].inputs)}): ...`" + ", and pass --op" * (
            len(ops) > 1
        )
        raise problem(Position(str(path)), f"this file has no function {wanted}", hint)
    return references
