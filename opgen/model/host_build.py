"""Builds a project's host code, without the files that the model cannot build and a run can do without."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base.errors import InputError
from opgen.hardware import Family
from opgen.model.build import Builder, Unit
from opgen.model.compiler import in_parallel
from opgen.model.findings import FaultError
from opgen.model.repository import arch_folders, companion_sources, read_text
from opgen.model.sources import INFERENCE, PROTOTYPE_FOLDER, host_flags, is_in_repository_style
from opgen.model.unmodelled import NotModelledError

_EVERYTHING = ("-include", "opgen_model/host/everything.h")
_FOR_950 = re.compile(r"arch35|regbase|_apt\b")
# A call to what is missing then ends the process.
_LINK_ANYWAY = ("-Wl,--unresolved-symbols=ignore-all", "-no-pie")


class HostProgram(NamedTuple):
    executable: Path
    inference: Mapping[str, InputError]  # the files of inference that are left out, each with what the model lacks
    missed: Sequence[str]  # other files that are left out, if the rest refers to anything that it lacks


def build_host(builder: Builder, sources: Sequence[Path], family: Family, partial: bool = False) -> HostProgram:
    """`partial` says that the sources are not all of the host's, and that no more is asked than their OpDefs."""
    root, flags = builder.root, host_flags(builder.root)
    flags += ["-DOPGEN_LEGACY_PROTOTYPES"] if sources[0].parts[0] == PROTOTYPE_FOLDER else []
    in_repository_style = is_in_repository_style(root)
    flags += ["-fno-pie"] if partial and not in_repository_style else []  # SetTiling may take a missing address
    inference: dict[str, InputError] = {}
    foreign: list[str] = []
    tilings = [source for source in sources if "IMPL_OP_OPTILING" in read_text(root / source)]

    def compiled(source: Path) -> Unit | None:
        label = source.as_posix()
        dispensable = in_repository_style and _is_foreign(root, source, family) and tilings != [source]
        try:
            for extra in ((), _EVERYTHING):
                unit = builder.preprocess(source, label, [*flags, *extra])
                if builder.compiles(unit):
                    return unit
            if not dispensable:
                builder.executable([unit])  # raises the compiler's error
        except (FaultError, NotModelledError) as error:
            if isinstance(error, NotModelledError) and in_repository_style and _only_infers(root / source):
                inference[label] = error
                return None
            if not dispensable:
                raise
        foreign.append(label)
        return None

    if not in_repository_style and not partial:
        # In one step, the runtime is compiled beside the project's files.
        with contextlib.suppress(FaultError, NotModelledError):
            units = in_parallel(lambda source: builder.preprocess(source, source.as_posix(), flags), sources)
            return HostProgram(builder.executable(units, "host"), {}, ())
    units, tried, wanted = [], set(sources), sources
    while wanted:
        units += filter(None, in_parallel(compiled, wanted))
        if partial:
            break
        try:
            return HostProgram(builder.executable(units, "host"), inference, ())
        except NotModelledError:  # which a missing symbol is taken for
            wanted = [path for path in companion_sources(root, map(builder.own_files, units)) if path not in tried]
            tried.update(wanted)
            if not (wanted or foreign):
                raise
    return HostProgram(builder.executable(units, "host", link_flags=_LINK_ANYWAY), inference, sorted(foreign))


def _is_foreign(root: Path, source: Path, family: Family) -> bool:
    """Whether it is another operator's file, or another chip's."""
    if source.parts[0] == "..":
        return True
    return bool(_FOR_950.search(source.stem)) and "arch35" not in arch_folders(root, family)


def _only_infers(source: Path) -> bool:
    text = read_text(source)
    return bool(INFERENCE.search(text)) and not re.search(r"\bOP_ADD\b|TilingContext", text)
