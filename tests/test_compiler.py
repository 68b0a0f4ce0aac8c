"""Running the compiler. A faster linker is only ever a shortcut."""

import importlib.util
import os
import subprocess

import pytest

from opgen.model.compile_errors import first_error
from opgen.model.compiler import find_compiler


def compiled(folder, code):
    (folder / "main.cpp").write_text(code)
    assert find_compiler().run(["-c", "main.cpp", "-o", "main.o"], folder).returncode == 0
    return [folder / "main.o"]


@pytest.fixture(params=["as installed", "broken"])
def linkers(request, tmp_path, monkeypatch):
    if request.param == "broken":
        (tmp_path / "ld.gold").write_text("#!/bin/sh\necho 'this linker is broken' >&2\nexit 1\n")
        (tmp_path / "ld.gold").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("COMPILER_PATH", str(tmp_path))


def test_a_program_links_and_runs(tmp_path, linkers):
    assert find_compiler().link(compiled(tmp_path, "int main() { return 7; }"), tmp_path / "main").returncode == 0
    assert subprocess.run([tmp_path / "main"], check=False).returncode == 7


def test_a_missing_function_is_named(tmp_path, linkers):
    result = find_compiler().link(
        compiled(tmp_path, "int Absent(); int main() { return Absent(); }"), tmp_path / "main"
    )
    assert result.returncode != 0
    assert "Absent" in first_error(result.stderr.decode(), "main.cpp").message


@pytest.mark.skipif(importlib.util.find_spec("ziglang") is None, reason="needs the zig extra")
def test_zig_keeps_two_projects_of_one_name_apart(tmp_path, monkeypatch):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", "")
    folders = [tmp_path / name for name in ("first_project", "other_project")]
    for folder in folders:
        folder.mkdir()
        (folder / "name.h").write_text(f"int {folder.name} = 1;")
    (source := tmp_path / "wrapper.cpp").write_text('#include "name.h"')
    for folder in folders:
        assert find_compiler().run(["-I.", "-c", source, "-o", folder / "main.o"], folder).returncode == 0
        assert folder.name.encode() in (folder / "main.o").read_bytes()
