"""The chips, grouped into the families that `AddConfig` names."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from opgen.hardware import isa
from opgen.hardware.dtypes import DType

KIB = 1024
MIB = 1024 * KIB
CUBE_MEMORIES = {"L1": 512 * KIB, "L0A": 64 * KIB, "L0B": 64 * KIB, "L0C": 128 * KIB}

# The traits, which set a family apart beside its calls and sizes. The model's runtime asks by the same names.
#   a2_cube: its cube unit has the calls and the layouts of A2, and the memories of CUBE_MEMORIES
#   a2_sorting: it has Sort32 and MrgSort as A2 has them
#   bare_extremes: WholeReduceMax and WholeReduceMin can give the value or the index alone
#   brcb_scratch: Brcb takes scratch space in UB
#   bypasses_l2: SetL2CacheHint can take a tensor past L2
#   empty_calls: a vector call on no elements does nothing
#   flushes_subnormals: Exp, Ln, Sqrt and Div take a subnormal operand or result for zero
#   gather_mask_scratch: GatherMask takes scratch space for a built-in pattern, and leaves that in the mask
#   gather_mask_total: GatherMask lacks pattern 7, and its mask counts all repeats
#   gathers_leave_mask: Gather and GatherMask leave the mask register changed
#   hard_sync: SyncAll needs no buffers
#   integer_order: integers can be compared for more than equality
#   kernel_types: its build takes KERNEL_TASK_TYPE
#   masked_compare: Compare heeds its mask
#   message_slot: library routines leave the very top of UB alone
#   more_types: its calls take more element types than the table lists, so the model cannot fault one
#   neutral_masked_blocks: a block reduction gives the neutral value for a block that is masked out
#   plain_softmax: it has A2's SoftMax, for ND data with sums and maxima of the same type
#   predicated: its vector calls are loops under a predicate, so one on no elements does nothing
#   register_routines: library routines work in registers, and need little scratch space
#   saturating_half: half overflows to its largest number, not to infinity
#   separate_cores: vector and cube cores are apart, two to one
#   sequential_sum: ReduceSum over a count adds the sums of its repeats one after another
#   shared_memory: the host code can run on the chip's own CPU, and then reads device memory
#   soft_sync: SyncAll can go through buffers in GM and UB
#   tensor_lists: a kernel can read a list of tensors
#   unlisted_calls: the toolkit has Brcb for it, and some releases Broadcast and Gelu, though the manual says otherwise


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    arch: int  # the value of __CCE_AICORE__
    macros: tuple[str, ...]
    soc_version: int  # what GetSocVersion answers
    ub_bytes: int
    ub_reported_bytes: int  # what GetCoreMemSize answers
    ub_safe_bytes: int  # what is left below the scratch space of library calls
    system_workspace: int  # what the kernel's entry skips, and so what the host must ask for beside its own bytes
    reported_workspace: int  # what GetLibApiWorkSpaceSize answers
    apis: isa.ApiTable
    casts: isa.CastTable
    traits: frozenset[str]
    default_chip: str
    event_ids: int = 8
    header_folder: str = ""  # among the kernel's headers; a toolkit without it is too old for this family

    def has(self, api: str, cpp_type: str) -> bool:
        return cpp_type in self.apis.get(api, ())

    @property
    def pads(self) -> bool:
        """Whether its copies can stop within a 32-byte block."""
        return "DataCopyPad" in self.apis

    def moves(self, dtype: DType) -> bool:
        """Whether a tensor of this type can be copied to its last byte."""
        return self.has("DataCopyPad" if self.pads else "DataCopy", dtype.stored_as)


_A2 = Family(
    name="ascend910b",
    arch=220,
    macros=("__CCE_AICORE__=220", "__DAV_C220__", "__NPU_ARCH__=2201"),
    soc_version=1,
    ub_bytes=192 * KIB,
    ub_reported_bytes=192 * KIB - 256,
    ub_safe_bytes=184 * KIB,
    system_workspace=16 * MIB,
    reported_workspace=16 * MIB,
    apis=isa.APIS_220,
    casts=isa.CASTS_220,
    traits=frozenset(
        {"bare_extremes", "empty_calls", "gathers_leave_mask", "hard_sync", "kernel_types", "message_slot"}
        | {"a2_cube", "a2_sorting", "bypasses_l2", "separate_cores", "sequential_sum", "soft_sync", "tensor_lists"}
    ),
    default_chip="Ascend910B2",
)
_A3 = replace(_A2, name="ascend910_93", default_chip="Ascend910_9391")
_310B = Family(
    name="ascend310b",
    arch=300,
    macros=("__CCE_AICORE__=300", "__DAV_M300__", "__NPU_ARCH__=3002"),
    soc_version=3,
    ub_bytes=248 * KIB,
    ub_reported_bytes=248 * KIB,
    ub_safe_bytes=248 * KIB,
    system_workspace=16 * MIB,
    reported_workspace=2 * MIB,
    apis=isa.APIS_300,
    casts=isa.CASTS_300,
    traits=frozenset(
        {"bare_extremes", "integer_order", "masked_compare", "neutral_masked_blocks", "predicated", "saturating_half"}
        | {"plain_softmax", "shared_memory", "unlisted_calls"}
    ),
    default_chip="Ascend310B1",
)
_310P = Family(
    name="ascend310p",
    arch=200,
    macros=("__CCE_AICORE__=200", "__DAV_M200__", "__NPU_ARCH__=2002"),
    soc_version=2,
    ub_bytes=256 * KIB,
    ub_reported_bytes=256 * KIB,
    ub_safe_bytes=248 * KIB,
    system_workspace=2 * MIB,
    reported_workspace=2 * MIB,
    apis=isa.APIS_200,
    casts=isa.CASTS_200,
    traits=frozenset(
        {"brcb_scratch", "gather_mask_total", "gathers_leave_mask", "kernel_types", "saturating_half", "soft_sync"}
        | {"tensor_lists"}
    ),
    default_chip="Ascend310P3",
)
_950 = Family(
    name="ascend950",
    arch=310,
    macros=("__CCE_AICORE__=310", "__DAV_C310__", "__NPU_ARCH__=3510"),
    soc_version=4,
    ub_bytes=248 * KIB,
    ub_reported_bytes=248 * KIB,
    ub_safe_bytes=248 * KIB,
    system_workspace=16 * MIB,
    reported_workspace=16 * MIB,
    apis=isa.APIS_310,
    casts=isa.CASTS_310,
    traits=frozenset(
        {"bare_extremes", "flushes_subnormals", "gather_mask_scratch", "hard_sync", "integer_order", "kernel_types"}
        | {"masked_compare", "neutral_masked_blocks", "register_routines", "separate_cores", "soft_sync"}
        | {"bypasses_l2", "more_types", "predicated", "tensor_lists"}
    ),
    default_chip="Ascend950PR_9599",
    header_folder="dav_3510",
)
FAMILIES = {family.name: family for family in (_A2, _A3, _310B, _310P, _950)}
DEFAULT_FAMILY = _A2


class Chip(NamedTuple):
    name: str
    family: Family
    cores: int  # vector cores
    l2_bytes: int

    @property
    def cube_cores(self) -> int:
        return self.cores // 2 if "separate_cores" in self.family.traits else self.cores


CHIPS = {
    name: Chip(name, family, cores, l2_mib * MIB)
    for family, cores, l2_mib, names in (
        (_A2, 48, 192, "Ascend910B2 Ascend910B1 Ascend910B2C"),
        (_A2, 40, 192, "Ascend910B3"),
        (_A2, 40, 96, "Ascend910B4"),
        (_A2, 40, 168, "Ascend910B4-1"),
        (_A3, 48, 192, "Ascend910_9391 Ascend910_9392 Ascend910_9381 Ascend910_9382"),
        (_A3, 40, 192, "Ascend910_9372"),
        (_A3, 40, 168, "Ascend910_9362"),
        (_310B, 1, 4, "Ascend310B1 Ascend310B2 Ascend310B3 Ascend310B4"),
        (_310P, 8, 16, "Ascend310P3 Ascend310P5 Ascend310P7"),
        (_310P, 10, 16, "Ascend310P1"),
        (_950, 64, 128, "Ascend950PR_9599"),
    )
    for name in names.split()
}
_SPELLINGS = {name.lower(): chip for name, chip in CHIPS.items()} | {
    name: CHIPS[family.default_chip] for name, family in FAMILIES.items()
}


def find_chip(spelling: str) -> Chip | None:
    """Reads `Ascend910B1`, `ai_core-Ascend910B1` or a family's name, which stands for its default chip."""
    name = spelling.strip().lower().removeprefix("ai_core-")
    return _SPELLINGS.get("ascend950" if name.startswith(("ascend950", "ascend910_95")) else name)
