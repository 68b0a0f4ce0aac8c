"""msopgen's and the tutorials' prototypes, REG_OP headers, `import` and `gen`."""

import json
import random
import re
from pathlib import Path

import pytest
from support import SAMPLES, assert_verified, snapshot, spec_text

import opgen
from opgen.layouts.registry import render_project
from opgen.schedules.registry import choose_schedule
from opgen.spec.prototypes import Options
from opgen.spec.prototypes.sources import parse_operators

PROTOTYPES = sorted([*SAMPLES.glob("*.json"), *SAMPLES.glob("*.h")])
LEAKY = SAMPLES / "leaky_relu.json"
GEN = ("gen", "-i", LEAKY, "-c", "ai_core-Ascend910B1", "-lan", "cpp", "-out", "p")


def tensor(name, dtypes="fp16", **keys):
    return {"name": name, "param_type": "required", "format": "ND", "type": dtypes} | keys


def prototype(inputs=None, outputs=None, **keys):
    outputs = [tensor("y")] if outputs is None else outputs
    return {"op": "Sample", "input_desc": inputs or [tensor("x")], "output_desc": outputs} | keys


def read(data, file="p.json", **options):
    return parse_operators(data if isinstance(data, str) else json.dumps(data, indent=1), file, Options(**options))


def header(*clauses):
    return "\n".join(["REG_OP(Sample)", *clauses, ".OP_END_FACTORY_REG(Sample)"])


def rows(loaded):
    return [" ".join(map(str, row.dtypes)) for row in loaded.operators[0].rows]


@pytest.mark.quick
def test_the_tutorials_file_becomes_a_verified_operator(tmp_path):
    opgen.generate(SAMPLES / "relu_dynamic.json", tmp_path, compute="y = relu(x)")
    assert assert_verified(tmp_path, soc="ascend910b", effort="quick").operators[0].values_checked
    with pytest.raises(opgen.RefusalError, match="must have 4 dims"):
        opgen.infer(tmp_path, {"x": [2, 3]})


@pytest.mark.parametrize("source", PROTOTYPES, ids=lambda path: path.name)
def test_an_imported_spec_gives_the_same_project_and_takes_a_formula(source, cli):
    assert cli("import", source, "-o", "a.yaml").exit_code == 0
    direct = cli("generate", source, "-o", "direct")
    assert ("assumed that y has the shape of the first input" in direct.stderr) == ("shape" not in source.read_text())
    cli("generate", "a.yaml", "-o", "imported")
    assert snapshot(Path("direct")) == snapshot(Path("imported")) != {}
    assert opgen.parse_spec(Path("a.yaml").read_text().replace("# compute", "compute")).formula
    assert "already exists" in cli("import", source, "-o", "a.yaml").stderr


@pytest.mark.parametrize(
    ("given", "default", "expected"),
    [
        ("int", "0.0", ("int", 0)),
        ("int32", "-3", ("int", -3)),
        ("int64_t", 2**63 - 1, ("int", 2**63 - 1)),
        ("int", None, ("int", 0)),
        ("type", "DT_BF16", ("int", 27)),
        (["float"], "0.5f", ("float", 0.5)),
        ("double", [2], ("float", 2.0)),
        ("Bool", "False", ("bool", False)),
        ("string", "None", ("str", "None")),
        ("string", "", ("str", "")),
        ("string", 'a: "b"\\\n#\u2028\x85 shape: f(1, 2)', ("str", 'a: "b"\\\n#\u2028\x85 shape: f(1, 2)')),
        ("list_int", {}, ("list_int", ())),
        ("listInt", "{}", ("list_int", ())),
        ("list(int)", "{0, -1,}", ("list_int", (0, -1))),
        ("list_int", 3, ("list_int", (3,))),
        ("list_float", "(1.5f, 2)", ("list_float", (1.5, 2.0))),
        ("list_list_int", "{{1, 2}, {}}", ("list_list_int", ((1, 2), ()))),
    ],
)
def test_attribute_types_and_defaults(given, default, expected):
    attr = {"name": "k", "param_type": "optional", "type": given, "default_value": default}
    (found,) = read(prototype(attr=[attr])).operators[0].attrs
    assert (found.type, found.default) == expected


