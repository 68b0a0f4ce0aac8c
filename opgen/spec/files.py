"""Reads the text of a spec or a prototype, in whichever encoding it was saved."""

from __future__ import annotations

import os
from pathlib import Path

from opgen.base.errors import InputError, Position, problem
from opgen.base.text import decode

MAX_FILE_BYTES = 1 << 20


def read_source(path: str | os.PathLike[str]) -> str:
    """Raises InputError."""
    place = Position(os.fspath(path))
    try:
        if Path(path).is_dir():
            raise problem(
                place, "cannot read the spec: this is a folder", "Name a YAML spec, a JSON prototype or a header"
            )
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise problem(place, f"a spec is at most {MAX_FILE_BYTES >> 20} MiB")
        return decode(data)
    except OSError as error:
        raise problem(place, f"cannot read the spec: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise problem(place._replace(line=line), "this is not text in UTF-8, UTF-16 or GBK") from None
    except ValueError:
        raise InputError(f"{place.file!r} cannot be the name of a file") from None
