"""A checked operator. Nothing downstream needs to check it again."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from opgen.base.errors import Position
from opgen.base.signature import Attr, Row
from opgen.hardware import DType, Family, snake_case
from opgen.hardware.dtypes import INT64
from opgen.ir.formula.graph import Graph
from opgen.ir.names import aclnn_name, aclnn_problem, entry_name, is_aclnn_variable, kernel_class_name
from opgen.ir.packaging import as_declared, listed
from opgen.ir.shapes.conditions import Demand, Selection
from opgen.ir.shapes.rules import Dim, Reduce, Rule, Same, format_dim, walk
from opgen.ir.shapes.symbolic import symbolic_shape
from opgen.ir.shapes.updates import unproven_stretches

ANCHORED_NAMES = ("scan", "sort", "scatter", "matmul")  # the schedules of single stages
STRIDED_NAMES = ("strided", "move", "gather", *ANCHORED_NAMES)  # under which a spec asks for stages


class ValueRange(NamedTuple):
    """The range of an input's data, ends included. `shapes.value_ranges` gives its numbers in a call."""

    least: Dim | float
    most: Dim | float

    def __str__(self) -> str:
        return f"[{', '.join(str(end) if isinstance(end, float) else format_dim(end) for end in self)}]"


class Tensor(NamedTuple):
    name: str
    shape: Rule | None  # what an input must satisfy, if anything; how an output's shape comes about
    type_variable: str | None
    position: Position
    is_list: bool = False
    constant: bool = False  # the host reads its value
    has_own_rule: bool = False  # the spec writes its `shape` out
    dtype_attr: Attr | None = None  # the attribute that chooses its dtype
    optional: bool = False
    in_place: str | None = None  # the input that this output overwrites
    value_depend: str = ""  # `required`, `optional` or `tiling`, where the OpDef declares that the host reads it
    values: ValueRange | None = None

    @property
    def declared(self) -> str:
        """Its name in the spec and the OpDef. `name` is the kernel's, which for an output in place ends in `_ref`."""
        return self.in_place or self.name

    @property
    def kind(self) -> str:
        """Its ParamType."""
        return "DYNAMIC" if self.is_list else "OPTIONAL" if self.optional else "REQUIRED"


class WorkBuffers(NamedTuple):
    """The UB buffers of floats that a skeleton's maths is free to use."""

    tile: int = 1  # how many there are with one for each element of a tile
    result: int = 4  # and with one for each of its results
    named: tuple[tuple[str, Dim], ...] = ()  # each with its length


class Link(NamedTuple):
    """What a spec names outside itself. Only a layout can tell whether that exists."""

    name: str
    position: Position
    arguments: tuple[tuple[str, int], ...] = ()  # of a task: the values for which this operator does it


