"""Gives each node of a formula its kind of value, for one combination of input dtypes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from opgen.errors import Diagnostic, InputError, problem, suggest
from opgen.formula.graph import Graph, Node, source_of
from opgen.formula.operations import OPERATIONS
from opgen.hardware import DType

_WIDTH = {"bool": 0, "int": 1, "long": 2, "float": 3}
_BROKEN = ""


def kind_of(dtype: DType) -> str:
    """An `int` is computed in 32 bits, and a `long` in 64."""
    return "long" if dtype.kind == "int" and dtype.size == 8 else dtype.kind


def kinds_of(dtypes: Mapping[str, DType]) -> dict[str, str]:
    return {name: kind_of(dtype) for name, dtype in dtypes.items()}


def widest(kinds: Sequence[str]) -> str:
    return max(kinds, key=_WIDTH.__getitem__)


def find_kinds(graph: Graph, given: Mapping[str, str], problems: list[Diagnostic] | None = None) -> list[str]:
    """`float`, `long`, `int`, `bool` or `str` for each node, from the kind of each tensor and type variable."""
    kinds: list[str] = []
    found: list[Diagnostic] = []
    long_outputs = {index for name, index in graph.outputs.items() if given.get(name) == "long"}
    for index, node in enumerate(graph.nodes):
        args = [kinds[arg] for arg in node.args]
        args = ["long"] if node.op == "sum" and args == ["int"] and index in long_outputs else args
        try:
            kinds.append(_BROKEN if _BROKEN in args else _kind(graph, node, args, given))
        except InputError as error:
            found += error.diagnostics
            kinds.append(_BROKEN)
    for name, index in graph.outputs.items():
        if kinds[index] == "str":
            found.append(Diagnostic(graph.nodes[index].position, f"output '{name}' cannot be text"))
    if problems is None and found:
        raise InputError(found)
    if problems is not None:
        problems += found
    return kinds


def _kind(graph: Graph, node: Node, args: list[str], given: Mapping[str, str]) -> str:
    if node.op == "input":
        return given[source_of(node.value)]
    if node.op == "attr":
        return str(node.value.type)
    if node.op == "const":
        return type(node.value).__name__
    operation = OPERATIONS[node.op]
    if "str" in args:
        _check_text_comparison(graph, node, args)
        return "bool"
    if operation.typing == "cast":
        return given[node.value] if isinstance(node.value, str) else kind_of(node.value)
    if operation.typing == "reduce":
        return {"mean": "float", "sum": widest([*args, "int"]), "argmax": "int", "argmin": "int"}.get(node.op, args[0])
    if operation.typing == "logic" and widest(args) != "bool":
        hint = "Compare it, and put each comparison in parentheses, as in (x > 0) & (x < 1)"
        raise problem(node.position, f"`{node.text}` uses a number where it needs a condition", hint)
    if operation.typing == "select":
        return widest(args[1:])
    if operation.typing != "number":
        return "float" if operation.typing == "real" else "bool"
    kind = widest(args)
    if kind == "bool" and not operation.on_bools:
        hint = "Make it a number first, as in cast(c, float32)"
        raise problem(node.position, f"`{node.text}` is not defined on conditions", hint)
    if node.op == "pow" and kind in ("int", "long"):
        exponent = graph.nodes[node.args[1]]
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


def _check_text_comparison(graph: Graph, node: Node, args: list[str]) -> None:
    sides = {graph.nodes[arg].op: graph.nodes[arg] for arg in node.args}
    if node.op not in ("eq", "ne") or args != ["str", "str"] or "attr" not in sides:
        raise problem(node.position, "text can only be compared with a str attribute, by == or !=")
    attr, literal = sides["attr"].value, sides.get("const")
    if literal is not None and attr.choices and literal.value not in attr.choices:
        message = f"'{literal.value}' is not among the choices of '{attr.name}'"
        raise problem(literal.position, message, suggest(literal.value, attr.choices))
