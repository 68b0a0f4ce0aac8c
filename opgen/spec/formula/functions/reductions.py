"""Reductions, and the shorthands that are made of them. Each is as careful with large numbers as PyTorch's."""

from __future__ import annotations

import functools
from collections.abc import Callable

from opgen.ir.formula.graph import Reduction
from opgen.ir.formula.views import DimsAlong, Product
from opgen.spec.formula import lists
from opgen.spec.formula.builder import Term
from opgen.spec.formula.conditions import choose
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.elementwise import truth
from opgen.spec.formula.measures import measure, presence
from opgen.spec.formula.values import Listing, Value


def reduction(call: Call) -> Term:
    name = {"amax": "max", "amin": "min"}.get(call.name, call.name)
    if name == "prod" and isinstance(sizes := call.value("x"), Listing):
        return measure(call.reader, Product(call.reader.as_sizes(sizes, call.given["x"])) if sizes.entries else 1)
    return call.reduced().reduce(name, call.reduction())


def extreme_of_values(call: Call) -> Term:
    """`max(a, b)`."""
    terms = call.reader.tensors(call.given.values())
    return functools.reduce(functools.partial(call.reader.written, call.name + "imum"), terms)


def torch_extreme(call: Call) -> Value:
    """Along an axis it gives the indices too, and with a tensor it is `maximum`."""
    if "axis" not in call:
        return reduction(call)
    other = call.value("axis")
    if isinstance(other, Term) and not other.node.on_host and "keepdims" not in call:
        return call.term().apply(call.name + "imum", other)
    x, along = call.reduced(), call.reduction()
    return Listing((x.reduce(call.name, along), x.reduce("arg" + call.name, along)), "extremes")


def counting(call: Call) -> Term:
    """They count, where a maximum would refuse an empty axis."""
    x, along = truth(call.reduced()), call.reduction()
    if call.name == "all":
        return x.apply("invert").reduce("sum", along).apply("eq", 0)
    return x.reduce("sum", along).apply("gt", 0) if call.name == "any" else x.reduce("sum", along)


def softmax(call: Call) -> Term:
    x = call.reduced()
    along = Reduction(call.reduction().axes if "axis" in call else (-1,), True)
    shifted = x - x.reduce("max", along)
    powers = shifted.apply("exp")
    total = powers.reduce("sum", along)
    return powers / total if call.name == "softmax" else shifted - total.apply("log")


def logsumexp(call: Call) -> Term:
    x, along = call.reduced(), call.reduction()

    def shift(reduction: Reduction) -> Term:
        """An infinite maximum is not subtracted, since that would give NaN."""
        peak = x.reduce("max", reduction)
        return peak.apply("isinf").apply("where", 0.0, peak)

    return (x - shift(along._replace(keep=True))).apply("exp").reduce("sum", along).apply("log") + shift(along)


def variance(call: Call, correction: int = 0) -> Term:
    x, along = call.reduced(), call.reduction()
    result = _mean_square(_centred(x, along), along)
    lost = call.term("ddof", correction)
    if not (lost.node.op == "const" and lost.node.value == 0):
        count = measure(call.reader, Product((DimsAlong(result.index),)))
        result = result * (count / (count - lost).apply("maximum", 0))
    return result.apply("sqrt") if call.name == "std" else result


def norm(call: Call) -> Term:
    return _norm(call, call.reduced(), call.reduction())


def normalize(call: Call) -> Term:
    x = call.reduced()
    along = Reduction(call.reduction().axes if "axis" in call else (1,), True)
    return x / _norm(call, x, along).apply("maximum", call.term("eps", 1e-12))


def _norm(call: Call, x: Term, along: Reduction) -> Term:
    order = call.term("p", 2).node
    if order.op != "const" or order.value not in (1, 2):
        raise call.error(f"{call.name}() has the orders 1 and 2", "Write sum(abs(x) ** p, axis=-1) ** (1 / p)", "p")
    return x.apply("abs").reduce("sum", along) if order.value == 1 else (x * x).reduce("sum", along).apply("sqrt")


def layer_norm(call: Call) -> Value:
    """Also `rms_norm`. Of the normalised shape only the length counts."""
    x, shape, reader = call.reduced(), call.value("normalized_shape"), call.reader
    tree = call.given["normalized_shape"]
    count = lists.count_from_the_end(reader, shape, tree) if isinstance(shape, Listing) else 1
    along = Reduction(tuple(range(-count, 0)), True)
    if call.name == "rms_norm" and "eps" not in call:
        raise call.error("the default eps of rms_norm() depends on the dtype", "Give one, as in eps=1e-6")
    x = _centred(x, along) if call.name == "layer_norm" else x
    return _affine(call, x * (_mean_square(x, along) + call.term("eps", 1e-5)).apply("rsqrt"), lambda term: term)


def group_norm(call: Call) -> Term:
    x, along = call.reduced(), Reduction((-1,), True)
    groups = _centred(x.view("reshape", (x.dims(0, 1), call.size("num_groups"), -1)), along)
    normal = groups * (_mean_square(groups, along) + call.term("eps", 1e-5)).apply("rsqrt")
    if "weight" in call or "bias" in call:
        normal = _affine(call, normal.view("reshape", (x.dims(0, 2), -1)), lambda term: term.view("unsqueeze", 1))
    return normal.view("reshape", (x.dims(),))


def _affine(call: Call, x: Term, lined_up: Callable[[Term], Term]) -> Term:
    for parameter, op in (("weight", "mul"), ("bias", "add")):
        if parameter in call:
            x = if_present(call, parameter, x.apply(op, lined_up(call.term(parameter))), x)
    return x


def if_present(call: Call, parameter: str, changed: Term, x: Term) -> Term:
    """An optional input may be passed as it is, as None may in PyTorch."""
    reader, node = call.reader, call.term(parameter).node
    if node.op != "input" or node.value.tensor not in reader.scope.optional:
        return changed
    return reader.as_term(choose(presence(reader, node.value.tensor), changed, x), call.given[parameter])


def _centred(x: Term, along: Reduction) -> Term:
    return x - x.reduce("mean", along._replace(keep=True))


def _mean_square(x: Term, along: Reduction) -> Term:
    return (x * x).reduce("mean", along)
