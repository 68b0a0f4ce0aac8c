"""Which views of a tensor the cube unit can read where they lie: those whose rows or columns stay dense."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.base.signature import MAX_RANK
from opgen.ir.formula.graph import Node
from opgen.ir.formula.views import RESHAPES
from opgen.ir.shapes.static import StaticShapes

_Axes = list[bool]  # whether each is the one along which neighbours lie side by side


def keeps_a_dense_side(nodes: Sequence[Node], shapes: StaticShapes, views: Sequence[int]) -> bool:
    """`views` lead from a tensor to an operand, in that order. What the spec leaves open is tried for every rank."""
    start = next((at for at, index in enumerate(views) if nodes[index].op not in RESHAPES), len(views))
    if start == len(views):
        return True
    run, dims = shapes.of(nodes[views[start]].args[0]).pattern
    reverses = any(nodes[index].op == "reverse_axes" for index in views)  # `w.T` is meant for a matrix
    for rank in [len(dims)] if not run else [2] if reverses else range(max(len(dims), 1), MAX_RANK + 1):
        axes = [*[False] * (rank - 1), True]
        try:
            for index in views[start:]:
                axes = _after(axes, nodes[index], shapes.of(index).pattern.dims)
        except IndexError:  # InferShape refuses this rank
            continue
        if not any(axes[-2:]):
            return False
    return True


def _after(axes: _Axes, node: Node, shown: Sequence[object]) -> _Axes:
    axes, lost = axes.copy(), [False] * len(axes)
    match node.op, node.value.arguments:
        case "reverse_axes", _:
            axes.reverse()
        case "swap_axes", (int(a), int(b)):
            axes[a], axes[b] = axes[b], axes[a]
        case "move_axis", (int(source), int(target)):
            axes.insert(range(len(axes))[target], axes.pop(source))
        case "permute", (tuple(order),) if all(isinstance(axis, int) for axis in order):
            axes = [axes[axis] for axis in order]
        case "unsqueeze", (int(axis),):
            axes.insert(range(len(axes) + 1)[axis], False)
        case "select" | "squeeze", (int(axis), *_):
            del axes[axis]
        case "reshape", _ if axes[-1]:
            axes = [*[False] * (len(shown) - 1), True]
        case ("piece", _) | ("slice", (_, _, _, 1)):
            pass
        case _:
            return lost
    return axes
