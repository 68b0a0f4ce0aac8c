"""Repeats a run of the model under gdb. What gdb itself runs is in `inside_gdb`."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from opgen.base.errors import InputError, RefusalError
from opgen.model.findings import FaultError, Finding
from opgen.model.runtime_files import INCLUDE

_PROBE = "python import sys; print('usable', sys.version_info >= (3, 8))"
_START = "python import sys; sys.path.append({!a}); import inside_gdb.session; inside_gdb.session.begin({!a})"


@dataclass(frozen=True)
class Target:
    """An executable of the model, with all that it needs to do the same again."""

    executable: Path
    lines: Sequence[str]  # for its stdin
    arguments: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)


class Session:
    """An ordinary run comes first. It fills in the targets that it gets to, and shows whether there is a fault."""

    def __init__(self, strict: bool) -> None:
        self._gdb, self._strict = _find_gdb(), strict
        self.tiling: Target | None = None
        # It is given a folder for its files, and whether the cores must keep the shuffled order of the ordinary run.
        self.kernel: Callable[[Path, bool], Target] | None = None

    def open_after(self, root: Path, error: FaultError | RefusalError) -> None:
        """Does nothing where no code is left to look at, as after a compile error."""
        if isinstance(error, RefusalError):
            if self.tiling:
                self.open(root, (), f"Tiling refuses these inputs: {error}")
        elif self.kernel or (self.tiling and error.finding.kind in ("crash", "hang")):
            self.open(root, [*(each for each in error.warnings if each.severity == "fault"), error.finding])

    def open(self, root: Path, faults: Sequence[Finding], remark: str = "") -> None:
        """Returns when the user leaves gdb."""
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
            folder = Path(scratch)
            found = {"kernel": self.kernel and self.kernel(folder, bool(faults)), "tiling": self.tiling}
            targets = {name: target for name, target in found.items() if target}
            plan = {
                "targets": {name: _command_line(target, folder / name) for name, target in targets.items()},
                "faults": [asdict(fault) for fault in faults],
                "remark": remark,
                "strict": self._strict,
                "headers": sorted(
                    {path.parent.relative_to(INCLUDE.parent.parent).as_posix() for path in INCLUDE.rglob("*.h")}
                ),
                "builds": next(iter(targets.values())).executable.parent.as_posix(),
            }
            (folder / "plan.json").write_text(json.dumps(plan), encoding="ascii")
            # gdb starts a program through SHELL, and the arguments are quoted for sh.
            environment = {**os.environ, "OPGEN_DEBUGGED": "1", "SHELL": "/bin/sh"}
            for target in targets.values():
                environment |= target.environment
            start = _START.format(str(Path(__file__).parent.absolute()), str(folder.absolute() / "plan.json"))
            sys.stdout.flush()
            with _leaving_interrupts_to_gdb():
                subprocess.run([self._gdb, "-quiet", "-ex", start], cwd=root, env=environment, check=False)


def _command_line(target: Target, stdin: Path) -> dict[str, str]:
    stdin.write_text("".join(f"{line}\n" for line in target.lines), encoding="utf-8")
    arguments = f"{shlex.join(target.arguments)} < {shlex.quote(str(stdin.absolute()))}"
    return {"executable": str(target.executable.absolute()), "arguments": arguments}


def _find_gdb() -> str:
    gdb = shutil.which("gdb")
    if gdb is None:
        raise InputError("--debug needs gdb, which is not on PATH", "Install it, as with `apt install gdb`")
    probe = subprocess.run(
        [gdb, "-nx", "-batch", "-ex", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if b"usable True" not in probe.stdout:
        hint = "Install a full gdb: `gdb -batch -ex 'python print(1)'` must print 1"
        raise InputError(f"--debug needs a gdb with Python 3.8 or later, and {gdb} has none", hint)
    return str(Path(gdb).absolute())


@contextlib.contextmanager
def _leaving_interrupts_to_gdb() -> Iterator[None]:
    """With a handler that does nothing: gdb and the kernel would inherit SIG_IGN."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
