"""What the merge knows of C++: insertions at one place, and lines that no longer fit together."""

from pathlib import Path

import pytest
from support import edit, make_project, spec_text

import opgen
from opgen.project import merging
from opgen.project.insertions import join_insertions
from opgen.project.merging import merge_file
from opgen.project.mismatches import Version, mismatches
from opgen.project.reformat import merge_statements
from opgen.project.textfile import TextFile

HOST, KERNEL, STRUCT = "op_host/sample.cpp", "op_kernel/sample.cpp", "op_kernel/sample_tiling.h"
FILE = """\
#include "a.h"
@includes
constexpr int A = 1;
@file
template <typename T>
void First()
{
    Work(1);
}
constexpr Row ROWS[] = {
    {1, 2},
@rows
};
class Kernel {
    void Load() { Fill(a_); }
    void Run()
    {
        if (ready)
@branch
            Work(2);
@code
        Work(3);
    }
    int a_;
@members
};
"""


def at(place, lines=""):
    return "".join(
        line if line[0] != "@" else lines + "\n" if line == f"@{place}\n" else "" for line in FILE.splitlines(True)
    )


@pytest.fixture
def merged(monkeypatch):
    monkeypatch.setattr(merging, "in_project_style", lambda *_: None)
    return lambda place, mine, new: merge_file(at(None), TextFile(at(place, mine)), at(place, new), Path("k.cpp"))


@pytest.mark.parametrize(
    ("place", "mine", "new"),
    [
        ("includes", "#include <vector>", '#include "b.h"'),
        ("file", "constexpr int MINE = 2;", "constexpr int B = 3;"),
        ("file", "template <typename T>\nvoid Mine()\n{\n    G();\n}", "template <typename T>\nvoid New()\n{\n}"),
        ("members", "    uint32_t rows, columns; // mine", "    float bias;"),
        ("members", "public:\n    int Mine() const { return a_; }", "    TQue<TPosition::VECIN, 1> cQueue_;"),
        ("code", "pipe.InitBuffer(mine_, tiling.n * 4);", "pipe.InitBuffer(cQueue_, 2, tiling.n);"),
        ("code", "needs.PerRow(Held(row.a));", "needs.PerElement(Held(row.c));"),
        ("code", "tiling.rows = rows;", "tiling.bias = biasAttr;"),
        ("code", "PipeBarrier<PIPE_V>();\nMaxs(y, a, 0, count);", "CopyTile(z, a, count);"),
        ("code", "auto t = buf_.Get<float>();", "LocalTensor<T> c = cQueue_.DeQue<T>();"),
        ("code", 'if (n < 2) {\n    return Refuse(OP, "n");\n}', 'if (c != a) {\n    return Refuse(OP, "c");\n}'),
        ("code", "m_.SetGlobalBuffer(start, n);", "c_.SetGlobalBuffer(start, n);"),
        ("code", "// a remark on what follows", "SyncAll();"),
    ],
)
def test_independent_insertions_merge(merged, place, mine, new):
    assert merged(place, mine, new) == (at(place, f"{new}\n{mine}"), 0)


