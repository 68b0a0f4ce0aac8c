"""The files of a project on disk, none of which may lead out of it."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import NamedTuple

from opgen.base.errors import InputError


class Found(NamedTuple):
    real: str  # where a path leads, with links followed
    mode: int | None  # None where there is no file


class Tree:
    """It remembers where each folder leads, so one serves for a single step of a run.

    Paths are strings here, since a project can have tens of thousands of files and pathlib costs more than the disk.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._top = os.path.join(os.path.realpath(root), "")
        self._folders: dict[str, str] = {}

    def find(self, path: str) -> Found:
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(os.path.join(self._top, folder))
        real = os.path.join(self._folders[folder], name)
        mode = _mode(real)
        if name in ("", ".", "..") or (mode is not None and stat.S_ISLNK(mode)) or os.name == "nt":
            real = os.path.realpath(real)
            mode = _mode(real)
        if not os.path.normcase(real + os.sep).startswith(os.path.normcase(self._top)):
            raise InputError(f"{self.root / path} leads out of the project, so opgen will not write to it")
        return Found(real, None if mode is None else stat.S_IMODE(mode))

    def read(self, path: str) -> bytes | None:
        try:
            with open(self.find(path).real, "rb", buffering=0) as file:
                return file.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"cannot read {self.root / path}: {error.strerror}") from None


def _mode(file: str) -> int | None:
    try:
        return os.lstat(file).st_mode
    except OSError:  # whoever opens the file learns why
        return None
