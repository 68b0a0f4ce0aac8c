"""Formula text to a graph. The text is parsed with Python's grammar, and never executed."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeGuard

from opgen.base.errors import Diagnostic, InputError, Position, suggest
from opgen.base.signature import MAX_RANK, Attr
from opgen.hardware import DTYPES, DType, find_dtype
from opgen.ir.formula.access import Access, Splitting
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.formula.literals import with_float32_attributes
from opgen.ir.formula.operations import CONSTANTS, FUNCTIONS, OPERATIONS, REDUCTIONS
from opgen.spec.formula_source import Source
from opgen.spec.in_place import with_output_names

MAX_DEPTH = 150
MAX_PIECES = 16
MAX_HINTS = 20  # each costs a search among all names

_BROKEN = -1  # stands for a node whose problem is already reported
_OPERATORS: dict[type[ast.AST], str] = {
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
_ADVICE: dict[type[ast.AST], str] = {
    ast.Attribute: "Call functions by their plain names, as in exp(x)",
    ast.Subscript: "A formula works on whole tensors, or on equal pieces, as in `a, b = split(x, 2, axis=-1)`",
}
_REDUCTION_KEYWORDS = {
    "axis": "axis",
    "axes": "axis",
    "dim": "axis",
    "keepdims": "keepdims",
    "keep_dims": "keepdims",
    "keepdim": "keepdims",
}
_OTHER_NAMES = {"ln": "log", "power": "pow", "rint": "round", "select": "where", "clamp": "clip", "fabs": "abs"}


class Scope(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: Mapping[str, Attr]
    type_variables: frozenset[str]
    overwritten: Sequence[str]  # the inputs that are also outputs

    @property
    def names(self) -> set[str]:
        return {*self.inputs, *self.outputs, *self.attrs}


def parse_formula(text: str, scope: Scope, line_starts: Sequence[Position], problems: list[Diagnostic]) -> Graph | None:
    """`line_starts` places each line of the text in its file. Gives None after adding to `problems`."""
    before = len(problems)
    parser = _Parser(Source(*with_output_names(text, scope.overwritten, scope.names, line_starts)), scope, problems)
    parser.parse()
    if len(problems) > before:
        return None
    outputs = {name: parser.bound[name] for name in scope.outputs}
    lines = tuple(line.rstrip() for line in text.strip().split("\n"))
    return with_float32_attributes(Graph(tuple(parser.nodes), outputs, parser.variables, lines))


def _is_split(tree: ast.expr) -> TypeGuard[ast.Call]:
    return isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name) and tree.func.id.lower() in ("split", "chunk")


def _whole_number(tree: ast.expr) -> int | None:
    negative = isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub)
    digits = tree.operand if isinstance(tree, ast.UnaryOp) and negative else tree
    if isinstance(digits, ast.Constant) and type(digits.value) is int:
        return -digits.value if negative else digits.value
    return None


class _Parser:
    def __init__(self, source: Source, scope: Scope, problems: list[Diagnostic]) -> None:
        self.source = source
        self.scope = scope
        self.problems = problems
        self.table = Table()
        self.nodes = self.table.nodes
        self.bound: dict[str, int] = {}
        self.variables: dict[int, str] = {}
        self.splits: dict[str, Splitting] = {}

    def parse(self) -> None:
        try:
            statements = self.source.statements(self.scope.names)
        except InputError as error:
            self.problems += error.diagnostics
            return
        clean = len(self.problems)
        for statement in statements:
            self._statement(statement)
        for node in self.nodes:
            if node.op == "input" and node.value.tensor in self.splits and not node.is_piece:
                self._report(node.position, f"'{node.value.tensor}' is split, so the formula can use only its pieces")
        unused = [name for name in self.bound if name not in self.scope.outputs]
        targets = [target for s in statements for target in (s.targets if isinstance(s, ast.Assign) else [s])]
        malformed = len(self.problems) > clean and not all(isinstance(target, ast.Name) for target in targets)
        for name in () if malformed else self.scope.outputs:
            if name not in self.bound:
                hint = f"Add a line `{name} = ...`" + (f"; it assigns {', '.join(unused[:5])}" if unused else "")
                self._report(self.source.place(), f"the formula never assigns output '{name}'", hint)

    def _report(self, place: Position | ast.expr | ast.stmt, message: str, hint: str = "") -> int:
        self.problems.append(Diagnostic(place if isinstance(place, Position) else self.source.at(place), message, hint))
        return _BROKEN

    def _statement(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Assign) and _is_split(statement.value):
            self._unpack(statement, statement.value)
            return
        if isinstance(statement, ast.Assign) and any(isinstance(t, ast.Tuple | ast.List) for t in statement.targets):
            self._refuse_unpacking(statement)
            return
        if not isinstance(statement, ast.Assign) or not all(isinstance(t, ast.Name) for t in statement.targets):
            self._report(
                statement,
                "each line of a formula is `name = expression`",
                f"For example `{self.scope.outputs[0]} = ...`",
            )
            return
        value = self._expression(statement.value, 0)
        for name in (target.id for target in statement.targets if isinstance(target, ast.Name)):
            self._bind(statement, name, value)

    def _refuse_unpacking(self, statement: ast.Assign) -> None:
        """What is wrong with the value comes first, as with an unknown function in `v, i = topk(x, 2)`."""
        if isinstance(statement.value, ast.Tuple | ast.List) or self._expression(statement.value, 0) != _BROKEN:
            self._report(statement, "only a split gives several values", "Give each name a line of its own")
        for tree in (tree for target in statement.targets for tree in ast.walk(target)):
            if isinstance(tree, ast.Name):
                self.bound[tree.id] = _BROKEN

    def _bind(self, statement: ast.stmt, name: str, value: int) -> None:
        if name in self.scope.inputs or name in self.scope.attrs:
            role = "input" if name in self.scope.inputs else "attribute"
            self._report(statement, f"the formula cannot assign to {role} '{name}'", "Give the result a new name")
        else:
            self.bound[name] = value
            self.variables.setdefault(value, name)

    def _unpack(self, statement: ast.Assign, call: ast.Call) -> None:
        pieces = self._split(call)
        for target in statement.targets:
            items = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
            names = [item.id for item in items if isinstance(item, ast.Name)]
            if pieces and not len(items) == len(names) == len(pieces):
                self._report(
                    target, f"`{self.source.text(call)}` gives {len(pieces)} pieces, so it needs as many names"
                )
            for name, piece in zip(names, pieces + [_BROKEN] * len(names), strict=False):
                self._bind(statement, name, piece)

    def _split(self, tree: ast.Call) -> list[int]:
        """A node for each piece. Empty after a report."""
        given = dict(zip(("value", "pieces", "axis"), tree.args, strict=False))
        keys = [*given, *(_REDUCTION_KEYWORDS.get((keyword.arg or "").lower(), "") for keyword in tree.keywords)]
        if keys not in (["value", "pieces"], ["value", "pieces", "axis"]) or len(tree.args) > 3:
            self._report(tree, "a split is written split(x, pieces, axis=...)")
            return []
        source, count, *axes = (*tree.args, *(keyword.value for keyword in tree.keywords))
        pieces, number = _whole_number(count), _whole_number(axes[0]) if axes else 0
        attr = self.scope.attrs.get(self.source.text(axes[0])) if axes else None
        if not isinstance(source, ast.Name) or source.id not in self.scope.inputs:
            self._report(source, "only an input can be split", "Split each input, and then combine the pieces")
        elif pieces is None or not 2 <= pieces <= MAX_PIECES:
            self._report(count, f"a split gives equal pieces, and their number is written out, from 2 to {MAX_PIECES}")
        elif (attr.type != "int") if attr else (number is None or not -MAX_RANK <= number < MAX_RANK):
            self._report(axes[0], "the axis of a split is a number such as -1, or an int attribute")
        elif self.splits.setdefault(source.id, own := Splitting(pieces, attr or (number or 0,))) != own:
            self._report(tree, f"'{source.id}' is already split in another way")
        else:
            return [self._add(tree, "input", value=Access(source.id, own, index)) for index in range(pieces)]
        return []

    def _piece(self, tree: ast.Subscript, call: ast.Call) -> int:
        pieces, index = self._split(call), _whole_number(tree.slice)
        if pieces and (index is None or not -len(pieces) <= index < len(pieces)):
            return self._report(tree.slice, f"the pieces are numbered from 0 to {len(pieces) - 1}")
        return pieces[index or 0] if pieces else _BROKEN

    def _add(self, tree: ast.expr, op: str, *args: int, value: Any = None) -> int:
        if _BROKEN in args:
            return _BROKEN
        operation = OPERATIONS.get(op)
        operands = [self.nodes[arg] for arg in args]
        literals = (int,) if operation and operation.typing == "bits" else (int, float)
        if operation and operation.fold and all(n.op == "const" and type(n.value) in literals for n in operands):
            try:
                value = operation.fold(*(node.value for node in operands))
                if math.isnan(value):
                    raise ValueError
            except (ArithmeticError, ValueError):
                return self._report(
                    tree, f"the constant {self.source.text(tree)} is undefined or too large", "Infinity is `inf`"
                )
            op, args = "const", ()
        return self.table.add(op, args, value, self.source.text(tree), self.source.at(tree))

    def _expression(self, tree: ast.expr, depth: int) -> int:
        if depth > MAX_DEPTH:
            return self._report(
                self.source.place(tree.lineno),
                f"an expression is at most {MAX_DEPTH} operations deep",
                "Split it into lines",
            )
        if isinstance(tree, ast.Name):
            return self._name(tree)
        if isinstance(tree, ast.Constant) and type(tree.value) in (int, float, bool, str):
            if isinstance(tree.value, int) and tree.value.bit_length() > 1000:
                return self._report(tree, "this number is too large", "Infinity is `inf`")
            return self._add(tree, "const", value=tree.value)
        if isinstance(tree, ast.Subscript) and _is_split(tree.value):
            return self._piece(tree, tree.value)
        if _is_split(tree):
            return self._report(tree, "a split gives several pieces", "Name them, as in `a, b = split(x, 2, axis=-1)`")
        if isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name):
            return self._call(tree, tree.func.id, depth + 1)
        if isinstance(tree, ast.IfExp):
            args = [self._expression(part, depth + 1) for part in (tree.test, tree.body, tree.orelse)]
            if args[0] != _BROKEN and not self.nodes[args[0]].on_host:
                message = "the condition of `a if c else b` may depend on attributes only"
                return self._report(tree.test, message, "For tensors, write where(c, a, b)")
            return self._add(tree, "choose", *args)
        if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.UAdd):
            return self._expression(tree.operand, depth + 1)
        if isinstance(tree, ast.UnaryOp | ast.BinOp | ast.BoolOp) and type(tree.op) in _OPERATORS:
            return self._operator(tree, depth + 1)
        if isinstance(tree, ast.Compare) and all(type(op) in _OPERATORS for op in tree.ops):
            for part in (part for part in tree.comparators[:-1] if self._is_bare_logic(part)):
                hint = "Put each comparison in parentheses, as in (x > 0) & (x < 1)"
                return self._report(part, f"`{self.source.text(part)}` binds tighter than the comparisons", hint)
            terms = [self._expression(part, depth + 1) for part in (tree.left, *tree.comparators)]
            links = [self._add(tree, _OPERATORS[type(op)], *terms[i : i + 2]) for i, op in enumerate(tree.ops)]
            return self._chain(tree, "and", links)
        culprit = tree.op if isinstance(tree, ast.BinOp) else tree.func if isinstance(tree, ast.Call) else tree
        return self._report(
            tree, f"a formula cannot hold `{self.source.text(tree)[:60]}`", _ADVICE.get(type(culprit), "")
        )

    def _is_bare_logic(self, tree: ast.expr) -> bool:
        """In `a > 0 & b < 1` Python takes `0 & b` first, which nobody means."""
        logic = isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.BitAnd | ast.BitOr | ast.BitXor)
        return logic and not self.source.before(tree).rstrip().endswith("(")

    def _chain(self, tree: ast.expr, op: str, terms: list[int]) -> int:
        result = terms[0]
        for term in terms[1:]:
            result = self._add(tree, op, result, term)
        return result

    def _operator(self, tree: ast.UnaryOp | ast.BinOp | ast.BoolOp, depth: int) -> int:
        parts = [child for child in ast.iter_child_nodes(tree) if isinstance(child, ast.expr)]
        args = [self._expression(part, depth) for part in parts]
        op = _OPERATORS[type(tree.op)]
        if isinstance(tree.op, ast.And | ast.Or | ast.Not) and not all(
            a == _BROKEN or self.nodes[a].on_host for a in args
        ):
            symbol = {"and": "&", "or": "|", "not": "~"}[op]
            return self._report(
                tree, f"`{op}` does not work on tensors", f"Write {symbol}, with each comparison in parentheses"
            )
        return self._add(tree, op, *args) if len(args) == 1 else self._chain(tree, op, args)

    def _name(self, tree: ast.Name) -> int:
        name, scope = tree.id, self.scope
        if name in self.bound:
            return self.bound[name]
        if name in scope.inputs:
            return self._add(tree, "input", value=Access(name))
        if name in scope.attrs:
            if scope.attrs[name].type.startswith("list_"):
                return self._report(tree, f"attribute '{name}' is a list, so a formula cannot compute with it")
            return self._add(tree, "attr", value=scope.attrs[name])
        if name in scope.outputs:
            return self._report(tree, f"output '{name}' is used before it is assigned")
        if name in CONSTANTS:
            return self._add(tree, "const", value=CONSTANTS[name])
        if len(self.problems) >= MAX_HINTS:
            return self._report(tree, f"unknown name '{name}'")
        known = [*scope.inputs, *scope.attrs, *self.bound, *CONSTANTS, "True", "False"]
        return self._report(
            tree,
            f"unknown name '{name}'",
            f"Call it: {name}(...)" if name in FUNCTIONS else suggest(name, known, "Names"),
        )

    def _call(self, tree: ast.Call, name: str, depth: int) -> int:
        name = name.lower()
        if name in ("max", "min") and len(tree.args) == 2 and not tree.keywords:
            name += "imum"
        if name in REDUCTIONS:
            return self._reduction(tree, name, depth)
        if name not in FUNCTIONS:
            return self._report(
                tree,
                f"unknown function '{name}'",
                suggest(_OTHER_NAMES.get(name, name), FUNCTIONS + REDUCTIONS, "Functions"),
            )
        arity = {"clip": 3, "cast": 2}.get(name) or OPERATIONS[name].arity
        if tree.keywords or len(tree.args) != arity:
            return self._report(tree, f"{name}() takes {arity} argument{'s' if arity > 1 else ''}, by position")
        if name == "cast":
            value, target = self._expression(tree.args[0], depth), self._cast_target(tree.args[1])
            return _BROKEN if target is None else self._add(tree, "cast", value, value=target)
        args = [self._expression(part, depth) for part in tree.args]
        if name == "clip":
            count = len(self.nodes)
            lifted = self._add(tree, "maximum", *args[:2])
            if lifted >= count:
                self.nodes[lifted] = self.nodes[lifted]._replace(
                    text=f"maximum({self.source.text(tree.args[0])}, {self.source.text(tree.args[1])})"
                )
            return self._add(tree, "minimum", lifted, args[2])
        return self._add(tree, name, *args)

    def _reduction(self, tree: ast.Call, name: str, depth: int) -> int:
        given = dict(zip(("value", "axis"), tree.args, strict=False))
        keys = [*given, *(_REDUCTION_KEYWORDS.get((keyword.arg or "").lower(), "") for keyword in tree.keywords)]
        if not 1 <= len(tree.args) <= 2 or "" in keys or len(set(keys)) < len(keys):
            return self._report(tree, f"a reduction is written {name}(x, axis=..., keepdims=...)")
        given = dict(zip(keys, [*tree.args, *(keyword.value for keyword in tree.keywords)], strict=True))
        operand, before = self._expression(given["value"], depth), len(self.problems)
        reduction = Reduction(self._axes(given.get("axis")), self._keep(given.get("keepdims")))
        if operand != _BROKEN and self.nodes[operand].on_host:
            self._report(given["value"], f"{name}() reduces a tensor, and this depends on no input")
        return _BROKEN if len(self.problems) > before else self._add(tree, name, operand, value=reduction)

    def _axes(self, tree: ast.expr | None) -> tuple[int, ...] | Attr | str | None:
        if tree is None or (isinstance(tree, ast.Constant) and tree.value is None):
            return None
        if isinstance(tree, ast.Name):
            attr = self.scope.attrs.get(tree.id)
            if attr and attr.type in ("int", "list_int"):
                return attr
            if tree.id in self.scope.inputs:
                return tree.id
        axes = [_whole_number(item) for item in (tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree])]
        if not all(axis is not None and -MAX_RANK <= axis < MAX_RANK for axis in axes):
            hint = "Write a number such as -1, a list of them, an int or list_int attribute, or a constant input"
            self._report(tree, f"`{self.source.text(tree)[:60]}` does not give axes", hint)
        return tuple(sorted({axis for axis in axes if axis is not None}))

    def _keep(self, tree: ast.expr | None) -> bool | Attr:
        if tree is None:
            return False
        attr = self.scope.attrs.get(self.source.text(tree))
        if attr and attr.type == "bool":
            return attr
        if self.source.text(tree).lower() not in ("true", "false"):
            self._report(tree, "keepdims is True, False or a bool attribute")
        return self.source.text(tree).lower() == "true"

    def _cast_target(self, tree: ast.expr) -> DType | str | None:
        spelling = self.source.text(tree).strip("'\"")
        target = spelling if spelling in self.scope.type_variables else find_dtype(spelling)
        if target is None:
            self._report(
                tree, f"unknown dtype '{spelling}'", suggest(spelling, [*sorted(self.scope.type_variables), *DTYPES])
            )
        return target
