"""The shapes of strided formulas: what the spec refuses, what a call gives, and the same from the host's C++."""

import random
import subprocess
from types import SimpleNamespace

import pytest
from support import spec_text

import opgen
from opgen.base.errors import RefusalError
from opgen.base.signature import ShapeRange
from opgen.emit.formula_shapes import ShapeCode
from opgen.emit.templates import Templates
from opgen.ir.inference.formula_shapes import FormulaBounds, FormulaCall
from opgen.ir.inference.ranges import infer_ranges
from opgen.ir.inference.size_bounds import INT64_MIN, Size
from opgen.layouts.headers import shared_headers
from opgen.model.compiler import find_compiler
from opgen.model.runtime_files import INCLUDE

HUGE = 2**63 - 1
OPTIONAL = {"dtype": "float32", "optional": True}
INPUTS = {"x": "float32", "b": OPTIONAL, "t": "int32", "c": "int64"}
ATTRS = {"k": "int", "n": "int", "dims": "list_int", "keep": "bool"}


def operator(formula, inputs=None, outputs=None, **keys):
    return opgen.parse_spec(spec_text(formula, inputs or {"x": "float32"}, outputs or {"y": "float32"}, **keys))


def shaped(*dims, **more):
    return {"dtype": "float32", "shape": list(dims), **more}


def test_a_side_that_is_not_taken_may_be_absent_or_ill_shaped():
    formula = "y = x * b.shape[1] + b if b is not None and b.shape[0] > 1 else x.T"
    op = operator(formula, {"x": "float32", "b": OPTIONAL})
    call = FormulaCall(op, {"x": (2, 3)})
    assert call.outputs() == {"y": (3, 2)}
    assert not any(call.attrs.values()) and len(call.attrs) == 3
    assert FormulaCall(op, {"x": (2, 3), "b": (1,)}).outputs() == {"y": (3, 2)}
    assert FormulaCall(op, {"x": (2, 3), "b": (4, 1, 1)}).outputs() == {"y": (4, 2, 3)}
    assert FormulaCall(op, {"x": (3, 3), "b": (-1, 3)}).outputs() == {"y": (3, 3)}
    with pytest.raises(RefusalError, match=r"b \[3\]: axis 1 is out of range for rank 1"):
        FormulaCall(op, {"x": (2, 3), "b": (3,)})


@pytest.mark.parametrize(
    ("formula", "shape", "k", "reason"),
    [
        ("y = x.T * sum(x, axis=k).sum()", (2, 3), 2, r"x \[2, 3\]: axis 2 is out of range"),
        ("y = x.T + max(x)", (2, 0), 0, "a maximum or a minimum of no elements"),
        ("y = x + x[::k].sum()", (2,), 0, "a step of 0"),
        ("y = x + x[arange(k)].sum()", (0,), 1, "dim 0 is empty"),
        ("y = x.reshape(k * k, -1)", (4,), 2**32, "4294967296 . 4294967296 overflows"),
        ("y = x + np.tile(x, (k,)).sum()", (4,), 2**59, "has too many elements"),
    ],
)
def test_what_numpy_refuses_is_refused_where_no_output_shows_it(formula, shape, k, reason):
    with pytest.raises(RefusalError, match=reason):
        FormulaCall(operator(formula, attrs={"k": "int"}), {"x": shape}, {"k": k})


def test_an_output_keeps_the_shape_that_it_overwrites_or_states():
    op = operator("x = x.T\ny = x[0]", outputs={"x": "float32", "y": shaped(3)})
    assert FormulaCall(op, {"x": (3, -1)}).outputs() == {"x_ref": (3, 3), "y": (3,)}
    assert FormulaCall(op, {"x": (-2,)}).outputs() == {"x_ref": (-2,), "y": (3,)}
    with pytest.raises(RefusalError, match=r"output x \[3, 2\] must have the shape of x \[2, 3\]"):
        FormulaCall(op, {"x": (2, 3)})
    with pytest.raises(RefusalError, match=r"output y \[2\] must have the shape of its rule \[3\]"):
        FormulaCall(op, {"x": (2, 2)})


@pytest.mark.parametrize(
    ("formula", "rule"),
    [
        ("y = x.T", "transpose(x)"),
        ("y = x.T", "transpose(x, [1, 0])"),
        ("y = x[:, ::2]", ["N", "ceil_div(C, 2)"]),
        ("y = x[:, ::2]", "split(x, 2, axis=-1)"),
        ("y = x[1:]", "slice(x, [1], [-1])"),
        ("y = x.reshape(-1)", ["size(x)"]),
        ("y = x.reshape(-1)", "reshape(x, [-1])"),
        ("y = concat([x, x], axis=1)", "concat(x, x, axis=1)"),
        ("y = x[0]", "reduce(broadcast(x, transpose(transpose(x)), reduce(x, 0), reduce(x)), 0)"),
    ],
)
def test_every_rule_can_be_stated_beside_a_formula(formula, rule):
    inputs = {"x": shaped("N", "C")}
    stated = operator(formula, inputs, {"y": {"dtype": "float32", "shape": rule}})
    assert (
        FormulaCall(stated, {"x": (3, 4)}).outputs() == FormulaCall(operator(formula, inputs), {"x": (3, 4)}).outputs()
    )