@pytest.mark.parametrize(
    ("place", "mine", "new"),
    [
        ("includes", "#define FAST 1", '#include "b.h"'),
        ("file", "constexpr int B = 2;", "constexpr int B = 3;"),
        ("file", "void New(int a) {}", "void New() {}"),
        ("members", "    int rows, bias;", "    float bias;"),
        ("members", "#if 0\n    int b_;\n#endif", "    float bias;"),
        ("members", "    int b_;", "private:\n    float bias;"),
        ("rows", "    {3, 4},", "    {5, 6},"),
        ("branch", "Mine(m);", "New(n);"),
        ("code", "else Mine(m);", "New(n);"),
        ("code", "int c = 1;", "auto c = 2;"),
        ("code", "Maxs(y, y, 0, count);", "Add(y, y, c, count);"),
        ("code", "Abs(a, a, count);", "CopyTile(z, a, count);"),
        ("code", "tiling.bias *= 2;", "tiling.bias = biasAttr;"),
        ("code", "Log(out, tiling);", "tiling.bias = biasAttr;"),
        ("code", "++offset;", "Copy(c, cGm_[offset]);"),
        ("code", "auto m = queue_.DeQue<T>();", "auto c = queue_.DeQue<T>();"),
        ("code", 'this->Attr("mine").Int(1);', 'this->Attr("bias").Float(0);'),
        ("code", "SetAtomicAdd<float>();", "DataCopy(zGm_, z, n);"),
        ("code", "if (n == 0) {\n    return;\n}", "DataCopy(zGm_, z, n);"),
        ("code", "Load(n);", "Abs(z, a_, n);"),
    ],
)
def test_other_insertions_conflict(merged, place, mine, new):
    assert merged(place, mine, new).conflicts == 1


def test_an_include_that_both_add_is_there_once(merged):
    mine = '#include "b.h"\n#include <vector>'
    assert merged("includes", mine, '#include "b.h"\n#include "c.h"') == (at("includes", f'#include "c.h"\n{mine}'), 0)


def test_a_function_is_not_taken_for_the_end_of_the_one_before():
    base = "int a;\nvoid F()\n{\n    G(a);\n}\nint b;\n"
    mine, new = "void Mine()\n{\n    H(a);\n    H(b);\n}\n", "    G(c);\n"
    joined = join_insertions(
        base.splitlines(True)[:4], ["}\n", *mine.splitlines(True)[:-1]], [new], base.splitlines(True)[4:]
    )
    assert "".join(joined) == new + "}\n" + mine[:-2]


def test_insertions_merge_in_a_reformatted_file():
    base, mine = "struct S {\n    int a;\n};\n", "struct S { int a; // first\n  int mine; };\n"
    expected = "struct S { int a; // first\n    int b;\n  int mine; };\n"
    assert merge_statements(base, mine, base.replace("}", "    int b;\n}"), "\n") == expected
    assert merge_statements(base, mine, base.replace("}", "    float mine;\n}"), "\n") is None


def warnings(before, generated, merged, header=""):
    versions = [Version(Path("none"), {"k.cpp": text, "h.h": header}, {}) for text in (before, generated, merged)]
    return mismatches("k.cpp", "k.cpp", *versions[:2], versions[2:])


@pytest.mark.parametrize(
    "mine",
    [
        "void F(int n) {\n@}",
        "void F() { uint32_t m = 1, n = 2;\n@}",
        "void F() { const auto [m, n] = G();\n@}",
        "void F() { for (int n = 0; n < 2; ++n) {\n@} }",
        "void F() { for (const auto& n : all) {\n@} }",
        "void F() { auto f = [&](int n) {\n@}; }",
        "void F() { Array <int> n;\n@}",
        "template <int n> void F() {\n@}",
        "enum { m, n };\nvoid F() {\n@}",
        "#define n 4\nvoid F() {\n@}",
        "using mine::n;\nvoid F() {\n@}",
        '#include "h.h"\nvoid F() {\n@}',
        "struct K { void F() {\n@} int n; };",
        "struct B { int n; };\nstruct K : public B { void F() {\n@} };",
        "struct K { void F(); int n; };\nvoid K::F() {\n@}",
    ],
)
def test_a_name_is_found_however_the_user_declares_it(mine):
    generated, new = "void F() { int n;\nUse(n);\n}", "Use(n);\n"
    assert warnings(mine.replace("@", ""), generated, mine.replace("@", new), "constexpr int n = 1;") == []


@pytest.mark.parametrize(
    "mine",
    [
        "void F(int m) {\n@}\nvoid G(int n) {}",
        "void F() { { int n; }\n@}",
        "void F() { // n\n@int n; }",
        "struct Other { int n; }; void F() {\n@}",
    ],
)
def test_a_name_must_be_declared_where_the_new_line_lands(mine):
    found = warnings(mine.replace("@", ""), "void F() { int n;\nUse(n);\n}", mine.replace("@", "Use(n);\n"))
    assert found == ["k.cpp:2: a new line uses `n`, which you have removed or renamed"]


