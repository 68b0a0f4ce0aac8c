"""Where the sources of a project are."""

from __future__ import annotations

import re
from pathlib import Path

from opgen.base.errors import InputError
from opgen.hardware import Family
from opgen.model.opdef import OpDef

HOST_FOLDER, KERNEL_FOLDER, PROTOTYPE_FOLDER = "op_host", "op_kernel", "op_proto"
HOST_FLAGS = ("-std=c++11", f"-I{HOST_FOLDER}")
KERNEL_FLAGS = ("-std=c++17", "-I.", f"-I{KERNEL_FOLDER}")


def host_sources(root: Path) -> list[Path]:
    """Those of the host, then the legacy prototypes."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    sources = _sources(root, HOST_FOLDER)
    if not sources:
        raise InputError(f"{root} is not an operator project: it has no {HOST_FOLDER}/*.cpp")
    return sources + [source for source in _sources(root, PROTOTYPE_FOLDER) if source.suffix == ".cpp"]


def _sources(root: Path, folder: str) -> list[Path]:
    return sorted(path.relative_to(root) for path in (root / folder).rglob("*") if path.suffix in (".cpp", ".cc"))


def kernel_source(root: Path, op: OpDef, family: Family) -> str:
    config = op.configs[family.name]
    expected = f"{KERNEL_FOLDER}/{config.kernel_file}.cpp"
    if (root / expected).is_file():
        return expected
    entry = re.compile(rb"\bvoid\s+%s\s*\(" % re.escape(config.entry.encode()))
    for path in sorted((root / KERNEL_FOLDER).rglob("*.cpp")):
        if entry.search(path.read_bytes()):
            return path.relative_to(root).as_posix()
    raise InputError(f"{root} has no kernel for {op.name}: {expected} is missing")
