"""Every text comes in every language, and every kind of finding has advice."""

import ast
import re
import string
from pathlib import Path

import jinja2
import numpy as np
import pytest
from support import ROOT

import opgen
from opgen.base.advice import CAUSES, advice, with_advice
from opgen.base.language import LANGUAGES, catalogue, choose_language, speaking
from opgen.ir.operator import ANCHORED_NAMES
from opgen.model import Finding

TEMPLATES = ROOT / "templates"
EXPLANATIONS = sorted(TEMPLATES.glob("schedules/*/explain.yaml"))
CATALOGUES = [*TEMPLATES.glob("texts/*.yaml"), *EXPLANATIONS, *TEMPLATES.glob("lessons/*/*.yaml")]
CHINESE = re.compile("[\u4e00-\u9fff]")


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name and name.isidentifier()}


def assert_complete(en, zh, place):
    assert (CHINESE.search(en), bool(CHINESE.search(zh)), fields(en)) == (None, bool(en), fields(zh)), place


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_no_text_of_a_catalogue_lacks_a_language(path):
    entries = catalogue(path.relative_to(TEMPLATES).with_suffix("").as_posix())
    assert entries
    for key, entry in entries.items():
        assert set(entry) - {"at", "in"} == set(LANGUAGES), key
        assert_complete(entry["en"], entry["zh"], key)


def unused(keys, folders):
    """A key is spelled whole, as the plural of a noun that is counted, or as `f"head-{tail}"`."""
    code = "".join(path.read_text(encoding="utf-8") for folder in folders for path in (ROOT / folder).rglob("*.py"))
    code = code.replace("'", '"')
    heads = tuple(re.findall(r'f"([a-z-]+-)\{', code))
    return [
        key for key in keys if f'"{key}"' not in code and f'"{key[:-1]}")' not in code and not key.startswith(heads)
    ]


@pytest.mark.parametrize("name", [path.parent.name for path in EXPLANATIONS])
def test_a_schedule_uses_its_own_texts(name):
    own = catalogue(f"schedules/{name}/explain")
    folders = [name, *["strided"] * (name in ANCHORED_NAMES)]  # which tells what all stages have in common
    assert unused([*own, "planted"], [f"opgen/schedules/{folder}" for folder in folders]) == ["planted"]
    assert own.keys().isdisjoint(catalogue("texts/explain"))


def test_the_shared_texts_of_explain_are_used():
    assert unused([*catalogue("texts/explain"), "planted"], ["opgen/teach/explain", "opgen/schedules"]) == ["planted"]


def test_no_text_of_a_template_lacks_a_language():
    calls = [
        (path, call)
        for path in [*TEMPLATES.rglob("*.jinja"), TEMPLATES / "layouts/msopgen/README.md.j2"]
        for call in jinja2.Environment().parse(path.read_text(encoding="utf-8")).find_all(jinja2.nodes.Call)
        if getattr(call.node, "name", "") == "say"
    ]
    assert len(calls) > 30
    for path, call in calls:
        en, zh = (argument.value for argument in call.args)
        assert_complete(en, zh, f"{path}:{call.lineno}")


def test_choosing_a_language(monkeypatch):
    monkeypatch.delenv("OPGEN_LANG", raising=False)
    assert (choose_language(), choose_language(default="zh"), choose_language("zh-CN")) == ("en", "zh", "zh")
    monkeypatch.setenv("OPGEN_LANG", "zh_CN.UTF-8")
    with speaking("en"):
        assert (choose_language(), choose_language("zh")) == ("en", "zh")
    assert (choose_language(), choose_language("en")) == ("zh", "en")


def test_an_unknown_language_is_one_error(cli, monkeypatch):
    monkeypatch.setenv("OPGEN_LANG", "fr")
    result = cli("new", "Abc")
    assert (result.exit_code, result.stderr.count("OPGEN_LANG cannot be 'fr'"), list(Path().iterdir())) == (2, 1, [])


