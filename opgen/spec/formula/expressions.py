"""An expression as a value."""

from __future__ import annotations

import ast
import functools

from opgen.base.errors import InputError, problem
from opgen.base.signature import Attr
from opgen.ir.formula.access import Access
from opgen.ir.formula.operations import CONSTANTS
from opgen.ir.formula.views import Given, HasDtype
from opgen.spec.formula import lists, subscripts
from opgen.spec.formula.builder import Term
from opgen.spec.formula.conditions import choose
from opgen.spec.formula.functions.products import multiply
from opgen.spec.formula.functions.spellings import BARE, find_call
from opgen.spec.formula.in_place import SUFFIX
from opgen.spec.formula.measures import constant_input, measure, presence
from opgen.spec.formula.members import member
from opgen.spec.formula.reader import Reader
from opgen.spec.formula.scope import Scope
from opgen.spec.formula.source import Source, is_none
from opgen.spec.formula.values import Listing, Run, Value

MAX_DEPTH = 150
MAX_NODES = 20_000

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.USub: "neg",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.BitAnd: "bitand",
    ast.BitOr: "bitor",
    ast.BitXor: "xor",
    ast.Invert: "invert",
    ast.LShift: "shl",
    ast.RShift: "shr",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
_LOOP_ADVICE = "Write it on whole tensors, as in sum(x * w, axis=0)"


