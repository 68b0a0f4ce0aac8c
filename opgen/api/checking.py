"""Type-checks a project against a real toolkit's headers, with an ordinary C++ compiler. Nothing is built."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from opgen.api.checking_callers import CHECKED_HOST_FLAGS, Job, caller_jobs, find_sources
from opgen.base.errors import InputError
from opgen.base.progress import Progress, silent
from opgen.hardware import FAMILIES, Family, snake_case
from opgen.layouts.direct.chips import launches_directly
from opgen.model import FaultError, Finding, Includes, Project, read_options
from opgen.model.build import Builder
from opgen.model.compile_errors import first_error
from opgen.model.compiler import in_parallel
from opgen.model.kernel_build import CPU_MACROS, ENTRY_ALIAS, LAUNCH_WORDS, including, row_macros
from opgen.model.opdef import OpDef
from opgen.model.repository import read_text, shared_header_flags, sibling_header_flags
from opgen.model.sources import (
    HOST_FOLDER,
    KERNEL_FLAGS,
    KERNEL_FOLDER,
    find_project,
    harness_sources,
    host_sources,
    is_in_repository_style,
    kernel_source,
)

_DEBUGGER_FOLDERS = ("tools/tikicpulib/lib/include", "tools/cpudebug/include")
# From CANN 8.5 on, the kernel's headers are under `asc`.
_ASC_FOLDERS = ("include", "include/basic_api", "include/adv_api", "include/utils", "impl/basic_api")
# The toolkit writes these two macros during its build, so its headers lack them.
_KERNEL_PRELUDE = """\
#include "kernel_operator.h"
#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(Struct) using OpgenDefaultTiling = Struct
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) Struct name = *reinterpret_cast<Struct*>(pointer)
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(OpgenDefaultTiling, name, pointer)
"""


class Checked(NamedTuple):
    """One file under one set of flags, with the compiler's first error if it had one."""

    label: str
    error: Finding | None


@dataclass(frozen=True)
class CheckReport:
    toolkit: Path
    results: tuple[Checked, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return all(result.error is None for result in self.results)

    def __str__(self) -> str:
        lines = [f"FAIL  {label}\n        {error}" if error else f"ok    {label}" for label, error in self.results]
        ending = f"Type-checked against {self.toolkit}. The device compiler did not run." if self.passed else "Failed."
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes), ending])


class _Headers(NamedTuple):
    host: list[Path]
    kernel: list[Path]
    knows_npu_arch: bool  # the older ones know a chip by its first two macros alone


def _find(candidates: Iterable[Path], marker: str, root: Path) -> Path:
    for folder in candidates:
        if (folder / marker).is_file():
            return folder
    raise InputError(f"{root} is not a CANN toolkit that opgen can read: {marker} is not in its usual places")


def _find_headers(root: Path) -> _Headers:
    """An installed toolkit also reaches its architecture's folder through links. A plain copy has only the folder."""
    tops = [root, root / "latest"]
    bases = [top / name for top in tops for name in ("aarch64-linux", "x86_64-linux", ".", "compiler")]
    include = _find((base / "include" for base in bases), "register/op_def_registry.h", root)
    debugger = _find((top / name for top in tops for name in _DEBUGGER_FOLDERS), "stub_def.h", root)
    for asc in (base / "asc" for base in bases if (base / "asc/include/kernel_operator.h").is_file()):
        host = _find([include, asc / "include/utils"], "tiling/platform/platform_ascendc.h", root)
        kernel = [debugger, include, asc, *(asc / name for name in _ASC_FOLDERS)]
        return _Headers([include, host], kernel, knows_npu_arch=True)
    ascendc = [base / name for base in bases for name in ("ascendc/include", "include/ascendc")]
    high = _find((folder / "highlevel_api" for folder in ascendc), "tiling/platform/platform_ascendc.h", root)
    basic = _find((folder / "basic_api" for folder in ascendc), "kernel_operator.h", root)
    kernel = [debugger, include, basic, basic / "impl", basic / "interface", high]
    return _Headers([include, high], kernel, knows_npu_arch=False)


