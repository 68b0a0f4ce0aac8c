"""An operator's Meta function in C++: it allocates the outputs, with sizes that may be symbolic."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.emit.names import free_identifier
from opgen.hardware import DType
from opgen.ir.inference.output_terms import output_terms
from opgen.ir.inference.program import OPERANDS, Term, needed
from opgen.ir.operator import Operator
from opgen.layouts.calling.dtypes import ByAttr, ByInputs, DtypeRule, Fixed, Like, dtype_rule
from opgen.layouts.calling.parameters import TORCH_DTYPES, aclnn_parameters
from opgen.layouts.calling.schemas import device_source
from opgen.schedules.schedule import Schedule

_INFIX = ("+", "-", "*", "==", "!=", "<", "<=", ">", ">=", "&&", "||")
_CALLED = {"/": "FloorDivide", "%": "Remainder", "Extreme": "Reduce"}
_LAZY = ("Choose", "ChooseSize", "&&", "||")  # only their first argument is always worked out
_LISTS = ("List", "Join", "SizesOf", "SizesAlong", "AllAxes", "OrAllAxes")
_END = 2**61  # a literal beyond this is the end of a slice that was left out
_LONGEST = 50  # a shape gets a name of its own beyond this


class Output(NamedTuple):
    id: str
    value: str


class Meta(NamedTuple):
    op: Operator
    returns: str
    declarations: list[str]  # of its parameters
    lines: list[str]
    outputs: list[Output]
    lists: list[str]  # for a formula on lists, whose lines and outputs speak of the tensors at the index `member`


def returned_type(op: Operator) -> str:
    kinds = ["std::vector<at::Tensor>" if op.is_foreach else "at::Tensor" for t in op.outputs if not t.in_place]
    return kinds[0] if len(kinds) == 1 else f"std::tuple<{', '.join(kinds)}>"


def write_meta(schedule: Schedule) -> Meta:
    """Of an operator that `allocates`."""
    return _Writer(schedule).meta()


def _arguments(term: Term) -> Iterator[Term]:
    return (arg for arg in term.args if isinstance(arg, Term))


def _always_needed(roots: Iterable[Term]) -> set[Term]:
    found, pending = set(), list(roots)
    while pending:
        if (term := pending.pop()) not in found:
            found.add(term)
            pending += list(_arguments(term))[: 1 if term.function in _LAZY else None]
    return found


def _torch(dtype: DType) -> str:
    return f"at::{TORCH_DTYPES[dtype.name][0]}"


class _Writer:
    def __init__(self, schedule: Schedule) -> None:
        self._op, self._plan = schedule.op, schedule.plan
        self._parameters = {parameter.name: parameter for parameter in aclnn_parameters(schedule)}
        self._given = [parameter for parameter in self._parameters.values() if not parameter.is_output]
        self._taken = {"member", *(parameter.id for parameter in self._parameters.values())}
        self._texts: dict[Term, str] = {}

    def meta(self) -> Meta:
        op, shapes = self._op, output_terms(self._op) or {}
        lines = list(self._variables(list(shapes.values())))
        outputs = [
            Output(self._parameters[name].id, f"Empty({self._spell(term, bare=True)}, {self._options(name)})")
            for name, term in shapes.items()
        ]
        lists = [self._parameters[name].id for name in op.lists] if op.is_foreach else []
        used = set(re.findall(r"\w+", " ".join([*lines, *lists, *(output.value for output in outputs)])))
        declarations = [f"{p.torch_type} {p.id if p.id in used else f'/* {p.id} */'}" for p in self._given]
        return Meta(op, returned_type(op), declarations, lines, outputs, lists)

    def _variables(self, roots: Sequence[Term]) -> Iterator[str]:
        """A term that only one side of a choice can work out becomes a function, which that side calls."""
        terms, always = needed(roots), _always_needed(roots)
        uses = Counter([*roots, *(arg for term in terms for arg in _arguments(term))])
        for term in terms:
            if term.function in (*OPERANDS, *_LISTS, "Literal") or not (term.name or uses[term] > 1):
                continue
            text = self._spell(term, bare=True)
            if uses[term] > 1 or (len(text) > _LONGEST and term not in roots):
                name = free_identifier(term.name or "size", self._taken)
                self._taken.add(name)
                self._texts[term] = name if term in always else f"{name}()"
                yield f"const auto {name} = {text if term in always else f'[&] {{ return {text}; }}'};"

    def _tensor(self, name: str) -> str:
        parameter = self._parameters[name]
        member = "[member]" if self._op.is_foreach else ".at(0)"
        return parameter.id + member * (parameter.schema_type == "Tensor[]")

    def _options(self, output: str) -> str:
        rule = dtype_rule(self._plan, output)
        assert rule is not None
        if isinstance(rule, Like):
            return f"{self._tensor(rule.source)}.options()"
        first = (device_source(self._given) or "").removesuffix(".device()")
        return f"{first}.options().dtype({self._dtype(rule)})"

    def _dtype(self, rule: DtypeRule) -> str:
        if isinstance(rule, ByAttr):
            kind = "std::string" if rule.attr.type == "str" else "int64_t"
            pairs = (cpp.braced([cpp.attr_value(rule.attr.type, key), _torch(d)]) for key, d in rule.choices.items())
            return (
                f'NamedDtype<{kind}>("{rule.attr.name}", {self._parameters[rule.attr.name].value}, {cpp.braced(pairs)})'
            )
        if isinstance(rule, ByInputs):
            rows = (cpp.braced(map(_torch, (*given, dtype))) for given, dtype in rule.rows.items())
            return f"DtypeOfRow({cpp.braced(map(self._tensor, rule.sources))}, {cpp.braced(rows)})"
        assert isinstance(rule, Fixed)
        return _torch(rule.dtype)

    def _spell(self, term: Term, *, bare: bool = False) -> str:
        """`bare` says that it needs no parentheses."""
        if term in self._texts:
            return self._texts[term]
        function = term.function
        if function in OPERANDS or function == "Literal":
            return self._operand(term)
        if function in _INFIX:
            text = f" {function} ".join(map(self._spell, term.args))
        elif function in ("Choose", "ChooseSize"):
            condition, *sides = map(self._spell, term.args)
            a, b = sides if function == "Choose" else (f"Size({side})" for side in sides)
            text = f"{condition} ? {a} : {b}"
        else:
            return f"!{self._spell(term.args[0])}" if function == "!" else self._call(term)
        return text if bare else f"({text})"

    def _call(self, term: Term) -> str:
        function, args = term.function, term.args
        given = [self._spell(arg, bare=True) if isinstance(arg, Term) else self._number(arg) for arg in args]
        match function:
            case "List":
                return cpp.braced(given)
            case "Scalar":
                return "Shape()"
            case "Flip":
                return given[0]
            case "Broadcast":
                given = [cpp.braced(given)]
            case "Concat" if args[1].function == "Input" and args[1].args[0] in self._op.lists:
                given = [given[0], f"ShapesOf({self._parameters[args[1].args[0]].id})"]
            case "Concat":
                given = [given[0], cpp.braced(given[1:])]
            case "Reduce" | "Extreme" if args[2].function == "Literal":
                given[2] = f"/* keepDims: */ {str(bool(args[2].args[0])).lower()}"
        return f"{_CALLED.get(function, function)}({', '.join(given)})"

    def _operand(self, term: Term) -> str:
        source = term.args[0]
        if term.function == "Literal":
            return self._number(source)
        if term.function == "TextIs":
            a, b = (self._parameters[arg.name].value if isinstance(arg, Attr) else cpp.string(arg) for arg in term.args)
            return f"({a} == {b})"
        parameter = self._parameters[source.name if isinstance(source, Attr) else source]
        if term.function == "Present":
            return (
                f"IsGiven({parameter.id})" if parameter.schema_type == "Tensor?" and not parameter.is_output else "true"
            )
        if term.function == "Input" and parameter.is_tensor:
            return f"ShapeOf({self._tensor(parameter.name)})"
        if term.function == "Input":  # a constant, which the caller gives as a list
            return f"Shape{{static_cast<int64_t>({parameter.id}.size())}}"
        return f"ToSizes({parameter.value})" if parameter.schema_type.startswith("int[]") else parameter.value

    @staticmethod
    def _number(value: int) -> str:
        return "END" if value >= _END else "-END" if value <= -_END else str(value)
