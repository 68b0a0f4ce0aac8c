"""Each folder of `golden` holds a spec or a list of samples, and the project that they give.

`python tests/test_golden.py` rewrites the projects.
"""

import shutil
from pathlib import Path

import pytest
from support import SAMPLES, snapshot

import opgen

CASES = sorted((Path(__file__).parent / "golden").iterdir())


def write_project(case, folder):
    listed = case / "samples.txt"
    specs = [SAMPLES / name for name in listed.read_text().split()] if listed.exists() else case / "spec.yaml"
    opgen.generate(specs, folder, lang="en")
    shutil.rmtree(folder / ".opgen")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_output_is_that_of_the_golden_files(case, tmp_path):
    write_project(case, tmp_path)
    actual, expected = snapshot(tmp_path), snapshot(case / "project")
    advice = "if that is meant, run `python tests/test_golden.py` and read the diff"
    assert list(actual) == list(expected), advice
    for path, content in actual.items():
        assert content.decode() == expected[path].decode(), f"{path} differs; {advice}"


if __name__ == "__main__":
    for case in CASES:
        shutil.rmtree(case / "project", ignore_errors=True)
        write_project(case, case / "project")
