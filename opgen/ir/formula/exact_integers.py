"""Keeps integers out of float32 where a formula makes them floats only in name.

`clip(a, 0, inf)` and `a * 10 ** k` are floats by their operands. On the way to an integer they stay integers.
"""

from __future__ import annotations

import math

from opgen.base.errors import InputError, problem
from opgen.hardware import DType
from opgen.hardware.dtypes import INT32, INT64
from opgen.ir.formula.drafts import Draft
from opgen.ir.formula.kinds import WHOLE, widest
from opgen.ir.formula.operations import OPERATIONS, SEARCHES, SELECTIONS
from opgen.ir.formula.views import VIEWS

_PICKS = (*SELECTIONS, *VIEWS)  # each element of the result is one of an operand
_KEEP_WHOLE: tuple[str, ...] = (
    *_PICKS,
    "add",
    "sub",
    "mul",
    "floordiv",
    "mod",
    "neg",
    "abs",
    "relu",
    "sign",
    "sum",
    "prod",
)
_KEEP_WHOLE += ("cumsum", "cumprod", "scatter_add", "scatter_mul")
_NEUTRAL = {"maximum": -math.inf, "minimum": math.inf}

_Recipe = tuple[str, tuple[int, ...]]  # an operation, and the nodes whose integer forms it takes


def keep_integers_exact(draft: Draft) -> None:
    """Raises InputError for a true float in a bit operation."""
    _Wholes(draft).run()


def _is_wide(dtype: DType) -> bool:
    """Narrower ones are left alone: a float saturates on its way to one, and formulas rely on that."""
    return dtype.kind == "int" and dtype.size >= 4


