"""Brings gdb to the fault or the entry, and gives it the commands `fault`, `entry`, `tiling` and `core`."""

from __future__ import annotations

import contextlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gdb

from . import tensors
from .frames import OwnFrames

_SETTINGS = ("confirm off", "pagination off", "print thread-events off", "print inferior-events off")
_NEWER_SETTINGS = ("debuginfod enabled off",)
_DEFAULT_ELEMENTS, _ELEMENTS = 200, 32
_STEPPED = "after being stepped|that has since been deleted"  # the second is how `finish` ends
_HELP = """\
print xLocal, print xLocal[64], print xLocal.GetValue(3)   values, up to `set print elements N`
break FILE:LINE if $core == 3                              a breakpoint for one core
{:<58} run again, and stop there"""


def _quietly(command: str) -> None:
    """Where gdb can, it also leaves out its notices of stops and switches."""
    can = hasattr(gdb, "with_parameter")  # both came with gdb 12
    gdb.execute(f"with suppress-cli-notifications on -- {command}" if can else command, to_string=True)


def _describe(kind: str, severity: str, finding: dict[str, Any]) -> str:
    """As a Finding prints itself."""
    file, line, core = finding["file"] and posixpath.normpath(finding["file"]), finding["line"], finding["core"]
    place = f"{file}:{line}: " if line else f"{file}: " if file else ""
    return f"{place}{severity} [{kind}]{'' if core in (None, -1) else f' on core {core}'}: {finding['message']}"


class _Answers(gdb.Breakpoint):
    """Hands each answer of the runtime to a function, which says whether to stop."""

    def __init__(self, hear: Callable[[dict[str, Any]], bool]) -> None:
        super().__init__("OpgenAnswered", internal=True)
        self.silent, self._hear = True, hear

    def stop(self) -> bool:
        text = gdb.parse_and_eval("*(char**)&opgenAnswer").string("utf-8", "replace")
        return self._hear(json.loads(text))


class _Command(gdb.Command):
    def __init__(self, name: str, action: Callable[[str], None]) -> None:
        self.__doc__, self._action = action.__doc__, action
        super().__init__(name, gdb.COMMAND_RUNNING)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if from_tty:  # an empty line would start the run again
            self.dont_repeat()
        try:
            self._action(argument.strip())
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None  # which gdb shows as its own


