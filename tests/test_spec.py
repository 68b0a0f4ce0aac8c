"""Reading specs: what is accepted, and what is said about the rest."""

import codecs
import random

import jsonschema
import pytest
import yaml
from support import SAMPLES, spec_text

import opgen
from opgen.hardware import snake_case
from opgen.layouts.registry import render_project
from opgen.schedules.registry import choose_schedule

GOOD = """\
op: ScaledAdd
description: 按比例相加
types:
  T: [float16, float32]
inputs:
  a: T
  b: {dtype: T, shape: same(a)}
outputs:
  y: T
attrs:
  scale: {type: float, default: 1e-5}
compute: |
  y = a + b * scale
"""


def rendered(op):
    return render_project([choose_schedule(op)]).files


def errors(text):
    with pytest.raises(opgen.InputError) as caught:
        choose_schedule(opgen.parse_spec(text, "s.yaml"))
    return str(caught.value).splitlines()


def test_all_errors_come_in_one_run():
    text = GOOD.replace("description", "descripton").replace("float32]", "flaot32]").replace("shape:", "shpe:")
    assert errors(text.replace("b * scale", "tanhh(b) * scael") + "soc: ascend91b\n") == [
        "s.yaml:2:1: error: unknown key 'descripton'. Did you mean 'description'?",
        "s.yaml:4:16: error: unknown dtype 'flaot32'. Did you mean 'float32'?",
        "s.yaml:7:17: error: unknown key 'shpe'. Did you mean 'shape'?",
        "s.yaml:13:11: error: unknown function 'tanhh'. Did you mean 'tanh'?",
        "s.yaml:13:22: error: unknown name 'scael'. Did you mean 'scale'?",
        "s.yaml:14:6: error: unknown chip 'ascend91b'. Did you mean 'ascend910b'?",
    ]


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("inputs:", "input:", "5:1", "Did you mean 'inputs'?"),
        ("op: ScaledAdd\n", "", "1:1", "has no op"),
        ("ScaledAdd", "scaled_add", "1:5", "Did you mean 'ScaledAdd'?"),
        ("ScaledAdd", "Input", "1:5", "Try 'InputCustom'"),
        ("  y: T\n", "  y: T\n  y: T\n", "10:3", "given twice, here and on line 9"),
        ("  y: T\n", "  y:\n", "9:3", "'y' has no dtype"),
        ("  a: T\n", "  a: T\n  A: T\n", "7:3", "capitals"),
        ("  a: T\n", "  a: T\n  b_: T\n", "7:3", "cannot name an input"),
        ("attrs:\n", "attrs:\n  src: int\n", "11:3", "the toolkit's build"),
        ("  a: T\n", "  a: [fp16, fp32, bf16]\n  c: [fp16, fp32]\n", "7:6", "pair by position"),
        ("dtype: T,", "dtype: T, format: NHCW,", "7:25", "unknown format"),
        ("same(a)", "same(c)", "7:24", "'c' is not one"),
        ("type: float", "type: flaot", "11:17", "Did you mean 'float'?"),
        ("1e-5", "fast", "11:33", "expected a number"),
        ("1e-5", "1e50", "11:33", "fits float32"),
        ("1e-5}", "1, choices: [2, 3]}", "11:33", "not among its choices"),
        ("types:", "unknown_dims: kep\ntypes:", "3:15", "Did you mean 'keep'?"),
        ("types:", "soc: ascend910\ntypes:", "3:6", "does not generate for ascend910"),
        ("  a: T\n", "  a\uff1a T\n", "6:4", "fullwidth colon"),
        ("  a: T\n", "  a: [T\n", "7:4", "not valid YAML"),
        ("b * scale", "\uff08b)", "13:11", "fullwidth left parenthesis"),
        ("b * scale", "b *", "13:14", "does not parse"),
        ("b * scale", "b ^ 2", "13:7", "Write ** for a power"),
        ("b * scale", "np.expp(b)", "13:11", "Did you mean 'exp'"),
        ("b * scale", "__import__('os')", "13:11", "unknown function"),
        ("b * scale", "where(b, 0)", "13:11", "takes 3 arguments"),
        ("b * scale", "(b if a > 0 else 1)", "13:17", "where(c, a, b)"),
        ("b * scale", "(a > 0 and b > 0)", "13:12", "Write &"),
        ("b * scale", "(a > 0 & b)", "13:16", "in parentheses"),
        ("b * scale", "((a > 0) - (b > 0))", "13:12", "not defined on conditions"),
        ("b * scale", "1 / 0", "13:11", "undefined"),
        ("b * scale", "9 ** 9 ** 9", "13:11", "too large"),
        ("b * scale", "'b'", "13:7", "text can only"),
        ("b * scale", "cast(b, uint16)", "13:11", "cannot compute with uint16"),
        ("b * scale", "(cast(b, int32) + 3000000000)", "13:29", "does not fit int32"),
        ("y = a", "z = a", "13:3", "never assigns output 'y'"),
        ("y = a", "a = b\n  y = b", "13:3", "assigns to input 'a'"),
        ("a + b * scale", "scale", "9:6", "shape: same(a)"),
        ("|\n  y = a + b * scale", "y = a + c", "12:18", "unknown name 'c'"),
        ("|\n  y = a + b * scale", '"y = a + c"', "12:19", "unknown name 'c'"),
    ],
)
def test_one_mistake_is_one_message(old, new, place, words):
    assert old in GOOD
    (message,) = errors(GOOD.replace(old, new, 1))
    assert message.startswith(f"s.yaml:{place}: error: "), message
    assert words in message


