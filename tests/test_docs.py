"""The examples in the docs run, and their links lead somewhere."""

import re
import shutil

import pytest
from support import ROOT, SAMPLES, assert_verified

import opgen

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_readmes_spec(tmp_path):
    opgen.generate(opgen.parse_spec(block("README.md", "yaml")), tmp_path)
    assert_verified(tmp_path)


def test_the_api_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, "samples")
    exec(block("docs/commands.md", "python"), {})
    assert (tmp_path / "build/relu/build.sh").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
