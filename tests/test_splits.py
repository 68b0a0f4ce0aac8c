"""Formulas that split an input into equal pieces."""

import numpy as np
import pytest
from support import SAMPLES, assert_formatted, assert_verified, edit, make_project

import opgen

SWI_GLU = SAMPLES / "cann_bench/swi_glu.yaml"
NARROWED = {"soc": "Ascend910B2", "dtypes": {"input": "float32"}}


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


@pytest.mark.parametrize(("shape", "dim"), [((300, 1018), -1), ((200_001, 2), 1), ((4000, 6, 5), 1), ((2, 9), 0)])
def test_each_piece_is_read_once(tmp_path, shape, dim):
    x = normal(*shape)
    result = opgen.run(opgen.generate(SWI_GLU, tmp_path).directory, {"input": x}, attrs={"dim": dim}, strict=True)
    gate, up = np.split(x.astype(np.float64), 2, dim)
    np.testing.assert_allclose(result.outputs["output"], gate / (1 + np.exp(-gate)) * up, rtol=1e-5)
    assert result.counts.gm_read_bytes == x.nbytes
    assert result.counts.copies < 200


def test_verify_passes_and_finds_a_piece_in_the_wrong_place(tmp_path):
    project = opgen.generate(SWI_GLU, tmp_path).directory
    assert_formatted(project)
    assert "schedules: pieces" in str(assert_verified(project, **NARROWED, effort="quick"))
    edit(project / "op_kernel/lib/box_operand.h", "WORDS * PieceStride()", "WORDS * (PieceStride() - 1)")
    assert "should be" in str(opgen.verify_project(project, **NARROWED, effort="quick"))


def test_pieces_broadcast_and_are_reduced(tmp_path):
    formula = "scale, shift, _ = chunk(mod, 3, dim=-1)\ny = sum(split(x, 2)[1] * scale + shift, axis=1)"
    project = make_project(tmp_path, formula, {"x": "float32", "mod": "int8"})
    x, mod = normal(8, 900, 5), np.arange(-30, 30, dtype=np.int8).reshape(4, 1, 15)
    y = opgen.run(project, {"x": x, "mod": mod}, strict=True).outputs["y"]
    np.testing.assert_allclose(y, (x[4:] * mod[..., :5].astype(float) + mod[..., 5:10]).sum(1), rtol=1e-5, atol=1e-2)
    with pytest.raises(opgen.RefusalError, match=r"x \[7, 900, 5\] cannot be split into 2 equal pieces: dim 0 is 7"):
        opgen.run(project, {"x": x[1:], "mod": mod})


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y = split(x, 17)[0]", "equal pieces"),
        ("a, b = split(x, 3)\ny = a", "gives 3 pieces"),
        ("y = split(x, 2)", "needs as many names"),
        ("y = 1 + split(x, 2)", "gives several pieces"),
        ("y = split(x, 2)[2]", "numbered from 0 to 1"),
        ("y = split(x, 2, axis=0.5)[0]", "must be a whole number"),
        ("y = split(x, 2, size=1)[0]", r"is written split\(x, pieces, axis"),
    ],
)
def test_refused(tmp_path, formula, words):
    with pytest.raises(opgen.InputError, match=words) as caught:
        make_project(tmp_path, formula)
    assert len(caught.value.diagnostics) == 1
