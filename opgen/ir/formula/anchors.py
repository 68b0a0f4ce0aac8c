"""The nodes of a formula whose elements each depend on a whole line of an operand: scans, sorts, scatters, products."""

from __future__ import annotations

from dataclasses import dataclass

from opgen.ir.formula.views import View


@dataclass(frozen=True)
class Anchor(View):
    """What such a node holds. It takes sizes as a view does, but it computes."""


# Each with the elementwise operation that it folds with. Its argument is the axis.
SCANS = {"cumsum": "add", "cumprod": "mul", "cummax": "maximum", "cummin": "minimum"}
# The operands are the target, the updates and the indices, and the argument is the axis. The updates are cropped to the
# shape of the indices. A negative index counts from the end, and one out of range is dropped.
SCATTERS = {
    "scatter": "",  # the last duplicate wins
    "scatter_add": "add",
    "scatter_mul": "mul",
    "scatter_max": "maximum",
    "scatter_min": "minimum",
}
# The first values of a stable sort of the last axis, and where each came from. NaN is larger than any number. The
# arguments are how many, and whether the largest come first.
SORTS = ("topk", "argtopk")
MATMUL = "matmul"  # as np.matmul, of two operands that have one dtype

ANCHORS = {**dict.fromkeys((*SCANS, *SORTS), 1), **dict.fromkeys(SCATTERS, 3), MATMUL: 2}  # with their arities
SUMS = ("sum", "mean", "cumsum", "scatter_add", MATMUL)  # the order of their terms is the kernel's choice
PRODUCTS = ("prod", "cumprod", "scatter_mul")
PICKS = ("cummax", "cummin", "topk", "scatter", "scatter_max", "scatter_min")  # each gives its operands' own elements
