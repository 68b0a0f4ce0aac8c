"""The names that a formula can call, with their parameters: bare, after `np.` or `torch.`, and as methods."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable

from opgen.base.errors import InputError
from opgen.ir.formula.operations import FUNCTIONS, OPERATIONS, REDUCTIONS
from opgen.spec.formula.builder import Term
from opgen.spec.formula.functions import (
    elementwise,
    indexing,
    joining,
    making,
    ordering,
    pieces,
    products,
    reductions,
    reshaping,
    scattering,
)
from opgen.spec.formula.functions.calls import Call, Function
from opgen.spec.formula.functions.refusals import REFUSALS
from opgen.spec.formula.members import library
from opgen.spec.formula.reader import Reader
from opgen.spec.formula.source import whole_number
from opgen.spec.formula.values import Value

_OPERATORS = ("mul", "neg", "floordiv", "mod", "bitand", "bitor", "xor", "invert", "shl", "shr")
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_ALONG = "x axis? * keepdims?"
_TORCH_ALONG = "x axis? keepdims?"
_CORRECTION = "ddof|correction|unbiased?"


def _table(*rows: tuple[str, Callable[[Call], Value], str]) -> dict[str, Function]:
    return {name: Function(make, parameters) for names, make, parameters in rows for name in names.split()}


def _of_arity(arity: int) -> str:
    names = (*FUNCTIONS, *_OPERATORS, *_COMPARISONS)
    return " ".join(name for name in names if name in OPERATIONS and OPERATIONS[name].arity == arity)


# fmt: off
BARE = _table(
    (_of_arity(1), elementwise.operation, "x"),
    (_of_arity(2), elementwise.operation, "x y"),
    (_of_arity(3), elementwise.operation, "x y z"),
    ("clip", elementwise.clip, "x min|a_min? max|a_max?"),
    ("cast", elementwise.cast, "x dtype"),
    ("float int", elementwise.python_number, "x"),
    ("float16 bfloat16 float32 int8 uint8 int16 int32 int64 half bool", elementwise.named_cast, "x"),
    ("square reciprocal silu mish logsigmoid relu6 hardsigmoid hardswish", elementwise.unary, "x"),
    ("log2 log10 exp2 trunc isfinite", elementwise.unary, "x"),
    ("gelu", elementwise.gelu, "x approximate?"),
    ("softplus", elementwise.softplus, "x beta? threshold?"),
    ("leaky_relu", elementwise.leaky_relu, "x negative_slope?"),
    ("elu", elementwise.elu, "x alpha?"),
    ("hardtanh", elementwise.hardtanh, "x min_val? max_val?"),
    ("div", elementwise.divide, "x y * rounding_mode?"),
    ("add sub", elementwise.add_scaled, "x y * alpha?"),
    ("addcmul addcdiv", elementwise.add_scaled, "x y z * alpha|value?"),
    ("logaddexp", elementwise.logaddexp, "x y"),
    ("lerp", elementwise.lerp, "x end weight"),
    ("masked_fill", elementwise.masked_fill, "x mask value"),
    ("logical_and logical_or logical_xor", elementwise.logical, "x y"),
    ("logical_not", elementwise.logical, "x"),

    (" ".join(REDUCTIONS) + " amax amin", reductions.reduction, _ALONG),
    ("sum mean prod", reductions.reduction, _ALONG + " dtype?"),
    ("any all count_nonzero", reductions.counting, _ALONG),
    ("softmax log_softmax", reductions.softmax, "x axis? * dtype?"),
    ("logsumexp", reductions.logsumexp, _TORCH_ALONG),
    ("var std", reductions.variance, f"{_ALONG} {_CORRECTION}"),
    ("norm", reductions.norm, "x p|ord? axis? keepdims?"),
    ("normalize", reductions.normalize, "x p? axis? eps?"),
    ("layer_norm", reductions.layer_norm, "x normalized_shape weight? bias? eps?"),
    ("rms_norm", reductions.layer_norm, "x normalized_shape weight? eps?"),
    ("group_norm", reductions.group_norm, "x num_groups weight? bias? eps?"),

    ("len", reshaping.count, "x"),
    ("list", reshaping.as_list, "x"),
    ("shape", reshaping.shape, "x"),
    ("size numel", reshaping.size, "x axis?"),
    ("ndim", reshaping.rank, "x"),
    ("copy", reshaping.copy, "x"),
    ("contiguous", reshaping.same, "x"),
    ("reshape", reshaping.reshape, "x *shape"),
    ("flatten", reshaping.flatten, "x start_dim? end_dim?"),
    ("unflatten", reshaping.unflatten, "x axis shape"),
    ("unsqueeze", reshaping.unsqueeze, "x axis"),
    ("squeeze", reshaping.squeeze, "x axis?"),
    ("transpose", reshaping.transpose, "x axis|perm?"),
    ("permute", reshaping.transpose, "x *axis"),
    ("swapaxes", reshaping.swap_axes, "x axis1|dim0 axis2|dim1"),
    ("moveaxis", reshaping.move_axis, "x source destination"),
    ("flip", reshaping.flip, "x *axis?"),
    ("broadcast_to", reshaping.broadcast_to, "x shape"),
    ("tile", reshaping.tile, "x *reps|dims"),
    ("repeat repeat_interleave", reshaping.repeat, "x repeats axis?"),
    ("slice", reshaping.window, "x begin size step?"),
    ("narrow", reshaping.narrow, "x axis start length"),

    ("split", pieces.split, "x pieces|indices_or_sections axis?"),
    ("chunk", pieces.chunk, "x pieces|chunks axis?"),
    ("glu", pieces.glu, "x axis?"),
    ("diff", pieces.diff, "x * axis?"),
    ("unbind", pieces.unbind, "x axis?"),
    ("concat", joining.concat, "tensors axis?"),
    ("stack", joining.stack, "tensors axis?"),
    ("roll", joining.roll, "x shift|shifts axis?"),
    ("pad", joining.numpy_pad, "x pad_width mode? * value?"),

    ("zeros ones", making.full, "shape dtype?"),
    ("full", making.full, "shape value dtype?"),
    ("zeros_like ones_like", making.full, "x dtype?"),
    ("full_like", making.full, "x value dtype?"),
    ("array", making.array, "x dtype?"),
    ("range", making.numbers, "start stop? step?"),
    ("arange", making.arange, "start? stop|end? step? dtype?"),
    ("eye", making.eye, "n m? * dtype?"),
    ("tril triu", making.triangle, "x k|diagonal?"),
    ("outer", making.outer, "x y"),
    ("one_hot", making.one_hot, "x num_classes"),

    ("take", indexing.take, "x index axis?"),
    ("index_select", indexing.take, "x axis index"),
    ("embedding", indexing.embedding, "x weight"),
    ("take_along_axis take_along_dim", indexing.take_along, "x index axis?"),
    ("gather", indexing.gather, "x index axis"),

    ("scatter scatter_reduce", scattering.scatter, "x index updates axis? reduce? * include_self?"),
    ("scatter_add", scattering.scatter, "x index updates axis?"),
    ("index_add", scattering.by_rows, "x axis index updates * alpha?"),
    ("index_copy", scattering.by_rows, "x axis index updates"),
    ("index_reduce", scattering.by_rows, "x axis index updates reduce * include_self?"),
    ("segment_sum", scattering.segment_sum, "x|data index n|num_segments"),
    ("cumsum cumprod", ordering.running_total, "x axis? dtype?"),
    ("cummax cummin", ordering.running_extreme, "x axis"),
    ("topk", ordering.top, "x k axis? largest? sorted?"),
    ("sort argsort", ordering.sort, "x axis? * descending? stable|kind?"),
    ("matmul mm bmm", products.matmul, "x y|other|mat2"),
    ("linear", products.linear, "x weight bias?"),
    ("addmm", products.add_product, "x mat1 mat2 * beta? alpha?"),
)
_TORCH = BARE | _table(
    (" ".join(REDUCTIONS) + " amax amin", reductions.reduction, _TORCH_ALONG + " * dtype?"),
    ("any all", reductions.counting, _TORCH_ALONG),
    ("max min", reductions.torch_extreme, _TORCH_ALONG),
    ("softmax log_softmax", reductions.softmax, "x axis * dtype?"),
    ("var std", functools.partial(reductions.variance, correction=1), f"x axis? {_CORRECTION} keepdims?"),
    ("transpose", reshaping.swap_axes, "x axis1|dim0 axis2|dim1"),
    ("repeat", reshaping.tile, "x *reps"),
    ("select", reshaping.select, "x axis index"),
    ("split", pieces.torch_split, "x pieces|split_size|split_size_or_sections axis?"),
    ("pad", joining.torch_pad, "x pad mode? value?"),
    ("zeros ones", making.full, "*shape * dtype?"),
    ("gather", indexing.gather, "x axis index"),
    ("scatter scatter_reduce", scattering.scatter, "x axis index updates reduce? * include_self?"),
    ("scatter_add", scattering.scatter, "x axis index updates"),
    ("sort argsort", functools.partial(ordering.sort, with_indices=True), "x axis? descending? stable?"),
)
_METHODS = _TORCH | _table(
    ("float half bfloat16 int long short byte bool", elementwise.named_cast, "x"),
    ("to", elementwise.to, "x dtype?"),
    ("type_as", elementwise.cast_like, "x other"),
    ("where", elementwise.where_self, "x condition other"),
    ("size", reshaping.shape, "x axis?"),
    ("item", reshaping.item, "x"),
    ("t", reshaping.transpose, "x"),
    ("view", reshaping.reshape, "x *shape"),
    ("view_as reshape_as expand_as", reshaping.shaped_as, "x other"),
    ("expand", reshaping.expand, "x *shape"),
    ("new_zeros new_ones", making.full, "x *shape * dtype?"),
    ("new_full", making.full, "x shape value * dtype?"),
)
_NUMPY_METHODS = BARE | _table(("transpose", reshaping.transpose, "x *axis?"))
_BOUNDS = _table(("clamp_min", elementwise.clip, "x min"), ("clamp_max", elementwise.clip, "x max"))
_TWO_VALUES = Function(reductions.extreme_of_values, "x y")

_ALIASES = {
    "subtract": "sub", "multiply": "mul", "divide": "div", "true_divide": "div", "negative": "neg", "power": "pow",
    "floor_divide": "floordiv", "remainder": "mod", "bitwise_and": "bitand", "bitwise_or": "bitor",
    "bitwise_xor": "xor", "bitwise_not": "invert", "left_shift": "shl", "right_shift": "shr", "less": "lt",
    "less_equal": "le", "greater": "gt", "greater_equal": "ge", "not_equal": "ne", "absolute": "abs", "fabs": "abs",
    "arctan": "atan", "rint": "round", "expit": "sigmoid", "swish": "silu", "clamp": "clip", "astype": "cast",
    "type": "cast", "vector_norm": "norm", "tuple": "list", "tolist": "list", "dim": "ndim", "nelement": "numel",
    "clone": "copy", "detach": "contiguous", "ascontiguousarray": "contiguous", "ravel": "flatten",
    "expand_dims": "unsqueeze", "swapdims": "swapaxes", "movedim": "moveaxis", "cat": "concat",
    "concatenate": "concat", "asarray": "array", "tensor": "array", "as_tensor": "array",
    "baddbmm": "addmm", "unsorted_segment_sum": "segment_sum", "top_k": "topk",
}
# The names that NumPy and PyTorch read differently, each as they spell it.
_DIFFERENT = {
    "split": ("np.split(x, pieces, axis)", "torch.split(x, size, dim)"),
    "var": ("np.var(x, axis), which divides by n", "torch.var(x, dim), which divides by n - 1"),
    "std": ("np.std(x, axis), which divides by n", "torch.std(x, dim), which divides by n - 1"),
    "transpose": ("np.transpose(x, axes), which lists every axis", "torch.transpose(x, a, b), which swaps two"),
    "repeat": ("np.repeat(x, n, axis), which repeats each element", "torch.repeat(x, counts), which tiles"),
    "pad": ("np.pad(x, pairs), from the first axis on", "torch.nn.functional.pad(x, widths), from the last"),
    "max": ("np.max(x, axis) for the values", "torch.max(x, dim) for values and indices"),
    "min": ("np.min(x, axis) for the values", "torch.min(x, dim) for values and indices"),
}
# fmt: on
_NUMPY_WORDS = {"axis", "axes", "keepdims", "ddof", "repeats", "pad_width", "constant_values"}
_TORCH_WORDS = {"dim", "keepdim", "dim0", "dim1", "unbiased", "correction", "split_size", "pad", "value"}
_MEANT = {"ln": "log", "select": "where", "equal": "eq"}


def find_call(reader: Reader, tree: ast.Call, count: int | None) -> tuple[Callable[[Call], Value], Call]:
    """`count` is how many names its result is unpacked into. Raises InputError."""
    args, prefix = list(tree.args), ""
    if isinstance(tree.func, ast.Attribute):
        spelled, prefix = tree.func.attr, library(reader, tree.func.value) or "method"
        args = [tree.func.value, *args] if prefix == "method" else args
    elif isinstance(tree.func, ast.Name):
        spelled = tree.func.id
    else:
        raise reader.error(f"a formula cannot hold {reader.quoted()}")
    name = "eq" if (prefix, spelled) == ("np", "equal") else _ALIASES.get(spelled.lower(), spelled.lower())
    table = {"torch": _TORCH, "method": _METHODS}.get(prefix, BARE)
    if prefix == "method" and name in _DIFFERENT and _is_numpy_method(reader, name, tree, args, count):
        table = _NUMPY_METHODS
    elif not prefix and name == "transpose" and len(args) == 3:
        table = _TORCH
    elif not prefix and name in ("max", "min") and len(args) == 2 and not tree.keywords:
        table = {name: _TWO_VALUES}
    function = table.get(name) or _BOUNDS.get(name)
    if function is None:
        raise _unknown(reader, name, table)
    return function.make, function.bind(reader, name, tree, args, count)


def _unknown(reader: Reader, name: str, table: dict[str, Function]) -> InputError:
    if refusal := REFUSALS.get(name.removesuffix("_")):
        return reader.error(f"{name}() {refusal[0]}, which a formula cannot do", refusal[1])
    if name.endswith("_") and _ALIASES.get(name[:-1], name[:-1]) in table:
        return reader.error(f"{name}() changes its tensor", f"Assign the result, as in `x = x.{name[:-1]}(...)`")
    if name in _METHODS:
        return reader.error(f"unknown function '{name}'", f"Write {_MEANT.get(name, f'x.{name}')}(...)")
    hint = reader.suggest(_MEANT.get(name, name), table, "Functions")
    if hint.startswith("Functions"):  # they are too many to list
        hint = f"Write it with others, such as {', '.join((*FUNCTIONS, *REDUCTIONS))}"
    return reader.error(f"unknown function '{name}'", hint)


def _is_numpy_method(reader: Reader, name: str, tree: ast.Call, args: list[ast.expr], count: int | None) -> bool:
    """Keywords tell, and so do arguments that only one of the two takes. Raises InputError where nothing does."""
    words, given = {keyword.arg for keyword in tree.keywords}, args[1:]
    if bool(words & _NUMPY_WORDS) != bool(words & _TORCH_WORDS):
        return bool(words & _NUMPY_WORDS)
    if name in ("var", "std") and words & {"ddof", "unbiased", "correction"}:
        return True
    if name in ("max", "min"):
        other = reader.value(given[0]) if given and whole_number(given[0]) is None else None
        if not given and not words:
            return True
        if count == 2 or len(given) == 2 or (isinstance(other, Term) and not other.node.on_host):
            return False
    if name == "repeat" and len(given) > 2:
        return False
    if name == "transpose" and len(given) != 2:
        return True
    if name == "transpose":
        (x,), first = reader.tensors(args[:1]), whole_number(given[0])
        second = whole_number(given[1])
        in_order = first in (0, -2, None) and second in (1, -1, None)  # on two dims NumPy would change nothing
        if not in_order or reader.rank(x) not in (None, 2):
            return False
    numpy, torch = _DIFFERENT[name]
    raise reader.error(f"NumPy and PyTorch read {reader.quoted()} differently", f"Write {numpy}; or {torch}")
