"""Outputs that are named as an input, and so overwrite it. Past the spec they go by the kernel's name, `x_ref`."""

from __future__ import annotations

import ast
from collections.abc import Collection, Container, Iterator, Sequence

from opgen.base.errors import InputError, Position
from opgen.spec.formula.source import Source

SUFFIX = "_ref"


def output_name(declared: str, inputs: Container[str]) -> str:
    return declared + SUFFIX if declared in inputs else declared


def with_output_names(
    text: str, overwritten: Collection[str], declared: Collection[str], starts: Sequence[Position]
) -> tuple[str, list[Position]]:
    """A formula and where its lines start. From its first assignment on, an overwritten input means the output."""
    lines, moved = text.split("\n"), list(starts)
    source = Source(text, starts)
    renamed = _renamed(source, overwritten, declared)
    for name in sorted(renamed, key=lambda name: (name.lineno, -name.col_offset)):
        row, end = name.lineno - 1, source.end(name)
        lines[row] = lines[row][:end] + SUFFIX + lines[row][end:]
        if isinstance(name.ctx, ast.Store) and moved[row].column > len(SUFFIX):
            moved[row] = moved[row]._replace(column=moved[row].column - len(SUFFIX))
    return "\n".join(lines), moved


def _renamed(source: Source, overwritten: Collection[str], declared: Collection[str]) -> list[ast.Name]:
    try:
        statements = source.statements(declared) if overwritten else []
    except InputError:
        return []  # the parser says what is wrong
    found, assigned = [], set[str]()
    for part in _in_order(statements):
        nodes = list(ast.walk(part))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        names = [node for node in nodes if isinstance(node, ast.Name) and node.id in overwritten and node not in called]
        found += [name for name in names if isinstance(name.ctx, ast.Store) or name.id in assigned]
        assigned.update(name.id for name in names if isinstance(name.ctx, ast.Store))
    return found


def _in_order(statements: Sequence[ast.stmt]) -> Iterator[ast.AST]:
    for statement in statements:
        if isinstance(statement, ast.If):
            yield statement.test
            yield from _in_order([*statement.body, *statement.orelse])
        else:
            yield statement
