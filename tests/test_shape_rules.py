"""The Python reference of the shape rules, against NumPy; and what a spec may say about shapes and dtypes."""

import itertools
import math
import random

import numpy as np
import pytest

import opgen
from opgen.base.signature import ShapeRange
from opgen.cases.rules import SMALL_SIZES, Drawer, ranges_around
from opgen.hardware import CHIPS, DTYPES
from opgen.hardware.dtypes import promote
from opgen.ir.inference.arguments import reduced_axes
from opgen.ir.inference.intervals import Interval, combine
from opgen.ir.inference.ranges import infer_ranges
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.shapes.rules import Broadcast, Reduce, Same
from opgen.schedules.registry import choose_schedule

ATTRS = "attrs: {p: list_int, q: list_int, r: list_int, k: int, keep: bool}"
INPUTS = "x: float32, w: float32"


def text(rule, inputs=INPUTS, more="", dtype="float32"):
    return f"op: Op\ninputs: {{{inputs}}}\noutputs:\n  y: {{dtype: {dtype}, shape: {rule}}}\n{ATTRS}\n{more}"


def spec(*arguments, **keywords):
    return opgen.parse_spec(text(*arguments, **keywords), "s.yaml")


def formula(compute):
    return opgen.parse_spec(f"op: Op\ninputs: {{{INPUTS}}}\noutputs: {{y: float32}}\n{ATTRS}\ncompute: '{compute}'")


def answer(op, shapes, attrs=None, values=None):
    try:
        return infer_shapes(op, shapes, attrs, values)["y"]
    except opgen.RefusalError:
        return None


def cases(op, count):
    """Known shapes that NumPy can hold. About half have had something changed."""
    rng = random.Random(0)
    drawer = Drawer(op, CHIPS["Ascend910B2"], rng)
    while count:
        case = drawer.draw(op.rows[0], SMALL_SIZES[:12])
        case = drawer.spoil(case) if rng.random() < 0.6 else case
        if all(min(s, default=0) >= 0 and math.prod(d or 1 for d in s) < 5000 for s in case.shapes.values()):
            count -= 1
            yield case


def axes(x, listed):
    """NumPy refuses a repeated axis, and the rule takes it once."""
    if not all(-x.ndim <= axis < x.ndim for axis in listed):
        raise ValueError
    return tuple({axis % x.ndim for axis in listed})


def sliced(x, p, q, r, **_):
    for axis, (begin, size, step) in enumerate(itertools.zip_longest(p, q, r)):
        rest = np.moveaxis(x, axis, 0)[begin:]
        # NumPy clips what reaches outside, and the rule refuses it.
        if abs(begin or 0) > x.shape[axis] or not -1 <= (size or 0) <= len(rest) or abs(step or 1) >= 2**63 - 1:
            raise ValueError
        x = np.moveaxis(rest[: None if size == -1 else size][::step], 0, axis)
    return x


def reshaped(x, p, **_):
    if min(p, default=0) < -1 or len(p) > 25:  # NumPy reads any negative dim as -1
        raise ValueError
    return x.reshape(p)


def transposed(x, p, **_):
    axes(x, p)  # NumPy wraps a huge axis around
    return x.transpose(p)


def joined(arrays, axis):
    return np.concatenate(arrays, *axes(arrays[0], [axis]))


def pooled(x, k, **_):
    n, c = x.shape
    return np.empty((n * 2, len(np.split(np.empty(c), 2)[0]), len(range(0, c, k if k > 0 else 0)), min(n, 3), x.size))


