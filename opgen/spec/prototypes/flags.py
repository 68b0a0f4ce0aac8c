"""The values of msopgen's flags, in a spec's terms."""

from __future__ import annotations

import re

from opgen.base.errors import InputError, suggest
from opgen.base.text import lookalike_hint
from opgen.hardware import FAMILIES, find_chip

_CALLERS = {"tf": "tensorflow", "tensorflow": "tensorflow", "onnx": "onnx", "aclnn": "aclnn", "pytorch": "pytorch"}


def read_framework(text: str, notes: list[str]) -> tuple[str, ...]:
    """The callers for `-f`. Unlike msopgen's, it may list several."""
    callers = []
    for name in (piece.strip().lower() for piece in text.split(",")):
        if name == "caffe":
            notes.append("there is no Caffe plugin for an Ascend C operator, from msopgen or from opgen")
        elif name in ("ms", "mindspore"):
            raise InputError("opgen does not write MindSpore projects", "MindSpore can call what `-f aclnn` gives")
        elif name not in _CALLERS:
            raise InputError(f"unknown framework '{name}'", lookalike_hint(name) or suggest(name, _CALLERS))
        else:
            callers.append(_CALLERS[name])
    return tuple(dict.fromkeys(callers))


def read_compute_units(text: str, notes: list[str]) -> tuple[str, ...]:
    """The chips for `-c`."""
    families = []
    for unit in (piece.strip() for piece in text.split(",")):
        if re.match(r"(?i)ai_?cpu|vector_?core", unit):
            raise InputError(f"opgen writes kernels for the AI Core, not for {unit}", "For example ai_core-Ascend910B2")
        name = re.sub(r"^ai_?core-|vir\d+$", "", unit.lower())
        chip = find_chip(name)
        if chip is None:
            hint = lookalike_hint(unit) or f"Write ai_core-CHIP, with a chip of: {', '.join(FAMILIES)}"
            raise InputError(f"opgen does not generate for '{unit}'", hint)
        if name == "ascend910b":
            notes.append(f"{unit} is read as Atlas A2 (Ascend910B1 to B4); msopgen takes it for the first Ascend 910")
        families.append(chip.family.name)
    return tuple(dict.fromkeys(families))


def require_ascend_c(language: str) -> None:
    if language.lower() == "py":
        raise InputError("-lan py asks for a TBE operator in Python, and opgen writes Ascend C", "Pass -lan cpp")
    if language.lower() != "cpp":
        raise InputError(f"unknown language '{language}'", "Pass -lan cpp")
