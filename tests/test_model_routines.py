"""The values of the library routines against NumPy, with tilings from their own tiling functions."""

import math

import numpy as np
import pytest
from routine_bench import A, B, routine_bench, snippet

pytestmark = pytest.mark.slow

X, Y = A[:128].reshape(4, 32), B[:128].reshape(4, 32)
GAMMA, BETA = B[:32], B[32:64]


def laid(*pieces):
    """The pieces at elements 0, 256, 512 and 768 of the output."""
    return np.concatenate([np.pad(np.ravel(piece), (0, -np.size(piece) % 256)) for piece in pieces])


def blocks(column):
    return np.repeat(column, 8)


def exps(x, top=None, real=None):
    """exp(x - top), its sums over the real columns, and the top."""
    top = x[:, :real].max(1) if top is None else top
    powers = np.exp(x - top[:, None])
    return powers, powers[:, :real].sum(1), top


def softmax(x, real=None):
    powers, total, top = exps(x, real=real)
    return powers / total[:, None], blocks(total), blocks(top)


def flash(normalises):
    _, earlier, earlier_top = exps(Y)
    powers, total, top = exps(X, np.maximum(X.max(1), earlier_top))
    scale = np.exp(earlier_top - top)
    total = total + scale * earlier
    return (powers / total[:, None], total, top, scale * earlier / total) if normalises else (powers, total, top, scale)


def flash_v3():
    """The second piece is B, and the first A. A shift of the whole row changes nothing but the maximum."""

    def shifted(row):
        pieces = row.reshape(8, 64)
        return (pieces + (pieces.mean(1, keepdims=True) - row.mean()) * 15).ravel()

    first, second = A[:512], B[:512]
    mean = (first.mean() + second.mean()) / 2
    moved = [shifted(row) + (row.mean() - mean) * 15 for row in (first, second)]
    top = max(row.max() for row in moved)
    return np.exp(moved[1] - top), blocks([mean, sum(np.exp(row - top).sum() for row in moved), top])


def normalised(x, axis=1, real=None):
    counted = x[:, :real]
    mean, variance = counted.mean(axis, keepdims=True), counted.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + 0.5), mean, variance


def layer_norm(x, real=None, rstd=False):
    unit, mean, variance = normalised(x, real=real)
    return laid(unit * GAMMA + BETA, mean, (variance + 0.5) ** -0.5 if rstd else variance)


def layer_norm_grad():
    """By differences of the loss sum(Y * LayerNorm(X))."""
    steps = np.eye(128).reshape(128, 4, 32) * 1e-6
    loss = [[(normalised(X + sign * step)[0] * GAMMA * Y).sum() for step in steps] for sign in (1, -1)]
    unit = normalised(X)[0]
    return laid(np.subtract(*loss) / 2e-6, unit, (unit * Y).sum(0), Y.sum(0))


def group_norm():
    unit, mean, variance = normalised(X.reshape(4, 32))
    return laid(unit.reshape(2, 4, 16) * B[:4, None] + B[32:36, None], mean, variance)


def fractals(matrix):
    """The last two axes in NZ format."""
    return matrix.reshape(*matrix.shape[:-1], -1, 16).swapaxes(-2, -3)


def from_fractals(flat, *shape):
    return flat.reshape(*shape[:-2], -1, shape[-2], 16).swapaxes(-2, -3).reshape(shape)


def top(x, k, sign=-1):
    order = np.argsort(sign * x, kind="stable")[..., :k]
    return np.take_along_axis(x, order, -1), order


def quantised(x, scale, offset):
    return np.clip(np.rint(np.float16(x) * np.float16(scale) + np.float16(offset)), -128, 127)


