"""What each task of the vendor's benchmark means, in NumPy and apart from the specs.

Each gives a list of outputs. A task on tensor lists is written for one member, and an absent input is None.
"""

import math

import numpy as np


def _erf(x):
    distinct, where = np.unique(x, return_inverse=True)
    return np.array([math.erf(value) for value in distinct.tolist()], x.dtype)[where].reshape(x.shape)


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))


def _rms_norm(x, gamma, epsilon):
    return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + epsilon) * gamma


def _quantise(x):
    scale = np.maximum(np.abs(x).max(-1, keepdims=True), 1e-12) / 127
    return np.clip(np.rint(x / scale), -128, 127), scale[..., 0]


def _gelu(x, approximate):
    inner = (
        np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)) if approximate == "tanh" else _erf(x * 0.5**0.5)
    )
    return [0.5 * x * (1 + inner)]


def _adam_w(var, grad, m, v, lr, beta1, beta2, weight_decay, epsilon, step, maximize):
    first = (beta1 * m + (1 - beta1) * grad) / (1 - beta1**step)
    second = (beta2 * v + (1 - beta2) * grad * grad) / (1 - beta2**step)
    update = first / (np.sqrt(second) + epsilon) + (var * weight_decay if weight_decay else 0)
    return [var + lr * update if maximize else var - lr * update]


def _softmax(x, dim):
    e = np.exp(x - x.max(dim, keepdims=True))
    return [e / e.sum(dim, keepdims=True)]


def _add_rms_norm_dynamic_quant(x1, x2, gamma, epsilon):
    y, scale = _quantise(_rms_norm(x1 + x2, gamma, epsilon))
    return [y, x1 + x2, scale]


def _swi_glu(x, dim):
    gate, up = np.split(x, 2, dim)
    return [gate * _sigmoid(gate) * up]


def _rotary(query, key, cos, sin, layout, **attrs):
    """Each pair is a complex number, and is multiplied by cos + i sin."""
    cos, sin = (np.expand_dims(table, 1 - layout) for table in (cos, sin))
    half = cos.shape[-1]
    real, imaginary = (
        (np.s_[..., :half], np.s_[..., half:]) if attrs["rotaryMode"] == "half" else (np.s_[..., ::2], np.s_[..., 1::2])
    )
    outputs = [np.empty_like(query), np.empty_like(key)]
    for x, y in zip((query, key), outputs, strict=True):
        y[real], y[imaginary] = x[real] * cos - x[imaginary] * sin, x[imaginary] * cos + x[real] * sin
    return outputs


def _cross_entropy(x, target, reduction, ignore_index):
    scores, classes = np.moveaxis(x, 1, -1).reshape(-1, x.shape[1]), target.reshape(-1)
    shifted = scores - scores.max(1, keepdims=True)
    losses = np.log(np.exp(shifted).sum(1)) - shifted[np.arange(classes.size), classes]
    counted = classes != ignore_index
    if reduction == "none":
        return [np.where(counted, losses, 0).reshape(target.shape)]
    return [np.asarray(losses[counted].mean() if reduction == "mean" else losses[counted].sum())]


def _dequant_swiglu_quant(x, weight_scale, activation_scale, quant_scale, activate_left):
    if x.dtype.kind == "i":
        x = x.astype(weight_scale.dtype) * weight_scale * activation_scale.reshape(-1, 1)
    gate, up = np.split(x, 2, -1)[:: 1 if activate_left else -1]
    h = gate * _sigmoid(gate) * up * (1 if quant_scale is None else quant_scale)
    scale = np.maximum(np.abs(h).max(-1) / 127, 1e-12)
    return [np.clip(np.rint(h / scale.reshape(-1, 1)), -128, 127), scale]


def _gather(x, index, dim):
    places = list(np.indices(index.shape, sparse=True))
    places[dim] = index
    return [x[tuple(places)]]


def _group_norm(x, gamma, beta, num_groups, epsilon):
    groups, by_channel = x.reshape(len(x), num_groups, -1), (-1, *[1] * (x.ndim - 2))
    normal = (groups - groups.mean(-1, keepdims=True)) / np.sqrt(groups.var(-1, keepdims=True) + epsilon)
    return [normal.reshape(x.shape) * gamma.reshape(by_channel) + beta.reshape(by_channel)]


def _moe_finalize_routing(rows, row_index, skip1, skip2, bias, scales, expert, drop_pad_mode):
    rows, count = rows.reshape(-1, rows.shape[-1]), 1 if scales is None else scales.shape[1]
    tokens = row_index.size // count
    y = sum((skip for skip in (skip1, skip2) if skip is not None), np.zeros((tokens, rows.shape[1]), rows.dtype))
    for k in range(count):
        own = row_index[k::count] if drop_pad_mode >= 2 else row_index[k * tokens : (k + 1) * tokens]
        term = rows[own] + (0 if bias is None else bias[expert[:, k]])
        term[own == -1] = 0
        y += term if scales is None else term * scales[:, k : k + 1]
    return [y]


