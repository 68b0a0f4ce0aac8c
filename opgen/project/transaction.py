"""Changes a project's files all together or not at all, and takes a change back.

A journal of each file's bytes before and after is saved first. While it is named `pending`, the next run rolls the
change back. Renaming it to `undo` is what commits the change.
"""

from __future__ import annotations

import contextlib
import json
import os
import stat
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.errors import InputError, OpgenError
from opgen.project.merging import merge_lines
from opgen.project.textfile import read_text

LOCAL = ".opgen/local"  # what belongs to this copy of the project alone
_PENDING, _UNDO = f"{LOCAL}/pending", f"{LOCAL}/undo"


class ConflictError(OpgenError):
    """The user's edits stand in the way, and nothing was written."""


class Write(NamedTuple):
    """None stands for no file. `origin` differs from `path` where the file moves."""

    path: str
    origin: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # of a file that is removed, so that it comes back as it was


def inside(root: Path, path: str) -> Path:
    """Where the path really leads, which must be within the project."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(os.path.realpath(root)):
        raise InputError(f"{root / path} leads out of the project, so opgen will not write to it")
    return real


def read_bytes(root: Path, path: str) -> bytes | None:
    try:
        return inside(root, path).read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read {root / path}: {error.strerror}") from None


def require_settled(root: Path) -> None:
    if (root / _PENDING).exists():
        raise InputError(
            f"a run on {root} was interrupted, or is still going", "Run `opgen generate` again to repair it"
        )


@contextlib.contextmanager
def exclusive(root: Path, notes: list[str]) -> Iterator[None]:
    """Waits for any other run on the folder, and repairs what an interrupted one left. Makes the folder if need be."""
    missing = [folder for folder in (root, *root.parents) if not folder.exists()]
    with contextlib.ExitStack() as cleanup:
        try:
            while not _lock(root, cleanup):
                pass
        except OSError as error:
            _prune(missing)
            raise InputError(f"cannot write {root}: {error.strerror}") from None
        cleanup.callback(_prune, missing)  # if nothing was written, and while the lock is still held
        if (root / _PENDING).exists():
            _roll_back(root)
            notes.append("an earlier run was interrupted, and has been taken back")
        yield


def _lock(root: Path, cleanup: contextlib.ExitStack) -> bool:
    """False if the run before removed the folder while this one waited."""
    root.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        return True
    import fcntl

    descriptor = os.open(root, os.O_RDONLY)
    cleanup.callback(os.close, descriptor)
    with contextlib.suppress(OSError):  # some network file systems have no locks
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return root.exists() and os.path.samestat(os.fstat(descriptor), root.stat())


def _prune(folders: Sequence[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def commit(root: Path, writes: Sequence[Write], *, undoable: bool = True) -> None:
    """Call it within `exclusive`."""
    if not writes:
        return
    local = inside(root, LOCAL)
    writes = [write._replace(mode=write.mode or _mode(inside(root, write.origin))) for write in writes]
    try:
        local.mkdir(parents=True, exist_ok=True)
        staged = [_stage(root, str(number), write) for number, write in enumerate(writes)]
        if not (local / ".gitignore").exists():
            _save(local / "staged-ignore", b"*\n").replace(local / ".gitignore")
        _save(local / "staged-journal", _pack(writes)).replace(local / "pending")
        _apply(root, writes, staged)
        (local / "pending").replace(local / "undo") if undoable else (local / "pending").unlink()
    except (OSError, KeyboardInterrupt) as error:
        try:
            _roll_back(root)
            outcome = "Nothing was changed"
        except (OSError, InputError):
            outcome = "The next run will repair the project"
        if isinstance(error, OSError):
            raise InputError(f"cannot write in {root}: {error.strerror}", outcome) from None
        raise
    _tidy(root)


def undo(root: Path) -> list[Write]:
    """Takes back the last run, and gives what that took. Edits made since stay. Call it within `exclusive`."""
    journal = read_bytes(root, _UNDO)
    if journal is None:
        raise InputError(f"there is no run to undo in {root}")
    done = _unpack(root / _UNDO, journal)
    for write in done:
        if write.path.startswith(".opgen/") and read_bytes(root, write.path) != write.after:
            raise ConflictError(
                f"{root / write.path}: error: this has changed since the last run, so that cannot be undone"
            )
    writes, conflicts = _reverse(root, done)
    if conflicts:
        raise ConflictError(
            f"{root}: error: edits made since the last run depend on it, so nothing was undone: {', '.join(conflicts)}"
        )
    commit(root, [*writes, Write(_UNDO, _UNDO, journal, None)], undoable=False)
    return writes


def _reverse(root: Path, done: Sequence[Write]) -> tuple[list[Write], list[str]]:
    """The writes that take others back, whether or not those happened; and the paths where later edits collide."""
    writes, conflicts = [], []
    for path, origin, before, after, mode in done:
        current, wanted = read_bytes(root, path), before
        if origin != path and (left := read_bytes(root, origin)) is not None:  # the move was cut short, or it is back
            if current == after:
                writes.append(Write(path, path, current, None))
            if current not in (after, None) or left != before:
                conflicts.append(origin)
            continue
        if current != after:
            if current is None or before is None or after is None or current == before:
                if current not in (before, None):
                    conflicts.append(path)
                continue
            ours = read_text(current)
            base, theirs = (read_text(data, ours.unix).unix for data in (after, before))
            merged = merge_lines(base, ours, theirs)
            conflicts += [path] * bool(merged.conflicts)
            wanted = ours.encode(merged.text)
        writes.append(Write(origin, path, current, wanted, None if current is not None else mode))
    return writes, conflicts


def _roll_back(root: Path) -> None:
    journal = read_bytes(root, _PENDING)
    _tidy(root)
    if journal is not None:
        done = _unpack(root / _PENDING, journal)
        writes, _ = _reverse(root, done)
        _apply(root, writes, [_stage(root, str(number), write) for number, write in enumerate(writes)])
        _prune_around(root, [write.path for write in done])
        (root / _PENDING).unlink()
        _tidy(root)


def _mode(file: Path) -> int | None:
    return stat.S_IMODE(file.stat().st_mode) if file.exists() else None


def _save(file: Path, data: bytes) -> Path:
    file.unlink(missing_ok=True)
    with file.open("xb") as stream:
        stream.write(data)
    return file


def _stage(root: Path, name: str, write: Write) -> Path | None:
    if write.after is None:
        return None
    file = _save(inside(root, LOCAL) / f"staged-{name}", write.after)
    fresh = _mode(file) or 0o644
    script = (fresh & 0o444) >> 2 if write.after.startswith(b"#!") else 0
    file.chmod(write.mode or _mode(inside(root, write.origin)) or fresh | script)
    return file


def _apply(root: Path, writes: Sequence[Write], staged: Sequence[Path | None]) -> None:
    for write, file in zip(writes, staged, strict=True):
        target = inside(root, write.path)
        if file is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
        if file is None or write.origin != write.path:
            (root / write.origin).unlink(missing_ok=True)
    _prune_around(root, [write.origin for write in writes if write.after is None])


def _prune_around(root: Path, paths: Sequence[str]) -> None:
    _prune([root / folder for path in paths for folder in Path(path).parents[:-1]])


def _tidy(root: Path) -> None:
    local = inside(root, LOCAL)
    with contextlib.suppress(OSError):
        for file in local.glob("staged-*"):
            file.unlink()
        if {file.name for file in local.iterdir()} <= {".gitignore"}:
            (local / ".gitignore").unlink(missing_ok=True)
            _prune([local, local.parent])


def _pack(writes: Sequence[Write]) -> bytes:
    rows = [[item.decode("latin-1") if isinstance(item, bytes) else item for item in write] for write in writes]
    return zlib.compress(json.dumps(rows).encode(), 1)


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode("latin-1")


def _unpack(file: Path, journal: bytes) -> list[Write]:
    try:
        return [
            Write(str(path), str(origin), _bytes(before), _bytes(after), mode)
            for path, origin, before, after, mode in json.loads(zlib.decompress(journal))
        ]
    except (ValueError, TypeError, AttributeError, zlib.error):
        raise InputError(
            f"{file} is damaged", "Delete it, and check the project's files against version control"
        ) from None