@pytest.mark.parametrize(
    ("formula", "keys", "message"),
    [
        ("y = x.T", {"outputs": {"y": shaped("N")}}, r"every call would be refused: output y \[6, -1\] must have"),
        ("y = x.T", {"outputs": {"y": shaped("at_most(N)")}}, "neither custom nor at_most"),
        ("y = x.T", {"legacy": "typed"}, "`legacy` cannot infer"),
        ("z = x.T\ny = z[7]", {}, "index 7 is out of range|has 6"),
    ],
)
def test_the_spec_is_refused_where_it_tells(formula, keys, message):
    with pytest.raises(opgen.InputError, match=message):
        operator(formula, {"x": shaped("N", 6)}, **keys)


def test_an_absent_output_need_not_have_a_shape():
    op = operator("y = x\nz = x[5]", outputs={"y": "float32", "z": OPTIONAL})
    assert FormulaCall(op, {"x": (2,)}, counts={"z": 0}).outputs()["y"] == (2,)
    with pytest.raises(RefusalError, match="index 5 is out of range"):
        FormulaCall(op, {"x": (2,)})


def test_a_constant_without_its_value_still_tells_the_rank():
    op = operator("y = x.reshape(c)[1:]", {"x": "float32", "c": "int64"})
    assert op.constants == ("c",)
    assert FormulaCall(op, {"x": (6,), "c": (2,)}).outputs() == {"y": (-1, -1)}
    assert FormulaCall(op, {"x": (6,), "c": (-1,)}).outputs() == {"y": (-2,)}
    ranges = {"x": ShapeRange((5,), (40,)), "c": ShapeRange.of((2,))}
    assert str(infer_ranges(op, ranges, values={"c": [-1, 4]})["y"]) == "[1..9, 4]"


VALUES = [
    "x.T + x + t", "where(t > 0, x, x[:1])", "x[k:n]", "x[..., n:k:-2]", "x[::k]", "slice(x, c, dims)",
    "slice(x, [k], c, dims)", "split(x, 2, axis=k)[1]", "x[:, n]", "np.expand_dims(x, k)", "np.squeeze(x, k)",
    "x.reshape(dims)", "x.reshape(c)", "x.reshape(*x.shape[:-1], n, -1)", "x.reshape(t.shape[k] // n, -1)",
    "np.transpose(x, dims)", "np.transpose(x, c)", "x.T", "np.swapaxes(x, k, n)", "np.moveaxis(x, k, n)",
    "np.flip(x, dims)", "np.broadcast_to(x, dims)", "np.broadcast_to(x, t.shape)", "np.repeat(x, n, axis=k)",
    "np.tile(x, dims)", "gather(x, t, axis=k)", "np.take(x, t, axis=k)", "take_along_axis(x, t, axis=k)",
    "concat([x, t, x[1:]], axis=k)", "arange(n)", "sum(x, axis=dims, keepdims=keep)", "max(x, axis=c, keepdims=keep)",
    "argmin(x, axis=k)", "max(x)", "np.var(x, axis=dims, ddof=1)", "zeros((k + n, k - n))",
    "zeros((k * x.size, n % k))", "zeros((x.shape[0] % n,))",
    "zeros((minimum(k, x.shape[-1] - n), maximum(c[n], x.ndim)))", "x * t.shape[k]",
    "zeros((n // x.shape[0], c[0] // 2))", "x + b if b is not None else x.T", "x[0] if keep or x.shape[k] >= n else t",
    "x if not t.size != 2 else x.T", "b if b is not None and b.shape[0] < n else x[::2]",
    "x if x.shape[0] <= t.shape[0] or k == n else t[k]",
]  # fmt: skip

MAIN = """
#include <iostream>
int64_t Read() { int64_t number = 0; std::cin >> number; return number; }
Sizes ReadSizes() {
    const int64_t count = Read();
    Sizes sizes = count == -2 ? AnySizes() : Sizes();
    for (int64_t i = 0; i < count; ++i) { const int64_t least = Read(); sizes.items.push_back(Size(least, Read())); }
    return count == -3 ? Sizes(Failure{"b is absent"}) : sizes;
}
void Print(const Shape& shape) {
    std::cout << shape.failure.reason << (shape.failure || shape.known ? "" : "any rank");
    for (size_t i = 0; !shape.failure && i < shape.items.size(); ++i) {
        std::cout << shape.items[i].least << ".." << shape.items[i].most << ' ';
    }
    std::cout << '\\n';
}
int main() {
    for (int64_t calls = Read(); calls > 0; --calls) {
        const Shapes shapes(Operands{%s});
        %s
    }
}
"""


