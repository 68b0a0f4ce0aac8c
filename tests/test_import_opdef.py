"""`import` of an OpDef's C++: the spec that it writes generates a project which declares the same."""

import pytest
from support import SAMPLES

import opgen
from opgen.model import Project

DEFINITION = """\
#include "register/op_def_registry.h"
namespace ops {
static const std::vector<ge::DataType> VALUES = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16};
static const std::vector<ge::Format> LAYOUTS(3, ge::FORMAT_ND);
class PackRows : public OpDef {
public:
    explicit PackRows(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType(VALUES).Format(LAYOUTS);
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT}).Format(LAYOUTS);
        Input("parts").ParamType(DYNAMIC).DataType(VALUES).Format(LAYOUTS);
        Input("axes").DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND}).ValueDepend(OPTIONAL);
        Output("y").Follow("x");
        Output("count").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32}).FormatList({ge::FORMAT_NCHW}).InitValue(0);
        Attr("k").Int();
        Attr("lambda").AttrType(OPTIONAL).Float(SCALE);
        Attr("mode").AttrType(OPTIONAL).String("a: b");
        Attr("pads").AttrType(OPTIONAL).ListInt({1, -2});
        AICore().AddConfig("ascend910b").AddConfig("kirin9030");
        OpAICoreConfig small;
        for (const char* tensor : {"x", "parts"}) {
            small.Input(tensor).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        }
        small.Input("bias").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        small.PrecisionReduceFlag(false).ExtendCfgInfo("prebuildPattern.value", "Opaque");
        AICore().AddConfig("ascend310p", small);
    }
};
OP_ADD(PackRows);
}
"""


def declared(folder):
    op = Project(folder).operator()
    return op.name, op.inputs, op.outputs, op.attrs, {name: set(config.rows) for name, config in op.configs.items()}


def test_a_definition_becomes_a_spec_that_generates(cli, tmp_path):
    (tmp_path / "pack_rows_def.cpp").write_bytes("// 算子定义\n".encode("gbk") + DEFINITION.encode())
    result = cli("import", "pack_rows_def.cpp", "-DSCALE=0.25f")
    assert result.exit_code == 0, result.output
    text = (tmp_path / "pack_rows.yaml").read_text()
    for words in ("configuration for kirin9030", "attribute 'lambda', which is lambda_value", "initial value of count"):
        assert any(line.startswith("# Not carried over") and words in line for line in text.splitlines()), text
    opgen.generate("pack_rows.yaml", "p")
    op = Project(tmp_path / "p").operator()
    kinds = [(p.name, p.optional, p.is_list, p.value_depend) for p in op.inputs + op.outputs]
    assert kinds == [
        ("x", False, False, ""),
        ("bias", True, False, ""),
        ("parts", False, True, ""),
        ("axes", False, False, "optional"),
        ("y", False, False, ""),
        ("count", True, False, ""),
    ]
    assert [(a.name, a.default) for a in op.attrs] == [
        ("k", None),
        ("lambda_value", 0.25),
        ("mode", "a: b"),
        ("pads", (1, -2)),
    ]
    rows = {name: [" ".join(map(str, row.dtypes)) for row in config.rows] for name, config in op.configs.items()}
    assert rows == {
        "ascend910b": [f"{t} float32 {t} int64 {t} int32" for t in ("float16", "float32", "bfloat16")],
        "ascend310p": ["float16 float32 float16 int64 float16 int32"],
    }
    small = op.configs["ascend310p"]
    assert (small.flags["PrecisionReduceFlag"], small.extras["prebuildPattern.value"]) == (False, "Opaque")
    assert small.rows[0].formats == (2, 2, 2, 2, 2, 0)


def test_free_combinations_become_type_variables(tmp_path):
    spec = opgen.parse_spec(
        """
        op: Pick
        types: {T: [float16, float32, int32], I: [int32, int64]}
        inputs: {x: T, ids: I, a: [float16, float16, int8], b: [float32, int32, int32]}
        outputs: {y: T}
        """
    )
    opgen.generate([spec], tmp_path / "p")
    (path,) = opgen.import_prototype(tmp_path / "p/op_host/pick.cpp", tmp_path).paths
    assert set(opgen.load_spec(path).rows) == set(spec.rows)
    assert "  x: T\n  ids: T2\n  a: [float16, float16, int8]\n  b: [float32, int32, int32]\n" in path.read_text()


def test_a_project_below_a_folder_with_a_formula(cli, tmp_path):
    opgen.generate(SAMPLES / "relu.yaml", "outer/inner")
    assert cli("import", "outer", "-o", "again.yaml", "--compute", "y = relu(x)").exit_code == 0
    opgen.generate("again.yaml", "again")
    assert declared(tmp_path / "again") == declared(tmp_path / "outer")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["import", "a_def.cpp"], 1, "a_def.cpp:16: fault [compile]"),
        (["import", SAMPLES / "cann_bench"], 2, "not an operator project"),
        (["generate", "a_def.cpp", "-o", "p"], 2, "`opgen import` turns it into a spec"),
        (["import", SAMPLES / "leaky_relu.json", "-DA"], 2, "-I and -D are for an OpDef's C++"),
    ],
)
def test_what_cannot_be_imported(cli, tmp_path, arguments, status, words):
    (tmp_path / "a_def.cpp").write_text(DEFINITION)
    result = cli(*arguments)
    assert (result.exit_code, words in result.stderr) == (status, True), result.stderr