class _Wholes:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._nodes, self._live = draft, draft.nodes, draft.graph.live()
        self._kinds: dict[int, str] = {}  # of each node that is an integer or a condition, if only in truth
        self._recipes: dict[int, _Recipe] = {}  # for the floats among those
        self._truncatable: dict[int, str] = {}  # other floats whose truncation has an exact form, with its kind
        self._wanted: dict[int, bool] = {}  # the floats that are needed as integers, and whether in 64 bits
        self._plain: dict[int, int] = {}
        self._whole: dict[int, int] = {}

    def run(self) -> None:
        draft = self._draft
        for index in self._live:
            self._classify(index)
        wide = {name: draft.dtypes[name] for name in draft.graph.outputs if _is_wide(draft.dtypes[name])}
        for name, dtype in wide.items():
            self._want(draft.graph.outputs[name], dtype == INT64)
        for index in reversed(self._live):
            self._pass_on(index)
        for index in self._live:
            self._build(index)
        outputs = {name: self._plain[index] for name, index in draft.graph.outputs.items()}
        outputs |= {name: self._truncated(draft.graph.outputs[name], dtype) for name, dtype in wide.items()}
        draft.set_outputs(outputs)

    def _classify(self, index: int) -> None:
        node, kind = self._nodes[index], self._draft.kind(index)
        if kind != "float":
            self._kinds[index] = kind
        elif recipe := self._recipe(index):
            self._recipes[index] = recipe
            self._kinds[index] = widest(["int", *(self._kinds.get(arg, "int") for arg in recipe[1])])
        elif division := self._division(index):
            self._truncatable[index] = widest([self._kinds[arg] for arg in division])
        elif node.op in _PICKS and not node.on_host:
            kinds = [
                self._kinds.get(a) or self._truncatable.get(a) for a in node.operands if self._nodes[a].op != "const"
            ]
            if wholes := [kind for kind in kinds if kind in WHOLE]:
                self._truncatable[index] = widest(wholes)

    def _recipe(self, index: int) -> _Recipe | None:
        node, nodes, known = self._nodes[index], self._nodes, self._kinds
        operands = node.operands
        if node.op == "pow" and known.get(node.args[0]) in WHOLE and known.get(node.args[1]) in WHOLE:
            exponent = nodes[node.args[1]]
            if exponent.op == "const" and exponent.value < 0:
                return None
            return (
                ("whole_pow" if node.on_host else "pow", operands) if node.on_host or exponent.op == "const" else None
            )
        if node.op == "floor" and (division := self._division(index)) and self._is_nonzero(division[1]):
            return "floordiv", division
        if node.op == "sub" and (division := self._spelled_remainder(*node.args)):
            return "mod", division
        if node.op not in _KEEP_WHOLE or (node.op == "mul" and any(map(self._is_fraction, operands))):
            return None
        if node.op in _PICKS and not node.on_host:
            kept = tuple(
                arg for arg in operands if nodes[arg].op != "const" or nodes[arg].value != _NEUTRAL.get(node.op)
            )
            limit = 2 ** (63 if "long" in map(known.get, kept) else 31)
            if not all(arg in known or self._is_whole_literal(arg, limit) for arg in kept):
                return None
            return (node.op if kept == operands else "same"), kept
        return (node.op, operands) if all(arg in known for arg in operands) else None

    def _division(self, index: int) -> tuple[int, ...] | None:
        """The integers of `a / b`, or of that under floor or ceil."""
        node = self._nodes[index]
        node = self._nodes[node.args[0]] if node.op in ("floor", "ceil") else node
        return node.args if node.op == "div" and all(self._kinds.get(arg) in WHOLE for arg in node.args) else None

    def _spelled_remainder(self, dividend: int, product: int) -> tuple[int, ...] | None:
        """The integers of `a - b * floor(a / b)`."""
        factors = self._nodes[product].args if self._nodes[product].op == "mul" else ()
        for divisor, quotient in zip(factors, reversed(factors), strict=True):
            if self._nodes[quotient].op == "floor" and self._division(quotient) == (dividend, divisor):
                return dividend, divisor
        return None

    def _is_nonzero(self, index: int) -> bool:
        return self._nodes[index].op == "const" and self._nodes[index].value != 0

    def _is_fraction(self, index: int) -> bool:
        """Whoever multiplies by `2 ** -k` means a fraction."""
        return self._nodes[index].op == "pow" and self._nodes[self._nodes[index].args[1]].op == "neg"

    def _is_whole_literal(self, index: int, limit: int) -> bool:
        node = self._nodes[index]
        return node.op == "const" and -limit <= node.value < limit and node.value == int(node.value)

    def _takes_integers(self, index: int) -> bool:
        """Whether a node gives another answer for integers than for the floats nearest to them."""
        node = self._nodes[index]
        typing = OPERATIONS[node.op].typing if node.args else ""
        exact = all(arg in self._kinds for arg in node.args)
        if typing == "bits" and not exact:
            raise self._float_among_bits(index)
        decides = typing == "compare" or node.op in ("floordiv", "mod", *SEARCHES)
        return typing == "bits" or (decides and exact and not node.on_host)

    def _float_among_bits(self, index: int) -> InputError:
        node = self._nodes[index]
        hint = {
            "xor": "Write ** for a power",
            "gcd": "Cast it to int32",
            "shl": "Multiply by a power of 2, or cast it to int32",
            "shr": "Divide by a power of 2, or cast it to int32",
        }.get(node.op, "Compare it, and put each comparison in parentheses, as in (x > 0) & (x < 1)")
        return problem(node.position, f"`{node.text}` uses a float where it needs a condition or an integer", hint)

    def _cast_target(self, index: int) -> DType | None:
        node = self._nodes[index]
        dtype = self._draft.dtype(node.value) if node.op == "cast" and not node.on_host else None
        return dtype if dtype and _is_wide(dtype) else None

    def _want(self, index: int, long: bool) -> None:
        if index in self._recipes or index in self._truncatable:
            self._wanted[index] = long or self._wanted.get(index, False)

    def _pass_on(self, index: int) -> None:
        node = self._nodes[index]
        if dtype := self._cast_target(index):
            self._want(node.args[0], dtype == INT64)
        elif self._takes_integers(index):
            for arg in node.args:
                self._want(arg, False)
        if index in self._wanted:
            for arg in self._recipes[index][1] if index in self._recipes else self._division(index) or node.operands:
                self._want(arg, self._wanted[index])

    def _build(self, index: int) -> None:
        draft, node = self._draft, self._nodes[index]
        args = tuple(self._plain[arg] for arg in node.args)
        if dtype := self._cast_target(index):
            exact = node.args[0] in self._whole or self._nodes[node.args[0]].on_host
            args = (self._truncated(node.args[0], dtype),) if exact else args
        elif self._takes_integers(index):
            args = tuple(map(self._integer, node.args))
        self._plain[index] = draft.with_args(index, args)
        if index in self._wanted:
            self._whole[index] = draft.instead(index, self._whole_form(index, self._wanted[index]))

    def _integer(self, index: int) -> int:
        """For a node that is an integer in truth, or a whole literal."""
        if index not in self._kinds:
            return self._draft.constant(index, int(self._nodes[index].value))
        return self._whole.get(index, self._plain[index])

    def _widened(self, index: int, long: bool) -> int:
        return self._draft.cast(index, INT64) if long and self._draft.kind(index) != "long" else index

    def _whole_form(self, index: int, long: bool) -> int:
        draft, node = self._draft, self._nodes[index]
        plain = [self._plain[arg] for arg in node.args]
        if index in self._recipes:
            op, operands = self._recipes[index]
            first, *others = map(self._integer, operands)
            if op == "same":
                return first if draft.kind(first) != "bool" else draft.cast(first, INT32)
            first = self._widened(first, long and not node.on_host and op not in (*_PICKS, "sum", "prod"))
            first = draft.cast(first, INT32) if {draft.kind(arg) for arg in (first, *others)} == {"bool"} else first
            return draft.add(index, op, *node.with_operands(plain, [first, *others]), value=node.value)
        if division := self._division(index):
            dividend, divisor = map(self._integer, division)
            return self._quotient(index, dividend, divisor, long)
        # Truncation keeps the order of numbers, so it may come before a selection.
        dtype = INT64 if long or self._truncatable[index] == "long" else INT32
        first, *others = (self._truncated(arg, dtype, explicitly=True) for arg in node.operands)
        args = node.with_operands(plain, [self._widened(first, dtype == INT64), *others])
        return draft.add(index, node.op, *args, value=node.value)

    def _quotient(self, index: int, a: int, b: int, long: bool) -> int:
        """What `a / b` gives as an integer. Division by zero saturates, as its infinity would."""
        draft, op = self._draft, self._nodes[index].op

        def add(op: str, *args: int) -> int:
            return draft.add(index, op, *args)

        zero, quotient = draft.constant(index, 0), add("floordiv", a, b)
        if op != "floor":
            inexact = add("ne", add("mul", quotient, b), a)
            quotient = add("add", quotient, inexact if op == "ceil" else add("and", inexact, add("lt", quotient, zero)))
        if self._is_nonzero(b):
            return quotient
        long = long or draft.kind(quotient) == "long"
        largest = draft.constant(index, 2 ** (63 if long else 31) - 1)
        saturated = add("sub", add("mul", self._widened(add("sign", a), long), largest), add("lt", a, zero))
        return add("where", add("eq", b, zero), saturated, quotient)

    def _truncated(self, index: int, dtype: DType, explicitly: bool = False) -> int:
        """A node as it goes into an integer. A float tensor is left for the output to convert, unless `explicitly`."""
        draft, plain = self._draft, self._plain[index]
        node, limit = self._nodes[plain], 2 ** (8 * dtype.size - 1)
        if index in self._whole or draft.kind(plain) != "float":
            return self._whole.get(index, plain)
        if node.op == "const":
            return draft.constant(plain, int(min(max(node.value, -limit), limit - 1)))
        return draft.cast(plain, dtype) if explicitly or node.on_host else plain
