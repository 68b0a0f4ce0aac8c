"""Inference for a formula whose outputs each have an input's shape, whole or reduced over literal axes.

Such a rule treats the least and the most of a range as it treats a shape, so it needs no arithmetic on intervals.
The inference of a strided formula is as short, since `Shapes` does its work.
"""

from __future__ import annotations

from opgen.emit.arguments import ints_expression
from opgen.emit.formula_shapes import ShapeCode
from opgen.emit.inference import CheckWriter, Function, Inference, Step, Writer, check_headers, full_inference
from opgen.emit.names import Names
from opgen.ir.inference.dims import input_dims
from opgen.ir.operator import Operator
from opgen.ir.shapes.derive import has_axes
from opgen.ir.shapes.rules import Dims, Reduce, Rule, Same, is_computed

_MOST_PLACES = 4  # of one name


def write_inference(op: Operator, names: Names) -> Inference:
    """The shortest that serves. A skeleton's is there to be edited, so it keeps the helpers for that."""
    if op.is_strided:
        return _from_formula(op, names)
    if op.formula is None or op.is_foreach or not all(map(_is_short, op.rules)):
        return full_inference(op, names)
    reduces = any(isinstance(tensor.shape, Reduce) for tensor in op.outputs)
    headers = {"op_log.h", "shape_literal_axes.h" if reduces else "shape_same_range.h", *check_headers(op)}
    checks, headers = _checks(op, names, headers)
    return Inference(checks, _Shapes(op, names, "*").write(), _ranges(op), headers)


def _checks(op: Operator, names: Names, headers: set[str]) -> tuple[Function, set[str]]:
    if "shape_check.h" in headers and _has_few_demands(op):
        return _Sizes(op, names).write(), headers - {"shape_check.h"} | {"shape_sizes.h"}
    return CheckWriter(op, names).write(), headers


def _from_formula(op: Operator, names: Names) -> Inference:
    """Both functions only pass on what `Shapes` has worked out."""
    code = ShapeCode(op, names)
    checks, headers = _checks(op, names, {"op_log.h", *code.headers, *check_headers(op)})
    start = ["const Shapes shapes(ReadOperands(context));", "if (shapes.failure) {"]
    start += ["    return Refuse(OP_NAME, shapes.failure.reason);", "}"]
    target, place = ("{}", "FirstOutput(context, {})") if op.counts_outputs else ("*{}", "{}")
    shapes, ranges = list(start), list(start)
    for position, tensor in enumerate(op.outputs):
        shapes.append(f"{target.format(names.tensors[tensor.name])} = ToShape({code.output(tensor.name)});")
        ranges.append(f"SetRange(context->GetOutputShapeRange({place.format(position)}), {code.output(tensor.name)});")
    ranges.append("ge::GRAPH_SUCCESS")
    return Inference(checks, Function(set(), [*map(Step, shapes)]), Function(set(), [*map(Step, ranges)]), headers)


def _has_few_demands(op: Operator) -> bool:
    """Whether the inputs state only sizes and names, and so seldom the same name that each pair can be compared."""
    dims = [dim for pattern in input_dims(op, 0).values() for dim in pattern]
    plain = not any(isinstance(tensor.shape, Same) for tensor in op.inputs) and not any(map(is_computed, dims))
    return plain and all(dims.count(dim) <= _MOST_PLACES for dim in dims if isinstance(dim, str))


def _is_short(rule: Rule) -> bool:
    if isinstance(rule, Reduce):
        literal = isinstance(rule.axes, tuple) and isinstance(rule.keep, bool)
        return literal and bool(rule.axes) and isinstance(rule.source, str)
    return isinstance(rule, Same)


def _arguments(op: Operator, rule: Reduce) -> str:
    assert rule.axes is not None
    return f"{ints_expression(op, rule.axes)}, /* keepDims: */ {str(rule.keep).lower()}"


class _Sizes(CheckWriter):
    def write(self) -> Function:
        leading: list[Step] = []
        earlier: dict[str, list[tuple[str, int]]] = {}
        for name, rule in ((t.name, t.shape) for t in self._op.inputs if isinstance(t.shape, Dims)):
            named, more = self._named_input(name), ", /* orMore: */ true" if rule.leading else ""
            self._steps.append(Step(f"HasRank(OP_NAME, {named}, {len(rule.dims)}{more})"))
            for axis, dim in rule.by_axis:
                sizes = [str(dim)] if isinstance(dim, int) and dim >= 0 else []
                if isinstance(dim, str):
                    places = earlier.setdefault(dim, [])
                    sizes = [f'SizeAt({self._input(other)}, {at}), ", as {dim} is in {other}"' for other, at in places]
                    places.append((name, axis))
                self._steps += [Step(f"HasSize(OP_NAME, {named}, {axis}, {size})") for size in sizes]
            leading += self._leading(name, rule)
        return Function(self._inputs, self._steps + leading + self._stretches())


class _Shapes(Writer):
    def write(self) -> Function:
        op, given = self._op, {tensor.name: tensor.shape for tensor in self._op.inputs}
        unproven = (rule for rule in op.rules if isinstance(rule, Reduce) and not has_axes(rule, given))
        for source, axes in dict.fromkeys((str(rule.source), rule.axes) for rule in unproven):
            assert isinstance(axes, tuple)
            rank = 0
            for axis in axes:
                if (needed := max(axis + 1, -axis)) > rank:
                    self._require_axis(source, axis, rank := needed)
        for tensor in op.outputs:
            rule = tensor.shape
            assert isinstance(rule, Same | Reduce)
            source = self._input(str(rule.source))
            value = f"Reduced({source}, {_arguments(op, rule)})" if isinstance(rule, Reduce) else source
            self._steps.append(Step(f"*{self._names.tensors[tensor.name]} = {value};"))
        return Function(self._inputs, self._steps)

    def _require_axis(self, name: str, axis: int, rank: int) -> None:
        shape, found = self._input(name), f"{self._names.tensors[name]}->GetDimNum()"
        if rank == 1:  # an unknown rank is written as one dim
            test, tail = f"{found} == 0", '0"'
        else:
            test, tail = f"!HasUnknownRank({shape}) && {found} < {rank}", f'" + std::to_string({found})'
        reason = f'Describe("{name}", {shape}) + ": axis {axis} is out of range for rank {tail}'
        self._steps += [Step(f"if ({test}) {{"), Step(f"    return Refuse(OP_NAME, {reason});"), Step("}")]


def _ranges(op: Operator) -> Function:
    steps = []
    for position, tensor in enumerate(op.outputs):
        rule = tensor.shape
        assert isinstance(rule, Same | Reduce)
        source = f"context->GetRequiredInputShapeRange({op.tensor_names.index(str(rule.source))})"
        target = f"context->GetOutputShapeRange({position})"
        if isinstance(rule, Reduce):
            steps.append(Step(f"ReducedRange(OP_NAME, {source}, {_arguments(op, rule)}, {target})", True))
        else:
            steps.append(Step(f"SameRange(OP_NAME, {source}, {target})", True))
    return Function(set(), steps)
