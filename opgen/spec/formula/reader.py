"""Reads an expression as what its place asks for: a tensor, a size, a list of sizes, axes, a flag or a dtype."""

from __future__ import annotations

import abc
import ast
from collections.abc import Iterable, Sequence

from opgen.base.errors import Diagnostic, InputError, collecting, suggest
from opgen.base.signature import MAX_RANK, Attr
from opgen.hardware import DTYPES, DType, find_dtype
from opgen.ir.formula.views import Calculation, DimsOf, Given, Length, Size, Sizes
from opgen.spec.formula.builder import Builder, Term
from opgen.spec.formula.measures import as_size, constant_input
from opgen.spec.formula.source import whole_number
from opgen.spec.formula.values import Listing, NamedType, Value

_DTYPE_NAMES = {"long": "int64", "int": "int32", "short": "int16", "bool_": "bool", "single": "float32"}
_SIZE_HINT = "Make it of numbers, dims, int attributes and constant inputs, with + - * // % min and max"


def spelled_dtype(spelling: str) -> DType | None:
    return find_dtype(_DTYPE_NAMES.get(spelling, spelling))


class Reader(Builder, abc.ABC):
    """Each method raises InputError, which is empty for a problem that has been reported before.

    An argument that is a literal or a bare name makes no node.
    """

    bound: dict[str, Value | InputError]

    @abc.abstractmethod
    def value(self, tree: ast.expr, count: int | None = None) -> Value:
        """`count` is how many names it is unpacked into."""

    def values(self, trees: Sequence[ast.expr]) -> list[Value]:
        """Reports the problems of them all."""
        values, problems = list[Value](), list[Diagnostic]()
        for tree in trees:
            with collecting(problems):
                values.append(self.value(tree))
        if len(values) < len(trees):
            raise InputError(problems)
        return values

    def tensors(self, trees: Iterable[ast.expr]) -> list[Term]:
        trees = list(trees)
        return list(map(self.as_term, self.values(trees), trees))

    def as_term(self, value: Value, tree: ast.expr) -> Term:
        if isinstance(value, Term):
            return value
        if isinstance(value, Listing) and value.of == "pieces":
            raise self.error("a split gives several pieces", "Name them, as in `a, b = split(x, 2, axis=-1)`", tree)
        if isinstance(value, Listing) and value.of == "extremes":
            message = f"{self.quoted(tree)} gives values and indices, as in PyTorch"
            raise self.error(message, "Add `.values`, or name both, as in `v, i = ...`", tree)
        if isinstance(value, Listing):
            message = f"{self.quoted(tree)} is a list, so a formula cannot compute with it"
            attr = self.attribute(tree)
            raise self.error(f"attribute {message}".replace("`", "'") if attr else message, tree=tree)
        hint = "To leave an output out, declare it `optional: true`" if value is None else "Write cast(x, dtype)"
        raise self.error(f"{self.quoted(tree)} is no tensor and no number", hint, tree)

    def attribute(self, tree: ast.expr) -> Attr | None:
        return self.scope.attrs.get(tree.id) if isinstance(tree, ast.Name) and tree.id not in self.bound else None

    def size(self, tree: ast.expr) -> Size:
        if (number := whole_number(tree)) is not None and abs(number) < 2**63:
            return number
        attr = self.attribute(tree)
        return attr if attr and attr.type == "int" else self.as_size(self.value(tree), tree)

    def as_size(self, value: Value, tree: ast.expr) -> Size:
        size = as_size(value) if isinstance(value, Term) else None
        if size is not None:
            return size
        hint = _SIZE_HINT
        if isinstance(value, Term) and value.node.op == "choose":
            hint = "Choose between the results, as in `x[:2] if c else x[:3]`"
        raise self.error(f"{self.quoted(tree)} must be a whole number that the host knows", hint, tree)

    def sizes(self, tree: ast.expr) -> Sizes:
        """One size alone is a list of it."""
        items = tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]
        if all(whole_number(item) is not None for item in items):
            return tuple(map(self.size, items))
        return self.as_sizes(self.value(tree), tree)

    def as_sizes(self, value: Value, tree: ast.expr) -> Sizes:
        if isinstance(value, Listing):
            return tuple(e if isinstance(e, DimsOf | Given) else self.as_size(e, tree) for e in value.entries)
        return ((isinstance(value, Term) and constant_input(value)) or self.as_size(value, tree),)

    def axis(self, tree: ast.expr) -> Size:
        axis = _from_the_end(self.size(tree))
        if isinstance(axis, int) and not -MAX_RANK <= axis < MAX_RANK:
            raise self.error(f"there is no axis {axis}: a tensor has at most {MAX_RANK} dims", tree=tree)
        return axis

    def axes(self, tree: ast.expr | None) -> tuple[int, ...] | Attr | str | None:
        """Those of a reduction."""
        if tree is None:
            return None
        if (attr := self.attribute(tree)) and attr.type in ("int", "list_int"):
            return attr
        if isinstance(tree, ast.Name) and tree.id in self.scope.inputs and tree.id not in self.bound:
            return tree.id
        hint = "Write a number such as -1, a list of them, an int or list_int attribute, or a constant input"
        if "range(" in self.source.text(tree):
            hint = "Give the input a `shape`. Or merge the axes, as in sum(x.reshape(-1, x.shape[-1]), axis=0)"
        refusal = self.error(f"{self.quoted(tree)} does not give axes", hint, tree)
        try:
            axes = [_from_the_end(axis) if isinstance(axis, Calculation) else axis for axis in self.sizes(tree)]
        except InputError as error:
            raise (refusal if error.diagnostics else error) from None
        if len(axes) == 1 and isinstance(axes[0], Attr | Given):
            return axes[0].source if isinstance(axes[0], Given) else axes[0]
        numbers = [axis for axis in axes if isinstance(axis, int) and -MAX_RANK <= axis < MAX_RANK]
        if len(numbers) < len(axes):
            raise refusal
        return tuple(sorted(set(numbers)))

    def flag(self, tree: ast.expr | None, name: str) -> bool | Attr:
        if tree is None:
            return False
        if (attr := self.attribute(tree)) and attr.type == "bool":
            return attr
        if self.source.text(tree).lower() in ("true", "false"):
            return self.source.text(tree).lower() == "true"
        value = self.value(tree) if isinstance(tree, ast.Name) and tree.id in self.bound else None
        held = value.node.value if isinstance(value, Term) and not value.node.args else None
        if isinstance(held, bool) or (type(held) is Attr and held.type == "bool"):
            return held
        raise self.error(f"{name} is True, False or a bool attribute", tree=tree)

    def dtype(self, tree: ast.expr) -> DType | str:
        spelling = self.source.text(tree).strip("'\"")
        variables = sorted(set(self.scope.type_variables.values()))
        if target := spelling if spelling in variables else spelled_dtype(spelling):
            return target
        if isinstance(tree, ast.Attribute) or spelling in self.bound:
            value = self.value(tree)
            if isinstance(value, NamedType):
                return value.target
        raise self.error(f"unknown dtype '{spelling}'", suggest(spelling, [*variables, *DTYPES]), tree)


def _from_the_end(axis: Size) -> Size:
    """`x.ndim - 1` is -1."""
    if isinstance(axis, Calculation) and axis.operator == "-" and isinstance(axis.left, Length):
        return -axis.right if isinstance(axis.right, int) and axis.right > 0 else axis
    return axis