def test_what_a_chip_cannot_do_is_refused_by_name():
    (message,) = errors(spec_text("y = cast(x, bfloat16)", soc="ascend310b"))
    assert "ascend310b has no Cast from float32 to bfloat16, which `cast(x, bfloat16)` needs" in message
    (message,) = errors(spec_text("y = x", {"x": "bfloat16"}, soc=["ascend910b", "ascend310b"]))
    assert "ascend310b has no bfloat16" in message
    (message,) = errors(spec_text("y = x", {"x": "float64"}))
    assert "cannot compute with float64, which 'x' has" in message
    terms = [f"t{n}" for n in range(70)]
    many = "\n".join([*(f"{name} = x + {n + 1}" for n, name in enumerate(terms)), f"y = {' * '.join(terms)}"])
    assert "UB buffers" in errors(spec_text(many))[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("- a", "mapping"),
        ("a: " + "[" * 500, "deeper"),
        ("a: " + "[" * 500_000, "s.yaml:1:"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "aliases"),
        (GOOD + "---\n" + GOOD, "second YAML document"),
        ("op: \x01", "control character"),
        (spec_text("y = " + "-" * 5000 + "x"), "deep"),
        (spec_text("y = x" + " + x" * 2000), "deep"),
        (spec_text("y = x\n" * 10_000), "characters"),
        (spec_text("y = x", {f"x{n}": "float32" for n in range(70)}), "at most 64"),
        (
            spec_text(
                None, {n: n.upper() * 2 for n in "abcdefghijk"}, types={n * 2: ["fp16", "fp32"] for n in "ABCDEFGHIJK"}
            ),
            "2,048",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_limits(text, words):
    assert words in errors(text)[0]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + GOOD.encode(),
        GOOD.encode("gbk"),
        GOOD.encode("utf-16"),
        GOOD.encode("utf-16-be"),
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.replace("\n  ", "\n\t").encode(),
        GOOD.replace("\n  b", "\n\tb").encode(),
        GOOD.replace("inputs", "Inputs").replace("dtype", "DTYPE").replace("float", "Float").encode(),
        GOOD.replace("float16, float32", "DT_FLOAT16, float").encode() + b"soc: ai_core-Ascend910B1",
        GOOD.replace("[float16, float32]", "&all [half, fp32]").encode(),
    ],
    ids=["bom", "gbk", "utf-16", "utf-16 without a bom", "crlf", "tabs", "one tab", "case", "vendor names", "anchor"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, data):
    (tmp_path / "s.yaml").write_bytes(data)
    assert rendered(opgen.load_spec(tmp_path / "s.yaml")) == rendered(opgen.parse_spec(GOOD))


def test_scalars_take_the_type_that_their_key_asks_for():
    attrs = """attrs:
      mode: {type: str, default: no}
      n: {type: int, default: 010}
      on: {type: bool, default: yes}
      sizes: {type: listListInt, default: [[1, 2], []]}
      axes: {type: list_int, default: []}
      needed: string
    """
    op = opgen.parse_spec(spec_text(None) + attrs)
    assert [attr.default for attr in op.attrs] == ["no", 10, True, ((1, 2), ()), (), None]


def test_rows_combine_variables_and_pair_lists():
    inputs = {"a": "T", "b": "U", "c": ["int32", "bool"]}
    op = opgen.parse_spec(spec_text(None, inputs, {"y": "T"}, types={"T": ["fp16", "fp32"], "U": ["int8", "uint8"]}))
    rows = [" ".join(dtype.name for dtype in row.dtypes) for row in op.rows]
    assert len(rows) == 8
    assert rows[:3] == ["float16 int8 int32 float16", "float16 uint8 int32 float16", "float32 int8 int32 float32"]


def test_snake_case_follows_the_toolkit():
    names = ["ReLU6", "Conv2D", "MatMulV2", "GRUCell", "TopKCustom"]
    assert list(map(snake_case, names)) == ["re_lu6", "conv2_d", "mat_mul_v2", "gru_cell", "top_k_custom"]


def test_json_schema():
    validator = jsonschema.Draft202012Validator(opgen.json_schema())
    validator.check_schema(opgen.json_schema())
    for text in [GOOD, *(path.read_text() for path in SAMPLES.glob("*.yaml"))]:
        validator.validate(yaml.safe_load(text))
    for old, new in (("shape:", "shpe:"), ("type: float", "type: real"), ("outputs:", "output:")):
        assert not validator.is_valid(yaml.safe_load(GOOD.replace(old, new)))


def test_damaged_specs_never_escape_as_tracebacks():
    rng = random.Random(0)
    texts = [GOOD, *(path.read_text() for path in sorted(SAMPLES.glob("*.yaml")))]
    pieces = [*":-[]{},'\"\n#&*|~()=<.0", "  ", "T", "x", "null", "bool", "inf", "1e99", "**", "\t", "\uff1a", "é"]
    outcomes = set()
    for _ in range(1500):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice([*pieces, ""]) + text[at + rng.choice([0, 1, 1, 5]) :]
        try:
            outcomes.add(bool(rendered(opgen.parse_spec(text))))
        except opgen.InputError as error:
            outcomes.add(not all(diagnostic.position.line for diagnostic in error.diagnostics) and text)
    assert outcomes == {True, False}
