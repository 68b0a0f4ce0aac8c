"""The examples in the docs run, and their links lead somewhere."""

import re
import shutil

import jinja2.meta
import pytest
from support import ROOT, SAMPLES, assert_verified, make_project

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


def test_the_reference_example(tmp_path):
    project = make_project(tmp_path / "p", "y = where(x > 0, x, alpha * x)", attrs={"alpha": "float"})
    (tmp_path / "ref.py").write_text(block("docs/verification.md", "python"))
    assert_verified(project, reference=tmp_path / "ref.py")


def test_every_variable_of_the_templates_is_documented():
    page = (ROOT / "docs/templates.md").read_text(encoding="utf-8")
    environment = jinja2.Environment()
    environment.filters["each"] = list
    for path in (ROOT / "templates").rglob("*.j2"):
        used = jinja2.meta.find_undeclared_variables(environment.parse(path.read_text()))
        assert [name for name in used if f"`{name}`" not in page] == [], path.name
