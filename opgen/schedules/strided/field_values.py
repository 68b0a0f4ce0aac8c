"""What the fields of a stage must hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from opgen.hardware.dtypes import FLOAT32
from opgen.ir.formula.rounding import round_to
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.passage import PASSAGES, Placed
from opgen.schedules.strided.plan import PlannedStage
from opgen.schedules.strided.tiled import Tiled

_STAGE_FIELDS = """dims groups parts slots extents rank reducedDims cores members passes buffers pitch tileLength
    resultLength inputBytes outputBytes scratchBytes reducedCount order""".split()  # noqa: SIM905
_OPERAND_FIELDS = """offset strides pieceStride ubStrides start copiedLength ownLength tableLength passage spans runDims
    burstDim firstPass isResult inBlocks reused streamed""".split()  # noqa: SIM905
_INDEX_FIELDS = (*(f"own.{member}" for member in _OPERAND_FIELDS), "axisLength", "axisStride")
MEMBERS = {"StageTiling": _STAGE_FIELDS, "OperandTiling": _OPERAND_FIELDS, "IndexTiling": _INDEX_FIELDS}


def stage_fields(planned: PlannedStage, fields: StageFields, cut: Tiled) -> dict[str, Any]:
    space, tile = cut.space, cut.tile

    def named(prefix: str, members: Sequence[str], *values: Any) -> Mapping[str, Any]:
        return {f"{prefix}.{member}": value for member, value in zip(members, values, strict=True)}

    def strides(number: int, which: int = 1) -> tuple[int, ...]:
        return tuple(dim.strides[number][which] for dim in space.dims)

    sizes, reduced = tuple(dim.size for dim in space.dims), sum(dim.reduced << k for k, dim in enumerate(space.dims))
    count = 0 if planned.stage.held else space.count(True)  # a side has no use for it
    found = dict(named(
        fields.stage, _STAGE_FIELDS, sizes, cut.groups, cut.parts, cut.slots, tuple(cut.extents), len(sizes), reduced,
        cut.cores, cut.members, cut.passes, cut.buffers, tile.pitch, tile.tile_length, tile.result_length,
        cut.input_bytes, cut.output_bytes, cut.scratch_bytes, round_to(count, FLOAT32), tuple(cut.order),
    ))  # fmt: skip
    tiles_of_indices = iter(cut.operands[len(planned.stage.operands) :])
    for number, operand in enumerate(planned.stage.operands):
        access, first_pass = space.operands[number].access, planned.first_passes.get(operand.name, 0)
        values = _operand_fields(access.offset, strides(number), cut.operands[number], first_pass, operand.is_result)
        found |= named(fields.operand(operand), _OPERAND_FIELDS, *values)
        if operand.path.index:
            own = (next(tiles_of_indices), first_pass) if space.operands[number].looks_up else (Placed(), 0)
            values = _operand_fields(access.index_offset, strides(number, 2), *own, False)
            found |= named(fields.indices(operand), _INDEX_FIELDS, *values, access.axis_length, access.axis_stride)
    return found | ({f"{fields.positions}.strides": strides(-1)} if fields.positions else {})


def _operand_fields(offset: int, strides: Sequence[int], placed: Placed, first_pass: int, is_result: bool) -> list[Any]:
    return [
        offset, strides, placed.piece_stride, placed.ub_strides, placed.start, placed.copied_length, placed.own_length,
        placed.table_length, PASSAGES.index(placed.passage), placed.spans, placed.run_dims, placed.burst_dim,
        first_pass, is_result, placed.in_blocks, placed.reused, placed.streamed,
    ]  # fmt: skip
