"""Writes several files so that either all of them change or none does."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from opgen.errors import InputError


def write_all(root: Path, files: Mapping[str, bytes | None]) -> None:
    """None removes a file. All content is staged first, so a full disk stops the run before anything has changed."""
    with contextlib.ExitStack() as undo:
        target = root
        try:
            staged = {}
            for name, data in files.items():
                target = root / name
                if data is not None:
                    _make_folders(target.parent, undo)
                    staged[name] = _stage(target.resolve(), data, undo)
            for name in files:
                target = (root / name).resolve()
                undo.callback(_restore, target, target.read_bytes() if target.exists() else None)
                if name in staged:
                    staged[name].replace(target)
                else:
                    target.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {target}: {error.strerror}", "Nothing was changed") from None
        undo.pop_all()


def _make_folders(folder: Path, undo: contextlib.ExitStack) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent, undo)
        folder.mkdir()
        undo.callback(_remove_folder, folder)


def _stage(target: Path, data: bytes, undo: contextlib.ExitStack) -> Path:
    staged = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with staged.open("xb") as file:
        undo.callback(staged.unlink, missing_ok=True)
        file.write(data)
    mode = stat.S_IMODE((target if target.exists() else staged).stat().st_mode)
    is_new_script = data.startswith(b"#!") and not target.exists()
    staged.chmod(mode | (mode & 0o444) >> 2 if is_new_script else mode)
    return staged


def _restore(target: Path, data: bytes | None) -> None:
    with contextlib.suppress(OSError):
        if data is None:
            target.unlink(missing_ok=True)
        elif not target.exists() or target.read_bytes() != data:
            target.write_bytes(data)


def _remove_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
