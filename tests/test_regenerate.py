"""`generate` on an existing project, and the commands around it."""

import codecs
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import SAMPLES, assert_verified, edit, make_project, snapshot, spec_text

import opgen
from opgen.project import merging

KERNEL, HOST = "op_kernel/sample.cpp", "op_host/sample.cpp"
MINE = ("        tiling_ = tiling;", "        tiling_ = tiling; // 我的注释")


def again(folder, compute="y = tanh(x)", *tensors, **keys):
    return opgen.generate(opgen.parse_spec(spec_text(compute, *tensors, **keys)), folder)


def actions(result):
    return {change.path: change.action for change in result.changes}


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", "y = -x")


def test_a_stored_project_of_format_1_opens_whole(tmp_path):
    project = Path(shutil.copytree(Path(__file__).parent / "data/format_1", tmp_path / "p"))
    assert opgen.verify_project(project, effort="quick").passed
    spec = (project / ".opgen/specs/stored.yaml").read_text().replace("x * slope", "expm1(x) * slope")
    assert opgen.generate([opgen.parse_spec(spec), SAMPLES / "relu.yaml"], project).conflicts == ()
    assert "// an edit by hand" in (project / "op_kernel/stored.cpp").read_text()
    assert opgen.verify_project(project, op="Stored", effort="quick").passed


def test_a_failure_of_code_from_another_version_says_so(tmp_path):
    project = Path(shutil.copytree(Path(__file__).parent / "data/format_1", tmp_path / "p"))
    edit(project / "op_kernel/stored.cpp", "Muls(", "Adds(")
    assert "another version of opgen" in str(opgen.verify_project(project, soc="Ascend910B2", effort="quick"))


def test_state_is_versioned_and_works_in_a_clone_elsewhere(project, tmp_path):
    index = json.loads((project / ".opgen/state.json").read_text())
    assert (index["format"], list(index["operators"])) == (2, ["Sample"])
    assert not any(str(tmp_path).encode() in data for data in snapshot(project).values())
    edit(project / KERNEL, *MINE)
    clone = tmp_path / "clone"
    for name, data in snapshot(project).items():  # as git checks it out on Windows
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert again(clone, "y = -x").up_to_date
    assert actions(again(clone))[KERNEL] == "merged"
    assert_verified(clone, effort="quick")


def test_only_what_changed_is_touched(project):
    again(project)
    edit(project / "build.sh", "set -euo", "# mine\nset -euo")
    times = {path: path.stat().st_mtime_ns for path in project.rglob("*") if path.is_file()}
    result = again(project, "y = abs(x)")
    assert [actions(result)[path] for path in (KERNEL, "op_kernel/sample_math.h", "build.sh")] == [
        "updated",
        "removed",
        "kept",
    ]
    untouched = [project / change.path for change in result.changes if not change.writes]
    assert len(untouched) > 6
    assert all(times[path] == path.stat().st_mtime_ns for path in untouched)


@pytest.mark.parametrize(
    ("encoding", "mark", "newline"),
    [
        ("utf-8", b"", "\r\n"),
        ("utf-8", codecs.BOM_UTF8, "\n"),
        ("gbk", b"", "\r\n"),
        ("utf-16-le", codecs.BOM_UTF16_LE, "\n"),
    ],
)
def test_a_file_stays_as_the_user_saved_it(tmp_path, encoding, mark, newline):
    def saved(folder):
        return mark + (folder / KERNEL).read_text(encoding="utf-8").replace(*MINE).replace("\n", newline).encode(
            encoding
        )

    project = make_project(tmp_path / "p", "y = -x", description="取反")
    (project / KERNEL).write_bytes(saved(project))
    (project / KERNEL).chmod(0o640)
    assert again(project, description="双曲正切").conflicts == ()
    assert (project / KERNEL).read_bytes() == saved(
        make_project(tmp_path / "fresh", "y = tanh(x)", description="双曲正切")
    )
    assert (project / KERNEL).stat().st_mode & 0o777 == 0o640


