"""The functions that a formula cannot have, each with the nearest thing that works."""

from __future__ import annotations

_GROUPS = {
    "dot einsum tensordot": ("contracts any axes", "Move and merge them, and write a @ b"),
    "logcumsumexp": ("is a scan in logarithms", "Write log(cumsum(exp(x - m), axis=-1)) + m, with m the maximum"),
    "index_put put put_along_axis": ("changes its tensor", "Write y = scatter(x, index, updates, axis=0)"),
    "median kthvalue": ("picks by rank", "Write sort(x, axis=-1)[..., k]"),
    "searchsorted": ("searches a sorted tensor", "For a short one, write sum(edges < x[..., None], axis=-1)"),
    "unique bincount": (
        "gives a shape that depends on the data",
        "To count each of n values, write segment_sum(ones_like(ids), ids, n)",
    ),
    "nonzero masked_select argwhere compress extract": (
        "gives a shape that depends on the data",
        "Keep the shape, as in where(c, x, 0)",
    ),
    "conv1d conv2d conv3d unfold avg_pool2d max_pool2d": (
        "slides a window",
        "For a small one, add slices, as in x[..., :-1] * w[0] + x[..., 1:] * w[1]",
    ),
    "rand randn rand_like randn_like dropout bernoulli": (
        "draws random numbers",
        "Take them as an input, as in where(u < p, 0, x / (1 - p))",
    ),
    "empty empty_like": ("leaves its elements to be assigned", "Join the parts, as in concat([a, b], axis=-1)"),
}
REFUSALS = {name: refusal for names, refusal in _GROUPS.items() for name in names.split()}
