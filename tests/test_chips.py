"""ascend310p, which lacks DataCopyPad; it and ascend310b, which saturate half; ascend950, which flushes subnormals."""

import numpy as np
import pytest
from support import assert_formatted, assert_verified, edit, make_project

import opgen

CHIPS = ["ascend310p", "ascend950"]
INPUTS = {"a": "T", "b": {"dtype": "T", "shape": "same(a)"}}


@pytest.mark.parametrize(
    ("dtype", "expressions"),
    [
        ("float32", "floor(a) ceil(a) round(a) sin(a) cos(a) a**b log(a) sigmoid(a) a/b 1/ceil(a) cast(a,float16)"),
        ("float16", "a+b exp(a) rsqrt(a) erf(a) tanh(b) where(isinf(a),b,a) log1p(a) expm1(a)"),
        ("int32", "where(a<b,a,b-1) a/b (a==b)*a sign(a) a**3 where(a!=0,1,a>=7)"),
    ],
    ids=["float32", "float16", "int32"],
)
def test_operations(tmp_path, dtype, expressions):
    lines = {f"y{index}": expression for index, expression in enumerate(expressions.split())}
    compute = "\n".join([*(f"{name} = {expression}" for name, expression in lines.items()), "less = a < b"])
    outputs = dict.fromkeys(lines, "T") | {"less": "bool"}
    make_project(tmp_path, compute, INPUTS, outputs, types={"T": [dtype]}, soc=CHIPS)
    assert_formatted(tmp_path)
    for soc in CHIPS:
        assert_verified(tmp_path, soc=soc, shapes=dict.fromkeys("ab", (33_001,)))


def test_every_length_of_a_tail_on_310p(tmp_path):
    project = make_project(tmp_path, "y = a * b", {"a": "float16", "b": "float16"}, {"y": "float16"}, soc=CHIPS[:1])
    assert "schedules: flat" in str(assert_verified(project))
    a = np.float16([[300, -300, 2, np.nan]] * 2)
    assert opgen.run(project, {"a": a, "b": np.float16(300)}).outputs["y"].tolist() == [[65504, -65504, 600, 0]] * 2
    with pytest.raises(opgen.RefusalError, match="ascend310p has no DataCopyPad"):
        opgen.run(project, {"a": a, "b": a[0]})

    edit(project / "op_kernel/sample.cpp", "CACHE_LINE_BYTES = 64", "CACHE_LINE_BYTES = 16")
    assert not opgen.verify_project(project, shapes=dict.fromkeys("ab", (57,))).passed


@pytest.mark.parametrize("soc", CHIPS)
def test_a_skeleton(tmp_path, soc):
    inputs, outputs = {"x": "int8", "w": "int64"}, {"y": {"dtype": "int8", "shape": "concat(x, x, axis=0)"}}
    project = make_project(tmp_path, None, inputs, outputs, soc=soc)
    assert_verified(project, shapes={"x": (20_001,), "w": (3,)})


def test_reductions_run_on_950_and_are_refused_by_name_on_310p(tmp_path):
    formula = "y = x - max(x, axis=-1, keepdims=True)"
    x = np.random.default_rng(0).standard_normal((3, 400_000), np.float32)
    result = opgen.run(make_project(tmp_path / "p", formula, soc="Ascend950PR_9589"), {"x": x}, strict=True)
    np.testing.assert_array_equal(result.outputs["y"], x - x.max(-1, keepdims=True))
    assert result.block_dim > 48
    with pytest.raises(opgen.InputError, match="ascend310p has no DataCopyPad, which a formula that reduces needs"):
        make_project(tmp_path / "q", formula, soc=CHIPS)


def test_bytes_broadcast_on_950(tmp_path):
    project = make_project(tmp_path, "y = where(c, x, 0)", {"c": "bool", "x": "uint8"}, {"y": "uint8"}, soc="ascend950")
    assert_verified(project, shapes={"c": (50, 1), "x": (3,)}, effort="quick")


