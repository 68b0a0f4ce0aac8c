"""The functions of the table of operations, conversions, and the shorthands that work element by element."""

from __future__ import annotations

import ast
import math

from opgen.hardware.dtypes import INT64
from opgen.ir.formula.operations import OPERATIONS
from opgen.spec.formula.builder import Term
from opgen.spec.formula.conditions import choose
from opgen.spec.formula.dtypes import dtype_of
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.reader import spelled_dtype
from opgen.spec.formula.values import Value


def operation(call: Call) -> Term:
    order = ("x", "y", "z")[: OPERATIONS[call.name].arity]
    return call.reader.written(call.name, *call.reader.tensors(call.given[parameter] for parameter in order))


def where_self(call: Call) -> Term:
    """`x.where(c, other)`."""
    return call.term("condition").apply("where", call.term(), call.term("other"))


def masked_fill(call: Call) -> Term:
    x = call.term()
    return call.term("mask").apply("where", call.term("value"), x)


def clip(call: Call) -> Term:
    reader, parameters = call.reader, [parameter for parameter in ("x", "min", "max") if parameter in call]
    terms = dict(zip(parameters, reader.tensors(map(call.given.__getitem__, parameters)), strict=True))
    if len(terms) == 1:
        raise call.error("clip() needs a bound", "Write clip(x, lo, hi), with None for the one that it lacks")
    x = terms["x"]
    if "min" in terms:
        text = f"maximum({reader.source.text(call.given['x'])}, {reader.source.text(call.given['min'])})"
        x = reader.apply("maximum", x, terms["min"], text=text)
    return x.apply("minimum", terms["max"]) if "max" in terms else x


def cast(call: Call) -> Term:
    return call.converted(call.term())


def cast_like(call: Call) -> Term:
    return call.reader.apply("cast", call.term(), value=dtype_of(call.term("other")))


def to(call: Call) -> Term:
    """A device changes nothing, and a tensor stands for its dtype."""
    tree, reader = call.given.get("dtype"), call.reader
    if tree is None or (isinstance(tree, ast.Attribute) and tree.attr == "device"):
        return call.term()
    if isinstance(tree, ast.Name) and tree.id in reader.scope.inputs:
        return reader.apply("cast", call.term(), value=dtype_of(call.term("dtype")))
    return cast(call)


def named_cast(call: Call) -> Term:
    """`x.half()` or `np.float32(x)`."""
    return call.reader.apply("cast", call.term(), value=spelled_dtype({"byte": "uint8"}.get(call.name, call.name)))


def python_number(call: Call) -> Term:
    """`float("inf")`, `float(n)` and `int(p)`."""
    x = call.term()
    if call.name == "float" and x.node.op == "const" and isinstance(x.node.value, str):
        if x.node.value.lower().lstrip("+-") not in ("inf", "infinity"):
            raise call.error("the only text that is a number is 'inf' or '-inf'", parameter="x")
        return call.reader.term(float(x.node.value))
    if call.name == "int":
        return x if call.reader.kinds(x) <= {"int", "long"} else call.reader.apply("cast", x, value=INT64)
    if x.node.on_host:
        return x if call.reader.kinds(x) == {"float"} else x * 1.0
    return named_cast(call)


def truth(x: Term) -> Term:
    return x if x.builder.kinds(x) == {"bool"} else x.apply("ne", 0)


def logical(call: Call) -> Term:
    op = {"logical_and": "bitand", "logical_or": "bitor", "logical_xor": "xor", "logical_not": "invert"}[call.name]
    return call.reader.apply(op, *(truth(call.term(parameter)) for parameter in ("x", "y") if parameter in call))


def unary(call: Call) -> Term:
    x, number = call.term(), call.reader.term
    match call.name:
        case "square":
            return x * x
        case "reciprocal":
            return number(1.0) / x
        case "silu":
            return x * x.apply("sigmoid")
        case "mish":
            return x * _softplus(x, number(20.0)).apply("tanh")
        case "logsigmoid":
            return x.apply("minimum", 0.0) - x.apply("abs").apply("neg").apply("exp").apply("log1p")
        case "relu6":
            return x.apply("relu").apply("minimum", 6)
        case "hardsigmoid" | "hardswish":
            gate = (x + 3.0).apply("relu").apply("minimum", 6.0) / 6.0
            return gate if call.name == "hardsigmoid" else x * gate
        case "log2" | "log10":
            return x.apply("log") / math.log(int(call.name[3:]))
        case "exp2":
            return number(2.0).apply("pow", x)
        case "trunc":
            return x.apply("lt", 0).apply("where", x.apply("ceil"), x.apply("floor"))
        case _:
            assert call.name == "isfinite"
            return x.apply("isnan").apply("bitor", x.apply("isinf")).apply("invert")


def gelu(call: Call) -> Value:
    x, attr = call.term(), call.reader.attribute(call.given.get("approximate", ast.Constant("none")))

    def exact() -> Term:
        return x * 0.5 * ((x * math.sqrt(0.5)).apply("erf") + 1.0)

    def approximate() -> Term:
        return x * 0.5 * (((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)).apply("tanh") + 1.0)

    if attr and attr.type == "str":
        word = call.reader.apply("const", value="tanh", text="'tanh'")
        return choose(call.term("approximate").apply("eq", word), approximate(), exact())
    return exact() if call.word("approximate", "none", "tanh") == "none" else approximate()


def softplus(call: Call) -> Term:
    x, threshold = call.term(), call.term("threshold", 20.0)
    if "beta" not in call:
        return _softplus(x, threshold)
    beta = call.term("beta")
    return (x * beta).apply("gt", threshold).apply("where", x, (x * beta).apply("exp").apply("log1p") / beta)


def _softplus(x: Term, threshold: Term) -> Term:
    return x.apply("gt", threshold).apply("where", x, x.apply("exp").apply("log1p"))


def leaky_relu(call: Call) -> Term:
    x = call.term()
    return x.apply("gt", 0).apply("where", x, x * call.term("negative_slope", 0.01))


def elu(call: Call) -> Term:
    x = call.term()
    below = x.apply("expm1")
    return x.apply("gt", 0).apply("where", x, below * call.term("alpha") if "alpha" in call else below)


def lerp(call: Call) -> Term:
    x = call.term()
    return x + call.term("weight") * (call.term("end") - x)


def divide(call: Call) -> Term:
    floors = "rounding_mode" in call and call.word("rounding_mode", "floor")
    return call.term().apply("floordiv" if floors else "div", call.term("y"))


def add_scaled(call: Call) -> Term:
    """`torch.add(x, y, alpha=a)`, `addcmul` and `addcdiv`."""
    x, y = call.term(), call.term("y")
    y = y.apply(call.name.removeprefix("addc"), call.term("z")) if "z" in call else y
    return x.apply("sub" if call.name == "sub" else "add", y * call.term("alpha") if "alpha" in call else y)


def logaddexp(call: Call) -> Term:
    """Equal infinities have no difference, and count as equal numbers."""
    x, y = call.term(), call.term("y")
    gap = x.apply("eq", y).apply("where", 0.0, (x - y).apply("abs"))
    return x.apply("maximum", y) + gap.apply("neg").apply("exp").apply("log1p")


def hardtanh(call: Call) -> Term:
    return call.term().apply("maximum", call.term("min_val", -1)).apply("minimum", call.term("max_val", 1))
