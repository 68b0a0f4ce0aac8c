"""Finding a C++ compiler and running it."""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from opgen.base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

WORKERS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_SLOTS = threading.BoundedSemaphore(WORKERS)
_FAST_LINKERS = ("gold", "lld")


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(WORKERS + 1) as pool:
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str

    def run(self, arguments: Sequence[str | Path], cwd: Path | None = None) -> subprocess.CompletedProcess[bytes]:
        # Zig keeps a cache of its own, whose key leaves out the working folder. Two projects that are compiled by the
        # same relative paths would get each other's code.
        folder = [f"-DOPGEN_FOLDER_{hashlib.sha256(os.fsencode(cwd)).hexdigest()[:16]}"] if cwd else []
        with _SLOTS:
            return subprocess.run(
                [*self.command, *folder, *arguments],
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env={**os.environ, "LC_ALL": "C"},
                check=False,
            )

    @property
    def is_zig(self) -> bool:
        return Path(self.command[0]).name == "zig"

    def link(self, objects: Sequence[str | Path], target: Path) -> subprocess.CompletedProcess[bytes]:
        """Tries a faster linker where one is installed. The compiler's own has the last word on any failure."""
        arguments: list[str | Path] = [*objects, "-pthread", "-o", target]
        chosen = self.is_zig or any(word.startswith(("-fuse-ld", "--ld-path")) for word in self.command)
        faster = None if chosen else next((name for name in _FAST_LINKERS if shutil.which(f"ld.{name}")), None)
        if faster and (result := self.run([f"-fuse-ld={faster}", *arguments])).returncode == 0:
            return result
        return self.run(arguments)

    def type_check(self, arguments: Sequence[str | Path], cwd: Path) -> subprocess.CompletedProcess[bytes]:
        if not self.is_zig:
            return self.run(["-fsyntax-only", *arguments], cwd)
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:  # Zig fails where no object comes out
            return self.run([*arguments, "-c", "-o", Path(scratch) / "checked.o"], cwd)


def find_compiler() -> Compiler:
    """`CXX`, else g++, else clang++, else the compiler in the optional ziglang package."""
    return _find_compiler(os.environ.get("CXX", "").strip(), os.environ.get("PATH", ""))


@functools.cache
def _find_compiler(chosen: str, _path: str) -> Compiler:
    if chosen:
        try:
            compiler = _probe([chosen] if shutil.which(chosen) else shlex.split(chosen))
        except ValueError:
            compiler = None
        if compiler is None:
            raise InputError(f"CXX is '{chosen}', which does not run", "Set it to a C++17 compiler, or unset it")
        return compiler
    for command in (["g++"], ["clang++"], _zig()):
        if command and (compiler := _probe(command)):
            return compiler
    raise InputError(
        "no C++ compiler was found",
        "Install g++ or clang++, set CXX, or run `pip install ziglang` (opgen's `zig` extra)",
    )


def _zig() -> list[str]:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        return []
    # Zig adds a sanitizer to unoptimised code, which would turn harmless wrap-arounds into crashes.
    return [str(Path(package.origin).with_name("zig")), "c++", "-fno-sanitize=undefined"]


def _probe(command: list[str]) -> Compiler | None:
    program = shutil.which(command[0])
    if program is None:
        return None
    resolved = (str(Path(program).absolute()), *command[1:])
    try:
        result = subprocess.run([*resolved, "--version"], capture_output=True, check=True, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None
    return Compiler(resolved, result.stdout.decode(errors="replace").partition("\n")[0])
