"""An operator's folder in a repository of many, as the vendor's ops-math, ops-nn and vllm-ascend have them."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
import uuid
from collections.abc import Iterable
from pathlib import Path

from opgen.base.resources import cache_dir
from opgen.hardware import Family

# By __CCE_AICORE__: the folders that hold a chip's own code, unless the operator's CMake file names one.
_ARCH_FOLDERS = {200: ("arch20", "arch22"), 220: ("arch22", "arch32"), 300: (), 310: ("arch35",)}
_CHIP_FOLDER = re.compile(r"arch\d+|ascend\w+|kirin\w+")
_SHARED_CODE = ("common", "src/common")
_SHARED_HEADERS = (".", "common/inc", "common/include", "utils/inc", "src/common/inc")
# What the build installs beside the kernels, under these names.
_SHARED_KERNEL_HEADERS = {
    "inc": ("common/inc/op_kernel",),
    "common": ("utils/inc/kernel", "common/include/kernel", "src/common/inc/kernel"),
}
_INCLUDED = re.compile(r'^\s*#\s*include\s*"(.+?)"', re.MULTILINE)


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def included_by(path: Path) -> list[str]:
    return _INCLUDED.findall(read_text(path))


def find_repository(root: Path) -> Path | None:
    """The nearest folder above the operator's that has the build script and the shared code."""
    tops = (top for top in root.resolve().parents if (top / "build.sh").is_file() and (top / "cmake").is_dir())
    return next((top for top in tops if any((top / name).is_dir() for name in _SHARED_CODE)), None)


def _from(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root.resolve())).as_posix()


def shared_header_flags(root: Path) -> list[str]:
    if (repository := find_repository(root)) is None:
        return []
    folders = [*(repository / name for name in _SHARED_HEADERS), *_named_paths(root, repository)]
    flags = [f"-I{_from(root, folder)}" for folder in dict.fromkeys(folders) if folder.is_dir()]
    # Some of these have the names of the toolkit's, which come first.
    last = [repository / "common/inc/op_host", root.resolve().parent, *_dependencies(root, repository)]
    return [*flags, *(word for folder in last for word in ("-idirafter", _from(root, folder)))]


def cmake_text(root: Path) -> str:
    text = "\n".join(read_text(root / folder / "CMakeLists.txt") for folder in (".", "op_host"))
    return re.sub("#.*", "", text)


def has_own_aclnn(root: Path) -> bool:
    """Whether its aclnn function is written by hand, which takes another path through the toolkit's runtime."""
    return "aclnn_exclude" in cmake_text(root)


def arch_folders(root: Path, family: Family) -> tuple[str, ...]:
    text = cmake_text(root)
    variables = dict(re.findall(r"\bset\(\s*(\w+)([^)]*)\)", text))
    text = re.sub(r"\$\{(\w+)\}", lambda found: variables.get(found[1], ""), text).replace('"', " ")
    lists = (re.search(rf"\b{keyword}((?:\s+[a-z]\w*)+)", text) for keyword in ("COMPUTE_UNIT", "TILING_DIR"))
    chips, folders = (found[1].split() if found else [] for found in lists)
    named = dict(zip(chips, folders, strict=False)).get(family.name)
    return (named,) if named else (*_ARCH_FOLDERS[family.arch], family.name)


def is_for_another_chip(path: Path, own_folders: Iterable[str]) -> bool:
    return any(_CHIP_FOLDER.fullmatch(folder) and folder not in own_folders for folder in path.parts[:-1])


def companion_sources(root: Path, headers: Iterable[Iterable[Path]]) -> list[Path]:
    """The sources that belong to those headers which the host's files take from elsewhere in the repository, and to the
    libraries that it depends on.
    """
    if (repository := find_repository(root)) is None:
        return []
    found: list[Path] = []
    for header in sorted({path.resolve() for paths in headers for path in paths if path.suffix == ".h"}):
        if header.is_relative_to(repository) and not header.is_relative_to(root.resolve()):
            source = header.with_suffix(".cpp")
            found += [source] if source.is_file() else _shared_sources(repository, source.name)
    libraries = [folder for folder in _dependencies(root, repository) if not any(folder.glob("*_def.cpp"))]
    found += [source for folder in libraries for source in sorted(folder.glob("*.cpp"))]
    return [Path(_from(root, source)) for source in dict.fromkeys(found)]