def test_gbk_comments_in_a_utf8_file(tmp_path):
    project = make_project(tmp_path, "y = -x", description="取反")
    mine = MINE[1].encode("gbk")
    (project / KERNEL).write_bytes((project / KERNEL).read_bytes().replace(MINE[0].encode(), mine))
    assert again(project, description="正切").conflicts == ()
    assert mine in (project / KERNEL).read_bytes()
    assert "正切".encode() in (project / KERNEL).read_bytes()


@pytest.mark.parametrize("has_tool", [True, False])
@pytest.mark.parametrize("style", ["LLVM", "Google"])
def test_reformatted_files(project, monkeypatch, style, has_tool):
    (project / ".clang-format").write_text(f"BasedOnStyle: {style}\nReflowComments: {str(has_tool).lower()}\n")
    edit(project / KERNEL, *MINE)
    subprocess.run(["clang-format", "-i", project / KERNEL, project / HOST], check=True)
    if not has_tool:
        monkeypatch.setattr(merging, "in_project_style", lambda *_: None)
    assert again(project, "y = tanh(x) * k", attrs={"k": "float"}).conflicts == ()
    assert "我的注释" in (project / KERNEL).read_text(encoding="utf-8")
    assert_verified(project, effort="quick")
    if has_tool:
        assert (
            subprocess.run(["clang-format", "--dry-run", "--Werror", project / KERNEL, project / HOST]).returncode == 0
        )


def test_a_conflict_is_marked_and_stops_the_next_run(project, cli):
    edit(project / KERNEL, "Muls(y, x, -1.0f, count);", "Muls(y, x, -2.0f, count);")
    Path("s.yaml").write_text(spec_text("y = x * 3"))
    result = cli("generate", "s.yaml", "-o", project)
    assert (result.exit_code, f"conflict  {KERNEL}" in result.stdout) == (1, True)
    marked = (
        "<<<<<<< your edit\n        Muls(y, x, -2.0f, count);\n"
        "||||||| what opgen generated before\n        Muls(y, x, -1.0f, count);\n=======\n"
    )
    text = (project / KERNEL).read_text()
    assert marked + "        Muls(y, x, 3.0f, count);\n>>>>>>> what opgen generates now\n" in text
    before = snapshot(project)
    for flags in ([], ["--check"]):
        result = cli("generate", "s.yaml", "-o", project, *flags)
        line = text[: text.index("<<<<<<<")].count("\n") + 1
        assert (result.exit_code, f"{KERNEL}:{line}: error: a conflict is still unresolved" in result.stderr) == (
            1,
            True,
        )
    assert snapshot(project) == before
    (project / KERNEL).write_text(text.replace(marked, "").replace(">>>>>>> what opgen generates now\n", ""))
    assert cli("generate", "s.yaml", "-o", project, "--check").exit_code == 0


def test_a_rename_carries_edits_and_can_be_undone(project):
    edit(project / KERNEL, MINE[0], MINE[0] + "\n        static_assert(sizeof(SampleTilingData) > 0);")
    (project / KERNEL).chmod(0o600)
    before = snapshot(project)
    result = again(project, "y = -x", op="Negate", renamed_from="Sample")
    assert (actions(result)["op_kernel/negate.cpp"], (project / KERNEL).exists()) == ("merged", False)
    assert "sizeof(NegateTilingData)" in (project / "op_kernel/negate.cpp").read_text()
    assert_verified(project, effort="quick")
    assert again(project, "y = -x", op="Negate", renamed_from="Sample").up_to_date
    edit(project / "op_kernel/negate.cpp", "BUFFER_NUM = 2", "BUFFER_NUM = 1")
    opgen.undo(project)
    assert snapshot(project) == before | {KERNEL: before[KERNEL].replace(b"BUFFER_NUM = 2", b"BUFFER_NUM = 1")}
    assert (project / KERNEL).stat().st_mode & 0o777 == 0o600


