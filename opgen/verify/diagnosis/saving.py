"""Keeps a failing case as `.npy` files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from opgen.base.arrays import Array, npy_bytes
from opgen.base.errors import InputError
from opgen.base.writing import write_all
from opgen.verify.diagnosis.evidence import Bench, Evidence
from opgen.verify.report import Saved

_RESULTS = ("expected", "actual")


class Keeper:
    """Saves the first case that it is given, if it has a folder."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = None if folder is None else Path(folder)
        self.used = False
        existing = (
            next((path for path in (self.folder, *self.folder.parents) if path.exists()), None) if self.folder else None
        )
        if existing and not existing.is_dir():
            raise InputError(f"{existing} is a file, and --save takes a folder")

    def keep(self, bench: Bench, evidence: Evidence, actual: Mapping[str, Array]) -> Saved | None:
        if self.folder is None or self.used:
            return None
        arrays = dict(evidence.inputs)
        for kind, outputs in zip(_RESULTS, (evidence.expected(), actual), strict=True):
            arrays |= {f"{name}.{kind}": array for name, array in outputs.items()}
        files = {name: self.folder / f"{Path(name).name}.npy" for name in arrays}
        earlier = {path for kind in _RESULTS for path in self.folder.glob(f"*.{kind}.npy") if path.is_file()}
        write_all(self.folder, {files[name].name: npy_bytes(array) for name, array in arrays.items()})
        for path in earlier - set(files.values()):  # it would pass for a result of this case
            path.unlink()
        self.used = True
        command = bench.run_command(evidence, {name: files[name] for name in evidence.inputs}, self.folder / "out")
        return Saved(str(self.folder), tuple(path.name for path in files.values()), command)