def _shared_sources(repository: Path, name: str) -> list[Path]:
    return [path for folder in (*_SHARED_CODE, "utils") for path in sorted((repository / folder / "src").rglob(name))]


def _named_paths(root: Path, repository: Path) -> list[Path]:
    """What the operator's CMake file may mean by `${VARIABLE}/path`, if the variable is the top or the shared code."""
    paths = re.findall(r"\$\{(?!CMAKE_CURRENT|ASCEND)\w+\}/([\w./-]+)", cmake_text(root))
    found = (repository / base / path for path in dict.fromkeys(paths) for base in (".", *_SHARED_CODE))
    return [path for path in found if path.exists() and not path.resolve().is_relative_to(root.resolve())]


def _dependencies(root: Path, repository: Path) -> list[Path]:
    """The host folders of the operators and libraries that its CMake file depends on."""
    names = " ".join(re.findall(r"\bDEPENDENCIES((?:\s+[a-z]\w*)+)", cmake_text(root))).split()
    found = (next(filter(Path.is_dir, _places(root.resolve(), repository, name, "op_host")), None) for name in names)
    return [folder for folder in found if folder]


def _places(root: Path, repository: Path, operator: str, side: str) -> list[Path]:
    """Where another operator's `op_host` or `op_kernel` may be, nearest first."""
    groups = [root.parent, *sorted(root.parent.parent.iterdir()), *sorted(repository.iterdir())]
    return [group / operator / side for group in groups]


def named_sources(root: Path, types: Iterable[str]) -> list[Path]:
    """Those that its CMake file takes from the shared code, and other operators' that register these types."""
    if (repository := find_repository(root)) is None:
        return []
    registers = re.compile(rf"\b(?:IMPL_OP|REGISTER_)\w*\(\s*\"?(?:{'|'.join(types)})\b\"?\s*[,)]")
    folders = _dependencies(root, repository)
    if not any(re.search(r"IMPL_OP_OPTILING|SetTiling", read_text(path)) for path in root.glob("op_host/**/*.cpp")):
        folders += [path for path in sorted(root.resolve().parent.glob("*/op_host")) if path.parent != root.resolve()]
    shared = [path for folder in dict.fromkeys(folders) for path in sorted(folder.glob("*.cpp"))]
    paths = [path for path in _named_paths(root, repository) if path.suffix == ".cpp"]
    return [Path(_from(root, path)) for path in paths + [path for path in shared if registers.search(read_text(path))]]


def sibling_header_flags(root: Path) -> list[str]:
    """The build puts each operator's kernel in a folder of its name, so that `../other/x.h` is `other/op_kernel/x.h`.

    Headers that lead there are written to the cache, and so a fault names the real file.
    """
    if (repository := find_repository(root)) is None:
        return []
    leads: dict[str, str] = {}
    files = [path for path in (root.resolve() / "op_kernel").rglob("*") if path.suffix in (".h", ".hpp", ".cpp")]
    for path in files:
        for name in included_by(path):
            target: Path | None = (path.parent / name).resolve()
            if target and not target.is_file() and name.startswith("../"):
                installed = re.sub(r"^(\.\./)+", "", posixpath.normpath(name))
                if target := _installed_file(root.resolve(), repository, installed):
                    leads[installed] = _from(root, target)
            if target and target.is_file() and target not in files:
                files.append(target)
    shared = [repository / name for name in _SHARED_KERNEL_HEADERS["common"]] + _named_paths(root, repository)
    flags = [f"-I{_from(root, folder)}" for folder in shared if folder.is_dir()]
    if not leads:
        return flags
    base = cache_dir("headers") / hashlib.sha256(os.fsencode(repr(sorted(leads.items())))).hexdigest()[:32]
    (base / "-/-").mkdir(parents=True, exist_ok=True)
    for name, target_name in leads.items():
        (base / name).parent.mkdir(parents=True, exist_ok=True)
        partial = base / uuid.uuid4().hex
        partial.write_bytes(os.fsencode(f"#include <{target_name}>\n"))
        partial.replace(base / name)
    return [*flags, f"-I{base / '-'}", f"-I{base / '-/-'}"]


def _installed_file(root: Path, repository: Path, name: str) -> Path | None:
    owner, _, rest = name.partition("/")
    shared = [repository / each for each in _SHARED_KERNEL_HEADERS.get(owner, ())]
    files = (folder / rest for folder in (*shared, *_places(root, repository, owner, "op_kernel")))
    return next(filter(Path.is_file, files), None)