def check(
    directory: str | os.PathLike[str],
    *,
    toolkit: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    includes: Includes = (),
    defines: Sequence[str] = (),
) -> CheckReport:
    """Checks each host file, and each kernel for every dtype row and architecture, and each caller.

    `toolkit` defaults to ASCEND_HOME_PATH.
    """
    root = find_project(Path(directory))
    sources, options, is_direct = host_sources(root), read_options(includes, defines), bool(harness_sources(root))
    sources = find_sources(root, f"{HOST_FOLDER}/*.cpp") if is_direct else sources
    location = toolkit or os.environ.get("ASCEND_HOME_PATH")
    if not location:
        raise InputError("no toolkit was given", "Pass --toolkit PATH, or set ASCEND_HOME_PATH")
    headers = _find_headers(Path(location).absolute())
    builder = Builder(root.absolute(), progress)

    def attempt(job: Job) -> Checked:
        label = job.label or job.source.as_posix()
        progress(f"Checking {label}")
        folders = [word for folder in job.folders for word in ("-isystem", str(folder))]
        result = builder.compiler.type_check(["-w", *job.flags, *options.flags, *folders, job.source], builder.root)
        output = result.stderr.decode(errors="replace").replace(ENTRY_ALIAS, job.entry)
        return Checked(label, first_error(output, label.partition(" (")[0]) if result.returncode else None)

    flags = [*CHECKED_HOST_FLAGS, *(["-std=c++17", *shared_header_flags(root)] if is_in_repository_style(root) else [])]
    results = in_parallel(attempt, [Job(source, flags, headers.host) for source in sources])
    if any(result.error for result in results):
        return CheckReport(Path(location), tuple(results))
    try:
        operators = Project(root, progress, options).host.operators.values()
    except FaultError as error:
        label = "the kernels: their dtypes come from the OpDef, which the model cannot run"
        return CheckReport(Path(location), (*results, Checked(label, error.finding)))
    notes: list[str] = []
    with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
        kernel_jobs = _launch_jobs if is_direct else _kernel_jobs
        jobs = [job for op in operators for job in kernel_jobs(root, op, headers, builder, notes)]
        jobs += caller_jobs(root, operators, headers.host, Path(scratch), notes)
        results += in_parallel(attempt, jobs)
    return CheckReport(Path(location), tuple(results), tuple(notes))


def _families(op: OpDef, headers: _Headers, notes: list[str]) -> list[Family]:
    """Those of its chips that can be checked."""
    families = []
    for name in op.configs:
        family = FAMILIES.get(name)
        if family is None:
            notes.append(f"the kernel of {op.name} is not checked for {name}, which opgen does not know")
        elif family.header_folder and not any((folder / family.header_folder).is_dir() for folder in headers.kernel):
            notes.append(f"the kernel of {op.name} is not checked for {name}, which this toolkit lacks")
        else:
            families.append(family)
    return families


def _kernel_flags(family: Family, headers: _Headers) -> list[str]:
    chip = family.macros if headers.knows_npu_arch else family.macros[:2]
    return [*KERNEL_FLAGS, *(f"-D{macro}" for macro in (*CPU_MACROS, "ASCENDC_DEBUG=1", *chip))]


def _kernel_jobs(root: Path, op: OpDef, headers: _Headers, builder: Builder, notes: list[str]) -> list[Job]:
    """One for each architecture and combination of dtypes."""
    jobs: dict[object, Job] = {}
    for family in _families(op, headers, notes):
        source, config = kernel_source(root, op, family), op.configs[family.name]
        wrapper = builder.write_source(_KERNEL_PRELUDE + including(op, family, source))
        for row in config.rows:
            label = f"{source} ({family.name}; {', '.join(map(str, row.dtypes))})"
            flags = [*_kernel_flags(family, headers), *sibling_header_flags(root), *row_macros(op, row)]
            jobs.setdefault((family.arch, row.dtypes), Job(wrapper, flags, headers.kernel, label, config.entry))
    return list(jobs.values())


def _launch_jobs(root: Path, op: OpDef, headers: _Headers, builder: Builder, notes: list[str]) -> list[Job]:
    """Of a direct launch. An ordinary compiler cannot read `<<<>>>`, so the launches become calls."""
    source = Path(KERNEL_FOLDER, f"{snake_case(op.name)}_launch.asc")
    text = re.sub(r"(?s)<<<.*?>>>", lambda launch: "\n" * launch[0].count("\n"), read_text(root / source))
    wrapper = builder.write_source(f'#include "kernel_operator.h"\n#line 1 "{source.as_posix()}"\n{text}')
    families = {family.arch: family for family in reversed(_families(op, headers, notes)) if launches_directly(family)}
    return [
        Job(wrapper, [*_kernel_flags(family, headers), *LAUNCH_WORDS], headers.kernel, f"{source} ({family.name})")
        for family in families.values()
    ]
