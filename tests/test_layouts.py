"""Overrides in both forms of a project, and the move from the form of release 0.1.0 to today's."""

import json
import shutil
from pathlib import Path

import pytest
from support import SAMPLES, edit, snapshot

import opgen
from opgen.emit.templates import is_stock
from opgen.layouts.released.names import locate, released_names
from opgen.project.state import read_state

STORED = Path(__file__).parent / "data/release_0_1"
SPEC = SAMPLES / "scaled_add.yaml"
HOST, HEADER, MOVED_HEADER = "op_host/leaky.cpp", "op_host/op_log.h", "op_host/lib/op_log.h"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def released(folder, name="flat"):
    """A project as the release wrote it, without edits, and its spec."""
    project, pristine = folder / name, STORED / name / ".opgen/pristine"
    shutil.copytree(STORED / name / ".opgen", project / ".opgen")
    for base in pristine.rglob("*.base"):
        file = project / base.relative_to(pristine).as_posix().removesuffix(".base")
        file.parent.mkdir(exist_ok=True)
        shutil.copy(base, file)
    return project, shutil.copy(next(project.glob(".opgen/specs/*")), folder / "spec.yaml")


def files(project):
    return {path: data for path, data in snapshot(project).items() if ".opgen/local" not in str(path)}


def append(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text)


def override(name, text="// house\n"):
    append(opgen.copy_template(name, "team"), text)


@pytest.mark.parametrize(
    ("name", "schedule"),
    [("flat", "flat"), ("broadcast", "broadcast"), ("reduction", "general"), ("list", "lists")],
)
def test_format_1_is_read_with_roles_and_schedules_and_moves_to_a_fresh_project(tmp_path, name, schedule):
    project, spec = released(tmp_path, name)
    state = read_state(project)
    assert (state.layout, list(state.schedules.values())) == ("released", [schedule])
    assert state.roles[HEADER].name == "host_lib/op_log.h"
    opgen.generate(spec, project)
    opgen.generate(spec, tmp_path / "fresh")
    assert files(project) == files(tmp_path / "fresh")


def test_a_kernel_of_format_1_without_boxes_is_known_to_be_flat(tmp_path):
    project, _ = released(tmp_path)
    edit(project / ".opgen/specs/leaky.yaml", "inputs:\n", "inputs:\n  b: float32\n")
    edit(project / ".opgen/specs/leaky.yaml", "x * slope", "b * slope")
    assert read_state(project).schedules == {"Leaky": "flat"}
    assert "does not broadcast" in read_state(project).schedule(project, "Leaky").plan.notes[-1]


def test_edits_follow_a_header_into_lib(tmp_path):
    project, spec = released(tmp_path)
    append(project / HEADER, "// mine\n")
    append(project / HOST, "// mine\n")
    (project / "op_host/shape_unknown.h").unlink()
    before = files(project)
    preview = opgen.generate(spec, project, dry_run=True, layout="msopgen")
    assert files(project) == before
    result = opgen.generate(spec, project, layout="msopgen")
    assert (result.changes, "a new line uses `shape_unknown.h`" in result.warnings[0]) == (preview.changes, True)
    assert all((project / path).read_text().endswith("// mine\n") for path in (MOVED_HEADER, HOST))
    assert not (project / HEADER).exists()
    assert opgen.restore(project) == ["op_host/lib/shape_unknown.h"]


def test_undo_takes_the_move_back(tmp_path):
    project, spec = released(tmp_path)
    before = files(project)
    opgen.generate(spec, project)
    opgen.undo(project)
    assert files(project) == before
    assert not (project / "op_host/lib").exists()


def test_all_operators_move_together(tmp_path):
    project, _ = released(tmp_path)
    opgen.generate(SPEC, project)
    assert '#include "lib/op_log.h"' in (project / HOST).read_text()
    assert read_state(project).schedules == {"Leaky": "flat", "ScaledAdd": "rows+broadcast"}


OBSTACLES = {
    "you have edited TilingFunc": lambda p: edit(
        p / HOST, "    context->SetBlockDim(", "    Log();\n    context->SetBlockDim("
    ),
    "op_host/leaky.cpp would conflict": lambda p: edit(p / HOST, '"op_utils.h"', '"op_utils.h" // mine'),
    "op_host/mine.cpp:1 includes op_utils.h": lambda p: append(p / "op_host/mine.cpp", '#include "op_utils.h"\n'),
    "includes ../op_host/op_log.h": lambda p: append(p / "op_kernel/leaky.cpp", '#include "../op_host/op_log.h"\n'),
    "includes mine.h, which stays": lambda p: (
        append(p / "op_host/mine.h", ""),
        append(p / HEADER, '#include "mine.h"\n'),
    ),
}


@pytest.mark.parametrize("reason", OBSTACLES)
def test_an_unsafe_move_waits_until_it_is_asked_for(cli, tmp_path, reason):
    project, spec = released(tmp_path)
    OBSTACLES[reason](project)
    result = cli("generate", spec, "-o", project)
    assert result.exit_code == 0
    (note,) = result.stderr.splitlines()
    assert reason in note
    assert "--layout msopgen" in note
    assert (project / HEADER).exists()
    before = files(project)
    assert opgen.generate(spec, project).up_to_date
    forced = cli("generate", spec, "-o", project, "--layout", "msopgen")
    assert reason in forced.stderr or "conflict" in forced.stdout
    assert read_state(project).layout == "msopgen"
    opgen.undo(project)
    assert files(project) == before


