"""Reads a whole formula, and finds whether it is strided."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opgen.base.errors import Diagnostic, Position, collecting
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.lining import Obstacle, line_up
from opgen.ir.formula.literals import with_float32_attributes
from opgen.ir.formula.views import Measured, Present, View
from opgen.ir.shapes.apart import has_unrelated_shapes
from opgen.ir.shapes.updates import updates_need_stages
from opgen.spec.formula.conditions import unguarded_uses
from opgen.spec.formula.expressions import Expressions
from opgen.spec.formula.in_place import output_name, with_output_names
from opgen.spec.formula.scope import Scope
from opgen.spec.formula.source import Source
from opgen.spec.formula.statements import Statements


def parse_formula(text: str, scope: Scope, line_starts: Sequence[Position], problems: list[Diagnostic]) -> Graph | None:
    """`line_starts` places each line of the text in its file. Gives None after adding to `problems`."""
    source = Source(*with_output_names(text, scope.overwritten, scope.names, line_starts))
    found: list[Diagnostic] = []
    strided = scope.strided or bool(scope.optional)
    graph = _read(source, scope, strided, found)
    obstacle = next(_obstacles(graph), None) if graph else None
    if obstacle and scope.lists:
        message = f"`{obstacle.node.text[:60]}` {obstacle.what}, which a formula on lists cannot do"
        hint = "Take one tensor in place of each list, and call the operator for each member"
        found.append(Diagnostic(obstacle.node.position, message, hint))
    elif graph and not strided and (obstacle or _shapes_need_stages(graph, scope)):
        graph = _read(source, scope, True, found)
    if graph:
        found += unguarded_uses(graph, [name for name in scope.optional if name in scope.inputs])
    problems += found
    if graph is None or found:
        return None
    return with_float32_attributes(replace(graph, lines=tuple(line.rstrip() for line in text.strip().split("\n"))))


def _read(source: Source, scope: Scope, strided: bool, problems: list[Diagnostic]) -> Graph | None:
    reader = Expressions(source, scope, strided)
    with collecting(problems):
        outputs = Statements(reader, problems).outputs(source.statements(scope.names))
    if problems:
        return None
    return Graph(tuple(reader.nodes), outputs, reader.table.variables, (), strided=strided, named_dims=scope.named_dims)


def _shapes_need_stages(graph: Graph, scope: Scope) -> bool:
    rules = {name: scope.rules.get(name) for name in scope.inputs}
    updates = {output_name(name, scope.inputs): name for name in scope.overwritten}
    if scope.lists or scope.flat:
        return False
    if updates and updates_need_stages(graph, rules, updates):
        return True
    return bool(scope.rules) and not scope.one_space and has_unrelated_shapes(graph, rules)


def _obstacles(graph: Graph) -> Iterator[Obstacle]:
    """What takes the schedule `strided`."""
    for node in map(graph.nodes.__getitem__, graph.live()):
        if isinstance(node.value, View):
            yield Obstacle(node, "moves elements" if node.moves else "works along an axis")
        elif isinstance(node.value, Measured | Present):
            yield Obstacle(node, "takes a number from the call's shapes")
        elif node.op == "input" and node.value.tensor in graph.splits and not node.is_piece:
            yield Obstacle(node, "is used both whole and in pieces")
    if obstacle := line_up(graph).obstacle:
        yield obstacle