AGAINST_NUMPY = {
    "split": (spec("split(x, 3, axis=k)"), lambda x, k, **_: np.split(x, 3, range(x.ndim)[k])[0]),
    "broadcast": (spec("broadcast(x, w)"), lambda x, w, **_: x + w),
    "reduce": (spec("reduce(x, p, keep)"), lambda x, p, keep, **_: x.sum(axes(x, p) or None, keepdims=keep)),
    "reduce, empty_axes none": (
        spec("reduce(x, p, keep)", more="empty_axes: none"),
        lambda x, p, keep, **_: x.sum(axes(x, p), keepdims=keep),
    ),
    "concat": (spec("concat(x, w, x, axis=k)"), lambda x, w, k, **_: joined([x, w, x], k)),
    "concat of a list": (
        spec("concat(x, axis=k)", "x: {dtype: float32, list: true}"),
        lambda k, **given: joined([array for name, array in given.items() if "[" in name], k),
    ),
    "transpose": (spec("transpose(x, p)"), transposed),
    "slice": (spec("slice(x, p, q, r)"), sliced),
    "reshape": (spec("reshape(x, p)"), reshaped),
    "dims": (
        spec("[N * 2, C / 2, ceil_div(C, k), min(N, 3), size(x)]", "x: {dtype: float32, shape: [N, C]}"),
        pooled,
    ),
    "nested": (spec("transpose(reduce(broadcast(x, w), k))"), lambda x, w, k, **_: (x + w).sum(axes(x + w, [k])).T),
    "softmax": (
        formula("y = x / sum(x - max(x, axis=k, keepdims=True), axis=k, keepdims=True) * w"),
        lambda x, w, k, **_: x * x.sum(axes(x, [k]), keepdims=True) * w,
    ),
    "a formula that drops dims": (
        formula("y = w + sum(x * w, axis=p, keepdims=keep) + mean(x)"),
        lambda x, w, p, keep, **_: w + (x * w).sum(axes(x * w, p) or None, keepdims=keep),
    ),
}


@pytest.mark.parametrize("name", AGAINST_NUMPY)
def test_against_numpy(name):
    op, function = AGAINST_NUMPY[name]
    refused = 0
    for case in cases(op, 500):
        if case.attrs["k"] == 2**63 - 1:  # to the rules, that is an overflow
            continue
        try:
            expected = function(**{name: np.zeros(shape) for name, shape in case.shapes.items()}, **case.attrs).shape
        except (ValueError, IndexError, OverflowError):
            expected, refused = None, refused + 1
        assert answer(op, case.shapes, case.attrs) == expected, case
    assert 10 < refused < 350


@pytest.mark.parametrize("name", AGAINST_NUMPY)
def test_unknown_dims_and_ranges_never_contradict_a_known_shape(name):
    op = AGAINST_NUMPY[name][0]
    for case in cases(op, 200):
        if (known := answer(op, case.shapes, case.attrs)) is not None:
            ranges = ranges_around(case, ())
            blurred = answer(op, {name: each.shape for name, each in ranges.items()}, case.attrs)
            assert all(dim in (-1, true) for dim, true in zip(blurred, known, strict=True)), case
            least, most = infer_ranges(op, ranges, case.attrs)["y"]
            assert all(a <= dim and (dim <= b or b == -1) for a, b, dim in zip(least, most, known, strict=True)), case
            fixed = {name: ShapeRange.of(shape) for name, shape in case.shapes.items()}
            assert infer_ranges(op, fixed, case.attrs)["y"] == (known, known)


def test_interval_arithmetic_holds_every_result():
    functions = {"+": int.__add__, "-": int.__sub__, "*": int.__mul__, "min": min, "max": max}
    divisions = {"//": int.__floordiv__, "ceil_div": lambda a, b: math.ceil(a / b)}
    spans = [Interval(*ends) for ends in itertools.combinations_with_replacement(range(-3, 5), 2)]
    for (name, function), a, b in itertools.product((functions | divisions).items(), spans, spans):
        pairs = itertools.product(range(a.least, a.most + 1), range(b.least, b.most + 1))
        results = [function(x, y) for x, y in pairs if y > 0 or name in functions]
        assert combine(name, a, b) == (min(results), max(results)) if results else combine(name, a, b).is_empty


X = (2, 3, 4, 5)


