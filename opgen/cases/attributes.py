"""Chooses the values of attributes: one set for each branch of the code, and variations of the numbers within each."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections.abc import Iterable, Mapping, Sequence

from opgen.base.signature import Attr, AttrValue, read_attr_value
from opgen.cases.strided.operands import shaping_attrs
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.formula.views import Measured, Present
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Reduce, arguments, walk

Attrs = dict[str, AttrValue]
Edges = tuple[tuple[str, AttrValue], ...]  # attributes, each with a constant that it is compared with

_MAX_ATTR_SETS = 32  # that vary the defaults. Beyond that, a set varies several attributes
_MAX_BRANCHES = 16
_AXES_TO_TRY = ((-1,), (0,), (1,), (0, 2), (), (-1, 1, -1))
# The first stands in for a missing default. float16 holds 4.1 badly, and 300 does not fit a byte.
NUMBERS: Mapping[str, tuple[float, ...]] = {"int": (2, -3, 0, 1, 300), "float": (0.75, -3, 0, 1, 4.1)}
_BEYOND_FLOAT32 = 2**24 + 1  # for formulas only: in hand-written code it may count the rounds of a loop
_NOT_NEUTRAL: Mapping[str, Mapping[AttrValue, float]] = {"int": {0: 2, 1: 3}, "float": {0: 0.25, 1: 1.5}}
_SETS_OF_OTHER_BRANCHES = 12
_MAX_COMBINATIONS = 256
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


class AttrChoice:
    """`branches` starts with the defaults. `sets` starts with the branches, and goes on with their variations."""

    def __init__(self, op: Operator, edges: Edges) -> None:
        self._op, self._edges = op, _edges_in_formula(op) if op.maths else edges
        self._options = {attr.name: self._values_to_try(attr) for attr in op.attrs}
        self._branch_of: dict[str, object] = {}
        # Those that say which axes a rule takes, and in which order. Each case picks them to suit its shapes.
        axes = [argument for rule in walk(() if op.is_strided else op.rules) for argument in arguments(rule)]
        axes += [axis for _, axis in op.formula.splits.values()] if op.formula else []
        self.axes = {a.name for a in axes if isinstance(a, Attr) and a.type != "bool" and not a.choices}
        self.axes |= {attr.name for attr in shaping_attrs(op.formula)} if op.formula and op.is_strided else set()
        # A strided formula may ask for these too. Cases vary them with their shapes, so here they stand still.
        nodes = op.formula.nodes if op.formula else ()
        self._of_shapes = {node.value.name: 1 for node in nodes if isinstance(node.value, Measured | Present)}
        self.defaults = {name: values[0] for name, values in self._options.items()}
        self.branches = self._find_branches()
        rng = random.Random(1)
        mixed = [{name: rng.choice(values) for name, values in self._options.items()} for _ in range(4)]
        varied = [attrs for branch in self.branches for attrs in self._vary(branch)]
        self.sets = _distinct([*self.branches, *varied, *mixed])

    @property
    def variations(self) -> list[Attrs]:
        """The sets that differ from every branch in more than their axes."""
        others = {name: self.defaults[name] for name in self.axes}
        return _distinct(attrs | others for attrs in self.sets)[len(self.branches) :]

    @property
    def switches(self) -> list[str]:
        """The attributes that have only a few values."""
        return [attr.name for attr in self._op.attrs if self._is_switch(attr)]

    @property
    def switched(self) -> list[Attrs]:
        """Each branch with another value of one of those, such as an axis that has choices."""
        changes = [{name: value} for name in self.switches for value in self._options[name][1:]]
        return _distinct(branch | change for branch in self.branches for change in changes)

    def branch_of(self, attrs: Mapping[str, AttrValue]) -> object:
        """Equal for the sets that take the same way through the formula, or for all that is known of a skeleton."""
        op, key = self._op, repr(attrs)
        if key not in self._branch_of and op.maths:
            scalars = Evaluator(op.maths, op.dtypes(op.rows[0]), {**attrs, **self._of_shapes}).scalars
            live = (scalars[index] for index in op.maths.live() if index in scalars)
            self._branch_of[key] = tuple(bool(value) for value in live if value.dtype.kind == "b")
        elif key not in self._branch_of:
            sides = [(attrs[name] == edge, attrs[name] < edge) for name, edge in self._edges]
            self._branch_of[key] = (*sides, *(attrs[attr.name] for attr in op.attrs if self._is_switch(attr)))
        return self._branch_of[key]

    def without_neutrals(self, branch: Attrs) -> Attrs:
        """The same branch without a 0 or a 1, under which a term may vanish, and a fault with it."""
        attrs = branch
        for attr in self._op.attrs:
            if attr.type in NUMBERS and not attr.choices and attr.name not in self.axes:
                value = read_attr_value(attr.type, _NOT_NEUTRAL[attr.type].get(attrs[attr.name], attrs[attr.name]))
                changed = attrs | {attr.name: value}
                attrs = changed if self.branch_of(changed) == self.branch_of(branch) else attrs
        return attrs

    def oddness(self, attrs: Mapping[str, AttrValue]) -> int:
        """How many of its numbers differ from those of the nearest branch."""
        names = [attr.name for attr in self._op.attrs if attr.type in NUMBERS and attr.name not in self.axes]
        return min(sum(attrs[name] != branch[name] for name in names) for branch in self.branches)

    def _is_switch(self, attr: Attr) -> bool:
        chooses_dtype = any(tensor.dtype_attr == attr for tensor in self._op.outputs)
        return (attr.type == "bool" or bool(attr.choices)) and not chooses_dtype

    def _values_to_try(self, attr: Attr) -> list[AttrValue]:
        values: list[AttrValue] = [] if attr.default is None else [attr.default]
        edges = [edge for name, edge in self._edges if name == attr.name]
        if attr.choices:
            values += attr.choices
        elif any(isinstance(rule, Reduce) and rule.axes == attr for rule in walk(self._op.rules)):
            values += _AXES_TO_TRY if attr.type == "list_int" else (-1, 0, 1)
        elif attr.type.startswith("list_"):
            return values or [()]
        else:
            values += values_around(attr.type, edges)
            if attr.type == "int" and self._op.maths is not None:
                values.append(_BEYOND_FLOAT32)
        return list(dict.fromkeys(read_attr_value(attr.type, value) for value in values))

    def _find_branches(self) -> list[Attrs]:
        """Of the sets that take a branch, the one nearest to the defaults stands for it."""
        compared = {name for name, _ in self._edges} - self.axes
        names = [attr.name for attr in self._op.attrs if self._is_switch(attr) or attr.name in compared]
        changes = (
            dict(zip(chosen, values, strict=True))
            for count in range(len(names) + 1)
            for chosen in itertools.combinations(names, count)
            for values in itertools.product(*(self._options[name][1:] for name in chosen))
        )
        found: dict[object, Attrs] = {}
        for change in itertools.islice(changes, _MAX_COMBINATIONS):
            found.setdefault(self.branch_of(self.defaults | change), self.defaults | change)
        return list(found.values())[:_MAX_BRANCHES]

    def _vary(self, branch: Attrs) -> list[Attrs]:
        """Each other value of each attribute. Beyond the defaults, only those that stay in the branch."""
        first = branch == self.defaults
        changes = [
            (name, value)
            for name, values in self._options.items()
            for value in values
            if value != branch[name] and (first or self.branch_of(branch | {name: value}) == self.branch_of(branch))
        ]
        most = _MAX_ATTR_SETS if first else _SETS_OF_OTHER_BRANCHES // (len(self.branches) - 1)
        count = max([most, *(len(list(own)) for _, own in itertools.groupby(changes, lambda change: change[0]))])
        return [branch | dict(changes[start::count]) for start in range(min(count, len(changes)))]


@functools.lru_cache(maxsize=16)
def choose_attrs(op: Operator, edges: Edges = ()) -> AttrChoice:
    """`edges` are those of a reference, which tell where a skeleton's code branches."""
    return AttrChoice(op, edges)


