"""Projects that release 0.1.0 wrote and that were then edited by hand. Every later release must open them whole.

Never regenerate `data/release_0_1`. A project's edits are whatever differs from its own `.opgen/pristine`.
"""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import assert_verified, edit, slow_among, snapshot, spec_text

import opgen
from opgen.project.state import read_state
from opgen.schedules.registry import choose_schedule
from opgen.spec.load import read_spec

STORED = Path(__file__).parent / "data/release_0_1"
# For each project: a change to its spec, and what the host or kernel file must then hold.
SPEC_CHANGES = {
    "flat": ("maximum(x, x * slope)", "minimum(x, x * slope)", "op_kernel/leaky.cpp", "Min("),
    "broadcast": ("y = a + b", "y = a - b", "op_kernel/add_scaled.cpp", "Sub("),
    "reduction": ("y = e /", "y = abs(e) /", "op_kernel/row_softmax.cpp", "Abs("),
    "list": ("y = x + g", "y = x - g", "op_kernel/foreach_axpy.cpp", "Sub("),
    "skeleton": ("[ascend910b]", "[ascend910b, ascend910_93]", "op_host/squared_gap.cpp", '"ascend910_93"'),
    "overridden": ("* limit\n", "* limit + 1\n", "op_kernel/soft_clip.cpp", "Adds("),
}
# What each override adds to the released template's text.
HOUSE_STYLE = [
    ("op_kernel/soft_clip.cpp", "// Copyright Example Ltd."),
    ("op_kernel/soft_clip.cpp", "class KernelSoftClip final {"),
    ("op_kernel/soft_clip_math.h", "// House rule: this function is held to 2 ulp."),
    ("op_host/soft_clip.cpp", "// House rule: a change to the tiling of SoftClip needs a benchmark."),
    ("op_host/soft_clip.cpp", "context->SetTilingKey(HOUSE_DEFAULT_KEY);"),
    ("op_host/soft_clip.cpp", "// House rule: SoftClip lists its dtypes in the order of the design note."),
    ("op_host/soft_clip.cpp", "SetInferShapeRange("),  # only if the override of infer.j2 has set `written`
    ("README.md", "Owned by the kernel team of Example Ltd."),
]


def open_project(name, folder):
    """A copy of a stored project, and its spec as a file of the user's."""
    project = shutil.copytree(STORED / name, folder / name)
    (stored_spec,) = (project / ".opgen/specs").iterdir()
    return project, shutil.copy(stored_spec, folder / "spec.yaml")


def code_lines(folder, pattern="*"):
    """The lines of all files, since an edit may follow its file to another path, and be indented anew."""
    files = [
        path for path in folder.rglob(pattern) if path.is_file() and ".opgen" not in path.relative_to(folder).parts
    ]
    return Counter(line.strip() for path in files for line in path.read_text("utf-8").splitlines() if line.strip())


def assert_edits_kept(name, project):
    edited, pristine = code_lines(STORED / name), code_lines(STORED / name / ".opgen/pristine")
    added, removed, now = edited - pristine, set(pristine) - set(edited), code_lines(project)
    assert added
    assert added - now == Counter()
    assert removed & set(now) == set()
    assert not any(line.startswith("<<<<<<<") for line in now)


def regenerate(cli, spec, project, *flags):
    result = cli("generate", spec, "-o", project, *flags)
    assert result.exit_code == 0, result.output


def verify(project):
    """Not strictly, for then a tuned tiling would fail."""
    reference = project / "reference.py"
    report = opgen.verify_project(project, reference=reference if reference.exists() else None, effort="quick")
    assert report.passed, str(report)
    assert [(operator.values_checked, operator.warnings) for operator in report.operators] == [(True, ())]


@pytest.mark.parametrize("name", SPEC_CHANGES)
def test_it_regenerates_with_every_edit_and_is_then_up_to_date(name, cli, tmp_path):
    project, spec = open_project(name, tmp_path)
    regenerate(cli, spec, project)
    assert_edits_kept(name, project)
    before = snapshot(project)
    regenerate(cli, spec, project, "--check")
    regenerate(cli, spec, project)
    assert snapshot(project) == before


@pytest.mark.parametrize("regenerated_first", [True, False])
@pytest.mark.parametrize("name", SPEC_CHANGES)
def test_it_merges_a_change_to_its_spec(name, regenerated_first, cli, tmp_path):
    project, spec = open_project(name, tmp_path)
    old, new, path, expected = SPEC_CHANGES[name]
    if regenerated_first:
        regenerate(cli, spec, project)
    assert expected not in (project / path).read_text("utf-8")
    edit(spec, old, new)
    regenerate(cli, spec, project)
    assert expected in (project / path).read_text("utf-8")
    assert_edits_kept(name, project)


def test_the_overrides_still_shape_the_output(cli, tmp_path):
    project, spec = open_project("overridden", tmp_path)
    edit(spec, *SPEC_CHANGES["overridden"][:2])
    regenerate(cli, spec, project)
    assert [(path, text) for path, text in HOUSE_STYLE if text not in (project / path).read_text("utf-8")] == []
    assert "constexpr uint64_t HOUSE_DEFAULT_KEY = 0;" in code_lines(project, "*.h")


@pytest.mark.parametrize("name", slow_among(SPEC_CHANGES, "list", "skeleton"))
def test_it_verifies_once_regenerated(name, cli, tmp_path):
    project, spec = open_project(name, tmp_path)
    regenerate(cli, spec, project)
    verify(project)


