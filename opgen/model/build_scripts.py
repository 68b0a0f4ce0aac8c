"""What a source's build scripts say of its macros. They are read as text, and never run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from opgen.hardware import Chip
from opgen.model.repository import read_text

_SCRIPTS = ("CMakeLists.txt", "*.cmake", "cmake/*.cmake", "cmake/*/CMakeLists.txt", "Makefile", "*.sh")


def _text(folder: Path) -> str:
    scripts = (path for pattern in _SCRIPTS for path in folder.glob(pattern))
    return re.sub("#.*", "", "\n".join(map(read_text, scripts)))


def _defines(text: str, name: str) -> bool:
    """A `cmake -D` sets a variable of the script instead, but is counted too."""
    return re.search(rf"""(?:-D\s*|(?i:definitions)\s*\((?:[^)]*[\s:"])?){name}\b""", text) is not None


def may_define(folder: Path, name: str) -> bool:
    """Whether a script in the folder, or in the one above, has the name among a target's macros."""
    return any(_defines(_text(place), name) for place in (folder, folder.absolute().parent))


def launch_macros(folder: Path, source: Path, chip: Chip, given: Sequence[str]) -> list[str]:
    """Those of the vendor's template for a direct launch that the scripts define for a source, and `given` does not."""
    known = {macro.partition("=")[0] for macro in given}
    macros = {"SOC_VERSION": f'SOC_VERSION="{chip.name}"'}
    if known.isdisjoint(("ASCENDC_CPU_DEBUG", "__CCE_KT_TEST__")):
        macros |= {name: name for name in ("HAVE_WORKSPACE", "HAVE_TILING")}
    text = _for_source(_text(folder), source)
    return [macro for name, macro in macros.items() if name not in known and _defines(text, name)]


def _for_source(text: str, source: Path) -> str:
    """The commands for the kernel library that names the source. All of them where none does."""
    library = re.search(rf"ascendc_library\s*\(\s*([^\s)]+)[^)]*[\s/]{re.escape(source.name)}\b", text)
    if library is None:
        return text
    return "\n".join(re.findall(rf"\w+\s*\(\s*{re.escape(library[1])}\s[^)]*\)", text))
