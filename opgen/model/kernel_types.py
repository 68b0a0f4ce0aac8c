"""Which kinds of core a kernel runs on."""

from __future__ import annotations

from collections.abc import Collection

from opgen.hardware import Family

INFERRED = "inferred"  # vector cores alone, which may meet in SyncAll
MIXED = ("KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2")
_CUBE_CALLS = frozenset({"Mmad", "MmadWithSparse", "LoadData", "Fixpipe", "MatmulImpl", "OpgenOwnsMatmul"})
_VECTOR_WORDS = frozenset({"VECIN", "VECOUT", "VECCALC", "UB", "AIV"})


def infer_kernel_type(words: Collection[str]) -> str:
    """For a kernel that states none. The toolkit goes by the instructions that come out, and this by the names used."""
    if "OpgenServesMatmul" in words:  # which REGIST_MATMUL_OBJ leaves, unless the kernel is for cube cores alone
        return "KERNEL_TYPE_MIX_AIC_1_2"
    if _CUBE_CALLS.isdisjoint(words):
        return INFERRED
    alone = "OpgenOwnsMatmul" in words or _VECTOR_WORDS.isdisjoint(words)
    return "KERNEL_TYPE_AIC_ONLY" if alone else "KERNEL_TYPE_MIX_AIC_1_2"


def core_macros(family: Family, kernel_type: str) -> list[str]:
    """What tells a kernel its kind of core at compile time. A mixed kernel gets none, and asks as it runs."""
    if kernel_type in MIXED:
        return []
    core, unit = ("AIC", "CUBE") if "_AIC_" in kernel_type else ("AIV", "VEC")
    chips = [macro.removesuffix("__") for macro in family.macros if macro.startswith("__DAV_")]
    named = [f"{chip}_{unit}__" for chip in (*chips, "__DAV")] if "separate_cores" in family.traits else []
    return [f"OPGEN_CORE_TYPE={core}", *named]
