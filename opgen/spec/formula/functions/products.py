"""Matrix products. The cube unit takes two operands of one dtype, so each gets the dtype that NumPy would give both."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.hardware import DTYPES, DType
from opgen.hardware.dtypes import FLOAT32, INT32, INT64
from opgen.ir.formula.anchors import MATMUL
from opgen.ir.formula.holders import Holder
from opgen.ir.formula.operations import OPERATIONS, SEARCHES
from opgen.spec.formula.builder import Builder, Term
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.reductions import if_present

_INT8 = DTYPES["int8"]


def matmul(call: Call) -> Term:
    return multiply(call.term(), call.term("y"))


def linear(call: Call) -> Term:
    y = multiply(call.term(), call.term("weight").view("reverse_axes"))
    return if_present(call, "bias", y + call.term("bias"), y) if "bias" in call else y


def add_product(call: Call) -> Term:
    x, y = call.term(), multiply(call.term("mat1"), call.term("mat2"))
    return (x * call.term("beta") if "beta" in call else x) + (y * call.term("alpha") if "alpha" in call else y)


def multiply(a: Term, b: Term) -> Term:
    builder = a.builder
    for side in (side for side in (a, b) if side.node.on_host):
        raise builder.error(f"`{side.label}` is a number, and a matrix product takes tensors", "Write *")
    narrow = [_before_widening(side) for side in (a, b)]
    own = [_own_dtypes(side) for side in narrow]
    if narrow != [a, b] and own[0] and own[0] == own[1] and all(d.kind == "float" or d == _INT8 for d in own[0]):
        product = builder.anchor(MATMUL, narrow)  # it accumulates as widely as the casts ask
        is_float = builder.kinds(a) | builder.kinds(b) == {"float"}
        return builder.apply("cast", product, value=FLOAT32) if is_float and _INT8 in own[0] else product
    holders = [holder for side in (a, b) for holder in _holders(side)]
    wanted = _common_dtypes(a, b, holders)
    holder = next((each for each in (*holders, FLOAT32) if _column(builder, each) == wanted), None)
    if holder is None:
        raise builder.error(f"no tensor has the dtype of {builder.quoted()} in every row", "Cast both sides to one")
    sides = [side if _own_dtypes(side) == wanted else builder.apply("cast", side, value=holder) for side in (a, b)]
    return builder.anchor(MATMUL, sides)


def _column(builder: Builder, holder: Holder) -> list[DType]:
    columns = builder.scope.dtypes
    return list(columns[holder]) if isinstance(holder, str) else [holder] * max(map(len, columns.values()))


def _own_dtypes(x: Term) -> list[DType]:
    """By row, for elements of tensors or of casts as they are. Empty for a value that is computed."""
    builder, node = x.builder, x.node
    if node.op in ("input", "cast"):
        return _column(builder, node.value.tensor if node.op == "input" else node.value)
    moved = [_own_dtypes(Term(builder, arg)) for arg in node.operands] if node.moves or node.op == "choose" else []
    return moved[0] if moved and all(each == moved[0] for each in moved) else []


def _before_widening(x: Term) -> Term:
    """The same views of what a cast to 32 bits or more was given, if that kept its kind or made it a float."""
    builder, node = x.builder, x.node
    if node.op == "cast" and node.value in (FLOAT32, INT32, INT64):
        inner = Term(builder, node.args[0])
        return inner if node.value == FLOAT32 or builder.kinds(inner) == {"int"} else x
    if node.moves and len(node.args) == 1:
        return builder.apply(node.op, _before_widening(Term(builder, node.args[0])), value=node.value)
    return x


def _holders(x: Term) -> list[Holder]:
    """The inputs and the casts that it is computed from."""
    nodes, needed, found = x.builder.nodes, {x.index}, []
    for index in range(x.index, -1, -1):
        node = nodes[index]
        if index not in needed or node.on_host:
            continue
        if node.op in ("input", "cast"):
            found.append(node.value.tensor if node.op == "input" else node.value)
        elif OPERATIONS[node.op].typing not in ("compare", "test", "logic") and node.op not in SEARCHES:
            needed.update(node.operands)
    return found[::-1]


def _common_dtypes(a: Term, b: Term, holders: Sequence[Holder]) -> list[DType]:
    builder, own, wanted = a.builder, [_own_dtypes(a), _own_dtypes(b)], []
    columns = [_column(builder, holder) for holder in holders]
    for row in range(len(_column(builder, FLOAT32))):
        floats = {column[row] for column in columns if column[row].kind == "float"}
        given = [dtypes[row] for dtypes in own if dtypes]
        if given == [_INT8, _INT8]:
            wanted.append(_INT8)
        elif floats or builder.kinds(a) == {"float"} or builder.kinds(b) == {"float"}:
            has_wide_integers = any(dtype.kind == "int" and dtype.size > 1 for dtype in given)
            wanted.append(floats.pop() if len(floats) == 1 and not has_wide_integers else FLOAT32)
        else:
            message = f"the cube unit multiplies floats or int8, and {builder.quoted()} has other integers"
            raise builder.error(message, "Cast both sides to int8, or one to a float")
    return wanted