class ChipConfig(NamedTuple):
    rows: tuple[Row, ...]
    flags: Mapping[str, bool]  # by the name of the setter
    extras: Mapping[str, str]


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
    updates_flat: bool = False  # it updates in place, and tiling demands one shape of all inputs
    axis_checks: tuple[Reduce, ...] = ()  # reductions that no output's shape shows, whose axes must be in range
    callers: tuple[str, ...] = ()
    gradient: Link | None = None
    task: Link | None = None
    support: tuple[Demand, ...] = ()
    selection: tuple[Selection, ...] = ()
    workspace: Dim | None = None  # in bytes
    configs: Mapping[str, ChipConfig] = field(default_factory=dict)  # by family
    legacy: str = ""  # `typed` or `common`, for a REG_OP prototype
    schedule: str | None = (
        None  # `auto` or a schedule's name, which the registry checks; None if the spec has no such key
    )
    schedule_position: Position | None = None
    work_buffers: WorkBuffers | None = None
    released_skeleton: bool = False  # its project has the skeleton of release 0.1.0

    @property
    def snake(self) -> str:
        return snake_case(self.name)

    @property
    def entry(self) -> str:
        return entry_name(self.name)

    @property
    def kernel_class(self) -> str:
        return kernel_class_name(self.name)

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
    def is_foreach(self) -> bool:
        """Whether it has lists, and a formula or a skeleton that applies to each of their members."""
        return (self.formula is not None or self.schedule == "lists") and any(tensor.is_list for tensor in self.inputs)

    @property
    def updates(self) -> dict[str, str]:
        """The input that each output in place overwrites."""
        return {tensor.name: tensor.in_place for tensor in self.outputs if tensor.in_place}

    @functools.cached_property
    def stretch_checks(self) -> list[tuple[str, str]]:
        """Inputs that a call must let broadcast to an updated one, which a kernel of one stage cannot broadcast."""
        if self.formula is None or self.is_strided or self.is_foreach or self.updates_flat or not self.updates:
            return []
        rules = {tensor.name: tensor.shape for tensor in self.inputs}
        used = self.formula.inputs_of(self.formula.outputs.values())
        used |= {
            part.source if isinstance(part, Same) else part for part in walk(self.rules) if isinstance(part, Same | str)
        }
        shapes = {name: symbolic_shape(name, rules) for name in rules if name in used}
        first, *others = self.updates.values()  # what fits the first then fits the others
        checks = [(name, first) for name in unproven_stretches(shapes, first)]
        return checks + [(first, other) for other in others if first in unproven_stretches(shapes, other)]

    @property
    def maths(self) -> Graph | None:
        """Its formula, if that says what it computes. A strided skeleton has one that only lines its tensors up."""
        return None if self.formula is None or self.formula.outline else self.formula

    @property
    def is_strided(self) -> bool:
        return self.formula is not None and self.formula.strided

    @functools.cached_property
    def of_one_member(self) -> Operator:
        """The same operator on plain tensors, for its shapes."""
        sides = (self.inputs, self.outputs)
        inputs, outputs = (tuple(t._replace(is_list=False, in_place=None) for t in side) for side in sides)
        return replace(self, inputs=inputs, outputs=outputs)

    @property
    def counted_outputs(self) -> tuple[list[str], list[str]]:
        """Those that are lists, and those that are optional."""
        return [t.name for t in self.outputs if t.is_list], [t.name for t in self.outputs if t.optional]

    @property
    def counts_outputs(self) -> bool:
        """Whether a call may have another number of output tensors than are declared."""
        return any(self.counted_outputs)

    @property
    def declared_attrs(self) -> tuple[Attr, ...]:
        """As the OpDef has them."""
        return tuple(map(as_declared, self.attrs))

    @property
    def aclnn_parameters(self) -> tuple[str, ...]:
        """What the toolkit's aclnn function calls the inputs, the attributes, and the outputs that are not in place."""

        def named(name: str, optional: bool) -> str:
            return f"{name}Optional" if optional else name

        overwritten = {tensor.in_place for tensor in self.outputs}
        inputs = (named(aclnn_name(t.name) + ("Ref" if t.name in overwritten else ""), t.optional) for t in self.inputs)
        attrs = (
            named(aclnn_name(a.name), a.default is not None and a.type not in ("int", "float", "bool"))
            for a in self.declared_attrs
        )
        outputs = (
            named("out" if len(self.outputs) == 1 else f"{aclnn_name(t.name)}Out", t.optional)
            for t in self.outputs
            if not t.in_place
        )
        return (*inputs, *attrs, *outputs)

    @property
    def graph_only(self) -> str:
        """Why the toolkit cannot build an aclnn function for it. Empty if it can."""
        return self.beyond_aclnn or self._aclnn_source_problem()

    def _aclnn_source_problem(self) -> str:
        """Why the build would stop at the aclnn source that it writes. Empty if it would not."""
        for name in filter(is_aclnn_variable, self.aclnn_parameters):
            return f"aclnn would name a parameter '{name}', which its own source uses"
        if self.name == "Status":
            return "aclnn would name its function 'aclnnStatus', which is a type"
        narrow = self.narrow_constants
        for family in self.families if narrow else ():
            rows = {row.dtypes for row in self.config(family).rows if all(map(family.moves, self.moved_dtypes(row)))}
            widened = {
                tuple(INT64 if name in narrow else dtype for name, dtype in zip(self.tensor_names, row, strict=True))
                for row in rows
            }
            if not widened <= rows:
                return f"aclnn passes {listed(narrow)} as int64, which not every combination of dtypes allows"
        return ""

    @property
    def narrow_constants(self) -> list[str]:
        """The value dependencies that may be an integer other than int64, as which aclnn passes them."""
        return [
            tensor.name
            for index, tensor in enumerate(self.inputs)
            if tensor.value_depend
            and any(row.dtypes[index].kind == "int" and row.dtypes[index] != INT64 for row in self.rows)
        ]

    @property
    def beyond_aclnn(self) -> str:
        """Why no aclnn function could even be declared for it. Empty if one could."""
        if self.selection:
            return "aclnn needs lists of dtypes, which would override `select`"
        for attr in self.attrs:
            if attr.type == "list_list_int":
                return f"aclnn cannot pass the list of lists '{attr.name}'"
        return aclnn_problem(self.aclnn_parameters)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Those that InferShape applies."""
        return (*(tensor.shape for tensor in self.outputs if tensor.shape), *self.axis_checks)

    def config(self, family: Family) -> ChipConfig:
        """With the flags that the callbacks need, unless the spec sets them."""
        rows, flags, extras = self.configs.get(family.name, (self.rows, {}, {}))
        needed = {"DynamicFormatFlag": self.selection, "NeedCheckSupportFlag": self.support}
        return ChipConfig(rows, {**{flag: True for flag, rules in needed.items() if rules}, **flags}, extras)

    def moved_dtypes(self, row: Row) -> list[DType]:
        """A row without the constant inputs that only the host reads."""
        read = self.formula.inputs_of(self.formula.outputs.values()) if self.formula and self.constants else ()
        return [d for t, d in zip(self.tensors, row.dtypes, strict=True) if not t.constant or t.name in read]

    def dtypes(self, row: Row) -> dict[str, DType]:
        """The dtype that a row gives each tensor and each type variable."""
        pairs = list(zip(self.tensors, row.dtypes, strict=True))
        return {t.type_variable: d for t, d in pairs if t.type_variable} | {t.name: d for t, d in pairs}
