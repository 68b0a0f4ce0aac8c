"""Lets a reference be written in PyTorch, which is imported only for a file that imports it."""

from __future__ import annotations

import ast
import contextlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from opgen.base.arrays import Array


def imports_torch(tree: ast.AST) -> bool:
    """False where torch is not installed: the file's own import then fails, or the file has provided for that."""
    modules = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level]
    named = any(module.partition(".")[0] == "torch" for module in modules)
    return named and importlib.util.find_spec("torch") is not None


def lacks_torch(error: ModuleNotFoundError) -> bool:
    return (error.name or "").partition(".")[0] == "torch" and importlib.util.find_spec("torch") is None


def wants_arrays(function: Callable[..., Any]) -> bool:
    """Whether it annotates a parameter as a NumPy array."""
    return any("ndarray" in str(each.annotation).lower() for each in inspect.signature(function).parameters.values())


def as_tensor(array: Array) -> Any:
    return importlib.import_module("torch").from_numpy(np.asarray(array, order="C"))


def as_array(value: Any) -> Array:
    """A tensor may require grad, or have a float dtype that NumPy lacks."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        return np.asarray(value)
    narrow = value.is_floating_point() and value.dtype != torch.float64
    return np.asarray((value.float() if narrow else value).numpy(force=True))


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Makes `torch.randn` and its like repeatable, and leaves the caller's generator as it was."""
    torch = importlib.import_module("torch")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
