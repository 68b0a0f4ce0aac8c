"""Follows the tutorials as a reader would."""

import re
import shlex
import textwrap
from pathlib import Path

import pytest
from support import ROOT, SAMPLES, edit, fill_in

KERNEL = Path("rotary/op_kernel/rotary.cpp")


def read(name):
    """A tutorial's text, and the language and the text of each of its blocks."""
    page = (ROOT / "docs/tutorials" / name).read_text(encoding="utf-8")
    return page, re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)


def type_in(cli, text):
    """Runs a block of commands, and gives what the last one printed."""
    for line in text.splitlines():
        words = shlex.split(line, comments=True)[1:]
        result = cli(*words, *["--effort", "quick"] * ("verify" in words and "--effort" not in words))
        assert result.exit_code == ("exits 1" in line), f"{line}\n{result.output}"
    return result.stdout


def assert_quoted(text, said):
    """Each line is a part of one that was printed. `...` stands for a number."""
    patterns = [re.escape(line).replace(r"\.\.\.", r"[\d,]+") for line in text.splitlines()]
    assert [pattern for pattern in patterns if not re.search(pattern, said)] == [], said


def sides(diff):
    return ("\n".join(line[1:] for line in diff.splitlines() if line[0] == sign) for sign in "-+")


@pytest.mark.slow
def test_the_first_operator(cli):
    spec, host, kernel = map(
        Path, ("relu_custom.yaml", *(f"relu/op_{side}/relu_custom.cpp" for side in ("host", "kernel")))
    )
    said = ""
    for language, text in read("first-operator.md")[1]:
        if language == "sh":
            said = type_in(cli, text)
        elif language == "text":
            assert_quoted(text, said)
        elif language == "yaml":
            assert text == spec.read_text()
        elif language == "cpp":
            assert_quoted(text, kernel.read_text())
        elif language == "diff":
            old, new = sides(text)
            edit(spec if old in spec.read_text() else host, old, new)
        else:
            assert "pip install" in text  # .ci/run installs the package
    assert "MIN_CORE_LENGTH = 4096" in host.read_text()


@pytest.mark.slow
def test_a_kernel_by_hand(cli):
    said, (page, steps) = "", read("by-hand.md")
    for language, text in steps:
        if language == "sh":
            said = type_in(cli, text)
        elif language == "text":
            assert_quoted(text, said)
        elif language == "yaml":
            assert text == Path("rotary.yaml").read_text() == (SAMPLES / "rotary.yaml").read_text()
        elif language == "python":
            Path("reference.py").write_text(text)
        elif language == "cpp":
            fill_in(KERNEL, text)
            assert f"you write {len(text.splitlines())} lines" in " ".join(page.split())
        else:
            old, new = sides(text)
            (file,) = (path for path in (Path("rotary.yaml"), Path("reference.py"), KERNEL) if old in path.read_text())
            edit(file, old, textwrap.indent(new, 8 * " ").lstrip() if file == KERNEL else new)
    assert "Estimate, not a measurement" in said
    for path in ("op_host/rotary.cpp", "op_kernel/rotary_tiling.h"):
        assert Path("rotary", path).read_text() == Path(f"rotary/.opgen/pristine/{path}.base").read_text()
