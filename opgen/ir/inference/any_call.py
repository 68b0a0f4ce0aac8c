"""What the shapes of a strided formula come to in every call that the spec admits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from opgen.base.errors import Diagnostic
from opgen.base.signature import Attr
from opgen.ir.inference.formula_shapes import Evaluation, unknown_entries
from opgen.ir.inference.program import ShapeProgram, Term
from opgen.ir.inference.shape_bounds import Shape
from opgen.ir.inference.size_bounds import ANY_DIM, ANY_NUMBER, MAYBE, Failure, Sizes, exactly
from opgen.ir.shapes.rules import Dims, Rule, Same


def certain_failures(program: ShapeProgram, demands: Mapping[str, Rule | None]) -> list[Diagnostic]:
    """Why an output can have no shape, whatever the call. `demands` are the rules of the inputs."""

    def operand(term: Term, args: list[Any]) -> Any:
        source = args[0]
        if term.function == "Input":
            return Shape(source, _admitted(source, demands))
        if term.function == "Constant":
            return unknown_entries(args[1])
        if term.function == "Attr" and isinstance(source, Attr) and source.type != "bool":
            return None if source.type == "list_int" else ANY_NUMBER
        return MAYBE

    values = Evaluation(operand)
    found = []
    for failure in (values[term] for term in program.outputs.values()):
        if isinstance(failure, Failure):
            origin = next(term for term in program.terms if values[term] is failure)
            assert origin.position is not None
            found.append(Diagnostic(origin.position, f"every call would be refused: {failure}"))
    return found


def _admitted(name: str, demands: Mapping[str, Rule | None]) -> Sizes:
    rule = demands.get(name)
    rule = demands.get(rule.source) if isinstance(rule, Same) else rule
    if not isinstance(rule, Dims) or rule.leading:
        return None
    return tuple(exactly(dim) if isinstance(dim, int) and dim >= 0 else ANY_DIM for dim in rule.dims)
