"""Seeded random formulas with views, gathers, scans, sorts, scatters and products, each beside its plain NumPy.

`python tests/random_views.py 0 499` runs them on the model. `python tests/random_views.py 7` prints one.

A formula grows a line at a time, on several calls at once, and a line stays only if NumPy can run it on all of them.
"""

import collections
import math
import random
import re
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass, field

import numpy as np
from support import spec_text

import opgen

MAX_ELEMENTS = 150_000
FLOATS = {"float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}  # each with its precision


def inside(indices, size):
    """A gather wraps a negative index, and clamps what is still out of range."""
    return np.clip(np.where(indices < 0, indices + size, indices), 0, size - 1)


def along(axis, x, cut):
    return x[(slice(None),) * range(x.ndim)[axis] + (cut,)]


def logsumexp(x, axis, keepdims=False):
    """Through the maximum, as it is written in NumPy, so an empty axis has no answer."""
    peak = x.max(axis, keepdims=True)
    total = peak + np.logaddexp.reduce(x - peak, axis, keepdims=True)
    return total if keepdims else total.squeeze(axis)


def ranks(x, axis, descending=False):
    return np.argsort(-x if descending else x, axis, kind="stable")


def top(x, count, axis, largest=True):
    """The places of the first `count`, which there must be."""
    if count > x.shape[axis]:
        raise ValueError
    return along(axis, ranks(x, axis, largest), slice(count))


def last_extreme(x, axis, fold):
    places = np.indices(x.shape)[axis]
    return np.maximum.accumulate(np.where(x == fold.accumulate(x, axis), places, 0), axis)


def scattered(x, index, updates, axis, fold=None):
    """One by one. A negative index wraps, and what is still out of range is dropped. A flat index is one for a row."""
    y, size = np.moveaxis(x, axis, 0).copy(), x.shape[axis]
    updates = np.moveaxis(updates, axis, 0)
    index = np.broadcast_to(index, updates.T.shape).T if index.ndim == 1 else np.moveaxis(index, axis, 0)
    for at, update in zip(index, updates, strict=True):
        at, update = np.asarray(at), np.asarray(update)
        hit = (-size <= at) & (at < size)
        place = (at[hit], *(each[hit] for each in np.indices(at.shape)))
        y[place] = fold(y[place], update[hit]) if fold else update[hit]
    return np.moveaxis(y, 0, axis)


NUMPY = {"np": np, "erf": np.vectorize(math.erf, "d")}
NUMPY |= {each.__name__: each for each in (inside, along, logsumexp, ranks, top, last_extreme, scattered)}

# NumPy text that gives None does not apply to those shapes.
# Each row is the spellings of a line, and its NumPy if that is not the first spelling. `v` is the newest value, `u` any
# other, `a` and `b` axes, `n` and `m` small counts, and `k` a small number of either sign. `at[s]` is `s` along `a`.
# fmt: off
VIEWS = [
    ("{v}{at[{m}:]}", None), ("{v}{at[:-{n}]}", None), ("{v}{at[{k}::{n}]}", None), ("{v}{at[::-{n}]}", None),
    ("{v}{at[{k}]}", None), ("{v}{at[None]}", None), ("{v}{at[: {v}.shape[{a}] // 2 + 1]}", None),
    ("{v}[..., 0::2]", None), ("{v}[..., 1::2]", None), ("{v}[1:, ..., :-1]", None),
    ("{v}.narrow({a}, 1, {n})", "along({a}, {v}, slice(1, 1 + {n}))"),
    ("slice({v}, [{m}, 0], [-1, {n}], [{n}, -1])", "{v}[{m} :: {n}, np.arange({n})[::-1]] if {m} <= len({v}) else None"),
    ("{v}.T | transpose({v})", None), ("{v}.swapaxes(-1, -2) | {v}.mT | torch.transpose({v}, -2, -1)", None),
    ("np.swapaxes({v}, {a}, {b}) | torch.transpose({v}, {a}, {b})", None), ("np.moveaxis({v}, {a}, {b})", None),
    ("np.transpose({v}, {perm}) | {v}.permute({perm})", None), ("np.flip({v}, {a}) | {v}.flip({a})", None),
    ("{v}.reshape(-1) | {v}.flatten()", None), ("{v}.reshape({v}.shape[0], -1) | {v}.view({v}.size(0), -1)", None),
    ("{v}.reshape(-1, {v}.shape[-1])", None), ("{v}.reshape({v}.shape[:-1] + ({n}, -1)) | {v}.unflatten(-1, ({n}, -1))", None),
    ("{v}.reshape({v}.shape[:-2] + ({v}.shape[-2] * {v}.shape[-1],)) | {v}.flatten(-2)", None),
    ("{v}.reshape({u}.shape) | {v}.view_as({u})", None), ("{v}.reshape(*{v}.shape[:-2], {v}.shape[-1], {v}.shape[-2])", None),
    ("np.expand_dims({v}, {a}) | {v}.unsqueeze({a})", None), ("np.squeeze({v}, {a}) | {v}.squeeze({a})", None),
    ("np.broadcast_to({v}, ({n},) + {v}.shape) | {v}.expand({n}, *{v}.shape)", None), ("np.broadcast_to({v}, {u}.shape) | {v}.expand_as({u})", None),
    ("np.tile({v}, ({n}, {m})) | torch.tile({v}, ({n}, {m}))", None), ("np.repeat({v}, {n}, {a}) | {v}.repeat_interleave({n}, dim={a})", None),
    ("np.split({v}, 2, {a})[1] | chunk({v}, 2, dim={a})[1]", None), ("np.split({v}, 3, {a})[0] | split({v}, 3, axis={a})[0]", None),
    ("np.split({v}, [1, {n} + 1], {a})[1] | torch.split({v}, [1, {n}], dim={a})[1]", None), ("{v}.copy() | {v}.clone()", None),
    ("np.roll({v}, {k}, {a}) | torch.roll({v}, {k}, dims={a})", None), ("np.tril({v}, {k})", "np.tril({v}, {k}) if {v}.ndim > 1 else None"),
]
JOINS = [
    ("np.concatenate([{v}, {u}], {a}) | torch.cat(({v}, {u}), dim={a})", None), ("np.concatenate([{w}, {v}, {u}], axis={a})", None),
    ("np.concatenate([{v}, {longer}], {a}) | concat([{v}, {longer}], axis={a})", None), ("np.concatenate([{longer}, {v}], {a})", None),
    ("np.stack([{v}, {u}], {a}) | torch.stack([{v}, {u}], dim={a})", None), ("np.stack([{v}, {w}], -1).reshape({v}.shape[:-1] + (-1,))", None),
    ("np.concatenate([-{v}[..., {v}.shape[-1] // 2 :], {v}[..., : {v}.shape[-1] // 2]], -1)", None),
    ("F.pad({v}, ({n}, {m}), value=3)", "np.pad({v}, [(0, 0)] * ({v}.ndim - 1) + [({n}, {m})], constant_values=3)"),
    ("F.pad({v}, (0, 1, {n}, 0), '{torch_mode}')", "np.pad({v}, [(0, 0)] * ({v}.ndim - 2) + [({n}, 0), (0, 1)], '{mode}') if min({v}.shape[-2] - {n}, {v}.shape[-1] - 1) > 0 else None"),
]
GATHERS = [
    ("{v}{at[{ids}]} | take({v}, {ids}, axis={a})", "np.take({v}, inside({ids}, {v}.shape[{a}]), {a})"),
    ("{v}[{ids}] | F.embedding({ids}, {v})", "{v}[inside({ids}, len({v}))]"),
    ("{v}[{ids} * 2 - 1]", "{v}[inside({ids} * 2 - 1, len({v}))]"),
    ("{v}[{ids}, {ids} % 5]", "{v}[inside({ids}, len({v})), inside({ids} % 5, {v}.shape[1])]"),
    ("take_along_axis({v}, {index}, axis={a}) | torch.gather({v}, {a}, {index})", "np.take_along_axis({v}, inside({index}, {v}.shape[{a}]), {a})"),
    ("take_along_axis({v}, {column}[..., None], axis=-1)[..., 0]", "np.take_along_axis({v}, inside({column}, {v}.shape[-1])[..., None], -1)[..., 0]"),
    ("gather({v}, {cropped}, axis=0)", "np.take_along_axis({v}[(slice(None), *map(slice, {cropped}.shape[1:]))], inside({cropped}, len({v})), 0)"),
    ("{v}{at[arange({v}.shape[{a}]) // {n}]}", "np.take({v}, np.arange({v}.shape[{a}]) // {n}, {a})"),
]
OPTIONS = [
    ("{v} + {maybe} if {maybe} is not None else {v}", None), ("{v} if {maybe} is None else {v} * {maybe}", None),
    ("np.concatenate([{maybe_longer}, {v}], {a}) if {maybe_longer} is not None else {v}", None),
    ("{v}{at[{maybe_ids}]} if {maybe_ids} is not None else {v}", "np.take({v}, inside({maybe_ids}, {v}.shape[{a}]), {a}) if {maybe_ids} is not None else {v}"),
    ("{v} if {flag} else {v}{at[::2]}", None), ("{v}.swapaxes(0, -1) if {n} > 1 else {v} + 1", None),
]
ARITHMETIC = [
    ("{v} + {u}", None), ("{v} - {u}", None), ("{v} * {w}", None), ("{v} + {w}", None), ("{v} * {u}", None), ("{v} * {k} + 1", None),
    ("{v}{at[1:]} - {v}{at[:-1]}", None), ("{v}[..., None] * {v}[..., None, :2]", None),
    ("{v} + np.arange({v}.shape[-1]) % 7", None), ("{v} + {v}.shape[{a}] % 5 - {dim}", None), ("{v} + np.ones_like({u})", None),
    ("{v}.sum({a}) | sum({v}, axis={a})", None), ("{v}.sum({a}, keepdims=True) | {v}.sum(dim={a}, keepdim=True)", None),
    ("{v}.sum((0, -1))", None), ("{v}.sum() + {u}", None),
]
SELECTIONS = [
    ("np.maximum({v}, {u}) | torch.max({v}, {u})", None), ("np.minimum({v}, {w})", None), ("abs({v})", None),
    ("np.max({v}, {a}) | {v}.amax({a}) | torch.max({v}, dim={a}).values", None), ("{v}.min(axis={a}, keepdims=True)", None),
    ("np.where({mask}, {v}, -2) | {v}.masked_fill(~{mask}, -2)", None),
]
ON_EXACT = [  # a rounding error would change their result by much
    ("np.where({v} > 0, {v}, {w})", None), ("np.argmax({v}, {a}) | {v}.argmax(dim={a})", None), ("({v} > 0).sum({a})", None),
    ("np.where(np.any({v} > 1, axis={a}, keepdims=True), {v}, 0)", None), ("{v} - {v}.max(axis={a}, keepdims=True)", None),
    ("np.take_along_axis({v}, np.argmin({v}, axis={a}, keepdims=True), {a})", None),
]
ON_INTEGERS = [("{v} // {n}", None), ("{v} % 7", None), ("np.gcd({v}, {w})", None), ("({v} ^ {w}) >> 1", None), ("{v} * 0.25", None)]
ON_FLOATS = [
    ("silu({v}) | F.silu({v})", "{v} * (1 + np.tanh({v} / 2)) / 2"), ("gelu({v})", "{v} * (1 + erf({v} / 2**0.5)) / 2"),
    ("softplus({v})", "np.logaddexp({v}, 0)"), ("np.tanh({v})", None), ("np.square({v}) / {v}.shape[-1] ** 0.5", None),
    ("{v}.mean({a}) | mean({v}, axis={a})", None), ("{v} - {v}.mean({a}, keepdims=True)", None),
    ("softmax({v}, axis={a}) | {v}.softmax(dim={a})", "np.exp({v} - logsumexp({v}, {a}, True))"),
    ("F.log_softmax({v}, {a})", "{v} - logsumexp({v}, {a}, True)"), ("logsumexp({v}, axis={a})", None),
    ("{v}.var({a}, keepdims=True) | torch.var({v}, {a}, unbiased=False, keepdim=True)", None), ("np.var({v}, {a}, ddof=1) | {v}.var(dim={a})", None),
    ("{v} * rsqrt(mean({v} * {v}, axis={a}, keepdims=True) + 0.1) * {w}", "{v} / np.sqrt(np.mean({v} * {v}, {a}, keepdims=True) + 0.1) * {w}"),
    ("F.layer_norm({v}, {v}.shape[-1:], eps=0.1)", "({v} - {v}.mean(-1, keepdims=True)) / np.sqrt({v}.var(-1, keepdims=True) + 0.1)"),
]
SCANS = [
    ("np.cumsum({v}, {a}) | {v}.cumsum(dim={a})", None), ("np.cumsum({v} * {w}, {a}) - {v}", None), ("np.cumsum({v})", None),
    ("np.cumsum(np.cumsum({v}, {a}) / 64, {a})", None), ("np.cumprod(1 + np.tanh({v}) / 4096, {a})", None),
    ("torch.cummax({v}, {a}).values", "np.maximum.accumulate({v}, {a})"), ("cummin({v}, axis={a})[0]", "np.minimum.accumulate({v}, {a})"),
]
SORTS = [
    ("np.sort({v}, {a}) | torch.sort({v}, dim={a}).values", None), ("{v}.sort(dim={a}, descending=True).values", "-np.sort(-{v}, {a})"),
    ("topk({v}, {n}, axis={a}).values | {v}.topk({n}, {a})[0]", "np.take_along_axis({v}, top({v}, {n}, {a}), {a})"),
    ("topk(abs({v}), ({v}.shape[-1] + 1) // 2, largest=False).values", "np.sort(abs({v}))[..., : ({v}.shape[-1] + 1) // 2]"),
]
PLACES = [  # of exact values, whose ties are ties in every dtype
    ("argsort({v}, axis={a})", "ranks({v}, {a})"), ("{v}.argsort(dim={a}, descending={flag})", "ranks({v}, {a}, {flag})"),
    ("topk({v}, {n}, axis={a}, largest={flag}).indices", "top({v}, {n}, {a}, {flag})"),
    ("cummax({v}, axis={a}).indices", "last_extreme({v}, {a}, np.maximum)"), ("{v}.cummin({a})[1]", "last_extreme({v}, {a}, np.minimum)"),
]
SCATTERS = [
    ("scatter({v}, {index}, {updates}, axis={a}) | {v}.scatter({a}, {index}, {updates})", "scattered({v}, {index}, {updates}, {a})"),
    ("{v}.scatter_add({a}, {index}, {updates} * 2)", "scattered({v}, {index}, {updates} * 2, {a}, np.add)"),
    ("{v}.scatter_reduce({a}, {index}, {updates}, 'amax')", "scattered({v}, {index}, {updates}, {a}, np.maximum)"),
    ("scatter({v}, {index}, {updates} % 2 + 1, axis={a}, reduce='multiply')", "scattered({v}, {index}, {updates} % 2 + 1, {a}, np.multiply)"),
    ("{v}.index_add({a}, {rows}, {updates})", "scattered({v}, {rows}, {updates}, {a}, np.add)"),
    ("{v}.index_copy({a}, {rows}, {updates})", "scattered({v}, {rows}, {updates}, {a})"),
    ("{v}.index_reduce({a}, {rows}, {updates}, 'amin')", "scattered({v}, {rows}, {updates}, {a}, np.minimum)"),
    ("segment_sum({v}, {segments}, {n} + 4)", "scattered(np.zeros_like({v}, shape=({n} + 4, *{v}.shape[1:])), {segments}, {v}, 0, np.add)"),
]
PRODUCTS = [
    ("{v} @ {right} | torch.matmul({v}, {right})", None), ("F.linear({v}, {weight}) | {v} @ {weight}.T", "{v} @ {weight}.T"),
    ("{left} @ {v}", None), ("{v} @ {v}.swapaxes(-1, -2)", None), ("{v}.swapaxes(-1, -2) @ {v}", None),
    ("relu({v} @ {right} - 1)", "np.maximum({v} @ {right} - 1, 0)"),
]
# fmt: on


@dataclass(eq=False)
class Call:
    """`names` has every tensor, attribute and value, in int64 and float64. `rough` has them in float32."""

    names: dict = field(default_factory=dict)
    rough: dict = field(default_factory=dict)
    needed: bool = True  # a line must work on it. An empty call is dropped where NumPy has no answer


class Formula:
    def __init__(self, seed):
        self.rng, self.data = random.Random(seed), np.random.default_rng(seed)
        rng = self.rng
        self.dtype = rng.choice(["float32"] * 4 + ["float16"] * 3 + ["bfloat16", "int32", "int16", "int64", "int8"])
        self.declared, self.inputs, self.attrs, self.lines = rng.random() < 0.6, {}, {}, {}
        self.optional, self.exact = set(), {"x"}
        shapes = self._shapes()
        self.calls = [Call(needed=0 not in shape) for shape in shapes]
        self._new_input("x", self.dtype, shapes)
        self.dims = {}  # the names of dims, by their sizes in the calls
        self.shapes = {"x": self._declaration("x")}
        self.named = {name: sizes for sizes, name in self.dims.items()}
        self.values = ["x"]
        for _ in range(rng.choice([1, 2, 3, 3, 4, 4, 5, 6, 7])):
            any(self._try_line() for _ in range(200))
        self._finish()

    def _shapes(self):
        """Two small calls, one with several tiles and cores, and sometimes an empty one."""
        rng, rank = self.rng, self.rng.choice([1, 2, 2, 2, 3, 3, 3, 4])
        units = [rng.choice([1, 1, 2, 6]) for _ in range(rank)]
        small = [[unit * rng.choice([1, 2, 3, 4, 5, 8]) + (unit == 1) * n for unit in units] for n in (0, 2)]
        large = [unit * rng.choice([2, 3]) for unit in units]
        while math.prod(large) < 20_000:
            axis = rng.randrange(rank)
            large[axis] = rng.choice([2 * large[axis], large[axis] + units[axis] * rng.randint(1, large[axis])])
            large[axis] = min(large[axis], 45_000 // (math.prod(large) // large[axis]) // units[axis] * units[axis])
        shapes = [*small, large]
        if rank > 1 and rng.random() < 0.2:  # a last dim that the spec may fix
            size = rng.choice([4, 16, 24, 64])
            shapes = [[*shape[:-1], size] for shape in small] + [[*small[1][:-2], 400, size]]
            shapes[2][0] = shapes[2][0] if math.prod(shapes[2]) < MAX_ELEMENTS // 3 or rank == 2 else 2
            shapes[2][1:-2] = [2] * len(shapes[2][1:-2])
        if rng.random() < 0.15:
            shapes[1] = [2, *shapes[1]]
        return shapes + [[0, *shapes[0][1:]]] * (rng.random() < 0.25)

    def _new_input(self, name, dtype, shapes, bounds=None, optional=False):
        absent = self.rng.randrange(3)
        for number, (call, shape) in enumerate(zip(self.calls, shapes, strict=True)):
            if dtype in FLOATS:  # multiples of 1/32 below 4, which every float dtype holds
                array = np.clip(np.rint(self.data.standard_normal(shape) * 32), -127, 127) / 32
            elif dtype == "bool":
                array = self.data.random(shape) < 0.6
            else:
                bound = bounds[number] + 2 if bounds else 50
                array = self.data.integers(-bound, bound + 1, shape)
            self._set(call, name, None if optional and number == absent else np.asarray(array))
        self.inputs[name] = dtype
        self.optional |= {name} if optional else set()
        return name

    def _set(self, call, name, value):
        call.names[name] = value
        is_float = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        call.rough[name] = value.astype(np.float32) if is_float else value

    def _new_attr(self, kind, values):
        name = f"p{len(self.attrs)}"
        self.attrs[name] = kind
        for call, value in zip(self.calls, values, strict=True):
            self._set(call, name, value)
        return name

    def _number(self, choices):
        if self.rng.random() < 0.75:
            return str(self.rng.choice(choices))
        return self._new_attr("int", [self.rng.choice(choices) for _ in self.calls])

    def _blank(self, key, filled):
        """What stands for it in a row. It may add an input or an attribute."""
        rng, v = self.rng, self.values[-1]
        shapes = [call.names[v].shape for call in self.calls]
        rank, name, optional = min(map(len, shapes)), f"{key}{len(self.inputs)}", key.startswith("maybe")
        own = self.dtype if (self.calls[0].names[v].dtype.kind == "f") == (self.dtype in FLOATS) else None
        own = own or ("int32" if self.dtype in FLOATS else "float32")
        whole = rng.choice(["int32", "int64"])

        def resized(sizes):
            axes = [eval(filled["a"], {}, call.names) for call in self.calls]
            changed = [list(shape) for shape in shapes]
            for shape, axis, size in zip(changed, axes, sizes, strict=False):
                shape[axis] = size
            return changed

        longest = [max(shape, default=1) for shape in shapes]
        match key.removeprefix("maybe_"):
            case "v" | "u":
                return v if key == "v" else rng.choice(self.values)
            case "a" | "b":
                return self._number([*range(-rank, rank), -1])
            case "n" | "m" | "k":
                return self._number([-2, -1, 0, 1, 3] if key == "k" else [1, 2, 2, 3])
            case "dim":
                return rng.choice([*self.named, "1"]) + " % 3"
            case "flag":
                return self._new_attr("bool", [number % 2 == 0 for number in range(len(self.calls))])
            case "mode":
                return {"replicate": "edge", "circular": "wrap"}.get(filled["torch_mode"], filled["torch_mode"])
            case "torch_mode":
                return rng.choice(["constant", "replicate", "reflect", "circular"])
            case "perm":
                if rng.random() < 0.5:
                    return str(tuple(rng.sample(range(rank), rank)))
                return self._new_attr("list_int", [rng.sample(range(len(shape)), len(shape)) for shape in shapes])
            case "w" | "maybe" | "mask":
                kept, ones = rng.randint(0, rank), {-1 - axis for axis in range(rank) if rng.random() < 0.25}
                dims = [[1 if axis in ones else shape[axis] for axis in range(-kept, 0)] for shape in shapes]
                return self._new_input(name, "bool" if key == "mask" else own, dims, optional=optional)
            case "longer":
                return self._new_input(name, own, resized([1, 5, 33, 2]), optional=optional)
            case "ids":
                dims = rng.choice([[[3], [1], [45], [2]], [[2, 3], [1, 1], [9, 4], [0, 2]], [[7], [20], [300], [0]]])
                return self._new_input(name, whole, dims[: len(shapes)], self._sizes(filled, shapes), optional)
            case "index":
                return self._new_input(name, whole, resized([4, 1, 19, 3]), self._sizes(filled, shapes))
            case "rows":
                return self._new_input(name, whole, [[4], [1], [19], [3]][: len(shapes)], self._sizes(filled, shapes))
            case "updates":
                return self._new_input(name, own, resized([4, 1, 19, 3]))
            case "segments":
                return self._new_input(name, whole, [shape[:1] for shape in shapes], [5] * len(shapes))
            case "right" | "weight" | "left":
                inner = [shape[-2 if key == "left" and len(shape) > 1 else -1] for shape in shapes]
                dims = [[k, n] if key == "right" else [n, k] for k, n in zip(inner, [3, 1, 35, 16], strict=False)]
                return self._new_input(name, own, dims)
            case "column":
                return self._new_input(name, whole, [shape[:-1] for shape in shapes], [shape[-1] for shape in shapes])
            case _:
                dims = [[5, *(size - size // 3 for size in shape[1:])] for shape in shapes]
                return self._new_input(name, whole, dims, longest)

    def _sizes(self, filled, shapes):
        return [shape[eval(filled["a"], {}, call.names)] for call, shape in zip(self.calls, shapes, strict=True)]

    def _filled(self, template, filled):
        def blank(found):
            if found[1] not in filled:
                filled[found[1]] = self._blank(found[1], filled)
            return filled[found[1]]

        def subscript(found):
            axis = int(filled["a"])  # which fails for an attribute
            return f"[{':, ' * axis}{found[1]}]" if axis >= 0 else f"[..., {found[1]}{', :' * (-1 - axis)}]"

        return re.sub(r"\{at\[(.*?)\]\}", subscript, re.sub(r"\{(\w+)\}", blank, template))

    def _try_line(self):
        rng, v = self.rng, self.values[-1]
        is_float = self.calls[0].names[v].dtype.kind == "f"
        groups = [VIEWS] * 4 + [JOINS, GATHERS, OPTIONS, ARITHMETIC, ARITHMETIC, SELECTIONS]
        groups += [ON_FLOATS] * 2 if is_float else [ON_INTEGERS]
        groups += [SCANS, SORTS, SCATTERS] + [ON_EXACT, PLACES] * (v in self.exact)
        # The cube unit rounds a computed operand to the dtype of the inputs, and takes no other integers than int8.
        is_kept = self.dtype == "float32" or v in self.exact
        groups += [PRODUCTS] * (is_kept if is_float else (v, self.dtype) == ("x", "int8"))
        group = rng.choice(groups)
        spellings, numpy = rng.choice(group)
        spellings, name = spellings.split(" | "), f"t{len(self.lines)}"
        if re.search(r"\{a|pad|topk|segment", spellings[0]) and any(call.names[v].ndim == 0 for call in self.calls):
            return False  # NumPy lets some functions take the axis -1 of a scalar
        try:
            filled = {}
            filled["a"] = self._blank("a", filled)
            text = self._filled(rng.choice(spellings), filled)
            numpy = self._filled(numpy or spellings[0], filled)
            results = [self._evaluated(numpy, call) for call in self.calls]
        except (ValueError, IndexError, TypeError):
            return False
        if any(result is None and call.needed for result, call in zip(results, self.calls, strict=True)):
            return False
        kept = [(call, result) for call, result in zip(self.calls, results, strict=True) if result is not None]
        self.calls = [call for call, _ in kept]
        for call, (value, rough) in kept:
            call.names[name], call.rough[name] = value, rough
        uses = set(re.findall(r"\b(?:x|t\d+)\b", text))
        moves = group in (VIEWS, JOINS, GATHERS, SELECTIONS, SORTS) or kept[0][1][0].dtype.kind != "f"
        self.exact |= {name} if moves and uses <= self.exact else set()
        self.lines[name] = text, numpy
        self.values.append(name)
        return True

    def _evaluated(self, numpy, call):
        """None where there is no answer that is fit to compare."""
        dims = {name: sizes[self.calls.index(call)] for name, sizes in self.named.items()}
        try:
            with np.errstate(all="raise", under="ignore"), warnings.catch_warnings():
                warnings.simplefilter("error")
                value = np.asarray(eval(numpy, {**NUMPY, **dims, **call.names}))
                if (
                    value.dtype == object
                    or value.size > MAX_ELEMENTS
                    or value.ndim > 6
                    or (call.needed and not value.size)
                ):
                    return None
                rough = np.asarray(eval(numpy, {**NUMPY, **dims, **call.rough}))
        except (ValueError, IndexError, ZeroDivisionError, TypeError, FloatingPointError, Warning):
            return None
        return (value, rough) if np.all(np.abs(value) < (3e4 if value.dtype.kind == "f" else 2**23)) else None

    def _declaration(self, name):
        """Dims that have the same size in every call get one name. `...` covers a rank that varies."""
        rng, shapes = self.rng, [getattr(call.names[name], "shape", None) for call in self.calls]
        if not self.declared or (name != "x" and rng.random() < 0.15):
            return None
        ranks = {len(shape) for shape in shapes if shape is not None}
        if len(ranks) > 1 and name != "x":
            return None
        shown = rng.randint(1, min(ranks)) if len(ranks) > 1 or (name == "x" and rng.random() < 0.2) else min(ranks)
        dims = ["..."] * (len(ranks) > 1 or shown < min(ranks))
        for axis in range(-shown, 0):
            sizes = tuple(shape and shape[axis] for shape in shapes)
            there = set(sizes) - {None}
            alike = [n for s, n in self.dims.items() if all(a in (None, b) for a, b in zip(sizes, s, strict=False))]
            if len(there) == 1 and (there == {1} or rng.random() < 0.7):
                dims.append(there.pop())
            else:
                new = -1 if None in sizes else "NCHWABDEGJKLMPQRSUV"[len(self.dims) % 19] * (1 + len(self.dims) // 19)
                dims.append(alike[0] if alike else new if new == -1 else self.dims.setdefault(sizes, new))
        return dims

    def _finish(self):
        """Chooses the outputs, and leaves out what they do not need."""
        rng = self.rng
        others = [name for name in self.values[1:-1] if rng.random() < 0.2][:2]
        live = {self.values[-1], *others}
        for name, (text, _) in reversed(self.lines.items()):
            live |= set(re.findall(r"\w+", text)) if name in live else set()
        self.lines = {name: line for name, line in self.lines.items() if name in live}
        self.inputs = {name: dtype for name, dtype in self.inputs.items() if name in live or name == "x"}
        self.attrs = {name: kind for name, kind in self.attrs.items() if name in live}
        self.shapes |= {name: self._declaration(name) for name in self.inputs if name != "x"}
        self.outputs = {}  # each with its value and its dtype
        for number, value in enumerate([self.values[-1], *others]):
            arrays = [call.names[value] for call in self.calls]
            dtypes = [self.dtype if self.dtype in FLOATS else "float32"] * 3 + ["float32"]
            if arrays[0].dtype.kind != "f":
                largest = max(int(np.abs(array).max(initial=0)) for array in arrays)
                dtypes = [d for d in (self.dtype, self.dtype, "int32", "int64") if d not in FLOATS]
                dtypes = [dtype for dtype in dtypes if largest <= np.iinfo(dtype).max]
            fitting = [
                name
                for name, dtype in self.inputs.items()
                if dtype in dtypes and name not in (*self.optional, *self.outputs)
                if all(call.names[name].shape == call.names[value].shape for call in self.calls)
            ]
            if fitting and rng.random() < 0.4:
                self.outputs[fitting[0]] = value, self.inputs[fitting[0]]
            else:
                self.outputs[f"y{number}"] = value, rng.choice(dtypes)
                self.optional |= {f"y{number}"} if number and rng.random() < 0.5 else set()

    @property
    def spec(self):
        def tensor(name, dtype, shape=None):
            entry = {"dtype": dtype} | ({} if shape is None else {"shape": shape})
            return entry | ({"optional": True} if name in self.optional else {})

        lines = [f"{name} = {text}" for name, (text, _) in self.lines.items()]
        lines.append(f"{', '.join(self.outputs)} = {', '.join(value for value, _ in self.outputs.values())}")
        inputs = {name: tensor(name, dtype, self.shapes[name]) for name, dtype in self.inputs.items()}
        outputs = {name: tensor(name, dtype) for name, (_, dtype) in self.outputs.items()}
        return spec_text("\n".join(lines), inputs, outputs, **({"attrs": self.attrs} if self.attrs else {}))

    def arguments(self, number):
        """The inputs and attributes of a call, and the optional outputs that it leaves out."""
        names = self.calls[number].names
        inputs = {
            name: names[name].astype("float32" if dtype == "bfloat16" else dtype)
            for name, dtype in self.inputs.items()
            if names[name] is not None
        }
        counts = {name: 0 for name in self.outputs if name in self.optional and number == 1}
        return inputs, {name: names[name] for name in self.attrs}, counts

    def difference(self, number, outputs):
        """What is wrong with the outputs of a call. Empty if nothing is.

        Integers and what has only been moved must be equal. Other floats may be off by the output's rounding, by 2e-5 of
        the largest value, and by twenty times what NumPy itself loses in float32.
        """
        call, left_out = self.calls[number], self.arguments(number)[2]
        for name, (value, dtype) in self.outputs.items():
            if name in left_out:
                continue
            expected, found = call.names[value], outputs[name]
            if found.shape != expected.shape:
                return f"{name} has the shape {found.shape}, not {expected.shape}"
            lost = np.abs(call.rough[value] - expected).max(initial=0)
            slack = 2e-5 * np.abs(expected).max(initial=0) + 20 * lost + 1e-6 + FLOATS.get(dtype, 0) * np.abs(expected)
            is_exact = (value in self.exact and np.all(np.abs(expected) < 4)) or dtype not in FLOATS
            wrong = ~(np.abs(found - expected) <= (0 if is_exact else slack))
            if wrong.any():
                at = tuple(np.argwhere(wrong)[0].tolist())
                return f"{wrong.sum()} of {wrong.size} in {name} differ, first at {at}: {found[at]}, not {expected[at]}"
        return ""

    def describe(self, number):
        inputs, attrs, counts = self.arguments(number)
        return f"call {number}: { {name: array.shape for name, array in inputs.items()} } {attrs or ''} {counts or ''}"


def first_problem(formula, folder):
    """Generates it, and runs each call on the strict model. Gives a verdict and its details."""
    try:
        opgen.generate(opgen.parse_spec(formula.spec), folder)
    except opgen.InputError as error:
        return "refused", str(error)
    halves = {name: dtype for name, dtype in formula.inputs.items() if dtype == "bfloat16"}
    for number in range(len(formula.calls)):
        inputs, attrs, counts = formula.arguments(number)
        dtypes = {name: dtype for name, dtype in halves.items() if name in inputs}
        try:
            outputs = opgen.run(folder, inputs, attrs=attrs, counts=counts, dtypes=dtypes, strict=True).outputs
        except opgen.OpgenError as error:
            verdict = "refused a call" if isinstance(error, opgen.RefusalError) else "failed"
            return verdict, f"{formula.describe(number)}\n{error}"
        if difference := formula.difference(number, outputs):
            return "differs", f"{formula.describe(number)}\n{difference}"
    return "agrees", f"{len(formula.calls)} calls"


def main(seeds):
    verdicts = collections.Counter()
    for seed in seeds:
        formula, start = Formula(seed), time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            verdict, details = first_problem(formula, folder)
        verdicts[verdict] += 1
        print(f"seed {seed}: {verdict} ({time.monotonic() - start:.0f} s): {details}", flush=True)
        print(formula.spec if verdict != "agrees" else "", end="", flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in verdicts.items()))
    return set(verdicts) != {"agrees"}


if __name__ == "__main__":
    if len(sys.argv) == 2:
        shown = Formula(int(sys.argv[1]))
        print(shown.spec, *(f"# {name} = {numpy}" for name, (_, numpy) in shown.lines.items()), sep="\n")
        print(*(f"# {shown.describe(number)}" for number in range(len(shown.calls))), sep="\n")
    else:
        sys.exit(main(range(int(sys.argv[1]), int(sys.argv[2]) + 1)))
