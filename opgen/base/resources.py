"""Where opgen finds the files that ship with it, and where it keeps what it can rebuild."""

from __future__ import annotations

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped(name: str) -> Path:
    """The `templates` or `samples` folder: inside the package in a wheel, and beside it in a checkout."""
    packed = _PACKAGE / f"_{name}"
    return packed if packed.is_dir() else _PACKAGE.parent / name


_fallback: list[Path] = []


def cache_dir(name: str) -> Path:
    """A folder of the user's cache. Where that cannot be written, a temporary one serves for this process."""
    try:
        base = os.environ.get("OPGEN_CACHE_DIR")
        root = Path(base) if base else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opgen"
        folder = root.absolute() / name
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except (OSError, RuntimeError):
        pass
    if not _fallback:
        _fallback.append(Path(tempfile.mkdtemp(prefix="opgen-cache-")))
        atexit.register(shutil.rmtree, _fallback[0], ignore_errors=True)
    folder = _fallback[0] / name
    folder.mkdir(exist_ok=True)
    return folder
