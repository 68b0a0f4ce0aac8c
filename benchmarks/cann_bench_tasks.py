"""What each task of the vendor's benchmark means, in NumPy and apart from the specs.

Each gives a list of outputs. A task on tensor lists is written for one member.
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
}
