"""The buffers that each core takes from UB, in the order of the kernel's InitBuffer calls, and when each is in use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.base.division import round_up
from opgen.emit.kernel import kernel_context
from opgen.emit.names import work_view
from opgen.ir.formula.access import Access
from opgen.schedules.flat.tiling import Split
from opgen.schedules.general.cut import GATHER, SCALAR, Cut
from opgen.schedules.general.space import BLOCK_BYTES
from opgen.schedules.lists.tiling import RESULT_LENGTH, ListCut
from opgen.teach.explain.launch import Launch
from opgen.teach.explain.program import SCRATCH, Line, queue_slot, wide_slot
from opgen.vector.buffers import MAX_QUEUES, WORK_ELEMENT_BYTES, WORK_ROLES

_LASTING = ("total", "table", "kept", "table-kept", "rows")  # what these hold outlives a tile


class Buffer(NamedTuple):
    name: str
    role: str
    tensors: tuple[str, ...]
    size: int  # of one copy, in bytes
    copies: int = 1
    slots: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return self.size * self.copies


def buffers_of(launch: Launch) -> list[Buffer]:
    buffers, tiling = [*_queues(launch), *_work_buffers(launch)], launch.tiling
    if not isinstance(tiling, Split):
        buffers.append(Buffer(SCRATCH, "scratch", (), tiling.scratch_length * WORK_ELEMENT_BYTES, 1, (SCRATCH,)))
    if isinstance(tiling, Cut):
        buffers += _operand_buffers(launch, tiling)
    if isinstance(tiling, ListCut):
        buffers += _row_tables(launch, 1)
    elif isinstance(tiling, Cut) and tiling.by_rows:
        buffers += _row_tables(launch, tiling.reach(tiling.result_strides))
    return [buffer._replace(size=round_up(buffer.size, BLOCK_BYTES)) for buffer in buffers if buffer.size]


def _length(launch: Launch, on_results: bool) -> int:
    tiling = launch.tiling
    if not on_results:
        return tiling.tile_length
    return tiling.result_length if isinstance(tiling, Cut) else RESULT_LENGTH


def _queues(launch: Launch) -> Iterator[Buffer]:
    plan = launch.plan
    for role, side in (("input", plan.loaded), ("output", plan.stored)):
        packed = len(side) > MAX_QUEUES
        for tensors in [side] if packed else [(name,) for name in side]:
            name = f"{role}s" if packed else launch.names.tensors[tensors[0]]
            length = _length(launch, not packed and tensors[0] in plan.reduced)
            size = length * sum(launch.dtypes[tensor].size * plan.pieces(tensor) for tensor in tensors)
            slots = tuple(slot for tensor in tensors for slot in _queue_slots(launch, tensor))
            yield Buffer(f"{name}Queue_", role, tensors, size, launch.queue_depth, slots)


def _queue_slots(launch: Launch, name: str) -> list[str]:
    return [queue_slot(launch, each) for each in dict.fromkeys([Access(name), *launch.plan.stage.accesses(name)])]


def _work_buffers(launch: Launch) -> list[Buffer]:
    variant, buffers = launch.variant, []
    for role in WORK_ROLES:
        length = _length(launch, role in ("total", "result"))
        size = length // 8 if role == "mask" else length * WORK_ELEMENT_BYTES
        slots = [work_view(role, number) for number in range(variant.count(role))]
        buffers += [Buffer(f"{slot}Buf_", role, (), size, 1, (slot,)) for slot in slots]
    for owner in dict.fromkeys(variant.wide_buffers.values()):
        slot, size = wide_slot(launch, owner), _length(launch, owner.tensor in launch.plan.reduced) * WORK_ELEMENT_BYTES
        tensors = tuple(launch.label(name) for name, other in variant.wide_buffers.items() if other == owner)
        buffers.append(Buffer(f"{slot}Buf_", "wide", tensors, size, 1, (slot,)))
    groups = kernel_context(launch.plan, launch.names)["buffer_groups"]
    calls = "".join(line for group in groups for line in group.lines)
    return sorted(buffers, key=lambda buffer: calls.index(f"({buffer.name},"))


def _operand_buffers(launch: Launch, cut: Cut) -> Iterator[Buffer]:
    """Those of `box_operand.h`."""
    assert launch.boxes is not None
    for tensor, placed in zip(launch.boxes.space.tensors, cut.tensors, strict=True):
        name = tensor.name
        holds = {"table": 4 * tensor.words * (placed.route == GATHER), "kept": tensor.bytes * placed.reused}
        member = launch.names.tensors[name] + ("In_" if name in launch.plan.loaded else "Out_")
        yield Buffer(member, "-".join(filter(holds.get, holds)), (name,), cut.tile_length * sum(holds.values()))


def _row_tables(launch: Launch, rows: int) -> Iterator[Buffer]:
    """Those of `box_reducer.h`."""
    yield Buffer("rowStarts_", "rows", (), rows * 4 * launch.plan.folds_integers)
    yield Buffer("blockOwners_", "rows", (), rows * BLOCK_BYTES * (launch.chip.family.arch == 300))


def lifetimes(launch: Launch, program: Sequence[Line], buffer: Buffer) -> list[tuple[int, int]]:
    """The first and the last step of each value that a buffer holds. CopyIn is step 0, and CopyOut the last."""
    end = len(program) + 1
    if buffer.role in _LASTING:
        return [(0, end)]
    loaded = (name for name in launch.plan.loaded if launch.placed[name].route != SCALAR)
    copied = [slot for name in loaded for slot in _queue_slots(launch, name)]
    spans: list[tuple[int, int]] = []
    for slot in buffer.slots:
        own = [(0, 0)] if slot in copied else []
        for step, line in enumerate(program, 1):
            if slot in line.reads and own:
                own[-1] = (own[-1][0], step)
            elif slot in line.writes:
                own.append((step, step))
        spans += [*own[:-1], (own[-1][0], end)] if own and buffer.role == "output" else own
    if len(buffer.slots) > 1 and spans:  # tensors or pieces side by side in one queue
        return [(min(first for first, _ in spans), max(last for _, last in spans))]
    return spans