def compiled(op, folder):
    """A program that reads the operands of calls, and prints the bounds of each output or why it has none."""
    names = SimpleNamespace(tensors={t: t for t in op.tensor_names}, attrs={a.name: a.name for a in op.attrs})
    code, templates = ShapeCode(op, names), Templates()
    headers = ["shape_bounds.h", *code.arithmetic_headers]
    for name, text in shared_headers(templates, "lib/op_host", headers).items():
        assert "gert" not in text
        (folder / name).write_text(text)
    readers = {
        "Shape": 'Shape("{}", ReadSizes(), true)',
        "Sizes": "ReadSizes()",
        "Size": "Read()",
        "bool": "Read() > 0",
    }
    operands = ", ".join(
        "false" if each.name[0] == "y" else readers[each.type].format(each.name) for each in code.operands
    )
    lines = [*(f'#include "{header}"' for header in headers), "using namespace op_utils;"]
    lines.append(templates.render("host/shapes", {"formula_shapes": code}))
    lines.append(MAIN % (operands, " ".join(f"Print({code.output(tensor.name)});" for tensor in op.outputs)))
    (folder / "main.cpp").write_text("\n".join(lines))
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-isystem", INCLUDE, "main.cpp", "-o", "main"]
    result = find_compiler().run(flags, folder)
    assert result.returncode == 0, result.stderr.decode()
    return folder / "main"


def draw_call(rng):
    rank, wild = rng.randint(0, 3), rng.random() < 0.3

    def number(least, most):
        return (
            rng.choice([HUGE, INT64_MIN, 2**40, -(2**62)]) if wild and rng.random() < 0.2 else rng.randint(least, most)
        )

    def dim():
        size = rng.choice([0, 1, 1, 2, 2, 2, 2, 4, 6, *([2**30, 2**59, HUGE] if wild else [])])
        return (
            Size(size, size) if rng.random() < 0.7 else Size(rng.randint(0, size), rng.choice([size, size | 7, HUGE]))
        )

    def count():
        return rank if rng.random() < 0.7 else rng.randint(0, 3)

    shapes = {name: None if rng.random() < 0.07 else tuple(dim() for _ in range(count())) for name in "xbt"}
    constant = [number(-1, 2) for _ in range(count())]
    shapes["c"] = (Size(len(constant), len(constant)),) if rng.random() < 0.9 else None
    if rng.random() < 0.2:
        del shapes["b"]
    attrs = {"k": number(-3, 2), "n": number(-2, 4), "dims": tuple(number(-1, 2) for _ in range(count()))}
    return shapes, attrs | {"keep": rng.random() < 0.5}, {"c": constant} if shapes["c"] and rng.random() < 0.8 else {}


def encoded(shapes, attrs, values):
    def sizes(bounds):
        return [-2] if bounds is None else [len(bounds), *(end for pair in bounds for end in pair)]

    unknown = shapes["c"] and [(INT64_MIN, HUGE)] * shapes["c"][0].least
    words = [word for name in INPUTS for word in (sizes(shapes[name]) if name in shapes else [-3])]
    words += sizes([(entry, entry) for entry in values["c"]] if values else unknown)
    return [*words, attrs["k"], attrs["n"], *sizes([(entry, entry) for entry in attrs["dims"]]), int(attrs["keep"])]


def test_the_host_gives_the_bounds_and_the_refusals_of_the_reference(tmp_path):
    outputs = {f"y{index}": OPTIONAL for index in range(len(VALUES))}
    formula = "\n".join(f"{name} = {value}" for name, value in zip(outputs, VALUES, strict=True))
    op, rng = operator(formula, INPUTS, outputs, attrs=ATTRS), random.Random(3)
    calls = [draw_call(rng) for _ in range(1000)]
    words = " ".join(str(word) for call in calls for word in encoded(*call))
    lines = iter(subprocess.check_output(compiled(op, tmp_path), input=f"{len(calls)} {words}", text=True).split("\n"))
    accepted = dict.fromkeys(VALUES, 0)
    for call in calls:
        bounds = FormulaBounds(op, *call, dict.fromkeys(outputs, 0))
        for name, value in zip(outputs, VALUES, strict=True):
            shape = bounds.output(name)
            if isinstance(shape, Exception):
                assert next(lines) == str(shape), (value, call)
                continue
            accepted[value] += 1
            expected = "any rank" if shape.dims is None else "".join(f"{least}..{most} " for least, most in shape.dims)
            assert next(lines) == expected, (value, call)
    assert min(accepted.values()) >= 50, accepted
