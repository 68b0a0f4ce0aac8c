"""A project that changes its layout keeps its edits, or stays as it is."""

import itertools

import pytest
from support import SAMPLES, edit, snapshot

import opgen
from opgen.layouts.registry import LAYOUTS
from opgen.project.pieces import cut

SPEC = SAMPLES / "cann_bench/exp.yaml"
LICENCE = "// Copyright the team.\n"
HELPER = "// Fewer cores on a busy chip.\nuint64_t AtMostEight(uint64_t cores)\n{\n    return std::min<uint64_t>(cores, 8);\n}\n"


def holder(root, text):
    """The one file of the project that has this text."""
    (path,) = (path for path in root.glob("[oh]*/*.*") if text in path.read_text(errors="replace"))
    return path


def change(root, old, new):
    edit(holder(root, old), old, new)


def code(root):
    return {name: data for name, data in snapshot(root).items() if not name.startswith(".opgen")}


def edited(root, layout):
    opgen.generate(SPEC, root, layout=layout)
    (root / "op_kernel/mine.h").write_text("constexpr int MY_BUFFERS = 1;\n")
    change(root, "BUFFER_NUM = 2;", "BUFFER_NUM = MY_BUFFERS;")
    kernel = holder(root, "MY_BUFFERS;")
    edit(kernel, '#include "kernel_operator.h"\n', '#include "kernel_operator.h"\n#include "mine.h"\n')
    kernel.write_text(LICENCE + kernel.read_text())
    change(root, "    TPipe pipe;\n", "    TPipe pipe; // one for the whole launch\n")
    change(root, "platform.GetCoreNumAiv();", "AtMostEight(platform.GetCoreNumAiv());")
    change(root, "// Shares the work out", HELPER + "\n// Shares the work out")
    change(root, 'Refuse(OP_NAME, "a tensor is missing")', 'Refuse(OP_NAME, "where is it?")')
    change(root, "    uint64_t totalLength;\n", "    uint64_t totalLength;\n    uint64_t spare;\n")
    return root


@pytest.mark.parametrize(
    ("old", "new"), list(itertools.permutations(["msopgen", "ops-repo", "vllm-ascend", "direct"], 2))
)
def test_edits_land_where_they_would_have_been_made(tmp_path, old, new):
    root = edited(tmp_path / "p", old)
    before = snapshot(root)
    result = opgen.generate(SPEC, root, layout=new)
    assert f"layout: changed from {old} to {new}" in result.spec_changes
    moved, wanted = code(root), code(edited(tmp_path / "q", new))
    licensed = {name for name in moved if moved[name].startswith(LICENCE.encode())}
    assert {name: data.removeprefix(LICENCE.encode()) for name, data in moved.items()} == {
        name: data.removeprefix(LICENCE.encode()) for name, data in wanted.items()
    }
    assert holder(root, "MY_BUFFERS;").relative_to(root).as_posix() in licensed
    opgen.undo(root)
    assert snapshot(root) == before


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "msopgen"])
def test_without_edits_it_is_as_if_generated_so_and_then_remembered(tmp_path, layout):
    opgen.generate(SPEC, tmp_path / "p")
    opgen.generate(SPEC, tmp_path / "p", layout=layout)
    opgen.generate(SPEC, tmp_path / "q", layout=layout)
    assert snapshot(tmp_path / "p") == snapshot(tmp_path / "q")
    assert opgen.generate(SPEC, tmp_path / "p").up_to_date
    assert not [path for path in (tmp_path / "p").rglob("*") if path.is_dir() and not any(path.iterdir())]


def test_a_helper_that_two_files_now_need_goes_to_their_header(tmp_path):
    opgen.generate(SPEC, tmp_path)
    helper = 'const char* Sorry()\n{\n    return "sorry";\n}\n\n'
    change(tmp_path, "ge::graphStatus InferShape(", helper + "ge::graphStatus InferShape(")
    change(tmp_path, '"a tensor is missing"', "Sorry()")
    change(tmp_path, '"the tiling context is incomplete"', "Sorry()")
    opgen.generate(SPEC, tmp_path, layout="ops-repo")
    assert holder(tmp_path, "inline " + helper.strip()).name == "bench_exp_common.h"
    opgen.generate(SPEC, tmp_path, layout="msopgen")
    host = holder(tmp_path, helper.strip()).read_text()
    assert host.count("Sorry()") == 3 and host.index(helper.strip()) < host.index("ge::graphStatus InferShape(")


def test_line_endings_and_the_encoding_go_along(tmp_path):
    opgen.generate(SPEC, tmp_path)
    kernel = tmp_path / "op_kernel/bench_exp.cpp"
    text = kernel.read_text().replace("BUFFER_NUM = 2;", "BUFFER_NUM = 2; /* 双缓冲使搬运与计算并行 */")
    kernel.write_bytes(text.replace("\n", "\r\n").encode("gbk"))
    opgen.generate(SPEC, tmp_path, layout="direct")
    data = (tmp_path / "op_kernel/bench_exp.h").read_bytes()
    assert "双缓冲".encode("gbk") in data and data.count(b"\n") == data.count(b"\r\n")


