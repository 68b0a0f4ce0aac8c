"""The functions that make a tensor from numbers, and those that need the numbers of their elements."""

from __future__ import annotations

from opgen.hardware.dtypes import INT32
from opgen.ir.formula.views import Size
from opgen.spec.formula.builder import Builder, Term
from opgen.spec.formula.dtypes import filled_like
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.reshaping import flat
from opgen.spec.formula.lists import MAX_ENTRIES
from opgen.spec.formula.measures import as_size, calculate, dim, measure
from opgen.spec.formula.subscripts import as_index
from opgen.spec.formula.values import Listing, Value


def full(call: Call) -> Term:
    """Also `zeros` and `ones`, and each of them like another tensor."""
    ones = "ones" in call.name
    if "x" not in call or "dtype" in call:
        dims = call.sizes("shape") if "shape" in call else (call.term().dims(),)
        return call.converted(call.term("value", float(ones)).view("broadcast_to", dims))
    x = call.term()
    return filled_like(x, call.term("value", int(ones)), call.sizes("shape") if "shape" in call else (x.dims(),))


def array(call: Call) -> Term:
    def stacked(value: Value) -> Term:
        if not isinstance(value, Listing) or not value.entries:
            return call.reader.as_term(value, call.given["x"])
        if value.fixed is None:
            raise call.error("the spec does not tell how many entries this has", "Write them out", "x")
        return call.reader.view("concat", [stacked(entry).view("unsqueeze", 0) for entry in value.fixed], 0)

    return call.converted(stacked(call.value("x")))


def numbers(call: Call) -> Listing:
    """Python's `range`."""
    ends = [call.size(parameter) for parameter in ("start", "stop", "step") if parameter in call]
    literals = [end for end in ends if isinstance(end, int)]
    if literals != ends or literals[2:] == [0] or range(*literals)[MAX_ENTRIES:]:
        message = f"range() takes numbers that are written out, and gives at most {MAX_ENTRIES}"
        raise call.error(message, "For a tensor, write arange(n)")
    return Listing(tuple(map(call.reader.term, range(*literals))))


def counting(builder: Builder, count: Size) -> Term:
    return builder.view("arange", [], count)


def arange(call: Call) -> Term:
    reader = call.reader
    terms = [call.term(parameter) for parameter in ("start", "stop") if parameter in call]
    if not terms:
        raise call.error("arange() is written arange(start, stop, step)")
    sizes = [as_size(term) for term in (reader.term(0), *terms)[-2:]] + [as_size(call.term("step", 1))]
    start, stop, step = (size for size in sizes if size is not None) if None not in sizes else (0, 0, 0)
    if step == 0:
        message = "arange() takes whole numbers that the host knows, and a step that is not 0"
        raise call.error(message, "Scale it afterwards, as in arange(n) * 0.5")
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        count: Size = max(-((start - stop) // step), 0)
    elif step == 1:
        count = calculate("-", stop, start)
    else:
        count = calculate("-", 0, calculate("//", calculate("-", start, stop), step))
    x = counting(reader, count)
    x = x if step == 1 else x * measure(reader, step)
    return call.converted(x if start == 0 else x + measure(reader, start))


def eye(call: Call) -> Term:
    rows = call.size("n")
    same = counting(call.reader, rows).view("unsqueeze", 1).apply("eq", counting(call.reader, call.size("m", rows)))
    return call.converted(same.apply("where", 1.0, 0.0))


def triangle(call: Call) -> Term:
    x, reader = call.term(), call.reader
    rows = counting(reader, dim(x, -2)).view("unsqueeze", 1)
    rows = rows + call.term("k") if "k" in call else rows
    inside = rows.apply("ge" if call.name == "tril" else "le", counting(reader, dim(x, -1)))
    return inside.apply("bitand", x) if reader.kinds(x) == {"bool"} else inside.apply("where", x, 0)


def outer(call: Call) -> Term:
    x, y = (term if call.reader.rank(term) == 1 else flat(term) for term in (call.term(), call.term("y")))
    return x.view("unsqueeze", 1) * y


def one_hot(call: Call) -> Term:
    index, count = as_index(call.reader, call.value("x"), call.given["x"]), call.size("num_classes")
    if isinstance(count, int) and count < 0:
        raise call.error("the number of classes cannot follow from the data", "Give it, as in one_hot(ids, 10)")
    hot = index.view("unsqueeze", -1).apply("eq", counting(call.reader, count))
    return call.reader.apply("cast", hot, value=INT32)
