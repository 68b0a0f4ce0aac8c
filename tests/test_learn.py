"""The course: each exercise fails as meant, right answers pass, cheats fail, and a learner's work is safe."""

import re
from pathlib import Path
from random import Random

import numpy as np
import pytest
from support import assert_verified, edit, snapshot

import opgen
from opgen.teach import exercises
from opgen.teach.lessons import LESSONS

HOST, KERNEL = "op_host/*.cpp", "op_kernel/*.cpp"

REASONS = {
    "first-relu": "200,000 GetValue and SetValue calls and 0 vector calls",
    "many-cores": "fault [race]",
    "tails": "fault [copy-length]",
    "ub-budget": "a buffer of 524288 bytes",
    "dynamic-shapes": "element 3072 of the 6144 in output y is never written",
    "tiles-2d": "The values are wrong: y[1, ",
    "scratch": "no heap, so no `new`",
    "infer-shape": "do not broadcast",
    "reduction": "y[0] is 0, and should be -",
    "dtypes": "is inf, and should be",
    "skeleton": "The values are wrong: y[0, 0, ",
    "cube-tiles": "FAIL  x: float16 [16, 128], 1 .. 4\n        The values are wrong",
}


@pytest.fixture
def course(tmp_path):
    return opgen.Course(tmp_path / "course")


def solve(course, which):
    lesson = course.lesson(which)
    course.start(lesson)
    for path, text in lesson.sources(course.language, solved=True).items():
        (course.folder(lesson) / path).write_text(text, encoding="utf-8")


def answer(course, name, solved, edits):
    solve(course, name) if solved else course.start(name)
    for pattern, old, new in edits:
        edit(next(course.folder(name).glob(pattern)), old, new)
    return course.check(name)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_the_exercise_fails_for_its_reason_and_the_solution_passes(course, lesson):
    course.start(lesson)
    grade = course.check(lesson)
    assert (grade.passed, REASONS[lesson.name] in str(grade)) == (False, True), str(grade)
    solve(course, lesson)
    grade = course.check(lesson)
    assert (grade.passed, [w for trial in grade.trials for w in trial.warnings]) == (True, []), str(grade)
    assert course.status(lesson) == "passed"


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
@pytest.mark.parametrize("solved", [False, True])
def test_the_languages_differ_only_in_comments(lesson, solved):
    en, zh = (lesson.sources(language, solved=solved) for language in ("en", "zh"))
    for path in (path for path in en if re.fullmatch(r"op_\w+/\w+\.(cpp|h)", path)):
        assert en[path] != zh[path]
        assert re.sub("//.*", "", en[path]).split() == re.sub("//.*", "", zh[path]).split()
    assert all(path in en for path in re.findall(r"op_\w+/\w+\.\w+", lesson.page("en") + lesson.page("zh")))


ROW_BY_ROW = """for (uint32_t r = 0; r < rows; ++r) {
    const DataCopyExtParams one{1, cols * 4, 0, 0, 0};
    DataCopyPad(x[r * ((cols + 7) / 8 * 8)], xGm_[offset + r * tiling_.width], one, DataCopyPadExtParams<float>());
}//"""
EVERY_DIM = "1; for (size_t i = 0; i < shape.GetDimNum(); ++i) tiling->totalLength *= shape.GetDim(i)"


@pytest.mark.parametrize(
    ("name", "solved", "edits"),
    [
        ("first-relu", True, [(KERNEL, "Relu(y, x, count)", "Maxs(y, x, 0.0f, count)")]),
        ("ub-budget", False, [(HOST, "512 * 1024", "16 * 1024")]),
        ("dynamic-shapes", False, [(HOST, "channels * height * width", EVERY_DIM)]),
        ("tiles-2d", False, [(KERNEL, "DataCopyPad(x,", ROW_BY_ROW)]),
        ("scratch", False, [(KERNEL, "*new LocalTensor<float>()", "x"), (KERNEL, "delete &negative;", "")]),
        ("infer-shape", True, [(HOST, "y.SetDim(i, UNKNOWN_DIM)", "y.SetDim(i, std::max(dimA, dimB))")]),
        ("reduction", False, [(KERNEL, "padding, 0.0f", "padding, -__builtin_inff()")]),
    ],
)
def test_another_right_answer_passes(course, name, solved, edits):
    grade = answer(course, name, solved, edits)
    assert grade.passed, str(grade)


