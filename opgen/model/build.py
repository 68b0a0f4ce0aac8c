"""Builds executables of the model, and caches each product under a hash of all that went into it."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import subprocess
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.locks import wait_for_lock
from opgen.base.progress import Progress, silent
from opgen.base.resources import cache_dir
from opgen.model.blame import blame, missing_header
from opgen.model.compile_errors import CompileError, first_error, read_errors
from opgen.model.compiler import Compiler, find_compiler, in_parallel
from opgen.model.findings import FaultError, Finding
from opgen.model.runtime_files import INCLUDE, RUNTIME, all_files, bundles_of, parts_called_by, with_headers
from opgen.model.toolkit_names import is_api_header, is_other_header
from opgen.model.unmodelled import NotModelledError

# A fused multiply-add would round differently from the chip's separate calls.
_RUNTIME_FLAGS = ("-std=c++17", "-ffp-contract=off", "-fno-math-errno", "-g0", "-pthread", f"-I{INCLUDE}")
_UNOPTIMISED = ("runtime", "host", "job", "logs", "platform", "helpers", "matmul_tiling")  # they touch no tensors
# Later releases of clang make an error of the second, which the toolkit's takes.
_QUIET = ("-w", "-Wno-missing-template-arg-list-after-template-kw")
_APART = ("-shared", "-fPIC", "-fvisibility=hidden")
_MAX_CACHED_FILES = 2000
# Stands in for any header of the toolkit that the model has no file for.
_STAND_IN = """\
#ifdef __CCE_AICORE__
#include "{kernel}"
#else
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
#endif
"""
_OWN_FILE = re.compile(rb'^# 1 "(.+)" 1$', re.MULTILINE)  # the mark of a system header goes on with a 3
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class BuildOptions:
    """What `-I`, `-D` and `--debug` give."""

    includes: Sequence[Path] = ()
    defines: Sequence[str] = ()
    debug: bool = False

    @property
    def flags(self) -> list[str]:
        return [*(f"-I{folder.absolute()}" for folder in self.includes), *(f"-D{macro}" for macro in self.defines)]


@dataclass(frozen=True)
class Unit:
    """A source file of the project after preprocessing, which settles its content and its cache key."""

    source: Path
    label: str
    flags: tuple[str, ...]
    text: bytes
    absent_headers: tuple[tuple[str, Finding], ...] = ()  # of the toolkit, with nothing of them in the model
    apart: bool = False  # it keeps its names to itself, so that it can be a second build of the same source


def _digest(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else os.fsencode(part)
        digest.update(b"%d:%s" % (len(data), data))
    return digest.hexdigest()[:32]


@functools.cache
def _runtime_digest() -> str:
    return _digest(*_RUNTIME_FLAGS[:-1], *(path.read_bytes() for path in all_files()))


def _stand_in(header: str) -> Path:
    """A folder that holds nothing but a stand-in for this header."""
    text = _STAND_IN.format(kernel="lib/matmul_intf.h" if "matmul" in header else "kernel_operator.h")
    folder = cache_dir("headers") / _digest(header, text)
    (folder / header).parent.mkdir(parents=True, exist_ok=True)
    partial = folder / uuid.uuid4().hex
    partial.write_text(text, encoding="utf-8")
    partial.replace(folder / header)
    return folder


class Builder:
    def __init__(self, root: Path, progress: Progress = silent, options: BuildOptions | None = None) -> None:
        self.root = root
        self.options = options or BuildOptions()
        self.progress = progress
        self.compiler: Compiler = find_compiler()
        self._cache = cache_dir("builds")

    def write_source(self, text: str) -> Path:
        """Keeps a source file of the model's own making at a path that depends only on its content."""
        return self._cached(f"{_digest(text.encode())}.cpp", lambda path: path.write_text(text, encoding="utf-8"))

    def preprocess(self, source: Path, label: str, flags: Sequence[str]) -> Unit:
        """A header of the toolkit that the model has no file for gets a stand-in."""
        all_flags = (*flags, *self.options.flags, *_QUIET, "-isystem", str(INCLUDE))
        absent: list[tuple[str, Finding]] = []
        while (result := self.compiler.run([*all_flags, "-E", source], cwd=self.root)).returncode != 0:
            errors = self._errors(source, label, all_flags, result)
            header = next(filter(None, map(missing_header, errors)), "")
            if not (is_api_header(header) or is_other_header(header)) or ".." in header:
                raise blame(errors, self.root, absent)
            if not is_api_header(header):
                absent.append((header, next(error for error in errors if missing_header(error)).finding()))
            all_flags += ("-isystem", str(_stand_in(header)))
        return Unit(source, label, all_flags, result.stdout, tuple(absent))

    def own_files(self, unit: Unit) -> list[Path]:
        """The files of the project that went into a unit."""
        names = dict.fromkeys(os.fsdecode(name) for name in _OWN_FILE.findall(unit.text))
        return [path for name in names if (path := self.root / name).is_file()]

    def executable(self, units: Sequence[Unit], *parts: str, link_flags: Sequence[str] = ()) -> Path:
        """Compiles the units, and links them with these parts of the runtime and with those that they call."""
        keys = [self._unit_key(unit) for unit in units]
        for unit, key in zip(units, keys, strict=True):
            if unit.apart:  # it stays a file of its own, which the cache must hold as long as the executable
                self._object(unit, key)
                link_flags = [*link_flags, "-rdynamic"]

        def link(target: Path) -> None:
            steps = [functools.partial(self._object, unit, key) for unit, key in zip(units, keys, strict=True)]
            objects: list[Path] = []
            built: set[str] = set()
            wanted = set(parts)
            while steps or wanted:
                bundles = [[RUNTIME / "report.cpp"]] if wanted and not built else []
                bundles += [bundle for part in sorted(wanted) for bundle in bundles_of(part)]
                steps += [functools.partial(self._runtime_object, bundle) for bundle in bundles]
                fresh = in_parallel(lambda step: step(), steps)
                objects += fresh
                built |= wanted
                steps, wanted = [], {part for path in fresh for part in parts_called_by(path)} - built
            result = self.compiler.link([*objects, *link_flags], target)
            if units:
                self._require_success(units[0], result)
            elif result.returncode != 0:
                raise InputError(f"{self.compiler.version} cannot link the CPU model")
            self._evict()

        return self._cached(f"{self._key(_runtime_digest(), *parts, *link_flags, *keys)}.exe", link)

    def compiles(self, unit: Unit) -> bool:
        """Whether the unit compiles. A failure is remembered, as a success is."""
        key = self._unit_key(unit)
        failed = self._cache / f"{key}.failed"
        if failed.exists():
            return False
        try:
            self._object(unit, key)
        except (FaultError, NotModelledError):
            failed.touch()
            return False
        return True

    def _object(self, unit: Unit, key: str) -> Path:
        def build(target: Path) -> None:
            self.progress(f"Compiling {unit.label}")
            flags = [
                *unit.flags,
                "-O0",
                "-g" if self.options.debug else "-g1",
                f"-fdebug-prefix-map={self.root}=.",
                *(_APART if unit.apart else ["-c"]),
            ]
            self._require_success(unit, self.compiler.run([*flags, unit.source, "-o", target], cwd=self.root))

        return self._cached(f"{key}.so" if unit.apart else f"{key}.o", build)

    def _runtime_object(self, sources: Sequence[Path]) -> Path:
        *others, last = sources

        def build(target: Path) -> None:
            self.progress("Compiling the CPU model (once per compiler)")
            level = "-O0" if last.parent.name in _UNOPTIMISED else "-O2"
            included = [word for source in others for word in ("-include", str(source))]
            result = self.compiler.run([*_RUNTIME_FLAGS, level, *included, "-c", last, "-o", target])
            if result.returncode != 0:
                cause = first_error(result.stderr.decode(errors="replace"), last.name).message
                raise InputError(f"{self.compiler.version} cannot build the CPU model: {cause}", "It needs C++17")

        key = self._key(*_RUNTIME_FLAGS[:-1], *(path.read_bytes() for path in with_headers(sources)))
        # Commands that start together each compile a share of the model. Without locks they only do more work.
        with (self._cache / f"{last.parent.name}-{last.stem}.lock").open("ab") as lock:
            wait_for_lock(lock.fileno())
            return self._cached(f"{key}.o", build)

    def _unit_key(self, unit: Unit) -> str:
        return self._key(*unit.flags, unit.text, *(["-g"] if self.options.debug else []))

    def _key(self, *parts: str | bytes) -> str:
        return _digest(*self.compiler.command, self.compiler.version, *parts)

    def _require_success(self, unit: Unit, result: subprocess.CompletedProcess[bytes]) -> None:
        if result.returncode != 0:
            raise blame(self._errors(unit.source, unit.label, unit.flags, result), self.root, unit.absent_headers)

    def _errors(
        self, source: Path, label: str, flags: Sequence[str], result: subprocess.CompletedProcess[bytes]
    ) -> list[CompileError]:
        folders = [self.root, *(Path(flag[2:]) for flag in flags if flag.startswith("-I")), source.parent]
        own = tuple(
            f"{folder}/"
            for folder in folders
            if not any(ours.is_relative_to(folder) for ours in (INCLUDE, self._cache))
        )
        return read_errors(result.stderr.decode(errors="replace"), label, own)

    def _cached(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self._cache / name
        with _locks[name]:
            try:
                os.utime(path)
            except FileNotFoundError:
                partial = path.with_name(f"{uuid.uuid4().hex}{path.suffix}")
                try:
                    make(partial)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
        return path

    def _evict(self) -> None:
        """Drops the least recently used files of a full cache, but none that a running command may be using."""
        paths = list(self._cache.iterdir())
        if len(paths) <= _MAX_CACHED_FILES:
            return
        with contextlib.suppress(FileNotFoundError):  # another process is evicting too
            for path in sorted(paths, key=lambda path: path.stat().st_mtime)[: -_MAX_CACHED_FILES // 2]:
                if path.stat().st_mtime < time.time() - 3600:  # asked again, since a build may just have taken it
                    path.unlink()