def _strided_slice(x, begin, end, strides, **masks):
    def subscript(k):
        marked = {name.removesuffix("_mask") for name, mask in masks.items() if mask >> k & 1}
        for name, entry in (("new_axis", None), ("ellipsis", ...), ("shrink_axis", begin[k])):
            if name in marked:
                return entry
        return slice(None if "begin" in marked else begin[k], None if "end" in marked else end[k], strides[k])

    return [x[tuple(map(subscript, range(len(begin))))]]


def _cummin(x, dim):
    """Of equal elements the last counts, and NaN is below all."""
    values = np.minimum.accumulate(x, dim)
    places = np.indices(x.shape, np.int32, sparse=True)[dim]
    return [values, np.maximum.accumulate(np.where((x == values) | np.isnan(x), places, 0), dim)]


def _scatter(data, indices, updates, dim, reduce):
    places = list(np.indices(indices.shape, sparse=True))
    places[dim] = indices
    y, flat = data.flatten(), np.ravel_multi_index(places, data.shape).reshape(-1)
    if reduce == "update":
        y[flat] = updates.reshape(-1)
    else:
        combine = {"add": np.add, "multiply": np.multiply, "amax": np.maximum, "amin": np.minimum}[reduce]
        combine.at(y, flat, updates.reshape(-1))
    return [y.reshape(data.shape)]


def _unsorted_segment_sum(data, segment_ids, num_segments):
    y = np.zeros((num_segments, *data.shape[1:]), data.dtype)
    np.add.at(y, segment_ids, data)
    return [y]


def _top_k(x, k, dim, largest=True):
    """Equal elements keep their order, and NaN is above all."""
    rows = np.moveaxis(x, dim, -1)
    rows = rows.astype(np.float32) if x.dtype == np.float16 else rows  # which NumPy sorts faster
    if largest:
        order = rows.shape[-1] - 1 - np.argsort(rows[..., ::-1], kind="stable")[..., ::-1][..., :k]
    else:
        order = np.argsort(rows, kind="stable")[..., :k]
    order = np.moveaxis(order, -1, dim)
    return [np.take_along_axis(x, order, dim), order]


def _moe_gating_top_k_softmax(x, finished, k):
    y, experts = _top_k(*_softmax(x, -1), k, -1)
    if finished is not None:
        experts[finished] = x.shape[-1]
    return [y, experts, np.arange(y.size).reshape(k, -1).T.reshape(y.shape)]


def _quant_matmul(x1, x2, scale, offset, pertoken_scale, bias, output_dtype):
    """The sums are exact in float64. The caller rounds to `output_dtype`."""
    whole_bias = bias is not None and bias.dtype.kind == "i"
    sums = x1.astype(np.float64) @ x2.astype(np.float64) + (bias if whole_bias else 0)
    y = sums.astype(scale.dtype) * scale + (0 if offset is None else offset)
    y = y if pertoken_scale is None else y * pertoken_scale[:, None]
    return [y if bias is None or whole_bias else y + bias]


def _weight_quant_batch_matmul(x, weight, scale, offset, bias, rounded=lambda values: values):
    """`rounded` follows each step of the dequantisation."""
    weight = weight.astype(x.dtype)
    weight = rounded((weight if offset is None else rounded(weight + offset)) * scale)
    return [x @ weight + (0 if bias is None else bias)]


EXACT = ("gather", "strided_slice", "transpose", "cummin", "top_k")  # they only choose among their inputs' elements
TASKS = {
    "foreach_addcdiv_scalar": lambda x1, x2, x3, scalar: [x1 + x2 / x3 * scalar],
    "foreach_norm": lambda x, scalar: [np.asarray(np.linalg.norm(x.reshape(-1), scalar))],
    "swi_glu": _swi_glu,
    "exp": lambda x, base, scale, shift: [np.exp((scale * x + shift) * (math.log(base) if base > 0 else 1))],
    "gelu": _gelu,
    "masked_scale": lambda x, mask, scale: [x * mask * scale],
    "mish": lambda x: [x * np.tanh(np.logaddexp(0, x))],
    "sigmoid": lambda x: [_sigmoid(x)],
    "apply_adam_w": _adam_w,
    "arg_max": lambda x, dim, keepdim: [np.argmax(x, dim, keepdims=keepdim)],
    "dynamic_quant": _quantise,
    "maximum": lambda x1, x2: [np.maximum(x1, x2)],
    "rms_norm": lambda x, gamma, epsilon: [_rms_norm(x, gamma, epsilon)],
    "softmax": _softmax,
    "add_rms_norm_dynamic_quant": _add_rms_norm_dynamic_quant,
    "apply_rotary_pos_emb": _rotary,
    "cross_entropy_loss": _cross_entropy,
    "dequant_swiglu_quant": _dequant_swiglu_quant,
    "gather": _gather,
    "gcd": lambda x1, x2: [np.gcd(x1, x2)],
    "group_norm": _group_norm,
    "moe_finalize_routing": _moe_finalize_routing,
    "strided_slice": _strided_slice,
    "transpose": lambda x, perm: [x.transpose(perm)],
    "cummin": _cummin,
    "scatter": _scatter,
    "unsorted_segment_sum": _unsorted_segment_sum,
    "top_k": _top_k,
    "moe_gating_top_k_softmax": _moe_gating_top_k_softmax,
    "quant_matmul": _quant_matmul,
    "weight_quant_batch_matmul": _weight_quant_batch_matmul,
}
