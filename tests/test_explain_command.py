"""`opgen explain` as a user types it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import SAMPLES

import opgen

SOFTMAX = SAMPLES / "softmax.yaml"


def test_the_options_reach_the_api(cli):
    options = ["--dtype", "x=fp32", "--attr", "dim=0", "--soc", "Ascend910B4", "--lang", "zh", "--no-time"]
    result = cli("explain", SOFTMAX, "--shape", "x=900,700", *options, "--json", "--html", "pages/a.html")
    told = opgen.explain(
        SOFTMAX, {"x": [900, 700]}, dtypes={"x": "fp32"}, attrs={"dim": 0}, soc="Ascend910B4", lang="zh", timed=False
    )
    assert (result.exit_code, json.loads(result.stdout), told.schedule) == (0, told.to_json(), "long columns")
    assert Path("pages/a.html").read_text(encoding="utf-8") == told.to_html()


def test_a_constant_input_takes_a_value(cli):
    Path("a.yaml").write_text(
        "op: A\ninputs: {x: half, axes: int64}\noutputs: {y: half}\ncompute: y = sum(x, axis=axes)"
    )
    result = cli("explain", "a.yaml", "--shape", "x=4,5,6", "--value", "axes=0,2", "--json", "--no-time")
    assert json.loads(result.stdout)["tensors"]["y"]["shape"] == [5]


def test_errors_have_their_status(cli):
    for arguments, status in (([SOFTMAX, "--shape", "x=3", "--attr", "dim=4"], 1), ([SOFTMAX], 2), (["."], 2)):
        result = cli("explain", *arguments, "--json")
        assert (result.exit_code, json.loads(result.stdout)) == (status, {"error": result.stderr.strip()})


def test_it_needs_no_compiler(tmp_path):
    environment = os.environ | {"PATH": "", "CXX": "none", "OPGEN_CACHE_DIR": str(tmp_path), "OPGEN_LANG": "zh"}
    command = [sys.executable, "-X", "utf8", "-m", "opgen", "explain", SOFTMAX, "--shape", "x=5,126"]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True)
    assert ("按行调度" in result.stdout, "没有估算耗时。CXX is 'none'" in result.stdout) == (True, True)
