"""Writes files that belong to no project, such as a new spec or a run's outputs, without leaving half of them."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from opgen.base.errors import InputError


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """All content is staged first, so a full disk stops it before anything has changed."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    staged = {name: folder / f".{name}.{os.getpid()}.tmp" for name in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            staged[name].write_bytes(data)
        for name, file in staged.items():
            file.replace(folder / name)
    except OSError as error:
        for remove in (*(file.unlink for file in staged.values()), *(path.rmdir for path in missing)):
            with contextlib.suppress(OSError):
                remove()
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