def kinds_in_cpp(text):
    """Those given to Fault, Complain and Warn, directly or by way of a variable `kind` or `MISUSE`."""
    expressions = re.findall(r"\b(?:Fault|Complain|Warn)\)?\(\s*([^,]*),", text)
    expressions += re.findall(r"char\* (?:kind|MISUSE) = ([^;]*);", text)
    assert all('"' in it or it.endswith(("kind", "MISUSE")) for it in expressions), expressions
    return {kind for expression in expressions for kind in re.findall(r'"([^"]*)"', expression)}


def kinds_in_python(text):
    """Those given to Finding or _fault, and the strings that anything named `kind` takes."""
    values = []
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Call(ast.Name("Finding"), [value, *_]) | ast.Call(ast.Name("_fault"), [_, _, value]):
                values.append(value)
            case ast.keyword("kind", value) | ast.Assign([ast.Name("kind" | "KIND")], value):
                values.append(value)
            case ast.Assign([ast.Tuple([ast.Name("kind"), *_])], ast.Tuple([value, *_])):
                values.append(value)
            case ast.arguments(args=[*_, ast.arg("kind")], defaults=[*_, value]):
                values.append(value)
    return {value.value for value in values if isinstance(value, ast.Constant)}


def test_every_kind_of_finding_has_advice():
    kinds = set()
    for path in (ROOT / "opgen/model").rglob("*"):
        if find := {".py": kinds_in_python, ".cpp": kinds_in_cpp, ".h": kinds_in_cpp}.get(path.suffix):
            kinds |= find(path.read_text(encoding="utf-8"))
    kinds -= {"memory", "not-modelled", ""}  # which are reported as bad input
    assert kinds | set(CAUSES) == set(catalogue("texts/advice"))
    for kind in kinds:
        assert [len(advice(kind, language).splitlines()) for language in LANGUAGES] == [2, 2]
        assert with_advice(str(Finding(kind, "text", "a.cpp", 1, 2)), "en").count("\n") == 2


def test_advice_follows_the_cause():
    files = [path for path in (ROOT / "opgen/model").rglob("*") if path.suffix in (".py", ".cpp")]
    messages = "".join(path.read_text(encoding="utf-8") for path in files).replace("%s that", "GM that")
    for cause, words in CAUSES.items():
        assert words in messages, cause
        kind = cause.partition("/")[0]
        shown = with_advice(f"{Finding(kind, f'a {words} b')}\n{Finding(kind, 'other')}", "en").splitlines()
        assert [line.strip() for line in shown[1:3] + shown[4:]] == f"{advice(cause)}\n{advice(kind)}".splitlines()


@pytest.fixture
def broken(cli):
    """A generated project with a fault planted in its kernel's entry."""

    def plant(code):
        opgen.generate(
            opgen.parse_spec("{op: Flip, inputs: {x: float32}, outputs: {y: float32}, compute: y = -x}"), "p"
        )
        kernel = Path("p/op_kernel/flip.cpp")
        kernel.write_text(re.sub(r"(TPipe pipe;)", rf"\1 {code}", kernel.read_text(), count=1))
        np.save("x.npy", np.float32([1, 2]))

    return plant


@pytest.mark.parametrize(
    ("code", "kind", "status"),
    [
        ("TBuf<TPosition::VECCALC> b; pipe.InitBuffer(b, 1 << 19);", "ub-overflow", 1),
        ("TBuf<TPosition::VECCALC> b; pipe.InitBuffer(b, 32); Duplicate(b.Get<float>(), 0.0f, 0);", "zero-count", 0),
    ],
)
def test_run_and_verify_give_advice_once(cli, broken, monkeypatch, code, kind, status):
    broken(code)
    for language in LANGUAGES:
        monkeypatch.setenv("OPGEN_LANG", language)
        ran, verified = cli("run", "p", "--input", "x=x.npy", "--out", "o"), cli("verify", "p", "--shape", "x=2")
        assert (ran.exit_code, verified.exit_code) == (status, status)
        for sentence in advice(kind, language).splitlines():
            assert (ran.stderr.count(sentence), verified.stdout.count(sentence)) == (1, 1)
