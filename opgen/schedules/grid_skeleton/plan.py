"""How each tensor of a skeleton travels between GM and the maths, and the one list of UB buffers that this takes."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from opgen.emit.names import Names
from opgen.hardware import DType
from opgen.ir.operator import Tensor, WorkBuffers
from opgen.ir.shapes.rules import Dim
from opgen.schedules.grid_skeleton.placing import (
    COLUMN_VALUES,
    ELEMENTS,
    IN_GM,
    KEPT,
    ROW_VALUES,
    SCALAR,
    Operand,
    Placing,
    Span,
)
from opgen.vector.buffers import BUFFER_NUM, MAX_QUEUES
from opgen.vector.plan import Plan

FETCH_BYTES = 4096
EVENT_IDS = BUFFER_NUM * MAX_QUEUES
FETCH_QUEUE, STORE_QUEUE = "fetchQueue_", "storeQueue_"
ELEMENT, ROW, COLUMN, ONCE = "element", "row", "column", "once"
_PER = {ELEMENTS: ELEMENT, ROW_VALUES: ROW, COLUMN_VALUES: COLUMN, KEPT: ONCE}


class Pattern(NamedTuple):
    name: str
    tile: str  # the kernel's type
    cut: str  # the host's function
    results: str  # the kind of tensor that has one value for each result
    in_parts: bool  # a result may take several tiles


class Buffer(NamedTuple):
    id: str
    role: str  # input, output, fetch or store for a queue; wide, kept, total, work, result or named for a TBuf
    per: str  # what it has an element for
    tensor: str = ""  # without one it holds floats, or FETCH_BYTES
    times: str = ""  # the field of the tiling data that tells how many elements that is, unless it is one

    @property
    def is_queue(self) -> bool:
        return self.role in ("input", "output", "fetch", "store")


def is_widened(dtype: DType) -> bool:
    return dtype.kind == "float" and dtype.size == 2


@dataclass(frozen=True)
class SkeletonPlan:
    plan: Plan
    pattern: Pattern
    placing: Placing
    names: Names

    @functools.cached_property
    def tensors(self) -> dict[str, Tensor]:
        return {tensor.name: tensor for tensor in self.plan.op.tensors if tensor.name in self.plan.moved}

    @functools.cached_property
    def operands(self) -> Mapping[str, Operand]:
        """Lists are handed over, and so are the tensors for whose queues no event id is left."""
        placed = {name: self.placing.operands.get(name, Operand(IN_GM)) for name in self.tensors}
        for side in (self.plan.loaded, self.plan.stored):
            queued = [name for name in side if placed[name].kind in self._queued_kinds]
            if len(side) > EVENT_IDS:
                placed |= dict.fromkeys(queued[EVENT_IDS - 1 :], Operand(IN_GM))
        return placed

    @property
    def _queued_kinds(self) -> set[str]:
        return {ELEMENTS, ROW_VALUES, COLUMN_VALUES} - ({self.pattern.results} if self.pattern.in_parts else set())

    @property
    def per_result(self) -> str:
        return _PER[self.pattern.results]

    def is_queued(self, name: str) -> bool:
        return self.operands[name].kind in self._queued_kinds

    def is_total(self, name: str) -> bool:
        """It stays in UB while the parts of its rows or columns go by."""
        return self.pattern.in_parts and self.operands[name].kind == self.pattern.results

    def field(self, name: str, what: str) -> str:
        return self.names.local(f"has {name}" if what == "has" else f"{name} {what}")

    @functools.cached_property
    def widths(self) -> dict[Span, list[str]]:
        """The tensors whose rows have another length than the grid's."""
        found: dict[Span, list[str]] = {}
        for name, (kind, _, width) in self.operands.items():
            if kind == ELEMENTS and width:
                found.setdefault(width, []).append(name)
        return found

    @property
    def written_widths(self) -> list[Span | None]:
        """Those of the outputs, where all have rows. If these are all empty, the maths need not run."""
        outputs = [self.operands[name] for name in self.plan.stored if self.pattern.results == ROW_VALUES]
        return (
            list(dict.fromkeys(each.width for each in outputs))
            if all(each.kind == ELEMENTS for each in outputs)
            else []
        )

    @property
    def aligned(self) -> list[str]:
        """The tensors whose rows are the grid's pitch apart."""
        return [name for name, (kind, _, width) in self.operands.items() if kind == ELEMENTS and not width]

    @functools.cached_property
    def undecided(self) -> set[str]:
        """The optional tensors whose dtype the others do not tell. Tiling cannot see it where they are left out."""
        told = {self.dtypes_of(tensor.name) for tensor in self.plan.op.tensors if not tensor.optional}
        return {name for name in self.tensors if (own := self.dtypes_of(name)) not in told and len(set(own)) > 1}

    def dtypes_of(self, name: str) -> tuple[DType, ...]:
        """In each dtype row."""
        return tuple(self.plan.op.dtypes(row)[name] for row in self.plan.variants)

    def may_widen(self, name: str) -> bool:
        return any(map(is_widened, self.dtypes_of(name)))

    @functools.cached_property
    def buffers(self) -> list[Buffer]:
        """In the order of UB. The scratch buffer of the library's functions comes after them."""
        work, results, named = self.plan.op.work_buffers or WorkBuffers()
        widest = (ROW, "", "workPitch") if self.widths else (ELEMENT, "", "")
        return [
            *(buffer for name in self.tensors for buffer in self._own_buffers(name)),
            *([Buffer(FETCH_QUEUE, "fetch", ONCE)] if self._needs_courier(self.plan.loaded) else []),
            *([Buffer(STORE_QUEUE, "store", ONCE)] if self._needs_courier(self.plan.stored) else []),
            *(Buffer(f"tmp{number}Buf_", "work", *widest) for number in range(work)),
            *(Buffer(f"result{number}Buf_", "result", self.per_result) for number in range(results)),
            *(
                Buffer(f"{self.names.local(n)}Buf_", "named", ONCE, "", self.field(n, "buffer length"))
                for n, _ in named
            ),
        ]

    @property
    def named_buffers(self) -> dict[str, Dim]:
        """The length of each that the spec names, by its field."""
        return {
            self.field(name, "buffer length"): size for name, size in (self.plan.op.work_buffers or WorkBuffers()).named
        }

    def _needs_courier(self, side: tuple[str, ...]) -> bool:
        return any(not self.is_queued(name) and self.operands[name].kind != SCALAR for name in side)

    def _own_buffers(self, name: str) -> Iterator[Buffer]:
        (kind, _, width), own = self.operands[name], self.names.tensors[name]
        if kind == KEPT:
            yield Buffer(f"{own}KeptBuf_", "kept", ONCE, name, self.field(name, "length"))
        elif self.is_total(name):
            role = "kept" if name in self.plan.loaded else "total"
            yield Buffer(f"{own}{role.title()}Buf_", role, _PER[kind], name)
        elif self.is_queued(name):
            length = (ROW, name, self.field(width.tensor, "pitch")) if width else (_PER[kind], name, "")
            yield Buffer(f"{own}Queue_", "input" if name in self.plan.loaded else "output", *length)
            if self.may_widen(name):
                yield Buffer(f"{own}WideBuf_", "wide", *length)

    @property
    def most_buffers(self) -> int:
        """Of a queue. Each holds one of the 8 event ids of its direction."""
        sides = (("input", "fetch"), ("output", "store"))
        queues = max(sum(buffer.role in roles for buffer in self.buffers) for roles in sides)
        return BUFFER_NUM if queues <= MAX_QUEUES else 1