@pytest.mark.parametrize(
    ("rule", "more", "x", "w", "expected"),
    [
        ("broadcast(x, w)", "", (5, 1, 3), (1, 4, 1), (5, 4, 3)),
        ("broadcast(x, w)", "", (0, 1), (1, 0), (0, 0)),
        ("broadcast(x, w)", "", (-1, -1), (3, 1), (-1, -1)),
        ("broadcast(x, w)", "unknown_dims: resolve", (-1, -1), (3, 1), (3, -1)),
        ("broadcast(x, w)", "", (-2,), (3,), (-2,)),
        ("reduce(x, [0, 2])", "", X, (), (3, 5)),
        ("reduce(x, [1, 3], keep_dims=true)", "", X, (), (2, 1, 4, 1)),
        ("reduce(x, [])", "", X, (), ()),
        ("reduce(x, [], True)", "", X, (), (1, 1, 1, 1)),
        ("reduce(x, [])", "empty_axes: none", X, (), X),
        ("reduce(x)", "empty_axes: none", X, (), ()),
        ("reduce(x, 4)", "", (-2,), (), (-2,)),
        ("concat(x, w, axis=-1)", "", (-1, 3), (2, -1), (2, -1)),
        ("slice(x, [1, -3], [-1, -1], step=[2, -2])", "", (-1, -1, 7), (), (-1, 2, 7)),
        ("reshape(x, [2, -1])", "", (-1, 4), (), (2, -1)),
        ("[at_most(size(x)), rank(x)]", "", X, (), (-1, 4)),
        ("custom", "", X, (), (-2,)),
    ],
)
def test_examples(rule, more, x, w, expected):
    assert answer(spec(rule, more=more), {"x": x, "w": w}) == expected


@pytest.mark.parametrize(
    ("rule", "w", "message"),
    [
        ("broadcast(x, w)", (2, 5, 4), "x [2, 3, 4] and w [2, 5, 4] do not broadcast: dim -2 is 3 and 5"),
        ("reduce(x, 3)", (), "x [2, 3, 4]: axis 3 is out of range for rank 3"),
        ("concat(x, w)", (1, 3, 5), "x [2, 3, 4] and w [1, 3, 5] do not concatenate: dim 2 is 4 and 5"),
        ("transpose(x, [1, 0])", (), "x [2, 3, 4] cannot be transposed by [1, 0]: the rank is 3, not 2"),
        ("slice(x, [0, 2], [1, 2])", (), "dim 1 is 3, which has no room for begin 2 and size 2"),
        ("reshape(x, [5, -1])", (), "it has 24 elements, not a multiple of 5"),
        ("[1, size(x) - 25]", (), "dim 1 of [1, size(x) - 25] comes to -1, for x [2, 3, 4]"),
    ],
)
def test_refusals(rule, w, message):
    with pytest.raises(opgen.RefusalError) as caught:
        infer_shapes(spec(rule), {"x": (2, 3, 4), "w": w})
    assert str(caught.value).startswith("refused: [Op] ")
    assert str(caught.value).endswith(message)


def test_an_input_that_must_have_anothers_shape():
    op = spec("same(x)", "x: float32, w: {dtype: float32, shape: same(x)}")
    assert answer(op, {"x": (2, -1), "w": (-1, 3)}) == (2, -1)
    for w, words in (((2, 4), "dim 1 is 4 and 3"), ((2,), "the rank is 1 and 2")):
        with pytest.raises(opgen.RefusalError, match=rf"must have the shape of x \[2, 3\]: {words}"):
            infer_shapes(op, {"x": (2, 3), "w": w})


def test_a_constant_that_is_not_there_yet_leaves_the_shape_unknown():
    op, shapes = spec("reduce(x, c, keep)", "x: float32, c: int64"), {"x": (2, 1, 4), "c": (1,)}
    assert op.constants == ("c",)
    assert answer(op, shapes, {"keep": False}, {"c": [-1]}) == (2, 1)
    assert (answer(op, shapes, {"keep": False}), answer(op, shapes, {"keep": True})) == ((-2,), (-1, 1, -1))
    assert reduced_axes(op, "c", 3, values={"c": [-1, 2, 0]}) == {0, 2}


