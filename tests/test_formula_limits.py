"""Which formulas are strided, where an optional input may be used, and what is refused with which advice."""

import re

import numpy as np
import pytest
from support import ROOT, spec_text
from test_formula_spellings import ARRAYS, evaluate, parse

import opgen
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.formula.views import Measured, Present

X, W, M, J = (ARRAYS[name] for name in "xwmj")


def refusal(formula, **options):
    with pytest.raises(opgen.InputError) as caught:
        parse(formula, **options)
    (diagnostic,) = caught.value.diagnostics
    return diagnostic


@pytest.mark.parametrize(
    "formula",
    [
        "torch.softmax(x.float(), dim=-1).to(x.dtype)",
        "logsumexp(x, axis=axis) + x.var(axis=axis) + any(x > 0, axis=axis)",
        "F.layer_norm(x, [6], w) + F.gelu(x) + F.softplus(x)",
        "where(x > 0, x, zeros_like(x))",
        "a, b = x.chunk(2, dim=-1); y = silu(a) * b",
        "t = x.T; n2 = x.shape[0]; y = x.contiguous()[...]",
        "sum(x[:], axis=-1) * 2",
    ],
)
def test_a_formula_without_views_keeps_the_simpler_schedules(formula):
    op = parse(formula)
    assert not op.formula.strided
    assert evaluate(op).size


@pytest.mark.parametrize(
    "formula",
    [
        "x / x.shape[-1]",
        "x * L",
        "a, b = split(x * 2, 2, -1); y = a * b",
        "split(x, 2, -1)[0] * sum(x, axis=-1, keepdims=True)",
        "split(x, 2)[0] + split(x, 4, 1)[0]",
        "sum(x, axis=0) + max(x, axis=1, keepdims=True)",
        "sum(max(x, axis=1), axis=1)",
        "x - max(x, axis=-1)[..., None]",
    ],
)
def test_any_other_is_strided_and_has_no_pieces_of_inputs(formula):
    graph = parse(formula).formula
    assert graph.strided
    assert not graph.splits


def test_the_names_of_sizes_and_presence_are_free():
    arrays = {"x": X, "hasB": X, "b": X, "x_dim0": X}
    op = parse("x * N * x.shape[0] if b is not None else x", arrays=arrays, optional=["b"])
    names = [node.value.name for node in op.formula.nodes if isinstance(node.value, Measured | Present)]
    assert names == ["has_b_value", "N_value", "x_dim0_value"]


@pytest.mark.parametrize(
    ("formula", "without"),
    [
        ("x + w if w is not None else x", X),
        ("x if w is None else x * w.shape[0]", X),
        ("w = w if not w is None else 1; y = x * w", X),
        ("x + w if w is not None and eps > 0.1 else -x", -X),
        ("x + w if w is not None and w.shape[0] > 1 else -x", -X),
        ("-x if w is None or not flag else x + w", -X),
        ("(w if w is not None else m) if w is not None or m is not None else x", M),
        ("t = x * w\ny = x\nif w is not None:\n    y = y + t", X),
        ("F.rms_norm(x, [6], w, 0)", X / np.sqrt((X * X).mean(-1, keepdims=True))),
    ],
)
def test_an_optional_input_under_its_test(formula, without):
    op = parse(formula, optional=["w", "m"])
    np.testing.assert_allclose(evaluate(op, {n: a for n, a in ARRAYS.items() if n != "w"}), without, rtol=1e-5)
    assert not np.array_equal(evaluate(op), without)


@pytest.mark.parametrize(
    ("formula", "culprit"),
    [
        ("w", "'w'"),
        ("(x + w if w is not None else x) * w", "`(x + w if w is not None else x) * w`"),
        ("x if w is not None else exp(w)", "`exp(w)`"),
        ("x + w if w is not None or flag else x", "`x + w`"),
        ("x + w if m is not None else x", "`x + w`"),
        ("where(w is not None, x + w, x)", "`x + w`"),
        ("x / w.shape[0]", "`w.shape[0]`"),
        ("x.reshape(-1, *(w * 2).shape)", "`w * 2`"),
    ],
)
def test_an_optional_input_elsewhere(formula, culprit):
    found = refusal(formula, optional=["w", "m"])
    assert found.message.startswith(culprit)
    assert "is optional" in found.message


def test_a_dim_that_only_an_optional_input_names():
    assert "uses 'x', which is optional" in refusal("m * N", optional=["x"]).message
    assert parse("m * L", optional=["x"]).formula.strided