class Expressions(Reader):
    def __init__(self, source: Source, scope: Scope, strided: bool) -> None:
        super().__init__(source, scope, strided)
        self.bound = {}
        self.unread: dict[str, ast.stmt] = {}  # the assignments whose values nothing has used yet
        self._depth = 0
        self._spelled: set[int] = set()  # the nodes that have their text from the formula

    def value(self, tree: ast.expr, count: int | None = None) -> Value:
        if self._depth > MAX_DEPTH:
            raise self.too_deep(tree)
        if len(self.nodes) > MAX_NODES:
            raise problem(self.source.place(), f"a formula has at most {MAX_NODES:,} steps")
        outer, first_new = self.tree, len(self.nodes)
        self.tree, self._depth = tree, self._depth + 1
        try:
            if isinstance(tree, ast.Call):
                function, call = find_call(self, tree, count)
                value = function(call)
            else:
                value = self._uncalled(tree, count)
        finally:
            self.tree, self._depth = outer, self._depth - 1
        if isinstance(value, Term) and value.index >= first_new and value.index not in self._spelled:
            self._spelled.add(value.index)
            self.nodes[value.index] = value.node._replace(text=self.source.text(tree))
        return value

    def too_deep(self, tree: ast.expr | ast.stmt) -> InputError:
        message = f"an expression is at most {MAX_DEPTH} operations deep"
        return problem(self.source.place(tree.lineno), message, "Split it into lines")

    def input_named(self, name: str) -> str | None:
        """Until it is assigned, an output in place is its input, as in `x += 1`."""
        scope = self.scope
        return name if name in scope.inputs else next((n for n in scope.overwritten if n + SUFFIX == name), None)

    def condition(self, tree: ast.expr) -> Term:
        (test,) = self.tensors([tree])
        if not test.node.on_host:
            message = "the condition of `a if c else b` may depend on attributes only, and on shapes and presence"
            raise self.error(message, "For tensors, write where(c, a, b)", tree)
        return test

    def _uncalled(self, tree: ast.expr, count: int | None) -> Value:
        match tree:
            case ast.Name(name):
                return self._name(name)
            case ast.Constant(None):
                return None
            case ast.Constant(int() | float() | str() as constant):
                if isinstance(constant, int) and constant.bit_length() > 1000:
                    raise self.error("this number is too large", "Infinity is `inf`")
                return self.written("const", value=constant)
            case ast.Tuple(items) | ast.List(items):
                return lists.listing(self, tuple(entry for item in items for entry in self._entries(item)))
            case ast.Attribute():
                return member(self, tree)
            case ast.Subscript(owner):
                value = self.value(owner)
                if isinstance(value, Listing):
                    return lists.subscript(self, value, tree)
                return subscripts.subscript(self, self.as_term(value, owner), tree)
            case ast.IfExp(test, body, orelse):
                return choose(self.condition(test), self.value(body, count), self.value(orelse, count))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand)
            case ast.BinOp(left, ast.MatMult(), right):
                return multiply(*self.tensors([left, right]))
            case ast.UnaryOp() | ast.BinOp() | ast.BoolOp() if type(tree.op) in OPERATORS:
                return self._operator(tree)
            case ast.Compare(left, [ast.Is() | ast.IsNot() as relation], [right]) if is_none(right):
                return self._presence(left) if isinstance(relation, ast.IsNot) else self._presence(left).apply("not")
            case ast.Compare(ast.Attribute(_, "dtype") as left, [ast.Eq() | ast.NotEq() as relation], [right]):
                has_it = self._has_dtype(left, right)
                return has_it if isinstance(relation, ast.Eq) else has_it.apply("not")
            case ast.Compare(left, [ast.In() | ast.NotIn() as relation], [ast.Tuple(items) | ast.List(items)]):
                return self._membership(left, items, isinstance(relation, ast.In))
            case ast.Compare(_, relations) if all(type(op) in OPERATORS for op in relations):
                return self._comparison(tree)
        hint = _LOOP_ADVICE if isinstance(tree, ast.ListComp | ast.GeneratorExp) else ""
        raise self.error(f"a formula cannot hold {self.quoted()}", hint)

    def _entries(self, item: ast.expr) -> tuple[Value | Run, ...]:
        if not isinstance(item, ast.Starred):
            return (self.value(item),)
        value = self.value(item.value)
        if isinstance(value, Term) and (given := constant_input(value)):
            return (given,)
        if not isinstance(value, Listing):
            raise self.error(f"{self.quoted(item.value)} is no list, so `*` cannot spread it", tree=item)
        return value.entries

    def _presence(self, tree: ast.expr) -> Term:
        name = tree.id if isinstance(tree, ast.Name) else ""
        if name not in self.scope.outputs:
            value = self.value(tree)
            name = value.node.value.tensor if isinstance(value, Term) and value.node.op == "input" else ""
        if not name:
            raise self.error(f"only an optional input or output can be None, and {self.quoted(tree)} is neither")
        if name not in self.scope.optional:
            raise self.error(f"'{name}' is never None, since it is not optional", "Give it `optional: true`")
        return presence(self, name)

    def _has_dtype(self, tensor: ast.expr, named: ast.expr) -> Term:
        holder, dtype = self.dtype(tensor), self.dtype(named)
        if isinstance(dtype, str):
            raise self.error("a dtype is compared with one that is named", "As in `bias.dtype == int32`", named)
        if not isinstance(holder, str):
            return self.written("const", value=holder == dtype)
        return self.written("attr", value=HasDtype(f"{holder}_is_{dtype}", "bool", holder=holder, dtype=dtype))

    def _membership(self, left: ast.expr, items: list[ast.expr], wanted: bool) -> Term:
        if isinstance(left, ast.Attribute) and left.attr == "dtype":
            tests = [self._has_dtype(left, each) for each in items]
        else:
            x, *choices = self.tensors([left, *items])
            tests = [x.apply("eq", choice) for choice in choices]
        found = functools.reduce(lambda a, b: a.apply("or", b), tests or [self.term(False)])
        return found if wanted else found.apply("not")

    def _comparison(self, tree: ast.Compare) -> Term:
        for part in filter(self._is_bare_logic, tree.comparators[:-1]):
            hint = "Put each comparison in parentheses, as in (x > 0) & (x < 1)"
            raise self.error(f"`{self.source.text(part)}` binds tighter than the comparisons", hint, part)
        for part in filter(is_none, tree.comparators):
            raise self.error("nothing equals None", "Write `is None` or `is not None`", part)
        terms = self.tensors([tree.left, *tree.comparators])
        return self._chain(
            "and", [self.written(OPERATORS[type(op)], *terms[i : i + 2]) for i, op in enumerate(tree.ops)]
        )

    def _is_bare_logic(self, tree: ast.expr) -> bool:
        """In `a > 0 & b < 1` Python takes `0 & b` first, which nobody means."""
        logic = isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.BitAnd | ast.BitOr | ast.BitXor)
        return logic and not self.source.before(tree).rstrip().endswith("(")

    def _chain(self, op: str, terms: list[Term]) -> Term:
        return functools.reduce(functools.partial(self.written, op), terms)

    def _operator(self, tree: ast.UnaryOp | ast.BinOp | ast.BoolOp) -> Value:
        parts = [child for child in ast.iter_child_nodes(tree) if isinstance(child, ast.expr)]
        op, values = OPERATORS[type(tree.op)], self.values(parts)
        if (joined := self._on_lists(op, values)) is not None:
            return joined
        terms = list(map(self.as_term, values, parts))
        if op in ("and", "or", "not") and not all(term.node.on_host for term in terms):
            symbol = {"and": "&", "or": "|", "not": "~"}[op]
            raise self.error(f"`{op}` does not work on tensors", f"Write {symbol}, with each comparison in parentheses")
        return self.written(op, *terms) if len(terms) == 1 else self._chain(op, terms)

    def _on_lists(self, op: str, values: list[Value]) -> Listing | None:
        plain = [value for value in values if isinstance(value, Listing) and not value.of]
        counts = [value.node.value for value in values if isinstance(value, Term) and value.node.op == "const"]
        if op == "add" and len(plain) == 2:
            return lists.listing(self, plain[0].entries + plain[1].entries)
        if op == "mul" and plain and counts and type(counts[0]) is int:
            return lists.listing(self, plain[0].entries * max(min(counts[0], lists.MAX_ENTRIES + 1), 0))
        if op == "mul" and plain and len(plain) == 1 and plain[0].fixed:
            hint = "Reshape the other operand to a fixed rank instead, as in x.reshape(N, C, -1) * gamma[:, None]"
            raise self.error("a list is repeated a number of times that the spec tells", hint)
        return None

    def _name(self, name: str) -> Value:
        scope = self.scope
        if name in self.bound:
            self.unread.pop(name, None)
            if isinstance(value := self.bound[name], InputError):
                raise value
            return value
        if tensor := self.input_named(name):
            return self.written("input", value=Access(tensor))
        if name in scope.attrs:
            return self._attr(scope.attrs[name])
        if name in scope.outputs:
            raise self.error(f"output '{name}' is used before it is assigned")
        if name in CONSTANTS:
            return self.written("const", value=CONSTANTS[name])
        if name in scope.named_dims:
            return measure(self, name)
        known = [*scope.inputs, *scope.attrs, *self.bound, *scope.named_dims, *CONSTANTS, "True", "False"]
        hint = f"Call it: {name}(...)" if name in BARE else self.suggest(name, known, "Names")
        raise self.error(f"unknown name '{name}'", hint)

    def _attr(self, attr: Attr) -> Value:
        if attr.type == "list_int":
            return Listing((Given(attr),))
        if attr.type.startswith("list_"):
            raise self.error(f"attribute '{attr.name}' is a list, so a formula cannot compute with it")
        return self.written("attr", value=attr)
