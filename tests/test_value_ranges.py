"""An input's `values`: how a spec writes them, what they come to in a call, and the examples' data."""

import math
import runpy
import sys

import pytest

import opgen
from opgen.base.errors import RefusalError
from opgen.hardware import DTYPES
from opgen.ir.inference.value_ranges import value_ranges
from opgen.ir.shapes.ends import within_dtype
from opgen.spec.models import json_schema

SPEC = """\
op: Lookup
inputs:
  table: {dtype: float16, shape: [V, D], values: [0.1, 0.9]}
  ids: {dtype: [int32, int8], shape: [N], values: RANGE}
  extra: {dtype: float16, shape: [E], optional: true}
outputs:
  y: {dtype: float16, shape: [N, D]}
attrs:
  classes: {type: int, default: 7}
  scale: {type: float, default: 1}
callers: aclnn
"""


def lookup(values):
    return opgen.parse_spec(SPEC.replace("RANGE", values), "lookup.yaml")


@pytest.mark.parametrize(
    ("text", "wide", "narrow"),
    [
        ("[0, V - 1]", (0, 299), (0, 127)),
        ("[-V, min(V, 5)]", (-300, 5), (-128, 5)),
        ("[-1.5, classes - 1]", (-1, 6), (-1, 6)),
        ("[1, inf]", (1, 2**31 - 1), (1, 127)),
        ('[rank(table), "table.shape[-1] * 2"]', (2, 16), (2, 16)),
    ],
)
def test_the_ends_in_a_call(text, wide, narrow):
    op = lookup(text)
    found = [value_ranges(op, op.dtypes(row), {"table": (300, 8), "ids": (4,)}, {})["ids"] for row in op.rows]
    assert found == [wide, narrow]


def test_an_empty_range_matters_only_with_elements():
    op = lookup("[0, V - 1]")
    assert value_ranges(op, op.dtypes(op.rows[0]), {"table": (0, 8), "ids": (0,)}, {}) == {}
    with pytest.raises(RefusalError, match=r"no value of ids lies in \[0, V - 1\]"):
        value_ranges(op, op.dtypes(op.rows[0]), {"table": (0, 8), "ids": (1,)}, {})


@pytest.mark.parametrize(
    ("dtype", "given", "ends"),
    [
        ("float16", (0.1, 0.3), (0.10003662109375, 0.2998046875)),
        ("float16", (1e-9, 1e9), (2.0**-24, 65504)),
        ("bfloat16", (-math.inf, 257), (-math.inf, 256)),
        ("uint64", (-5, math.inf), (0, 2**64 - 1)),
        ("bool", (1, 9), (1, 1)),
    ],
)
def test_ends_move_inwards_to_values_of_the_dtype(dtype, given, ends):
    assert within_dtype(*given, DTYPES[dtype]) == ends


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("5", "a list of the least and the largest"),
        ("[0, 1, 2]", "a list of the least and the largest"),
        ("[[0], 1]", "a list of the least and the largest"),
        ("[3, 1]", "the least must come first"),
        ("[0.2, 0.8]", "may be int32, which has no value in [0.2, 0.8]"),
        ("[200, V]", "may be int8, which has no value"),
        ("[0, W - 1]", "no input has a dim named 'W'"),
        ("[0, nan]", "no input has a dim named 'nan'"),
        ("[0, V -]", "is not a number or a size"),
        ("[0, scale]", "needs an attribute of type int"),
        ("[0, E]", "only an optional input has the dim 'E'"),
        ("[0, size(extra)]", "'extra' is optional"),
    ],
)
def test_a_bad_range(text, words):
    with pytest.raises(opgen.InputError) as caught:
        lookup(text)
    (diagnostic,) = caught.value.diagnostics
    assert (diagnostic.position.file, diagnostic.position.line) == ("lookup.yaml", 4)
    assert words in diagnostic.message


def test_an_output_has_no_range():
    with pytest.raises(opgen.InputError, match=r":3:\d+: error: 'y' is an output"):
        opgen.parse_spec("op: A\ninputs: {x: half}\noutputs: {y: {dtype: half, values: [0, 1]}}")


def test_the_schema_has_the_key():
    assert json_schema()["$defs"]["TensorModel"]["properties"]["values"]["maxItems"] == 2


def test_the_example_draws_from_the_range_with_its_ends(tmp_path, monkeypatch):
    opgen.generate(lookup("[0, V - 1]"), tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "examples")
    monkeypatch.delitem(sys.modules, "harness", raising=False)
    script = runpy.run_path(str(tmp_path / "examples/lookup_cases.py"))
    assert len(script["CASES"]) == 4
    for case in script["CASES"]:
        data = script["harness"].make_inputs(case, script["DATA_RANGE"])
        assert (data["ids"].min(), data["ids"].max()) == (0, len(data["table"]) - 1)
        assert (data["table"].min(), data["table"].max()) == within_dtype(0.1, 0.9, DTYPES["float16"])
