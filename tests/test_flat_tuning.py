"""What the flat schedule does for speed, seen on the model's clock."""

import re

import pytest
from support import assert_verified, edit, make_project

import opgen

KERNEL = "op_kernel/sample.cpp"
GELU = "y = 0.5 * x * (1 + tanh(0.8 * (x + 0.044715 * x ** 3)))"


def timed(project, length):
    return opgen.Timer(project).time({"x": (length,)})


@pytest.mark.parametrize(("compute", "cores"), [("y = relu(x)", 4), ("y = x * sigmoid(x)", 8), (GELU, 16)])
def test_a_longer_formula_takes_more_cores(tmp_path, compute, cores):
    assert timed(make_project(tmp_path, compute), 32768).block_dim == cores


def test_the_gap_spares_bank_conflicts(tmp_path):
    project = make_project(tmp_path, GELU, {"x": "float16"}, {"y": "float16"})
    assert_verified(project, soc="Ascend910B2", effort="quick")
    staggered = timed(project, 2**22).estimate
    edit(project / KERNEL, " + 256)", ")")
    assert staggered.bank_conflict_us < timed(project, 2**22).estimate.bank_conflict_us / 2


def test_an_input_bypasses_l2_only_where_the_tensors_outgrow_it(tmp_path):
    project, lengths = make_project(tmp_path, "y = relu(x)", {"x": "float32"}, {"y": "float32"}), (3 * 2**23, 2**25)
    timer = opgen.Timer(project)
    fits, outgrows = (timer.time({"x": (length,)}, warm_l2=True).estimate.time_us for length in lengths)
    edit(project / KERNEL, "CACHE_MODE_DISABLE", "CACHE_MODE_NORMAL")
    timer = opgen.Timer(project)
    plain = [timer.time({"x": (length,)}, warm_l2=True).estimate.time_us for length in lengths]
    assert fits == plain[0]
    assert outgrows < plain[1]


def test_what_is_updated_in_place_and_chips_without_the_hint_stay_in_l2(tmp_path):
    def kernel(name, output, soc):
        inputs = {"x": "float32", "u": {"dtype": "float32", "shape": "same(x)"}}
        return (
            make_project(tmp_path / name, f"{output} = x + u", inputs, {output: "float32"}, soc=soc) / KERNEL
        ).read_text()

    in_place = kernel("a", "x", ["ascend910b", "ascend310b"])
    assert re.findall(r"(\w+)Gm_.SetL2CacheHint", in_place) == ["u"]
    assert "#if __CCE_AICORE__ == 220\n        // Where" in in_place
    assert "SetL2CacheHint" not in kernel("b", "y", ["ascend310p"])
