"""The functions that write by indices."""

from __future__ import annotations

import ast

from opgen.ir.formula.views import Size
from opgen.spec.formula.builder import Term
from opgen.spec.formula.conditions import choose
from opgen.spec.formula.dtypes import filled_like
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.indexing import index_of
from opgen.spec.formula.functions.reshaping import laid_along
from opgen.spec.formula.measures import dim
from opgen.spec.formula.values import Value

_WORDS = {
    "scatter": ("none", "update", "set"),
    "scatter_add": ("add", "sum"),
    "scatter_mul": ("multiply", "mul", "prod"),
    "scatter_max": ("max", "amax"),
    "scatter_min": ("min", "amin"),
}
_OPS = {word: op for op, words in _WORDS.items() for word in words}
_IMPLIED = {"scatter_add": "add", "index_add": "add"}


def scatter(call: Call) -> Value:
    """Also `scatter_add` and `scatter_reduce`."""
    second = call.value("index")
    if isinstance(second, Term) and second.node.on_host and "axis" in call:  # PyTorch's order: an axis is no tensor
        return _scattered(call, call.term(), call.term("axis"), index_of(call, "updates"), call.axis("index"))
    return _scattered(call, call.term(), call.term("updates"), index_of(call), call.axis())


def by_rows(call: Call) -> Value:
    """`index_add`, `index_copy` and `index_reduce`, which have one index for each slice along the axis."""
    updates, axis = call.term("updates"), call.axis()
    updates = updates * call.term("alpha") if "alpha" in call else updates
    return _scattered(call, call.term(), updates, _for_each_row(index_of(call), updates, axis), axis)


def segment_sum(call: Call) -> Term:
    reader, x = call.reader, call.term()
    zeros = filled_like(x, reader.term(0), (call.size("n"), x.dims(1)), alone=False)
    return reader.anchor("scatter_add", [zeros, x, _for_each_row(index_of(call), x, 0)], 0)


def _for_each_row(ids: Term, updates: Term, axis: Size) -> Term:
    return laid_along(ids.view("reshape", (dim(updates, axis),)), updates, axis)


def _scattered(call: Call, x: Term, updates: Term, index: Term, axis: Size) -> Value:
    reader, x = call.reader, call.numbers(x)
    updates = updates.view("broadcast_to", (index.dims(),)) if updates.node.on_host else updates
    includes_self = reader.flag(call.given["include_self"], "include_self") if "include_self" in call else True
    if not isinstance(includes_self, bool):
        raise call.error("include_self is True or False", parameter="include_self")

    def of(op: str) -> Term:
        target = x
        if not includes_self and op != "scatter":  # what is hit starts from a value that changes nothing
            number = {"scatter_add": 0, "scatter_mul": 1}.get(op)
            start = updates if number is None else reader.term(number).view("broadcast_to", (index.dims(),))
            target = reader.anchor("scatter", [x, start, index], axis)
        return reader.anchor(op, [target, updates, index], axis)

    *others, last = _reductions(call)
    result: Value = of(_OPS[last])
    for word in reversed(others):
        is_chosen = call.term("reduce").apply("eq", reader.apply("const", value=word, text=repr(word)))
        result = choose(is_chosen, of(_OPS[word]), result)
    return result


def _reductions(call: Call) -> tuple[str, ...]:
    """The one that is written out, or the choices of the attribute."""
    tree = call.given.get("reduce", ast.Constant(_IMPLIED.get(call.name, "none")))
    attr = call.reader.attribute(tree)
    words = attr.choices if attr else (tree.value,) if isinstance(tree, ast.Constant) else ()
    if not words or not all(word in _OPS for word in words):
        message = f"'reduce' of {call.name}() is 'add', 'multiply', 'max', 'min' or 'none'"
        hint = "Or name a str attribute that has such `choices`. For a mean, divide by a scatter of ones"
        raise call.error(message, hint, "reduce")
    return tuple(map(str, words))
