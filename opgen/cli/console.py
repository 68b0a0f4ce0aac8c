"""Results go to stdout. Progress, notes and errors go to stderr."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import Any

from opgen.base.advice import with_advice
from opgen.base.errors import InputError, OpgenError
from opgen.base.language import choose_language
from opgen.base.progress import Progress


def say(text: str) -> None:
    """Any finding of the model in the text gets its advice."""
    sys.stderr.write(with_advice(text.removesuffix("\n")) + "\n")


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


@contextlib.contextmanager
def reporting(as_json: bool = False) -> Iterator[None]:
    """Turns an error into one message and an exit status."""
    try:
        choose_language()  # a wrong OPGEN_LANG stops the command before it does anything
        yield
    except (OpgenError, OSError, MemoryError) as caught:
        error = _for_the_user(caught)
        say(str(error))
        if as_json:
            finding = getattr(error, "finding", None)
            found = {"fault": dataclasses.asdict(finding)} if finding else {}
            earlier = [each for each in getattr(error, "warnings", ()) if each.severity == "fault"]  # of --keep-going
            faults = (
                {"faults": [dataclasses.asdict(each) for each in (*earlier, finding)]} if earlier and finding else {}
            )
            print_json({"error": str(error)} | found | faults)
        raise SystemExit(error.exit_status) from None


def _for_the_user(error: OpgenError | OSError | MemoryError) -> OpgenError:
    if isinstance(error, OSError):
        return InputError(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    return error if isinstance(error, OpgenError) else InputError("this machine has too little memory for that")


@contextlib.contextmanager
def progress(spinner: bool = True) -> Iterator[Progress]:
    """A spinner on a terminal, and each new message once elsewhere."""
    shown: set[str] = set()

    def plain(message: str) -> None:
        if message not in shown:
            shown.add(message)
            say(message)

    if not (spinner and sys.stderr.isatty()):
        yield plain
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda message: plain(message) if message.startswith("note:") else status.update(Text(message))