def test_dtype_lists_pair_and_collections_expand():
    paired = prototype([tensor("x", ["fp16", "fp32"]), tensor("t", "IndexNumberType")], [tensor("y", "bool")])
    assert rows(read(paired)) == ["float16 int32 bool", "float32 int64 bool"]
    free = prototype([tensor("x", "realnumbertype"), tensor("i", "IndexNumberType")], [tensor("y", "realnumbertype")])
    assert len(rows(read(free))) == 11 * 2
    assert all(row.split()[0] == row.split()[2] for row in rows(read(free)))


def test_every_kind_of_tensor():
    inputs = [tensor("x", param_type="dynamic"), tensor("var"), tensor("bias", param_type="Optional")]
    (op,) = read(prototype(inputs, [tensor("var"), tensor("parts", param_type="dynamic")])).operators
    assert [t.kind for t in op.tensors] == ["DYNAMIC", "REQUIRED", "OPTIONAL", "REQUIRED", "DYNAMIC"]
    assert op.outputs[0].in_place == "var"
    assert read(prototype(outputs=[])).operators[0].outputs == ()


def test_nothing_is_left_out_in_silence():
    attr = {"name": "k", "param_type": "required", "type": "int", "default_value": 7, "range": [1, 9]}
    data = prototype([tensor("x", doc="?")], [tensor("y", shape=["M"])], attr=[attr], attr_desc=[], language="py")
    loaded = read(data | {"op": "my_op"})
    assert loaded.operators[0].name == "MyOp"
    for word in ("'doc'", "'range'", "'attr_desc'", "default '7'", "'py'", "my_op", "shape [M]"):
        assert any(word in line and re.match(r"p\.json:\d+: ", line) for line in loaded.warnings), word


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"fp16", "float"]}],\n    "out', '"fp16", "flaot"]}],\n    "out', "4:101: error: unknown dtype 'flaot'"),
        ('"ND", "ND"', '"ND", "NDD"', "4:77: error: unknown format 'NDD'"),
        ('"ND", "ND"', '"ND", "ND", "ND"', "4:71: error: 'x' lists 3 formats, and 'x' 2 dtypes"),
        ('"name": "x"', '"nmae": "x"', "4:21: error: unknown key 'nmae'. Did you mean 'name'?"),
        ('"output_desc"', '"ouput_desc"', "5:5: error: unknown key 'ouput_desc'"),
        ('"slope"', '"lambda"', "6:23: error: 'lambda' cannot name an attribute"),
        ('"0.01"', '"small"', "6:92: error: the default of attribute 'slope'"),
        ('"type": "float"', '"type": "list_string"', "which an OpDef cannot declare"),
        ('"optional"', '"optionl"', "Did you mean 'optional'?"),
        ('"op":', '"op"\uff1a', "3:9: error: this is not valid JSON: expected `:`, not `\uff1a`. Replace"),
        ('"slope"', "\u201cslope\u201d", "(left double quotation mark)"),
        ('"op":', '"op": "A",\n"op":', "4:1: error: 'op' is given twice, here and on line 3"),
        ('Custom"', "Custom", "3:11: error: this is not valid JSON: this text has no closing quote"),
        ("  }\n]", "  }", "not the end of the file"),
    ],
)
def test_an_error_points_at_what_the_user_wrote(old, new, message, cli):
    Path("p.json").write_text(LEAKY.read_text().replace(old, new, 1), encoding="utf-8")
    result = cli("generate", "p.json", "-o", "p")
    assert (result.exit_code, result.stderr.count("error"), Path("p").exists()) == (2, 1, False)
    assert result.stderr.startswith("p.json:") and message in result.stderr


def test_errors_of_later_stages_point_at_the_prototype_or_the_formula():
    with pytest.raises(opgen.InputError, match=r"^--compute:2:11: error: unknown name 'z'"):
        read(prototype(), compute="t = x\n  y = t + z")
    (op,) = read(prototype([tensor("x", "uint16")]), compute="y = x").operators
    with pytest.raises(opgen.InputError, match=r"^p.json:5:12: error: a formula cannot compute with uint16"):
        choose_schedule(op)


