"""What a command loads. NumPy takes as long to import as a project takes to generate."""

import subprocess
import sys

import pytest
from support import SAMPLES


@pytest.mark.parametrize(
    "words",
    [
        ["generate", SAMPLES / "softmax.yaml", "-o", "p", "--teach"],
        ["gen", "-i", SAMPLES / "leaky_relu.json", "-f", "tf,pytorch", "-c", "ai_core-Ascend910B2", "-out", "p"],
    ],
    ids=["generate", "gen"],
)
def test_generating_does_not_load_numpy(tmp_path, words):
    command = [sys.executable, "-X", "importtime", "-m", "opgen", *words]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "jinja2" in loaded
    assert "numpy" not in loaded
