"""The text of a condition, or of a size, in the grammar of dims with a few additions. It is never executed."""

from __future__ import annotations

import ast
from collections.abc import Collection

from opgen.base.errors import Position, suggest
from opgen.base.signature import Attr, format_attr_value, read_attr_value
from opgen.hardware import DTYPES, find_dtype
from opgen.ir.operator import Operator
from opgen.ir.shapes.conditions import AttrIs, Compare, Condition, DtypeIs, Logic
from opgen.ir.shapes.rules import Arithmetic, Axis, Dim, Operand
from opgen.spec.rule_parser import RuleParser, RuleScope, source_text, whole_number

_SIGNS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EXAMPLE = "For example `x.shape[0] <= 8 and rank(x) == 2`"


class ConditionParser(RuleParser):
    """Its methods raise InputError."""

    _subject = "a condition or a size"

    def __init__(self, op: Operator, dim_names: Collection[str], position: Position) -> None:
        attrs = {attr.name: attr for attr in op.attrs}
        super().__init__(RuleScope([tensor.name for tensor in op.inputs], op.lists, attrs, dim_names), position)
        self._optional = [tensor.name for tensor in op.inputs if tensor.optional]

    def condition(self, text: str) -> Condition:
        return self._condition(self._tree(text, "this is not a condition", _EXAMPLE))

    def size(self, text: str) -> Dim:
        return self._dim(self._tree(text, "this is not a size", "For example `4 * size(x)`"))

    def _condition(self, tree: ast.expr) -> Condition:
        if isinstance(tree, ast.BoolOp):
            return Logic("and" if isinstance(tree.op, ast.And) else "or", tuple(map(self._condition, tree.values)))
        if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.Not):
            return Logic("not", (self._condition(tree.operand),))
        if isinstance(tree, ast.Compare):
            links = zip([tree.left, *tree.comparators], tree.ops, tree.comparators, strict=False)
            return _joined("and", [self._link(*link) for link in links])
        if (attr := self._plain_attr(tree)) and attr.type == "bool":
            return AttrIs("==", attr, True)
        raise self._error(f"`{source_text(tree)}` is not a condition", _EXAMPLE)

    def _link(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Condition:
        if type(operator) in _SIGNS:
            return self._test(left, _SIGNS[type(operator)], right)
        if (
            not isinstance(operator, ast.In | ast.NotIn)
            or not isinstance(right, ast.List | ast.Tuple)
            or not right.elts
        ):
            raise self._error("a condition compares with == != < <= > >=, or with `in` and a list of values")
        word, sign = ("or", "==") if isinstance(operator, ast.In) else ("and", "!=")
        return _joined(word, [self._test(left, sign, item) for item in right.elts])

    def _test(self, left: ast.expr, sign: str, right: ast.expr) -> Condition:
        for subject, own, other in ((left, sign, right), (right, _MIRRORED.get(sign, sign), left)):
            attr, source = self._plain_attr(subject), self._dtype_of(subject)
            if (source or (attr and attr.type != "float")) and own in _MIRRORED:
                raise self._error(f"`{source_text(subject)}` can only be compared with == or !=")
            if attr:
                return AttrIs(own, attr, self._value(attr, self._literal(other, subject)))
            if source:
                literal = self._literal(other, subject)
                if (dtype := find_dtype(literal)) is None:
                    raise self._error(f"unknown dtype '{literal}'", suggest(literal, DTYPES))
                return DtypeIs(own, source, dtype)
        return Compare(sign, self._dim(left), self._dim(right))

    def _literal(self, tree: ast.expr, subject: ast.expr) -> str:
        """A bare word is text, unless it names an attribute."""
        if isinstance(tree, ast.Constant):
            return str(tree.value)
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        variables = self._scope.attrs if isinstance(tree, ast.Name) else [*self._scope.attrs, *self._scope.inputs]
        if not names.isdisjoint(variables):
            message = f"`{source_text(subject)}` can only be compared with a literal, not with `{source_text(tree)}`"
            raise self._error(message, "If that is text, put it in quotes" if isinstance(tree, ast.Name) else "")
        return source_text(tree)

    def _value(self, attr: Attr, literal: str) -> object:
        try:
            value = read_attr_value(attr.type, literal)
        except ValueError as error:
            raise self._error(f"attribute '{attr.name}': {error}") from None
        if attr.type == "str" and attr.choices and value not in attr.choices:
            hint = suggest(literal, map(format_attr_value, attr.choices))
            raise self._error(f"'{literal}' is not among the choices of '{attr.name}'", hint)
        return value

    def _plain_attr(self, tree: ast.expr) -> Attr | None:
        attr = self._scope.attrs.get(tree.id) if isinstance(tree, ast.Name) else None
        return attr if attr and attr.type in ("float", "bool", "str") else None

    def _dtype_of(self, tree: ast.expr) -> str | None:
        match tree:
            case ast.Attribute(ast.Name() as name, "dtype") | ast.Call(ast.Name("dtype"), [ast.Name() as name]):
                return str(self._operand(name, "dtype"))
        return None

    def _operand(self, tree: ast.expr, within: str) -> Operand:
        operand = super()._operand(tree, within)
        if operand in self._optional:
            raise self._error(f"'{operand}' is optional, so a condition or a size cannot read it")
        return operand

    def _dim(self, tree: ast.expr) -> Dim:
        match tree:
            case ast.BinOp(left, ast.Mod(), right):
                return Arithmetic("%", self._dim(left), self._dim(right))
            case ast.Subscript(ast.Attribute(ast.Name() as name, "shape"), index):
                if (axis := whole_number(index)) is None:
                    raise self._error(f"the axis of `{source_text(tree)}` must be a whole number")
                return Axis(str(self._operand(name, "shape")), axis)
            case ast.Name(name) if name in self._scope.inputs and name not in self._scope.dim_names:
                raise self._error(f"'{name}' is a tensor", f"Write {name}.shape[0], size({name}) or rank({name})")
            case ast.Attribute(ast.Name(name)) | ast.Call(ast.Name("len"), [ast.Attribute(ast.Name(name))]):
                hint = f"Write {name}.shape[0], size({name}), rank({name}) or {name}.dtype == float16"
                raise self._error(f"`{source_text(tree)}` is not a size", hint)
        return super()._dim(tree)


def _joined(word: str, parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else Logic(word, tuple(parts))
