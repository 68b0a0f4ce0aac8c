"""The statements of InferShape and InferShapeRange."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.emit.arguments import axes_expression, flag_expression, ints_expression
from opgen.emit.names import Names
from opgen.ir.inference.dims import inputs_behind, leading_source, places
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import (
    PRECEDENCE,
    Arithmetic,
    AtMost,
    Axis,
    Broadcast,
    Concat,
    Custom,
    Dim,
    Dims,
    Flag,
    Ints,
    Measure,
    Operand,
    Reduce,
    Reshape,
    Same,
    Slice,
    Split,
    Transpose,
    arguments,
    format_dim,
    is_computed,
    label,
    operands,
    walk,
)

_CALLS = {"//": "DivideDown", "ceil_div": "DivideUp", "min": "Smaller", "max": "Larger"}


class Step(NamedTuple):
    """A line of code; or, if it `may_fail`, a call whose status must be tested."""

    code: str
    may_fail: bool = False

    @property
    def tested(self) -> str:
        """The call, with the line breaks that it needs inside `if (... != ge::GRAPH_SUCCESS) {`."""
        tail = " != ge::GRAPH_SUCCESS) {"
        return cpp.wrap(f"{'':8}{self.code}{tail}").strip().removesuffix(tail)


class Function(NamedTuple):
    inputs: set[str]  # those whose shapes or ranges it reads
    steps: list[Step]


class Inference(NamedTuple):
    checks: Function  # InputsFit
    shapes: Function
    ranges: Function
    headers: set[str]  # the helpers that they call


class Writer:
    """What the functions share: each declares a value just before its first use."""

    def __init__(self, op: Operator, names: Names, prefix: str) -> None:
        self._op, self._names, self._prefix = op, names, prefix
        self._inputs: set[str] = set()
        self._steps: list[Step] = []

    def _declare(self, cpp_type: str, name: str, value: str) -> str:
        if (step := Step(f"const {cpp_type} {name} = {value};")) not in self._steps:
            self._steps.append(step)
        return name

    def _input(self, name: str) -> str:
        self._inputs.add(name)
        return self._prefix + self._names.tensors[name]

    def _named_input(self, name: str) -> str:
        return f'{{"{name}", {self._input(name)}}}'

    def _read_ints(self, ints: Ints) -> str:
        return ints_expression(self._op, ints)

    def _read_flag(self, flag: Flag) -> str:
        return flag_expression(self._op, flag)

    def _read_size(self, attr: Attr) -> str:
        return f"SizeAttr(context, {self._op.attrs.index(attr)})"

    def _size_attr(self, attr: Attr) -> str:
        return self._declare("Interval", self._names.local(f"{attr.name}_size"), self._read_size(attr))

    def _ints(self, ints: Ints) -> str:
        expression = self._read_ints(ints)
        if isinstance(ints, tuple):
            return expression
        name = self._names.attrs[ints.name] if isinstance(ints, Attr) else self._names.local(f"{ints}_value")
        return self._declare("Ints", name, expression)

    def _flag(self, flag: Flag) -> str:
        expression = self._read_flag(flag)
        return self._declare("bool", self._names.attrs[flag.name], expression) if isinstance(flag, Attr) else expression

    def _axes(self, axes: Ints | None) -> str:
        return axes_expression(self._op, axes, "" if axes is None else self._ints(axes))

    def _arguments(self, rule: Operand) -> list[str]:
        if isinstance(rule, Reduce):
            return [self._axes(rule.axes), self._flag(rule.keep)]
        if isinstance(rule, Split):
            return [str(rule.pieces), self._ints(rule.axis)]
        return [self._ints(each) for each in arguments(rule) if each is not None and not isinstance(each, bool)]

    def _dims(self, rule: Dims) -> list[str]:
        listed = cpp.braced(map(self._dim, rule.dims))
        if not rule.leading:
            return [listed]
        source, after = leading_source(self._op)
        return [f"LeadingOf({self._input(source)}, {after})", listed]

    def _dim(self, dim: Dim, context: int = 0) -> str:
        match dim:
            case Arithmetic(operator, left, right) if operator in _CALLS:
                return f"{_CALLS[operator]}({self._dim(left)}, {self._dim(right)})"
            case Arithmetic(operator, left, right):
                own = PRECEDENCE[operator]
                plain = isinstance(left, int) and isinstance(right, int)
                text = f"Interval({left})" if plain else self._dim(left, own)
                text += f" {operator} {self._dim(right, own + 1)}"
                return f"({text})" if own < context else text
            case AtMost(bound):
                return f"AtMost({self._dim(bound)})"
            case Measure(what, source):
                return f"{what.capitalize()}Of({self._input(source)})"
            case Axis(source, index):
                return f"AxisOf({self._input(source)}, {index})"
            case Attr():
                return self._size_attr(dim)
            case str():
                value = ""
                for source, axis in places(self._op, dim):
                    own_value = f"DimOf({self._input(source)}, {axis})"
                    value = f"Both({value}, {own_value})" if value else own_value
                return self._declare("Interval", self._names.local(dim), value)
        return cpp.integer(dim)

    def _list(self, rule: Operand) -> str | None:
        """The list that a rule concatenates, if it does."""
        first = rule.sources[0] if isinstance(rule, Concat) else None
        return first if isinstance(first, str) and first in self._op.lists else None


class ShapeWriter(Writer):
    def __init__(self, op: Operator, names: Names, prefix: str = "*") -> None:
        super().__init__(op, names, prefix)
        self._results: dict[Operand, str] = {}
        self._temporaries = 0

    def write(self) -> Function:
        for tensor in self._op.outputs:
            rule, target = tensor.shape, self._target(tensor.name)
            if isinstance(rule, Custom):
                required = [self._input(t.name) for t in self._op.inputs if not t.optional]
                placeholder = "copies the first input's" if required else "is a scalar"
                self._steps += [
                    Step(f"// TODO: the shape of {tensor.name} goes here. This placeholder {placeholder}."),
                    Step("// Test HasUnknownRank first, pass UNKNOWN_SIZE on, and turn bad inputs away with Refuse."),
                    Step(f"{target} = {required[0] if required else 'gert::Shape()'};"),
                ]
            elif isinstance(rule, Same) or rule in self._results:
                self._steps.append(Step(f"{target} = {self._shape(rule)};"))
            elif rule is not None:
                self._apply(rule, target)
        for check in self._op.axis_checks:
            self._steps.append(Step(f"CheckAxes(OP_NAME, {self._named(check.source)}, {self._axes(check.axes)})", True))
        return Function(self._inputs, self._steps)

    def _target(self, output: str) -> str:
        is_local = self._op.counts_outputs and not self._op.is_foreach  # it is copied to each tensor afterwards
        return ("" if is_local else self._prefix) + self._names.tensors[output]

    def _members(self, name: str) -> str:
        return f'Members("{name}", context, {self._op.tensor_names.index(name)}).Shapes()'

    def _shape(self, rule: Operand) -> str:
        if isinstance(rule, str | Same):
            return self._input(rule if isinstance(rule, str) else rule.source)
        if rule not in self._results:
            for operand in operands(rule) if self._list(rule) is None else ():
                self._shape(operand)
            self._temporaries += 1
            name = self._names.local(f"step{self._temporaries}")
            self._apply(rule, name, temporary=True)
        return self._results[rule]

    def _named(self, operand: Operand) -> str:
        return f"{{{cpp.string(label(operand))}, {self._shape(operand)}}}"

    def _apply(self, rule: Operand, target: str, temporary: bool = False) -> None:
        step = self._call(rule, target)
        if temporary and not step.may_fail:
            step = Step(f"const gert::Shape {step.code}")
        elif temporary:
            self._steps.append(Step(f"gert::Shape {target};"))
        self._steps.append(step)
        self._results[rule] = target

    def _call(self, rule: Operand, target: str) -> Step:
        function = type(rule).__name__
        if isinstance(rule, Transpose) and rule.perm is None:
            return Step(f"{target} = Reversed({self._shape(rule.source)});")
        if isinstance(rule, Dims):
            sources = cpp.braced(map(self._named_input, inputs_behind(self._op, rule.dims)))
            function, parts = "FromDims", [cpp.string(label(rule)), sources, *self._dims(rule)]
        elif name := self._list(rule):
            parts = [self._members(name)]
        else:
            parts = [self._named(operand) for operand in operands(rule)]
            parts = [cpp.braced(parts)] if isinstance(rule, Broadcast | Concat) else parts
        if isinstance(rule, Broadcast):
            parts.append(f"UnknownDims::{'RESOLVE' if self._op.resolve_unknown_dims else 'KEEP'}")
        return Step(f"{function}(OP_NAME, {', '.join([*parts, *self._arguments(rule), target])})", True)


class RangeWriter(Writer):
    def __init__(self, op: Operator, names: Names) -> None:
        super().__init__(op, names, "")
        self._results: dict[Operand, str] = {}
        self._uses = Counter(operand for rule in set(walk(op.rules)) for operand in operands(rule))

    def write(self) -> Function:
        for position, tensor in enumerate(self._op.outputs):
            rule, name = tensor.shape, self._names.tensors[tensor.name]
            if isinstance(rule, Custom):
                self._steps.append(Step(f"// Nothing is promised about {tensor.name}, whose shape is written by hand."))
                value = "AnyRank()"
            elif isinstance(rule, Same) or rule in self._results:
                value = self._range(rule)
            elif rule is not None:
                value = self._results[rule] = self._declare("Bounds", name, self._call(rule))
            self._steps += self._written(value, position)
        return Function(self._inputs, self._steps)

    def _written(self, value: str, position: int) -> list[Step]:
        if self._op.is_foreach:
            member = " + member" * self._op.outputs[position].is_list
            target = f"context->GetOutputShapeRange(FirstOutput(context, {position}){member})"
            return [Step(f"WriteRange(OP_NAME, {value}, {target})", True)]
        if self._op.counts_outputs:
            return [Step(f"WriteRanges(OP_NAME, {value}, context, {position})", True)]
        return [Step(f"WriteRange(OP_NAME, {value}, context->GetOutputShapeRange({position}))", True)]

    def _members(self, name: str) -> str:
        return f"ReadRanges(context, {self._op.tensor_names.index(name)})"

    def _range(self, rule: Operand) -> str:
        if isinstance(rule, str | Same):
            return self._input(rule if isinstance(rule, str) else rule.source)
        if rule not in self._results:
            value = self._call(rule)
            if self._uses[rule] == 1 and all(isinstance(operand, str) for operand in operands(rule)):
                return value
            self._results[rule] = self._declare("Bounds", self._names.local(f"step{len(self._results) + 1}"), value)
        return self._results[rule]

    def _call(self, rule: Operand) -> str:
        if isinstance(rule, Dims):
            parts = self._dims(rule)
        elif name := self._list(rule):
            parts = [self._members(name)]
        else:
            parts = [self._range(operand) for operand in operands(rule)]
            parts = [cpp.braced(parts)] if isinstance(rule, Broadcast | Concat) else parts
        return f"{type(rule).__name__}Range({', '.join([*parts, *self._arguments(rule)])})"


class CheckWriter(Writer):
    """InputsFit, as one condition for each demand."""

    def __init__(self, op: Operator, names: Names) -> None:
        super().__init__(op, names, "")

    def _declare(self, cpp_type: str, name: str, value: str) -> str:
        return value

    def write(self) -> Function:
        computed = []
        for tensor in self._op.inputs:
            if tensor.shape is None:
                continue
            named = self._named_input(tensor.name)
            if isinstance(tensor.shape, Same):
                self._steps.append(Step(f"check.Same({named}, {self._named_input(tensor.shape.source)})"))
            elif isinstance(tensor.shape, Dims):
                method = "EndsIn" if tensor.shape.leading else "Has"
                self._steps.append(Step(f"check.{method}({named}, {cpp.braced(map(_demand, tensor.shape.dims))})"))
                computed += self._leading(tensor.name, tensor.shape)
                computed += [
                    Step(f'DimIs(OP_NAME, {named}, {axis}, "{format_dim(dim)}", {self._dim(dim)})')
                    for axis, dim in tensor.shape.by_axis
                    if is_computed(dim)
                ]
        return Function(self._inputs, self._steps + computed + self._stretches())

    def _stretches(self) -> list[Step]:
        pairs = (map(self._named_input, pair) for pair in self._op.stretch_checks)
        return [Step(f"StretchesTo(OP_NAME, {', '.join(pair)})") for pair in pairs]

    def _leading(self, name: str, rule: Dims) -> list[Step]:
        if name not in _following(self._op):
            return []
        source, after = leading_source(self._op)
        both = f"{self._named_input(name)}, {len(rule.dims)}, {self._named_input(source)}, {after}"
        return [Step(f"SameLeadingDims(OP_NAME, {both})")]


def _following(op: Operator) -> list[str]:
    """The inputs whose `...` must be that of another."""
    having = [tensor.name for tensor in op.inputs if isinstance(tensor.shape, Dims) and tensor.shape.leading]
    return [name for name in having if name != leading_source(op)[0]]


def _demand(dim: Dim) -> str:
    return f'Named("{dim}")' if isinstance(dim, str) else f"Sized({-1 if is_computed(dim) else dim})"


def full_inference(op: Operator, names: Names) -> Inference:
    """For any rules."""
    checks, shapes, ranges = (writer(op, names).write() for writer in (CheckWriter, ShapeWriter, RangeWriter))
    return Inference(checks, shapes, ranges, shape_headers(op))


def shape_headers(op: Operator) -> set[str]:
    """The helpers that an operator's inference calls."""
    headers = {"op_log.h", "shape_range.h"}
    for rule in walk(op.rules):
        if isinstance(rule, Broadcast | Concat | Dims | Reduce | Reshape | Slice | Split | Transpose):
            headers.add(f"shape_{type(rule).__name__.lower()}.h")
        if isinstance(rule, Dims) and rule.leading:
            headers.add("shape_leading_dims.h")
        if isinstance(rule, Concat) and rule.sources[0] in op.lists:
            headers.add("shape_list.h")
    if any(isinstance(rule, Broadcast) for rule in walk(tensor.shape for tensor in op.outputs if tensor.shape)):
        headers.add("shape_broadcast_range.h")
    if op.formula and op.formula.reductions():
        headers.add("shape_reduce.h")
    return headers | check_headers(op)


def check_headers(op: Operator) -> set[str]:
    headers: set[str] = set()
    for demand in (tensor.shape for tensor in op.inputs if tensor.shape):
        dims: Sequence[Dim] = demand.dims if isinstance(demand, Dims) else ()
        headers.update(["shape_check.h"], ("shape_dims.h" for dim in dims if is_computed(dim)))
    if _following(op):
        headers.add("shape_leading_check.h")
    if op.stretch_checks:
        headers.add("shape_update.h")
    return headers
