"""The host's `Shapes` of a strided formula, and the expressions with which tiling reads it."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.signature import INT64_MAX, Attr
from opgen.emit import cpp
from opgen.emit.names import Names, free_identifier
from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.formula.views import Size, Sizes
from opgen.ir.inference.program import OPERANDS, Term, needed, program_of
from opgen.ir.operator import Operator

_PRECEDENCE = {"||": 1, "&&": 2, **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 3), "+": 4, "-": 4}
_PRECEDENCE |= {"*": 5, "/": 5, "%": 5}
_TIGHTEST = 6
_LOGIC = {"&&": "And", "||": "Or", "!": "Not"}  # of conditions that may be open, or have failed
_HEADERS = {
    function: f"{header}.h"
    for header, functions in {
        "size_arithmetic": "+ - * / % Smaller Larger Product Length Item Join",
        "size_conditions": "== != < <= > >= ! && || ChooseSize",
        "bounds_of_reductions": "Reduce Extreme",
        "bounds_of_slices": "Slice Window Piece Select",
        "bounds_of_reshapes": "Reshape Squeeze Unsqueeze",
        "bounds_of_transposes": "Permute ReverseAxes SwapAxes MoveAxis Flip",
        "bounds_of_copies": "BroadcastTo Repeat Tile Arange",
        "bounds_of_concat": "Concat",
        "bounds_of_indexing": "Crop Take TakeAlong",
        "bounds_of_anchors": "Scan TopK Scatter Matmul",
    }.items()
    for function in functions.split()
}
_ATTRIBUTES = {
    "int": ("Size", "ReadSize"),
    "list_int": ("Sizes", "ReadSizes"),
    "bool": ("bool", "BoolAttr"),
    "str": ("std::string", "ReadText"),
}


class Operand(NamedTuple):
    name: str  # of its tensor or attribute
    type: str
    id: str
    value: str  # from `context`


class ShapeCode:
    """`dims`, `number`, `numbers`, `condition`, `present` and `reduced` give C++ that is valid beside `shapes`."""

    def __init__(self, op: Operator, names: Names) -> None:
        assert op.formula is not None
        self._op, self._names, self._program = op, names, program_of(op)
        program, nodes = self._program, (op.formula.written or op.formula).nodes
        choices = (node.args[0] for node in nodes if node.op == "choose" and is_shape_condition(nodes, node.args[0]))
        self._terms = needed([*program.terms, *map(program.condition, choices), *program.numbers.values()])
        self.spelled_headers: set[str] = set()  # of the expressions that it has given so far
        self._ids = {program.input(tensor.name): names.tensors[tensor.name] for tensor in op.inputs}
        self._taken = {"failure", *names.tensors.values(), *(names.attrs[attr.name] for attr in op.attrs)}
        for tensor in (tensor for tensor in op.tensors if tensor.optional):
            self._name(program.present(tensor.name), f"has_{tensor.name}")
        for term in program.terms:
            if term.function == "Constant":
                self._name(term, f"{term.args[0]}_value")
        outputs = {term: name for name, term in reversed(program.outputs.items())}
        for term, name in program.variables.items():
            if name == outputs.get(term) or (term.function == "MustBe" and term in outputs):
                self._ids.setdefault(term, names.tensors[outputs[term]])
        for term, name in program.variables.items():
            if term not in self._ids and term.function not in OPERANDS:
                self._name(term, f"{name}_computed" if name in names.tensors else name)

    def _name(self, term: Term, name: str) -> None:
        self._ids[term] = free_identifier(name, self._taken)
        self._taken.add(self._ids[term])

    # For tiling

    def dims(self, node: int) -> str:
        """A `Dims`."""
        return f"{self._read(self._program.shape(node))}.dims"

    def number(self, size: Size) -> str:
        """An `int64_t`; of a `Present` or a bool attribute, a `bool`."""
        return self._number(self._program.size(size))

    def numbers(self, sizes: Sizes) -> str:
        """A `Dims`, which may be a braced list."""
        term = self._program.sizes(sizes)
        if term.function == "List":
            return cpp.braced(map(self._number, term.args))
        if term.function == "SizesOf" and len(term.args) == 1:
            return f"{self._read(term.args[0])}.dims"
        return f"{self._read(term)}.Values()"

    def condition(self, node: int) -> str:
        """A `bool`, which needs no parentheses."""
        term = self._program.condition(node)
        return self._read(term) if _is_plain(term) else f"{self._read(term)}.Is(1)"

    def present(self, tensor: str) -> str:
        term = self._program.present(tensor)
        return self._read(term) if term in self._ids else "true"

    def reduced(self, reduction: int) -> str:
        """A `Dims`: the axes of its operand. A negative one counts from the end."""
        term = self._program.reduced(reduction)
        listed = term.args[1]
        return (
            cpp.braced(map(self._number, listed.args)) if listed.function == "List" else f"{self._read(term)}.Values()"
        )

    def output(self, name: str) -> str:
        """A `Shape`."""
        return self._read(self._program.outputs[name])

    def _number(self, term: Term) -> str:
        return self._read(term) if _is_plain(term) else f"{self._read(term)}.Value()"

    def _read(self, term: Term) -> str:
        return self._spell(term, "shapes.", _TIGHTEST)

    # For the host's templates

    @property
    def operands(self) -> list[Operand]:
        op, program, ids = self._op, self._program, self._ids
        operands = [
            Operand(t.name, "Shape", ids[program.input(t.name)], f'InputShape(context, {position}, "{t.name}")')
            for position, t in enumerate(op.inputs)
        ]
        operands += [
            Operand(term.args[0], "Sizes", ids[term], f"ReadConstant(context, {op.tensor_names.index(term.args[0])})")
            for term in program.terms
            if term.function == "Constant"
        ]
        operands += [
            Operand(t.name, "bool", ids[program.present(t.name)], f"CountOutputs(context, {position}) > 0")
            for position, t in enumerate(op.outputs)
            if t.optional
        ]
        used = {arg for term in self._terms for arg in term.args if isinstance(arg, Attr)}
        for position, attr in enumerate(op.attrs):
            if attr in used:
                cpp_type, reader = _ATTRIBUTES[attr.type]
                value = f"{reader}(context, {position})"
                operands.append(Operand(attr.name, cpp_type, self._names.attrs[attr.name], value))
        return operands

    @property
    def members(self) -> list[str]:
        """The lines of `Shapes`."""
        program, ids = self._program, self._ids
        lines = [
            f"const bool {ids[program.present(tensor.name)]} = !{ids[program.input(tensor.name)]}.failure;"
            for tensor in self._op.inputs
            if tensor.optional
        ]
        for term in (term for term in program.variables if term.function not in OPERANDS):
            value = self._expression(term, "", 0)
            named = f"Shape {ids[term]}{{{cpp.string(term.label)}, {value}}}"
            lines.append(f"const {named if term.label else f'Size {ids[term]} = {value}'};")
        checks = [self._spell(check, "") for check in program.checks]
        failure = f"{checks[0]}.failure" if len(checks) == 1 else f"FirstFailure({cpp.braced(checks)})"
        return [*lines, f"const Failure failure = {failure};"]

    @property
    def tiling_checks(self) -> list[str]:
        """Each a `Failure`, in TilingFunc."""
        op, program = self._op, self._program
        constants = {term.args[0]: term for term in program.terms if term.function == "Constant"}
        return [
            "shapes.failure",
            *(f"RequireDims({self._read(program.input(tensor.name))})" for tensor in op.inputs),
            *(f'RequireValue("{name}", {self._read(constants[name])})' for name in op.constants),
            *(
                f'RequireElements("{tensor.declared}", {self._names.tensors[tensor.name]}, {self.output(tensor.name)})'
                for tensor in op.outputs
            ),
        ]

    @property
    def arithmetic_headers(self) -> list[str]:
        """Those that `Shapes` itself needs. They know nothing of the toolkit's contexts."""
        functions = {term.function for term in self._terms if not _is_plain(term)}
        return sorted({_HEADERS[function] for function in functions if function in _HEADERS})

    @property
    def headers(self) -> set[str]:
        reads = any(operand.value.startswith(("Read", "BoolAttr")) for operand in self.operands)
        return {"op_sizes.h" if reads else "op_shapes.h", *self.arithmetic_headers}

    # Expressions

    def _spell(self, term: Term, prefix: str, context: int = 0) -> str:
        """`context` is the precedence below which it needs parentheses."""
        if term in self._ids:
            return prefix + self._ids[term]
        if term.label:
            return f"Shape({cpp.string(term.label)}, {self._expression(term, prefix, 0)})"
        return self._expression(term, prefix, context)

    def _expression(self, term: Term, prefix: str, context: int) -> str:
        function, args = term.function, term.args
        if function in _HEADERS and not _is_plain(term):
            self.spelled_headers.add(_HEADERS[function])
        if function in _LOGIC and not _is_plain(term):
            function = _LOGIC[function]
        elif function in _PRECEDENCE:
            own = _PRECEDENCE[function]
            # Compilers ask for parentheses around && within ||.
            left, right = (self._spell(arg, prefix, max(own + side, 3)) for side, arg in enumerate(args))
            if own > 3 and all(map(_is_plain, args)):
                left = f"Size({left})"
            return f"({left} {function} {right})" if own < context else f"{left} {function} {right}"
        elif function == "!":
            return f"!{self._spell(args[0], prefix, _TIGHTEST)}"
        given = [self._argument(arg, prefix) for arg in args]
        match function:
            case "Literal" | "Attr":
                return given[0]
            case "Present":  # of a tensor that is required
                return "true"
            case "TextIs":
                return f"({' == '.join(given)})" if context > _PRECEDENCE["=="] else " == ".join(given)
            case "List":
                return cpp.braced(given)
            case "Concat":
                given = [given[0], cpp.braced(given[1:])]
            case "Reduce" | "Extreme" if args[2].function == "Literal":
                given[2] = f"/* keepDims: */ {str(bool(args[2].args[0])).lower()}"
        return f"{function.replace('ChooseSize', 'Choose')}({', '.join(given)})"

    def _argument(self, arg: Term | Attr | str | int, prefix: str) -> str:
        if isinstance(arg, Term):
            return self._spell(arg, prefix)
        if isinstance(arg, Attr):
            return prefix + self._names.attrs[arg.name]
        return cpp.string(arg) if isinstance(arg, str) else "INT64_MAX" if arg == INT64_MAX else cpp.integer(arg)


def _is_plain(term: Term) -> bool:
    """Whether C++ has it as a number or a bool, and not as a `Size`."""
    if term.function == "!" or _PRECEDENCE.get(term.function, _TIGHTEST) <= _PRECEDENCE["=="]:
        return all(map(_is_plain, term.args))
    is_flag = term.function == "Attr" and term.args[0].type == "bool"
    return is_flag or term.function in ("Literal", "Present", "TextIs")
