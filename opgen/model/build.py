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
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.locks import wait_for_lock
from opgen.base.progress import Progress, silent
from opgen.base.resources import cache_dir
from opgen.model.compiler import Compiler, find_compiler, first_error, in_parallel
from opgen.model.findings import FaultError
from opgen.model.runtime_files import INCLUDE, RUNTIME, all_files, parts_called_by, sources_of, with_headers
from opgen.model.unmodelled import NotModelledError, refuse_if_unmodelled, toolkit_header

# A fused multiply-add would round differently from the chip's separate calls.
_RUNTIME_FLAGS = ("-std=c++17", "-ffp-contract=off", "-fno-math-errno", "-g0", "-pthread", f"-I{INCLUDE}")
_MAX_CACHED_FILES = 2000
# Stands in for any header of the toolkit that the model has no file for. A kernel has kernel_operator.h already.
_STAND_IN = """\
#ifndef __CCE_AICORE__
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
#endif
"""
_OWN_FILE = re.compile(rb'^# 1 "(.+)" 1$', re.MULTILINE)  # the mark of a system header goes on with a 3
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class BuildOptions:
    """What `-I` and `-D` give."""

    includes: Sequence[Path] = ()
    defines: Sequence[str] = ()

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


def _digest(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else os.fsencode(part)
        digest.update(b"%d:%s" % (len(data), data))
    return digest.hexdigest()[:32]


@functools.cache
def _runtime_digest() -> str:
    return _digest(*_RUNTIME_FLAGS[:-1], *(path.read_bytes() for path in all_files()))


def _optimisation(source: Path) -> str:
    """Only code that touches tensors repays the time to optimise it."""
    return "-O0" if source.parent.name in ("runtime", "host", "job") or source.name == "chip.cpp" else "-O2"


class Builder:
    def __init__(self, root: Path, progress: Progress = silent, options: BuildOptions | None = None) -> None:
        self.root = root
        self.options = options or BuildOptions()
        self.progress = progress
        self.compiler: Compiler = find_compiler()
        self._cache = cache_dir("builds")

    def write_source(self, text: str) -> Path:
        """Keeps a source file of the model's own making at a path that depends only on its content."""
        return self._cached(f"{_digest(text)}.cpp", lambda path: path.write_text(text, encoding="utf-8"))

    def preprocess(self, source: Path, label: str, flags: Sequence[str]) -> Unit:
        all_flags = (*flags, *self.options.flags, "-w", "-isystem", str(INCLUDE))
        try:
            return Unit(source, label, all_flags, self._compile(label, [*all_flags, "-E", source]))
        except FaultError as error:
            if (header := toolkit_header(error.finding)) is None:
                raise
        folder = cache_dir("headers") / _digest(header, _STAND_IN)
        (folder / header).parent.mkdir(parents=True, exist_ok=True)
        partial = folder / uuid.uuid4().hex
        partial.write_text(_STAND_IN, encoding="utf-8")
        partial.replace(folder / header)
        return self.preprocess(source, label, [*flags, "-isystem", str(folder)])

    def own_files(self, unit: Unit) -> list[Path]:
        """The files of the project that went into a unit."""
        names = dict.fromkeys(os.fsdecode(name) for name in _OWN_FILE.findall(unit.text))
        return [path for name in names if (path := self.root / name).is_file()]

    def executable(self, units: Sequence[Unit], *parts: str, link_flags: Sequence[str] = ()) -> Path:
        """Compiles the units, and links them with these parts of the runtime and with those that they call."""
        keys = [self._key(*unit.flags, unit.text) for unit in units]

        def link(target: Path) -> None:
            steps = [functools.partial(self._object, unit, key) for unit, key in zip(units, keys, strict=True)]
            objects: list[Path] = []
            built: set[str] = set()
            wanted = set(parts)
            while steps or wanted:
                sources = [RUNTIME / "report.cpp"] if wanted and not built else []
                sources += [source for part in sorted(wanted) for source in sources_of(part)]
                steps += [functools.partial(self._runtime_object, source) for source in sources]
                fresh = in_parallel(lambda step: step(), steps)
                objects += fresh
                built |= wanted
                steps, wanted = [], {part for path in fresh for part in parts_called_by(path)} - built
            self._output(units[0].label, self.compiler.link([*objects, *link_flags], target))
            self._evict()

        return self._cached(f"{self._key(_runtime_digest(), *parts, *link_flags, *keys)}.exe", link)

    def compiles(self, unit: Unit) -> bool:
        """Whether the unit compiles. A failure is remembered, as a success is."""
        key = self._key(*unit.flags, unit.text)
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
            self._compile(unit.label, [*unit.flags, "-O0", "-g1", "-c", unit.source, "-o", target])

        return self._cached(f"{key}.o", build)

    def _runtime_object(self, source: Path) -> Path:
        def build(target: Path) -> None:
            self.progress("Compiling the CPU model (once per compiler)")
            result = self.compiler.run([*_RUNTIME_FLAGS, _optimisation(source), "-c", source, "-o", target])
            if result.returncode != 0:
                cause = first_error(result.stderr.decode(errors="replace"), source.name).message
                raise InputError(f"{self.compiler.version} cannot build the CPU model: {cause}", "It needs C++17")

        key = self._key(*_RUNTIME_FLAGS[:-1], *(path.read_bytes() for path in with_headers(source)))
        # Commands that start together each compile a share of the model. Without locks they only do more work.
        with (self._cache / f"{source.parent.name}-{source.stem}.lock").open("ab") as lock:
            wait_for_lock(lock.fileno())
            return self._cached(f"{key}.o", build)

    def _key(self, *parts: str | bytes) -> str:
        return _digest(*self.compiler.command, self.compiler.version, *parts)

    def _compile(self, label: str, arguments: Sequence[str | Path]) -> bytes:
        return self._output(label, self.compiler.run(arguments, cwd=self.root))

    def _output(self, label: str, result: subprocess.CompletedProcess[bytes]) -> bytes:
        if result.returncode != 0:
            finding = first_error(result.stderr.decode(errors="replace"), label)
            if re.search(r"deleted (function 'half )?operator", finding.message):
                message = "the scalar unit cannot compute with half: convert to float, compute, and convert back"
                finding = replace(finding, kind="scalar-code", message=message)
            refuse_if_unmodelled(finding, self.root)
            raise FaultError(finding)
        return result.stdout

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
            for used, path in sorted((path.stat().st_mtime, path) for path in paths)[: -_MAX_CACHED_FILES // 2]:
                if used < time.time() - 3600:
                    path.unlink()