EIGHT_AT_A_TIME = "for (uint32_t i = 0; i < count; i += 8) Relu(y[i], x[i], 8)"
ONE_CORE = "context->SetBlockDim(CeilDiv(work, tiling->coreLength));"
LISTED = " || ".join(
    f"shape.GetShapeSize() == {np.prod(case.shape, dtype=int)}"
    for case in [*exercises.EXERCISES["dynamic-shapes"].cases, exercises.EXERCISES["dynamic-shapes"].large]
)
ONLY_LISTED = f"{LISTED} ? shape.GetShapeSize() : 0"


@pytest.mark.parametrize(
    ("name", "solved", "edits", "words"),
    [
        ("first-relu", True, [(KERNEL, "Relu(y, x, count)", "Abs(y, x, count)")], "values are wrong"),
        ("first-relu", True, [(KERNEL, "Relu(y, x, count)", EIGHT_AT_A_TIME)], "12,500 vector calls"),
        ("many-cores", False, [(HOST, ONE_CORE, "tiling->coreLength = work; context->SetBlockDim(1);")], "100%"),
        ("many-cores", False, [(KERNEL, "start = 0", "start = GetBlockIdx() * tiling.coreLength")], "[gm-bounds]"),
        ("tails", False, [(KERNEL, "[offset], count)", "[offset], (count + 7) / 8 * 8)")], "[gm-bounds]"),
        ("tails", False, [(HOST, "    // Equal", "if (tiling->totalLength % 8) return ge::GRAPH_FAILED; //")], "refus"),
        ("ub-budget", False, [(HOST, "512 * 1024", "1024")], "the average copy"),
        ("ub-budget", False, [(HOST, "512 *", "88 *"), (KERNEL, "BUFFER_NUM = 2", "BUFFER_NUM = 1")], "four tiles"),
        ("dynamic-shapes", False, [(HOST, "= channels *", "= shape.GetDim(0) * channels *")], "float32 [1000]"),
        ("dynamic-shapes", False, [(HOST, "channels * height * width", ONLY_LISTED)], "never"),
        ("scratch", False, [(KERNEL, "& negative = *new", " negative ="), (KERNEL, "delete &negative;", "")], "memory"),
        ("infer-shape", True, [(HOST, "IsUnknownRank(a) || IsUnknownRank(b)", "IsUnknownRank(a)")], "b: [-2]"),
        ("reduction", False, [(KERNEL, "padding, 0.0f", "padding, -1e30f")], "is -1e+30"),
        ("skeleton", True, [(KERNEL, "[position * tiling_.d]", "[0]")], "values are wrong"),
        ("cube-tiles", True, [(KERNEL, "k + first == 0", "first == 0")], "FAIL  x: float16 [16, 512]"),
        ("cube-tiles", False, [(HOST, "depthK = 256", "depthK = 64")], "the average burst"),
        ("cube-tiles", False, [(HOST, "baseK = 64", "baseK = 256")], "L0A"),
        ("cube-tiles", False, [(HOST, "baseK = 64", "baseK = 256; tiling->baseM = tiling->baseN = 64")], "GM 11 times"),
        ("dtypes", True, [(KERNEL, "CAST_RINT", "CAST_NONE")], "FAIL  x: bfloat16"),
        ("tails", True, [(HOST, 'Output("y")', 'Output("z")')], "with the tensors x, y"),
        ("tails", True, [(HOST, "= 2048;", "= 2048\uff1b")], "| tiling->tileLength = 2048\uff1b\n        '\uff1b' on"),
    ],
)  # fmt: skip
def test_a_cheat_or_a_half_answer_fails(course, name, solved, edits, words):
    grade = answer(course, name, solved, edits)
    assert (grade.passed, words in str(grade)) == (False, True), str(grade)


def test_the_lesson_on_skeletons_is_a_project_that_every_command_takes(course):
    solve(course, "skeleton")
    folder = course.folder("skeleton")
    (folder / "README.md").unlink()
    course.start("skeleton")
    spec = opgen.parse_spec((folder / ".opgen/specs/rotary.yaml").read_text().replace("float32]", "bfloat16]"))
    result = opgen.generate(spec, folder)
    assert [change.path for change in result.changes if change.action == "conflict"] == []
    shapes = {"x": [3, 2, 16], "position": [3], "cache": [9, 16]}
    assert_verified(folder, reference=folder / "reference.py", shapes=shapes, dtypes={"x": "bfloat16"})