@pytest.mark.parametrize("name", slow_among(["flat", "reduction"], "reduction"))
def test_it_verifies_as_it_was_stored(name, tmp_path):
    verify(open_project(name, tmp_path)[0])


def test_a_released_tiling_override_takes_an_attribute_that_is_compared_in_the_tensors_dtype(tmp_path):
    text = spec_text(
        "y = where(x > limit, x, 0)",
        {"x": "T"},
        {"y": "T"},
        types={"T": ["float16", "float32"]},
        attrs={"limit": {"type": "float", "default": 0.1}},
    )
    opgen.generate(opgen.parse_spec(text), tmp_path, templates=STORED / "overridden/.opgen/templates")
    assert "ReadAttributes(context->GetAttrs(), *row, *tiling)" in (tmp_path / "op_host/sample.cpp").read_text()
    assert_verified(tmp_path, effort="quick")


def test_a_released_tiling_still_holds_an_unused_input_to_the_shape_of_the_others(tmp_path):
    text = spec_text("y = x * 2", {"x": "float32", "b": {"dtype": "float32", "shape": ["N"]}})
    opgen.generate(opgen.parse_spec(text), tmp_path, templates=STORED / "overridden/.opgen/templates")
    assert "differ: this kernel does not broadcast" in (tmp_path / "op_host/sample.cpp").read_text()
    assert_verified(tmp_path, effort="quick")


BOXED = {"reduction": ("op_kernel/row_softmax.cpp", "general"), "broadcast": ("op_kernel/add_scaled.cpp", "broadcast")}
PROCESS = "    __aicore__ inline void Process()\n"
OWN_METHOD = "    __aicore__ inline uint32_t Cores() const { return tiling_.boxes.teams * tiling_.boxes.members; }\n"


def unedited(name, folder):
    project, spec = open_project(name, folder)
    for side in ("op_host", "op_kernel"):
        shutil.rmtree(project / side)
    opgen.restore(project)
    return project, spec


def with_own_method(name, folder):
    project, spec = unedited(name, folder)
    edit(project / BOXED[name][0], PROCESS, OWN_METHOD + PROCESS)
    return project, spec


def schedule_of(project):
    (name,) = read_state(project).schedules.values()
    return name


def sources(project):
    return {path: data for path, data in snapshot(project).items() if path.startswith("op_")}


@pytest.mark.parametrize("name", BOXED)
def test_unedited_it_gets_the_sources_of_a_new_project(name, tmp_path):
    project, spec = unedited(name, tmp_path)
    assert not any("stays" in note for note in opgen.generate(spec, project).notes)
    assert sources(project) == sources(opgen.generate(spec, tmp_path / "new").directory)


@pytest.mark.parametrize("name", BOXED)
def test_an_edited_kernel_keeps_its_schedule_until_the_spec_sets_one(name, tmp_path):
    (project, spec), (kernel, recorded) = with_own_method(name, tmp_path), BOXED[name]
    chosen, line = choose_schedule(opgen.load_spec(spec)).name, OWN_METHOD.replace("teams", "parallelGroups")
    result = opgen.generate(spec, project)
    assert (schedule_of(project), result.conflicts, result.warnings) == (recorded, (), ())
    assert any(f"stays on the schedule {recorded}" in note for note in result.notes) == (chosen != recorded)
    assert line in (project / kernel).read_text()
    edit(spec, "compute:", "schedule: auto\ncompute:")
    opgen.generate(spec, project)
    assert (schedule_of(project), line in (project / kernel).read_text()) == (chosen, True)


def test_a_stored_spec_with_unrelated_shapes_is_that_of_a_kernel_in_one_space(tmp_path):
    project, _ = open_project("broadcast", tmp_path)
    inputs = {name: {"dtype": "float32", "shape": ["T", dim]} for name, dim in (("a", "A"), ("b", "B"))}
    text = spec_text("y = a * 2\nz = b * 3", inputs, {"y": "float32", "z": "float32"}, op="AddScaled")
    (stored_spec,) = (project / ".opgen/specs").iterdir()
    stored_spec.write_text(text)
    assert choose_schedule(opgen.parse_spec(text)).name == "strided"
    assert schedule_of(project) == "broadcast"


@pytest.mark.parametrize("name", BOXED)
def test_adopting_it_tells_its_schedule(name, tmp_path):
    project, spec = with_own_method(name, tmp_path)
    for _ in ("in the released form", "in today's"):
        shutil.rmtree(project / ".opgen")
        opgen.generate(spec, project, adopt=True)
        assert schedule_of(project) == BOXED[name][1]
        opgen.generate(spec, project)


@pytest.mark.slow
def test_a_kernel_that_names_a_renamed_field_verifies_before_and_after(tmp_path):
    project, spec = with_own_method("reduction", tmp_path)
    assert "from an earlier version" in str(assert_verified(project, effort="quick", soc="Ascend910B2"))
    opgen.generate(spec, project)
    assert "earlier version" not in str(assert_verified(project, effort="quick", soc="Ascend910B2"))


def test_the_reference_keeps_a_broadcast_that_an_earlier_infer_shape_has(tmp_path):
    inputs = {"x": {"dtype": "float32", "shape": ["N", "C"]}, "b": {"dtype": "float32", "shape": ["C"]}}
    for simplify, shape in ((False, (2, -1)), (True, (2, 3))):
        opgen.generate(read_spec(spec_text("y = x + b", inputs), "s.yaml", simplify=simplify), tmp_path)
        op = read_state(tmp_path).schedule(tmp_path, "Sample").op
        assert opgen.infer(op, {"x": (2, 3), "b": (-1,)})["y"].shape == shape
