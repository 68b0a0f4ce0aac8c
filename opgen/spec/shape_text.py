"""Reads the `shape` key of each tensor, and gives each output its rule."""

from __future__ import annotations

import re
from typing import Any

from opgen.errors import Diagnostic, InputError, Position, problem, suggest
from opgen.formula.graph import Graph
from opgen.shapes.rules import Broadcast, Dims, Rule, Same
from opgen.signature import INT64_MAX, MAX_RANK
from opgen.spec.document import Value
from opgen.spec.models import SpecModel
from opgen.text import lookalike_hint

_CALL = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_LATER_RULES = ("reduce", "concat", "transpose", "slice", "reshape", "custom")
_FORMS = "Write same(x), broadcast(a, b) or dims such as [N, C, 3]"


def read_shapes(
    model: SpecModel, formula: Graph | None, document: Value, problems: list[Diagnostic]
) -> dict[str, Rule]:
    inputs = list(model.inputs)
    rules: dict[str, Rule] = {}
    for section, tensors in (("inputs", model.inputs), ("outputs", model.outputs)):
        for name, tensor in tensors.items():
            position = document.at(section, name, "shape")
            try:
                rule = None if tensor.shape is None else _read_rule(tensor.shape, inputs, position)
                if section == "outputs":
                    rules[name] = _output_rule(name, rule, formula, inputs, rules, position)
                elif isinstance(rule, Broadcast) or rule == Same(name):
                    raise problem(position, f"the shape of input '{name}' can be same(another input), or dims")
                elif rule is not None:
                    rules[name] = rule
            except InputError as error:
                problems.extend(error.diagnostics)
    return rules


def _read_rule(value: Any, inputs: list[str], position: Position) -> Rule | None:
    if isinstance(value, list):
        return None if value == ["-2"] else _read_dims(value, position)
    call = _CALL.fullmatch(value) if isinstance(value, str) else None
    if call is None:
        raise problem(position, "this is not a shape", lookalike_hint(str(value)) or _FORMS)
    function, arguments = call[1].lower(), [name.strip() for name in (call[2] or "").split(",")]
    if function in _LATER_RULES:
        raise problem(position, f"the shape rule {function} is not supported yet", _FORMS)
    if function not in ("same", "broadcast"):
        raise problem(position, f"unknown shape rule '{call[1]}'", suggest(function, ("same", "broadcast"), "Rules"))
    for name in arguments:
        if name not in inputs:
            raise problem(
                position, f"{function}() takes inputs, and '{name}' is not one", suggest(name, inputs, "Inputs")
            )
    if function == "same" and len(arguments) > 1:
        raise problem(position, "same() takes one input")
    return Same(arguments[0]) if len(arguments) == 1 else Broadcast(tuple(arguments))


def _read_dims(entries: list[Any], position: Position) -> Dims:
    if len(entries) > MAX_RANK:
        raise problem(position, f"a shape has at most {MAX_RANK} dims")
    dims: list[int | str] = []
    for entry in map(str, entries):
        if re.fullmatch(r"-1|[0-9]{1,19}", entry) and int(entry) <= INT64_MAX:
            dims.append(int(entry))
        elif re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", entry):
            dims.append(entry)
        else:
            hint = lookalike_hint(entry) or "Arithmetic on dims is not supported yet"
            raise problem(position, f"'{entry}' is not a dim: that is a size, -1 or a name", hint)
    return Dims(tuple(dims))


def _output_rule(
    name: str, rule: Rule | None, formula: Graph | None, inputs: list[str], rules: dict[str, Rule], position: Position
) -> Rule:
    if isinstance(rule, Dims):
        for source in inputs:
            if rules.get(source) == rule:
                return Same(source)
        raise problem(position, "an output's dims that differ from every input's are not supported yet")
    if rule is not None:
        return rule
    if formula is None or name not in formula.outputs:
        return Same(inputs[0])
    used = formula.inputs_of([formula.outputs[name]])
    if not used:
        hint = f"Give it `shape: same({inputs[0]})`"
        raise problem(position, f"output '{name}' depends on no input, so the formula does not give it a shape", hint)
    roots = [
        same.source if isinstance(same := rules.get(source), Same) else source for source in inputs if source in used
    ]
    sources = tuple(dict.fromkeys(roots))
    return Same(sources[0]) if len(sources) == 1 else Broadcast(sources)
