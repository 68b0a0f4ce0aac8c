"""Follows the tutorial as a reader would."""

import re
import shlex
import textwrap
from pathlib import Path

import pytest
from support import ROOT, SAMPLES, edit, fill_in

KERNEL = Path("rotary/op_kernel/rotary.cpp")


@pytest.mark.slow
def test_the_tutorial(cli):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    said, steps = "", re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    for language, text in steps:
        if language == "sh":
            for line in text.splitlines():
                words = shlex.split(line, comments=True)[1:]
                result = cli(*words, *["--effort", "quick"] * ("verify" in words))
                assert result.exit_code == ("exits 1" in line), f"{line}\n{result.output}"
                said = result.stdout
        elif language == "text":
            assert [line for line in text.splitlines() if line not in said] == []
        elif language == "yaml":
            assert text == Path("rotary.yaml").read_text() == (SAMPLES / "rotary.yaml").read_text()
        elif language == "python":
            Path("reference.py").write_text(text)
        elif language == "cpp":
            fill_in(KERNEL, text)
            assert f"you write {len(text.splitlines())} lines" in page
        else:
            old, new = ("\n".join(line[1:] for line in text.splitlines() if line[0] == sign) for sign in "-+")
            (file,) = (path for path in (Path("rotary.yaml"), Path("reference.py"), KERNEL) if old in path.read_text())
            edit(file, old, textwrap.indent(new, 8 * " ").lstrip() if file == KERNEL else new)
    assert "Estimate, not a measurement" in said
    for path in ("op_host/rotary.cpp", "op_kernel/rotary_tiling.h"):
        assert Path("rotary", path).read_text() == Path(f"rotary/.opgen/pristine/{path}.base").read_text()
