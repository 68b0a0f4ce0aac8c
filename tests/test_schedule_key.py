"""The spec's `schedule`, and the edits and overrides that keep a project on the schedule that it has."""

import shutil

import pytest
from support import assert_verified, edit, spec_text

import opgen
from opgen.project.state import read_state
from opgen.schedules.registry import choose_schedule

ANY_SHAPES = {"x": "float32", "b": "float32"}
ONE_SHAPE = {"x": "float32", "b": {"dtype": "float32", "shape": "same(x)"}}
LISTS = {"inputs": {"x": {"dtype": "float32", "list": True}}, "outputs": {"y": {"dtype": "float32", "list": True}}}


def spec(compute="y = x + b", inputs=ONE_SHAPE, **keys):
    return opgen.parse_spec(spec_text(compute, inputs, **keys), "s.yaml")


@pytest.mark.parametrize(
    ("compute", "written", "name"),
    [
        ("y = x + b", "auto", "flat"),
        ("y = x + b", "Broadcast", "broadcast"),
        ("y = x + b", "general", "broadcast"),
        ("y = sum(x + b, axis=-1)", "general", "general"),
    ],
)
def test_it_pins(compute, written, name):
    assert choose_schedule(spec(compute, schedule=written)).name == name


@pytest.mark.parametrize(
    ("compute", "keys", "words"),
    [
        ("y = x", {"schedule": "genral"}, "no schedule 'genral'.*general"),
        ("y = x", {"schedule": ["flat"]}, "schedule"),
        ("y = sum(x)", {"schedule": "flat"}, "flat cannot do Sample.*reduces.*general"),
        ("y = x", {"schedule": "lists"}, "lists cannot do Sample"),
        ("y = x", {"schedule": "general", **LISTS}, "on lists.*auto, lists"),
        (None, {"schedule": "general"}, "without `compute`"),
    ],
)
def test_a_schedule_that_cannot_be_had(compute, keys, words):
    text = spec_text(compute, **keys)
    with pytest.raises(opgen.InputError, match=f"(?s){words}") as caught:
        choose_schedule(opgen.parse_spec(text))
    (found,) = caught.value.diagnostics
    assert found.position.line >= text.split("schedule:")[0].count("\n") + 1


@pytest.fixture
def project(tmp_path):
    """On the box engine, which its next spec no longer needs."""
    return opgen.generate(spec(inputs=ANY_SHAPES, schedule="broadcast"), tmp_path / "p").directory


def schedule_of(project):
    return read_state(project).schedules["Sample"]


MINE = "// mine\n"
EDITS = {
    "op_kernel/sample.cpp": ("    __aicore__ inline void Process()", True),
    "op_kernel/sample_tiling.h": ("struct ", True),
    "op_host/sample.cpp": ("    uint64_t ubBytes = 0;", True),
    "op_kernel/lib/box_walk.h": ("#endif", True),
    "op_host/lib/op_log.h": ("#endif", False),
    "README.md": ("#", False),
}


@pytest.mark.parametrize("path", EDITS)
def test_an_edit_that_belongs_to_the_schedule_keeps_it(project, path):
    before, stays = EDITS[path]
    edit(project / path, before, MINE + before)
    result = opgen.generate(spec(), project)
    assert (schedule_of(project), result.conflicts) == ("broadcast" if stays else "flat", ())
    assert [path in note and "`schedule: auto`" in note for note in result.notes] == [True] * stays
    assert MINE in (project / path).read_text()
    assert opgen.generate(spec(), project).up_to_date


def test_an_edit_to_the_opdef_does_not_keep_it(project):
    edit(project / "op_host/sample.cpp", "OP_ADD(", MINE + "OP_ADD(")
    result = opgen.generate(spec(), project)
    assert (schedule_of(project), result.notes, result.conflicts) == ("flat", (), ())
    assert not list(project.glob("op_*/lib/box*"))


def test_overrides_keep_it_until_they_are_dropped(project, tmp_path):
    (team := tmp_path / "team/kernel").mkdir(parents=True)
    (team / "base.cpp.j2").write_text('{% extends "!kernel/base.cpp.j2" %}{% block header %}// Ours\n{% endblock %}')
    opgen.generate(spec(inputs=ANY_SHAPES, schedule="broadcast"), project, templates=team.parent)
    (note,) = opgen.generate(spec(), project).notes
    assert (schedule_of(project), "overrides templates" in note) == ("broadcast", True)
    shutil.rmtree(team)
    opgen.generate(spec(), project, templates=team.parent)
    assert schedule_of(project) == "flat"


def test_setting_it_moves_the_project_and_loses_no_edit(project):
    edit(project / "op_kernel/sample.cpp", "walk_.Init(", "/* mine */ walk_.Init(")
    edit(project / "op_kernel/lib/box_walk.h", "#endif", MINE + "#endif")
    result = opgen.generate(spec(schedule="auto"), project)
    assert (schedule_of(project), result.conflicts) == ("flat", ("op_kernel/sample.cpp",))
    assert "/* mine */" in (project / "op_kernel/sample.cpp").read_text()
    assert MINE in (project / "op_kernel/lib/box_walk.h").read_text()


def test_a_spec_that_outgrows_its_schedule_moves(tmp_path):
    opgen.generate(spec(), tmp_path)
    edit(tmp_path / "op_kernel/sample.cpp", "#include", MINE + "#include")
    opgen.generate(spec("y = x + sum(b)"), tmp_path)
    assert schedule_of(tmp_path) != "flat"


def test_explain_takes_the_projects_schedule(project):
    edit(project / "op_kernel/sample.cpp", "#include", MINE + "#include")
    opgen.generate(spec(), project)
    shapes = {"x": (64, 1000), "b": (64, 1000)}
    pinned, chosen = (str(opgen.explain(spec(schedule=name), shapes, timed=False)) for name in ("broadcast", "auto"))
    told = {
        str(opgen.explain(source, shapes, timed=False)) for source in (project, project / ".opgen/specs/sample.yaml")
    }
    assert told == {pinned} != {chosen}


def test_an_overridden_or_edited_erf_stays_in_use(tmp_path):
    gelu, project = spec("y = x * (1 + erf(x + b))"), tmp_path / "p"
    edit(opgen.copy_template("math/erf.h.j2", tmp_path / "team"), "// y = erf(x)", "// house")
    opgen.generate(gelu, project, templates=tmp_path / "team")
    header = project / "op_kernel/sample_math.h"
    assert "// house" in header.read_text()
    assert_verified(project, effort="quick")

    (tmp_path / "none").mkdir()
    edit(header, "Mins(tmp, tmp, 4.0f, count);", "Mins(tmp, tmp, 5.0f, count);")
    opgen.generate(gelu, project, templates=tmp_path / "none")
    assert "VecErf(" in (project / "op_kernel/sample.cpp").read_text()
    edit(header, "Mins(tmp, tmp, 5.0f, count);", "Mins(tmp, tmp, 4.0f, count);")
    opgen.generate(gelu, project)
    assert "VecOnePlusErf(" in (project / "op_kernel/sample.cpp").read_text()
