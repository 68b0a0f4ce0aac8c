"""Names in a formula, and errors that say their cause."""

import re

import numpy as np
import pytest
from support import make_project, spec_text

import opgen


def test_a_keyword_of_python_may_name_a_tensor(tmp_path):
    formula = "in = class * n if mode == 'class' else class  # class"
    attrs = {"n": "float", "mode": "str"}
    project = make_project(tmp_path, formula, {"class": "float32"}, {"in": "float32"}, attrs=attrs)
    result = opgen.run(project, {"class": np.float32([3])}, attrs={"n": 2, "mode": "class"})
    assert result.outputs["in"].tolist() == [6]


@pytest.mark.parametrize("formula", ["x = x * lambda", "t = x * lambda\r\nx = t"])
def test_a_formula_in_place_reads_like_any_other(formula):
    op = opgen.parse_spec(spec_text(formula, dict.fromkeys(["x", "lambda"], "float32"), {"x": "float32"}))
    assert list(op.formula.outputs) == ["x_ref"]


@pytest.mark.parametrize(
    ("formula", "inputs", "message"),
    [
        ("w = x\npass = x\ni = x", ["x"], "'pass' is a keyword of Python"),
        ("w = else + 1\ni = w", ["else"], "'else' is a keyword of Python"),
        ("w, i = median(x, 0)", ["x"], "median()"),
        ("w, i = max(x, axis=0)", ["x"], "gives one value, and there are 2 names"),
        ("w, i = x, x, x", ["x"], "gives 3 values, so it needs as many names"),
        ("w[0] = x\ni = x", ["x"], "each line of a formula is `name = expression`"),
    ],
)
def test_one_error_names_the_cause(formula, inputs, message):
    with pytest.raises(opgen.InputError) as caught:
        opgen.parse_spec(spec_text(formula, dict.fromkeys(inputs, "float32"), dict.fromkeys("wi", "float32")))
    (diagnostic,) = caught.value.diagnostics
    assert message in diagnostic.message


def test_a_tensor_may_have_the_name_of_its_stages_schedule(tmp_path):
    opgen.generate(opgen.parse_spec(spec_text("y = np.sort(sort)[:, :2] + 1", {"sort": "float32"})), tmp_path)
    fields = re.findall(r"Tiling (\w+);", (tmp_path / "op_kernel/sample_tiling.h").read_text())
    assert "stage1Sort" in fields and len(set(fields)) == len(fields)