def test_a_reduction_that_keeps_its_dims_leaves_only_a_check():
    op = formula("y = x * rsqrt(mean(x * x, axis=-1, keepdims=True)) * w")
    assert op.rules == (Broadcast(("x", "w")), Reduce("x", (-1,), True))
    assert formula("y = x - mean(x)").rules == (Same("x"),)
    assert answer(op, {"x": (), "w": (3,)}) is None


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (text("reduse(x, 0)"), "Did you mean 'reduce'?"),
        (text("reduce(x, keep)"), "needs an attribute of type int or list_int"),
        (text("reduce(x, 0, keepdim=true)"), "Did you mean 'keep_dims'?"),
        (text("reduce(x, w)"), "must be int64 or int32, not float32"),
        (text("reduce(x, 1.5)"), "takes whole numbers"),
        (text("reduce(x, 99)"), "within 25 dims"),
        (text("concat(x, w, 1)"), "axis=0"),
        (text("transpose(x, [0, 0])"), "each axis once"),
        (text("slice(x, p)"), "needs size"),
        (text("slice(x, p, q, [0])"), "not hold 0"),
        (text("reshape(x, [-1, -1])"), "at most one -1"),
        (text("reshape(x, [99999999999999999999])"), "64 bits"),
        (text("[N, 2]"), "no input has a dim named 'N'"),
        (text("[2, -1]"), "at_most(N)"),
        (text("[2 ** k]"), "is not a dim"),
        (text("[1 + at_most(k)]"), "whole dim"),
        (text("[" + "1, " * 8 + "at_most(k)]"), "at most 8 dims"),
        (text("[k" + " + k" * 50 + "]"), "operations deep"),
        (text("x"), "Write same(x)"),
        (text("reduce(x)", "x: {dtype: float32, list: true}"), "cannot take the list"),
        (text("same(x)", "x: {dtype: float32, shape: reduce(x, 0)}"), "same(another input), or dims"),
        (text("same(x)", "x: {dtype: float32, shape: [2 * k]}"), "cannot depend on attribute"),
        (text("same(x)", "x: {dtype: float32, list: true}", "soc: ascend310b"), "no tensor lists"),
        (text("transpose(x)", more="compute: y = x + w"), "the formula gives output 'y' its shape"),
        (text("same(x)", more="compute: y = sum(x + w)"), "the formula gives output 'y' its shape"),
        (text("", more="compute: |\n  y = x\n" + "  y = y + sum(y * w, axis=0)\n" * 30), "nest too deeply"),
        (text("same(x)", dtype="promote(x, z)"), "'z' is not one"),
        (text("same(x)", "x: float32, w: uint32", dtype="promote(x, w)"), "no common dtype"),
        (text("same(x)", dtype="attr(k)"), "with choices"),
        (text("same(x)", dtype="k"), "Did you mean 'attr(k)'?"),
    ],
    ids=lambda value: value[-24:] if "\n" not in value else "",
)
def test_one_mistake_is_one_message(source, words):
    with pytest.raises(opgen.InputError) as caught:
        choose_schedule(opgen.parse_spec(source, "s.yaml"))
    (diagnostic,) = caught.value.diagnostics
    assert words in str(diagnostic)
    assert diagnostic.position.line


def test_a_rule_needs_no_quotes_and_columns_stay_true():
    rule = "slice(transpose(x, [1, 0]), [0, 1], q, step=[2])"
    assert spec(rule).rules == spec(f'"{rule}"').rules
    assert opgen.parse_spec(text("same(x)", more="description: 'shape: f(a, [b])'")).description == "shape: f(a, [b])"
    source = text(f"{rule}, format: XY")
    with pytest.raises(opgen.InputError, match=f"4:{source.splitlines()[3].index('XY') + 1}: error: unknown format"):
        opgen.parse_spec(source)


@pytest.mark.parametrize(
    "row",
    ["float16 bfloat16 float32", "int64 float16 float16", "int8 uint8 int16", "bool int8 int8", "uint8 int32 int32"],
)
def test_promotion(row):
    a, b, expected = (DTYPES[name] for name in row.split())
    assert promote(a, b) == promote(b, a) == expected
    assert spec("same(x)", f"x: {a}, w: {b}", dtype="promote(x, w)").rows[0].dtypes == (a, b, expected)