def test_a_vanished_name_is_warned_of(tmp_path):
    project = make_project(tmp_path, "y = tanh(x) * k", attrs={"k": "float"})
    mine = "\n        xGm_.GetValue(tiling.k > 0); // not the yGm_ or VecTanh of a comment\n        Abs(t, t, 8);"
    edit(project / KERNEL, MINE[0], MINE[0] + mine)
    result = again(project, "y = -w", {"w": "float32"})
    line = (project / KERNEL).read_text().split("\n").index(mine.split("\n")[1]) + 1
    assert [warning for warning in result.warnings if warning.startswith(KERNEL)] == [
        f"{KERNEL}:{line}: your line uses `{name}`, which is no longer generated" for name in ("xGm_", "k")
    ]


def test_a_deleted_file_stays_deleted_until_restored(project, cli, tmp_path):
    (project / "README.md").unlink()
    assert actions(again(project))["README.md"] == "deleted"
    assert not (project / "README.md").exists()
    assert cli("restore", project, KERNEL).exit_code == 2
    assert cli("restore", project).stdout == "restored  README.md\n"
    assert snapshot(project) == snapshot(make_project(tmp_path / "fresh", "y = tanh(x)"))


def test_an_edited_file_that_is_no_longer_generated_stays(project):
    again(project)
    math = "op_kernel/sample_math.h"
    edit(project / math, "#include", "// mine\n#include")
    assert actions(again(project, "y = -x"))[math] == "orphaned"
    assert again(project, "y = -x").up_to_date
    assert actions(again(project, "y = erf(x)"))[math] == "merged"
    assert all(words in (project / math).read_text() for words in ("// mine", "VecErf"))


def test_spec_changes_are_listed_and_breaks_are_warned_of(tmp_path):
    old = {"types": {"T": ["fp16", "fp32"]}, "attrs": {"k": {"type": "float", "default": 1}}}
    new = {"types": {"T": ["fp32", "bf16"]}, "attrs": {"k": "float"}, "soc": ["ascend910b", "ascend910_93"]}
    make_project(tmp_path, "y = a - b", {"a": "T", "b": "T"}, {"y": "T"}, **old)
    result = again(tmp_path, "y = a - b", {"b": "T", "a": "T"}, {"y": "T"}, **new)
    assert result.warnings == (
        "Sample: inputs reordered to b, a, which breaks callers that pass them by position",
        "Sample: attribute k is now required, which breaks callers that leave it out",
        "Sample: dtypes dropped: float16, which breaks callers that use them",
    )
    assert {"Sample: dtypes added: bfloat16", "Sample: chip ascend910_93 added"} < set(result.spec_changes)


def test_undo_keeps_later_edits(project, cli):
    edit(project / KERNEL, *MINE)
    before = snapshot(project)
    again(project)
    assert again(project).up_to_date  # a run that changes nothing is not the one to undo
    edit(project / KERNEL, "BUFFER_NUM = 2", "BUFFER_NUM = 1")
    assert cli("undo", project).exit_code == 0
    assert snapshot(project) == before | {KERNEL: before[KERNEL].replace(b"BUFFER_NUM = 2", b"BUFFER_NUM = 1")}
    assert cli("undo", project).exit_code == 2


@pytest.mark.parametrize(
    ("file", "old"), [(KERNEL, "VecTanh("), ("op_kernel/sample_math.h", "10.0f"), (".opgen/specs/sample.yaml", "tanh")]
)
def test_undo_refuses_rather_than_drop_an_edit(project, file, old):
    again(project)
    edit(project / file, old, "Mine" + old)
    before = snapshot(project)
    with pytest.raises(opgen.ConflictError, match=file):
        opgen.undo(project)
    assert snapshot(project) == before


def test_undo_takes_back_conflict_markers(project):
    edit(project / KERNEL, "-1.0f", "-2.0f")
    before = snapshot(project)
    assert again(project).conflicts == (KERNEL,)
    opgen.undo(project)
    assert snapshot(project) == before