def test_a_header():
    loaded = read(
        "#define REG_OP(x) \\\n y\n// REG_OP(Gone)\n"
        + header(
            '.DYNAMIC_INPUT(x, "T") /* many */',
            ".OPTIONAL_INPUT(i, TensorType::IndexNumberType())",
            '.OUTPUT(y, "T")',
            ".DATATYPE(T, TensorType({ge::DT_FLOAT, DT_BF16}))",
            r'.ATTR(mode, String, "a\n" "é")',
            ".ATTR(pads, ListInt, {0, -1, 010})",
            ".ATTR(eps, Float, 2.5e-1f)",
            ".REQUIRED_ATTR(to, Type)",
        ),
        "p.h",
    )
    (op,) = loaded.operators
    assert rows(loaded) == [f"{t} {i} {t}" for t in ("float32", "bfloat16") for i in ("int32", "int64")]
    assert [attr.default for attr in op.attrs] == ["a\né", (0, -1, 8), 0.25, None]
    assert [tensor.kind for tensor in op.inputs] == ["DYNAMIC", "OPTIONAL"]
    for clause, message in (
        (".GRAPH(body)", "p.h:2:2: error: Sample takes a subgraph"),
        (".INPUTS(x, TensorType({DT_FLOAT}))", "Did you mean 'INPUT'?"),
        (".INPUT(x, TensorType({DT_FLOAT})", "p.h:3:1: error: this REG_OP does not parse"),
        (".ATTR(pads, ListInt, {1 2})", "not '1 2'"),
        ('.INPUT(x, "T")', "no .DATATYPE(T"),
    ):
        with pytest.raises(opgen.InputError, match=re.escape(message)):
            read(header(clause), "p.h")


def test_several_operators(cli):
    Path("p.json").write_text(json.dumps([prototype(op="One"), prototype(op="Two")]))
    assert cli("import", "p.json", "-o", "specs").stdout.split() == ["specs/one.yaml", "specs/two.yaml"]
    for arguments in (("import", "p.json", "-o", "a.yaml"), ("generate", "p.json", "-o", "p", "--compute", "y = x")):
        assert "--op" in cli(*arguments).stderr
    assert opgen.generate("p.json", "all").operators == ("One", "Two")
    assert opgen.load_spec("p.json", op="Two", compute="y = x").formula
    flags = ("gen", "-i", "p.json", "-c", "ai_core-Ascend910B", "-out", "p")
    assert "Atlas A2" in cli(*flags, "-op", "One").stderr
    assert "Two: added" in cli(*flags, "-op", "Two", "-m", "1").stdout
    assert sorted(path.name for path in Path("p/framework/tf_plugin").glob("*.cc")) == [
        "tensorflow_one_plugin.cc",
        "tensorflow_two_plugin.cc",
    ]


def test_gen_takes_msopgens_spellings(cli):
    assert (
        cli(*GEN, "--framework", "ONNX", "--compute_unit", "aicore-Ascend310P3vir02,ai_core-ascend910b4").exit_code == 0
    )
    op = opgen.load_spec("p/.opgen/specs/leaky_relu_custom.yaml")
    assert ([family.name for family in op.families], op.callers) == (["ascend310p", "ascend910b"], ("onnx",))


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("-lan", "py", "TBE"),
        ("-c", "aicpu", "AI Core"),
        ("-c", "ai_core-Ascend910A", "does not generate for"),
        ("-f", "ms", "MindSpore"),
        ("-m", "1", "is not one"),
        ("-op", "LeakyRelu", "Did you mean 'LeakyReluCustom'?"),
        ("-i", SAMPLES / "relu.yaml", "this is a spec"),
    ],
)
def test_gen_refuses_by_name(flag, value, message, cli):
    result = cli(*GEN, flag, value)
    assert (result.exit_code, message in result.stderr, Path("p").exists()) == (2, True, False)


@pytest.mark.parametrize("name", ["Gelu", "SparseFlashAttention", "ForeachAddcdivScalar", "RoiAlignRotated"])
def test_a_built_ins_name_draws_a_warning_once(tmp_path, name):
    op = opgen.parse_spec(spec_text(None, op=name))
    assert ["built-in" in warning for warning in opgen.generate(op, tmp_path).warnings] == [True]
    assert opgen.generate(op, tmp_path).warnings == ()


def test_a_spec_may_be_written_as_json():
    loaded = read('// a spec\n{"op": "A", "inputs": {"x": "fp16",}, /* 1 */ "outputs": {"y": "fp16"}}')
    assert (loaded.converted, rows(loaded)) == (False, ["float16 float16"])