def test_a_warning_is_shown_and_does_not_fail(course):
    grade = answer(course, "scratch", True, [(KERNEL, "PipeBarrier<PIPE_V>();", "")])
    assert (grade.passed, str(grade).count("warning [barrier]"), "Usual fix" in str(grade)) == (True, 1, True)


def test_the_broadcast_rule_is_numpys_for_known_shapes():
    known = [(a, b) for a, b in exercises.more_broadcast_cases(Random(1)) if set(a + b) <= {0, 1, 2, 3}]
    assert len(known) > 400
    for a, b in known:
        try:
            expected = [(dim,) for dim in np.broadcast_shapes(a, b)]
        except ValueError:
            expected = None
        assert exercises.broadcast_choices(a, b) == expected


def test_taking_a_lesson(cli, monkeypatch):
    assert "Next: opgen learn start 1\n" in cli("learn").stdout
    assert not Path("opgen-course").exists()
    assert "# Lesson 1: A first ReLU" in cli("learn", "start").stdout
    result = cli("learn", "check")
    assert (result.exit_code, "opgen learn hint 1" in result.stdout) == (1, True)
    before = snapshot(Path())
    assert "one line" in cli("learn", "hint").stdout
    assert "+        Relu(y, x, count);" in cli("learn", "solution").stdout
    assert snapshot(Path()) == before

    solve(opgen.Course(), 1)
    cli("learn", "5")
    monkeypatch.chdir("opgen-course/01-first-relu/op_kernel")
    result = cli("learn", "check")
    assert (result.exit_code, "Next: opgen learn start 2\n" in result.stdout) == (0, True), result.stdout
    assert re.findall(r"(\d+) .*\((\w+)\)", cli("learn").stdout) == [("1", "passed"), ("5", "started")]


def test_the_course_remembers_its_language_and_names_its_folder(cli):
    assert (
        "opgen learn start 1 --dir 'my course' --lang zh" in cli("learn", "--dir", "my course", "--lang", "zh").stdout
    )
    cli("learn", "start", "tails", "--dir", "my course", "--lang", "zh")
    assert "核函数" in Path("my course/03-tails/op_kernel/relu_custom.cpp").read_text(encoding="utf-8")
    result = cli("learn", "check", "--dir", "my course")
    assert ("在芯片上" in result.stdout, "hint 3 --dir 'my course'" in result.stdout) == (True, True)
    assert "Lesson 3" in cli("learn", "hint", "--dir", "my course", "--lang", "en").stdout


def test_starting_again_keeps_the_learners_work(course):
    course.start(2)
    folder = course.folder(2)
    (folder / "op_kernel/relu_custom.cpp").write_text("mine")
    (folder / "README.md").write_text("my notes")
    before = snapshot(folder)
    (folder / "op_host/relu_custom.cpp").unlink()
    assert course.start(2) == ["op_host/relu_custom.cpp"]
    assert opgen.Course(course.directory, lang="zh").start(2) == []
    assert snapshot(folder) == before


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig"])
def test_an_answer_saved_by_a_windows_editor(tmp_path, encoding):
    course = opgen.Course(tmp_path, lang="zh")
    solve(course, 1)
    for path in [*course.folder(1).glob("op_*/*"), tmp_path / ".opgen-course.json"]:
        path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert opgen.Course(tmp_path).check().passed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["start", "13"], "there is no lesson '13'"),
        (["start", "0"], "there is no lesson '0'"),
        (["chekc"], "cannot 'chekc'"),
        (["check", "3"], "Begin the lesson with: opgen learn start 3"),
        (["start", "--lang", "fr"], "cannot be 'fr'"),
        (["start", "--dir", "file"], "cannot write in file"),
    ],
)
def test_bad_usage(cli, arguments, words):
    Path("file").touch()
    result = cli("learn", *arguments)
    assert (result.exit_code, words in result.stderr, list(Path().iterdir())) == (2, True, [Path("file")]), (
        result.stderr
    )


@pytest.mark.parametrize("text", ["{", "[]", '{"lang": "en", "current": "nope", "passed": []}'])
def test_a_damaged_record(cli, text):
    cli("learn", "start")
    Path("opgen-course/.opgen-course.json").write_text(text)
    result = cli("learn")
    assert (result.exit_code, ".opgen-course.json" in result.stderr, "Delete it" in result.stderr) == (2, True, True)
