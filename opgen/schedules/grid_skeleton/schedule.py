"""The skeletons for rows, long rows and columns."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

from opgen.base.errors import problem
from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import kernel_decides
from opgen.schedules.grid_skeleton.by_columns import place_in_columns, reduced_columns
from opgen.schedules.grid_skeleton.by_rows import place_in_rows
from opgen.schedules.grid_skeleton.code import skeleton_code, skeleton_placeholders
from opgen.schedules.grid_skeleton.placing import COLUMN_VALUES, IN_GM, ROW_VALUES, Placing, Span
from opgen.schedules.grid_skeleton.plan import Pattern, SkeletonPlan
from opgen.schedules.limits import MAX_BUFFERS
from opgen.schedules.outline import Outline, Reason
from opgen.stages.stage import Stage, blocked_formats
from opgen.vector.form import TileForm
from opgen.vector.plan import Plan, make_plan

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.grid_skeleton.tiling import GridSkeletonTiler


class GridSkeleton(Outline):
    pattern: ClassVar[Pattern]
    folder = "grid_skeleton"
    relates_dims = False
    limits_sizes = True
    takes_work_buffers = True
    reserved_names = "axis batches buffers columns fetch grid i index needs part pass rows store strip tile workPitch"

    def __init__(self, plan: Plan, placing: Placing) -> None:
        super().__init__(plan)
        self.placing = placing

    @classmethod
    @abstractmethod
    def place(cls, op: Operator) -> Placing | None: ...

    @classmethod
    def obstacle(cls, op: Operator) -> str:
        for family in (family for family in op.families if not family.pads):
            return f"{family.name} has no DataCopyPad"
        for name in blocked_formats(op):
            return f"the format {name} stores a tensor in blocks, not in rows"
        for dtype in (dtype for row in op.rows for dtype in op.moved_dtypes(row) if not dtype.fits_cpp):
            return f"no C++ type holds one element of {dtype}"
        for tensor in (tensor for tensor in op.outputs if kernel_decides(tensor.shape)):
            return f"only the kernel can tell the shape of {tensor.name}"
        return "" if cls.place(op) else "no tensor has the dims for it"

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> GridSkeleton:
        placing = cls.place(op)
        assert placing is not None
        return cls(make_plan(op, stage, TileForm(frozenset(), strided=True)), placing)

    def skeleton(self, names: Names) -> SkeletonPlan:
        return SkeletonPlan(self.plan, self.pattern, self.placing, names)

    def names(self) -> Names:
        """Each name of its own is claimed at once, so that it is the same whoever asks first."""
        names = super().names()
        skeleton_code(self.skeleton(names), RowTypes(self.plan, super().names()))
        return names

    def require_room(self) -> None:
        buffers = 1 + sum(1 + buffer.is_queue for buffer in self.skeleton(self.names()).buffers)
        if buffers > MAX_BUFFERS:
            message = f"{self.op.name} needs {buffers} UB buffers, and a kernel has {MAX_BUFFERS}"
            raise problem(self.op.position, message, "Ask for fewer in `work_buffers`, or write `schedule: flat`")

    def code(self, names: Names, types: RowTypes) -> Code:
        return skeleton_code(self.skeleton(names), types)

    def placeholders(self, names: Names) -> list[Placeholder]:
        return list(skeleton_placeholders(self.skeleton(names), RowTypes(self.plan, super().names())))

    def tiler(self) -> GridSkeletonTiler:
        from opgen.schedules.grid_skeleton.tiling import GridSkeletonTiler

        return GridSkeletonTiler(self.skeleton(self.names()))

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.grid_skeleton.cases import GridSkeletonCases

        return GridSkeletonCases(self.tiler(), effort)

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.grid_skeleton.explanation import explain_skeleton

        return explain_skeleton(launch, self.tiler(), self.why(launch.language))


class RowSkeleton(GridSkeleton):
    name = "rows"
    pattern = Pattern(name, "RowTile", "CutRows", ROW_VALUES, in_parts=False)

    @classmethod
    def place(cls, op: Operator) -> Placing | None:
        return place_in_rows(op, whole=True)

    @classmethod
    def reason(cls, op: Operator) -> Reason | None:
        placing = cls.place(op)
        if placing is None or placing.rows == Span() or placing.axis or any(tensor.is_list for tensor in op.tensors):
            return None
        operands, plain = placing.operands, [tensor for tensor in op.inputs if not tensor.constant]
        sharing = [tensor.name for tensor in plain if operands[tensor.name].batched]
        # Tensors of one shape need no rows, and of one whose shape is open nothing is known.
        unknown = [tensor.name for tensor in plain if tensor.shape is None and operands[tensor.name].kind == IN_GM]
        if not sharing or len({operand for name, operand in operands.items() if name not in unknown}) == 1:
            return None
        results = [name for name in placing.of_kind(ROW_VALUES) if name not in sharing]
        return (
            Reason("why-row-results", results) if results and placing.columns != Span() else Reason("why-rows", sharing)
        )


class LongRowSkeleton(GridSkeleton):
    name = "long_rows"
    pattern = Pattern(name, "RowTile", "CutRowsIntoParts", ROW_VALUES, in_parts=True)

    @classmethod
    def place(cls, op: Operator) -> Placing | None:
        return place_in_rows(op, whole=False)


class ColumnSkeleton(GridSkeleton):
    name = "columns"
    pattern = Pattern(name, "ColumnTile", "CutStrips", COLUMN_VALUES, in_parts=True)

    @classmethod
    def place(cls, op: Operator) -> Placing | None:
        return place_in_columns(op)

    @classmethod
    def reason(cls, op: Operator) -> Reason | None:
        placing = reduced_columns(op)
        if placing is None or any(tensor.is_list for tensor in op.tensors):
            return None
        kinds = {tensor.name: placing.operands[tensor.name].kind for tensor in op.outputs}
        results = [name for name, kind in kinds.items() if kind == COLUMN_VALUES]
        return None if IN_GM in kinds.values() else Reason("why-columns", results)
