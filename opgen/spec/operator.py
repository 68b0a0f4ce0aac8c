"""A checked operator. Nothing downstream needs to check it again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from opgen.errors import Position
from opgen.formula.graph import Graph
from opgen.hardware import DType, Family, snake_case
from opgen.shapes.rules import Reduce, Rule
from opgen.signature import Attr, Row


class Tensor(NamedTuple):
    name: str
    shape: Rule | None  # what an input must satisfy, if anything; how an output's shape comes about
    type_variable: str | None
    position: Position
    is_list: bool = False
    constant: bool = False  # the host reads its value
    has_own_rule: bool = False  # the spec writes its `shape` out
    dtype_attr: Attr | None = None  # the attribute that chooses its dtype


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    description: str
    renamed_from: str | None
    families: tuple[Family, ...]
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    attrs: tuple[Attr, ...]
    rows: tuple[Row, ...]
    formula: Graph | None
    resolve_unknown_dims: bool
    empty_axes_reduce_all: bool
    text: str  # of the spec
    position: Position
    soc_position: Position
    axis_checks: tuple[Reduce, ...] = ()  # reductions that no output's shape shows, whose axes must be in range

    @property
    def snake(self) -> str:
        return snake_case(self.name)

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return self.inputs + self.outputs

    @property
    def tensor_names(self) -> tuple[str, ...]:
        return tuple(tensor.name for tensor in self.tensors)

    @property
    def constants(self) -> tuple[str, ...]:
        return tuple(tensor.name for tensor in self.inputs if tensor.constant)

    @property
    def lists(self) -> tuple[str, ...]:
        return tuple(tensor.name for tensor in self.inputs if tensor.is_list)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Those that InferShape applies."""
        return (*(tensor.shape for tensor in self.outputs if tensor.shape), *self.axis_checks)

    def moved_dtypes(self, row: Row) -> list[DType]:
        """A row without the constant inputs that only the host reads."""
        read = self.formula.inputs_of(self.formula.outputs.values()) if self.formula and self.constants else ()
        return [d for t, d in zip(self.tensors, row.dtypes, strict=True) if not t.constant or t.name in read]

    def dtypes(self, row: Row) -> dict[str, DType]:
        """The dtype that a row gives each tensor and each type variable."""
        pairs = list(zip(self.tensors, row.dtypes, strict=True))
        return {t.type_variable: d for t, d in pairs if t.type_variable} | {t.name: d for t, d in pairs}
