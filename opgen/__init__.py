"""Generates Ascend C operator projects from a one-page spec, and verifies them without an NPU.

Each name is imported when it is first used, so that generating never pays for NumPy.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from opgen.errors import InputError, OpgenError, RefusalError

if TYPE_CHECKING:
    from opgen.api.generating import generate, new_spec
    from opgen.api.inferring import infer
    from opgen.api.running import run
    from opgen.model import FaultError
    from opgen.project.update import ConflictError
    from opgen.spec import json_schema, load_spec, parse_spec
    from opgen.toolkit import check
    from opgen.verify import verify_project

__all__ = [
    "ConflictError",
    "FaultError",
    "InputError",
    "OpgenError",
    "RefusalError",
    "check",
    "generate",
    "infer",
    "json_schema",
    "load_spec",
    "new_spec",
    "parse_spec",
    "run",
    "verify_project",
]

_HOMES = {
    "ConflictError": "project.update",
    "FaultError": "model",
    "check": "toolkit",
    "generate": "api.generating",
    "infer": "api.inferring",
    "json_schema": "spec",
    "load_spec": "spec",
    "new_spec": "api.generating",
    "parse_spec": "spec",
    "run": "api.running",
    "verify_project": "verify",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'opgen' has no attribute '{name}'")
    return getattr(importlib.import_module(f"opgen.{_HOMES[name]}"), name)
