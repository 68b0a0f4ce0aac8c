"""Generates Ascend C operator projects from a one-page spec, and verifies them without an NPU.

Each name is imported when it is first used, so that generating never pays for NumPy.
"""

TYPE_CHECKING = False  # `typing` is not imported either: the command can catch Ctrl-C only once this module is loaded
if TYPE_CHECKING:
    from typing import Any

    from opgen.api.checking import check
    from opgen.api.dispatching import check_support, select_formats
    from opgen.api.explaining import explain
    from opgen.api.generating import generate, remove, restore, undo
    from opgen.api.inferring import infer
    from opgen.api.launching import run_program
    from opgen.api.learning import Course
    from opgen.api.migrating import gen, import_prototype
    from opgen.api.pytorch.registering import torch_ops
    from opgen.api.running import run
    from opgen.api.starting import copy_template, new_spec, template_names
    from opgen.api.timing import Timer
    from opgen.base.errors import InputError, OpgenError, RefusalError
    from opgen.model import FaultError, NotModelledError
    from opgen.project.transaction import ConflictError
    from opgen.spec import json_schema, parse_spec
    from opgen.spec.prototypes import load_spec
    from opgen.verify import verify_project

__all__ = [
    "ConflictError",
    "Course",
    "FaultError",
    "InputError",
    "NotModelledError",
    "OpgenError",
    "RefusalError",
    "Timer",
    "check",
    "check_support",
    "copy_template",
    "explain",
    "gen",
    "generate",
    "import_prototype",
    "infer",
    "json_schema",
    "load_spec",
    "new_spec",
    "parse_spec",
    "remove",
    "restore",
    "run",
    "run_program",
    "select_formats",
    "template_names",
    "torch_ops",
    "undo",
    "verify_project",
]

_HOMES = {
    "ConflictError": "project.transaction",
    "Course": "api.learning",
    "FaultError": "model",
    "InputError": "base.errors",
    "NotModelledError": "model",
    "OpgenError": "base.errors",
    "RefusalError": "base.errors",
    "Timer": "api.timing",
    "check": "api.checking",
    "check_support": "api.dispatching",
    "select_formats": "api.dispatching",
    "gen": "api.migrating",
    "import_prototype": "api.migrating",
    "explain": "api.explaining",
    "generate": "api.generating",
    "infer": "api.inferring",
    "json_schema": "spec",
    "load_spec": "spec.prototypes",
    "new_spec": "api.starting",
    "copy_template": "api.starting",
    "template_names": "api.starting",
    "remove": "api.generating",
    "restore": "api.generating",
    "torch_ops": "api.pytorch.registering",
    "undo": "api.generating",
    "parse_spec": "spec",
    "run": "api.running",
    "run_program": "api.launching",
    "verify_project": "verify",
}


def __getattr__(name: str) -> "Any":
    import importlib

    if name not in _HOMES:
        raise AttributeError(f"module 'opgen' has no attribute '{name}'")
    return getattr(importlib.import_module(f"opgen.{_HOMES[name]}"), name)