def saved_ways(path):
    text = path.read_text(encoding="utf-8")
    mark = "#" if path.suffix == ".yaml" else "//"
    text = f"{mark} 算子说明\n{text}"
    yield from (text.encode(name) for name in ("utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be"))
    yield from (text.replace("\n", ending).encode() for ending in ("\r\n", "\r", " \n"))
    yield re.sub(r"(?m)^(  )+", lambda found: "\t" * (len(found[0]) // 2), text).encode()
    yield re.sub(r"\b(float16|fp16|required|dtype|inputs|input_desc)\b", lambda found: found[0].upper(), text).encode()
    if path.suffix == ".json":
        yield re.sub(r'(["\]}])(\s*)(?=[\]}])', r"\1, /* last */\2", text).encode()
        yield text.replace('"', "'").encode()


@pytest.mark.parametrize("sample", [*sorted(SAMPLES.glob("*.yaml")), *PROTOTYPES], ids=lambda path: path.name)
def test_a_sample_means_the_same_however_it_is_saved(sample, tmp_path):
    def meaning(op):
        return op.name, op.rows, op.attrs, op.tensor_names, op.rules, op.formula and len(op.formula.nodes)

    expected = meaning(opgen.load_spec(sample))
    file, link = tmp_path / "我的 算子", tmp_path / f"a link{sample.suffix.upper()}"
    link.symlink_to(file)
    for data in saved_ways(sample):
        file.write_bytes(data)
        assert meaning(opgen.load_spec(link)) == meaning(opgen.load_spec(file)) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("[" * 40, "32 levels"),
        ("[" + "0," * 100_001 + "]", "100,000 values"),
        ([prototype(op=f"A{n}") for n in range(257)], "at most 256 operators"),
        (prototype([tensor(f"x{n}") for n in range(64)]), "at most 64 tensors"),
        (prototype([tensor("x", ["fp16"] * 1025)]), "at most 1,024 dtype combinations"),
    ],
    ids=lambda value: value if isinstance(value, str) and value[0] != "[" else "",
)
def test_limits(data, message):
    with pytest.raises(opgen.InputError, match=message):
        read(data)


PIECES = [
    *"[]{}(),:.;'\"\\\n#*-=<~&0",
    "null",
    "[]",
    "{}",
    '""',
    "1e999",
    "/*",
    "//",
    "\0",
    "\x85",
    "\uff0c",
    "\\ud800",
]
PIECES += ["x", "y", "T", "all", "-2", "sum(", "cast(", " if ", "**", "é", "\f", "\r", "9" * 5000, "lambda", "ge::"]


def damaged(rng, text):
    words = re.findall(r'"[^"\n]*"|\w+|\s+|.', text)
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(words)), rng.choice(PIECES)
        words[at] = rng.choice([piece, json.dumps(piece), words[at] + piece, rng.choice(words), ""])
    return "".join(words)


def survives(text, file, compute=None):
    """Whether it is taken. If not, each error must say where."""
    try:
        operators = read(text, file, compute=compute, callers=("tensorflow", "onnx", "aclnn", "pytorch")).operators
        plans = [choose_schedule(op) for op in operators]
    except opgen.InputError as error:
        for place, *_ in error.diagnostics:
            assert place.file == "--compute" or (place.file == file and 1 <= place.line <= text.count("\n") + 1), text
        return False
    return bool(render_project(plans).files)


@pytest.mark.parametrize("sample", PROTOTYPES, ids=lambda path: path.name)
def test_damaged_prototypes_never_escape_as_tracebacks(sample, count=600):
    rng = random.Random(sample.name)
    assert {survives(damaged(rng, sample.read_text()), sample.name) for _ in range(count)} == {True, False}


def test_a_carriage_return_in_a_formula_is_a_space():
    with pytest.raises(opgen.InputError, match="unknown name 'z'"):
        opgen.parse_spec(spec_text("y = maximum(x,\rz)"))


def test_damaged_formulas_never_escape_as_tracebacks(count=600):
    rng = random.Random(0)
    formulas = [
        "y = where((x > 0) & ~isnan(x), x, slope * x) if slope < 1 else clip(x, -inf, 2 ** -1)",
        "t = cast(x, T) - max(x, axis=[-1], keepdims=True)\ny = exp(t) / sum(exp(t), -1, keepdims=True)  # softmax",
    ]
    outcomes = {survives(LEAKY.read_text(), "p.json", damaged(rng, rng.choice(formulas))) for _ in range(count)}
    assert outcomes == {True, False}
