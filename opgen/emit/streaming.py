"""Lets the inputs of a launch that outgrows L2 go past it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.hardware.chips import CHIPS, MIB
from opgen.vector.plan import Plan


def bypass_l2(
    plan: Plan, names: Names, types: RowTypes, length: str, tensors: Sequence[str], provided: Sequence[str] = ()
) -> list[str]:
    """Lines for the kernel's Init, after SetGlobalBuffer. `length` and `provided` are C++.

    Where those conditions hold, the kernel moves each of the `tensors` once, in pieces of `length` elements.
    One binary serves all chips of a family, so the test is against the largest L2 among them.
    """
    op = plan.op
    able = [family for family in op.families if "bypasses_l2" in family.traits]
    overwritten = {tensor.in_place for tensor in op.outputs}
    streamed = [name for name in tensors if name in plan.loaded and name not in overwritten]
    if not able or not streamed:
        return []
    counts = Counter(types.of_tensor[name] for name in tensors for _ in range(plan.pieces(name)))
    size = " + ".join(f"{n} * sizeof({name})" if n > 1 else f"sizeof({name})" for name, n in counts.items())
    l2_mib = max(chip.l2_bytes for chip in CHIPS.values() if chip.family in able) // MIB
    large = f"{length} * {f'({size})' if len(counts) > 1 else size} > {l2_mib} * 1024 * 1024"
    lines = [
        "        // Where the tensors outgrow L2, what is read once would only push the rest out of it.",
        f"        if ({' && '.join([*provided, large])}) {{",
        *(f"            {names.tensors[name]}Gm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);" for name in streamed),
        "        }",
    ]
    guard = " || ".join(dict.fromkeys(f"__CCE_AICORE__ == {family.arch}" for family in able))
    return lines if len(able) == len(op.families) else [f"#if {guard}", *lines, "#endif"]
