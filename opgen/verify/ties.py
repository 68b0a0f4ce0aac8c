"""Where argmax, argmin or a sort meets values that differ by less than the doubt in them, so that either may win."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.signature import Shape
from opgen.ir.formula.anchor_meanings import stable_order
from opgen.ir.formula.anchors import MATMUL, SCANS, SORTS, Anchor
from opgen.ir.formula.evaluate import Evaluator, Observer, as_rows
from opgen.ir.formula.graph import Node, Reduction
from opgen.ir.formula.view_meanings import Views
from opgen.ir.formula.views import INDEXINGS, View


class NearTies:
    """`observers` move the results of library functions and sums by their error bounds."""

    def __init__(self, evaluator: Evaluator, inputs: Mapping[str, Array], observers: Sequence[Observer]) -> None:
        self._evaluator, self._graph, self._inputs = evaluator, evaluator.graph, inputs
        nodes, kinds = self._graph.nodes, evaluator.kinds
        outputs = [index for name, index in self._graph.outputs.items() if name not in evaluator.integer_outputs]
        searches = [index for index in evaluator.needed(outputs) if nodes[index].op in ("argmax", "argmin")]
        operands = {index: nodes[index].args[0] for index in searches if kinds[nodes[index].args[0]] == "float"}
        sorts = {index: nodes[index].args[0] for index in evaluator.needed(outputs) if nodes[index].op == "argtopk"}
        self._values = evaluator.values(outputs if operands or sorts else (), inputs, np.float32)
        trials = [evaluator.values((operands | sorts).values(), inputs, np.float32, each) for each in observers]
        self._unsure = {
            index: self._unsure_places(index, [t[operand] for t in trials]) for index, operand in sorts.items()
        }
        self._candidates = {
            index: self._find_candidates(index, [trial[operand] for trial in trials])
            for index, operand in operands.items()
        }

    def is_index(self, output: str) -> bool:
        return self._search(output) in self._candidates and output not in self._evaluator.integer_outputs

    def may_win(self, output: str, actual: Array) -> Array:
        """For an output that is an index: whether a right kernel could have given each element."""
        candidates = self._candidates[self._search(output)]
        rows = candidates.reshape(-1, candidates.shape[-1])
        if actual.size != len(rows):
            return np.zeros(actual.shape, bool)
        indices = convert(np.arange(rows.shape[-1]), self._evaluator.dtypes[output])
        return np.asarray((rows & (indices == actual.reshape(-1, 1))).any(-1).reshape(actual.shape))

    def affected(self, output: str) -> Array:
        """The elements of an output that are computed from an index in doubt."""
        marks = {i: (rows.sum(-1) > 1).reshape(self._values[i].shape) for i, rows in self._candidates.items()}
        return computed_from(marks | self._unsure, output, self._evaluator, self._inputs, self._values)

    def _unsure_places(self, sort: int, trials: Sequence[Array]) -> Array:
        """Those of its result whose element may change places with a neighbour."""
        node, views = self._graph.nodes[sort], self._evaluator.views(self._inputs)
        plain = self._values[node.args[0]].astype(np.float64)
        with np.errstate(invalid="ignore"):
            moved = (np.where(each == plain, 0, np.abs(each - plain)) for each in trials)
            width = 2 * np.nan_to_num(functools.reduce(np.fmax, moved), nan=0)
            order = stable_order(plain, bool(views.number(node.value.arguments[1])))
            ordered, width = (np.take_along_axis(each, order, -1) for each in (plain, width))
            reach = width[..., 1:] + width[..., :-1]
            close = (reach > 0) & ~(np.abs(np.diff(ordered)) > reach)
        unsure = np.zeros(plain.shape, bool)
        unsure[..., 1:] |= close
        unsure[..., :-1] |= close
        return unsure[..., : self._values[sort].shape[-1]]

    def _search(self, output: str) -> int:
        """The node that an output is, but for casts to integers."""
        index = self._graph.outputs[output]
        while (
            self._graph.nodes[index].op == "cast" and self._evaluator.dtypes[output] == self._graph.nodes[index].value
        ):
            index = self._graph.nodes[index].args[0]
        return index

    def _rows(self, reduction: int, operand: Array) -> Array:
        axes, _ = self._evaluator.reduced_axes(self._graph.nodes[reduction], operand.ndim, self._inputs)
        return as_rows(operand, axes)

    def _find_candidates(self, search: int, trials: Sequence[Array]) -> Array:
        """In rows: the elements that may beat all before them, and may be beaten by none after."""
        node = self._graph.nodes[search]
        plain = self._values[node.args[0]]
        # NaN beats every number, infinity included.
        ranks = np.nan_to_num(
            np.stack([plain, *trials]).astype(np.float64) * (1 if node.op == "argmax" else -1),
            nan=2e300,
            posinf=1e300,
            neginf=-1e300,
        )
        low, high = self._rows(search, ranks.min(0)), self._rows(search, ranks.max(0))
        candidates = high >= low.max(-1, keepdims=True, initial=-np.inf)
        candidates[..., 1:] &= high[..., 1:] > np.maximum.accumulate(low, -1)[..., :-1]
        return np.asarray(candidates & ~self._repeats(search))

    def _repeats(self, search: int) -> Array:
        """In rows: the elements whose inputs an earlier one has too. Any kernel gives those the same value."""
        operand = self._graph.nodes[search].args[0]
        shape = self._values[operand].shape
        keys = [self._rows(search, np.broadcast_to(source, shape)) for source in self._sources(operand)]
        order = np.lexsort(keys, axis=-1)
        ordered = [np.take_along_axis(key, order, -1) for key in keys]
        repeats = np.zeros(order.shape, bool)
        same = np.logical_and.reduce([key[..., 1:] == key[..., :-1] for key in ordered])
        np.put_along_axis(repeats, order[..., 1:], same, -1)
        return repeats

    def _sources(self, operand: int) -> Iterator[Array]:
        """What a value is made of, element by element. Of a result that was moved or reduced, its place counts."""
        nodes, made_of = self._graph.nodes, {operand}
        for index in reversed(self._evaluator.needed([operand])):
            node, value = nodes[index], self._values[index]
            if index not in made_of or node.on_host:
                continue
            if self._is_given(index):
                yield value
            elif isinstance(node.value, View | Reduction):
                yield np.arange(value.size).reshape(value.shape)
            else:
                made_of.update(self._evaluator.arguments(node))

    def _is_given(self, index: int) -> bool:
        """Whether it is elements of inputs as they are."""
        nodes = (self._graph.nodes[each] for each in self._evaluator.needed([index]))
        return all(node.op == "input" or node.on_host or node.moves for node in nodes)


def computed_from(
    marks: Mapping[int, Array],
    output: str,
    evaluator: Evaluator,
    inputs: Mapping[str, Array],
    values: Mapping[int, Array],
) -> Array:
    """The elements of an output that depend on the marked elements of some nodes. `values` are those of all nodes."""
    graph, marked = evaluator.graph, dict(marks)
    if output in evaluator.integer_outputs:
        return np.asarray(False)
    views = evaluator.views(inputs)
    for index in evaluator.needed([graph.outputs[output]]):
        node = graph.nodes[index]
        own = [marked[arg] for arg in evaluator.arguments(node) if arg in marked]
        args = node.args if own and isinstance(node.value, View) else ()
        masks = [np.broadcast_to(marked.get(arg, False), values[arg].shape) for arg in args]
        if own and isinstance(node.value, Anchor):
            marked[index] = _reached(node, masks, views, values[index].shape) | marks.get(index, False)
        elif own and isinstance(node.value, View):
            moved = node.with_operands([values[arg] for arg in node.args], masks[: len(node.operands)])
            chosen = node.op in INDEXINGS and views.spread(node, masks[1], values[index].shape)
            marked[index] = views.apply(node, moved) | chosen
        elif own:
            shape = values[node.args[0] if isinstance(node.value, Reduction) else index].shape
            mark = np.logical_or.reduce([np.broadcast_to(each, shape) for each in own])
            if isinstance(node.value, Reduction):
                axes, keep = evaluator.reduced_axes(node, len(shape), inputs)
                mark = mark.any(axes, keepdims=keep)
            marked[index] = np.asarray(mark | marks.get(index, False))
    return marked.get(graph.outputs[output], np.asarray(False))


def _reached(node: Node, masks: Sequence[Array], views: Views, shape: Shape) -> Array:
    """The elements of a scan, a sort, a scatter or a product that marked elements of its operands have a say in."""
    if node.op == MATMUL:
        a, b = (each.astype(np.float32) for each in masks)
        return np.asarray(a @ np.ones_like(b) + np.ones_like(a) @ b > 0)
    if node.op in SORTS:
        return np.broadcast_to(masks[0].any(-1, keepdims=True), shape)
    axis = views.number(node.value.arguments[0])
    if node.op in SCANS:
        return np.asarray(np.logical_or.accumulate(masks[0], axis))
    target, updates, indices = masks
    lines = (updates[tuple(map(slice, indices.shape))] | indices).any(axis, keepdims=True)
    beside = [(0, 0 if at == axis % len(shape) else size - lines.shape[at]) for at, size in enumerate(shape)]
    return np.asarray(target | np.pad(lines, beside))
