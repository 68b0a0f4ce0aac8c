"""A chip's figures, as host code is given them."""

from __future__ import annotations

from opgen.hardware import Chip

_KIB = 1024
# By __CCE_AICORE__: L0A, L0B, L0C, L1, the fixpipe buffer and the bias table, in KiB.
_CUBE_MEMORIES = {
    200: (64, 64, 256, 1024, 0, 0),
    220: (64, 64, 128, 512, 2, 1),
    300: (64, 64, 128, 1024, 2, 1),
    310: (64, 64, 256, 512, 4, 4),
}


def platform_text(chip: Chip, counts_cubes: bool = False) -> str:
    """One word, which `fe::PlatFormInfos` reads from a request or from the variable OPGEN_PLATFORM.

    With `counts_cubes`, GetCoreNum gives the number of cube cores.
    """
    family = chip.family
    arch = next(macro.partition("=")[2] for macro in family.macros if macro.startswith("__NPU_ARCH__"))
    l0a, l0b, l0c, l1, fixpipe, bias = (size * _KIB for size in _CUBE_MEMORIES[family.arch])
    names = (chip.name, "Ascend" + family.name.removeprefix("ascend").upper())
    cores = chip.cube_cores if counts_cubes else chip.cores
    counts = (family.soc_version, arch, cores, chip.cores, chip.cube_cores, family.reported_workspace)
    sizes = (l0a, l0b, l0c, l1, chip.l2_bytes, family.ub_bytes, 0, fixpipe, bias)
    return ",".join(map(str, (*names, *counts, *sizes)))
