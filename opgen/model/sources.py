"""Where the sources of a project are, and the flags that they are compiled with."""

from __future__ import annotations

import re
from pathlib import Path

from opgen.base.errors import InputError
from opgen.hardware import DEFAULT_FAMILY, Family, snake_case
from opgen.model.kernel_types import INFERRED, infer_kernel_type
from opgen.model.opdef import OpDef
from opgen.model.repository import (
    arch_folders,
    cmake_text,
    find_repository,
    has_own_aclnn,
    included_by,
    is_for_another_chip,
    named_sources,
    read_text,
    shared_header_flags,
    sibling_header_flags,
)
from opgen.model.runtime_files import INCLUDE

HOST_FOLDER, KERNEL_FOLDER, PROTOTYPE_FOLDER, GRAPH_FOLDER = "op_host", "op_kernel", "op_proto", "op_graph"
# Where a project that launches its kernels itself has an OpDef and an entry for each, by which the model calls them.
HARNESS_FOLDER = "harness"
HOST_FLAGS = ("-std=c++11", f"-I{HOST_FOLDER}")
KERNEL_FLAGS = ("-std=c++17", "-I.", f"-I{KERNEL_FOLDER}")
INFERENCE = re.compile(r"\.\s*Infer(?:Shape|DataType|OutDataType)\w*\s*\(")
_ADDED = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")
# Each helper header is known by several paths.
_HELPERS = INCLUDE / "op_common"
_HELPER_FOLDERS = (_HELPERS, _HELPERS / "op_host", _HELPERS / "op_host/util")
_LAST_RESORT = INCLUDE / "opgen_model/host/copied"  # for an operator that was copied out of its repository
# What the repositories' builds define for every host file.
_LOG_MACROS = ('-DOPS_UTILS_LOG_SUB_MOD_NAME="OP_HOST"', '-DOPS_UTILS_LOG_PACKAGE_TYPE=""')
_NOT_HOST_FOLDERS = frozenset({"op_api", "config", "test", "tests", "example", "examples"})
_NOT_HOST_NAME = re.compile(r"^(aclnn|test)_|fallback")
_HOST_WORDS = re.compile(r"\b(OP_ADD|IMPL_OP_\w+|TilingContext)\b")


def find_project(folder: Path) -> Path:
    """The folder, or else the one project that lies up to three levels below it."""
    if (folder / HOST_FOLDER).is_dir() or _flat_host_sources(folder):
        return folder
    for depth in (1, 2, 3):
        found = sorted(path.parent for path in folder.glob("*/" * depth + HOST_FOLDER))
        if len(found) > 1:
            names = [path.relative_to(folder).as_posix() for path in found]
            listing = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
            raise InputError(f"{folder} holds {len(found)} operator projects", f"Give one of them: {listing}")
        if found:
            return found[0]
    return folder


def is_in_repository_style(root: Path) -> bool:
    """Whether its functions are registered apart from its OpDef."""
    texts = [read_text(root / source) for source in _sources(root, HOST_FOLDER)]
    defines = any((root / HOST_FOLDER).glob("*_def.cpp")) and not any("SetTiling(" in text for text in texts)
    return defines or any(re.search(r"^\s*IMPL_OP\w*\(", text, re.MULTILINE) for text in texts)


def host_sources(root: Path, family: Family = DEFAULT_FAMILY) -> list[Path]:
    """Those of the host, then the legacy prototypes."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    sources = _sources(root, HOST_FOLDER) if (root / HOST_FOLDER).is_dir() else _flat_host_sources(root)
    if not sources:
        raise InputError(f"{root} is not an operator project: it has no {HOST_FOLDER}/*.cpp")
    sources += named_sources(root, [name for path in sources for name in _ADDED.findall(read_text(root / path))])
    if harnesses := harness_sources(root):
        included = {(root / path.parent / name).resolve() for path in harnesses for name in included_by(root / path)}
        sources = [*harnesses, *(path for path in sources if (root / path).resolve() not in included)]
    elif is_in_repository_style(root):
        own = arch_folders(root, family)
        sources += [path for path in _sources(root, GRAPH_FOLDER) if INFERENCE.search(read_text(root / path))]
        sources = [path for path in sources if not is_for_another_chip(path, own) and _is_host_code(root, path)]
        included = {(root / path.parent / name).resolve() for path in sources for name in included_by(root / path)}
        sources = [path for path in sources if (root / path).resolve() not in included]
    elif find_repository(root):
        sources = [path for path in sources if _is_host_code(root, path)]
    elif "GLOB_RECURSE" not in cmake_text(root):
        # The build takes only the top level, so an OpDef further down is a spare copy.
        defining = [path for path in sources if _defines(root / path)]
        spare = {path.parent for path in defining if len(path.parts) > min(len(each.parts) for each in defining)}
        sources = [path for path in sources if path.parent not in spare]
    return sources + [source for source in _sources(root, PROTOTYPE_FOLDER) if source.suffix == ".cpp"]


def harness_sources(root: Path) -> list[Path]:
    """The host's side of each harness, which includes the host code that it stands in front of."""
    return [path for path in _sources(root, HARNESS_FOLDER) if path.stem.endswith("_def") and _defines(root / path)]


