"""The functions that a formula cannot have, each with the nearest thing that works."""

from __future__ import annotations

_GROUPS = {
    "matmul mm bmm dot einsum linear tensordot addmm": (
        "multiplies matrices",
        "For small ones, write sum(a[..., None] * b[..., None, :, :], axis=-2)",
    ),
    "cumsum cumprod cummax cummin logcumsumexp": (
        "is a scan",
        "For a short axis, write sum(where(arange(n)[:, None] >= arange(n), x[..., None, :], 0), axis=-1)",
    ),
    "scatter scatter_add scatter_reduce index_add index_put index_copy put put_along_axis segment_sum bincount": (
        "writes by indices",
        "For few rows, write sum(where(ids[:, None] == arange(n)[:, None, None], x, 0), axis=1)",
    ),
    "topk sort argsort median kthvalue unique searchsorted": (
        "orders elements",
        "For the largest alone, write max(x, axis=-1) and argmax(x, axis=-1)",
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
