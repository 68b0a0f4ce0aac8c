"""Tells the user's code from the model's, so that steps and backtraces keep to the first."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

_OTHERS = re.compile(r"^/usr/(?:include|lib)|/c\+\+/|/libcxx/|model/include/")


class _Briefly(FrameDecorator):
    def function(self) -> Any:
        """As without a filter: the default would add the types of all parameters."""
        return self.inferior_frame().name()


class OwnFrames:
    """Also a frame filter, for which gdb wants these attributes."""

    name, priority, enabled = "own-frames", 100, True

    def __init__(self, headers: Sequence[str], builds: str) -> None:
        self._builds = Path(builds).resolve()
        for folder in headers:
            gdb.execute(f"skip -gfile {folder}/*.h", to_string=True)
        gdb.execute("skip -rfunction ^(std|__gnu_cxx)::", to_string=True)
        gdb.frame_filters[self.name] = self

    def is_own(self, frame: Any) -> bool:
        table = frame.find_sal().symtab
        if table is None or _OTHERS.search(table.filename):
            return False
        # The cache has the model's wrappers, and the system's libraries are elsewhere.
        built_here = Path(table.objfile.filename).resolve().parent == self._builds
        return built_here and Path(table.fullname()).resolve().parent != self._builds

    def innermost(self) -> Any:
        """In the selected thread. None where it is outside the user's code altogether."""
        frame = gdb.newest_frame()
        while frame is not None and not self.is_own(frame):
            frame = frame.older()
        return frame

    def filter(self, frames: Iterable[Any]) -> Iterator[Any]:
        return (_Briefly(each) for each in frames if self.is_own(each.inferior_frame()))
