"""Builds a program that has its own `main` and launches its kernels directly, and runs it on the model."""

from __future__ import annotations

import functools
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from opgen.base.errors import InputError, Position, problem
from opgen.base.resources import cache_dir
from opgen.base.writing import write_all
from opgen.hardware import Chip
from opgen.model.build import Builder, Unit
from opgen.model.build_scripts import launch_macros
from opgen.model.chip_facts import platform_text
from opgen.model.clock import NOT_TIMED, blame_guess, guess_note, play, timing_line
from opgen.model.compiler import in_parallel
from opgen.model.counts import Counts
from opgen.model.debugger import Target
from opgen.model.direct_source import Place, Setting, kernel_types, rewrite
from opgen.model.estimate import Estimate, Timing
from opgen.model.findings import FaultError, Finding, tidy_path
from opgen.model.job import describe_chip
from opgen.model.kernel_types import INFERRED, MIXED, core_macros
from opgen.model.process import Answer, describe_crash
from opgen.model.runtime_files import INCLUDE
from opgen.model.scan import check_device_code
from opgen.model.tokens import Token, functions, project_tokens
from opgen.model.unmodelled import NotModelledError, UndecidedError

_DIRECT = INCLUDE / "opgen_model" / "direct"
_ADDED_BY_BUILDS = ("acl", "kernel_tiling", "tiling", "tiling/platform")  # folders of the toolkit's headers
_ANSWER = re.compile(rb"\x1e(\{.*\})\n")
_DEVICE_CODE = re.compile(r"__global__|__aicore__|kernel_operator|<<<")
_CORE_CONSTANT = re.compile(rb"\b(?:__DAV_(?:C\d+_)?(?:CUBE|VEC)__|g_coreType)\b")
_CUBE = "KERNEL_TYPE_AIC_ONLY"
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:) [`']?([^']+)")
_LAUNCH_HEADER = re.compile(r'#\s*include\s*["<]aclrtlaunch_(\w+)\.h')
# Programs lean on the toolkit's headers to bring these in. The model's do not, since each takes time to compile.
_LIBRARY = {
    "iostream": "cout cerr endl",
    "sstream": "stringstream ostringstream istringstream",
    "string": "string to_string stoi",
    "vector": "vector",
    "map": "map",
    "array": "array",
    "memory": "unique_ptr shared_ptr make_unique make_shared",
    "algorithm": "min max sort fill",
    "limits": "numeric_limits",
    "cstdint": "std",
    "cstdio": "fprintf snprintf stdout stderr fopen",
    "cstdlib": "malloc free exit atoi getenv",
    "cstring": "memcpy memset memcmp strcmp strlen",
    "cmath": "ceil floor fabs sqrt pow",
}


class _Build(NamedTuple):
    """A source after preprocessing."""

    unit: Unit
    text: str
    tokens: list[Token]


class Launch(NamedTuple):
    kernel: str
    kernel_type: str
    block_dim: int


class TimedLaunch(NamedTuple):
    launch: Launch
    counts: Counts
    estimate: Estimate


@dataclass(frozen=True)
class ProgramResult:
    """`status` is the program's own, or None where a fault stopped it. `launches` counts how often each was made."""

    chip: Chip
    status: int | None
    launches: dict[Launch, int]
    faults: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    printed: str
    timed: tuple[TimedLaunch, ...] = ()  # each launch that ended, in order
    notes: tuple[str, ...] = ()


class Program:
    def __init__(self, builder: Builder, sources: Sequence[Path], chip: Chip) -> None:
        self._builder, self._chip, self._label = builder, chip, sources[0].as_posix()
        self._texts = {source: (builder.root / source).read_text("utf-8", "replace") for source in sources}
        self._by_name = sorted({name for text in self._texts.values() for name in _LAUNCH_HEADER.findall(text)})
        self._spellings: dict[str, str] = {}  # of the user's files, by absolute path
        self._has_main = False
        self._host_lines: set[tuple[str, int]] = set()
        self._launch_headers = [_launch_header_folder(name) for name in self._by_name]
        scripts = (builder.root / sources[0]).parent
        self._scripted = {source: launch_macros(scripts, source, chip, builder.options.defines) for source in sources}
        loads_binaries = any("aclrtBinaryGetFunction" in text for text in self._texts.values())
        self._setting = Setting(self._by_name, None, len(sources) > 1, loads_binaries)
        units = [unit for built in in_parallel(self._units, sources) for unit in built]
        if not self._has_main and not any(unit.absent_headers for unit in units):
            hint = "Name all of the program's source files. For an operator project, name its folder"
            raise problem(Position(self._label), "no source defines main", hint)
        try:
            self.executable = builder.executable(units, "kernel", "direct")
        except FaultError as error:
            finding = error.finding
            if finding.kind == "scalar-code" and (finding.file, finding.line) in self._host_lines:
                raise NotModelledError("this use of half or bfloat16_t in host code", finding) from None
            raise
        except UndecidedError as error:
            if (missing := _UNDEFINED.search(error.diagnostics[0].message)) is None:
                raise
            hint = "Name all of the program's source files. Libraries cannot be linked"
            raise problem(Position(self._label), f"no source defines {missing[1]}", hint) from None

    def _units(self, source: Path) -> list[Unit]:
        """One unit, and a second for the cube cores where the source tells them apart at compile time."""
        flags = self._flags(source)
        first = self._preprocess(source, flags)
        flags += _library_flags(first.text, first.tokens)
        if "struct half {" in first.text and any(token.text in ("half", "float16_t") for token in first.tokens):
            flags += ["-include", "opgen_model/direct/host_half.h"]
        files = (self._builder.root / source, *self._builder.own_files(first.unit))
        written = b"".join(path.read_bytes() for path in files)
        vector, cube = (
            [*flags, *(f"-D{macro}" for macro in core_macros(self._chip.family, kind))] for kind in (INFERRED, _CUBE)
        )

        @functools.cache
        def build(*chosen: str) -> _Build:
            return first if list(chosen) == self._flags(source) else self._preprocess(source, chosen)

        must_know = _CORE_CONSTANT.search(written) is not None
        types = kernel_types(build(*vector).tokens, build(*cube).tokens) if must_know else kernel_types(first.tokens)
        on_cube = any("_AIC_" in kind for kind in types.values())
        on_vector = any("_AIC_" not in kind or kind in MIXED for kind in types.values())
        if must_know and on_cube and on_vector:
            twin = f"OpgenCubeBuild{list(self._texts).index(source)}"
            second = self._unit(source, build(*cube, f"-DOPGEN_IS_CUBE_BUILD={twin}"), types)
            return [
                self._unit(source, build(*vector, f"-DOPGEN_HAS_CUBE_BUILD={twin}"), types),
                replace(second, apart=True),
            ]
        if (must_know or b"ASCEND_IS_" in written) and not (on_cube and on_vector) and types:
            flags = cube if on_cube else vector
        return [self._unit(source, build(*flags), types)]

    def _flags(self, source: Path) -> list[str]:
        flags = ["-std=c++17", "-x", "c++", "-isystem", str(_DIRECT / "first")]
        flags += ["-include", "opgen_model/direct/launch.h"]
        flags += [f"-D{macro}" for macro in self._scripted[source]]
        flags += [flag for folder in _ADDED_BY_BUILDS for flag in ("-idirafter", str(INCLUDE / folder))]
        if source.suffix.lower() == ".asc" or _DEVICE_CODE.search(self._texts[source]):
            flags += [f"-D{macro}" for macro in (*self._chip.family.macros, "__NPU_DEVICE__", "__CCE__")]
        for folder in self._launch_headers:
            flags += ["-isystem", str(folder)]
        if self._by_name or self._setting.loads_binaries:
            flags += ["-include", "opgen_model/direct/by_name.h"]
        return flags

    def _preprocess(self, source: Path, flags: Sequence[str]) -> _Build:
        unit = self._builder.preprocess(source, source.as_posix(), flags)
        # Bytes that are no UTF-8 can only be in literals by now, where an escape keeps them.
        text = _NOT_UTF8.sub(lambda byte: f"\\{ord(byte[0]) & 0xFF:o}", unit.text.decode(errors="surrogateescape"))
        return _Build(unit, text, project_tokens(text))

    def _unit(self, source: Path, build: _Build, types: Mapping[Place, str]) -> Unit:
        for file in {token.file for token in build.tokens}:
            self._spellings[os.path.normpath(self._builder.root / file)] = file
        if any(token.text == "main" for token in build.tokens):
            self._has_main = True
        on_host = (function for function in functions(build.tokens) if not function.is_for_device)
        self._host_lines.update([(token.file, token.line) for function in on_host for token in function.body])
        check_device_code(build.tokens, build.text)
        macros = {macro.partition("=")[0] for macro in (*self._builder.options.defines, *self._scripted[source])}
        workspace = (-2 if "HAVE_TILING" in macros else -1) if "HAVE_WORKSPACE" in macros else None
        text = rewrite(build.text, build.tokens, types, replace(self._setting, workspace=workspace))
        # Nothing is left to include, but the folders tell whose an error is.
        folders = (*self._builder.options.includes, source.parent)
        flags = ("-std=c++17", "-w", *(f"-I{folder.absolute()}" for folder in folders))
        return replace(build.unit, source=self._builder.write_source(text), flags=flags, text=text.encode())

    def run(
        self,
        arguments: Sequence[str],
        seconds: float,
        keep_going: bool,
        echo: Callable[[bytes], object] | None,
        timing: Timing,
    ) -> ProgramResult:
        """The program shares stdin and stderr with this process. Its stdout goes to `echo`, or into the result."""
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
            recording = Path(scratch) / "steps"
            job = [*describe_chip(self._chip), self._describe(seconds, keep_going), timing_line(recording, timing)]
            answers, status, printed = self._converse(arguments, job, echo)
            estimates = play(self._builder, self._chip, recording, timing)
        guess = next((answer["guess"] for answer in answers if "guess" in answer), None)
        findings = list(self._findings(answers, seconds))
        faults = tuple(blame_guess(finding, guess) for finding in findings if finding.severity == "fault")
        ended = not faults or any("ended" in answer for answer in answers)
        launches = [Launch(*answer["launch"]) for answer in answers if "launch" in answer]
        counts = [Counts.read(answer["counts"]) for answer in answers if "counts" in answer]
        columns = zip(launches, counts, estimates, strict=False)
        timed = tuple(TimedLaunch(launch, counted, estimate) for launch, counted, estimate in columns if estimate)
        return ProgramResult(
            self._chip,
            status if ended else None,
            dict(Counter(launches)),
            faults,
            tuple(finding for finding in findings if finding.severity == "warning"),
            printed,
            timed,
            (guess_note(guess),) if guess else (NOT_TIMED,) if len(timed) < len(counts) else (),
        )

    def target(self, arguments: Sequence[str], seconds: float, keep_going: bool) -> Target:
        job = [*describe_chip(self._chip), self._describe(seconds, keep_going)]
        return Target(self.executable, (), arguments, self._environment(job))

    def _environment(self, job: Sequence[str]) -> dict[str, str]:
        return {"OPGEN_JOB": "\n".join(job), "OPGEN_PLATFORM": platform_text(self._chip)}

    def _converse(
        self, arguments: Sequence[str], job: Sequence[str], echo: Callable[[bytes], object] | None
    ) -> tuple[list[dict[str, Any]], int, str]:
        printed: list[bytes] = []
        with subprocess.Popen(
            [Path(self._label).stem, *arguments],
            executable=self.executable,
            cwd=self._builder.root,
            env={**os.environ, **self._environment(job)},
            stdin=subprocess.DEVNULL if self._builder.options.debug else None,  # it is gdb's
            stdout=subprocess.PIPE,
        ) as process:
            assert process.stdout is not None
            try:
                answers = list(_answers(process.stdout, echo or printed.append))
            except BaseException:
                process.kill()
                raise
        if process.returncode < 0:
            answers.append({"signal": -process.returncode})
        return answers, process.returncode, b"".join(printed).decode(errors="replace")

    def _describe(self, seconds: float, keep_going: bool) -> str:
        chip = self._chip
        figures = (seconds, int(keep_going), chip.cube_cores, chip.l2_bytes, chip.family.system_workspace)
        return f"program {' '.join(map(str, figures))}"

    def _findings(self, answers: Sequence[dict[str, Any]], seconds: float) -> Iterator[Finding]:
        cause = None  # of the crash that follows
        for data in answers:
            if "cause" in data:
                cause = data
            elif "signal" in data:
                subject = "the kernel" if data.get("core", -1) >= 0 else "the program"
                crash = describe_crash(Answer(data, ""), self.executable, subject, self._label, seconds)
                crash = replace(crash, file=self._spellings.get(crash.file, crash.file))
                yield replace(crash, kind=cause["kind"], message=cause["cause"]) if cause else crash
            elif "fault" in data or "warning" in data:
                finding = Finding(
                    data.get("fault") or data["warning"],
                    data["message"],
                    tidy_path(data["file"]) or self._label,
                    data["line"],
                    None if data["core"] < 0 else data["core"],
                    "fault" if "fault" in data else "warning",
                )
                if finding.kind == "memory":
                    raise InputError(finding.message)
                if finding.kind == "not-modelled":
                    raise NotModelledError(finding.message, finding)
                yield finding


def _library_flags(text: str, tokens: Sequence[Token]) -> list[str]:
    words = {token.text for token in tokens}
    wanted = [header for header, names in _LIBRARY.items() if not words.isdisjoint(names.split())]
    return [flag for header in wanted if f'/{header}"' not in text for flag in ("-include", header)]


def _launch_header_folder(kernel: str) -> Path:
    """Holds the header that the toolkit's build writes for each kernel."""
    folder = cache_dir("headers") / f"launch-{kernel}"
    write_all(folder, {f"aclrtlaunch_{kernel}.h": f"#pragma once\nOPGEN_DECLARE_LAUNCH({kernel})\n".encode()})
    return folder


def _answers(output: IO[bytes], echo: Callable[[bytes], object]) -> Iterator[dict[str, Any]]:
    """The runtime's messages. All else is the program's own output."""
    for line in output:
        found = _ANSWER.search(line)
        echo(line[: found.start()] if found else line)
        if found:
            yield json.loads(found[1].decode(errors="replace"))
