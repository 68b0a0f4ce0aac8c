"""What the schedules of a sort, a scatter and a matrix product share: sides, and a struct of their own."""

from __future__ import annotations

import abc
import math
from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from opgen.base.errors import problem
from opgen.base.signature import Row
from opgen.emit.code import TilingField
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.formula.graph import Node
from opgen.ir.operator import Operator
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.field_values import stage_fields
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.host_code import HostWriter
from opgen.schedules.strided.invariants import broken_operands, ub_taken
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.marks import operand_marks
from opgen.schedules.strided.plan import Needs, PlannedStage
from opgen.schedules.strided.sides import Side
from opgen.schedules.strided.stage_schedule import StageSchedule
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Fields, Tiling, check_ub

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch

RESULT = "result"  # the role of the stage's own side


class KernelSide(NamedTuple):
    member: str
    type: str
    arguments: str  # of its Init
    stage: KernelStage  # it has no name where the side is one tensor as it is


class SidedSchedule(StageSchedule, abc.ABC):
    struct: ClassVar[str]  # its type in the tiling data
    members: ClassVar[tuple[str, ...]]  # of that, in the order of the NamedTuple that `plan` gives
    kernel_header: ClassVar[str]
    trait: ClassVar[str] = ""  # that a chip must have
    lacking: ClassVar[str] = ""  # what opgen has not for any other, as in "sorts"

    @classmethod
    def require(cls, op: Operator, node: Node) -> None:
        for family in (family for family in op.families if cls.trait and cls.trait not in family.traits):
            message = f"opgen has {cls.lacking} for Atlas A2 and A3 only, so {family.name} cannot do `{node.text}`"
            raise problem(node.position, message, "Keep ascend910b and ascend910_93 in `soc`")

    @property
    def sides(self) -> dict[str, PlannedStage]:
        return {side.role or RESULT: side for side in self.planned.sides}

    def side_needs(self, side: PlannedStage, row: Row) -> Needs:
        """A source that computes has a buffer for what it gives."""
        given = sum(self.strided.dtypes[row][name].size for name in side.stage.held if side.role and side.variants)
        return side.needs(row)._replace(element_bytes=side.needs(row).element_bytes + given)

    def shape_node(self, side: PlannedStage) -> int:
        """One of the formula that has the shape of a side."""
        return side.stage.tasks[0].node

    # Code

    def side_fields(self, names: Names) -> dict[str, StageFields]:
        return {role: StageFields(self.strided, side, names) for role, side in self.sides.items()}

    def own_field(self, names: Names) -> str:
        return self.fields(names).own(self.name)

    def declared(self, names: Names) -> list[TilingField]:
        fields = (field for side in self.side_fields(names).values() for field in side.declared())
        return [TilingField(self.struct, self.own_field(names)), *fields]

    @property
    def kernel_headers(self) -> list[str]:
        return [*super().kernel_headers, self.kernel_header]

    def host_lines(self, host: HostWriter, names: Names) -> list[str]:
        lines, variables = [], {role: names.local(f"{role}_side") for role in self.sides}
        for role, side in self.sides.items():
            needs = host.needs(side, [self.side_needs(side, row) for row in self.strided.dtypes])
            given = f"tiling.{self.side_fields(names)[role].stage}, {host.shapes.dims(self.shape_node(side))}"
            lines += [f"Side {variables[role]}({given}, {needs});", *host.operands(side, variables[role])]
        return [*lines, *self.host_plan(host, f"plan, tiling.{self.own_field(names)}", variables)]

    @abc.abstractmethod
    def host_plan(self, host: HostWriter, start: str, sides: Mapping[str, str]) -> list[str]:
        """The call of its function in the library. `start` has the first arguments, and `sides` the variables."""

    def size_of(self, host: HostWriter, tensor: str, label: str) -> str:
        """Of an element, as an argument."""
        sizes = [str(dtype.size) for dtype in self.strided.column(tensor)]
        return f"/* {label}: */ {host.by_row('uint64_t', f'stage{self.planned.number}_{label}', sizes)}"

    def kernel_stage(self, kernel: KernelWriter, names: Names, comment: str) -> KernelStage:
        own: dict[str, Any] = {"field": self.own_field(names), "sides": {}}
        for role, side in self.planned.sources.items():
            stage = kernel.stage(side)
            if stage.name:
                kind, arguments = kernel.member_type(stage.name), [*stage.addresses]
            else:
                (tensor,), element = stage.inputs, kernel.element(side.stage.inputs[0].path.tensor)
                kind = f"Loaded<{element}>" if tensor.type.startswith("Input") else f"Loaded<{element}, {tensor.type}>"
                arguments = [tensor.address, f"tiling_.{tensor.field}", f"tiling_.{stage.field}"]
            own["sides"][role] = KernelSide(f"{role}_", kind, ", ".join([*arguments, "pipe"]), stage)
        stage = super().kernel_stage(kernel, names, comment)
        return stage._replace(template=f"schedules/{self.name}/class.j2", own=own)

    # Reference tiling and cases

    def cut(self, call: StagedCall) -> Tiled | None:
        sides = {
            role: Side(call.operands(side), call.shapes.shape(self.shape_node(side)), self.side_needs(side, call.row))
            for role, side in self.sides.items()
        }
        result = sides.pop(RESULT)
        if not math.prod(result.shape):
            return None
        result.sources, result.dtypes, result.own = sides, call.dtypes, self.plan(call, sides, result)
        return result

    @abc.abstractmethod
    def plan(self, call: StagedCall, sources: Mapping[str, Side], result: Side) -> tuple[Any, ...]:
        """Lays the sides out, and gives the members of its struct. Raises RefusalError."""

    def field_names(self, names: Names) -> list[str]:
        return [*(f"{self.own_field(names)}.{member}" for member in self.members), *super().field_names(names)]

    def field_values(self, names: Names, cut: Tiled | None) -> dict[str, Any]:
        found, fields = super().field_values(names, cut), self.side_fields(names)
        for role, side in cut.sources.items() if cut else ():
            found |= stage_fields(self.sides[role], fields[role], side)
        own = zip(self.members, cut.own, strict=True) if cut else ()
        return found | {f"{self.own_field(names)}.{member}": value for member, value in own}

    def broken_invariants(self, names: Names, reference: Tiled, chip: Chip, actual: Fields) -> Iterator[str]:
        fields, cuts, used = self.side_fields(names), {**reference.sources, RESULT: reference}, 0
        prefixes = {role: f"{each.stage}." for role, each in fields.items()} | {self.name: f"{self.own_field(names)}."}
        given = {r: {k.removeprefix(p): v for k, v in actual.items() if k.startswith(p)} for r, p in prefixes.items()}
        for role, cut in cuts.items():
            sizes = tuple(dim.size for dim in cut.space.dims)
            if tuple(given[role]["dims"][: given[role]["rank"]]) != sizes or min(given[role]["extents"]) < 1:
                yield f"the dims of {fields[role].stage} do not cover its space, or its tiles are empty"
                return
            yield from broken_operands(self.sides[role], fields[role], cut, actual)
            used += ub_taken(self.sides[role], fields[role], cut, actual)
        yield from self.broken_rules(given, reference, actual)
        yield from check_ub(used + self.own_bytes(given, reference), chip)

    @abc.abstractmethod
    def broken_rules(self, given: Mapping[str, Fields], cut: Tiled, actual: Fields) -> Iterator[str]:
        """Its own invariants. `given` has the members of each side's tiling by role, and of its struct by its name."""

    @abc.abstractmethod
    def own_bytes(self, given: Mapping[str, Fields], cut: Tiled) -> int:
        """What its own buffers take of UB."""

    def marks(self, cut: Tiled, launched: int) -> Iterator[Hashable]:
        yield "cores", cut.cores > 1, cut.cores < launched
        for role, side in {**cut.sources, RESULT: cut}.items():
            sizes = [dim.size for dim in side.space.dims]
            yield role, "tails", *(size % extent > 0 for size, extent in zip(sizes, side.extents, strict=False))
            yield role, "padded", side.tile.pitch > side.extents[0], side.extents[1] > 1
            yield role, "outer dims", min(len(sizes), 5)
            yield from ((role, mark) for mark in operand_marks(side))

    # Explanation

    def purpose(self, launch: Launch) -> str:
        return launch.wording(self.name)("purpose")

    def explain(self, launch: Launch, tiling: Tiling, cut: Tiled) -> tuple[Launch, Account]:
        """Of its sides alone. A subclass adds its own calls and buffers."""
        from opgen.schedules.strided.sided_explanation import explain_sides

        return explain_sides(self, self.members, launch, tiling, cut)
