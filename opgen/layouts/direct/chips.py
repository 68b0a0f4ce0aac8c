"""The chips on which a kernel is launched directly."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.base.errors import problem
from opgen.hardware import FAMILIES, Family
from opgen.ir.operator import Operator


def launches_directly(family: Family) -> bool:
    """An entry states that it runs on vector cores, which only these chips have apart."""
    return "separate_cores" in family.traits


def architectures(operators: Sequence[Operator]) -> list[str]:
    """Those that all the operators are for, as the compiler's --npu-arch takes them."""
    shared: list[str] | None = None
    for op in operators:
        own = [_architecture(family) for family in op.families if launches_directly(family)]
        if not own:
            chips = ", ".join(name for name, family in FAMILIES.items() if launches_directly(family))
            raise problem(op.soc_position, f"{op.name} is for no chip that takes a direct launch", f"Chips: {chips}")
        shared = list(dict.fromkeys(each for each in shared or own if each in own))
        if not shared:
            message = f"{op.name} shares no chip with the project's other operators, and they are built together"
            raise problem(op.soc_position, message)
    return shared or []


def _architecture(family: Family) -> str:
    return "dav-" + dict(macro.partition("=")[::2] for macro in family.macros)["__NPU_ARCH__"]