MASK, IDS = X > 0, np.int32([2, 0, 2, 1])
ADVICE = [  # what is refused, the code in its hint, what that code's names stand for, and its result
    ("x[x > 0]", "where(c, x, 0)", "c = x > 0", X * MASK),
    ("nonzero(x)", "where(c, x, 0)", "c = x > 0", X * MASK),
    ("y = x\ny[:1] = 0", "concat([a, b], axis=-1)", "a, b = x, x", np.concatenate([X, X], -1)),
    ("y = x\ny[0] += 1", "where(c, a, b)", "a, b, c = x, 0, x > 0", X * MASK),
    ("np.einsum(x, m)", "a @ b", "a, b = x, m.T", X @ M.T),
    (
        "torch.logcumsumexp(x, -1)",
        "log(cumsum(exp(x - m), axis=-1)) + m",
        "m = max(x)",
        np.logaddexp.accumulate(X, -1),
    ),
    (
        "m.index_put_(j, m)",
        "scatter(x, index, updates, axis=0)",
        "x, index, updates = w, array([1]), w * 2",
        np.float32([W[0], 2 * W[0], *W[2:]]),
    ),
    ("torch.median(x)", "sort(x, axis=-1)[..., k]", "k = 2", np.sort(X)[..., 2]),
    ("searchsorted(w, x)", "sum(edges < x[..., None], axis=-1)", "edges = sort(w)", np.searchsorted(np.sort(W), X)),
    ("bincount(j)", "segment_sum(ones_like(ids), ids, n)", "ids, n = array([2, 0, 2, 1]), 3", np.bincount(IDS)),
    ("F.conv1d(x, w)", "x[..., :-1] * w[0] + x[..., 1:] * w[1]", "", X[..., :-1] * W[0] + X[..., 1:] * W[1]),
    ("F.dropout(x)", "where(u < p, 0, x / (1 - p))", "u, p = x, eps", np.where(X < 0.5, 0, X * 2)),
    ("sum([x * v for v in w])", "sum(x * w, axis=0)", "", (X * W).sum(0)),
    ("for v in w:\n    y = x", "sum(x * w, axis=0)", "", (X * W).sum(0)),
    ("x[0, :, j]", "x[0][:, ids]", "ids = j", X[0][:, J]),
    ("x[w]", "cast(i, int32)", "i = w", W.astype(np.int32)),
    ("x[: 2 if flag else 3]", "x[:2] if c else x[:3]", "c = flag", X),
    ("x.reshape(perm if flag else begin)", "x.reshape(p) if c else x.reshape(q)", "p, q, c = -1, (), flag", X.ravel()),
    ("x.squeeze()", "squeeze(x, axis=0)", "x = x[:1]", X[0]),
    ("x.var(-1)", "np.var(x, axis)", "", X.var(1)),
    ("x.std()", "torch.std(x, dim)", "dim = 1", X.std(1, ddof=1)),
    ("x.max(-1)", "np.max(x, axis)", "", X.max(1)),
    ("x.repeat(2, 1)", "torch.repeat(x, counts)", "counts = (2, 1, 1)", np.tile(X, (2, 1, 1))),
    ("x.repeat(2)", "np.repeat(x, n, axis)", "", X.repeat(2, 1)),
    ("m.transpose(0, 1)", "torch.transpose(x, a, b)", "a, b = 0, 1", X.swapaxes(0, 1)),
    ("m.transpose(-2, -1)", "np.transpose(x, axes)", "axes = perm", X.transpose(2, 0, 1)),
    ("x.split(2, -1)[0]", "np.split(x, pieces, axis)", "pieces = 2", X[:, :2]),
    ("x.pad((1, 1))", "torch.nn.functional.pad(x, widths)", "widths = (0, 0)", X),
    ("torch.split(x, 2)[0]", "x[..., :n]", "", X[..., :2]),
    ("pad(m, (0, 0, 1, 2))", "pad(x, ((0, 0), (1, 2)))", "x = m", np.pad(M, ((0, 0), (1, 2)))),
    ("np.repeat(w, j)", "x[ids]", "x, ids = w, j", W[J]),
    ("arange(0, 1, 0.5)", "arange(n) * 0.5", "", np.float32([0, 0.5])),
    ("norm(x, 3)", "sum(abs(x) ** p, axis=-1) ** (1 / p)", "p = 3", np.linalg.norm(X, 3, -1)),
    ("sum(x, tuple(range(at.ndim - 1)))", "sum(x.reshape(-1, x.shape[-1]), axis=0)", "", X.sum((0, 1))),
    ("split(x, n)[0]", "x.reshape(n, -1)", "", X.reshape(2, -1)),
]


