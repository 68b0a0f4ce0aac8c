"""Each spelling means what it does when Python runs the same text with NumPy or PyTorch."""

import importlib.util
import math

import numpy as np
import pytest
from support import spec_text

import opgen
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.inference.formula_shapes import FormulaCall

RNG = np.random.default_rng(0)
ARRAYS = {
    "x": RNG.standard_normal((2, 4, 6)).astype(np.float32),
    "w": RNG.standard_normal(6).astype(np.float32),
    "m": RNG.standard_normal((4, 6)).astype(np.float32),
    "i": np.int64([[3, 0, 1], [1, 1, 2]]),
    "j": np.int32([-1, 0, 2]),
    "at": RNG.integers(0, 4, (2, 3, 5)),
    "k": np.int32([1, 3]),
}
SHAPES = {"x": ["N", "C", "L"], "w": ["L"], "m": [4, 6]}
ATTRS = {"n": 2, "axis": 1, "eps": 0.5, "flag": True, "mode": "tanh", "perm": (2, 0, 1), "begin": (1, -3)}
TYPES = {int: "int", float: "float", bool: "bool", str: "str", tuple: "list_int"}
DIMS = {"N": 2, "C": 4, "L": 6}


def parse(formula, declared=True, arrays=ARRAYS, output="float32", optional=()):
    formula = formula if "y =" in formula or "y +=" in formula else f"y = {formula}"
    inputs = {name: {"dtype": array.dtype.name, "optional": name in optional} for name, array in arrays.items()}
    for name in inputs.keys() & SHAPES.keys() if declared else ():
        inputs[name]["shape"] = SHAPES[name]
    attrs = {name: TYPES[type(value)] for name, value in ATTRS.items()}
    return opgen.parse_spec(spec_text(formula, inputs, {"y": output}, attrs=attrs))


def evaluate(op, arrays=ARRAYS):
    attrs = ATTRS
    if op.formula.strided:
        values = {name: tuple(arrays[name].ravel().tolist()) for name in op.constants}
        call = FormulaCall(op, {name: array.shape for name, array in arrays.items()}, ATTRS, values)
        attrs = call.attrs
    y = Evaluator(op.formula, op.dtypes(op.rows[0]), attrs).outputs(arrays)["y"]
    assert not op.formula.strided or call.shape(op.formula.outputs["y"]) == y.shape
    return y


def run(formula, names):
    names = {"math": math, "np": np, **DIMS, **ATTRS, **names}
    exec(formula if "y =" in formula else f"y = {formula}", names)
    return np.asarray(names["y"], np.float32)


def check(formula, expected):
    """With declared shapes and, unless it needs them, without."""
    needs_shapes = formula.endswith("# declared")
    for declared in (True,) if needs_shapes else (True, False):
        y = evaluate(parse(formula, declared))
        assert y.shape == expected.shape
        np.testing.assert_allclose(y, expected, rtol=1e-5, atol=1e-6)


def lines(text):
    return [line.strip().replace(" // then ", "\n") for line in text.strip().split("\n")]