@pytest.mark.parametrize(
    ("layout", "path", "old", "new", "said"),
    [
        ("direct", "op_host/bench_exp.cpp", "    workspace[0] =", "    Tune(context);\n    workspace[0] =", r"exp\.cpp:\d+.*edited TilingFunc"),
        ("direct", "op_kernel/bench_exp.cpp", "AIV_ONLY", "MIX_AIV_1_0", "lines of the kernel's entry"),
        ("ops-repo", "op_host/bench_exp.cpp", "SetTiling(::TilingFunc)", "SetTiling(::Mine)", "lines of BenchExp"),
        ("ops-repo", "build.sh", "set -e", "echo mine\nset -e", r"build\.sh.*no place"),
        ("ops-repo", "CMakeLists.txt", "project(", "project(mine_", r"CMakeLists\.txt.*writes otherwise"),
        ("ops-repo", "op_host/bench_exp.cpp", "    context->SetOutputDataType(", "    Use(MIN_CORE_LENGTH, InferShape);\n    context->SetOutputDataType(", "would not fit"),
        ("ops-repo", "op_kernel/mine.h", "", '#include "bench_exp_tiling.h"\n', r"mine\.h:1.*includes bench_exp_tiling\.h"),
    ],
)  # fmt: skip
def test_an_edit_without_a_place_is_refused_and_nothing_changes(tmp_path, layout, path, old, new, said):
    opgen.generate(SPEC, tmp_path)
    (tmp_path / path).touch()
    edit(tmp_path / path, old, new)
    before = snapshot(tmp_path)
    with pytest.raises(opgen.InputError, match=said):
        opgen.generate(SPEC, tmp_path, layout=layout)
    assert snapshot(tmp_path) == before


def test_an_if_around_definitions_that_part_ways_is_refused(tmp_path):
    opgen.generate(SPEC, tmp_path)
    change(tmp_path, "ge::graphStatus InferShape(", "#if MINE\nge::graphStatus InferShape(")
    change(tmp_path, "const DtypeRow* FindDtypeRow(", "#endif\nconst DtypeRow* FindDtypeRow(")
    with pytest.raises(opgen.InputError, match="an #if of yours"):
        opgen.generate(SPEC, tmp_path, layout="ops-repo")


def test_an_if_of_the_users_own_lines_goes_whole_and_a_new_order_is_refused(tmp_path):
    opgen.generate(SPEC, tmp_path)
    block = "#ifdef TRACE\n#include <iostream>\n#endif\n"
    change(tmp_path, "\nnamespace {\n", block + "\nnamespace {\n")
    opgen.generate(SPEC, tmp_path, layout="ops-repo")
    assert holder(tmp_path, block).name == "bench_exp_common.h"
    line = next(line for line in holder(tmp_path, "MIN_CORE").read_text().splitlines(True) if "MIN_CORE" in line)
    change(tmp_path, line, "")
    change(tmp_path, "// Passes the kernel", line + "// Passes the kernel")
    with pytest.raises(opgen.InputError, match="you have moved MIN_CORE_LENGTH"):
        opgen.generate(SPEC, tmp_path, layout="direct")


def test_a_file_that_both_layouts_write_alike_keeps_every_byte(tmp_path):
    opgen.generate(SPEC, tmp_path, layout="direct")
    edit(tmp_path / "op_kernel/bench_exp_launch.asc", "    switch (", "\tswitch  /* mine */ (")
    edit(tmp_path / "op_host/bench_exp.cpp", "    plan = {};", "    plan  =  {}; // mine")
    before = {name: data for name, data in snapshot(tmp_path).items() if name.startswith("op_")}
    opgen.generate(SPEC, tmp_path, layout="cann-bench")
    assert before.items() <= snapshot(tmp_path).items()
    with pytest.raises(opgen.InputError, match="edited PlanBenchExp, which it does not have"):
        opgen.generate(SPEC, tmp_path, layout="msopgen")


def test_a_file_in_the_way_is_not_overwritten(tmp_path):
    opgen.generate(SPEC, tmp_path)
    (tmp_path / "op_kernel/bench_exp.h").write_text("// mine\n")
    with pytest.raises(opgen.InputError, match=r"did not write op_kernel/bench_exp\.h"):
        opgen.generate(SPEC, tmp_path, layout="direct")


@pytest.mark.parametrize("layout", ["ops-repo", "direct"])
def test_a_spec_change_merges_with_edits_in_the_layout(tmp_path, layout):
    root = edited(tmp_path / "p", layout)
    changed = opgen.parse_spec(SPEC.read_text().replace("attrs:", "attrs:\n  offset: {type: float, default: 0}") + "\n")
    result = opgen.generate(changed, root)
    assert not result.conflicts and "merged" in {each.action for each in result.changes}
    assert holder(root, "AtMostEight(platform") and holder(root, 'Attr("offset")') and holder(root, "= MY_BUFFERS;")


@pytest.mark.parametrize("text", ["", "}", "namespace {", "int f() { /* } */", '#define A {\n"}"', "a;b;\r\n\n", "//"])
def test_any_text_is_cut_without_loss(text):
    assert "".join(piece.gap + piece.text for piece in cut(text)) == text


@pytest.mark.slow
def test_what_was_carried_through_every_layout_still_verifies(tmp_path):
    edited(tmp_path, "msopgen")
    for layout in ("ops-repo", "cann-bench", "vllm-ascend", "direct"):
        opgen.generate(SPEC, tmp_path, layout=layout)
    report = opgen.verify_project(tmp_path, effort="quick", dtypes={"x": "float32"})
    assert report.passed, str(report)
    assert opgen.run(tmp_path, {"x": [0.0] * 200_000}, dtypes={"x": "float32"}).block_dim == 8