@pytest.mark.parametrize(
    ("compute", "widened", "expected"),
    [
        ("y = relu(a * b)", False, [65504, 0, 0, 0]),
        ("y = maximum(a * b, b)", True, [65504, 300, 300, 0]),
        pytest.param("y = where(b > 0, a, b)", True, [65504, -300, 0, 0], marks=pytest.mark.slow),
    ],
)
def test_half_saturates_on_310b_and_stays_half_where_that_changes_nothing(tmp_path, compute, widened, expected):
    inputs = {"a": "float16", "b": {"dtype": "float16", "shape": "same(a)"}}
    project = make_project(tmp_path, compute, inputs, {"y": "float16"}, soc="ascend310b")
    given = {"a": np.float16([np.inf, -300, 0, np.nan]), "b": np.float16([300] * 4)}
    assert opgen.run(project, given).outputs["y"].tolist() == expected
    assert ("Cast(" in (project / "op_kernel/sample.cpp").read_text()) == widened
    assert_verified(project, shapes=dict.fromkeys("ab", (13_001,)))


@pytest.mark.slow
@pytest.mark.parametrize("condition", ["isinf(a)", "isnan(a) | (a != b) & (b >= 65504) | (a == 0)"])
def test_conditions_see_half_inputs_as_they_are_on_310b(tmp_path, condition):
    project = make_project(
        tmp_path, f"y = {condition}", {"a": "float16", "b": "float16"}, {"y": "bool"}, soc="ascend310b"
    )
    assert_verified(project, shapes=dict.fromkeys("ab", (13_001,)))


def test_on_310b_the_host_asks_for_all_that_the_kernel_skips(tmp_path):
    project = make_project(tmp_path, None, workspace="4 * size(x) + 64", soc=["ascend310b", "ascend310p"])
    use = "workspace_.SetValue(tiling_.workspaceBytes - 1, 1);"
    edit(project / "op_kernel/sample.cpp", "kernel.Process();", "kernel.Process(); kernel.Use();")
    edit(project / "op_kernel/sample.cpp", "private:", f"__aicore__ inline void Use() {{ {use} }}\nprivate:")
    assert_verified(project, shapes={"x": (64,)}, effort="quick")

    edit(project / "op_host/sample.cpp", "= SystemWorkspaceBytes(platform)", "= platform.GetLibApiWorkSpaceSize()")
    assert "the workspace has 2097472 bytes" in str(opgen.verify_project(project, shapes={"x": (64,)}, effort="quick"))
    opgen.run(project, {"x": np.zeros(64, np.float32)}, soc="ascend310p")
    with pytest.raises(opgen.OpgenError, match=r"gm-bounds.* the workspace .*starts after 16777216"):
        opgen.run(project, {"x": np.zeros(64, np.float32)}, soc="ascend310b")


@pytest.mark.slow
def test_a_reduction_on_310b_may_go_by_the_report_since_it_uses_no_workspace(tmp_path):
    project = make_project(tmp_path, "y = sum(x)", soc="ascend310b")
    assert_formatted(project)
    edit(project / "op_host/sample.cpp", "= SystemWorkspaceBytes(platform)", "= platform.GetLibApiWorkSpaceSize()")
    assert_verified(project, effort="quick")


def test_the_mask_is_reset_after_taking_a_word(tmp_path):
    project, x = make_project(tmp_path, "y = x", {"x": "int64"}, {"y": "int32"}), {"x": np.arange(70)}
    assert opgen.run(project, x).warnings == ()
    edit(project / "op_kernel/sample_math.h", "ResetMask();", "")
    assert [warning.kind for warning in opgen.run(project, x).warnings] == ["mode"]


def test_950_takes_subnormals_for_zero(tmp_path):
    project = make_project(tmp_path, "y = log(x)", soc=["ascend910b", "ascend950"])
    y = [opgen.run(project, {"x": np.float32([1e-40])}, soc=soc).outputs["y"][0] for soc in ("ascend910b", "ascend950")]
    assert y == [pytest.approx(-92.1, abs=0.1), -np.inf]