TWO = {"a": "float32", "b": "float32"}


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path, None, TWO, attrs={"k": "float"}, schedule="flat")


def again(project, inputs=TWO, **attrs):
    text = spec_text(None, inputs, attrs={"k": "float"} | attrs, schedule="flat")
    result = opgen.generate(opgen.parse_spec(text), project)
    return result.conflicts, [warning for warning in result.warnings if warning.startswith("op_")]


def place(project, path, words):
    before, _ = (project / path).read_text().split(words, 1)
    return f"{path}:{len(before.splitlines())}"


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_field_of_the_users_and_a_new_attribute_merge(project):
    edit(project / STRUCT, "    float k;\n", "    float k;\n    float half; // of k\n")
    edit(project / HOST, "    tiling.k = kAttr;\n", "    tiling.k = kAttr;\n    tiling.half = kAttr / 2;\n")
    assert again(project, bias="float") == ((), [])
    assert "    float k;\n    float bias;\n    float half; // of k\n};" in (project / STRUCT).read_text()
    assert "    tiling.bias = biasAttr;\n    tiling.half =" in (project / HOST).read_text()


def test_new_lines_that_use_a_renamed_parameter_are_named(project):
    edit(project / KERNEL, "CopyIn(uint64_t offset,", "CopyIn(uint64_t first,")
    for name in TWO:
        edit(project / KERNEL, f"{name}Gm_[offset]", f"{name}Gm_[first]")
    found = again(project, TWO | {"c": "float32"})
    line = place(project, KERNEL, "cGm_[offset]")
    assert found == ((), [f"{line}: a new line uses `offset`, which you have removed or renamed"])
    assert again(project, TWO | {"c": "float32"}) == ((), [])


def test_a_field_is_followed_into_other_files_and_past_a_conflict(project):
    for path, old in ((STRUCT, " tileLength"), (HOST, ".tileLength"), (KERNEL, ".tileLength")):
        replace(project / path, old, old[0] + "chunk")
    edit(project / KERNEL, "kernel.Init(a, b, y,", "kernel.Init(b, a, y,")
    result = opgen.generate(
        opgen.parse_spec(spec_text(None, TWO, {"y": "float32", "z": "float32"}, attrs={"k": "float"}, schedule="flat")),
        project,
    )
    line = place(project, KERNEL, "InitBuffer(zQueue_")
    assert result.conflicts == (KERNEL,)
    assert f"{line}: a new line uses `tileLength`, which you have removed or renamed" in result.warnings
    assert sum(warning.startswith("op_") for warning in result.warnings) == 1


def test_a_name_that_both_declare_is_named(project):
    edit(project / STRUCT, "    uint64_t totalLength;\n", "    int bias;\n    uint64_t totalLength;\n")
    found = again(project, bias="float")
    first, second = place(project, STRUCT, "int bias").split(":")[1], place(project, STRUCT, "float bias")
    assert found == ((), [f"{second}: `bias` is now declared both by you and by opgen, here and in line {first}"])


def test_calls_that_no_longer_match_their_function_are_named(project):
    edit(
        project / KERNEL, "    kernel.Process();", "    kernel.Process();\n    kernel.Init(b, a, y, tilingData, pipe);"
    )
    edit(project / KERNEL, "OneBurst(uint32_t length)", "OneBurst(uint32_t length, int)")
    replace(project / KERNEL, ">(length)", ">(length, 0)")
    assert again(project, TWO | {"c": "float32"})[1] == [
        f"{place(project, KERNEL, 'cGm_[')}: a new line calls `OneBurst`, whose parameters you have changed",
        f"{place(project, KERNEL, 'Init(b, a')}: your line calls `Init`, which now has other parameters",
    ]
