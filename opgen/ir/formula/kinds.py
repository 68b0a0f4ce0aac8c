"""Gives each node of a formula its kind of value, for one combination of input dtypes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from opgen.base.errors import Diagnostic, InputError, problem, suggest
from opgen.hardware import DType
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.operations import OPERATIONS

_WIDTH = {"bool": 0, "int": 1, "long": 2, "float": 3}
_BROKEN = ""
WHOLE = ("int", "long")


def kind_of(dtype: DType) -> str:
    """An `int` is computed in 32 bits, and a `long` in 64."""
    return "long" if dtype.kind == "int" and dtype.size == 8 else dtype.kind


def kinds_of(dtypes: Mapping[str, DType]) -> dict[str, str]:
    return {name: kind_of(dtype) for name, dtype in dtypes.items()}


def widest(kinds: Sequence[str]) -> str:
    return max(kinds, key=_WIDTH.__getitem__)


def find_kinds(graph: Graph, given: Mapping[str, str], problems: list[Diagnostic] | None = None) -> list[str]:
    """`float`, `long`, `int`, `bool` or `str` for each node, from the kind of each tensor and type variable.

    A node that has no kind, since it is ill-typed, adds to `problems`.
    """
    kinds: list[str] = []
    problems = [] if problems is None else problems
    extend_kinds(kinds, graph.nodes, given, problems)
    for name, index in graph.outputs.items():
        if kinds[index] == "str":
            problems.append(Diagnostic(graph.nodes[index].position, f"output '{name}' cannot be text"))
    return kinds


def extend_kinds(kinds: list[str], nodes: Sequence[Node], given: Mapping[str, str], problems: list[Diagnostic]) -> None:
    for node in nodes[len(kinds) :]:
        args = [kinds[arg] for arg in node.args]
        try:
            kinds.append(_BROKEN if _BROKEN in args else _kind(nodes, node, args, given))
        except InputError as error:
            problems += error.diagnostics
            kinds.append(_BROKEN)


def _kind(nodes: Sequence[Node], node: Node, args: list[str], given: Mapping[str, str]) -> str:
    if node.op == "input":
        return given.get(node.value.tensor, _BROKEN)
    if node.op == "attr":
        return str(node.value.type)
    if node.op == "const":
        return type(node.value).__name__
    operation = OPERATIONS[node.op]
    if "str" in args:
        _check_text_comparison(nodes, node, args)
        return "bool"
    if operation.typing == "cast":
        return given.get(node.value, _BROKEN) if isinstance(node.value, str) else kind_of(node.value)
    if node.has_indices and args[-1] not in WHOLE:
        message = f"`{nodes[node.args[-1]].text}` is an index, so it must be an integer"
        raise problem(node.position, message, "Convert it, as in cast(i, int32)")
    if operation.typing == "anchor":
        return "int" if node.op == "argtopk" else widest([*args[: len(node.operands)], "int"])
    if operation.typing == "view":
        return widest(args[: len(node.operands)] or ["int"])
    if operation.typing == "reduce":
        if node.op in ("sum", "prod"):
            return widest([*args, "int"])
        return {"mean": "float", "argmax": "int", "argmin": "int"}.get(node.op, args[0])
    if operation.typing == "logic" and widest(args) != "bool":
        hint = "Compare it, as in `n != 0`"
        raise problem(node.position, f"`{node.text}` uses a number where it needs a condition", hint)
    if operation.typing == "select":
        return widest(args[1:])
    if operation.typing not in ("number", "bits"):
        return "float" if operation.typing == "real" else "bool"
    # Whether a float among bits is an integer after all, as 2 ** k is, shows when the formula is resolved.
    kind = widest(["int" if (operation.typing, arg) == ("bits", "float") else arg for arg in args])
    if kind == "bool" and not operation.on_bools:
        hint = "Make it a number first, as in cast(c, float32)"
        raise problem(node.position, f"`{node.text}` is not defined on conditions", hint)
    if node.op == "pow" and kind in ("int", "long"):
        exponent = nodes[node.args[1]]
        negative = exponent.op == "const" and exponent.value < 0
        if node.on_host:  # as in Python, where 2 ** -1 is 0.5
            return "int" if exponent.op == "const" and not negative else "float"
        if negative:
            raise problem(
                node.position, f"`{node.text}` raises an integer to a negative power", "Write the exponent as a float"
            )
        if kind == "long" and exponent.op != "const":
            hint = "Write a number for the exponent, or cast both sides to int32 or float32"
            raise problem(node.position, f"`{node.text}` is a power in int64 whose exponent is not a constant", hint)
    return kind


def _check_text_comparison(nodes: Sequence[Node], node: Node, args: list[str]) -> None:
    sides = {nodes[arg].op: nodes[arg] for arg in node.args}
    if node.op not in ("eq", "ne") or args != ["str", "str"] or "attr" not in sides:
        raise problem(node.position, "text can only be compared with a str attribute, by == or !=")
    attr, literal = sides["attr"].value, sides.get("const")
    if literal is not None and attr.choices and literal.value not in attr.choices:
        message = f"'{literal.value}' is not among the choices of '{attr.name}'"
        raise problem(literal.position, message, suggest(literal.value, attr.choices))
