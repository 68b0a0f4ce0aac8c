"""Legacy REG_OP prototypes."""

import pytest
from support import assert_formatted, edit

import opgen

SPEC = """
op: Sample
inputs:
  op: {dtype: [float16, int8], shape: [N, C]}
  bias: {dtype: float16, optional: true, shape: [C]}
  xs: {dtype: float16, list: true}
  axes: int64
outputs:
  i: {dtype: [float32, int32], shape: "reduce(op, axes, keep)"}
  parts: {dtype: float16, list: true, shape: "concat(xs, axis=k)"}
attrs:
  keep: {type: bool, default: false}
  k: int
  name: {type: str, default: "a, b"}
"""
CASE = {"shapes": {"op": [-1, 3], "xs": [[2, 3], [2, 4]]}, "values": {"axes": [1]}, "attrs": {"k": 1}}


def legacy_stage(folder):
    (report,) = opgen.verify_project(folder, soc="ascend910b", **CASE).operators
    return next(stage for stage in report.stages if stage.name == "legacy")


def test_the_common_form_verifies_and_stays_out_of_the_host_library(tmp_path):
    opgen.generate(opgen.parse_spec(f"{SPEC}legacy: common"), tmp_path)
    assert not legacy_stage(tmp_path).failed
    assert "COMMON_INFER_FUNC_REG" in (tmp_path / "op_proto/sample.cpp").read_text(encoding="utf-8")
    assert not any("REG_OP(" in path.read_text(encoding="utf-8") for path in (tmp_path / "op_host").rglob("*.*"))
    assert_formatted(tmp_path)


@pytest.mark.parametrize(
    ("file", "changes", "found"),
    [
        (
            "sample.h",
            {"OPTIONAL_INPUT": "INPUT", "Bool, false": "Bool, true", "DT_FLOAT16, DT_INT8": "DT_FLOAT16"},
            ["the spec's op, bias (optional)", "lacks int8 for op", "keep: bool = true"],
        ),
        ("sample.cpp", {"keep, iTensor)": "!keep, iTensor)"}, ["gives i float32 [-1, 1]"]),
        ("sample.cpp", {" && InferRanges(op) == GRAPH_SUCCESS": ""}, ["within [0..], and the reference"]),
        ("sample.cpp", {"row.iTensor))": "row.opTensor))"}, ["gives i float16"]),
    ],
)
def test_verify_finds_a_planted_fault(tmp_path, file, changes, found):
    opgen.generate(opgen.parse_spec(f"{SPEC}legacy: true"), tmp_path)
    for old, new in changes.items():
        edit(tmp_path / "op_proto" / file, old, new)
    messages = " ".join(failure.message for failure in legacy_stage(tmp_path).failures)
    assert [words for words in found if words not in messages] == [], messages
