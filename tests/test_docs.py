"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap

import jinja2.meta
import numpy as np
import pytest
from support import ROOT, SAMPLES, assert_verified, make_project, spec_text
from test_formula_spellings import evaluate

import opgen
from opgen.layouts.released.names import locate, released_names

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def block(page, language):
    return blocks(ROOT / page, language)[0]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def with_quick_effort(words):
    return [*words, "--effort", "quick"] if {"verify", "--verify"} & set(words) else words


@pytest.fixture
def clone(cli, monkeypatch):
    """The folder that the docs' commands are typed in: it has the samples, and a copy of each spec at the top."""
    for variable in ("OPGEN_LANG", "ASCEND_HOME_PATH"):
        monkeypatch.delenv(variable, raising=False)
    shutil.copytree(SAMPLES, "samples")
    for spec in SAMPLES.glob("*.yaml"):
        shutil.copy(spec, ".")


FOLLOWED = ("first-operator.md", "by-hand.md")  # by test_tutorial.py
WITH_COMMANDS = [page for page in PAGES if blocks(page, "sh") and page.name not in FOLLOWED]


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=page_name)
def test_the_commands_in_a_pages_blocks(page, clone, cli, monkeypatch):
    """In order, in one folder. A command must succeed unless its comment says that it exits 1."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        match shlex.split(line.removeprefix("uv run --extra zig "), comments=True):
            case ["opgen", *arguments]:
                result = cli(*with_quick_effort(arguments))
                assert result.exit_code == bool(re.search("#.*(exits|退出码为) 1", line)), f"{line}\n{result.output}"
            case ["export", assignment]:
                monkeypatch.setenv(*assignment.split("="))
            case _:  # such as this very test run
                assert line in (ROOT / ".ci/run").read_text().splitlines(), f"nothing runs `{line}`"


def commands_in_prose():
    """Each `opgen ...` in running text, and each row of the table of commands."""
    for page in PAGES:
        text = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
        yield from (" ".join(command.split()) for command in re.findall(r"`opgen (\w[^`]*)`", text))
    table = (
        (ROOT / "docs/reference/commands.md")
        .read_text(encoding="utf-8")
        .partition("| Command |")[2]
        .partition("\n\n")[0]
    )
    yield from re.findall(r"(?m)^\| `([^`]+)`", table)


OPTION = r"(?<![\w-])--?[a-z-]+"
PLACEHOLDERS = {"NAME": "Fresh", "SPEC": "relu.yaml", "SPEC\\|DIR": "p", "DIR": "p", "DIR2": "out", "OP": "ReluCustom"}


@pytest.mark.parametrize("command", sorted(set(commands_in_prose())))
def test_a_command_in_prose(command, clone, cli):
    """Its options exist, and it runs without its [optional] parts. A bare name need only be a command."""
    name = command.split()[0]
    usage = cli(name, "--help")
    assert usage.exit_code == 0
    assert set(re.findall(OPTION, command)) <= set(re.findall(OPTION, usage.stdout))
    if "FILE.asc" in command:  # it needs a program, which the tests of direct launches have
        return
    if command == name and re.search(r" (DIR|SPEC|NAME)", usage.stdout.partition("\n")[0].replace("{", "")):
        return
    opgen.generate("relu.yaml", "p")
    np.save("x.npy", np.float32([-1, 2]))
    words = [PLACEHOLDERS.get(word, word) for word in re.sub(r"\[.*?\]|\.\.\.", "", command).split()]
    extra = {"undo": ["p"] * (len(words) == 1), "verify": ["--shape", "x=9", "--dtype", "x=float32"]}.get(name, [])
    result = cli(*with_quick_effort(words), *extra)
    if name == "check":  # it needs a toolkit, and says so
        assert (result.exit_code, "ASCEND_HOME_PATH" in result.stderr) == (2, True)
    else:
        assert result.exit_code == 0, result.output


def test_the_readmes_show_one_spec():
    assert block("README.zh-CN.md", "yaml") == block("README.md", "yaml")


def test_the_readmes_spec(tmp_path):
    opgen.generate(opgen.parse_spec(block("README.md", "yaml")), tmp_path)
    assert_verified(tmp_path, effort="quick", soc="Ascend910B2", dtypes={"a": "float32"})


@pytest.mark.parametrize("page", ["reference/python-api", "how-to/time-a-launch"])
def test_the_api_example(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, "samples")
    exec(block(f"docs/{page}.md", "python"), {})
    assert (tmp_path / "build/relu/build.sh").exists()


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


ANCHORS = ROOT / "docs/reference/scan-sort-scatter-matmul.md"
EXAMPLES = re.findall(r"(?m)^\| `(.*)` \| `(\[.*)` \|$", ANCHORS.read_text(encoding="utf-8"))


@pytest.mark.parametrize(("formula", "expected"), EXAMPLES, ids=[formula for formula, _ in EXAMPLES])
def test_an_example_of_a_scan_sort_scatter_or_product(formula, expected):
    given = dict(line.split(" = ") for line in blocks(ANCHORS, "text")[0].splitlines())
    arrays = {
        n: np.array(eval(text, {"nan": np.nan}), "int32" if n == "ids" else "float32") for n, text in given.items()
    }
    op = opgen.parse_spec(
        spec_text(f"y = {formula}", {n: each.dtype.name for n, each in arrays.items()}, {"y": "float32"})
    )
    np.testing.assert_array_equal(evaluate(op, arrays), eval(expected, {"nan": np.nan}))


def test_the_picture_of_a_products_tiles_is_what_explain_draws():
    told = opgen.explain(SAMPLES / "linear_relu.yaml", {"a": [4096] * 2, "b": [4096] * 2, "bias": [4096]}, timed=False)
    assert textwrap.indent(blocks(ROOT / "docs/explanation/matmul.md", "text")[1], "   ") in str(told)


def test_the_reference_example(tmp_path):
    project = make_project(tmp_path / "p", "y = where(x > 0, x, alpha * x)", attrs={"alpha": "float"})
    (tmp_path / "ref.py").write_text(block("docs/how-to/write-a-reference.md", "python"))
    assert_verified(project, reference=tmp_path / "ref.py", effort="quick")


@pytest.mark.slow
def test_the_pytest_example(tmp_path):
    opgen.generate(SAMPLES / "scaled_add.yaml", tmp_path / "scaled_add")
    (tmp_path / "test_scaled_add.py").write_text(block("docs/how-to/test-in-ci.md", "python"))
    command = [sys.executable, "-m", "pytest", "-q", "--basetemp", "scratch"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "6 passed" in result.stdout and result.returncode == 0, result.stdout


def test_every_variable_of_the_released_templates_is_documented():
    pages = ("reference/released-templates.md", "how-to/templates.md")
    text = "".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in pages)
    environment = jinja2.Environment()
    environment.filters["each"] = list
    for name in released_names():
        source = (ROOT / "templates" / locate(name)).read_text(encoding="utf-8")
        used = jinja2.meta.find_undeclared_variables(environment.parse(source))
        assert [variable for variable in used if f"`{variable}`" not in text] == [], name


@pytest.mark.parametrize("sample", ["gelu", "softmax", "scaled_add", "cann_bench/foreach_norm", "shape_concat"])
def test_the_promised_blocks_and_variables(sample, tmp_path):
    page = ROOT / "docs/how-to/templates.md"
    promised = re.findall(r"(?m)^\| `(\S+\.j2)` \| Every", page.read_text(encoding="utf-8"))
    for name in promised:
        override = block(page, "jinja").replace("kernel/base.cpp.j2", name)
        override += (
            "{% block includes %}\n#include <{{ op.snake }}> // {{ say('own', op.description) }}\n{% endblock %}"
        )
        (tmp_path / "team" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "team" / name).write_text(override)
    op = opgen.load_spec(SAMPLES / f"{sample}.yaml")
    assert not opgen.generate(op, tmp_path / "p", templates=tmp_path / "team").warnings
    sources = [path.read_text() for path in tmp_path.glob(f"p/op_*/{op.snake}*")]
    assert (len(promised), len(sources) >= 3, (tmp_path / "p/op_host/lib").is_dir()) == (4, True, True)
    for text in sources:
        assert text.startswith(f"// Copyright Example Ltd. {op.name} is")
        assert re.findall("#include .*", text)[-1] == f"#include <{op.snake}> // own"


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\(([^)#]+)", (ROOT / "docs/index.md").read_text(encoding="utf-8"))
    pages = {page.relative_to(ROOT / "docs").as_posix() for page in (ROOT / "docs").rglob("*.md")}
    assert pages - set(listed) == {"index.md"}


def test_the_sites_hooks(tmp_path):
    """On a small repository. `.ci/run` builds the real site."""
    pytest.importorskip("mkdocs")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    for folder in ("docs/reference", "samples/more"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("relu", "linear_relu"):
        shutil.copy(SAMPLES / f"{name}.yaml", tmp_path / "samples")
    shutil.copy(SAMPLES / "skeleton.yaml", tmp_path / "samples/more")
    (tmp_path / "docs/reference/gallery.md").write_text("[A folder](../../samples)\n\n| Or |\n| - |\n| `a \\| b` |\n")
    (tmp_path / "mkdocs.yml").write_text("site_name: Small\nuse_directory_urls: false\nplugins: []\n")
    hooks = [str(path) for path in (ROOT / "docs/hooks").glob("*.py")]
    build(load_config(str(tmp_path / "mkdocs.yml"), hooks=hooks, strict=True))

    def page(name):
        return (tmp_path / f"site/{name}.html").read_text(encoding="utf-8")

    order = ['href="../source/samples/index.html"', "<code>flat", '"gallery/relu.html"', "<code>matmul"]
    order += ['"gallery/linear_relu.html"', '"gallery/more/skeleton.html"']
    assert re.search(".*".join(order), page("reference/gallery"), re.DOTALL)
    assert re.search(r"y = relu\(x\).*Relu\(y, x, count\)", page("reference/gallery/relu"), re.DOTALL)
    assert "op: MyKernel" in page("source/samples/more/skeleton.yaml")
    assert "<code>a | b</code>" in page("reference/gallery")
