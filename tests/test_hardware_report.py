"""The file that examples/run.sh writes, with a program that stands in for the NPU's."""

import json
import os
import subprocess
import sys

import pytest
from support import make_project

PROGRAM = '#!/bin/sh\nprintf "12.5 Ascend910B4" > "$1/launch.time"\n'


@pytest.mark.slow
def test_the_report_has_the_toolkit_the_chip_and_each_time_beside_its_estimate(tmp_path):
    attrs = {"top": {"type": "float", "default": "inf"}, "on": {"type": "bool", "default": True}}
    inputs, formula = {"x": "bfloat16", "axes": "int64"}, "y = sum(minimum(x, top) if on else x, axis=axes)"
    examples = make_project(tmp_path / "p", formula, inputs, attrs=attrs, callers=["aclnn"]) / "examples"
    (tmp_path / "cann/x86_64-linux").mkdir(parents=True)
    (tmp_path / "cann/x86_64-linux/ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=9.1.0\n")
    (tmp_path / "program").write_text(PROGRAM)
    (tmp_path / "program").chmod(0o755)
    file = tmp_path / "report.json"

    def run(script, *words, **more):
        variables = os.environ | {"REPORT": str(file), "ASCEND_HOME_PATH": str(tmp_path / "cann")} | more
        return subprocess.run(
            [sys.executable, "-B", examples / script, *words], env=variables, capture_output=True, text=True
        )

    assert run("sample_cases.py", tmp_path / "program", "0").returncode == 1  # the program computes nothing
    assert "wherever opgen is installed" in run("report.py", file, PATH="/nonexistent").stdout
    report = json.loads(file.read_text())
    assert (report["toolkit"], report["chip"]) == ("9.1.0", "Ascend910B4")
    assert [(case["result"], case["measured_us"], case["estimated_us"]) for case in report["cases"]] == [
        ("FAILED", 12.5, None)
    ] * 2

    result = run("report.py", file)
    small, large = (case["estimated_us"] for case in json.loads(file.read_text())["cases"])
    assert result.stderr == "" and 0 < small < large
    assert f"12.5 us {large:9.1f} us" in result.stdout
    assert str(tmp_path) not in file.read_text()