class _Session:
    def __init__(self, plan: dict[str, Any]) -> None:
        self._plan, self._frames = plan, OwnFrames(plan["headers"], plan["builds"])
        self._inferiors: dict[str, Any] = {}
        for name, target in plan["targets"].items():
            if self._inferiors:
                _quietly("add-inferior")
                _quietly(f"inferior {max(each.num for each in gdb.inferiors())}")
            # Where gdb 13 reads the symbols only once the program runs, it finds no line for an extern "C" function.
            _quietly(f"file -readnow {json.dumps(target['executable'], ensure_ascii=False)}")
            gdb.execute(f"set args {target['arguments']}")
            self._inferiors[name] = gdb.selected_inferior()
        self._answers = _Answers(self._hear)
        self._running: int | None = None  # the core whose turn it is
        self._wants_entry: Callable[[], bool] = lambda: False
        self._stopped_by: dict[str, Any] = {}  # the answer, if one did
        self._signal = ""  # or the signal
        self._steering = False  # the stops on the way to a place are not the user's
        self._to_select: Any = None
        _Command("opgen-before-stop", self._before_stop)
        gdb.execute("define hook-stop\nopgen-before-stop\nend")
        gdb.events.before_prompt.connect(self._before_prompt)
        gdb.events.stop.connect(self._on_stop)
        gdb.events.cont.connect(self._on_resume)
        gdb.events.exited.connect(self._on_exit)

    def start(self) -> None:
        commands: dict[str, Callable[[str], None]] = {"fault": self.fault} if self._plan["faults"] else {}
        if "kernel" in self._inferiors:
            commands["entry"] = self.entry
        if "tiling" in self._inferiors:
            commands["tiling"] = self.tiling
        for name, action in commands.items():
            _Command(name, action)
        _Command("core", self.core)
        print(_HELP.format(", ".join(commands).replace("entry", "entry [CORE]")), end="\n\n")
        if self._plan["remark"]:
            print(self._plan["remark"])
        try:
            gdb.execute(next(iter(commands)))
        except gdb.error as error:  # as where the system forbids ptrace
            print(error)

    def fault(self, _: str) -> None:
        """Run again, and stop at the first fault."""
        first = self._plan["faults"][0]
        target = next(iter(self._inferiors))
        self._select(target)
        # The model's timer ends a hang. At any other time it is ignored, so that no session can run out of time.
        _quietly(f"handle SIGPROF {'stop' if first['kind'] == 'hang' else 'nostop noprint'} nopass")
        try:
            with self._steered():
                gdb.execute("run")
        finally:
            _quietly("handle SIGPROF nostop noprint nopass")
        if self._signal and self._signal != "SIGINT":
            last = self._plan["faults"][-1]
            print(_describe(last["kind"], "fault", last))
        if self._is_alive() and not self._show_own_frame() and self._stopped_by:
            print("The model finds that only once the kernel has ended, so this is its entry.")
            core = self._stopped_by["core"]
            self._enter(target, None if core < 0 else core)

    def entry(self, core: str) -> None:
        """Run again, and stop at the kernel's entry: on the first core, or with `entry 3` on that core."""
        if core and not core.isdecimal():
            raise gdb.GdbError(f"entry takes the number of a core, not '{core}'")
        self._enter("kernel", int(core) if core else None)

    def tiling(self, _: str) -> None:
        """Run the host's tiling function again, and stop at its entry. The kernel keeps the tiling that it had."""
        self._enter("tiling", None)

    def core(self, number: str) -> None:
        """Look at a core that has started and not ended, as with `core 3`. It does not change which one runs."""
        threads = self._threads()
        if not number.isdecimal() or int(number) not in threads:
            raise gdb.GdbError(f"core takes one of the cores that are under way: {sorted(threads)}")
        threads[int(number)].switch()
        self._show_frame()

    def _threads(self) -> dict[int, Any]:
        """By core."""
        threads = gdb.selected_inferior().threads()
        return {tensors.cores[each.global_num].number: each for each in threads if each.global_num in tensors.cores}

    def _select(self, target: str) -> None:
        for inferior in self._inferiors.values():
            if inferior.pid:
                _quietly(f"kill inferiors {inferior.num}")
        _quietly(f"inferior {self._inferiors[target].num}")

    def _enter(self, target: str, core: int | None) -> None:
        self._select(target)
        if not self._go_to_entry("run", core) and not self._signal and not self._stopped_by:
            print("No kernel was launched." if core is None else f"The launch has no core {core}.")

    def _go_to_entry(self, command: str, core: int | None) -> bool:
        """Passes the user's breakpoints by, but not a fault."""
        paused = [each for each in gdb.breakpoints() if each.visible and each.enabled] if command == "run" else []
        self._wants_entry = lambda: core in (None, self._running)
        try:
            for each in paused:
                each.enabled = False
            with self._steered():
                gdb.execute(command)
                reached = "entry" in self._stopped_by
                if reached:
                    self._step_into(self._stopped_by["entry"])
        finally:
            self._wants_entry = lambda: False
            for each in paused:
                each.enabled = True
        if self._is_alive():
            self._show_own_frame()
        return reached

    def _step_into(self, address: int) -> None:
        gdb.Breakpoint(f"*{address}", internal=True, temporary=True).silent = True
        _quietly("continue")
        _quietly("step")
        while not self._signal and not self._frames.is_own(gdb.newest_frame()):
            _quietly("step")

    @contextlib.contextmanager
    def _steered(self) -> Iterator[None]:
        self._steering = True
        try:
            yield
        finally:
            self._steering = False

    def _is_alive(self) -> bool:
        return bool(gdb.selected_inferior().pid)

    def _show_own_frame(self) -> bool:
        """A fault may be found, and a signal taken, by another thread than that of the core."""
        wanted = self._stopped_by.get("core", self._running)
        if (self._frames.innermost() is None or self._signal == "SIGINT") and wanted in self._threads():
            self._threads()[wanted].switch()
        return self._show_frame()

    def _show_frame(self) -> bool:
        frame = self._frames.innermost()
        if frame is None:
            return False
        frame.select()
        if core := tensors.selected_core():
            print(f"On core {core.number}:")
        gdb.execute("frame")
        return True

    def _hear(self, answer: dict[str, Any]) -> bool:
        if "turn" in answer:
            thread, self._running = gdb.selected_thread(), answer["turn"]
            gm, local = ([tensors.Memory.read(*each) for each in answer[key]] for key in ("gm", "local"))
            tensors.cores[thread.global_num] = tensors.Core(answer["turn"], gm, local)
            thread.name = f"core {self._running}"
            gdb.set_convenience_variable("core", self._running)
        is_fault = "fault" in answer or ("warning" in answer and self._plan["strict"])
        if "message" in answer:
            print(_describe(answer.get("fault") or answer["warning"], "fault" if is_fault else "warning", answer))
        if is_fault or ("entry" in answer and self._wants_entry()):
            self._stopped_by = answer
            return True
        return False

    def _on_resume(self, _: Any) -> None:
        self._stopped_by, self._signal = {}, ""

    def _on_exit(self, _: Any) -> None:
        self._running = None
        tensors.cores.clear()

    def _on_stop(self, event: Any) -> None:
        self._signal = getattr(event, "stop_signal", "")
        if not self._steering and self._is_alive() and (self._stopped_by or self._signal):
            self._show_own_frame()

    def _before_stop(self, _: str) -> None:
        """For gdb's hook-stop: a step out of the kernel's entry goes on to that of the next core."""
        if self._steering or self._stopped_by or not self._is_alive() or self._frames.innermost() is not None:
            return
        if re.search(_STEPPED, gdb.execute("info program", to_string=True)):
            if core := tensors.selected_core():
                print(f"Core {core.number} has ended.")
            self._go_to_entry("continue", None)
            self._to_select = gdb.selected_thread()

    def _before_prompt(self) -> None:
        """After a hook that has resumed the program, gdb goes back to the thread that it had before."""
        thread, self._to_select = self._to_select, None
        if thread is not None and thread.is_valid():
            thread.switch()


def begin(plan_file: str) -> None:
    for setting in _SETTINGS:
        _quietly(f"set {setting}")
    for setting in _NEWER_SETTINGS:
        with contextlib.suppress(gdb.error):
            _quietly(f"set {setting}")
    if gdb.parameter("print elements") == _DEFAULT_ELEMENTS:  # else the user's .gdbinit has chosen
        _quietly(f"set print elements {_ELEMENTS}")
    _quietly("handle SIGPROF nostop noprint nopass")
    tensors.install()
    _Session(json.loads(Path(plan_file).read_text(encoding="ascii"))).start()
