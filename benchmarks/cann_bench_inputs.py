"""The inputs of a case of the vendor's benchmark: how they are cut to a size that runs quickly, and their data."""

import math

import numpy as np

from opgen.base.arrays import convert
from opgen.base.signature import owner

CUT_LENGTH = 4_200_000


def _smaller(full, kept=None):
    """Shrinks the leading dims but for one. Each stays odd or even, and the last dim stays whole."""
    smaller = list(full)
    for axis in range(len(full) - 1):
        factor = math.prod(smaller) / CUT_LENGTH
        size = max(int(full[axis] / factor), 2) if factor > 1 and axis != kept else full[axis]
        smaller[axis] = min(size + (size - full[axis]) % 2, full[axis])
    return tuple(smaller)


def _smaller_beside(full, axis):
    """Shrinks all dims but that one."""
    axis %= len(full)
    *others, length = _smaller((*full[:axis], *full[axis + 1 :], full[axis]))
    return (*others[:axis], length, *others[axis:])


def _cut_product(shapes):
    """K stays whole. Each matrix is cut, and the vectors go with the rows or the columns."""
    (left_name, left), (right_name, right), *vectors = shapes.items()
    (rows, _), (_, columns) = _smaller(left[-2:]), _smaller_beside(right[-2:], 0)
    matrices = {left_name: (*left[:-2], rows, left[-1]), right_name: (*right[:-1], columns)}
    return matrices | {name: (min(size, rows if name == "pertoken_scale" else columns),) for name, (size,) in vectors}


def cut(task, shapes, attrs):
    """Shrinks the largest input, and the others with it."""
    if task.endswith("matmul"):
        return _cut_product(shapes)
    largest = max(shapes.values(), key=math.prod)
    small = _smaller(largest, kept=1 if task in ("cross_entropy_loss", "group_norm") else None)
    if task in ("cummin", "scatter", "top_k", "unsorted_segment_sum"):  # k and the indices still fit the axis
        small = _smaller_beside(largest, attrs.get("dim", 0))
        return {name: tuple(map(min, shape, small)) for name, shape in shapes.items()}
    if small == largest:
        return shapes
    if task == "apply_rotary_pos_emb":
        table = (small[1 + attrs["layout"]], shapes["cos"][1])
        return {"query": small, "key": small, "cos": table, "sin": table}
    if task == "cross_entropy_loss":
        return {"x": small, "target": (small[0], *small[2:])}
    if task == "moe_gating_top_k_softmax":
        return {name: small[: len(shape)] for name, shape in shapes.items()}
    if task == "group_norm":
        return {**shapes, "x": small}
    if task == "dequant_swiglu_quant":
        return {name: {"x": small, "activation_scale": small[:1]}.get(name, shape) for name, shape in shapes.items()}
    if task == "moe_finalize_routing":
        count = shapes["scales"][1] if "scales" in shapes else 1
        tokens = small[0] // count
        first = {"rows": tokens * count, "row_index": tokens * count, "bias": shapes.get("bias", (0,))[0]}
        return {name: (first.get(name, tokens), *shape[1:]) for name, shape in shapes.items()}
    return {name: tuple(map(min, shape, small[-len(shape) :])) for name, shape in shapes.items()}


def _draw(shape, dtype, low, high, rng):
    """As the benchmark does: uniform; or half NaN; or with infinities in the first and the last twentieth."""
    if dtype.kind != "float":
        return convert(rng.integers(int(low), int(high), shape, np.int32, endpoint=True), dtype)
    finite = math.isfinite(low) and math.isfinite(high)
    values = rng.random(shape, np.float32) * np.float32(high - low if finite else 2) + np.float32(low if finite else -1)
    if math.isnan(low):
        values[rng.random(shape, np.float32) < 0.5] = np.nan
    elif not finite:
        values.flat[: values.size // 20], values.flat[-(values.size // 20) :] = -np.inf, np.inf
    return convert(values, dtype)


def draw_inputs(task, shapes, dtypes, ranges, attrs, rng):
    """`dtypes` and `ranges` are by input, and `shapes` by input or by member of a list."""
    ranges = {name: tuple(map(float, ends)) for name, ends in ranges.items()}
    if task == "gather":  # its axis may have been cut
        ranges["index"] = (0, min(ranges["index"][1], shapes["x"][attrs["dim"]] - 1))
    inputs = {name: _draw(shape, dtypes[owner(name)], *ranges[owner(name)], rng) for name, shape in shapes.items()}
    # The benchmark replaces these: cos and sin are of one angle, and no row is taken twice.
    if task == "apply_rotary_pos_emb" and ranges["cos"][0] < ranges["cos"][1]:
        angles = rng.uniform(-np.pi, np.pi, shapes["cos"])
        inputs |= {"cos": convert(np.cos(angles), dtypes["cos"]), "sin": convert(np.sin(angles), dtypes["sin"])}
    if task == "moe_finalize_routing":
        distinct = rng.permutation(math.prod(shapes["rows"][:-1]))[: inputs["row_index"].size]
        inputs["row_index"] = np.where(inputs["row_index"] == -1, -1, distinct).astype(np.int32)
    if task == "scatter" and attrs["reduce"] == "update":  # nor is an element set twice
        lines, length = np.moveaxis(inputs["indices"], attrs["dim"], -1), shapes["data"][attrs["dim"]]
        every = np.broadcast_to(np.arange(length, dtype=np.int32), (*lines.shape[:-1], length))
        lines[...] = rng.permuted(every, axis=-1)[..., : lines.shape[-1]]
    return inputs