NUMPY = lines("""
    np.cumsum(x, axis) + x.cumprod(axis=-1) + np.cumsum(m)[:6] + (x > 0).cumsum(0)
    np.sort(x, axis) + np.argsort(x, axis=0, kind="stable") + np.sort(m, axis=None)[-6:] + x.argsort()
    x @ m.T + (x @ w)[..., None] + (w @ m.T) + w @ w
    (x if x.dtype in (np.float16, np.float32) else -x) + (1 if i.dtype != np.int64 else 2)
    np.matmul(m, x.swapaxes(-1, -2)) + x[:, None] @ x.mT
    x[..., 0::2] + x[..., 1::2]
    x[1, ::-1, None, -3:]
    x[None, ..., np.newaxis, 1, 2:]
    x[:, n] + x[0, -n, : n * 3]
    x[:, begin[0] : begin[1] * -1 : n]
    x[:, k[0] : k[0] + k[1]]
    x[..., : x.shape[-1] // 2]
    m[i] + x[:, j].sum(axis=(0, 1))
    x[..., j]
    x[:, i, j]
    x[k - 2, :, j[1:]]
    x[i % 2, ..., j]
    x[..., i, j]
    x[0, i]
    m[np.arange(3), j]
    m[[2, 0]]
    x.reshape(N, n, -1) / L  # declared
    x.reshape(x.shape[:-1] + (n, -1))
    x.reshape(*x.shape[:-1], 3, 2).reshape((-1, x.shape[axis]))
    b, c, d = x.shape; y = x.reshape(b * c, d) * d
    s = x.shape; y = (x.ravel() * 2).reshape(s) + x.size + x.ndim + len(x) + math.prod(s[1:])
    x.reshape(x.shape[::-1])  # declared
    w.reshape((1,) * (x.ndim - 1) + (-1,)) * x  # declared
    x.T + x.transpose() + x.transpose(2, 1, 0) + np.transpose(x, (2, 1, 0))
    np.transpose(x, perm) + np.moveaxis(x, -1, 0)
    x.swapaxes(0, axis).flatten()
    np.expand_dims(m, (0, 2)).squeeze(0)
    np.flip(x) + np.flip(x, 1) + np.flip(x, (0, -1))
    np.broadcast_to(w, (3, 6)).copy()
    np.tile(m, (n, 1, 2))
    np.repeat(m, n, 1) + m.repeat(2, axis=-1)
    np.repeat(m, 3)
    np.concatenate([x, x[:, :1] * 2, x[:, ::-1]], axis=axis)
    np.concatenate((m, w), axis=None)
    np.stack([m, m * 2], -1)
    a, b, c = np.split(x, [1, n * 2], axis=-1); y = a + b + c.sum(-1, keepdims=True)
    a, b = np.split(x * 2, 2, axis=1); y = a * b
    parts = np.split(x, 3, axis=-1); y = parts[0] * parts[-1] + x[..., :2]
    np.roll(x, n, axis=-1) + np.roll(x, (-1, 7), (0, 1)) + np.roll(x, 5)
    np.pad(m, ((1, 0), (n, 3)), constant_values=-1.5)
    np.pad(m, 1) + np.pad(m, (2, 0), "edge")  # declared
    np.pad(m, ((3, 1), (0, 2)), "reflect") + np.pad(m, ((3, 1), (0, 2)), "wrap")
    np.pad(m, ((4, 1), (0, 2)), mode="symmetric")
    np.pad(i, ((1, 1), (0, 0)), constant_values=2.5)
    np.tril(x) + np.triu(x, n) + np.tril(m > 0, -1)
    np.zeros((n, 6)) + np.ones(6) + np.full((1, 1), eps) + w
    np.where(x > 0, x, np.zeros_like(x)) + np.full_like(m, 2) + np.ones_like(w)
    np.full_like(j, 2.5) * j
    np.arange(6) * w + np.arange(n, 20, 3) + np.arange(11, 0, -n)
    np.outer(w, j) + np.eye(6, 3)
    np.array([[1, 2.5, n]]) * j
    np.take(x, i, axis=axis)
    np.take(x, j) + np.take(m, 1, axis=1)[1:]
    np.take_along_axis(x[..., :5], at, 1)
    np.take_along_axis(x, at[:1, :1], axis=-1)
    x.var(-1, keepdims=True) + np.std(x, axis=1, ddof=1, keepdims=True) + np.var(x)
    np.max(x, 1) + x.min(axis=1) + x.max() + np.amin(x, 1)
    x.sum(-1).max(axis=0) + m.mean(1)
    x.sum(axis=tuple(range(x.ndim - 1)))  # declared
    x.sum(axis=x.ndim - 1) + np.prod(x, -1)
    np.any(x > 1, axis=-1) + 2.0 * (x > -1).all(-1) + np.count_nonzero(x > 0, axis=-1)
    np.linalg.norm(x, axis=-1, keepdims=True) + np.square(x) + np.reciprocal(x)
    np.logical_and(x > 0, np.logical_not(m > 0)) + 2.0 * np.logical_or(j[0], w > 1)
    np.clip(x, None, 0.5) + np.power(np.abs(x), 2) + np.log2(np.abs(x)) + np.trunc(x * 3) + np.isfinite(x)
    x.astype(np.float16).astype(x.dtype) * np.pi / math.sqrt(x.shape[-1]) + np.float32(n)
    np.maximum(x, -float("inf")) + np.minimum(x, np.inf) + int(eps * 5) + float(n)
    a, b = (x, m) if flag else (m, x); y = a - b; y *= 2; y += w
    x = x * 2; eps = eps + 1; y = x + eps
    x[0] if n == 3 else x.T
    x[0] if mode in ("tanh", "none") and flag == True and n != 0 else w.reshape(n + 5, -1)
    if n > 2: // then   y = x[0] // then elif flag: // then   m = m + 1 // then   y = m.T // then else: // then   y = w
""")
TORCH = lines("""
    torch.cumsum(x, dim=axis) + x.cumprod(-1) + torch.cumsum(x > 0, 0, dtype=torch.float32)
    v, p = torch.cummin(x.round(), axis) // then y = v + p + x.round().cummax(dim=-1).indices
    v, p = torch.topk(x, n, dim=axis, largest=flag, sorted=True) // then y = v + p + x.topk(2, 1, False).values
    v, p = torch.sort(x.round(), dim=axis, descending=flag, stable=True) // then y = v + p + x.sort()[0]
    torch.argsort(x.round(), dim=0, stable=True) + x.argsort(-1, True)
    torch.scatter(x, 1, at, x) + x.scatter(axis, at, 2.0) + x.scatter_add(1, at, x * 2)
    x.scatter(1, at, 3.0, reduce="multiply") + torch.scatter_reduce(x, 1, at, -x, "amax")
    x.scatter_reduce(1, at, -x, reduce="amin", include_self=False)
    x.scatter_reduce(1, at, x, "prod", include_self=False)
    x.index_add(axis, i[1], x[:, :3], alpha=2) + torch.index_copy(x, -1, i[0], x[..., 3:])
    x.index_reduce(1, i[1], -x[:, 1:], "amax", include_self=False)
    F.linear(x, m, w[:4]) + torch.bmm(x, x.mT) + torch.mm(m, m.t()) + x.matmul(w)[..., None]
    torch.addmm(w[:4], m, m.T, beta=2, alpha=eps) + torch.baddbmm(w[:4], x, x.transpose(1, 2))
    x.view(2, -1).t().contiguous().clone()
    x.transpose(1, 2) + x.mT + torch.transpose(x, -2, -1) + x.permute(0, 2, 1)
    x.transpose(-2, -1)  # declared
    x.flatten(1) + x.flatten(-2, -1) + x.unflatten(-1, (n, -1)).flatten(1, 3)
    w.unsqueeze(0).expand(4, -1) + w.expand_as(m) + m[None].squeeze(0) + w.expand(*m.shape[:-1], -1)
    x.view_as(x.mT) * x.size(1) / x.numel() + x.dim() + x.size()[0]
    x.narrow(-1, n, 3) + x.narrow(2, -3, 3) + x.select(1, -1)[:, None, :3]
    x.flip(0, 2) + torch.flip(x, dims=[1]) + torch.roll(x, shifts=1, dims=-1)
    m.repeat(2, 1, 1) + m[:2].repeat_interleave(n, dim=0) + torch.tile(w, (4, 1))
    a, b = x.chunk(2, dim=-1); y = torch.cat((-b, a), dim=-1)
    a, b, c = torch.split(x, [1, n, 3], dim=-1); y = a * c + b[..., :1]
    a, b = x.split(4, dim=-1); y = torch.cat([b, a], -1)
    a, b = x.unflatten(-1, (-1, 2)).unbind(-1); y = torch.stack([b, a], dim=-1).flatten(-2)
    F.pad(x, (1, n, 0, 1), value=3.0) + F.pad(x, (4, -1, -1, 2))
    F.pad(x, (2, 1), mode="reflect") + F.pad(x, (2, 1), "replicate") + F.pad(x, (2, 1), "circular")
    torch.gather(x, 1, at) + x.gather(dim=-1, index=at) + torch.take_along_dim(x[..., :5], at, dim=1)
    F.embedding(i, m) + m.index_select(0, i[0]) + torch.take(x, i)[..., None]
    F.one_hot(i, 5) * torch.arange(5, dtype=torch.float32, device=x.device)
    x.masked_fill(torch.ones(4, 6, dtype=torch.bool).triu(diagonal=1), float("-inf")).softmax(dim=-1)
    x.new_zeros(4, 6) + x.new_full((6,), eps) + torch.tensor(2.0) + x.where(x > 0, w)
    F.silu(x) + F.gelu(x) + F.gelu(x, approximate="tanh") + F.gelu(x, approximate=mode) + F.mish(x)
    F.softplus(x * 100) + F.softplus(x, beta=2, threshold=1) + F.logsigmoid(x * 100)
    F.leaky_relu(x) + F.leaky_relu(x, eps) + F.elu(x) + F.relu6(x * 9) + F.hardswish(x * 3) + torch.lerp(x, m, eps)
    torch.softmax(x * 100, axis) + F.log_softmax(x * 100, dim=-1, dtype=torch.float32)
    torch.logsumexp(x * 100, dim=(0, 2)) + x.logsumexp(-1, keepdim=True).sum()
    torch.logsumexp(torch.where(m > 0.6, m * math.inf, -math.inf), -1)
    torch.var(x, -1) + x.std(dim=-1) + x.var(-1, unbiased=False) + torch.var(x, dim=-1, correction=n)
    v, p = x.max(-1); y = v + p + x.min(dim=-1).values + torch.max(x, -1)[1] + x.amax(-1) + x.argmin(-1)
    torch.max(x, m) + x.min(w) + x.sum(1, True) + x.max(-1, keepdim=True)[0]
    x.float().pow(2).mean(-1, keepdim=True).add(eps).rsqrt().type_as(x) * x.half().to(torch.float32).to(x.dtype)
    x.clamp(min=-1, max=eps) + x.clamp(max=0) + x.clamp_min(0) + (x * 9).long() + x.gt(0).to(x)
    F.layer_norm(x, (4, 6), m, None, eps) + F.layer_norm(x, x.shape[-1:]) + F.rms_norm(x, [6], w, eps=1e-6)
    F.group_norm(x, n, m[:, 0], m[:, 1]) + torch.nn.functional.normalize(x, dim=-1) + x.norm(1, -1, True)
    F.glu(x) + F.glu(x * 2, dim=-1) + torch.diff(x, dim=-1)[..., :3] + F.hardtanh(x[..., :3], inplace=False)
    x.addcmul(m, w, value=eps).addcdiv(m, w).sub(m, alpha=2) + torch.div(x, 0.25, rounding_mode="floor").add(x.div(3))
    torch.logaddexp(x * 100, m) + torch.logaddexp(x - math.inf, x - math.inf).exp()
    x.masked_fill(x > 0, torch.finfo(x.dtype).min).clamp(min=torch.finfo(torch.half).min) * torch.iinfo(torch.int8).max
    x * torch.finfo(torch.bfloat16).eps + torch.finfo(torch.float16).tiny
    x * k[0].item() + x.reshape(k.tolist()[:1] + [-1]).sum()
""")
# What neither has, or where the bare name is NumPy's, beside the same in NumPy.
OWN = {
    "slice(x, begin, [1, 2], [1, 1, -2])": "x[1:2, -3:-1, ::-2]",
    "slice(x, k, [-1, 1])": "x[1:, 3:4]",
    "concat([x, x * 2], axis=axis)": "np.concatenate([x, x * 2], 1)",
    "transpose(x, perm)[0] + transpose(x, 1, 2)[:, 0]": "x.transpose(2, 0, 1)[0] + x[..., 0]",
    "gather(x, at, axis=1)": "np.take_along_axis(x[..., :5], at, 1)",
    "var(x, dim=-1) + max(x, 1).sum(-1)": "x.var(-1) + np.maximum(x, 1).sum(-1)",
    "softmax(x)": "np.exp(x) / np.exp(x).sum(-1, keepdims=True)",
    "m[j * 3]": "m[[1, 0, 3]]",
    "m[j * 9, j * -9]": "m[[0, 0, 3], [5, 0, 0]]",
    "take_along_axis(w, j * 7, 0)": "w[[0, 0, 5]]",
}


@pytest.mark.parametrize("formula", NUMPY)
def test_as_numpy(formula):
    check(formula, run(formula, ARRAYS))


@pytest.mark.parametrize("formula", OWN)
def test_own_spellings(formula):
    check(formula, run(OWN[formula], ARRAYS))


@pytest.mark.slow
@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="PyTorch is not installed")
@pytest.mark.filterwarnings("ignore:index_reduce.. is in beta")
def test_as_pytorch():
    import torch

    tensors = {name: torch.from_numpy(array) for name, array in ARRAYS.items()}
    for formula in TORCH:
        print(formula)
        check(formula, run(formula, {**tensors, "torch": torch, "F": torch.nn.functional}))