def test_a_file_of_the_users_in_lib_is_an_obstacle_too(tmp_path):
    project, spec = released(tmp_path)
    append(project / MOVED_HEADER, "// mine\n")
    assert f"did not write {MOVED_HEADER}" in opgen.generate(spec, project).notes[-1]


def test_the_released_form_can_gain_lose_and_teach_operators(tmp_path):
    project, spec = released(tmp_path)
    append(project / "op_host/mine.cpp", '#include "op_utils.h"\n')
    opgen.generate(spec, project)
    before = files(project)
    opgen.generate(SPEC, project, teach=True)
    assert "//> " in (project / "op_kernel/box_walk.h").read_text("utf-8")
    assert "//> Tiling runs" in (project / HOST).read_text("utf-8")
    opgen.remove(project, "ScaledAdd")
    opgen.generate(spec, project, teach=False)
    assert files(project) == before


def test_adopt_takes_a_released_project_as_it_is(tmp_path):
    project, spec = released(tmp_path)
    append(project / HEADER, "// mine\n")
    shutil.rmtree(project / ".opgen")
    assert {change.action for change in opgen.generate(spec, project, adopt=True).changes} <= {"unchanged", "kept"}
    opgen.generate(spec, project)
    assert (project / MOVED_HEADER).read_text().endswith("// mine\n")


def test_every_released_name_leads_to_a_template():
    assert [name for name in released_names() if not is_stock(locate(name))] == []
    assert set(released_names()) < set(opgen.template_names())


def test_released_overrides_of_other_files_apply_in_todays_layout():
    override("README.md.j2", "Own lengths: {{ operators[0].own_lengths }}\n")
    override("op_kernel/math/erf.h.j2")
    opgen.generate(SAMPLES / "gelu.yaml", "p", templates="team")
    assert read_state(Path("p")).layout == "msopgen"
    assert Path("p/README.md").read_text().endswith("Own lengths: False\n")
    assert "// house" in next(Path("p").glob("op_kernel/*_math.h")).read_text()


@pytest.mark.parametrize("name", ["op_host/op_log.h.j2", "op_kernel/op.cpp.j2"])
def test_a_released_override_of_a_source_gives_the_released_form_until_it_is_dropped(name):
    opgen.generate(SPEC, "p")
    append(Path("p", MOVED_HEADER), "// mine\n")
    before = files(Path("p"))
    append(opgen.copy_template(name, "team"), "")
    assert "back to the form" in opgen.generate(SPEC, "p", templates="team").notes[-1]
    assert Path("p", HEADER).read_text().endswith("// mine\n")
    assert not list(Path("p").glob("op_*/lib"))
    with pytest.raises(opgen.InputError, match="rule out the layout msopgen"):
        opgen.generate(SPEC, "p", layout="msopgen")
    Path("empty").mkdir()
    opgen.generate(SPEC, "p", templates="empty")
    assert files(Path("p")) == before


def test_an_override_that_the_released_form_cannot_use_is_named():
    override("op_kernel/op.cpp.j2")
    override("lib/op_host/op_log.h.j2")
    (warning,) = opgen.generate(SPEC, "p", templates="team").warnings
    assert "lib/op_host/op_log.h.j2 is not used, since op_kernel/op.cpp.j2" in warning
    assert "// house" not in Path("p", HEADER).read_text()


@pytest.mark.parametrize(
    ("name", "noted"), [("op_kernel/op.cpp", True), ("README.md.j2", False), ("kernel/base.cpp.j2", False)]
)
def test_copying_a_released_source_says_what_it_leads_to(cli, name, noted):
    result = cli("template", name, "-o", "team")
    assert (result.exit_code, "release 0.1.0" in result.stderr) == (0, noted)


@pytest.mark.parametrize("name", ["CMakeLists.txt.j2", "layouts/msopgen/CMakeLists.txt.j2"])
def test_an_override_that_builds_no_plugin_is_refused_under_either_name(name):
    append(Path("team", name), "project(mine)\n")
    op = opgen.parse_spec("{op: Mine, inputs: {x: half}, outputs: {y: half}, callers: [tensorflow]}")
    with pytest.raises(opgen.InputError, match="do not build the plugin"):
        opgen.generate(op, "p", templates="team")


def test_two_overrides_of_one_template_are_refused():
    override("README.md.j2")
    override("layouts/msopgen/README.md.j2")
    with pytest.raises(opgen.InputError, match="overrides the same template"):
        opgen.generate(SPEC, "p", templates="team")


def test_an_override_can_extend_the_template_that_it_replaces():
    name, host = "layouts/msopgen/op_host/host.cpp.j2", "op_host/scaled_add.cpp"
    append(Path("team", name), f'{{% extends "!{name}" %}}{{% block header %}}// {{{{ op.name }}}}\n{{% endblock %}}')
    opgen.generate(SPEC, "p", templates="team")
    opgen.generate(SPEC, "stock")
    assert Path("p", host).read_text() == "// ScaledAdd\n" + Path("stock", host).read_text()


def test_an_unknown_layout_is_refused():
    for name in ("msopgn", "released"):
        with pytest.raises(opgen.InputError, match=f"there is no layout '{name}'"):
            opgen.generate(SPEC, "p", layout=name)
    opgen.generate(SPEC, "p")
    index = Path("p/.opgen/state.json")
    index.write_text(json.dumps(json.loads(index.read_text()) | {"layout": "later"}))
    with pytest.raises(opgen.InputError, match="knows no layout or schedule 'later'"):
        opgen.generate(SPEC, "p")
