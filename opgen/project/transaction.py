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

from opgen.base.errors import InputError, OpgenError
from opgen.base.locks import wait_for_lock
from opgen.project.merging import merge_lines
from opgen.project.textfile import read_text
from opgen.project.tree import Tree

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
    descriptor = os.open(root, os.O_RDONLY)
    cleanup.callback(os.close, descriptor)
    wait_for_lock(descriptor)
    return root.exists() and os.path.samestat(os.fstat(descriptor), root.stat())


def _prune(folders: Sequence[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def commit(root: Path, writes: Sequence[Write], *, undoable: bool = True) -> None:
    """Call it within `exclusive`."""
    if not writes:
        return
    tree = Tree(root)
    local = Path(tree.find(LOCAL).real)
    writes = _with_modes(tree, writes)
    try:
        local.mkdir(parents=True, exist_ok=True)
        staged = _stage(local, writes)
        if not (local / ".gitignore").exists():
            _save(local / "staged-ignore", b"*\n").replace(local / ".gitignore")
        _save(local / "staged-journal", _pack(writes)).replace(local / "pending")
        _apply(tree, writes, staged)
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
    tree = Tree(root)
    journal = tree.read(_UNDO)
    if journal is None:
        raise InputError(f"there is no run to undo in {root}")
    done = _unpack(root / _UNDO, journal)
    for write in done:
        if write.path.startswith(".opgen/") and tree.read(write.path) != write.after:
            raise ConflictError(
                f"{root / write.path}: error: this has changed since the last run, so that cannot be undone"
            )
    writes, conflicts = _reverse(tree, done)
    if conflicts:
        raise ConflictError(
            f"{root}: error: edits made since the last run depend on it, so nothing was undone: {', '.join(conflicts)}"
        )
    commit(root, [*writes, Write(_UNDO, _UNDO, journal, None)], undoable=False)
    return writes


def _reverse(tree: Tree, done: Sequence[Write]) -> tuple[list[Write], list[str]]:
    """The writes that take others back, whether or not those happened; and the paths where later edits collide."""
    writes, conflicts = [], []
    for path, origin, before, after, mode in done:
        current, wanted = tree.read(path), before
        if origin != path and (left := tree.read(origin)) is not None:  # the move was cut short, or it is back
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
            if merged.conflicts:
                conflicts.append(path)
            wanted = ours.encode(merged.text)
        writes.append(Write(origin, path, current, wanted, None if current is not None else mode))
    return writes, conflicts


def _roll_back(root: Path) -> None:
    tree = Tree(root)
    journal = tree.read(_PENDING)
    _tidy(root)
    if journal is not None:
        done = _unpack(root / _PENDING, journal)
        writes, _ = _reverse(tree, done)
        writes = _with_modes(tree, writes)
        _apply(tree, writes, _stage(Path(tree.find(LOCAL).real), writes))
        _prune_around(root, [write.path for write in done])
        (root / _PENDING).unlink()
        _tidy(root)


def _with_modes(tree: Tree, writes: Sequence[Write]) -> list[Write]:
    return [write._replace(mode=write.mode or tree.find(write.origin).mode) for write in writes]


def _save(file: Path, data: bytes) -> Path:
    """Never writes through a link that has the file's name."""
    try:
        stream = file.open("xb")
    except FileExistsError:
        file.unlink()
        stream = file.open("xb")
    with stream:
        stream.write(data)
    return file


def _stage(local: Path, writes: Sequence[Write]) -> list[Path | None]:
    """Saves each file's new content under another name. A new script may be run by whoever may read it."""

    def stage(number: int, data: bytes, mode: int | None) -> Path:
        file = _save(local / f"staged-{number}", data)
        if not mode and data.startswith(b"#!"):
            fresh = stat.S_IMODE(file.stat().st_mode)
            mode = fresh | (fresh & 0o444) >> 2
        if mode:
            file.chmod(mode)
        return file

    return [None if write.after is None else stage(n, write.after, write.mode) for n, write in enumerate(writes)]


def _apply(tree: Tree, writes: Sequence[Write], staged: Sequence[Path | None]) -> None:
    for write, file in zip(writes, staged, strict=True):
        target = tree.find(write.path).real
        if file is not None:
            try:
                file.replace(target)
            except FileNotFoundError:
                Path(target).parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
        if file is None or write.origin != write.path:
            (tree.root / write.origin).unlink(missing_ok=True)
    _prune_around(tree.root, [write.origin for write in writes if write.after is None or write.origin != write.path])


def _prune_around(root: Path, paths: Sequence[str]) -> None:
    folders = {folder for path in paths for folder in Path(path).parents[:-1]}
    _prune([root / folder for folder in sorted(folders, reverse=True)])  # each before the one that holds it


def _tidy(root: Path) -> None:
    local = Path(Tree(root).find(LOCAL).real)
    with contextlib.suppress(OSError):
        for file in local.glob("staged-*"):
            file.unlink()
        if {file.name for file in local.iterdir()} <= {".gitignore"}:
            (local / ".gitignore").unlink(missing_ok=True)
            _prune([local, local.parent])


def _pack(writes: Sequence[Write]) -> bytes:
    """A JSON list, compressed a row at a time so that a large project is not held three times over."""
    packer = zlib.compressobj(1)
    rows = ([item.decode("latin-1") if isinstance(item, bytes) else item for item in write] for write in writes)
    pieces = (f"{',' if number else ''}{json.dumps(row)}".encode() for number, row in enumerate(rows))
    return b"".join([packer.compress(b"["), *map(packer.compress, pieces), packer.compress(b"]"), packer.flush()])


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
