"""`a if c else b`, and the rule that an optional input is used only where it is there."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence

from opgen.base.errors import Diagnostic
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.sizes import is_shape_condition, size_of, size_parts
from opgen.ir.formula.views import DimsAlong, DimsOf, Given, Measured, Present
from opgen.spec.formula.builder import Term
from opgen.spec.formula.values import Listing, Value

_MAX_COMBINED = 8  # with more optional tensors than this, each is looked at alone
_MAX_PARTS = 8  # of a condition that is taken apart
_LOGIC = {"and": "and", "or": "or", "not": "not", "bitand": "and", "bitor": "or", "invert": "not"}


def choose(test: Term, a: Value, b: Value) -> Value:
    """Tuples of one length are chosen entry by entry."""
    builder = test.builder
    if isinstance(a, Term) and isinstance(b, Term):
        return _choose(_plain(test, _MAX_PARTS) if builder.strided else test, a, b, _MAX_PARTS)
    if a == b:
        return a
    if isinstance(a, Listing) and isinstance(b, Listing) and a.fixed and b.fixed and len(a.fixed) == len(b.fixed):
        return Listing(tuple(choose(test, *pair) for pair in zip(a.fixed, b.fixed, strict=True)), a.of)
    hint = "Choose between the results, as in `x.reshape(p) if c else x.reshape(q)`"
    if a is None or b is None:
        hint = "Give both sides a value. To let a caller leave an output out, declare it `optional: true`"
    raise builder.error("both sides of a choice must be tensors or numbers", hint)


def _plain(test: Term, depth: int) -> Term:
    """The same condition, in the words of a shape condition where it can be one."""
    builder, node = test.builder, test.node
    args = [Term(builder, arg) for arg in node.args]
    if size_of(builder.nodes, test.index) is not None:
        return test.apply("ne", 0)
    if depth and args and all(builder.kinds(arg) == {"bool"} for arg in args):
        if node.op in _LOGIC:
            return builder.apply(_LOGIC[node.op], *(_plain(arg, depth - 1) for arg in args), text=node.text)
        if node.op in ("eq", "ne") and args[1].node.op == "const":
            same = args[1].node.value == (node.op == "eq")
            return _plain(args[0], depth - 1) if same else _plain(args[0], depth - 1).apply("not")
    return test


def _choose(test: Term, a: Term, b: Term, depth: int) -> Term:
    """In `p is not None and q`, q counts only where p is there, and p decides a shape whatever q is."""
    builder, node = test.builder, test.node
    if depth and node.op in ("and", "or", "not") and _guards(builder.nodes, test.index):
        first, *rest = (Term(builder, arg) for arg in node.args)
        if node.op == "not":
            return _choose(first, b, a, depth - 1)
        inner = _choose(rest[0], a, b, depth - 1)
        return _choose(first, *((inner, b) if node.op == "and" else (a, inner)), depth - 1)
    return builder.written("choose", test, a, b)


def _guards(nodes: Sequence[Node], index: int) -> bool:
    below = [nodes[each].value for each in Graph(tuple(nodes), {}, {}, ()).reachable([index])]
    measures = any(isinstance(value, Measured) for value in below)
    return any(isinstance(value, Present) for value in below) and (measures or not is_shape_condition(nodes, index))


def unguarded_uses(graph: Graph, optional: Sequence[str]) -> Iterator[Diagnostic]:
    """For each optional input, the first place that would use it in a call without it."""
    tested = {node.value.tensor for node in graph.nodes if isinstance(node.value, Present)}
    decides = functools.cache(lambda index: is_shape_condition(graph.nodes, index))
    for name in optional:
        others = sorted(tested - {name}) if len(tested) <= _MAX_COMBINED else []
        for there in itertools.product((True, False), repeat=len(others)):
            present = {name: False, **dict(zip(others, there, strict=True))}
            truth = _truths(graph.nodes, present)
            if (user := _first_use(graph, name, present, {i: t for i, t in truth.items() if decides(i)})) is not None:
                what = f"`{user.text[:60]}` uses '{name}', which" if user.op != "input" else f"'{name}'"
                hint = f"Say what happens without it, as in `x + {name} if {name} is not None else x`"
                yield Diagnostic(user.position, f"{what} is optional, so a call may not have it", hint)
                break


def _truths(nodes: Sequence[Node], present: Mapping[str, bool]) -> dict[int, bool]:
    """Of the conditions that presence alone decides."""
    truth: dict[int, bool] = {}
    for index, node in enumerate(nodes):
        if isinstance(node.value, Present) and node.value.tensor in present:
            truth[index] = present[node.value.tensor]
        elif node.op == "not" and node.args[0] in truth:
            truth[index] = not truth[node.args[0]]
        elif node.op in ("and", "or"):
            known, decisive = [truth.get(arg) for arg in node.args], node.op == "or"
            if decisive in known or None not in known:
                truth[index] = decisive if decisive in known else not decisive
    return truth


def _first_use(graph: Graph, name: str, present: Mapping[str, bool], truth: Mapping[int, bool]) -> Node | None:
    def is_it(index: int) -> bool:
        return graph.nodes[index].op == "input" and graph.nodes[index].value.tensor == name

    needed = set(graph.outputs.values())
    found = next((graph.nodes[index] for index in needed if is_it(index)), None)
    for index in range(max(needed), -1, -1):
        node = graph.nodes[index]
        if index not in needed:
            continue
        uses = [node.args[1 if truth[node.args[0]] else 2]] if node.op == "choose" and node.args[0] in truth else None
        parts = list(size_parts(node))
        uses = [*(uses or node.args), *(part.node for part in parts if isinstance(part, DimsOf | DimsAlong))]
        having = [[tensor for tensor, _ in graph.named_dims[part]] for part in parts if isinstance(part, str)]
        lacks_dim = any(name in tensors and not any(present.get(t, True) for t in tensors) for tensors in having)
        if any(map(is_it, uses)) or Given(name) in parts or lacks_dim:
            found = node
        needed.update(uses)
    return found
