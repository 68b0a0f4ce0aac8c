"""`torch_ops`: gives PyTorch's dispatcher the schemas of a project, with the model behind them."""

from __future__ import annotations

import importlib
import itertools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from opgen.api.pytorch.calls import ModelOperator, TorchRefusalError
from opgen.base.errors import InputError
from opgen.base.progress import Progress, silent
from opgen.emit.templates import Templates
from opgen.layouts.calling.gradients import gradients_text
from opgen.layouts.calling.schemas import own_operators, torch_obstacle
from opgen.layouts.registry import open_layout
from opgen.layouts.torch_operator import TorchOperator
from opgen.model import Includes, Project, read_options
from opgen.model.sources import find_project
from opgen.project.state import State, require_state
from opgen.project.textfile import read_text
from opgen.schedules.schedule import Schedule

_LIBRARIES: list[object] = []  # PyTorch takes a library's operators away when it is collected
_NUMBERS = itertools.count(1)


def torch_ops(
    directory: str | os.PathLike[str],
    *,
    soc: str | None = None,
    namespace: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
    includes: Includes = (),
    defines: Sequence[str] = (),
) -> Any:
    """Each operator of a generated project as a PyTorch operator that takes CPU tensors and runs on the model.

    Gives their namespace in `torch.ops`. That is a new one on each call, unless `namespace` names one, such as
    "custom_ops" for code that is written against the built extension. With `strict`, the model's warnings are faults.
    A call raises FaultError, or for arguments that are not taken a RefusalError that is a RuntimeError too.
    """
    torch = _import_torch()
    root = find_project(Path(directory))
    state = require_state(root)
    schedules = [state.schedule(root, name) for name in state.specs]
    dictated = open_layout(state.layout).torch_operators(schedules)
    routed = {route.schedule for each in dictated for route in each.routes}
    own = [each for each in schedules if each not in routed and not torch_obstacle(each)]
    operators = [*dictated, *(each for schedule in own for each in own_operators(schedule))]
    if not operators:
        raise InputError(f"PyTorch cannot call {schedules[0].op.name}: {torch_obstacle(schedules[0])}")
    name = namespace or f"opgen_{next(_NUMBERS)}"
    _require_free(torch, name, operators)
    gradients = _gradients(root, state, own)
    project = Project(root, progress, read_options(includes, defines))
    models = {each: ModelOperator(torch, project, each, soc, strict) for each in (*routed, *own)}

    library = torch.library.Library(name, "FRAGMENT")
    _LIBRARIES.append(library)
    for operator in operators:
        library.define(operator.schema)
        library.impl(operator.name, _kernel(torch, operator, models, launches=True), "CPU")
        fake = _kernel(torch, operator, models, launches=False)
        torch.library.register_fake(f"{name}::{operator.name}", fake, lib=library)
    ops = getattr(torch.ops, name)
    gradients(ops)
    return ops


def _import_torch() -> Any:
    try:
        return importlib.import_module("torch")
    except ImportError:
        raise InputError("torch_ops needs PyTorch", "Install opgen's extra `torch`, or `pip install torch`") from None


def _require_free(torch: Any, namespace: str, operators: Sequence[TorchOperator]) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", namespace, re.ASCII):
        raise InputError(f"'{namespace}' is no name for a namespace of PyTorch's")
    for name in (each.name.partition(".")[0] for each in operators):
        if callable(getattr(getattr(torch.ops, namespace), name, None)):
            hint = "Keep what the first call gave, or leave `namespace` out"
            raise InputError(f"torch.ops.{namespace}.{name} exists already", hint)


def _gradients(root: Path, state: State, schedules: Sequence[Schedule]) -> Callable[[Any], None]:
    """The function that registers them. The project's own file comes first, since it may have edits."""
    files = [root / path for path in state.roles if Path(path).name == "gradients.py" and (root / path).is_file()]
    text = read_text(files[0].read_bytes()).unix if files else gradients_text(schedules, Templates())
    module: dict[str, Any] = {"__name__": "gradients", "register": lambda _: None}
    exec(compile(text, str(files[0]) if files else "gradients.py", "exec"), module)
    register: Callable[[Any], None] = module["register"]
    return register


def _kernel(
    torch: Any, operator: TorchOperator, models: dict[Schedule, ModelOperator], *, launches: bool
) -> Callable[..., Any]:
    """Without `launches` it only allocates, as a Meta function does."""
    declared = torch._C.parse_schema(operator.schema).arguments
    names = [argument.name for argument in declared]
    defaults = {argument.name: argument.default_value for argument in declared if argument.has_default_value()}

    def kernel(*args: Any, **keywords: Any) -> Any:
        given = defaults | dict(zip(names, args, strict=False)) | keywords
        fitting = (each for each in operator.routes if all(given[name] == value for name, value in each.when.items()))
        if (route := next(fitting, None)) is None:
            raise TorchRefusalError(f"no operator of the project does {operator.name} with these arguments")
        model = models[route.schedule]
        arguments = model.with_defaults({own: given.get(name) for own, name in route.arguments.items()})
        outputs = model.allocate(arguments) if operator.allocates else {}
        if launches:
            model.launch(arguments | outputs)
        return tuple(outputs.values()) if len(outputs) > 1 else next(iter(outputs.values()), None)

    return kernel
