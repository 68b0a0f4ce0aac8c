"""A kill or a full disk at every write, and two runs at once."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import edit, make_project, snapshot, spec_text

import opgen

KERNEL = "op_kernel/sample.cpp"
NEW = spec_text("y = tanh(x)", op="Renamed", renamed_from="Sample")
ACTIONS = {
    "create": lambda folder: opgen.generate(opgen.parse_spec(NEW), folder),
    "update": lambda folder: opgen.generate(opgen.parse_spec(NEW), folder),
    "undo": opgen.undo,
}


class Killed(BaseException):
    pass


def interrupt(patch, allowed, error):
    """After `allowed` changes to the disk, the next fails. Once killed, a process changes nothing more."""
    count = itertools.count()

    def guard(real, changes=lambda *_: True):
        def call(*arguments, **options):
            if changes(*arguments):
                number = next(count)
                if number == allowed or (number > allowed and error is Killed):
                    raise error
            return real(*arguments, **options)

        return call

    for name in ("replace", "unlink", "mkdir", "rmdir", "chmod"):
        patch.setattr(Path, name, guard(getattr(Path, name)))
    patch.setattr(Path, "open", guard(Path.open, lambda _, mode="r", *rest: "r" not in mode))
    return count


@pytest.fixture(autouse=True)
def no_formatter(monkeypatch):
    """It has no say in how files are written, and would be started for each of several hundred tries."""
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)


@pytest.fixture(params=ACTIONS)
def scenario(request, tmp_path):
    """The action, a folder to copy for each try, and the project before and after the action."""
    start, action = tmp_path / "start", ACTIONS[request.param]
    start.mkdir()
    if request.param != "create":
        edit(
            make_project(start, "y = -x * w", {"x": "float32", "w": {"dtype": "float32", "shape": "same(x)"}}) / KERNEL,
            "tiling_ = tiling;",
            "tiling_ = tiling; // mine",
        )
    if request.param == "undo":
        ACTIONS["update"](start)
    action(shutil.copytree(start, tmp_path / "end"))
    return action, start, snapshot(start), snapshot(tmp_path / "end")


@pytest.mark.parametrize("error", [Killed, OSError(28, "No space left on device")], ids=["kill", "full disk"])
def test_an_interruption_at_every_write_loses_nothing(scenario, tmp_path, error):
    action, start, before, after = scenario
    for allowed in itertools.count():
        folder = shutil.copytree(start, tmp_path / str(allowed))
        with pytest.MonkeyPatch.context() as patch:
            count = interrupt(patch, allowed, error)
            try:
                action(folder)
            except (Killed, opgen.InputError):
                assert error is Killed or snapshot(folder) == before
            else:
                assert snapshot(folder) == after
                if next(count) <= allowed:
                    break
        if (folder / ".opgen/local/pending").exists():  # the next run repairs it
            with pytest.raises(opgen.InputError, match="interrupted"):
                opgen.verify_project(folder)
            opgen.undo(folder)
        assert snapshot(folder) in (before, after)
        if snapshot(folder) == before:
            action(folder)
        assert snapshot(folder) == after
    assert allowed > 40


def test_an_edit_made_after_a_kill_survives_the_repair(tmp_path):
    start = make_project(tmp_path / "start", "y = -x")
    spec = opgen.parse_spec(spec_text("y = tanh(x)"))
    for allowed in itertools.count():
        folder = shutil.copytree(start, tmp_path / str(allowed))
        with pytest.MonkeyPatch.context() as patch:
            interrupt(patch, allowed, Killed)
            try:
                opgen.generate(spec, folder)
                break
            except Killed:
                pass
        edit(folder / KERNEL, "tiling_ = tiling;", "tiling_ = tiling; // mine")
        assert opgen.generate(spec, folder).conflicts == ()
        assert all(words in (folder / KERNEL).read_text() for words in ("// mine", "VecTanh"))


def test_runs_at_once_take_turns(tmp_path):
    names = [f"Op{number}" for number in range(6)]
    for name in names:
        (tmp_path / f"{name}.yaml").write_text(spec_text("y = -x", op=name))
    runs = [
        subprocess.Popen(
            [sys.executable, "-m", "opgen", "generate", f"{name}.yaml", "-o", "p"],
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
        )
        for name in names
    ]
    assert [run.wait() for run in runs] == [0] * 6
    assert sorted(path.name for path in (tmp_path / "p/.opgen/specs").iterdir()) == [
        f"{name.lower()}.yaml" for name in names
    ]
    assert opgen.generate(sorted(tmp_path.glob("*.yaml")), tmp_path / "p").up_to_date