@pytest.mark.parametrize(("formula", "advice", "names", "expected"), ADVICE, ids=[row[0] for row in ADVICE])
def test_the_advice_works(formula, advice, names, expected):
    found = refusal(formula)
    assert advice in found.hint
    assert found.position.line
    np.testing.assert_allclose(
        evaluate(parse(f"{names}\ny = {advice}" + "[0]" * ("split(" in advice))), expected, rtol=1e-5, atol=1e-6
    )


def test_the_limits_of_a_dtype_that_varies():
    keys = {"inputs": {"x": "T"}, "types": {"T": ["float16", "float32"]}}
    with pytest.raises(opgen.InputError, match=r"as in torch.finfo\(torch.float16\).min"):
        opgen.parse_spec(spec_text("y = maximum(x, torch.finfo(x.dtype).min)", **keys))
    assert evaluate(parse("x * 0 + torch.finfo(torch.float16).min")).max() == -65504


def test_the_manual_gives_that_advice():
    table = (ROOT / "docs/reference/views.md").read_text(encoding="utf-8").partition("| Nearest thing that works |")[2]
    quoted = {code for row in table.strip().splitlines() for code in re.findall("`(.*?)`", row.split(" | ")[-1])}
    assert quoted <= {row[1] for row in ADVICE}


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x[..., 0, ...]", "at most one `...`"),
        ("m[0, 0, 0]", "has 2 dims"),
        ("x[::0]", "step of a slice"),
        ("x[:eps]", "whole number"),
        ("x.reshape(-1, -1)", "at most one -1"),
        ("x.shape", "is a list"),
        ("x.shape[3]", "numbered from 0 to 2"),
        ("a, b = x.shape; y = x", "gives 3 values"),
        ("x.max(dim=-1) + 1", "gives values and indices"),
        ("x.dtype", "no tensor"),
        ("x.grad", "has no 'grad'"),
        ("x.add_(1)", "changes its tensor"),
        ("x if w is None else -x", "not optional"),
        ("x if w != None else -x", "nothing equals None"),
        ("x.to((x * j.float().half()).dtype)", "no one tensor"),
        ("concat(x)", "list of tensors"),
        ("transpose(x, 0, 99)", "no axis 99"),
        ("if flag:\n    y = x", "on one side"),
        ("if x > 0:\n    y = x\nelse:\n    y = m", "attributes only"),
        ("x += 1\ny = m", "assigns to input 'x'"),
        ("assert n > 0\ny = x", "each line"),
        ("s = [1, 1]\n" + "s = [s, s]\n" * 40 + "y = array(s)", "at most 256 entries"),
        ("s = n\n" + "s = s * s + s\n" * 60 + "y = x[:s]", "whole number"),
        ("x" + ".sum(0).T" * 100, "deep"),
    ],
    ids=lambda text: text[:30],
)
def test_one_error_says_what_is_wrong(formula, words):
    assert words in refusal(formula).message


@pytest.mark.parametrize("formula", ["y = x[::-1]", "y = x / x.size", "y = sum(sum(x))"])
def test_lists_cannot_be_strided(formula):
    member = {"dtype": "float32", "list": True}
    with pytest.raises(opgen.InputError, match="a formula on lists cannot do"):
        opgen.parse_spec(spec_text(formula, {"x": member}, {"y": member}))


def test_a_pasted_body_updates_in_place():
    text = """op: Step
inputs: {x: float32, g: float32}
outputs: {x: float32, moved: float32}
attrs: {ascend: bool}
compute: |
  old = x
  if ascend:
      x += g
  else:
      x -= g; x *= 2
  return x, x - old
"""
    op = opgen.parse_spec(text)
    for ascend, x in ((True, 7), (False, -2)):
        found = Evaluator(op.formula, op.dtypes(op.rows[0]), {"ascend": ascend}).outputs(
            {"x": np.float32(3), "g": np.float32(4)}
        )
        assert (found["x_ref"], found["moved"]) == (x, x - 3)


@pytest.mark.parametrize(
    "formula",
    [
        "clip(a, 0, inf)[::-1]",
        "concat([a, zeros(1)])[1::-1]",
        "F.pad(a, (1, 1), value=0.0)[2:0:-1]",
        "(a / 1)[j[:2]]",
        "maximum(a, -inf)[[1, 0]]",
    ],
)
def test_integers_stay_exact_through_views(formula):
    arrays = {"a": np.int64([2**60 + 1, 2**40 + 3]), "j": J}
    assert evaluate(parse(formula, arrays=arrays, output="int64"), arrays).tolist() == [2**40 + 3, 2**60 + 1]


def test_a_scalar_is_compared_in_the_precision_of_what_a_view_moves():
    arrays = {"h": np.float16([0.1, 0.2])}
    assert evaluate(parse("h[::-1] == 0.1", arrays=arrays), arrays).tolist() == [0, 1]