def digamma(x):
    return (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6


def gelu(x):
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


def exact_gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


SOFT = "SoftMaxTiling s; SoftMaxTilingFunc(SHAPE(4, 32), 4, 1024, s); SoftMaxShapeInfo n{4, 32, 4, 32};\n"
LAYER = "LayerNormTiling s; GetLayerNormNDTilingInfo(SHAPE(1, 4, 32, 32), 1200, 4, false, s);\n"
INDICES = "auto i = As<int32_t>(b); Arange(i, 0, 1, 128); All();\n"
UNPACK = "All(); Extract(c, As<uint32_t>(c)[256], a[512], 4); All(); Cast(c[256], As<int32_t>(c)[256], RoundMode::CAST_NONE, 128);"
INT8 = "All(); Cast(As<half>(a), As<int8_t>(t.ReinterpretCast<float>()), RoundMode::CAST_NONE, 128); WIDEN(As<half>(a), 128)"
SPLIT, MERGED = from_fractals(A, 2, 16, 32), from_fractals(A, 16, 64).reshape(16, 2, 32).swapaxes(0, 1)
VOLUME = np.pad(A[:192].reshape(2, 3, 2, 16), ((0, 0), (0, 13), (0, 0), (0, 0)))
WHOLE = np.arange(1024) * 29 % 255 - 127
FLAGS = np.arange(1024) % 3 == 0
X7 = A[:32].reshape(4, 8)[:, :7]


def transposing(kind, name):
    return (
        f"ConfusionTransposeTiling s; GetTransposeTilingInfo(SHAPE(1, 2, 16, 32), 2048, 4, {kind}, s);"
        f"Transpose(c, a, t, TransposeType::TRANSPOSE_{name}, s);"
    )


def reducing(name, function):
    call = f"uint32_t n[] = {{4, 7}}; Reduce{name}<float, AR>(c, a, t, n, true); All(); Reduce{name}<float, RA>(c[256], a, n, true);"
    return call, laid(function(X7, 1), function(X7, 0))


# fmt: off
CASES = {
    "SoftMax": (SOFT + "SoftMax(c, c[256], c[512], a, t, s, n);", laid(*softmax(X))),
    "SoftMax with padding": (SOFT + "SoftMaxTilingFunc(200, n, s, 4, 4); SoftMax(c, c[256], c[512], a, s, {4, 32, 4, 29});", laid(*softmax(X, 29))),
    "SoftMax of fewer rows than tiled": (SOFT + "SoftMax(c, a, t, s, {3, 32, 2, 32});", softmax(X[:2])[0]),
    "SoftMax by ShapeInfo": (SOFT + "uint32_t d[] = {2, 2, 32}; a.SetShapeInfo(ShapeInfo(3, d)); SoftMax(c, a, s);", softmax(X)[0]),
    "SoftMax in NZ": (SOFT + "SoftMax<float, false, false, true>(c, c[256], c[512], a, t, s, n);", laid(fractals(softmax(from_fractals(A[:128], 4, 32))[0]), *softmax(from_fractals(A[:128], 4, 32))[1:])),
    "SoftMax of half": (SOFT + "auto h = NARROW(half, a); SoftMax<half>(h, c[256], c[512], h, t, s, n); WIDEN(h, 128)", laid(*softmax(X)), 1e-3),
    "SimpleSoftMax": (SOFT + "SoftMax(b, c[256], c[512], a, t, s, n); All(); SimpleSoftMax(c, c[256], c[512], a, t, s, n);", laid(*softmax(X))),
    "LogSoftMax": (SOFT + "LogSoftMax(c, c[256], c[512], a, t, {}, n);", laid(np.log10(softmax(X)[0]), *softmax(X)[1:])),
    "SoftmaxFlash": (SOFT + "SoftmaxFlash(c, c[256], c[512], b, c[768], c[256], c[512], t, s, false, n); All(); SoftmaxFlash(c, c[256], c[512], a, c[768], c[256], c[512], t, s, true, n);", laid(flash(True)[0], *map(blocks, flash(True)[1:]))),
    "SoftmaxFlashV2": (SOFT + "s = SoftMaxFlashV2TilingFunc(n, 4, 4, 8192); SoftmaxFlashV2(c, c[256], c[512], b, c[768], c[256], c[512], t, s, n); All(); SoftmaxFlashV2<float, true>(c, c[256], c[512], a, c[768], c[256], c[512], t, s, n);", laid(flash(False)[0], *map(blocks, flash(False)[1:]))),
    "SoftmaxFlashV2, packed": (SOFT + "SoftmaxFlashV2<float, false, false, false, false, PACKED>(c, c[256], c[512], b, c[768], c[256], c[512], t, s, n); All(); SoftmaxFlashV2<float, true, false, false, false, PACKED>(c, c[128], c[256], c[512], a, c[768], c[256], c[512], t, s, n);", laid(np.r_[flash(False)[0].ravel(), X.max(1)], *flash(False)[1:])),
    "SoftmaxFlashV3": ("SoftMaxTiling s; SoftMaxFlashV3TilingFunc(SHAPE(1, 512), 2, 4, 32768, s, true); auto g = NARROW(half, a), h = NARROW(half, b); SoftmaxFlashV3(g, c[512], c[520], c[528], g, g[512], c[512], c[520], c[528], t, s, {1, 512, 1, 512}); All(); SoftmaxFlashV3<half, float, true>(h, c[512], c[520], c[528], h, g[512], c[512], c[520], c[528], t, s, {1, 512, 1, 512, 2}); WIDEN(h, 512)", laid(*flash_v3()), 1e-3),
    "SoftmaxGrad": (SOFT + "SoftMaxGradTilingFunc(SHAPE(4, 32), 4, 1024, s); SoftmaxGrad(c, a, b, t, s, false, n); All(); SoftmaxGradFront(c[256], a, b, t, s, n);", laid((X - (X * Y).sum(1, keepdims=True)) * Y, blocks((X * Y).sum(1)))),
    "AdjustSoftMaxRes": (SOFT + "b.SetValue(16, 1.0f); All(); if (AdjustSoftMaxRes(c, b, 0x3F800000, 7.0f, n) && !AdjustSoftMaxRes(c, b, 5, 7.0f, n)) { All(); c.SetValue(0, 1.0f); }", np.r_[1, np.zeros(63), np.full(32, 7)]),
    "LayerNorm": (LAYER + "LayerNorm(c, c[256], c[512], a, b, b[32], t, 0.5f, s);", layer_norm(X)),
    "LayerNorm with rstd": ("LayerNormSeparateTiling s; GetLayerNormNDTilingInfo(SHAPE(4, 29), 4096, 4, false, true, s); LayerNorm(c, c[256], c[512], a, b, b[32], 0.5f, t, {4, 29, 32}, s);", layer_norm(X, 29, rstd=True)),
    "Normalize": ("Abs(b[64], b[64], 8); All(); Normalize<float, float, false, NLCFG_NOBETA>(c, c[256], b[32], b[64], a, b, {}, t, 0.5f, {4, 32, 32});", laid((X - B[32:36, None]) / np.sqrt(abs(B[64:68, None]) + 0.5) * GAMMA, (abs(B[64:68]) + 0.5) ** -0.5)),
    "DeepNorm": ("DeepNormTiling s; GetDeepNormTilingInfo(SHAPE(1, 4, 32), SHAPE(1, 4, 32), 1200, 4, false, false, s); DeepNorm(c, c[256], c[512], a, b, b[32], b, t, 2.0f, 0.5f, s);", layer_norm(2 * X + Y)),
    "RmsNorm": ("RmsNormTiling s; GetRmsNormTilingInfo(SHAPE(2, 2, 32), SHAPE(2, 2, 30), 448, 4, s); RmsNorm(c, a, b, t, 0.5f, s);", X / np.sqrt((X[:, :30] ** 2).mean(1, keepdims=True) + 0.5) * GAMMA),
    "BatchNorm": ("BatchNormTiling s; GetBatchNormNDTilingInfo(SHAPE(4, 2, 16), SHAPE(4, 2, 16), 1024, 4, false, s); BatchNorm(c, c[256], c[512], a, b, b[32], t, 0.5f, s);", laid(normalised(X, 0)[0] * B[:4, None] + B[32:36, None], *normalised(X, 0)[1:])),
    "GroupNorm": ("GroupNormTiling s; GetGroupNormNDTilingInfo(SHAPE(2, 4, 4, 4), 1024, 4, false, 2, s); GroupNorm(c, c[256], c[512], a, b, b[32], t, 0.5f, s);", group_norm()),
    "LayerNormGrad": (LAYER + "LayerNorm(c, a[256], a[512], a, b, b[32], t, 0.5f, s); All(); LayerNormGradTiling g; GetLayerNormGradNDTilingInfo(SHAPE(1, 4, 32, 32), 8192, 4, false, g); LayerNormGrad(c, c[256], b, a, a[512], a[256], b, t, 0.5f, g); All(); LayerNormGradBetaTiling p; GetLayerNormGradBetaNDTilingInfo(SHAPE(1, 4, 32, 32), 384, 4, false, p); LayerNormGradBeta(c[512], c[768], c[256], b, t, p);", layer_norm_grad()),
    "Welford": ("for (uint32_t i = 0; i < 4; ++i) { WelfordUpdate<float, float, false, IN_PLACE>(c, c[32], c, c[32], a[32 * i], t, {1, 32, i < 3 ? 32u : 8u, 1.0f / (i + 1)}); All(); } WelfordFinalize(c[256], c[512], c, c[32], t, {4, 32, 4, 8, 3, 24, 1.0f / 32, 1.0f / 104}); All(); Duplicate(c, 0.0f, 64);", laid([0], A[:104].mean(), A[:104].var())),
    "WelfordFinalize": ("WelfordFinalize(c, c[256], a, b, {3, 8, 0, 0, 0, 0, 1.0f / 8, 1.0f / 24}); All(); Duplicate(As<int32_t>(b)[8], 3, 8); All(); WelfordFinalize(c[512], c[768], a, b, As<int32_t>(b)[8], {3, 8, 0, 0, 0, 0, 1.0f / 8, 1.0f / 24});", laid(*[A[:8].mean(), B[:8].sum() / 24 + A[:8].var()] * 2)),
    **{f"Reduce{name}": reducing(name, getattr(np, name.lower())) for name in ("Sum", "Mean", "Prod", "Max", "Min")},
    "ReduceAny and ReduceAll": ("auto m = BYTES(uint8_t, i % 32 == 1 || i / 32 == 1); uint32_t n[] = {3, 4}; ReduceAny<uint8_t, RA>(m[1024], m[64], t, n, true); All(); ReduceAll<uint8_t, AR>(m[1056], m, t, n, true); All(); for (int i = 0; i < 3; ++i) { c.SetValue(i, m.GetValue(1024 + i) + 2 * m.GetValue(1056 + i)); }", [0, 3, 0]),
    "Sum and Mean": ("Sum(c, a, t, {4, 8, 7}); All(); Mean(c[256], a, {4, 8, 7});", laid(X7.sum(1), X7.mean(1))),
    "Mean of half overflows unless it sums in float": ("auto h = As<half>(a); Duplicate(h, half(1024), 128); All(); Mean(h[256], h, t, {1, 128, 128}); All(); Mean<half, float>(h[272], h, t, {1, 128, 128}); All(); c.SetValue(0, h.GetValue(256)); c.SetValue(1, h.GetValue(272));", [np.inf, 1024]),
    "ReduceXorSum": ("auto m = BYTES(int16_t, i); ReduceXorSum(m[1024], m, m[48], t, 20); WIDEN(m[1024], 1)", [sum(i ^ (i + 48) for i in range(20))]),
    "CumSum": ("CumSum(c, c[256], a, t, {4, 32}); All(); CumSum<float, DOWN>(c[512], c[768], a, {4, 32});", laid(X.cumsum(1), X.cumsum(1)[-1], X.cumsum(0), X.sum(0))),
    "AscendQuant": ("AscendQuant(t.ReinterpretCast<int8_t>(), a, 50.1f, 0.5f, 128);" + INT8, quantised(X, 50.1, 0.5)),
    "AscendQuant by channel": ("AscendQuant(t.ReinterpretCast<int8_t>(), a, b, b[32], 32, 32, 128);" + INT8, quantised(X, GAMMA, BETA)),
    "AscendDequant": ("auto m = BYTES(int32_t, i * 29 % 255 - 127); AscendDequant(c, m, a, t, DequantParams{1, 32, 8}); All(); AscendDequant(c[256], m, 0.5f, DequantParams{2, 8, 8}); All(); a.SetSize(16); AscendDequant(c[512], m, a, t, 40);", laid(WHOLE[:32] * np.tile(A[:8], 4), WHOLE[:16] / 2, WHOLE[:40] * np.tile(A[:16], 3)[:40])),
    "AscendDequant to half": ("auto m = BYTES(int32_t, i * 29 % 255 - 127); AscendDequant(As<half>(a)[1024], m, As<uint64_t>(a), t, DequantParams{2, 16, 16}); WIDEN(As<half>(a)[1024], 32)", WHOLE[:32] * np.tile(A[:32:2], 2), 1e-3),
    "AscendAntiQuant": ("auto m = BYTES(int8_t, i * 29 % 255 - 127); m.SetSize(128); auto h = NARROW(half, a); AscendAntiQuant<int8_t, half, false>(h[1024], m, h, h[64], t, 4, {2, 32, 2, 32}); All(); AscendAntiQuant<int8_t, half, true>(h[1152], m, h, h[64], 32, {4, 1, 4, 1}); WIDEN(h[1024], 256)", np.r_[((WHOLE[:128].reshape(2, 2, 32) + A[:64].reshape(2, 1, 32)) * A[64:128].reshape(2, 1, 32)).ravel(), ((WHOLE[:128].reshape(4, 32) + A[:4, None]) * A[64:68, None]).ravel()], 1e-3),
    "AscendAntiQuant of nibbles": ("auto m = BYTES(uint8_t, 0xF3).ReinterpretCast<int4b_t>(); m.SetSize(64); AscendAntiQuant<int4b_t, bfloat16_t, false>(As<bfloat16_t>(a), m, ToBfloat16(0.5f), t, 1); WIDEN(As<bfloat16_t>(a), 64)", [1.5, -0.5] * 32),
    "Sort": (INDICES + "LocalTensor<float> s; Concat(s, a, b, 8); Sort<float, true>(a[512], s, As<uint32_t>(b), b, 4);" + UNPACK, laid(*top(A[:128], 128))),
    "Sort by 32": (INDICES + "Sort<float, false>(a[512], a, As<uint32_t>(b), b, 4);" + UNPACK, laid(top(X, 32)[0], top(X, 32)[1] + 32 * np.arange(4)[:, None])),
    "MrgSort": (INDICES + "Sort<float, false>(b[512], a, As<uint32_t>(b), b, 4); All(); uint16_t n[] = {32, 32, 32, 32}; uint32_t k[4]; MrgSort<float>(a[512], {b[512], b[512 + GetSortOffset<float>(32)], b[640], b[704]}, n, k, 15, 1);" + UNPACK, laid(*top(A[:128], 128))),
    "TopK": ("TopkTiling s; TopKTilingFunc(PLATFORM, 64, 2, 8, 4, false, TopKMode::TOPK_NORMAL, true, s); auto m = BYTES(bool, i == 1); TopK<float, false, true>(c, As<int32_t>(c)[256], a, {}, m, t, 8, s, {2, 64, 60}); All(); Cast(c[256], As<int32_t>(c)[256], RoundMode::CAST_NONE, 16);", laid(top(X.reshape(2, 64), 8)[0], np.r_[top(A[:64], 8)[1], [60] * 8])),
    "TopK, small": (INDICES + "TopkTiling s; TopKTilingFunc(PLATFORM, 32, 4, 3, 4, true, TopKMode::TOPK_NSMALL, false, s); TopK<float, true, false, false, TopKMode::TOPK_NSMALL>(c, As<int32_t>(c)[256], a, i, {}, 3, s, {4, 32, 32}, false); All(); Cast(c[256], As<int32_t>(c)[256], RoundMode::CAST_NONE, 12);", laid(top(X, 3, 1)[0], top(X, 3, 1)[1] + 32 * np.arange(4)[:, None])),
    "Arange fills its last block": ("Arange(c, 1.5f, 0.25f, 70); All(); ArithProgression(c[256], 3.0f, 2.0f, 5);", laid(1.5 + np.arange(72) / 4, 3 + 2 * np.arange(5))),
    "GLUs": ("SwiGLU(c, a, b, 2.0f, 128); All(); GeGLU(c[256], a, b, t, 128); All(); ReGlu(c[512], a, b, 128);", laid(X * Y / (1 + np.exp(-2 * Y)), X * gelu(Y), X * np.maximum(Y, 0))),
    "FasterGeluV2": ("FasterGeluV2(c, a, t, 128);", exact_gelu(X), 2.5e-2),
    "Exp by series": ("Exp<float, 10>(c, a, t, 128); All(); Exp<float, 1>(c[256], a, 128); All(); Exp<float, 0>(c[512], a, 128);", laid(np.exp(X), np.exp(np.floor(X)) * (1 + X % 1), np.exp(X))),
    "Lgamma and Digamma": ("Adds(a, a, 0.03125f, 128); All(); Lgamma(c, a, t, 128); All(); Digamma(c[256], a, 128);", laid(*(np.vectorize(each)(X + 1 / 32) for each in (math.lgamma, digamma)))),
    "Xor": ("auto m = BYTES(int16_t, i * 29); Xor(m[1024], m, m[48], t, 20); WIDEN(m[1024], 20)", [29 * i ^ 29 * (i + 48) for i in range(20)]),
    "Axpy": ("auto h = NARROW(half, a); Adds(c, b, 0.0f, 128); All(); Axpy(c, h, half(3), t, 128);", Y + 3 * X),
    "DropOut": ("auto m = BYTES(uint8_t, i % 3 == 0); DropOut(c, a, m, t, 0.5f, {2, 32, 32}); All(); DropOut(c[256], a, m, 0.5f, {2, 32, 4}); All(); DropOut(c[512], a, m, 0.5f, {2, 16, 32});", laid(2 * A[:64] * FLAGS[:64], 2 * A[:64] * np.unpackbits(FLAGS[:8].astype(np.uint8), bitorder="little"), 2 * A[:32] * FLAGS[:64].reshape(2, 32)[:, :16].ravel())),
    "Select": ("auto m = BYTES(bool, i % 3 == 0); a.SetSize(32); Select<float, bool, false>(c, a, 9.0f, m, t, {2, 16, 32}); All(); a.SetSize(64); SelectWithBytesMask(c[256], 9.0f, a, m, t, {2, 32, 32});", laid(np.where(FLAGS[:64].reshape(2, 32)[:, :16].ravel(), 9, A[:32]), np.where(FLAGS[:64], A[:64], 9))),
    "Pad": ("PadTiling s; PadTilingFunc(SHAPE(8, 5), SHAPE(8, 5), 1024, 4, s); Pad(c, a, {1, 2, 9}, t, s); All(); PadTilingFunc(SHAPE(4, 8), SHAPE(4, 7), 0, 4, s); Pad(c[256], a, {0, 1, 9}, s);", laid(np.pad(A[:40].reshape(8, 5), ((0, 0), (1, 2)), constant_values=9), np.pad(X7, ((0, 0), (0, 1)), constant_values=9))),
    "UnPad": ("UnPadTiling s; UnPadTilingFunc(SHAPE(4, 8), 0, 4, s); UnPad(c, a, {0, 1}, s);", X7),
    "Transpose 1": (transposing(1, "NZ2ND_0213"), SPLIT.swapaxes(0, 1)),
    "Transpose 2": (transposing(2, "NZ2NZ_0213"), fractals(SPLIT.swapaxes(0, 1))),
    "Transpose 3": (transposing(3, "NZ2NZ_012_WITH_N"), fractals(MERGED)),
    "Transpose 4": (transposing(4, "NZ2ND_012_WITH_N"), MERGED),
    "Transpose 5": (transposing(5, "NZ2ND_012_WITHOUT_N"), SPLIT.swapaxes(0, 1)),
    "Transpose 6": (transposing(6, "NZ2NZ_012_WITHOUT_N"), fractals(SPLIT.swapaxes(0, 1).reshape(16, 64))),
    "Transpose 7": ("ConfusionTransposeTiling s; GetConfusionTransposeOnlyTilingInfo(SHAPE(16, 32), 0, 4, s); ConfusionTranspose(c, a, TransposeType::TRANSPOSE_ND2ND_ONLY, s);", A[:512].reshape(16, 32).T),
    "TransData to blocks": ("VOLUME(2, 3, 2, 4, 4) TransData<TO_BLOCKS>(As<half>(b), NARROW(half, a), t, volume); WIDEN(As<half>(b), 1024)", VOLUME.transpose(0, 2, 3, 1)),
    "TransData to fractals": ("VOLUME(2, 3, 2, 1, 2) TransData<TO_FRACTALS>(As<half>(b), NARROW(half, a), volume); WIDEN(As<half>(b), 1024)", np.pad(VOLUME[..., :2], ((0, 14), (0, 0), (0, 0), (0, 0))).transpose(2, 3, 0, 1)),
    "TransData from blocks": ("VOLUME(2, 3, 2, 4, 4) TransData<FROM_BLOCKS>(As<half>(b), NARROW(half, a), t, volume); WIDEN(As<half>(b), 192)", A.reshape(2, 2, 16, 16).transpose(0, 3, 1, 2)[:, :3]),
}
# The most and the least bytes, by the toolkit's formulas.
SIZES = {
    "GetSinMaxMinTmpSize(SHAPE(1000), 4, true, most, least)": (8000, 512),
    "GetTanhMaxMinTmpSize(SHAPE(10), 2, false, most, least)": (1024, 1024),
    "GetPowerMaxMinTmpSize(SHAPE(1000), SHAPE(1), false, 4, false, most, least)": (20256, 1536),
    "GetPowerMaxMinTmpSize(SHAPE(1000), SHAPE(1000), false, 2, false, most, least)": (28256, 2048),
    "GetBroadCastMaxMinTmpSize(PLATFORM, SHAPE(10, 1), SHAPE(10, 20), 4, false, most, least)": (1472, 1024),
    "most = GetSoftMaxMaxTmpSize(SHAPE(4, 32), 2, false); least = GetSoftMaxMinTmpSize(SHAPE(4, 32), 2, false)": (1792, 448),
    "most = GetSoftMaxFlashV2MaxTmpSize(SHAPE(32, 1024), 2, 4, true, true); least = GetSoftMaxFlashV2MinTmpSize(SHAPE(32, 1024), 2, 4, true)": (37120, 4416),
    "GetLayerNormMaxMinTmpSize(SHAPE(2, 3, 64, 64), 4, true, most, least)": (3136, 576),
    "GetRmsNormMaxMinTmpSize(SHAPE(2, 3, 64), 2, most, least)": (3136, 544),
    "GetReduceSumMaxMinTmpSize(SHAPE(4, 128), ge::DT_FLOAT, ReducePattern::AR, true, false, most, least)": (1024, 1024),
    "GetReduceMaxMaxMinTmpSize(SHAPE(5, 20), ge::DT_FLOAT16, ReducePattern::RA, true, false, most, least)": (256, 256),
    "GetAscendDequantMaxMinTmpSize(SHAPE(4, 16), 4, most, least)": (608, 416),
    "GetTopKMaxMinTmpSize(PLATFORM, 64, 2, false, false, TopKMode::TOPK_NORMAL, true, 4, most, least)": (1280, 1280),
    "GetCumSumMaxMinTmpSize(SHAPE(20, 16), 2, true, false, most, least)": (3072, 1536),
}
# fmt: on
CASES |= {
    call: (f"uint32_t most, least; {call}; Put(c, int(most), int(least));", sizes, 0) for call, sizes in SIZES.items()
}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return routine_bench(tmp_path_factory.mktemp("bench"), [snippet(code) for code, *_ in CASES.values()])


@pytest.mark.parametrize("name", CASES)
def test_values(bench, name):
    code, expected, tolerance = (*CASES[name], 1e-5)[:3]
    expected = np.pad(np.ravel(expected), (0, 1024 - np.size(expected)))
    actual = bench.run(snippet(code), strict=True).outputs["y"]
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
