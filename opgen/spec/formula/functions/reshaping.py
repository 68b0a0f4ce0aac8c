"""The functions that give the elements of one tensor another shape or order, and those that tell its shape."""

from __future__ import annotations

from opgen.ir.formula.views import DimsOf, Given, Length, Product, Size, Sizes
from opgen.spec.formula import lists
from opgen.spec.formula.builder import Term
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.measures import calculate, constant_input, dim, measure
from opgen.spec.formula.subscripts import merged, sliced
from opgen.spec.formula.values import Listing, Value


def same(call: Call) -> Value:
    return call.value("x")


def copy(call: Call) -> Term:
    x = call.term()
    return x if x.node.on_host else x.view("copy")


def item(call: Call) -> Term:
    x = call.term()
    return x if x.node.on_host else x.view("reshape", ())


def as_list(call: Call) -> Listing:
    value = call.value("x")
    if isinstance(value, Term) and (given := constant_input(value)):
        return Listing((given,))
    if not isinstance(value, Listing):
        raise call.error("only a shape, a list attribute or an integer input can be a list", parameter="x")
    return Listing(value.entries)


def count(call: Call) -> Term:
    value = call.value("x")
    if isinstance(value, Listing):
        return lists.length(call.reader, value, call.given["x"])
    return measure(call.reader, dim(call.reader.as_term(value, call.given["x"]), 0))


def shape(call: Call) -> Value:
    x = call.term()
    return measure(call.reader, dim(x, call.axis())) if "axis" in call else lists.shape_of(x)


def size(call: Call) -> Term:
    x = call.term()
    return measure(call.reader, dim(x, call.axis()) if "axis" in call else Product((x.dims(),)))


def rank(call: Call) -> Term:
    return lists.length(call.reader, lists.shape_of(call.term()), call.given["x"])


def flat(x: Term) -> Term:
    return x.view("reshape", (Product((x.dims(),)),))


def with_dim(x: Term, axis: int, sizes: Sizes) -> Sizes:
    """Its shape, with these in the place of one dim."""
    return (*((x.dims(0, axis),) if axis else ()), *sizes, *((x.dims(axis + 1),) if axis != -1 else ()))


def reshape(call: Call) -> Term:
    x, dims = call.term(), call.sizes("shape")
    if sum(each == -1 for each in dims) > 1 or any(isinstance(each, int) and each < -1 for each in dims):
        raise call.error("the dims of a reshape are sizes, and at most one -1", parameter="shape")
    return x.view("reshape", dims)


def shaped_as(call: Call) -> Term:
    return call.term().view("broadcast_to" if call.name == "expand_as" else "reshape", (call.term("other").dims(),))


def flatten(call: Call) -> Term:
    x, first, last = call.term(), call.literal_axis("start_dim"), call.literal_axis("end_dim", -1)
    if last < first and (last < 0) == (first < 0):
        raise call.error(f"flatten() cannot start at {first} and end at {last}")
    return merged(x, first, last)


def unflatten(call: Call) -> Term:
    x, axis, sizes = call.term(), call.literal_axis("axis"), call.sizes("shape")
    return x.view("reshape", with_dim(x, axis, sizes))


def unsqueeze(call: Call) -> Term:
    """Several axes are those of the result, so those at its ends come first."""
    x = call.term()
    for axis in _each_axis(call):
        x = x.view("unsqueeze", axis)
    return x


def squeeze(call: Call) -> Term:
    if "axis" not in call:
        raise call.error("without an axis, the rank of squeeze() would depend on the sizes", "Write squeeze(x, axis=0)")
    x = call.term()
    for axis in reversed(_each_axis(call)):
        x = x.view("squeeze", axis)
    return x


def _each_axis(call: Call) -> list[Size]:
    axes = call.sizes("axis")
    numbers = [axis for axis in axes if isinstance(axis, int)]
    if len(axes) == 1 and not numbers:
        return [call.axis()]
    if len(set(numbers)) < len(axes) or min(numbers, default=0) < 0 <= max(numbers, default=0):
        message = f"several axes of {call.name}() are different numbers that count from one end"
        raise call.error(message, "Call it once for each", "axis")
    return [*sorted(numbers, key=abs)]


def transpose(call: Call) -> Term:
    x = call.term()
    return x.view("permute", call.sizes("axis")) if "axis" in call else x.view("reverse_axes")


def swap_axes(call: Call) -> Term:
    return call.term().view("swap_axes", call.axis("axis1"), call.axis("axis2"))


def move_axis(call: Call) -> Term:
    return call.term().view("move_axis", call.axis("source"), call.axis("destination"))


def flip(call: Call) -> Term:
    x, axes = call.term(), call.sizes("axis")
    return x.view("flip", axes) if axes or "axis" not in call else x


def broadcast_to(call: Call) -> Term:
    return call.term().view("broadcast_to", call.sizes("shape"))


def expand(call: Call) -> Term:
    """-1 keeps a dim."""
    x, sizes = call.term(), call.sizes("shape")

    def own(at: int) -> Size:
        runs = any(isinstance(each, DimsOf | Given) for each in sizes[at:])
        return dim(x, calculate("-", 0, Length(sizes[at:])) if runs else at - len(sizes))

    return x.view("broadcast_to", tuple(own(at) if each == -1 else each for at, each in enumerate(sizes)))


def tile(call: Call) -> Term:
    return call.term().view("tile", call.sizes("reps"))


def repeat(call: Call) -> Term:
    x, repeats = call.term(), call.value("repeats")
    if isinstance(repeats, Listing) or (isinstance(repeats, Term) and repeats.node.op == "input"):
        message = f"{call.name}() takes one count for all elements, from literals, dims or attributes"
        raise call.error(message, "For a count of each element's own, pass the indices and write x[ids]", "repeats")
    return (x if "axis" in call else flat(x)).view("repeat", call.axis(), call.size("repeats"))


def window(call: Call) -> Term:
    return call.term().view("window", call.sizes("begin"), call.sizes("size"), call.sizes("step"))


def narrow(call: Call) -> Term:
    x, axis, start, length = call.term(), call.axis(), call.size("start"), call.size("length")
    if isinstance(start, int) and start >= 0:
        return sliced(x, axis, start, calculate("+", start, length))
    return sliced(sliced(x, axis, start, None), axis, None, length)


def select(call: Call) -> Term:
    return call.term().view("select", call.axis(), call.size("index"))


def laid_along(vector: Term, x: Term, axis: Size) -> Term:
    """In the shape of x, with one of its elements for each place along the axis."""
    rank = x.builder.rank(x)
    if isinstance(axis, int) and (axis < 0 or rank):
        for _ in range(-axis - 1 if axis < 0 else (rank or 0) - axis - 1):
            vector = vector.view("unsqueeze", -1)
    else:
        vector = vector.view("broadcast_to", (x.view("move_axis", axis, -1).dims(),)).view("move_axis", -1, axis)
    return vector.view("broadcast_to", (x.dims(),))
