"""The shape of each output that a caller must allocate, as terms that know nothing of unknown dims."""

from __future__ import annotations

import functools

from opgen.ir.formula.graph import Graph
from opgen.ir.inference.program import ShapeProgram, Term, program_of
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Custom, Dims, kernel_decides, walk


class _RuleProgram(ShapeProgram):
    """For an operator whose shapes are rules, whatever its formula."""

    def _output(self, tensor: Tensor) -> Term:
        assert tensor.shape is not None
        return self._rule(tensor.shape, f"{tensor.name}_shape", tensor.name)


def _is_known(op: Operator, tensor: Tensor) -> bool:
    if tensor.shape is None or tensor.is_list != op.is_foreach:
        return False
    return not any(
        isinstance(rule, Custom) or (isinstance(rule, Dims) and (kernel_decides(rule) or -1 in rule.dims))
        for rule in walk([tensor.shape])
    )


@functools.lru_cache(maxsize=64)
def output_terms(op: Operator) -> dict[str, Term] | None:
    """Of the outputs that are not in place. None if the spec does not tell them all, or how long a list is.

    For a formula on lists, they speak of one member.
    """
    outputs = [tensor for tensor in op.outputs if not tensor.in_place]
    if not all(_is_known(op, tensor) for tensor in outputs):
        return None
    if op.is_strided:
        terms = program_of(op).outputs
    else:
        empty_is_all = op.empty_axes_reduce_all
        terms = _RuleProgram(
            Graph((), {}, {}, ()), op.inputs, outputs, empty_is_all=empty_is_all, simplify=True
        ).outputs
    stated = {name: term.args[2] if term.function == "MustBe" else term for name, term in terms.items()}
    return {tensor.name: stated[tensor.name] for tensor in outputs}
