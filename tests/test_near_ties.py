"""An index may go either way between values that differ by less than the error of a library function."""

import pytest
from support import assert_verified, edit, make_project

import opgen

pytestmark = pytest.mark.slow


def test_right_code_passes(tmp_path):
    formula = "y = argmax(sigmoid(x * 4), axis=-1)\nz = argmin(-tanh(x * 3), axis=-1) * 2 + 1"
    assert_verified(
        make_project(tmp_path, formula, outputs={"y": "int64", "z": "int32"}), soc="Ascend910B2", effort="quick"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [("4.0f", "400.0f"), ("RowMax(rowMax", "RowMin(rowMax")],
    ids=["ties that are none", "the wrong extreme"],
)
def test_wrong_code_fails(tmp_path, old, new):
    project = make_project(tmp_path, "y = argmax(sigmoid(x * 4), axis=-1)", outputs={"y": "int32"})
    edit(project / "op_kernel/sample.cpp", old, new)
    assert "wrong" in str(opgen.verify_project(project, soc="Ascend910B2", effort="quick"))


def test_a_running_total_of_a_softmax_may_pass_its_threshold_a_little_early(tmp_path):
    formula = "s = softmax(sort(x, descending=True), axis=-1)\ny = where(cumsum(s, axis=-1) - s > 1, 0, x)"
    project = make_project(tmp_path, formula)
    assert_verified(project, soc="Ascend910B2", shapes={"x": (1, 48390)})
