"""The library routines, fused calls and dumps that hand-written kernels use."""

import math

import numpy as np
import pytest
from model_bench import Bench, Snippet

X = np.array([0.25, -0.75, 2.5, -1.5])
Y = np.arange(4.0)
with np.errstate(all="ignore"):
    CALLS = {
        **{f"{name}(c, a, 8)": getattr(np, name.lower())(X) for name in ("Tan", "Sinh", "Cosh", "Floor", "Ceil")},
        **{f"{name}(c, a, 8)": getattr(np, name.lower())(X) for name in ("Trunc", "Round", "Sign", "Log", "Log2")},
        **{f"A{name}(c, a)": getattr(np, f"arc{name}")(X) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
        "Log10(c, a)": np.log10(X),
        "Erfc(c, a, As<uint8_t>(b))": [math.erfc(x) for x in X],
        "Frac(c, a, 8)": np.modf(X)[0],
        "Silu(c, a, 8)": X / (1 + np.exp(-X)),
        "Swish(c, a, 8, 2.0f)": X / (1 + np.exp(-2 * X)),
        "FasterGelu(c, a, 8)": X / (1 + np.exp(-1.702 * X)),
        "Power(c, 2.0f, a, 8)": 2**X,
        "Power(c, a, 2.0f, As<uint8_t>(b), 8)": X**2,
        "Fmod(c, b, a, 8)": np.fmod(Y, X),
        "ClampMax(c, a, 0.0f, 8)": np.minimum(X, 0),
        "ClampMin(c, a, As<uint8_t>(b), 0.0f, 8)": np.maximum(X, 0),
        "AddRelu(c, a, a, 8)": np.maximum(2 * X, 0),
        "SubRelu(c, a, b, 8)": np.maximum(X - Y, 0),
        "MulAddDst(c, a, b, 8)": X * Y + 3,
        "FusedMulAdd(c, a, b, 8)": 3 * X + Y,
        "MulAddRelu(c, a, b, 8)": np.maximum(3 * X + Y, 0),
        "CreateVecIndex(c, 5.0f, 8)": Y + 5,
        "Compares(As<uint8_t>(b), a, 0.0f, CMPMODE::GT, 64); All();"
        "Select(c, As<uint8_t>(b), a, 9.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8)": np.where(X > 0, X, 9),
    }
SNIPPETS = {
    call: Snippet(f"Put(a, {', '.join(map(str, X))}); Duplicate(c, 3.0f, 8); All(); {call}; Out(c);") for call in CALLS
}
DUMP = Snippet("Put(c, 1.5f); DumpTensor(c, 7, 5); DumpAccChkPoint(x, 8, 16, 2);")
CROWDED = Snippet("pipe.InitBuffer(extra, 184064);\nSigmoid(c, a, 8); Out(c);")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("bench"), [*SNIPPETS.values(), DUMP, CROWDED])


@pytest.mark.parametrize("call", CALLS)
def test_values(bench, call):
    np.testing.assert_allclose(bench.run(SNIPPETS[call], strict=True).outputs["y"][:4], CALLS[call], rtol=1e-6)


def test_dumps(bench):
    assert bench.run(DUMP, strict=True).printed.splitlines() == [
        "DumpTensor 7 on core 0, float: 1.5 0 0 0 ?",
        "DumpAccChkPoint 8 on core 0, float: 16 17",
    ]


def test_sigmoid_works_in_what_the_reported_size_of_ub_leaves(bench):
    result = bench.run(CROWDED)
    assert result.outputs["y"][0] == 0.5
    assert "Sigmoid has 128 bytes" in result.warnings[-1].message
