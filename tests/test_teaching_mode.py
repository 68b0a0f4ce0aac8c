"""Teaching mode adds comments and nothing else, and comes and goes like any other change."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import ROOT, SAMPLES, assert_formatted, edit, make_project, snapshot, spec_text

import opgen
from opgen.base.language import LANGUAGES, Texts, catalogue
from opgen.layouts.registry import render_project
from opgen.project.notes import without_notes
from opgen.project.state import read_state
from opgen.schedules.registry import choose_schedule
from opgen.teach.comments import NOTES, annotate
from opgen.verify.edits import find_edits

SPECS = sorted(SAMPLES.glob("*.yaml"))
SPECS += [SAMPLES / f"cann_bench/{name}.yaml" for name in ("cummin", "top_k", "unsorted_segment_sum")]
BENCH = ["arg_max", "foreach_addcdiv_scalar", "swi_glu"]
SPECS += [SAMPLES / f"cann_bench/{name}.yaml" for name in BENCH]
LONG_LIST = {"dtype": "int64", "list": True}
WORDS = spec_text(
    "y = maximum(x * cast(rate, int64), cast(rate, int32) % 3)\ntotal = sum(x)\nreal = (x + 1) * 0.5",
    {"x": LONG_LIST, "rate": "float32"},
    {"y": LONG_LIST, "total": LONG_LIST, "real": {"dtype": "float32", "list": True}},
)
KERNEL = "op_kernel/sample.cpp"
LEXEME = re.compile(r'//(?:\\\n|.)*|/\*(?s:.*?)\*/|("(?:\\.|[^"\\])*"|\w+|\S)')


def tokens(text):
    return [token for token in LEXEME.findall(text) if token]


def sources(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in folder.glob("op_*/**/*")
        if path.suffix in (".cpp", ".h")
    }


def regenerate(folder, compute="y = -x", **options):
    return opgen.generate(opgen.parse_spec(spec_text(compute)), folder, **options)


def note(name, language="en"):
    return Texts(NOTES, language)(name).split("\n")[0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_samples_keep_their_tokens_and_use_every_note(tmp_path, language):
    operators = [*map(opgen.load_spec, SPECS), opgen.parse_spec(WORDS)]
    opgen.generate(operators, tmp_path, teach=True, lang=language)
    plain = render_project([choose_schedule(op) for op in operators]).files
    taught = sources(tmp_path)
    for path, text in taught.items():
        assert tokens(text) == tokens(plain[path]), path
        assert without_notes(text) == plain[path]
        assert all(text.count(note(name, language)) <= 1 for name in catalogue(NOTES))
    everything = "".join(taught.values())
    assert [name for name in catalogue(NOTES) if note(name, language) not in everything] == []
    assert_formatted(tmp_path)


def test_a_note_goes_where_it_is_true():
    specs = [SAMPLES / "cann_bench/maximum.yaml", *SPECS[-len(BENCH) :], SAMPLES / "scaled_add.yaml"]
    plans = map(choose_schedule, [*map(opgen.load_spec, specs), opgen.parse_spec(WORDS)])
    plain, roles, _ = render_project(list(plans))
    files = {path: annotate(roles[path].name, text, "en") for path, text in plain.items()}

    def below(name):
        """By kernel: the line of code under the note."""
        pattern = re.escape(note(name)) + r"\n(?: *//.*\n)* *(.*)"
        kernels = {Path(path).stem: text for path, text in files.items() if re.fullmatch(r"op_kernel/.*\.cpp", path)}
        return {stem: found[1] for stem, text in kernels.items() if (found := re.search(pattern, text))}

    assert below("pieces") == {"bench_swi_glu": "const LocalTensor<T> gateLocal = inputLocal;"}
    assert below("list-shared") == {"sample": "rateIn_.Fill(rateLocal, count);"}
    assert set(below("list-stretch")) == {"bench_foreach_addcdiv_scalar"}
    assert set(below("list-open")) == {"bench_foreach_addcdiv_scalar", "sample"}
    assert set(below("sum-words")) == {"sample"}
    assert below("row-total")["bench_arg_max"].startswith("RowMax(")
    # These two speak of 16-bit floats, so they pass over the casts of integers that come first.
    assert below("widen")["bench_arg_max"].startswith("Widen<T>(xWide,")
    assert below("narrow")["bench_maximum"].startswith(("Cast(yLocal,", "Narrow<"))


def test_a_cube_core_gets_no_note_about_ub():
    plain = render_project([choose_schedule(opgen.load_spec(SAMPLES / "linear_relu.yaml"))]).files
    cube, vector = annotate("kernel", plain["op_kernel/linear_relu.cpp"], "en").split("class KernelLinearRelu ")
    assert [name for name in ("init-buffer", "process", "copy-out") if note(name) in cube] == []
    assert note("process") in vector and note("copy-out") in vector
    assert note("cube-mmad") in cube and note("cube-memories") in cube


def test_a_note_never_splits_a_statement_a_macro_or_a_comment():
    text = (
        '// queue.EnQue(x) is only mentioned\nconst char* s = "queue.EnQue(x)";\n\n'
        "#define PUT(x) \\\n    Prepare(); \\\n    queue.EnQue(x)\n\n"
        "/* a;\n\n b; */ auto start =\n    GetBlockIdx();\n"
    )
    taught = annotate("kernel", text, "en")
    assert re.findall(r"//> .*\n(?!//>)(.*)", taught) == ["#define PUT(x) \\", "/* a;"]
    assert without_notes(taught) == text


def test_the_project_remembers_and_can_return_to_plain(tmp_path, monkeypatch):
    plain = snapshot(make_project(tmp_path, "y = -x"))
    assert set(json.loads(plain[".opgen/state.json"])) == {"format", "layout", "operators", "files", "templates"}
    result = regenerate(tmp_path, teach=True, lang="zh")
    assert result.spec_changes == ("teaching comments: turned on", "language: changed from en to zh")
    assert "核函数" in (tmp_path / "README.md").read_text(encoding="utf-8")
    monkeypatch.setenv("OPGEN_LANG", "en")
    assert regenerate(tmp_path).up_to_date
    regenerate(tmp_path, "y = abs(x)")
    assert note("entry", "zh") in sources(tmp_path)[KERNEL]
    regenerate(tmp_path, teach=False, lang="en")
    assert snapshot(tmp_path) == plain


def test_only_a_new_project_takes_its_language_from_the_environment(tmp_path, monkeypatch):
    make_project(tmp_path / "old", "y = -x")
    monkeypatch.setenv("OPGEN_LANG", "zh")
    assert regenerate(tmp_path / "old").up_to_date
    assert "核函数" in (make_project(tmp_path / "new", "y = -x") / "README.md").read_text(encoding="utf-8")
    assert sources(tmp_path / "new") == sources(tmp_path / "old")


STEPS = [{"teach": True}, {"lang": "zh"}, {"teach": False}]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-8-sig"])
def test_edits_beside_every_note_survive_each_switch(tmp_path, encoding):
    """A line is added above every line, so each note wants to go where the user has put something."""
    kernel = make_project(tmp_path, "y = -x") / KERNEL
    lines = kernel.read_text().splitlines()
    mine = "".join(f"// 我的 {number}\r\n{line}\r\n" for number, line in enumerate(lines)).encode(encoding)
    kernel.write_bytes(mine)
    for options, language in zip(STEPS, ["en", "zh", None], strict=True):
        assert regenerate(tmp_path, **options).conflicts == ()
        text = kernel.read_bytes().decode(encoding)
        assert without_notes(text) == mine.decode(encoding)
        assert [it for it in LANGUAGES if note("entry", it) in text] == [language] * bool(language)
        assert text.count("\n") == text.count("\r\n")
    assert kernel.read_bytes() == mine


@pytest.mark.parametrize("first", [False, True])
def test_notes_give_way_to_rewritten_code(tmp_path, first):
    regenerate(tmp_path, teach=first)
    kernel = tmp_path / KERNEL
    text, count = re.subn(
        r"(?s)(void CopyIn\(.*?\{\n).*?(\n    \})", r"\1        Mine();\2", kernel.read_text(), count=1
    )
    kernel.write_text(text)
    for options in STEPS:
        assert regenerate(tmp_path, **options).conflicts == ()
    assert (count, kernel.read_text()) == (1, without_notes(text))


def test_an_edited_note_is_never_lost(tmp_path):
    regenerate(tmp_path, teach=True)
    edit(tmp_path / KERNEL, note("entry"), "In my own words.")
    assert regenerate(tmp_path, lang="zh").conflicts == (KERNEL,)
    assert "In my own words." in sources(tmp_path)[KERNEL]


def test_the_switch_reaches_operators_that_are_not_named(cli):
    cli("generate", SAMPLES / "relu.yaml", SAMPLES / "gelu.yaml", "-o", "p")
    plain = snapshot(Path("p"))
    assert cli("generate", SAMPLES / "relu.yaml", "-o", "p", "--teach", "--check").exit_code == 1
    cli("generate", SAMPLES / "relu.yaml", "-o", "p", "--teach")
    assert sum(note("entry") in text for text in sources(Path("p")).values()) == 2
    assert cli("generate", SAMPLES / "gelu.yaml", "-o", "p", "--check").exit_code == 0
    cli("generate", SAMPLES / "relu.yaml", "-o", "p", "--no-teach")
    assert snapshot(Path("p")) == plain
    cli("undo", "p")
    cli("remove", "p", "ReluCustom")
    assert sum(note("entry") in text for text in sources(Path("p")).values()) == 1


def test_a_project_of_the_first_format_can_be_taught(tmp_path):
    project = shutil.copytree(ROOT / "tests/data/format_1", tmp_path / "p")
    specs = [opgen.load_spec(path) for path in sorted(project.glob(".opgen/specs/*.yaml"))]
    opgen.generate(specs, project)
    before = sources(project)
    assert opgen.generate(specs, project, teach=True).conflicts == ()
    assert before != sources(project)
    assert before == {path: without_notes(text) for path, text in sources(project).items()}


def test_a_taught_project_verifies(tmp_path):
    regenerate(tmp_path, teach=True, lang="zh")
    report = opgen.verify_project(tmp_path, shapes={"x": [70_001]}, strict=True)
    assert report.passed, str(report)


@pytest.mark.parametrize("compute", [None, "y = sum(x, axis=0)"])
def test_verify_does_not_take_the_notes_for_edits(tmp_path, compute):
    regenerate(tmp_path, compute, teach=True, lang="zh")
    state, schedule = read_state(tmp_path), choose_schedule(opgen.parse_spec(spec_text(compute)))
    assert not find_edits(tmp_path, state, schedule).anywhere
    edit(tmp_path / KERNEL, "TPipe pipe;", "TPipe pipe{};")
    assert find_edits(tmp_path, state, schedule).anywhere


@pytest.mark.parametrize("settings", [{"lang": "fr"}, {"teach": "yes"}, {"other": 1}, []])
def test_damaged_settings(tmp_path, settings):
    index = make_project(tmp_path, "y = -x") / ".opgen/state.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"settings": settings}))
    with pytest.raises(opgen.InputError, match="state is damaged"):
        regenerate(tmp_path)