def values_around(attr_type: str, edges: Sequence[AttrValue]) -> list[AttrValue]:
    """What to try for an attribute of one value: its type's usual ones, and each side of each edge."""
    if attr_type not in NUMBERS:
        return [True, False] if attr_type == "bool" else [*edges, "other"]
    near = [int(edge) if attr_type == "int" else edge for edge in edges if abs(edge) < 2**30]
    endless = [edge for edge in edges if attr_type == "float" and math.isinf(edge)]
    return [*NUMBERS[attr_type], *(edge + step for edge in near for step in (0, -1, 1)), *endless]


def _edges_in_formula(op: Operator) -> Edges:
    """Where an expression of attributes is compared, each of them has an edge, at the constant if there is one."""
    assert op.formula is not None
    graph, edges = op.formula, []
    for index, node in enumerate(graph.nodes):
        if node.op in _COMPARISONS and node.on_host:
            below = [graph.nodes[each] for each in graph.reachable([index])]
            constants = [graph.nodes[arg].value for arg in node.args if graph.nodes[arg].op == "const"] or [0]
            edges += [(n.value, edge) for n in below if n.op == "attr" for edge in constants]
    return tuple((attr.name, edge) for attr, edge in edges if isinstance(edge, str) == (attr.type == "str"))


def _distinct(sets: Iterable[Attrs]) -> list[Attrs]:
    return list({repr(attrs): attrs for attrs in sets}.values())
