"""The functions that pick elements by indices."""

from __future__ import annotations

from opgen.spec.formula.builder import Term
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.reshaping import flat
from opgen.spec.formula.subscripts import as_index


def index_of(call: Call, parameter: str = "index") -> Term:
    return as_index(call.reader, call.value(parameter), call.given[parameter])


def take(call: Call) -> Term:
    x = call.term() if "axis" in call else flat(call.term())
    return call.reader.view("take", [x, index_of(call)], call.axis())


def embedding(call: Call) -> Term:
    index = index_of(call, "x")
    return call.reader.view("take", [call.term("weight"), index], 0)


def take_along(call: Call) -> Term:
    """Without an axis NumPy's takes the last, and PyTorch's flattens."""
    x, index = call.term(), index_of(call)
    if "axis" in call.nones or ("axis" not in call and call.name == "take_along_dim"):
        x, index = flat(x), flat(index)
    return call.reader.view("take_along", [x, index], call.axis(default=-1))


def gather(call: Call) -> Term:
    """Both `gather(x, index, axis)` and PyTorch's order are read, since an axis is never a tensor."""
    x, second = call.term(), call.value("index")
    swapped = isinstance(second, Term) and second.node.on_host
    index, axis = (index_of(call, "axis"), call.axis("index")) if swapped else (index_of(call), call.axis())
    return call.reader.view("take_along", [x.view("crop", axis, (index.dims(),)), index], axis)
