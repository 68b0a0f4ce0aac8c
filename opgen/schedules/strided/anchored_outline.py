"""What the outlines of a scan, a sort, a scatter and a matrix product share."""

from __future__ import annotations

import abc
from collections.abc import Collection
from typing import ClassVar

from opgen.base.errors import InputError, problem
from opgen.base.signature import Attr
from opgen.hardware import DType
from opgen.hardware.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32, INT64
from opgen.ir.formula.graph import Graph
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Dims, Same, kernel_decides
from opgen.schedules.strided.outline_nodes import Nodes

FLOATS = (FLOAT16, BFLOAT16, FLOAT32)


class AnchoredOutline(abc.ABC):
    """It takes some inputs for its anchor. Each other input goes to the first maths that it lines up with."""

    name: ClassVar[str]
    dtypes: ClassVar[Collection[DType]] = (*FLOATS, INT32, INT64)  # that its anchor takes

    def __init__(self, op: Operator) -> None:
        self.op, self.nodes = op, Nodes(op)
        self.left = [tensor for tensor in op.inputs if not tensor.constant]
        self.taken: dict[str, str] = {}  # the names of the anchor's inputs, by role

    @abc.abstractmethod
    def results(self) -> list[int]:
        """The nodes of the anchor."""

    def graph(self) -> Graph:
        for output in self.op.outputs:
            if not isinstance(rule := output.shape, Same | Dims) or (isinstance(rule, Dims) and kernel_decides(rule)):
                hint = "Write its dims or same() of an input, or leave `shape` out"
                raise self.misfit(f"the shape of '{output.declared}' has a rule of another kind", hint, output)
        root = self.with_fellows(*self.results())
        for tensor in self.left:
            first = self.op.outputs[0].declared
            message = f"the declared shapes do not show how '{tensor.name}' lines up with '{first}'"
            hint = f"Give '{tensor.name}' a `shape` with dims of '{first}' in their order, or [] for a scalar"
            raise problem(tensor.position, message, hint)
        return self.nodes.graph(root)

    def take(self, role: str, tensor: Tensor | None = None, dtypes: Collection[DType] = ()) -> int:
        """The node of this input, or of the first that is left."""
        if not (tensor := tensor or next(iter(self.left), None)):
            raise self.misfit(f"it has no input for the {role}", "Add one to `inputs`")
        self.nodes.position, dtypes = tensor.position, dtypes or self.dtypes
        if tensor.optional:
            raise self.misfit(f"'{tensor.name}' would be the {role}, and is optional", "Put it further down", tensor)
        for dtype in (dtype for dtype in self.column(tensor.name) if dtype not in dtypes):
            hint = f"It takes {', '.join(map(str, dtypes))}. For others write a formula"
            raise self.misfit(f"'{tensor.name}' would be the {role}, and may be {dtype}", hint, tensor)
        self.left.remove(tensor)
        self.taken[role] = tensor.name
        return self.nodes.input(tensor.name)

    def with_fellows(self, *values: int) -> int:
        """These, which have one shape, and all the inputs that are left and line up with them."""
        nodes, fellows = self.nodes, []
        for tensor in list(self.left):
            if (node := nodes.lined_up(nodes.input(tensor.name), nodes.shape(values[0]))) is not None:
                fellows.append(nodes.if_present(tensor.name, node) if tensor.optional else node)
                self.left.remove(tensor)
        return nodes.together([*values, *fellows])

    def attribute(self, type: str, *names: str) -> Attr | None:
        return next((attr for attr in self.op.attrs if attr.name in names and attr.type == type), None)

    def column(self, name: str) -> list[DType]:
        return [self.op.dtypes(row)[name] for row in self.op.rows]

    def require_one_dtype(self, first: str, second: str) -> None:
        """Of the inputs in these roles."""
        names = self.taken[first], self.taken[second]
        if self.column(names[0]) != self.column(names[1]):
            message = "'{}' and '{}' may differ in dtype".format(*names)
            raise self.misfit(message, "Give both one type variable, or write a formula")

    def misfit(self, why: str, hint: str, tensor: Tensor | None = None) -> InputError:
        position = tensor.position if tensor else self.op.schedule_position or self.op.position
        return problem(position, f"the skeleton {self.name} cannot do {self.op.name}: {why}", hint)