def test_operators_come_and_go_without_touching_the_others(project, cli):
    edit(project / KERNEL, *MINE)
    before = snapshot(project)
    again(project, "y = a * b", {"a": "float16", "b": "float16"}, op="Second", soc="ascend310b")
    assert all(snapshot(project)[path] == before[path] for path in before if "sample" in path)
    assert '"ascend910b;ascend310b"' in (project / "CMakeLists.txt").read_text()
    assert [report.op for report in assert_verified(project, effort="quick").operators] == ["Sample", "Second"]
    assert cli("remove", project, "Second").exit_code == 0
    assert snapshot(project) == before
    result = cli("remove", project, "Sample")
    assert f"orphaned  {KERNEL}" in result.stdout
    assert [path for path in snapshot(project) if not path.startswith(".opgen")] == [KERNEL]


def test_a_folder_that_opgen_did_not_make_is_not_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(opgen.InputError, match=r"did not write README\.md"):
        again(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


@pytest.mark.parametrize("link", ["op_kernel", ".opgen", ".opgen/local", "build.sh"])
def test_nothing_is_written_through_a_link(tmp_path, link):
    (tmp_path / "p" / link).parent.mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "p" / link).symlink_to(tmp_path / "elsewhere" / ("new.sh" if link == "build.sh" else ""))
    with pytest.raises(opgen.InputError, match="out of the project"):
        again(tmp_path / "p")
    assert (snapshot(tmp_path), list((tmp_path / "elsewhere").iterdir())) == ({}, [])


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("state.json", "{"),
        ("state.json", None),
        ("state.json", '{"format": 1, "operators": {}, "files": {"../x": ""}, "templates": []}'),
        (f"pristine/{KERNEL}.base", "changed"),
        (f"pristine/{KERNEL}.base", None),
        ("specs/sample.yaml", None),
    ],
)
def test_damaged_state_has_a_way_back(project, file, text):
    edit(project / KERNEL, *MINE)
    whole = snapshot(project)
    (project / ".opgen" / file).unlink() if text is None else (project / ".opgen" / file).write_text(text)
    with pytest.raises(opgen.InputError, match=r"damaged.*--adopt"):
        again(project)
    opgen.generate(opgen.parse_spec(spec_text("y = -x")), project, adopt=True)
    assert snapshot(project) == whole


def test_a_newer_format_is_refused(project):
    edit(project / ".opgen/state.json", '"format": 2', '"format": 3')
    with pytest.raises(opgen.InputError, match="newer opgen"):
        again(project)


def test_template_overrides(project, cli):
    assert "op_kernel/op.cpp.j2" in cli("template").stdout.split()
    assert cli("template", "op_kernel/op_tiling.h", "-o", "team").exit_code == 0
    assert cli("template", "op_kernel/op_tiling.h", "-o", "team").exit_code == 2
    own = Path("team/op_kernel/op_tiling.h.j2")
    edit(own, "#ifndef", "{% include 'licence.j2' %}\n#ifndef")
    Path("team/licence.j2").write_text("// Acme owns {{ op.name }}.\n")
    Path("s.yaml").write_text(spec_text("y = -x"))
    for flags in (["--templates", "team"], []):  # the project remembers them
        assert cli("generate", "s.yaml", "-o", project, *flags).exit_code == 0
        assert "// Acme owns Sample.\n" in (project / "op_kernel/sample_tiling.h").read_text()
    for wrong, words in (("{{ nmae }}", "'nmae' is undefined"), ("{% if %}", "Expected an expression")):
        Path("team/licence.j2").write_text(f"\n{wrong}")
        result = cli("generate", "s.yaml", "-o", project, "--templates", "team")
        assert (result.exit_code, "team/licence.j2:2: error: " in result.stderr, words in result.stderr) == (
            2,
            True,
            True,
        )
    own.rename("team/op_kernel/op_tilling.h.j2")
    Path("team/licence.j2").unlink()
    assert (
        "Did you mean 'op_kernel/op_tiling.h.j2'"
        in cli("generate", "s.yaml", "-o", project, "--templates", "team").stderr
    )
    Path("empty").mkdir()
    cli("generate", "s.yaml", "-o", project, "--templates", "empty")
    assert "Acme" not in (project / "op_kernel/sample_tiling.h").read_text()