def definition_sources(root: Path) -> list[Path]:
    return [source for source in host_sources(root) if _defines(root / source)]


def _defines(source: Path) -> bool:
    return _ADDED.search(read_text(source)) is not None


def _flat_host_sources(root: Path) -> list[Path]:
    """A small project may have its host and its kernel side by side, in no folders."""
    return [Path(path.name) for path in sorted(root.glob("*.cpp")) if _defines(path)]


def _is_host_code(root: Path, source: Path) -> bool:
    """What implements an aclnn function is left out, wherever it lies."""
    headers = included_by(root / source)
    if not _NOT_HOST_FOLDERS.isdisjoint(source.parts):
        return False
    suspect = _NOT_HOST_NAME.search(source.name) or any(name.startswith(("opdev/", "aclnn/")) for name in headers)
    return not suspect or _HOST_WORDS.search(read_text(root / source)) is not None


def _sources(root: Path, folder: str) -> list[Path]:
    found = (path.relative_to(root) for path in (root / folder).rglob("*") if path.suffix in (".cpp", ".cc"))
    return sorted(
        path for path in found if not any(part.startswith(".") or part == "CMakeFiles" for part in path.parts)
    )


def host_flags(root: Path) -> list[str]:
    helpers = [word for folder in _HELPER_FOLDERS for word in ("-isystem", str(folder))]
    if is_in_repository_style(root) or find_repository(root):
        shared = [*shared_header_flags(root), "-idirafter", str(_LAST_RESORT)]
        return ["-std=c++17", f"-I{HOST_FOLDER}", *_LOG_MACROS, *helpers, *shared]
    asked = re.search(r"(?:CXX_STANDARD\s+|-std=\w+\+\+)(14|17|20)", cmake_text(root))
    return [*HOST_FLAGS, *([f"-std=c++{asked[1]}"] if asked else []), *helpers]


def kernel_flags(root: Path) -> list[str]:
    return [*KERNEL_FLAGS, "-isystem", str(_HELPERS), *sibling_header_flags(root)]


def counts_cube_cores(root: Path, family: Family) -> bool:
    """Whether GetCoreNum does. Under an aclnn function that is written by hand, it follows the type of the kernel."""
    if not has_own_aclnn(root):
        return False
    own = arch_folders(root, family)
    files = [path.relative_to(root) for path in (root / KERNEL_FOLDER).rglob("*.*")]
    texts = (
        read_text(root / path) for path in files if not is_for_another_chip(path, own) and "_apt." not in path.name
    )
    words = {word for text in texts for word in re.findall(r"\w+", re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text))}
    if stated := {word for word in words if re.fullmatch(r"(KERNEL_TYPE|ASCENDC_TPL)_(MIX_)?AI[CV]_\w+", word)}:
        return len(stated) == 1 and "_AIC_" in stated.pop()
    return "REGIST_MATMUL_OBJ" in words or infer_kernel_type(words) != INFERRED


def kernel_source(root: Path, op: OpDef, family: Family) -> str:
    config = op.configs[family.name]
    expected = f"{KERNEL_FOLDER}/{config.kernel_file}.cpp"
    for name in (expected, f"{HARNESS_FOLDER}/{snake_case(op.name)}_entry.cpp"):
        if (root / name).is_file():
            return name
    entry = re.compile(rb"\bvoid\s+%s\s*\(" % re.escape(config.entry.encode()))
    own = arch_folders(root, family)
    flat = [Path(path.name) for path in sorted(root.glob("*.cpp")) if "__global__" in read_text(path)]
    # A file that ends in _apt is for the 950.
    sources = _sources(root, KERNEL_FOLDER) or flat
    for path in sorted(sources, key=lambda path: path.stem.endswith("_apt") != ("arch35" in own)):
        if not is_for_another_chip(path, own) and entry.search((root / path).read_bytes()):
            return path.as_posix()
    raise InputError(f"{root} has no kernel for {op.name}: {expected} is missing")
